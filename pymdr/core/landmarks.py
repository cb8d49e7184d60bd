"""Nyström's method: coordinates for all samples from their similarities to a few landmarks."""

from collections.abc import Callable

import numpy as np

from pymdr._support.memory import require_memory
from pymdr._support.progress import slices
from pymdr._support.spelling import spelling
from pymdr._support.threads import in_threads
from pymdr.core import Array
from pymdr.core.eigen import double_centre, extend_coordinates, principal_coordinates, top_eigenpairs
from pymdr.core.kernels import exponents, require_reach, require_variation
from pymdr.core.outliers import Ball
from pymdr.core.tall import TallGeometry

_KERNEL_LANDMARKS = 1000
_KERNEL_RANK = 150
_ROWS = 1000
_POOR_COVERAGE = 0.5


def landmark_features(n: int, similarities: Callable[[slice], Array], among: Array, rank: int) -> tuple[Array, Array]:
    """Each sample's coordinates on the landmarks' first `rank` principal axes, and its mean similarity to them."""
    require_memory(3 * n * rank, f"Embedding {n:,} samples", "Embed a subset.")
    values, coordinates = principal_coordinates(double_centre(among), rank)
    features, means, column_means = np.empty((n, len(values))), np.empty(n), among.mean(axis=0)

    def place(rows: slice) -> None:
        block = similarities(rows)
        features[rows], means[rows] = extend_coordinates(block, column_means, coordinates, values), block.mean(axis=1)

    in_threads(place, slices(n, _ROWS), "Landmarks")
    return features, means


def principal_axes(features: Array, count: int) -> tuple[Array, Array]:
    """The landmarks' axes are not those of all samples; this turns them so."""
    centred = features - features.mean(axis=0)
    values, directions = top_eigenpairs(centred.T @ centred, count)
    return values, centred @ directions


def kernel_features(
    geometry: TallGeometry, sigma: float, n_axes: int, clip_outliers: bool = False
) -> tuple[Array, Array, str | None]:
    """Φ and r for which the Gaussian kernel less 1 is about Φ·Φᵀ + r·1ᵀ + 1·rᵀ, and a caveat if it is not."""
    landmarks = geometry.landmarks(max(_KERNEL_LANDMARKS, 4 * n_axes))
    sample = geometry.landmark_geometry(landmarks)
    require_reach(sample, sigma)

    def less_one(sq_to_landmarks: Array) -> Array:
        sq = Ball.around(sample).clipped(sq_to_landmarks) if clip_outliers else sq_to_landmarks
        return np.expm1(exponents(sq, sigma))

    def similarities(rows: slice) -> Array:
        return less_one(geometry.sq_to(rows, landmarks))

    among = require_variation(sample, less_one(sample.sq_distances), sigma)
    features, means = landmark_features(geometry.n_samples, similarities, among, max(_KERNEL_RANK, 2 * n_axes))
    coverage = np.vdot(features, features) / (among.mean() - 2 * means).sum()  # of the centred kernel's trace
    name = spelling().option("sigma")
    caveat = (
        f"At {name} = {sigma:.3g} the landmarks capture only {coverage:.0%} of the kernel, so the picture is rough. "
        f"Choose a larger {name}, or Laplacian eigenmaps, which suit a narrow kernel."
    )
    return features, means - among.mean() / 2, caveat if coverage < _POOR_COVERAGE else None
