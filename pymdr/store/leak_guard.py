"""Refusing to score data on labels that they have already seen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.wording import listed_in_quotes, spelling
from pymdr.core import Array
from pymdr.design.batches import BatchTerm
from pymdr.scoring.labels import Labels
from pymdr.store.batches import corrections_behind, corrections_behind_embedding, kept_terms
from pymdr.store.codec import decode
from pymdr.store.entries import SELECTION, is_ours, result_entry
from pymdr.store.inputs import Input
from pymdr.store.lineage import origins

_MOSTLY = 0.9

COLUMNS = ("selected", "score", "rank", "n_passed", "frequency")
F_COLUMNS = ("f_selected", "f_rank", "f_fdr")  # the F-test's list; format 1 has none


@dataclass(frozen=True, eq=False)
class SelectionTrace:
    """What the leak guard must know of a selection."""

    labels: str
    samples: pd.DataFrame
    gene_lists: list[Array]
    n_considered: int
    columns: tuple[str, ...] = ()  # of `var`, until another selection replaces them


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
        if kept.predicts(scored) or (kept.name == scored.name and np.isnan(kept.values).all())
    ]
    return list(dict.fromkeys(seen))


def _as_term(labels: Labels | pd.Series) -> BatchTerm:
    if isinstance(labels, Labels):
        return BatchTerm(labels.name, np.where(labels.codes < 0, np.nan, labels.codes), tuple(labels.classes))
    return BatchTerm(str(labels.name), labels.to_numpy(dtype=float, na_value=np.nan))


def _refuse_selected_genes(adata: AnnData, labels: BatchTerm, data: Input, embeddings: Sequence[str]) -> None:
    gene_sets = [genes for key in embeddings for genes in _genes_behind(adata, key)]
    if "use_rep" in data.record:
        gene_sets.extend(_genes_behind(adata, data.record["use_rep"]))
    else:
        gene_sets.append(adata.var_names.isin(data.gene_names))
    for used in selections_made(adata):
        classes = classes_now(adata, used.samples).astype("category").cat
        term = _as_term(Labels(used.labels, list(classes.categories), classes.codes.to_numpy()))
        columns = adata.var.filter(used.columns)
        if term.predicts(labels) and any(_follows_selection(genes, columns, used) for genes in gene_sets):
            raise ValueError(
                f"These genes were selected with the labels {used.labels!r} of these same samples, so any "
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


def _follows_selection(genes: Array, columns: pd.DataFrame, used: SelectionTrace) -> bool:
    """Whether the genes are nearly all selected ones, or a cut through the selection's columns of `var`."""
    n_genes, n_considered = int(genes.sum()), used.n_considered
    if n_genes == 0 or n_genes >= n_considered:
        return False
    for selected in used.gene_lists:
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


@dataclass(frozen=True, eq=False)
class _Genes:
    selected_genes: Array


@dataclass(frozen=True, eq=False)
class _StoredSelection:
    """The fields of a stored `GeneList` that the guard reads."""

    prefix: str
    labels: str
    samples: pd.DataFrame
    selected_genes: Array
    n_considered: int
    earlier: list[SelectionTrace]
    f_test: _Genes | None = None


def traces_under(adata: AnnData, key: str) -> list[SelectionTrace]:
    """Of the selection under this key, and of those that it replaced: subsets and embeddings outlive them."""
    if not is_ours(adata.uns.get(key), SELECTION):
        return []
    stored = decode(_StoredSelection, result_entry(adata.uns, key, SELECTION))
    lists = [stored.selected_genes, stored.f_test.selected_genes] if stored.f_test else [stored.selected_genes]
    columns = tuple(f"{stored.prefix}_{name}" for name in COLUMNS + F_COLUMNS)
    return [SelectionTrace(stored.labels, stored.samples, lists, stored.n_considered, columns), *stored.earlier]


def selections_made(adata: AnnData) -> Iterator[SelectionTrace]:
    return (trace for key in adata.uns for trace in traces_under(adata, key))


def classes_now(adata: AnnData, used: pd.DataFrame) -> pd.Series:
    """The classes in a selection's table of samples, for the samples that `adata` has now."""
    if used["name"].tolist() == adata.obs_names.tolist():
        return used["class"].reset_index(drop=True)
    return used.drop_duplicates("name").set_index("name")["class"].reindex(adata.obs_names).reset_index(drop=True)
