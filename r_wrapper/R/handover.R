# The model that was tested, as an object of DESeq2, edgeR or limma.

.handover <- function(arguments) {
  call <- quote(handoverDR())
  data <- if (inherits(arguments$x, "pymdr_exploration")) attr(arguments$x, "data") else arguments$x
  wanted <- arguments[["as"]]
  if (!is.null(wanted) && !isTRUE(wanted %in% c("DESeqDataSet", "DGEList", "EList"))) {
    .fail('as must be "DESeqDataSet", "DGEList" or "EList".', call)
  }
  objects <- lapply(.call_python("handoverDR", arguments), .as_fitting_object, wanted, data, call)
  if (nzchar(names(objects)[1])) objects else objects[[1]]
}

.as_fitting_object <- function(found, wanted, data, call) {
  if (is.null(wanted)) wanted <- .fitting_class(found, data)
  package <- c(DESeqDataSet = "DESeq2", DGEList = "edgeR", EList = "limma")[[wanted]]
  if (!requireNamespace(package, quietly = TRUE)) .fail(paste0("A ", wanted, " needs the package ", package, "."), call)
  if (wanted != "EList" && !found$are_counts) .fail(paste0("A ", wanted, " needs counts; take an EList."), call)
  if (wanted == "DESeqDataSet" && is.null(found$independent)) {
    .fail(paste("The contrasts lie both within and between subjects, which one DESeqDataSet cannot hold.",
                'Take as = "EList", or run deseq2.R in the folder.'), call)
  }
  switch(wanted,
    DESeqDataSet = .as_deseq(found$independent),
    DGEList = .as_dgelist(if (is.null(found$independent)) found$whole else found$independent),
    EList = .as_elist(found$whole, found$are_counts)
  )
}

.fitting_class <- function(found, data) {
  if (!found$are_counts || is.null(found$independent)) return("EList")
  if (inherits(data, "DGEList") || !requireNamespace("DESeq2", quietly = TRUE)) "DGEList" else "DESeqDataSet"
}

.as_deseq <- function(model) {
  counts <- round(model$values)
  storage.mode(counts) <- "integer"
  colnames(model$design) <- rownames(model$contrasts) <- make.names(colnames(model$design), unique = TRUE)
  dds <- DESeq2::DESeqDataSetFromMatrix(counts, model$samples, model$design)
  if (!is.null(model$lengths)) SummarizedExperiment::assay(dds, "avgTxLength", withDimnames = FALSE) <- model$lengths
  S4Vectors::metadata(dds)$contrasts <- model$contrasts
  dds
}

.as_dgelist <- function(model) {
  counts <- model$values
  if (!is.null(model$lengths)) { # as if each gene were equally long in all samples
    scaled <- counts / model$lengths * rowMeans(model$lengths)
    counts <- sweep(scaled, 2, colSums(counts) / colSums(scaled), "*")
  }
  reads <- edgeR::DGEList(counts[edgeR::filterByExpr(counts, model$design), , drop = FALSE])
  reads$samples <- cbind(reads$samples[setdiff(names(reads$samples), names(model$samples))], model$samples)
  reads <- edgeR::calcNormFactors(reads)
  for (name in c("design", "contrasts", "block")) reads[[name]] <- model[[name]]
  reads
}

.as_elist <- function(model, are_counts) {
  logs <- if (are_counts) {
    limma::voom(.as_dgelist(model), model$design)
  } else {
    methods::new(methods::getClass("EList", where = asNamespace("limma")), list(E = model$values))
  }
  logs$targets <- model$samples
  for (name in c("design", "contrasts", "block")) logs[[name]] <- model[[name]]
  if (!is.null(model$block)) {
    logs$correlation <- limma::duplicateCorrelation(logs, model$design, block = model$block)$consensus.correlation
  }
  logs
}
