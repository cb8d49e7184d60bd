"""Plain R values (vectors and lists with attributes) on the Python side, and their way across.

A value becomes its natural counterpart in the other language. What that cannot express, such as an R vector's
attributes or a NumPy dtype, travels beside the data as a hint under the value's path: in `uns` for R's
types, in the R object's metadata for Python's. Hints are JSON, and one that no longer fits its value is ignored.
"""

import json
import warnings
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TypeAlias, TypedDict, Unpack

import numpy as np
from numpy.typing import DTypeLike

from pymdr.core import Array
from pymdr.errors import ConversionWarning
from pymdr.io.r.session import Sexp, c_function, call_r, rinterface

NA_INTEGER = np.iinfo(np.int32).min
NA_REAL = np.uint64(0x7FF8_0000_0000_07A2).view(np.float64)  # the NaN that R reads as NA
DTYPES = {"logical": np.int32, "integer": np.int32, "double": np.float64, "complex": np.complex128, "raw": np.uint8}
_TYPES = {0: "NULL", 10: "logical", 13: "integer", 14: "double", 15: "complex", 16: "character", 19: "list", 24: "raw"}


_NOWHERE = np.zeros(2)

R_TYPES_KEY = "pymdr_r_types"
PYTHON_TYPES_KEY = "pymdr_python_types"

SECONDS_PER = {"Date": 86_400, "POSIXct": 1}

# A small argument as R gave it, not yet checked. A vector of length 1 is a scalar, and a named list a dict.
Simple: TypeAlias = "bool | int | float | str | list[Simple] | dict[str, Simple] | None"
# An RValue in JSON: its type, its entries, and its attributes.
Encoded: TypeAlias = "tuple[str, list, dict[str, Encoded]]"


class RValue:
    """`data` is flat: an array of `DTYPES`, or an object array of text with None for NA or of a list's RValues."""

    def __init__(self, type: str, data: Iterable[object] = (), attrs: Mapping[str, "RValue"] | None = None) -> None:
        self.type = type
        self.data: Array = np.fromiter(data, object) if type == "list" else np.asarray(data, DTYPES.get(type, object))
        self.attrs = dict(attrs or {})

    def attr(self, name: str) -> list:
        """An attribute's entries; none if it is absent."""
        return list(self.attrs[name].data) if name in self.attrs else []

    def fields(self) -> dict[str, "RValue"]:
        """A named list's entries that are not NULL."""
        return {name: item for name, item in zip(self.attr("names"), self.data, strict=True) if item.type != "NULL"}

    def simple(self) -> Simple:
        """As an argument: None, a scalar, a list or, if named, a dict. NA is None."""
        if self.type == "list":
            items = [item.simple() for item in self.data]
            return dict(zip(self.attr("names"), items, strict=True)) if "names" in self.attrs else items
        if self.type in ("NULL", "other"):
            return None if self.type == "NULL" else "<an R object>"
        items = self.data.tolist()
        if "levels" in self.attrs:
            items = [None if code == NA_INTEGER else self.attrs["levels"].data[code - 1] for code in items]
        elif self.type in ("logical", "integer"):
            convert = bool if self.type == "logical" else int
            items = [None if item == NA_INTEGER else convert(item) for item in items]
        elif self.type == "double":  # R users write 5 for a count, and should read 5 in a message
            items = [int(item) if item.is_integer() and abs(item) < 2**53 else item for item in items]
        return items[0] if len(items) == 1 else items

    def to_json(self) -> Encoded:
        data = [item.to_json() for item in self.data] if self.type == "list" else self.data.tolist()
        data = list(map(str, data)) if self.type == "complex" else data
        return self.type, data, {name: value.to_json() for name, value in self.attrs.items()}

    @staticmethod
    def from_json(encoded: Encoded) -> "RValue":
        type, data, attrs = encoded
        data = list(map(RValue.from_json, data)) if type == "list" else data
        return RValue(type, data, {name: RValue.from_json(value) for name, value in attrs.items()})

    def to_sexp(self) -> Sexp:
        ri = rinterface()
        if self.type == "NULL":
            return ri.NULL
        if self.type == "list":
            sexp = ri.ListSexpVector([item.to_sexp() for item in self.data])
        elif self.type == "character":
            packed = "".join(f"{item or ''}\0" for item in self.data).encode()
            if packed.count(0) != len(self.data):
                raise ValueError("A text holds a NUL character, which R does not allow.")
            missing = RValue("logical", [item is None for item in self.data])
            sexp = call_r("unpack_text", RValue("raw", np.frombuffer(packed, np.uint8)), missing)
        else:
            sexp = call_r("vector", self.type, float(len(self.data)))
            np.asarray(_Memory(sexp, DTYPES[self.type], readonly=False))[:] = self.data
        for name in sorted(self.attrs, key=lambda name: (name != "dim", name == "class")):  # as R requires
            sexp = call_r("attr<-", sexp, name, self.attrs[name])
        return sexp


class Borrowed(RValue):
    """A value that lives in R. Nothing is read before it is needed, and numbers are never copied."""

    def __init__(self, sexp: Sexp) -> None:
        self.sexp = sexp
        self.type = _TYPES.get(int(sexp.typeof), "other")

    @cached_property
    def data(self) -> Array:  # type: ignore[override]
        if self.type in DTYPES:
            return np.asarray(_Memory(self.sexp, DTYPES[self.type], readonly=True))
        if self.type == "character":
            packed, missing = (Borrowed(part).data for part in call_r("pack_text", self.sexp))
            text = np.array(packed.tobytes().decode().split("\0")[:-1], dtype=object)
            text[missing != 0] = None
            return text
        return np.fromiter(map(Borrowed, self.sexp) if self.type == "list" else (), object)

    @cached_property
    def attrs(self) -> dict[str, RValue]:  # type: ignore[override]
        if self.type in ("NULL", "other"):
            return {}
        found = call_r("attributes", self.sexp)
        return {} if not found else dict(zip(map(str, found.do_slot("names")), map(Borrowed, found), strict=True))

    def to_sexp(self) -> Sexp:
        return self.sexp


def ask_r(name: str, *arguments: object) -> RValue:
    """`call_r`, with the answer ready to be read."""
    return Borrowed(call_r(name, *arguments))


class _Memory:
    """An R vector's numbers for NumPy. The array refers to this object, which keeps the vector alive."""

    def __init__(self, sexp: Sexp, dtype: DTypeLike, readonly: bool) -> None:
        self.sexp = sexp
        # rpy2's memoryview asks for a writable pointer, for which R copies a matrix whose names were changed.
        address = c_function("DATAPTR_RO", 1)(sexp.rid) if len(sexp) else _NOWHERE.ctypes.data
        layout = {"shape": (len(sexp),), "typestr": np.dtype(dtype).str}
        self.__array_interface__ = {**layout, "data": (address, readonly), "version": 3}


NULL = RValue("NULL")


def text(values: str | Iterable[object]) -> RValue:
    return RValue("character", [values] if isinstance(values, str) else [str(value) for value in values])


def named_list(entries: Mapping[str, RValue], **attrs: RValue) -> RValue:
    return RValue("list", entries.values(), {"names": text(entries), **attrs} if entries else attrs)


def double_matrix(matrix: Array, row_names: RValue = NULL) -> RValue:
    attrs = {"dim": RValue("integer", matrix.shape)}
    if row_names.type != "NULL":
        attrs["dimnames"] = RValue("list", [row_names, NULL])
    return RValue("double", matrix.ravel(order="F"), attrs)


Place = tuple[str, ...]


class Hint(TypedDict, total=False):
    # What a value was in R:
    type: str
    attrs: dict[str, Encoded]
    dim: list[int]
    keys: list[str]  # a list's entries in Python, and
    names: list[str | None] | None  # what they were called
    row_names: str  # "automatic" or "integer"
    time: str  # "Date" or "POSIXct"
    is_text: bool
    has_na_level: bool
    # What it was in Python:
    kind: str  # "list" or "array"
    dtype: str
    categories_dtype: str
    index_dtype: str
    index_name: str
    records: dict[str, str]  # the dtype of each field
    storage: str  # "dense", or a class of scipy.sparse
    is_absent: bool


class Hints:
    def __init__(self, brought: str | None = None) -> None:
        self.is_homecoming = brought is not None
        self._brought: dict[str, Hint] = json.loads(brought or "{}")
        self._learned: dict[str, Hint] = {}
        self.losses: list[str] = []

    def get(self, path: Place) -> Hint:
        return self._brought.get(json.dumps(path), {})

    def learn(self, path: Place, **hint: Unpack[Hint]) -> None:
        self._learned.setdefault(json.dumps(path), {}).update(hint)

    def learn_abroad(self, path: Place, **hint: Unpack[Hint]) -> None:
        """A hint, such as an order, that is not worth leaving in an object that returns to its own language."""
        if not self.is_homecoming:
            self.learn(path, **hint)

    def lose(self, path: Place, what: str) -> None:
        self.losses.append(f"{'$'.join(path)} ({what})")

    def to_carry(self) -> str | None:
        return json.dumps(self._learned) if self._learned or not self.is_homecoming else None

    def warn_of_losses(self) -> None:
        if self.losses:
            warnings.warn(f"Not carried over unchanged: {'; '.join(self.losses)}.", ConversionWarning, stacklevel=4)


def times_to_text(values: Array, r_class: str) -> Array:
    def shown(value: float) -> str | None:
        if not np.isfinite(value):
            return None if np.isnan(value) else str(value)
        if r_class == "Date" and value.is_integer():
            return str(np.datetime64(int(value), "D"))
        seconds, fraction = divmod(value * SECONDS_PER[r_class], 1)
        decimals = f"{min(fraction, 0.999999999):.9f}"[1:].rstrip(".0")
        return f"{np.datetime64(int(seconds), 's')}{decimals}Z"

    return np.array([shown(value) for value in values.tolist()], dtype=object)


def text_to_times(texts: Array, r_class: str) -> Array:
    def parsed(text: str | None) -> float:
        if text is None or text.endswith("inf"):
            return float(text or NA_REAL)
        whole, _, fraction = text.removesuffix("Z").partition(".")
        return (int(np.datetime64(whole, "s").astype(np.int64)) + float(f"0.{fraction}")) / SECONDS_PER[r_class]

    return np.array([parsed(text) for text in texts], dtype=float)
