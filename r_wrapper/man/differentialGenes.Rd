% Generated from pymdr/r/api by `python -m pymdr.codegen`. Do not edit.
\name{differentialGenes}
\alias{differentialGenes}
\title{Which genes differ, and what does each decision do to them?}
\description{
Tests every gene in the model that \code{exploreDR} finds, by a moderated linear model with weights for counts. It
allows for hidden factors where that helps, and says of each gene whether it holds under every other reasonable
analysis and survives the loss of any one sample.
}
\usage{
differentialGenes(x, labels = NULL, samples = NULL, design = NULL, expect = NULL,
  report = NULL, assay = NULL, prepare = TRUE, progress = TRUE,
  groups = NULL, batch = NULL, ignore = NULL, reference = NULL,
  contrasts = NULL, sample = NULL, by = NULL, fdr = 0.05,
  hidden_factors = NULL, gene_sets = NULL, rng = 0, samples_in = NULL)
}
\arguments{
  \item{x}{A result of \code{exploreDR}, or data. A numeric matrix, sparse Matrix or data frame with samples in rows (see
    \code{samples_in}, where there is one); a list of such a matrix and its labels; or a container with genes in
    rows, such as a SummarizedExperiment, DESeqDataSet, DGEList or Seurat object. \code{?pymdr} lists them all.}
  \item{labels}{The sample column whose classes are compared, or one value for each sample.}
  \item{samples}{A data frame that describes the samples, joined by name, or by position if the data have no sample names. A
    container's own sample columns are always used.}
  \item{design}{A formula such as \code{~ batch + genotype * treatment + (1 | mouse)}. Without one, pymdr finds the terms.
    Without \code{labels}, its last column is the question. By default a DESeqDataSet's own.}
  \item{expect}{Genes whose change is known, as in \code{c(Chd8 = "down")} or \code{c("TP53=down in KO", "TP53=up in rescue")}.}
  \item{report}{Also write the HTML report to this file.}
  \item{assay}{The container's assay to use. By default \code{exprs}, else \code{logcounts}, else the first.}
  \item{prepare}{Prepare raw counts and intensities on a copy, and say so. The data themselves stay as they are.}
  \item{progress}{Show progress.}
  \item{groups}{The sample column, such as the patient, whose samples are not independent. By default repeats are found from the
    data; \code{"none"} takes all samples as independent.}
  \item{batch}{Sample columns that are batches. They join the model, and never accuse a sample. By default a column's name and
    values say whether it is one.}
  \item{ignore}{Sample columns that are mere bookkeeping.}
  \item{reference}{The class that the others are compared with; or one for each of several columns. By default a factor's own first
    level, a name such as control or WT, or the lowest number.}
  \item{contrasts}{Further comparisons by their classes' names, such as \code{"high vs low"} or \code{"a + b vs control"}.}
  \item{sample}{If the rows are cells, the column that names each one's sample. The genes are then tested on the samples' pooled
    cells. By default a column such as \code{"sample_id"} is found; \code{"none"} says that the rows are samples.}
  \item{by}{The column with the cell types. Each type gets its own genes.}
  \item{fdr}{The false discovery rate at which a gene is listed.}
  \item{hidden_factors}{Allow for hidden factors, where the residuals show that this helps. By default that is done unless a design was
    given, which is then the whole model.}
  \item{gene_sets}{A GMT file, or a named list of genes. Each set is tested in each contrast, as by limma's \code{cameraPR}.}
  \item{rng}{Seed of the permutations that choose the terms.}
  \item{samples_in}{\code{"rows"} or \code{"columns"} of a plain matrix or data frame. By default the names or the length of the
    labels or the sample table decide. Without those it is the rows, unless there are more named rows than columns.}
}
\value{
A list of class \code{pymdr_differential}, with \code{print}, \code{summary}, \code{as.data.frame}, \code{plot} and
\code{autoplot} methods: \code{verdict}, the answer in words; \code{design}, the formula; and the data frames
\code{genes}, \code{summary}, \code{choices}, \code{on_off}, \code{expected}, \code{hidden_factors},
\code{gene_set_tests} and \code{findings}.
}
\examples{
d <- generateData(samples = 30, genes = 500, diffgenes = 100, diff = 1)
result <- differentialGenes(d$data, d$labels)
result
head(result$genes)
}
