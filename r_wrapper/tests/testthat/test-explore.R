planted <- function() {
  set.seed(1)
  samples <- data.frame(class = rep(c("a", "b"), each = 6), batch = rep(c("x", "y"), 6), row.names = paste0("s", 1:12))
  x <- matrix(rnorm(12 * 200), 12, dimnames = list(rownames(samples), paste0("g", 1:200)))
  x <- x + 2 * outer(samples$class == "a", rnorm(200)) + 1.5 * outer(samples$batch == "x", rnorm(200))
  list(x = x, samples = samples)
}

test_that("exploreDR gives R's own sums of squares, with a sample table in any order", {
  d <- planted()
  result <- exploreDR(d$x, "class", samples = d$samples[12:1, ], progress = FALSE)
  expect_equal(result$annotations["batch", "share"], 1 - sum(resid(lm(d$x ~ d$samples$batch))^2) / sum(scale(d$x, scale = FALSE)^2))
  expect_identical(result$drivers$column, c("class", "batch"))
  expect_output(print(result), "drives the samples")
  expect_page_says(reportDR(result, tempfile()), "explains a further")
})

test_that("exploreDR flags a sample of a container, and its line leaves that sample out", {
  needs("SummarizedExperiment")
  d <- planted()
  d$x[4, ] <- d$x[4, ] + 5 * rnorm(200)
  x <- SummarizedExperiment::SummarizedExperiment(list(logcounts = t(d$x)), colData = d$samples)
  result <- exploreDR(x, progress = FALSE)
  expect_identical(unlist(result$flags[c("sample", "kind")]), c(sample = "s4", kind = "outlier"))
  eval(str2expression(sub(".*would drop: ", "", grep("would drop", result$verdict, value = TRUE))))
  expect_identical(colnames(x), rownames(d$x)[-4])
})

test_that("roles can be given, and are shown", {
  d <- planted()
  d$samples$shelf <- rep(1:3, 4)
  result <- exploreDR(d$x, "class", samples = d$samples, ignore = "shelf", reference = "b", progress = FALSE)
  expect_identical(result$roles, c(class = "labels", batch = "batch", shelf = "ignored"))
  expect_output(print(result), "the reference b with the design ~ batch \\+ class")
})
