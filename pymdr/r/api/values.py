"""Small arguments from R, and tables and results for it."""

from typing import Any

import numpy as np

from pymdr.io.r.values import NA_REAL, RValue, text


def file_name(value: Any, argument: str) -> str:
    if not isinstance(value, str) or not value:
        raise ValueError(f"{argument} must be one file name; got {value!r}.")
    return value


def dimensions(dims: Any) -> list[Any]:
    """c(2, 3, "auto") is text throughout."""
    return [
        int(dim) if isinstance(dim, str) and dim.isdecimal() else dim
        for dim in (dims if isinstance(dims, list) else [dims])
    ]


def _nan_as_na(table: RValue) -> RValue:
    for column in (column for column in table.data if column.type == "double"):
        column.data = np.where(np.isnan(column.data), NA_REAL, column.data)
    return table


def as_r_table(table: Any, *classes: str) -> RValue:
    from pymdr.r.api.annotated import r_value

    value = _nan_as_na(
        r_value(table.astype({"dim": str}) if "dim" in table and table["dim"].dtype == object else table)
    )
    value.attrs["class"] = text([*classes, "data.frame"])
    return value


def as_r_result(content: dict[str, Any], *classes: str) -> RValue:
    from pymdr.r.api.annotated import r_value

    value = r_value(content)
    for table in (item for item in value.data if "data.frame" in item.attr("class")):
        _nan_as_na(table)
    value.attrs["class"] = text([*classes, "pymdr_result"])
    return value
