% Generated from pymdr/r/api by `python -m pymdr.codegen`. Do not edit.
\name{projectDR}
\alias{projectDR}
\title{Place new samples in an embedding}
\description{
Places new samples in an embedding that \code{runDR}, or pymdr in Python, stored. Genes are matched by name. If the
embedding was made from a PCA by \code{runDR} (\code{use_rep}), the new samples go through that PCA's loadings.
}
\usage{
projectDR(new, reference, name, assay = NULL)
}
\arguments{
  \item{new}{A numeric matrix, sparse Matrix or data frame with samples in rows; a list of such a matrix and its labels; or a
    container with genes in rows, such as a SummarizedExperiment, DESeqDataSet, DGEList or Seurat object.
    \code{?pymdr} lists them all.}
  \item{reference}{The container with the embedding, and the values that it was made from.}
  \item{name}{Name of the embedding, by default the method's.}
  \item{assay}{The assay of \code{new} to use. By default the one that the reference used, if \code{new} has it; else
    \code{exprs}, else \code{logcounts}, else the first.}
}
\value{
For a container, \code{new} with the coordinates, stored as by \code{runDR}. Otherwise a matrix of samples by axes.
}
\examples{
if (requireNamespace("Biobase", quietly = TRUE)) {
  x <- datasetDR("golub", as = "ExpressionSet")
  reference <- runDR(x[, 1:32], "lle")
  projectDR(x[, 33:38], reference, "lle")$lle_1
}
}
