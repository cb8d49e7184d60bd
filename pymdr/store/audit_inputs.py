"""The pictures that an audit looks at, and the values that it holds them against."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from anndata import AnnData
from numpy.typing import ArrayLike

from pymdr._support.checks import as_list
from pymdr._support.wording import spelling
from pymdr.audit.options import AuditOptions
from pymdr.core import Array
from pymdr.store.columns import find_name
from pymdr.store.embeddings import n_trivial_axes
from pymdr.store.entries import is_ours
from pymdr.store.inputs import read_input, require_anndata
from pymdr.store.keys import entry_of, find_slots
from pymdr.store.lineage import graph_params, scanpys_default, source_layer

Basis = Literal["given", "recorded", "presumed", "none"]

_MOST_AXES = 3
_METRICS = {"l2": "euclidean", "sqeuclidean": "euclidean"} | {m: m for m in ("euclidean", "cosine", "correlation")}


@dataclass(frozen=True)
class Pictures:
    coordinates: dict[str, Array]  # by the key in `obsm`
    axes_taken: dict[str, tuple[int, int]]  # of those that have more than a picture's, counted from 1


@dataclass(frozen=True)
class Reference:
    """What to compare with."""

    basis: Basis  # why this
    use_rep: str | None = None
    layer: str | None = None
    mask_var: str | ArrayLike | None = None
    n_pcs: int | None = None
    n_skipped: int = 0  # of the first axes, as Seurat's dims = 2:30 leaves out one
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
        first = n_trivial_axes(adata, key)
        if first or samples.n_genes > _MOST_AXES:
            axes_taken[key] = (first + 1, min(first + 2, samples.n_genes))
            samples = samples.part(genes=np.arange(first, axes_taken[key][1]))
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


def read_representations(adata: AnnData, options: AuditOptions) -> dict[str, Array]:
    """With all their axes, the uncorrected one first: that which the options name, else the PCA, else the first."""
    require_anndata(adata)

    def found(given: str) -> str:
        key = find_slots(adata, given).obsm
        return key if key in adata.obsm else find_name(given, adata.obsm, "embedding")

    wide = [
        key for key, entry in adata.obsm.items() if isinstance(entry, np.ndarray) and entry.shape[1:] > (_MOST_AXES,)
    ]
    keys = wide if options.embeddings is None else [found(given) for given in as_list(options.embeddings)]
    if not keys:
        raise ValueError(f"The data hold no PCA or the like. Name one with {spelling().option('embeddings')}.")
    plain = [key for key in (*keys, *wide * (len(keys) == 1)) if plain_name(key).lower() in ("pca", "unintegrated")]
    spaces = {}
    for key in dict.fromkeys([*([found(options.use_rep)] if options.use_rep else plain[:1]), *keys]):
        samples = read_input(adata, use_rep=key, metric=options.metric or "euclidean").samples
        samples.require_finite()
        spaces[key] = samples.part(genes=np.arange(min(options.n_pcs or samples.n_genes, samples.n_genes))).dense()
    return spaces


def possible_references(adata: AnnData, key: str, options: AuditOptions) -> list[Reference]:
    """What the options name; else what the picture's own record does; else all that it may have been made from."""
    if options.use_rep is not None or options.layer is not None or options.mask_var is not None:
        use_rep = options.use_rep
        if use_rep is not None and use_rep != "X" and find_slots(adata, use_rep).obsm in adata.obsm:
            use_rep = find_slots(adata, use_rep).obsm
        found = [Reference("given", use_rep, options.layer, options.mask_var)]
    else:
        recorded = _recorded_input(adata, key)
        found = [recorded] if recorded else _presumed_inputs(adata, key) or [Reference("none")]
    if options.metric is not None:
        found = [replace(reference, metric=options.metric, lacking_metric=None) for reference in found]
    return [replace(reference, n_pcs=options.n_pcs or reference.n_pcs) for reference in found]


def _recorded_input(adata: AnnData, key: str) -> Reference | None:
    entry = entry_of(adata, key)
    if is_ours(entry, "embedding"):
        record = entry["input"]
        if record["metric"] == "precomputed":
            raise ValueError(
                f"{key!r} was made from a matrix of distances, and the audit needs the values behind them. Name "
                f"those with {spelling().option('use_rep')} or {spelling().option('layer')}."
            )
        if "use_rep" in record:
            return _named_by(adata, "recorded", record["use_rep"], record)
        mask = record.get("mask_var") if record.get("mask_var") in adata.var else None
        return Reference("recorded", layer=source_layer(adata, key), mask_var=mask, metric=record["metric"])
    params = entry.get("params", {})
    if params.get("layer") or params.get("use_rep") or params.get("obsm"):
        return _named_by(adata, "recorded", params.get("use_rep") or params.get("obsm"), params)
    return Reference("none") if plain_name(key).lower() == "pca" else None


def _presumed_inputs(adata: AnnData, key: str) -> list[Reference]:
    """scanpy's graph of neighbours may be newer than the picture, so its record only suggests axes and a metric."""
    own, graphs = entry_of(adata, key).get("params", {}), graph_params(adata)
    found = []
    for name, axes in adata.obsm.items():
        is_numeric = all(dtype.kind in "fiu" for dtype in getattr(axes, "dtypes", [getattr(axes, "dtype", None)]))
        if is_numeric and name != key and axes.ndim == 2 and axes.shape[1] > _MOST_AXES:
            of_it = [params for params in graphs if _graphs_input(adata, params) == name]
            if of_it or not n_trivial_axes(adata, name):
                params = own if "perplexity" in own else next(iter(of_it or graphs), {})
                found.append(_named_by(adata, "presumed", name, params))
    on_genes = [params for params in graphs if _graphs_input(adata, params) not in adata.obsm]
    return found + [
        _named_by(adata, "presumed", None, params) for params in on_genes[:1] if found or params.get("layer")
    ]


def _graphs_input(adata: AnnData, params: Mapping) -> str:
    return "X" if params.get("layer") else params.get("use_rep") or scanpys_default(adata, params)


def _named_by(adata: AnnData, basis: Basis, use_rep: str | None, params: Mapping) -> Reference:
    metric = str(params.get("metric", "euclidean"))
    known = Reference(
        basis, metric=_METRICS.get(metric, "euclidean"), lacking_metric=None if metric in _METRICS else metric
    )
    if use_rep in (None, "X"):
        return replace(known, layer=params.get("layer") if params.get("layer") in adata.layers else None)
    if use_rep not in adata.obsm:  # it was deleted since
        return Reference("none")
    if "dims" in params:
        return replace(
            known, use_rep=use_rep, n_pcs=int(np.max(params["dims"])), n_skipped=int(np.min(params["dims"])) - 1
        )
    n_pcs = int(np.ravel(params.get("n_columns") or params.get("n_pcs") or 0)[0])
    return replace(known, use_rep=use_rep, n_pcs=min(n_pcs, adata.obsm[use_rep].shape[1]) or None)
