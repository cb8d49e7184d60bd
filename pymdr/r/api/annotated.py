"""R's data arguments as an AnnData for `pymdr.tl`, and its results as R values."""

from collections.abc import Iterable, Mapping
from typing import cast

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.shared_options import SampleValues
from pymdr._support.wording import spelling
from pymdr.core import Array
from pymdr.core.scale import Scale
from pymdr.errors import OptionError
from pymdr.io.r.session import true_in_r
from pymdr.io.r.to_python import Vector, to_python, to_table
from pymdr.io.r.to_r import to_r
from pymdr.io.r.values import Hints, RValue, Simple, ask_r
from pymdr.io.sample_tables import SampleSheet
from pymdr.r.api.inputs import read_data
from pymdr.store.columns import find_name
from pymdr.store.entries import is_ours
from pymdr.store.history import GENE_FACTORS, HISTORY_KEY, declare_scale
from pymdr.store.inputs import repeated_names_allowed
from pymdr.store.lineage import recorded_origin
from pymdr.store.sample_table import DESIGN_KEY

PREPROCESSED_ASSAY = "preprocessed_assay"  # in the record of the steps: the assay that they made


def python_value(value: RValue) -> object:
    return to_python(value, (), Hints())


def python_table(value: RValue) -> pd.DataFrame:
    """A data frame."""
    return to_table(value, (), Hints())


def python_dict(value: RValue) -> dict:
    """A named list, nested as in `uns`; empty for NULL."""
    return cast(dict, python_value(value) or {})


def sample_values(value: RValue) -> SampleValues | None:
    """An argument such as `labels`: a column's name, a value for each sample, or NULL. The procedure checks it."""
    return cast(SampleValues | None, python_value(value))


def r_value(value: object) -> RValue:
    return to_r(value, (), Hints())


def input_anndata(x: RValue, assay: Simple, use_rep: str | None = None, embeddings: Iterable[str] = ()) -> AnnData:
    """`working_anndata` of the argument `x`. With `use_rep`, the default assay is the one that made that embedding."""
    if assay is None and use_rep is not None:
        assay = source_assay(x, use_rep)
    return working_anndata(x, assay, "x", [use_rep, *embeddings])


def working_anndata(x: RValue, assay: Simple, argument: str, embeddings: Iterable[str | None] = ()) -> AnnData:
    """One assay, the plain columns, pymdr's own metadata and the named embeddings; nothing else is converted."""
    data = read_data(x, assay, argument)

    def annotation(axis: str, names: RValue, size: int) -> pd.DataFrame:
        table = _plain_columns(x, axis)
        index = pd.Index(np.arange(1, size + 1) if names.type == "NULL" else names.data).astype(str)
        return pd.DataFrame(index=index) if table is None else table.set_axis(index)

    uns = our_notes(x)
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
    for name in GENE_FACTORS:
        if true_in_r("has_assay", x, name):
            adata.layers[name] = read_data(x, name, argument).matrix
    if isinstance(design := ask_r("own_design", x).simple(), str):
        adata.uns[DESIGN_KEY] = design
    if true_in_r("holds_counts", x, data.assay):
        declare_scale(adata, Scale.COUNTS)
    for name in filter(None, embeddings):
        embedding = stored_embedding(x, name)
        if embedding is None:
            raise ValueError(f"{argument} has no embedding named {name!r}.")
        adata.obsm[name] = embedding
    return adata


def our_notes(x: RValue) -> dict:
    """pymdr's own entries of a container's metadata, as `uns` would hold them."""
    return python_dict(ask_r("our_notes", x))


def _plain_columns(x: RValue, axis: str) -> pd.DataFrame | None:
    table = ask_r("plain_columns", x, axis)
    return None if table.type == "NULL" else python_table(table)


def _layers_as_assays(entry: dict) -> None:
    """A layer that Python recorded is an assay here, and the working AnnData holds its one assay as X."""
    if is_ours(entry, "embedding"):
        record = entry.get("input", {})
        for part in (record, record.get("origin", {})):
            if "layer" in part:
                part["assay"] = part.pop("layer")


def embedding_chain(x: RValue, name: Simple) -> dict[str, Mapping]:
    """An embedding and those that it was made from, each with its record, which is empty unless pymdr made it."""
    notes = our_notes(x)
    chain: dict[str, Mapping] = {}
    key = _checked_name(name)
    while key and key not in chain:
        chain[key] = notes.get(key, notes.get(key.removeprefix("X_"), {}))
        key = chain[key].get("input", {}).get("use_rep")
    return chain


def source_assay(x: RValue, name: Simple) -> str | None:
    """The assay that made a stored embedding, also by way of other embeddings; None for the default one."""
    chain = embedding_chain(x, name)
    for entry in chain.values():
        record = entry.get("input", {})
        if "origin" in record or (record and "use_rep" not in record):
            origin = recorded_origin(record.get("origin", record))
            # Python calls the main assay X, so a round trip may have cost it its name.
            is_there = origin.assay is not None and true_in_r("has_assay", x, origin.assay)
            return origin.layer or (origin.assay if is_there else None)
    layer = ask_r("foreign_layer", x, list(chain)[-1]).simple()
    return layer if isinstance(layer, str) else None


def _checked_name(name: object) -> str:
    if not isinstance(name, str):
        raise ValueError(f"The name of an embedding must be one string; got {spelling().value(name)}.")
    return name


def stored_embedding(x: RValue, name: Simple) -> Array | None:
    return cast(Array | None, python_value(ask_r("get_embedding", x, _checked_name(name))))


def sample_column(x: RValue, name: str) -> Vector:
    table = _plain_columns(x, "obs")
    if table is None:
        raise ValueError("labels must give one value for each sample; only a container has columns to name.")
    return table[find_name(name, table.columns, "sample column")].array


def stored_results(x: RValue) -> dict:
    """What `uns` would hold, for a result of a pymdr function or for a container."""
    if "pymdr_result" in x.attr("class"):
        entry = python_dict(x.fields()["stored"])
        return {entry["kind"]: entry}
    return our_notes(x)


def given_embedding(x: RValue, embedding: RValue, n_samples: int) -> Array:
    """The argument `embedding`: a matrix, or the name of one that the container stores."""
    if embedding.type != "character":
        matrix = read_data(embedding, None, "embedding").samples().dense()
    else:
        stored = stored_embedding(x, embedding.simple())
        if stored is None:
            raise ValueError(f"x has no embedding named {embedding.simple()!r}.")
        matrix = stored
    if len(matrix) != n_samples:
        raise ValueError(f"embedding must have a row for each of {n_samples} samples; got {len(matrix)}.")
    return matrix


def add_sample_table(adata: AnnData, samples: RValue) -> None:
    if samples.type == "NULL":
        return
    table = python_value(samples)
    if not isinstance(table, pd.DataFrame):
        raise OptionError("samples", "must be a data frame with a row for each sample.")
    if samples.attrs["row.names"].type == "integer":  # row numbers name no sample
        table = table.reset_index(drop=True)
    is_nameless = adata.obs_names.equals(pd.Index(np.arange(1, adata.n_obs + 1)).astype(str))
    if not is_nameless:
        SampleSheet.from_frame(table).join_to(adata)
    elif len(table) == adata.n_obs:
        adata.obs = adata.obs.assign(**{str(name): column.array for name, column in table.items()})
    else:
        orientation = f"A matrix has samples in rows; {spelling().option('adata')} has {adata.n_obs} of them"
        raise OptionError("samples", f"has {len(table)} rows. {orientation}.")
