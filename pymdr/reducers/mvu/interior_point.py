"""The semidefinite program of maximum variance unfolding, by a primal-dual interior-point method.

With sample 0 fixed at the origin, X is the Gram matrix of the others and each edge e has a vector a_e with
at most two entries, +1 and −1:

    primal   max ⟨C, X⟩   with  a_eᵀ·X·a_e + s_e = b_e,   X ⪰ 0,  s = 0 (or s ≥ 0 if edges may shrink)
    dual     min b·y      with  Z = Σ y_e·a_e·a_eᵀ − C ⪰ 0       (and y ≥ 0 if edges may shrink)

Steps follow the HKM direction with Mehrotra's corrector. Every constraint has rank one, so the Newton system
is (AᵀXA) ∘ (AᵀZ⁻¹A): gathered from two n x n matrices, with no product of constraint matrices.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from scipy import linalg
from scipy.linalg import blas, lapack

from pymdr._support.progress import bar
from pymdr.core import Array
from pymdr.reducers.mvu.program import TOLERANCE, Program, Unfolding

_MAX_ITERATIONS = 100
_PATIENCE = 8  # iterations without a better point before giving up
_SCHUR_ROWS = 32  # rows gathered at a time; they stay in cache


@dataclass(frozen=True)
class _Point:
    """A primal-dual point, or a step from one."""

    X: Array
    s: Array
    y: Array
    Z: Array


class _Constraints(ABC):
    """The linear map X ↦ (a_eᵀ·X·a_e) and what the solver needs of it."""

    @abstractmethod
    def measure(self, matrix: Array) -> Array: ...

    @abstractmethod
    def laplacian(self, weights: Array) -> Array:
        """The adjoint: Σ w_e·a_e·a_eᵀ."""

    @abstractmethod
    def schur(self, X: Array, Z_inverse: Array) -> Array:
        """(AᵀXA) ∘ (AᵀZ⁻¹A), at least on and below the diagonal."""

    def factor_schur(self, X: Array, Z_inverse: Array, diagonal: Array) -> Array:
        # Near the optimum rounding can cost the matrix its definiteness. A slightly heavier diagonal
        # restores it, and the next iteration corrects the error that this leaves in the step.
        for damping in (0.0, 1e-13, 1e-11, 1e-9, 1e-7, 1e-5):
            schur = self.schur(X, Z_inverse)
            np.fill_diagonal(schur, (schur.diagonal() + diagonal) * (1 + damping))
            factor, failed = lapack.dpotrf(schur.T, lower=False, overwrite_a=True, clean=False)
            if not failed:
                return factor
        raise linalg.LinAlgError("the Newton system is not positive definite")


class _Edges(_Constraints):
    """Each a_e has the entries +1 and −1 at an edge's ends."""

    def __init__(self, program: Program) -> None:
        self._program, self.heads, self.tails = program, program.heads, program.tails
        self._schur = np.zeros((len(self.heads),) * 2)

    def measure(self, matrix: Array) -> Array:
        full, i, j = _with_origin(matrix), self.heads, self.tails
        return full[i, i] + full[j, j] - full[i, j] - full[j, i]

    def laplacian(self, weights: Array) -> Array:
        return self._program.laplacian(weights)[1:, 1:]

    def schur(self, X: Array, Z_inverse: Array) -> Array:
        i, j = self.heads, self.tails
        XA, ZA = (np.take(M, i, 1) - np.take(M, j, 1) for M in (_with_origin(X), _with_origin(Z_inverse)))
        for start in range(0, len(i), _SCHUR_ROWS):
            rows, upto = slice(start, start + _SCHUR_ROWS), slice(start + _SCHUR_ROWS)
            left, right = XA[i[rows], upto], ZA[i[rows], upto]
            left -= XA[j[rows], upto]
            right -= ZA[j[rows], upto]
            np.multiply(left, right, out=self._schur[rows, upto])
        return self._schur


class _Directions(_Constraints):
    """Each a_e is a dense row of `vectors`."""

    def __init__(self, vectors: Array) -> None:
        self.vectors = vectors

    def measure(self, matrix: Array) -> Array:
        return np.einsum("ij,ij->i", _product(self.vectors, matrix), self.vectors)

    def laplacian(self, weights: Array) -> Array:
        return _product(self.vectors.T * weights, self.vectors)

    def schur(self, X: Array, Z_inverse: Array) -> Array:
        left, right = (_product(_product(self.vectors, M), self.vectors.T) for M in (X, Z_inverse))
        return left * right


def memory_needed(program: Program) -> int:
    """In doubles."""
    n, m = len(program.weights), len(program.heads)
    return m**2 + 6 * m * n + 25 * n**2


def unfold(program: Program) -> Unfolding:
    edges, b, weights, allow_shrink = _Edges(program), program.sq_lengths, program.weights, program.allow_shrink
    C = (np.diag(weights) - np.outer(weights, weights) / weights.sum())[1:, 1:]
    point = _start(edges, program.sq_distances, b, C, allow_shrink)

    best, best_error, best_iteration = _solve(edges, point, b, C, allow_shrink, weights.sum())

    gram = _with_origin(best.X)
    shares = weights / weights.sum()
    pull = gram @ shares
    gram += shares @ pull - np.add.outer(pull, pull)
    return Unfolding(gram, *best_error, best_iteration)


def unfold_in_subspace(differences: Array, b: Array) -> Array:
    """The same for coordinates Q·L, where Q is orthonormal and `differences` are its rows' along the edges.

    Edges may shrink. Returns L·Lᵀ.
    """
    edges, C = _Directions(differences / np.sqrt(b)[:, None]), np.eye(differences.shape[1])
    ones = np.ones(len(b))
    stiffness = edges.laplacian(ones)
    y = 2 * ones / np.linalg.eigvalsh(stiffness)[0]
    X = np.linalg.inv(stiffness)
    X *= 0.5 / edges.measure(X).max()
    best, _, _ = _solve(edges, _Point(X, ones - edges.measure(X), y, edges.laplacian(y) - C), ones, C, True, np.inf)
    return best.X


def _solve(
    edges: _Constraints, point: _Point, b: Array, C: Array, allow_shrink: bool, n_samples: float
) -> tuple[_Point, tuple[float, float], int]:
    """The best point, its gap and violation, and its iteration."""
    best, best_error, best_iteration = point, (np.inf, np.inf), 0
    for iteration in bar("Semidefinite program", iter(range(_MAX_ITERATIONS))):
        gap, violation, trace = _errors(edges, point, b, C, allow_shrink)
        if max(gap, violation) < max(*best_error, TOLERANCE):
            best, best_error, best_iteration = point, (gap, violation), iteration
        # When far-apart groups make up the trace, go on until the structure inside them is resolved too.
        resolved = gap * max(1.0, trace / (10 * n_samples)) <= TOLERANCE and violation <= TOLERANCE
        if resolved or (iteration - best_iteration >= _PATIENCE and max(best_error) < 0.1):
            break
        try:
            point = _advance(edges, point, b, allow_shrink)
        except linalg.LinAlgError:
            break  # the limit of double precision; the best point and its errors are reported
    return best, best_error, best_iteration


def _start(edges: _Edges, sq: Array, b: Array, C: Array, allow_shrink: bool) -> _Point:
    """The data's own Gram matrix, lifted into full rank, and the uniform stress that makes Z definite."""
    lifted = sq[1:, 1:] + 0.1 * (1 - np.eye(len(C)))
    to_origin = sq[0, 1:] + 0.1
    X = 0.5 * (np.add.outer(to_origin, to_origin) - lifted)
    stiffness = edges.laplacian(np.ones(len(b)))
    y = np.full(len(b), 2 * linalg.eigvalsh(C, stiffness)[-1])
    return _Point(X, b * allow_shrink, y, edges.laplacian(y) - C)


def _errors(edges: _Constraints, point: _Point, b: Array, C: Array, allow_shrink: bool) -> tuple[float, float, float]:
    trace = _inner(C, point.X)
    gap = max(abs(b @ point.y - trace), _inner(point.X, point.Z) + point.s @ point.y) / trace
    excess = (edges.measure(point.X) - b) / np.maximum(b, TOLERANCE)
    return float(gap), float(max(excess.max(), 0.0) if allow_shrink else np.abs(excess).max()), trace


def _advance(edges: _Constraints, point: _Point, b: Array, allow_shrink: bool) -> _Point:
    X, s, y, Z = point.X, point.s, point.y, point.Z
    X_factor, Z_factor = (linalg.cholesky(M, lower=True, check_finite=False) for M in (X, Z))
    Z_inverse = lapack.dpotri(Z_factor, lower=True)[0]
    Z_inverse += np.tril(Z_inverse, -1).T
    y_inverse = 1 / y if allow_shrink else np.zeros(len(y))
    schur = edges.factor_schur(X, Z_inverse, s * y_inverse)
    order = len(X) + allow_shrink * len(b)

    def newton_step(X_target: Array, s_target: Array) -> tuple[_Point, Array]:
        dy = lapack.dpotrs(schur, edges.measure(X_target) + s_target - b, lower=False)[0]
        dZ = edges.laplacian(dy)
        dZ_Z_inverse = _product(dZ, Z_inverse)
        dX = X_target - X - _product(X, dZ_Z_inverse)
        return _Point(0.5 * (dX + dX.T), s_target - s - s * dy * y_inverse, dy, dZ), dZ_Z_inverse

    def step_lengths(step: _Point) -> tuple[float, float]:
        primal, dual = _shrinkage(X_factor, step.X), _shrinkage(Z_factor, step.Z)
        if allow_shrink:
            primal, dual = max(primal, (-step.s / s).max()), max(dual, (-step.y / y).max())
        return 1 / max(primal, 1e-3), 1 / max(dual, 1e-3)

    def moved(step: _Point, primal: float, dual: float) -> _Point:
        return _Point(X + primal * step.X, s + primal * step.s, y + dual * step.y, Z + dual * step.Z)

    def complementarity(at: _Point) -> float:
        return (_inner(at.X, at.Z) + float(at.s @ at.y)) / order

    predictor, dZ_Z_inverse = newton_step(np.zeros_like(X), np.zeros_like(s))
    primal, dual = (min(length, 1.0) for length in step_lengths(predictor))
    mu, reach = complementarity(point), min(primal, dual)
    target = mu * min(1.0, max(complementarity(moved(predictor, primal, dual)) / mu, 0) ** max(1, 3 * reach**2))
    step, _ = newton_step(
        target * Z_inverse - _product(predictor.X, dZ_Z_inverse),
        (target - predictor.s * predictor.y) * y_inverse,
    )
    caution = 0.9 + 0.09 * reach
    primal, dual = (min(caution * length, 1.0) for length in step_lengths(step))
    return moved(step, primal, dual)


def _shrinkage(factor: Array, step: Array) -> float:
    """−λ_min(L⁻¹·step·L⁻ᵀ): L·Lᵀ + t·step stays definite while t is below its inverse."""
    scaled = lapack.dsygst(step, factor, lower=True)[0]
    return -float(lapack.dsyevr(scaled, compute_v=False, range="I", lower=True, il=1, iu=1, overwrite_a=True)[0][0])


def _product(left: Array, right: Array) -> Array:
    # SciPy's BLAS, like the factorisations: alternating with NumPy's makes two thread pools fight for cores.
    return blas.dgemm(1.0, right.T, left.T).T


def _inner(left: Array, right: Array) -> float:
    return float(np.einsum("ij,ij->", left, right))


def _with_origin(matrix: Array) -> Array:
    full = np.zeros((len(matrix) + 1,) * 2)
    full[1:, 1:] = matrix
    return full
