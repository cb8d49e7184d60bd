"""Each kind of result of formats 1 and 2, as format 3 would have stored it."""

import json
from collections.abc import Mapping
from typing import cast

import numpy as np
import pandas as pd

from pymdr.core.libraries import MEASURES
from pymdr.core.scale import Scale
from pymdr.findings.values import AreRaw, InputDescription, findings_on_values
from pymdr.store.codec import encode, picture_digest

_TABLES = ("scores", "failures", "samples", "axis_genes", "permutations", "predictions", "davies_bouldin")

_SENTENCES = ("preparation", "notes", "sample_notes")


def _rows(values: object, n_rows: int) -> np.ndarray:
    return np.reshape(np.asarray(values), (n_rows, -1))


def _encoded(fields: Mapping[str, object]) -> dict[str, object]:
    return encode({name: value for name, value in fields.items() if value is not None})


def exploration(entry: dict) -> dict[str, object]:
    records, before = json.loads(entry["records"]), entry.get("before")
    n_samples = records["about"]["n_samples"]
    if before is not None:
        coordinates, ratios = _rows(before["coordinates"], n_samples), np.atleast_1d(before["variance_ratio"])
        before = {"batches": json.loads(before["batches"]), "coordinates": coordinates, "variance_ratio": ratios}
    fields = {
        "checks": sample_checks(entry["checks"]),
        "pictures": [
            {"method": method, "coordinates": _rows(entry["coordinates"][method], n_samples), "faithfulness": score}
            for method, score in records["pictures"]
        ],
        "axis_genes": pd.DataFrame(records["axis_genes"]),
        "gene_values": under_own_names(entry["gene_values"], records["gene_names"]),
        "about": description(records["about"]),
        "notes": notes(records["about"]),
        "before": before,
    }
    return {**_encoded(fields), **source(entry), "is_unverifiable": True}  # it has no record of the other columns


def benchmark(entry: dict) -> dict[str, object]:
    about, tables = (
        json.loads(entry["about"]),
        {name: entry[name].reset_index(drop=True) for name in _TABLES if name in entry},
    )
    for name in tables.keys() & {"scores", "permutations", "predictions"}:
        tables[name]["dim"] = pd.Series(
            [int(dim) if dim.isdigit() else dim for dim in tables[name]["dim"]], dtype=object
        )
    n_samples, found = len(tables["samples"]), notes(about)
    checks = sample_checks(entry["checks"]) if "checks" in entry else None
    pairs = pd.DataFrame(json.loads(entry["checks"]["records"])["confounded"]).itertuples(index=False) if checks else ()
    found += [
        _finding("confounded", "look", columns=list(pair[:2]), size=pair[2])
        for pair in pairs
        if about["labels"] in pair
    ]
    names = json.loads(entry["gene_values"]["names"]) if "gene_values" in entry else []
    difference = about.pop("difference", None)
    fields = {
        **tables,
        "about": description(about),
        "notes": found,
        "checks": checks,
        "gene_values": pd.DataFrame(_rows(entry["gene_values"]["values"], n_samples), columns=names) if names else None,
        "is_test": np.reshape(entry["is_test"], (-1, n_samples)).astype(bool) if "is_test" in entry else None,
        "label_test": difference and {"difference": {**difference, "n_units": about["n_units"]}},
        "pictures": [
            {**picture, "params": json.loads(picture["params"])} for _, picture in sorted(entry["pictures"].items())
        ],
    }
    return {**_encoded(fields), **source(entry)}


def audit(entry: dict) -> dict[str, object]:
    about, samples = json.loads(entry["about"]), entry["samples"].reset_index(drop=True)
    pictures = [entry["pictures"][f"picture_{place}"] for place in range(len(entry["summary"]))]
    fields = {
        "summary": entry["summary"].reset_index(drop=True),
        "clusters": pd.DataFrame(json.loads(entry["clusters"])),
        "pictures": {
            key: {**picture, "coordinates": _rows(picture["coordinates"], len(samples))}
            for key, picture in zip(entry["summary"]["embedding"], pictures, strict=True)
        },
        "neighbors": _rows(entry["neighbors"], len(samples)),
        "names": samples["name"].astype(str).tolist(),
        "labels": samples["label"].rename(entry["labels"]) if "label" in samples else None,
        "about": description(about),
        "notes": notes(about),
    }
    digests = [
        ["obsm", "pictures", key, picture_digest(picture["coordinates"])]
        for key, picture in zip(entry["summary"]["embedding"], pictures, strict=True)
    ]
    return {**_encoded(fields), "digests": json.dumps(digests), "is_unverifiable": "label" in samples}


def _cohort(entry: dict) -> dict[str, object]:
    """What ties a selection to its evaluation."""
    if "provenance" not in entry:
        return {}
    digests = "/".join(entry["provenance"][name] for name in ("labels", "split"))
    return {"cohort": f"{digests}/", "is_prepared": bool(entry["is_prepared"])}


def selection(entry: dict) -> dict[str, object]:
    about, genes = json.loads(entry["about"]), np.atleast_1d(entry["selected_genes"])
    components, f_test = np.atleast_1d(entry["components"]).astype(int), entry.get("f_test")
    fields = {
        **{name: entry.get(name) for name in ("prefix", "labels", "labels_are_a_column", "threshold")},
        **{name: int(entry[name]) for name in ("n_considered", "n_resamples")},
        "params": {name: np.asarray(value).tolist() for name, value in entry["params"].items()},
        "about": description(about),
        "notes": notes(about),
        "samples": entry["samples"].reset_index(drop=True),
        "earlier": [
            {
                "labels": trace["labels"],
                "samples": trace["samples"].reset_index(drop=True),
                "gene_lists": [np.atleast_1d(part["selected_genes"]) for part in (trace, trace.get("f_test", trace))],
                "n_considered": int(trace["n_considered"]),
            }
            for trace in (entry.get("earlier") or {}).values()
        ],
        "selected_genes": genes,
        "components": components,
        "coefficients": np.atleast_2d(entry["coefficients"]),
        "variance_ratio": np.atleast_1d(entry["variance_ratio"]),
        "loadings": np.reshape(entry["loadings"], (-1, len(components))),
        "gene_scores": np.ravel(entry.get("gene_scores", [])),
        "z_scores": f_test and np.reshape(entry["z_scores"], (-1, len(genes))),
        "f_test": f_test
        and {
            "selected_genes": np.atleast_1d(f_test["selected_genes"]),
            "z_scores": np.reshape(f_test["z_scores"], (-1, len(genes))),
            "n_significant": int(f_test["n_significant"]),
        },
    }
    return {**_encoded(fields), **_cohort(entry)}


def evaluation(entry: dict) -> dict[str, object]:
    about, label_test = json.loads(entry["about"]), None
    if "p_value" in about:  # it kept no share of the variance
        known = {name: about[name] for name in ("p_value", "least_p", "apart")} | {"n_units": about["n_independent"]}
        label_test = {"difference": {"share": np.nan, "adjusted_share": np.nan, "seen_in": "variance", **known}}
    fields = {"scores": entry["scores"].reset_index(drop=True), "about": description(about), "notes": notes(about)}
    return {**_encoded({**fields, "label_test": label_test}), **_cohort(entry)}


def under_own_names(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    return table.set_axis(pd.Index(names, dtype=object), axis=1).reset_index(drop=True)


def sample_checks(stored: Mapping) -> dict[str, object]:
    records = json.loads(stored["records"])
    names, columns = records["names"], under_own_names(stored["columns"], records["column_names"])
    scores, of_labels = np.reshape(stored["scores"], (len(names), -1)), records["label_effect"]
    tested = pd.Index([effect["column"] for effect in records["effects"]], dtype=object, name="column")
    axes = [f"PC{number}" for number in range(1, scores.shape[1] + 1)]
    copies = {flag["row"] for flag in records["findings"] if flag["kind"] == "duplicate"}
    model = {
        "names": names,
        "variables": {
            name: {"name": name, "values": values, "is_technical": name in MEASURES} for name, values in columns.items()
        },
        "left_out": records["left_out"],
        "relations": [
            {"link": "confounded", "column": first, "others": [second], "strength": strength}
            for first, second, strength in pd.DataFrame(records["confounded"]).itertuples(index=False)
        ],
        "sources": [],
        "repeats": [{"rows": rows, "closeness": float(copies.isdisjoint(rows))} for rows in records["repeats"]],
        "labels": of_labels["column"] if of_labels else "",
    }
    return {
        "model": model,
        "effects": records["effects"],
        "drivers": records["drivers"],
        "terms": [of_labels] if of_labels else [],
        "axes": pd.DataFrame(np.reshape(records["axes"], (len(tested), len(axes))), tested, axes),
        "flags": [_flag(flag, names) for flag in records["findings"]],
        "searched": records["searched"],
        "quality": columns.filter(MEASURES),
        "scores": scores,
        "variance_ratio": np.atleast_1d(stored["variance_ratio"]),
        "map_rows": np.asarray(stored["map_rows"], dtype=int),
        "map_distances": np.asarray(stored["map_distances"]),
    }


def _flag(old: dict, names: list[str]) -> dict[str, object]:
    flag = {"row": old["row"], "kind": old["kind"], "size": old["size"], "column": old["column"]}
    return (
        {**flag, "partner": names.index(old["other"])} if old["kind"] == "duplicate" else {**flag, "fits": old["other"]}
    )


def _scale_and_range(sentence: str) -> tuple[str, str]:
    """As in "counts, from about 0 to 100"."""
    scale, _, value_range = sentence.partition(", ")
    return (scale, value_range) if scale in list(Scale) else (Scale.OTHER.value, "")


def description(old: dict) -> dict:
    about = {"reading": [], **{name: value for name, value in old.items() if name not in _SENTENCES}}
    used = about["scale"] or about["scale_found"] or Scale.EMBEDDING.value
    if not about["scale"] and used != Scale.DISTANCES:
        used = Scale.EMBEDDING.value
    about["scale_found"], about["range_found"] = _scale_and_range(about["scale_found"] or used)
    about["scale"], about["range"] = _scale_and_range(used)
    return {**about, "steps": [step.partition(" ")[0] for step in about["preprocessing"]]}


def notes(old: dict) -> list[dict]:
    """They were stored as sentences, and stay so."""
    found = [_finding("note", "fine", names=[sentence]) for name in _SENTENCES for sentence in old.get(name, [])]
    for note in findings_on_values(cast(InputDescription, description(old)), None):
        if isinstance(note, AreRaw):
            found.append(_finding("raw", "look", names=[note.scale], numbers={"standardized": note.standardized}))
    return found


def _finding(kind: str, status: str, **slots: object) -> dict:
    return {"kind": kind, "status": status, "columns": [], "samples": [], "names": [], "numbers": {}, **slots}


def source(entry: dict) -> dict[str, object]:
    """The digests of the labels and groups were part of the provenance."""
    names, provenance = dict(entry.get("input") or {}), entry.get("provenance", {})
    digests = [["obs", role, names.pop(role), provenance[role]] for role in ("labels", "groups") if role in names]
    return {"input": names, "digests": json.dumps(digests)}


def step_of_format_2(step: dict) -> dict:
    if "scale_before" in step:
        step["scale_before"], step["range_before"] = _scale_and_range(step["scale_before"])
    if step["name"] == "log_cpm":  # its values were log2(CPM + offset), which new samples must match
        step["constants"] = {"factor": step["params"]["offset"], **step["constants"]}
    return step
