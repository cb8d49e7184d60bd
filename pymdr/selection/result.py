"""The result of an evaluation of gene selection."""

from dataclasses import dataclass, field
from typing import NotRequired

import numpy as np
import pandas as pd

from pymdr._support.options import make
from pymdr._support.wording import spelling
from pymdr.design.answers import difference_finding
from pymdr.design.search import LabelTest
from pymdr.findings import Check, Finding, PValue, Size, Status, Words, finding
from pymdr.findings.values import InputDescription
from pymdr.scoring.uncertainty import LEVEL, Evidence
from pymdr.selection.options import Rule
from pymdr.selection.training import CLASSIFIERS
from pymdr.viewer import (
    Column,
    Page,
    Reportable,
    Section,
    Table,
    cite,
)
from pymdr.viewer.page import ResultTable

GENE_SETS = {"all": "All genes", "pca": "PCA selection", "f_test": "F-test"}
_SMALL_STUDY = 1 / 200  # the least p-value of about five against five
CANDIDATES = "Take these genes as candidates, to be confirmed in new samples."

_COLUMNS = (
    Column("classifier", "Classifier"),
    Column("n_components", "Components", "d"),
    Column("pca", "Selected genes", ".0%"),
    Column("f_test", "F-test's genes", ".0%"),
    Column("all", "All genes", ".0%"),
)


class EvaluationFacts(InputDescription):
    """The input and the settings. Format 1 lacks what is not required."""

    labels: str
    selector: dict[str, object]  # the options of the `Rule`
    class_sizes: list[int]
    test_to_train: float
    splits: str
    classes: NotRequired[list[str]]
    balanced: NotRequired[bool]
    divides_repeats: NotRequired[bool]
    p_value: NotRequired[float]


@dataclass(frozen=True, eq=False, repr=False)
class SelectionEvaluation(Reportable):
    """What `pymdr.tl.evaluate_selection` found. Printing it gives the answer in words.

    Attributes
    ----------
    scores
        Test accuracy for each set of `genes` ("all", "pca" or "f_test"), classifier, number of components and split.
    about
        The input, the settings and the versions.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(12, 100, 20, shift=3)
    >>> result = pymdr.tl.evaluate_selection(adata, "class", dims=3, n_splits=1, n_jobs=1, progress=False)
    >>> result.by_split().columns.tolist()
    ['all', 'pca', 'f_test']
    """

    TABLES = (ResultTable("summary", file=None), ResultTable("scores"))

    scores: pd.DataFrame
    about: EvaluationFacts
    notes: list[Finding] = field(default_factory=list)  # on the values, the design and the splits
    label_test: LabelTest | None = None

    def found(self) -> list[Finding]:
        """The accuracies are averaged over the classifiers, since picking the best would flatter."""
        found, by_split, evidence = list(self.notes), self.by_split(), self.evidence
        if self.label_test is not None and self.p_value is not None:
            found.append(difference_finding(self.label_test, self.about.get("classes", ["", ""])))
        if by_split.empty:
            return [*found, NotEvaluated(lacks_components=True, status=Status.LOOK)]
        if self.beats_chance:
            found.append(Classifies(self.p_accuracy))
        else:
            found.append(DoesNotClassify() if self.finds_nothing else MayClassify())
        ours = by_split["pca"].to_numpy()
        found.append(Accuracy(ours.mean(), *evidence.interval(ours), evidence.chance))
        for rival in ("all", "f_test"):
            gains = ours - by_split[rival].to_numpy()
            p_value = min(2 * evidence.p_gain(gains * np.sign(gains.mean())), 1.0)
            found.append(RivalGenes(rival, by_split[rival].mean(), p_value, p_value < LEVEL, gains.mean()))
        return found

    def page(self) -> Page:
        return Page(
            title="pymdr: how well selected genes classify",
            answer=self.answer(),
            sections=[accuracy_section(self)],
            facts={"Evaluation": self.about["splits"]},
            methods=evaluation_methods(self),
        )

    @property
    def rule(self) -> Rule:
        return make(Rule, self.about["selector"])

    @property
    def _least_p(self) -> float:
        return self.label_test.effect.least_p if self.label_test else 0.0

    @property
    def evidence(self) -> Evidence:
        return Evidence(np.array(self.about["class_sizes"]), self.about["test_to_train"])

    def summary(self) -> pd.DataFrame:
        """Means over the splits, with the 95% interval of the balanced accuracy. The order is fixed, not a ranking."""
        cells = self.scores.groupby(["genes", "classifier", "n_components"], sort=False)
        table = cells[["n_genes", "accuracy", "balanced_accuracy"]].mean()
        intervals = [self.evidence.interval(cell.dropna().to_numpy()) for _, cell in cells["balanced_accuracy"]]
        table[["ci_low", "ci_high"]] = np.where(table[["accuracy"]].isna(), np.nan, intervals)
        return table.reset_index()

    def by_split(self) -> pd.DataFrame:
        """Splits by sets of genes: the balanced accuracy, averaged over classifiers and numbers of components."""
        cells = self.scores.pivot_table("balanced_accuracy", ["split", "classifier", "n_components"], "genes")
        return cells.reindex(columns=list(GENE_SETS)).dropna().groupby("split").mean()

    @property
    def p_accuracy(self) -> float:
        """Of the selected genes' accuracy against chance; 1 if repeats of a sample were on both sides of a split."""
        if self.about.get("divides_repeats"):
            return 1.0
        return self.evidence.p_above_chance(self.by_split()["pca"].to_numpy())

    @property
    def p_value(self) -> float | None:
        """Do the classes differ at all? The same test as the benchmark's. Results of pymdr 0.1 have none."""
        return self.about.get("p_value")

    @property
    def classes_differ(self) -> bool:
        return (self.p_accuracy if self.p_value is None else self.p_value) < LEVEL

    @property
    def beats_chance(self) -> bool:
        """Only asked where the classes differ, so that the two claims together hold the level."""
        return self.classes_differ and self.p_accuracy < LEVEL / 2  # as the interval's lower end

    @property
    def is_too_small(self) -> bool:
        """Whether no difference, however clear, could be significant with these samples."""
        return self._least_p >= LEVEL

    @property
    def is_promising(self) -> bool:
        """Whether the accuracy is high in a study so small that `p_value` cannot afford to count it."""
        return self._least_p > _SMALL_STUDY and self.p_accuracy < LEVEL / 2

    @property
    def finds_nothing(self) -> bool:
        if self.label_test and self.is_too_small:
            return not self.label_test.effect.apart
        return not self.classes_differ and not self.is_promising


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


@finding("classifies", Check.ACCURACY, is_answer=True)
class Classifies(Finding):
    p: PValue

    def words(self) -> Words:
        sentence = "Genes chosen this way classify new samples better than chance."
        return Words(sentence, advice="You can go on with these genes.")


@finding("may_classify", Check.ACCURACY, Status.LOOK, is_answer=True)
class MayClassify(Finding):
    def words(self) -> Words:
        return Words("It stays open whether genes chosen this way can classify new samples.", advice=CANDIDATES)


@finding("does_not_classify", Check.ACCURACY, Status.LOOK, is_answer=True)
class DoesNotClassify(Finding):
    def words(self) -> Words:
        sentence = "Genes chosen this way classify new samples no better than chance could explain."
        return Words(sentence, advice=CANDIDATES)


@finding("accuracy", Check.ACCURACY)
class Accuracy(Finding):
    mean: Size
    low: float
    high: float
    chance: float

    def words(self) -> Words:
        return Words(
            f"Balanced accuracy is {self.mean:.0%} (95% interval {self.low:.0%} to {self.high:.0%}); guessing gives "
            f"{self.chance:.0%}.",
            "That is the mean over the classifiers and numbers of components.",
        )


@finding("rival_genes", Check.DETAIL)
class RivalGenes(Finding):
    genes: str  # a key of `GENE_SETS`
    accuracy: Size
    p: PValue
    is_clear: bool
    gain: float  # of the selected genes

    def words(self) -> Words:
        who = "All genes" if self.genes == "all" else "As many genes chosen by the F-test"
        outcome = "clearly less" if self.gain > 0 else "clearly more"
        return Words(f"{who} give {self.accuracy:.0%}: {outcome if self.is_clear else 'no clear difference'}.")


@finding("not_evaluated", Check.ACCURACY, Status.NOT_CHECKED)
class NotEvaluated(Finding):
    lacks_components: bool = False

    def words(self) -> Words:
        if self.lacks_components:
            dims = spelling().option("dims")
            return Words(f"No accuracy was measured: the training samples have fewer components than {dims} asks for.")
        return Words(
            "How well they classify was not evaluated for these labels, genes, values, split and settings.",
            advice=f"Learn how well they classify with {spelling().function('tl.evaluate_selection')}.",
        )


@finding("unweighted", Check.DETAIL)
class Unweighted(Finding):
    def words(self) -> Words:
        return Words("The classifiers had no class weights, as in the paper, so they favour the largest class.")
