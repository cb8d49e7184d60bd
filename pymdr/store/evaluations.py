"""Where the evaluation of a gene selection is stored."""

import json

from anndata import AnnData

from pymdr._support.options import make
from pymdr._support.spelling import spelling
from pymdr.selection.result import SelectionEvaluation
from pymdr.selection.rule import Rule
from pymdr.store.embeddings import writable
from pymdr.store.entries import is_ours, open_entry, restore_table, stamp, storable_table
from pymdr.store.selections import SelectionSource, StoredSelection, stored_origin

KIND = "selection_evaluation"


def write_evaluation(
    adata: AnnData, key: str, result: SelectionEvaluation, source: SelectionSource, notes: list[str], splits: str
) -> None:
    about = {**source.about, **result.about, "notes": notes, "splits": splits}
    entry = {**stamp(KIND), "scores": storable_table(result.scores), "about": json.dumps(about), **source.to_uns()}
    writable(adata, copy=False).uns[key] = entry


def read_evaluation(adata: AnnData, key: str) -> SelectionEvaluation:
    entry = open_entry(adata.uns, key, KIND, spelling().function("tl.evaluate_selection"))
    return SelectionEvaluation(restore_table(entry["scores"]), json.loads(entry["about"]))


def evaluation_keys(adata: AnnData) -> list[str]:
    return [key for key, entry in adata.uns.items() if is_ours(entry, KIND)]


def matching_evaluation(adata: AnnData, selection: StoredSelection) -> SelectionEvaluation | None:
    """The first that is known to have had the selection's rule, labels, genes, values and split."""
    for key in evaluation_keys(adata):
        evaluation = read_evaluation(adata, key)
        is_same_rule = make(Rule, evaluation.about["selector"]) == selection.rule
        if is_same_rule and selection.origin is not None and selection.origin.equals(stored_origin(adata.uns[key])):
            return evaluation
    return None
