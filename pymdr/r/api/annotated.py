"""R's data arguments as an AnnData for `pymdr.tl`, and its results as R values."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr.io.r.hints import Hints
from pymdr.io.r.session import call_r
from pymdr.io.r.to_python import to_python
from pymdr.io.r.to_r import to_r
from pymdr.io.r.values import Borrowed, RValue
from pymdr.r.api.inputs import read_data
from pymdr.store.columns import find_name
from pymdr.store.entries import is_ours
from pymdr.store.history import KEY as HISTORY_KEY
from pymdr.store.inputs import repeated_names_allowed
from pymdr.store.lineage import recorded_origin

PREPROCESSED_ASSAY = "preprocessed_assay"  # in the record of the steps: the assay that they made


def python_value(value: RValue) -> Any:
    return to_python(value, (), Hints())


def r_value(value: Any) -> RValue:
    return to_r(value, (), Hints())


def working_anndata(x: RValue, assay: Any, argument: str, embeddings: Iterable[str | None] = ()) -> AnnData:
    """One assay, the plain columns, pymdr's own metadata and the named embeddings; nothing else is converted."""
    data, sexp = read_data(x, assay, argument), x.to_sexp()

    def annotation(axis: str, names: RValue, size: int) -> pd.DataFrame:
        table = python_value(Borrowed(call_r("plain_columns", sexp, axis)))
        index = pd.Index(np.arange(1, size + 1) if names.type == "NULL" else names.data).astype(str)
        return pd.DataFrame(index=index) if table is None else table.set_axis(index)

    uns = python_value(Borrowed(call_r("our_notes", sexp))) or {}
    if uns.get(HISTORY_KEY, {}).get(PREPROCESSED_ASSAY, data.assay) != data.assay:
        del uns[HISTORY_KEY]
    for entry in uns.values():
        _layers_as_assays(entry)
    with repeated_names_allowed():
        obs, var = (
            annotation("obs", data.sample_names, data.matrix.shape[0]),
            annotation("var", data.gene_names, data.matrix.shape[1]),
        )
        adata = AnnData(data.matrix, obs, var, uns)
    for name in filter(None, embeddings):
        if (embedding := stored_embedding(x, name)) is None:
            raise ValueError(f"{argument} has no embedding named {name!r}.")
        adata.obsm[name] = embedding
    return adata


def _layers_as_assays(entry: dict) -> None:
    """A layer that Python recorded is an assay here, and the working AnnData holds its one assay as X."""
    if is_ours(entry, "embedding"):
        record = entry.get("input", {})
        for part in (record, record.get("origin", {})):
            if "layer" in part:
                part["assay"] = part.pop("layer")


def embedding_chain(x: RValue, name: str) -> dict[str, Mapping]:
    """An embedding and those that it was made from, each with its record, which is empty unless pymdr made it."""
    notes = python_value(Borrowed(call_r("our_notes", x.to_sexp()))) or {}
    chain: dict[str, Mapping] = {}
    key = _checked_name(name)
    while key and key not in chain:
        chain[key] = notes.get(key, notes.get(key.removeprefix("X_"), {}))
        key = chain[key].get("input", {}).get("use_rep")
    return chain


def source_assay(x: RValue, name: str) -> str | None:
    """The assay that made a stored embedding, also by way of other embeddings; None for the default one."""
    chain = embedding_chain(x, name)
    for entry in chain.values():
        record = entry.get("input", {})
        if "origin" in record or (record and "use_rep" not in record):
            origin = recorded_origin(record.get("origin", record))
            # Python calls the main assay X, so a round trip may have cost it its name.
            is_there = origin.assay is not None and call_r("has_assay", x.to_sexp(), origin.assay)[0]
            return origin.layer or (origin.assay if is_there else None)
    return python_value(Borrowed(call_r("foreign_layer", x.to_sexp(), list(chain)[-1])))


def _checked_name(name: object) -> str:
    if not isinstance(name, str):
        raise ValueError(f"The name of an embedding must be one string; got {name!r}.")
    return name


def stored_embedding(x: RValue, name: str) -> Any:
    return python_value(Borrowed(call_r("get_embedding", x.to_sexp(), _checked_name(name))))


def sample_column(x: RValue, name: str) -> Any:
    table = python_value(Borrowed(call_r("plain_columns", x.to_sexp(), "obs")))
    if table is None:
        raise ValueError("labels must give one value for each sample; only a container has columns to name.")
    return table[find_name(name, table.columns, "sample column")].array


def stored_results(x: RValue) -> dict[str, Any]:
    """What `uns` would hold, for a result of a pymdr function or for a container."""
    if "pymdr_result" in x.attr("class"):
        entry = python_value(x.fields()["stored"])
        return {entry["kind"]: entry}
    return python_value(Borrowed(call_r("our_notes", x.to_sexp()))) or {}


def given_embedding(x: RValue, embedding: RValue, n_samples: int) -> Any:
    """The argument `embedding`: a matrix, or the name of one that the container stores."""
    if embedding.type != "character":
        matrix = read_data(embedding, None, "embedding").samples().dense()
    elif (matrix := stored_embedding(x, embedding.simple())) is None:
        raise ValueError(f"x has no embedding named {embedding.simple()!r}.")
    if len(matrix) != n_samples:
        raise ValueError(f"embedding must have a row for each of {n_samples} samples; got {len(matrix)}.")
    return matrix
