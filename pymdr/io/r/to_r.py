"""The arrays, tables and dicts of an AnnData as plain R values."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import pandas as pd
from scipy import sparse

from pymdr.core import Array
from pymdr.io.r.to_python import NA_LEVEL, Vector
from pymdr.io.r.values import NA_INTEGER, NULL, Hints, Place, RValue, named_list, text, text_to_times

_EXACT_IN_DOUBLE = 2**53


def to_r(value: object, path: Place, hints: Hints) -> RValue:
    if value is None:
        return NULL
    if isinstance(value, Mapping):
        entries = {str(key): to_r(item, (*path, str(key)), hints) for key, item in value.items()}
        return _with_attributes(_named(entries, path, hints, reorder=True), path, hints)
    if isinstance(value, pd.DataFrame):
        return table_to_r(value, path, hints)
    if isinstance(value, np.ndarray) and value.dtype.names and value.ndim == 1:
        hints.learn(path, records={name: value.dtype[name].str for name in value.dtype.names})
        return table_to_r(pd.DataFrame(value), path, hints)
    if isinstance(value, list | tuple):
        hints.learn(path, kind="list")
        if len({type(item) for item in value}) != 1 or not np.isscalar(value[0]):
            return RValue("list", [to_r(item, (*path, str(place)), hints) for place, item in enumerate(value)])
        vector = np.array(value)
    elif np.isscalar(value):
        vector = np.array([value])
        if vector.dtype == np.int64 and abs(vector[0]) < 2**31 - 1:
            vector = vector.astype(np.int32)
    elif sparse.issparse(value) or getattr(value, "ndim", 0) > 1:
        return matrix_to_r(value, path, hints)
    elif isinstance(value, np.ndarray | pd.api.extensions.ExtensionArray | pd.Series | pd.Index):
        vector = value
        if isinstance(vector, np.ndarray) and vector.ndim == 0:
            return to_r(vector.item(), path, hints)
        if len(vector) == 1 and isinstance(vector, np.ndarray):
            hints.learn(path, kind="array")
    else:
        hints.lose(path, f"a {type(value).__name__}")
        return NULL
    return _with_attributes(_vector(vector, path, hints), path, hints)


def matrix_to_r(
    matrix: "Array | sparse.spmatrix", path: Place, hints: Hints, is_assay: bool = False, store: str = ""
) -> RValue:
    """A matrix or array; `store` forces "dense" or "sparse". An assay is transposed."""
    storage = type(matrix).__name__ if sparse.issparse(matrix) else "dense"
    as_sparse = store == "sparse" or (storage != "dense" and store != "dense")
    if storage != (("csr_matrix" if is_assay else "csc_matrix") if as_sparse else "dense"):
        hints.learn(path, storage=storage if storage[:3] in ("csr", "csc", "den") else "csr_matrix")
    matrix = matrix if sparse.issparse(matrix) else np.asarray(matrix)
    matrix = matrix.T if is_assay else matrix
    shape = RValue("integer", matrix.shape)
    if not as_sparse:
        dense = matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
        value = _vector(dense.ravel(order="F"), path, hints, in_matrix=True)
        value.attrs["dim"] = shape
        return _with_attributes(value, path, hints)
    matrix = sparse.csc_matrix(matrix, copy=True)
    matrix.sum_duplicates()  # sorts the indices too, as R requires
    if matrix.nnz >= 2**31:
        raise ValueError(f"{'$'.join(path)} has {matrix.nnz:,} entries; a sparse matrix of R holds fewer than 2^31.")
    entries = _vector(matrix.data, path, hints, in_matrix=True)
    if entries.type == "integer":  # R's sparse matrices hold doubles
        hints.learn(path, dtype=str(matrix.dtype))
    parts = {"x": entries, "i": RValue("integer", matrix.indices), "p": RValue("integer", matrix.indptr), "dim": shape}
    return _with_attributes(named_list(parts, **{"class": text("pymdr_sparse")}), path, hints)


def table_to_r(table: pd.DataFrame, path: Place, hints: Hints) -> RValue:
    columns = {
        str(name): _with_attributes(_vector(column, (*path, str(name)), hints), (*path, str(name)), hints)
        for name, column in table.items()
    }
    if len(columns) < table.shape[1]:
        hints.lose(path, "all but the last of the columns with one name")
    index, former = table.index, hints.get(path).get("row_names")
    if index.name is not None:
        hints.learn(path, index_name=str(index.name))
    if index.dtype.kind in "iuf":
        hints.learn(path, index_dtype=str(index.dtype))
    row_names = text(index)
    if list(row_names.data) == [str(row) for row in range(len(index))] and former != "integer":
        row_names = RValue("integer", np.arange(1, len(index) + 1))
    elif former and all(name.isdecimal() for name in row_names.data):
        row_names = RValue("integer", row_names.data.astype(int) + (former == "automatic"))
    value = _named(columns, path, hints, reorder=False)
    value.attrs = {"names": text([]), **value.attrs, "row.names": row_names, "class": text("data.frame")}
    return _with_attributes(value, path, hints)


def _named(entries: dict[str, RValue], path: Place, hints: Hints, reorder: bool) -> RValue:
    """A list under the names, and in the order, that its entries had in R."""
    hint = hints.get(path)
    former = dict(zip(hint.get("keys", []), hint.get("names") or [""] * len(hint.get("keys", [])), strict=True))
    keys = [*(key for key in former if key in entries), *(key for key in entries if key not in former)]
    keys = keys if reorder else list(entries)
    names = [former.get(key, key) for key in keys]
    has_names = any(names) or bool(hint.get("names"))
    return RValue("list", [entries[key] for key in keys], {"names": RValue("character", names)} if has_names else {})


def _with_attributes(value: RValue, path: Place, hints: Hints) -> RValue:
    hint = hints.get(path)
    if np.prod(hint.get("dim", -1)) == len(value.data):
        value.attrs["dim"] = RValue("integer", hint["dim"])
    shape = (
        value.fields()["dim"].data if "pymdr_sparse" in value.attr("class") else value.attr("dim") or [len(value.data)]
    )
    for name, encoded in hint.get("attrs", {}).items():
        attr = RValue.from_json(encoded)
        if name in ("dimnames", "pymdr_dimnames"):
            sizes = [len(names.data) for names in attr.data]
            fits = len(sizes) == len(shape) and all(size in (0, full) for size, full in zip(sizes, shape, strict=True))
        elif name == "class":
            fits = not (("time" in hint and value.type == "character") or "levels" in value.attrs)
            fits = fits or "factor" in attr.data
        else:
            fits = name not in ("names", "dim") or len(value.data) == (
                len(attr.data) if name == "names" else attr.data.prod()
            )
        if fits:
            value.attrs[name] = attr
    return value


def _vector(values: Vector, path: Place, hints: Hints, in_matrix: bool = False) -> RValue:
    hint, dtype = hints.get(path), values.dtype
    if isinstance(dtype, pd.CategoricalDtype) and not hint.get("is_text"):
        return _factor(pd.Categorical(values), path, hints)
    if dtype.kind in "mM":
        return _times(pd.Series(values), path, hints)
    if dtype.kind == "V":
        hints.lose(path, "records in several dimensions")
        return RValue("logical", np.full(len(values), NA_INTEGER))
    missing = np.asarray(pd.isna(values))
    if dtype.kind in "OUST":
        return _text(values, missing, path, hints)

    numbers = (
        values
        if isinstance(values, np.ndarray)
        else values.to_numpy(getattr(dtype, "numpy_dtype", dtype), na_value=0 if dtype.kind != "f" else np.nan)
    )
    if isinstance(dtype, np.dtype) and dtype.kind == "f":
        numbers = np.asarray(values)  # as they are: R tells NA from NaN by the bits
    r_type, former = {"b": "logical", "f": "double", "c": "complex"}.get(dtype.kind), hint.get("type")
    if former == "integer64" and r_type is None:
        return RValue("double", np.where(missing, np.iinfo(np.int64).min, numbers.astype(np.int64)).view(float))
    if former == "raw" and dtype == np.uint8:
        return RValue("raw", numbers)
    if former in ("integer", "logical") and r_type == "double":
        present = numbers[~missing]
        if (present == np.clip(present.round(), *((0, 1) if former == "logical" else (1 - 2**31, 2**31 - 1)))).all():
            return RValue(former, np.where(missing, NA_INTEGER, numbers))

    if r_type is None:
        largest = max(abs(int(numbers.min(initial=0))), int(numbers.max(initial=0)))
        r_type = "integer" if largest < 2**31 else "double"
        if largest > _EXACT_IN_DOUBLE:
            hints.lose(path, f"integers above 2^53, now {'rounded' if in_matrix else 'text'}")
            r_type = "double" if in_matrix else "character"
    natural = {"logical": ("bool", "boolean"), "integer": ("int32", "Int32"), "double": ("float64", "float64")}
    if str(dtype) != natural.get(r_type, ("complex128",) * 2)[bool(missing.any())]:
        hints.learn(path, dtype=str(dtype))
    if r_type == "character":
        return RValue(r_type, [None if gap else str(number) for gap, number in zip(missing, numbers, strict=True)])
    if dtype.kind in "biu" and missing.any():
        numbers = np.where(missing, np.nan if r_type == "double" else NA_INTEGER, numbers.astype(np.int64))
    return RValue(r_type, numbers)


def _text(values: Vector, missing: Array, path: Place, hints: Hints) -> RValue:
    hint, items = hints.get(path), np.asarray(values, object)
    if not all(isinstance(item, str | bytes) for item in items[~missing]):
        inferred = pd.Series(items).convert_dtypes()
        if inferred.dtype.kind in "biuf":
            return _vector(inferred, path, hints)
        hints.lose(path, "values of mixed types, now text")
    if not hint.get("is_text") and (missing.any() or isinstance(values.dtype, pd.StringDtype)):
        hints.learn(path, dtype=str(values.dtype))
    decoded = (item.decode() if isinstance(item, bytes) else str(item) for item in items)
    value = RValue("character", [None if gap else item for gap, item in zip(missing, decoded, strict=True)])
    if "time" in hint:
        with suppress(ValueError):  # the column was changed into other text
            times = text_to_times(value.data, hint["time"])
            return RValue(hint["type"], np.nan_to_num(times, nan=NA_INTEGER) if hint["type"] == "integer" else times)
    return value


def _factor(values: pd.Categorical, path: Place, hints: Hints) -> RValue:
    if values.categories.dtype.kind in "biuf" and len(values.categories):
        hints.learn(path, categories_dtype=str(values.categories.dtype))
    levels = text(values.categories)
    if hints.get(path).get("has_na_level"):
        levels.data[levels.data == NA_LEVEL] = None
    codes = np.where(values.codes < 0, NA_INTEGER, values.codes.astype(np.int32) + 1)
    classes = ["ordered", "factor"] if values.ordered else ["factor"]
    return RValue("integer", codes, {"levels": levels, "class": text(classes)})


def _times(values: pd.Series, path: Place, hints: Hints) -> RValue:
    hints.learn(path, dtype=str(values.dtype))
    if values.dtype.kind == "m":
        return RValue("double", values.dt.total_seconds(), {"class": text("difftime"), "units": text("secs")})
    seconds = (pd.to_datetime(values, utc=True) - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    return RValue("double", seconds, {"class": text(["POSIXct", "POSIXt"]), "tzone": text(str(values.dt.tz or "UTC"))})
