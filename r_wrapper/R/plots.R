# What RDRToolbox's functions draw and print.

.isomap <- function(arguments) {
  result <- .call_python("Isomap", arguments)
  if (arguments$verbose) {
    message(sprintf(
      "Isomap of %d samples x %d genes with k = %d. Residual variance: %s.", result$shape[1], result$shape[2], result$k,
      toString(sprintf("%.3f in %d-D", result$residuals, result$dims))
    ))
  }
  if (arguments$plotResiduals) {
    rising <- order(result$dims)
    graphics::plot(result$dims[rising], result$residuals[rising], type = "b", xaxt = "n",
                   ylim = c(0, max(result$residuals)), xlab = "Dimension", ylab = "Residual variance")
    graphics::axis(1, at = result$dims)
  }
  result$embeddings
}

.swiss_roll <- function(arguments) {
  points <- .call_python("SwissRoll", arguments)
  if (arguments$Plot) {
    along_roll <- rank(points[, 1]^2 + points[, 3]^2, ties.method = "first")
    .draw_3d(points, c("x", "y", "z"), NULL, grDevices::hcl.colors(nrow(points))[along_roll], 20, NULL)
  }
  points
}

.class_colours <- function(n) {
  first <- c("black", "red", "blue", "green", "yellow", "cyan")
  c(first, grDevices::hcl.colors(max(n - length(first), 1), "Dark 3"))[seq_len(n)]
}

# A style given for each class or for each sample, as one value for each sample.
.by_sample <- function(style, classes, missing) {
  if (all(levels(classes) %in% names(style))) style <- unname(style[levels(classes)])
  if (length(style) != nlevels(classes)) return(rep_len(style, length(classes)))
  ifelse(is.na(classes), missing, style[classes])
}

# Python is slow to start, and a plain picture does without it. Names to match and doubtful spellings do not.
.plot_needs_python <- function(arguments) {
  data <- arguments$data
  if (!is.matrix(data) || !is.numeric(data) || ncol(data) > 3 || !is.null(arguments$assay)) return(TRUE)
  has_other_names <- function(value) !is.null(names(value)) && !identical(names(value), rownames(data))
  spellings <- tolower(gsub("[[:space:]\u00a0]", "", unique(as.character(arguments$labels))))
  to_match <- !is.null(rownames(data)) && any(vapply(arguments[c("labels", "text", "col", "pch")], has_other_names, NA))
  to_match || anyDuplicated(spellings) > 0
}

.plot_dr <- function(arguments, ...) {
  if (.plot_needs_python(arguments)) {
    prepared <- .call_python("plotDR", arguments[c("data", "labels", "assay", "text", "col", "pch")])
    arguments[names(prepared)] <- prepared
  }
  data <- arguments$data
  labels <- arguments$labels
  for (name in c("labels", "text")) {
    given <- if (name == "labels") labels else arguments$text
    if (!is.null(given) && length(given) != nrow(data)) {
      .fail(sprintf("%s must have one value for each of %d samples; got %d.", name, nrow(data), length(given)), quote(plotDR()))
    }
  }
  classes <- factor(if (is.null(labels)) rep("", nrow(data)) else labels)
  col <- .by_sample(if (is.null(arguments$col)) .class_colours(nlevels(classes)) else arguments$col, classes, "grey")
  pch <- .by_sample(if (is.null(arguments$pch)) 1 else arguments$pch, classes, 1)
  first <- match(levels(classes), classes)
  key <- if (!is.null(labels) && isTRUE(as.logical(arguments$legend))) {
    list("topright", legend = levels(classes), col = col[first], pch = pch[first])
  }
  draw <- if (ncol(data) == 3) .draw_3d else .draw_2d
  draw(data, arguments$axesLabels, arguments$text, col, pch, key, ...)
  table <- data.frame(class = levels(classes), colour = col[first])
  if (!is.null(labels) && is.null(key)) print(table)
  invisible(table)
}

.draw_marks <- function(x, y, .text, .col, .pch, .key, cex = NULL, ...) {
  if (is.null(.text)) graphics::points(x, y, col = .col, pch = .pch, cex = cex)
  else graphics::text(x, y, labels = .text, col = .col, cex = cex)
  if (!is.null(.key)) do.call(graphics::legend, .key)
}

.draw_2d <- function(.points, .axes, .text, .col, .pch, .key, ...) {
  y <- if (ncol(.points) == 1) seq_len(nrow(.points)) else .points[, 2]
  defaults <- list(xlab = .axes[1], ylab = if (ncol(.points) == 1) "Sample" else .axes[2], type = "n")
  do.call(graphics::plot, c(list(.points[, 1], y), utils::modifyList(defaults, list(...))), quote = TRUE)
  .draw_marks(.points[, 1], y, .text, .col, .pch, .key, ...)
}

.rgl_can_show <- function() {
  if (isNamespaceLoaded("rgl") && rgl::cur3d() != 0) return(TRUE)
  has_display <- .Platform$OS.type == "windows" || nzchar(Sys.getenv("DISPLAY"))
  interactive() && has_display && suppressWarnings(requireNamespace("rgl", quietly = TRUE)) && !rgl::rgl.useNULL()
}

.draw_3d <- function(.points, .axes, .text, .col, .pch, .key, ...) {
  axes <- c(.axes, "", "")
  options <- utils::modifyList(list(xlab = axes[1], ylab = axes[2], zlab = axes[3]), list(...))
  if (.rgl_can_show()) {
    marks <- utils::modifyList(list(col = .col, size = 6, type = if (is.null(.text)) "p" else "n"), options)
    do.call(rgl::plot3d, c(list(unname(.points)), marks))
    if (!is.null(.text)) rgl::text3d(.points, texts = .text, col = .col)
    if (!is.null(.key)) do.call(rgl::legend3d, .key)
    return(invisible())
  }
  limits <- apply(.points, 2, function(axis) range(axis, finite = TRUE) + if (diff(range(axis, finite = TRUE))) 0 else c(-1, 1))
  box <- list(x = limits[, 1], y = limits[, 2], z = matrix(NA_real_, 2, 2), zlim = limits[, 3], theta = 25, phi = 20, r = 5)
  view <- do.call(graphics::persp, utils::modifyList(box, options), quote = TRUE)
  flat <- grDevices::trans3d(.points[, 1], .points[, 2], .points[, 3], view)
  .draw_marks(flat$x, flat$y, .text, .col, .pch, .key, ...)
}
