"""Bringing an entry of `uns` from an earlier format to today's. No other module knows the earlier ones."""

from pymdr.store.migrations import results
from pymdr.store.migrations.format_3 import from_format_3
from pymdr.store.migrations.inputs import step_of_format_2

_RESULTS = {
    "exploration": results.exploration,
    "benchmark": results.benchmark,
    "audit": results.audit,
    "selection": results.selection,
    "selection_evaluation": results.evaluation,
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
        return {**entry, "input": record, "moments": moments}
    if entry["kind"] in _RESULTS:
        names = entry["samples"]["name"].tolist() if "samples" in entry else []
        return {**entry, "sample_names": names, "is_unverifiable": True}
    return entry


def _from_format_2(entry: dict) -> dict:
    if entry["kind"] == "preprocessing":
        return {**entry, "steps": {name: step_of_format_2(dict(step)) for name, step in entry["steps"].items()}}
    return {**entry, **_RESULTS[entry["kind"]](entry)} if entry["kind"] in _RESULTS else entry
