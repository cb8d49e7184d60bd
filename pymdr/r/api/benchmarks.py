"""The benchmark in R."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import pymdr
from pymdr._support.checks import as_list
from pymdr._support.options import call
from pymdr.benchmark.options import BenchmarkOptions
from pymdr.benchmark.settings import PICTURE_DIMS
from pymdr.files import require_writable
from pymdr.io.r.values import RValue, Simple, text
from pymdr.r.api import declaration as shared
from pymdr.r.api.declaration import Argument, arguments_of, r_function
from pymdr.r.api.reducers import as_argument
from pymdr.r.api.values import as_r_result, file_name
from pymdr.reducers import all_parameters

if TYPE_CHECKING:
    from anndata import AnnData

    from pymdr.report.benchmark.results import Result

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


def _details(result: "Result") -> dict[str, object]:
    from pymdr.report.benchmark.results import BenchmarkResult, RegressionResult  # here for the start-up time

    details: dict[str, object] = {"flags": result.flags}
    if isinstance(result, BenchmarkResult | RegressionResult):
        names = result.samples["name"].to_numpy()[result.predictions["sample"]]
        details["predictions"] = result.predictions.assign(sample=names).astype({"dim": str})
    if result.recommended is None:
        return details
    method, dim = result.recommended
    if isinstance(dim, int) and dim in PICTURE_DIMS:
        details |= {"recommended": f"{method}_{dim}d", "misplaced": result.misplaced().reset_index(drop=True)}
    if isinstance(result, BenchmarkResult):
        details |= {"confusion": result.confusion(), "missed": result.missed().reset_index(drop=True)}
    elif isinstance(result, RegressionResult):
        details["predicted"] = result.predicted().reset_index(drop=True)
    return details


def _benchmark_value(result: "Result", stored: Mapping[str, object]) -> RValue:
    content = {
        "verdict": result.verdict(),
        **({"p_value": result.p_value} if hasattr(result, "p_value") else {}),
        "summary": result.summary().astype({"dim": str}),
        **{name: table for name, table in stored.items() if hasattr(table, "columns")},
        **_details(result),
        "pictures": {f"{picture.method}_{picture.dim}d": picture.embedding for picture in result.pictures},
        "stored": stored,
    }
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
    specification=BenchmarkOptions,
    value="A list of class `pymdr_benchmark`, with `print`, `summary` and `plot` methods: `verdict`, the answer in "
    "words; with labels, `p_value`, for whether the classes differ at all; "
    "the data frames `summary`, `scores`, `davies_bouldin`, `axis_genes`, `samples`, `flags` and `failures`; "
    "`recommended`, the name of the picture to use, and its `misplaced` samples; with classes its `confusion` table "
    "and the samples that are nearly always `missed`; with a continuous label its `predicted` values; "
    "and `pictures`, a list of matrices.",
    examples=shared.SIMULATED
    + 'result <- benchmarkDR(d$data, d$labels, c("pca", "lle"), n_splits = 5, n_jobs = 1, progress = FALSE)\n'
    "result\nplot(result)",
)
def benchmark_dr(x: RValue, assay: Simple, report: Simple, options: BenchmarkOptions, **grid: Simple) -> RValue:
    path = checked_report(report)
    adata, options = benchmark_input(x, assay, options, grid)
    result = call(pymdr.tl.benchmark, adata, options)
    if path is not None:
        result.report(path)
    return _benchmark_value(result, adata.uns["benchmark"])


@r_function(
    "reportDR",
    "Write a report",
    "Writes a result's report: one HTML file that works offline.",
    Argument(
        "x",
        "A result of `exploreDR`, `auditDR`, `benchmarkDR`, `noiseDR`, `simulationDR` or `compareDR`; or a "
        "container that holds a gene selection or, from Python, a benchmark.",
        is_object=True,
    ),
    Argument("file", "The file to write."),
    Argument(
        "evaluation",
        "With a gene selection: a result of `evaluateSelection`. It is shown if it had the same labels, genes, values, "
        "split and settings.",
        "NULL",
        is_object=True,
    ),
    value="`file`, invisibly.",
    examples=shared.SIMULATED
    + 'result <- benchmarkDR(d$data, d$labels, "pca", n_splits = 5, n_jobs = 1, progress = FALSE)\n'
    'reportDR(result, tempfile(fileext = ".html"))',
    invisible=True,
)
def report_dr(x: RValue, file: Simple, evaluation: RValue) -> RValue:
    # Imported here for the start-up time.
    from pymdr.r.api.annotated import python_table, stored_results
    from pymdr.r.api.audits import report_audit
    from pymdr.r.api.exploration import report_exploration
    from pymdr.r.api.selection_report import report_selection

    path, classes = file_name(file, "file"), x.attr("class")
    if "pymdr_noise" in classes or "pymdr_simulation" in classes:
        pymdr.study.report(path, None, **{classes[0].removeprefix("pymdr_"): python_table(x)})
    elif "pymdr_study" in classes:
        tables = {name: python_table(table) for name, table in x.fields().items() if table.type == "list"}
        pymdr.study.report(path, None, **tables)
    elif "pymdr_exploration" in classes:
        report_exploration(x, path)
    elif "pymdr_audit" in classes:
        report_audit(x, path)
    elif "pca_selection" in stored_results(x):
        report_selection(x, evaluation, path)
    else:
        stored_result(x).report(path)
    return text(path)


def stored_result(x: RValue) -> "Result":
    """The benchmark in a result of benchmarkDR, or in a container."""
    # Imported here for the start-up time.
    from pymdr.r.api.annotated import stored_results, working_anndata
    from pymdr.report.benchmark.results import in_words
    from pymdr.store.benchmarks import benchmark_entry, result_from_uns
    from pymdr.store.freshness import changes_since_result

    entry = benchmark_entry(stored_results(x))
    result = result_from_uns(entry)
    if "pymdr_benchmark" not in x.attr("class"):  # a container's data may have changed since
        names = dict(entry.get("input") or {})
        adata = working_anndata(x, names.pop("layer", None), "x", [names.get("use_rep")])
        result.changes = changes_since_result(adata, {**entry, "input": names})
    return in_words(result)
