# Reading from each class of container. All have genes in rows.

# edgeR's and limma's objects are lists, and are read without their packages.
LIST_CLASSES <- c(DGEList = "DGEList", EList = "EList", EListRaw = "EList")

container_class <- function(x) {
  if (!isS4(x)) return("")
  if (class(x)[1] %in% names(LIST_CLASSES)) return(LIST_CLASSES[[class(x)[1]]])
  Find(function(name) is_a(x, name), c("ExpressionSet", "SummarizedExperiment", "Seurat")) %||% ""
}

is_container <- function(x) container_class(x) != ""

is_single_cell <- function(x) container_class(x) == "SummarizedExperiment" && is_a(x, "SingleCellExperiment")

bare_list <- function(x) asS4(unclass(x), FALSE)

table_slot <- function(x, axis) {
  if (axis == "var") "genes" else if (container_class(x) == "DGEList") "samples" else "targets"
}

# edgeR's offsets, as from tximport, are the logarithms of what DESeq2 calls normalization factors.
offset_assay <- function(offset) if (length(dim(offset)) == 2) list(normalizationFactors = exp(as.matrix(offset)))

# These classes take nothing else as their counts, however fractional those are.
holds_counts <- function(x, assay) is_tximport(x) || (identical(assay, "counts") && class(x)[1] %in% c("DESeqDataSet", "DGEList"))

own_design <- function(x) if (is_a(x, "DESeqDataSet") && inherits(x@design, "formula")) deparse1(x@design)

assay_list <- function(x) {
  assays <- switch(container_class(x),
    ExpressionSet = as.list(Biobase::assayData(x)),
    SummarizedExperiment = as.list(SummarizedExperiment::assays(x, withDimnames = FALSE)),
    DGEList = c(bare_list(x)["counts"], offset_assay(bare_list(x)[["offset"]])),
    EList = c(list(exprs = bare_list(x)[["E"]]), bare_list(x)[["other"]]),
    Seurat = seurat_assays(x)
  )
  names(assays) <- usable_names(assays, "assay")
  assays
}

container_dimnames <- function(x) {
  if (container_class(x) %in% LIST_CLASSES) return(dimnames(assay_list(x)[[1]]))
  dimnames(if (container_class(x) == "Seurat") seurat_assay(x) else x)
}

get_annotation <- function(x, axis) {
  switch(container_class(x),
    ExpressionSet = if (axis == "obs") Biobase::pData(x) else Biobase::fData(x),
    SummarizedExperiment = if (axis == "obs") SummarizedExperiment::colData(x) else SummarizedExperiment::rowData(x),
    Seurat = if (axis == "obs") seurat_cells(x) else seurat_assay(x)[[]],
    {
      table <- bare_list(x)[[table_slot(x, axis)]]
      n_rows <- dim(assay_list(x)[[1]])[if (axis == "obs") 2 else 1]
      if (is.null(table)) as_table(list(), n_rows) else as.data.frame(table)
    }
  )
}

get_notes <- function(x) {
  switch(container_class(x),
    ExpressionSet = Biobase::notes(x),
    SummarizedExperiment = S4Vectors::metadata(x),
    Seurat = x@misc,
    bare_list(x)[["metadata"]] %||% list()
  )
}

# The embeddings of a class that has a place for them.
reduced_dims <- function(x) {
  if (is_single_cell(x)) return(as.list(SingleCellExperiment::reducedDims(x)))
  if (container_class(x) == "Seurat") seurat_reductions(x)
}

# A container that pymdr only reads becomes what a SingleCellExperiment would.
annotated_parts <- function(x) {
  parts <- list(layout = list(class = "SingleCellExperiment"), uns = get_notes(x))
  parts <- with_annotation(parts, "obs", get_annotation(x, "obs"), "samples")
  parts <- with_annotation(parts, "var", get_annotation(x, "var"), "genes")
  parts$obsm <- c(parts$obsm, plain_aligned(as.list(reduced_dims(x)), "reductions"))
  if (container_class(x) == "Seurat") {
    for (name in setdiff(names(x@assays), x@active.assay)) lose(paste("the assay", name), "not the default assay")
  }
  parts
}
