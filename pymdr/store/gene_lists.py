"""The gene lists of a stored selection, as tables and as values."""

import warnings

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.wording import spelling
from pymdr.annotation.symbols import GeneNames
from pymdr.core import Array
from pymdr.core.moments import standardized
from pymdr.errors import PymdrWarning
from pymdr.selection.gene_list import GeneList
from pymdr.store.columns import with_annotation
from pymdr.store.inputs import read_input
from pymdr.store.selections import COLUMNS, F_COLUMNS, classes_now, selection_freshness

_OUTDATING = ("values", "labels")


def warn_if_out_of_date(adata: AnnData, stored: GeneList) -> None:
    """A subset is no reason to warn, since a list is made to be cut out."""
    changes = [name for name in selection_freshness(adata, stored).changes if name in _OUTDATING]
    if changes:
        message = f"The {' and '.join(changes)} have changed since these genes were selected. Select them again."
        warnings.warn(message, PymdrWarning, stacklevel=3)


def gene_table(adata: AnnData, stored: GeneList) -> pd.DataFrame:
    return _table(adata, stored.prefix, "rank", ["score", "frequency"], *selected_values(adata, stored))


def f_test_table(adata: AnnData, stored: GeneList) -> pd.DataFrame:
    if stored.f_test is None:
        select = spelling().function("tl.select_genes")
        raise ValueError(f"This selection is older than the F-test's list. Run {select} again.")
    positions, z_scores = _genes_left(adata, f"{stored.prefix}_f", stored.f_test.z_scores)
    classes = _used(stored.samples["class"].dropna())
    return _table(adata, stored.prefix, "f_rank", ["selected"], positions, z_scores, classes)


def selected_values(adata: AnnData, stored: GeneList, n_genes: int | None = None) -> tuple[Array, Array, pd.Series]:
    """The best selected genes' positions and standardised values, and the classes of the samples that selected them."""
    positions = _best_first(adata, stored.prefix)
    has_values = stored.z_scores is not None
    classes = (stored.samples["class"] if has_values else classes_now(adata, stored.samples)).dropna()
    if len(positions) == 0 or classes.empty:
        raise ValueError("None of the selected genes, or of the samples that selected them, is left in these data.")
    if stored.z_scores is None:
        samples = read_input(adata, adata.uns[f"{stored.prefix}_selection"]["input"].get("layer")).samples
        z_scores = standardized(samples.part(classes.index.to_numpy(), positions)).dense()
    else:
        z_scores = _genes_left(adata, stored.prefix, stored.z_scores)[1]
    return positions[:n_genes], z_scores[:, :n_genes], _used(classes)


def _best_first(adata: AnnData, prefix: str) -> Array:
    positions = np.flatnonzero(adata.var[f"{prefix}_selected"])
    return positions[np.argsort(adata.var[f"{prefix}_rank"].to_numpy()[positions])]


def _genes_left(adata: AnnData, prefix: str, z_scores: Array) -> tuple[Array, Array]:
    """The positions of a list's genes that are left in `adata`, and their columns of the stored values."""
    positions = _best_first(adata, prefix)
    return positions, z_scores[:, adata.var[f"{prefix}_rank"].to_numpy(dtype=int)[positions] - 1]


def _used(classes: pd.Series) -> pd.Series:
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
            "label": GeneNames(adata.var).labels(positions),
            **{column: var[f"{key}_{column}"].to_numpy() for column in columns},
            "highest_in": means.idxmax().astype(str).to_numpy(),
        }
    )
    if f"{key}_f_fdr" in var:
        table["fdr"] = var[f"{key}_f_fdr"].to_numpy()
    own = [f"{key}_{column}" for column in COLUMNS + F_COLUMNS]
    return with_annotation(table, var.drop(columns=own, errors="ignore"))
