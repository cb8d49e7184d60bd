"""Gaussian weights of a sample's neighbours, as wide as makes their effective number a given one."""

import numpy as np

from pymdr._support.compiled import compiled
from pymdr.core import Array

_MOST_STEPS = 60  # ties among the nearest can put a small perplexity out of reach
_NEGLIGIBLE = 30.0  # e to the minus this adds nothing to a sum of at least 1


class Affinities:
    """The mean of Gaussian neighbourhoods of several sizes. Rows are samples, and an infinite distance is no pair.

    Examples
    --------
    >>> affinities = Affinities(np.arange(20.0)[None])
    >>> affinities.add_scale(5)
    >>> float(np.exp(-np.sum(affinities.mean * np.log(affinities.mean))).round(2))
    5.0
    """

    def __init__(self, sq_distances: Array) -> None:
        # Measured from the nearest, so that no row underflows.
        self._excess = sq_distances - sq_distances.min(axis=1, keepdims=True)
        typical = np.mean(self._excess, axis=1, where=np.isfinite(self._excess))
        self._precisions = 1 / np.where(typical > 0, typical, 1.0)
        self._sum, self._n_scales = np.zeros_like(self._excess), 0

    def add_scale(self, perplexity: float, tolerance: float = 1e-4) -> None:
        """The `tolerance` is that of the entropy."""
        _add_neighborhoods(self._excess, np.log(perplexity), tolerance, self._precisions, self._sum)
        self._n_scales += 1

    @property
    def mean(self) -> Array:
        """Each row sums to 1."""
        return self._sum / self._n_scales


@compiled(error_model="numpy")
def _add_neighborhoods(excess: Array, entropy: float, tolerance: float, precisions: Array, total: Array) -> None:
    """Add to each row of `total` the distribution ∝ exp(−precision·excess) that has this entropy.

    Newton's method on the log of the precision, from the last scale's. The entropy falls at the rate Var(exponent).
    """
    weights = np.empty(excess.shape[1])
    for row in range(excess.shape[0]):
        precision, too_low, too_high, mass = precisions[row], 0.0, np.inf, 1.0
        for _ in range(_MOST_STEPS):
            mass, first, second = 0.0, 0.0, 0.0
            for column in range(len(weights)):
                exponent = precision * excess[row, column]
                weights[column] = 0.0
                if exponent < _NEGLIGIBLE:
                    weight = np.exp(-exponent)
                    weights[column] = weight
                    mass += weight
                    first += weight * exponent
                    second += weight * exponent * exponent
            surplus = np.log(mass) + first / mass - entropy
            if abs(surplus) < tolerance:
                break
            if surplus > 0:
                too_low = precision
            else:
                too_high = precision
            variance = max(second / mass - (first / mass) ** 2, 1e-12)
            precision *= np.exp(min(max(surplus / variance, -2.0), 2.0))
            if not too_low < precision < too_high:
                precision = np.sqrt(too_low * too_high)
        precisions[row] = precision
        for column in range(len(weights)):
            total[row, column] += weights[column] / mass
