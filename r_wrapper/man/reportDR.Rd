% Generated from pymdr/r/api by `python -m pymdr.codegen`. Do not edit.
\name{reportDR}
\alias{reportDR}
\title{Write a report}
\description{
Writes a result's report: one HTML file that works offline.
}
\usage{
reportDR(x, file, evaluation = NULL)
}
\arguments{
  \item{x}{A result of \code{exploreDR}, \code{differentialGenes}, \code{auditDR}, \code{benchmarkDR}, \code{noiseDR},
    \code{simulationDR} or \code{compareDR}; or a container that holds a gene selection or, from Python, a
    benchmark.}
  \item{file}{The file to write.}
  \item{evaluation}{With a gene selection: a result of \code{evaluateSelection}. It is shown if it had the same labels, genes,
    values, split and settings.}
}
\value{
\code{file}, invisibly.
}
\examples{
d <- generateData(samples = 30, genes = 500, diffgenes = 100, diff = 1)
result <- benchmarkDR(d$data, d$labels, "pca", n_splits = 5, n_jobs = 1, progress = FALSE)
reportDR(result, tempfile(fileext = ".html"))
}
