"""Gene selection and gene lists in R."""

import pymdr
from pymdr._support.options import call
from pymdr.io.r.session import call_r
from pymdr.io.r.values import Borrowed, RValue
from pymdr.r.api import declaration as shared
from pymdr.r.api.declaration import arguments_of, r_function
from pymdr.r.api.inputs import read_data
from pymdr.r.api.values import answer_fields, as_r_result, as_r_table
from pymdr.selection.options import EvaluationOptions, SelectionOptions

# The released order of the first formals.
_FIRST = (
    *(shared.X, "labels", "n_genes", "threshold", "n_components", "components", "coefficient_threshold"),
    *("variance", "C", "standardize", "split"),
)


@r_function(
    "selectGenes",
    "Select genes through principal components",
    "Keeps the genes that load on the principal components that carry the labels, and lists the F-test's beside them.",
    *arguments_of(
        SelectionOptions, (*_FIRST, "n_resamples", shared.ASSAY, "mask_var", "rng", "progress", "groups", "prepare")
    ),
    shared.SAMPLES,
    specification=SelectionOptions,
    value="A container comes back with the gene columns `pca_selected`, `pca_score`, `pca_rank`, `pca_n_passed` and "
    "`pca_frequency` in its `fData` or `rowData`, the F-test's list as `pca_f_selected`, `pca_f_rank` and `pca_f_fdr`, "
    "and the components under `pca_selection` in its metadata; `reportDR` writes its report. For a matrix, a data "
    "frame of those columns. The tests of `gene_sets` are `gene_set_tests`, in that metadata or as an attribute.",
    examples=shared.SIMULATED
    + "genes <- selectGenes(d$data, d$labels, n_genes = 20, n_resamples = 5, progress = FALSE)\n"
    "head(genes[order(genes$pca_rank), ])",
)
def select_genes(x: RValue, assay: str | None, samples: RValue, options: SelectionOptions) -> RValue:
    # Imported here for the start-up time.
    from pymdr.findings import Check
    from pymdr.r.api.annotated import add_sample_table, r_value, working_anndata
    from pymdr.selection.gene_list import read_selection
    from pymdr.store.leak_guard import COLUMNS, F_COLUMNS

    adata = working_anndata(x, assay, "x")
    add_sample_table(adata, samples)
    call(pymdr.tl.select_genes, adata, options)
    columns = adata.var[[f"pca_{column}" for column in COLUMNS + F_COLUMNS]]
    stored = read_selection(adata, "pca")
    for note in stored.notes:
        if note.check != Check.DETAIL and note.words().sentence:
            print(note.words().sentence)  # R shows it as a message
    if not call_r("is_container", x.to_sexp())[0]:
        table = as_r_table(
            columns if columns.index.is_unique else columns.reset_index(names="gene"), "pymdr_genes", "pymdr_result"
        )
        if len(stored.gene_set_tests):
            table.attrs["gene_set_tests"] = as_r_table(stored.gene_set_tests)
        return table
    entry = adata.uns["pca_selection"]
    entry["input"]["assay"] = read_data(x, assay, "x").assay
    annotated = call_r("set_columns", x.to_sexp(), "var", as_r_table(columns.reset_index(drop=True)).to_sexp())
    return Borrowed(call_r("set_notes", annotated, r_value({"pca_selection": entry}).to_sexp()))


@r_function(
    "evaluateSelection",
    "How well do selected genes classify?",
    "A lattice network, two support vector machines and an extreme learning machine classify test samples on the first "
    "principal components of all genes, of the selected genes, and of as many chosen by the F-test. Scaling, selection "
    "and PCA are fitted on training samples alone.",
    *arguments_of(
        EvaluationOptions,
        (*_FIRST, "dims", "n_splits", "train_size", "groups", shared.ASSAY, "mask_var", "rng", "n_jobs", "progress"),
    ),
    shared.SAMPLES,
    specification=EvaluationOptions,
    value="A list with `print` and `summary` methods: `verdict`; `p_value`, for whether the classes differ at all; and "
    "the data frames `summary` and `scores`. Pass it to `reportDR` as `evaluation` to have it in the report.",
    examples=shared.SIMULATED + "evaluateSelection(d$data, d$labels, dims = 3, n_splits = 2, progress = FALSE)",
)
def evaluate_selection(x: RValue, assay: str | None, samples: RValue, options: EvaluationOptions) -> RValue:
    # Imported here for the start-up time.
    from pymdr.r.api.annotated import add_sample_table, working_anndata

    adata = working_anndata(x, assay, "x")
    add_sample_table(adata, samples)
    result = call(pymdr.tl.evaluate_selection, adata, options)
    content = {
        **answer_fields(result),
        "p_value": result.p_value,
        **result.tables(),
        "stored": adata.uns["selection_evaluation"],
    }
    return as_r_result(content, "pymdr_evaluation")
