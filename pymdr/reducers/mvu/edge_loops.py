"""The low-rank solver's passes over the edges, which are compiled, and approximate inverses of its Hessian.

With d_e the difference of the coordinates along edge e, the Hessian is

    Σ a_e·a_eᵀ ⊗ (2·penalty_e·d_e·d_eᵀ + stress_e·I),

less a part from the objective that nearly cancels the stresses' in smooth motions.
"""

from collections.abc import Callable

import numpy as np
from scipy import linalg, sparse
from scipy.linalg import lapack
from scipy.sparse import csgraph
from scipy.sparse.linalg import splu

from pymdr._support.compiled import compiled
from pymdr.core import Array
from pymdr.reducers.mvu.program import Program

_REORDERED_SUMS = {"reassoc", "contract"}  # lets the loops use vector instructions

_LANES = 16  # axes are padded to whole vectors
_SPARSE = 0.1  # of the dense inverse's entries


@compiled(fastmath=_REORDERED_SUMS)
def add_forces(Y: Array, heads: Array, tails: Array, stress: Array, forces: Array) -> None:
    """forces += L·Y, where L is the Laplacian with the weights `stress`."""
    for edge in range(len(heads)):
        head, tail, pull = heads[edge], tails[edge], stress[edge]
        if pull != 0:
            for axis in range(Y.shape[1]):
                force = pull * (Y[head, axis] - Y[tail, axis])
                forces[head, axis] += force
                forces[tail, axis] -= force


@compiled(fastmath=_REORDERED_SUMS)
def edge_products(Y: Array, D: Array, heads: Array, tails: Array, mixed: Array, square: Array) -> None:
    """With y and d the differences of Y and D along each edge: y·d into `mixed`, and d·d into `square`."""
    for edge in range(len(heads)):
        head, tail = heads[edge], tails[edge]
        yd = dd = 0.0
        for axis in range(Y.shape[1]):
            d = D[head, axis] - D[tail, axis]
            yd += (Y[head, axis] - Y[tail, axis]) * d
            dd += d * d
        mixed[edge], square[edge] = yd, dd


@compiled(fastmath=_REORDERED_SUMS)
def line_derivatives(
    t: float, stress: Array, penalty: Array, mixed: Array, square: Array, floor: float
) -> tuple[float, float]:
    """Half the first and second derivative in t of Σ max(stress(t), floor)² / (2·penalty), at Y + t·D."""
    slope = curvature = 0.0
    for edge in range(len(stress)):
        moved = stress[edge] + penalty[edge] * t * (2 * mixed[edge] + t * square[edge])
        if moved > floor:
            rate = mixed[edge] + t * square[edge]
            slope += moved * rate
            curvature += 2 * penalty[edge] * rate * rate + moved * square[edge]
    return slope, curvature


@compiled(fastmath=_REORDERED_SUMS)
def substitute(starts: Array, columns: Array, entries: Array, values: Array, is_upper: bool) -> None:
    """Solve (I + T)·X = values in place, for the rows of a strictly triangular T.

    SuperLU takes one column at a time.
    """
    n, sums = len(values), np.empty_like(values[0])
    for step in range(n):
        row = n - 1 - step if is_upper else step
        sums[:] = 0
        first, end = starts[row], starts[row + 1]
        for at in range(first, end - 3, 4):  # four at a time, so that the sums are loaded and stored less often
            a, b, c, d = entries[at], entries[at + 1], entries[at + 2], entries[at + 3]
            i, j, k, m = columns[at], columns[at + 1], columns[at + 2], columns[at + 3]
            for axis in range(len(sums)):
                sums[axis] += a * values[i, axis] + b * values[j, axis] + c * values[k, axis] + d * values[m, axis]
        for at in range(end - (end - first) % 4, end):
            for axis in range(len(sums)):
                sums[axis] += entries[at] * values[columns[at], axis]
        for axis in range(len(sums)):
            values[row, axis] -= sums[axis]


class AveragedHessian:
    """Every d_e·d_eᵀ is replaced by the mean over the edges. That leaves one Laplacian, and a factor for each axis."""

    def __init__(
        self, program: Program, differences: Array, penalty: Array, softness: float, may_be_sparse: bool
    ) -> None:
        weights = penalty * program.sq_lengths
        laplacian = program.laplacian(weights)
        by_factors = _by_sparse_factors(laplacian) if may_be_sparse else None
        self.is_sparse, self._inverse = by_factors is not None, by_factors or _by_dense_inverse(laplacian)
        shares = penalty @ np.square(differences) / weights.sum()
        self._axis_factors = (1 / (softness + 2 * shares)).astype(np.float32)

    def solve(self, gradient: Array) -> Array:
        # Single precision is twice as fast, and only steers: gradients and step lengths stay exact.
        return (self._inverse(gradient.astype(np.float32)) * self._axis_factors).astype(float)


def _by_dense_inverse(laplacian: Array) -> Callable[[Array], Array]:
    laplacian += laplacian.diagonal().min() / len(laplacian)  # fixes the centre
    factor = linalg.cholesky(laplacian.T, overwrite_a=True, check_finite=False)
    inverse = lapack.dpotri(factor, overwrite_c=True)[0]
    inverse += np.triu(inverse, 1).T
    return inverse.astype(np.float32).__matmul__


def _by_sparse_factors(laplacian: Array) -> Callable[[Array], Array] | None:
    """By L·D·Lᵀ, or None if L is too full to pay, as it is unless the samples lie in few dimensions."""
    matrix = sparse.csc_array(laplacian)
    matrix[0, 0] *= 2  # holds one sample, which fixes the centre
    factors = splu(matrix, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    lower = sparse.csr_array(sparse.tril(factors.L, -1), dtype=np.float32)
    if lower.nnz > _SPARSE * laplacian.size:
        return None
    forward, backward = ((half.indptr, half.indices.astype(np.uint32), half.data) for half in (lower, lower.T.tocsr()))
    order, pivots = np.argsort(factors.perm_c), factors.U.diagonal().astype(np.float32)

    def solve(values: Array) -> Array:
        n_axes = values.shape[1]
        values = np.pad(values[order], ((0, 0), (0, -n_axes % _LANES)))
        substitute(*forward, values, False)
        values /= pivots[:, None]
        substitute(*backward, values, True)
        return values[factors.perm_c, :n_axes]

    return solve


class Band:
    """An order of the samples in which every edge is short. On a surface there is one."""

    def __init__(self, program: Program) -> None:
        n, m = len(program.weights), len(program.heads)
        ends = np.array([program.heads, program.tails], dtype=np.int32)
        self.order = csgraph.reverse_cuthill_mckee(sparse.csr_array((np.ones(m), tuple(ends)), shape=(n, n)))
        self.place = np.argsort(self.order)
        self.first, self.last = np.sort(self.place[ends], axis=0)
        self.width = int((self.last - self.first).max())
        edges = np.tile(np.arange(m), 2)
        self.edges_of = sparse.csr_array((np.ones(2 * m), (self.place[ends].ravel(), edges)), shape=(n, m))


class BandedHessian:
    """The Hessian itself, factorised. With it the conjugate gradients are nearly Newton's method."""

    def __init__(self, band: Band, differences: Array, penalty: Array, stress: Array) -> None:
        self._band = band
        n, (m, rank) = len(band.order), differences.shape
        blocks = 2 * penalty[:, None, None] * differences[:, :, None] * differences[:, None, :]
        blocks += stress[:, None, None] * np.eye(rank)
        own_blocks = (band.edges_of @ blocks.reshape(m, -1)).reshape(n, rank, rank)
        own_blocks += 0.1 * np.eye(rank)  # fixes the centre

        # LAPACK keeps the entry (i, j) of a lower band at (i − j, j).
        lower = np.zeros(((band.width + 1) * rank, n * rank), order="F")
        rows, columns = np.indices((rank, rank))
        below, start = ((band.last - band.first) * rank)[:, None, None], (band.first * rank)[:, None, None]
        lower[below + rows - columns, start + columns] = -blocks
        rows, columns = np.tril_indices(rank)
        lower[rows - columns, rank * np.arange(n)[:, None] + columns] = own_blocks[:, rows, columns]
        self._factor = linalg.cholesky_banded(lower, overwrite_ab=True, lower=True, check_finite=False)

    def solve(self, gradient: Array) -> Array:
        ordered = linalg.cho_solve_banded((self._factor, True), gradient[self._band.order].ravel(), check_finite=False)
        return ordered.reshape(gradient.shape)[self._band.place]
