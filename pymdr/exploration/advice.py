"""What to make of the design, and what to do next: whom to leave out, and the formula to test the genes with."""

from collections.abc import Iterator, Sequence

import pandas as pd

from pymdr._support.wording import counted, listed_in_quotes, spelling
from pymdr.design.adjustment import LeakedLabels
from pymdr.design.caveats import design_findings
from pymdr.design.effects import contains, is_part_of
from pymdr.design.gene_model import GeneModel
from pymdr.design.recommendation import Reason, Recommendation
from pymdr.design.relations import Link
from pymdr.design.roles import Role
from pymdr.design.search import DRIVES
from pymdr.exploration.checks import SampleChecks
from pymdr.exploration.quality import AS_COUNTING, TechnicalReplicates
from pymdr.findings import Check, ColumnName, ColumnNames, Finding, SampleNames, Status, Words, finding
from pymdr.viewer import Block, Code, Column, Paragraph, Section, Table

_REASONS = {
    Reason.LABELS: "It is what you study.",
    Reason.GIVEN: "You named it.",
    Reason.BLOCK: "The samples are paired by it.",
    Reason.DRIVER: "It explains variance beyond chance.",
    Reason.PART: "An interaction needs its parts.",
    Reason.ONLY: "It is the table's only biological column.",
}
_MOST_IN_LINE = 4  # samples to leave out
_HOW_CHOSEN = {"given": "", "first level": " (the first level)", "control": " (by its name)", "lowest": " (the lowest)"}


def _lacking_terms(checks: SampleChecks) -> tuple[str, ...]:
    """The drivers that the labels were not tested after, since the caller's formula does not have them."""
    model, term, effect = checks.model, checks.model.label_term, checks.label_effect
    if model.given_terms is None or term is None or effect is None:
        return ()
    names = [driver.column for driver in checks.drivers if driver.adjusted_share >= DRIVES]
    drivers = [
        model.term(name) for name in names if name in model.variables and name not in (*effect.after, *term.names)
    ]
    known = [term, *(model.term(name) for name in effect.after if name in model.variables)]
    return tuple(
        driver.name
        for driver in drivers
        if driver.variables[0].role in (Role.COVARIATE, Role.BATCH)
        and not driver.variables[0].is_technical
        and not contains(model, driver, term)
        and not any(is_part_of(driver, other) for other in known)
    )


def on_the_design(checks: SampleChecks, main: str) -> list[Finding]:
    """`main` is the term that the answer is about."""
    model = checks.model
    found = design_findings(model, main, checks.term_names)
    if checks.poisson_ratio < AS_COUNTING:
        found.append(TechnicalReplicates(checks.poisson_ratio))
    if lacking := _lacking_terms(checks):
        found.append(LackingTerms(lacking))
    if checks.leak:
        found.append(LeakedLabels(*checks.leak))
    n_columns = sum(not variable.is_technical for variable in model.variables.values())
    if main and n_columns > 1 and not any(caveat.check == Check.DESIGN for caveat in found):
        finer = [pair.others[0] for pair in model.relations if pair.column == main and pair.link == Link.COARSER]
        found.append(DesignFine(main, next((driver.column for driver in checks.drivers if driver.column in finer), "")))
    return found


def next_steps(
    found: Sequence[Finding], checks: SampleChecks, advice: Recommendation, pooled_by: str
) -> Iterator[Finding]:
    if not any(earlier.is_urgent for earlier in found):
        yield GoOn()
    if checks.to_leave_out:
        yield Exclusion(pooled_by, tuple(checks.to_leave_out))
    if advice.terms and not any(earlier.status == Status.STOP for earlier in found):
        terms = tuple(":".join(term.columns) for term in advice.terms)
        if reference := advice.references.get(advice.question):
            yield AdvisedFormula(terms, advice.formula, reference.level, reference.choice.value)
        else:
            yield AdvisedFormula(terms, advice.formula)


@finding("lacking_terms", Check.DESIGN, Status.LOOK)
class LackingTerms(Finding):
    terms: ColumnNames

    def words(self) -> Words:
        names = listed_in_quotes(self.terms)
        sentence = f"Your formula lacks {names}, which the samples follow."
        return Words(sentence, advice=f"Consider adding {names} to the formula.")


@finding("design_fine", Check.DESIGN)
class DesignFine(Finding):
    main: ColumnName
    finer: ColumnName  # a driver that lies inside it; empty if there is none

    def words(self) -> Words:
        if self.finer:
            return Words(f"{self.main!r} is a coarser name for {self.finer!r}, so a formula holds only one of them.")
        return Words("", f"No column is confounded with {self.main!r}.")


@finding("go_on", Check.NEXT)
class GoOn(Finding):
    def words(self) -> Words:
        return Words("You can go on.")


@finding("exclusion", Check.NEXT)
class Exclusion(Finding):
    pooled_by: ColumnName  # if the rows are cells
    dropped: SampleNames

    def words(self) -> Words:
        if self.pooled_by:
            return Words("Nothing was removed.")
        if len(self.dropped) > _MOST_IN_LINE:
            count = counted(len(self.dropped), "sample")
            return Words(f"Nothing was removed; the report has the line that leaves out these {count}.")
        return Words(f"Nothing was removed. To leave out what pymdr would drop: {spelling().leaving_out(self.dropped)}")


@finding("formula", Check.NEXT)
class AdvisedFormula(Finding):
    terms: ColumnNames
    formula: str
    reference: str | None = None
    how_chosen: str | None = None

    def words(self) -> Words:
        test = f"{spelling().function('tl.differential_genes')} tests the genes"
        if self.reference is None or self.how_chosen is None:
            return Words(f"{test} with the design {self.formula}")
        how = _HOW_CHOSEN.get(self.how_chosen, f" (first in the alphabet; see {spelling().option('reference')})")
        return Words(f"{test} against the reference {self.reference}{how} with the design {self.formula}")


def formula_section(advice: Recommendation, model: GeneModel | None) -> list[Section]:
    if model is None:
        return []
    rows = [(":".join(term.columns), term.share, _REASONS[term.reason]) for term in advice.terms]
    if advice.subject:
        rows.append((f"(1 | {advice.subject})", float("nan"), "Samples that share it are not independent."))
    columns = [Column(0, "Term"), Column(1, "Share", ".1%"), Column(2, "Why")]
    blocks: list[Block] = [
        Code(advice.formula),
        Table("The terms", pd.DataFrame(rows), columns),
        Paragraph(f"The contrasts: {'; '.join(model.contrasts)}."),
    ]
    if model.inestimable:
        blocks.append(Paragraph(f"The design cannot tell these from its other terms: {'; '.join(model.inestimable)}."))
    how = (
        f"{spelling().function('tl.differential_genes')} tests every gene in this model, and shows what each decision "
        f"does to the list. {spelling().function('tl.handover')} writes the model as numbers, with scripts for limma "
        "and DESeq2."
    )
    return [Section("The formula", [*blocks, Paragraph(how, is_note=True)], "The model to test the genes with.")]
