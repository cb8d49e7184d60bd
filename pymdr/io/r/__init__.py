"""The converter between R's objects and AnnData. Its R half is r_wrapper/R/convert-*.R."""

R_CLASSES = (
    "SingleCellExperiment",
    "SummarizedExperiment",
    "RangedSummarizedExperiment",
    "ExpressionSet",
    "matrix",
    "data.frame",
)
