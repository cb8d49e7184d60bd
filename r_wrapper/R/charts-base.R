# Drawing a chart with base graphics.

.draw_chart <- function(chart) {
  panel <- .mapped(chart, "panel")
  rows <- split(seq_len(nrow(chart$data)), panel %||% 1, drop = TRUE)
  titles <- utils::modifyList(list(main = chart$title, xlab = chart$xlab, ylab = chart$ylab %||% ""), chart$extras)
  draw <- switch(chart$kind, points = .base_points, boxes = .base_boxes, bars = .base_bars, lines = .base_lines,
                 tiles = .base_tiles)
  if (is.null(panel) && chart$kind %in% c("points", "lines")) { # the plot stays open for title() and points()
    draw(chart, rows[[1]], titles, is_first = TRUE)
    if (!is.null(chart$caption)) graphics::mtext(chart$caption, side = 1, line = 4, adj = 1, cex = 0.75)
    return(invisible())
  }
  before <- graphics::par(c("mfrow", "cex", "mar", "oma", "pty"))
  on.exit(graphics::par(before))
  .lay_out_panels(chart, length(rows))
  for (place in seq_along(rows)) {
    own <- list(main = if (is.null(panel)) titles$main %||% "" else names(rows)[place], xlab = "", ylab = "")
    draw(chart, rows[[place]], utils::modifyList(titles, own), is_first = place == 1 || isTRUE(chart$is_stacked))
    if (!is.null(chart$reference)) graphics::abline(v = chart$reference, lty = 2)
  }
  graphics::mtext(titles$xlab, side = 1, line = 0.3, outer = TRUE)
  graphics::mtext(titles$ylab, side = 2, line = 0.3, outer = TRUE)
  graphics::mtext(chart$caption %||% "", side = 1, line = 1.6, outer = TRUE, adj = 1, cex = 0.75)
}

# The panels share their axis titles, and the names of boxes and bars stand in the outer margin.
.lay_out_panels <- function(chart, n) {
  if (chart$kind == "points") {
    graphics::par(mfrow = rev(grDevices::n2mfrow(n)), mar = c(2.5, 2.5, 2, 0.5), oma = c(2, 2, 0, 0), pty = "s")
    return(invisible())
  }
  graphics::par(mfrow = if (isTRUE(chart$is_stacked)) c(n, 1) else c(1, n))
  graphics::par(cex = 0.85)
  graphics::par(mar = c(2.5, 0.7, 2, 0.7), oma = c(3, 0, 0, 0.5))
  width <- max(graphics::strwidth(levels(.mapped(chart, "y")), "inches")) + 0.2
  graphics::par(omi = replace(graphics::par("omi"), 2, min(width, 0.6 * graphics::par("din")[1])))
}

.base_names <- function(names, at) graphics::axis(2, at, names, las = 1, tick = FALSE, xpd = NA, gap.axis = -1)

.mapped <- function(chart, role) if (!is.null(chart$mapping[[role]])) chart$data[[chart$mapping[[role]]]]

.legend_title <- function(column) if (!is.null(column) && !startsWith(column, ".")) column

# The colour and symbol of each row, and the arguments of one legend for both.
.base_marks <- function(chart, options) {
  n <- nrow(chart$data)
  marks <- list(col = rep_len(options[["col"]] %||% "black", n), pch = rep_len(options[["pch"]] %||% 16, n))
  colour <- .mapped(chart, "colour")
  shape <- .mapped(chart, "shape")
  if (!is.null(colour)) {
    colouring <- .colouring(colour, options[["col"]] %||% chart$palette)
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
  if (length(rows) > 2000) options <- utils::modifyList(list(cex = 0.5), options)
  do.call(graphics::plot, c(list(x, y), options), quote = TRUE)
  labels <- .mapped(chart, "label")[rows]
  if (!is.null(labels)) graphics::text(x, y, as.character(labels), pos = .label_sides(x, y, as.character(labels)),
                                       offset = if (is.null(chart$mapping$ring)) 0.5 else 0.8, cex = 0.7, xpd = NA)
  is_ringed <- .mapped(chart, "ring")[rows]
  if (any(is_ringed)) graphics::points(x[is_ringed], y[is_ringed], cex = 2.2, col = "red")
  if (is_first) .base_key(marks$key, x, y)
}

.base_tiles <- function(chart, rows, options, is_first) {
  values <- tapply(.mapped(chart, "fill"), list(.mapped(chart, "x"), .mapped(chart, "y")), mean)
  defaults <- list(col = grDevices::hcl.colors(64, "Blues"), axes = FALSE)
  places <- seq_len(nrow(values))
  do.call(graphics::image, c(list(places, places, values), utils::modifyList(defaults, options)), quote = TRUE)
  .base_names(colnames(values), places)
}

.base_boxes <- function(chart, rows, options, is_first) {
  x <- .mapped(chart, "x")
  defaults <- list(horizontal = TRUE, yaxt = "n", ylim = range(x, chart$reference, na.rm = TRUE))
  boxes <- split(x[rows], .mapped(chart, "y")[rows])
  do.call(graphics::boxplot, c(list(boxes), utils::modifyList(defaults, options)), quote = TRUE)
  if (is_first) .base_names(names(boxes), seq_along(boxes))
}

.base_bars <- function(chart, rows, options, is_first) {
  x <- .mapped(chart, "x")
  heights <- tapply(x[rows], .mapped(chart, "y")[rows, drop = chart$is_stacked], mean)
  defaults <- list(horiz = TRUE, border = NA, col = .report_colours(1), xlim = range(pretty(c(0, x))))
  at <- do.call(graphics::barplot, c(list(as.vector(heights)), utils::modifyList(defaults, options)), quote = TRUE)
  if (is_first) .base_names(names(heights), at)
}

.base_lines <- function(chart, rows, options, is_first) {
  x <- .mapped(chart, "x")
  y <- .mapped(chart, "y")
  marks <- .base_marks(chart, options)
  frame <- utils::modifyList(list(type = "n", ylim = range(y, chart$span, na.rm = TRUE)), options)
  do.call(graphics::plot, c(list(x, y), frame), quote = TRUE)
  for (line in split(rows, .mapped(chart, "colour") %||% 1, drop = TRUE)) {
    type <- if (is.null(chart$mapping$shape)) "l" else "o"
    graphics::lines(x[line], y[line], type = type, col = marks$col[line], pch = marks$pch[line])
  }
  .base_key(marks$key, x, y)
}
