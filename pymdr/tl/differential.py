"""Testing each gene of an AnnData."""

from dataclasses import replace

from anndata import AnnData

from pymdr._support.options import takes
from pymdr.differential.options import DifferentialOptions
from pymdr.differential.result import DifferentialResult
from pymdr.differential.run import run_differential
from pymdr.store.codec import decode
from pymdr.store.entries import DIFFERENTIAL, result_entry
from pymdr.store.freshness import checked_freshness


@takes(DifferentialOptions)
def differential_genes(adata: AnnData, options: DifferentialOptions) -> DifferentialResult:
    """Find the genes that differ, and what each decision does to them; store that in ``uns["differential_genes"]``.

    The model and its contrasts are those of `explore`. Give raw counts where you have them. Nothing is removed.

    Parameters
    ----------
    adata
        Samples by genes.
    {parameters}

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(12, 300, 30, shift=6)
    >>> genes = pymdr.tl.differential_genes(adata, "class").genes
    >>> bool(genes["listed"].head(30).all())
    True
    """
    return run_differential(adata, options)


def stored_differential_genes(adata: AnnData, key: str = DIFFERENTIAL) -> DifferentialResult:
    """The result that `differential_genes` stored in ``uns[key]``, also after the data were saved and read again.

    If the samples, genes, values or tested columns have changed since, it warns, and its first sentence calls it out
    of date.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(12, 300, 30, shift=4)
    >>> repr(pymdr.tl.differential_genes(adata, "class")) == repr(pymdr.tl.stored_differential_genes(adata))
    True
    """
    entry = result_entry(adata.uns, key, DIFFERENTIAL)
    return replace(decode(DifferentialResult, entry), freshness=checked_freshness(adata, entry, key))
