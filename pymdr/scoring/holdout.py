"""The paper's way to choose a classifier's parameters: on a third of the training set, scaled to [−1, 1]."""

from dataclasses import dataclass

import numpy as np

from pymdr.core import Array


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
