"""The rows that a benchmark's units of work return, and the tables that they add up to."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import nan

import numpy as np
import pandas as pd

from pymdr.benchmark.candidates import Candidate, Parameters
from pymdr.benchmark.options import Dim
from pymdr.core import Array
from pymdr.reducers import all_parameters

NO_REDUCTION, MAJORITY, TRAINING_MEAN = "no_reduction", "majority", "training_mean"
BASELINES = (NO_REDUCTION, MAJORITY, TRAINING_MEAN)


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
