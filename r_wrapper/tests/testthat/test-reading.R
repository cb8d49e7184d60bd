counts <- matrix(c(1:30 * 7, 1:30 * 7 + 2, 1:30 * 7 + 5), 30, dimnames = list(paste0("g", 1:30), c("s1", "s2", "s3")))
sheet <- data.frame(sample = c("s3", "s2", "s1"), group = c("b", "a", "a"))
quietly <- function(call) suppressMessages(suppressWarnings(call))

test_that("statistics are set aside, and genes are joined", {
  skip_if_not_installed("Biobase")
  write.csv(cbind(counts, padj = 1:30 / 31), file <- tempfile(fileext = ".csv"))
  genes <- data.frame(id = rev(rownames(counts)), symbol = paste0("S", 30:1))
  x <- quietly(readExpression(file, sheet, genes = genes))
  expect_equal(Biobase::exprs(x), counts)
  expect_equal(as.character(x$group), c("a", "a", "b"))
  expect_equal(Biobase::fData(x)$symbol, paste0("S", 1:30))
  expect_equal(dim(quietly(readExpression(file, columns = c("s1", "s3"), na_values = 7, as = "matrix"))), c(2, 30))
})

test_that("a vector of files gives one matrix, named by its names", {
  dir.create(folder <- tempfile())
  files <- file.path(folder, paste0(colnames(counts), ".counts.txt"))
  for (i in 1:3) write.table(counts[, i], files[i], sep = "\t", quote = FALSE, col.names = FALSE)
  expect_equal(quietly(readExpression(folder, as = "matrix")), t(counts))
  expect_equal(rownames(quietly(readExpression(c(a = files[1], b = files[2]), as = "matrix"))), c("a", "b"))
  expect_error(readExpression(files[1]), "one sample")
})

test_that("a saved table with genes in rows is turned by its sample table, or is an error", {
  saveRDS(data.frame(Name = rownames(counts), Length = 900, counts, row.names = NULL), file <- tempfile(fileext = ".rds"))
  expect_error(readExpression(file), 'samples_in = "columns"')
  expect_equal(quietly(readExpression(file, sheet, as = "matrix")), t(counts))
})
