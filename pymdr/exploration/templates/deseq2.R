{% from "shared.R" import start, run_in_folders %}
# Tests every gene with DESeq2, on the design and contrasts that pymdr tested. Writes deseq2.csv.
suppressPackageStartupMessages(library(DESeq2))

{{ start() }}
test_genes <- function(folder) {
  counts <- read_matrix(folder, "values.csv")
  design <- read_matrix(folder, "design.csv")
  contrasts <- read_matrix(folder, "contrasts.csv")
  stopifnot(identical(colnames(counts), rownames(design)), identical(colnames(design), rownames(contrasts)))

  colnames(design) <- c("Intercept", paste0("x", seq_len(ncol(design) - 1))) # DESeq2 wants plain names
  dds <- DESeqDataSetFromMatrix(round(unname(counts)), data.frame(row = seq_len(nrow(design))), design)
{% if has_lengths %}
  assay(dds, "avgTxLength", withDimnames = FALSE) <- read_matrix(folder, "lengths.csv")
{% endif %}
  dds <- DESeq(dds, sfType = if (any(rowSums(counts < 0.5) == 0)) "ratio" else "poscounts")

  lapply(colnames(contrasts), function(contrast) {
    genes <- results(dds, contrast = unname(contrasts[, contrast]))
    data.frame(gene = rownames(counts), contrast = contrast, log2_fold_change = genes$log2FoldChange,
               p_value = genes$pvalue, fdr = genes$padj)[order(genes$pvalue), ]
  })
}

{% if has_parts %}
# DESeq2 takes all samples as independent; README.txt says how each part allows for the subjects.
{% endif %}
{{ run_in_folders("independent" if has_parts else "all", has_types or has_parts, has_types) -}}
write.csv(do.call(rbind, tables), file.path(here, "deseq2.csv"), row.names = FALSE, na = "")
