"""Writing an embedding without harming another tool's, and reading it back."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from anndata import AnnData

from pymdr._support.checks import as_list
from pymdr._support.wording import spelling
from pymdr.core import Array
from pymdr.core.samples import Samples
from pymdr.reducers import all_methods, get_method
from pymdr.reducers.method import EXACT, Fit, Method
from pymdr.store.batches import IN_EMBEDDING, corrections_behind
from pymdr.store.codec import Entry
from pymdr.store.columns import find_name
from pymdr.store.entries import is_ours, open_entry, stamp
from pymdr.store.inputs import Input, read_input, require_anndata
from pymdr.store.keys import SCANPYS_PICTURES, Slots, checked_key, entry_of, find_slots, slots_around, slots_of
from pymdr.store.lineage import origins
from pymdr.store.provenance import provenance_of, stored_provenance

# What scanpy.tl.ingest asks of a PCA. It needs no mask, since the genes outside one have loadings of 0.
_FOR_INGEST = {"zero_center": True, "use_highly_variable": False}

MOST_PICTURE_AXES = 3


def claim_slots(adata: AnnData, method: Method, key_added: str | None, data: Input, default: str = "") -> Slots:
    """The slots to write to, refusing to overwrite the input, part of a result, or unasked what another tool wrote."""
    slots = slots_of(default or method.name) if key_added is None else _named_slots(adata, method, key_added)
    if slots.obsm in adata.uns:
        slots = slots_around(adata, slots.obsm)
    owner = _owner_of_entry(adata, slots)
    spelled = spelling()
    if data.record.get("use_rep") in (slots.obsm, owner):
        raise ValueError(
            f"The result would overwrite its own input, {spelled.slot('obsm', data.record['use_rep'])}. "
            f"Choose another {spelled.option('key_added')}."
        )
    if key_added is not None:
        if owner != slots.obsm:
            raise ValueError(
                f"{spelled.slot('uns', slots.uns)} describes {spelled.slot('obsm', owner)}. Choose another "
                f"{spelled.option('key_added')}, or replace that result with {spelled.setting('key_added', owner)}."
            )
    elif not _holds_our_embedding(adata, slots):
        places = [("obsm", slots.obsm), ("obsm", owner), ("uns", slots.uns)]
        if method.is_linear:
            places.append(("varm", slots.varm))
        taken = [spelled.slot(where, key) for where, key in places if key in getattr(adata, where)]
        if taken:
            elsewhere = spelled.setting("key_added", f"X_pymdr_{method.name}")
            raise ValueError(
                f"{taken[0]} holds another tool's result. Store this one elsewhere with {elsewhere}, "
                f"or replace it with {spelled.setting('key_added', owner)}."
            )
    return slots


def _named_slots(adata: AnnData, method: Method, key: str) -> Slots:
    """An embedding that has this very key is replaced whole, in the slots that it has.

    Only UMAP itself takes "umap" for "X_umap", and likewise t-SNE: that is where scanpy keeps the user's own picture.
    """
    is_literal = checked_key(key) in adata.obsm or (key in SCANPYS_PICTURES and key != method.name)
    return slots_around(adata, key if is_literal else slots_of(key).obsm)


def _owner_of_entry(adata: AnnData, slots: Slots) -> str:
    """The key in `obsm` of the embedding that the entry in `uns` describes now."""
    if slots.uns not in adata.uns:
        return slots.obsm
    return next((key for key in adata.obsm if slots_around(adata, key).uns == slots.uns), slots.obsm)


def claim_key(adata: AnnData, kind: str, key_added: str | None) -> str:
    """Likewise for a result that lives in `uns` alone, by default under the name of its kind."""
    if key_added is not None:
        return checked_key(key_added)
    if kind in adata.uns and not is_ours(adata.uns[kind], kind):
        raise ValueError(
            f"{spelling().slot('uns', kind)} holds another tool's result. "
            f"Choose a key with {spelling().option('key_added')}."
        )
    return kind


def _holds_our_embedding(adata: AnnData, slots: Slots) -> bool:
    entry = adata.uns.get(slots.uns)
    if not is_ours(entry, "embedding"):
        return False
    owner = _owner_of_entry(adata, slots)
    if owner != slots.obsm and slots.obsm in adata.obsm:
        return False
    return owner not in adata.obsm or adata.obsm[owner].shape[1:] == (entry["params"]["n_components"],)


def require_in_memory(adata: AnnData, copy: bool) -> None:
    if adata.isbacked and not copy:
        raise ValueError(
            f"A backed file is not changed in place. Pass {spelling().setting('copy', True)}, "
            "or load it with adata.to_memory()."
        )


def write_embedding(adata: AnnData, slots: Slots, method: Method, fit: Fit, data: Input, n_shown: int) -> None:
    """`n_shown` of the axes are the picture; only a PCA that is kept for scanpy has more."""
    record: dict[str, object] = dict(data.record)
    if "use_rep" in data.record:
        behind = origins(adata, data.record["use_rep"])
        if len(behind) == 1 and behind[0].to_uns():
            record["origin"] = behind[0].to_uns()
    elif data.samples.columns is not None:
        record["genes"] = data.gene_names.to_numpy(dtype=object)
    details = {
        "solver": fit.solver,
        **fit.approximation,
        "input": record,
        "provenance": provenance_of(data.samples, data.source).to_uns(),
        **fit.diagnostics,
    }
    corrections = corrections_behind(adata, data)
    if corrections:
        details[IN_EMBEDDING] = json.dumps(corrections)
    write_coordinates(adata, slots, method, fit, n_shown, details)
    if fit.loadings is not None and "use_rep" not in record:
        loadings = fit.loadings
        if data.samples.columns is not None:
            loadings = np.zeros((adata.n_vars, fit.loadings.shape[1]))
            loadings[data.samples.columns] = fit.loadings
        adata.varm[slots.varm] = loadings


def write_coordinates(
    adata: AnnData, slots: Slots, method: Method, fit: Fit, n_shown: int, details: Mapping[str, object]
) -> None:
    """Replace all of the result that was in these slots."""
    former = _owner_of_entry(adata, slots)  # R stores pymdr's embeddings without the "X_"
    if former in adata.obsm or method.is_linear:
        adata.varm.pop(slots.varm, None)
    if former != slots.obsm:
        del adata.obsm[former]
    adata.obsm[slots.obsm] = fit.embedding
    adata.uns[slots.uns] = {
        **stamp("embedding"),
        "method": method.name,
        "params": {**fit.params, **(_FOR_INGEST if method.name == "pca" else {})},
        "n_shown": n_shown,
        "eigenvalues": fit.eigenvalues.copy(),
        "output": provenance_of(Samples(fit.embedding)).to_uns(),
        **details,
    }


def read_coordinates(adata: AnnData, key: str) -> Array:
    """The picture in any entry of `obsm`, whoever wrote it, with or without its "X_"."""
    slots = find_slots(adata, key)
    name = find_name(slots.obsm if slots.obsm in adata.obsm else key, adata.obsm, "embedding")
    coordinates, entry = np.asarray(adata.obsm[name]), entry_of(adata, name)
    if entry.get("n_shown", np.inf) < coordinates.shape[-1] and is_described(adata, name):
        return coordinates[:, : int(entry["n_shown"])]
    return coordinates[:, n_trivial_axes(adata, name) :]


def n_trivial_axes(adata: AnnData, key: str) -> int:
    """The first column of scanpy's diffusion map is the steady state, which its own plots skip too."""
    entry = entry_of(adata, key)
    is_scanpys = key.removeprefix("X_").lower() == "diffmap" or "evals" in entry
    return int(is_scanpys and not is_ours(entry, "embedding") and np.shape(adata.obsm[key])[-1] > 1)


def is_described(adata: AnnData, key: str) -> bool:
    """Whether pymdr made these very coordinates, though some samples may have been dropped or moved since."""
    slots = find_slots(adata, key)
    if slots.obsm not in adata.obsm or not _holds_our_embedding(adata, slots):
        return False
    written = stored_provenance(adata.uns[slots.uns], "output")
    return written is None or written.covers(provenance_of(Samples(np.asarray(adata.obsm[slots.obsm]))))


def variance_shares(adata: AnnData, key: str) -> Array | None:
    """Each axis's share of the variance of these samples' genes, if that is known."""
    entry = entry_of(adata, key)
    if not is_described(adata, key) or "variance_ratio" not in entry or "use_rep" in entry["input"]:
        return None
    # A share holds only for the samples that were embedded, and then each axis still has its variance.
    variances = np.asarray(adata.obsm[find_slots(adata, key).obsm]).var(axis=0) * adata.n_obs
    is_whole = np.allclose(variances, np.atleast_1d(entry["variance"]) * (adata.n_obs - 1), rtol=1e-5, atol=0)
    return np.atleast_1d(entry["variance_ratio"]) if is_whole else None


def read_embedding(adata: AnnData, key: str) -> tuple[Method, Fit, Entry]:
    """A stored embedding, without loadings, and its entry in `uns`."""
    slots = find_slots(adata, key)
    maker = slots.uns if slots.uns in all_methods() else "embed"
    entry = open_entry(adata.uns, slots.uns, "embedding", spelling().function(f"tl.{maker}"))
    if not is_described(adata, key):
        where = spelling().slot("obsm", slots.obsm)
        raise ValueError(f"{where} was removed or replaced after pymdr wrote it. Embed again.")
    method = get_method(entry["method"])
    diagnostics = {name: entry[name] for name in method.diagnostics if name in entry}
    fit = Fit(
        np.asarray(adata.obsm[slots.obsm]),
        np.atleast_1d(entry["eigenvalues"]),
        diagnostics,
        params={name: value for name, value in entry["params"].items() if name not in _FOR_INGEST},
        solver=entry.get("solver", EXACT),
    )
    return method, fit, entry


@dataclass(frozen=True)
class StoredPictures:
    coordinates: dict[str, Array]  # by the key in `obsm`
    axes_taken: dict[str, tuple[int, int]]  # of those that have more than a picture's, counted from 1


def plain_name(key: str) -> str:
    return key.removeprefix("X_")


def read_pictures(adata: AnnData, keys: str | Iterable[str] | None) -> StoredPictures:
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
        if first or samples.n_genes > MOST_PICTURE_AXES:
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
    return StoredPictures(coordinates, axes_taken)
