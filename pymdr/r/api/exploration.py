"""Exploring in R."""

from pathlib import Path

import pymdr
from pymdr._support.options import call
from pymdr.exploration.options import ExploreOptions
from pymdr.io.r.values import RValue, Simple
from pymdr.r.api import declaration as shared
from pymdr.r.api.benchmarks import REPORT, checked_report
from pymdr.r.api.declaration import Argument, arguments_of, r_function
from pymdr.r.api.values import as_r_result

_SAMPLES = Argument(
    "samples",
    "A data frame that describes the samples, joined by name, or by position if the data have no sample names. "
    "A container's own sample columns are always used.",
    "NULL",
    is_object=True,
)


@r_function(
    "exploreDR",
    "Are my samples fine, and what drives them?",
    "Tests every sample column for its share of the variance, finds columns that the design cannot tell apart, and "
    "flags samples that are outliers, duplicates, mislabelled or shallow. Raw counts and intensities are prepared on "
    "a copy. Nothing is removed.",
    shared.X,
    *arguments_of(ExploreOptions, ["labels", _SAMPLES, "groups", REPORT, shared.ASSAY]),
    specification=ExploreOptions,
    value="A list of class `pymdr_exploration`, with `print`, `summary`, `plot` and `autoplot` methods: `verdict`, the "
    "answer in words; the data frames `annotations`, `drivers`, `axes`, `confounded`, `flags`, `axis_genes` and "
    "`samples`; PCA's `embedding` and `variance_ratio`; and `pictures`, a list of matrices.",
    examples=shared.SIMULATED + "result <- exploreDR(d$data, d$labels)\nresult\nresult$annotations",
)
def explore_dr(x: RValue, samples: RValue, assay: Simple, report: Simple, options: ExploreOptions) -> RValue:
    # Imported here for the start-up time.
    from pymdr.r.api.annotated import input_anndata
    from pymdr.r.api.sample_table import add_sample_table

    path, adata = checked_report(report), input_anndata(x, assay, options.use_rep)
    add_sample_table(adata, samples)
    result = call(pymdr.tl.explore, adata, options)
    if path is not None:
        result.report(path)
    names = adata.obs_names
    content = {
        "verdict": result.verdict(),
        **{name: getattr(result, name) for name in ("drivers", "confounded", "flags", "axis_genes")},
        **{name: getattr(result, name).rename_axis(None) for name in ("annotations", "axes")},
        "samples": result.checks.columns.set_axis(names) if names.is_unique else result.checks.columns,
        "embedding": result.pictures[0].coordinates,
        "variance_ratio": result.checks.variance_ratio,
        "pictures": {picture.method: picture.coordinates for picture in result.pictures},
        "stored": adata.uns["exploration"],
    }
    return as_r_result(content, "pymdr_exploration")


def report_exploration(x: RValue, path: str) -> Path:
    """Of a result of exploreDR."""
    # Imported here for the start-up time.
    from pymdr.r.api.annotated import stored_results
    from pymdr.report.exploration.result import in_words
    from pymdr.store.explorations import exploration_entry, exploration_from_uns

    return in_words(exploration_from_uns(exploration_entry(stored_results(x)))).report(path)
