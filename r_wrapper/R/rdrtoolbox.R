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

# Python is slow to start, and a plain picture does without it. Names to match and doubtful spellings do not.
.plot_needs_python <- function(arguments) {
  data <- arguments$data
  if (!is.matrix(data) || !is.numeric(data) || ncol(data) > 3 || !is.null(arguments$assay)) return(TRUE)
  has_other_names <- function(value) !is.null(names(value)) && !identical(names(value), rownames(data))
  if (is.character(arguments$labels) && length(arguments$labels) == 1 && nrow(data) > 1) return(TRUE)
  spellings <- tolower(gsub("[[:space:]\u00a0]", "", unique(as.character(arguments$labels))))
  to_match <- !is.null(rownames(data)) && any(vapply(arguments[c("labels", "text", "col", "pch")], has_other_names, NA))
  to_match || anyDuplicated(spellings) > 0
}

# On a container with an embedding, plotDR() draws that.
.with_stored_embedding <- function(arguments) {
  container <- arguments$data
  is_asked <- !is.null(arguments$name)
  if (!is_asked && (!is.null(arguments$assay) || !length(.embedding_names(container)))) return(arguments)
  if (!is_container(container)) .fail("name applies only to a container, such as a SummarizedExperiment.", quote(plotDR()))
  embedding <- embeddingDR(container, arguments$name)
  columns <- attr(embedding, "samples")
  for (argument in c("labels", "text")) {
    value <- arguments[[argument]]
    if (!is.character(value) || length(value) != 1) next
    if (!value %in% names(columns)) {
      .fail(sprintf("%s names no sample column: '%s'. The columns are %s.", argument, value, toString(names(columns))),
            quote(plotDR()))
    }
    arguments[[argument]] <- columns[[value]]
  }
  if (identical(arguments$axesLabels, c("x", "y", "z"))) arguments$axesLabels <- .axis_titles(embedding)
  arguments[c("data", "assay")] <- list(embedding[, if (ncol(embedding) > 3) 1:2 else TRUE, drop = FALSE], NULL)
  arguments
}

# Where the legend goes; NULL for none.
.legend_place <- function(legend) {
  if (length(legend) == 1 && legend %in% .LEGEND_PLACES) return(legend)
  if (length(legend) != 1 || is.na(as.logical(legend))) {
    .fail(paste0("legend must be TRUE, FALSE or one of ", toString(.LEGEND_PLACES), "."), quote(plotDR()))
  }
  if (as.logical(legend)) .LEGEND_PLACES[1]
}

.plot_dr <- function(arguments, ...) {
  place <- .legend_place(arguments$legend)
  arguments <- .with_stored_embedding(arguments)
  if (.plot_needs_python(arguments)) {
    prepared <- .call_python("plotDR", arguments[c("data", "labels", "assay", "text", "col", "pch")])
    arguments[names(prepared)] <- prepared
  }
  data <- .coordinates(arguments$data)
  labels <- arguments$labels
  for (name in c("labels", "text")) {
    given <- arguments[[name]]
    if (!is.null(given) && length(given) != nrow(data)) {
      .fail(sprintf("%s must have one value for each of %d samples; got %d.", name, nrow(data), length(given)),
            quote(plotDR()))
    }
  }
  draw <- if (ncol(data) == 3) .draw_3d else .draw_2d
  if (is.null(labels)) {
    draw(data, arguments$axesLabels, arguments$text, arguments$col %||% "black", arguments$pch %||% 1, NULL, ...)
    return(invisible(data.frame(class = "", colour = (arguments$col %||% "black")[1])))
  }
  colouring <- .colouring(labels, arguments$col, .rdrtoolbox_colours)
  if (is.null(colouring$classes)) { # a scale, whose shades need filled points
    pch <- arguments$pch %||% 16
    key_pch <- pch[1]
  } else {
    pch <- .by_sample(arguments$pch, colouring$classes, function(n) rep(1, n), 1)
    key_pch <- pch[match(colouring$entries, colouring$classes)]
  }
  key <- if (!is.null(place)) list(place, legend = colouring$entries, col = colouring$colours, pch = key_pch, bg = NA)
  draw(data, arguments$axesLabels, arguments$text, colouring$samples, pch, key, ...)
  table <- data.frame(class = colouring$entries, colour = colouring$colours)
  if (is.null(key)) print(table)
  invisible(table)
}

.draw_marks <- function(x, y, .text, .col, .pch, .key, cex = NULL, ...) {
  if (is.null(.text)) {
    graphics::points(x, y, col = .col, pch = .pch, cex = cex)
  } else {
    graphics::text(x, y, labels = .text, col = .col, cex = cex)
  }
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
