"""Divisions of the labelled samples into a training and a test part, and the score on the latter."""

from dataclasses import dataclass

import numpy as np

from pymdr._support.checks import whole_number
from pymdr.core import Array
from pymdr.scoring.labels import Labels

_MIN_TRAINING_GROUPS = 2  # leaving one out must leave the class represented
_ATTEMPTS = 1000
_FEWEST_IN_SUBSAMPLE = 6


@dataclass(frozen=True)
class Split:
    number: int
    train: Array
    test: Array


def group_codes(labels: Labels, groups: Labels | None) -> Array:
    """Each sample's group; without `groups`, each sample is its own."""
    if groups is None:
        return np.arange(len(labels.codes))
    if n_missing := int((groups.codes[labels.labelled] < 0).sum()):
        raise ValueError(f"{groups.name!r} is missing for {n_missing} labelled samples; each needs a group.")
    return groups.codes


def require_class_sizes(labels: Labels, counts: Array, unit: str) -> None:
    for name, count in zip(labels.classes, counts, strict=True):
        if count <= _MIN_TRAINING_GROUPS:
            units = unit if count == 1 else f"{unit}s"
            raise ValueError(
                f"Class {name!r} of {labels.name!r} has only {count} {units}; a split needs at least "
                f"{_MIN_TRAINING_GROUPS + 1}. Merge it with another, or leave it out by making its labels missing."
            )


def make_splits(
    labels: Labels, groups: Array, n_splits: int, rng: np.random.Generator, train_size: int | None = None
) -> list[Split]:
    """Draw splits that keep class proportions and never divide a group. `train_size` is for each class."""
    rows = labels.labelled
    group_of = np.unique(groups[rows], return_inverse=True)[1]
    has_class = np.zeros((group_of.max() + 1, len(labels.classes)), dtype=bool)
    has_class[group_of, labels.codes[rows]] = True
    require_class_sizes(labels, has_class.sum(axis=0), "sample" if len(has_class) == len(rows) else "group")
    if train_size is not None:
        whole_number("train_size", train_size, _MIN_TRAINING_GROUPS, has_class.sum(axis=0).min() - 1)
    # Groups that hold the same classes form a stratum.
    stratum_of = np.unique(has_class, axis=0, return_inverse=True)[1].ravel()
    strata = [np.flatnonzero(stratum_of == stratum) for stratum in range(stratum_of.max() + 1)]

    def draw_test_groups() -> Array:
        for _ in range(_ATTEMPTS):
            is_test = np.zeros(len(has_class), dtype=bool)
            for members in strata:
                size = round(len(members) / 3) if len(members) >= 3 else rng.binomial(len(members), 1 / 3)
                size = size if train_size is None else max(len(members) - int(train_size), 0)
                is_test[rng.choice(members, size, replace=False)] = True
            if has_class[is_test].any(axis=0).all() and has_class[~is_test].sum(axis=0).min() >= _MIN_TRAINING_GROUPS:
                return is_test
        raise ValueError(f"No split keeps the groups whole and every class of {labels.name!r} on both sides.")

    tests = (draw_test_groups()[group_of] for _ in range(n_splits))
    return [Split(number, rows[~is_test], rows[is_test]) for number, is_test in enumerate(tests)]


def stratified_subsample(codes: Array, size: int, rng: np.random.Generator) -> Array:
    """About `size` rows, in order, with each code in proportion but at least 6 of it; all rows if there are no more."""
    if len(codes) <= size:
        return np.arange(len(codes))
    strata = [np.flatnonzero(codes == code) for code in np.unique(codes)]
    sizes = [min(max(round(size * len(rows) / len(codes)), _FEWEST_IN_SUBSAMPLE), len(rows)) for rows in strata]
    return np.sort(np.concatenate([rng.choice(rows, n, replace=False) for rows, n in zip(strata, sizes, strict=True)]))


def accuracies(predicted: Array, actual: Array) -> dict[str, float]:
    sizes, correct = np.bincount(actual), np.bincount(actual, predicted == actual)
    recalls = correct[sizes > 0] / sizes[sizes > 0]
    return {"accuracy": float(correct.sum() / len(actual)), "balanced_accuracy": float(recalls.sum() / len(recalls))}


@dataclass(frozen=True)
class UnitRange:
    """Maps each feature's range in the training set to [−1, 1]."""

    low: Array
    factor: Array

    @classmethod
    def of(cls, points: Array) -> "UnitRange":
        ranges = np.ptp(points, axis=0)
        return cls(points.min(axis=0), 2 / np.where(ranges > 10 * np.finfo(float).eps, ranges, 1))

    def __call__(self, points: Array) -> Array:
        return (points - self.low) * self.factor - 1


def hold_out_third(codes: Array, rng: np.random.Generator, groups: Array | None = None) -> Array:
    """Flag a third of each class, in whole groups, leaving every class a group to fit on."""
    group_of = np.arange(len(codes)) if groups is None else np.unique(groups, return_inverse=True)[1]
    class_of = np.unique(codes, return_inverse=True)[1]
    counts = np.zeros((group_of.max() + 1, class_of.max() + 1), dtype=int)
    np.add.at(counts, (group_of, class_of), 1)
    totals = counts.sum(axis=0)
    left, is_held = totals.copy(), np.zeros(len(counts), dtype=bool)
    for code, total in enumerate(totals):
        for group in rng.permutation(np.flatnonzero(counts[:, code])):
            if (total - left[code]) / total >= 0.3:
                break
            if not is_held[group] and (left > counts[group]).all():
                is_held[group] = True
                left -= counts[group]
    return is_held[group_of]


def class_weights(codes: Array) -> Array:
    """For each class, the weight that gives all classes the same total: scikit-learn's "balanced"."""
    counts = np.bincount(codes)
    return len(codes) / (len(counts) * counts)


def sample_weights(codes: Array, balanced: bool) -> Array:
    """Ones or, if `balanced`, weights of mean 1 under which every class counts the same."""
    if not balanced or len(codes) == 0:
        return np.ones(len(codes))
    class_of = np.unique(codes, return_inverse=True)[1]
    return class_weights(class_of)[class_of]
