"""Coordinates for all samples from their similarities to a few landmarks, and the far samples that would spoil them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pymdr._support.memory import require_memory
from pymdr._support.progress import slices
from pymdr._support.threads import in_threads
from pymdr._support.wording import spelling
from pymdr.core import Array
from pymdr.core.eigen import double_centre, extend_coordinates, principal_coordinates, top_eigenpairs
from pymdr.core.geometry import Geometry
from pymdr.core.graph import exponents, require_reach, require_variation
from pymdr.core.tall import TallGeometry

_KERNEL_LANDMARKS = 1000
_KERNEL_RANK = 150
_ROWS = 1000
_POOR_COVERAGE = 0.5

MANY_SAMPLES = 500
CLIP_RADIUS = 1.5  # median distances; the typical sample is 0.7 from the centre
_LARGEST_HANDFUL = 50
_CENTRE_STEPS = 20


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


def handful(n_samples: int) -> int:
    """How many samples are too few to deserve an axis: 1% of many, and otherwise one or two."""
    if n_samples >= MANY_SAMPLES:
        return min(n_samples // 100, _LARGEST_HANDFUL)
    return 2 if n_samples >= 10 else 1


def taken_axes(embedding: Array) -> Array:
    """The numbers, from 0, of the axes whose squared deviations from the median are mostly a handful's.

    Among few samples an odd one is worth an axis, so there only an axis on which all others coincide counts.
    """
    n = len(embedding)
    squares = np.sort(np.square(embedding - np.median(embedding, axis=0)), axis=0)
    share = 0.5 if n >= MANY_SAMPLES else 0.999
    return np.flatnonzero(squares[-handful(n) :].sum(axis=0) > share * squares.sum(axis=0))


@dataclass(frozen=True)
class Ball:
    """A ball around the geometric median of some reference samples. Samples outside move straight onto its surface."""

    weights: Array  # the centre, as a weighted mean of the reference
    sq_radii: Array  # the reference's squared distances from the centre
    radius: float

    @classmethod
    def around(cls, geometry: Geometry) -> "Ball":
        def find() -> "Ball":
            sq, median = geometry.sq_distances, geometry.median_distance
            sq_radii = sq.mean(axis=1)
            for _ in range(_CENTRE_STEPS):  # Weiszfeld's iteration; the mean would follow a far outlier
                weights = 1 / np.sqrt(np.maximum(sq_radii, 1e-6 * median**2))
                weights /= weights.sum()
                pull = sq @ weights
                sq_radii = np.maximum(pull - 0.5 * (weights @ pull), 0)
            return cls(weights, sq_radii, CLIP_RADIUS * median)

        return geometry.derived(("ball",), find)

    def clipped(self, sq_to_reference: Array) -> Array:
        """The squared distances from any samples (rows) to the reference, after both have moved into the ball."""
        sq_radii = sq_to_reference @ self.weights - self.weights @ self.sq_radii
        s, t = self._factors(sq_radii)[:, None], self._factors(self.sq_radii)
        # |s·a − t·b|² = s·t·|a − b|² + (s − t)·(s·|a|² − t·|b|²), with a and b measured from the centre
        sq = s * sq_radii[:, None] - t * self.sq_radii
        sq *= s - t
        sq += s * t * sq_to_reference
        sq[sq_to_reference == 0] = 0
        return np.maximum(sq, 0, out=sq)

    def _factors(self, sq_radii: Array) -> Array:
        return self.radius / np.sqrt(np.maximum(sq_radii, self.radius**2))
