"""Plain R values as the arrays, tables and dicts that an AnnData holds."""

import warnings
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from pymdr.core import Array
from pymdr.io.r.values import NA_INTEGER, SECONDS_PER, Hint, Hints, Place, RValue, times_to_text

NA_LEVEL = "<NA>"
_NA_INTEGER64 = np.iinfo(np.int64).min

Vector: TypeAlias = "Array | pd.api.extensions.ExtensionArray"


def to_python(value: RValue, path: Place, hints: Hints) -> object:
    """Any value. A vector of length 1 is a scalar."""
    if value.type in ("NULL", "other"):
        return None
    if "pymdr_sparse" in value.attr("class") or (len(value.attr("dim")) > 1 and value.type != "list"):
        return to_matrix(value, path, hints)
    if "data.frame" in value.attr("class"):
        return to_table(value, path, hints)
    if value.type == "list":
        return _to_dict(value, path, hints)
    _learn_attributes(value, path, hints, ("levels",))
    array, kind = _to_vector(value, path, hints), hints.get(path).get("kind")
    if kind == "list":
        return array.tolist()
    if not isinstance(array, np.ndarray) or len(array) != 1 or kind == "array":
        return array
    return array[0] if array.dtype.kind == "c" or array.dtype == np.uint8 else array.item()  # as anndata can write it


def to_matrix(value: RValue, path: Place, hints: Hints, is_assay: bool = False) -> "Vector | sparse.spmatrix":
    """A matrix or array. An assay is transposed, at no cost, and its names are the container's business."""
    hint = hints.get(path)
    carried = ("levels", "dim", "names")
    _learn_attributes(value, path, hints, (*carried, "dimnames") if is_assay else carried)
    if "pymdr_sparse" in value.attr("class"):
        parts = value.fields()
        entries = _to_vector(parts["x"], path, hints, nullable=False)
        matrix = sparse.csc_matrix((entries, parts["i"].data, parts["p"].data), parts["dim"].simple(), copy=True)
    else:
        entries = _to_vector(value, path, hints, nullable=False)
        if not isinstance(entries, np.ndarray):  # a factor, or text with NA: flat, with its shape as a hint
            hints.learn(path, dim=[int(size) for size in value.attr("dim")])
            return entries
        matrix = entries.reshape(value.attr("dim"), order="F")
    matrix = matrix.T if is_assay else matrix
    if "storage" in hint:
        storage = hint["storage"]
        return sparse.coo_array(matrix).toarray() if storage == "dense" else _SPARSE_CLASSES[storage](matrix)
    return matrix


_SPARSE_CLASSES = {
    kind.__name__: kind for kind in (sparse.csr_matrix, sparse.csc_matrix, sparse.csr_array, sparse.csc_array)
}


def to_table(value: RValue, path: Place, hints: Hints) -> pd.DataFrame:
    _learn_attributes(value, path, hints, ("names", "row.names"), usual_class="data.frame")
    hint, row_names, columns = hints.get(path), value.attrs["row.names"], {}
    for key, column in _keyed(value, path, hints, keeps_order=True).items():
        if column.type in ("list", "other", "NULL", "complex") or "dim" in column.attrs:
            hints.lose((*path, key), "a column that is no plain vector")
            continue
        _learn_attributes(column, (*path, key), hints, ("levels",))
        vector = _to_vector(column, (*path, key), hints)
        columns[key] = pd.Series(vector, dtype=vector.dtype, copy=True)
    index = row_names.data
    if row_names.type != "character":
        is_automatic = np.array_equal(index, np.arange(1, len(index) + 1))
        index = (index - is_automatic).astype(str)
        hints.learn_abroad(path, row_names="automatic" if is_automatic else "integer")
    table = pd.DataFrame(columns, index=pd.RangeIndex(len(index)))
    if "records" in hint:
        records = table.to_records(index=False)
        return records.astype([(name, np.result_type(*_field_dtypes(table[name], hint, name))) for name in table])
    names = pd.Index(_cast(np.asarray(index, object), hint.get("index_dtype")), name=hint.get("index_name"))
    return table.set_axis(names if len(names) else names.astype(object))


def _field_dtypes(column: pd.Series, hint: Hint, name: str) -> list[np.dtype]:
    """Fixed-width text stays so, but wide enough."""
    before = np.dtype(hint["records"].get(name, object))
    return [before, column.to_numpy().astype(str).dtype] if before.kind == "U" else [column.to_numpy().dtype]


def _to_dict(value: RValue, path: Place, hints: Hints) -> dict[str, object] | list[object]:
    _learn_attributes(value, path, hints, ("names",))
    if hints.get(path).get("kind") == "list":
        return [to_python(item, (*path, str(place)), hints) for place, item in enumerate(value.data)]
    return {key: to_python(item, (*path, key), hints) for key, item in _keyed(value, path, hints).items()}


def _keyed(value: RValue, path: Place, hints: Hints, keeps_order: bool = False) -> dict[str, RValue]:
    """A list's entries under unique keys. R allows names to be missing, empty or repeated."""
    names, keyed = value.attr("names") or [None] * len(value.data), {}
    for place, (name, item) in enumerate(zip(names, value.data, strict=True), 1):
        key = name or str(place)
        while key in keyed or (key != name and key in names):
            key += f"_{place}"
        keyed[key] = item
    if list(keyed) != names:
        hints.learn(path, keys=list(keyed), names=names if "names" in value.attrs else None)
    elif not keeps_order and names != sorted(names):  # HDF5 sorts keys
        hints.learn_abroad(path, keys=names, names=names)
    return keyed


def _learn_attributes(
    value: RValue, path: Place, hints: Hints, carried: tuple[str, ...], usual_class: str = ""
) -> None:
    extra = {name: attr for name, attr in value.attrs.items() if name not in carried}
    if set(value.attr("class")) <= {usual_class, "factor", "ordered", "pymdr_sparse"}:
        extra.pop("class", None)
    if extra and not hints.get(path).get("dtype", "").startswith(("datetime", "timedelta")):
        hints.learn(path, attrs={name: attr.to_json() for name, attr in extra.items()})


def _to_vector(value: RValue, path: Place, hints: Hints, nullable: bool = True) -> Vector:
    hint, classes, data = hints.get(path), value.attr("class"), value.data
    if "levels" in value.attrs:
        levels = [NA_LEVEL if level is None else level for level in value.attr("levels")]
        if None in value.attr("levels"):
            hints.learn(path, has_na_level=True)
        categories = _cast(np.array(levels, object), hint.get("categories_dtype"))
        return pd.Categorical.from_codes(np.where(data == NA_INTEGER, 0, data) - 1, categories, "ordered" in classes)

    dtype, r_type = hint.get("dtype"), None
    if dtype and dtype.startswith(("datetime", "timedelta")) and value.type == "double":
        times = pd.to_timedelta(data, unit="s").round("us")
        if dtype.startswith("datetime"):
            times = (pd.Timestamp(0, tz="UTC") + times).tz_convert(
                getattr(pd.api.types.pandas_dtype(dtype), "tz", None)
            )
        return times.astype(dtype).array
    time_class = next((name for name in SECONDS_PER if name in classes), None)
    if time_class:
        hints.learn(path, time=time_class, type=value.type)
        data = times_to_text(np.where(data == NA_INTEGER, np.nan, data.astype(float)), time_class)
    elif "integer64" in classes:
        data = data.view(np.int64)
        data = pd.arrays.IntegerArray(data, data == _NA_INTEGER64) if (data == _NA_INTEGER64).any() else data
        r_type = "integer64"
    elif value.type in ("logical", "integer"):
        missing, numbers = data == NA_INTEGER, data != 0 if value.type == "logical" else data
        if not missing.any():
            data = numbers
        elif nullable:
            data = (pd.arrays.BooleanArray if value.type == "logical" else pd.arrays.IntegerArray)(numbers, missing)
        else:
            data, r_type = np.where(missing, np.nan, numbers), value.type
    elif value.type == "raw":
        r_type = "raw"

    restored = _cast(data, dtype)
    if dtype and restored.dtype == dtype:
        return restored
    if data.dtype == object:
        # anndata stores text with gaps only as a categorical, and turns other text into one when it writes.
        has_gaps = pd.isna(data).any()
        (hints.learn if has_gaps else hints.learn_abroad)(path, is_text=True)
        return pd.Categorical(data) if has_gaps else data
    if r_type:
        hints.learn(path, type=r_type)
    return data


def _cast(values: Vector, dtype: str | None) -> Vector:
    """The values in their former dtype, unless that would change one of them."""
    if dtype is None or values.dtype == dtype:
        return values
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            target, source = pd.api.types.pandas_dtype(dtype), values
            if values.dtype == object and target.kind in "iub":  # digits, which a float would round
                parse = {"True": True, "False": False}.__getitem__ if target.kind == "b" else int
                source = np.array([None if item is None else parse(item) for item in values], object)
            cast = np.asarray(source).astype(target) if isinstance(target, np.dtype) else pd.array(source, target)
            if values.dtype == object or pd.Series(cast).astype(values.dtype).equals(pd.Series(values)):
                return cast
    except (ValueError, TypeError, OverflowError, KeyError):
        pass
    return values
