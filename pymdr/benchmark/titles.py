"""The names that readers see for methods, dimensions and parameters."""

from collections.abc import Mapping

import pandas as pd

from pymdr.benchmark.options import AUTO, Dim
from pymdr.benchmark.tables import MAJORITY, NO_REDUCTION, TRAINING_MEAN
from pymdr.reducers import all_methods

_BASELINES = {NO_REDUCTION: "No reduction", MAJORITY: "Majority class", TRAINING_MEAN: "The mean"}


def title_of(method: str) -> str:
    return all_methods()[method].title if method in all_methods() else _BASELINES.get(method, method)


def dim_title(dim: Dim) -> str:
    return {AUTO: "chosen dimension", "all": "all genes", "none": "no genes"}.get(str(dim), f"{dim}-D")


def place(dim: Dim) -> str:
    return "the chosen dimension" if dim == AUTO else dim_title(dim)


def cell_title(method: str, dim: Dim) -> str:
    return f"{title_of(method)} in {place(dim)}"


def score_title(score: float, is_accuracy: bool) -> str:
    return format(score, ".0%" if is_accuracy else "z.2f").replace("-", "−")


def describe_parameters(params: Mapping[str, float]) -> str:
    rounded = {name: float(f"{value:.3g}") for name, value in params.items() if not pd.isna(value)}
    return ", ".join(f"{name} = {value:g}" for name, value in sorted(rounded.items()))
