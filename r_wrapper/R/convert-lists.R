# A plain list of a matrix and its samples' labels, as generateData() and many data packages give.

LABEL_NAMES <- c("labels", "label", "y", "class", "classes", "cl", "group", "groups", "condition", "samples")

is_plain_list <- function(x) !isS4(x) && is.list(x) && !is.object(x) && is.null(dim(x))

is_number_matrix <- function(x) is_a(x, "Matrix") || (is.matrix(x) && is_numbers(x))

is_number_table <- function(x) is.data.frame(x) && all(vapply(x, is_numbers, NA))

describe_parts <- function(x) {
  described <- vapply(x, function(part) {
    size <- if (is.null(dim(part))) paste("length", length(part)) else paste(dim(part), collapse = " x ")
    paste0("(", class(part)[1], ", ", size, ")")
  }, "")
  if (length(x)) toString(utils::head(paste(names(x), described), 12)) else "nothing"
}

# Whether a part has an entry for each row (`axis` 1) or column of the matrix, by number or by name.
fits_axis <- function(part, values, axis) {
  if (!is.data.frame(part) && !(is.atomic(part) && length(dim(part)) < 2)) return(FALSE)
  names <- dimnames(values)[[axis]]
  NROW(part) == dim(values)[axis] || (length(names) > 0 && all(names %in% sample_names(part)))
}

# The side of the matrix that the labels belong to; NA if the list does not tell.
sample_axis <- function(values, others) {
  fitting <- lapply(1:2, function(axis) Filter(function(part) fits_axis(part, values, axis), others))
  if (!all(names(others) %in% unlist(lapply(fitting, names)))) return(NA)
  is_labelled <- vapply(fitting, function(parts) any(tolower(names(parts)) %in% LABEL_NAMES), NA)
  # Otherwise only the shorter side will do: a vector along the longer one may well describe the genes.
  axes <- if (any(is_labelled)) which(is_labelled) else which(lengths(fitting) > 0 & dim(values) == min(dim(values)))
  names_columns <- function(part) any(sample_names(part) %in% colnames(values))
  if (length(axes) == 2 && any(vapply(others, names_columns, NA))) 2 else axes[1]
}

in_sample_order <- function(part, name, samples) {
  rows <- match(samples, sample_names(part))
  if (all(is.na(rows)) || identical(samples, sample_names(part))) return(part)
  if (anyNA(rows) || anyDuplicated(samples) || anyDuplicated(sample_names(part))) {
    problem <- if (anyNA(rows)) paste0("it has no value for '", samples[is.na(rows)][1], "'") else "names occur twice"
    stop(name, " is matched to the samples by name, but ", problem, ".")
  }
  take_samples(part, rows)
}

is_tximport <- function(x) is_plain_list(x) && all(c("counts", "length", "countsFromAbundance") %in% names(x)) && is.matrix(x$counts)

# Counts that were made from abundances have the lengths in them already.
tximport_lengths <- function(x) if (identical(x$countsFromAbundance, "no")) t(x$length)

# The list's `values`, with samples in rows, and the tables `obs` and `var` of its other parts.
open_list <- function(x, argument) {
  if (is_tximport(x)) {
    none <- function(n) as_table(list(), n)
    return(list(values = t(x$counts), obs = none(ncol(x$counts)), var = none(nrow(x$counts)), lengths = tximport_lengths(x)))
  }
  names(x) <- usable_names(x, "part")
  is_values <- vapply(x, is_number_matrix, NA)
  if (!any(is_values)) is_values <- vapply(x, is_number_table, NA)
  values <- if (sum(is_values) == 1) x[[which(is_values)]]
  if (is.data.frame(values)) values <- as.matrix(values)
  others <- x[!is_values]
  axis <- if (is.null(values)) NA else sample_axis(values, others)
  if (is.na(axis)) {
    stop(argument, " is a list of ", describe_parts(x), ". A list must hold one numeric matrix and, as `labels`, ",
         "a value for each sample. Take out the part that you mean.")
  }
  if (axis == 2) values <- if (isS4(values)) Matrix::t(values) else t(values)
  is_obs <- vapply(others, fits_axis, NA, values, 1)
  as_columns <- function(parts, names, n) {
    columns <- Map(function(part, name) {
      part <- in_sample_order(part, paste("The list's part", name), names)
      if (is.data.frame(part)) as.list(part) else structure(list(unname(c(part))), names = name)
    }, parts, names(parts))
    as_table(Reduce(c, columns, list()), n)
  }
  list(values = values, obs = as_columns(others[is_obs], rownames(values), nrow(values)),
       var = as_columns(others[!is_obs], colnames(values), ncol(values)))
}

# The column that serves when `labels` is not given.
default_labels <- function(x, argument) {
  if (!is_plain_list(x)) return(NULL)
  columns <- names(open_list(x, argument)$obs)
  likely <- if (length(columns) == 1) columns else columns[tolower(columns) %in% LABEL_NAMES]
  if (length(likely) == 1) likely
}

list_parts <- function(x, argument) {
  opened <- open_list(x, argument)
  parts <- matrix_parts(opened$values, argument)
  parts$layout$class <- "SingleCellExperiment"
  if (!is.null(opened$lengths)) parts$layers <- list(avgTxLength = t(opened$lengths))
  with_annotation(with_annotation(parts, "obs", opened$obs, argument), "var", opened$var, argument)
}
