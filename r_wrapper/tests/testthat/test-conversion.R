awkward_columns <- function() {
  data.frame(
    flag = c(TRUE, NA, FALSE, TRUE), count = c(1L, NA, 3L, 4L), number = c(NA, NaN, Inf, 2^53),
    text = c("NA", NA, "", "\u00e9\u4e2d"), repeated = c("a", "a", "b", "b"), constant = 1, no_text = NA_character_,
    level = factor(c("z", "", NA, "a"), c("z", "unused", "", "a")), rank = ordered(c(2, 1, 3, 1), 3:1),
    no_level = factor(rep(NA, 4)), na_level = addNA(factor(c("a", NA, "NA", "a"))),
    day = as.Date(c("2020-02-29", NA, "1899-12-31", "2100-01-01")),
    time = as.POSIXct("2021-03-04 05:06:07", tz = "Europe/Paris") + c(0, 0.123456789, NA, -2e9),
    wait = as.difftime(1:4, units = "days"),
    "with space" = 1:4, "a/b" = 4:1, "a_b" = 0L, "_index" = letters[1:4], "gr\u00f6\u00dfe" = 0.5,
    check.names = FALSE, row.names = c("s 1", "s/2", "\u00e4", "NA")
  )
}

awkward_metadata <- function() {
  list(
    z = list(when = Sys.time(), day = Sys.Date(), nothing = NULL, deep = list(1, "a", list()), broken = as.POSIXlt("2020-01-01", "UTC")),
    named = c(b = 1, a = 2), empty = character(), missing = NA, gaps = c("a", NA), bytes = as.raw(1:3), "x/y" = 1i,
    table = data.frame(a = 1:2, b = c("u", "v")), rows = mtcars[2:3, 1:2], grid = array(1:24, 2:4), counts = table(c(1, 1, 2)),
    twice = list(a = 1, a = 2, 3), words = matrix(c("a", NA, "c", "d"), 2), level = factor("one")
  )
}

assay_of <- function(values = rnorm(24)) matrix(values, 6, 4, dimnames = list(paste0("g", 1:6), rownames(awkward_columns())))

# Accessors, since equal containers may differ in how they store their parts.
content <- function(x) {
  parts <- list(
    class = class(x)[1], names = dimnames(x), 
    assays = lapply(as.list(SummarizedExperiment::assays(x)), function(assay) list(class(assay), as.matrix(assay))),
    samples = as.list(SummarizedExperiment::colData(x)), genes = as.list(SummarizedExperiment::rowData(x)),
    metadata = S4Vectors::metadata(x), ranges = SummarizedExperiment::rowRanges(x)
  )
  if (!methods::is(x, "SingleCellExperiment")) return(parts)
  c(parts, list(
    as.list(SingleCellExperiment::reducedDims(x)), lapply(SingleCellExperiment::altExps(x), content),
    lapply(c(SingleCellExperiment::colPairs(x), SingleCellExperiment::rowPairs(x)), as.data.frame),
    SingleCellExperiment::mainExpName(x)
  ))
}

expect_round_trip <- function(x) {
  expect_silent(back <- through_h5ad(x))
  if (methods::is(x, "SummarizedExperiment")) expect_identical(content(back), content(x))
  else if (isS4(x) && methods::is(x, "ExpressionSet")) expect_identical(all.equal(back, x), TRUE)
  else expect_identical(back, x)
}

test_that("matrices and data frames come back", {
  expect_round_trip(wide(4, 6))
  expect_round_trip(unname(wide(1, 6)))
  expect_round_trip(matrix(c(1L, NA, 3:6), 2, dimnames = list(c("a", "a"), NULL)))
  expect_round_trip(matrix(c(TRUE, NA, FALSE), 3))
  expect_round_trip(iris)
  expect_round_trip(awkward_columns())
  needs("Matrix")
  expect_round_trip(Matrix::Matrix(wide(4, 6) * (wide(4, 6) > 0), sparse = TRUE))
})

test_that("an ExpressionSet comes back", {
  needs("Biobase")
  columns <- awkward_columns()
  descriptions <- data.frame(labelDescription = toupper(names(columns)), row.names = names(columns))
  samples <- c("sampleNames", "sampleColumns")
  x <- Biobase::ExpressionSet(
    Biobase::assayDataNew(exprs = assay_of(), se.exprs = assay_of(c(NA, 2:24))),
    Biobase::AnnotatedDataFrame(columns, descriptions, dimLabels = samples),
    experimentData = Biobase::MIAME(name = "A. Author", pubMedIds = c("1", "2"), other = awkward_metadata()),
    annotation = "hgu95av2", protocolData = Biobase::AnnotatedDataFrame(columns[12:13], dimLabels = samples)
  )
  Biobase::fData(x)$symbol <- c("A", "A", NA, "NA", "B", "C")
  for (part in list(x, x[1, ], x[, 1])) expect_round_trip(part)
  bare <- Biobase::ExpressionSet(unname(assay_of()))
  expect_identical(Biobase::exprs(through_h5ad(bare)), Biobase::exprs(bare))
  expect_identical(Biobase::pData(through_h5ad(x)), columns)
  expect_identical(through_h5ad(x, as = "SingleCellExperiment")$level, x$level)
  for (name in c("Golub_Merge", "sCLLex")) {
    real <- get(load(shared("data/r", paste0(name, ".rda"))))
    expect_silent(back <- through_h5ad(real))
    for (part in c(Biobase::exprs, Biobase::pData, Biobase::varMetadata, Biobase::annotation, Biobase::abstract)) {
      expect_identical(part(back), part(real))
    }
  }
})

test_that("a SummarizedExperiment comes back", {
  needs("SummarizedExperiment", "Matrix", "DelayedArray")
  sparse <- Matrix::Matrix(assay_of(rpois(24, 0.5)), sparse = TRUE)
  x <- SummarizedExperiment::SummarizedExperiment(
    list(z = assay_of(c(NA, 2:24)), logcounts = sparse, flags = sparse > 0, triplets = methods::as(sparse, "TsparseMatrix"),
         dense = Matrix::Matrix(assay_of()), delayed = DelayedArray::DelayedArray(assay_of())),
    colData = S4Vectors::DataFrame(awkward_columns(), check.names = FALSE), metadata = awkward_metadata()
  )
  x$wide <- matrix(1:8, 4)
  x$runs <- S4Vectors::Rle(c("a", "a", "b", "b"))
  S4Vectors::metadata(x)$s4 <- S4Vectors::DataFrame(a = 1:2)
  expect_round_trip(x)
  x <- x[, 1:3]
  SummarizedExperiment::assays(x) <- SummarizedExperiment::assays(x)[1:2]
  twins <- x
  dimnames(twins) <- list(rep("g", 6), c("a", "a", "b"))
  for (part in list(twins, x[1, ], x[, 1], SummarizedExperiment::SummarizedExperiment(unname(assay_of())))) expect_round_trip(part)

  ranges <- GenomicRanges::GRanges(rep(c("chr2", "chr1"), 3), IRanges::IRanges(1:6, width = 9), "+", score = 6:1, seqlengths = c(chr2 = 99, chr1 = 50))
  expect_round_trip(SummarizedExperiment::SummarizedExperiment(list(counts = assay_of()), rowRanges = ranges))
  exons <- S4Vectors::split(ranges, c("a", "a", "b", "c", "c", "c"))
  expect_round_trip(SummarizedExperiment::SummarizedExperiment(list(counts = matrix(1:6, 3)), rowRanges = exons))
})

test_that("a SingleCellExperiment comes back", {
  needs("scater")
  x <- suppressWarnings(scater::runPCA(containers(wide(12, 20))$sce, ncomponents = 3, ntop = 8))
  SingleCellExperiment::reducedDim(x, "pca") <- wide(12, 2)
  SingleCellExperiment::altExp(x, "spikes") <- containers(wide(12, 3))$se
  SingleCellExperiment::colPair(x, "knn") <- S4Vectors::SelfHits(1:3, c(2L, 5L, 1L), nnode = 12, weight = c(0.5, 0, 2))
  SingleCellExperiment::rowPair(x, "linked") <- S4Vectors::SelfHits(1L, 20L, nnode = 20)
  SingleCellExperiment::mainExpName(x) <- "genes"
  expect_silent(back <- through_h5ad(x))
  expect_equal(content(back), content(x), tolerance = 0)
})

test_that("generated tables come back", {
  needs("SummarizedExperiment")
  set.seed(1)
  for (trial in 1:15) {
    columns <- awkward_columns()[sample(4, sample(5, 1), TRUE), sample(19, sample(0:6, 1)), drop = FALSE]
    values <- matrix(sample(list(c(1.5, NA), c(2L, NA), 7L), 1)[[1]], 6, nrow(columns))
    expect_round_trip(SummarizedExperiment::SummarizedExperiment(list(a = values), colData = S4Vectors::DataFrame(columns, check.names = FALSE)))
  }
})

test_that("what cannot be carried is named in one warning", {
  x <- containers()$se
  S4Vectors::metadata(x) <- list(f = sum, model = y ~ x, fine = 1)
  x$nested <- as.list(1:30)
  cautions <- capture_warnings(back <- through_h5ad(x))
  expect_length(cautions, 1)
  expect_match(cautions, "metadata\\$f .*metadata\\$model .*nested")
  expect_identical(S4Vectors::metadata(back)$fine, 1)
})

test_that("the file has the encodings that R's own readers know", {
  needs("rhdf5", "SummarizedExperiment")
  x <- SummarizedExperiment::SummarizedExperiment(list(counts = assay_of()), colData = awkward_columns()[1:5], metadata = list(a = NULL))
  file <- writeAnnData(x, tempfile())
  expect_equal(rhdf5::h5read(file, "X"), unname(SummarizedExperiment::assay(x)))
  expect_identical(as.vector(rhdf5::h5read(file, "obs/repeated")), x$repeated)
  items <- with(rhdf5::h5ls(file), file.path(group, name))
  encoding_of <- function(item) suppressWarnings(rhdf5::h5readAttributes(file, item))[["encoding-type"]]
  encodings <- unlist(lapply(items, encoding_of))
  expect_true("string-array" %in% encodings && !any(c("nullable-string-array", "null") %in% encodings))
})

test_that("a failed write leaves the old file", {
  file <- writeAnnData(wide(), tempfile())
  before <- tools::md5sum(file)
  expect_error(writeAnnData(list(1), file), "^x is a list of")
  expect_identical(tools::md5sum(file), before)
  expect_error(readAnnData(file, as = "Seurat"), "^as must be one of")
  expect_error(readAnnData(tempfile()), "There is no file")
})

test_that("tables that R wrote are read with their samples", {
  needs("Biobase")
  x <- t(wide(5, 8))
  colnames(x) <- paste0(1:5, "-a")
  samples <- data.frame(id = rev(colnames(x)), class = letters[5:1])
  for (write in c(write.csv, write.csv2, write.table)) {
    write(data.frame(x), file <- tempfile())
    expect_message(read <- readExpression(file, samples), "5 samples x 8 genes")
    expect_equal(Biobase::exprs(read), as.matrix(data.frame(x)))
    expect_identical(read$class, letters[1:5])
  }
})
