"""Where a gene selection is stored."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr.errors import PymdrWarning
from pymdr.scoring.labels import encode
from pymdr.store.entries import is_ours, open_entry
from pymdr.store.inputs import read_input
from pymdr.store.provenance import provenance_of, stored_provenance

KIND = "selection"
COLUMNS = ("selected", "score", "rank", "n_passed", "frequency")
F_COLUMNS = ("f_selected", "f_rank", "f_fdr")  # the F-test's list; format 1 has none


def selection_key(prefix: str) -> str:
    return f"{prefix}_selection"


def read_selection(adata: AnnData, prefix: str) -> dict[str, Any]:
    entry = open_entry(adata.uns, selection_key(prefix), KIND, "pymdr.tl.select_genes")
    columns = COLUMNS + F_COLUMNS if "f_test" in entry else COLUMNS
    if missing := [name for column in columns if (name := f"{prefix}_{column}") not in adata.var]:
        raise ValueError(f"The gene column {missing[0]!r} is gone. Run pymdr.tl.select_genes again.")
    return entry


def selection_classes(adata: AnnData, entry: dict[str, Any]) -> pd.Series:
    """The classes that the selection was made from, for the samples that `adata` has now."""
    used = entry["samples"]
    if used["name"].tolist() == adata.obs_names.tolist():
        return used["class"].reset_index(drop=True)
    return used.drop_duplicates("name").set_index("name")["class"].reindex(adata.obs_names).reset_index(drop=True)


def changes_since_selection(adata: AnnData, entry: Mapping) -> list[str]:
    """Which of "samples", "genes", "values" and "labels" are no longer those that made a selection."""
    recorded, layer = stored_provenance(entry), entry["input"].get("layer")
    if recorded is None:  # format 1 knew its samples by name alone
        return [] if set(entry["samples"]["name"]) == set(adata.obs_names) else ["samples"]
    if layer is not None and layer not in adata.layers:
        return ["values"]
    now = provenance_of(read_input(adata, layer).samples, recorded.source)
    changes = replace(recorded, labels="", split="").differences(now)
    if changes == ["order of the samples"]:
        changes = []  # the list does not depend on it
    if entry["labels_are_a_column"] and _labels_changed(adata, entry):
        changes.append("labels")
    return changes


def _labels_changed(adata: AnnData, entry: Mapping) -> bool:
    """Whether the column now divides the samples that selected the genes in another way. Renaming a class does not."""
    if entry["labels"] not in adata.obs:
        return False
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PymdrWarning)  # about spellings, which the selection has reported
        now = encode(adata.obs[entry["labels"]], adata.n_obs).codes
    then = selection_classes(adata, dict(entry)).cat.codes.to_numpy()
    pairs = np.unique([then[then >= 0], now[then >= 0]], axis=1)
    is_one_to_one = len(set(pairs[0])) == len(set(pairs[1])) == pairs.shape[1]
    return not is_one_to_one or bool((pairs < 0).any())


def has_same_origin(selection: Mapping, evaluation: Mapping) -> bool:
    """Whether two stored results are known to come from the same labels, genes, values and split."""
    ours, theirs = stored_provenance(selection), stored_provenance(evaluation)
    if ours is None or theirs is None or ours.differences(theirs):
        return False
    is_same_mask = np.array_equal(np.ravel(selection.get("mask", [])), np.ravel(evaluation.get("mask", [])))
    return is_same_mask and bool(selection["is_prepared"]) == bool(evaluation["is_prepared"])


def earlier_selections(adata: AnnData, key: str) -> dict[str, Any]:
    """What the guard must remember of the selection that a new one replaces: subsets and embeddings outlive it."""
    if not is_ours(replaced := adata.uns.get(key), KIND):
        return {}
    earlier = dict(replaced.get("earlier", {}))
    kept = {name: replaced[name] for name in ("labels", "samples", "selected_genes", "n_considered")}
    if "f_test" in replaced:
        kept["f_test"] = {"selected_genes": replaced["f_test"]["selected_genes"]}
    return {**earlier, f"selection_{len(earlier):03d}": kept}
