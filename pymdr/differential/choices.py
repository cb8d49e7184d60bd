"""What each decision does to the list: the other reasonable analyses, and the loss of any one sample."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from pymdr._support.wording import listed, listed_in_quotes, spelling
from pymdr.core import Array
from pymdr.design.gene_model import GeneModel, model_without
from pymdr.design.genes.moderation import ModeratedTest
from pymdr.design.genes.testing import GeneTest, GeneTester
from pymdr.design.genes.unwanted import Factors
from pymdr.design.recommendation import Recommendation
from pymdr.exploration.checks import SampleChecks
from pymdr.exploration.flags import Action
from pymdr.exploration.mending import mended_model
from pymdr.findings import Check, ColumnNames, Finding, SampleName, Size, Status, Words, finding

_FEWEST_SAID = 5  # genes
_TIMES_LONGER = 5  # a list without a covariate, which then holds most of the difference


class Decision(StrEnum):
    TERMS = "terms"  # fewer than the samples call for
    HIDDEN = "hidden factors"
    SUBJECTS = "subjects"
    FLAGGED = "flagged samples"
    MENDED = "mended sheet"


@dataclass(frozen=True, eq=False)
class Alternative:
    name: str
    decision: Decision
    signs: dict[str, Array]  # by contrast, for each gene: +1 or −1 if it is listed, else 0
    columns: tuple[str, ...] = ()  # those that it leaves out of the model


@dataclass(frozen=True)
class Choice:
    """One contrast under one alternative."""

    name: str
    decision: Decision
    n_genes: int
    n_stay: int  # of the genes listed by default, with the same direction
    columns: tuple[str, ...]


def listed_signs(test: ModeratedTest, rate: float, n_tested: int | None = None) -> Array:
    return np.where(test.is_listed(rate, n_tested), np.sign(test.effects), 0).astype(np.int8)


@dataclass(frozen=True, eq=False)
class Question:
    """The model that is tested by default, and what its alternatives follow from."""

    checks: SampleChecks
    advice: Recommendation
    absent: Array  # flags the samples that have no values, as for a type of cell that they lack
    rate: float
    wants_factors: bool

    def model(self) -> GeneModel | None:
        return model_without(self.checks.model, self.advice, self.absent)

    def used(self, factors: Factors) -> Factors | None:
        return factors if self.wants_factors and factors.count and not factors.follow_labels else None

    def alternatives(self, tester: GeneTester, model: GeneModel, factors: Factors) -> Iterator[Alternative]:
        def signs(other: GeneModel, with_factors: Factors | None) -> dict[str, Array]:
            found = listed_signs(tester.test(other, with_factors).moderated, self.rate)
            return dict(zip(other.contrasts, found, strict=True))

        def redone(name: str, decision: Decision, other: GeneModel | None, *columns: str) -> Iterator[Alternative]:
            if other is not None:
                anew = self.used(tester.factors(other)) if self.used(factors) else None
                yield Alternative(name, decision, signs(other, anew), columns)

        columns = list(dict.fromkeys(name for term in self.advice.terms for name in term.columns))
        covariates = [name for name in columns if self._origin(name) != self._origin(self.advice.question)]
        if covariates and (alone := self._without(covariates).model()) is not None:
            yield Alternative("with the labels alone", Decision.TERMS, signs(alone, None), tuple(covariates))
        if len(covariates) > 1 or self.used(factors):
            for name in covariates:
                yield from redone(f"without {name!r}", Decision.TERMS, self._without([name]).model(), name)
        if self.used(factors):
            name = "without hidden factors" if covariates else "with the labels alone, without hidden factors"
            yield Alternative(name, Decision.HIDDEN, signs(model, None))
        elif factors.count:
            yield Alternative("with hidden factors", Decision.HIDDEN, signs(model, factors))
        if model.subjects is not None:
            exact = {name: row for part in model.independent_parts for name, row in signs(part, None).items()}
            yield Alternative(f"with {model.subjects.name!r} merged, or as a term", Decision.SUBJECTS, exact)
        if (mended := mended_model(self.checks.model, self.checks.mended_from)) is not None:
            yield from redone("with the mended sheet", Decision.MENDED, model_without(mended, self.advice, self.absent))
        rows = sorted({flag.row for flag in self.checks.flags if flag.action != Action.KEEP})
        if rows := [row for row in rows if model.pools[row] >= 0]:
            name = f"without the flagged {listed([self.checks.names[row] for row in rows])}"
            without = self.absent | np.isin(np.arange(len(self.absent)), rows)
            yield from redone(name, Decision.FLAGGED, model_without(self.checks.model, self.advice, without))

    def _origin(self, name: str) -> str:
        return self.checks.model.all_variables[name].origin

    def _without(self, names: list[str]) -> "Question":
        terms = tuple(term for term in self.advice.terms if not set(term.columns) & set(names))

        def with_contrasts(*contrasts: str) -> Question:
            return replace(self, advice=replace(self.advice, terms=terms, contrasts=contrasts))

        # A contrast that was asked for may speak of a column that is gone.
        return with_contrasts(*(text for text in self.advice.contrasts if with_contrasts(text).model() is not None))


def sample_losses(test: GeneTest, contrast: int, signs: Array, rate: float) -> tuple[Array, Array]:
    """By gene: whether it stays listed without any one sample; and the only sample that it cannot spare, or −1."""
    genes, survives, hangs_on = np.flatnonzero(signs), np.zeros(len(signs), dtype=bool), np.full(len(signs), -1)
    if len(genes):
        n_tested = int(np.isfinite(test.moderated.t[contrast]).sum())
        is_lost = listed_signs(test.without_each(contrast, genes), rate, n_tested) != signs[genes]
        survives[genes] = ~is_lost.any(axis=0)
        hangs_on[genes] = np.where(is_lost.sum(axis=0) == 1, is_lost.argmax(axis=0), -1)
    return survives, hangs_on


@finding("choices", Check.CHOICES)
class ListHolds(Finding):
    contrast: str  # empty if there is only one
    n_listed: int
    n_hold: Size
    n_survive: int
    costliest: str  # the choice that keeps the fewest; empty if none loses a gene
    n_stay: int

    def words(self) -> Words:
        genes = f"Of the {self.n_listed:,}" + (f" in {self.contrast}" if self.contrast else "")
        hold = "holds" if self.n_hold == 1 else "hold"
        survive = f"{self.n_survive:,} {'survives' if self.n_survive == 1 else 'survive'} the loss of any one sample"
        costliest = f" (most are lost {self.costliest})" if self.n_stay < self.n_listed / 2 else ""
        if not self.costliest:
            return Words(f"{genes}, {survive}.")
        return Words(
            f"{genes}, {self.n_hold:,.0f} {hold} whatever you choose{costliest}, and {survive}.",
            f"The fewest stay {self.costliest}: {self.n_stay:,}. Genes near the cut come and go with any change.",
        )


@finding("choice_matters", Check.CHOICES, Status.LOOK)
class ChoiceMatters(Finding):
    choice: str
    decision: str
    contrast: str
    n_genes: Size
    n_stay: int
    n_listed: int

    def words(self) -> Words:
        where = f" in {self.contrast}" if self.contrast else ""
        differ = "gene differs" if self.n_genes == 1 else "genes differ"
        sentence = f"{self.choice[0].upper()}{self.choice[1:]}, {self.n_genes:,.0f} {differ}{where}"
        sentence += f", {self.n_stay:,} of the {self.n_listed:,} among them." if self.n_listed else "."
        advice = {
            Decision.MENDED: "Check your records. If they agree with the mended sheet, run again with it.",
            Decision.FLAGGED: f"Decide on the flagged samples by {spelling().function('tl.explore')}'s evidence and "
            "your records, and not by the number of genes.",
        }
        return Words(sentence, advice=advice.get(Decision(self.decision), ""))


@finding("genes_in_covariate", Check.CHOICES, Status.LOOK)
class GenesInCovariate(Finding):
    covariates: ColumnNames
    contrast: str
    n_genes: Size
    n_listed: int

    def words(self) -> Words:
        where, named = f" in {self.contrast}" if self.contrast else "", listed_in_quotes(self.covariates)
        return Words(
            f"Without {named}, {self.n_genes:,.0f} genes differ{where}, and not {self.n_listed:,}.",
            f"These samples cannot tell the difference in those genes from that of {named}.",
            f"Set {spelling().option('ignore')} to {named} only if it is another name for the labels, or follows from "
            "them. A cause of its own must stay in the model.",
        )


@finding("hangs_on_sample", Check.CHOICES)
class HangsOnSample(Finding):
    sample: SampleName
    n_genes: Size

    def words(self) -> Words:
        detail = "They leave the list without it, and without no other sample."
        return Words(f"{self.n_genes:,.0f} hang on sample {self.sample}.", detail)


def hanging_finding(hangs_on: Array, n_listed: int, samples: list[str]) -> list[Finding]:
    counts = np.bincount(hangs_on[hangs_on >= 0], minlength=len(samples))
    if counts.max() < _FEWEST_SAID:
        return []
    status = Status.LOOK if counts.max() > n_listed / 4 else Status.FINE
    return [HangsOnSample(samples[counts.argmax()], int(counts.max()), status=status)]


def choice_findings(choices: list[Choice], n_listed: int, contrast: str) -> Iterator[Finding]:
    """Of the decisions that only the user can make, those that change more than half of the list."""
    longer = [choice for choice in choices if choice.columns and choice.n_genes >= _TIMES_LONGER * max(n_listed, 2)]
    if longer:
        choice = min(longer, key=lambda choice: (len(choice.columns), -choice.n_genes))
        yield GenesInCovariate(choice.columns, contrast, choice.n_genes, n_listed)
    for choice in choices:
        either = max(n_listed, choice.n_genes)
        is_open = choice.decision in (Decision.MENDED, Decision.FLAGGED)
        if is_open and choice.n_stay < either / 2 and either >= _FEWEST_SAID:
            yield ChoiceMatters(choice.name, choice.decision.value, contrast, choice.n_genes, choice.n_stay, n_listed)
