"""Eigenproblems. This module alone decides the order of axes, their signs and what counts as rank."""

from contextlib import nullcontext

import numpy as np
from scipy import linalg, sparse
from scipy.sparse import csgraph
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

from pymdr._support.threads import one_thread
from pymdr._support.wording import spelling
from pymdr.core import Array, sparse_eigen
from pymdr.errors import DegenerateError

_RANK_TOLERANCE = 1e-11  # an eigenvalue below this share of the largest is rounding noise
_SMALLEST_DIVISOR = 0.05
_SIGN_TIE = 1e-7
_DENSE_UP_TO = 1500  # samples; beyond, iterative solvers are faster
_LANCZOS_VECTORS = 40
_LANCZOS_PRODUCTS = 400  # several times what separate eigenvalues need


def axis_signs(axes: Array) -> Array:
    """The signs that make each column's entry of largest size positive (the first, if several tie)."""
    size = np.abs(axes)
    leader = (size >= (1 - _SIGN_TIE) * size.max(axis=0)).argmax(axis=0)
    return np.where(axes[leader, np.arange(axes.shape[1])] < 0, -1.0, 1.0)


def double_centre(matrix: Array) -> Array:
    """H·matrix·H for a symmetric matrix, where H subtracts the mean."""
    means = matrix.mean(axis=0)
    centred = matrix - means
    centred -= (means - means.mean())[:, None]
    return centred


def top_eigenpairs(matrix: Array | LinearOperator, count: int, noise: float = 0.0) -> tuple[Array, Array]:
    """Up to `count` largest eigenvalues, descending, with their vectors; none that is noise or negative."""
    n = matrix.shape[0]
    if isinstance(matrix, LinearOperator) or n > max(_DENSE_UP_TO, 50 * count):
        values, vectors = _top_by_lanczos(matrix, count)
    else:
        values, vectors = _eigenpairs(matrix, max(n - count, 0), n - 1)
    real = values > max(_RANK_TOLERANCE * values[-1], noise)
    return values[real][::-1], vectors[:, real][:, ::-1]


def _top_by_lanczos(matrix: Array | LinearOperator, count: int) -> tuple[Array, Array]:
    """Lanczos gets a fixed budget: under a narrow kernel the top eigenvalues nearly coincide, and it never ends."""
    n = matrix.shape[0]
    n_vectors = min(max(2 * count + 1, _LANCZOS_VECTORS), n)
    restarts = max(_LANCZOS_PRODUCTS // n_vectors, 5)
    start = np.random.default_rng(0).standard_normal(n)
    try:
        return eigsh(matrix, count, which="LA", v0=start, ncv=n_vectors, maxiter=restarts)
    except ArpackError as error:
        if isinstance(matrix, LinearOperator):
            raise DegenerateError(
                "The leading axes cannot be told apart, as under a kernel so narrow that it isolates samples. "
                f"Choose a larger {spelling().option('sigma')}."
            ) from error
        return _eigenpairs(matrix, max(n - count, 0), n - 1)


def principal_coordinates(gram: Array, count: int, noise: float = 0.0) -> tuple[Array, Array]:
    """The eigenvalues and coordinates (vectors times √λ) that best reproduce a centred Gram matrix."""
    values, vectors = top_eigenpairs(gram, count, noise)
    return values, vectors * np.sqrt(values)


def extend_coordinates(new_rows: Array, column_means: Array, coordinates: Array, values: Array) -> Array:
    """Nyström's formula for `principal_coordinates` of a doubly centred similarity matrix.

    `new_rows` are the new samples' uncentred similarities, and `column_means` those of the fitted matrix.
    """
    centred = new_rows - column_means
    centred -= centred.mean(axis=1, keepdims=True)
    return centred @ (coordinates / values)


def extend_by_one_step(weights: Array, positions: Array, values: Array) -> Array:
    """Nyström's formula for a random walk's eigenvectors, D⁻¹·W·y = λ·y, from each new sample's neighbours."""
    average = np.einsum("ik,ikd->id", weights / weights.sum(axis=1, keepdims=True), positions)
    # Near λ = 0 the neighbours say nothing of y; do not magnify their noise.
    return average * values / np.maximum(values**2, _SMALLEST_DIVISOR**2)


def smoothest_functions(
    affinity: sparse.csr_array, mass: Array, distinct: Array, count: int, residual: sparse.csr_array | None = None
) -> tuple[Array, Array]:
    """The lowest solutions of cost·y = λ·diag(mass)·y besides the constant one, with yᵀ·diag(mass)·y = 1.

    The cost is residualᵀ·residual, or else the Laplacian of the symmetric `affinity`. Copies of a sample (equal
    entries of `distinct`) are held to one value.
    """
    n = len(distinct)
    if n > _DENSE_UP_TO:  # with neighbours close in memory, sparse products run faster
        place = np.argsort(csgraph.reverse_cuthill_mckee(sparse.csr_array(affinity), symmetric_mode=True))
        position = np.empty(distinct.max() + 1, dtype=np.intp)
        position[distinct] = place
        distinct = np.argsort(np.argsort(position))[distinct]
    root = np.sqrt(np.bincount(distinct, mass))
    merge = sparse.csr_array((1 / root[distinct], (np.arange(n), distinct)))
    constant, count = root / np.linalg.norm(root), min(count, len(root) - 1)
    factor = None if residual is None else sparse.csr_array(residual @ merge)

    def walk() -> sparse.csr_array:
        unmerged = sparse.diags_array(affinity.sum(axis=1)) - affinity if residual is None else residual
        return sparse.csr_array(merge.T @ unmerged @ merge)

    if len(root) <= max(_DENSE_UP_TO, 20 * count):
        matrix = (walk() if factor is None else factor.T @ factor).toarray()
        # Lifting the constant solution above the spectrum removes it even when other eigenvalues are near 0.
        matrix += np.outer(2 * np.abs(matrix).sum(axis=1).max() * constant, constant)
        values, vectors = _eigenpairs(matrix, 0, count - 1)
    else:
        factor = None if factor is None else factor[np.argsort(distinct, kind="stable")]
        values, vectors = sparse_eigen.lowest(affinity, walk(), factor, constant, count)
    return np.maximum(values, 0.0), merge @ vectors


def _eigenpairs(matrix: Array, first: int, last: int) -> tuple[Array, Array]:
    count = last - first + 1
    if count < len(matrix) / 8:
        # NumPy and SciPy each bring a BLAS. While NumPy's threads still spin, SciPy's only get in their way.
        with one_thread() if len(matrix) < 1000 else nullcontext():
            values, vectors = linalg.eigh(matrix, subset_by_index=(first, last), check_finite=False)
        if len(values) == count:  # LAPACK's subset driver can return too few pairs when eigenvalues coincide
            return values, vectors
    values, vectors = np.linalg.eigh(matrix)
    return values[first : last + 1], vectors[:, first : last + 1]
