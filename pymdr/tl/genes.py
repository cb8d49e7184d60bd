"""The gene list of a selection."""

import warnings
from collections.abc import Mapping

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr.core import Array
from pymdr.core.moments import standardized
from pymdr.errors import PymdrWarning
from pymdr.store.columns import with_annotation
from pymdr.store.genes import gene_labels
from pymdr.store.inputs import read_input
from pymdr.store.selections import COLUMNS, F_COLUMNS, changes_since_selection, read_selection, selection_classes

_OUTDATING = ("values", "labels")


def selected_genes(adata: AnnData, key: str = "pca") -> pd.DataFrame:
    """The genes that `select_genes` selected, best first, with the class in which each is highest, its false
    discovery rate by the F-test, and its annotation.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(20, 200, 20, shift=3)
    >>> pymdr.tl.select_genes(adata, "class", n_genes=3, n_resamples=0)
    >>> selected_genes(adata)["rank"].tolist()
    [1, 2, 3]
    """
    warn_if_out_of_date(adata, key)
    return gene_table(adata, key)


def f_test_genes(adata: AnnData, key: str = "pca") -> pd.DataFrame:
    """As many genes as `select_genes` selected, chosen by the F-test. ``selected`` marks those on both lists.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(20, 200, 20, shift=3)
    >>> pymdr.tl.select_genes(adata, "class", n_genes=3, n_resamples=0)
    >>> bool(f_test_genes(adata)["fdr"].max() < 0.05)
    True
    """
    warn_if_out_of_date(adata, key)
    return f_test_table(adata, key)


def warn_if_out_of_date(adata: AnnData, key: str) -> None:
    """A subset is no reason to warn, since a list is made to be cut out."""
    changes = [name for name in changes_since_selection(adata, read_selection(adata, key)) if name in _OUTDATING]
    if changes:
        message = f"The {' and '.join(changes)} have changed since these genes were selected. Select them again."
        warnings.warn(message, PymdrWarning, stacklevel=3)


def gene_table(adata: AnnData, key: str) -> pd.DataFrame:
    return _table(adata, key, "rank", ["score", "frequency"], *selected_values(adata, key))


def f_test_table(adata: AnnData, key: str) -> pd.DataFrame:
    entry = read_selection(adata, key)
    if "f_test" not in entry:
        raise ValueError("This selection is older than the F-test's list. Run pymdr.tl.select_genes again.")
    positions, z_scores = _stored_values(adata, f"{key}_f", entry["f_test"])
    return _table(adata, key, "f_rank", ["selected"], positions, z_scores, _classes(entry["samples"]["class"].dropna()))


def selected_values(adata: AnnData, key: str, n_genes: int | None = None) -> tuple[Array, Array, pd.Series]:
    """The best selected genes' positions and standardised values, and the classes of the samples that selected them."""
    entry = read_selection(adata, key)
    if "z_scores" in entry:
        positions, z_scores = _stored_values(adata, key, entry)
        classes = entry["samples"]["class"].dropna()
    else:  # format 1
        positions, classes = _best_first(adata, key), selection_classes(adata, entry).dropna()
    if len(positions) == 0 or classes.empty:
        raise ValueError("None of the selected genes, or of the samples that selected them, is left in these data.")
    if "z_scores" not in entry:
        samples = read_input(adata, entry["input"].get("layer")).samples
        z_scores = standardized(samples.part(classes.index.to_numpy(), positions)).dense()
    return positions[:n_genes], z_scores[:, :n_genes], _classes(classes)


def _best_first(adata: AnnData, prefix: str) -> Array:
    positions = np.flatnonzero(adata.var[f"{prefix}_selected"])
    return positions[np.argsort(adata.var[f"{prefix}_rank"].to_numpy()[positions])]


def _stored_values(adata: AnnData, prefix: str, entry: Mapping) -> tuple[Array, Array]:
    """The positions of a list's genes that are left in `adata`, and their columns of the stored values."""
    positions = _best_first(adata, prefix)
    z_scores = np.reshape(entry["z_scores"], (-1, np.size(entry["selected_genes"])))
    return positions, z_scores[:, adata.var[f"{prefix}_rank"].to_numpy(dtype=int)[positions] - 1]


def _classes(classes: pd.Series) -> pd.Series:
    return classes.cat.remove_unused_categories().reset_index(drop=True)


def _table(
    adata: AnnData, key: str, rank: str, columns: list[str], positions: Array, z_scores: Array, classes: pd.Series
) -> pd.DataFrame:
    """`rank` and `columns` name the selection's columns of `var`, without the prefix."""
    var = adata.var.iloc[positions]
    means = pd.DataFrame(z_scores).groupby(classes, observed=True).mean()
    table = pd.DataFrame(
        {
            "rank": var[f"{key}_{rank}"].to_numpy(),
            "gene": var.index.tolist(),
            "label": gene_labels(var).tolist(),
            **{column: var[f"{key}_{column}"].to_numpy() for column in columns},
            "highest_in": means.idxmax().astype(str).to_numpy(),
        }
    )
    if f"{key}_f_fdr" in var:
        table["fdr"] = var[f"{key}_f_fdr"].to_numpy()
    own = [f"{key}_{column}" for column in COLUMNS + F_COLUMNS]
    return with_annotation(table, var.drop(columns=own, errors="ignore"))
