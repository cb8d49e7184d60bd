"""Quality without labels, and the parts of a study, in R."""

from dataclasses import replace
from typing import Any

import pymdr
from pymdr.io.r.values import RValue
from pymdr.r.api import declaration as shared
from pymdr.r.api.benchmarks import GROUPS, METHODS, N_SPLITS, PREPARE, PROTOCOL
from pymdr.r.api.declaration import Argument, r_function
from pymdr.r.api.inputs import read_data
from pymdr.r.api.values import as_r_result, as_r_table, dimensions, file_name

_RUNNING = (shared.RNG, shared.N_JOBS, shared.SCHEDULER, shared.CHECKPOINT, shared.PROGRESS)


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
)
def quality_dr(x: RValue, embedding: RValue, n_neighbors: Any, metric: Any, max_samples: Any, assay: Any) -> RValue:
    from pymdr.r.api.annotated import given_embedding, r_value

    samples = read_data(x, assay, "x").samples(metric)
    pair = samples, given_embedding(x, embedding, samples.n_samples)
    curves = {
        name: getattr(pymdr.metrics, name)(*pair, max_samples=max_samples) for name in ("rnx_curve", "sample_quality")
    }
    return r_value({**pymdr.metrics.quality(*pair, n_neighbors, max_samples=max_samples), **curves})


@r_function(
    "noiseDR",
    "The benchmark under noise",
    "Scales the data to the range 0 to 1, adds normal noise of each variance, and runs `benchmarkDR` on the same "
    "splits.",
    shared.X,
    shared.LABELS,
    Argument("variances", "Variances of the noise.", "seq(0, 0.1, 0.02)"),
    METHODS,
    Argument("dims", "Dimensions to score.", "2"),
    N_SPLITS,
    PROTOCOL,
    GROUPS,
    shared.ASSAY,
    *_RUNNING,
    PREPARE,
    value="A data frame with a `plot` method: the benchmark's summary for each `variance`. Its `notes` "
    "are printed below it.",
    examples=shared.SIMULATED
    + 'plot(noiseDR(d$data, d$labels, c(0, 0.1), "pca", n_splits = 3, n_jobs = 1, progress = FALSE))',
)
def noise_dr(x: RValue, labels: RValue, groups: RValue, dims: Any, assay: Any, **options: Any) -> RValue:
    from pymdr.r.api.annotated import python_value, working_anndata

    table = pymdr.study.noise(
        working_anndata(x, assay, "x"),
        python_value(labels),
        dims=dimensions(dims),
        groups=python_value(groups),
        **options,
    )
    return as_r_table(table, "pymdr_noise", "pymdr_result")


@r_function(
    "simulationDR",
    "The benchmark on simulated data",
    "Scores the methods on many data sets like those of `generateData`, for each number of differential genes and "
    "each level of noise.",
    Argument("n_diff_genes", "Numbers of differential genes.", "c(10, 25, 50, 75, 100, 150, 200, 300, 400, 500)"),
    Argument("variances", "Variances of noise, added after scaling to the range 0 to 1.", "0"),
    Argument("n_sets", "Data sets for each combination.", "100"),
    replace(METHODS, default='c("pca", "lle", "isomap")', help="The methods to score."),
    Argument("dims", "Dimensions to score.", "2:3"),
    PROTOCOL,
    replace(N_SPLITS, default="5"),
    Argument("n_samples", "Samples in each data set.", "50"),
    Argument("n_genes", "Genes in each data set.", "10000"),
    *_RUNNING,
    value="A data frame with a `plot` method: accuracy and Davies-Bouldin index for each data set, method and "
    "dimension.",
    examples='plot(simulationDR(c(10, 200), n_sets = 2, methods = "pca", n_genes = 1000, n_jobs = 1, progress = '
    "FALSE))",
)
def simulation_dr(**options: Any) -> RValue:
    return as_r_table(pymdr.study.simulation(**options), "pymdr_simulation", "pymdr_result")


def _study_value(tables: dict[str, Any]) -> RValue:
    from pymdr.report.study.page import verdict

    portable = {name: table.astype({"dim": str}) if "dim" in table else table for name, table in tables.items()}
    return as_r_result({"verdict": verdict(tables), **portable}, "pymdr_study")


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
def compare_dr(results: RValue, dim: Any) -> RValue:
    from pymdr.benchmark.result import result_from_uns
    from pymdr.r.api.annotated import stored_results

    names = results.attr("names")
    if (
        results.type != "list"
        or len(set(names)) < len(results.data)
        or not all("pymdr_benchmark" in r.attr("class") for r in results.data)
    ):
        raise ValueError("results must be a list of results of benchmarkDR(), each with a name of its own.")
    table = pymdr.study.tabulate(
        {n: result_from_uns(stored_results(r)["benchmark"]) for n, r in results.fields().items()}
    )
    return _study_value({"benchmarks": table, "comparison": pymdr.study.compare(table, dim)})


@r_function(
    "studyDR",
    "Run a whole study",
    "Runs the benchmarks, noise and simulations that a TOML file describes, and writes a report and tables. "
    "The file holds the seed. A run that was killed resumes.",
    Argument("file", "The TOML file."),
    Argument("output", "The folder to write to."),
    Argument("data_dir", "The folder that the file's paths start from; by default its own.", "NULL"),
    shared.N_JOBS,
    shared.SCHEDULER,
    shared.PROGRESS,
    value="A list of `verdict` and the study's data frames.",
    examples="""file <- tempfile(fileext = ".toml")
writeLines(c('methods = ["pca"]', "n_splits = 3", "[[data]]", 'path = "golub"', 'labels = "class"'), file)
studyDR(file, tempfile(), n_jobs = 1, progress = FALSE)""",
)
def study_dr(file: Any, output: Any, **options: Any) -> RValue:
    return _study_value(pymdr.study.run(file_name(file, "file"), file_name(output, "output"), **options).tables)
