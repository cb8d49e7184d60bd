"""From the scores of overlapping splits to intervals and tests.

Splits share samples, so the variance of their mean is corrected as by Nadeau and Bengio (2003). That variance is 0
when every split scores alike, which few samples cannot justify; so no interval is narrower, and no p-value smaller,
than testing each sample (or group) once would give.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri, stdtr, stdtrit  # scipy.stats would take half a second to import

from pymdr.core import Array

LEVEL = 0.05
_Z = ndtri(1 - LEVEL / 2)


@dataclass(frozen=True)
class Evidence:
    """How much independent information stands behind the scores."""

    class_sizes: Array  # in groups, where there are groups
    test_to_train: float

    @property
    def chance(self) -> float:
        return 1 / len(self.class_sizes)

    @property
    def effective_size(self) -> float:
        """The size of a balanced test set on which accuracy is as precise as balanced accuracy is here."""
        return float(len(self.class_sizes) ** 2 / np.sum(1 / self.class_sizes))

    def standard_error(self, values: Array) -> float:
        return float(np.sqrt((1 / len(values) + self.test_to_train) * values.var(ddof=1)))

    def _half_width(self, scores: Array) -> float:
        return float(stdtrit(len(scores) - 1, 1 - LEVEL / 2) * self.standard_error(scores))

    def interval(self, scores: Array) -> tuple[float, float]:
        if len(scores) < 2:
            return 0.0, 1.0
        mean, n, z = scores.mean(), self.effective_size, _Z
        corrected = self._half_width(scores)
        wilson_centre = (mean + z**2 / (2 * n)) / (1 + z**2 / n)
        wilson = z * np.sqrt(mean * (1 - mean) / n + z**2 / (4 * n**2)) / (1 + z**2 / n)
        low, high = (
            min(mean - corrected, wilson_centre - wilson),
            max(mean + corrected, wilson_centre + wilson),
        )
        return max(float(low), 0.0), min(float(high), 1.0)

    def p_above_chance(self, scores: Array) -> float:
        return self._p_above_zero(scores - self.chance, self.chance * (1 - self.chance))

    def p_gain(self, gains: Array) -> float:
        """For paired differences. As in McNemar's test, the two methods disagree on at least the share gained."""
        return self._p_above_zero(gains, abs(gains.mean()))

    def _p_above_zero(self, gains: Array, variance_of_one: float) -> float:
        """One-sided; `variance_of_one` is that of a single sample's gain if there is no real gain."""
        if len(gains) < 2 or gains.mean() <= 0:
            return 1.0
        corrected = stdtr(len(gains) - 1, -gains.mean() / max(self.standard_error(gains), 1e-12))
        return float(max(corrected, ndtr(-gains.mean() / np.sqrt(variance_of_one / self.effective_size))))


class RegressionEvidence(Evidence):
    """For scores that are R². All samples are one class, and Fisher's z of the correlation takes Wilson's place."""

    @property
    def chance(self) -> float:
        return 0.0

    def interval(self, scores: Array) -> tuple[float, float]:
        mean = float(scores.mean())
        if len(scores) < 2:
            return min(mean, 0.0), 1.0
        reach = _Z / np.sqrt(max(self.effective_size - 3, 1))
        limits = np.tanh(np.arctanh(np.sqrt(np.clip(mean, 0, 1 - 1e-9))) + np.array([-reach, reach]))
        low, high = np.maximum(limits, 0) ** 2
        corrected = self._half_width(scores)
        return float(min(mean - corrected, low)), float(min(max(mean + corrected, high), 1.0))

    def p_above_chance(self, scores: Array) -> float:
        """If nothing is explained, a correlation has the variance 1/n; R² is its square."""
        return self._p_above_zero(scores, abs(scores.mean()))


def holm(p_values: Array) -> Array:
    """Holm's adjustment; NaN stays NaN and does not count."""
    adjusted = np.full(len(p_values), np.nan)
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1.0)
    return adjusted


def stated_p(p_value: float) -> str:
    if p_value <= 0.001:  # the least that 999 shuffles can give
        return "p ≤ 0.001"
    if p_value < LEVEL:
        return f"p = {min(p_value, 0.049):.3f}"  # rounding must not carry it across the level
    return f"p = {p_value:.3f}" if p_value < 0.1 else f"p = {p_value:.2f}"


def false_discovery_rates(p_values: Array) -> Array:
    """As by Benjamini and Hochberg (1995), over those that are not NaN.

    Examples
    --------
    >>> false_discovery_rates(np.array([0.01, np.nan, 0.04])).tolist()
    [0.02, nan, 0.04]
    """
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    scaled = p_values[order] * len(order) / np.arange(1, len(order) + 1)
    rates = np.full(len(p_values), np.nan)
    rates[order] = np.minimum(np.minimum.accumulate(scaled[::-1])[::-1], 1)
    return rates
