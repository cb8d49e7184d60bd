"""Gene selection and gene lists in R."""

import json
from typing import Any

import pymdr
from pymdr.io.r.session import call_r
from pymdr.io.r.values import Borrowed, RValue
from pymdr.r.api import declaration as shared
from pymdr.r.api.benchmarks import GROUPS
from pymdr.r.api.declaration import Argument, r_function
from pymdr.r.api.inputs import read_data
from pymdr.r.api.values import as_r_result, as_r_table

_SELECTOR = (
    Argument("n_genes", "Length of the gene list. By default as many as pass an F-test, from 10 to 200.", "NULL"),
    Argument(
        "threshold",
        "Absolute loading that a gene must exceed in every kept component. This or any of the next five arguments asks "
        "for the rule of Ocampo et al. (2014), which otherwise takes the median loading.",
        "NULL",
    ),
    Argument("n_components", "Components to keep, those with the largest coefficients; otherwise 3.", "NULL"),
    Argument("components", "Instead, keep these components.", "NULL"),
    Argument("coefficient_threshold", "Instead, keep the components with a larger coefficient than this.", "NULL"),
    Argument("variance", "Share of the variance that the logistic regression sees; otherwise 0.9.", "NULL"),
    Argument("C", "Inverse strength of the regression's penalty; otherwise 1.", "NULL"),
    Argument("standardize", "Standardise the genes before the PCA.", "TRUE"),
    Argument(
        "split",
        '`"train"` or `"test"` for each sample, given like `labels`, instead of random splits.',
        "NULL",
        is_object=True,
    ),
)
_PREPARE = Argument(
    "prepare", "Put counts and raw intensities on a log scale first, on a copy. The paper's rule never does.", "TRUE"
)


@r_function(
    "selectGenes",
    "Select genes through principal components",
    "Keeps the genes that load on the principal components that carry the labels, and lists the F-test's beside them.",
    shared.X,
    shared.LABELS,
    *_SELECTOR,
    Argument("n_resamples", "How often to repeat the selection on four fifths of the samples.", "50"),
    shared.ASSAY,
    shared.MASK_VAR,
    shared.RNG,
    shared.PROGRESS,
    GROUPS,
    _PREPARE,
    value="A container comes back with the gene columns `pca_selected`, `pca_score`, `pca_rank`, `pca_n_passed` and "
    "`pca_frequency` in its `fData` or `rowData`, the F-test's list as `pca_f_selected`, `pca_f_rank` and `pca_f_fdr`, "
    "and the components under `pca_selection` in its metadata; `reportDR` writes its report. For a matrix, a data "
    "frame of those columns.",
    examples=shared.SIMULATED
    + "genes <- selectGenes(d$data, d$labels, n_genes = 20, n_resamples = 5, progress = FALSE)\n"
    "head(genes[order(genes$pca_rank), ])",
)
def select_genes(x: RValue, labels: RValue, split: RValue, groups: RValue, assay: Any, **options: Any) -> RValue:
    from pymdr.r.api.annotated import python_value, r_value, working_anndata
    from pymdr.store.selections import COLUMNS, F_COLUMNS

    adata = working_anndata(x, assay, "x")
    pymdr.tl.select_genes(
        adata, python_value(labels), split=python_value(split), groups=python_value(groups), **options
    )
    columns = adata.var[[f"pca_{column}" for column in COLUMNS + F_COLUMNS]]
    about = json.loads(adata.uns["pca_selection"]["about"])
    for line in about["preparation"] + about["notes"]:
        print(line)  # R shows it as a message
    if not call_r("is_container", x.to_sexp())[0]:
        return as_r_table(columns if columns.index.is_unique else columns.reset_index(names="gene"))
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
    shared.X,
    shared.LABELS,
    *_SELECTOR,
    Argument("dims", "Numbers of components to classify on.", "c(3, 5, 7, 15)"),
    Argument("n_splits", "Random splits or, with `split`, repeats of the classifiers' tuning.", "20"),
    Argument("train_size", "Training samples from each class; two thirds by default.", "NULL"),
    GROUPS,
    shared.ASSAY,
    shared.MASK_VAR,
    shared.RNG,
    shared.N_JOBS,
    shared.PROGRESS,
    _PREPARE,
    Argument("balanced", "Give every class the same weight in the classifiers. `FALSE` is the paper's way.", "TRUE"),
    value="A list with `print` and `summary` methods: `verdict`; `p_value`, for whether the classes differ at all; and "
    "the data frames `summary` and `scores`. Pass it to `reportDR` as `evaluation` to have it in the report.",
    examples=shared.SIMULATED + "evaluateSelection(d$data, d$labels, dims = 3, n_splits = 2, progress = FALSE)",
)
def evaluate_selection(x: RValue, labels: RValue, split: RValue, groups: RValue, assay: Any, **options: Any) -> RValue:
    from pymdr.r.api.annotated import python_value, working_anndata

    columns = {"labels": python_value(labels), "split": python_value(split), "groups": python_value(groups)}
    adata = working_anndata(x, assay, "x")
    result = pymdr.tl.evaluate_selection(adata, **columns, **options)
    content = {
        "verdict": result.verdict(),
        "p_value": result.p_value,
        "summary": result.summary(),
        "scores": result.scores,
        "stored": adata.uns["selection_evaluation"],
    }
    return as_r_result(content, "pymdr_evaluation")
