"""The benchmark in R."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import pymdr
from pymdr._support.checks import as_list
from pymdr._support.options import call
from pymdr.benchmark.options import PICTURE_DIMS, BenchmarkOptions
from pymdr.files import require_writable
from pymdr.io.r.values import RValue, Simple
from pymdr.r.api import declaration as shared
from pymdr.r.api.declaration import Argument, arguments_of, r_function
from pymdr.r.api.reducers import as_argument
from pymdr.r.api.values import answer_fields, as_r_result, file_name, with_dim_as_text
from pymdr.reducers import all_parameters

if TYPE_CHECKING:
    from anndata import AnnData

    from pymdr.benchmark.result import Result


REPORT = Argument("report", "Also write the HTML report to this file.", "NULL")
GRID = {
    name: replace(
        as_argument(parameter), default="NULL", help=f"Values to try in place of the default. {parameter.help}"
    )
    for name, parameter in all_parameters().items()
}
_EARLY_GRID = ("sigma", "n_neighbors", "t", "alpha", "allow_shrink")  # others go last: R's callers pass by position
_ORDER: tuple[str | Argument, ...] = (
    *("labels", "methods", "dims", "n_splits", "protocol", "groups"),
    *(GRID[name] for name in _EARLY_GRID),
    *("select", "embeddings", "n_permutations", "max_samples", "metric", shared.ASSAY, "use_rep", "mask_var", REPORT),
    *("rng", "n_jobs", "scheduler", "checkpoint", "progress"),
)


def checked_report(report: Simple) -> str | None:
    if report is None:
        return None
    path = file_name(report, "report")
    require_writable(path)
    return path


def benchmark_input(
    x: RValue, assay: Simple, options: BenchmarkOptions, grid: Mapping[str, Simple]
) -> tuple["AnnData", BenchmarkOptions]:
    """The data, and the options with the grid, of which R has an argument for each parameter."""
    from pymdr.r.api.annotated import input_anndata, stored_embedding  # here for the start-up time

    use_rep = options.use_rep
    if use_rep is None and options.n_pcs:  # by runDR or Seurat, or else by scater
        use_rep = next((key for key in ("pca", "PCA") if stored_embedding(x, key) is not None), None)
    given = {name: values for name, values in grid.items() if values is not None}
    return input_anndata(x, assay, use_rep, as_list(options.embeddings)), replace(options, grid=given, use_rep=use_rep)


def _benchmark_value(result: "Result", stored: Mapping[str, object]) -> RValue:
    content = {
        **answer_fields(result),
        **({"p_value": result.p_value} if hasattr(result, "p_value") else {}),
        **{name: with_dim_as_text(table) for name, table in result.tables().items()},
        "pictures": {f"{picture.method}_{picture.dim}d": picture.embedding for picture in result.pictures},
        "stored": stored,
    }
    if result.recommended is not None and result.recommended[1] in PICTURE_DIMS:
        content["recommended"] = "{}_{}d".format(*result.recommended)
    return as_r_result(content, "pymdr_benchmark")


@r_function(
    "benchmarkDR",
    "Which picture separates the classes?",
    "Embeds the samples by each method, chooses its parameters on training samples, and classifies test samples "
    "in the picture with a support vector machine (Bartenhagen et al. 2010). A continuous label is predicted by "
    "regression instead.",
    shared.X,
    *arguments_of(BenchmarkOptions, _ORDER),
    *(argument for name, argument in GRID.items() if name not in _EARLY_GRID),
    shared.SAMPLES,
    specification=BenchmarkOptions,
    value="A list of class `pymdr_benchmark`, with `print`, `summary` and `plot` methods: `verdict`, the answer in "
    "words; with labels, `p_value`, for whether the classes differ at all; "
    "the data frames `findings`, `summary`, `scores`, `davies_bouldin`, `axis_genes`, `samples`, `flags` and "
    "`failures`; `recommended`, the name of the picture to use, and its `misplaced` samples; "
    "with classes its `confusion` table "
    "and the samples that are nearly always `missed`; with a continuous label its `predicted` values; "
    "and `pictures`, a list of matrices.",
    examples=shared.SIMULATED
    + 'result <- benchmarkDR(d$data, d$labels, c("pca", "lle"), n_splits = 5, n_jobs = 1, progress = FALSE)\n'
    "result\nplot(result)",
)
def benchmark_dr(
    x: RValue, samples: RValue, assay: Simple, report: Simple, options: BenchmarkOptions, **grid: Simple
) -> RValue:
    from pymdr.r.api.annotated import add_sample_table  # here for the start-up time

    path = checked_report(report)
    adata, options = benchmark_input(x, assay, options, grid)
    add_sample_table(adata, samples)
    result = call(pymdr.tl.benchmark, adata, options)
    if path is not None:
        result.report(path)
    return _benchmark_value(result, adata.uns["benchmark"])
