% Generated from pymdr/r/api by `python -m pymdr.codegen`. Do not edit.
\name{noiseDR}
\alias{noiseDR}
\title{The benchmark under noise}
\description{
Scales the data to the range 0 to 1, adds normal noise of each variance, and runs \code{benchmarkDR} on the same
splits.
}
\usage{
noiseDR(x, labels, variances = seq(0, 0.1, 0.02), methods = NULL, dims = 2,
  n_splits = 100, protocol = "nested", groups = NULL, assay = NULL,
  rng = NULL, n_jobs = NULL, scheduler = NULL, checkpoint = NULL,
  progress = TRUE, prepare = TRUE)
}
\arguments{
  \item{x}{A numeric matrix, sparse Matrix or data frame with samples in rows; or an ExpressionSet, SummarizedExperiment or
    SingleCellExperiment, which has genes in rows and is transposed for you.}
  \item{labels}{Each sample's class or, with a container, the name of a sample column. A named vector is matched by name.}
  \item{variances}{Variances of the noise.}
  \item{methods}{Some of \code{"pca"}, \code{"kernel_pca"}, \code{"isomap"}, \code{"isomap_mod"}, \code{"lle"},
    \code{"laplacian_eigenmaps"}, \code{"diffusion_map"}, \code{"mvu"}; all by default.}
  \item{dims}{Dimensions to score.}
  \item{n_splits}{Random splits into two thirds for training and one for testing.}
  \item{protocol}{\code{"nested"}: how well does a picture of all samples separate the classes? \code{"inductive"}: how well would
    a new sample be classified? \code{"paper"}: the published procedure, which is too optimistic.}
  \item{groups}{Samples of one group, such as a patient, stay on one side of every split. Given like \code{labels}. Without it,
    copies and repeated measurements are found from the distances; \code{"none"} declares all samples independent.}
  \item{assay}{The container's assay to use. By default \code{exprs}, else \code{logcounts}, else the first.}
  \item{rng}{A seed, as in Python. By default it is drawn from R's generator, so \code{set.seed} decides.}
  \item{n_jobs}{Processes to use; every core by default. The numbers do not depend on it.}
  \item{scheduler}{The address of a Dask scheduler to run on instead.}
  \item{checkpoint}{A folder in which finished work is saved; with the same \code{rng}, a killed call resumes.}
  \item{progress}{Show a progress bar.}
  \item{prepare}{Normalise and log raw values on a copy, and say so. Never under the protocol \code{"paper"}.}
}
\value{
A data frame with a \code{plot} method: the benchmark's summary for each \code{variance}. Its \code{notes} are
printed below it.
}
\examples{
d <- generateData(samples = 30, genes = 500, diffgenes = 100, diff = 1)
plot(noiseDR(d$data, d$labels, c(0, 0.1), "pca", n_splits = 3, n_jobs = 1, progress = FALSE))
}
