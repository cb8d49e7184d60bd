"""Where a gene selection is stored: columns of `var`, and an entry of `uns`. And which evaluation belongs to it."""

import warnings
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.wording import spelling
from pymdr.core import Array
from pymdr.errors import PymdrWarning
from pymdr.findings.inputs import Freshness
from pymdr.scoring.labels import encode
from pymdr.selection.gene_list import GeneList, SelectionTrace
from pymdr.selection.result import SelectionEvaluation
from pymdr.selection.stability import ResampledSelection
from pymdr.store.codec import decode
from pymdr.store.entries import Entry, is_ours
from pymdr.store.freshness import REORDERED, freshness_of
from pymdr.store.keys import checked_key
from pymdr.store.provenance import stored_provenance
from pymdr.store.results import EVALUATION, SELECTION, result_entry

COLUMNS = ("selected", "score", "rank", "n_passed", "frequency")
F_COLUMNS = ("f_selected", "f_rank", "f_fdr")  # the F-test's list; format 1 has none


def selection_key(prefix: str) -> str:
    return f"{prefix}_selection"


def claim_names(adata: AnnData, prefix: str) -> None:
    """Raise an error if the default names hold another tool's result."""
    key = selection_key(checked_key(prefix))
    if prefix == "pca" and not is_ours(adata.uns.get(key), SELECTION):
        for name in (key, *(f"pca_{column}" for column in COLUMNS + F_COLUMNS)):
            if name in adata.var or name in adata.uns:
                advice = f"Choose other names with {spelling().option('key_added')}."
                raise ValueError(f"{name!r} holds another tool's result. {advice}")


def write_columns(adata: AnnData, prefix: str, genes: Array, result: ResampledSelection) -> None:
    """`genes` are the positions of those that were considered; the others get the second value of each pair."""
    selection = result.selection
    columns = {
        "selected": (selection.support, False),
        "score": (selection.gene_scores, np.nan),
        "rank": (selection.ranks, adata.n_vars),
        "n_passed": (selection.n_passed, 0),
        "frequency": (result.frequency, np.nan),
        "f_selected": (selection.f_support, False),
        "f_rank": (selection.f_test.ranks, adata.n_vars),
        "f_fdr": (selection.f_test.fdr, np.nan),
    }
    for column, (found, elsewhere) in columns.items():
        filled = np.full(adata.n_vars, elsewhere)
        filled[genes] = found
        adata.var[f"{prefix}_{column}"] = filled


def traces_under(adata: AnnData, key: str) -> list[SelectionTrace]:
    """Of the selection under this key, and of those that it replaced: subsets and embeddings outlive them."""
    if not is_ours(adata.uns.get(key), SELECTION):
        return []
    stored = decode(GeneList, result_entry(adata.uns, key, SELECTION))
    columns = tuple(f"{stored.prefix}_{name}" for name in COLUMNS + F_COLUMNS)
    return [replace(stored.trace, columns=columns), *stored.earlier]


def selections_made(adata: AnnData) -> Iterator[SelectionTrace]:
    return (trace for key in adata.uns for trace in traces_under(adata, key))


def read_selection(adata: AnnData, prefix: str) -> GeneList:
    stored = decode(GeneList, result_entry(adata.uns, selection_key(prefix), SELECTION))
    for column in COLUMNS + F_COLUMNS if stored.f_test else COLUMNS:
        if f"{prefix}_{column}" not in adata.var:
            raise ValueError(
                f"The gene column '{prefix}_{column}' is gone. Run {spelling().function('tl.select_genes')} again."
            )
    return replace(stored, prefix=prefix)


def classes_now(adata: AnnData, used: pd.DataFrame) -> pd.Series:
    """The classes in a selection's table of samples, for the samples that `adata` has now."""
    if used["name"].tolist() == adata.obs_names.tolist():
        return used["class"].reset_index(drop=True)
    return used.drop_duplicates("name").set_index("name")["class"].reindex(adata.obs_names).reset_index(drop=True)


def selection_freshness(adata: AnnData, stored: GeneList) -> Freshness:
    """A list depends neither on the order of the samples nor on the names of the classes."""
    found = freshness_of(adata, result_entry(adata.uns, selection_key(stored.prefix), SELECTION))
    changes = [change for change in found.changes if change != REORDERED]
    if stored.labels_are_a_column and stored.labels in adata.obs:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", PymdrWarning)  # about spellings, which the selection has reported
            now = encode(adata.obs[stored.labels], adata.n_obs).codes
        then = classes_now(adata, stored.samples).cat.codes.to_numpy()
        pairs = np.unique([then[then >= 0], now[then >= 0]], axis=1)
        is_one_to_one = len(set(pairs[0])) == len(set(pairs[1])) == pairs.shape[1] and (pairs >= 0).all()
        changes += [] if is_one_to_one else ["labels"]
    return replace(found, changes=tuple(changes))


def evaluation_keys(adata: AnnData) -> list[str]:
    return [key for key, entry in adata.uns.items() if is_ours(entry, EVALUATION)]


def matching_evaluation(adata: AnnData, selection: GeneList) -> SelectionEvaluation | None:
    """The first that is known to have had the selection's rule, labels, design, genes, values and split."""
    of_selection = result_entry(adata.uns, selection_key(selection.prefix), SELECTION)
    for key in evaluation_keys(adata):
        entry = result_entry(adata.uns, key, EVALUATION)
        if _have_one_source(of_selection, entry):
            evaluation = decode(SelectionEvaluation, entry)
            if evaluation.rule == selection.rule:
                return evaluation
    return None


def _have_one_source(first: Entry, second: Entry) -> bool:
    values, other_values = stored_provenance(first), stored_provenance(second)
    if values is None or other_values is None or values.difference(other_values):
        return False
    return all(
        np.array_equal(np.ravel(first.get(name, [])), np.ravel(second.get(name, [])))
        for name in ("cohort", "mask", "is_prepared")
    )
