"""Reading part of a matrix, whether it is dense, sparse, in a file or a Dask array."""

from collections.abc import Callable
from typing import cast

import numpy as np
from scipy import sparse

from pymdr.core import Array, Index, Matrix, Sparse

_STORED_VALUES_AT_ONCE = 2**22


def is_in_memory(matrix: object) -> bool:
    return isinstance(matrix, np.ndarray) or sparse.issparse(matrix)


def read_block(matrix: Matrix, rows: Index, columns: Index) -> Array:
    """A dense block in the matrix's own type. It may be a view, which the caller must not change."""
    if is_in_memory(matrix):
        if isinstance(rows, slice) and rows == slice(None):  # SciPy would copy the whole matrix for it
            return _dense(matrix[:, columns])
        # A slice is cut first, since that is free and shrinks the rest of the work.
        if isinstance(columns, slice) and columns != slice(None):
            return _dense(matrix[:, columns][rows])
        return _dense(matrix[rows][:, columns])
    layout = getattr(matrix, "format", None)
    if layout == "csc":
        return _from_lines(lambda part: cast(Sparse, matrix[:, part]).T, matrix.shape[::-1], columns, rows).T
    if layout != "csr" and isinstance(rows, slice) and isinstance(columns, slice):
        return _dense(_loaded(matrix[rows, columns]))
    if layout is not None:
        return _from_lines(lambda part: matrix[part], matrix.shape, rows, columns)
    span = columns if isinstance(columns, slice) else slice(int(columns.min()), int(columns.max()) + 1)
    within = slice(None) if isinstance(columns, slice) else columns - span.start
    shape = (matrix.shape[0], len(range(matrix.shape[1])[span]))
    return _from_lines(lambda part: _loaded(matrix[part, span]), shape, rows, within)


def _dense(block: Matrix) -> Array:
    return cast(Sparse, block).toarray() if sparse.issparse(block) else cast(Array, block)


def _loaded(block: Matrix) -> Matrix:
    return block.compute() if hasattr(block, "compute") else block


def _from_lines(fetch: Callable[[Index], Matrix], shape: tuple[int, ...], lines: Index, within: Index) -> Array:
    """Fetch whole lines, a few at a time and in order as files require, and keep only the wanted part of each."""
    wanted, order = np.unique(np.arange(shape[0])[lines], return_inverse=True)
    step, parts = max(_STORED_VALUES_AT_ONCE // shape[1], 1), []
    for start in range(0, len(wanted), step):
        some = wanted[start : start + step]
        is_run = some[-1] - some[0] == len(some) - 1
        parts.append(
            np.array(read_block(fetch(slice(int(some[0]), int(some[-1]) + 1) if is_run else some), slice(None), within))
        )
    return np.vstack(parts) if isinstance(lines, slice) else np.vstack(parts)[order]
