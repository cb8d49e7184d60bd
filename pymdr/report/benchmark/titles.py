"""The names that readers see for methods, dimensions and parameters."""

from collections.abc import Mapping

import pandas as pd

from pymdr.benchmark.options import AUTO, Dim
from pymdr.benchmark.tables import MAJORITY, NO_REDUCTION
from pymdr.reducers import all_methods

_BASELINES = {NO_REDUCTION: "No reduction", MAJORITY: "Majority class"}


def title_of(method: str) -> str:
    return all_methods()[method].title if method in all_methods() else _BASELINES.get(method, method)


def dim_title(dim: Dim) -> str:
    return {AUTO: "chosen dimension", "all": "all genes", "none": "no genes"}.get(str(dim), f"{dim}-D")


def describe_parameters(params: Mapping[str, float]) -> str:
    rounded = {name: float(f"{value:.3g}") for name, value in params.items() if not pd.isna(value)}
    return ", ".join(f"{name} = {value:g}" for name, value in sorted(rounded.items()))
