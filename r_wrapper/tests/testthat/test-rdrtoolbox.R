test_that("the six functions begin with RDRToolbox's formals", {
  expected <- list(
    Isomap = alist(data = , dims = 2, k = , mod = FALSE, plotResiduals = FALSE, verbose = TRUE),
    LLE = alist(data = , dim = 2, k = ),
    DBIndex = alist(data = , labels = ),
    generateData = alist(samples = 50, genes = 10000, diffgenes = 200, blocksize = 50, cov1 = 0.2, cov2 = 0,
                         diff = 0.6, diffsamples = ),
    SwissRoll = alist(N = 2000, Height = 30, Plot = FALSE),
    plotDR = alist(data = , labels = , axesLabels = c("x", "y", "z"), legend = FALSE, text = , col = , pch = , ... = )
  )
  for (name in names(expected)) {
    actual <- as.list(formals(name))
    expect_identical(actual[!names(actual) %in% c("assay", "solver", "name")], expected[[name]])
  }
})

test_that("results have RDRToolbox's shapes", {
  x <- wide()
  expect_message(low <- Isomap(x, dim = c(3, 1)), "30 samples x 70 genes with k = 5")
  expect_identical(lapply(low, dim), list(dim3 = c(30L, 3L), dim1 = c(30L, 1L)))
  expect_identical(dimnames(low$dim3), list(rownames(x), NULL))
  expect_identical(names(data.frame(LLE(x))), c("X1", "X2"))
  expect_true(is.vector(LLE(x, 1)))
  expect_identical(LLE(x, 2.2, 5.4), LLE(x))
  expect_null(dimnames(LLE(unname(x))))
  expect_silent(Isomap(x, verbose = FALSE))
  expect_length(last_points(drawn(Isomap(x, 1:4, plotResiduals = TRUE, verbose = FALSE)))[[1]]$y, 4)
})

test_that("bad input is an R error that names the argument", {
  x <- wide()
  expect_error(LLE(x, k = 1), "^k must be a whole number from 2 to 29 .* got 1\\.", class = "pymdr_error")
  expect_error(Isomap(x, k = 30), "^k must")
  expect_error(Isomap(x, dims = 0), "^dims must")
  expect_error(Isomap(x, mod = "yes"), "^mod must be TRUE or FALSE")
  expect_error(LLE(x, dim = NA), "^dim must")
  expect_error(LLE("x"), "^data must be a numeric matrix")
  expect_error(LLE(iris), "^data has columns that are not numeric: Species")
  expect_error(DBIndex(x, 1:2), "^labels must have one value for each of 30")
  expect_error(generateData(cov1 = -0.5), "^cov1 = -0.5 and cov2 = 0")
  expect_error(SwissRoll(-1), "^N must")
  expect_error(plotDR(x[, 1:2], 1:3), "^labels must")
  x[4, 7] <- NA
  expect_error(LLE(x), "sample 's4', gene 'g7'. Fill them with preprocessDR")
  storage.mode(x) <- "integer"
  expect_error(PCA(x), "sample 's4', gene 'g7'")
})

test_that("far-apart groups stay apart, with one warning", {
  set.seed(1)
  group <- rep(1:2, each = 20)
  x <- matrix(rnorm(2000), 40) + 50 * group
  cautions <- capture_warnings(low <- Isomap(x, k = 5, verbose = FALSE))
  expect_length(cautions, 1)
  expect_match(cautions, "sizes 20, 20.* larger k may")
  expect_lt(DBIndex(low$dim2, group), 0.1)
})

test_that("DBIndex is right for three classes, one column and a class of one", {
  x <- c(-1, 1, 9, 11, 99, 101)
  expect_equal(DBIndex(cbind(x, 0), rep(1:3, each = 2)), 0.14074, tolerance = 1e-4)
  expect_equal(DBIndex(matrix(x), factor(rep(c("a", "b", "c"), each = 2))), 0.14074, tolerance = 1e-4)
  expect_equal(DBIndex(c(-1, 1, 4, 50), c(TRUE, TRUE, FALSE, NA)), 0.25)
})

test_that("what makes RDRToolbox give up has a result", {
  set.seed(1)
  expect_true(all(is.finite(LLE(SwissRoll(400), k = 10))))
  low <- LLE(wide()[c(1:30, 3), ], k = 8)
  expect_equal(low[31, ], low[3, ])
  expect_same_up_to_sign(Isomap(wide(), k = 29, verbose = FALSE)$dim2, cmdscale(dist(wide())))
  expect_identical(generateData(21, 300)$labels, rep(c(1, -1), c(10, 11)))
  expect_warning(d <- generateData(20, 100, diff = 50), "diffgenes exceeds genes, so half")
  expect_identical(sum(colMeans(d[[1]][1:10, ]) > 25), 50L)
})

test_that("set.seed governs what is random", {
  draw <- function(seed) {
    set.seed(seed)
    list(generateData(6, 300), SwissRoll(5), SwissRoll(5))
  }
  expect_identical(draw(1), draw(1))
  expect_false(identical(draw(1)[[1]], draw(2)[[1]]) || identical(draw(1)[[2]], draw(1)[[3]]))
})

test_that("SwissRoll plots when asked, and only then", {
  expect_length(last_points(drawn(SwissRoll(50, Plot = TRUE)))[[1]]$x, 50)
  expect_false("C_plotXY" %in% names(drawn({ plot.new(); SwissRoll(50) })))
})

test_that("plotDR colours the classes and leaves the plot open", {
  x <- wide()
  labels <- rep(letters[1:10], 3)
  expect_output(calls <- drawn({ plotDR(x[, 1:2], labels, main = "Mine"); title(sub = "later") }), "class +colour")
  colours <- last_points(calls)[[5]]
  expect_identical(colours[1:6], c("black", "red", "blue", "green", "yellow", "cyan"))
  expect_length(unique(colours), 10)
  expect_silent(calls <- drawn(plotDR(x[, 1:2], labels, legend = TRUE, text = rownames(x))))
  expect_identical(calls[["C_text"]][[2]], rownames(x))
  expect_warning(calls <- drawn(plotDR(x[, 1:5], col = "red")), "5 dimensions; Isomap")
  expect_equal(last_points(calls)[[1]]$x, unname(Isomap(x[, 1:5], verbose = FALSE)$dim2[, 1]))
  expect_true("C_persp" %in% names(drawn(plotDR(as.data.frame(x[, 1:3])))))
})

test_that("three columns go to rgl where it has a device", {
  before <- options(rgl.useNULL = TRUE)
  on.exit(options(before))
  needs("rgl")
  rgl::open3d()
  on.exit(rgl::close3d(), add = TRUE)
  expect_output(plotDR(wide()[, 1:3], rep(1:2, 15)))
  expect_true("points" %in% rgl::ids3d()$type)
})

test_that("every kind of data argument gives the matrix's result", {
  needs("Matrix")
  x <- wide()
  for (form in list(as.data.frame(x), Matrix::Matrix(x), Matrix::Matrix(x, sparse = TRUE))) expect_equal(LLE(form), LLE(x))
  for (form in containers()) {
    expect_equal(Isomap(form, verbose = FALSE), Isomap(x, verbose = FALSE))
    expect_equal(DBIndex(form, "class"), DBIndex(x, form$class))
    expect_output(expect_warning(drawn(plotDR(form, "class"))), "high")
  }
  expect_error(LLE(containers()$se, assay = "counts"), "identical")
  expect_error(LLE(containers()$se, assay = "tpm"), "^assay must be one of counts, logcounts")
})

test_that("every recorded case of RDRToolbox is reproduced", {
  needs("jsonlite")
  sets <- lapply(c(golub = "golub", cll = "cll", alon = "alon"), function(name) {
    suppressWarnings(readAnnData(shared("data/sets", paste0(name, ".h5ad")), "data.frame"))
  })
  sets$multtest_golub <- suppressWarnings(datasetDR("golub", "data.frame"))
  check <- function(name, data, labels) {
    for (case in jsonlite::read_json(shared("reference", paste0(name, ".json")), TRUE, simplifyDataFrame = FALSE)$rdrtoolbox) {
      low <- if (case[["function"]] == "LLE") LLE(data, 3, case$k) else Isomap(data, 3, case$k, case$mod, verbose = FALSE)$dim3
      expect_same_up_to_sign(low, case$embedding)
      expect_equal(DBIndex(low[, 1:2], labels), case$db_index_dim2, tolerance = 1e-8)
    }
  }
  for (name in names(sets)) check(name, as.matrix(Filter(is.double, sets[[name]])), sets[[name]]$class)
  needs("Biobase")
  golub <- get(load(shared("data/r/Golub_Merge.rda")))
  check("golub", golub, golub$ALL.AML)
  cll <- get(load(shared("data/r/sCLLex.rda")))
  check("cll", cll, cll$Disease)
})

test_that("named labels, groups and splits are matched by name", {
  x <- wide()
  labels <- stats::setNames(rep(c("a", "b"), each = 15), rownames(x))
  x[labels == "b", 1:20] <- x[labels == "b", 1:20] + 30
  split <- stats::setNames(rep(c("train", "train", "test"), 10), rownames(x))
  mixed <- c(seq(1, 30, 2), seq(30, 2, -2))
  right <- DBIndex(x, unname(labels))
  expect_gt(DBIndex(x, unname(labels[mixed])), right)
  for (form in list(labels[mixed], factor(labels[mixed]), c(labels[mixed], extra = "c"))) {
    expect_equal(DBIndex(x, form), right)
  }
  expect_equal(DBIndex(as.data.frame(x), labels[mixed]), right)
  expect_equal(DBIndex(x, c(a = "one", b = "two")[labels]), right)
  expect_error(DBIndex(x, labels[-4]), "no value for 's4'")
  expect_warning(DBIndex(x, stats::setNames(labels, paste0("other", 30:1))), "in the order given")
  chosen <- function(labels, split) selectGenes(x, labels, split = split, progress = FALSE)
  expect_gt(nrow(chosen(labels, split)), 0)
  expect_equal(chosen(labels[mixed], rev(split)), chosen(unname(labels), unname(split)))
  expect_equal(axisGenes(x, PCA(x)[mixed, ]), axisGenes(x, PCA(x)))

  colours <- function(...) {
    capture_output(calls <- drawn(plotDR(x[, 1:2], ...)))
    unname(last_points(calls)[[5]])
  }
  expect_identical(colours(labels[mixed]), rep(c("black", "red"), each = 15))
  expect_identical(colours(labels, col = c(b = "blue", a = "green")), rep(c("green", "blue"), each = 15))
})

test_that("two spellings of a class are one class", {
  x <- wide()
  labels <- rep(c("normal", "tumour"), each = 15)
  typed <- replace(labels, 30, "Tumour ")
  expect_warning(index <- DBIndex(x, typed), "'Tumour ' as 'tumour'")
  expect_equal(index, DBIndex(x, labels))
  expect_warning(capture_output(calls <- drawn(plotDR(x[, 1:2], typed))), "'Tumour ' as 'tumour'")
  expect_identical(last_points(calls)[[5]], rep(c("black", "red"), each = 15))
})
