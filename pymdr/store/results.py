"""Putting a result into `uns`, and getting it back with what has changed since."""

from collections.abc import Mapping

from anndata import AnnData

from pymdr._support.wording import spelling
from pymdr.store.codec import encode
from pymdr.store.embeddings import writable
from pymdr.store.entries import open_entry, stamp

EXPLORATION, BENCHMARK, AUDIT = "exploration", "benchmark", "audit"
SELECTION, EVALUATION = "selection", "selection_evaluation"
_MAKERS = {
    EXPLORATION: "tl.explore",
    BENCHMARK: "tl.benchmark",
    AUDIT: "tl.audit",
    SELECTION: "tl.select_genes",
    EVALUATION: "tl.evaluate_selection",
}


def write_result(adata: AnnData, key: str, kind: str, result: object, source: Mapping[str, object]) -> None:
    """`source` is the record of what the result was made from."""
    writable(adata, copy=False).uns[key] = {**encode(result), **source, **stamp(kind)}


def result_entry(uns: Mapping, key: str, kind: str) -> dict:
    """In today's format."""
    return open_entry(uns, key, kind, spelling().function(_MAKERS[kind]))
