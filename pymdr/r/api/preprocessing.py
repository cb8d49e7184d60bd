"""Preprocessing in R."""

import numpy as np

import pymdr
from pymdr._support.options import make
from pymdr.io.r.session import call_r
from pymdr.io.r.values import Borrowed, RValue
from pymdr.pp.options import PreprocessingOptions
from pymdr.r.api import declaration as shared
from pymdr.r.api.declaration import Argument, arguments_of, given_options, r_function
from pymdr.r.api.inputs import read_data

_LIKE = Argument(
    "like", "Instead, repeat this container's steps with its means, deviations and medians.", "NULL", is_object=True
)
_RELEASED_ORDER = (
    shared.X,
    "drop_incomplete_genes",
    "impute",
    "normalize_library_size",
    "log",
    "floor",
    "most_variable_genes",
    "standardize",
    _LIKE,
    shared.ASSAY,
    "log_cpm",
    "force_log",
)


@r_function(
    "preprocessDR",
    "Preprocess expression values",
    "Applies the steps asked for, in the order of the arguments; `log_cpm` takes the place of "
    "`normalize_library_size` and `log`. Reports leave values that a step has touched as they are.",
    *arguments_of(PreprocessingOptions, _RELEASED_ORDER),
    value="A matrix for a matrix or data frame. A container gets the result as the assay that pymdr uses by default "
    "(`exprs`, `X` or `logcounts`); an assay of that name is kept with the suffix `_before`.",
    examples=shared.SIMULATED + "dim(preprocessDR(d$data, most_variable_genes = 100, standardize = TRUE))",
)
def preprocess_dr(x: RValue, like: RValue, assay: str | None, **values: object) -> RValue:
    # Imported here for the start-up time: they load anndata, which the functions on matrices do without.
    from pymdr.pp.recipe import apply_steps
    from pymdr.r.api.annotated import HISTORY_KEY, PREPROCESSED_ASSAY, r_value, working_anndata
    from pymdr.store.logarithms import SCANPY_KEY

    steps = make(PreprocessingOptions, given_options(values, PreprocessingOptions))
    adata = working_anndata(x, assay, "x")
    adata.var["pymdr_position"] = np.arange(1, adata.n_vars + 1)
    if like.type != "NULL":
        call_r("require_container", like.to_sexp(), "like")
        pymdr.pp.like(adata, working_anndata(like, None, "like"))
    apply_steps(adata, steps)
    is_container = call_r("is_container", x.to_sexp())[0]
    default_assay = read_data(x, None, "x").assay
    name = default_assay if default_assay in ("X", "exprs") else "logcounts"
    kept = RValue("integer", adata.var["pymdr_position"])
    result = call_r("set_values", x.to_sexp(), r_value(adata.X).to_sexp(), kept.to_sexp(), name)
    if is_container and HISTORY_KEY in adata.uns:
        history = {HISTORY_KEY: {**adata.uns[HISTORY_KEY], PREPROCESSED_ASSAY: name}}
        if SCANPY_KEY in adata.uns:  # for scanpy, should the container be written to h5ad
            history[SCANPY_KEY] = adata.uns[SCANPY_KEY]
        result = call_r("set_notes", result, r_value(history).to_sexp())
    return Borrowed(result)
