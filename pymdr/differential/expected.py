"""Did the experiment work? Genes whose change is known, and samples that contradict their class in them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
from scipy.linalg import null_space
from scipy.special import ndtri

from pymdr._support.wording import listed, listed_in_quotes
from pymdr.annotation.symbols import GeneNames
from pymdr.core import Array
from pymdr.design.gene_model import Compared
from pymdr.design.genes.testing import GeneTest
from pymdr.errors import OptionError
from pymdr.findings import Check, Finding, PValue, SampleNames, Size, Status, Words, finding
from pymdr.scoring.uncertainty import LEVEL

_BY_CHANCE = 0.01  # that any sample lies as far from its class
_MAD_TO_SD = 1.4826
_MOST_VALUES = 6  # of a class, on the first screen


@dataclass(frozen=True, eq=False)
class Expectation:
    name: str
    genes: Array  # the positions of the rows that have this name
    sign: int
    where: str  # the class or contrast that it is about; empty for any

    def is_about(self, comparison: Compared) -> bool:
        if not self.where:
            return comparison.is_main
        own_class = comparison.is_main and comparison.name.casefold().startswith(f"{self.where.casefold()} vs ")
        return own_class or comparison.name.casefold() == self.where.casefold()


def expectations(texts: Iterable[str], names: GeneNames, comparisons: list[Compared]) -> list[Expectation]:
    """From texts such as "Chd8=down" and "MOV10=up in oe"."""
    found = []
    for text in texts:
        name, _, change = text.rpartition("=")
        direction, _, where = change.partition(" in ")
        if not len(genes := names.positions(name)):
            close = get_close_matches(name.upper(), names.keys.to_pylist(), 3, 0.75)
            hint = (
                f" Did you mean {listed_in_quotes(close)}?"
                if close
                else f" They are named as in {names.labels([0])[0]!r}."
            )
            raise OptionError("expect", f"names {name!r}, which is no gene of the data.{hint}")
        found.append(Expectation(name, genes, 1 if direction == "up" else -1, where.strip()))
        if not any(map(found[-1].is_about, comparisons)):
            known = listed_in_quotes([comparison.name for comparison in comparisons])
            raise OptionError("expect", f"speaks of {where!r}, which begins no contrast. They are {known}.")
    return found


@dataclass(frozen=True, eq=False)
class Observed:
    """An expected gene in one contrast."""

    expectation: int  # its place among those given
    name: str
    sign: int
    contrast: str
    gene: int  # its place among the tested ones, or −1
    effect: float
    p_value: float
    values: Array  # of each row of the design
    sides: Array
    contradicts: Array

    @property
    def is_met(self) -> bool:
        return bool(self.p_value < LEVEL and self.effect * self.sign > 0)

    @property
    def is_opposite(self) -> bool:
        return bool(self.p_value < LEVEL and self.effect * self.sign < 0)


def observe(
    expected: list[Expectation], comparisons: list[Compared], sides: Array, test: GeneTest, tested: Array
) -> Iterator[Observed]:
    """`sides` is contrasts by rows. Of several rows with one name, such as probes, the most abundant is taken."""
    for number, expectation in enumerate(expected):
        places = np.flatnonzero(np.isin(tested, expectation.genes))
        gene = int(places[np.nanmean(test.logs[:, places], axis=0).argmax()]) if len(places) else -1
        for row, comparison in enumerate(comparisons):
            if not expectation.is_about(comparison):
                continue
            values, effect, p = np.full(len(test.logs), np.nan), np.nan, np.nan
            contradicts = np.zeros(len(values), dtype=bool)
            if gene >= 0:
                values = test.logs[:, gene]
                effect, p = test.moderated.effects[row, gene], test.moderated.p_values[row, gene]
            if np.isfinite(effect) and sides[row].any():
                contradicts = _contradicting(test, gene, sides[row], expectation.sign)
            yield Observed(
                number,
                expectation.name,
                expectation.sign,
                comparison.name,
                gene,
                effect,
                p,
                values,
                sides[row],
                contradicts,
            )


def _contradicting(test: GeneTest, gene: int, sides: Array, sign: int) -> Array:
    """Samples that, after the recorded terms, lie far from their own class and nearer to the other."""
    rows = np.flatnonzero(np.isfinite(test.logs[:, gene]) & (sides != 0))
    values, is_high, contradicts = test.logs[rows, gene], sides[rows] > 0, np.zeros(len(sides), dtype=bool)
    if min(is_high.sum(), np.sum(~is_high)) < 2:
        return contradicts
    design = test.recorded_design[rows]
    others = design @ null_space(test.model.contrasts[: design.shape[1]].T)
    terms = np.column_stack([others, is_high])
    coefficients, _, rank, _ = np.linalg.lstsq(terms, values)
    adjusted = sign * (values - others @ coefficients[:-1])
    high, low = np.median(adjusted[is_high]), np.median(adjusted[~is_high])
    towards_other = np.where(is_high, high - adjusted, adjusted - low)
    usual = test.prior.variances[gene] / (1 if test.weights is None else test.weights[rows, gene])
    seen = _MAD_TO_SD * np.median(np.abs(towards_other)) * np.sqrt(len(rows) / max(len(rows) - rank, 1))
    is_far = towards_other > -ndtri(_BY_CHANCE / len(rows)) * np.maximum(seen, np.sqrt(usual))
    contradicts[rows] = (high > low) & (towards_other > (high - low) / 2) & is_far
    return contradicts


def expected_finding(
    seen: Observed, title: str, samples: list[str], classes: list[str], opposite: tuple[str, ...]
) -> Finding:
    """`title` names the contrast, unless there is only one; `opposite` those in which the gene goes the other way."""
    of_classes = []
    for name in dict.fromkeys(classes[row] for row in np.argsort(-seen.sides, kind="stable") if seen.sides[row]):
        values = np.sort(seen.values[(np.array(classes) == name) & (seen.sides != 0) & np.isfinite(seen.values)])
        if len(values) > _MOST_VALUES:
            of_classes.append(f"{name} {values[0]:.1f} to {values[-1]:.1f}")
        elif len(values):
            of_classes.append(f"{name} {', '.join(f'{value:.1f}' for value in values)}")
    odd = tuple(samples[row] for row in np.flatnonzero(seen.contradicts))
    status = Status.FINE if seen.is_met and not odd else Status.LOOK
    direction = "up" if seen.sign > 0 else "down"
    return Expected(
        seen.name,
        direction,
        title,
        seen.effect,
        seen.p_value,
        seen.is_met,
        "; ".join(of_classes),
        odd,
        opposite,
        status=status,
    )


@finding("expected_gene", Check.EXPECTED)
class Expected(Finding):
    gene: str
    direction: str
    contrast: str
    log2_fold_change: Size
    p: PValue
    is_met: bool
    values: str
    contradicting: SampleNames
    opposite: tuple[str, ...]

    def words(self) -> Words:
        where = f" in {self.contrast}" if self.contrast else ""
        if np.isnan(self.p):
            return Words(f"{self.gene} has too few reads or values for a test{where}.")
        if self.is_met:
            said = f"is {self.direction}{where}, as expected"
        elif self.p < LEVEL:
            said = f"is {'up' if self.log2_fold_change > 0 else 'down'}{where}, against what you expect"
        else:
            said = f"is not clearly {self.direction}{where}"
        sentence = f"{self.gene} {said} (log2 fold change {self.log2_fold_change:+.2f}, p = {self.p:.1g})."
        if self.values:
            sentence += f" Its log2 values: {self.values}."
        if self.is_met and self.opposite:
            sentence += f" But it is {'down' if self.direction == 'up' else 'up'} in {listed(self.opposite)}."
        if self.contradicting:
            verb = "contradicts its" if len(self.contradicting) == 1 else "contradict their"
            sentence += f" {listed(self.contradicting)} {verb} class."
            return Words(sentence, advice=f"Check the records of {listed(self.contradicting)}.")
        advice = "" if self.is_met else "Check the labels, the reference and the experiment before you use the list."
        return Words(sentence, advice=advice)
