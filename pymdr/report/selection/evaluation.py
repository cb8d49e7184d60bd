"""The evaluation of a gene selection as its user gets it."""

from pymdr.findings import Finding
from pymdr.selection.findings import evaluation_findings
from pymdr.selection.result import CLASSIFIERS, SelectionEvaluation
from pymdr.viewer import Column, Page, Reportable, Section, Table, cite

_COLUMNS = (
    Column("classifier", "Classifier"),
    Column("n_components", "Components", "d"),
    Column("pca", "Selected genes", ".0%"),
    Column("f_test", "F-test's genes", ".0%"),
    Column("all", "All genes", ".0%"),
)


class EvaluationReport(Reportable, SelectionEvaluation):
    """A `SelectionEvaluation` that answers in words."""

    def found(self) -> list[Finding]:
        return evaluation_findings(self)

    def page(self) -> Page:
        return Page(
            title="pymdr: how well selected genes classify",
            answer=self.answer(),
            sections=[accuracy_section(self)],
            facts={"Evaluation": self.about["splits"]},
            methods=evaluation_methods(self),
        )


def accuracy_section(result: SelectionEvaluation) -> Section:
    cells = result.summary().pivot(index=["classifier", "n_components"], columns="genes", values="balanced_accuracy")
    table = cells.dropna(how="all").reset_index()
    table["classifier"] = table["classifier"].map(CLASSIFIERS)
    return Section(
        "How well they classify",
        [Table("Balanced accuracy", table, _COLUMNS)],
        "Balanced accuracy on test samples. Scaling, selection and PCA were fitted again on each training part. The "
        "F-test takes as many genes as the selection did. A list with fewer genes than components gives all it has; a "
        "number of components that the training samples do not have is left out.",
    )


def evaluation_methods(result: SelectionEvaluation) -> str:
    return (
        f"The selection was evaluated on {result.about['splits']}, with scaling, selection and PCA repeated on each "
        f"training part. Linear and Gaussian support vector machines {cite('svm')}, an extreme learning machine "
        f"{cite('elm')} and a lattice network classified the test samples, and their balanced accuracies were "
        f"averaged. Intervals allow for the overlap of the splits {cite('nadeau_bengio')}."
    )
