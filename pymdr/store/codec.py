"""The one stored form of a result: a flat entry of `uns` that survives h5ad and R.

A result's arrays and tables are entries of their own, named by their place in it, as "scores" and "checks.scores" are.
So are its top-level numbers and words. The rest is JSON under "record", with what R or h5ad would lose of the parts.
"""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache
from hashlib import blake2b
from typing import TYPE_CHECKING, TypeVar, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pymdr.core import Array
from pymdr.findings import KINDS, Finding

if TYPE_CHECKING:
    from cattrs import Converter


_RECORD = "record"
_PART = "$part"

# An entry of `uns` as a user's file has it, whichever tool or format wrote it. Each reader checks what it takes.
Entry = Mapping

Result = TypeVar("Result")


def encode(result: object) -> dict[str, object]:
    """The entries for a dataclass, or for a mapping of its fields.

    Examples
    --------
    >>> from pymdr.design.hidden import HiddenFactors
    >>> stored = encode(HiddenFactors(np.ones((3, 1)), np.array([0.5]), np.zeros((3, 1))))
    >>> decode(HiddenFactors, {**stored, "shares": 0.5}).shares  # R makes a number of an array of one
    array([0.5])
    """
    parts: dict[str, object] = {}
    record = _record_of(result, (), parts)
    return {**parts, _RECORD: json.dumps(record, default=str)}


def decode(kind: type[Result], entry: Mapping) -> Result:
    record = json.loads(entry[_RECORD], object_hook=lambda part: restored(part, entry))
    return _converter().structure(record, kind)


def restored(part: dict, entry: Mapping) -> object:
    """The array or table that a part of the record stands for; any other part as it is."""
    return _restored_part(part, entry.get(part[_PART])) if _PART in part else part


def _record_of(value: object, place: tuple[str, ...], parts: dict[str, object]) -> object:
    """What JSON can hold of the value. The rest goes into `parts`."""
    name = ".".join(place)
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, np.ndarray):
        parts |= {name: value} if value.size else {}
        return {_PART: name, "shape": value.shape, "type": str(value.dtype)}
    if isinstance(value, pd.DataFrame | pd.Series):
        table, layout = _storable_table(value)
        parts |= {name: table} if table.size else {}
        return {_PART: name, **layout}
    if is_dataclass(value):
        names = [declared.name for declared in fields(value)] + (["kind"] if isinstance(value, Finding) else [])
        return {name: _record_of(getattr(value, name), (*place, name), parts) for name in names}
    if isinstance(value, Mapping):  # below the top, its keys may be users' names, which h5ad may not allow
        items = enumerate(value.items())
        return {key: _record_of(item, (*place, str(at) if place else key), parts) for at, (key, item) in items}
    if (isinstance(value, list | tuple) and value and not isinstance(value[0], str)) or isinstance(value, tuple):
        return [_record_of(item, (*place, str(at)), parts) for at, item in enumerate(value)]
    if len(place) == 1 and isinstance(value, int | float | str):
        parts[name] = value
    return value


def _storable_table(value: pd.DataFrame | pd.Series) -> tuple[pd.DataFrame, dict[str, object]]:
    """A table that h5ad takes, and what it takes to get the given one back."""
    table = pd.DataFrame(value)
    columns, mixed = {}, {}
    has_plain_names = table.columns.is_unique and all(str(name).isidentifier() and name != "_index" for name in table)
    for place, (name, column) in enumerate(table.items()):
        is_text = pd.api.types.infer_dtype(column, skipna=False) == "string" and not column.hasnans
        is_native = isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf"
        if not (is_text or is_native or column.dtype == "category"):
            column = column.astype(object).where(column.notna(), None)
            mixed[place], column = column.unique().tolist(), column.map(str)
        columns[name if has_plain_names else f"column_{place}"] = column.array
    layout = {
        "columns": table.columns.tolist() if isinstance(value, pd.DataFrame) else [value.name],
        "types": [str(dtype) if dtype.kind in "biuf" and isinstance(dtype, np.dtype) else "" for dtype in table.dtypes],
        "mixed": mixed,
        "n_rows": len(table),
        "index": None if pd.api.types.is_integer_dtype(table.index) else [table.index.name, table.index.tolist()],
        "is_series": isinstance(value, pd.Series),
    }
    return pd.DataFrame(columns, pd.RangeIndex(len(table)).astype(str).astype(object)), layout


def _restored_part(layout: dict, stored: object) -> Array | pd.DataFrame | pd.Series:
    if "shape" in layout:
        return np.asarray(stored if all(layout["shape"]) else [], dtype=layout["type"]).reshape(layout["shape"])
    columns = {}
    for place, dtype in enumerate(layout["types"]):
        column = cast(pd.DataFrame, stored).iloc[:, place] if layout["n_rows"] else pd.Series(dtype=object)
        if (values := layout["mixed"].get(str(place))) is not None:
            by_text = {str(value): value for value in values}
            columns[place] = pd.Series([by_text[text] for text in column], dtype=object)
        else:
            columns[place] = (column if column.dtype == "category" else column.astype(dtype or str)).array
    table = pd.DataFrame(columns, pd.RangeIndex(layout["n_rows"])).set_axis(layout["columns"], axis=1)
    if layout["index"]:
        table.index = pd.Index(layout["index"][1], dtype=object, name=layout["index"][0])
    return table.iloc[:, 0].rename(layout["columns"][0]) if layout["is_series"] else table


@cache
def _converter() -> "Converter":
    from cattrs import Converter  # here, for the start-up time

    converter = Converter(detailed_validation=False)
    as_they_are = (np.ndarray, pd.DataFrame, pd.Series, object, int | str, float)
    converter.register_structure_hook_func(lambda kind: kind in as_they_are, lambda value, _: value)
    converter.register_structure_hook_func(
        lambda kind: isinstance(kind, type) and issubclass(kind, Finding),
        lambda record, _: converter.structure_attrs_fromdict(record, KINDS[record["kind"]]),
    )
    return converter


def picture_digest(coordinates: ArrayLike) -> str:
    return blake2b(np.asarray(coordinates, dtype=float).tobytes(), digest_size=8).hexdigest()
