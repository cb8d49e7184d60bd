"""The evaluation of a gene selection as its user gets it."""

from pymdr.report.selection.verdict import evaluation_caveats, evaluation_details, evaluation_headline
from pymdr.selection.result import SelectionEvaluation


class EvaluationReport(SelectionEvaluation):
    """A `SelectionEvaluation` that answers in words."""

    @property
    def caveats(self) -> list[str]:
        return evaluation_caveats(self)

    def verdict(self) -> list[str]:
        """The answer in plain words."""
        preparation = self.about.get("preparation", [])
        return [evaluation_headline(self), *preparation, *evaluation_details(self), *self.caveats]

    def __repr__(self) -> str:
        return "\n".join(self.verdict())
