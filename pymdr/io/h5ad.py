"""h5ad files of any age in; files that R's readers can open out.

Those readers fail on nullable strings and on null values, and HDF5 allows no slash in a name. So text is written
as plain strings, or as a categorical where it has gaps; None is left out; and such names are changed. An attribute
of the file lists these changes, and reading undoes them.

After a failed write, HDF5 can no longer close its objects, and crashes the process. So it is never told of one.
"""

import io
import json
import math
import warnings
from collections.abc import Iterator, Mapping, MutableMapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import anndata
import h5py
import numpy as np
import pandas as pd
from anndata import AnnData
from pandas.api.extensions import ExtensionArray

from pymdr._support.memory import require_memory
from pymdr._support.wording import spelling
from pymdr.core import Array
from pymdr.errors import TooLargeError
from pymdr.store.inputs import has_x, repeated_names_allowed

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


_CHANGES = "pymdr-changes"
_TEXT_BYTES = 64  # of a short string
_SLOTS = ("obs", "var", "obsm", "varm", "obsp", "varp", "layers", "uns")

Change = tuple[list[str], str, str, str]  # where, the key in the file, what was done, what it was


def stored_bytes(item: h5py.Group | h5py.Dataset) -> int:
    """What a group or array of HDF5 or Zarr takes once it is read, by the shapes that it claims."""
    if hasattr(item, "dtype"):
        return math.prod(item.shape or ()) * (_TEXT_BYTES if item.dtype.kind in "OT" else max(item.dtype.itemsize, 1))
    return sum(stored_bytes(item[name]) for name in item.keys())  # noqa: SIM118  (a Zarr group needs keys())


def _require_fit(n_bytes: int) -> None:
    advice = f"An h5ad file's X can stay on disk with {spelling().setting('backed', True)}."
    require_memory(n_bytes / 8, "Its content", advice)


@contextmanager
def reading(what: str) -> Iterator[None]:
    try:
        with repeated_names_allowed():
            warnings.filterwarnings("ignore", category=anndata.OldFormatWarning)
            warnings.filterwarnings("ignore", "Moving element from")
            yield
    except TooLargeError:
        raise
    except (OSError, KeyError, TypeError, ValueError, RuntimeError, OverflowError) as error:
        raise ValueError(f"It is no complete {what}: {error}") from error


def read_zarr(path: Path) -> AnnData:
    import zarr  # here, for the start-up time

    with reading("AnnData Zarr folder"):
        _require_fit(stored_bytes(zarr.open_group(path, mode="r")))
        return anndata.read_zarr(path)


def read_h5ad(path: Path, backed: bool = False) -> AnnData:
    with reading("h5ad file"):
        with h5py.File(path) as file:
            changes = json.loads(file.attrs.get(_CHANGES, "[]"))
            on_disk = [file[name] for name in ("X", "raw/X", "raw.X") if backed and name in file]
            _require_fit(stored_bytes(file) - sum(map(stored_bytes, on_disk)))
        adata = anndata.read_h5ad(path, backed="r" if backed else None)
    for change in changes:
        _undo(adata, *change)
    return adata


def write_h5ad(adata: AnnData, path: Path) -> None:
    changes: list[Change] = []
    content = {slot: _portable(getattr(adata, slot), [slot], changes) for slot in _SLOTS}
    if has_x(adata):
        content["X"] = adata.X
    if (raw := adata.raw) is not None:
        content["raw"] = {
            "X": raw.X,
            **{slot: _portable(getattr(raw, slot), ["raw", slot], changes) for slot in ("var", "varm")},
        }
    with new_hdf5_file(path) as file:
        for slot, value in content.items():
            anndata.io.write_elem(file, slot, value)
        if "raw" in content:
            file["raw"].attrs.update({"encoding-type": "raw", "encoding-version": "0.1.0"})
        file.attrs.update({"encoding-type": "anndata", "encoding-version": "0.1.0"})
        if changes:
            file.attrs[_CHANGES] = json.dumps(changes)


def _portable(value: object, where: list[str], changes: list[Change]) -> object:
    if not isinstance(value, Mapping | pd.DataFrame):
        return _plain_text(value) if isinstance(value, ExtensionArray) else value
    is_table, entries, own_changes = isinstance(value, pd.DataFrame), {}, []
    for name, item in value.items():
        if name is None:  # newer anndata lists X among the layers
            continue
        key = str(name).replace("/", "_")
        while key in entries or key in ("", ".", "_index") or (key != name and key in value):
            key += "_"
        if is_table:
            entries[key] = _plain_text(item.array)
            if item.dtype.kind in "mM" or (isinstance(entries[key], pd.Categorical) and item.dtype != "category"):
                own_changes.append((where, key, "retyped", str(item.dtype)))
        elif item is None:
            own_changes.append((where, key, "none", ""))
        else:
            entries[key] = _portable(item, [*where, key], changes)
        if key != name:
            own_changes.append((where, key, "renamed", str(name)))
    changes += own_changes  # after those further down, which need the keys of the file
    if not is_table:
        return entries
    index = value.index  # type: ignore[union-attr]
    usable_name = index.name is not None and "/" not in str(index.name) and index.name not in entries
    index = pd.Index(index, dtype=object if index.dtype.kind == "O" else None).rename(
        index.name if usable_name else None
    )
    return pd.DataFrame(
        {key: pd.Series(item, dtype=item.dtype) for key, item in entries.items()}, range(len(index))
    ).set_axis(index)


def _plain_text(values: ExtensionArray) -> ExtensionArray | Array:
    if isinstance(values, pd.Categorical):
        if values.categories.dtype.kind != "O":
            return values
        return pd.Categorical.from_codes(values.codes, values.categories.astype(object), values.ordered)
    if values.dtype.kind in "mM":
        values = pd.array(pd.Series(values).astype(str).where(~pd.isna(values)), dtype=object)
    if values.dtype.kind != "O":
        return values if not isinstance(values, pd.arrays.NumpyExtensionArray) else values.to_numpy()
    text = np.asarray(values, dtype=object)
    return _plain_text(pd.Categorical(text)) if pd.isna(text).any() else text


def _undo(adata: AnnData, where: list[str], key: str, what: str, before: str) -> None:
    holder = adata
    for step in where:
        holder = holder[step] if isinstance(holder, Mapping) else getattr(holder, step)
    if what == "none":
        holder[key] = None
    elif what == "retyped":
        holder[key] = holder[key].astype(object).astype(before)
    elif isinstance(holder, MutableMapping):
        holder[before] = holder.pop(key)
    else:
        holder.columns = [before if name == key else name for name in holder.columns]


class _PatientFile(io.FileIO):
    """Keeps the first failure for later, and drops all writes after it."""

    failure: BaseException | None = None

    def write(self, content: "ReadableBuffer", /) -> int:
        rest = whole = memoryview(content).cast("B")
        try:
            while rest and self.failure is None:
                rest = rest[super().write(rest) :]
        except (OSError, KeyboardInterrupt) as error:
            self.failure = error.with_traceback(None)
        return len(whole)

    def truncate(self, size: int | None = None, /) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self.failure = self.failure or error
            return size or 0


@contextmanager
def new_hdf5_file(path: Path) -> Iterator[h5py.File]:
    """As `h5py.File(path, "w")`; a failed write is raised once the file is closed."""
    with _PatientFile(path, "w+") as raw:
        try:
            with h5py.File(raw, "w") as file:
                yield file
        finally:
            if raw.failure is not None:
                raise raw.failure
