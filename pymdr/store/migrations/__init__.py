"""Bringing an entry of `uns` from an earlier format to today's. No other module knows the earlier ones."""

import numpy as np
import pandas as pd

from pymdr.core import Array
from pymdr.core.samples import Samples
from pymdr.store.codec import Entry
from pymdr.store.migrations import format_2
from pymdr.store.migrations.format_2 import step_of_format_2
from pymdr.store.migrations.format_3 import from_format_3

_RESULTS = {
    "exploration": format_2.exploration,
    "benchmark": format_2.benchmark,
    "audit": format_2.audit,
    "selection": format_2.selection,
    "selection_evaluation": format_2.evaluation,
}


def upgraded(entry: dict) -> dict:
    """The stored entry itself is never changed."""
    if entry["format_version"] < 2:
        entry = _from_format_1(entry)
    if entry["format_version"] < 3:
        entry = _from_format_2(entry)
    if entry["format_version"] < 4:
        entry = from_format_3(entry)
    return entry


def _from_format_1(entry: dict) -> dict:
    """Format 1 has no provenance, and none can be made up.

    It knew a few moments of the input, or the samples' names.
    """
    if "fingerprint" in entry.get("input", {}):
        record = dict(entry["input"])
        moments = record.pop("fingerprint")
        added = {"cut_shortcuts": False} if entry.get("method") == "isomap" else {}
        return {**entry, "input": record, "moments": moments, "params": {**added, **entry["params"]}}
    if entry["kind"] in _RESULTS:
        names = entry["samples"]["name"].tolist() if "samples" in entry else []
        return {**entry, "sample_names": names, "is_unverifiable": True}
    return entry


def _from_format_2(entry: dict) -> dict:
    if entry["kind"] == "preprocessing":
        return {**entry, "steps": {name: step_of_format_2(dict(step)) for name, step in entry["steps"].items()}}
    return {**entry, **_RESULTS[entry["kind"]](entry)} if entry["kind"] in _RESULTS else entry


def changes_without_provenance(entry: Entry, samples: Samples) -> list[str]:
    """How these values differ from those behind an entry of format 1, as far as it can tell."""
    if "moments" in entry:
        are_same = np.allclose(_moments(samples), entry["moments"], rtol=1e-6, atol=0)
        return [] if are_same else ["samples, genes or values"]
    return [] if set(entry["sample_names"]) <= set(pd.Index(samples.sample_names)) else ["samples"]


def _moments(samples: Samples) -> Array:
    """All that format 1 knew of an embedding's input: its shape, and two sums over at most 64 genes."""
    count = np.clip(2**17 // samples.n_samples, 1, min(64, samples.n_genes))
    block = samples.part(genes=np.arange(count), metric="euclidean").dense()
    return np.array([samples.n_samples, samples.n_genes, np.abs(block).sum(), block.var(axis=0).sum()])
