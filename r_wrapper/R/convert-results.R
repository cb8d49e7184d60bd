# Reading the annotation that a call needs from a container, and storing its results there.

plain_columns <- function(x, axis) {
  if (is_plain_list(x)) return(open_list(x, "x")[[axis]])
  if (!is_container(x)) return(NULL)
  table <- get_annotation(x, axis)
  columns <- lapply(as.list(table), function(column) if (is_a(column, "Rle")) S4Vectors::decode(column) else column)
  as_table(Filter(function(column) is.atomic(column) && is.null(dim(column)), columns), nrow(table))
}

require_container <- function(x, argument) {
  if (!is_container(x)) {
    stop(argument, " must be an ExpressionSet, SummarizedExperiment, SingleCellExperiment, DGEList, EList or ",
         "Seurat object, which can store the result.")
  }
}

# Changes an entry of a DGEList or EList.
with_entry <- function(x, name, value) {
  entries <- bare_list(x)
  entries[[name]] <- value
  attr(entries, "class") <- class(x)
  asS4(entries)
}

set_columns <- function(x, axis, columns, obsolete = character()) {
  if (container_class(x) == "ExpressionSet") {
    annotated <- if (axis == "obs") Biobase::phenoData(x) else Biobase::featureData(x)
    if (length(obsolete)) annotated <- annotated[, !Biobase::varLabels(annotated) %in% obsolete]
    for (name in names(columns)) annotated[[name]] <- columns[[name]]
    if (axis == "obs") Biobase::phenoData(x) <- annotated else Biobase::featureData(x) <- annotated
    return(x)
  }
  if (container_class(x) == "Seurat" && axis == "obs") return(set_seurat_columns(x, columns, obsolete))
  table <- get_annotation(x, axis)
  for (name in c(obsolete, names(columns))) table[[name]] <- columns[[name]]
  if (container_class(x) %in% LIST_CLASSES) return(with_entry(x, table_slot(x, axis), table))
  if (container_class(x) == "SummarizedExperiment") {
    if (axis == "obs") SummarizedExperiment::colData(x) <- table else SummarizedExperiment::rowData(x) <- table
  } else {
    x@assays[[x@active.assay]] <- SeuratObject::AddMetaData(seurat_assay(x), table[names(columns)])
  }
  x
}

# A plain matrix keeps its notes in an attribute. That is an environment, so that it prints as one line.
set_notes <- function(x, entries) {
  if (!is_container(x)) return(`attr<-`(x, "pymdr", list2env(entries, parent = emptyenv())))
  notes <- get_notes(x)
  notes[names(entries)] <- entries
  switch(container_class(x),
    ExpressionSet = x@experimentData@other <- notes,
    SummarizedExperiment = S4Vectors::metadata(x) <- notes,
    Seurat = x@misc <- notes,
    x <- with_entry(x, "metadata", notes)
  )
  x
}

# What scanpy says of the inputs of its graphs and pictures, so that R finds the same ones as Python.
scanpy_records <- function(notes) {
  wanted <- c("use_rep", "n_pcs", "metric", "perplexity")
  has_record <- function(entry) is.list(entry) && is.list(entry[["params"]]) && any(wanted %in% names(entry[["params"]]))
  lapply(Filter(has_record, notes), function(entry) {
    params <- entry[["params"]]
    c(list(params = params[intersect(wanted, names(params))]), entry[intersect("connectivities_key", names(entry))])
  })
}

# pymdr's own entries of the metadata, and scanpy's note of its logarithm, whose base is e unless it says otherwise.
our_notes <- function(x) {
  if (!is_container(x)) return(if (is.environment(attr(x, "pymdr", exact = TRUE))) as.list(attr(x, "pymdr")))
  notes <- get_notes(x)
  ours <- Filter(function(entry) is.list(entry) && !is.null(entry[["pymdr_version"]]), notes)
  if (is.list(notes[["log1p"]])) ours$log1p <- list(base = c(unlist(notes[["log1p"]][["base"]]), exp(1))[1])
  theirs <- if (container_class(x) == "Seurat") seurat_records(x) else scanpy_records(notes)
  c(ours, theirs[setdiff(names(theirs), names(ours))])
}

axis_columns <- function(x, name) {
  names <- paste0(name, "_", seq_len(ncol(get_annotation(x, "obs"))))
  names[cumprod(names %in% names(get_annotation(x, "obs"))) == 1]
}

# An embedding is a reducedDim, or else sample columns name_1, name_2, ..., or one column that is a matrix.
get_embedding <- function(x, name) {
  if (!is_container(x)) return(NULL)
  table <- get_annotation(x, "obs")
  reduced <- reduced_dims(x)
  for (key in c(name, paste0("X_", name))) {
    if (key %in% names(reduced)) return(as.matrix(reduced[[key]])[, , drop = FALSE])
    if (is.matrix(table[[key]])) return(table[[key]])
  }
  if (container_class(x) == "Seurat" && name %in% names(x@reductions)) {
    stop("The reduction ", name, " lacks cells of the assay ", x@active.assay, ". Make its own assay the DefaultAssay().")
  }
  if (length(axis_columns(x, name))) do.call(cbind, as.list(table)[axis_columns(x, name)])
}

set_embedding <- function(x, name, embedding, entry) {
  note <- sub("^X_", "", name)
  if (name %in% names(get_notes(x)) || has_embedding(x, note)) note <- name
  former <- embedding_of_note(x, name)
  if (former != name && is_single_cell(x)) SingleCellExperiment::reducedDim(x, former) <- NULL
  x <- set_notes(x, structure(list(entry), names = note))
  rownames(embedding) <- container_dimnames(x)[[2]]
  if (is_single_cell(x)) {
    SingleCellExperiment::reducedDim(x, name) <- as_scater_keeps_it(embedding, entry, rownames(x))
  } else if (container_class(x) == "Seurat") {
    x@reductions[[name]] <- as_seurat_keeps_it(embedding, entry, name, x@active.assay)
  } else {
    columns <- lapply(seq_len(ncol(embedding)), function(axis) as.vector(embedding[, axis]))
    x <- set_columns(x, "obs", structure(columns, names = paste0(name, "_", seq_along(columns))), axis_columns(x, name))
  }
  x
}

# The percentage of all variance on each axis. Only a PCA has one, and only while it has the samples that made it.
percent_variance <- function(entry, scores) {
  if (identical(entry[["method"]], "pca") && length(entry[["variance_ratio"]]) && shares_hold(entry, scores)) {
    100 * as.vector(entry[["variance_ratio"]])
  }
}

as_scater_keeps_it <- function(embedding, entry, genes) {
  shares <- percent_variance(entry, embedding)
  if (is.null(shares)) return(embedding)
  rotation <- entry[["loadings"]]
  if (!is.null(rotation)) dimnames(rotation) <- list(genes, paste0("PC", seq_len(ncol(rotation))))
  structure(embedding, varExplained = as.vector(entry[["variance"]]), percentVar = shares, rotation = rotation)
}

as_seurat_keeps_it <- function(embedding, entry, name, assay) {
  key <- paste0(sub("^([^[:alpha:]]|$)", "DR\\1", gsub("[^[:alnum:]]", "", name)), "_")
  colnames(embedding) <- paste0(key, seq_len(ncol(embedding)))
  deviations <- sqrt(as.numeric(entry[["variance"]]))
  SeuratObject::CreateDimReducObject(embedding, assay = assay, stdev = deviations, key = key)
}

# `values` has samples in rows. No assay is lost.
set_values <- function(x, values, kept_genes, name) {
  values <- rebuild(values)
  if (is_plain_list(x)) x <- open_list(x, "x")$values
  if (!is_container(x)) {
    if (!is.null(dimnames(x))) dimnames(values) <- list(own_row_names(x), colnames(x)[kept_genes])
    return(values)
  }
  need(attr(class(x), "package"))
  values <- if (isS4(values)) Matrix::t(values) else t(values)
  dimnames(values) <- list(container_dimnames(x)[[1]][kept_genes], container_dimnames(x)[[2]])
  if (container_class(x) == "Seurat") return(set_seurat_values(x, values))
  x <- x[kept_genes, ]
  assays <- assay_list(x)
  if (container_class(x) %in% LIST_CLASSES) name <- "exprs"
  if (!is.null(assays[[name]])) {
    assays[[utils::tail(make.unique(c(names(assays), paste0(name, "_before"))), 1)]] <- assays[[name]]
  }
  if (container_class(x) %in% LIST_CLASSES) return(as_expression_list(x, values, assays[names(assays) != name]))
  assays[[name]] <- values
  for (assay in c(name, setdiff(names(assays), c(name, names(assay_list(x)))))) {
    if (container_class(x) == "ExpressionSet") {
      Biobase::assayDataElement(x, assay) <- assays[[assay]]
    } else {
      SummarizedExperiment::assay(x, assay, withDimnames = FALSE) <- assays[[assay]]
    }
  }
  x
}

# A DGEList holds only counts, so it becomes limma's EList, as it does in voom().
as_expression_list <- function(x, values, other) {
  entries <- bare_list(x)
  names(entries)[names(entries) == "samples"] <- "targets"
  entries <- c(list(E = as.matrix(values), other = other), entries[!names(entries) %in% c("counts", "E", "other")])
  methods::new(methods::getClass("EList", where = asNamespace("limma")), entries)
}

# As Seurat's own SCTransform() does, the values become a new default assay. It has the counts of its genes too.
set_seurat_values <- function(x, values) {
  counts <- assay_list(x)$counts
  assay <- if (is.null(counts)) {
    SeuratObject::CreateAssayObject(data = values)
  } else {
    SeuratObject::SetAssayData(SeuratObject::CreateAssayObject(counts[rownames(values), ]), "data", values)
  }
  name <- utils::tail(make.unique(c(names(x@assays), "prepared"), sep = ""), 1)
  SeuratObject::Key(assay) <- paste0(name, "_")
  x@assays[[name]] <- assay
  x@active.assay <- name
  x
}

has_note <- function(x, name) !is.null(get_notes(x)[[name]])

has_assay <- function(x, name) {
  if (is_tximport(x)) return(name == "avgTxLength" && !is.null(tximport_lengths(x)))
  is_container(x) && name %in% names(assay_list(x))
}

has_embedding <- function(x, name) {
  name %in% names(reduced_dims(x)) || is.matrix(get_annotation(x, "obs")[[name]]) || length(axis_columns(x, name)) > 0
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
