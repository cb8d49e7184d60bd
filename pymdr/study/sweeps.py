"""The benchmark under growing noise, and on simulated data."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import product
from typing import cast

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.checks import as_list, whole_number
from pymdr._support.memory import require_memory
from pymdr._support.options import make, takes_only
from pymdr._support.runner import Runner
from pymdr._support.shared_options import SampleValues
from pymdr.benchmark.candidates import embed_grid
from pymdr.benchmark.competitors import detached_geometry
from pymdr.benchmark.options import BenchmarkOptions, Dim, Settings, check_settings
from pymdr.benchmark.result import BenchmarkResult
from pymdr.benchmark.run import Plan, check_benchmark, run_plan
from pymdr.benchmark.scoring import Source, score_method
from pymdr.benchmark.tables import ClassScore
from pymdr.benchmark.targets import Classes, Search
from pymdr.benchmark.verdict import PaperProtocol
from pymdr.core import Array
from pymdr.core.geometry import Geometry
from pymdr.core.samples import Samples
from pymdr.core.synthetic import simulate_expression
from pymdr.errors import OptionError
from pymdr.reducers.parameters import paper_neighbors
from pymdr.scoring.coranking import davies_bouldin_of_codes
from pymdr.scoring.labels import Labels
from pymdr.scoring.splits import Split, make_splits
from pymdr.study.comparison import annotated_summary
from pymdr.study.options import NOISE_DIMS, NOISE_VARIANCES, NoiseOptions, SimulationOptions

_SETS_PER_UNIT = 10
_COLUMNS = ["protocol", "n_diff_genes", "variance", "set", "method", "dim", "accuracy", "davies_bouldin"]


def require_classes(plan: Plan) -> None:
    if plan.splitting is None or not isinstance(plan.splitting.target, Classes):
        raise OptionError("labels", "must give classes: a study compares accuracies.")


def noise(
    adata: AnnData, labels: SampleValues | None, variances: float | Iterable[float] = NOISE_VARIANCES, **options: object
) -> pd.DataFrame:
    """Scale the data to [0, 1], add normal noise of each variance, and run the benchmark on the same splits.

    Raw values are prepared, and repeats found, before any noise is added. `options` are those of
    `pymdr.tl.benchmark`, but `dims` is 2 by default. Returns its summaries in one table, with `protocol`, `variance`,
    the `p_value` of a difference between the classes, and the `notes` that a report puts beside the scores.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(12, 200, 50, shift=3)
    >>> table = pymdr.study.noise(adata, "class", [0, 0.1], methods="pca", n_splits=3, n_jobs=1, progress=False)
    >>> table.query("method == 'pca'")["variance"].tolist()
    [0.0, 0.1]
    """
    levels = as_list(NoiseOptions(variances).variances)
    asked = make(BenchmarkOptions, {"labels": labels, "dims": NOISE_DIMS, **options})
    runner = Runner(asked.n_jobs, asked.progress, asked.scheduler, asked.checkpoint)
    seed, plan = whole_number("rng", asked.rng, 0), check_benchmark(adata, asked)
    require_classes(plan)
    clean = plan.competitors.samples
    require_memory(4 * clean.n_samples * clean.n_genes, "Adding noise", "Use fewer genes or samples.")
    X, tables = clean.part(metric="euclidean").dense(), []
    for variance in levels:
        # The same draw at every level, so that the curves differ by the noise's size alone.
        noisy = Samples(with_noise(X, variance, np.random.default_rng([seed, 1])), clean.metric)
        competitors = replace(plan.competitors, samples=noisy, geometry=detached_geometry(noisy))
        table = annotated_summary(cast(BenchmarkResult, run_plan(replace(plan, competitors=competitors), runner)))
        table.insert(1, "variance", variance)
        tables.append(table)
    return pd.concat(tables, ignore_index=True)


@takes_only(SimulationOptions)
def simulation(options: SimulationOptions) -> pd.DataFrame:
    """Score the methods on many data sets of `pymdr.datasets.simulate`, for each number of genes and noise level.

    Parameters
    ----------
    {parameters}

    Returns
    -------
    One row for each `n_diff_genes`, `variance`, `set`, `method` and `dim`, with `accuracy` and `davies_bouldin`.

    Examples
    --------
    >>> simulation([0, 100], 0, 1, methods="pca", dims=2, n_genes=200, n_splits=1, n_jobs=1, progress=False).shape
    (2, 8)
    """
    return run_sweep(options)


def run_sweep(options: SimulationOptions) -> pd.DataFrame:
    runner = Runner(options.n_jobs, options.progress, options.scheduler, options.checkpoint)
    table = run_simulation(check_simulation(options), runner)
    return table.assign(notes=PaperProtocol().words().sentence) if options.protocol == "paper" else table


@dataclass(frozen=True)
class Simulation:
    """A simulation's checked settings."""

    cells: list[tuple[int, float]]  # differential genes, and the variance of the noise
    n_sets: int
    n_samples: int
    n_genes: int
    n_splits: int
    seed: int
    settings: Settings


def with_noise(X: Array, variance: float, rng: np.random.Generator) -> Array:
    """The matrix scaled as a whole to [0, 1], plus normal noise."""
    return (X - X.min()) / (np.ptp(X) or 1) + np.sqrt(variance) * rng.standard_normal(X.shape)


def check_simulation(options: SimulationOptions) -> Simulation:
    n = options.n_samples
    counts = [whole_number("n_diff_genes", count, 0, options.n_genes) for count in as_list(options.n_diff_genes)]
    dims = tuple(as_list(options.dims))
    n_tested = round(n // 2 / 3) + round((n - n // 2) / 3)
    n_fitted = n - n_tested if options.protocol == "inductive" else n
    settings = check_settings(options.methods, dims, options.protocol, None, n_fitted)
    # This is the paper's experiment, so it tries the paper's neighbours under any protocol.
    settings = replace(settings, index_dims=dims, grid={"n_neighbors": list(paper_neighbors(n_fitted))})
    cells, seed = list(product(counts, as_list(options.variances))), whole_number("rng", options.rng, 0)
    return Simulation(cells, options.n_sets, n, options.n_genes, options.n_splits, seed, settings)


def run_simulation(plan: Simulation, runner: Runner) -> pd.DataFrame:
    numbers = range(plan.n_sets)
    units = [
        (plan, *cell, numbers[start : start + _SETS_PER_UNIT])
        for cell in plan.cells
        for start in numbers[::_SETS_PER_UNIT]
    ]
    return pd.concat(runner.for_inputs(repr(plan)).map(_score_sets, units, "Simulating"), ignore_index=True)


def _score_sets(plan: Simulation, n_diff_genes: int, variance: float, numbers: range) -> pd.DataFrame:
    rows, settings = [], plan.settings
    for number in numbers:
        rng = np.random.default_rng([plan.seed, n_diff_genes, number])
        X, is_case, _ = simulate_expression(plan.n_samples, plan.n_genes, n_diff_genes, 50, 0.2, 0.0, 0.6, None, rng)
        geometry = detached_geometry(Samples(with_noise(X, variance, rng) if variance else X))
        labels = Labels("class", ["control", "case"], is_case.astype(np.int64))
        splits = make_splits(labels, np.arange(plan.n_samples), plan.n_splits, rng)
        for name in settings.methods:
            if settings.protocol == "paper":
                scores = _best_leave_one_out(name, geometry, labels.codes, settings)
            else:
                scores = _mean_over_splits(name, geometry, labels.codes, splits, settings)
            for dim in settings.dims:
                accuracy, index = scores.get(dim, (np.nan, np.nan))
                rows.append((settings.protocol, n_diff_genes, variance, number, name, dim, accuracy, index))
    return pd.DataFrame(rows, columns=_COLUMNS)


def _best_leave_one_out(
    name: str, geometry: Geometry, codes: Array, settings: Settings
) -> dict[Dim, tuple[float, float]]:
    candidates, everyone = embed_grid(name, geometry, settings), np.arange(len(codes))
    choices = Classes(codes, everyone, is_balanced=False).choose(Search(candidates, settings), everyone)
    return {
        dim: (1 - error, davies_bouldin_of_codes(candidates[index].embedding[:, :size], codes))
        for dim, (error, size, index) in choices.items()
    }


def _mean_over_splits(
    name: str, geometry: Geometry, codes: Array, splits: list[Split], settings: Settings
) -> dict[Dim, tuple[float, float]]:
    source: Source = geometry if settings.protocol == "inductive" else embed_grid(name, geometry, settings)
    records = score_method(name, [source] * len(splits), splits, Classes(codes, np.arange(len(codes)), True), settings)
    scores = [row for row in records.scores if isinstance(row, ClassScore) and not row.error]
    return {
        dim: (
            float(np.mean([row.accuracy for row in scores if row.dim == dim])),
            float(np.median([index for _, size, _, index in records.indices if size == dim])),
        )
        for dim in {size for _, size, _, _ in records.indices}
    }
