% Generated from pymdr/r/api by `python -m pymdr.codegen`. Do not edit.
\name{selectGenes}
\alias{selectGenes}
\title{Select genes through principal components}
\description{
Keeps the genes that load on the principal components that carry the labels, and lists the F-test's beside them.
}
\usage{
selectGenes(x, labels = NULL, n_genes = NULL, threshold = NULL, n_components = NULL,
  components = NULL, coefficient_threshold = NULL, variance = NULL,
  C = NULL, standardize = TRUE, split = NULL, n_resamples = 50,
  assay = NULL, mask_var = NULL, rng = 0, progress = TRUE, groups = NULL,
  prepare = TRUE, n_jobs = NULL, sample = NULL, design = NULL,
  batch = NULL, ignore = NULL, gene_sets = NULL, samples = NULL,
  samples_in = NULL)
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
  \item{n_resamples}{How often to repeat the selection on four fifths of each class, for each gene's frequency.}
  \item{assay}{The container's assay to use. By default \code{exprs}, else \code{logcounts}, else the first.}
  \item{mask_var}{Use only these genes: a logical vector, or the name of a logical gene column.}
  \item{rng}{Seed of the resamples, the splits and the classifiers.}
  \item{progress}{Show progress.}
  \item{groups}{A sample column, such as the patient, whose samples count as one and stay together in every resample and split.
    Without it, repeated samples are found from their distances; "none" says that all are independent.}
  \item{prepare}{Prepare raw counts and intensities on a copy, and say so. The data themselves stay as they are.}
  \item{n_jobs}{Cores to use; all by default. The numbers do not depend on it.}
  \item{sample}{If the rows are cells, the column that names each one's sample. Its cells count once in every test, and no split
    divides them. By default a column such as \code{"sample_id"} is found; \code{"none"} says that the rows are
    samples.}
  \item{design}{A formula such as \code{~ batch + genotype * treatment + (1 | mouse)}. The genes are chosen and tested after the
    other terms. Without \code{labels}, the last column gives the classes. By default a DESeqDataSet's own.}
  \item{batch}{Sample columns that are batches. They join the model, and never accuse a sample. By default a column's name and
    values say whether it is one.}
  \item{ignore}{Sample columns that are mere bookkeeping.}
  \item{gene_sets}{A GMT file, or a named list of genes. Each set is tested for the classes' difference, as by limma's
    \code{cameraPR}.}
  \item{samples}{A data frame that describes the samples, joined by name, or by position if the data have no sample names. A
    container's own sample columns are always used.}
  \item{samples_in}{\code{"rows"} or \code{"columns"} of a plain matrix or data frame. By default the names or the length of the
    labels or the sample table decide. Without those it is the rows, unless there are more named rows than columns.}
}
\value{
A container comes back with the gene columns \code{pca_selected}, \code{pca_score}, \code{pca_rank},
\code{pca_n_passed} and \code{pca_frequency} in its \code{fData} or \code{rowData}, the F-test's list as
\code{pca_f_selected}, \code{pca_f_rank} and \code{pca_f_fdr}, and the components under \code{pca_selection} in its
metadata; \code{reportDR} writes its report. For a matrix, a data frame of those columns. The tests of
\code{gene_sets} are \code{gene_set_tests}, in that metadata or as an attribute.
}
\examples{
d <- generateData(samples = 30, genes = 500, diffgenes = 100, diff = 1)
genes <- selectGenes(d$data, d$labels, n_genes = 20, n_resamples = 5, progress = FALSE)
head(genes[order(genes$pca_rank), ])
}
