# ExpressionSet. Its notes are the metadata; its other slots get entries of their own in uns.

MIAME_SLOTS <- c("name", "lab", "contact", "title", "abstract", "url", "pubMedIds",
                 "samples", "hybridizations", "normControls", "preprocessing")

descriptions_of <- function(annotated) {
  table <- Biobase::varMetadata(annotated)
  if (nrow(table) && !all(is.na(table))) table
}

eset_parts <- function(x) {
  parts <- list(layout = list(class = "ExpressionSet"))
  parts <- with_annotation(parts, "obs", Biobase::pData(x), "pData")
  parts <- with_annotation(parts, "var", Biobase::fData(x), "fData")
  experiment <- Map(function(name) methods::slot(Biobase::experimentData(x), name), MIAME_SLOTS)
  protocol <- Biobase::protocolData(x)
  parts$uns <- c(Biobase::notes(x), drop_empty(list(
    experimentData = Filter(function(value) length(value) && !identical(value, ""), experiment),
    annotation = Biobase::annotation(x),
    varMetadata = descriptions_of(Biobase::phenoData(x)),
    fvarMetadata = descriptions_of(Biobase::featureData(x)),
    protocolData = Biobase::pData(protocol),
    protocolMetadata = descriptions_of(protocol)
  )))
  if (Biobase::storageMode(x) != "lockedEnvironment") parts$layout$storage <- Biobase::storageMode(x)
  parts
}

annotated_frame <- function(table, row_names, descriptions, labels) {
  names(table) <- unique_names(names(table), "column names")
  table <- as_table(as.list(table), nrow(table), row_names)
  descriptions <- descriptions %||% data.frame(labelDescription = character())
  descriptions <- descriptions[match(names(table), rownames(descriptions)), , drop = FALSE]
  rownames(descriptions) <- names(table)
  Biobase::AnnotatedDataFrame(table, descriptions, dimLabels = labels)
}

build_eset <- function(parts) {
  need("Biobase")
  if (is.null(parts[["X"]])) stop("The data have no X, and an ExpressionSet needs one. Ask for a SummarizedExperiment.")
  parts$obs_names <- unique_names(parts$obs_names, "sample names") %||% as.character(seq_len(nrow(parts$obs)))
  parts$var_names <- unique_names(parts$var_names, "gene names") %||% as.character(seq_len(nrow(parts$var)))
  parts$layout$bare_assays <- NULL
  if (!is.null(parts$layers[["exprs"]])) {
    lose("the layer exprs", "now exprs_, as X is exprs")
    names(parts$layers)[names(parts$layers) == "exprs"] <- "exprs_"
  }
  uns <- parts$uns
  claim <- function(name, fits) {
    value <- uns[[name]]
    if (is.null(value) || !fits(value)) return(NULL)
    uns[[name]] <<- NULL
    value
  }
  is_description <- function(value) is.data.frame(value) && "labelDescription" %in% names(value)
  rows_of <- function(table) surviving_rows(rownames(table), nrow(table), parts)
  protocol <- claim("protocolData", function(value) is.data.frame(value) && length(rows_of(value)))
  protocol <- if (is.null(protocol)) as_table(list(), nrow(parts$obs)) else protocol[rows_of(protocol), , drop = FALSE]
  samples <- c("sampleNames", "sampleColumns")
  slots <- list(
    assayData = do.call(Biobase::assayDataNew, c(
      list(storage.mode = parts$layout$storage %||% "lockedEnvironment"), lapply(named_assays(parts, "exprs"), as.matrix)
    )),
    phenoData = annotated_frame(join_annotation(parts$obs, parts$obsm, parts$layout$obs_order), parts$obs_names,
                                claim("varMetadata", is_description), samples),
    featureData = annotated_frame(join_annotation(parts$var, parts$varm, parts$layout$var_order), parts$var_names,
                                  claim("fvarMetadata", is_description), c("featureNames", "featureColumns")),
    protocolData = annotated_frame(protocol, parts$obs_names, claim("protocolMetadata", is_description), samples),
    annotation = claim("annotation", is.character) %||% character()
  )
  experiment <- claim("experimentData", function(value) is.list(value) && all(names(value) %in% MIAME_SLOTS))
  slots$experimentData <- do.call(Biobase::MIAME, c(experiment, list(other = if (length(uns)) uns else list())))
  do.call(Biobase::ExpressionSet, slots)
}
