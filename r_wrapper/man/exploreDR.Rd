% Generated from pymdr/r/api by `python -m pymdr.codegen`. Do not edit.
\name{exploreDR}
\alias{exploreDR}
\title{Are my samples fine, and what drives them?}
\description{
Finds the terms that drive the samples, and columns that the design cannot tell apart. Flags samples that are poor,
duplicated, mixed or exchanged, names hidden factors, and recommends a formula. Raw counts and intensities are
prepared on a copy. Nothing is removed.
}
\usage{
exploreDR(x, labels = NULL, samples = NULL, groups = NULL, report = NULL,
  assay = NULL, prepare = TRUE, mask_var = NULL, use_rep = NULL,
  n_pcs = NULL, metric = "euclidean", progress = TRUE, rng = 0,
  design = NULL, gene_sets = NULL, sample = NULL, by = NULL, batch = NULL,
  ignore = NULL, reference = NULL, contrasts = NULL, samples_in = NULL)
}
\arguments{
  \item{x}{A numeric matrix, sparse Matrix or data frame with samples in rows (see \code{samples_in}, where there is one);
    a list of such a matrix and its labels; or a container with genes in rows, such as a SummarizedExperiment,
    DESeqDataSet, DGEList or Seurat object. \code{?pymdr} lists them all.}
  \item{labels}{The sample column that you study, or one value for each sample. The verdict is then about its effect.}
  \item{samples}{A data frame that describes the samples, joined by name, or by position if the data have no sample names. A
    container's own sample columns are always used.}
  \item{groups}{The sample column, such as the patient, whose samples are not independent. By default repeats are found from the
    data; \code{"none"} takes all samples as independent.}
  \item{report}{Also write the HTML report to this file.}
  \item{assay}{The container's assay to use. By default \code{exprs}, else \code{logcounts}, else the first.}
  \item{prepare}{Prepare raw counts and intensities on a copy, and say so. The data themselves stay as they are.}
  \item{mask_var}{Use only these genes: a logical vector, or the name of a logical gene column.}
  \item{use_rep}{Use this reducedDim, or stored embedding, instead of the genes.}
  \item{n_pcs}{Use the first so many axes of \code{use_rep}, or else of the stored PCA, as in scanpy. With 0, none are cut.}
  \item{metric}{Distance between samples: \code{"euclidean"}, \code{"correlation"} or \code{"cosine"}.}
  \item{progress}{Show progress.}
  \item{rng}{Seed of the permutations.}
  \item{design}{A formula such as \code{~ batch + genotype * treatment + (1 | mouse)}. Each term is tested after the others;
    without one, pymdr finds the terms. Without \code{labels}, its last column is the question. By default a
    DESeqDataSet's own.}
  \item{gene_sets}{A GMT file, or a named list of genes. Each set is tested along the axes, as by limma's \code{cameraPR}.}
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
  \item{samples_in}{\code{"rows"} or \code{"columns"} of a plain matrix or data frame. By default the names or the length of the
    labels or the sample table decide. Without those it is the rows, unless there are more named rows than columns.}
}
\value{
A list of class \code{pymdr_exploration}, with \code{print}, \code{summary}, \code{plot} and \code{autoplot}
methods: \code{verdict}, the answer in words; \code{design}, the recommended formula, and \code{design_code}; each
column's role in \code{roles}; the data frames \code{findings}, \code{terms}, \code{flags}, \code{quality},
\code{hidden_factors}, \code{programs}, \code{gene_set_tests}, \code{annotations}, \code{drivers}, \code{axes},
\code{confounded}, \code{axis_genes}, \code{samples} and, if labels look wrong, \code{mended}; with \code{by},
\code{cell_types}, \code{composition} and \code{proportions}; PCA's \code{embedding} and \code{variance_ratio};
\code{pictures}, a list of matrices; and the \code{distances} of up to 150 samples.
}
\examples{
d <- generateData(samples = 30, genes = 500, diffgenes = 100, diff = 1)
result <- exploreDR(d$data, d$labels)
result
result$annotations
}
