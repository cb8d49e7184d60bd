"""A benchmark's numbers, with labels or without. `report.benchmark.results` adds the words and the page."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from pymdr.benchmark.about import About
from pymdr.benchmark.pictures import Picture
from pymdr.benchmark.summary import summarise
from pymdr.core import Array
from pymdr.scoring.difference import Difference
from pymdr.scoring.uncertainty import LEVEL, Evidence


@dataclass(eq=False, repr=False, kw_only=True)
class Result(ABC):
    """What both kinds of benchmark find.

    Attributes
    ----------
    failures
        The parameter values that gave no embedding from dimension `from_dim` on, with the reason.
    pictures
        Each method's 2-D and 3-D embedding.
    axis_genes
        The genes most correlated with each axis of each picture.
    samples
        The samples that took part: `name`, `row` in the data, `remoteness` and, with labels, `class` and `group`.
        If a class was too small to score, `label` holds all classes.
    about
        The input, the settings and the versions.
    changes
        For a stored result, what has changed in the data since it was made.
    """

    scores: pd.DataFrame
    failures: pd.DataFrame
    pictures: list[Picture]
    samples: pd.DataFrame
    about: About
    axis_genes: pd.DataFrame = field(default_factory=pd.DataFrame)
    changes: list[str] = field(default_factory=list)

    @abstractmethod
    def summary(self) -> pd.DataFrame:
        """One row for each method and `dim`, best first."""

    def picture(self, method: str, dim: int = 2) -> Picture:
        """A method's embedding in 2 or 3 dimensions, with its parameters."""
        for picture in self.pictures:
            if (picture.method, picture.dim) == (method, dim):
                return picture
        raise ValueError(f"This benchmark has no {dim}-D picture of {method!r}.")

    def embedding_table(self) -> pd.DataFrame:
        """The samples, with a column for each axis of each picture."""
        axes = {f"{p.method}_{p.dim}d_{axis + 1}": p.embedding[:, axis] for p in self.pictures for axis in range(p.dim)}
        return self.samples.drop(columns=["row", "group"], errors="ignore").join(pd.DataFrame(axes))


@dataclass(eq=False, repr=False, kw_only=True)
class BenchmarkResult(Result):
    """What `pymdr.tl.benchmark` found with labels.

    Attributes
    ----------
    scores
        One row for each method, `dim` and split: test accuracy, balanced accuracy, the chosen parameters,
        and `error` where the method failed. The baselines are the methods "no_reduction" and "majority".
    davies_bouldin
        The index for each method, split and dimension 2, 3, 5 and 10.
    permutations
        The mean balanced accuracy of each method and `dim` under each permutation of the labels.
    is_test
        Splits by samples: whether the sample was tested. Other labelled samples were trained on.
    """

    davies_bouldin: pd.DataFrame
    permutations: pd.DataFrame
    is_test: Array

    @property
    def evidence(self) -> Evidence:
        labelled = self.samples.dropna(subset="class")
        sizes = labelled.groupby("class", observed=True)["group"].nunique().to_numpy()
        n_test = self.is_test.sum(axis=1).mean()
        return Evidence(sizes, n_test / (len(labelled) - n_test))

    @property
    def difference(self) -> Difference | None:
        """The permutation test behind `p_value`. A result stored by pymdr 0.1 has none."""
        return Difference(**self.about["difference"]) if "difference" in self.about else None

    @property
    def p_value(self) -> float:
        """Do the classes differ at all? The headline follows this number."""
        return self._overall_p(self._ranking())

    @property
    def deciding_column(self) -> str:
        """The column of the summary that says which rows are above chance."""
        has_enough_shuffles = 1 / (1 + self.about["n_permutations"]) < LEVEL and len(self.permutations) > 0
        return "p_permutation" if has_enough_shuffles else "p_vs_chance"

    def summary(self) -> pd.DataFrame:
        """One row for each method and `dim`, by falling mean balanced accuracy.

        `ci_low` and `ci_high` are its corrected 95% interval. `p_vs_chance`, `p_vs_pca` and, after a permutation
        test, `p_permutation` are one-sided and adjusted for the number of rows. A picture can only separate classes
        that differ, so neither p-value against chance is ever below `p_value`. `davies_bouldin` and `n_components`
        are medians, and the parameters are the commonest choice, which in 2-D and 3-D is the picture's.
        """
        table = self._ranking()
        against_chance = table.columns.intersection(["p_vs_chance", "p_permutation"])
        table[against_chance] = table[against_chance].clip(lower=self._overall_p(table))
        return table

    def _ranking(self) -> pd.DataFrame:
        n_null_splits = self.about["permutation_splits"]
        table = summarise(
            self.scores, self.davies_bouldin, self.evidence, self.permutations, n_null_splits, self.pictures
        )
        if self.about.get("splits_divide_repeats"):  # a classifier that recognises a repeat proves nothing
            columns = table.columns.intersection(["p_vs_chance", "p_permutation", "p_vs_pca"])
            table[columns] = table[columns].clip(lower=1.0)
        return table

    def _overall_p(self, ranking: pd.DataFrame) -> float:
        p_accuracy = float(ranking[self.deciding_column].fillna(1.0).min())
        if self.difference is None:
            return p_accuracy
        if self.about["protocol"] == "paper":  # its accuracies have seen the test labels, so they are no evidence
            return self.difference.p_value
        return self.difference.with_accuracies(p_accuracy)


@dataclass(eq=False, repr=False, kw_only=True)
class QualityResult(Result):
    """What `pymdr.tl.benchmark` found without labels.

    Attributes
    ----------
    scores
        One row for each method and `dim`: the measures of `pymdr.metrics.quality`, and the chosen parameters.
    """

    def summary(self) -> pd.DataFrame:
        """`scores` by dimension and, within one, by falling area under the R_NX curve."""
        place = self.scores["dim"].map(self.about["dims"].index)
        return self.scores.iloc[np.lexsort((-self.scores["rnx_auc"], place))].reset_index(drop=True)
