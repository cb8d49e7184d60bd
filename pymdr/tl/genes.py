"""The gene list of a selection."""

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr.core import Array
from pymdr.core.moments import standardized
from pymdr.slots.columns import with_annotation
from pymdr.slots.genes import gene_labels
from pymdr.slots.inputs import read_input
from pymdr.slots.selections import COLUMNS, read_selection, selection_classes


def selected_genes(adata: AnnData, key: str = "pca") -> pd.DataFrame:
    """The genes that `select_genes` selected, best first, with the class in which each is highest and its
    annotation.
    """
    positions, z_scores, classes = selected_values(adata, key)
    var, own = adata.var.iloc[positions], [f"{key}_{column}" for column in COLUMNS]
    means = pd.DataFrame(z_scores).groupby(classes, observed=True).mean()
    table = pd.DataFrame(
        {
            "rank": var[f"{key}_rank"].to_numpy(),
            "gene": var.index.tolist(),
            "label": gene_labels(var).tolist(),
            **{column: var[f"{key}_{column}"].to_numpy() for column in ("score", "frequency")},
            "highest_in": means.idxmax().astype(str).to_numpy(),
        }
    )
    return with_annotation(table, var.drop(columns=own))


def selected_values(adata: AnnData, key: str, n_genes: int | None = None) -> tuple[Array, Array, pd.Series]:
    """The best selected genes' positions and standardised values, and the classes of the samples that selected them."""
    entry = read_selection(adata, key)
    positions, classes = np.flatnonzero(adata.var[f"{key}_selected"]), selection_classes(adata, entry).dropna()
    if len(positions) == 0 or classes.empty:
        raise ValueError("None of the selected genes, or of the samples that selected them, is left in these data.")
    positions = positions[np.argsort(adata.var[f"{key}_rank"].to_numpy()[positions])][:n_genes]
    samples = read_input(adata, entry["input"].get("layer")).samples.part(classes.index.to_numpy(), positions)
    return positions, standardized(samples).dense(), classes.cat.remove_unused_categories().reset_index(drop=True)
