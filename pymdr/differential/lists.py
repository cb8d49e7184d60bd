"""The list of one contrast, and what to say of it: its length, its p-values' shape, and what it could have shown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import bdtrc, ndtri

from pymdr._support.wording import counted, fold, listed, spelling
from pymdr.core import Array
from pymdr.design.gene_model import Compared
from pymdr.design.genes.testing import GeneTest
from pymdr.differential.choices import Alternative, Choice, ListHolds, choice_findings, hanging_finding, sample_losses
from pymdr.differential.expected import Observed
from pymdr.findings import Check, ColumnName, Finding, Size, Status, Words, finding

POWER = 0.8
_SLOPES = 1.3  # the highest quarter of p-values over the second lowest; a flat or falling histogram has at most 1
_BY_CHANCE = 1e-6  # for such an excess among independent genes
_BLIND = 3  # a log2 fold change that few genes reach in any experiment
_MOST_NAMED = 4  # contrasts, in the verdict


@dataclass(frozen=True, eq=False)
class ContrastList:
    name: str
    is_main: bool
    sides: Array  # by row of the design: +1 before "vs", −1 after it, else 0
    table: pd.DataFrame  # a row for each tested gene
    choices: list[Choice]
    widening: float  # of the median gene's standard error
    detectable: float  # the log2 fold change that a lone gene of the usual noise needs to be listed
    on_off: Array  # for each feature that only one side has, its position among all genes and that side

    @classmethod
    def of(
        cls,
        test: GeneTest,
        row: int,
        comparison: Compared,
        sides: Array,
        others: Sequence[Alternative],
        rate: float,
        on_off: Array,
    ) -> "ContrastList":
        moderated = test.moderated
        effects, errors, fdr = moderated.effects[row], moderated.errors[row], moderated.fdr[row]
        signs = np.where(fdr <= rate, np.sign(effects), 0)
        holds, choices = signs != 0, []
        for other in others:
            if comparison.name in other.signs:
                stays = (signs != 0) & (other.signs[comparison.name] == signs)
                n_genes = int(np.count_nonzero(other.signs[comparison.name]))
                choices.append(Choice(other.name, other.decision, n_genes, int(stays.sum()), other.columns))
                holds &= stays
        survives, hangs_on = sample_losses(test, row, signs, rate)
        margins = moderated.critical(0.05) * errors
        table = pd.DataFrame(
            {
                "log2_fold_change": effects,
                "p_value": moderated.p_values[row],
                "fdr": fdr,
                "low": effects - margins,
                "high": effects + margins,
                "t": moderated.t[row],
                "listed": signs != 0,
                "holds": holds,
                "survives": survives,
                "hangs_on": hangs_on,
            }
        )
        is_tested = np.isfinite(fdr)
        needed = errors * (moderated.critical(rate / max(is_tested.sum(), 1)) + ndtri(POWER))
        detectable = float(np.median(needed[is_tested])) if is_tested.any() else np.nan
        widening = float(np.median(np.nan_to_num(test.widenings[row], nan=1)))
        return cls(comparison.name, comparison.is_main, sides, table, choices, widening, detectable, on_off)

    @property
    def n_listed(self) -> int:
        return int(self.table["listed"].sum())

    @property
    def n_up(self) -> int:
        return int((self.table["listed"] & (self.table["log2_fold_change"] > 0)).sum())

    @property
    def n_tested(self) -> int:
        return int(self.table["p_value"].count())

    @property
    def best_first(self) -> Array:
        return np.lexsort((-np.nan_to_num(self.table["t"].abs()), self.table["p_value"]))

    def stability(self, title: str, samples: list[str]) -> list[Finding]:
        if not self.n_listed:
            return []
        costliest = min(self.choices, key=lambda choice: choice.n_stay, default=None)
        name, n_stay = (costliest.name, costliest.n_stay) if costliest else ("", self.n_listed)
        holds = ListHolds(
            title, self.n_listed, int(self.table["holds"].sum()), int(self.table["survives"].sum()), name, n_stay
        )
        return [holds, *hanging_finding(self.table["hangs_on"].to_numpy(), self.n_listed, samples)]

    def doubts(self, title: str) -> Iterator[Finding]:
        yield from choice_findings(self.choices, self.n_listed, title)
        if self.n_listed and 1 in (np.sum(self.sides > 0), np.sum(self.sides < 0)):
            yield OneSample(title or self.name)
        _, second, _, highest = np.histogram(self.table["p_value"].dropna(), 4, (0, 1))[0]
        if highest > _SLOPES * second and bdtrc(highest - 1, highest + second, 0.5) < _BY_CHANCE:
            yield SlopingPValues(title, highest / max(second, 1))


@dataclass(frozen=True, eq=False)
class GeneLists:
    """All contrasts of the samples, or of one type of their cells."""

    cell_type: str
    samples: list[str]  # the rows of the design
    classes: list[str]
    class_codes: Array
    genes: Array  # the positions of the tested ones among all
    levels: Array
    contrasts: list[ContrastList]
    shown: Array  # the places among the tested genes of those whose values are kept
    values: Array  # rows x those genes
    other_terms: Array  # rows x the directions of the design that no contrast is about
    tested_terms: Array  # rows x those that the contrasts are about
    factors: Array  # rows x the hidden factors that were allowed for
    factors_follow_labels: bool
    correlation: float  # within a subject; NaN without subjects
    expected: list[Observed]

    @property
    def class_order(self) -> list[str]:
        """The reference first."""
        is_reference = self.contrasts[0].sides < 0
        return list(dict.fromkeys(self.classes[row] for row in np.lexsort((self.class_codes, ~is_reference))))

    def after_other_terms(self, genes: Array) -> Array:
        """The values of these genes, less what the model's other terms add to them."""
        values = self.values[:, np.searchsorted(self.shown, genes)].astype(float)
        terms, n_others = np.hstack([self.other_terms, self.tested_terms]), self.other_terms.shape[1]
        for column in values.T:
            rows = np.isfinite(column)
            column -= self.other_terms @ np.linalg.lstsq(terms[rows], column[rows])[0][:n_others]
        return values


def on_or_off(values: Array, sides: Array) -> Array:
    """Features that all samples of one side have, and none of the other. They have no fold change."""
    high, low = np.isfinite(values[sides > 0]), np.isfinite(values[sides < 0])
    if min(len(high), len(low)) < 2:
        return np.zeros((0, 2), dtype=int)
    side = (high.all(axis=0) & ~low.any(axis=0)).astype(int) - (low.all(axis=0) & ~high.any(axis=0))
    return np.column_stack([np.flatnonzero(side), side[side != 0]])


@finding("genes_differ", Check.GENES, is_answer=True)
class GenesDiffer(Finding):
    column: ColumnName
    contrasts: tuple[str, ...]
    counts: dict[str, float]  # by contrast
    n_genes: Size  # of the first
    n_up: int
    n_tested: int
    rate: float
    in_types: str  # the only contrast, if the lists are those of types of cell

    def words(self) -> Words:
        at = f"at an FDR of {100 * self.rate:g}%"
        if len(self.contrasts) == 1 and not self.in_types:
            verb = "differs" if self.n_genes == 1 else "differ"
            return Words(
                f"{self.n_genes:,.0f} of {self.n_tested:,} genes {verb} in {self.contrasts[0]} {at}: "
                f"{self.n_up:,} up and {self.n_genes - self.n_up:,.0f} down."
            )
        named = [
            f"{self.counts[name]:,.0f} in {name}" if self.counts[name] else f"none in {name}" for name in self.contrasts
        ]
        if len(named) > _MOST_NAMED + 1:
            named[_MOST_NAMED:] = [f"and {len(named) - _MOST_NAMED} more lists in the report"]
        between = f" in {self.in_types}" if self.in_types else ""
        return Words(f"Genes that differ{between} {at}: {'; '.join(named)}.")


@finding("no_gene_differs", Check.GENES, is_answer=True)
class NoGeneDiffers(Finding):
    column: ColumnName
    detectable: Size
    is_slope: bool
    rate: float

    def words(self) -> Words:
        unit = " for each unit" if self.is_slope else ""
        reach = f"a {fold(self.detectable)} change{unit} in a gene of the usual noise"
        if self.detectable > _BLIND and not self.is_slope:
            reach = f"That says little: these samples could only have shown {reach}."
        else:
            reach = f"These samples could have shown {reach}."
        return Words(
            f"No gene is shown to differ with {self.column!r} at an FDR of {100 * self.rate:g}%. {reach}",
            f"That is with a chance of {POWER:.0%}, if it were the only such gene. Smaller changes may well be there.",
            "To see smaller changes, add samples. Do not try other models until one gives genes.",
        )


@finding("first_genes", Check.GENES)
class FirstGenes(Finding):
    contrast: str
    genes: tuple[str, ...]

    def words(self) -> Words:
        where = f" in {self.contrast}" if self.contrast else ""
        return Words(f"The surest{where}: {', '.join(self.genes)}.")


@finding("on_off", Check.GENES)
class OnOrOff(Finding):
    contrast: str
    n_on: Size
    n_off: int

    def words(self) -> Words:
        count = counted(self.n_on + self.n_off, "feature")
        return Words(
            f"In {self.contrast}, {count} more are found in one class only: {self.n_on:,.0f} on and "
            f"{self.n_off:,} off.",
            "They have no fold change and no p-value, and may be the largest changes of all.",
            topic="Found in one class only, and so without a p-value",
            subject=f"{self.n_on + self.n_off:,.0f} in {self.contrast}",
        )


@finding("one_sample", Check.MODEL, Status.LOOK)
class OneSample(Finding):
    contrast: str

    def words(self) -> Words:
        sentence = f"{self.contrast} has a class of one sample, so its genes may be that sample's own."
        topic = "With a class of one sample, whose own genes they may be"
        return Words(sentence, "", "Repeat a class of one sample before you use its genes.", topic, self.contrast)


@finding("sloping_p_values", Check.MODEL, Status.LOOK)
class SlopingPValues(Finding):
    contrast: str
    ratio: Size

    def words(self) -> Words:
        where = f" in {self.contrast}" if self.contrast else ""
        return Words(
            f"Too many p-values{where} lie near 1, so the test is too timid.",
            "Something that the model lacks varies within the classes: a batch, a pairing, or an odd sample.",
            f"Look for a missing batch or pairing with {spelling().function('tl.explore')}.",
            topic="Too many p-values lie near 1, so the test is too timid",
            subject=self.contrast,
        )


@finding("tested_model", Check.MODEL)
class TestedModel(Finding):
    formula: str
    n_factors: int  # the most, if there are several types of cell
    correlation: float
    widening: float

    def words(self) -> Words:
        sentence, detail = f"Tested with {self.formula}", ""
        if self.n_factors:
            sentence += f" and {counted(self.n_factors, 'hidden factor')}"
            detail = "The factors were chosen on the residuals, which know of no change. "
        if np.isfinite(self.correlation):
            sentence += f", with a correlation of {self.correlation:.2f} within a subject"
        if self.widening > 1.005:
            detail += (
                f"The usual gene's standard error was widened by {self.widening - 1:.0%}, which contrasts without any "
                "change called for."
            )
        return Words(f"{sentence}.", detail.strip())


@finding("factors_follow_labels", Check.MODEL)
class FactorsFollowLabels(Finding):
    column: ColumnName

    def words(self) -> Words:
        return Words(
            f"Hidden factors were left out, since they go with {self.column!r} and may be its effect.",
            "If an unrecorded batch differs between the classes, it looks the same. The choices show the list "
            "with them.",
        )


@finding("untested_contrasts", Check.MODEL, Status.NOT_CHECKED)
class Untested(Finding):
    untested: tuple[str, ...]

    def words(self) -> Words:
        return Words(f"Too few samples or reads are left to test {listed(self.untested)}.")


@finding("use_the_genes", Check.NEXT)
class UseTheGenes(Finding):
    def words(self) -> Words:
        return Words(
            "Follow up first the genes that survive the loss of any sample. The report finds any gene, with its values."
        )
