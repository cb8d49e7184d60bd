"""Far samples: noticing an axis that shows nothing else, and pulling them in towards the rest."""

from dataclasses import dataclass

import numpy as np

from pymdr.core import Array
from pymdr.core.geometry import Geometry

MANY_SAMPLES = 500
CLIP_RADIUS = 1.5  # median distances; the typical sample is 0.7 from the centre
_LARGEST_HANDFUL = 50
_CENTRE_STEPS = 20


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
