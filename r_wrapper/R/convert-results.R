# Reading the annotation that a call needs from a container, and storing its results there.

get_annotation <- function(x, axis) {
  if (is_a(x, "ExpressionSet")) return(if (axis == "obs") Biobase::pData(x) else Biobase::fData(x))
  if (axis == "obs") SummarizedExperiment::colData(x) else SummarizedExperiment::rowData(x)
}

plain_columns <- function(x, axis) {
  if (!is_container(x)) return(NULL)
  table <- get_annotation(x, axis)
  columns <- lapply(as.list(table), function(column) if (is_a(column, "Rle")) S4Vectors::decode(column) else column)
  as_table(Filter(function(column) is.atomic(column) && is.null(dim(column)), columns), nrow(table))
}

require_container <- function(x, argument) {
  if (!is_container(x)) {
    stop(argument, " must be an ExpressionSet, SummarizedExperiment or SingleCellExperiment, which can store the result.")
  }
}

set_columns <- function(x, axis, columns, obsolete = character()) {
  if (is_a(x, "ExpressionSet")) {
    annotated <- if (axis == "obs") Biobase::phenoData(x) else Biobase::featureData(x)
    if (length(obsolete)) annotated <- annotated[, !Biobase::varLabels(annotated) %in% obsolete]
    for (name in names(columns)) annotated[[name]] <- columns[[name]]
    if (axis == "obs") Biobase::phenoData(x) <- annotated else Biobase::featureData(x) <- annotated
    return(x)
  }
  table <- get_annotation(x, axis)
  for (name in c(obsolete, names(columns))) table[[name]] <- columns[[name]]
  if (axis == "obs") SummarizedExperiment::colData(x) <- table else SummarizedExperiment::rowData(x) <- table
  x
}

set_notes <- function(x, entries) {
  notes <- get_notes(x)
  notes[names(entries)] <- entries
  if (is_a(x, "ExpressionSet")) x@experimentData@other <- notes else S4Vectors::metadata(x) <- notes
  x
}

# pymdr's own entries of the metadata.
our_notes <- function(x) {
  if (is_container(x)) Filter(function(entry) is.list(entry) && !is.null(entry[["pymdr_version"]]), get_notes(x))
}

axis_columns <- function(x, name) {
  names <- paste0(name, "_", seq_len(ncol(get_annotation(x, "obs"))))
  names[cumprod(names %in% names(get_annotation(x, "obs"))) == 1]
}

# An embedding is a reducedDim, or else sample columns name_1, name_2, ..., or one column that is a matrix.
get_embedding <- function(x, name) {
  if (!is_container(x)) return(NULL)
  table <- get_annotation(x, "obs")
  for (key in c(name, paste0("X_", name))) {
    if (is_a(x, "SingleCellExperiment") && key %in% SingleCellExperiment::reducedDimNames(x)) {
      return(as.matrix(SingleCellExperiment::reducedDim(x, key)))
    }
    if (is.matrix(table[[key]])) return(table[[key]])
  }
  if (length(axis_columns(x, name))) do.call(cbind, as.list(table)[axis_columns(x, name)])
}

set_embedding <- function(x, name, embedding, entry) {
  note <- sub("^X_", "", name)
  if (name %in% names(get_notes(x)) || has_embedding(x, note)) note <- name
  former <- embedding_of_note(x, name)
  if (former != name && is_a(x, "SingleCellExperiment")) SingleCellExperiment::reducedDim(x, former) <- NULL
  x <- set_notes(x, structure(list(entry), names = note))
  if (is_a(x, "SingleCellExperiment")) {
    rownames(embedding) <- colnames(x)
    SingleCellExperiment::reducedDim(x, name) <- embedding
    return(x)
  }
  columns <- lapply(seq_len(ncol(embedding)), function(axis) as.vector(embedding[, axis]))
  set_columns(x, "obs", structure(columns, names = paste0(name, "_", seq_along(columns))), axis_columns(x, name))
}

# `values` has samples in rows. No assay is lost.
set_values <- function(x, values, kept_genes, name) {
  values <- rebuild(values)
  if (!is_container(x)) {
    if (!is.null(dimnames(x))) dimnames(values) <- list(own_row_names(x), colnames(x)[kept_genes])
    return(values)
  }
  x <- x[kept_genes, ]
  values <- if (isS4(values)) Matrix::t(values) else t(values)
  dimnames(values) <- dimnames(x)
  assays <- assay_list(x)
  added <- structure(list(values), names = name)
  if (!is.null(assays[[name]])) added[[utils::tail(make.unique(c(names(assays), paste0(name, "_before"))), 1)]] <- assays[[name]]
  for (assay in names(added)) {
    if (is_a(x, "ExpressionSet")) Biobase::assayDataElement(x, assay) <- added[[assay]]
    else SummarizedExperiment::assay(x, assay, withDimnames = FALSE) <- added[[assay]]
  }
  x
}

has_note <- function(x, name) !is.null(get_notes(x)[[name]])

has_assay <- function(x, name) is_container(x) && name %in% names(assay_list(x))

has_embedding <- function(x, name) {
  reduced <- if (is_a(x, "SingleCellExperiment")) SingleCellExperiment::reducedDimNames(x)
  name %in% reduced || is.matrix(get_annotation(x, "obs")[[name]]) || length(axis_columns(x, name)) > 0
}

# The note "pca" describes the embedding "pca" or, in data from Python, "X_pca".
embedding_of_note <- function(x, name) {
  prefixed <- paste0("X_", name)
  notes <- names(get_notes(x))
  is_prefixed <- name %in% notes && !prefixed %in% notes && !has_embedding(x, name) && has_embedding(x, prefixed)
  if (is_prefixed) prefixed else name
}

# The layer that scanpy recorded for its PCA.
foreign_layer <- function(x, name) {
  notes <- if (is_container(x)) get_notes(x)
  entry <- notes[[name]] %||% notes[[sub("^X_", "", name)]]
  if (is.list(entry) && is.list(entry[["params"]])) entry[["params"]][["layer"]]
}
