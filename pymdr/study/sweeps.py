"""The benchmark under growing noise, and on simulated data."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from typing import Any, cast

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.checks import as_list, real_number, whole_number
from pymdr._support.memory import require_memory
from pymdr._support.runner import Runner
from pymdr.benchmark.candidates import embed_grid
from pymdr.benchmark.competitors import detached_geometry
from pymdr.benchmark.result import BenchmarkResult
from pymdr.benchmark.scoring import score_method
from pymdr.benchmark.search import choose
from pymdr.benchmark.settings import Dim, Settings, check_settings
from pymdr.core import Array
from pymdr.core.geometry import Geometry
from pymdr.core.samples import Samples
from pymdr.core.synthetic import simulate_expression
from pymdr.files import StrPath
from pymdr.report.benchmark.caveats import PAPER
from pymdr.scoring.davies_bouldin import davies_bouldin_of_codes
from pymdr.scoring.labels import Labels
from pymdr.scoring.splits import make_splits
from pymdr.study.comparison import annotated_summary
from pymdr.tl.benchmark_plan import check_benchmark
from pymdr.tl.benchmarking import run_plan

NOISE_VARIANCES = (0, 0.02, 0.04, 0.06, 0.08, 0.1)
GENE_COUNTS = (10, 25, 50, 75, 100, 150, 200, 300, 400, 500)
_SETS_PER_UNIT = 10


def with_noise(X: Array, variance: float, rng: np.random.Generator) -> Array:
    """The matrix scaled as a whole to [0, 1], plus normal noise."""
    return (X - X.min()) / (np.ptp(X) or 1) + np.sqrt(variance) * rng.standard_normal(X.shape)


def checked_variances(variances: Any) -> list[float]:
    return [real_number("variances", variance, 0) for variance in as_list(variances) or [None]]


def noise(
    adata: AnnData,
    labels: Any,
    variances: Iterable[float] = NOISE_VARIANCES,
    *,
    dims: Dim | Iterable[Dim] = 2,
    rng: int = 0,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    checkpoint: StrPath | None = None,
    progress: bool = True,
    **options: Any,
) -> pd.DataFrame:
    """Scale the data to [0, 1], add normal noise of each variance, and run the benchmark on the same splits.

    Raw values are prepared, and repeats found, before any noise is added. The other arguments, and `options`, are
    those of `pymdr.tl.benchmark`. Returns its summaries in one table, with `protocol`, `variance`, the `p_value` of
    a difference between the classes, and the `notes` that a report puts beside the scores.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(12, 200, 50, shift=3)
    >>> table = pymdr.study.noise(adata, "class", [0, 0.1], methods="pca", n_splits=3, n_jobs=1, progress=False)
    >>> table.query("method == 'pca'")["variance"].tolist()
    [0.0, 0.1]
    """
    runner, levels = Runner(n_jobs, progress, scheduler, checkpoint), checked_variances(variances)
    seed = whole_number("rng", rng, 0)
    if labels is None:
        raise ValueError("The benchmark under noise needs labels.")
    plan = check_benchmark(adata, labels, dims=dims, rng=seed, **options)
    clean = plan.field.samples
    require_memory(4 * clean.n_samples * clean.n_genes, "Adding noise", "Use fewer genes or samples.")
    X, tables = clean.part(metric="euclidean").dense(), []
    for variance in levels:
        # The same draw at every level, so that the curves differ by the noise's size alone.
        noisy = Samples(with_noise(X, variance, np.random.default_rng([seed, 1])), clean.metric)
        field = replace(plan.field, samples=noisy, geometry=detached_geometry(noisy))
        table = annotated_summary(cast(BenchmarkResult, run_plan(replace(plan, field=field), runner)))
        table.insert(1, "variance", variance)
        tables.append(table)
    return pd.concat(tables, ignore_index=True)


def simulation(
    n_diff_genes: int | Iterable[int] = GENE_COUNTS,
    variances: float | Iterable[float] = 0,
    n_sets: int = 100,
    *,
    methods: str | Iterable[str] | None = ("pca", "lle", "isomap"),
    dims: int | Iterable[int] = (2, 3),
    protocol: str = "nested",
    n_splits: int = 5,
    n_samples: int = 50,
    n_genes: int = 10_000,
    rng: int = 0,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    checkpoint: StrPath | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Score the methods on many data sets of `pymdr.datasets.simulate`, for each number of genes and noise level.

    Parameters
    ----------
    n_diff_genes
        Numbers of differential genes.
    variances
        Variances of noise, added after scaling to [0, 1].
    n_sets
        Data sets for each combination.
    protocol
        Under "paper", the accuracy is the best leave-one-out accuracy over the parameters, as in the paper's
        Figure 6. Otherwise it is the mean test accuracy of the benchmark over `n_splits` splits.
    n_samples, n_genes
        The size of each data set.
    methods, dims, rng, n_jobs, scheduler, checkpoint, progress
        As for `pymdr.tl.benchmark`.

    Returns
    -------
    One row for each `n_diff_genes`, `variance`, `set`, `method` and `dim`, with `accuracy` and `davies_bouldin`.
    """
    cells, settings, design = plan_simulation(
        n_diff_genes, variances, n_sets, methods, dims, protocol, n_splits, n_samples, n_genes, rng
    )
    units = [
        (*cell, range(start, min(start + _SETS_PER_UNIT, n_sets)), settings, *design)
        for cell in cells
        for start in range(0, n_sets, _SETS_PER_UNIT)
    ]
    runner = Runner(n_jobs, progress, scheduler, checkpoint).for_inputs(repr(units))
    table = pd.DataFrame([row for part in runner.map(_score_sets, units, "Simulating") for row in part])
    return table.assign(notes=PAPER) if protocol == "paper" else table


def plan_simulation(
    n_diff_genes: Any,
    variances: Any,
    n_sets: Any,
    methods: Any,
    dims: Any,
    protocol: Any,
    n_splits: Any,
    n_samples: Any,
    n_genes: Any,
    rng: Any,
) -> tuple[list[tuple[int, float]], Settings, tuple[int, ...]]:
    """Check a simulation's settings. Return its cells, the benchmark's settings, and the rest of a unit's arguments."""
    n, p = whole_number("n_samples", n_samples, 6), whole_number("n_genes", n_genes, 1)
    whole_number("n_sets", n_sets, 1)
    counts = [whole_number("n_diff_genes", count, 0, p) for count in as_list(n_diff_genes) or [None]]
    sizes = tuple(whole_number("dims", dim, 1) for dim in as_list(dims))
    n_fitted = n - round(n // 2 / 3) - round((n - n // 2) / 3) if protocol == "inductive" else n
    settings = replace(check_settings(methods, sizes, protocol, None, n_fitted), index_dims=sizes)
    design = (n, p, whole_number("n_splits", n_splits, 1), whole_number("rng", rng, 0))
    return list(product(counts, checked_variances(variances))), settings, design


def _score_sets(
    n_diff_genes: int,
    variance: float,
    numbers: range,
    settings: Settings,
    n_samples: int,
    n_genes: int,
    n_splits: int,
    seed: int,
) -> list[dict[str, Any]]:
    rows = []
    for number in numbers:
        rng = np.random.default_rng([seed, n_diff_genes, number])
        X, is_case, _ = simulate_expression(n_samples, n_genes, n_diff_genes, 50, 0.2, 0.0, 0.6, None, rng)
        geometry = Geometry(Geometry(Samples(with_noise(X, variance, rng) if variance else X)).sq_distances)
        labels = Labels("class", ["control", "case"], is_case.astype(np.int64))
        score = _best_leave_one_out if settings.protocol == "paper" else _mean_over_splits
        splits = make_splits(labels, np.arange(n_samples), n_splits, rng)
        cell = {"protocol": settings.protocol, "n_diff_genes": n_diff_genes, "variance": variance, "set": number}
        for name in settings.methods:
            scores = score(name, geometry, labels.codes, splits, settings)
            for dim in settings.dims:
                accuracy, index = scores.get(dim, (np.nan, np.nan))
                rows.append({**cell, "method": name, "dim": dim, "accuracy": accuracy, "davies_bouldin": index})
    return rows


def _best_leave_one_out(
    name: str, geometry: Geometry, codes: Array, splits: Any, settings: Settings
) -> dict[Dim, tuple[float, float]]:
    candidates, everyone = embed_grid(name, geometry, settings), np.arange(len(codes))
    return {
        dim: (1 - n_errors / len(codes), davies_bouldin_of_codes(candidates[index].embedding[:, :size], codes))
        for dim, (n_errors, size, index) in choose(candidates, everyone, codes, everyone, settings).items()
    }


def _mean_over_splits(
    name: str, geometry: Geometry, codes: Array, splits: Any, settings: Settings
) -> dict[Dim, tuple[float, float]]:
    source: Any = geometry if settings.protocol == "inductive" else embed_grid(name, geometry, settings)
    records = score_method(name, [source] * len(splits), splits, codes, np.arange(len(codes)), settings)
    return {
        dim: (
            float(np.mean([row["accuracy"] for row in records.scores if row["dim"] == dim and "error" not in row])),
            float(np.median([row["davies_bouldin"] for row in records.indices if row["dim"] == dim])),
        )
        for dim in {row["dim"] for row in records.indices}
    }
