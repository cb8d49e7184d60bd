# The parts that only a SingleCellExperiment has.

with_single_cell_parts <- function(parts, x) {
  reduced <- as.list(SingleCellExperiment::reducedDims(x, withDimnames = FALSE))
  names(reduced) <- utils::tail(make.unique(c(names(parts$obsm), usable_names(reduced, "unnamed"))), length(reduced))
  parts$reduced <- reduced
  parts <- detach_pca(parts, rownames(x))
  parts$obsm <- c(parts$obsm, plain_aligned(parts$reduced, "reducedDims"))
  parts$reduced <- NULL
  parts$layout$obsm <- names(reduced)
  parts$layout$main_experiment <- SingleCellExperiment::mainExpName(x)
  parts <- with_pairs(parts, "obsp", SingleCellExperiment::colPairs(x))
  parts <- with_pairs(parts, "varp", SingleCellExperiment::rowPairs(x))

  others <- as.list(SingleCellExperiment::altExps(x))
  if (!is.null(parts$uns[[PYTHON_TYPES_KEY]]) && !is.null(others[["raw"]]) && length(assay_list(others[["raw"]])) == 1) {
    parts$raw <- container_parts(others[["raw"]])
    others[["raw"]] <- NULL
  }
  if (length(others)) {
    parts$uns[["altExps"]] <- lapply(others, function(other) rebuild(drop_empty_layout(container_parts(other))))
  }
  parts
}

with_pairs <- function(parts, slot, pairs) {
  for (name in names(pairs)) {
    hits <- pairs[[name]]
    columns <- S4Vectors::mcols(hits)
    has_values <- length(columns) && is_numbers(columns[[1]])
    if (length(columns) > has_values) lose(paste0("pairs$", name), "columns besides a first numeric one")
    if (BiocGenerics::anyDuplicated(hits)) lose(paste0("pairs$", name), "repeated pairs were summed")
    parts[[slot]][[name]] <- plain_sparse(Matrix::sparseMatrix(
      S4Vectors::from(hits), S4Vectors::to(hits), x = if (has_values) columns[[1]] else rep(1, length(hits)),
      dims = rep(S4Vectors::nnode(hits), 2)
    ))
    if (!identical(names(columns), "x")) parts$layout[[slot]][[name]] <- if (has_values) names(columns)[1] else ""
  }
  parts
}

as_pairs <- function(matrix, value_name) {
  triplets <- methods::as(matrix, "TsparseMatrix")
  hits <- S4Vectors::SelfHits(triplets@i + 1L, triplets@j + 1L, nnode = nrow(matrix))
  if (value_name != "") S4Vectors::mcols(hits) <- as_s4_table(as_table(structure(list(triplets@x), names = value_name), length(hits)), NULL)
  hits
}

pca_name <- function(reduced) Find(function(name) is.matrix(reduced[[name]]), c("X_pca", "PCA", "pca"))

# scater keeps the loadings and variances as attributes of the scores; scanpy in varm["PCs"] and uns["pca"].
detach_pca <- function(parts, genes) {
  name <- pca_name(parts$reduced)
  scores <- if (!is.null(name)) parts$reduced[[name]]
  rotation <- attr(scores, "rotation")
  rows <- if (is.null(rownames(rotation)) || identical(rownames(rotation), genes)) seq_len(NROW(rotation)) else match(rownames(rotation), genes)
  is_whole <- !is.null(rownames(rotation)) || NROW(rotation) == nrow(parts$var)
  if (!is.matrix(rotation) || !is_whole || !is.null(parts$varm[["PCs"]])) return(parts)
  if (anyNA(rows)) lose(paste0("the rotation of ", name), "rows of genes that the object no longer has")
  loadings <- matrix(0, nrow(parts$var), ncol(rotation))
  loadings[rows[!is.na(rows)], ] <- rotation[!is.na(rows), ]
  parts$varm[["PCs"]] <- loadings
  attr(scores, "rotation") <- NULL
  variances <- drop_empty(list(variance = attr(scores, "varExplained"), variance_ratio = attr(scores, "percentVar") / 100))
  owns_uns <- is.null(parts$uns[["pca"]])
  if (owns_uns && length(variances)) parts$uns[["pca"]] <- variances
  if (!owns_uns && !is.null(parts$uns[[PYTHON_TYPES_KEY]])) attributes(scores)[c("varExplained", "percentVar")] <- NULL
  parts$reduced[[name]] <- scores
  parts$layout$pca <- drop_empty(list(genes = rownames(rotation), axes = colnames(rotation), owns_uns = owns_uns))
  parts
}

# scater prints the shares in its axis titles. Those of pymdr's PCA hold while each axis has the variance that it had.
shares_hold <- function(entry, scores) {
  is.null(entry[["pymdr_version"]]) ||
    isTRUE(all.equal(as.vector(entry[["variance"]]), unname(apply(scores, 2, stats::var)), tolerance = 1e-5))
}

attach_pca <- function(parts, reduced) {
  name <- pca_name(reduced)
  rotation <- parts$varm[["PCs"]]
  former <- parts$layout$pca
  if (!is.null(name) && is.matrix(rotation) && !"PCs" %in% parts$layout$var_order) {
    dimnames(rotation) <- list(if (is.null(former) || length(former$genes)) parts$var_names, former$axes)
    if (length(former$genes) && !identical(former$genes, parts$var_names)) {
      rotation <- rotation[intersect(former$genes, parts$var_names), , drop = FALSE]
    }
    attr(reduced[[name]], "rotation") <- rotation
    parts$varm[["PCs"]] <- NULL
    if (isTRUE(former$owns_uns)) parts$uns[["pca"]] <- NULL
    if (is.null(former) && is.list(parts$uns[["pca"]])) {
      attr(reduced[[name]], "varExplained") <- parts$uns[["pca"]][["variance"]]
      ratio <- parts$uns[["pca"]][["variance_ratio"]]
      attr(reduced[[name]], "percentVar") <- if (length(ratio) && shares_hold(parts$uns[["pca"]], reduced[[name]])) 100 * ratio
    }
  }
  parts$reduced <- reduced
  parts
}

build_single_cell <- function(x, parts, reduced) {
  x <- methods::as(x, "SingleCellExperiment")
  for (name in names(reduced)) {
    if (!is.data.frame(reduced[[name]]) || !anyDuplicated(colnames(x))) rownames(reduced[[name]]) <- colnames(x)
    SingleCellExperiment::reducedDim(x, name, withDimnames = FALSE) <- reduced[[name]]
  }
  for (name in names(parts$obsp)) SingleCellExperiment::colPair(x, name) <- as_pairs(parts$obsp[[name]], parts$layout$obsp[[name]] %||% "x")
  for (name in names(parts$varp)) SingleCellExperiment::rowPair(x, name) <- as_pairs(parts$varp[[name]], parts$layout$varp[[name]] %||% "x")
  if (!is.null(parts$raw)) {
    parts$raw["obs_names"] <- list(colnames(x))
    SingleCellExperiment::altExp(x, "raw") <- assemble(parts$raw, "SummarizedExperiment")
  }
  others <- parts$uns[["altExps"]]
  if (is.list(others) && all(vapply(others, function(other) is.list(other) && is.list(other$layout), NA))) {
    S4Vectors::metadata(x)[["altExps"]] <- NULL
    if (!length(S4Vectors::metadata(x))) S4Vectors::metadata(x) <- list()
    for (name in names(others)) {
      other <- assemble(others[[name]], others[[name]]$layout$class)
      rows <- surviving_rows(colnames(other), ncol(other), parts)
      if (is.null(rows)) lose(paste0("altExps$", name), "its samples no longer match")
      else SingleCellExperiment::altExp(x, name) <- if (identical(rows, seq_len(ncol(other)))) other else other[, rows]
    }
  }
  SingleCellExperiment::mainExpName(x) <- parts$layout$main_experiment
  x
}
