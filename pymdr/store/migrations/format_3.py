"""The results of format 3, whose records are rewritten. Their arrays and tables stay where they are."""

import json
from itertools import islice
from typing import cast

import pandas as pd

from pymdr.design.formula import quoted
from pymdr.store.codec import restored

_WITH_RECORDS = ("exploration", "benchmark", "audit", "selection", "selection_evaluation")
# A finding had the same slots whatever its kind. These are the fields that its columns, names and size became; a star
# takes the rest. Its numbers kept their names.
_FIELDS = {
    "prepared": ("", "scale gene_factors", ""),
    "as_given": ("", "scale", ""),
    "raw": ("", "scale", ""),
    "gaps": ("", "", "share"),
    "marked_rows": ("", "", "n_rows"),
    "batch_removed": ("*batches", "*kept", ""),
    "note": ("", "sentence", ""),
    "confounded": ("column other", "", "strength"),
    "uneven_depth": ("column", "", "strength"),
    "same_division": ("copy original", "", ""),
    "related_columns": ("column *others", "link", ""),
    "paired": ("column block", "", ""),
    "unit": ("column unit", "", "n_units"),
    "repeats": ("", "", "n_sets"),
    "adjusted": ("*terms", "", ""),
    "spellings": ("column", "*spellings", ""),
    "case_twins": ("column", "*twins", ""),
    "small_classes": ("column", "*classes", ""),
    "reference": ("", "title basis metric lacking_metric", ""),
    "axes_taken": ("picture", "*axes", ""),
    "settings": ("", "dim method", ""),
}
_OF_LIBRARIES = {"few cells": "few_cells", "shallow": "shallow", "quality": "poor_quality", "stain": "stain"}


def from_format_3(entry: dict) -> dict:
    if entry["kind"] not in _WITH_RECORDS:
        return entry
    record = json.loads(entry["record"])
    if "notes" in record:
        record["notes"] = [_finding(note) for note in record["notes"]]
    if record.get("checks"):
        _checks(record["checks"], entry)
    if test := record.get("label_test"):
        test["effect"] = {"column": record["about"]["labels"], "after": test.get("after", []), **test["difference"]}
    if advice := record.get("recommendation"):
        _recommendation(advice, record["checks"]["model"]["labels"])
    return {**entry, "record": json.dumps(record)}


def _finding(old: dict) -> dict:
    of_columns, of_names, of_size = _FIELDS.get(old["kind"], ("", "", ""))
    new = {"kind": old["kind"], "status": old["status"], **old["numbers"]}
    for names, values in ((of_columns, old["columns"]), (of_names, old["names"])):
        for place, name in enumerate(names.split()):
            new[name.lstrip("*")] = values[place:] if name.startswith("*") else values[place]
    if of_size:
        new[of_size] = old["size"]
    if old["kind"] == "settings":
        new["settings"] = old["numbers"]
    if old["kind"] == "repeats":  # its numbers were the sizes of the sets
        samples = iter(old["samples"])
        new["sets"] = [list(islice(samples, int(size))) for size in old["numbers"].values()]
    return new


def _checks(checks: dict, entry: dict) -> None:
    """Its columns had no roles but those of the labels and the sources."""
    model = checks["model"]
    for source in model["sources"]:
        source["role"] = model["variables"].get(source["name"], {})["role"] = "subject"
    if model["labels"] in model["variables"]:
        model["variables"][model["labels"]]["role"] = "labels"
    checks["flags"] = [_flag(flag, checks, entry) for flag in checks["flags"]]


def _flag(old: dict, checks: dict, entry: dict) -> dict:
    """One record served all kinds, and their findings were made from it later."""
    kind, row, size, partner = old["kind"], old["row"], old["size"], old.get("partner", -1)
    names, variables = checks["model"]["names"], checks["model"]["variables"]
    flag = {"kind": kind, "status": "look", "row": row, "sample": names[row]}
    if kind in _OF_LIBRARIES:
        status = "stop" if kind == "shallow" and size < 0.02 else "look"
        measured = {"measure": old["column"], "ratio": size, "n_markers": old.get("n_markers", 1)}
        return {**flag, **measured, "kind": _OF_LIBRARIES[kind], "status": status}
    if kind == "outlier":
        return {**flag, "times_usual": size}
    of_pair = {"partner": names[partner], "is_first": row < partner}
    if kind == "duplicate":
        return {**flag, **of_pair, "closeness": size, "status": "stop" if size < 1e-4 else "look"}
    flag |= {"column": old["column"], "recorded": "another"}
    if old["column"] in variables:
        flag["recorded"] = str(cast(pd.Series, restored(variables[old["column"]]["values"], entry)).iloc[row])
    if kind == "mixed":
        return {**flag, "other_class": old["fits"], "share": size, "status": "stop"}
    if kind == "sex":
        return {**flag, "kind": "wrong_sex", "shown": old["fits"], "status": "stop"}
    flag |= {"fits": old["fits"], "rival": old.get("rival", ""), "evidence": size}
    if not old.get("is_plain", True):
        return {**flag, "kind": "atypical"}
    if partner < 0:
        return flag
    exchange = {"also": [], "n_samples": len(names), "is_mended": bool(checks.get("mended"))}
    return {**flag, **of_pair, **exchange, "kind": "exchanged", "status": "look" if flag["rival"] else "stop"}


def _recommendation(advice: dict, labels: str) -> None:
    """Hidden factors are no terms any more, and a unit is no longer merged by hand."""

    def written(column: str) -> str:
        return f"factor({quoted(column)})" if column in advice["numbered_classes"] else quoted(column)

    terms = advice["terms"] = [term for term in advice["terms"] if term["reason"] != "hidden"]
    parts = [":".join(map(written, term["columns"])) for term in terms]
    parts += [f"(1 | {quoted(advice['unit'])})"] if advice["unit"] else []
    singles = [term["columns"][0] for term in terms if len(term["columns"]) == 1]
    advice |= {
        "question": labels or "".join(singles[-1:]),
        "subject": advice["unit"],
        "formula": "~ " + (" + ".join(parts) or "1"),
    }
