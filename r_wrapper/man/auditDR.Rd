% Generated from pymdr/r/api by `python -m pymdr.codegen`. Do not edit.
\name{auditDR}
\alias{auditDR}
\title{Where does a picture mislead?}
\description{
Holds a UMAP, or any other embedding, against the data. Every sample gets a quality and a flag that says whether it
is misplaced. With labels it says which clusters look near but are far, look apart but touch, are torn, or mislead
by their size or density. Of several embeddings it names the one to prefer. A Seurat object's labels are its
\code{Idents()}. With \code{batch} it judges an integration: whether the batches mix within each cell type, and
where a correction went too far.
}
\usage{
auditDR(x, embeddings = NULL, labels = NULL, use_rep = NULL, report = NULL,
  assay = NULL, mask_var = NULL, prepare = TRUE, progress = TRUE,
  batch = NULL, preserve = NULL, sample = NULL, n_pcs = NULL,
  metric = NULL, n_neighbors = NULL, rng = 0, samples_in = NULL)
}
\arguments{
  \item{x}{A numeric matrix, sparse Matrix or data frame with samples in rows (see \code{samples_in}, where there is one);
    a list of such a matrix and its labels; or a container with genes in rows, such as a SummarizedExperiment,
    DESeqDataSet, DGEList or Seurat object. \code{?pymdr} lists them all.}
  \item{embeddings}{The names of embeddings in the container, a matrix of samples by axes, or a named list of such matrices. By
    default all that the container has with two or three axes. Of a wider one, the first two are the picture.}
  \item{labels}{The sample column with the clusters, or one value for each sample. The audit then says which clusters mislead. A
    measurement, such as pseudotime, says where along it the picture is torn.}
  \item{use_rep}{The reducedDim to compare with, or \code{"X"} for the genes. By default the stored PCA; without one, the genes.}
  \item{report}{Also write the HTML report to this file.}
  \item{assay}{The container's assay to use. By default \code{exprs}, else \code{logcounts}, else the first.}
  \item{mask_var}{Use only these genes: a logical vector, or the name of a logical gene column.}
  \item{prepare}{Prepare raw counts and intensities on a copy, and say so. The data themselves stay as they are.}
  \item{progress}{Show progress.}
  \item{batch}{The sample column with the batches. The audit then judges an integration: each of the embeddings counts with all
    its axes, the labels are the cell types, and \code{use_rep} is the uncorrected one, by default the PCA.}
  \item{preserve}{With \code{batch}: the sample column, such as the treatment, whose differences an integration must keep. By
    default a biological column that every batch lies inside; \code{"none"} keeps none.}
  \item{sample}{The column that names each cell's sample, to say which clusters come from one. By default it is found by its
    name.}
  \item{n_pcs}{Compare with so many leading columns of \code{use_rep}, or principal components of the genes. By default as many
    as the picture was made from; the genes of more than 500 samples are reduced to 50.}
  \item{metric}{Distance between samples in the data. By default the one that the picture was made with, or else Euclidean.}
  \item{n_neighbors}{Neighbours of each sample; by default 15, and fewer below 150 samples.}
  \item{rng}{Seed of the random places and the subsamples.}
  \item{samples_in}{\code{"rows"} or \code{"columns"} of a plain matrix or data frame. By default the names or the length of the
    labels or the sample table decide. Without those it is the rows, unless there are more named rows than columns.}
}
\value{
A list of class \code{pymdr_audit}, with \code{print}, \code{summary} and \code{plot} methods: \code{verdict}, the
answer in words; the data frames \code{findings}, \code{summary}, \code{clusters}, \code{distances} and
\code{origins}; the most truthful \code{embedding}, with each sample's \code{quality} and \code{misplaced} in the
data frame \code{samples}; the same for all embeddings in the lists \code{pictures} and \code{by_picture}; and the
matrix \code{neighbors}, with the row numbers of each sample's true neighbours. With \code{batch}, a list of class
\code{pymdr_integration}, with \code{verdict}, \code{findings}, \code{summary}, \code{types} and \code{batches}.
\code{reportDR} writes the report of either.
}
\examples{
d <- generateData(samples = 60, genes = 200, diffgenes = 100, diff = 2)
picture <- prcomp(d$data)$x[, 1:2]
picture[1, ] <- picture[60, ]
auditDR(d$data, picture, d$labels)
}
