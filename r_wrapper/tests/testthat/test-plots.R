point_colours <- function(...) {
  capture_output(calls <- drawn(plotDR(...)))
  unname(last_points(calls)[[5]])
}

test_that("plotDR colours by class, by name where there are names", {
  x <- wide(6)[, 1:2]
  labels <- rep(c("AML", "ALL"), 3)
  expect_identical(point_colours(x, labels, col = c(AML = "red", ALL = "blue")), rep(c("red", "blue"), 3))
  expect_identical(point_colours(x, labels, col = c(ALL = "black")), rep(c("red", "black"), 3))
  expect_identical(point_colours(x, labels, col = c("blue", "red", "green")), rep(c("red", "blue"), 3))
  expect_identical(point_colours(x, labels, col = grDevices::rainbow(6)), grDevices::rainbow(6))
  expect_output(drawn(table <- plotDR(x, replace(labels, 1, NA))), "no label +grey")
  expect_identical(table$class, c("ALL", "AML", "no label"))
})

test_that("plotDR gives measurements a scale and codes their classes, and places the legend", {
  x <- wide()[, 1:2]
  brightness <- colSums(grDevices::col2rgb(point_colours(x, 1:30 / 7)))
  expect_gt(stats::cor(brightness, 1:30, method = "spearman"), 0.9)
  expect_identical(point_colours(x, rep(c(-1, 1), 15)), rep(c("black", "red"), 15))
  corner <- function(place) unlist(drawn(plotDR(x, rep(1:2, 15), legend = place))[["C_rect"]][1:2])
  expect_true(all(corner("bottomleft") < corner(TRUE)))
  expect_error(plotDR(x, rep(1:2, 15), legend = "below"), "^legend must be TRUE, FALSE or one of")
})

test_that("plotDR and plot draw what a container stores", {
  for (x in containers()) {
    x <- runDR(runDR(x, "pca"), "lle")
    expect_message(calls <- drawn(plotDR(x, "class", legend = TRUE)), "Taking 'lle'")
    expect_equal(calls[names(calls) == "C_plotXY"][[2]][[1]]$x, unname(LLE(wide(), k = 10)[, 1]))
    expect_equal(last_points(drawn(plotDR(x, name = "pca")))[[1]]$x, unname(PCA(wide())[, 1]))
    expect_equal(last_points(drawn(plot(x, "pca")))[[1]]$y, unname(PCA(wide())[, 2]))
    expect_error(plotDR(x, name = "umap"), "no embedding named 'umap'. It has: pca, lle")
  }
})

test_that("autoplot takes columns by name, and titles the axes", {
  needs("ggplot2")
  x <- containers()$se
  x$age <- 1:30 + 0.5
  shares <- 100 * summary(stats::prcomp(wide()))$importance[2, ]
  for (object in list(PCA(x), runDR(x, "pca"))) {
    plot <- ggplot2::autoplot(object, colour = "age", shape = "class", label = TRUE)
    expect_identical(plot$labels$y, sprintf("PC2 (%.1f%% of variance)", shares[2]))
    points <- ggplot2::layer_data(plot)
    expect_equal(points$x, unname(PCA(x)[, 1]))
    expect_identical(points$shape == points$shape[1], x$class == x$class[1])
    expect_identical(ggplot2::layer_data(plot, 2)$label, colnames(x))
  }
  expect_identical(ggplot2::autoplot(runDR(x, "pca")[, 1:9])$labels$x, "PC1")
  expect_identical(ggplot2::autoplot(KernelPCA(x))$labels$x, "Kernel PCA 1")
  expect_error(ggplot2::autoplot(PCA(x), color = "sex"), "colour names no sample column: 'sex'. The columns are class, age")
  sheet <- data.frame(age = rev(x$age), row.names = rev(colnames(x)))
  expect_identical(ggplot2::autoplot(LLE(x), colour = "age", data = sheet)$data$age, x$age)
})

test_that("an embedding behaves as a matrix, and RDRToolbox's stay plain", {
  low <- PCA(wide(), 3)
  plain <- as.matrix(low)
  expect_identical(names(attributes(plain)), c("dim", "dimnames"))
  expect_identical(list(low[, 1:2], -low, 2 * low, abs(low), t(low), data.frame(low)),
                   list(plain[, 1:2], -plain, 2 * plain, abs(plain), t(plain), data.frame(plain)))
  expect_output(print(low), "PCA of 30 samples in 3 dimensions.*PC3.*20 more")
  expect_identical(unname(last_points(drawn(plot(low, col = "red")))[[5]]), rep("red", 30))
  expect_false(is.object(LLE(wide())) || is.object(Isomap(wide(), verbose = FALSE)$dim2))
  sce <- containers()$sce
  SingleCellExperiment::reducedDim(sce, "mine") <- low
  expect_equal(SingleCellExperiment::reducedDim(SingleCellExperiment::cbind(sce[, 1:9], sce[, 10:30]))[, ], plain)
})

test_that("scater finds the shares and the rotation of a stored PCA", {
  needs("scater")
  sce <- runDR(containers()$sce, "pca")
  stored <- SingleCellExperiment::reducedDim(sce, "pca")
  expected <- stats::prcomp(wide())
  expect_equal(attr(stored, "percentVar"), 100 * expected$sdev[1:2]^2 / sum(expected$sdev^2))
  expect_same_up_to_sign(attr(stored, "rotation"), expected$rotation[, 1:2])
  expect_identical(rownames(attr(stored, "rotation")), rownames(sce))
  expect_match(scater::plotReducedDim(sce, "pca")$labels$x, paste0(round(attr(stored, "percentVar")[1]), "%"))
})

test_that("every result prints, knits, becomes a table and draws both ways", {
  needs("ggplot2", "knitr")
  set.seed(1)
  d <- generateData(18, 200, 100, diff = 2)
  quick <- list(methods = c("pca", "kernel_pca"), n_splits = 2, n_jobs = 1, progress = FALSE)
  benchmark <- do.call(benchmarkDR, c(list(d, dims = 2), quick))
  results <- suppressMessages(list(
    benchmark, compareDR(list(a = benchmark, b = benchmark)),
    do.call(benchmarkDR, c(list(d$data, dims = 2), quick)),
    do.call(benchmarkDR, c(list(d$data, rowMeans(d$data), dims = 2), quick)),
    do.call(noiseDR, c(list(d, variances = c(0, 0.1)), quick)),
    do.call(simulationDR, c(list(c(10, 90), n_sets = 1, dims = 2, n_samples = 18, n_genes = 200), quick)),
    evaluateSelection(d, dims = 3, n_splits = 2, n_jobs = 1, progress = FALSE),
    selectGenes(d, n_resamples = 2, progress = FALSE),
    axisGenes(d, PCA(d)),
    qualityDR(d, PCA(d)),
    exploreDR(d, progress = FALSE),
    auditDR(d, PCA(d))
  ))
  for (result in results) {
    expect_output(print(result))
    expect_identical(class(as.data.frame(result)), "data.frame")
    expect_true("C_plot_new" %in% names(expect_silent(drawn(plot(result)))))
    expect_gt(nrow(expect_silent(ggplot2::layer_data(ggplot2::autoplot(result)))), 0)
  }
  expect_true("Kernel PCA" %in% ggplot2::autoplot(benchmark)$data$method)
  expect_equal(ggplot2::autoplot(benchmark, type = "pictures")$data$.x[1:18], unname(benchmark$pictures$pca_2d[, 1]))
  benchmark$verdict <- "Class <b>*a*</b> in x[1]."
  page <- knitr::knit(text = c("```{r, echo = FALSE}", "benchmark", "```"), quiet = TRUE, envir = environment())
  expect_match(page, "> Class \\<b\\>\\*a\\*\\</b\\> in x&#91;1&#93;.", fixed = TRUE)
})
