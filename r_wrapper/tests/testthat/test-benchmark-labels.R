set.seed(1)
d <- generateData(samples = 30, genes = 200, diffgenes = 60, diff = 3)
quickly <- function(...) benchmarkDR(d$data, ..., methods = "pca", dims = 2, rng = 0, n_jobs = 1, progress = FALSE)

test_that("a swapped sample is missed, and shows in the confusion table", {
  labels <- d$labels
  labels[1] <- labels[30]
  result <- quickly(labels, n_splits = 20)
  expect_equal(result$recommended, "pca_2d")
  expect_equal(result$missed$name, result$samples$name[1])
  expect_equal(unname(rowSums(result$confusion)), c(1, 1))
  expect_lt(min(diag(as.matrix(result$confusion))), 1)
})

test_that("a continuous label is scored by regression, and reported from the result", {
  result <- quickly(rowMeans(d$data), n_splits = 5)
  expect_match(result$verdict[1], "^Expression changes with")
  expect_gt(result$summary$r2[result$summary$method == "pca"], 0.8)
  expect_gt(cor(result$predicted$value, result$predicted$predicted), 0.9)
  page <- readLines(reportDR(result, tempfile(fileext = ".html")), warn = FALSE)
  expect_true(any(grepl("Kernel ridge regression", page, fixed = TRUE)))
})
