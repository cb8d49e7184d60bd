"""A samples x genes matrix of any storage, read in float64 blocks and never changed."""

from collections.abc import Callable, Iterator
from copy import copy
from functools import cached_property
from typing import Protocol, cast

import numpy as np
from scipy import sparse

from pymdr._support.checks import one_of
from pymdr._support.memory import require_memory
from pymdr._support.progress import bar, in_steps, slices
from pymdr._support.shared_options import METRICS
from pymdr._support.wording import spelling
from pymdr.core import Array, Index, Matrix, Sparse

PRECOMPUTED = "precomputed"  # the matrix holds distances: its columns are samples too
BLOCK_SIZE = 2**20  # values in a block: 8 MB stays in the processor's cache

_STORED_VALUES_AT_ONCE = 2**22


class Names(Protocol):
    """The names of samples or genes, by position."""

    def __getitem__(self, position: int, /) -> object: ...


class Samples:
    """The samples that a method sees: the chosen columns of a matrix, normalised as the metric asks.

    `matrix` is an array, a sparse matrix, or anything sliced like one, such as an HDF5 dataset.
    The names serve only in error messages.
    """

    def __init__(
        self,
        matrix: Matrix,
        metric: str = "euclidean",
        columns: Array | None = None,
        sample_names: Names | None = None,
        gene_names: Names | None = None,
    ) -> None:
        if len(matrix.shape) != 2:
            raise ValueError(f"The data must be a matrix of samples by genes; got shape {matrix.shape}.")
        if matrix.dtype.kind not in "biuf":
            raise ValueError(f"The data must be real numbers; got values of type {matrix.dtype}.")
        self.metric = one_of("metric", metric, (*METRICS, PRECOMPUTED))
        self.matrix = matrix
        self._layouts: dict[str, Sparse] = {}  # a sparse matrix in the other format; shared with its parts
        self.columns = columns
        self.rows: Array | None = None
        self.gene_scaling: tuple[Array, Array] | None = None  # subtract the first, multiply by the second
        self.moments: tuple[Array, Array] | None = None  # of the genes, once `gene_moments` has made its pass
        self.sample_names = sample_names
        self.gene_names = gene_names
        self.n_samples: int = matrix.shape[0]
        self.n_genes: int = matrix.shape[1] if columns is None else len(columns)
        if self.n_genes == 0:
            raise ValueError("The data have 0 genes; at least 1 is needed.")

    @property
    def holds_distances(self) -> bool:
        """Whether the values are distances. Only a `Geometry` or a `Query` makes sense of those; there are no genes."""
        return self.metric == PRECOMPUTED

    def part(self, rows: Array | None = None, genes: Array | None = None, metric: str | None = None) -> "Samples":
        """Some of these samples and genes, by position. Nothing is copied."""
        part = copy(self)
        part.__dict__.pop("_row_scaling", None)
        part.metric, part.moments = metric or self.metric, None
        if rows is not None:
            part.rows, part.n_samples = rows if self.rows is None else self.rows[rows], len(rows)
        if genes is not None:
            part.columns, part.n_genes = genes if self.columns is None else self.columns[genes], len(genes)
            if self.gene_scaling is not None:
                part.gene_scaling = (self.gene_scaling[0][genes], self.gene_scaling[1][genes])
        return part

    def rescaled(self, centres: Array, factors: Array) -> "Samples":
        part = self.part()
        part.gene_scaling = (centres, factors)
        return part

    @property
    def direct(self) -> Array | None:
        """The matrix itself, if BLAS can read these samples as they lie in memory."""
        return self._stored if self.gene_scaling is None else None

    @property
    def _stored(self) -> Array | None:
        matrix, is_whole = self.matrix, self.rows is None and self.columns is None
        if not (is_whole and self.metric == "euclidean" and isinstance(matrix, np.ndarray)):
            return None
        return np.asarray(matrix) if matrix.dtype == np.float64 and matrix.flags.forc else None

    def column_blocks(self, width: int | None = None) -> Iterator[tuple[slice, Array]]:
        """Yield (genes, values) for all samples; each block is a fresh array that the caller may change."""
        for genes in in_steps(self.n_genes, width or self.block_width, "Reading"):
            yield genes, self._normalised(slice(None), self._read(slice(None), genes))

    def row_blocks(self) -> Iterator[tuple[slice, Array]]:
        """Yield (samples, values) for all genes, likewise."""
        for rows in in_steps(self.n_samples, max(BLOCK_SIZE // self.n_genes, 64), "Reading"):
            yield rows, self.take(rows)

    @property
    def is_sparse(self) -> bool:
        """Whether `sparse_row_blocks` holds these very values: no scaling fills in the zeros."""
        return sparse.issparse(self.matrix) and self.metric == "euclidean" and self.gene_scaling is None

    def sparse_row_blocks(self) -> Iterator[tuple[slice, sparse.csr_array]]:
        """Yield (samples, stored values), unscaled. With them a pass costs by the stored values, not by all cells."""
        for rows in bar("Reading", self.sparse_row_slices):
            yield rows, self.sparse_rows(rows)

    @property
    def sparse_row_slices(self) -> list[slice]:
        matrix = self._in_layout("csr")
        return slices(self.n_samples, max(2 * BLOCK_SIZE * matrix.shape[0] // max(matrix.nnz, 1), 64))

    def sparse_rows(self, rows: slice, precision: type = np.float64) -> sparse.csr_array:
        """One of the `sparse_row_blocks`, as a fresh array."""
        matrix = self._in_layout("csr")
        if self.rows is None:  # SciPy's own slicing looks at every value's column, and takes five times as long
            starts = matrix.indptr[rows.start : rows.stop + 1]
            stored = slice(starts[0], starts[-1])
            parts = matrix.data[stored].astype(precision), matrix.indices[stored].copy(), starts - starts[0]
            block = sparse.csr_array(parts, shape=(len(starts) - 1, matrix.shape[1]))
        else:
            block = sparse.csr_array(matrix[self.rows[rows]], dtype=precision)
        return block if self.columns is None else block[:, self.columns]

    def take(self, rows: Index) -> Array:
        """All genes of some samples, as a fresh array."""
        return self._normalised(rows, self._read(rows, slice(None)))

    @property
    def block_width(self) -> int:
        size = BLOCK_SIZE if is_in_memory(self.matrix) else 8 * BLOCK_SIZE  # a read from a file has its own cost
        return max(size // max(self.n_samples, 1), 64)

    def dense(self) -> Array:
        """All values at once, for a matrix with few columns such as an embedding."""
        require_memory(self.n_samples * self.n_genes, "Holding these data dense", "Use fewer genes or samples.")
        return self.take(slice(None))

    def weighted_sums(self, weights: Array) -> Array:
        """Return weights @ X."""
        sums = np.zeros((len(weights), self.n_genes))
        if self._stored is not None:
            sums = weights @ self._stored
        elif sparse.issparse(self.matrix) and self.metric == "euclidean" and sums.size <= 4 * BLOCK_SIZE:
            # Each block's product is as large as the sums, hence the limit.
            for rows, stored in self.sparse_row_blocks():
                sums += weights[:, rows] @ stored
        else:
            for genes, block in self.column_blocks():
                sums[:, genes] = weights @ block
            return sums
        if self.gene_scaling is None:
            return sums
        centres, factors = self.gene_scaling
        return (sums - weights.sum(axis=1, keepdims=True) * centres) * factors

    def times(self, weights: Array) -> Array:
        """Return X @ weights, for one weight for each gene."""
        if self.direct is not None:
            return self.direct @ weights
        is_plain = self.metric == "euclidean" and self.gene_scaling is None and self.rows is None
        if is_plain and sparse.issparse(self.matrix):
            columns = np.arange(self.n_genes) if self.columns is None else self.columns
            return cast(Sparse, self.matrix) @ np.bincount(columns, weights, self.matrix.shape[1])
        if self.n_samples <= self.n_genes or getattr(self.matrix, "format", None) == "csc":
            return np.sum([block @ weights[genes] for genes, block in self.column_blocks()], axis=0)
        return np.concatenate([block @ weights for _, block in self.row_blocks()])

    def require_finite(self) -> None:
        """Raise an error that names the first missing or infinite value, if there is one."""
        count, first = 0, (self.n_samples, 0)
        for genes in slices(self.n_genes, self.block_width):
            bad = ~np.isfinite(self._read(slice(None), genes))
            if bad.any():
                count += int(bad.sum())
                row, column = np.unravel_index(bad.argmax(), bad.shape)
                first = min(first, (int(row), genes.start + int(column)))
        if count:
            gene = first[1] if self.columns is None else self.columns[first[1]]
            values = "value" if count == 1 else "values"
            raise ValueError(
                f"The data hold {count:,} missing (NaN) or infinite {values}, the first in "
                f"sample {self.sample_name(first[0])}, gene {_name(self.gene_names, gene)}. "
                f"Fill them with {spelling().function('pp.impute')}, or drop their genes with "
                f"{spelling().function('pp.drop_incomplete_genes')}."
            )

    def check_sums(self, sums: Array) -> None:
        """Raise the right error if sums over all values are not finite. This saves a pass over the data."""
        if not np.isfinite(sums).all():
            self.require_finite()
            raise ValueError("The values are so large that their squares overflow; rescale the data.")

    def sample_name(self, row: int) -> str:
        """For a message."""
        return _name(self.sample_names, row if self.rows is None else self.rows[row])

    def _read(self, rows: Index, genes: slice) -> Array:
        matrix = self.matrix
        if sparse.issparse(matrix):
            is_one_read = genes == slice(None) or genes == slice(0, self.n_genes)  # not worth another layout
            matrix = self._in_layout("csr" if is_one_read else "csc")
        block = read_block(
            matrix,
            rows if self.rows is None else self.rows[rows],
            genes if self.columns is None else self.columns[genes],
        )
        if self.gene_scaling is None:
            return np.array(block, dtype=np.float64, order="C")
        block = np.subtract(block, self.gene_scaling[0][genes], dtype=np.float64, order="C")
        block *= self.gene_scaling[1][genes]
        return block

    def _in_layout(self, layout: str) -> Sparse:
        if layout not in self._layouts:
            self._layouts[layout] = cast(Sparse, self.matrix).asformat(layout)
        return self._layouts[layout]

    def _normalised(self, rows: Index, block: Array) -> Array:
        if self.metric in ("correlation", "cosine"):
            centres, lengths = self._row_scaling
            block -= centres[rows, None]
            block /= lengths[rows, None]
        return block

    @cached_property
    def _row_scaling(self) -> tuple[Array, Array]:
        def blocks() -> Iterator[Array]:
            return (self._read(slice(None), g) for g in slices(self.n_genes, self.block_width))

        centres = np.zeros(self.n_samples)
        with np.errstate(invalid="ignore", over="ignore"):
            if self.metric == "correlation":
                centres = np.sum([block.sum(axis=1) for block in blocks()], axis=0) / self.n_genes
            squares = [np.square(block - centres[:, None]).sum(axis=1) for block in blocks()]
        lengths = np.sqrt(np.sum(squares, axis=0))
        self.check_sums(lengths)
        flat = lengths <= 1e-14 * np.abs(centres) * np.sqrt(self.n_genes)
        if flat.any():
            raise ValueError(
                f"Sample {self.sample_name(int(flat.argmax()))} has the same value in every gene, so "
                f"its {self.metric} with other samples is undefined. Remove it or use the Euclidean metric."
            )
        return centres, lengths


def as_samples(values: object, metric: str = "euclidean") -> Samples:
    """From a matrix, a table or an AnnData's X; a vector is one column."""
    if hasattr(values, "obsm") and hasattr(values, "X"):
        values = values.X
    if hasattr(values, "dtype") and len(getattr(values, "shape", ())) == 2:
        return Samples(cast(Matrix, values), metric)
    array = np.asarray(values)
    return Samples(array[:, None] if array.ndim == 1 else array, metric)


def _name(names: Names | None, index: int) -> str:
    return f"number {index + 1}" if names is None else repr(str(names[index]))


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
