"""Where an audit is stored: two columns of `obs` for each picture, and an entry of `uns` that stands alone."""

from collections.abc import Iterable, Mapping

import numpy as np
from anndata import AnnData

from pymdr._support.wording import spelling
from pymdr.audit.integration import IntegrationResult
from pymdr.audit.result import AuditResult
from pymdr.store.audit_inputs import plain_name
from pymdr.store.embeddings import claim_key, writable
from pymdr.store.entries import is_ours, own_columns
from pymdr.store.freshness import source_record
from pymdr.store.inputs import Input
from pymdr.store.results import AUDIT, write_result

INTEGRATION = "is_of_integration"
_FLAG_COLORS = ("#D0D0D0", "#D55E00")  # for scanpy, of False and True


def column_starts(keys: Iterable[str], key_added: str | None) -> dict[str, str]:
    """By embedding, what stands before "_quality" and "_misplaced": "umap" for "X_umap"."""
    keys = list(keys)
    names = [plain_name(key) for key in keys]
    start = "" if key_added is None else f"{key_added}_"
    return {key: start + (name if names.count(name) == 1 else key) for key, name in zip(keys, names, strict=True)}


def _columns(starts: Mapping[str, str]) -> list[str]:
    return [f"{start}_{column}" for start in starts.values() for column in ("quality", "misplaced")]


def claim_names(adata: AnnData, keys: Iterable[str], key_added: str | None) -> str:
    """The key in `uns`, unless it or a column holds something that no audit wrote."""
    key = claim_key(adata, AUDIT, key_added)
    for column in _columns(column_starts(keys, key_added)):
        if column in adata.obs and column not in own_columns(adata, AUDIT):
            raise ValueError(
                f"{spelling().slot('obs', column)} holds another tool's result. Rename it, or choose other names "
                f"with {spelling().option('key_added')}."
            )
    return key


def write_audit(
    adata: AnnData, key: str, key_added: str | None, result: AuditResult, given: Input, columns: Mapping[str, str]
) -> None:
    adata, starts = writable(adata, copy=False), column_starts(result.pictures, key_added)
    for embedding, picture in result.pictures.items():
        adata.obs[f"{starts[embedding]}_quality"] = picture.quality
        adata.obs[f"{starts[embedding]}_misplaced"] = picture.misplaced
        adata.uns[f"{starts[embedding]}_misplaced_colors"] = np.array(_FLAG_COLORS, dtype=object)
    _write(adata, key, result, source_record(adata, given, columns, tuple(result.pictures)), _columns(starts))


def write_integration(
    adata: AnnData, key: str, result: IntegrationResult, given: Input, columns: Mapping[str, str]
) -> None:
    source = source_record(adata, given, columns, tuple(result.points))
    _write(adata, key, result, {**source, INTEGRATION: True}, [])


def _write(adata: AnnData, key: str, result: object, source: Mapping[str, object], columns: list[str]) -> None:
    earlier = np.atleast_1d(adata.uns[key]["columns"]).tolist() if is_ours(adata.uns.get(key), AUDIT) else []
    written = np.array(list(dict.fromkeys(earlier + columns)), dtype=object)
    write_result(adata, key, AUDIT, result, {**source, "columns": written})
