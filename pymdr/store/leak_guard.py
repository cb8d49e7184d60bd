"""Refusing to score data on labels that they have already seen."""

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.spelling import spelling
from pymdr.core import Array
from pymdr.scoring.labels import Labels
from pymdr.store.entries import Entry, is_ours
from pymdr.store.inputs import Input
from pymdr.store.lineage import origins
from pymdr.store.selections import COLUMNS, F_COLUMNS, KIND, selection_classes

_MOSTLY = 0.9


def refuse_leaked_labels(adata: AnnData, labels: Labels, data: Input, embeddings: list[str]) -> None:
    """Raise an error if the input, or an embedding, rests on genes that were selected with these labels."""
    gene_sets = [genes for key in embeddings for genes in _genes_behind(adata, key)]
    if "use_rep" in data.record:
        gene_sets.extend(_genes_behind(adata, data.record["use_rep"]))
    else:
        gene_sets.append(adata.var_names.isin(data.gene_names))
    for current in (entry for entry in adata.uns.values() if is_ours(entry, KIND)):
        for entry in (current, *current.get("earlier", {}).values()):
            names = [f"{current['prefix']}_{name}" for name in COLUMNS + F_COLUMNS]
            columns = adata.var.filter(names if entry is current else [])
            if _shares_labels(selection_classes(adata, entry), labels) and any(
                _follows_selection(genes, columns, entry) for genes in gene_sets
            ):
                raise ValueError(
                    f"These genes were selected with the labels {entry['labels']!r} of these same samples, so any "
                    "score would be too high. Start from all genes, and have the selection repeated inside each "
                    f"split: {spelling().setting('select', True)} in the benchmark, or "
                    f"{spelling().function('tl.evaluate_selection')}."
                )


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


def _follows_selection(genes: Array, columns: pd.DataFrame, entry: Entry) -> bool:
    """Whether the genes are nearly all selected ones, or a cut through the selection's columns of `var`."""
    n_genes, n_considered = int(genes.sum()), int(entry["n_considered"])
    if n_genes == 0 or n_genes >= n_considered:
        return False
    for gene_list in (entry, entry.get("f_test", entry)):
        selected = np.atleast_1d(gene_list["selected_genes"])
        is_selected = columns.index[genes].isin(selected)
        if is_selected.all() or (is_selected.mean() >= _MOSTLY and len(selected) <= n_considered / 2):
            return True
    for name, values in columns.items():
        is_measure = str(name).endswith(("_score", "_fdr"))  # a cut through one is a cut through its rank
        if str(name).endswith("_rank"):
            in_head = np.mean(values[genes] <= n_genes)
            if in_head == 1 or (in_head >= _MOSTLY and n_genes <= n_considered / 2):
                return True
        elif values[genes].min() > (0 if genes.all() else values[~genes].max()) and not is_measure:
            return True
    return False
