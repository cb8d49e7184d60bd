"""The results of format 3, whose records are rewritten. Their arrays and tables stay where they are."""

import json

from pymdr.design.formula import quoted

_WITH_RECORDS = ("exploration", "benchmark", "selection_evaluation")


def from_format_3(entry: dict) -> dict:
    if entry["kind"] not in _WITH_RECORDS:
        return entry
    record = json.loads(entry["record"])
    if record.get("checks"):
        _checks(record["checks"])
    if test := record.get("label_test"):
        test["effect"] = {"column": record["about"]["labels"], "after": test.get("after", []), **test["difference"]}
    if advice := record.get("recommendation"):
        _recommendation(advice, record["checks"]["model"]["labels"])
    return {**entry, "record": json.dumps(record)}


def _checks(checks: dict) -> None:
    """Its columns had no roles but those of the labels and the sources."""
    model = checks["model"]
    for source in model["sources"]:
        source["role"] = model["variables"].get(source["name"], {})["role"] = "subject"
    if model["labels"] in model["variables"]:
        model["variables"][model["labels"]]["role"] = "labels"
    for flag in checks["flags"]:
        if not flag.get("is_plain", True):
            flag["kind"] = "atypical"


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
