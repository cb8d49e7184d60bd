"""Gene selection on an AnnData."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData
from tqdm.auto import tqdm

from pymdr._support.checks import generator, whole_number
from pymdr.core import Array
from pymdr.core.moments import standardized
from pymdr.core.samples import Samples
from pymdr.scoring.splits import require_class_sizes
from pymdr.selection.components import Selection, select, selection_frequency
from pymdr.selection.selector import as_rule
from pymdr.store.embeddings import checked_key, writable
from pymdr.store.entries import is_ours, stamp, storable_table
from pymdr.store.selections import COLUMNS, F_COLUMNS, KIND, earlier_selections, selection_key
from pymdr.tl.selection_input import selection_input

_RESAMPLED_SHARE = 0.8


def select_genes(
    adata: AnnData,
    labels: Any,
    n_genes: int | None = None,
    *,
    split: Any = None,
    groups: Any = None,
    prepare: bool = True,
    n_resamples: int = 50,
    rng: int | np.random.Generator | None = 0,
    layer: str | None = None,
    mask_var: Any = None,
    key_added: str = "pca",
    progress: bool = True,
    copy: bool = False,
    **selector: Any,
) -> AnnData | None:
    """Select the genes that load on the principal components that carry the labels.

    Writes to `var` the flag ``pca_selected``, which serves as `mask_var`; ``pca_score`` and ``pca_rank``;
    ``pca_n_passed``; and ``pca_frequency``, the share of resamples that select the gene. The F-test's list of the same
    length is ``pca_f_selected``, with ``pca_f_rank`` and the false discovery rate ``pca_f_fdr``.
    ``uns["pca_selection"]`` gets the `components`, `coefficients`, `loadings` and `threshold`.

    Parameters
    ----------
    adata
        Samples by genes.
    labels
        The sample column with the classes, or one value for each sample. Samples without a label are not used.
    n_genes
        The length of the list. By default as many as pass an F-test, but from 10 to 200.
    split
        A sample column of "train" and "test"; only the training samples are used.
    groups
        A sample column, such as the patient, whose samples count as one and are resampled together. Without it,
        repeated samples are found from their distances; "none" says that all are independent.
    prepare
        Put counts and unlogged intensities on a log scale first, on a copy. The paper's rule never does.
    n_resamples
        How often to repeat the selection on four fifths of each class.
    rng
        Seed of the resamples.
    layer, mask_var, copy
        As for `pymdr.tl.isomap`.
    key_added
        The start of the columns' names and of the key in `uns`.
    progress
        Show a progress bar.
    selector
        Other parameters of `pymdr.PCAGeneSelector`. Those such as `threshold` and `components` ask for the rule of
        Ocampo et al. (2014).

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(20, 200, 20, shift=3)
    >>> select_genes(adata, "class", n_genes=15, n_resamples=5, progress=False)
    >>> int(adata.var["pca_selected"].sum())
    15
    """
    rule = as_rule({"n_genes": n_genes, **selector})
    data = selection_input(
        adata, labels, rule, split=split, groups=groups, layer=layer, mask_var=mask_var, prepare=prepare
    )
    classes = data.classes
    if data.split is not None:
        is_train = np.isin(np.arange(adata.n_obs), data.split.train)
        classes = replace(classes, codes=np.where(is_train, classes.codes, -1))
    require_class_sizes(classes, classes.counts, "sample")
    rows, key = classes.labelled, _claim_names(adata, key_added)
    rule = rule.checked(len(rows), data.samples.n_genes)
    n_resamples, random = whole_number("n_resamples", n_resamples, 0), generator(rng)

    samples, codes = data.samples if len(rows) == adata.n_obs else data.samples.part(rows), classes.codes[rows]
    selection = select(samples, codes, rule, groups=data.repeats.units[rows])
    subsets = _resamples(codes, data.repeats.groups[rows], n_resamples, random)
    shown = tqdm(subsets, "Resampling", n_resamples, leave=False, disable=not progress)
    frequency = selection_frequency(samples, codes, rule, selection, shown)

    adata = writable(adata, copy)
    _write_columns(adata, key_added, data.genes, selection, frequency)
    names = adata.var_names[data.genes].to_numpy(dtype=object)
    adata.uns[key] = {
        **stamp(KIND),
        **data.origin,
        "prefix": key_added,
        "labels": classes.name,
        "labels_are_a_column": isinstance(labels, str),
        "params": rule.given,
        "input": data.given.record,
        "about": json.dumps(data.about),
        "samples": storable_table(pd.DataFrame({"name": adata.obs_names.tolist(), "class": classes.as_categorical()})),
        "earlier": earlier_selections(adata, key),
        "n_considered": samples.n_genes,
        "n_resamples": n_resamples,
        "selected_genes": names[selection.support],
        # Kept, because a prepared copy is gone by the time of the report, and a subset would be prepared differently.
        "z_scores": _z_scores(samples, selection.ranks, selection.support),
        "f_test": {
            "selected_genes": names[selection.f_support],
            "z_scores": _z_scores(samples, selection.f_test.ranks, selection.f_support),
            "n_significant": selection.f_test.n_significant,
        },
        "components": selection.components,
        "coefficients": selection.coefficients,
        "variance_ratio": selection.variance_ratio,
        "loadings": selection.loadings(),
        "gene_scores": selection.gene_scores,
        "threshold": selection.threshold,
    }
    return adata if copy else None


def _claim_names(adata: AnnData, prefix: str) -> str:
    """The key in `uns`, unless the default names hold another tool's result."""
    key = selection_key(checked_key(prefix))
    if prefix == "pca" and not is_ours(adata.uns.get(key), KIND):
        for name in (key, *(f"pca_{column}" for column in COLUMNS + F_COLUMNS)):
            if name in adata.var or name in adata.uns:
                raise ValueError(f"{name!r} holds another tool's result. Choose other names with key_added.")
    return key


def _write_columns(adata: AnnData, prefix: str, genes: Array, selection: Selection, frequency: Array) -> None:
    """`genes` are the positions of those that were considered; the others get the second value of each pair."""
    columns = {
        "selected": (selection.support, False),
        "score": (selection.gene_scores, np.nan),
        "rank": (selection.ranks, adata.n_vars),
        "n_passed": (selection.n_passed, 0),
        "frequency": (frequency, np.nan),
        "f_selected": (selection.f_support, False),
        "f_rank": (selection.f_test.ranks, adata.n_vars),
        "f_fdr": (selection.f_test.fdr, np.nan),
    }
    for column, (found, elsewhere) in columns.items():
        filled = np.full(adata.n_vars, elsewhere)
        filled[genes] = found
        adata.var[f"{prefix}_{column}"] = filled


def _z_scores(samples: Samples, ranks: Array, support: Array) -> Array:
    """Samples x selected genes, the best first."""
    genes = np.flatnonzero(support)
    return standardized(samples.part(genes=genes)).dense()[:, np.argsort(ranks[genes])]


def _resamples(codes: Array, groups: Array, count: int, rng: np.random.Generator) -> Iterator[Array]:
    """Four fifths of the groups, drawn apart for each combination of classes that a group holds."""
    group_of = np.unique(groups, return_inverse=True)[1]
    has_class = np.zeros((group_of.max() + 1, codes.max() + 1), dtype=bool)
    has_class[group_of, codes] = True
    stratum_of = np.unique(has_class[:, ::-1], axis=0, return_inverse=True)[1].ravel()
    strata = [np.flatnonzero(stratum_of == stratum) for stratum in np.unique(stratum_of)]
    for _ in range(count):
        drawn = [rng.choice(members, round(_RESAMPLED_SHARE * len(members)), replace=False) for members in strata]
        yield np.flatnonzero(np.isin(group_of, np.concatenate(drawn)))
