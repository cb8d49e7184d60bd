"""Where a gene selection is stored, and the guard that keeps it out of scores on its own labels."""

from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr.core import Array
from pymdr.labels import Labels
from pymdr.slots.inputs import Input
from pymdr.slots.lineage import origins
from pymdr.stored import is_ours, open_entry

KIND = "selection"
COLUMNS = ("selected", "score", "rank", "n_passed", "frequency")
_MOSTLY = 0.9


def selection_key(prefix: str) -> str:
    return f"{prefix}_selection"


def read_selection(adata: AnnData, prefix: str) -> dict[str, Any]:
    entry = open_entry(adata.uns, selection_key(prefix), KIND, "pymdr.tl.select_genes")
    if missing := [name for column in COLUMNS if (name := f"{prefix}_{column}") not in adata.var]:
        raise ValueError(f"The gene column {missing[0]!r} is gone. Run pymdr.tl.select_genes again.")
    return entry


def selection_classes(adata: AnnData, entry: dict[str, Any]) -> pd.Series:
    """The classes that the selection was made from, for the samples that `adata` has now."""
    used = entry["samples"]
    if used["name"].tolist() == adata.obs_names.tolist():
        return used["class"].reset_index(drop=True)
    return used.drop_duplicates("name").set_index("name")["class"].reindex(adata.obs_names).reset_index(drop=True)


def refuse_selected_genes(adata: AnnData, labels: Labels, data: Input, embeddings: list[str]) -> None:
    """Raise an error if the input, or an embedding, rests on genes that were selected with these labels."""
    gene_sets = [genes for key in embeddings for genes in _genes_behind(adata, key)]
    if "use_rep" in data.record:
        gene_sets.extend(_genes_behind(adata, data.record["use_rep"]))
    else:
        gene_sets.append(adata.var_names.isin(data.gene_names))
    for current in (entry for entry in adata.uns.values() if is_ours(entry, KIND)):
        for entry in (current, *current.get("earlier", {}).values()):
            columns = adata.var.filter([f"{current['prefix']}_{name}" for name in COLUMNS] if entry is current else [])
            if _shares_labels(selection_classes(adata, entry), labels) and any(
                _follows_selection(genes, columns, entry) for genes in gene_sets
            ):
                raise ValueError(
                    f"These genes were selected with the labels {entry['labels']!r} of these same samples, so any "
                    "score would be too high. Start from all genes, and have the selection repeated inside each "
                    "split: select=True in the benchmark (--select), or pymdr.tl.evaluate_selection."
                )


def earlier_selections(adata: AnnData, key: str) -> dict[str, Any]:
    """What the guard must remember of the selection that a new one replaces: subsets and embeddings outlive it."""
    if not is_ours(replaced := adata.uns.get(key), KIND):
        return {}
    earlier = dict(replaced.get("earlier", {}))
    kept = {name: replaced[name] for name in ("labels", "samples", "selected_genes", "n_considered")}
    return {**earlier, f"selection_{len(earlier):03d}": kept}


def _genes_behind(adata: AnnData, key: str) -> list[Array]:
    """The genes that an embedding was made from, as a mask; several, if the records leave it open."""
    return [
        adata.var_names.isin(adata.var_names if origin.genes is None else origin.genes)
        for origin in origins(adata, key)
    ]


def _shares_labels(used: pd.Series, labels: Labels) -> bool:
    """Whether, on the samples common to both, the one set of classes nearly determines the other."""
    both = used.notna().to_numpy() & (labels.codes >= 0)
    table = pd.crosstab(used[both].to_numpy(), labels.codes[both]).to_numpy()
    if min(table.shape) < 2:
        return False
    # The share of a majority guess's errors that knowing the other label removes (Goodman and Kruskal's λ).
    return any(
        (t.max(axis=1).sum() - t.sum(axis=0).max()) / (t.sum() - t.sum(axis=0).max()) >= 0.5 for t in (table, table.T)
    )


def _follows_selection(genes: Any, columns: pd.DataFrame, entry: dict[str, Any]) -> bool:
    """Whether the genes are nearly all selected ones, or a cut through the selection's columns of `var`."""
    n_genes, n_considered = int(genes.sum()), int(entry["n_considered"])
    if n_genes == 0 or n_genes >= n_considered:
        return False
    is_selected = columns.index[genes].isin(selected := np.atleast_1d(entry["selected_genes"]))
    if is_selected.all() or (is_selected.mean() >= _MOSTLY and len(selected) <= n_considered / 2):
        return True
    for name, values in columns.items():
        if str(name).endswith("_rank"):
            in_head = np.mean(values[genes] <= n_genes)
            if in_head == 1 or (in_head >= _MOSTLY and n_genes <= n_considered / 2):
                return True
        elif values[genes].min() > (0 if genes.all() else values[~genes].max()) and not str(name).endswith("_score"):
            return True
    return False
