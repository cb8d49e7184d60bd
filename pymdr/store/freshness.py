"""What a stored result was made from, and the one check of what has changed since."""

import json
import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import ArrayLike

from pymdr._support.wording import listed, spelling
from pymdr.core.samples import Samples
from pymdr.errors import PymdrWarning
from pymdr.findings.values import Freshness
from pymdr.store.codec import Entry, picture_digest
from pymdr.store.embeddings import read_pictures
from pymdr.store.inputs import Input, read_input
from pymdr.store.pooling import Pools
from pymdr.store.provenance import KEY, digest, provenance_of, stored_provenance

REORDERED = "order of the samples"


def source_record(
    adata: AnnData,
    data: Input,
    columns: Mapping[str, str],
    pictures: tuple[str, ...] = (),
    spaces: tuple[str, ...] = (),
) -> dict[str, object]:
    """The entries for `uns`. `columns` has, by what a reader would call it, each column that the result rests on.

    Of the `pictures` it rests on the axes that are drawn, and of the `spaces` on all.
    """
    digests = [["obs", title, name, _column_digest(adata, name)] for title, name in columns.items()]
    digests += [["obsm", "pictures", key, _DIGESTS["obsm"](adata, key)] for key in pictures]
    digests += [["axes", "representations", key, _DIGESTS["axes"](adata, key)] for key in spaces]
    names = {name: str(value) for name, value in data.record.items() if name in ("layer", "use_rep", "mask_var")}
    return {
        "input": names,
        KEY: provenance_of(_values(adata, names), data.source).to_uns(),
        "digests": json.dumps(digests),
    }


def pooling_record(pools: Pools) -> dict[str, object]:
    """For a result of pooled cells. The rest of its record is that of the pools, which spares a pass over the cells."""
    sample, by, *_ = *pools.keys, ""
    return {"pooling": json.dumps([pools.layer, sample, by, _column_digest(pools.cells, by)])}


def stored_pools(cells: AnnData, entry: Entry) -> Pools:
    layer, sample, by, _ = json.loads(entry["pooling"])
    return Pools.of(cells, [sample, by] if by else [sample], layer)


def freshness_of(adata: AnnData, entry: Entry) -> Freshness:
    """How the data differ now from those that made the result."""
    if "pooling" in entry:
        *_, by, of_types = json.loads(entry["pooling"])
        try:
            pooled = stored_pools(adata, entry).samples()
        except ValueError:  # a column or the layer is gone
            return Freshness(("samples",))
        found = freshness_of(pooled, {name: part for name, part in entry.items() if name != "pooling"})
        are_same_types = _column_digest(adata, by) == of_types
        return found if are_same_types else replace(found, changes=(*found.changes, "cell types"))
    try:
        changes = changed_values(entry, _values(adata, entry.get("input") or {}))
    except ValueError:  # the layer, embedding or mask is gone
        changes = ["values"]
    if not {"samples", REORDERED} & set(changes):  # or every column has changed with them
        for slot, title, name, then in json.loads(entry.get("digests", "[]")):
            if title not in changes and _DIGESTS[slot](adata, name) != then:
                changes.append(title)
    return Freshness(tuple(changes), not entry.get("is_unverifiable", False))


def checked_freshness(adata: AnnData, entry: Entry, key: str) -> Freshness:
    """The same, with a warning if anything has changed."""
    found = freshness_of(adata, entry)
    if found.changes:
        message = f"{spelling().slot('uns', key)} is out of date: the {listed(found.changes)} changed. Run it again."
        warnings.warn(message, PymdrWarning, stacklevel=3)
    return found


def require_fresh(adata: AnnData, exploration: Entry) -> None:
    if changes := freshness_of(adata, exploration).changes:
        raise ValueError(
            f"The {listed(changes)} changed after the exploration. Run {spelling().function('tl.explore')} again."
        )


def source_of(entry: Entry) -> dict[str, object]:
    """The record in a stored result, for another that is made from the same."""
    return {name: entry[name] for name in ("input", KEY, "digests", "pooling") if name in entry}


def changed_values(entry: Entry, samples: Samples) -> list[str]:
    """How these values differ from those that made a result, as far as its record can tell."""
    if recorded := stored_provenance(entry):
        return list(filter(None, [recorded.difference(provenance_of(samples, recorded.source))]))
    from pymdr.store.migrations import changes_without_provenance  # here, for the start-up time

    return changes_without_provenance(entry, samples)


def _values(adata: AnnData, names: Mapping[str, str]) -> Samples:
    return read_input(adata, names.get("layer"), names.get("use_rep"), names.get("mask_var")).samples


def _column_digest(adata: AnnData, name: str) -> str:
    """Of the values as they are written, whatever their type."""
    columns = adata.obs.rename(columns=str)
    if name not in columns:
        return ""
    codes, values = pd.factorize(columns[name])
    return digest(np.append(pd.Series(values).astype("string").to_numpy(dtype=object), "nan")[codes].tolist())


def _picture(adata: AnnData, key: str) -> ArrayLike:
    try:
        return read_pictures(adata, key).coordinates[key]
    except (ValueError, KeyError):  # it is gone
        return []


_DIGESTS: dict[str, Callable[[AnnData, str], str]] = {
    "obs": _column_digest,
    "obsm": lambda adata, key: picture_digest(_picture(adata, key)),
    "axes": lambda adata, key: picture_digest(
        read_input(adata, use_rep=key).samples.dense() if key in adata.obsm else []
    ),
}
