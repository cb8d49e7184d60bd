"""What a benchmark and a gene selection both ask of the model about their labels."""

from dataclasses import dataclass, replace

import pandas as pd

from pymdr.core import Array
from pymdr.design.adjustment import Adjustment, batch_removed_with
from pymdr.design.findings import design_findings
from pymdr.design.model import Independence, SampleModel
from pymdr.design.search import FittedModel, LabelTest
from pymdr.design.terms import Term
from pymdr.design.variables import Variable
from pymdr.findings import Finding, Kind, Status


@dataclass(frozen=True, eq=False)
class LabelDesign:
    """The labels that are scored, among the model's other terms."""

    fit: FittedModel
    labels: Variable  # without the classes that are too small to score

    @property
    def model(self) -> SampleModel:
        return self.fit.tester.model

    @property
    def independence(self) -> Independence:
        return self.model.independence(self.labels)

    def adjustment(self, rows: Array) -> Adjustment | None:
        return Adjustment.of(self.model, Term.of(self.labels), rows)

    def test(self) -> LabelTest:
        """The test that `explore` makes, without the classes that are not scored."""
        whole = self.model.label_term
        assert whole is not None
        is_scored = pd.Series(self.labels.is_known)
        return self.fit.test_labels(
            Term(tuple(replace(each, values=each.values.where(is_scored)) for each in whole.variables))
        )

    def findings(self, adjustment: Adjustment | None) -> list[Finding]:
        found = design_findings(self.model, self.labels.name, [term.name for term in self.fit.terms])
        found += [Finding(Kind.ADJUSTED, columns=adjustment.names)] if adjustment else []
        return found + [Finding(Kind.DIVIDED_REPEATS, Status.LOOK)] * self.independence.divides_units


def refuse_outside_correction(fit: FittedModel) -> None:
    """Raise an error if another tool's batch correction seems to have seen the labels."""
    labels = fit.tester.model.labels
    if batch := batch_removed_with(fit.tester, fit.tester.model.term(labels), fit.terms):
        raise ValueError(
            f"These data seem to come from a batch correction that had {labels!r} in its design, as limma's or "
            f"ComBat's can: beside those labels, {batch!r} explains far less than chance would. Even pure noise would "
            "then score well. Use such data for pictures only, and score the uncorrected values."
        )
