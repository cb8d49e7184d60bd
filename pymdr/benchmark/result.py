"""What a benchmark found, with labels or without."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, NotRequired

import numpy as np
import pandas as pd

from pymdr.benchmark.candidates import ChosenPicture
from pymdr.benchmark.options import PICTURE_DIMS, Dim
from pymdr.benchmark.tables import BASELINES, NO_REDUCTION, Cell, best_first, by_split, plainest_of_the_best, summarise
from pymdr.benchmark.verdict import PaperProtocol, Subsample, labelled_findings, unlabelled_findings
from pymdr.core import Array
from pymdr.design.answers import TermAnswer
from pymdr.design.effects import Effect
from pymdr.design.search import LabelTest
from pymdr.exploration.checks import SampleChecks
from pymdr.findings import Finding
from pymdr.findings.values import Freshness, InputDescription
from pymdr.scoring.uncertainty import LEVEL, Evidence, RegressionEvidence, holm
from pymdr.viewer import Page, Reportable
from pymdr.viewer.page import ResultTable

MISSED_FROM = 0.9  # of the splits that tested the sample
_FEWEST_TESTS = 3


class About(InputDescription):
    """The input, the settings and the versions. A result stored by pymdr 0.1 lacks what is not required."""

    labels: str
    groups: str
    methods: list[str]
    dims: list[Dim]
    protocol: str
    n_splits: int
    n_permutations: int
    rng: int | str
    grid: dict[str, list[float]]
    select: dict[str, object] | None  # the selector's parameters

    # With labels.
    permutation_splits: NotRequired[int]
    splits_divide_repeats: NotRequired[bool]
    # Without.
    looks_like_noise: NotRequired[bool]


@dataclass(eq=False, repr=False, kw_only=True)
class Result(Reportable, ABC):
    """What every benchmark finds. Printing it gives the answer in words, and `report` writes the page.

    Attributes
    ----------
    failures
        The parameter values that gave no embedding from dimension `from_dim` on, with the reason.
    pictures
        Each method's 2-D and 3-D embedding.
    axis_genes
        The genes with the largest part in each axis of each picture.
    gene_values
        The values of those genes, as samples by genes, as far as a page can hold them.
    samples
        The samples that took part: `name`, `row` in the data and, with labels, `group` and `class` or
        `value`. If a class was too small to score, `label` holds all classes.
    checks
        The checks of `pymdr.tl.explore`, on all samples. A result stored by pymdr 0.1 has none.
    about
        The input, the settings and the versions.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(8, 200, 50, shift=3)
    >>> pymdr.tl.benchmark(adata, "class", "pca", n_splits=2, n_jobs=1, progress=False).verdict()[0]
    "'class' separates the samples: the classes case and control differ (p = 0.029)."
    """

    TABLES: ClassVar[tuple[ResultTable, ...]] = (
        ResultTable("summary", file="ranking"),
        ResultTable("scores"),
        ResultTable("embeddings", "embedding_table"),
        ResultTable("axis_genes"),
        ResultTable("flags", "_flags"),
        ResultTable("failures", file=None),
        ResultTable("samples", file=None),
        ResultTable("misplaced", "_misplaced", file=None),
    )

    scores: pd.DataFrame
    failures: pd.DataFrame
    pictures: list[ChosenPicture]
    samples: pd.DataFrame
    about: About
    axis_genes: pd.DataFrame = field(default_factory=pd.DataFrame)
    gene_values: pd.DataFrame = field(default_factory=pd.DataFrame)
    checks: SampleChecks | None = None
    notes: list[Finding] = field(default_factory=list)  # on the values and the design
    freshness: Freshness = field(default_factory=Freshness)

    @property
    def changes(self) -> list[str]:
        """For a stored result, what has changed in the data since it was made."""
        return list(self.freshness.changes)

    @property
    def flags(self) -> pd.DataFrame:
        """The samples that need a second look, as in `pymdr.tl.explore`: `sample`, `kind`, `reason` and `partner`."""
        if self.checks is None:
            raise ValueError("A result stored by pymdr 0.1 holds no checks of the samples. Run the benchmark again.")
        return self.checks.flags_table()

    def _flags(self) -> pd.DataFrame | None:
        return None if self.checks is None else self.flags

    def _misplaced(self) -> pd.DataFrame | None:
        has_picture = self.recommended is not None and self.recommended[1] in PICTURE_DIMS
        return self.misplaced().reset_index(drop=True) if has_picture else None

    def found(self) -> list[Finding]:
        return [*self.freshness.findings(), *self.caveats(), *(self.checks.side_findings() if self.checks else ())]

    def caveats(self) -> list[Finding]:
        """All that a reader must know before believing the scores."""
        n_used, n_all = len(self.samples), self.about["n_samples"]
        return [*self.notes, Subsample(n_used, n_all)] if n_used < n_all else list(self.notes)

    def page(self) -> Page:
        from pymdr.benchmark.page import benchmark_page  # here for the start-up time: it loads matplotlib

        return benchmark_page(self, self.answer())

    @abstractmethod
    def summary(self) -> pd.DataFrame:
        """One row for each method and `dim`, best first."""

    @property
    @abstractmethod
    def recommended(self) -> Cell | None:
        """The method and dimension that the report opens with, if any could be scored."""

    def picture(self, method: str, dim: int = 2) -> ChosenPicture:
        """A method's embedding in 2 or 3 dimensions, with its parameters."""
        for picture in self.pictures:
            if (picture.method, picture.dim) == (method, dim):
                return picture
        raise ValueError(f"This benchmark has no {dim}-D picture of {method!r}.")

    def misplaced(self, method: str | None = None, dim: int = 2) -> pd.DataFrame:
        """The samples that a picture draws among the wrong neighbours, worst first; by default the recommended one.

        Their `quality` is under a quarter of that of the picture's median sample.
        """
        method, size = self.cell(method, dim)
        picture = self.picture(method, size if isinstance(size, int) else dim)
        table = self.samples[["name"]].assign(quality=picture.sample_quality)
        return table[picture.is_misplaced].sort_values("quality", kind="stable")

    def cell(self, method: str | None = None, dim: Dim = 2) -> Cell:
        """The method and dimension that are meant: without a method, the recommended ones."""
        if method is not None:
            return method, "all" if method == NO_REDUCTION else dim
        if self.recommended is None:
            raise ValueError("No method of this benchmark could be scored.")
        return self.recommended

    def embedding_table(self) -> pd.DataFrame:
        """The samples, with a column for each axis of each picture."""
        axes = {f"{p.method}_{p.dim}d_{axis + 1}": p.embedding[:, axis] for p in self.pictures for axis in range(p.dim)}
        return self.samples.drop(columns=["row", "group"], errors="ignore").join(pd.DataFrame(axes))


@dataclass(eq=False, repr=False, kw_only=True)
class LabelledResult(Result, ABC):
    """What a benchmark with labels finds, be they classes or a measurement.

    Attributes
    ----------
    predictions
        What each method and `dim` predicted for each `sample` (a row of `samples`) when it was tested, and in how many
        splits. Of a measurement it is the mean. A result stored by pymdr 0.1 has none.
    permutations
        The mean score of each method and `dim` under each permutation of the labels.
    is_test
        Splits by samples: whether the sample was tested. Other labelled samples were trained on.
    """

    TABLES = (*Result.TABLES, ResultTable("predictions", "_named_predictions"), ResultTable("permutations", file=None))
    MEASURE: ClassVar[str]  # the column of `scores` that decides the ranking

    permutations: pd.DataFrame
    is_test: Array
    predictions: pd.DataFrame = field(default_factory=pd.DataFrame)
    label_test: LabelTest | None = None

    @property
    @abstractmethod
    def evidence(self) -> Evidence: ...

    @abstractmethod
    def _rank(self) -> pd.DataFrame: ...

    def found(self) -> list[Finding]:
        return [*super().found(), *labelled_findings(self)]

    def caveats(self) -> list[Finding]:
        return [PaperProtocol(), *super().caveats()] if self.about["protocol"] == "paper" else super().caveats()

    @property
    def has_classes(self) -> bool:
        return "class" in self.samples

    @property
    def levels(self) -> list[str]:
        return self.samples["class"].cat.categories.astype(str).tolist() if self.has_classes else []

    def always_missed(self) -> pd.DataFrame | None:
        """The `missed` samples of the recommended picture, if there are classes and predictions."""
        return None

    @property
    def difference(self) -> Effect | None:
        """The permutation test behind `p_value`. A result stored by pymdr 0.1 has none."""
        return self.label_test.effect if self.label_test else None

    @property
    def p_value(self) -> float:
        """Do the classes differ at all, or the genes follow the measurement? The headline follows this number."""
        if self.difference is None:
            return float(self._ranking[self.deciding_column].fillna(1.0).min())
        return 1.0 if np.isnan(self.difference.p_value) else self.difference.p_value

    @property
    def deciding_column(self) -> str:
        """The column of the summary that says which rows are above chance."""
        has_enough_shuffles = 1 / (1 + self.about["n_permutations"]) < LEVEL and len(self.permutations) > 0
        return "p_permutation" if has_enough_shuffles else "p_vs_chance"

    def summary(self) -> pd.DataFrame:
        """One row for each method and `dim`, by falling mean balanced accuracy, or R².

        `ci_low` and `ci_high` are its corrected 95% interval. `p_vs_chance`, `p_vs_pca` and, after a permutation
        test, `p_permutation` are one-sided and adjusted for the number of rows. A picture can only separate classes
        that differ, so neither p-value against chance is ever below `p_value`. `davies_bouldin` and `n_components`
        are medians, and the parameters are the commonest choice, which in 2-D and 3-D is the picture's.
        """
        table = self._ranking.copy()
        against_chance = table.columns.intersection(["p_vs_chance", "p_permutation"])
        table[against_chance] = table[against_chance].clip(lower=self.p_value)
        return table

    @cached_property
    def recommended(self) -> Cell | None:
        """The picture to use: the plainest of those within 5 points of the best, 2-D before 3-D and PCA first."""
        summary = self.summary()
        scored = summary[~summary["method"].isin(BASELINES)].dropna(subset=self.MEASURE)
        if scored.empty:
            return None
        is_picture = scored["dim"].isin(PICTURE_DIMS)
        row = plainest_of_the_best(scored[is_picture] if is_picture.any() else scored, self.MEASURE)
        return row["method"], row["dim"]

    def p_vs_rivals(self, method: str, dim: Dim) -> pd.Series:
        """For each other method in this dimension, the adjusted p-value of `method` scoring higher."""
        cells, evidence = by_split(self.scores, self.MEASURE), self.evidence
        gains = {
            rival: (cells[method, dim] - values).dropna().to_numpy()
            for (rival, size), values in cells.items()
            if size == dim and rival != method and len(values)
        }
        p_values = np.array([evidence.p_gain(gain) if len(gain) else 1.0 for gain in gains.values()])
        return pd.Series(1.0 if self.about.get("splits_divide_repeats") else holm(p_values), list(gains), float)

    @cached_property
    def _ranking(self) -> pd.DataFrame:
        table = self._rank()
        if self.about.get("splits_divide_repeats"):  # a learner that recognises a repeat proves nothing
            columns = table.columns.intersection(["p_vs_chance", "p_permutation", "p_vs_pca"])
            table[columns] = table[columns].clip(lower=1.0)
        return table

    def _named_predictions(self) -> pd.DataFrame | None:
        if self.predictions.empty:
            return None
        return self.predictions.assign(sample=self.samples["name"].to_numpy()[self.predictions["sample"]])

    @property
    def _has_predictions(self) -> bool:
        return self.recommended is not None and not self.predictions.empty

    def _summarised(self, second_measure: str) -> pd.DataFrame:
        measures, n_null_splits = (self.MEASURE, second_measure), self.about["permutation_splits"]
        return summarise(self.scores, measures, self.evidence, self.permutations, n_null_splits, self.pictures)

    def _test_to_train(self, n_labelled: int) -> float:
        n_test = self.is_test.sum(axis=1).mean()
        return n_test / (n_labelled - n_test)

    def _predicted_by(self, method: str | None, dim: Dim) -> pd.DataFrame:
        if self.predictions.empty:
            raise ValueError("A result stored by pymdr 0.1 holds no predictions. Run the benchmark again.")
        method, dim = self.cell(method, dim)
        rows = self.predictions[(self.predictions["method"] == method) & (self.predictions["dim"] == dim)]
        if rows.empty:
            raise ValueError(f"This benchmark has no scores of {method!r} in the dimension {dim!r}.")
        return rows


@dataclass(eq=False, repr=False, kw_only=True)
class BenchmarkResult(LabelledResult):
    """What `pymdr.tl.benchmark` found with classes.

    Attributes
    ----------
    scores
        One row for each method, `dim` and split: test accuracy, balanced accuracy, the chosen parameters,
        and `error` where the method failed. The baselines are the methods "no_reduction" and "majority".
    davies_bouldin
        The index for each method, split and dimension 2, 3, 5 and 10.
    """

    TABLES = (
        *LabelledResult.TABLES,
        ResultTable("davies_bouldin", file=None),
        ResultTable("confusion", "_confusion", header_prefix="taken for "),
        ResultTable("missed", "always_missed", file=None),
    )
    MEASURE = "balanced_accuracy"

    davies_bouldin: pd.DataFrame

    @property
    def evidence(self) -> Evidence:
        labelled = self.samples.dropna(subset="class")
        sizes = labelled.groupby("class", observed=True)["group"].nunique().to_numpy()
        return Evidence(sizes, self._test_to_train(len(labelled)))

    def confusion(self, method: str | None = None, dim: Dim = 2) -> pd.DataFrame:
        """For each true class (a row), the share of its tests that went to each class; by default in the recommended
        picture.
        """
        rows, classes = self._predicted_by(method, dim), self.samples["class"].cat
        counts = np.zeros((len(classes.categories),) * 2)
        predicted = classes.categories.get_indexer(rows["predicted"])
        np.add.at(counts, (classes.codes.to_numpy()[rows["sample"]], predicted), rows["n_splits"])
        names = pd.Index(classes.categories, name="class")
        return pd.DataFrame(counts / counts.sum(axis=1, keepdims=True), names, names.rename("predicted"))

    def missed(self, method: str | None = None, dim: Dim = 2) -> pd.DataFrame:
        """The samples that were put in a wrong class in at least 90% of three or more tests; by default in the
        recommended picture.

        `missed` is that share, and `missed_without_reduction` the same for the classifier on all genes.
        """
        table = self._misses(self._predicted_by(method, dim))
        table["missed_without_reduction"] = self._misses(self._predicted_by(NO_REDUCTION, "all"))["missed"]
        return table[(table["missed"] >= MISSED_FROM) & (table["n_tests"] >= _FEWEST_TESTS)]

    def _confusion(self) -> pd.DataFrame | None:
        return self.confusion() if self._has_predictions else None

    def always_missed(self) -> pd.DataFrame | None:
        return self.missed().reset_index(drop=True) if self._has_predictions else None

    def _misses(self, rows: pd.DataFrame) -> pd.DataFrame:
        true = self.samples["class"].astype(object).to_numpy()[rows["sample"]]
        wrong = rows[rows["predicted"].astype(object).to_numpy() != true].sort_values("n_splits", kind="stable")
        table = self.samples[["name", "class"]].assign(
            taken_for=wrong.groupby("sample")["predicted"].last(),
            n_tests=rows.groupby("sample")["n_splits"].sum().reindex(self.samples.index, fill_value=0),
        )
        n_wrong = wrong.groupby("sample")["n_splits"].sum().reindex(table.index, fill_value=0)
        return table.assign(missed=n_wrong / table["n_tests"])

    def _rank(self) -> pd.DataFrame:
        table = self._summarised("accuracy")
        cells = list(zip(table["method"], table["dim"], strict=True))
        accuracies = self.scores.groupby(["method", "dim"], sort=False)["accuracy"].median().to_dict()
        indices = self.davies_bouldin.groupby(["method", "dim"])["davies_bouldin"]
        median_index = indices.quantile(0.5, interpolation="lower").to_dict()
        table.insert(list(table).index("accuracy") + 1, "median_accuracy", [accuracies[cell] for cell in cells])
        medians = [median_index.get(cell, np.nan) for cell in cells]
        table.insert(list(table).index("n_components"), "davies_bouldin", medians)
        # Of equal scores, the fewest dimensions come first: they are the easiest to look at.
        return best_first(table, [self.MEASURE, "accuracy"], ["n_components", "davies_bouldin"])


@dataclass(eq=False, repr=False, kw_only=True)
class RegressionResult(LabelledResult):
    """What `pymdr.tl.benchmark` found with a continuous label.

    Attributes
    ----------
    scores
        One row for each method, `dim` and split: `r2` and `mean_absolute_error` on the test samples, the chosen
        parameters, and `error` where the method failed. The baselines are "no_reduction" and "training_mean".
    """

    TABLES = (*LabelledResult.TABLES, ResultTable("predicted", "_predicted", file=None))
    MEASURE = "r2"

    @property
    def evidence(self) -> Evidence:
        labelled = self.samples.dropna(subset="value")
        return RegressionEvidence(np.array([labelled["group"].nunique()]), self._test_to_train(len(labelled)))

    def predicted(self, method: str | None = None, dim: Dim = 2) -> pd.DataFrame:
        """Each tested sample's `value`, and the mean of its predictions; by default from the recommended picture."""
        rows = self._predicted_by(method, dim).set_index("sample").rename_axis(None)
        return self.samples[["name", "value"]].join(rows["predicted"], how="inner")

    def _predicted(self) -> pd.DataFrame | None:
        return self.predicted().reset_index(drop=True) if self._has_predictions else None

    def _rank(self) -> pd.DataFrame:
        return best_first(self._summarised("mean_absolute_error"), [self.MEASURE], ["n_components"])


@dataclass(eq=False, repr=False, kw_only=True)
class QualityResult(Result):
    """What `pymdr.tl.benchmark` found without labels, or with too few independent samples to split.

    Attributes
    ----------
    scores
        One row for each method and `dim`: the measures of `pymdr.metrics.quality`, and the chosen parameters.
    """

    def found(self) -> list[Finding]:
        return [*super().found(), *unlabelled_findings(self)]

    def summary(self) -> pd.DataFrame:
        """`scores` by dimension and, within one, by falling area under the R_NX curve."""
        place = self.scores["dim"].map(self.about["dims"].index)
        return self.scores.iloc[np.lexsort((-self.scores["rnx_auc"], place))].reset_index(drop=True)

    @cached_property
    def recommended(self) -> Cell | None:
        """The most faithful picture in the first of the dimensions that were asked for."""
        scored = self.summary().dropna(subset="rnx_auc")
        return None if scored.empty else (scored["method"].iloc[0], scored["dim"].iloc[0])

    @property
    def has_faithful_picture(self) -> bool:
        """Whether the recommended embedding can be drawn, and the data have something to show."""
        is_picture = self.recommended is not None and self.recommended[1] in PICTURE_DIMS
        return is_picture and not self.about.get("looks_like_noise")

    @property
    def p_value(self) -> float:
        """Of the labels, if there are some with too few independent samples for a split. Otherwise NaN."""
        return next((note.p for note in self.notes if isinstance(note, TermAnswer)), np.nan)
