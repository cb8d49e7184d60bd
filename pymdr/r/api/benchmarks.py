"""The benchmark in R."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pymdr
from pymdr._support.checks import as_list
from pymdr.files import require_writable
from pymdr.io.r.values import RValue, text
from pymdr.r.api import declaration as shared
from pymdr.r.api.declaration import Argument, r_function
from pymdr.r.api.reducers import METHOD_NAMES, as_argument
from pymdr.r.api.values import as_r_result, dimensions, file_name
from pymdr.reducers import all_parameters

if TYPE_CHECKING:
    from pymdr.benchmark.result import Result

REPORT = Argument("report", "Also write the HTML report to this file.", "NULL")
METHODS = Argument("methods", f"Some of {METHOD_NAMES}; all by default.", "NULL")
GROUPS = Argument(
    "groups",
    "Samples of one group, such as a patient, stay on one side of every split. Given like `labels`. "
    "Without it, copies and repeated measurements are found from the distances; "
    '`"none"` declares all samples independent.',
    "NULL",
    is_object=True,
)
N_SPLITS = Argument("n_splits", "Random splits into two thirds for training and one for testing.", "100")
PROTOCOL = Argument(
    "protocol",
    '`"nested"`: how well does a picture of all samples separate the classes? `"inductive"`: how well would a new '
    'sample be classified? `"paper"`: the published procedure, which is too optimistic.',
    '"nested"',
)
PREPARE = Argument(
    "prepare", 'Normalise and log raw values on a copy, and say so. Never under the protocol `"paper"`.', "TRUE"
)
GRID = tuple(
    replace(as_argument(parameter), default="NULL", help=f"Values to try in place of the default. {parameter.help}")
    for parameter in all_parameters().values()
)


def checked_report(report: Any) -> Any:
    if report is not None:
        require_writable(file_name(report, "report"))
    return report


def take_grid(options: dict[str, Any]) -> dict[str, Any]:
    values = {name: options.pop(name) for name in all_parameters()}
    return {name: value for name, value in values.items() if value is not None}


def _benchmark_value(result: "Result", stored: dict[str, Any]) -> RValue:
    content = {
        "verdict": result.verdict(),
        **({"p_value": result.p_value} if hasattr(result, "p_value") else {}),
        "summary": result.summary().astype({"dim": str}),
        **{name: table for name, table in stored.items() if hasattr(table, "columns")},
        "pictures": {f"{picture.method}_{picture.dim}d": picture.embedding for picture in result.pictures},
        "stored": stored,
    }
    return as_r_result(content, "pymdr_benchmark")


@r_function(
    "benchmarkDR",
    "Which picture separates the classes?",
    "Embeds the samples by each method, chooses its parameters on training samples, and classifies test samples "
    "in the picture with a support vector machine (Bartenhagen et al. 2010).",
    shared.X,
    replace(
        shared.LABELS, default="NULL", help=f"{shared.LABELS.help} Without any, pictures are ranked by truthfulness."
    ),
    METHODS,
    Argument("dims", 'Dimensions to score. `"auto"` is the best from 2 to 15.', 'c(2, 3, "auto")'),
    N_SPLITS,
    PROTOCOL,
    GROUPS,
    *GRID,
    Argument(
        "select", "Select genes first, afresh in each split: `TRUE`, or a list of arguments of `selectGenes`.", "FALSE"
    ),
    Argument("embeddings", "Names of reducedDims, such as a UMAP, that compete on the same splits.", "NULL"),
    Argument("n_permutations", "Repeat everything on this many shuffles of the labels, to test against chance.", "0"),
    Argument("max_samples", "With more than twice this many samples, use a stratified subsample of this size.", "500"),
    shared.METRIC,
    shared.ASSAY,
    shared.USE_REP,
    shared.MASK_VAR,
    REPORT,
    shared.RNG,
    shared.N_JOBS,
    shared.SCHEDULER,
    shared.CHECKPOINT,
    shared.PROGRESS,
    PREPARE,
    value="A list of class `pymdr_benchmark`, with `print`, `summary` and `plot` methods: `verdict`, the answer in "
    "words; with labels, `p_value`, for whether the classes differ at all; "
    "the data frames `summary`, `scores`, `davies_bouldin`, `axis_genes`, `samples` and `failures`; "
    "and `pictures`, a list of matrices.",
    examples=shared.SIMULATED
    + 'result <- benchmarkDR(d$data, d$labels, c("pca", "lle"), n_splits = 5, n_jobs = 1, progress = FALSE)\n'
    "result\nplot(result)",
)
def benchmark_dr(
    x: RValue, labels: RValue, groups: RValue, dims: Any, assay: Any, report: Any, **options: Any
) -> RValue:
    from pymdr.r.api.annotated import python_value, source_assay, working_anndata

    checked_report(report)
    if assay is None and isinstance(options["use_rep"], str):
        assay = source_assay(x, options["use_rep"])
    options["embeddings"] = as_list(options["embeddings"] or [])
    adata, grid = working_anndata(x, assay, "x", [options["use_rep"], *options["embeddings"]]), take_grid(options)
    result = pymdr.tl.benchmark(
        adata, python_value(labels), dims=dimensions(dims), groups=python_value(groups), grid=grid, **options
    )
    if report is not None:
        result.report(report)
    return _benchmark_value(result, adata.uns["benchmark"])


@r_function(
    "reportDR",
    "Write a report",
    "Writes a result's report: one HTML file that works offline.",
    Argument(
        "x",
        "A result of `benchmarkDR`, `noiseDR`, `simulationDR` or `compareDR`; or a container that holds a gene "
        "selection or, from Python, a benchmark.",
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
def report_dr(x: RValue, file: Any, evaluation: RValue) -> RValue:
    from pymdr.benchmark.result import result_from_uns
    from pymdr.r.api.annotated import python_value, stored_results, working_anndata
    from pymdr.r.api.selection_report import report_selection
    from pymdr.store.entries import open_entry
    from pymdr.tl.benchmark_inputs import changes_since_benchmark

    path, classes = file_name(file, "file"), x.attr("class")
    if "pymdr_noise" in classes or "pymdr_simulation" in classes:
        pymdr.study.report(path, **{classes[0].removeprefix("pymdr_"): python_value(x)})
    elif "pymdr_study" in classes:
        pymdr.study.report(
            path, **{name: python_value(table) for name, table in x.fields().items() if table.type == "list"}
        )
    elif "pca_selection" in (stored := stored_results(x)):
        report_selection(x, evaluation, path)
    else:
        entry = open_entry(stored, "benchmark", "benchmark", "benchmarkDR()")
        result = result_from_uns(entry)
        if "pymdr_benchmark" not in classes:  # a container, whose data may have changed since
            names = dict(entry.get("input") or {})
            adata = working_anndata(x, names.pop("layer", None), "x", [names.get("use_rep")])
            result.changes = changes_since_benchmark(adata, {**entry, "input": names})
        result.report(path)
    return text(file)
