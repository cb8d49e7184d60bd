"""The result of an evaluation of gene selection."""

from dataclasses import dataclass, field
from typing import NotRequired

import numpy as np
import pandas as pd

from pymdr._support.options import make
from pymdr.design.search import LabelTest
from pymdr.findings import Finding
from pymdr.findings.inputs import InputDescription
from pymdr.scoring.uncertainty import LEVEL, Evidence
from pymdr.selection.rule import Rule

CLASSIFIERS = {"lattice": "Lattice", "svm_rbf": "Gaussian SVM", "svm_linear": "Linear SVM", "elm": "ELM"}
GENE_SETS = {"all": "All genes", "pca": "PCA selection", "f_test": "F-test"}
_SMALL_STUDY = 1 / 200  # the least p-value of about five against five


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
class SelectionEvaluation:
    """What `pymdr.tl.evaluate_selection` found. What it returns also has `verdict()`, and prints as those sentences.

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

    scores: pd.DataFrame
    about: EvaluationFacts
    notes: list[Finding] = field(default_factory=list)  # on the values, the design and the splits
    label_test: LabelTest | None = None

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
