"""A compiled support vector machine on a given kernel, with leave-one-out by warm restarts.

Coefficients are signed, β = y·α, and lie in a box [low, high]. A sample whose box is [0, 0] takes no part in
the fit, yet its residual y − Kβ is kept up to date, so its decision value comes free. That one device serves
left-out samples and the other classes of a one-against-one pair. Ties and the bias follow libsvm.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from pymdr.core import Array

TOLERANCE = 1e-3
_COARSE_TOLERANCE = 0.1
_SIGN_SAFETY = 5.0
_AT_BOUND = 1e-12  # a coefficient left a rounding error from its bound would pass for free, and set the bias
_MAX_STEPS_PER_SAMPLE = 2000


@njit(cache=True, nogil=True, error_model="numpy")
def smo(K: Array, low: Array, high: Array, beta: Array, residual: Array, tolerance: float) -> float:
    """Optimise `beta` and `residual` in place from any feasible start (Fan et al. 2005); return the bias.

    K must have a constant diagonal.
    """
    n = len(beta)
    top = bottom = 0.0
    for _ in range(_MAX_STEPS_PER_SAMPLE * n):
        i, top, bottom = -1, -np.inf, np.inf
        for t in range(n):
            if residual[t] > top and beta[t] < high[t]:
                i, top = t, residual[t]
            if residual[t] < bottom and beta[t] > low[t]:
                bottom = residual[t]
        if top - bottom < tolerance:
            break
        row = K[i]
        j, best_square, best_curvature = -1, 0.0, 1.0
        for t in range(n):
            slope = top - residual[t] if beta[t] > low[t] else 0.0
            curvature = max(2 * (row[i] - row[t]), 1e-12)
            if slope * abs(slope) * best_curvature > best_square * curvature:
                j, best_square, best_curvature = t, slope * slope, curvature
        room_i, room_j = high[i] - beta[i], beta[j] - low[j]
        step = min((top - residual[j]) / best_curvature, room_i, room_j)
        beta[i] = high[i] if room_i - step < _AT_BOUND else beta[i] + step
        beta[j] = low[j] if room_j - step < _AT_BOUND else beta[j] - step
        other_row = K[j]
        for t in range(n):
            residual[t] -= step * (row[t] - other_row[t])
    total, n_free = 0.0, 0
    for t in range(n):
        if low[t] < beta[t] < high[t]:
            total += residual[t]
            n_free += 1
    return total / n_free if n_free else 0.5 * (top + bottom)


@njit(cache=True, nogil=True)
def _shift(K: Array, beta: Array, residual: Array, i: int, value: float) -> None:
    change, row = value - beta[i], K[i]
    beta[i] = value
    for t in range(len(beta)):
        residual[t] -= change * row[t]


@njit(cache=True, nogil=True)
def _withdraw(K: Array, low: Array, high: Array, beta: Array, residual: Array, i: int) -> None:
    """Zero beta[i] and hand its weight to the most similar samples with room, which keeps Σβ = 0."""
    surplus = beta[i]
    _shift(K, beta, residual, i, 0.0)
    while abs(surplus) > _AT_BOUND:
        limit = high if surplus > 0 else low
        heir, similarity = -1, -np.inf
        for t in range(len(beta)):
            if K[i, t] > similarity and (limit[t] - beta[t]) * surplus > 0:
                heir, similarity = t, K[i, t]
        if heir < 0:
            return
        room = limit[heir] - beta[heir]
        fills = abs(surplus) > abs(room) - _AT_BOUND
        _shift(K, beta, residual, heir, limit[heir] if fills else beta[heir] + surplus)
        surplus = surplus - room if fills else 0.0


@njit(cache=True, nogil=True)
def _copy(source: Array, target: Array) -> None:
    for t in range(len(source)):  # slice assignment takes seconds to compile
        target[t] = source[t]


@njit(cache=True, nogil=True)
def _leave_out(
    K: Array,
    codes: Array,
    groups: Array,
    costs: Array,
    costs_of_group: Array,
    weights: Array,
    max_errors: float,
    tolerance: float,
) -> Array:
    """Fit all samples once for each row of `costs`, then withdraw each group from the fit that has its costs."""
    n, n_classes = len(codes), codes.max() + 1
    pairs = [(first, second) for first in range(n_classes) for second in range(first + 1, n_classes)]
    shape = (len(costs) * len(pairs), n)
    y, low, high = np.zeros(shape), np.zeros(shape), np.zeros(shape)
    beta, residual, decision = np.zeros(shape), np.zeros(shape), np.zeros(shape)
    has_free = np.zeros(len(y))
    worst_margin = np.zeros(groups.max() + 1) + np.inf
    for p in range(len(y)):
        row, pair = divmod(p, len(pairs))
        first, second = pairs[pair]
        for t in range(n):
            y[p, t] = residual[p, t] = 1.0 if codes[t] == first else -1.0 if codes[t] == second else 0.0
            bound = costs[row, codes[t]] * y[p, t]
            low[p, t], high[p, t] = min(bound, 0.0), max(bound, 0.0)
        if row > 0:  # no box is smaller than in the first row, so its solution is a feasible start
            _copy(beta[pair], beta[p])
            _copy(residual[pair], residual[p])
        bias = smo(K, low[p], high[p], beta[p], residual[p], tolerance)
        for t in range(n):
            decision[p, t] = y[p, t] - residual[p, t] + bias
            if y[p, t] != 0 and costs_of_group[groups[t]] == row:
                worst_margin[groups[t]] = min(worst_margin[groups[t]], y[p, t] * decision[p, t])
            if low[p, t] < beta[p, t] < high[p, t]:
                has_free[p] = 1.0

    predictions, n_errors = codes * 0 - 1, 0.0
    votes = np.zeros((n, n_classes))
    new_low, new_high, new_beta, new_residual = np.zeros(n), np.zeros(n), np.zeros(n), np.zeros(n)
    for _ in range(len(worst_margin)):
        group = worst_margin.argmin()  # the likeliest errors first, so that a hopeless count ends early
        worst_margin[group] = np.inf
        members = [t for t in range(n) if groups[t] == group]
        for pair, (first, second) in enumerate(pairs):
            p = costs_of_group[group] * len(pairs) + pair
            # Without a free vector the bias is the middle of an interval, which any removal may move.
            settled = has_free[p] > 0
            for t in members:
                # Samples that are no support vectors change nothing, and a lone wrong one stays wrong.
                stays_wrong = len(members) == 1 and y[p, t] * decision[p, t] < 0
                settled = settled and (beta[p, t] == 0 or stays_wrong)
            bias = 0.0
            if not settled:
                _copy(low[p], new_low)
                _copy(high[p], new_high)
                _copy(beta[p], new_beta)
                _copy(residual[p], new_residual)
                for t in members:
                    new_low[t] = new_high[t] = 0.0
                for t in members:
                    _withdraw(K, new_low, new_high, new_beta, new_residual, t)
                # Only signs are wanted: refine until the optimality error is small beside each decision value.
                needed, reached = _COARSE_TOLERANCE, np.inf
                while needed < reached:
                    reached = max(0.5 * needed, tolerance)
                    bias = smo(K, new_low, new_high, new_beta, new_residual, reached)
                    for t in members:
                        needed = min(needed, max(abs(y[p, t] - new_residual[t] + bias) / _SIGN_SAFETY, tolerance))
            for t in members:
                value = decision[p, t] if settled else y[p, t] - new_residual[t] + bias
                votes[t, first if value > 0 else second] += 1
        for t in members:
            predictions[t] = votes[t].argmax()
            n_errors += weights[t] * (predictions[t] != codes[t])
        if n_errors > max_errors:
            break
    return predictions


def class_weights(codes: Array) -> Array:
    """For each class, the weight that gives all classes the same total: scikit-learn's "balanced"."""
    counts = np.bincount(codes)
    return len(codes) / (len(counts) * counts)


class Folds(NamedTuple):
    """The groups that are left out in turn, and what an error costs meanwhile."""

    codes: Array
    groups: Array
    costs: Array  # rows of one factor of C for each class; the first is for all samples
    costs_of_group: Array  # the row that holds while the group is left out
    weights: Array  # of an error on each sample; they add up to the number of samples


def make_folds(codes: Array, groups: Array, balanced: bool) -> Folds:
    """`codes` count from 0 without gaps. With `balanced`, unequal classes are weighted to count alike."""
    groups, counts = np.unique(groups, return_inverse=True)[1], np.bincount(codes)
    n_groups = groups.max() + 1
    if not balanced or np.ptp(counts) == 0:
        return Folds(codes, groups, np.ones((1, len(counts))), np.zeros(n_groups, dtype=np.intp), np.ones(len(codes)))
    # A sample of a small class takes much of its class's weight with it, which would tilt the SVM against the
    # very sample that is predicted. So those who stay inherit the weight of those who leave.
    leaving = np.zeros((1 + n_groups, len(counts)), dtype=np.intp)
    np.add.at(leaving, (1 + groups, codes), 1)
    kinds, kind_of_group = np.unique(leaving, axis=0, return_inverse=True)  # sorted, so "none" comes first
    weights = class_weights(codes)
    costs = weights * counts / np.maximum(counts - kinds, 1)
    return Folds(codes, groups, costs, kind_of_group.ravel()[1:], weights[codes])


def leave_out_predictions(K: Array, folds: Folds, C: float = 1.0, max_errors: float = np.inf) -> Array:
    """Predict each sample's class by an SVM fitted without the sample's group. K is a Gaussian kernel.

    Once the wrong predictions weigh more than `max_errors` the rest stay −1, which a search that wants only the
    best candidate can count as wrong.
    """
    codes, groups, costs, costs_of_group, weights = folds
    return _leave_out(K, codes, groups, C * costs, costs_of_group, weights, float(max_errors), TOLERANCE)


def scale_gamma(sq_distances: Array) -> float:
    """γ of exp(−γ·d²) as one over the total variance: scikit-learn's "scale" for centred data."""
    mean = float(sq_distances.mean())
    return 2 / mean if mean > 0 else 1.0


@njit(cache=True, nogil=True)
def _scaled_exponents(axes: Array, out: Array) -> None:
    n = axes.shape[1]
    total_variance = 0.0
    for axis in axes:
        total_variance += axis.var()
    gamma = 1 / total_variance if total_variance > 0 else 1.0
    for i in range(n):
        row = out[i]
        for j in range(n):
            row[j] = 0.0
        for a in range(len(axes)):
            axis, here = axes[a], axes[a, i]
            for j in range(n):
                row[j] -= gamma * (axis[j] - here) ** 2


def gaussian_kernel(axes: Array, out: Array) -> Array:
    """Fill `out` with the kernel, at the width of `scale_gamma`, of coordinates given as axes x samples."""
    _scaled_exponents(axes, out)
    return np.exp(out, out=out)  # NumPy's exp is vectorised; numba's is not
