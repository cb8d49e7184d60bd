"""The rows that a benchmark's units of work return, the tables that they add up to, and its ranking."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import nan

import numpy as np
import pandas as pd

from pymdr.benchmark.candidates import Candidate, ChosenPicture, Parameters
from pymdr.benchmark.options import Dim
from pymdr.core import Array
from pymdr.reducers import all_parameters
from pymdr.scoring.uncertainty import LEVEL, Evidence, holm

NO_REDUCTION, MAJORITY, TRAINING_MEAN = "no_reduction", "majority", "training_mean"
BASELINES = (NO_REDUCTION, MAJORITY, TRAINING_MEAN)

_NEARLY_BEST = 0.05


@dataclass(frozen=True)
class ClassScore:
    """One method in one dimension, on the test part of one split."""

    method: str
    dim: Dim
    split: int
    accuracy: float = nan
    balanced_accuracy: float = nan
    n_components: float = nan
    params: Parameters = field(default_factory=dict)
    loo_accuracy: float = nan
    svm_C: float = nan
    svm_gamma: float = nan
    error: str = ""


@dataclass(frozen=True)
class RegressionScore:
    method: str
    dim: Dim
    split: int
    r2: float = nan
    mean_absolute_error: float = nan
    n_components: float = nan
    params: Parameters = field(default_factory=dict)
    loo_r2: float = nan
    ridge: float = nan
    gamma: float = nan
    error: str = ""


Score = ClassScore | RegressionScore


@dataclass(frozen=True)
class Prediction:
    """What one method in one dimension predicted for the test samples of one split."""

    method: str
    dim: Dim
    samples: Array
    predicted: Array


@dataclass(frozen=True)
class Failure:
    """Parameter values that gave too few usable axes."""

    method: str
    candidate: int
    params: Parameters
    from_dim: int
    reason: str


def failures_of(method: str, candidates: list[Candidate]) -> list[Failure]:
    return [
        Failure(method, index, candidate.params, candidate.embedding.shape[1] + 1, candidate.problem)
        for index, candidate in enumerate(candidates)
        if candidate.problem
    ]


def parameter_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in all_parameters() if name in table]


def table_of(rows: Iterable[object]) -> pd.DataFrame:
    """Dataclasses as a table, with a column for each parameter in the place of their `params`."""
    table = pd.DataFrame([vars(row) for row in rows])
    place = list(table).index("params")
    parameters = pd.DataFrame(table.pop("params").tolist(), index=table.index)
    parameters = parameters[parameter_columns(parameters)].astype(float)
    return pd.concat([table.iloc[:, :place], parameters, table.iloc[:, place:]], axis=1)


def scores_table(rows: Iterable[object], methods: list[str], dims: tuple[Dim, ...]) -> pd.DataFrame:
    table = table_of(rows).astype({"dim": object, "n_components": float, "error": str})
    position = {value: place for place, value in enumerate([*methods, *BASELINES, *dims, "all", "none"])}
    order = table.assign(method=table["method"].map(position), dim=table["dim"].map(position))
    return table.loc[order.sort_values(["method", "dim", "split"]).index].reset_index(drop=True)


def class_predictions(rows: list[Prediction], classes: list[str]) -> pd.DataFrame:
    """In how many splits each method and dimension took each sample for each class."""
    counts = _each_prediction(rows).groupby(["cell", "sample", "predicted"]).size().reset_index(name="n_splits")
    return _with_cells(counts.assign(predicted=pd.Categorical.from_codes(counts["predicted"], classes)), rows)


def mean_predictions(rows: list[Prediction]) -> pd.DataFrame:
    """The mean of each sample's predictions by each method and dimension, and their number."""
    by_sample = _each_prediction(rows).groupby(["cell", "sample"])["predicted"]
    return _with_cells(by_sample.agg(predicted="mean", n_splits="size").reset_index(), rows)


def _each_prediction(rows: list[Prediction]) -> pd.DataFrame:
    """A cell is a method in a dimension. It goes by the place of its first row, since numbers group fastest."""
    firsts: dict[tuple[str, Dim], int] = {}
    cells = [firsts.setdefault((row.method, row.dim), place) for place, row in enumerate(rows)]
    return pd.DataFrame(
        {
            "cell": np.repeat(cells, [len(row.samples) for row in rows]),
            "sample": np.concatenate([row.samples for row in rows]),
            "predicted": np.concatenate([row.predicted for row in rows]),
        }
    )


def _with_cells(table: pd.DataFrame, rows: list[Prediction]) -> pd.DataFrame:
    firsts = [rows[place] for place in table.pop("cell")]
    table.insert(0, "method", [row.method for row in firsts])
    table.insert(1, "dim", pd.Series([row.dim for row in firsts], dtype=object))
    return table


def failures_table(rows: list[Failure], n_splits: int) -> pd.DataFrame:
    """One row for each failed parameter value: its worst case, and in how many splits it failed."""
    table = table_of(rows) if rows else pd.DataFrame(columns=["method", "candidate", "from_dim", "reason"])
    table = table.astype({"method": str, "reason": str, "from_dim": int, "candidate": int})
    cell = ["method", "candidate"]
    table["n_splits"] = table.groupby(cell)["reason"].transform("size").clip(upper=n_splits).astype(int)
    table = table.sort_values("from_dim", kind="stable").drop_duplicates(cell).sort_values(cell)
    return table[["method", *parameter_columns(table), "from_dim", "n_splits", "reason"]].reset_index(drop=True)


Cell = tuple[str, Dim]  # a method in a dimension


def by_split(scores: pd.DataFrame, measure: str) -> dict[Cell, pd.Series]:
    """Each cell's scores, indexed by the splits in which it has one."""
    cells = scores.set_index("split").groupby(["method", "dim"], sort=False)[measure]
    return {cell: values.dropna() for cell, values in cells}


def summarise(
    scores: pd.DataFrame,
    measures: tuple[str, str],
    evidence: Evidence,
    null: pd.DataFrame,
    n_null_splits: int,
    pictures: list[ChosenPicture],
) -> pd.DataFrame:
    """One row for each method and dimension. The first of the `measures` is tested, and the second only averaged."""
    measure, second = measures
    parameters, values_of = parameter_columns(scores), by_split(scores, measure)
    drawn = {(picture.method, picture.dim): picture.params for picture in pictures}
    luckiest, rows = null.groupby("permutation")[measure].max().to_numpy(), []
    for (method, dim), cell in scores.groupby(["method", "dim"], sort=False):
        values = values_of[method, dim]
        row = {"method": method, "dim": dim, "error": cell["error"].max(), "n_splits": len(values)}
        if len(values):
            row[measure], row[second] = values.mean(), cell[second].mean()
            row["ci_low"], row["ci_high"] = evidence.interval(values.to_numpy())
            row["p_vs_chance"] = evidence.p_above_chance(values.to_numpy())
            if len(null) and method not in BASELINES:
                # Against the best row of each permutation, which adjusts for their number (Westfall and Young).
                observed = values[values.index < n_null_splits].mean()
                row["p_permutation"] = (1 + np.sum(~(luckiest < observed - 1e-12))) / (1 + len(luckiest))
            if method != "pca" and method not in BASELINES and ("pca", dim) in values_of:
                gains = (values - values_of["pca", dim]).dropna()
                if len(gains):
                    row["gain_over_pca"], row["p_vs_pca"] = gains.mean(), evidence.p_gain(gains.to_numpy())
            row["n_components"] = cell["n_components"].quantile(0.5, interpolation="lower")
            row.update(drawn.get((method, dim)) or _most_frequent(cell.loc[cell[measure].notna(), parameters]))
        rows.append(row)
    against_chance = ["p_vs_chance", "p_permutation"] if len(null) else ["p_vs_chance"]
    columns = ["method", "dim", measure, "ci_low", "ci_high", second, *against_chance, "gain_over_pca", "p_vs_pca"]
    table = pd.DataFrame(rows).reindex(columns=[*columns, "n_components", *parameters, "n_splits", "error"])
    for column in ("p_vs_chance", "p_vs_pca"):
        table[column] = holm(table[column].to_numpy(dtype=float))
    return table


def best_first(table: pd.DataFrame, falling: list[str], rising: list[str]) -> pd.DataFrame:
    ascending = [column in rising for column in (*falling, *rising)]
    order = table[falling + rising].round(12).sort_values(falling + rising, ascending=ascending, kind="stable").index
    return table.loc[order].reset_index(drop=True)


def plainest_of_the_best(rows: pd.DataFrame, measure: str) -> pd.Series:
    """Of scored rows in their ranking's order, the one to use: 2-D, and PCA, unless that costs much of the score."""
    best = rows.iloc[0]
    close = rows[rows[measure] >= best[measure] - _NEARLY_BEST]
    if best["p_vs_chance"] < LEVEL:
        close = close[close["p_vs_chance"] < LEVEL]
    lowest = close[close["n_components"] == close["n_components"].min()]
    return lowest.iloc[int((lowest["method"] == "pca").argmax())]


def _most_frequent(choices: pd.DataFrame) -> dict[str, float]:
    """The commonest combination. Of equally common values, as when σ follows each training part, the middle one."""
    values, rows = choices.to_numpy(dtype=float), np.ones(len(choices), dtype=bool)
    for column in values.T[~np.isnan(values).all(axis=0)]:
        distinct, counts = np.unique(column[rows], return_counts=True)
        commonest = distinct[counts == counts.max()]
        rows &= column == commonest[(len(commonest) - 1) // 2]
    return dict(zip(choices, values[rows][0], strict=True))
