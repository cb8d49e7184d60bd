"""Who has which label and group, and is on which side of each split."""

from dataclasses import dataclass, replace

import numpy as np

from pymdr.benchmark.targets import Classes, Measurement, Target
from pymdr.core import Array
from pymdr.design.adjustment import LabelDesign
from pymdr.scoring.labels import UNLABELLED, Labels
from pymdr.scoring.splits import Split, make_splits

_SPLITS_PER_PERMUTATION = 10
_FEWEST_PER_STRATUM = 6
_MOST_STRATA = 5
_FEWEST_SPLITS, _MOST_SPLITS = 20, 100
_PREDICTIONS = 500


@dataclass(frozen=True)
class Splitting:
    target: Target
    labels: Labels  # the classes that are scored; for a measurement, one class of all that have a value
    all_labels: Labels  # with the classes that are too small to be scored
    design: LabelDesign
    rows: Array  # the samples that take part, among those of the design
    splits: list[Split]
    n_permutations: int
    seed: int  # of the permutations

    @property
    def n_null_splits(self) -> int:
        return min(len(self.splits), _SPLITS_PER_PERMUTATION)


def enough_splits(n_independent: int, protocol: str) -> int:
    """As many as make about 500 predictions, which leaves a mean accuracy some 1.5 points from that of endless splits.

    The interval of J splits is as wide as √(1/J + 1/2), so from 20 on no number of them narrows it by more than 5%.
    """
    if protocol == "paper":
        return _MOST_SPLITS
    return int(np.clip(5 * round(3 * _PREDICTIONS / n_independent / 5), _FEWEST_SPLITS, _MOST_SPLITS))


def draw_splits(target: Target, labels: Labels, n_splits: int, rng: np.random.Generator) -> list[Split]:
    """Each part gets its share of every class, or of low, middling and high values."""
    strata = replace(labels, codes=target.codes) if isinstance(target, Classes) else _by_size(target, labels.name)
    return make_splits(strata, target.groups, n_splits, rng)


def _by_size(target: Measurement, name: str) -> Labels:
    rows = target.labelled
    group_of = np.unique(target.groups[rows], return_inverse=True)[1]
    means = np.bincount(group_of, target.values[rows]) / np.bincount(group_of)
    if len(means) < _FEWEST_PER_STRATUM:
        raise ValueError(
            f"{name!r} is continuous, and a regression needs at least {_FEWEST_PER_STRATUM} independent samples with "
            f"a value; there are {len(means)}."
        )
    n_strata = min(len(means) // _FEWEST_PER_STRATUM, _MOST_STRATA)
    ranks = np.argsort(np.argsort(means, kind="stable"))
    codes = np.full(len(target.values), UNLABELLED)
    codes[rows] = (ranks * n_strata // len(means))[group_of]
    return Labels(name, [str(number) for number in range(n_strata)], codes)
