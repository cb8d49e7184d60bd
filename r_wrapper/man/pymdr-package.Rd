\name{pymdr-package}
\alias{pymdr-package}
\alias{pymdr}
\docType{package}
\title{Sample checks and truthful pictures of expression data}
\description{
Each question has one function. \code{vignette("pymdr")} goes through them on RNA-seq counts.
\tabular{ll}{
  Are my samples fine, and what drives them? \tab \code{\link{exploreDR}} \cr
  Which picture separates my classes? \tab \code{\link{benchmarkDR}} \cr
  Where does this picture mislead? \tab \code{\link{auditDR}} \cr
  Which genes are behind it? \tab \code{\link{axisGenes}}, \code{\link{selectGenes}} \cr
  Just the picture, please. \tab \code{\link{PCA}}, \code{\link{runDR}}, then \link[=pymdr_embedding]{autoplot}
}
Before the first call, run \code{\link{install_pymdr}} once.
}
\section{Data}{
Every function takes these. A \emph{container} has genes in rows, knows its samples' columns, and can store results.
\tabular{ll}{
  \strong{Object} \tab \strong{Values used} \cr
  Matrix, sparse Matrix, data frame \tab All, with \strong{samples in rows} \cr
  List of a matrix and \code{labels} \tab The matrix; the labels' length tells where the samples are \cr
  \code{dist} \tab The distances, in \code{PCA} and the other reducers \cr
  ExpressionSet \tab \code{exprs} \cr
  SummarizedExperiment, SingleCellExperiment \tab \code{logcounts}, else the first assay \cr
  DESeqDataSet; DESeqTransform \tab The raw counts; the transformed values \cr
  DGEList; EList \tab \code{counts}; \code{E} \cr
  Seurat \tab The default assay's normalised data, else its counts
}
The functions that answer in words normalise and log raw counts on a copy, and say so. The reducers, such as
\code{PCA}, take the values as they are: give them the result of \code{\link{preprocessDR}} or DESeq2's \code{vst}.
}
\value{
Errors have the class \code{pymdr_error}, and warnings \code{pymdr_warning}.
}
\keyword{package}
