"""Diffusion maps (Coifman and Lafon 2006).

The kernel is written 1 + E, and the constant eigenvector is removed by algebra that never forms that sum,
so a large σ loses no digits. With density weights a = (row sums)^−α, A = Σa and e = E·a, sample i has
degree a_i·(A + e_i).
"""

from collections.abc import Iterator, Mapping

import numpy as np
from scipy.sparse.linalg import LinearOperator

from pymdr._support.wording import spelling
from pymdr.core import Array
from pymdr.core.eigen import top_eigenpairs
from pymdr.core.geometry import BaseGeometry, Geometry, Query
from pymdr.core.graph import kernel_minus_one, relative_exponents
from pymdr.core.landmarks import CLIP_RADIUS, Ball, kernel_features
from pymdr.core.tall import TallGeometry
from pymdr.errors import DegenerateError
from pymdr.reducers.method import Approximation, Fit, Method, Remedy
from pymdr.reducers.parameters import SIGMA, Parameter


def _kernel_terms(geometry: Geometry, sigma: float, alpha: float, clip_outliers: bool) -> tuple[Array, Array, Array]:
    if clip_outliers:
        geometry = Geometry(Ball.around(geometry).clipped(geometry.sq_distances))
    E = kernel_minus_one(geometry, sigma)
    a = (len(E) + E.sum(axis=1)) ** -alpha
    return E, a, np.einsum("ij,j->i", E, a)


def solve(geometry: Geometry, n_components: int, sigma: float, t: float, alpha: float, clip_outliers: bool) -> Fit:
    E, a, e = _kernel_terms(geometry, sigma, alpha, clip_outliers)
    degrees = a * (a.sum() + e)
    # 1 + E − (A + e_i)(A + e_j)/Σdegrees, expanded
    E += (a @ e - a.sum() * np.add.outer(e, e) - np.outer(e, e)) / degrees.sum()
    scale = a / np.sqrt(degrees)
    return _fit(*top_eigenpairs(E * np.outer(scale, scale), n_components), degrees, t)


def _fit(values: Array, vectors: Array, degrees: Array, t: float, caveat: str | None = None) -> Fit:
    if (values**t < 1e-150).any():
        name = spelling().option("t")
        raise DegenerateError(f"After {name} = {t:g} steps an axis has shrunk to nothing. Choose a smaller {name}.")
    return Fit(vectors * np.sqrt(degrees.sum() / degrees)[:, None] * values**t, values, caveat=caveat)


def solve_by_landmarks(
    geometry: TallGeometry, n_components: int, sigma: float, t: float, alpha: float, clip_outliers: bool
) -> Fit:
    """The same with E = Φ·Φᵀ + r·1ᵀ + 1·rᵀ, which is applied to vectors and never formed."""
    features, r, caveat = kernel_features(geometry, sigma, n_components, clip_outliers)
    n = len(r)

    def times_E(vector: Array) -> Array:
        return features @ (vector @ features) + r * vector.sum() + r @ vector

    a = np.maximum(n + times_E(np.ones(n)), 1) ** -alpha  # a row holds at least its own 1
    e = np.maximum(times_E(a), a - a.sum())
    degrees = a * (a.sum() + e)
    scale = a / np.sqrt(degrees)

    def walk(vector: Array) -> Array:
        v = scale * vector
        return scale * (times_E(v) + ((a @ e - a.sum() * e) * v.sum() - (a.sum() + e) * (e @ v)) / degrees.sum())

    return _fit(*top_eigenpairs(LinearOperator((n, n), walk, dtype=float), n_components), degrees, t, caveat)


def extend(geometry: Geometry, query: Query, fit: Fit) -> Array:
    sigma = fit.params["sigma"]
    clip_outliers = bool(fit.params.get("clip_outliers", False))  # results of format 1 lack it
    _, a, e = _kernel_terms(geometry, sigma, fit.params["alpha"], clip_outliers)
    sq = Ball.around(geometry).clipped(query.sq_distances) if clip_outliers else query.sq_distances
    new_E = np.expm1(relative_exponents(sq, sigma))
    # Nyström: one step of the walk, over λ. The term Σ a·ψ equals −Σ a·e·ψ/A, since Σ degree·ψ = 0.
    step = ((new_E - e / a.sum()) * a) @ fit.embedding / (a.sum() + new_E @ a)[:, None]
    return step / fit.eigenvalues


def _remedies(geometry: BaseGeometry, given: Mapping[str, object]) -> Iterator[Remedy]:
    """No σ helps: a narrow kernel isolates a far sample, and a wide one gives PCA, whose axes follow it too."""
    if given["clip_outliers"] is None:
        yield {"clip_outliers": True}


METHOD = Method(
    name="diffusion_map",
    class_name="DiffusionMap",
    title="Diffusion map",
    description="Diffusion map: keeps the distances between random walks that start at the samples.",
    solve=solve,
    extend=extend,
    parameters=(
        SIGMA,
        Parameter("t", float, 1, "Steps of the random walk.", low=0),
        Parameter("alpha", float, 0, "Density normalisation, from 0 (none) to 1 (full).", low=0, high=1),
        Parameter(
            "clip_outliers",
            bool,
            None,
            f"Pull far samples in to {CLIP_RADIUS} median distances from the centre. By default only if sigma is not "
            "given and a handful of samples would take an axis.",
            automatic=lambda geometry, params: False,
        ),
    ),
    approximation=Approximation("nystrom", solve_by_landmarks),
    remedies=_remedies,
    position=7,
)
