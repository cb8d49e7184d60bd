example_dds <- function() {
  needs("DESeq2", "edgeR", "limma")
  set.seed(1)
  dds <- DESeq2::makeExampleDESeqDataSet(n = 300, m = 12, betaSD = 1, interceptMean = 7, interceptSD = 1)
  dds$batch <- factor(rep(c("May", "June"), 6))
  DESeq2::counts(dds)[1:100, dds$batch == "June"] <- 6L * DESeq2::counts(dds)[1:100, dds$batch == "June"]
  DESeq2::design(dds) <- ~ batch + condition
  dds
}

test_that("a DESeqDataSet comes back ready to fit, and tests what its own formula tests", {
  dds <- example_dds()
  by_hand <- DESeq2::results(DESeq2::DESeq(dds, quiet = TRUE))
  folder <- tempfile()
  ours <- DESeq2::DESeq(handoverDR(exploreDR(dds, progress = FALSE), folder), quiet = TRUE)
  contrast <- S4Vectors::metadata(ours)$contrasts[, "B vs A"]
  expect_equal(DESeq2::results(ours, contrast = contrast)$log2FoldChange, by_hand$log2FoldChange, tolerance = 1e-4)
  expect_equal(DESeq2::results(ours)$pvalue, by_hand$pvalue, tolerance = 1e-4)
  expect_identical(ours$batch, dds$batch)
  source(file.path(folder, "limma.R"), local = new.env())
  expect_named(read.csv(file.path(folder, "limma.csv")), c("gene", "contrast", "log2_fold_change", "p_value", "fdr"))
})

test_that("a matrix with a shuffled table gives a DGEList or an EList, with its subjects", {
  dds <- example_dds()
  samples <- data.frame(arm = dds$condition, mouse = rep(1:6, each = 2), row.names = colnames(dds))[12:1, ]
  counts <- DESeq2::counts(dds)
  reads <- handoverDR(counts, design = ~ arm + (1 | mouse), samples = samples, samples_in = "columns", as = "DGEList", reference = "B", progress = FALSE)
  expect_equal(unname(reads$counts[, 1]), unname(rowSums(counts[rownames(reads), 1:2])))
  expect_identical(colnames(reads$contrasts), "A vs B")
  logs <- handoverDR(counts, design = ~ arm + (1 | mouse), samples = samples, samples_in = "columns", as = "EList", progress = FALSE)
  expect_identical(logs$block, as.character(rep(1:6, each = 2)))
  fit <- limma::contrasts.fit(limma::lmFit(logs, block = logs$block, correlation = logs$correlation), logs$contrasts)
  expect_gt(cor(fit$coefficients[, 1], SummarizedExperiment::rowData(dds)[rownames(logs), "trueBeta"]), 0.8)
  expect_error(handoverDR(logs$E, labels = logs$targets$arm, samples_in = "columns", as = "DESeqDataSet", progress = FALSE), "needs counts")
})
