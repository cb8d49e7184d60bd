"""Where an embedding is stored, and how it is read back."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from anndata import AnnData, ImplicitModificationWarning

from pymdr.core import Array
from pymdr.reducers import all_methods, get_method
from pymdr.reducers.method import EXACT, Fit, Method
from pymdr.slots.columns import find_name
from pymdr.slots.inputs import Input
from pymdr.slots.provenance import provenance_of
from pymdr.stored import is_ours, open_entry, stamp


@dataclass(frozen=True)
class Slots:
    obsm: str
    uns: str
    varm: str


def checked_key(key: Any) -> str:
    if not isinstance(key, str) or not key.strip() or "/" in key:
        raise ValueError(f"A key must be a name without a slash; got {key!r}.")
    return key


def slots_of(key: str) -> Slots:
    """A method's name, with or without "X_", means its usual slots. Any other key is used as it is, as in scanpy."""
    if (name := checked_key(key).removeprefix("X_")) in all_methods():
        return Slots(f"X_{name}", name, "PCs" if name == "pca" else name)
    return Slots(key, key, key)


def claim_slots(adata: AnnData, method: Method, key_added: str | None, data: Input, default: str = "") -> Slots:
    """The slots to write to, refusing to overwrite the input, or unasked what another tool wrote."""
    slots = slots_of((default or method.name) if key_added is None else key_added)
    if slots.obsm == data.record.get("use_rep"):
        raise ValueError(f"The result would overwrite its own input, obsm[{slots.obsm!r}]. Choose another key_added.")
    if key_added is None and not _holds_our_embedding(adata, slots):
        places = {"obsm": slots.obsm, "uns": slots.uns, **({"varm": slots.varm} if method.is_linear else {})}
        if taken := [f"{where}[{key!r}]" for where, key in places.items() if key in getattr(adata, where)]:
            raise ValueError(
                f"{taken[0]} holds another tool's result. Store this one elsewhere with "
                f"key_added='X_pymdr_{method.name}', or replace it with key_added={slots.obsm!r}."
            )
    return slots


def claim_key(adata: AnnData, kind: str, key_added: str | None) -> str:
    """Likewise for a result that lives in `uns` alone, by default under the name of its kind."""
    if key_added is not None:
        return checked_key(key_added)
    if kind in adata.uns and not is_ours(adata.uns[kind], kind):
        raise ValueError(f"uns[{kind!r}] holds another tool's result. Choose a key with key_added.")
    return kind


def _holds_our_embedding(adata: AnnData, slots: Slots) -> bool:
    entry = adata.uns.get(slots.uns)
    if not is_ours(entry, "embedding"):
        return False
    return slots.obsm not in adata.obsm or adata.obsm[slots.obsm].shape[1:] == (entry["params"]["n_components"],)


def writable(adata: AnnData, copy: bool) -> AnnData:
    """The object to write to: a copy, or `adata` itself, detached from its parent if it is a view."""
    if copy:
        return adata.to_memory(copy=True) if adata.isbacked else adata.copy()
    if adata.is_view:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ImplicitModificationWarning)
            adata.uns = dict(adata.uns)  # any assignment makes anndata copy a view's data
    return adata


def require_in_memory(adata: AnnData, copy: bool) -> None:
    if adata.isbacked and not copy:
        raise ValueError("A backed file is not changed in place. Pass copy=True, or load it with adata.to_memory().")


def write_embedding(adata: AnnData, slots: Slots, method: Method, fit: Fit, data: Input) -> None:
    record = dict(data.record)
    if data.samples.columns is not None:
        record["genes"] = data.gene_names.to_numpy(dtype=object)
    adata.obsm[slots.obsm] = fit.embedding
    if fit.loadings is not None and "use_rep" not in record:
        loadings = np.zeros((adata.n_vars, fit.loadings.shape[1]))
        loadings[slice(None) if data.samples.columns is None else data.samples.columns] = fit.loadings
        adata.varm[slots.varm] = loadings
    elif method.is_linear:
        adata.varm.pop(slots.varm, None)
    adata.uns[slots.uns] = {
        **stamp("embedding"),
        "method": method.name,
        "params": fit.params,
        "solver": fit.solver,
        **fit.approximation,
        "input": record,
        "provenance": provenance_of(data.samples, data.source).to_uns(),
        "eigenvalues": fit.eigenvalues.copy(),
        **fit.diagnostics,
    }


def read_coordinates(adata: AnnData, key: str) -> Array:
    """Any entry of `obsm`, whoever wrote it, with or without its "X_"."""
    name = next((name for name in (slots_of(key).obsm, f"X_{key}") if name in adata.obsm), key)
    return np.asarray(adata.obsm[find_name(name, adata.obsm, "embedding")])


def read_embedding(adata: AnnData, key: str) -> tuple[Method, Fit, dict[str, Any]]:
    """A stored embedding, without loadings, and the record of its input."""
    slots = slots_of(key)
    if slots.obsm not in adata.obsm and slots.uns in adata.obsm:  # R stores it without the prefix
        slots = replace(slots, obsm=slots.uns)
    if slots.uns not in adata.uns and key.removeprefix("X_") in adata.uns:
        slots = replace(slots, uns=key.removeprefix("X_"))
    entry = open_entry(
        adata.uns, slots.uns, "embedding", f"pymdr.tl.{slots.uns if slots.uns in all_methods() else 'embed'}"
    )
    if slots.obsm not in adata.obsm or not _holds_our_embedding(adata, slots):
        raise ValueError(f"obsm[{slots.obsm!r}] was removed or replaced after pymdr wrote it. Embed again.")
    method = get_method(entry["method"])
    diagnostics = {name: entry[name] for name in method.diagnostics if name in entry}
    fit = Fit(
        np.asarray(adata.obsm[slots.obsm]),
        np.atleast_1d(entry["eigenvalues"]),
        diagnostics,
        params=dict(entry["params"]),
        solver=entry.get("solver", EXACT),
    )
    return method, fit, entry
