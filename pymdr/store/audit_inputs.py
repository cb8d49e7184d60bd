"""The pictures that an audit looks at, and the values that it holds them against."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from anndata import AnnData
from numpy.typing import ArrayLike

from pymdr._support.checks import as_list
from pymdr._support.spelling import spelling
from pymdr.audit.options import AuditOptions
from pymdr.core import Array
from pymdr.store.columns import find_name
from pymdr.store.entries import is_ours
from pymdr.store.inputs import read_input, require_anndata
from pymdr.store.keys import entry_of, find_slots
from pymdr.store.lineage import source_layer

_MOST_AXES = 3
_METRICS = {"l2": "euclidean", "sqeuclidean": "euclidean"} | {m: m for m in ("euclidean", "cosine", "correlation")}


@dataclass(frozen=True)
class Pictures:
    coordinates: dict[str, Array]  # by the key in `obsm`
    axes_taken: dict[str, tuple[int, int]]  # of those that have more than a picture's, counted from 1


@dataclass(frozen=True)
class Reference:
    """What to compare with."""

    basis: Literal["given", "recorded", "presumed", "none"]  # why this
    use_rep: str | None = None
    layer: str | None = None
    mask_var: str | ArrayLike | None = None
    n_pcs: int | None = None
    metric: str = "euclidean"
    lacking_metric: str | None = None  # the recorded one, where pymdr does not have it


def plain_name(key: str) -> str:
    return key.removeprefix("X_")


def read_pictures(adata: AnnData, keys: str | Iterable[str] | None) -> Pictures:
    require_anndata(adata)
    if keys is None:
        keys = [key for key, entry in adata.obsm.items() if entry.shape[1:] in ((2,), (3,)) and "spatial" not in key]
        if not keys:
            raise ValueError(
                f"The data hold no embedding with two or three axes. Name one with {spelling().option('embeddings')}."
            )
    coordinates, axes_taken = {}, {}
    for given in as_list(keys):
        key = find_slots(adata, given).obsm
        key = key if key in adata.obsm else find_name(given, adata.obsm, "embedding")
        samples = read_input(adata, use_rep=key).samples
        if samples.n_genes > _MOST_AXES:
            # The first column of scanpy's diffusion map is the steady state, which its plots skip too.
            axes_taken[key] = (2, 3) if key == "X_diffmap" else (1, 2)
            samples = samples.part(genes=np.subtract(axes_taken[key], 1))
        picture = samples.dense()
        n_missing = int((~np.isfinite(picture)).any(axis=1).sum())
        if n_missing:
            raise ValueError(
                f"{key!r} has no place for {n_missing:,} of the {adata.n_obs:,} samples (NaN or infinite values). "
                "Audit the subset that it shows."
            )
        if not np.ptp(picture, axis=0).any():
            raise ValueError(f"{key!r} puts all samples in one place, so there is nothing to audit.")
        coordinates[key] = picture
    return Pictures(coordinates, axes_taken)


def find_reference(adata: AnnData, keys: Iterable[str], options: AuditOptions) -> Reference:
    """What the options name; else what the pictures were made from, an embedding before genes; else the genes."""
    if options.use_rep is not None or options.layer is not None or options.mask_var is not None:
        use_rep = options.use_rep
        if use_rep is not None and use_rep != "X" and find_slots(adata, use_rep).obsm in adata.obsm:
            use_rep = find_slots(adata, use_rep).obsm
        found = Reference("given", use_rep, options.layer, options.mask_var)
    else:
        inputs = [_input_of(adata, key) for key in keys]
        found = min(inputs, key=lambda reference: (reference.use_rep is None, reference.basis == "none"))
    if options.metric is not None:
        found = replace(found, metric=options.metric, lacking_metric=None)
    return replace(found, n_pcs=options.n_pcs or found.n_pcs)


def _input_of(adata: AnnData, key: str) -> Reference:
    entry, name = entry_of(adata, key), plain_name(key).lower()
    if is_ours(entry, "embedding"):
        record = entry["input"]
        if record["metric"] == "precomputed":
            raise ValueError(
                f"{key!r} was made from a matrix of distances, and the audit needs the values behind them. Name "
                f"those with {spelling().option('use_rep')} or {spelling().option('layer')}."
            )
        if "use_rep" in record:
            return _stored_input(adata, record["use_rep"], record)
        mask = record.get("mask_var") if record.get("mask_var") in adata.var else None
        return Reference("recorded", layer=source_layer(adata, key), mask_var=mask, metric=record["metric"])
    if name == "pca":
        return Reference("none")
    params, neighbors = entry.get("params", {}), adata.uns.get("neighbors")
    # scanpy's t-SNE records its own input; its other pictures come from the graph of neighbours.
    if "perplexity" not in params and "tsne" not in name:
        params = neighbors.get("params", {}) if isinstance(neighbors, Mapping) else {}
    pcas = [
        other for other, axes in adata.obsm.items() if plain_name(other).lower() == "pca" and axes.shape[1] > _MOST_AXES
    ]
    if params.get("n_pcs") == 0 or not (params.get("use_rep") or pcas):
        return Reference("none")
    found = _stored_input(adata, params.get("use_rep") or pcas[0], params)
    return replace(found, basis="presumed") if found.use_rep and not params else found


def _stored_input(adata: AnnData, use_rep: str, params: Mapping) -> Reference:
    if use_rep not in adata.obsm:  # the genes, or an embedding that was deleted since
        return Reference("none")
    metric = str(params.get("metric", "euclidean"))
    n_pcs = int(np.ravel(params.get("n_columns") or params.get("n_pcs") or 0)[0])
    return Reference(
        "recorded",
        use_rep,
        n_pcs=min(n_pcs, adata.obsm[use_rep].shape[1]) or None,
        metric=_METRICS.get(metric, "euclidean"),
        lacking_metric=None if metric in _METRICS else metric,
    )
