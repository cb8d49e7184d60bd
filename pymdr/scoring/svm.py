"""A compiled support vector machine on a Gaussian kernel, with leave-one-out by warm restarts.

Coefficients are signed, β = y·α, and lie between 0 and a signed bound. A sample whose bound is 0 takes no part in the
fit, yet its residual y − Kβ is kept up to date, so its decision value comes free. That one device serves left-out
samples, the other classes of a one-against-one pair, and the padding of every array to whole SIMD vectors.

A benchmark fits millions of these, so every loop over the samples is written for the compiler to vectorise: kernel and
residuals have single precision, as libsvm's kernel has, and maxima are taken of integers. Arrays are allocated by the
callers in Python, because allocation takes numba seconds to compile. The compiled functions share this file, because
numba's cache does not notice a change in another.
"""

from typing import NamedTuple

import numpy as np

from pymdr._support.compiled import compiled
from pymdr.core import Array
from pymdr.scoring.splits import class_weights

TOLERANCE = 1e-3
_COARSE_TOLERANCE = 0.1
_SIGN_SAFETY = 5.0
_AT_BOUND = 1e-12  # a coefficient left a rounding error from its bound would pass for free, and set the bias
_MAX_STEPS_PER_SAMPLE = 2000
_TIE = 1e-6  # weighted errors that agree this far are equal
_LANES = 8
_LOG2_E = float(np.log2(np.e))
_LN_2 = np.float32(np.log(2))

# The rows of a fit's state. RISE is 0 where β may rise and FALL is 0 where it may fall; elsewhere they are _BLOCKED.
RESIDUAL, RISE, FALL = range(3)
_BLOCKED = np.float32(-1e30)
_ZERO = np.float32(0)
_LOWEST_KEY = np.int32(np.iinfo(np.int32).min)

# None of these allocates, so they do without numba's reference counts and unused wrappers, which are slow to compile.
_LEAN = {"error_model": "numpy", "fastmath": {"contract"}, "_nrt": False, "no_cfunc_wrapper": True}
_outer, _inner = compiled(**_LEAN), compiled(**_LEAN, no_cpython_wrapper=True)


@_inner
def _key(value: float) -> np.int32:
    """An integer with the order of the numbers."""
    bits = np.float32(value).view(np.int32)
    return np.int32(bits ^ ((bits >> 31) & 0x7FFFFFFF))


@_inner
def _largest(values: Array, row: int | np.intp, state: Array, allowed: int | np.intp) -> np.intp:
    """Where a row of `values` is largest, among the samples that the row `allowed` of `state` does not block.

    Constants come as `np.intp`, or numba would compile this once for each.
    """
    n, top = state.shape[1], _LOWEST_KEY
    for t in range(n):
        top = max(top, _key(values[row, t] + state[allowed, t]))
    first = np.int32(n)
    for t in range(n):
        first = min(first, np.int32(t if _key(values[row, t] + state[allowed, t]) == top else n))
    return np.intp(first)


@_inner
def _set(bounds: Array, beta: Array, state: Array, i: np.intp, value: float) -> None:
    low, high = min(bounds[i], 0.0), max(bounds[i], 0.0)
    may_rise, may_fall = value < high - _AT_BOUND, value > low + _AT_BOUND
    if may_rise and may_fall:
        beta[i] = value
    else:
        beta[i] = low if may_rise else high
    state[RISE, i] = _ZERO if may_rise else _BLOCKED
    state[FALL, i] = _ZERO if may_fall else _BLOCKED


@_outer
def start(K: Array, bounds: Array, beta: Array, state: Array) -> None:
    """Fill `state` for any feasible `beta`, such as the solution for a similar kernel."""
    n = len(beta)
    for t in range(n):
        state[RESIDUAL, t] = (bounds[t] > 0) - (bounds[t] < 0)
        state[RISE, t] = _ZERO if beta[t] < max(bounds[t], 0.0) else _BLOCKED
        state[FALL, t] = _ZERO if beta[t] > min(bounds[t], 0.0) else _BLOCKED
    for i in range(n):
        if beta[i] != 0:
            weight = np.float32(beta[i])
            for t in range(n):
                state[RESIDUAL, t] -= weight * K[i, t]


@_outer
def smo(K: Array, bounds: Array, beta: Array, state: Array, tolerance: float) -> float:
    """Optimise `beta` and `state` in place, two coefficients at a time (Fan et al. 2005); return the bias."""
    n = len(beta)
    index_bits = 1
    while index_bits < n:
        index_bits = 2 * index_bits + 1
    top = gap = _ZERO
    for _ in range(_MAX_STEPS_PER_SAMPLE * n):
        i = _largest(state, np.intp(RESIDUAL), state, np.intp(RISE))
        top, diagonal = state[RESIDUAL, i], K[i, i]
        # The partner with the largest gain. Its index rides in the gain's last bits, which may as well be wrong.
        widest = best = _LOWEST_KEY
        for t in range(n):
            slope = top - state[RESIDUAL, t] + state[FALL, t]
            widest = max(widest, _key(slope))
            slope = max(slope, _ZERO)
            gain = slope * slope / max(diagonal - K[i, t], np.float32(1e-12))
            best = max(best, np.int32(np.float32(gain).view(np.int32) & ~index_bits | t))
        gap = np.int32(widest ^ ((widest >> 31) & 0x7FFFFFFF)).view(np.float32)
        if gap < tolerance or state[RISE, i] != 0:
            break
        j = np.intp(best & index_bits)
        curvature = max(diagonal + K[j, j] - 2.0 * K[i, j], 1e-12)
        room = min(max(bounds[i], 0.0) - beta[i], beta[j] - min(bounds[j], 0.0))
        step = min((top - state[RESIDUAL, j]) / curvature, room)
        _set(bounds, beta, state, i, beta[i] + step)
        _set(bounds, beta, state, j, beta[j] - step)
        change = np.float32(step)
        for t in range(n):
            state[RESIDUAL, t] -= change * (K[i, t] - K[j, t])
    return float(top - 0.5 * gap)


@_inner
def _withdraw(K: Array, bounds: Array, beta: Array, state: Array, i: int) -> None:
    """Zero beta[i] and hand its weight to the most similar samples with room, which keeps Σβ = 0."""
    while abs(beta[i]) > _AT_BOUND:
        direction = RISE if beta[i] > 0 else FALL
        heir = _largest(K, i, state, direction)
        if state[direction, heir] != 0:
            break
        value = min(max(beta[heir] + beta[i], min(bounds[heir], 0.0)), max(bounds[heir], 0.0))
        change = np.float32(value - beta[heir])
        beta[i] -= value - beta[heir]
        _set(bounds, beta, state, heir, value)
        for t in range(len(beta)):
            state[RESIDUAL, t] -= change * (K[heir, t] - K[i, t])
    rest = np.float32(beta[i])  # where nobody has room
    if rest != 0:
        for t in range(len(beta)):
            state[RESIDUAL, t] += rest * K[i, t]


class Folds(NamedTuple):
    """The groups that are left out in turn, and the SVMs that they are left out of.

    There is one SVM for each pair of classes and each way in which a group's leaving changes the pair's weights.
    """

    codes: Array
    weights: Array  # of an error on each sample; they add up to the number of samples
    members: Array  # the samples, group after group
    starts: Array  # where each group begins in `members`, and the end
    pairs: Array  # of classes
    svm_of: Array  # groups x pairs
    bounds: Array  # SVMs x padded samples


class _Workspace(NamedTuple):
    beta: Array  # SVMs x padded samples, and one more row for the SVM that a group is being left out of
    state: Array  # likewise
    biases: Array
    queue: Array  # of the groups: how likely an error is, and whether the group is still to do
    votes: Array  # samples x classes
    predictions: Array


@_inner
def _leave_out(K: Array, folds: Folds, work: _Workspace, max_errors: float) -> float:
    """Fit each SVM from the coefficients that it has, then withdraw each group in turn. Return the weighted errors."""
    codes, weights, members, starts, pairs, svm_of, bounds = folds
    betas, states, biases, queue, votes, predictions = work
    beta, state, n_groups = betas[len(bounds)], states[len(bounds)], len(svm_of)
    for svm in range(len(bounds)):
        start(K, bounds[svm], betas[svm], states[svm])
        biases[svm] = smo(K, bounds[svm], betas[svm], states[svm], np.float64(TOLERANCE))
    # The likeliest errors go first, so that a hopeless count ends early.
    for group in range(n_groups):
        risk = -np.inf
        for pair in range(len(pairs)):
            svm = svm_of[group, pair]
            for place in range(starts[group], starts[group + 1]):
                t = members[place]
                y = (bounds[svm, t] > 0) - (bounds[svm, t] < 0)
                risk = max(risk, y * (states[svm, RESIDUAL, t] - biases[svm]) + 0.2 * abs(betas[svm, t]))
        queue[0, group], queue[1, group] = risk, 0

    n_errors = 0.0
    for _ in range(n_groups):
        group = _largest(queue, np.intp(0), queue, np.intp(1))  # type: ignore[assignment]
        queue[1, group] = _BLOCKED
        first, end = starts[group], starts[group + 1]
        for place in range(first, end):
            for code in range(votes.shape[1]):
                votes[members[place], code] = 0
        for pair in range(len(pairs)):
            svm = svm_of[group, pair]
            # Samples that are no support vectors change nothing, and a lone wrong one stays wrong. But without a
            # free vector the bias is the middle of an interval, which any removal may move.
            is_settled = True
            for place in range(first, end):
                t = members[place]
                y = (bounds[svm, t] > 0) - (bounds[svm, t] < 0)
                excess = y * (states[svm, RESIDUAL, t] - biases[svm])  # 1 less the margin
                stays_wrong = end - first == 1 and excess > 1
                is_settled = is_settled and (betas[svm, t] == 0 or stays_wrong)
            has_free = False
            for t in range(len(codes) if is_settled else 0):
                if states[svm, RISE, t] + states[svm, FALL, t] == 0:
                    has_free = True
                    break
            source, bias = svm, biases[svm]
            if not has_free:
                source = len(bounds)
                for t in range(len(beta)):
                    beta[t] = betas[svm, t]
                for row in range(3):
                    for t in range(len(beta)):
                        state[row, t] = states[svm, row, t]
                for place in range(first, end):
                    state[RISE, members[place]] = state[FALL, members[place]] = _BLOCKED
                for place in range(first, end):
                    _withdraw(K, bounds[svm], beta, state, members[place])
                # Only signs are wanted: refine until the optimality error is small beside each decision value.
                needed, reached = _COARSE_TOLERANCE, np.inf
                while needed < reached:
                    reached = max(0.5 * needed, TOLERANCE)
                    bias = smo(K, bounds[svm], beta, state, reached)
                    for place in range(first, end):
                        t = members[place]
                        decision = (bounds[svm, t] > 0) - (bounds[svm, t] < 0) - state[RESIDUAL, t] + bias
                        needed = min(needed, max(abs(decision) / _SIGN_SAFETY, TOLERANCE))
            for place in range(first, end):
                t = members[place]
                decision = (bounds[svm, t] > 0) - (bounds[svm, t] < 0) - states[source, RESIDUAL, t] + bias
                votes[t, pairs[pair, 0 if decision > 0 else 1]] += 1
        for place in range(first, end):
            t, winner = members[place], 0
            for code in range(votes.shape[1]):
                if votes[t, code] > votes[t, winner]:
                    winner = code
            predictions[t] = winner
            if winner != codes[t]:
                n_errors += weights[t]
        if n_errors > max_errors:
            break
    return n_errors


@_inner
def _fill_kernel(sq_distances: Array, gamma: float, K: Array) -> None:
    """exp(−γ·d²) to single precision, as 2 to a whole power times a Taylor series: numba's exp is not vectorised."""
    factor, one = np.float32(-gamma * _LOG2_E), np.float32(1)
    for t in range(len(K)):
        power = max(factor * sq_distances[t], np.float32(-60))
        whole = np.int32(power - np.float32(0.5))
        x = (power - np.float32(whole)) * _LN_2
        series = np.float32(1 / 24) + x * (np.float32(1 / 120) + x * np.float32(1 / 720))
        series = one + x * (one + x * (np.float32(1 / 2) + x * (np.float32(1 / 6) + x * series)))
        K[t] = series * np.int32((whole + 127) << 23).view(np.float32)


class Contests(NamedTuple):
    """Each contest is for the embedding, and the number of its leading axes, with the fewest leave-out errors."""

    admits: Array  # contests x dimensions from 1: Boolean
    n_errors: Array  # of each contest's winner
    n_components: Array
    candidate: Array


class _Kernel(NamedTuple):
    sq_distances: Array
    K: Array
    flat_sq_distances: Array  # views of the two
    flat_K: Array


@_outer
def _search(axes: Array, gammas: Array, folds: Folds, contests: Contests, kernel: _Kernel, work: _Workspace) -> None:
    """Each axis is added to the distances once, and each dimension starts from the SVMs of the one before."""
    admits, n_errors, n_components, winner = contests
    sq_distances, K, flat_sq_distances, flat_K = kernel
    for candidate in range(len(axes)):
        n_added = 0
        for dim in range(1, axes.shape[1] + 1):
            # Ties go to the lowest dimension, then to the earliest candidate.
            limit = -1.0
            for contest in range(len(admits)):
                if admits[contest, dim - 1] and gammas[candidate, dim - 1] > 0:
                    limit = max(limit, n_errors[contest] + (_TIE if dim < n_components[contest] else -_TIE))
            if limit < 0:
                continue
            for axis in range(n_added, dim):
                kept = np.float32(axis > 0)
                for i in range(len(K)):
                    here = axes[candidate, axis, i]
                    for t in range(K.shape[1]):
                        difference = axes[candidate, axis, t] - here
                        sq_distances[i, t] = kept * sq_distances[i, t] + difference * difference
            n_added = dim
            _fill_kernel(flat_sq_distances, gammas[candidate, dim - 1], flat_K)
            found = _leave_out(K, folds, work, limit)
            for contest in range(len(admits)):
                allowance = _TIE if dim < n_components[contest] else -_TIE
                if admits[contest, dim - 1] and found <= n_errors[contest] + allowance:
                    n_errors[contest], n_components[contest], winner[contest] = found, dim, candidate


def padded(n_samples: int) -> int:
    return -(-n_samples // _LANES) * _LANES


def class_pairs(n_classes: int) -> Array:
    return np.array([(first, second) for first in range(n_classes) for second in range(first + 1, n_classes)])


def make_folds(codes: Array, groups: Array, balanced: bool, C: float = 1.0) -> Folds:
    """`codes` count from 0 without gaps. With `balanced`, unequal classes are weighted to count alike."""
    codes, counts = codes.astype(np.intp), np.bincount(codes)
    groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)[1:]
    weights, costs, costs_of_group = np.ones(len(counts)), np.ones((1, len(counts))), np.zeros_like(sizes)
    if balanced and np.ptp(counts) > 0:
        # A sample of a small class takes much of its class's weight with it, which would tilt the SVM against the
        # very sample that is predicted. So those who stay inherit the weight of those who leave.
        leaving = np.zeros((len(sizes), len(counts)), dtype=np.intp)
        np.add.at(leaving, (groups, codes), 1)
        kinds: dict[tuple[int, ...], int] = {}
        costs_of_group = np.array([kinds.setdefault(tuple(row), len(kinds)) for row in leaving.tolist()])
        weights = class_weights(codes)
        costs = weights * counts / np.maximum(counts - np.array(list(kinds)), 1)
    pairs = class_pairs(len(counts))
    signs = (codes == pairs[:, :1]).astype(float) - (codes == pairs[:, 1:])
    # A pair's SVM is the same whoever leaves from the other classes.
    svms: dict[bytes, int] = {}
    numbers = [[svms.setdefault(row.tobytes(), len(svms)) for row in C * cost[codes] * signs] for cost in costs]
    bounds = np.zeros((len(svms), padded(len(codes))))
    bounds[:, : len(codes)] = [np.frombuffer(row) for row in svms]
    members, starts = np.argsort(groups, kind="stable"), np.append(0, sizes.cumsum())
    return Folds(codes, weights[codes], members, starts, pairs, np.array(numbers)[costs_of_group], bounds)


def search(axes: Array, usable: Array, folds: Folds, admits: Array) -> tuple[Contests, Array]:
    """Decide contests among embeddings by the leave-out errors of SVMs whose γ is one over the total variance.

    `axes` is candidates x axes x samples, and `usable` says for each candidate with how many of its axes (from 1) it
    may compete. A contest without entrants has the candidate −1. Also returns the last count's predictions.
    """
    n, size = axes.shape[2], folds.bounds.shape[1]
    centred = axes - axes.mean(axis=2, keepdims=True)
    spread = np.abs(centred).max(axis=(1, 2), keepdims=True)
    centred /= np.where(spread > 0, spread, 1)  # single precision has little range
    variances = np.square(centred).mean(axis=2).cumsum(axis=1)
    gammas = usable / np.where(variances > 0, variances, 1)
    single = np.zeros((*axes.shape[:2], size), dtype=np.float32)
    single[:, :, :n] = centred

    sq_distances, K = np.zeros((n, size), dtype=np.float32), np.zeros((n, size), dtype=np.float32)
    n_svms = len(folds.bounds)
    work = _Workspace(
        beta=np.zeros((n_svms + 1, size)),
        state=np.zeros((n_svms + 1, 3, size), dtype=np.float32),
        biases=np.zeros(n_svms),
        queue=np.full((2, padded(len(folds.svm_of))), _BLOCKED),
        votes=np.zeros((n, folds.pairs.max() + 1), dtype=np.intp),
        predictions=np.full(n, -1),
    )
    nobody = np.full(len(admits), -1)
    contests = Contests(admits, np.full(len(admits), np.inf), nobody, nobody.copy())
    _search(single, gammas, folds, contests, _Kernel(sq_distances, K, sq_distances.ravel(), K.ravel()), work)
    return contests, work.predictions


def leave_out_predictions(Y: Array, folds: Folds) -> Array:
    """Predict each sample's class from its coordinates, by an SVM fitted without the sample's group."""
    all_axes = np.arange(Y.shape[1])[None] == Y.shape[1] - 1
    return search(Y.T[None], all_axes, folds, all_axes)[1]
