\name{embeddingDR}
\alias{embeddingDR}
\title{Take an embedding out of a container}
\description{
Gives the coordinates that \code{\link{runDR}} or another tool stored, wherever the container's class keeps them.
}
\usage{
embeddingDR(x, name = NULL)
}
\arguments{
  \item{x}{A container, such as a SummarizedExperiment, DESeqDataSet, DGEList or Seurat object.}
  \item{name}{The embedding's name. By default the last that pymdr added, else the last of another tool.}
}
\value{
A matrix of samples by axes, of class \code{\link{pymdr_embedding}}.
}
\examples{
if (requireNamespace("Biobase", quietly = TRUE)) {
  embeddingDR(runDR(datasetDR("golub"), "pca"))
}
}
