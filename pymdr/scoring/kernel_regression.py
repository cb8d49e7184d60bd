"""Predicting a measurement from distances: a quick smoother to compare embeddings, and kernel ridge regression."""

from dataclasses import dataclass

import numpy as np

from pymdr.core import Array
from pymdr.core.graph import scale_gamma

_SMOOTHER_SHARPNESS = 4.0  # γ times the total variance
_PRIOR_WEIGHT = 1e-3  # of the mean, which is all that a sample without neighbours gets
_WIDTHS = (1 / 8, 1.0, 8.0)  # multiples of the "scale" γ
_RIDGES = np.logspace(3, -3, 13)  # falling, so that a tie goes to the smoother fit


def unexplained_by_smoother(axes: Array, values: Array, groups: Array) -> Array:
    """For each number of leading axes, 1 − r² of the values and their neighbours' mean (Nadaraya and Watson).

    `axes` is axes x samples. A sample's own group does not count among its neighbours, and a negative r counts as 0.
    """
    deviations = values - values.mean()
    centred = axes - axes.mean(axis=1, keepdims=True)
    centred = (centred / (np.abs(centred).max() or 1)).astype(np.float32)  # twice as fast, and enough for a choice
    exponents = np.square(centred[:, :, None] - centred[:, None])
    for axis in range(1, len(axes)):
        exponents[axis] += exponents[axis - 1]
    variances = np.maximum(centred.var(axis=1).cumsum(), np.float32(1e-30))
    exponents *= -_SMOOTHER_SHARPNESS / variances[:, None, None]
    weights = np.exp(np.maximum(exponents, -40, out=exponents), out=exponents)
    is_other = groups[:, None] != groups
    weights *= is_other
    sums = weights @ np.column_stack([deviations, np.ones(len(values))]).astype(np.float32)
    # Leaving a sample out lowers the mean of the rest, which would make every r negative by a little.
    others_mean = is_other @ deviations / is_other.sum(axis=1)
    predicted = (sums[..., 0] - sums[..., 1] * others_mean) / (sums[..., 1] + _PRIOR_WEIGHT)
    lengths = np.linalg.norm(predicted - predicted.mean(axis=1, keepdims=True), axis=1) * np.linalg.norm(deviations)
    correlations = predicted @ deviations / np.where(lengths > 0, lengths, 1)
    return 1 - np.maximum(correlations, 0) ** 2


@dataclass(frozen=True)
class TunedRidge:
    ridge: float
    gamma: float
    coefficients: Array
    mean: float
    leave_out_error: float  # the mean square

    def predict(self, sq_to_training: Array) -> Array:
        return self.mean + np.exp(-self.gamma * sq_to_training) @ self.coefficients


def tune_ridge(sq_distances: Array, values: Array, groups: Array) -> TunedRidge:
    """The Gaussian kernel's width and the ridge with the least error on left-out groups.

    With R = (K + ridge·I)⁻¹, the residuals of a left-out group G are (R_GG)⁻¹·(R·y)_G.
    """
    same_group, mean = groups[:, None] == groups, float(values.mean())
    are_single = np.count_nonzero(same_group) == len(values)
    fits = []
    for gamma in scale_gamma(sq_distances) * np.array(_WIDTHS):
        eigenvalues, vectors = np.linalg.eigh(np.exp(np.maximum(-gamma * sq_distances, -40)))
        inverses = 1 / (eigenvalues + _RIDGES[:, None])
        coefficients = (inverses * ((values - mean) @ vectors)) @ vectors.T
        if are_single:
            residuals = coefficients / (inverses @ np.square(vectors).T)
        else:
            blocks = (vectors * inverses[:, None]) @ vectors.T * same_group
            residuals = np.linalg.solve(blocks, coefficients[..., None])[..., 0]
        errors = np.square(residuals).mean(axis=1)
        best = errors.argmin()
        fits.append(TunedRidge(float(_RIDGES[best]), float(gamma), coefficients[best], mean, float(errors[best])))
    return min(fits, key=lambda fit: fit.leave_out_error)
