"""Small arguments from R, and tables and results for it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from pymdr._support.wording import spelling
from pymdr.errors import OptionError
from pymdr.io.r.values import NA_REAL, RValue, ask_r, double_matrix, text
from pymdr.reducers.method import Fit

if TYPE_CHECKING:
    import pandas as pd

    from pymdr.viewer import Answering


def file_name(value: object, argument: str) -> str:
    if not isinstance(value, str) or not value:
        raise OptionError(argument, f"must be one file name; got {spelling().value(value)}.")
    return value


def as_r_embedding(fit: Fit, method: str, data: RValue, sample_names: RValue) -> RValue:
    """A matrix that knows what `autoplot` needs, as r_wrapper/R/embeddings.R has it."""
    value = double_matrix(fit.embedding, sample_names)
    value.attrs["method"] = text(method)
    if "variance_ratio" in fit.diagnostics and method == "pca":
        value.attrs["percentVar"] = RValue("double", 100 * fit.diagnostic("variance_ratio"))
    value.attrs["samples"] = ask_r("plain_columns", data, "obs")
    value.attrs["class"] = text(["pymdr_embedding", "matrix", "array"])
    return value


def _nan_as_na(table: RValue) -> RValue:
    for column in (column for column in table.data if column.type == "double"):
        column.data = np.where(np.isnan(column.data), NA_REAL, column.data)
    return table


def with_dim_as_text(table: "pd.DataFrame") -> "pd.DataFrame":
    """A benchmark's column `dim` may mix numbers and words, as no vector of R can."""
    return table.astype({"dim": str}) if "dim" in table and table["dim"].dtype == object else table


def as_r_table(table: "pd.DataFrame", *classes: str) -> RValue:
    from pymdr.r.api.annotated import r_value  # here for the start-up time

    value = _nan_as_na(r_value(with_dim_as_text(table)))
    value.attrs["class"] = text([*classes, "data.frame"])
    return value


def answer_fields(result: "Answering") -> dict[str, object]:
    return {"verdict": result.verdict(), "findings": result.findings}


def as_r_result(content: Mapping[str, object], *classes: str) -> RValue:
    from pymdr.r.api.annotated import r_value  # here for the start-up time

    value = r_value(content)
    for table in (item for item in value.data if "data.frame" in item.attr("class")):
        _nan_as_na(table)
    value.attrs["class"] = text([*classes, "pymdr_result"])
    return value
