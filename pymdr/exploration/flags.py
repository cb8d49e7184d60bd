"""What a flag on a sample is, and the samples that get one for their distances alone: outliers and duplicates."""

from abc import ABC
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar

import numpy as np
from scipy.special import stdtrit

from pymdr.core import Array
from pymdr.design.model import SampleModel
from pymdr.design.space import RepeatSet, SampleSpace
from pymdr.design.terms import Term
from pymdr.findings import Check, Finding, SampleName, Size, Status, Unlisted, Words, finding

MAD_TO_SD = 1.4826
ROBUST_Z = 3.5
_FALSE_OUTLIERS = 0.005  # data sets with one, if log distances were normal
_NOTABLE, _FAR = 1.5, 2.0  # times the usual distance; in many dimensions even a tenth more is rare, and does no harm
MOST_CLASSES = 6

_AS_GOOD_AS_EQUAL = 1e-4
LOOK_AT_FLAGS = "Look at the flagged samples before you go on."


class Action(StrEnum):
    """What pymdr would do with a flagged sample."""

    DROP = "drop"
    CHECK = "check"
    KEEP = "keep"


@dataclass(frozen=True, eq=False, repr=False)
class Flag(Finding, ABC):
    """A finding on one sample. It is also a row of `result.flags`, where its kind has the name `listed_as`."""

    listed_as: ClassVar[str]

    row: Unlisted[int]

    @property
    def action(self) -> Action:
        return Action.CHECK

    @property
    def partner_name(self) -> str:
        """The sample that it duplicates, or was exchanged with."""
        return ""

    @property
    def repeats_another(self) -> bool:
        """Each of a pair has a flag, and the first screen needs only one."""
        return False


@finding("outlier", Check.SAMPLES, Status.LOOK)
class Outlier(Flag):
    listed_as = "outlier"

    sample: SampleName
    times_usual: Size

    @property
    def action(self) -> Action:
        return Action.DROP if self.times_usual >= _FAR else Action.CHECK

    def words(self) -> Words:
        sentence = (
            f"{self.sample} is an outlier, {self.times_usual:.1f} times as far from the samples most like it as is "
            "usual."
        )
        return Words(sentence, "Look for a technical cause first.", LOOK_AT_FLAGS, "Outliers", self.sample)


@finding("duplicate", Check.SAMPLES, Status.LOOK)
class Duplicate(Flag):
    listed_as = "duplicate"

    sample: SampleName
    partner: SampleName
    closeness: Size  # their distance, over that to the nearest other sample
    is_first: Unlisted[bool]  # of its set

    @property
    def action(self) -> Action:
        if self.is_first:
            return Action.KEEP
        return Action.DROP if RepeatSet((), self.closeness).is_copy else Action.CHECK

    @property
    def partner_name(self) -> str:
        return self.partner

    @property
    def repeats_another(self) -> bool:
        return self.is_first

    def words(self) -> Words:
        sentence = f"{self.sample} has the same values as {self.partner}."
        if self.closeness >= _AS_GOOD_AS_EQUAL:
            sentence = (
                f"{self.sample} is {1 / self.closeness:.1f} times closer to {self.partner} than to any other sample."
            )
        advice = "Keep one of each set of duplicates, or merge technical replicates."
        subject = f"{self.sample} of {self.partner}"
        return Words(sentence, "They count as one in the tests.", advice, "Duplicates", subject)


def robust_spread(deviations: Array) -> float:
    return float(MAD_TO_SD * np.median(np.abs(deviations)))


def find_outliers(space: SampleSpace, model: SampleModel, terms: Sequence[Term], from_replicates: Array) -> list[Flag]:
    """Samples far from their nearest neighbours, beside all others and beside the others of each of their classes.

    That must be rare among the samples; or else the sample must be twice as far `from_replicates` as is usual.
    """
    n = space.n_samples
    count = int(np.clip(n // 3 - 1, 1, 5))  # the replicates of a small experiment have only each other
    sq = space.neighbors(count + 1)[1]
    typical = np.median(sq[:, -1])
    is_copy = sq[:, :1] <= 0.01 * typical  # duplicates are left out, or a duplicated outlier would hide itself
    sq = np.where(is_copy, sq[:, 1:], sq[:, :-1]) + (space.remainders + np.median(space.remainders))[:, None]
    logs = np.log(np.maximum(np.sqrt(sq).mean(axis=1), 1e-3 * np.sqrt(typical) + np.finfo(float).tiny))
    excess = logs - np.median(logs)
    # Tumours vary more than their controls, and are no outliers for that. Every column has a say, named or not.
    within = excess - usual_in_a_class(excess, model)
    by_chance = 0.9 / np.sqrt(space.samples.n_genes)  # the spread of normal noise, whose tail the median cannot show
    is_rare = within > max(ROBUST_Z, -stdtrit(2 * n, _FALSE_OUTLIERS / n)) * max(robust_spread(excess), by_chance)
    is_far = (from_replicates >= _FAR) & (within > ROBUST_Z * by_chance)
    is_outlier = (within >= np.log(_NOTABLE)) & (is_rare | is_far)
    for variable in (variable for term in terms for variable in term.variables):
        if variable.has_classes and not variable.is_batch and not model.is_source(variable):
            is_outlier &= (variable.sizes[variable.codes] > 1) | ~variable.is_known  # alone in its class
    rows, sizes = np.flatnonzero(is_outlier), np.fmax(np.exp(excess), from_replicates)
    return [Outlier(row, model.names[row], float(sizes[row])) for row in rows[np.argsort(-sizes[rows])].tolist()]


def usual_in_a_class(excess: Array, model: SampleModel) -> Array:
    """For each sample, the largest median of any class that it belongs to, or the lesser of a pair; at least 0."""
    usual = np.max([np.zeros(len(excess)), *class_medians(excess, model)], axis=0)
    for variable in model.variables.values():
        if variable.has_classes and not model.is_source(variable):
            for code in np.flatnonzero(variable.sizes == 2):
                pair = variable.codes == code
                usual[pair] = np.maximum(usual[pair], excess[pair].min())
    return usual


def class_medians(excess: Array, model: SampleModel) -> Iterator[Array]:
    """For each column of a few classes, the median of each sample's class; 0 in a class of under three."""
    for variable in model.variables.values():
        if variable.has_classes and variable.n_levels <= MOST_CLASSES:
            medians = np.zeros(len(excess))
            for code in np.flatnonzero(np.bincount(variable.codes[variable.is_known]) >= 3):
                medians[variable.codes == code] = np.median(excess[variable.codes == code])
            yield medians


def find_duplicates(model: SampleModel) -> Iterator[Duplicate]:
    """Copies; and close replicates too, where they are the exception in the study."""
    are_rare = sum(len(repeat.rows) for repeat in model.repeats if not repeat.is_copy) <= model.n_samples / 2
    for repeat in model.repeats:
        if repeat.is_copy or (repeat.is_technical_replicate and are_rare):
            first, second = repeat.rows[:2]
            status = Status.STOP if repeat.closeness < _AS_GOOD_AS_EQUAL else Status.LOOK
            for row in repeat.rows:
                partner = model.names[second if row == first else first]
                yield Duplicate(row, model.names[row], partner, repeat.closeness, row == first, status=status)
