"""The rpy2 layer: R's matrices, data frames and Bioconductor containers to AnnData and back.

R starts, and rpy2 loads, on the first conversion.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from anndata import AnnData

__all__ = ["from_anndata", "to_anndata"]

R_CLASSES = (
    "SingleCellExperiment",
    "SummarizedExperiment",
    "RangedSummarizedExperiment",
    "ExpressionSet",
    "matrix",
    "data.frame",
)


def to_anndata(x: Any, assay: str | int | None = None) -> "AnnData":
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
    """
    from pymdr.io.r.containers import container_to_anndata

    return container_to_anndata(x, assay)


def from_anndata(adata: "AnnData", r_class: str | None = None) -> Any:
    """Convert to an R object. One warning names whatever cannot be carried.

    Parameters
    ----------
    adata
        Samples by genes.
    r_class
        "SingleCellExperiment", "SummarizedExperiment", "ExpressionSet", "matrix" or "data.frame". By default
        the class that `adata` was converted from, else SingleCellExperiment, which can hold the most.
    """
    from pymdr.io.r.containers import anndata_to_container

    return anndata_to_container(adata, r_class)
