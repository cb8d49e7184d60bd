"""Preprocessing in R."""

from dataclasses import replace
from typing import TYPE_CHECKING, cast

import numpy as np

import pymdr
from pymdr._support.options import call, make
from pymdr.io.r.session import call_r, true_in_r
from pymdr.io.r.values import Borrowed, RValue, ask_r
from pymdr.pp.options import PreprocessingOptions, PseudobulkOptions
from pymdr.r import from_anndata
from pymdr.r.api import declaration as shared
from pymdr.r.api.declaration import Argument, arguments_of, given_options, r_function
from pymdr.r.api.inputs import read_data

if TYPE_CHECKING:
    from anndata import AnnData
    from pandas import DataFrame

    from pymdr._support.shared_options import SampleValues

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
_FORMALS = [
    replace(formal, is_object=True) if formal.name in ("remove_batch", "keep") else formal
    for formal in arguments_of(PreprocessingOptions, _RELEASED_ORDER)
]


@r_function(
    "preprocessDR",
    "Preprocess expression values",
    "Applies the steps asked for, in the order of the arguments; `log_cpm` takes the place of "
    "`normalize_library_size` and `log`, and `remove_batch` comes right after them. "
    "`prepare` chooses the steps that suit the values, as the reports do.",
    *_FORMALS,
    value="A matrix for a matrix or data frame. A container gets the result as the assay that pymdr uses by default "
    "(`exprs`, `X` or `logcounts`); an assay of that name is kept with the suffix `_before`. After `like` or "
    "`remove_batch`, a matrix carries the record of its steps in the attribute `pymdr`, which `[` drops. "
    "A DGEList comes back as an EList, and a Seurat object with a new default assay, `prepared`.",
    examples=shared.SIMULATED + "dim(preprocessDR(d$data, most_variable_genes = 100, standardize = TRUE))",
    returns_the_data=True,
)
def preprocess_dr(
    x: RValue, like: RValue, assay: str | None, remove_batch: RValue, keep: RValue, **values: object
) -> RValue:
    # Imported here for the start-up time: they load anndata, which the functions on matrices do without.
    from pymdr.pp.recipe import apply_steps
    from pymdr.r.api.annotated import PREPROCESSED_ASSAY, r_value, working_anndata
    from pymdr.store.batches import KEY as CORRECTIONS_KEY
    from pymdr.store.history import HISTORY_KEY, SCANPY_KEY, recorded_libraries, value_steps

    adata = working_anndata(x, assay, "x")
    columns = {"remove_batch": _as_columns(adata, remove_batch, "batch"), "keep": _as_columns(adata, keep, "keep")}
    steps = make(PreprocessingOptions, {**given_options(values, PreprocessingOptions), **columns})
    adata.var["pymdr_position"] = np.arange(1, adata.n_vars + 1)
    if like.type != "NULL":
        call_r("require_container", like, "like")
        pymdr.pp.like(adata, working_anndata(like, None, "like"))
    said = apply_steps(adata, steps)
    if steps.prepare_values:
        print(*said, sep="\n")  # R shows them as messages
    default_assay = read_data(x, None, "x").assay
    name = default_assay if default_assay in ("X", "exprs") else "logcounts"
    result = ask_r("set_values", x, r_value(adata.X), RValue("integer", adata.var["pymdr_position"]), name)

    # scanpy needs its entry, should a container be written to h5ad.
    notes = {key: adata.uns[key] for key in (HISTORY_KEY, SCANPY_KEY, CORRECTIONS_KEY) if key in adata.uns}
    # A matrix stays plain unless a later call needs them.
    are_counts_of_some_genes = not value_steps(adata, None) and recorded_libraries(adata, None)
    if true_in_r("is_container", x):
        if HISTORY_KEY in notes:
            notes[HISTORY_KEY] = {**notes[HISTORY_KEY], PREPROCESSED_ASSAY: read_data(result, None, "x").assay}
    elif like.type == "NULL" and CORRECTIONS_KEY not in notes and not are_counts_of_some_genes:
        return result
    return ask_r("set_notes", result, r_value(notes)) if notes else result


@r_function(
    "pseudobulkDR",
    "Pool cells, or merge technical replicates",
    "Sums the counts, or averages other values, of each sample, or of each cell type in each sample.",
    shared.X,
    *arguments_of(PseudobulkOptions),
    Argument("assay", "The assay to pool. By default `counts`, if there is one.", "NULL"),
    shared.SAMPLES,
    specification=PseudobulkOptions,
    value="A SummarizedExperiment with the sample columns that are constant within every pool, and `n_cells`.",
    examples="""if (requireNamespace("SummarizedExperiment", quietly = TRUE)) {
  runs <- matrix(rpois(400, 20), 4)
  pseudobulkDR(runs, "mouse", samples = data.frame(mouse = c("a", "a", "b", "b")))
}""",
)
def pseudobulk_dr(x: RValue, assay: str | None, samples: RValue, options: PseudobulkOptions) -> RValue:
    # Imported here for the start-up time, as above.
    from pymdr.io.r.containers import LAYOUT_KEY
    from pymdr.r.api.annotated import add_sample_table, working_anndata

    if assay is None and true_in_r("has_assay", x, "counts"):
        assay = "counts"
    adata = working_anndata(x, assay, "x")
    add_sample_table(adata, samples)
    pooled = call(pymdr.pp.pseudobulk, adata, options)
    pooled.uns[LAYOUT_KEY] = {"main": read_data(x, assay, "x").assay or "X"}
    return Borrowed(from_anndata(pooled, "SummarizedExperiment"))


def _as_columns(adata: "AnnData", given: RValue, role: str) -> list[str] | None:
    """The names of the sample columns that an argument names, or whose values it gives; those are added to `adata`."""
    # Imported here for the start-up time, as above.
    from pymdr.r.api.annotated import python_value
    from pymdr.store.columns import sample_columns

    if given.type == "NULL":
        return None
    value = given.simple() if given.type == "character" else python_value(given)
    if "data.frame" in given.attr("class"):  # its rows are in the samples' order already
        value = cast("DataFrame", value).reset_index(drop=True)
    columns = sample_columns(adata, cast("SampleValues", value), role)
    names = []
    for column in columns:
        name = str(column.name)
        while name in adata.obs and not adata.obs[name].equals(column):
            name += " (given)"
        adata.obs[name] = column.array
        names.append(name)
    return names
