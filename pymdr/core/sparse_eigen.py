"""The lowest eigenvectors of a large sparse matrix on a graph.

A step of the walk removes the rough part of the error. The smooth part is solved for on a coarse graph, whose nodes
are small patches of samples: smoothed aggregation (Vaněk, Mandel and Brezina 1996), with two levels.
"""

import warnings
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import suppress
from typing import Literal

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from pymdr._support.memory import require_memory
from pymdr._support.progress import bar, slices
from pymdr._support.threads import one_thread, own_threads
from pymdr._support.wording import spelling
from pymdr.core import Array
from pymdr.errors import DegenerateError

_GUARD_VECTORS = 3  # the last vector of a block converges slowest
_SLOW_MODES = 30
_WALKS, _STEPS, _ALL_STEPS = 3, 20, 800
_TOLERANCE = 3e-3
_ROWS_PER_THREAD = 8192  # at a time
_COLUMNS_IN_CACHE = 8
_RESTARTS = 100
_ROUNDING = 1e-16
_SHIFT = 1e-13  # makes a singular matrix invertible, and is far below any other singular value
_THIN = 12  # a graph whose width is under this many √n is like a surface
_SLOW_TO_FACTORISE = 2000  # the width at which a factorisation takes ten seconds
_WIDEST = 8000  # a factorisation takes minutes at this width, and its time grows with the cube

_PATCH = 30  # samples
_DAMPING = 0.6  # LLE has negative weights, and its I − W eigenvalues up to about 2.5
_SOLVER_TOLERANCE = 1e-5
_MOST_STEPS = 100  # five times the usual


def lowest(
    affinity: sparse.csr_array, walk: sparse.csr_array, factor: sparse.csr_array | None, null: Array, count: int
) -> tuple[Array, Array]:
    """The lowest eigenpairs of factorᵀ·factor, or of `walk` if there is no factor, besides the unit vector `null`.

    `walk` is I − W for a walk W on the graph `affinity`. It is `factor` itself unless copies of samples were merged.
    """
    n, width = len(null), _width(affinity)
    is_thin = width < _THIN * np.sqrt(n)
    if not is_thin:
        with own_threads() as pool:  # for the sparse products; the dense steps are too thin to gain from threads
            values, vectors, error = _by_iteration(walk, factor, null, count, pool)
        if error < _TOLERANCE:  # at ten times this, the vectors can be unrelated to the true ones
            return values, vectors
    elif width > _SLOW_TO_FACTORISE and (factor is None or factor.shape == walk.shape):
        with suppress(NoConvergenceError), one_thread():
            return _by_two_grids(walk, factor is not None, null, count)
    advice = f"Choose another {spelling().option('n_neighbors')} or method, or embed a subset."
    if not is_thin and width > _WIDEST:
        raise DegenerateError(f"The eigenvectors of {n:,} samples do not converge. {advice}")
    require_memory(min(15 * width**2, n**2), f"Factorising the graph of {n:,} samples", advice)
    return _by_factorisation(walk, factor, null, count)


def _by_factorisation(
    walk: sparse.csr_array, factor: sparse.csr_array | None, null: Array, count: int
) -> tuple[Array, Array]:
    if factor is None:
        solve = _definite_solver(walk, null)
    elif factor.shape == walk.shape:
        solve = _squared_solver(walk, null)
    else:
        solve = _definite_solver(sparse.csr_array(factor.T @ factor), null)
    return _lanczos_on_inverse(solve, null, count, 1e-10)


def _by_two_grids(walk: sparse.csr_array, is_squared: bool, null: Array, count: int) -> tuple[Array, Array]:
    """Each solution costs seconds here, so Lanczos stops at the precision that a picture needs."""
    grids, n_vectors = TwoGrid(walk, null), 2 * count + 4
    if not is_squared:
        return _lanczos_on_inverse(grids.solve, null, count, 1e-4, n_vectors)
    left_null = null
    for _ in range(2):  # it must be more precise than the solutions that rest on it
        left_null = left_null - grids.solve(_without(null, walk.T @ left_null), "T")
    left_null = left_null / np.linalg.norm(left_null)
    return _lanczos_on_inverse(
        lambda vector: grids.solve(_without(left_null, grids.solve(vector, "T"))), null, count, 1e-4, n_vectors
    )


def _lanczos_on_inverse(
    solve: Callable[[Array], Array], null: Array, count: int, tolerance: float, n_vectors: int | None = None
) -> tuple[Array, Array]:
    n = len(null)
    start = np.random.default_rng(0).standard_normal(n)
    try:
        with bar("Eigenvectors") as progress:

            def times_inverse(vector: Array) -> Array:
                progress.update()
                return _without(null, solve(_without(null, vector)))

            inverse = linalg.LinearOperator((n, n), times_inverse, dtype=float)
            values, vectors = linalg.eigsh(inverse, count, v0=start, ncv=n_vectors, tol=tolerance, maxiter=_RESTARTS)
    except linalg.ArpackError as error:
        raise DegenerateError(
            f"The eigenvectors of {n:,} samples do not converge. Choose a larger {spelling().option('n_neighbors')}, "
            f"or a larger {spelling().option('sigma')}."
        ) from error
    order = np.argsort(-np.abs(values))
    return 1 / np.abs(values[order]), vectors[:, order]


def _width(graph: sparse.csr_array) -> int:
    """The widest breadth-first level: about the size of the dense core of a factorisation."""
    return int(np.bincount(csgraph.shortest_path(graph, directed=False, unweighted=True, indices=0).astype(int)).max())


def _without(unit: Array, vector: Array) -> Array:
    return vector - unit * (unit @ vector)


def _definite_solver(matrix: sparse.csr_array, null: Array) -> Callable[[Array], Array]:
    """Solves matrix·x = b. Holding one sample at 0 makes the rest definite."""
    held = int(null.argmax())
    free = np.delete(np.arange(len(null)), held)
    factors = factorised(matrix[free][:, free], 0)
    return lambda vector: np.insert(factors.solve(vector[free]), held, 0)


def _squared_solver(root: sparse.csr_array, null: Array) -> Callable[[Array], Array]:
    """Solves rootᵀ·root·x = b through the factors of `root`, which are far sparser than the product's."""
    factors = factorised(root + _SHIFT * sparse.eye_array(len(null)), 1e-3)
    left_null = factors.solve(null, "T")
    left_null /= np.linalg.norm(left_null)
    return lambda vector: factors.solve(_without(left_null, factors.solve(vector, "T")))


def _product_with(matrix: sparse.csr_array, pool: Executor) -> Callable[[Array], Array]:
    parts = [matrix[rows] for rows in slices(matrix.shape[0], _ROWS_PER_THREAD)]

    def product(block: Array) -> Array:
        by_rows = np.ascontiguousarray(block)
        return np.concatenate(list(pool.map(lambda part: part @ by_rows, parts)))

    return product


def _by_iteration(
    walk: sparse.csr_array, factor: sparse.csr_array | None, null: Array, count: int, pool: Executor
) -> tuple[Array, Array, float]:
    """LOBPCG with a two-level preconditioner, for a graph of well-mixed clusters; and its relative residual.

    A few dozen steps of the walk leave only the slow modes of random vectors. Those hold the tiny eigenvalues, and are
    solved for directly; the diagonal suffices for the rest.
    """
    if factor is None:
        apply, diagonal = _product_with(walk, pool), walk.diagonal()
    else:  # the product itself would be far denser than its factors
        times_factor, times_transposed = (_product_with(sparse.csr_array(half), pool) for half in (factor, factor.T))
        apply, diagonal = lambda block: times_transposed(times_factor(block)), (factor * factor).sum(axis=0)
    slow = np.random.default_rng(0).standard_normal((len(null), min(count + _SLOW_MODES, len(null) // 4)))

    def walked(columns: slice) -> Array:
        vectors = slow[:, columns].copy()
        for _ in range(_STEPS):
            vectors -= 0.9 * (walk @ vectors)
        return vectors

    with bar("Eigenvectors") as progress:
        for _ in range(_WALKS):
            slow = np.hstack(list(pool.map(walked, slices(slow.shape[1], _COLUMNS_IN_CACHE))))
            slow = np.linalg.qr(slow - np.outer(null, null @ slow))[0]
            progress.update()
        energies, rotation = np.linalg.eigh(slow.T @ apply(slow))
        slow, energies = slow @ rotation, np.maximum(energies, _ROUNDING)

        def precondition(block: Array) -> Array:
            return block / diagonal[:, None] + slow @ (slow.T @ block / energies[:, None])

        vectors, steps, spent, error = slow[:, : count + _GUARD_VECTORS].copy(), _STEPS, 0, np.inf
        while spent < _ALL_STEPS and error >= _TOLERANCE:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # it is stopped before its own, absolute tolerance on purpose
                values, vectors = linalg.lobpcg(
                    apply, vectors, M=precondition, Y=null[:, None], tol=1e-16, maxiter=steps, largest=False
                )
            progress.update()
            residuals = apply(vectors[:, :count]) - vectors[:, :count] * values[:count]
            squares = np.sum(residuals * precondition(residuals), axis=0) / (values[:count] + _ROUNDING)
            before, error, spent = error, float(np.sqrt(squares.max())), spent + steps
            # LOBPCG returns its iterate of least residual. After too short a run that is the one it began with.
            steps *= 2 if error > 0.8 * before else 1
    return values[:count], vectors[:, :count], error


class NoConvergenceError(ArithmeticError):
    """As where some of LLE's weights are far below 0, so that a step of the walk smooths nothing."""


def factorised(matrix: sparse.csr_array, pivot_threshold: float) -> linalg.SuperLU:
    return linalg.splu(sparse.csc_array(matrix), "MMD_AT_PLUS_A", pivot_threshold, options={"SymmetricMode": True})


class TwoGrid:
    """`walk` is I − W, and singular: it maps `null` to 0. Any one of the solutions is returned."""

    def __init__(self, walk: sparse.csr_array, null: Array) -> None:
        self._matrices = {"N": walk, "T": sparse.csr_array(walk.T)}
        patches = sparse.csr_array((null, (np.arange(len(null)), _patch_of(walk))))
        self._to_fine = {side: patches - _DAMPING * (matrix @ patches) for side, matrix in self._matrices.items()}
        self._to_coarse = {"N": self._to_fine["T"].T, "T": self._to_fine["N"].T}
        coarse = sparse.csr_array(self._to_coarse["N"]) @ (walk @ self._to_fine["N"])
        self._coarse = factorised(coarse[1:, 1:], 1e-3)  # holding one patch at 0 makes the rest invertible

    def solve(self, values: Array, side: Literal["N", "T"] = "N") -> Array:
        """With "T", for the transposed matrix."""
        matrix = self._matrices[side]

        def cycle(wanted: Array) -> Array:
            guess = _DAMPING * wanted
            coarse_rest = self._to_coarse[side] @ (wanted - matrix @ guess)
            guess += self._to_fine[side] @ np.append(0, self._coarse.solve(coarse_rest[1:], side))
            return guess + _DAMPING * (wanted - matrix @ guess)

        size = np.linalg.norm(values) or 1.0  # the solver's test for a breakdown is absolute
        preconditioner = linalg.LinearOperator(matrix.shape, cycle, dtype=float)
        with np.errstate(over="ignore", invalid="ignore"):
            solution, failure = linalg.bicgstab(
                matrix, values / size, rtol=_SOLVER_TOLERANCE, maxiter=_MOST_STEPS, M=preconditioner
            )
        if failure:
            raise NoConvergenceError
        return size * solution


def _patch_of(graph: sparse.csr_array) -> Array:
    """Each sample joins the nearest of some random ones. Uneven lengths of the edges settle ties."""
    rng, n = np.random.default_rng(0), graph.shape[0]
    ends = graph.indices.astype(np.int32), graph.indptr.astype(np.int32)
    lengths = sparse.csr_array((1 + rng.random(graph.nnz), *ends), shape=graph.shape)
    seeds = rng.choice(n, n // _PATCH, replace=False)
    nearest = csgraph.dijkstra(lengths, directed=False, indices=seeds, min_only=True, return_predecessors=True)[2]
    return np.unique(nearest, return_inverse=True)[1]
