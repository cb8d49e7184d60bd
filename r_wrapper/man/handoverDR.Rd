% Generated from pymdr/r/api by `python -m pymdr.codegen`. Do not edit.
\name{handoverDR}
\alias{handoverDR}
\title{Hand the tested model to DESeq2, edgeR or limma}
\description{
Gives the model that \code{exploreDR} tests as an object that is ready to fit, with a design matrix and named
contrasts. Technical replicates and cells are merged first. With \code{folder}, it also writes the tables and
scripts for limma, DESeq2 and PyDESeq2.
}
\usage{
handoverDR(x, folder = NULL, labels = NULL, samples = NULL, design = NULL,
  groups = NULL, assay = NULL, prepare = TRUE, mask_var = NULL,
  use_rep = NULL, n_pcs = NULL, metric = "euclidean", progress = TRUE,
  rng = 0, sample = NULL, by = NULL, batch = NULL, ignore = NULL,
  reference = NULL, contrasts = NULL, as = NULL, overwrite = FALSE,
  samples_in = NULL)
}
\arguments{
  \item{x}{A result of \code{exploreDR}; or data, which are explored first. A numeric matrix, sparse Matrix or data frame
    with samples in rows (see \code{samples_in}, where there is one); a list of such a matrix and its labels; or a
    container with genes in rows, such as a SummarizedExperiment, DESeqDataSet, DGEList or Seurat object.
    \code{?pymdr} lists them all.}
  \item{folder}{A folder to write the tables and scripts to.}
  \item{labels}{The sample column that you study, or one value for each sample. The verdict is then about its effect.}
  \item{samples}{A data frame that describes the samples, joined by name, or by position if the data have no sample names. A
    container's own sample columns are always used.}
  \item{design}{A formula such as \code{~ batch + genotype * treatment + (1 | mouse)}. Each term is tested after the others;
    without one, pymdr finds the terms. Without \code{labels}, its last column is the question. By default a
    DESeqDataSet's own.}
  \item{groups}{The sample column, such as the patient, whose samples are not independent. By default repeats are found from the
    data; \code{"none"} takes all samples as independent.}
  \item{assay}{The container's assay to use. By default \code{exprs}, else \code{logcounts}, else the first.}
  \item{prepare}{Prepare raw counts and intensities on a copy, and say so. The data themselves stay as they are.}
  \item{mask_var}{Use only these genes: a logical vector, or the name of a logical gene column.}
  \item{use_rep}{Use this reducedDim, or stored embedding, instead of the genes.}
  \item{n_pcs}{Use the first so many axes of \code{use_rep}, or else of the stored PCA, as in scanpy. With 0, none are cut.}
  \item{metric}{Distance between samples: \code{"euclidean"}, \code{"correlation"} or \code{"cosine"}.}
  \item{progress}{Show progress.}
  \item{rng}{Seed of the permutations.}
  \item{sample}{If the rows are cells, the column that names each one's sample. The samples are then checked and tested, on
    their pooled cells. By default a column such as \code{"sample_id"} is found; \code{"none"} says that the rows
    are samples.}
  \item{by}{The column with the cell types. Their proportions, and the genes in each, are tested too.}
  \item{batch}{Sample columns that are batches. They join the model, and never accuse a sample. By default a column's name and
    values say whether it is one.}
  \item{ignore}{Sample columns that are mere bookkeeping.}
  \item{reference}{The class that the others are compared with; or one for each of several columns. By default a factor's own first
    level, a name such as control or WT, or the lowest number.}
  \item{contrasts}{Further comparisons by their classes' names, such as \code{"high vs low"} or \code{"a + b vs control"}.}
  \item{as}{\code{"DESeqDataSet"}, \code{"DGEList"} or \code{"EList"}. By default the first for counts, the second for a
    DGEList, and the third for other values.}
  \item{overwrite}{Also replace files in \code{folder} that pymdr did not write, or that were changed.}
  \item{samples_in}{\code{"rows"} or \code{"columns"} of a plain matrix or data frame. By default the names or the length of the
    labels or the sample table decide. Without those it is the rows, unless there are more named rows than columns.}
}
\value{
A DESeqDataSet whose design is the matrix, with the contrasts in \code{metadata(dds)$contrasts}; or a DGEList or
EList with \code{design} and \code{contrasts}. Each column of the contrasts is one comparison, named as in "treated
vs control". Where samples of one subject are correlated, an EList also has \code{block} and \code{correlation} for
\code{lmFit}; the other two have the subjects merged or as a term. With \code{by}, a list of such objects, named by
the types of cell.
}
\examples{
d <- generateData(samples = 30, genes = 500, diffgenes = 100, diff = 1)
if (requireNamespace("limma", quietly = TRUE)) {
  e <- handoverDR(exploreDR(d$data, d$labels))
  limma::topTable(limma::eBayes(limma::contrasts.fit(limma::lmFit(e), e$contrasts)))
}
}
