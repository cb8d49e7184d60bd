"""The HTML report of a gene selection."""

from pathlib import Path

from anndata import AnnData

from pymdr._support.option_kinds import StrPath
from pymdr.selection.verdict import SelectionResult


def report_selection(adata: AnnData, path: StrPath, key: str = "pca") -> Path:
    """Write the report of `select_genes`.

    It shows the result of `evaluate_selection` only if that had the same labels, genes, values, split and settings,
    and begins by saying so if the data have changed since the genes were selected.

    Examples
    --------
    >>> import pymdr, tempfile
    >>> adata = pymdr.datasets.simulate(20, 200, 20, shift=3)
    >>> pymdr.tl.select_genes(adata, "class", n_resamples=5, progress=False)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     report_selection(adata, f"{folder}/genes.html").name
    'genes.html'
    """
    return SelectionResult(adata, key).report(path)


def stored_selection(adata: AnnData, key: str = "pca") -> SelectionResult:
    """What `select_genes` stored, as a result that prints as sentences, shows a picture in a notebook, and has
    `report(path)`.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(20, 200, 20, shift=3)
    >>> pymdr.tl.select_genes(adata, "class", n_genes=15, n_resamples=0)
    >>> len(stored_selection(adata).genes)
    15
    """
    return SelectionResult(adata, key)
