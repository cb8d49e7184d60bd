"""The benchmark without labels: parameters and methods are judged by how well they keep neighbourhoods."""

from typing import Any

import pandas as pd

from pymdr._support.runner import Runner
from pymdr.benchmark.candidates import Candidate, note_lack_of_memory
from pymdr.benchmark.competitors import Field
from pymdr.benchmark.pictures import make_picture
from pymdr.benchmark.result import QualityResult
from pymdr.benchmark.scoring import failure_rows, why_none
from pymdr.benchmark.settings import AUTO, AUTO_DIMS, PICTURE_DIMS, Settings
from pymdr.benchmark.structure import looks_like_noise
from pymdr.benchmark.tables import failures_table, parameter_columns
from pymdr.core.geometry import Geometry
from pymdr.scoring.coranking import MEASURES, Comparison

_NEARLY_BEST = 0.95  # more dimensions nearly always keep more, so "auto" takes the lowest that comes this close


def run_unlabelled(field: Field, runner: Runner, samples: pd.DataFrame, about: dict[str, Any]) -> QualityResult:
    if runner.checkpoint:
        runner = runner.for_inputs(field.identity, "unlabelled")
    ready = field.embed_all(runner)
    units = [(name, grid, field.geometry, field.settings) for name, grid in ready.items()]
    judged = runner.map(_judge, units, "Measuring")
    scores = pd.DataFrame([row for rows, _ in judged for row in rows])
    scores = scores.reindex(columns=["method", "dim", *MEASURES, "n_components", *parameter_columns(scores), "error"])
    has_genes = bool(about["scale"])  # an embedding has no scale, and its axes need not vary together
    is_noise = has_genes and looks_like_noise(field.samples, field.geometry.sq_distances)
    return QualityResult(
        scores=scores.astype({"dim": object}),
        failures=failures_table([row for name, grid in ready.items() for row in failure_rows(name, grid)], 1),
        pictures=[
            make_picture(name, grid[best[dim]], dim, field.geometry)
            for (name, grid), (_, best) in zip(ready.items(), judged, strict=True)
            for dim in PICTURE_DIMS
            if dim in best
        ],
        samples=samples,
        about={**about, "looks_like_noise": is_noise},
    )


def _judge(
    name: str, grid: list[Candidate], geometry: Geometry, settings: Settings
) -> tuple[list[dict[str, Any]], dict[int, int]]:
    """The rows of the scores, and the best candidate in each dimension."""
    note_lack_of_memory(grid)
    best, best_area = {}, {}
    dim: Any
    for dim in settings.searched_dims:
        areas = {
            i: Comparison(geometry, c.embedding[:, :dim]).rnx_auc()
            for i, c in enumerate(grid)
            if c.embedding.shape[1] >= dim
        }
        if areas:
            best[dim] = max(areas, key=areas.__getitem__)
            best_area[dim] = areas[best[dim]]
    automatic = {dim: area for dim, area in best_area.items() if dim in AUTO_DIMS}
    enough = min(_NEARLY_BEST * (top := max(automatic.values(), default=0)), top)
    rows = []
    for dim in settings.dims:
        size = min((d for d, area in automatic.items() if area >= enough), default=0) if dim == AUTO else int(dim)
        if size not in best:
            rows.append({"method": name, "dim": dim, "error": why_none(grid, dim)})
            continue
        measures = Comparison(geometry, grid[best[size]].embedding[:, :size]).measures()
        rows.append(
            {
                "method": name,
                "dim": dim,
                **measures,
                "n_components": float(size),
                **grid[best[size]].params,
                "error": "",
            }
        )
    return rows, best
