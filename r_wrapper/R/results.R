# Methods for results.

print.pymdr_result <- function(x, ...) {
  if (is.data.frame(x)) {
    print.data.frame(x[names(x) != "notes"], ...)
    lines <- unique(unlist(strsplit(as.character(x[["notes"]]), "\n", fixed = TRUE)))
  } else {
    lines <- x$verdict
  }
  writeLines(strwrap(lines, exdent = 2))
  invisible(x)
}

summary.pymdr_result <- function(object, ...) {
  if (is.data.frame(object)) return(NextMethod())
  Find(is.data.frame, object[c("summary", "comparison", names(object))])
}

plot.pymdr_benchmark <- function(x, measure = c("balanced_accuracy", "accuracy"), ...) {
  if (is.null(x$scores$split)) return(.plot_quality(x, ...))
  measure <- match.arg(measure)
  scores <- x$scores[x$scores$method != "majority", ]
  scores$method <- factor(scores$method, rev(unique(scores$method)))
  dims <- setdiff(unique(scores$dim), "all")
  chance <- mean(x$scores[x$scores$method == "majority", measure])
  before <- graphics::par(mfrow = c(1, length(dims)), oma = c(0, 9, 0, 0), mar = c(4, 0.5, 2, 0.5))
  on.exit(graphics::par(before))
  for (dim in dims) {
    shown <- scores[scores$dim %in% c(dim, "all"), ]
    graphics::boxplot(split(shown[[measure]], shown$method), horizontal = TRUE, yaxt = "n", xlab = sub("_", " ", measure),
                      ylim = range(scores[[measure]], chance, na.rm = TRUE), main = paste("dim", dim), ...)
    graphics::abline(v = chance, lty = 2)
    if (dim == dims[1]) graphics::axis(2, seq_len(nlevels(shown$method)), levels(shown$method), las = 1)
  }
  invisible(x)
}

.plot_quality <- function(x, ...) {
  graphics::dotchart(t(tapply(x$scores$rnx_auc, x$scores[c("dim", "method")], mean)), xlab = "Area under the R_NX curve", ...)
  invisible(x)
}

# Mean accuracy against `swept`, in the first dimension of the table.
.plot_sweep <- function(x, swept, xlab, ...) {
  shown <- x[x$dim == x$dim[!x$method %in% c("majority", "no_reduction")][1], ]
  means <- tapply(shown$accuracy, shown[c(swept, "method")], mean, na.rm = TRUE)
  colours <- rep_len(grDevices::palette.colors(), ncol(means))
  graphics::matplot(as.numeric(rownames(means)), means, type = "b", lty = 1, pch = seq_along(colours), col = colours,
                    xlab = xlab, ylab = paste0("Accuracy in ", shown$dim[1], "-D"), ...)
  graphics::legend("bottomright", colnames(means), col = colours, pch = seq_along(colours), bty = "n")
  invisible(x)
}

plot.pymdr_noise <- function(x, ...) .plot_sweep(x, "variance", "Variance of the noise", ...)

plot.pymdr_simulation <- function(x, ...) {
  if (length(unique(x$variance)) > length(unique(x$n_diff_genes))) return(plot.pymdr_noise(x, ...))
  .plot_sweep(x, "n_diff_genes", "Differential genes", ...)
}
