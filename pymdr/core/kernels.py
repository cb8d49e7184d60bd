"""The Gaussian kernel exp(−d²/(2σ²)), and the widths at which it says nothing."""

import numpy as np

from pymdr._support.spelling import spelling
from pymdr.core import Array
from pymdr.core.geometry import BaseGeometry, Geometry
from pymdr.errors import DegenerateError

NEGLIGIBLE_WEIGHT = 1e-10


def exponents(sq_distances: Array, sigma: float) -> Array:
    return sq_distances * (-0.5 / sigma / sigma)


def scale_gamma(sq_distances: Array) -> float:
    """γ of exp(−γ·d²) as one over the total variance: scikit-learn's "scale" for centred data."""
    mean = float(sq_distances.mean())
    return 2 / mean if mean > 0 else 1.0


def kernel_minus_one(geometry: Geometry, sigma: float) -> Array:
    """The kernel less 1. For a large σ all of its information is in the digits that the 1 would cost."""
    require_reach(geometry, sigma)
    return require_variation(geometry, np.expm1(exponents(geometry.sq_distances, sigma)), sigma)


def require_variation(geometry: BaseGeometry, less_one: Array, sigma: float) -> Array:
    if less_one.min() > -np.finfo(float).eps:
        raise _degenerate(geometry, sigma, "large that the kernel is all ones")
    return less_one


def require_reach(geometry: BaseGeometry, sigma: float) -> None:
    """Refuse a σ at which the typical sample is unrelated even to its nearest neighbour."""
    if geometry.typical_nearest / 2 / sigma / sigma > -np.log(NEGLIGIBLE_WEIGHT):
        raise _degenerate(geometry, sigma, "small that the kernel is the identity")


def relative_exponents(sq_distances: Array, sigma: float) -> Array:
    """Exponents with each row's largest at 0, so that a normalised row cannot underflow into 0/0."""
    return exponents(sq_distances - sq_distances.min(axis=1, keepdims=True), sigma)


def _degenerate(geometry: BaseGeometry, sigma: float, problem: str) -> DegenerateError:
    return DegenerateError(
        f"{spelling().option('sigma')} = {sigma:.3g} is so {problem}. "
        f"Choose it near the median distance, {geometry.median_distance:.3g}."
    )
