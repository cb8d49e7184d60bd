# What each result shows, as a chart that base graphics and ggplot2 both can draw.

# `kind` is "points", "boxes", "bars", "lines" or "tiles". `mapping` names the columns of `data` that give x and y, and
# perhaps colour, shape, label, ring, fill and panel. Boxes and bars lie along x. A dashed line marks x = `reference`.
# The y axis of lines covers `span`. Panels with names of their own are stacked. A map has equal units on both axes.
.chart <- function(kind, data, mapping, xlab, ylab = NULL, title = NULL, caption = NULL, reference = NULL,
                   span = NULL, is_stacked = FALSE, is_map = FALSE) {
  list(kind = kind, data = data, mapping = as.list(mapping), xlab = xlab, ylab = ylab, title = title,
       caption = caption, reference = reference, span = span, is_stacked = is_stacked, is_map = is_map)
}

.chart_builder <- function(x) {
  builders <- list(
    pymdr_embedding = .embedding_chart, pymdr_exploration = .exploration_chart, pymdr_audit = .audit_chart,
    pymdr_benchmark = .benchmark_chart, pymdr_evaluation = .evaluation_chart, pymdr_quality = .quality_chart,
    pymdr_noise = .noise_chart, pymdr_simulation = .simulation_chart, pymdr_study = .study_chart,
    pymdr_genes = .genes_chart, pymdr_axis_genes = .axis_genes_chart, pymdr_differential = .differential_chart
  )
  builders[[intersect(class(x), names(builders))[1]]] %||% .fail("This result has no plot.", NULL)
}

# The chart of `x`, and the `extras` among the arguments that are the plotting function's. Names must match in full,
# or `col` would be taken for `colour`.
.chart_of <- function(x, arguments) {
  builder <- .chart_builder(x)
  names(arguments) <- sub("^color$", "colour", names(arguments) %||% character(length(arguments)))
  own <- names(formals(builder))
  if ("..." %in% own) own <- c(own, names(formals(.embedding_chart)))
  is_own <- names(arguments) %in% c("", own)
  c(do.call(builder, c(list(x), arguments[is_own])), list(extras = arguments[!is_own]))
}

.choose <- function(value, choices, argument) {
  if (is.null(value)) return(choices[1])
  chosen <- if (length(value) == 1) choices[pmatch(value, choices)] else NA
  if (is.na(chosen)) .fail(paste0(argument, " must be one of ", toString(choices), "; got ", toString(value), "."), NULL)
  chosen
}

# Rows or values named by sample, in the samples' order.
.for_samples <- function(values, samples, n, argument) {
  values <- tryCatch(in_sample_order(values, argument, samples), error = function(e) .fail(conditionMessage(e), NULL))
  if (NROW(values) != n) {
    .fail(sprintf("%s must have one value for each of %d samples; got %d.", argument, n, NROW(values)), NULL)
  }
  values
}

.embedding_chart <- function(x, colour = NULL, shape = NULL, label = NULL, axes = seq_len(min(2, ncol(x))), data = NULL) {
  if (!is.numeric(axes) || !length(axes) %in% 1:2 || !all(axes %in% seq_len(ncol(x)))) {
    .fail(paste0("axes must be two numbers from 1 to ", ncol(x), "; got ", toString(axes), "."), NULL)
  }
  if (!is.null(data) && is_container(data)) attr(x, "gene") <- .gene_of(data, rownames(x))
  if (!is.null(data)) data <- .for_samples(plain_columns(data, "obs") %||% as.data.frame(data), rownames(x), nrow(x), "data")
  columns <- c(as.list(data), as.list(attr(x, "samples")))
  table <- as_table(columns[!duplicated(names(columns))], nrow(x))
  if (is.logical(label) && length(label) == 1) label <- if (isTRUE(label)) rownames(x) %||% seq_len(nrow(x))
  mapping <- list(x = ".x", y = ".y")
  given <- drop_empty(list(colour = colour, shape = shape, label = label))
  for (role in names(given)) {
    value <- given[[role]]
    if (is.character(value) && length(value) == 1) {
      if (!value %in% names(table) && role == "colour" && !is.null(attr(x, "gene"))) table[[value]] <- attr(x, "gene")(value)
      if (!value %in% names(table)) {
        known <- toString(utils::head(names(table), 20) %or% "none; give a table of the samples as `data`")
        .fail(paste0(role, " names no sample column: '", value, "'. The columns are ", known, "."), NULL)
      }
      mapping[[role]] <- value
    } else {
      mapping[[role]] <- paste0(".", role)
      table[[mapping[[role]]]] <- unname(.for_samples(value, rownames(x), nrow(x), role))
    }
  }
  table$.x <- unname(x[, axes[1]])
  table$.y <- if (length(axes) == 2) unname(x[, axes[2]]) else seq_len(nrow(x))
  titles <- c(.axis_titles(x)[axes], "Sample")
  title <- .title_of(attr(x, "method")) %or% NULL
  .chart("points", table, mapping, titles[1], titles[2], title, is_map = length(axes) == 2)
}

# A function that gives a gene's values, by its row name or any of its annotations; NULL for an unknown one.
.gene_of <- function(x, samples = sample_names(x)) {
  function(name) {
    parts <- matrix_input(x, NULL, "data")
    annotation <- c(list(parts$genes), as.list(plain_columns(x, "var")))
    row <- stats::na.omit(vapply(annotation, function(names) match(name, as.character(names)), 0L))[1]
    if (is.na(row)) return(NULL)
    values <- stats::setNames(as.vector(assay_list(x)[[parts$assay]][row, ]), sample_names(x))
    unname(.for_samples(values, samples, length(samples %||% values), "data"))
  }
}

.with_rings <- function(chart, is_ringed, caption) {
  if (!any(is_ringed, na.rm = TRUE)) return(chart)
  chart$data$.ring <- is_ringed %in% TRUE
  chart$mapping$ring <- ".ring"
  chart$caption <- caption
  chart
}

.top_down <- function(names) factor(names, rev(unique(names)))

.in_order <- function(names) factor(names, unique(names))

.dim_titles <- function(dims) {
  titles <- ifelse(dims == "auto", "Chosen dimension", paste0(dims, "-D"))
  factor(titles, unique(titles[order(nchar(titles), titles)]))
}

# Each name keeps a row of its own: a repeated one gets spaces, which do not show.
.shortened <- function(names) {
  names <- ifelse(nchar(names) > 36, paste0(substr(names, 1, 20), "...", substring(names, nchar(names) - 12)), names)
  paste0(strrep(" ", stats::ave(seq_along(names), names, FUN = seq_along) - 1), names)
}

.MEASURES <- c(balanced_accuracy = "Balanced accuracy", accuracy = "Accuracy", r2 = "R\u00b2",
               mean_absolute_error = "Mean absolute error")
.GUESSING <- c("majority", "training_mean")

.benchmark_chart <- function(x, measure = NULL, type = NULL) {
  if (.choose(type, c("scores", "pictures"), "type") == "pictures") return(.pictures_chart(x))
  scores <- x$scores
  if (is.null(scores$split)) {
    scores <- data.frame(method = .top_down(.title_of(scores$method)), dim = .dim_titles(scores$dim), score = scores$rnx_auc)
    return(.chart("bars", scores, c(x = "score", y = "method", panel = "dim"), "Neighbourhoods kept (area under R_NX)"))
  }
  measure <- .choose(measure, intersect(names(.MEASURES), names(scores)), "measure")
  chance <- mean(scores[scores$method %in% .GUESSING, measure])
  # The unreduced data stand beside the methods of each dimension.
  panels <- lapply(setdiff(unique(scores$dim), c("all", "none")), function(dim) {
    shown <- scores[!scores$method %in% .GUESSING & scores$dim %in% c(dim, "all"), ]
    data.frame(method = .title_of(shown$method), dim = dim, score = shown[[measure]])
  })
  table <- do.call(rbind, panels)
  table$method <- .top_down(table$method)
  table$dim <- .dim_titles(table$dim)
  .chart("boxes", table, c(x = "score", y = "method", panel = "dim"), paste(.MEASURES[[measure]], "on test samples"),
         caption = "Each box covers the random splits. Dashed: guessing.", reference = chance)
}

.pictures_chart <- function(x) {
  flat <- Filter(function(picture) ncol(picture) == 2, x$pictures)
  if (!length(flat)) .fail("The benchmark has no 2-D picture. Include 2 in dims.", NULL)
  labels <- intersect(c("class", "value"), names(x$samples))
  table <- do.call(rbind, Map(function(picture, name) {
    points <- data.frame(.x = picture[, 1], .y = picture[, 2], method = .title_of(sub("_2d$", "", name)))
    points[labels] <- x$samples[labels]
    points
  }, flat, names(flat)))
  table$method <- .in_order(table$method)
  mapping <- c(x = ".x", y = ".y", panel = "method", colour = labels)
  .chart("points", table, mapping, "Axis 1", "Axis 2")
}

.GENE_SETS <- c(all = "All genes", pca = "Selected genes", f_test = "F-test's genes")
.CLASSIFIERS <- c(lattice = "Lattice", svm_rbf = "SVM, radial", svm_linear = "SVM, linear", elm = "ELM")

.evaluation_chart <- function(x, measure = NULL) {
  measure <- .choose(measure, intersect(names(.MEASURES), names(x$scores)), "measure")
  scores <- x$scores
  table <- data.frame(genes = .top_down(.titled(scores$genes, .GENE_SETS)),
                      classifier = .in_order(.titled(scores$classifier, .CLASSIFIERS)), score = scores[[measure]])
  .chart("boxes", table, c(x = "score", y = "genes", panel = "classifier"), paste(.MEASURES[[measure]], "on test samples"),
         caption = "Each box covers the splits and the numbers of components.")
}

.quality_chart <- function(x) {
  table <- data.frame(k = seq_along(x$rnx_curve), kept = as.vector(x$rnx_curve))
  .chart("lines", table, c(x = "k", y = "kept"), "Size of the neighbourhood", "Neighbours kept beyond chance (R_NX)",
         caption = "1 is a perfect picture, 0 a random one.", span = 0:1)
}

# The mean score against `swept`, in the first dimension of the table.
.sweep_chart <- function(x, swept, xlab, measure) {
  x <- as.data.frame(x)
  measure <- .choose(measure, intersect(names(.MEASURES), names(x)), "measure")
  dim <- x$dim[!x$method %in% c(.GUESSING, "no_reduction")][1]
  shown <- x[x$dim == dim, ]
  means <- stats::aggregate(list(score = shown[[measure]]), shown[c(swept, "method")], mean, na.rm = TRUE)
  means$method <- factor(.title_of(means$method), .title_of(unique(shown$method)))
  .chart("lines", means, c(x = swept, y = "score", colour = "method", shape = "method"), xlab, .MEASURES[[measure]],
         title = as.character(.dim_titles(dim)), span = c(0.5, 1))
}

.noise_chart <- function(x, measure = NULL) .sweep_chart(x, "variance", "Variance of the noise", measure)

.simulation_chart <- function(x, measure = NULL) {
  if (length(unique(x$variance)) > length(unique(x$n_diff_genes))) return(.noise_chart(x, measure))
  .sweep_chart(x, "n_diff_genes", "Differential genes", measure)
}

.study_chart <- function(x, measure = NULL, type = NULL) {
  type <- .choose(type, intersect(c("benchmarks", "noise", "simulation"), names(x)), "type")
  if (type == "noise") return(.noise_chart(x$noise, measure))
  if (type == "simulation") return(.simulation_chart(x$simulation, measure))
  scores <- x$benchmarks[!x$benchmarks$method %in% c(.GUESSING, "no_reduction"), ]
  measure <- .choose(measure, intersect(names(.MEASURES), names(scores)), "measure")
  table <- data.frame(method = .top_down(.title_of(scores$method)), dim = .dim_titles(scores$dim), score = scores[[measure]])
  .chart("boxes", table, c(x = "score", y = "method", panel = "dim"), .MEASURES[[measure]],
         caption = "Each box covers the data sets.")
}

.genes_chart <- function(x, n = 20) {
  best <- utils::head(x[order(x$pca_rank), ], n)
  table <- data.frame(gene = .top_down(.shortened(best[["gene"]] %||% rownames(best))), score = best$pca_score)
  .chart("bars", table, c(x = "score", y = "gene"), "Score")
}

.axis_genes_chart <- function(x) {
  names <- ifelse(is.na(x$label) | x$label == "", x$gene, x$label)
  table <- data.frame(gene = .top_down(.shortened(as.character(names))), axis = .in_order(paste("Axis", x$axis)),
                      correlation = x$correlation)
  .chart("bars", table, c(x = "correlation", y = "gene", panel = "axis"), "Correlation with the axis", is_stacked = TRUE)
}

.exploration_chart <- function(x, type = NULL, method = NULL, ...) {
  others <- list(columns = .columns_chart, scree = .scree_chart, distances = .distances_chart)
  type <- .choose(type, c("samples", names(others)), "type")
  if (type != "samples") return(others[[type]](x))
  shows_both <- is.null(method) && !is.null(x$after_terms) && is.null(list(...)$axes)
  method <- .choose(method, names(x$pictures), "method")
  coordinates <- if (method == "pca") x$embedding else x$pictures[[method]]
  rownames(coordinates) <- own_row_names(x$samples)
  is_flagged <- rownames(x$samples) %in% x$flags$sample
  columns <- c(as.list(x$samples), as.list(x$hidden_factors))
  embedding <- .new_embedding(coordinates, method, if (method == "pca") 100 * x$variance_ratio, as_table(columns, nrow(coordinates)))
  attr(embedding, "gene") <- function(name) {
    spellings <- cbind(names(x$genes), sub(" \\(.*", "", names(x$genes)), sub(".* \\((.*)\\)$", "\\1", names(x$genes)))
    if (name %in% spellings) x$genes[[which(rowSums(spellings == name) > 0)[1]]]
  }
  arguments <- list(...)
  if (!length(arguments) || nzchar(names(arguments)[1] %||% "")) {
    # Unless told otherwise: the colours of what the verdict is about, and the names of the flagged samples.
    defaults <- list(colour = utils::head(c(unlist(x$color), names(x$samples)), 1),
                     label = if (any(is_flagged)) ifelse(is_flagged, rownames(x$samples), NA))
    arguments <- c(arguments, defaults[setdiff(names(defaults), names(arguments))])
  }
  chart <- .with_rings(do.call(.embedding_chart, c(list(embedding), arguments)), is_flagged, "Ringed: flagged samples.")
  if (shows_both) .beside_after_terms(chart, x) else chart
}

# Where other terms hide the labels, the PCA after them stands beside the plain one, as in the report.
.beside_after_terms <- function(chart, x) {
  after <- chart$data
  after[c(".x", ".y")] <- x$after_terms$coordinates[, 1:2]
  shares <- function(ratio) sprintf("(%.0f%% and %.0f%%)", 100 * ratio[1], 100 * ratio[2])
  titles <- c(paste("PCA", shares(x$variance_ratio)),
              paste("After", toString(unlist(x$after_terms$terms)), shares(x$after_terms$variance_ratio)))
  chart$data <- cbind(rbind(chart$data, after), .panel = factor(rep(titles, each = nrow(after)), titles))
  chart$mapping$panel <- ".panel"
  utils::modifyList(chart, list(xlab = "PC 1", ylab = "PC 2", title = NULL, is_map = FALSE))
}

.columns_chart <- function(x) {
  if (!NROW(x$annotations)) .fail("The data have no sample column to show.", NULL)
  columns <- x$annotations[order(-x$annotations$share), ]
  names <- sprintf("%s (p = %.2g)", rownames(columns), columns$p_value)
  .chart("bars", data.frame(column = .top_down(names), percent = 100 * columns$share), c(x = "percent", y = "column"),
         "Share of all variance (%)", caption = "Each column is taken alone; any column explains some variance by chance.")
}

.scree_chart <- function(x) {
  shown <- utils::head(x$variance_ratio, 15)
  table <- data.frame(component = .top_down(paste0("PC", seq_along(shown))), percent = 100 * as.vector(shown))
  .chart("bars", table, c(x = "percent", y = "component"), "Share of all variance (%)")
}

# Similar samples stand together, as in the report.
.distances_chart <- function(x) {
  order <- stats::hclust(stats::as.dist(x$distances), "average")$order
  names <- .shortened(rownames(x$samples)[x$distance_rows])[order]
  table <- expand.grid(.x = .in_order(names), .y = .top_down(names))
  table$Distance <- as.vector(x$distances[order, order])
  .chart("tiles", table, c(x = ".x", y = ".y", fill = "Distance"), NULL)
}

.audit_chart <- function(x, colour = "quality", name = NULL, ...) {
  if (is.null(name)) name <- names(Filter(function(picture) identical(picture, x$embedding), x$pictures))[1]
  name <- .choose(name, names(x$pictures), "name")
  samples <- x$by_picture[[name]]
  coordinates <- x$pictures[[name]]
  rownames(coordinates) <- samples$sample
  chart <- .embedding_chart(.new_embedding(coordinates, name, samples = samples), colour, ...)
  .with_rings(chart, samples$misplaced, "Ringed: misplaced samples.")
}

.differential_chart <- function(x, type = NULL, contrast = NULL, cell_type = NULL) {
  type <- .choose(type, c("volcano", "ma", "choices"), "type")
  table <- if (type == "choices") x$choices else x$genes
  if (!NROW(table)) .fail("There is no other reasonable analysis of these samples.", NULL)
  if (!is.null(table$cell_type)) {
    cell_type <- .choose(cell_type, unique(c(x$first$cell_type, as.character(table$cell_type))), "cell_type")
    table <- table[table$cell_type == cell_type, ]
  }
  contrast <- .choose(contrast, unique(c(x$first$contrast, as.character(table$contrast))), "contrast")
  table <- table[table$contrast == contrast, ]
  title <- toString(c(cell_type, contrast))
  if (type == "choices") {
    table$choice <- .top_down(.shortened(as.character(table$choice)))
    return(.chart("bars", table, c(x = "stay", y = "choice"), "Listed genes that stay", title = title,
                  caption = "Dashed: all of them.", reference = table$n_listed[1]))
  }
  table <- table[!is.na(table$p_value), ]
  change <- ifelse(table$listed, ifelse(table$log2_fold_change > 0, "up", "down"), "not listed")
  table$.change <- droplevels(factor(change, c("not listed", "down", "up")))
  names <- ifelse(table$symbol == "", as.character(table$gene), as.character(table$symbol))
  table$.label <- ifelse(table$listed & seq_len(nrow(table)) <= 6, names, NA)
  table$.height <- -log10(pmax(table$p_value, 1e-300))
  table <- table[rev(seq_len(nrow(table))), ] # the surest on top
  marks <- c(colour = ".change", label = ".label")
  chart <- if (type == "volcano") {
    .chart("points", table, c(x = "log2_fold_change", y = ".height", marks), "log2 fold change", "-log10 p", title)
  } else {
    .chart("points", table, c(x = "mean", y = "log2_fold_change", marks), "Mean log2 value", "log2 fold change", title)
  }
  c(chart, list(palette = c("not listed" = .MISSING_COLOUR, down = "#2166AC", up = "#B2182B")))
}
