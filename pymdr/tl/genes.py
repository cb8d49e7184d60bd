"""The gene list of a selection."""

import pandas as pd
from anndata import AnnData

from pymdr.selection.gene_list import f_test_table, gene_table, read_selection, warn_if_out_of_date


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
    stored = read_selection(adata, key)
    warn_if_out_of_date(adata, stored)
    return gene_table(adata, stored)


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
    stored = read_selection(adata, key)
    warn_if_out_of_date(adata, stored)
    return f_test_table(adata, stored)
