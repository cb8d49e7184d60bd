"""The layer and genes behind an embedding, followed through `use_rep` by pymdr's records and by scanpy's."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import ArrayLike
from scipy import sparse

from pymdr._support.shared_options import METRICS
from pymdr._support.wording import listed, spelling
from pymdr.core.samples import Samples
from pymdr.errors import PymdrWarning
from pymdr.store.codec import Entry
from pymdr.store.columns import find_name
from pymdr.store.entries import is_ours
from pymdr.store.inputs import Input, has_x, read_input, read_matrix, require_anndata
from pymdr.store.keys import entry_of, find_slots
from pymdr.store.provenance import Provenance, provenance_of, stored_provenance

# Names of embeddings whose makers do not record their input.
_FROM_NEIGHBORS = ("umap", "diffmap", "draw_graph")
_FROM_PCA = ("tsne", "pca_", "harmony")

SCANPYS_PCS = 50  # with more genes than this, scanpy works on obsm["X_pca"], and by default computes as many
_SAME_NEIGHBORS = {"l2": "euclidean", "sqeuclidean": "euclidean"}


@dataclass(frozen=True)
class Origin:
    """The expression values at the start of a chain of embeddings."""

    layer: str | None = None
    assay: str | None = None  # if R made it; in an AnnData that assay is a layer or X
    genes: pd.Index | None = None  # None for all
    provenance: Provenance | None = None

    def layer_in(self, adata: AnnData) -> str | None:
        return self.assay if self.layer is None and self.assay in adata.layers else self.layer

    def to_uns(self) -> dict[str, object]:
        record = {
            "layer": self.layer,
            "assay": self.assay,
            "genes": None if self.genes is None else self.genes.to_numpy(dtype=object),
            "provenance": None if self.provenance is None else self.provenance.to_uns(),
        }
        return {name: value for name, value in record.items() if value is not None}


def recorded_origin(record: Entry, provenance: Provenance | None = None) -> Origin:
    genes = pd.Index(np.atleast_1d(record["genes"])) if "genes" in record else None
    return Origin(record.get("layer"), record.get("assay"), genes, provenance)


def origins(adata: AnnData, key: str, seen: tuple[str, ...] = ()) -> list[Origin]:
    """Where an embedding comes from, the likeliest first. There are several only if scanpy had several graphs."""
    slots, entry = find_slots(adata, key), entry_of(adata, key)
    if slots.obsm in seen:
        return [Origin()]
    inputs: list[str | Origin]
    if is_ours(entry, "embedding"):
        record = entry.get("input", {})
        if "origin" in record:  # copied at the time, since the embedding in between may be replaced later
            return [recorded_origin(record["origin"], stored_provenance(record["origin"]))]
        if "use_rep" not in record:
            return [recorded_origin(record, stored_provenance(entry))]
        inputs = [record["use_rep"]]
    elif is_foreign_pca(entry) and "obsm" not in entry.get("params", {}):
        return [_origin_of_foreign_pca(adata, entry.get("params", {}), slots.varm)]
    else:
        inputs = _foreign_inputs(adata, slots.obsm.lower().removeprefix("x_"), entry.get("params", {}))
    found = []
    for source in inputs:
        if isinstance(source, Origin):
            found.append(source)
        elif source != "X":
            found += origins(adata, source, (*seen, slots.obsm))
    return found or [Origin()]


def is_foreign_pca(entry: Entry) -> bool:
    return not is_ours(entry, "embedding") and ("variance_ratio" in entry or "zero_center" in entry.get("params", {}))


def _origin_of_foreign_pca(adata: AnnData, params: Entry, varm: str) -> Origin:
    genes, mask = None, params.get("mask_var")
    if varm in adata.varm:  # however scanpy was given its mask, the genes outside it have loadings of 0
        genes = adata.var_names[np.asarray(adata.varm[varm]).any(axis=1)]
    elif isinstance(mask, str) and mask in adata.var:
        genes = adata.var_names[adata.var[mask].to_numpy(dtype=bool)]
    return Origin(params.get("layer"), genes=genes)


def _foreign_inputs(adata: AnnData, name: str, params: Entry) -> list[str | Origin]:
    """Under `key_added`, scanpy's UMAP is known by its parameters a and b, and its t-SNE by the perplexity."""
    if named := _named_input(params):
        return [named]
    if name.startswith(_FROM_NEIGHBORS) or {"a", "b"} <= set(params) or "layout" in params:
        return [_named_input(graph) or "X_pca" for graph in graph_params(adata)] or ["X_pca"]
    return ["X_pca"] if name.startswith(_FROM_PCA) or "perplexity" in params else []


def _named_input(params: Entry) -> str | Origin | None:
    return Origin(params["layer"]) if params.get("layer") else params.get("use_rep") or params.get("obsm")


def graph_params(adata: AnnData) -> list[Entry]:
    """What scanpy recorded of each of its graphs of neighbours, the default one first."""
    entries = [entry for key, entry in sorted(adata.uns.items(), key=lambda item: item[0] != "neighbors")]
    has_default = "neighbors" in adata.uns
    return [
        entry.get("params", {})
        for place, entry in enumerate(entries)
        if isinstance(entry, Mapping) and ("connectivities_key" in entry or (has_default and place == 0))
    ]


def source_layer(adata: AnnData, key: str) -> str | None:
    """The layer that holds the values behind an embedding, or None for X.

    That is the recorded one, unless the values have moved, as by ``layers["log"] = X`` before X was replaced.
    """
    origin = origins(adata, key)[0]
    recorded = origin.layer_in(adata)
    if origin.provenance is not None:
        available = [None] if has_x(adata) else []
        available += [name for name in adata.layers if name]
        for layer in sorted(available, key=lambda layer: layer != recorded):
            now = _provenance_now(adata, layer, origin)
            if now is None:
                break
            if origin.provenance.covers(now):
                return layer
        else:
            if recorded in available:
                where = "the data" if recorded is None else spelling().slot("layers", recorded)
                message = f"The values in {where} changed after {key!r} was computed; the present ones are used."
                warnings.warn(message, PymdrWarning, stacklevel=3)
    return None if recorded is None else find_name(recorded, adata.layers, "layer")


def _provenance_now(adata: AnnData, layer: str | None, origin: Origin) -> Provenance | None:
    """None if genes were dropped since, which leaves nothing to compare."""
    columns = None if origin.genes is None else np.flatnonzero(adata.var_names.isin(origin.genes))
    n_genes = adata.n_vars if columns is None else len(columns)
    if origin.provenance is None or n_genes != origin.provenance.n_genes:
        return None
    return provenance_of(Samples(read_matrix(adata, layer), columns=columns))


def stored_neighbors(adata: AnnData, key: str) -> sparse.csr_array:
    """The matrix of neighbours' distances that scanpy.pp.neighbors stored under `key`."""
    require_anndata(adata)
    entry = adata.uns.get(key)
    name = entry.get("distances_key", "distances") if isinstance(entry, Mapping) else None
    if name not in adata.obsp or not sparse.issparse(adata.obsp[name]):
        where = spelling().slot("uns", key)
        raise ValueError(f"{where} names no sparse matrix of neighbours in obsp. Run scanpy.pp.neighbors first.")
    return adata.obsp[name]


def input_of_neighbors(
    adata: AnnData,
    key: str,
    layer: str | None,
    use_rep: str | None,
    mask_var: str | ArrayLike | None,
    metric: str | None,
) -> Input:
    """The input that the neighbours were found in. The caller's arguments may fill gaps in the record, no more."""
    params = adata.uns[key].get("params", {})
    names_an_input = layer is not None or use_rep is not None or mask_var is not None
    recorded = params.get("use_rep")
    if params.get("layer"):
        if use_rep is not None or layer not in (None, params["layer"]):
            raise ValueError(
                f"{_the_neighbours(key)} were found in the layer {params['layer']!r}. Name no other input."
            )
        layer = params["layer"]
    elif not names_an_input:
        use_rep = recorded or scanpys_default(adata, params)
    elif recorded and recorded != (use_rep or "X"):
        inputs = listed([spelling().option(name) for name in ("layer", "use_rep", "mask_var")])
        raise ValueError(
            f"{_the_neighbours(key)} were found in {recorded!r}. Leave out {inputs} to "
            f"embed that, or leave out {spelling().option('neighbors_key')}."
        )
    data = read_input(adata, layer, use_rep, mask_var, _metric(key, params.get("metric"), metric))
    has_limit = "use_rep" in data.record and params.get("n_pcs")
    return data.with_leading_axes(int(params["n_pcs"])) if has_limit else data


def scanpys_default(adata: AnnData, params: Entry) -> str:
    if params.get("n_pcs") == 0 or adata.n_vars <= SCANPYS_PCS:
        return "X"
    return find_slots(adata, "X_pca").obsm


def _metric(key: str, recorded: object, given: str | None) -> str:
    if recorded is None:
        return given or "euclidean"
    name = _SAME_NEIGHBORS.get(str(recorded), str(recorded))
    if name not in METRICS:
        if given is None:
            raise ValueError(
                f"{_the_neighbours(key)} were found with the metric {name!r}, which pymdr lacks. "
                f"Give the metric to measure their distances with: {', '.join(METRICS)}."
            )
        return given
    if given not in (None, name):
        raise ValueError(
            f"{_the_neighbours(key)} were found with the metric {name!r}, not {given!r}. "
            f"Leave out {spelling().option('metric')} or {spelling().option('neighbors_key')}."
        )
    return name


def _the_neighbours(key: str) -> str:
    return f"The neighbours in {spelling().slot('uns', key)}"
