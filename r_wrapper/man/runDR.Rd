% Generated from pymdr/r/api by `python -m pymdr.codegen`. Do not edit.
\name{runDR}
\alias{runDR}
\title{Embed the samples of a container}
\description{
Runs one reducer and stores its result in the object. A parameter left at NULL takes the method's default.
}
\usage{
runDR(x, method, dim = 2, sigma = NULL, k = NULL, t = NULL, alpha = NULL,
  allow_shrink = NULL, metric = "euclidean", solver = "auto", rng = 0,
  assay = NULL, use_rep = NULL, mask_var = NULL, name = NULL,
  n_pcs = NULL, cut_shortcuts = NULL, clip_outliers = NULL,
  min_dist = NULL)
}
\arguments{
  \item{x}{A container, such as a SummarizedExperiment, DESeqDataSet, DGEList or Seurat object.}
  \item{method}{One of \code{"pca"}, \code{"kernel_pca"}, \code{"isomap"}, \code{"isomap_mod"}, \code{"lle"},
    \code{"laplacian_eigenmaps"}, \code{"diffusion_map"}, \code{"mvu"}, \code{"tsne"}, \code{"umap"},
    \code{"local_diffusion_map"}.}
  \item{dim}{Number of axes.}
  \item{sigma}{Width of the Gaussian kernel. By default the median distance between samples.}
  \item{k}{Neighbours of each sample. By default 10, or all other samples if those are fewer.}
  \item{t}{Steps of the random walk.}
  \item{alpha}{Density normalisation, from 0 (none) to 1 (full).}
  \item{allow_shrink}{Let neighbours move closer. By default only where exact lengths would be rigid, as on a surface, and with the
    approximate solver.}
  \item{metric}{Distance between samples: \code{"euclidean"} (the default), \code{"correlation"} or \code{"cosine"}; or
    \code{"precomputed"}, if the data are the square matrix of the samples' distances.}
  \item{solver}{\code{"exact"}, \code{"approximate"}, or \code{"auto"}, which is exact wherever that is practical.}
  \item{rng}{Seed of the approximate solver.}
  \item{assay}{The container's assay to use. By default \code{exprs}, else \code{logcounts}, else the first.}
  \item{use_rep}{Use this reducedDim, or stored embedding, instead of the genes.}
  \item{mask_var}{Use only these genes: a logical vector, or the name of a logical gene column.}
  \item{name}{Name of the result; by default the method's, unless another tool has used that.}
  \item{n_pcs}{Use the first so many axes of \code{use_rep}, or else of the stored PCA, as in scanpy. With 0, none are cut.}
  \item{cut_shortcuts}{Leave out edges that jump across a fold of a surface. By default only if the number of neighbours is not given.}
  \item{clip_outliers}{Pull far samples in to 1.5 median distances from the centre. By default only if sigma is not given and a handful
    of samples would take an axis.}
  \item{min_dist}{How tightly UMAP packs neighbours: their least distance, from 0 to 1.}
}
\value{
\code{x} with the result. In a SingleCellExperiment the coordinates are \code{reducedDim(x, name)}, in a Seurat
object a reduction, and in the other classes the sample columns \code{name_1}, \code{name_2} and so on;
\code{embeddingDR} takes them out of any class. The parameters, eigenvalues and diagnostics are under \code{name} in
the \code{metadata}, or in the \code{notes} of an ExpressionSet.
}
\examples{
if (requireNamespace("Biobase", quietly = TRUE)) {
  x <- datasetDR("golub", as = "ExpressionSet")
  x <- runDR(x, "isomap", k = 8)
  plotDR(x, "class")
}
}
