# Drawing a chart with ggplot2. The plot's data keep all sample columns, so that users can add facets and layers.

.ggplot_chart <- function(chart) {
  mapping <- chart$mapping
  data <- chart$data
  for (role in intersect(c("colour", "shape"), names(mapping))) {
    values <- data[[mapping[[role]]]]
    if (role == "shape" || !.is_measurement(values)) data[[mapping[[role]]]] <- .as_classes(values)
  }
  aes <- function(roles) do.call(ggplot2::aes, lapply(mapping[intersect(roles, names(mapping))], as.name))
  layer <- function(geom, ...) do.call(geom, utils::modifyList(list(...), chart$extras))
  marks <- switch(chart$kind,
    points = layer(ggplot2::geom_point, mapping = aes(c("colour", "shape")), size = if (nrow(data) > 500) 0.9 else 2.5),
    boxes = layer(ggplot2::geom_boxplot, fill = "grey92", outlier.size = 0.8, na.rm = TRUE),
    bars = layer(ggplot2::geom_col, fill = .report_colours(1), orientation = "y", na.rm = TRUE),
    tiles = list(layer(ggplot2::geom_tile, mapping = aes("fill")), ggplot2::scale_fill_distiller()),
    lines = list(
      layer(ggplot2::geom_line, mapping = aes("colour"), na.rm = TRUE),
      if (!is.null(mapping$shape)) ggplot2::geom_point(aes(c("colour", "shape")), size = 2, na.rm = TRUE)
    )
  )
  ggplot2::ggplot(data, aes(c("x", "y"))) + marks + .ggplot_scales(data, mapping, chart$palette) + .ggplot_frame(chart) + list(
    if (!is.null(mapping$ring)) ggplot2::geom_point(data = data[data[[mapping$ring]], ], shape = 1, size = 5, colour = "red"),
    if (!is.null(mapping$label)) .ggplot_labels(chart, data, mapping),
    if (chart$kind == "tiles") ggplot2::theme(axis.text.x = ggplot2::element_blank(), aspect.ratio = 1),
    if (!is.null(chart$reference)) ggplot2::geom_vline(xintercept = chart$reference, linetype = "dashed")
  )
}

.ggplot_labels <- function(chart, data, mapping) {
  panel <- if (is.null(mapping$panel)) rep(1, nrow(data)) else data[[mapping$panel]]
  side <- stats::ave(seq_len(nrow(data)), panel, FUN = function(rows) {
    if (length(rows)) .label_sides(data[[mapping$x]][rows], data[[mapping$y]][rows], as.character(data[[mapping$label]][rows]))
  })
  gap <- (if (is.null(mapping$ring)) 0.8 else 1.3) / pmax(nchar(as.character(data[[mapping$label]])), 1)
  data$.hjust <- ifelse(side == 2, 1 + gap, ifelse(side == 4, -gap, 0.5))
  data$.vjust <- c(2.3, 0.5, -1.3, 0.5)[side]
  places <- lapply(list(label = mapping$label, hjust = ".hjust", vjust = ".vjust"), as.name)
  ggplot2::geom_text(do.call(ggplot2::aes, places), data = data, size = 3, na.rm = TRUE)
}

.ggplot_scales <- function(data, mapping, palette) {
  colour <- if (!is.null(mapping$colour)) data[[mapping$colour]]
  shape <- if (!is.null(mapping$shape)) data[[mapping$shape]]
  list(
    if (is.factor(colour)) ggplot2::scale_colour_manual(values = .by_class(palette, colour, .report_colours, .MISSING_COLOUR)),
    if (is.numeric(colour)) ggplot2::scale_colour_viridis_c(na.value = .MISSING_COLOUR),
    if (!is.null(shape)) ggplot2::scale_shape_manual(values = .by_class(NULL, shape, .symbols, 4))
  )
}

.ggplot_frame <- function(chart) {
  titles <- list(x = chart$xlab, y = chart$ylab, title = chart$title, caption = chart$caption)
  roles <- intersect(c("colour", "shape"), names(chart$mapping))
  titles[roles] <- lapply(chart$mapping[roles], .legend_title)
  scales <- if (chart$kind == "points") "free" else if (chart$is_stacked) "free_y" else "fixed"
  list(
    do.call(ggplot2::labs, titles),
    ggplot2::theme_bw(),
    ggplot2::theme(panel.grid.minor = ggplot2::element_blank()),
    if (!is.null(chart$mapping$panel)) {
      ggplot2::facet_wrap(chart$mapping$panel, ncol = if (chart$is_stacked) 1, scales = scales)
    },
    if (scales == "free" && !is.null(chart$mapping$panel)) ggplot2::theme(aspect.ratio = 1),
    if (!is.null(chart$span)) ggplot2::expand_limits(y = chart$span),
    if (isTRUE(chart$is_map)) .equal_units(.mapped(chart, "x"), .mapped(chart, "y"))
  )
}

# A unit is as long on both axes, so that distances are true. The shorter axis gets room, to keep the plot from a strip.
.equal_units <- function(x, y) {
  ranges <- lapply(list(x, y), range, finite = TRUE)
  longest <- max(vapply(ranges, diff, 0))
  limits <- lapply(ranges, function(range) mean(range) + c(-0.54, 0.54) * max(diff(range), 0.6 * longest))
  ggplot2::coord_fixed(xlim = limits[[1]], ylim = limits[[2]], clip = "off")
}
