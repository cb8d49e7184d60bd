"""Refusing to score data on labels that they have already seen."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.listing import listed_in_quotes
from pymdr._support.spelling import spelling
from pymdr.core import Array
from pymdr.scoring.batch_model import Term
from pymdr.scoring.labels import Labels
from pymdr.store.batches import corrections_behind, corrections_behind_embedding, kept_terms
from pymdr.store.entries import Entry, is_ours
from pymdr.store.inputs import Input
from pymdr.store.lineage import origins
from pymdr.store.selections import COLUMNS, F_COLUMNS, KIND, selection_classes

_MOSTLY = 0.9
_SHARED_ERRORS = 0.5
_SHARED_VARIANCE = 0.25  # what that much agreement explains of two equal classes


def refuse_leaked_labels(adata: AnnData, labels: Labels | pd.Series, data: Input, embeddings: Sequence[str]) -> None:
    """Raise an error if the input, or an embedding, was made with the help of these labels.

    The labels are classes, or a named Series of measurements.
    """
    seen = kept_columns_like(adata, labels, data, embeddings)
    if seen:
        keep = spelling().option("keep")
        raise ValueError(
            f"These data come from a batch correction that kept {listed_in_quotes(seen)}. It has seen the labels "
            f"{labels.name!r}, or ones much like them, so that even pure noise would score well. Use such data for "
            f"pictures only. For scores, start from the uncorrected values, or remove the batch without {keep}."
        )
    _refuse_selected_genes(adata, _as_term(labels), data, embeddings)


def kept_columns_like(
    adata: AnnData, labels: Labels | pd.Series, data: Input, embeddings: Sequence[str] = ()
) -> list[str]:
    """The columns that a batch correction behind these data has kept, and that say much the same as the labels."""
    corrections = corrections_behind(adata, data)
    corrections += [name for key in embeddings for name in corrections_behind_embedding(adata, key)]
    scored = _as_term(labels)
    seen = [
        kept.name
        for name in corrections
        for kept in kept_terms(adata, name)
        if _say_the_same(kept, scored) or (kept.name == scored.name and np.isnan(kept.values).all())
    ]
    return list(dict.fromkeys(seen))


def _as_term(labels: Labels | pd.Series) -> Term:
    if isinstance(labels, Labels):
        return Term(labels.name, np.where(labels.codes < 0, np.nan, labels.codes), tuple(labels.classes))
    return Term(str(labels.name), labels.to_numpy(dtype=float, na_value=np.nan))


def _refuse_selected_genes(adata: AnnData, labels: Term, data: Input, embeddings: Sequence[str]) -> None:
    gene_sets = [genes for key in embeddings for genes in _genes_behind(adata, key)]
    if "use_rep" in data.record:
        gene_sets.extend(_genes_behind(adata, data.record["use_rep"]))
    else:
        gene_sets.append(adata.var_names.isin(data.gene_names))
    for current in (entry for entry in adata.uns.values() if is_ours(entry, KIND)):
        for entry in (current, *current.get("earlier", {}).values()):
            names = [f"{current['prefix']}_{name}" for name in COLUMNS + F_COLUMNS]
            columns = adata.var.filter(names if entry is current else [])
            classes = selection_classes(adata, entry).astype("category").cat
            used = _as_term(Labels(entry["labels"], list(classes.categories), classes.codes.to_numpy()))
            if _say_the_same(used, labels) and any(_follows_selection(genes, columns, entry) for genes in gene_sets):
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


def _say_the_same(first: Term, second: Term) -> bool:
    """Whether, on the samples common to both, the one column nearly determines the other."""
    both = np.isfinite(first.values) & np.isfinite(second.values)
    if min(len(np.unique(term.values[both])) for term in (first, second)) < 2:
        return False
    if first.levels and second.levels:
        table = pd.crosstab(first.values[both], second.values[both]).to_numpy()
        return max(_errors_removed(table), _errors_removed(table.T)) >= _SHARED_ERRORS
    measured, other = (second, first) if first.levels else (first, second)
    values, design = measured.values[both], np.column_stack([np.ones(both.sum()), other.columns[both]])
    fitted = design @ np.linalg.lstsq(design, values, rcond=None)[0]
    return bool(fitted.var() >= _SHARED_VARIANCE * values.var())


def _errors_removed(table: Array) -> float:
    """The share of a majority guess's errors that knowing the row removes (Goodman and Kruskal's λ)."""
    majority = table.sum(axis=0).max()
    return float((table.max(axis=1).sum() - majority) / (table.sum() - majority))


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
