# Drawing a chart with base graphics.

.draw_chart <- function(chart) {
  data <- chart$data
  panel <- chart$mapping$panel
  has_names <- chart$kind %in% c("boxes", "bars")
  if (has_names || !is.null(panel)) {
    n_panels <- if (is.null(panel)) 1 else nlevels(data[[panel]])
    layout <- if (has_names && n_panels <= 3) c(1, n_panels) else rev(grDevices::n2mfrow(n_panels))
    before <- graphics::par(c("mfrow", "mar", "oma"))
    on.exit(graphics::par(before))
    graphics::par(mfrow = layout, mar = c(4.1, 4.1, 2.1, 0.6), oma = c(if (is.null(chart$caption)) 0 else 1.2, 0, 0, 0))
    if (has_names) {
      width <- max(graphics::strwidth(levels(data[[chart$mapping$y]]), "inches")) + 0.25
      graphics::par(mai = replace(graphics::par("mai"), 2, min(width, 0.55 * graphics::par("fin")[1])))
    }
  }
  draw <- switch(chart$kind, points = .base_points, boxes = .base_boxes, bars = .base_bars, lines = .base_lines)
  rows <- if (is.null(panel)) list(seq_len(nrow(data))) else split(seq_len(nrow(data)), data[[panel]])
  for (place in seq_along(rows)) {
    titles <- list(main = names(rows)[place] %||% chart$title, xlab = chart$xlab, ylab = chart$ylab %||% "")
    draw(chart, rows[[place]], utils::modifyList(titles, chart$extras), is_first = place == 1)
    if (!is.null(chart$reference)) graphics::abline(v = chart$reference, lty = 2)
  }
  if (!is.null(chart$caption)) {
    is_outer <- has_names || !is.null(panel)
    graphics::mtext(chart$caption, side = 1, line = if (is_outer) 0 else 4, outer = is_outer, adj = 0.98, cex = 0.75)
  }
}

.mapped <- function(chart, role) if (!is.null(chart$mapping[[role]])) chart$data[[chart$mapping[[role]]]]

.legend_title <- function(column) if (!is.null(column) && !startsWith(column, ".")) column

# The colour and symbol of each row, and the arguments of one legend for both.
.base_marks <- function(chart, options) {
  n <- nrow(chart$data)
  marks <- list(col = rep_len(options[["col"]] %||% "black", n), pch = rep_len(options[["pch"]] %||% 16, n))
  colour <- .mapped(chart, "colour")
  shape <- .mapped(chart, "shape")
  if (!is.null(colour)) {
    colouring <- .colouring(colour, options[["col"]])
    marks$col <- colouring$samples
    marks$key <- list(legend = colouring$entries, col = colouring$colours, pch = rep(marks$pch[1], length(colouring$entries)))
  }
  if (!is.null(shape)) {
    classes <- .as_classes(shape)
    symbols <- .by_class(options[["pch"]], classes, .symbols, 4)
    marks$pch <- unname(symbols[as.integer(classes)])
    if (identical(shape, colour) && !is.null(colouring$classes)) {
      marks$key$pch <- symbols
    } else {
      marks$key <- list(legend = c(marks$key$legend, levels(classes)), pch = c(marks$key$pch, symbols),
                        col = c(marks$key$col, rep("black", nlevels(classes))))
    }
  }
  titles <- unique(c(.legend_title(chart$mapping$colour), .legend_title(chart$mapping$shape)))
  if (length(titles)) marks$key$title <- toString(titles)
  marks
}

.base_key <- function(key, x, y) {
  if (!is.null(key)) do.call(graphics::legend, c(list(.emptiest_corner(x, y), cex = 0.85, bg = NA, box.col = "grey"), key))
}

.base_points <- function(chart, rows, options, is_first) {
  x <- .mapped(chart, "x")[rows]
  y <- .mapped(chart, "y")[rows]
  marks <- .base_marks(chart, options)
  options[c("col", "pch")] <- list(marks$col[rows], marks$pch[rows])
  if (isTRUE(chart$is_map) && is.null(options[["log"]])) options <- utils::modifyList(list(asp = 1), options)
  do.call(graphics::plot, c(list(x, y), options), quote = TRUE)
  labels <- .mapped(chart, "label")[rows]
  if (!is.null(labels)) graphics::text(x, y, as.character(labels), pos = 3, cex = 0.7, xpd = NA)
  is_ringed <- .mapped(chart, "ring")[rows]
  if (any(is_ringed)) graphics::points(x[is_ringed], y[is_ringed], cex = 2.2, col = "red")
  if (is_first) .base_key(marks$key, x, y)
}

.base_boxes <- function(chart, rows, options, is_first) {
  x <- .mapped(chart, "x")
  defaults <- list(horizontal = TRUE, las = 1, ylim = range(x, chart$reference, na.rm = TRUE))
  boxes <- split(x[rows], .mapped(chart, "y")[rows])
  do.call(graphics::boxplot, c(list(boxes), utils::modifyList(defaults, options)), quote = TRUE)
}

.base_bars <- function(chart, rows, options, is_first) {
  x <- .mapped(chart, "x")
  rows <- rows[order(.mapped(chart, "y")[rows])]
  defaults <- list(names.arg = .mapped(chart, "y")[rows], horiz = TRUE, las = 1, border = NA, col = .report_colours(1),
                   xlim = range(pretty(c(0, x))))
  do.call(graphics::barplot, c(list(x[rows]), utils::modifyList(defaults, options)), quote = TRUE)
}

.base_lines <- function(chart, rows, options, is_first) {
  x <- .mapped(chart, "x")
  y <- .mapped(chart, "y")
  marks <- .base_marks(chart, options)
  do.call(graphics::plot, c(list(x, y), utils::modifyList(options, list(type = "n"))), quote = TRUE)
  for (line in split(rows, .mapped(chart, "colour") %||% 1, drop = TRUE)) {
    type <- if (is.null(chart$mapping$shape)) "l" else "o"
    graphics::lines(x[line], y[line], type = type, col = marks$col[line], pch = marks$pch[line])
  }
  .base_key(marks$key, x, y)
}
