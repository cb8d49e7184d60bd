"""Each library's measures, the libraries and stains that failed, and replicates that differ only as counting does."""

from abc import ABC
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtri

from pymdr._support.wording import counted
from pymdr.core import Array
from pymdr.core.libraries import (
    GENES_DETECTED,
    LIBRARY_SIZE,
    MEASURES,
    MISSING_SHARE,
    MITOCHONDRIAL_SHARE,
    N_CELLS,
    N_TOP_GENES,
    SPIKE_IN_SHARE,
    TOP_SHARE,
    Libraries,
)
from pymdr.core.samples import Samples
from pymdr.design.model import SampleModel
from pymdr.design.space import SampleSpace
from pymdr.design.terms import Term, crossed
from pymdr.exploration.flags import (
    LOOK_AT_FLAGS,
    MOST_CLASSES,
    ROBUST_Z,
    Action,
    Flag,
    class_medians,
    robust_spread,
    usual_in_a_class,
)
from pymdr.findings import Check, ColumnName, Finding, SampleName, Size, Status, Words, finding

REPLICATE_DISTANCE = "distance to replicates"
_GENES_FOR_SCATTER = 2000
_ENOUGH_READS = 100  # with which a variation of 5% between replicates adds a quarter to the counting noise
_FEWEST_GENES = 30
FAILED = 0.02  # of the median library: shallow however much the others vary
# By how much a measure must differ from the median's, besides being far out. The others follow the biology too often.
_POOR = {N_CELLS: 1 / 10, LIBRARY_SIZE: 1 / 4, GENES_DETECTED: 1 / 2}
_POOR |= dict.fromkeys((MITOCHONDRIAL_SHARE, SPIKE_IN_SHARE), 3.0) | {MISSING_SHARE: 2.0}
_LEAST_SHARE = 0.1
_FEWEST_CELLS = 30
_STAIN_FACTOR, _STAIN_GAP = 4.0, 3.0  # from the median sample, and from the next one
_STAINED = 0.75  # of the cofactor; below it, a ratio is one of noise
_FAILS_BY_ITSELF = (N_CELLS, LIBRARY_SIZE)  # no class has less of these for a biological reason
_DOMINANT = 0.4  # of the reads, in the top genes of the median library
AS_COUNTING = 1.25  # the replicates' scatter over that of counting alone


def quality_table(space: SampleSpace, libraries: Libraries, terms: Sequence[Term], model: SampleModel) -> pd.DataFrame:
    table = pd.DataFrame(
        {name: libraries[name] for name in MEASURES if name in libraries}, pd.RangeIndex(space.n_samples)
    )
    if (cells := replicate_cells(terms, model)) is not None:
        table[REPLICATE_DISTANCE] = _distance_to_replicates(space, cells)
    return table


def replicate_cells(terms: Sequence[Term], model: SampleModel) -> Array | None:
    """Samples that share their classes share a code. Terms are dropped, the last first, until most have replicates."""
    factors = [part for term in terms for part in term.variables if part.has_classes and not model.is_source(part)]
    while factors and np.median(np.bincount(crossed(*(factor.codes for factor in factors)))) < 2:
        factors.pop()
    return crossed(*(factor.codes for factor in factors)) if factors else None


def scatter_over_poisson(counts: Samples, cells: Array) -> float:
    """Pearson's χ² of the counts among replicates, over what counting alone gives, in the median well-read gene.

    It is NaN if there are too few such genes.
    """
    means = counts.weighted_sums(np.full((1, counts.n_samples), 1 / counts.n_samples))[0]
    genes, df = np.flatnonzero(means >= _ENOUGH_READS), len(cells) - cells.max() - 1
    if len(genes) < _FEWEST_GENES or df < 2:
        return np.nan
    observed = counts.part(genes=genes[:: 1 + len(genes) // _GENES_FOR_SCATTER]).dense()
    totals = pd.DataFrame(observed).groupby(cells).transform("sum").to_numpy()
    expected = totals * (observed.sum(axis=1) / np.maximum(totals.sum(axis=1), 1))[:, None]
    squares = (np.square(observed - expected) / np.maximum(expected, 1e-9)).sum(axis=0)
    return float(np.median(squares) / chdtri(df, 0.5))


def _distance_to_replicates(space: SampleSpace, cells: Array) -> Array:
    """From the mean of the samples that share all of its classes, as a multiple of the usual one. NaN without any."""
    sizes = np.bincount(cells)[cells]
    residuals = space.scores - pd.DataFrame(space.scores).groupby(cells).transform("mean").to_numpy()
    distances = np.sqrt(
        np.square(residuals).sum(axis=1) * sizes / np.where(sizes > 1, sizes - 1, np.nan) + space.remainders
    )
    return distances / max(np.nanmedian(distances), np.finfo(float).tiny)


def _classes(model: SampleModel, fewest: int) -> Iterator[Array]:
    for variable in model.variables.values():
        if variable.has_classes and variable.n_levels <= MOST_CLASSES:
            for code in np.flatnonzero(np.bincount(variable.codes[variable.is_known]) >= fewest):
                yield np.flatnonzero(variable.codes == code)


def find_poor_libraries(libraries: Libraries, model: SampleModel) -> list[Flag]:
    """One flag for each sample, for the first measure in which it fails.

    A class may lack proteins or genes as a whole.
    """
    flags: dict[int, Flag] = {}
    for measure, factor in _POOR.items():
        if not np.any(values := libraries.get(measure, np.zeros(0))):
            continue
        ratios = values / np.median(values[values > 0])
        excess = np.log(np.maximum(ratios, 1e-9)) * np.sign(np.log(factor))
        is_poor = _stands_out(excess, factor, None if measure in _FAILS_BY_ITSELF else model) & (values > _LEAST_SHARE)
        if measure in _FAILS_BY_ITSELF:
            is_poor |= ratios < FAILED
        if measure == N_CELLS:
            is_poor |= (values < _FEWEST_CELLS) & (ratios < 0.5)
        rows = np.flatnonzero(is_poor)
        for row in rows[np.argsort(-excess[rows])].tolist():
            kind = {N_CELLS: FewCells, LIBRARY_SIZE: Shallow}.get(measure, PoorQuality)
            status = Status.STOP if measure == LIBRARY_SIZE and ratios[row] < FAILED else Status.LOOK
            flags.setdefault(row, kind(row, model.names[row], measure, float(ratios[row]), status=status))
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
        excess, by = logs[:, column], model if in_classes else None
        found[:, column] = excess * (_stands_out(excess, _STAIN_FACTOR, by) | _stands_out(-excess, _STAIN_FACTOR, by))
    for rows in (np.arange(len(signals)), *(_classes(model, fewest=4) if in_classes else ())):
        lowest, second = np.sort(signals[rows], axis=0)[:2]
        is_weak = (signals[rows] == lowest) & (second > _STAINED) & (_STAIN_GAP * lowest < second)
        found[rows] = np.where(is_weak, np.log(lowest / np.median(signals[rows], axis=0)), found[rows])
    worst = np.abs(found).argmax(axis=1)
    return [
        OddStain(row, model.names[row], markers[worst[row]], float(np.exp(found[row, worst[row]])), int(count))
        for row, count in enumerate(np.count_nonzero(found, axis=1))
        if count
    ]


def _stands_out(excess: Array, factor: float, model: SampleModel | None) -> Array:
    """Whether a log ratio is beyond `factor` and far out. With a `model`, also beside the sample's own classes."""
    within, spread = excess, robust_spread(excess)
    if model is not None:
        within = excess - usual_in_a_class(excess, model)
        spread = min([spread, *(robust_spread(excess - medians) for medians in class_medians(excess, model))])
    return (within > abs(np.log(factor))) & (within > ROBUST_Z * spread)


def dominant_genes(quality: pd.DataFrame) -> list[Finding]:
    share = quality[TOP_SHARE].median() if TOP_SHARE in quality else 0.0
    return [DominantGenes(share, N_TOP_GENES)] if share >= _DOMINANT else []


@dataclass(frozen=True, eq=False, repr=False)
class PoorLibrary(Flag, ABC):
    sample: SampleName
    measure: ColumnName
    ratio: Size  # to the median sample's


@finding("shallow", Check.SAMPLES, Status.LOOK)
class Shallow(PoorLibrary):
    listed_as = "shallow"

    @property
    def action(self) -> Action:
        return Action.DROP

    def words(self) -> Words:
        sentence = f"{self.sample} has {100 * self.ratio:.2g}% of the reads of the median library."
        return Words(sentence, "So its values are noisy.", LOOK_AT_FLAGS, "Too few reads", self.sample)


@finding("few_cells", Check.SAMPLES, Status.LOOK)
class FewCells(PoorLibrary):
    listed_as = "few cells"

    @property
    def action(self) -> Action:
        return Action.DROP

    def words(self) -> Words:
        sentence = f"{self.sample} has few cells: {100 * self.ratio:.2g}% of the median sample's."
        return Words(sentence, "So its values are noisy.", LOOK_AT_FLAGS, "Few cells", self.sample)


@finding("poor_quality", Check.SAMPLES, Status.LOOK)
class PoorQuality(PoorLibrary):
    listed_as = "quality"

    def words(self) -> Words:
        sentence = f"{self.sample} has {self.ratio:.2g} times the usual {self.measure!r}."
        subject = f"{self.sample} ({self.measure})"
        return Words(sentence, "That points to a poor library.", LOOK_AT_FLAGS, "Poor quality", subject)


@finding("stain", Check.SAMPLES, Status.LOOK)
class OddStain(PoorLibrary):
    """Its measure is the marker that is furthest out."""

    listed_as = "stain"

    n_markers: int  # that stand out

    def words(self) -> Words:
        sentence = f"{self.sample} has {self.ratio:.2g} times the usual signal of {self.measure}"
        if n_others := self.n_markers - 1:
            sentence += f", and {counted(n_others, 'other marker')} {'stands' if n_others == 1 else 'stand'} out too"
        detail = "A stain may have failed, unless the sample's cells really differ that much."
        return Words(f"{sentence}.", detail, LOOK_AT_FLAGS, "Odd stains", f"{self.sample} ({self.measure})")


@finding("dominant_genes", Check.SAMPLES)
class DominantGenes(Finding):
    share: Size
    n_genes: int

    def words(self) -> Words:
        sentence = f"{self.n_genes} genes take {self.share:.0%} of the reads in the median library."
        return Words(sentence, "That leaves few reads for the others.")


@finding("technical_replicates", Check.DESIGN, Status.LOOK)
class TechnicalReplicates(Finding):
    scatter: Size

    def words(self) -> Words:
        return Words(
            "The replicates scatter only as Poisson counts do, so they are technical: no p-value speaks of the "
            "biology.",
            f"Their scatter is {self.scatter:.2f} times that of counting alone. Separate animals or cultures differ by "
            "more.",
            "Find out whether the replicates come from separate animals or cultures.",
        )
