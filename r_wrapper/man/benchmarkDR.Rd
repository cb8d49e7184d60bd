% Generated from pymdr/r/api by `python -m pymdr.codegen`. Do not edit.
\name{benchmarkDR}
\alias{benchmarkDR}
\title{Which picture separates the classes?}
\description{
Embeds the samples by each method, chooses its parameters on training samples, and classifies test samples in the
picture with a support vector machine (Bartenhagen et al. 2010). A continuous label is predicted by regression
instead.
}
\usage{
benchmarkDR(x, labels = NULL, methods = NULL, dims = c(2, 3, "auto"),
  n_splits = NULL, protocol = "nested", groups = NULL, sigma = NULL,
  k = NULL, t = NULL, alpha = NULL, allow_shrink = NULL, select = FALSE,
  embeddings = NULL, n_permutations = 0, max_samples = 500,
  metric = "euclidean", assay = NULL, use_rep = NULL, mask_var = NULL,
  report = NULL, rng = 0, n_jobs = NULL, scheduler = NULL,
  checkpoint = NULL, progress = TRUE, n_pcs = NULL, prepare = TRUE,
  design = NULL, sample = NULL, batch = NULL, ignore = NULL,
  cut_shortcuts = NULL, clip_outliers = NULL, min_dist = NULL,
  samples = NULL, samples_in = NULL)
}
\arguments{
  \item{x}{A numeric matrix, sparse Matrix or data frame with samples in rows (see \code{samples_in}, where there is one);
    a list of such a matrix and its labels; or a container with genes in rows, such as a SummarizedExperiment,
    DESeqDataSet, DGEList or Seurat object. \code{?pymdr} lists them all.}
  \item{labels}{Each sample's class or measurement or, with a container, the name of a sample column. A named vector is matched
    by name. Without any, pictures are ranked by truthfulness.}
  \item{methods}{Some of \code{"pca"}, \code{"kernel_pca"}, \code{"isomap"}, \code{"isomap_mod"}, \code{"lle"},
    \code{"laplacian_eigenmaps"}, \code{"diffusion_map"}, \code{"mvu"}, \code{"tsne"}, \code{"umap"},
    \code{"local_diffusion_map"}. By default the paper's eight and, except under its protocol, t-SNE.}
  \item{dims}{Dimensions to score. \code{"auto"} is the best from 2 to 15, chosen like any parameter.}
  \item{n_splits}{Random splits into two thirds for training and one for testing. By default from 100 for few samples down to 20
    for many, beyond which the intervals hardly move; 100 under the paper's protocol.}
  \item{protocol}{\code{"nested"} asks how well a picture of all samples separates the classes, \code{"inductive"} how well a new
    sample would be classified, and \code{"paper"} what the published procedure gives, which is too optimistic and
    prepares no raw values.}
  \item{groups}{The sample column, such as the patient, whose samples must stay on one side of every split; or one value for
    each sample. Without it, copies and repeated measurements are found from the distances, named and kept together;
    \code{"none"} declares all samples independent.}
  \item{sigma}{Values to try in place of the default. Width of the Gaussian kernel. By default the median distance between
    samples.}
  \item{k}{Values to try in place of the default. Neighbours of each sample. By default 10, or all other samples if those
    are fewer.}
  \item{t}{Values to try in place of the default. Steps of the random walk.}
  \item{alpha}{Values to try in place of the default. Density normalisation, from 0 (none) to 1 (full).}
  \item{allow_shrink}{Values to try in place of the default. Let neighbours move closer. By default only where exact lengths would be
    rigid, as on a surface, and with the approximate solver.}
  \item{select}{Select genes first, afresh in each split: \code{TRUE}, or a list of arguments of \code{selectGenes}.}
  \item{embeddings}{Names of reducedDims, such as a UMAP, that compete on the same splits.}
  \item{n_permutations}{Repeat everything on this many shuffles of the labels, to test each method against chance; 99 is usual.}
  \item{max_samples}{With more than twice this many samples, benchmark a stratified subsample of this size.}
  \item{metric}{Distance between samples: \code{"euclidean"}, \code{"correlation"} or \code{"cosine"}.}
  \item{assay}{The container's assay to use. By default \code{exprs}, else \code{logcounts}, else the first.}
  \item{use_rep}{Use this reducedDim, or stored embedding, instead of the genes.}
  \item{mask_var}{Use only these genes: a logical vector, or the name of a logical gene column.}
  \item{report}{Also write the HTML report to this file.}
  \item{rng}{Seed of the splits and permutations.}
  \item{n_jobs}{Processes to use; by default every core, or a Slurm job's. The numbers do not depend on it.}
  \item{scheduler}{The address of a Dask scheduler to run on instead of this machine's cores.}
  \item{checkpoint}{A folder of your own in which finished work is saved, so that the same call with the same \code{rng} resumes
    after a kill.}
  \item{progress}{Show progress.}
  \item{n_pcs}{Use the first so many axes of \code{use_rep}, or else of the stored PCA, as in scanpy. With 0, none are cut.}
  \item{prepare}{Prepare raw counts and intensities on a copy, and say so. The data themselves stay as they are.}
  \item{design}{A formula such as \code{~ batch + genotype * treatment + (1 | mouse)}. The other terms are removed as each
    training part shows them. Without \code{labels}, the last column is scored. By default a DESeqDataSet's own.}
  \item{sample}{If the rows are cells, the column that names each one's sample. Its cells count once in the test, and no split
    divides them. By default a column such as \code{"sample_id"} is found; \code{"none"} says that the rows are
    samples.}
  \item{batch}{Sample columns that are batches. They join the model, and never accuse a sample. By default a column's name and
    values say whether it is one.}
  \item{ignore}{Sample columns that are mere bookkeeping.}
  \item{cut_shortcuts}{Values to try in place of the default. Leave out edges that jump across a fold of a surface. By default only if
    the number of neighbours is not given.}
  \item{clip_outliers}{Values to try in place of the default. Pull far samples in to 1.5 median distances from the centre. By default
    only if sigma is not given and a handful of samples would take an axis.}
  \item{min_dist}{Values to try in place of the default. How tightly UMAP packs neighbours: their least distance, from 0 to 1.}
  \item{samples}{A data frame that describes the samples, joined by name, or by position if the data have no sample names. A
    container's own sample columns are always used.}
  \item{samples_in}{\code{"rows"} or \code{"columns"} of a plain matrix or data frame. By default the names or the length of the
    labels or the sample table decide. Without those it is the rows, unless there are more named rows than columns.}
}
\value{
A list of class \code{pymdr_benchmark}, with \code{print}, \code{summary} and \code{plot} methods: \code{verdict},
the answer in words; with labels, \code{p_value}, for whether the classes differ at all; the data frames
\code{findings}, \code{summary}, \code{scores}, \code{davies_bouldin}, \code{axis_genes}, \code{samples},
\code{flags} and \code{failures}; \code{recommended}, the name of the picture to use, and its \code{misplaced}
samples; with classes its \code{confusion} table and the samples that are nearly always \code{missed}; with a
continuous label its \code{predicted} values; and \code{pictures}, a list of matrices.
}
\examples{
d <- generateData(samples = 30, genes = 500, diffgenes = 100, diff = 1)
result <- benchmarkDR(d$data, d$labels, c("pca", "lle"), n_splits = 5, n_jobs = 1, progress = FALSE)
result
plot(result)
}
