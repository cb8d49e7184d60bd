# The names by which an argument is matched to the samples.

sample_names <- function(x) {
  if (is_container(x)) return(dimnames(x)[[2]])
  if (is.data.frame(x) && .row_names_info(x) < 0) return(NULL) # the automatic 1, 2, 3 name nothing
  if (length(dim(x)) == 2) rownames(x) else if (is.atomic(x)) names(x)
}

take_samples <- function(x, rows) if (length(dim(x)) == 2) x[rows, , drop = FALSE] else x[rows]
