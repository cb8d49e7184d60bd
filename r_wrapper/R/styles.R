# Colours, symbols and legends for a value of each sample.

.MISSING_LABEL <- "no label"
.MISSING_COLOUR <- "grey"

.rdrtoolbox_colours <- function(n) {
  first <- c("black", "red", "blue", "green", "yellow", "cyan")
  c(first, grDevices::hcl.colors(max(n - length(first), 1), "Dark 3"))[seq_len(n)]
}

# Okabe and Ito's colours for colour-blind readers, in the order of the reports, while they last.
.report_colours <- function(n) {
  if (n > 7) return(grDevices::hcl.colors(n, "Dark 3"))
  unname(grDevices::palette.colors()[c(6, 2, 4, 8, 3, 7, 1)][seq_len(n)])
}

.symbols <- function(n) rep_len(c(16, 17, 15, 18, 1, 2, 0, 5, 6, 3, 8), n)

# Python has the rule, so that a plot colours a column as the tests read it.
.is_measurement <- function(values) {
  is.numeric(values) && !is.object(values) && .call_python("is_measurement", list(values = as.double(values)))
}

# Missing and blank labels become a last class of their own.
.as_classes <- function(values) {
  classes <- factor(values)
  is_missing <- is.na(values) | is.na(classes) | trimws(classes) == ""
  if (!any(is_missing)) return(classes)
  known <- levels(droplevels(classes[!is_missing]))
  factor(ifelse(is_missing, .MISSING_LABEL, as.character(classes)), unique(c(known, .MISSING_LABEL)))
}

# One style for each class: that of its name or else, if the styles have no such names, of its place.
.by_class <- function(style, classes, defaults, missing) {
  names <- levels(classes)
  known <- setdiff(names, .MISSING_LABEL)
  styles <- if (is.null(style)) defaults(length(known)) else rep_len(unname(style), length(known))
  if (any(names %in% names(style))) {
    is_named <- known %in% names(style)
    styles[is_named] <- style[known[is_named]]
    unused <- setdiff(defaults(length(known) + length(style)), style)
    styles[!is_named] <- if (length(unused)) rep_len(unused, sum(!is_named)) else defaults(1)
  }
  if (.MISSING_LABEL %in% names(style)) missing <- style[[.MISSING_LABEL]]
  stats::setNames(c(styles, missing)[match(names, c(known, .MISSING_LABEL))], names)
}

# A style given for each class or for each sample, as one value for each sample.
.by_sample <- function(style, classes, defaults, missing) {
  if (is.factor(style)) style <- as.integer(style)
  is_for_samples <- length(style) == length(classes) && !any(levels(classes) %in% names(style))
  if (is_for_samples && nlevels(classes) != length(classes)) return(unname(style))
  unname(.by_class(style, classes, defaults, missing)[as.integer(classes)])
}

# Each sample's colour, and the `entries` and `colours` of a legend. `col` may give the colours to use.
.colouring <- function(values, col = NULL, defaults = .report_colours) {
  if (!.is_measurement(values) || length(col) == length(values)) {
    classes <- .as_classes(values)
    colours <- .by_sample(col, classes, defaults, .MISSING_COLOUR)
    first <- match(levels(classes), classes)
    return(list(samples = colours, entries = levels(classes), colours = colours[first], classes = classes))
  }
  ramp <- grDevices::colorRamp(if (is.null(col)) grDevices::hcl.colors(9) else col)
  limits <- range(values, finite = TRUE)
  colour_of <- function(value) {
    colours <- rep(.MISSING_COLOUR, length(value))
    is_known <- is.finite(value)
    colours[is_known] <- grDevices::rgb(ramp((value[is_known] - limits[1]) / diff(limits)), maxColorValue = 255)
    colours
  }
  marks <- seq(limits[2], limits[1], length.out = 5)
  entries <- format(marks, digits = 3, trim = TRUE)
  if (!all(is.finite(values))) {
    marks <- c(marks, NA)
    entries <- c(entries, .MISSING_LABEL)
  }
  list(samples = colour_of(values), entries = entries, colours = colour_of(marks))
}

.LEGEND_PLACES <- c("topright", "topleft", "bottomright", "bottomleft", "top", "bottom", "left", "right", "center")

.emptiest_corner <- function(x, y) {
  share <- function(values) (values - min(values, na.rm = TRUE)) / diff(range(values, na.rm = TRUE))
  right <- share(x) > 0.7
  left <- share(x) < 0.3
  top <- share(y) > 0.7
  bottom <- share(y) < 0.3
  .LEGEND_PLACES[which.min(colSums(cbind(top & right, top & left, bottom & right, bottom & left), na.rm = TRUE))]
}

# For each label, the side of its point where it covers the fewest points and earlier labels, as `pos` of text().
.label_sides <- function(x, y, labels) {
  in_panel <- function(v) (v - min(v, na.rm = TRUE)) / max(diff(range(v, na.rm = TRUE)), 1e-12)
  x <- in_panel(x)
  y <- in_panel(y)
  unit <- 1 / 55 # about a letter's width
  sides <- rep(3, length(x))
  taken <- data.frame(x = x, y = y, half = unit / 2, cost = 1)
  for (row in utils::head(which(!is.na(labels)), 200)) {
    half <- nchar(labels[row]) * unit / 2
    places <- data.frame(x = x[row] + c(0, -1, 0, 1) * (half + 2 * unit), y = y[row] + c(-1, 0, 1, 0) * 2.5 * unit)
    covered <- vapply(1:4, function(side) {
      is_under <- abs(taken$x - places$x[side]) < half + taken$half & abs(taken$y - places$y[side]) < 1.8 * unit
      sum(taken$cost[is_under], na.rm = TRUE)
    }, 0)
    is_outside <- abs(places$x - 0.5) + half > 0.5 + 3 * unit | abs(places$y - 0.5) > 0.5 + unit
    sides[row] <- c(3, 4, 2, 1)[which.min((covered + 3 * is_outside)[c(3, 4, 2, 1)])]
    taken <- rbind(taken, cbind(places[sides[row], ], half = half, cost = 100))
  }
  sides
}
