"""Gene selection on an AnnData."""

from anndata import AnnData

from pymdr._support.options import takes
from pymdr.selection.options import SelectionOptions
from pymdr.selection.run import select_from, selection_input


@takes(SelectionOptions)
def select_genes(adata: AnnData, options: SelectionOptions) -> AnnData | None:
    """Select the genes that load on the principal components that carry the labels.

    Writes to `var` the flag ``pca_selected``, which serves as `mask_var`; ``pca_score`` and ``pca_rank``;
    ``pca_n_passed``; and ``pca_frequency``, the share of resamples that select the gene. The F-test's list of the same
    length is ``pca_f_selected``, with ``pca_f_rank`` and the false discovery rate ``pca_f_fdr``.
    ``uns["pca_selection"]`` gets the `components`, `coefficients`, `loadings` and `threshold`.

    Parameters
    ----------
    adata
        Samples by genes.
    {parameters}

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(20, 200, 20, shift=3)
    >>> select_genes(adata, "class", n_genes=15, n_resamples=5, progress=False)
    >>> int(adata.var["pca_selected"].sum())
    15
    """
    return select_from(selection_input(adata, options), adata, options)
