# Any R value as vectors and lists, which is all that the Python side knows, and back.
# The attribute pymdr_was says what an S4 value was.

conversion <- list2env(list(losses = character()))

lose <- function(where, what) {
  conversion$losses <- c(conversion$losses, paste0(where, " (", what, ")"))
  NULL
}

take_losses <- function() {
  on.exit(conversion$losses <- character())
  conversion$losses
}

was <- function(x, kind) {
  attr(x, "pymdr_was") <- kind
  x
}

as_table <- function(columns, n_rows, row_names = NULL) {
  structure(columns, names = as.character(names(columns)), row.names = row_names %||% .set_row_names(n_rows), class = "data.frame")
}

plain_sparse <- function(x) {
  general <- methods::as(methods::as(x, "generalMatrix"), "CsparseMatrix")
  entries <- if (is_a(general, "nMatrix")) rep(TRUE, length(general@i)) else general@x
  kinds <- Filter(function(kind) is_a(x, kind), c("nMatrix", "symmetricMatrix", "TsparseMatrix", "RsparseMatrix"))
  structure(
    list(x = entries, i = general@i, p = general@p, dim = general@Dim),
    class = "pymdr_sparse",
    pymdr_was = if (length(kinds)) kinds,
    pymdr_dimnames = if (any(lengths(dimnames(x)) > 0)) dimnames(x)
  )
}

plain_s4 <- function(x, where) {
  if (is_a(x, "sparseMatrix")) return(plain_sparse(x))
  if (is_a(x, "Matrix")) return(was(as.matrix(x), "unpackedMatrix"))
  if (is_a(x, "DelayedArray")) {
    realised <- if (DelayedArray::is_sparse(x)) plain_sparse(methods::as(x, "CsparseMatrix")) else as.array(x)
    return(was(realised, "DelayedArray"))
  }
  if (is_a(x, "DataFrame")) return(was(plain(as_table(as.list(x), nrow(x), rownames(x)), where), "DataFrame"))
  if (is_a(x, "Rle")) return(was(S4Vectors::decode(x), "Rle"))
  if (is_a(x, "SimpleList")) return(was(plain(as.list(x), where), "SimpleList"))
  lose(where, paste("an object of class", class(x)[1]))
}

plain <- function(x, where) {
  if (isS4(x)) return(plain_s4(x, where))
  if (is.null(x)) return(NULL)
  if (!is.atomic(x) && typeof(x) != "list") return(lose(where, paste("a", class(x)[1])))
  kept <- attributes(x)
  extra <- setdiff(names(kept), c("names", "dim", "dimnames", "class", "levels", "row.names"))
  if (is.atomic(x) && !length(extra)) return(x)
  for (name in extra) kept[[name]] <- plain(kept[[name]], paste0(where, "@", name))
  attributes(x) <- NULL
  if (is.list(x)) x <- unname(Map(plain, x, sprintf("%s$%s", where, kept$names %||% seq_along(x))))
  attributes(x) <- kept
  x
}

rebuild <- function(x) {
  kinds <- attr(x, "pymdr_was")
  if (!is.null(kinds)) attr(x, "pymdr_was") <- NULL
  if (inherits(x, "pymdr_sparse")) {
    need("Matrix")
    class <- methods::getClass(if (is.logical(x$x)) "lgCMatrix" else "dgCMatrix", where = asNamespace("Matrix"))
    x <- methods::new(class, i = x$i, p = x$p, x = if (is.logical(x$x)) x$x else as.double(x$x), Dim = x$dim,
                      Dimnames = attr(x, "pymdr_dimnames") %||% list(NULL, NULL))
  } else if (is.list(x)) {
    kept <- attributes(x)
    if (identical(kept$row.names, seq_along(kept$row.names))) kept$row.names <- .set_row_names(length(kept$row.names))
    x <- lapply(unclass(x), rebuild)
    attributes(x) <- kept
  }
  for (kind in kinds) {
    x <- switch(kind,
      DataFrame = as_s4_table(x, if (is.character(attr(x, "row.names"))) rownames(x)),
      Rle = S4Vectors::Rle(x),
      SimpleList = S4Vectors::SimpleList(x),
      DelayedArray = DelayedArray::DelayedArray(x),
      nMatrix = , symmetricMatrix = , TsparseMatrix = , RsparseMatrix = , unpackedMatrix = {
        need("Matrix")
        methods::as(x, kind)
      },
      x
    )
  }
  x
}

# Column by column, because DataFrame() would split a matrix and repair names.
as_s4_table <- function(table, row_names) {
  result <- S4Vectors::make_zero_col_DFrame(nrow(table))
  for (place in seq_along(table)) result[[paste0("column", place)]] <- table[[place]]
  if (length(table)) names(result) <- names(table)
  rownames(result) <- row_names
  result
}
