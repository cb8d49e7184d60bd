# The names by which an argument is matched to the samples.

sample_names <- function(x) {
  if (is_container(x)) return(container_dimnames(x)[[2]])
  if (is_distances(x)) return(attr(x, "Labels"))
  if (is.data.frame(x) && .row_names_info(x) < 0) return(NULL) # the automatic 1, 2, 3 name nothing
  if (length(dim(x)) == 2) rownames(x) else if (is.atomic(x)) names(x)
}

data_sample_names <- function(x) sample_names(if (is_plain_list(x)) open_list(x, "x")$values else x)

take_samples <- function(x, rows) if (length(dim(x)) == 2) x[rows, , drop = FALSE] else x[rows]
