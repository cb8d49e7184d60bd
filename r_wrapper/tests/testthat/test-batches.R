batched <- function() {
  set.seed(1)
  samples <- data.frame(class = rep(c("a", "b"), each = 12), run = rep(c(1, 2, 1, 2), c(9, 3, 3, 9)), age = runif(24, 20, 80))
  x <- matrix(8 + rnorm(24 * 70), 24, dimnames = list(paste0("s", 1:24), paste0("g", 1:70))) + samples$run
  rownames(samples) <- rownames(x)
  list(x = x, samples = samples)
}

with_samples <- function(x, samples) {
  for (name in names(samples)) x[[name]] <- samples[[name]]
  x
}

test_that("remove_batch equals limma, however the columns are given", {
  needs("limma")
  d <- batched()
  expected <- t(limma::removeBatchEffect(t(d$x), d$samples$run, design = stats::model.matrix(~ class + age, d$samples)))
  by_name <- rev(structure(d$samples$run, names = rownames(d$x)))
  for (batch in list(d$samples$run, factor(d$samples$run), as.character(d$samples$run), by_name)) {
    expect_equal(preprocessDR(d$x, remove_batch = batch, keep = d$samples[24:1, c("class", "age")])[, ], expected)
  }
  eset <- with_samples(containers(d$x)$eset, d$samples)
  expect_equal(t(Biobase::exprs(preprocessDR(eset, remove_batch = "run", keep = c("class", "age")))), expected)
  expect_error(preprocessDR(eset, remove_batch = "class", keep = "class"), "wholly confounded")
  expect_error(preprocessDR(eset, remove_batch = 1:3), "^remove_batch must name")
  expect_error(preprocessDR(round(2^d$x), remove_batch = d$samples$run), "preprocessDR\\(log_cpm = TRUE\\)")
})

test_that("data corrected with keep are not scored on those labels, also after saving", {
  d <- batched()
  score <- function(x, labels, ...) benchmarkDR(x, labels, "pca", dim = 2, n_splits = 3, n_jobs = 1, progress = FALSE, ...)
  saved <- function(x) readRDS(local({ saveRDS(x, file <- tempfile()); file }))
  plain <- preprocessDR(unname(d$x), remove_batch = d$samples$run, keep = d$samples$class, most_variable_genes = 30)
  expect_error(score(saved(plain), d$samples$class), "batch correction that kept")
  for (x in containers(d$x)) {
    x <- runDR(preprocessDR(with_samples(x, d$samples), remove_batch = "run", keep = "class"), "pca")
    before <- if (is(x, "ExpressionSet")) "exprs_before" else "logcounts_before"
    expect_error(score(saved(x)[1:50, -1], "class"), "batch correction that kept 'class'")
    expect_error(evaluateSelection(through_h5ad(x), "class"), "batch correction that kept 'class'")
    expect_error(score(x, "class", use_rep = "pca", assay = before), "batch correction that kept 'class'")
  }
  expect_s3_class(score(x, "class", assay = before), "pymdr_result")
})

test_that("scanpy's logarithm is seen in R", {
  sce <- containers(log1p(round(exp(wide() / 5) * 10)))$sce
  S4Vectors::metadata(sce)$log1p <- list(base = NULL)
  expect_error(preprocessDR(sce, log = TRUE), "scanpy's log1p took their logarithm")
})

test_that("projectDR transfers labels and flags strangers", {
  x <- wide(60)
  x[60, ] <- 9 * rnorm(70)
  for (all in containers(x)) {
    reference <- runDR(all[, 1:50], "pca")
    placed <- projectDR(all[, 51:60], reference, "pca", labels = "class")
    expect_gte(mean(as.character(placed$class_predicted) == placed$class), 0.7)
    expect_true(placed$pca_foreign[10])
    table <- projectDR(x[51:60, ], reference, "pca", labels = rev(structure(reference$class, names = rownames(x)[1:50])))
    expect_named(table, c("pca_1", "pca_2", "labels_predicted", "labels_confidence", "pca_foreign"))
    expect_equal(table$labels_confidence, placed$class_confidence)
  }
  said <- capture.output(placed <- projectDR(x[51:60, ], reference, "pca"), type = "message")
  expect_match(said, "Unlike anything in the reference.*s60")
})
