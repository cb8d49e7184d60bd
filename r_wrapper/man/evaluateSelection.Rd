% Generated from pymdr/r/api by `python -m pymdr.codegen`. Do not edit.
\name{evaluateSelection}
\alias{evaluateSelection}
\title{How well do selected genes classify?}
\description{
A lattice network, two support vector machines and an extreme learning machine classify test samples on the first
principal components of all genes, of the selected genes, and of as many chosen by the F-test. Scaling, selection
and PCA are fitted on training samples alone.
}
\usage{
evaluateSelection(x, labels, n_genes = NULL, threshold = NULL, n_components = NULL,
  components = NULL, coefficient_threshold = NULL, variance = NULL,
  C = NULL, standardize = TRUE, split = NULL, dims = c(3, 5, 7, 15),
  n_splits = 20, train_size = NULL, groups = NULL, assay = NULL,
  mask_var = NULL, rng = NULL, n_jobs = NULL, progress = TRUE,
  prepare = TRUE, balanced = TRUE)
}
\arguments{
  \item{x}{A numeric matrix, sparse Matrix or data frame with samples in rows; or an ExpressionSet, SummarizedExperiment or
    SingleCellExperiment, which has genes in rows and is transposed for you.}
  \item{labels}{Each sample's class or, with a container, the name of a sample column. A named vector is matched by name.}
  \item{n_genes}{Length of the gene list. By default as many as pass an F-test, from 10 to 200.}
  \item{threshold}{Absolute loading that a gene must exceed in every kept component. This or any of the next five arguments asks
    for the rule of Ocampo et al. (2014), which otherwise takes the median loading.}
  \item{n_components}{Components to keep, those with the largest coefficients; otherwise 3.}
  \item{components}{Instead, keep these components.}
  \item{coefficient_threshold}{Instead, keep the components with a larger coefficient than this.}
  \item{variance}{Share of the variance that the logistic regression sees; otherwise 0.9.}
  \item{C}{Inverse strength of the regression's penalty; otherwise 1.}
  \item{standardize}{Standardise the genes before the PCA.}
  \item{split}{\code{"train"} or \code{"test"} for each sample, given like \code{labels}, instead of random splits.}
  \item{dims}{Numbers of components to classify on.}
  \item{n_splits}{Random splits or, with \code{split}, repeats of the classifiers' tuning.}
  \item{train_size}{Training samples from each class; two thirds by default.}
  \item{groups}{Samples of one group, such as a patient, stay on one side of every split. Given like \code{labels}. Without it,
    copies and repeated measurements are found from the distances; \code{"none"} declares all samples independent.}
  \item{assay}{The container's assay to use. By default \code{exprs}, else \code{logcounts}, else the first.}
  \item{mask_var}{Use only these genes: a logical vector, or the name of a logical gene column.}
  \item{rng}{A seed, as in Python. By default it is drawn from R's generator, so \code{set.seed} decides.}
  \item{n_jobs}{Processes to use; every core by default. The numbers do not depend on it.}
  \item{progress}{Show a progress bar.}
  \item{prepare}{Put counts and raw intensities on a log scale first, on a copy. The paper's rule never does.}
  \item{balanced}{Give every class the same weight in the classifiers. \code{FALSE} is the paper's way.}
}
\value{
A list with \code{print} and \code{summary} methods: \code{verdict}; \code{p_value}, for whether the classes differ
at all; and the data frames \code{summary} and \code{scores}. Pass it to \code{reportDR} as \code{evaluation} to
have it in the report.
}
\examples{
d <- generateData(samples = 30, genes = 500, diffgenes = 100, diff = 1)
evaluateSelection(d$data, d$labels, dims = 3, n_splits = 2, progress = FALSE)
}
