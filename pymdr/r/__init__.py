"""The rpy2 layer: R's matrices, data frames and Bioconductor containers to AnnData and back.

R starts, and rpy2 loads, on the first conversion.
"""

from typing import TYPE_CHECKING

from pymdr.io.r import R_CLASSES
from pymdr.io.r.session import Sexp

if TYPE_CHECKING:
    from anndata import AnnData

__all__ = ["R_CLASSES", "from_anndata", "to_anndata"]


def to_anndata(x: Sexp, assay: str | int | None = None) -> "AnnData":
    """Convert an R object, as rpy2 hands it over. One warning names whatever cannot be carried.

    A dense matrix of doubles is not copied: `X` is then a read-only view of R's memory. Call ``.copy()`` on
    the result before changing its values in place.

    Parameters
    ----------
    x
        A matrix or data frame with samples in rows, or an ExpressionSet, SummarizedExperiment or
        SingleCellExperiment, which have genes in rows.
    assay
        The assay that becomes `X`, by name or by number from 1. By default "exprs", else "logcounts", else
        the first. The others become layers.

    Examples
    --------
    >>> import pymdr
    >>> eset = pymdr.r.from_anndata(pymdr.datasets.golub(), "ExpressionSet")
    >>> pymdr.r.to_anndata(eset).shape
    (38, 3051)
    """
    # Imported here for the start-up time: R's functions on matrices do without anndata.
    from pymdr.io.r.containers import container_to_anndata

    return container_to_anndata(x, assay)


def from_anndata(adata: "AnnData", r_class: str | None = None) -> Sexp:
    """Convert to an R object. One warning names whatever cannot be carried.

    Parameters
    ----------
    adata
        Samples by genes.
    r_class
        "SingleCellExperiment", "SummarizedExperiment", "ExpressionSet", "matrix" or "data.frame". By default
        the class that `adata` was converted from, else SingleCellExperiment, which can hold the most.

    Examples
    --------
    >>> import pymdr
    >>> eset = pymdr.r.from_anndata(pymdr.datasets.golub(), "ExpressionSet")
    >>> eset.rclass[0]
    'ExpressionSet'
    """
    # Imported here for the start-up time: R's functions on matrices do without anndata.
    from pymdr.io.r.containers import anndata_to_container

    return anndata_to_container(adata, r_class)
