"""Samples that need a second look for what they are, whatever their labels: outliers, duplicates and poor libraries."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy.special import stdtrit

from pymdr.core import Array
from pymdr.core import libraries as measures
from pymdr.core.libraries import Libraries
from pymdr.design.model import SampleModel
from pymdr.design.space import RepeatSet, SampleSpace
from pymdr.design.terms import Term

MAD_TO_SD = 1.4826
_ROBUST_Z = 3.5
_FALSE_OUTLIERS = 0.005  # data sets with one, if log distances were normal
_NOTABLE, _FAR = 1.5, 2.0  # times the usual distance; in many dimensions even a tenth more is rare, and does no harm
_MOST_CLASSES = 6
FAILED = 0.02  # of the median library: shallow however much the others vary
# By how much a measure must differ from the median's, besides being far out. The others follow the biology too often.
_POOR = {measures.N_CELLS: 1 / 10, measures.LIBRARY_SIZE: 1 / 4, measures.GENES_DETECTED: 1 / 2}
_POOR |= dict.fromkeys((measures.MITOCHONDRIAL_SHARE, measures.SPIKE_IN_SHARE), 3.0) | {measures.MISSING_SHARE: 2.0}
_LEAST_SHARE = 0.1
_FEWEST_CELLS = 30
_STAIN_FACTOR, _STAIN_GAP = 4.0, 3.0  # from the median sample, and from the next one
_STAINED = 0.75  # of the cofactor; below it, a ratio is one of noise


class FlagKind(StrEnum):
    FEW_CELLS = "few cells"
    STAIN = "stain"
    SHALLOW = "shallow"
    QUALITY = "quality"
    OUTLIER = "outlier"
    DUPLICATE = "duplicate"
    MIXED = "mixed"
    MISLABELLED = "mislabelled"
    SEX = "sex"
    ATYPICAL = "atypical"


class Action(StrEnum):
    """What pymdr would do with a flagged sample."""

    DROP = "drop"
    CHECK = "check"
    KEEP = "keep"


_KINDS = {measures.N_CELLS: FlagKind.FEW_CELLS, measures.LIBRARY_SIZE: FlagKind.SHALLOW}


@dataclass(frozen=True)
class Flag:
    """`size` is, by kind: a measure over the median's; the distance over the usual one; the closeness of a set; the
    share of another class; or the evidence for a wrong label.
    """

    row: int
    kind: FlagKind
    size: float
    column: str = ""  # the sample column, or the measure of the library
    fits: str = ""  # the class that its genes point to
    partner: int = -1  # the sample that it duplicates, or was exchanged with
    also: tuple[str, ...] = ()  # further columns in which the exchange shows
    candidates: tuple[int, ...] = ()  # the samples that may have been exchanged, if the genes cannot tell which
    rival: str = ""  # a column that it does follow, so that its own may simply have no effect
    n_markers: int = 0  # whose stain stands out

    @property
    def action(self) -> Action:
        if self.kind == FlagKind.DUPLICATE:
            if self.partner > self.row:
                return Action.KEEP
            return Action.DROP if RepeatSet((), self.size).is_copy else Action.CHECK
        is_far_out = self.kind == FlagKind.OUTLIER and self.size >= _FAR
        if is_far_out or self.kind in (FlagKind.SHALLOW, FlagKind.MIXED, FlagKind.FEW_CELLS):
            return Action.DROP
        return Action.KEEP if self.kind == FlagKind.ATYPICAL else Action.CHECK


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
    within = excess - _usual_in_a_class(excess, model)
    by_chance = 0.9 / np.sqrt(space.samples.n_genes)  # the spread of normal noise, whose tail the median cannot show
    is_rare = within > max(_ROBUST_Z, -stdtrit(2 * n, _FALSE_OUTLIERS / n)) * max(robust_spread(excess), by_chance)
    is_far = (from_replicates >= _FAR) & (within > _ROBUST_Z * by_chance)
    is_outlier = (within >= np.log(_NOTABLE)) & (is_rare | is_far)
    for variable in (variable for term in terms for variable in term.variables):
        if variable.has_classes and not variable.is_batch and not model.is_source(variable):
            is_outlier &= (variable.sizes[variable.codes] > 1) | ~variable.is_known  # alone in its class
    rows, sizes = np.flatnonzero(is_outlier), np.fmax(np.exp(excess), from_replicates)
    return [Flag(int(row), FlagKind.OUTLIER, float(sizes[row])) for row in rows[np.argsort(-sizes[rows])]]


def _usual_in_a_class(excess: Array, model: SampleModel) -> Array:
    """For each sample, the largest median of any class that it belongs to, or the lesser of a pair; at least 0."""
    usual = np.max([np.zeros(len(excess)), *_class_medians(excess, model)], axis=0)
    for variable in model.variables.values():
        if variable.has_classes and not model.is_source(variable):
            for code in np.flatnonzero(variable.sizes == 2):
                pair = variable.codes == code
                usual[pair] = np.maximum(usual[pair], excess[pair].min())
    return usual


def _class_medians(excess: Array, model: SampleModel) -> Iterator[Array]:
    """For each column of a few classes, the median of each sample's class; 0 in a class of under three."""
    for variable in model.variables.values():
        if variable.has_classes and variable.n_levels <= _MOST_CLASSES:
            medians = np.zeros(len(excess))
            for code in np.flatnonzero(np.bincount(variable.codes[variable.is_known]) >= 3):
                medians[variable.codes == code] = np.median(excess[variable.codes == code])
            yield medians


def _classes(model: SampleModel, fewest: int) -> Iterator[Array]:
    for variable in model.variables.values():
        if variable.has_classes and variable.n_levels <= _MOST_CLASSES:
            for code in np.flatnonzero(np.bincount(variable.codes[variable.is_known]) >= fewest):
                yield np.flatnonzero(variable.codes == code)


def find_poor_libraries(libraries: Libraries, model: SampleModel) -> list[Flag]:
    """One flag for each sample, for the first measure in which it fails.

    A class may lack proteins or genes as a whole.
    """
    flags: dict[int, Flag] = {}
    for name, factor in _POOR.items():
        if not np.any(values := libraries.get(name, np.zeros(0))):
            continue
        ratios = values / np.median(values[values > 0])
        excess = np.log(np.maximum(ratios, 1e-9)) * np.sign(np.log(factor))
        is_poor = _stands_out(excess, factor, None if name in _KINDS else model) & (values > _LEAST_SHARE)
        kind = _KINDS.get(name, FlagKind.QUALITY)
        is_poor |= (values < _FEWEST_CELLS) & (ratios < 0.5) & (kind == FlagKind.FEW_CELLS)
        rows = np.flatnonzero(is_poor | (ratios < FAILED) if name in _KINDS else is_poor)
        for row in rows[np.argsort(-excess[rows])].tolist():
            flags.setdefault(row, Flag(row, kind, float(ratios[row]), name))
    return list(flags.values())


def find_failed_stains(means: Array, markers: Sequence[str], model: SampleModel, in_classes: bool) -> list[Flag]:
    """From each sample's mean arcsinh of each marker. One flag for each sample, for the marker that is furthest out.

    A marker stands out if it is far from the median sample's, or far below that of all others. A wrong label is far
    from its classmates too, so set `in_classes` only once the labels have been checked.
    """
    signals = np.sinh(np.clip(means, 1e-3, 50))
    usual = np.median(signals, axis=0)
    logs, found = np.log(signals / usual), np.zeros(signals.shape)
    for column in np.flatnonzero(usual > _STAINED):
        own, by = logs[:, column], model if in_classes else None
        found[:, column] = own * (_stands_out(own, _STAIN_FACTOR, by) | _stands_out(-own, _STAIN_FACTOR, by))
    for rows in (np.arange(len(signals)), *(_classes(model, fewest=4) if in_classes else ())):
        lowest, second = np.sort(signals[rows], axis=0)[:2]
        is_weak = (signals[rows] == lowest) & (second > _STAINED) & (_STAIN_GAP * lowest < second)
        found[rows] = np.where(is_weak, np.log(lowest / np.median(signals[rows], axis=0)), found[rows])
    worst = np.abs(found).argmax(axis=1)
    return [
        Flag(row, FlagKind.STAIN, float(np.exp(found[row, worst[row]])), markers[worst[row]], n_markers=int(count))
        for row, count in enumerate(np.count_nonzero(found, axis=1))
        if count
    ]


def _stands_out(excess: Array, factor: float, model: SampleModel | None) -> Array:
    """Whether a log ratio is beyond `factor` and far out. With a `model`, also beside the sample's own classes."""
    within, spread = excess, robust_spread(excess)
    if model is not None:
        within = excess - _usual_in_a_class(excess, model)
        spread = min([spread, *(robust_spread(excess - medians) for medians in _class_medians(excess, model))])
    return (within > abs(np.log(factor))) & (within > _ROBUST_Z * spread)


def find_duplicates(model: SampleModel) -> list[Flag]:
    """Copies; and close replicates too, where they are the exception in the study."""
    are_rare = sum(len(found.rows) for found in model.repeats if not found.is_copy) <= model.n_samples / 2
    return [
        Flag(row, FlagKind.DUPLICATE, found.closeness, partner=found.rows[row == found.rows[0]])
        for found in model.repeats
        if found.is_copy or (found.is_technical_replicate and are_rare)
        for row in found.rows
    ]
