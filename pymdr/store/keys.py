"""The keys of `obsm`, `uns` and `varm` that together hold one embedding, whether pymdr, scanpy or R chose them."""

from collections.abc import Mapping
from dataclasses import dataclass

from anndata import AnnData

from pymdr.reducers import all_methods
from pymdr.store.codec import Entry
from pymdr.store.entries import is_ours

SCANPYS_PICTURES = ("umap", "tsne")


@dataclass(frozen=True)
class Slots:
    obsm: str
    uns: str
    varm: str


def checked_key(key: object) -> str:
    if not isinstance(key, str) or not key.strip() or "/" in key:
        raise ValueError(f"A key must be a name without a slash; got {key!r}.")
    return key


def slots_of(key: str) -> Slots:
    """A method's name, with or without "X_", means its usual slots. Any other key is used as it is, as in scanpy."""
    name = checked_key(key).removeprefix("X_")
    return _usual_slots(name) if name in all_methods() else Slots(key, key, key)


def _usual_slots(name: str) -> Slots:
    return Slots(f"X_{name}", name, "PCs" if name == "pca" else name)


def find_slots(adata: AnnData, key: str) -> Slots:
    """Where the embedding of this name lies: under the key itself, or else with or without an "X_"."""
    spellings = (checked_key(key), f"X_{key}", key.removeprefix("X_"))
    found = next((name for name in spellings if name in adata.obsm), None)
    return slots_of(key) if found is None else slots_around(adata, found)


def slots_around(adata: AnnData, obsm: str) -> Slots:
    """The slots that go with an entry of `obsm`.

    scanpy's `key_added` and its version 2 use one key for all three. Otherwise obsm["X_pca"] goes with uns["pca"],
    unless that describes an obsm["pca"].
    """
    name = obsm.removeprefix("X_")
    if obsm in adata.uns or name in adata.obsm:
        return Slots(obsm, obsm, obsm)
    is_known = name in all_methods() or name in SCANPYS_PICTURES or is_ours(adata.uns.get(name), "embedding")
    return _usual_slots(name) if is_known and name != obsm else Slots(obsm, obsm, obsm)


def entry_of(adata: AnnData, key: str) -> Entry:
    """What `uns` says of an embedding, whoever made it; empty if nothing."""
    entry = adata.uns.get(find_slots(adata, key).uns)
    return entry if isinstance(entry, Mapping) else {}
