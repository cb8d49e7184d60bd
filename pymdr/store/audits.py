"""Where an audit is stored: two columns of `obs` for each picture, and an entry of `uns` that stands alone."""

import json
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.spelling import spelling
from pymdr.audit.result import AuditedPicture, AuditResult
from pymdr.store.audit_inputs import plain_name, read_pictures
from pymdr.store.embeddings import claim_key, writable
from pymdr.store.entries import Entry, is_ours, open_entry, restore_table, stamp, storable_table
from pymdr.store.inputs import Input, read_input
from pymdr.store.provenance import provenance_of, stored_provenance

KIND = "audit"
_FLAG_COLORS = ("#D0D0D0", "#D55E00")  # for scanpy, of False and True


def column_starts(keys: Iterable[str], key_added: str | None) -> dict[str, str]:
    """By embedding, what stands before "_quality" and "_misplaced": "umap" for "X_umap"."""
    keys = list(keys)
    names = [plain_name(key) for key in keys]
    start = "" if key_added is None else f"{key_added}_"
    return {key: start + (name if names.count(name) == 1 else key) for key, name in zip(keys, names, strict=True)}


def _columns(starts: Mapping[str, str]) -> list[str]:
    return [f"{start}_{column}" for start in starts.values() for column in ("quality", "misplaced")]


def own_columns(adata: AnnData) -> list[str]:
    """The columns of `obs` that audits have written."""
    entries = [entry for entry in adata.uns.values() if is_ours(entry, KIND)]
    return [str(name) for entry in entries for name in np.atleast_1d(entry["columns"])]


def claim_names(adata: AnnData, keys: Iterable[str], key_added: str | None) -> str:
    """The key in `uns`, unless it or a column holds something that no audit wrote."""
    key = claim_key(adata, KIND, key_added)
    for column in _columns(column_starts(keys, key_added)):
        if column in adata.obs and column not in own_columns(adata):
            raise ValueError(
                f"{spelling().slot('obs', column)} holds another tool's result. Rename it, or choose other names "
                f"with {spelling().option('key_added')}."
            )
    return key


def write_audit(adata: AnnData, key: str, key_added: str | None, result: AuditResult, given: Input) -> None:
    adata, starts = writable(adata, copy=False), column_starts(result.pictures, key_added)
    for embedding, picture in result.pictures.items():
        adata.obs[f"{starts[embedding]}_quality"] = picture.quality
        adata.obs[f"{starts[embedding]}_misplaced"] = picture.misplaced
        adata.uns[f"{starts[embedding]}_misplaced_colors"] = np.array(_FLAG_COLORS, dtype=object)
    earlier = np.atleast_1d(adata.uns[key]["columns"]).tolist() if is_ours(adata.uns.get(key), KIND) else []
    samples = pd.DataFrame({"name": result.names.to_numpy(dtype=object)})
    if result.labels is not None:
        samples["label"] = result.labels.array
    adata.uns[key] = {
        **stamp(KIND),
        "columns": np.array(list(dict.fromkeys(earlier + _columns(starts))), dtype=object),
        "summary": storable_table(result.summary),
        "clusters": json.dumps(result.clusters.to_dict("list")),  # h5ad cannot hold an empty table of text
        "pictures": {f"picture_{place}": vars(own).copy() for place, own in enumerate(result.pictures.values())},
        "neighbors": result.neighbors.astype(np.int32),
        "samples": storable_table(samples),
        "labels": "" if result.labels is None else str(result.labels.name),
        "about": json.dumps(result.about),
        "input": {name: given.record[name] for name in ("layer", "use_rep") if name in given.record},
        "provenance": provenance_of(_whole_input(adata, given.record).samples, given.source).to_uns(),
    }


def _whole_input(adata: AnnData, record: Mapping) -> Input:
    return read_input(adata, record.get("layer"), record.get("use_rep"))


def audit_entry(uns: Mapping, key: str = KIND) -> Entry:
    return open_entry(uns, key, KIND, spelling().function("tl.audit"))


def audit_from_uns(entry: Entry) -> AuditResult:
    summary, samples = restore_table(entry["summary"]), entry["samples"].reset_index(drop=True)
    n_samples, pictures = len(samples), {}
    for place, key in enumerate(summary["embedding"]):
        stored = entry["pictures"][f"picture_{place}"]
        coordinates = np.reshape(stored["coordinates"], (n_samples, -1))
        pictures[key] = AuditedPicture(coordinates, np.asarray(stored["quality"]), np.asarray(stored["misplaced"]))
    return AuditResult(
        summary=summary,
        clusters=pd.DataFrame(json.loads(entry["clusters"])),
        pictures=pictures,
        neighbors=np.reshape(entry["neighbors"], (n_samples, -1)),
        names=pd.Index(samples["name"].astype(str).to_numpy()),
        labels=samples["label"].rename(entry["labels"]) if "label" in samples else None,
        about=json.loads(entry["about"]),
    )


def changes_since_audit(adata: AnnData, entry: Entry, result: AuditResult) -> list[str]:
    """Which of "samples", "pictures" and "values" are no longer those that were audited."""
    if adata.obs_names.tolist() != result.names.tolist():
        return ["samples"]
    changes, recorded = [], stored_provenance(entry)
    try:
        now = read_pictures(adata, list(result.pictures)).coordinates
    except ValueError:  # one is gone
        now = {}
    if not all(np.array_equal(now.get(key, []), own.coordinates) for key, own in result.pictures.items()):
        changes.append("pictures")
    try:
        values = _whole_input(adata, entry["input"]).samples
    except ValueError:
        return [*changes, "values"]
    if recorded is not None and recorded.differences(provenance_of(values, recorded.source)):
        changes.append("values")
    return changes
