"""Quality without labels, and the parts of a study, in R."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

import pymdr
from pymdr._support.options import call
from pymdr.benchmark.options import BenchmarkOptions
from pymdr.errors import OptionError
from pymdr.io.r.values import RValue, Simple
from pymdr.r.api import declaration as shared
from pymdr.r.api.benchmarks import GRID, benchmark_input
from pymdr.r.api.declaration import Argument, arguments_of, r_function
from pymdr.r.api.inputs import read_data
from pymdr.r.api.reports import stored_result
from pymdr.r.api.values import answer_fields, as_r_result, as_r_table, file_name
from pymdr.study.options import NOISE_DIMS, NoiseOptions, SimulationOptions, StudyOptions

if TYPE_CHECKING:
    import pandas as pd

    from pymdr.benchmark.result import BenchmarkResult

_RUNNING = ("rng", "n_jobs", "scheduler", "checkpoint", "progress")


def _formals_of_noise() -> list[Argument]:
    variances = arguments_of(NoiseOptions)
    order: list[str | Argument] = ["labels", *variances, "methods", "dims", "n_splits", "protocol", "groups"]
    order += [shared.ASSAY, *_RUNNING]
    formals = {argument.name: argument for argument in arguments_of(BenchmarkOptions, order)}
    formals["labels"] = shared.LABELS
    formals["dims"] = replace(formals["dims"], default=str(NOISE_DIMS))
    return [*formals.values(), *GRID.values()]


@r_function(
    "qualityDR",
    "How truthful is a picture?",
    "Compares the neighbours and distances in an embedding with those in the data. No labels are needed.",
    shared.X,
    shared.EMBEDDING,
    Argument("k", "Neighbours for trustworthiness and continuity; 10 by default.", "NULL", "n_neighbors"),
    shared.METRIC,
    Argument("max_samples", "With more samples, a subsample of this size is measured.", "3000"),
    shared.ASSAY,
    value="A list of `rnx_auc`, `trustworthiness`, `continuity`, `distance_correlation` (1 is perfect for these), "
    "`residual_variance` (0 is perfect), `n_samples`, the `rnx_curve`, and `sample_quality`, each sample's own area.",
    examples=shared.SIMULATED + "qualityDR(d$data, PCA(d$data))[1:5]",
    takes_distances=True,
)
def quality_dr(
    x: RValue, embedding: RValue, n_neighbors: int | None, metric: str, max_samples: int, assay: Simple
) -> RValue:
    from pymdr.r.api.annotated import given_embedding  # here for the start-up time

    samples = read_data(x, assay, "x").samples(metric)
    pair = samples, given_embedding(x, embedding, samples.n_samples)
    curves = {
        name: getattr(pymdr.metrics, name)(*pair, max_samples=max_samples) for name in ("rnx_curve", "sample_quality")
    }
    measures = pymdr.metrics.quality(*pair, n_neighbors, max_samples=max_samples)
    return as_r_result({**measures, **curves}, "pymdr_quality")


@r_function(
    "noiseDR",
    "The benchmark under noise",
    "Scales the data to the range 0 to 1, adds normal noise of each variance, and runs `benchmarkDR` on the same "
    "splits.",
    shared.X,
    *_formals_of_noise(),
    specification=BenchmarkOptions,
    value="A data frame with a `plot` method: the benchmark's summary for each `variance`. Its `notes` "
    "are printed below it.",
    examples=shared.SIMULATED
    + 'plot(noiseDR(d$data, d$labels, c(0, 0.1), "pca", n_splits = 3, n_jobs = 1, progress = FALSE))',
)
def noise_dr(x: RValue, variances: list[float], assay: Simple, options: BenchmarkOptions, **grid: Simple) -> RValue:
    adata, options = benchmark_input(x, assay, options, grid)
    others = options.as_keywords()
    del others["labels"]
    table = pymdr.study.noise(adata, options.labels, variances, **others)
    return as_r_table(table, "pymdr_noise", "pymdr_result")


@r_function(
    "simulationDR",
    "The benchmark on simulated data",
    "Scores the methods on many data sets like those of `generateData`, for each number of differential genes and "
    "each level of noise.",
    *arguments_of(
        SimulationOptions,
        (
            "n_diff_genes",
            "variances",
            "n_sets",
            "methods",
            "dims",
            "protocol",
            "n_splits",
            "n_samples",
            "n_genes",
            *_RUNNING,
        ),
    ),
    specification=SimulationOptions,
    value="A data frame with a `plot` method: accuracy and Davies-Bouldin index for each data set, method and "
    "dimension.",
    examples='plot(simulationDR(c(10, 200), n_sets = 2, methods = "pca", n_genes = 1000, n_jobs = 1, progress = '
    "FALSE))",
)
def simulation_dr(options: SimulationOptions) -> RValue:
    from pymdr.study.sweeps import run_sweep  # here for the start-up time

    return as_r_table(run_sweep(options), "pymdr_simulation", "pymdr_result")


def _study_value(tables: dict[str, "pd.DataFrame"]) -> RValue:
    from pymdr.study.result import StudyResult  # here for the start-up time

    portable = {name: table.astype({"dim": str}) if "dim" in table else table for name, table in tables.items()}
    return as_r_result({**answer_fields(StudyResult(tables, Path())), **portable}, "pymdr_study")


@r_function(
    "compareDR",
    "Compare methods across data sets",
    "Wilcoxon's signed-rank test of each method against PCA, on median accuracy and on the Davies-Bouldin index.",
    Argument("results", "A named list of two or more results of `benchmarkDR`.", is_object=True),
    Argument("dim", "The dimension to compare in.", "2"),
    value="A list of `verdict` and the data frames `benchmarks` and `comparison`, which has raw and "
    "Holm-adjusted p-values.",
    examples="results <- lapply(c(a = 0.5, b = 1), function(shift) {\n  d <- generateData(24, 500, diff = shift)\n"
    '  benchmarkDR(d$data, d$labels, c("pca", "lle"), 2, n_splits = 3, n_jobs = 1, progress = FALSE)\n})\n'
    "compareDR(results)$comparison",
)
def compare_dr(results: RValue, dim: int) -> RValue:
    names = results.attr("names")
    if (
        results.type != "list"
        or len(set(names)) < len(results.data)
        or not all("pymdr_benchmark" in r.attr("class") for r in results.data)
    ):
        raise OptionError("results", "must be a list of results of benchmarkDR(), each with a name of its own.")
    table = pymdr.study.tabulate(
        {name: cast("BenchmarkResult", stored_result(result)) for name, result in results.fields().items()}
    )
    return _study_value({"benchmarks": table, "comparison": pymdr.study.compare(table, dim)})


@r_function(
    "studyDR",
    "Run a whole study",
    "Runs the benchmarks, noise and simulations that a TOML file describes, and writes a report and tables. "
    "The file holds the seed. A run that was killed resumes.",
    Argument("file", "The TOML file."),
    *arguments_of(StudyOptions, ("output", "data_dir", "n_jobs", "scheduler", "progress")),
    specification=StudyOptions,
    value="A list of `verdict` and the study's data frames.",
    examples="""file <- tempfile(fileext = ".toml")
writeLines(c('methods = ["pca"]', "n_splits = 3", "[[data]]", 'path = "golub"', 'labels = "class"'), file)
studyDR(file, tempfile(), n_jobs = 1, progress = FALSE)""",
)
def study_dr(file: Simple, options: StudyOptions) -> RValue:
    return _study_value(call(pymdr.study.run, file_name(file, "file"), options).tables)
