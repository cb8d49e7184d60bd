# An embedding: a matrix of samples by axes that knows its method, its shares of variance and its samples' columns.

methods::setOldClass(c("pymdr_embedding", "matrix", "array"))

.new_embedding <- function(coordinates, method = NULL, percent = NULL, samples = NULL) {
  structure(.coordinates(coordinates), method = method, percentVar = percent, samples = samples,
            class = c("pymdr_embedding", "matrix", "array"))
}

.coordinates <- function(x) {
  if (!inherits(x, "pymdr_embedding") && is.matrix(x) && length(attributes(x)) <= 2) return(x)
  matrix(as.vector(x), NROW(x), dimnames = if (is.matrix(x)) dimnames(x) else if (!is.null(names(x))) list(names(x), NULL))
}

# The names of a container's embeddings: first other tools', then pymdr's in the order of their making.
.embedding_names <- function(x) {
  if (!is_container(x)) return(character())
  notes <- names(Filter(function(entry) identical(entry[["kind"]], "embedding"), our_notes(x)))
  ours <- Filter(function(name) has_embedding(x, name), vapply(notes, embedding_of_note, "", x = x, USE.NAMES = FALSE))
  c(setdiff(names(reduced_dims(x)), ours), ours)
}

embeddingDR <- function(x, name = NULL) {
  call <- quote(embeddingDR())
  if (!is_container(x)) .fail("x must be a container, such as a SummarizedExperiment, in which runDR() stored.", call)
  stored <- .embedding_names(x)
  if (is.null(name)) {
    if (!length(stored)) .fail('x holds no embedding. Make one with x <- runDR(x, "pca").', call)
    name <- stored[length(stored)]
    if (length(stored) > 1) message("Taking '", name, "' of the embeddings ", toString(stored), "; `name` chooses.")
  }
  coordinates <- if (is.character(name) && length(name) == 1) get_embedding(x, name)
  if (is.null(coordinates)) {
    .fail(paste0("x has no embedding named '", toString(name), "'. It has: ", toString(stored %or% "none"), "."), call)
  }
  rownames(coordinates) <- sample_names(x)
  colnames(coordinates) <- NULL
  notes <- our_notes(x)
  entry <- notes[[name]] %||% notes[[sub("^X_", "", name)]]
  percent <- percent_variance(entry, coordinates) %||% attr(reduced_dims(x)[[name]], "percentVar")
  .new_embedding(coordinates, entry[["method"]] %||% sub("^X_", "", name), percent, plain_columns(x, "obs"))
}

`%or%` <- function(values, otherwise) if (length(values)) values else otherwise

.titled <- function(names, titles) {
  names <- as.character(names)
  ifelse(names %in% names(titles), titles[names], names)
}

.BASELINE_TITLES <- c(no_reduction = "No reduction", majority = "Majority class", training_mean = "The mean")

.title_of <- function(methods) .titled(methods, c(.METHOD_TITLES, .BASELINE_TITLES))

.axis_titles <- function(x) {
  axes <- seq_len(ncol(x))
  method <- attr(x, "method")
  if (is.null(method)) return(colnames(x) %||% paste("Axis", axes))
  titles <- if (tolower(method) == "pca") paste0("PC", axes) else paste(.title_of(method), axes)
  percent <- attr(x, "percentVar")[axes]
  if (is.null(percent)) titles else sprintf("%s (%.1f%% of variance)", titles, percent)
}

print.pymdr_embedding <- function(x, n = 10, ...) {
  cat(.title_of(attr(x, "method") %||% "Embedding"), "of", nrow(x), "samples in", ncol(x))
  cat(if (ncol(x) == 1) " dimension\n" else " dimensions\n")
  shown <- .coordinates(x)[seq_len(min(n, nrow(x))), , drop = FALSE]
  colnames(shown) <- sub(" of variance", "", .axis_titles(x))
  print(shown, ...)
  if (nrow(x) > n) cat("... and", nrow(x) - n, "more; as.matrix() gives them all.\n")
  invisible(x)
}

as.matrix.pymdr_embedding <- function(x, ...) .coordinates(x)

as.data.frame.pymdr_embedding <- function(x, ...) as.data.frame(.coordinates(x), ...)

summary.pymdr_embedding <- function(object, ...) {
  coordinates <- .coordinates(object)
  colnames(coordinates) <- sub(" of variance", "", .axis_titles(object))
  summary(coordinates, ...)
}

# Whatever is computed from an embedding is a plain matrix, to which the titles and shares no longer apply.

.without_class <- function(x) if (inherits(x, "pymdr_embedding")) .coordinates(x) else x

utils::globalVariables(".Generic")

Ops.pymdr_embedding <- function(e1, e2) {
  if (missing(e2)) get(.Generic)(.without_class(e1)) else get(.Generic)(.without_class(e1), .without_class(e2))
}

Math.pymdr_embedding <- function(x, ...) get(.Generic)(.coordinates(x), ...)

t.pymdr_embedding <- function(x) t(.coordinates(x))

all.equal.pymdr_embedding <- function(target, current, ...) all.equal(.coordinates(target), .without_class(current), ...)
