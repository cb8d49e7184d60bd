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
evaluateSelection(x, labels = NULL, n_genes = NULL, threshold = NULL, n_components = NULL,
  components = NULL, coefficient_threshold = NULL, variance = NULL,
  C = NULL, standardize = TRUE, split = NULL, dims = c(3, 5, 7, 15),
  n_splits = 20, train_size = NULL, groups = NULL, assay = NULL,
  mask_var = NULL, rng = 0, n_jobs = NULL, progress = TRUE,
  prepare = TRUE, sample = NULL, design = NULL, batch = NULL,
  ignore = NULL, balanced = TRUE, samples = NULL, samples_in = NULL)
}
\arguments{
  \item{x}{A numeric matrix, sparse Matrix or data frame with samples in rows (see \code{samples_in}, where there is one);
    a list of such a matrix and its labels; or a container with genes in rows, such as a SummarizedExperiment,
    DESeqDataSet, DGEList or Seurat object. \code{?pymdr} lists them all.}
  \item{labels}{Each sample's class or, with a container, the name of a sample column. A named vector is matched by name.}
  \item{n_genes}{The length of the gene list. By default as many as pass an F-test, but from 10 to 200.}
  \item{threshold}{Keep the genes whose absolute loading exceeds this in every kept component. Asks for the rule of Ocampo et al.
    (2014). That rule otherwise takes the median loading.}
  \item{n_components}{Keep this many components, those with the largest coefficients. Asks for the rule of Ocampo et al. (2014). It
    otherwise takes 3.}
  \item{components}{Instead, keep these components, counted from 1. Asks for the rule of Ocampo et al. (2014).}
  \item{coefficient_threshold}{Instead, keep the components with a larger coefficient than this. Asks for the rule of Ocampo et al. (2014).}
  \item{variance}{The share of the variance that the logistic regression sees. Asks for the rule of Ocampo et al. (2014). It
    otherwise takes 0.9.}
  \item{C}{Inverse strength of the regression's penalty. Asks for the rule of Ocampo et al. (2014). It otherwise takes 1.}
  \item{standardize}{Standardise the genes before the PCA.}
  \item{split}{A sample column of "train" and "test". Genes are selected on the training samples, and evaluated on the test
    samples instead of on random splits.}
  \item{dims}{The numbers of components to classify on.}
  \item{n_splits}{Random splits or, with \code{split}, repeats of the classifiers' random tuning.}
  \item{train_size}{Training samples (or groups) from each class; two thirds by default.}
  \item{groups}{A sample column, such as the patient, whose samples count as one and stay together in every resample and split.
    Without it, repeated samples are found from their distances; "none" says that all are independent.}
  \item{assay}{The container's assay to use. By default \code{exprs}, else \code{logcounts}, else the first.}
  \item{mask_var}{Use only these genes: a logical vector, or the name of a logical gene column.}
  \item{rng}{Seed of the resamples, the splits and the classifiers.}
  \item{n_jobs}{Cores to use; all by default. The numbers do not depend on it.}
  \item{progress}{Show progress.}
  \item{prepare}{Prepare raw counts and intensities on a copy, and say so. The data themselves stay as they are.}
  \item{sample}{If the rows are cells, the column that names each one's sample. Its cells count once in every test, and no split
    divides them. By default a column such as \code{"sample_id"} is found; \code{"none"} says that the rows are
    samples.}
  \item{design}{A formula such as \code{~ batch + genotype * treatment + (1 | mouse)}. The genes are chosen and tested after the
    other terms. Without \code{labels}, the last column gives the classes. By default a DESeqDataSet's own.}
  \item{batch}{Sample columns that are batches. They join the model, and never accuse a sample. By default a column's name and
    values say whether it is one.}
  \item{ignore}{Sample columns that are mere bookkeeping.}
  \item{balanced}{Give every class the same weight in the classifiers, and tune them for balanced accuracy. The paper does not.}
  \item{samples}{A data frame that describes the samples, joined by name, or by position if the data have no sample names. A
    container's own sample columns are always used.}
  \item{samples_in}{\code{"rows"} or \code{"columns"} of a plain matrix or data frame. By default the names or the length of the
    labels or the sample table decide. Without those it is the rows, unless there are more named rows than columns.}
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
