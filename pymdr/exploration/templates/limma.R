{% from "shared.R" import start, run_in_folders %}
# Tests every gene with limma, on the design and contrasts that pymdr tested. Writes limma.csv.
library(limma)

{{ start() }}
test_genes <- function(folder) {
  values <- read_matrix(folder, "values.csv")
  design <- read_matrix(folder, "design.csv")
  contrasts <- read_matrix(folder, "contrasts.csv")
  stopifnot(identical(colnames(values), rownames(design)), identical(colnames(design), rownames(contrasts)))
{% if has_subjects %}
  subject <- read_matrix(folder, "subjects.csv")[, 1]
{% endif %}
{% if has_lengths %}

  # Counts as they would be if each gene were equally long in all samples (Soneson et al. 2015).
  lengths <- read_matrix(folder, "lengths.csv")
  scaled <- values / lengths * rowMeans(lengths)
  values <- sweep(scaled, 2, colSums(values) / colSums(scaled), "*")
{% endif %}

{% if are_counts %}
  is_tested <- edgeR::filterByExpr(values, design)
  reads <- edgeR::calcNormFactors(edgeR::DGEList(unname(values[is_tested, , drop = FALSE])))
  logs <- voom(reads, design)
{% else %}
  is_tested <- rowSums(!is.na(values)) > 1
  logs <- unname(values[is_tested, , drop = FALSE])
{% endif %}
{% if has_subjects %}
  # The samples of one subject are not independent.
  correlation <- duplicateCorrelation(logs, design, block = subject)$consensus.correlation
{% if are_counts %}
  logs <- voom(reads, design, block = subject, correlation = correlation)
{% endif %}
  fit <- lmFit(logs, design, block = subject, correlation = correlation)
{% else %}
  fit <- lmFit(logs, design)
{% endif %}
  fit <- eBayes(contrasts.fit(fit, contrasts){{ "" if are_counts else ", trend = TRUE" }})

  lapply(colnames(contrasts), function(contrast) {
    genes <- topTable(fit, contrast, number = Inf, sort.by = "none")
    data.frame(gene = rownames(values)[is_tested], contrast = contrast, log2_fold_change = genes$logFC,
               p_value = genes$P.Value, fdr = genes$adj.P.Val)[order(genes$P.Value), ]
  })
}

{{ run_in_folders("all", has_types, has_types) -}}
write.csv(do.call(rbind, tables), file.path(here, "limma.csv"), row.names = FALSE, na = "")
