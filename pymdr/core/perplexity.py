"""Gaussian weights of a sample's neighbours, as wide as makes their effective number a given one."""

import numpy as np

from pymdr._support.compiled import compiled
from pymdr._support.threads import in_threads
from pymdr.core import Array

_ROWS_AT_ONCE = 4096
_TOLERANCE = 1e-6  # of the entropy


def perplexity_weights(lengths: Array, perplexity: float) -> Array:
    """Each row is exp(−β·lengths) over its sum, with the β that gives it the entropy log(perplexity).

    Examples
    --------
    >>> weights = perplexity_weights(np.arange(20.0)[None], 5)
    >>> float(np.exp(-np.sum(weights * np.log(weights))).round(3))
    5.0
    """
    weights = np.empty(lengths.shape)

    def calibrate(start: int) -> None:
        rows = slice(start, start + _ROWS_AT_ONCE)
        _calibrate(np.ascontiguousarray(lengths[rows], dtype=float), np.log(perplexity), weights[rows])

    in_threads(calibrate, range(0, len(lengths), _ROWS_AT_ONCE), "Weighing neighbours")
    return weights


@compiled(fastmath=True)
def _calibrate(lengths: Array, entropy: float, weights: Array) -> None:
    """Newton's method on log β, where the entropy has the slope −β²·variance, inside a shrinking bracket."""
    for row in range(len(lengths)):
        excess, row_weights = lengths[row] - lengths[row].min(), weights[row]
        excess /= max(excess.mean(), 1e-300)
        low, high, log_beta = -30.0, 30.0, 1.0
        for _ in range(100):
            beta, total, first, second = np.exp(log_beta), 0.0, 0.0, 0.0
            for at in range(len(row_weights)):
                row_weights[at] = np.exp(-beta * excess[at])
                total += row_weights[at]
                first += row_weights[at] * excess[at]
                second += row_weights[at] * excess[at] ** 2
            error = np.log(total) + beta * first / total - entropy
            if abs(error) < _TOLERANCE or high - low < _TOLERANCE:
                break
            low, high = (log_beta, high) if error > 0 else (low, log_beta)
            step = log_beta + error / max(beta**2 * (second / total - (first / total) ** 2), 1e-12)
            log_beta = step if low < step < high else (low + high) / 2
        row_weights /= total
