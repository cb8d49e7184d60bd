% Generated from pymdr/r/api by `python -m pymdr.codegen`. Do not edit.
\name{selectGenes}
\alias{selectGenes}
\title{Select genes through principal components}
\description{
Keeps the genes that load on the principal components that carry the labels, and lists the F-test's beside them.
}
\usage{
selectGenes(x, labels, n_genes = NULL, threshold = NULL, n_components = NULL,
  components = NULL, coefficient_threshold = NULL, variance = NULL,
  C = NULL, standardize = TRUE, split = NULL, n_resamples = 50,
  assay = NULL, mask_var = NULL, rng = NULL, progress = TRUE,
  groups = NULL, prepare = TRUE)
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
  \item{n_resamples}{How often to repeat the selection on four fifths of the samples.}
  \item{assay}{The container's assay to use. By default \code{exprs}, else \code{logcounts}, else the first.}
  \item{mask_var}{Use only these genes: a logical vector, or the name of a logical gene column.}
  \item{rng}{A seed, as in Python. By default it is drawn from R's generator, so \code{set.seed} decides.}
  \item{progress}{Show a progress bar.}
  \item{groups}{Samples of one group, such as a patient, stay on one side of every split. Given like \code{labels}. Without it,
    copies and repeated measurements are found from the distances; \code{"none"} declares all samples independent.}
  \item{prepare}{Put counts and raw intensities on a log scale first, on a copy. The paper's rule never does.}
}
\value{
A container comes back with the gene columns \code{pca_selected}, \code{pca_score}, \code{pca_rank},
\code{pca_n_passed} and \code{pca_frequency} in its \code{fData} or \code{rowData}, the F-test's list as
\code{pca_f_selected}, \code{pca_f_rank} and \code{pca_f_fdr}, and the components under \code{pca_selection} in its
metadata; \code{reportDR} writes its report. For a matrix, a data frame of those columns.
}
\examples{
d <- generateData(samples = 30, genes = 500, diffgenes = 100, diff = 1)
genes <- selectGenes(d$data, d$labels, n_genes = 20, n_resamples = 5, progress = FALSE)
head(genes[order(genes$pca_rank), ])
}
