# Matrices and data frames, which have samples in rows.

is_numbers <- function(x) (is.numeric(x) || is.logical(x)) && !is.factor(x)

own_row_names <- function(x) if (!is.data.frame(x) || !identical(attr(x, "row.names"), seq_len(nrow(x)))) rownames(x)

is_distances <- function(x) !isS4(x) && inherits(x, "dist")

distance_matrix <- function(x) {
  loadNamespace("stats") # for its method of as.matrix
  structure(as.matrix(x), dimnames = if (!is.null(attr(x, "Labels"))) rep(list(attr(x, "Labels")), 2))
}

distance_parts <- function(x, argument) {
  parts <- matrix_parts(distance_matrix(x), argument)
  parts$layout$class <- "SummarizedExperiment"
  parts$uns <- list(pymdr_distances = TRUE)
  parts
}

require_matrix <- function(x, argument) {
  is_s4_matrix <- is_a(x, "Matrix") || is_a(x, "DelayedMatrix")
  if (!is_s4_matrix && !(is.matrix(x) && is_numbers(x))) {
    stop(argument, " must be a numeric matrix or data frame, or a container such as a SummarizedExperiment; got ",
         if (is.matrix(x)) paste("a", typeof(x), "matrix") else paste("an object of class", class(x)[1]), ".")
  }
}

matrix_parts <- function(x, argument) {
  parts <- list(samples_in_rows = TRUE, obs_names = own_row_names(x), layout = list(class = "matrix"))
  annotation <- list()
  if (is.data.frame(x)) {
    is_gene <- vapply(x, function(column) is.numeric(column) && !is.object(column) && is.null(dim(column)), NA)
    parts$layout <- list(class = "data.frame", gene_columns = unname(is_gene),
                         integer_columns = names(Filter(is.integer, as.list(x)[is_gene])))
    annotation <- as.list(x)[!is_gene]
    x <- matrix(as.double(unlist(as.list(x)[is_gene])), nrow(x), sum(is_gene), dimnames = list(NULL, names(x)[is_gene]))
  }
  require_matrix(x, argument)
  parts[["X"]] <- plain_assay(x, argument)
  parts$var_names <- colnames(x)
  parts$var <- as_table(list(), ncol(x))
  parts$layout$nameless <- nameless_axes(parts)
  with_annotation(parts, "obs", as_table(annotation, nrow(x)), argument)
}

build_matrix <- function(parts, class) {
  x <- parts[["X"]] %||% stop("The data have no X to make a ", class, " of.")
  slots <- c(if (class == "matrix") c("obs", "obsm"), "var", "layers", "varm", "obsp", "varp", "uns", "raw")
  for (slot in slots) if (length(parts[[slot]])) lose(slot, paste("no place in a", class))
  if (class == "matrix") {
    if (length(c(parts$obs_names, parts$var_names))) dimnames(x) <- list(parts$obs_names, parts$var_names)
    return(x)
  }
  genes <- lapply(seq_len(ncol(x)), function(gene) as.vector(x[, gene]))
  names(genes) <- parts$var_names %||% paste0("V", seq_along(genes))
  for (gene in which(names(genes) %in% parts$layout$integer_columns)) {
    if (all(genes[[gene]] %% 1 == 0, na.rm = TRUE)) genes[[gene]] <- as.integer(genes[[gene]])
  }
  columns <- c(genes, as.list(join_annotation(parts$obs, parts$obsm, parts$layout$obs_order)))
  is_gene <- parts$layout$gene_columns
  if (length(is_gene) == length(columns) && sum(is_gene) == length(genes)) columns <- columns[order(order(!is_gene))]
  as_table(columns, nrow(x), unique_names(parts$obs_names, "sample names"))
}

unique_names <- function(names, where) {
  if (!anyDuplicated(names)) return(names)
  lose(where, "repeated ones were made unique")
  make.unique(names)
}

numbers_only <- function(table, argument) {
  others <- names(Filter(Negate(is_numbers), as.list(table)))
  if (length(others)) stop(argument, " has columns that are not numeric: ", toString(utils::head(others)), ".")
  table
}

# Only what an embedding needs of a data argument, so that nothing else is converted.
matrix_input <- function(x, assay, argument) {
  if (is_container(x)) {
    assays <- assay_list(x)
    if (!length(assays)) stop(argument, " has no assay.")
    main <- main_assay(x, names(assays), assay)
    values <- plain_assay(assays[[main]], main)
    if (!is_numbers(values) && !inherits(values, "pymdr_sparse")) stop("The assay ", main, " of ", argument, " is not numeric.")
    names <- container_dimnames(x)
    return(list(values = values, genes_in_rows = TRUE, samples = names[[2]], genes = names[[1]], assay = main))
  }
  if (is_tximport(x) && identical(assay, "avgTxLength")) return(matrix_input(tximport_lengths(x), NULL, argument))
  if (!is.null(assay)) stop("assay applies only to a container, such as a SummarizedExperiment.")
  if (is_plain_list(x)) x <- open_list(x, argument)$values
  if (is_distances(x)) x <- distance_matrix(x)
  if (is.data.frame(x)) x <- as.matrix(numbers_only(x, argument))
  if (is.null(dim(x)) && !isS4(x) && is_numbers(x)) x <- as.matrix(x)
  require_matrix(x, argument)
  list(values = plain_assay(x, argument), samples = rownames(x), genes = colnames(x))
}
