"""The benchmark without labels: parameters and methods are judged by how well they keep neighbourhoods."""

from dataclasses import dataclass, field
from math import inf, nan

import numpy as np
import pandas as pd
from scipy.special import ndtri

from pymdr._support.runner import Runner
from pymdr.benchmark.candidates import Candidate, Parameters, make_picture, note_lack_of_memory, why_none
from pymdr.benchmark.competitors import Competitors
from pymdr.benchmark.options import AUTO, AUTO_DIMS, PICTURE_DIMS, Dim, Settings
from pymdr.benchmark.result import About, QualityResult
from pymdr.benchmark.tables import failures_of, failures_table, table_of
from pymdr.core import Array
from pymdr.core.eigen import double_centre
from pymdr.core.geometry import Geometry
from pymdr.core.samples import Samples
from pymdr.core.scale import Scale
from pymdr.scoring.coranking import Comparison, nested_areas

_NEARLY_BEST = 0.95  # more dimensions nearly always keep more, so "auto" takes the lowest that comes this close

_FEW_COLUMNS = 10  # so few can be drawn, whether they vary together or not
_LEVEL = 0.001


@dataclass(frozen=True)
class _Faithfulness:
    """One method in one dimension; the measures are those of `pymdr.metrics.quality`."""

    method: str
    dim: Dim
    rnx_auc: float = nan
    trustworthiness: float = nan
    continuity: float = nan
    distance_correlation: float = nan
    residual_variance: float = nan
    n_components: float = nan
    params: Parameters = field(default_factory=dict)
    error: str = ""


def run_unlabelled(competitors: Competitors, runner: Runner, samples: pd.DataFrame, about: About) -> QualityResult:
    if runner.checkpoint:
        runner = runner.for_inputs(competitors.identity, "unlabelled")
    ready = competitors.embed_all(runner)
    units = [(name, grid, competitors.geometry, competitors.settings) for name, grid in ready.items()]
    judged = runner.map(_judge, units, "Measuring")
    scores = table_of(row for rows, _ in judged for row in rows)
    has_genes = Scale(about["scale"]).has_genes  # an embedding's axes need not vary together
    is_noise = has_genes and looks_like_noise(competitors.samples, competitors.geometry.sq_distances)
    return QualityResult(
        scores=scores.astype({"dim": object}),
        failures=failures_table([row for name, grid in ready.items() for row in failures_of(name, grid)], 1),
        pictures=[
            make_picture(name, grid[best[dim]], dim, competitors.geometry)
            for (name, grid), (_, best) in zip(ready.items(), judged, strict=True)
            for dim in PICTURE_DIMS
            if dim in best
        ],
        samples=samples,
        about={**about, "looks_like_noise": is_noise},
    )


def _judge(
    name: str, grid: list[Candidate], geometry: Geometry, settings: Settings
) -> tuple[list[_Faithfulness], dict[int, int]]:
    """The rows of the scores, and the best candidate in each dimension."""
    note_lack_of_memory(grid)
    best: dict[int, int] = {}
    best_area: dict[int, float] = {}
    for index, candidate in enumerate(grid):
        dims = [dim for dim in settings.searched_dims if candidate.serves(dim)]
        for dim, area in zip(dims, nested_areas(geometry, candidate.embedding, dims), strict=True):
            if area > best_area.get(dim, -inf):
                best[dim], best_area[dim] = index, area
    automatic = {dim: area for dim, area in best_area.items() if dim in AUTO_DIMS}
    top = max(automatic.values(), default=0)
    enough = min(_NEARLY_BEST * top, top)  # an area may be negative
    rows = []
    for wanted in settings.dims:
        size = min((d for d, area in automatic.items() if area >= enough), default=0) if wanted == AUTO else int(wanted)
        if size not in best:
            rows.append(_Faithfulness(name, wanted, error=why_none(grid, wanted)))
            continue
        chosen = grid[best[size]]
        measures = Comparison(geometry, chosen.embedding[:, :size]).measures()
        rows.append(_Faithfulness(name, wanted, n_components=float(size), params=chosen.params, error="", **measures))
    return rows, best


def looks_like_noise(samples: Samples, sq_distances: Array) -> bool:
    """Whether many genes carry the variance, and they covary just as independent ones would.

    With s the genes' sums of squares and r their correlations, the squared entries of the Gram matrix add up to
    Σ s(g)·s(h)·r(g,h)². For independent genes r² has a beta distribution, whose mean and variance are known.
    """
    n = samples.n_samples
    squares = np.concatenate([n * block.var(axis=0) for _, block in samples.column_blocks()])
    total = squares.sum()
    shares = squares / total
    concentration = np.sum(shares**2)
    if concentration > 1 / _FEW_COLUMNS:
        return False
    covariation = np.square(0.5 * double_centre(sq_distances) / total).sum() - concentration
    expected = (1 - concentration) / (n - 1)
    variance_of_r2 = 2 * (n - 2) / ((n - 1) ** 2 * (n + 1))
    variance = 2 * (concentration**2 - np.sum(shares**4)) * variance_of_r2
    # Less than chance is no noise either: principal components are uncorrelated by construction.
    return bool(abs(covariation - expected) <= ndtri(1 - _LEVEL) * np.sqrt(variance))
