"""Tuning an SVM's C and width by gradient descent on the span estimate (Chapelle et al. 2002).

The SVM has squared slacks, which makes it a hard-margin SVM on K + I/C. On its support vectors,
H = [[K + I/C, 1], [1ᵀ, 0]] maps (β, bias) to (y, 0). With R = (H + diag(η/α))⁻¹, leaving out a group G lowers
its decision values by about (R_GG)⁻¹·β_G − η·y_G; for one sample that is β times its smoothed squared span.
The estimate is the sum of a sigmoid of the margins that remain. A sample's weight multiplies both its C and its error.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import expit

from pymdr.core import Array
from pymdr.scoring.svm import scale_gamma, smo

_STEEPNESS = 5.0
_SMOOTHING = 0.1  # η
_TOLERANCE = 1e-5
_LOG_RANGE = np.log([1e3, 1e3])  # how far C and γ may move from their start, as factors
_MAX_EVALUATIONS = 25
_SHORTEST_STEP = 0.2
_FLAT = 1e-3  # a slope below this many errors per sample and unit of log C or log γ is not worth a step


@dataclass(frozen=True)
class TunedSVM:
    """One-against-one SVMs with a common C and γ."""

    C: float
    gamma: float
    n_classes: int
    coefficients: Array  # pairs x training samples
    biases: Array

    def predict(self, sq_to_training: Array) -> Array:
        decisions = np.exp(-self.gamma * sq_to_training) @ self.coefficients.T + self.biases
        votes = np.zeros((len(decisions), self.n_classes))
        for (first, second), decision in zip(combinations(range(self.n_classes), 2), decisions.T, strict=True):
            votes[:, first] += decision > 0
            votes[:, second] += decision <= 0
        return votes.argmax(axis=1)


def tune_svm(sq_distances: Array, codes: Array, groups: Array, weights: Array) -> TunedSVM:
    """Descend from C = 1 and the "scale" width, with a step that grows on success and shrinks on failure."""
    start = np.log([1.0, scale_gamma(sq_distances)])
    position, step = start, 1.0
    errors, gradient, svm = span_estimate(sq_distances, codes, groups, weights, position)
    for _ in range(_MAX_EVALUATIONS):
        slope = np.hypot(*gradient)
        if step < _SHORTEST_STEP or slope < _FLAT * len(codes):
            break
        trial = np.clip(position - step * gradient / slope, start - _LOG_RANGE, start + _LOG_RANGE)
        trial_errors, trial_gradient, trial_svm = span_estimate(sq_distances, codes, groups, weights, trial, svm)
        if trial_errors < errors - 1e-6:
            step *= 1.25 if trial_gradient @ gradient > 0 else 0.5
            position, errors, gradient, svm = trial, trial_errors, trial_gradient, trial_svm
        else:
            step *= 0.4
    return svm


def span_estimate(
    sq_distances: Array, codes: Array, groups: Array, weights: Array, position: Array, warm: TunedSVM | None = None
) -> tuple[float, Array, TunedSVM]:
    """The estimated leave-out errors at position = (log C, log γ), their gradient, and the SVM there."""
    C, gamma = np.exp(position)
    n, n_classes = len(codes), int(codes.max()) + 1
    K = np.exp(-gamma * sq_distances)
    ridge = 1 / (C * weights)
    K.flat[:: n + 1] += ridge
    pairs = list(combinations(range(n_classes), 2))
    coefficients = np.zeros((len(pairs), n)) if warm is None else warm.coefficients.copy()
    biases, errors, gradient = np.zeros(len(pairs)), 0.0, np.zeros(2)
    for p, (first, second) in enumerate(pairs):
        y, beta = (codes == first) - (codes == second).astype(float), coefficients[p]
        low, high = np.where(y < 0, -np.inf, 0.0), np.where(y > 0, np.inf, 0.0)
        biases[p] = smo(K, low, high, beta, y - K @ beta, _TOLERANCE)
        support = np.flatnonzero(np.abs(beta) > 1e-12)
        among = support[:, None], support
        pair_errors, by_kernel = _pair_estimate(K[among], beta[support], groups[support], weights[support])
        errors += pair_errors + expit(-_STEEPNESS) * (weights[y != 0].sum() - weights[support].sum())
        gradient -= by_kernel.diagonal() @ ridge[support], gamma * np.vdot(by_kernel, K[among] * sq_distances[among])
    return errors, gradient, TunedSVM(float(C), float(gamma), n_classes, coefficients, biases)


def _pair_estimate(K: Array, beta: Array, groups: Array, weights: Array) -> tuple[float, Array]:
    """The estimate for one pair of classes, and its derivative by each entry of K (in reverse mode)."""
    n, y, alpha = len(beta), np.sign(beta), np.abs(beta)
    same_group = groups[:, None] == groups
    if same_group.all():
        return float(weights.sum()), np.zeros_like(K)  # nothing is left to predict the group from
    H = np.ones((n + 1, n + 1))
    H[:n, :n], H[n, n] = K, 0.0
    R = np.linalg.inv(H + np.diag(np.append(_SMOOTHING / alpha, 0.0)))[:n, :n]
    singletons = np.count_nonzero(same_group) == n
    block_inverse = np.diag(1 / R.diagonal()) if singletons else np.linalg.inv(R * same_group)
    drop = block_inverse @ beta
    wrong = expit(_STEEPNESS * (y * drop - _SMOOTHING - 1))

    by_drop = block_inverse @ (_STEEPNESS * weights * y * wrong * (1 - wrong))
    by_H = (R * (by_drop * drop) if singletons else R @ (np.outer(by_drop, drop) * same_group)) @ R
    by_beta = by_drop - _SMOOTHING * y * by_H.diagonal() / alpha**2
    return float(weights @ wrong), by_H - np.outer(np.linalg.solve(H, np.append(by_beta, 0.0))[:n], beta)
