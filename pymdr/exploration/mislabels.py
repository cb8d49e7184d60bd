"""Samples that lie with another class than their own, by ridge regression on the class indicators.

The leave-one-out prediction has a closed form: a sample's residual, divided by 1 − h, where h is its leverage.
A sample's margin is the prediction for its own class less the largest for any other, so about 1 if it is typical of a
clear class, 0 if the genes say nothing, and −1 if it is typical of another class.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from pymdr.core import Array
from pymdr.exploration.columns import Column
from pymdr.exploration.flags import MISLABELLED, ROBUST_Z, Finding, robust_spread
from pymdr.exploration.space import SampleSpace
from pymdr.scoring.labels import FEWEST_TO_SPLIT
from pymdr.scoring.permanova import indicators, orthonormal

_RIDGE = 0.1  # of a sample's mean squared distance from the centre
_CLEAR = 0.2  # the median margin of a class whose samples can be recognised
_WRONG = 0.1  # a margin this far below 0 is resemblance to the other class, not just a lack of it
_LEAST_SPREAD = 0.05
_NEARLY_ALL = 0.9
_TRY_ALL_UP_TO = 12  # samples; among so few, one wrong label spoils the predictions of all others
_MOST_WRONG = 0.2  # of the samples
_ROUNDS = 4
_MOST_COMPONENTS = 600


def find_mislabelled(space: SampleSpace, column: Column, others: list[Column], is_usable: Array) -> list[Finding]:
    """`is_usable` leaves out the samples that are already known to be bad."""
    codes = np.where(is_usable, column.codes, -1)
    large = np.flatnonzero(np.bincount(codes[codes >= 0], minlength=1) >= FEWEST_TO_SPLIT)
    if len(large) < 2:
        return []
    rows = np.flatnonzero(np.isin(codes, large))
    codes = np.searchsorted(large, codes[rows])
    features = space.scores[rows, :_MOST_COMPONENTS]
    features = features - features.mean(axis=0)

    # Each sample is judged by the others, after their own labels are put right as far as that can be done.
    mend = _clearest_relabelling if len(rows) <= _TRY_ALL_UP_TO else _relabelled_step_by_step
    mended = mend(features, codes)
    predictions = _left_out_predictions(features, mended)
    margins, rivals = _margins(predictions, codes)
    is_wrong = _are_far_out(margins, rivals, codes, _margins(predictions, mended)[0], mended)

    corrected = np.where(is_wrong, rivals, codes)
    if not is_wrong.any() or not _beats_any_division_of_noise(features, corrected, space.samples.n_genes):
        return []
    if any(_divides_alike(other.codes[rows], corrected) for other in others if other.is_categorical):
        return []  # the samples follow that other column, and this one merely resembles it
    classes = column.values.cat.categories[large]
    return [
        Finding(int(rows[place]), MISLABELLED, float(margins[place]), str(classes[rivals[place]]), column.name)
        for place in sorted(np.flatnonzero(is_wrong), key=margins.__getitem__)
    ]


def _are_far_out(margins: Array, rivals: Array, codes: Array, mended_margins: Array, mended: Array) -> Array:
    """Whether each sample is predicted into another clear class, by a margin that is far out in its own."""
    classes = range(codes.max() + 1)
    typical = np.array([np.median(mended_margins[mended == code]) for code in classes])
    deviations = mended_margins - typical[mended]
    pooled = robust_spread(deviations)
    # A small class has no spread of its own to go by, so each is drawn towards that of all classes.
    sizes, own = np.bincount(mended), np.array([robust_spread(deviations[mended == code]) for code in classes])
    say = np.where(own > pooled, sizes / (sizes + 5), sizes / (sizes + 20))  # a wide class is believed sooner
    spreads = np.maximum(say * own + (1 - say) * pooled, _LEAST_SPREAD)
    is_clear = (typical[codes] >= _CLEAR) & (typical[rivals] >= _CLEAR)
    bounds = typical - ROBUST_Z * spreads
    is_far_out = margins < bounds[codes]
    if np.mean(mended_margins > _CLEAR) >= _NEARLY_ALL:
        # The classes do not overlap, however wide they are. So it is enough to be an ordinary member of the other.
        is_far_out |= -margins > np.maximum(bounds[rivals], _CLEAR)
    return is_clear & (margins < -_WRONG) & is_far_out


def _clearest_relabelling(features: Array, codes: Array) -> Array:
    """The labels after the one change or swap that leaves the worst sample best off, if then none is misplaced."""

    def worst_margin(labels: Array) -> float:
        return float(_margins(_left_out_predictions(features, labels), labels)[0].min())

    if worst_margin(codes) > 0:
        return codes
    best = max(_changes_and_swaps(codes), key=worst_margin)
    return best if worst_margin(best) > 0 else codes


def _changes_and_swaps(codes: Array) -> Iterator[Array]:
    for row, code in enumerate(codes):
        for other in np.setdiff1d(codes, code):
            changed = codes.copy()
            changed[row] = other
            yield changed
    for first, second in combinations(range(len(codes)), 2):
        if codes[first] != codes[second]:
            swapped = codes.copy()
            swapped[[first, second]] = codes[[second, first]]
            yield swapped


def _relabelled_step_by_step(features: Array, codes: Array) -> Array:
    """The labels after the most plainly misplaced samples have moved, a few at a time, to the class that they fit."""
    mended, step = codes.copy(), int(np.ceil(_MOST_WRONG * len(codes) / _ROUNDS))
    for _ in range(_ROUNDS):
        margins, rivals = _margins(_left_out_predictions(features, mended), mended)
        suspects = np.argsort(margins)[:step]
        suspects = suspects[margins[suspects] < min(-_WRONG, margins.min() / 2)]
        trial = mended.copy()
        trial[suspects] = rivals[suspects]
        if not len(suspects) or np.bincount(trial, minlength=codes.max() + 1).min() < 2:
            break
        mended = trial
    return mended


def _left_out_predictions(features: Array, codes: Array) -> Array:
    """Samples x classes: each sample's class indicators, as all other samples predict them. Classes weigh alike."""
    n, n_classes = len(codes), int(codes.max()) + 1
    weights = n / n_classes / np.bincount(codes)[codes]
    design, targets = np.column_stack([np.ones(n), features]), np.eye(n_classes)[codes]
    penalty = np.full(design.shape[1], _RIDGE * np.square(features).sum() / n)
    penalty[0] = 0
    solved = np.linalg.solve((design.T * weights) @ design + np.diag(penalty), design.T) * weights
    leverages = np.einsum("ij,ji->i", design, solved)
    residuals = targets - design @ (solved @ targets)
    return targets - residuals / (1 - leverages)[:, None]


def _margins(predictions: Array, codes: Array) -> tuple[Array, Array]:
    """Each sample's margin, and its strongest rival class."""
    is_own = codes[:, None] == np.arange(predictions.shape[1])
    of_others = np.where(is_own, -np.inf, predictions)
    return predictions[is_own] - of_others.max(axis=1), of_others.argmax(axis=1)


def _beats_any_division_of_noise(features: Array, codes: Array, n_genes: int) -> bool:
    """Changing labels to suit the data finds classes even in noise, if the genes are few.

    No division of noise has a larger F than its first principal component: (1 + √(n/p))², by Marchenko and Pastur.
    """
    n, basis = len(codes), orthonormal(indicators(codes))
    if not basis.size:
        return False
    between = np.square(basis.T @ features).sum()
    within = np.square(features).sum() - between
    return bool(between / basis.shape[1] > (1 + np.sqrt(n / n_genes)) ** 2 * within / (n - 1 - basis.shape[1]))


def _divides_alike(first: Array, second: Array) -> bool:
    n_pairs = len(np.unique(np.column_stack([first, second]), axis=0))
    return n_pairs == len(np.unique(first)) == len(np.unique(second))
