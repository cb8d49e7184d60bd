"""Tuning an SVM's C and width by gradient descent on the span estimate (Chapelle et al. 2002).

The SVM has squared slacks, which makes it a hard-margin SVM on K + I/C. On its support vectors,
H = [[K + I/C, 1], [1ᵀ, 0]] maps (β, bias) to (y, 0). With R = (H + diag(η/α))⁻¹, leaving out a group G lowers
its decision values by about (R_GG)⁻¹·β_G − η·y_G; for one sample that is β times its smoothed squared span.
The estimate is the sum of a sigmoid of the margins that remain. A sample's weight multiplies both its C and its error.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack
from scipy.special import expit

from pymdr.core import Array
from pymdr.core.graph import scale_gamma
from pymdr.scoring.svm import class_pairs, padded, smo, start

_STEEPNESS = 5.0
_SMOOTHING = 0.1  # η
_AT_MARGIN = float(expit(-_STEEPNESS))
_LEAST_EXPONENT = -40  # lower ones end in subnormal numbers, which are slow
_TOLERANCE = 1e-5  # of the search for the support vectors, whose coefficients are then solved for exactly
_LOG_RANGE = math.log(1e3)  # how far C and γ may move from their start, as factors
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
        for (first, second), decision in zip(class_pairs(self.n_classes), decisions.T, strict=True):
            votes[:, first] += decision > 0
            votes[:, second] += decision <= 0
        return votes.argmax(axis=1)


@dataclass(frozen=True)
class Estimate:
    errors: float
    svm: TunedSVM
    pairs: list["_PairEstimate"]

    @cached_property
    def gradient(self) -> Array:
        """By log C and log γ. It costs as much as the estimate, and a step that fails does without."""
        return sum((pair.gradient() for pair in self.pairs), np.zeros(2))


def tune_svm(sq_distances: Array, codes: Array, groups: Array, weights: Array) -> TunedSVM:
    """Descend from C = 1 and the "scale" width, with a step that grows on success and shrinks on failure."""
    estimator = SpanEstimator(sq_distances, codes, groups, weights)
    position, step = np.array([0.0, math.log(estimator.scale_gamma)]), 1.0
    lowest, highest = position - _LOG_RANGE, position + _LOG_RANGE
    best = estimator.at(position)
    for _ in range(_MAX_EVALUATIONS):
        if step < _SHORTEST_STEP or (slope := math.hypot(*best.gradient)) < _FLAT * len(codes):
            break
        moved = np.minimum(np.maximum(position - step / slope * best.gradient, lowest), highest)
        trial = estimator.at(moved)
        if trial.errors < best.errors - 1e-6:
            step *= 1.25 if trial.gradient @ best.gradient > 0 else 0.5
            position, best = moved, trial
        else:
            step *= 0.4
    return best.svm


class SpanEstimator:
    """The estimated leave-out errors on one training set. Each SVM starts from the one before."""

    def __init__(self, sq_distances: Array, codes: Array, groups: Array, weights: Array) -> None:
        self.sq_distances, self.weights, self.n_classes = sq_distances, weights, int(codes.max()) + 1
        self.groups = groups if len(set(groups.tolist())) < len(groups) else None
        n, pairs = len(codes), class_pairs(self.n_classes)
        self._bounds = np.zeros((len(pairs), padded(n)))
        self._bounds[:, :n][codes == pairs[:, :1]] = np.inf
        self._bounds[:, :n][codes == pairs[:, 1:]] = -np.inf
        self._betas = np.zeros_like(self._bounds)
        self._state = np.zeros((3, padded(n)), dtype=np.float32)
        self._single_sq = np.zeros((n, padded(n)), dtype=np.float32)
        self.scale_gamma = scale_gamma(sq_distances)
        self._single_sq[:, :n] = sq_distances * self.scale_gamma  # single precision has little range
        # Every sample is in a pair with each other class. Those that are no support vectors have a margin of 1.
        self._errors_at_margin = _AT_MARGIN * weights.sum() * (self.n_classes - 1)

    def at(self, position: Array) -> Estimate:
        """`position` is (log C, log γ)."""
        C, gamma = math.exp(position[0]), math.exp(position[1])
        ridge = 1 / (C * self.weights)
        K = np.exp(np.maximum(self._single_sq * np.float32(-gamma / self.scale_gamma), _LEAST_EXPONENT))
        _diagonal(K)[:] += ridge
        coefficients, biases = np.zeros((len(self._bounds), len(ridge))), np.zeros(len(self._bounds))
        errors, parts = self._errors_at_margin, []
        for pair, (bounds, beta) in enumerate(zip(self._bounds, self._betas, strict=True)):
            start(K, bounds, beta, self._state)
            smo(K, bounds, beta, self._state, _TOLERANCE)
            support = beta.nonzero()[0]
            part = self._of_pair(support, np.sign(beta[support]), gamma, ridge[support])
            errors += part.errors
            parts.append(part)
            coefficients[pair, support], biases[pair] = part.beta, part.bias
        return Estimate(errors, TunedSVM(C, gamma, self.n_classes, coefficients, biases), parts)

    def _of_pair(self, support: Array, y: Array, gamma: float, ridge: Array) -> "_PairEstimate":
        """The estimate for one pair of classes, and its derivative in reverse mode."""
        exponents = self.sq_distances.take(support, 0).take(support, 1)
        exponents *= -gamma
        K, weights = np.exp(np.maximum(exponents, _LEAST_EXPONENT)), self.weights[support]
        _diagonal(K)[:] += ridge
        H = _Bordered(K)
        beta, bias = H.solve(y)
        alpha = np.maximum(y * beta, 1e-12)
        same_group = None if self.groups is None else self.groups[support, None] == self.groups[support]
        if same_group is not None and same_group.all():  # nothing is left to predict the group from
            return _PairEstimate((1 - _AT_MARGIN) * weights.sum(), lambda: np.zeros(2), beta, bias)
        _diagonal(K)[:] += _SMOOTHING / alpha
        R = _Bordered(K).inverse()

        block_inverse = None if same_group is None else np.linalg.inv(R * same_group)
        drop = beta / R.diagonal() if block_inverse is None else block_inverse @ beta
        wrong = expit(_STEEPNESS * (y * drop - (_SMOOTHING + 1)))

        def gradient() -> Array:
            by_drop = _STEEPNESS * weights * y * wrong * (1 - wrong)
            if block_inverse is None:
                by_drop /= R.diagonal()
                by_H = (R * (by_drop * drop)) @ R
            else:
                by_drop = block_inverse @ by_drop
                by_H = R @ (np.outer(by_drop, drop) * same_group) @ R
            through_beta = H.solve(by_drop - _SMOOTHING * y * by_H.diagonal() / alpha**2)[0]
            K_by_log_gamma = K * exponents  # their diagonal is 0, so what was added to K's drops out
            by_log_C = (through_beta * beta - by_H.diagonal()) @ ridge
            return np.array([by_log_C, np.vdot(by_H, K_by_log_gamma) - through_beta @ K_by_log_gamma @ beta])

        return _PairEstimate(weights @ (wrong - _AT_MARGIN), gradient, beta, bias)


class _PairEstimate(NamedTuple):
    errors: float  # beyond those of samples on the margin
    gradient: Callable[[], Array]
    beta: Array
    bias: float


class _Bordered:
    """The system [[K, 1], [1ᵀ, 0]], through the Cholesky factor of K."""

    def __init__(self, K: Array) -> None:
        self._factor = lapack.dpotrf(K.T, lower=True)[0]
        self._of_ones = lapack.dpotrs(self._factor, np.ones(len(K)), lower=True)[0]
        self._shares = self._of_ones / self._of_ones.sum()

    def solve(self, values: Array) -> tuple[Array, float]:
        """The coefficients, which add up to 0, and the bias."""
        bias = self._shares @ values
        return lapack.dpotrs(self._factor, values - bias, lower=True)[0], bias

    def inverse(self) -> Array:
        """The block of the inverse that stands in the place of K."""
        inverse_factor = lapack.dtrtri(self._factor, lower=True)[0]
        inverse = inverse_factor.T @ inverse_factor
        inverse -= self._of_ones[:, None] * self._shares
        return inverse


def _diagonal(matrix: Array) -> Array:
    """A view that can be written to."""
    return matrix.ravel()[:: matrix.shape[1] + 1]
