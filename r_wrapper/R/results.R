# A result in words and as a table.

.QUALITY_MEASURES <- c("rnx_auc", "trustworthiness", "continuity", "distance_correlation", "residual_variance")

.plain_table <- function(table) structure(table, class = "data.frame")

.sentences <- function(x) {
  if (is.data.frame(x)) unique(unlist(strsplit(as.character(x[["notes"]]), "\n", fixed = TRUE))) else x[["verdict"]]
}

# The table that is shown beside the sentences, if any.
.shown_table <- function(x) {
  if (is.data.frame(x)) return(.plain_table(x)[names(x) != "notes"])
  if (inherits(x, "pymdr_quality")) summary(x)
}

print.pymdr_result <- function(x, ...) {
  if (!is.null(.shown_table(x))) print(.shown_table(x), ...)
  # A line that ends in something to type stays whole.
  for (line in .sentences(x)) writeLines(if (endsWith(line, ".")) strwrap(line, exdent = 2) else line)
  invisible(x)
}

summary.pymdr_result <- function(object, ...) {
  if (is.data.frame(object)) return(NextMethod())
  if (inherits(object, "pymdr_quality")) return(as.data.frame(unclass(object)[.QUALITY_MEASURES]))
  Find(is.data.frame, object[c("summary", "comparison", "annotations", names(object))])
}

as.data.frame.pymdr_result <- function(x, ...) {
  table <- if (is.data.frame(x)) x else switch(class(x)[1], pymdr_audit = x$samples, pymdr_differential = x$genes, summary(x))
  as.data.frame(.plain_table(table), ...)
}

# Names of samples and classes stay text, whatever they would mean in Markdown or HTML.
.as_markdown <- function(text) {
  text <- gsub("([\\\\`*_{}<>#$|~^@&])", "\\\\\\1", gsub("[\r\n]+", " ", text))
  # R Markdown would read a bracket after a backslash as mathematics.
  gsub("]", "&#93;", gsub("[", "&#91;", text, fixed = TRUE), fixed = TRUE)
}

.knit_print <- function(x, ...) {
  is_markdown <- isTRUE(knitr::opts_knit$get("out.format") %in% c("markdown", "jekyll"))
  if (!is_markdown || is.data.frame(x)) return(knitr::normal_print(x))
  blocks <- .as_markdown(unlist(strsplit(as.character(.sentences(x)), "\n", fixed = TRUE)))
  blocks <- paste0("> ", blocks[nzchar(blocks)], collapse = "\n>\n", recycle0 = TRUE)
  table <- .shown_table(x)
  if (!is.null(table)) blocks <- c(blocks, paste(knitr::kable(table, "pipe", digits = 3), collapse = "\n"))
  knitr::asis_output(paste0("\n\n", blocks, "\n\n", collapse = ""))
}
