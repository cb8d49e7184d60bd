# A container as the parts of an AnnData, and back. Assays keep R's orientation.
# `layout` holds what puts the parts back in their places; it lacks whatever is as Python-born data would have it.

PYTHON_TYPES_KEY <- "pymdr_python_types"

# These are read for their values and annotation. Nobody expects them back, so losing the class is worth no warning.
READ_ONLY_CLASSES <- c("DESeqDataSet", "DESeqTransform", "DGEList", "EList", "EListRaw", "Seurat")

usable_names <- function(entries, stem) {
  given <- names(entries) %||% character(length(entries))
  blank <- is.na(given) | given == ""
  make.unique(replace(given, blank, paste0(stem, which(blank))))
}

main_assay <- function(x, names, assay) {
  if (is.null(assay)) {
    was_x <- if (!is.null(get_notes(x)[[PYTHON_TYPES_KEY]])) "X"
    return(utils::head(c(intersect(c(was_x, "exprs", "logcounts"), names), names), 1))
  }
  if (is.numeric(assay) && length(assay) == 1 && assay %in% seq_along(names)) return(names[assay])
  if (is.character(assay) && length(assay) == 1 && assay %in% names) return(assay)
  hint <- if (container_class(x) == "Seurat") " For another of Seurat's assays, make it the DefaultAssay()."
  stop("assay must be one of ", toString(names), "; got ", toString(assay), ".", hint)
}

# The matrix itself, uncopied: removing its dimnames could cost a copy, and Python ignores them.
plain_assay <- function(x, where) {
  x <- plain(if (is.data.frame(x) || is_a(x, "DataFrame")) as.matrix(x) else x, where)
  if (inherits(x, "pymdr_sparse")) attr(x, "pymdr_dimnames") <- NULL
  x
}

# Columns that are matrices or tables go to obsm or varm.
split_annotation <- function(table, where) {
  columns <- as.list(table)
  is_wide <- vapply(columns, function(column) length(dim(column)) > 1, NA)
  list(
    table = plain(as_table(columns[!is_wide], nrow(table)), where),
    wide = plain_aligned(columns[is_wide], where),
    order = if (any(is_wide)) names(columns)
  )
}

plain_aligned <- function(entries, where) {
  names(entries) <- usable_names(entries, "unnamed")
  drop_empty(Map(function(entry, name) {
    rownames(entry) <- NULL
    if (is.array(entry) && !any(lengths(dimnames(entry)))) dimnames(entry) <- NULL
    plain(entry, paste0(where, "$", name))
  }, entries, names(entries)))
}

join_annotation <- function(table, wide, order) {
  columns <- c(as.list(table), wide)
  if (length(wide)) {
    names(columns)[length(table) + seq_along(wide)] <- utils::tail(make.unique(names(columns)), length(wide))
    columns <- columns[order(match(names(columns), order))]
  }
  as_table(columns, nrow(table))
}

drop_empty_layout <- function(parts) {
  parts$layout <- drop_empty(parts$layout)
  parts
}

take_apart <- function(x, assay, argument) {
  take_losses()
  parts <- drop_empty_layout(
    if (is_container(x)) container_parts(x, assay)
    else if (is_plain_list(x)) list_parts(x, argument)
    else if (is_distances(x)) distance_parts(x, argument)
    else matrix_parts(x, argument)
  )
  if (!is.null(parts$python_types)) {
    parts$layout <- parts$layout[setdiff(names(parts$layout), c("class", "assays", "obs_order", "var_order", "obsm", "pca"))]
    if (any(parts$layout$main %in% c("X", "exprs"))) parts$layout$main <- NULL
  }
  parts$losses <- take_losses()
  parts
}

container_parts <- function(x, assay = NULL) {
  parts <- switch(container_class(x),
    ExpressionSet = eset_parts(x), SummarizedExperiment = experiment_parts(x), annotated_parts(x)
  )
  if (!class(x)[1] %in% c(parts$layout$class, READ_ONLY_CLASSES)) {
    lose(paste("class", class(x)[1]), paste("now", parts$layout$class))
  }
  assays <- assay_list(x)
  main <- main_assay(x, names(assays), assay)
  parts$python_types <- parts$uns[[PYTHON_TYPES_KEY]]
  had_no_x <- any(grepl('"is_absent": true', parts$python_types, fixed = TRUE))
  if (is.null(assay) && had_no_x && !"X" %in% main) main <- character()
  parts$uns <- plain(parts$uns[!seq_along(parts$uns) %in% match(PYTHON_TYPES_KEY, names(parts$uns))], "metadata")
  converted <- Map(plain_assay, assays, names(assays))
  if (length(main)) parts[["X"]] <- converted[[main]]
  parts$layers <- drop_empty(converted[setdiff(names(assays), main)])
  parts$obs_names <- container_dimnames(x)[[2]]
  parts$var_names <- container_dimnames(x)[[1]]
  parts$layout <- c(parts$layout, list(
    main = main, assays = names(assays), nameless = nameless_axes(parts),
    bare_assays = if (length(unlist(container_dimnames(x)))) names(Filter(function(a) !length(unlist(dimnames(a))), assays))
  ))
  parts
}

nameless_axes <- function(parts) c("obs", "var")[c(is.null(parts$obs_names), is.null(parts$var_names))]

with_annotation <- function(parts, axis, table, where) {
  split <- split_annotation(table, where)
  parts[[axis]] <- split$table
  parts[[paste0(axis, "m")]] <- split$wide
  parts$layout[[paste0(axis, "_order")]] <- split$order
  parts
}

put_together <- function(parts, class) {
  take_losses()
  list(assemble(rebuild(parts), class), take_losses())
}

assemble <- function(parts, class) {
  for (axis in parts$layout$nameless) {
    slot <- paste0(axis, "_names")
    if (all(grepl("^[0-9]+$", parts[[slot]]))) parts[slot] <- list(NULL)
  }
  if (class %in% c("matrix", "data.frame")) return(build_matrix(parts, class))
  if (!is.null(parts$python_types)) parts$uns[[PYTHON_TYPES_KEY]] <- parts$python_types
  if (class != "SingleCellExperiment") {
    for (slot in c("obsp", "varp", "raw")) if (length(parts[[slot]])) lose(slot, paste("no place in", class))
  }
  if (class == "ExpressionSet") build_eset(parts) else build_experiment(parts, class)
}

named_assays <- function(parts, main) {
  while (main %in% names(parts$layers)) main <- paste0(main, "_")
  assays <- c(if (!is.null(parts[["X"]])) structure(list(parts[["X"]]), names = main), parts$layers)
  for (name in setdiff(names(assays), parts$layout$bare_assays)) {
    if (length(c(parts$var_names, parts$obs_names))) dimnames(assays[[name]]) <- list(parts$var_names, parts$obs_names)
  }
  assays[order(match(names(assays), parts$layout$assays))]
}

# For a table in uns with one row for each sample: its rows for the samples that are left.
surviving_rows <- function(former_names, n_former, parts) {
  n <- nrow(parts$obs)
  if (n_former == n && identical(former_names, parts$obs_names)) return(seq_len(n))
  rows <- match(parts$obs_names, former_names)
  if (length(rows) == n && !anyNA(rows) && !anyDuplicated(former_names)) rows
}
