"""The report of any result in R."""

from dataclasses import replace
from typing import TYPE_CHECKING

import pymdr
from pymdr._support.wording import spelling
from pymdr.errors import OptionError
from pymdr.io.r.values import RValue, Simple, text
from pymdr.r.api import declaration as shared
from pymdr.r.api.declaration import Argument, r_function
from pymdr.r.api.values import file_name

if TYPE_CHECKING:
    from pymdr.viewer import Reportable


@r_function(
    "reportDR",
    "Write a report",
    "Writes a result's report: one HTML file that works offline.",
    Argument(
        "x",
        "A result of `exploreDR`, `differentialGenes`, `auditDR`, `benchmarkDR`, `noiseDR`, `simulationDR` or "
        "`compareDR`; or a container that holds a gene selection or, from Python, a benchmark.",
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
    from pymdr.r.api.annotated import python_table, stored_results  # here for the start-up time

    path, classes = file_name(file, "file"), x.attr("class")
    if "pymdr_noise" in classes or "pymdr_simulation" in classes:
        pymdr.study.report(path, None, **{classes[0].removeprefix("pymdr_"): python_table(x)})
    elif "pymdr_study" in classes:
        tables = {name: python_table(table) for name, table in x.fields().items() if table.type == "list"}
        pymdr.study.report(path, None, **{name: table for name, table in tables.items() if name != "findings"})
    elif "pca_selection" in stored_results(x):
        _report_selection(x, evaluation, path)
    else:
        stored_result(x).report(path)
    return text(path)


def stored_result(x: RValue) -> "Reportable":
    """That of exploreDR, differentialGenes, auditDR or benchmarkDR; or the benchmark in a container."""
    # Imported here for the start-up time.
    from pymdr.audit.run import audit_in
    from pymdr.benchmark.run import benchmark_in
    from pymdr.differential.result import DifferentialResult
    from pymdr.exploration.result import ExplorationResult
    from pymdr.r.api.annotated import stored_results, working_anndata
    from pymdr.store.codec import decode
    from pymdr.store.entries import AUDIT, BENCHMARK, DIFFERENTIAL, EXPLORATION, result_entry
    from pymdr.store.freshness import freshness_of

    classes, stored = x.attr("class"), stored_results(x)
    if "pymdr_exploration" in classes:
        return decode(ExplorationResult, result_entry(stored, EXPLORATION, EXPLORATION))
    if "pymdr_differential" in classes:
        return decode(DifferentialResult, result_entry(stored, DIFFERENTIAL, DIFFERENTIAL))
    if "pymdr_audit" in classes or "pymdr_integration" in classes:
        return audit_in(result_entry(stored, AUDIT, AUDIT))
    entry = result_entry(stored, BENCHMARK, BENCHMARK)
    if "pymdr_benchmark" in classes:
        return benchmark_in(entry)
    names = dict(entry.get("input") or {})  # a container's data may have changed since
    adata = working_anndata(x, names.pop("layer", None), "x", [names.get("use_rep")])
    return replace(benchmark_in(entry), freshness=freshness_of(adata, {**entry, "input": names}))


def _report_selection(x: RValue, evaluation: RValue, path: str) -> None:
    """`evaluation` is NULL or a result of evaluateSelection; one that Python stored in `x` is found as well."""
    from pymdr.r.api.annotated import stored_results, working_anndata  # here for the start-up time

    record = stored_results(x)["pca_selection"]["input"]
    # What Python calls a layer is an assay here, and the working copy holds that assay as its X.
    adata = working_anndata(x, record.get("assay", record.get("layer")), "x")
    adata.uns["pca_selection"]["input"].pop("layer", None)
    if evaluation.type != "NULL":
        if "pymdr_evaluation" not in evaluation.attr("class"):
            raise OptionError("evaluation", f"must be a result of {spelling().function('tl.evaluate_selection')}.")
        adata.uns = {"given_evaluation": stored_results(evaluation)["selection_evaluation"], **adata.uns}
    pymdr.tl.report_selection(adata, path)
