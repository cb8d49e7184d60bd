# A missing package skips a test on a user's machine, and fails it in CI.
needs <- function(...) {
  for (package in c(...)) {
    if (suppressMessages(requireNamespace(package, quietly = TRUE))) next
    if (nzchar(Sys.getenv("CI")) && !nzchar(Sys.getenv("PYMDR_MATRICES_ONLY"))) stop(package, " is missing")
    skip(paste("needs", package))
  }
}

shared <- function(...) {
  folder <- Sys.getenv("PYMDR_SHARED")
  skip_if_not(dir.exists(folder), "needs the public data sets, in the folder PYMDR_SHARED")
  file.path(folder, ...)
}

wide <- function(n = 30, p = 70) {
  set.seed(1)
  x <- matrix(rnorm(n * 3), n) %*% (c(3, 2, 1) * matrix(rnorm(3 * p), 3)) + rnorm(n * p)
  dimnames(x) <- list(paste0("s", seq_len(n)), paste0("g", seq_len(p)))
  x
}

containers <- function(x = wide()) {
  needs("Biobase", "SingleCellExperiment")
  samples <- data.frame(class = factor(ifelse(x[, 1] > stats::median(x[, 1]), "high", "low")), row.names = rownames(x))
  assays <- list(counts = t(x) * 0, logcounts = t(x))
  list(
    eset = Biobase::ExpressionSet(t(x), Biobase::AnnotatedDataFrame(samples)),
    se = SummarizedExperiment::SummarizedExperiment(assays, colData = samples),
    sce = SingleCellExperiment::SingleCellExperiment(assays, colData = samples)
  )
}

expect_same_up_to_sign <- function(actual, expected, tolerance = 1e-8) {
  aligned <- sweep(unname(actual), 2, sign(colSums(actual * expected)), "*")
  expect_lt(max(abs(aligned - expected)) / max(abs(expected)), tolerance)
}

# The calls that `code` makes to the graphics engine, by name.
drawn <- function(code) {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  grDevices::dev.control("enable")
  force(code)
  calls <- lapply(grDevices::recordPlot()[[1]], function(entry) as.list(entry[[2]]))
  structure(lapply(calls, `[`, -1), names = vapply(calls, function(call) c(call[[1]]$name, "")[1], ""))
}

last_points <- function(calls) calls[[max(which(names(calls) == "C_plotXY"))]]

through_h5ad <- function(x, ...) readAnnData(writeAnnData(x, tempfile(fileext = ".h5ad")), ...)

# A report holds megabytes of JavaScript, over which expect_match() takes minutes.
expect_page_says <- function(file, text) {
  expect_true(any(grepl(text, readLines(file), fixed = TRUE, useBytes = TRUE)), label = paste0("the page says '", text, "'"))
}
