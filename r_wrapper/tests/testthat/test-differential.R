planted <- function() {
  set.seed(1)
  arm <- rep(c("control", "treated"), 4)
  x <- matrix(rnorm(8 * 400, 8, 0.4), 8, dimnames = list(paste0("s", 1:8), paste0("g", 1:400)))
  x[, 1:40] <- x[, 1:40] + 2 * (arm == "treated")
  list(x = x + 3 * outer(rep(0:1, each = 4), rnorm(400)), samples = data.frame(arm, batch = rep(c("a", "b"), each = 4), row.names = rownames(x)))
}

test_that("differentialGenes gives limma's statistics, from data or from an exploration", {
  skip_if_not_installed("limma")
  d <- planted()
  result <- differentialGenes(d$x, samples = d$samples, design = ~ batch + arm, expect = c(g1 = "up"), progress = FALSE)
  fit <- limma::eBayes(limma::lmFit(t(d$x), model.matrix(~ batch + arm, d$samples)), trend = TRUE)
  expect_equal(result$genes$t, unname(fit$t[as.character(result$genes$gene), 3]), tolerance = 1e-6)
  expect_match(result$verdict, "g1 is up, as expected", all = FALSE)
  expect_identical(as.data.frame(result), result$genes)
  explored <- exploreDR(d$x, samples = d$samples, design = ~ batch + arm, progress = FALSE)
  expect_equal(differentialGenes(explored, expect = "g1=up", progress = FALSE)$genes, result$genes)
  expect_error(differentialGenes(explored, "batch"), "has its own model")
  expect_match(readLines(reportDR(result, tempfile(fileext = ".html")), 400), "genes differ in treated vs control", all = FALSE)

  skip_if_not_installed("ggplot2")
  pdf(NULL)
  on.exit(dev.off())
  for (type in c("volcano", "ma", "choices")) expect_silent(plot(result, type = type))
  expect_equal(sort(ggplot2::layer_data(ggplot2::autoplot(result))$x), sort(result$genes$log2_fold_change))
  expect_equal(ggplot2::layer_data(ggplot2::autoplot(explored))$x, c(explored$embedding[, 1], explored$after_terms$coordinates[, 1]))
  expect_silent(plot(explored))
})

test_that("each type of cell is tested on its counts, and handed over by itself", {
  skip_if_not_installed("SingleCellExperiment")
  skip_if_not_installed("edgeR")
  set.seed(1)
  cells <- data.frame(mouse = rep(paste0("m", 1:6), each = 60), arm = rep(c("wt", "ko"), each = 180), type = sample(c("B", "T"), 360, TRUE))
  means <- outer(rexp(200) * 3, rep(1, 360)) * exp(matrix(rnorm(1200, 0, 0.1), 200))[, rep(1:6, each = 60)]
  means[1:20, cells$arm == "ko" & cells$type == "B"] <- 30
  counts <- matrix(rpois(length(means), means), 200, dimnames = list(paste0("g", 1:200), paste0("c", 1:360)))
  sce <- SingleCellExperiment::SingleCellExperiment(list(counts = counts, logcounts = log2(counts + 1)), colData = cells)
  explored <- exploreDR(sce, "arm", sample = "mouse", by = "type", progress = FALSE)
  expect_identical(nrow(explored$composition), 2L)
  genes <- differentialGenes(explored, progress = FALSE)$genes
  expect_true(all(paste0("g", 1:20) %in% genes$gene[genes$listed & genes$cell_type == "B"]))
  reads <- handoverDR(explored, as = "DGEList")
  expect_equal(sum(reads$B$counts["g1", ]), sum(counts["g1", cells$type == "B"]))
})

test_that("tximport's list brings its lengths", {
  set.seed(1)
  lengths <- matrix(1000, 300, 8, dimnames = list(paste0("g", 1:300), paste0("s", 1:8)))
  lengths[1:30, 5:8] <- 3000
  counts <- lengths
  counts[] <- rpois(2400, exp(rnorm(300, 5)) * lengths / 1000 * exp(rnorm(2400, 0, 0.1)))
  txi <- list(abundance = counts / lengths, counts = counts, length = lengths, countsFromAbundance = "no")
  expect_lt(sum(differentialGenes(txi, rep(c("a", "b"), each = 4), progress = FALSE)$genes$listed), 3)
})

test_that("an embedding that was renamed for scater gets scanpy's name back", {
  skip_if_not_installed("SingleCellExperiment")
  sce <- SingleCellExperiment::SingleCellExperiment(list(X = matrix(1:40, 10)), reducedDims = list(X_umap = matrix(1:8 / 2, 4)))
  files <- replicate(2, tempfile(fileext = ".h5ad"))
  writeAnnData(sce, files[1])
  for_scater <- readAnnData(files[1], for_scater = TRUE)
  expect_identical(SingleCellExperiment::reducedDimNames(for_scater), "UMAP")
  writeAnnData(for_scater, files[2])
  expect_identical(SingleCellExperiment::reducedDimNames(readAnnData(files[2])), "X_umap")
})
