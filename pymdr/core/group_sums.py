"""The sums of groups of rows, in one pass over a matrix of any storage."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import sparse

from pymdr._support.compiled import compiled
from pymdr._support.progress import bar
from pymdr.core import Array, Matrix
from pymdr.core.samples import Samples

_STORED_AT_ONCE = 2**22  # values


def group_sums(matrix: Matrix, codes: Array, transform: Callable[[Array], Array] | None = None) -> Array:
    """Groups x genes. A code of −1 leaves its row out. `transform` must keep 0 at 0.

    Examples
    --------
    >>> group_sums(sparse.csr_array([[1, 0], [2, 5], [4, 0]]), np.array([0, -1, 0])).tolist()
    [[5.0, 0.0]]
    """
    sums, layout = np.zeros((codes.max() + 1, matrix.shape[1])), getattr(matrix, "format", None)
    transform = transform or np.asarray
    if layout not in ("csr", "csc"):
        for rows, block in Samples(matrix).row_blocks():
            kept = np.flatnonzero(codes[rows] >= 0)
            sums += sparse.csr_array(
                (np.ones(len(kept)), (codes[rows][kept], kept)), (len(sums), len(block))
            ) @ transform(block)
        return sums
    # A sparse matrix in a file has the same three arrays as one in memory, and reading them needs no copy or check.
    parts = matrix.group if hasattr(matrix, "group") else vars(matrix)
    starts = np.asarray(parts["indptr"], dtype=np.int64)
    firsts = np.unique(np.searchsorted(starts, np.arange(0, starts[-1], _STORED_AT_ONCE), "right") - 1).tolist()

    def add(lines: slice, values: Array, places: Array) -> None:
        own_starts = starts[lines.start : lines.stop + 1] - starts[lines.start]
        if places.min() < 0 or places.max() >= matrix.shape[layout == "csr"]:  # the compiled loops check nothing
            raise ValueError("The sparse matrix is damaged: it has values outside its own shape.")
        if layout == "csr":  # a group's rows follow each other, so that its sums stay in the cache
            _add_rows(sums, codes[lines], codes[lines].argsort(kind="stable"), values, places, own_starts)
        else:
            _add_columns(sums[:, lines], codes, values, places, own_starts)

    with ThreadPoolExecutor(1) as adder:  # adds one block while the next is read
        adding = adder.submit(lambda: None)
        for lines in bar("Reading", list(map(slice, firsts, [*firsts[1:], len(starts) - 1]))):
            stored = slice(starts[lines.start], starts[lines.stop])
            values, places = transform(parts["data"][stored]), parts["indices"][stored]
            adding.result()
            adding = adder.submit(add, lines, values, places)
        adding.result()
    return sums


@compiled
def _add_rows(sums: Array, codes: Array, order: Array, values: Array, columns: Array, starts: Array) -> None:
    for row in order:
        if codes[row] >= 0:
            group_sum = sums[codes[row]]
            for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):  # no sign to check
                group_sum[np.uint64(columns[at])] += values[at]


@compiled
def _add_columns(sums: Array, codes: Array, values: Array, rows: Array, starts: Array) -> None:
    for column in range(len(starts) - 1):
        for at in range(starts[column], starts[column + 1]):
            if codes[rows[at]] >= 0:
                sums[codes[rows[at]], column] += values[at]
