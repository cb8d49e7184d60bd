"""The benchmark with labels from start to end: its units of work, and the result that they add up to."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from typing import cast

import numpy as np
import pandas as pd

from pymdr._support.runner import Runner
from pymdr._support.threads import one_thread
from pymdr.benchmark.about import About, DifferenceRecord
from pymdr.benchmark.candidates import Candidate
from pymdr.benchmark.competitors import Competitors
from pymdr.benchmark.permutation import SPLITS_PER_PERMUTATION, null_scores
from pymdr.benchmark.pictures import Picture, make_picture
from pymdr.benchmark.result import BenchmarkResult
from pymdr.benchmark.scoring import Records, score_baselines, score_method
from pymdr.benchmark.settings import PICTURE_DIMS
from pymdr.benchmark.tables import failures_table, scores_table
from pymdr.core import Array
from pymdr.scoring.difference import class_difference
from pymdr.scoring.labels import Labels
from pymdr.scoring.splits import Split

_SPLITS_PER_UNIT = {"nested": 5, "inductive": 2, "paper": 25}


@dataclass(frozen=True)
class Design:
    """Who is in which class and group, and on which side of each split."""

    labels: Labels  # those that are scored
    all_labels: Labels  # with the classes that are too small for that
    groups: Array
    units: Array  # what the test of a difference permutes: the groups, or repeats that the splits must divide
    splits: list[Split]
    n_permutations: int
    seed: int  # of the permutations


def run_benchmark(
    competitors: Competitors, design: Design, runner: Runner, samples: pd.DataFrame, about: About
) -> BenchmarkResult:
    settings, splits, codes = competitors.settings, design.splits, design.labels.codes
    is_test = np.zeros((len(splits), len(codes)), dtype=bool)
    for split in splits:
        is_test[split.number, split.test] = True
    if runner.checkpoint:
        runner = runner.for_inputs(competitors.identity, codes, design.groups, is_test, design.seed)
    ready = competitors.embed_all(runner, splits[0], codes)

    size = _SPLITS_PER_UNIT["inductive" if competitors.rule else settings.protocol]
    chunks = [splits[start : start + size] for start in range(0, len(splits), size)]

    def units() -> Iterator[tuple[object, ...]]:
        for chunk in chunks:
            for name, sources in competitors.sources(chunk, codes, ready):
                yield score_method, name, sources, chunk, codes, design.groups, settings
            yield score_baselines, competitors.geometry, chunk, codes, design.groups, settings

    records: list[Records] = runner.map(_call, units(), "Scoring", len(chunks) * (len(competitors.names) + 1))
    n_null_splits = min(len(splits), SPLITS_PER_PERMUTATION)
    null = null_scores(
        competitors, ready, design.labels, design.groups, n_null_splits, design.n_permutations, design.seed, runner
    )
    with one_thread():
        difference = class_difference(
            competitors.samples, competitors.geometry.sq_distances, codes, design.units, design.seed
        )
    indices = pd.DataFrame(
        [row for part in records for row in part.indices], columns=["method", "dim", "split", "davies_bouldin"]
    )
    samples = samples.assign(**{"class": design.labels.as_categorical(), "group": design.groups})
    if design.labels.set_aside:
        samples["label"] = design.all_labels.as_categorical()
    n_groups, n_units = (len(np.unique(ids[design.labels.labelled])) for ids in (design.groups, design.units))
    about = {
        **about,
        "permutation_splits": n_null_splits,
        "difference": cast(DifferenceRecord, asdict(difference)),
        "n_units": n_units,
        "splits_divide_repeats": n_units < n_groups,
    }
    return BenchmarkResult(
        scores=scores_table([row for part in records for row in part.scores], competitors.names, settings.dims),
        failures=failures_table([row for part in records for row in part.failures], len(splits)),
        pictures=_pictures(competitors, ready, Counter(pick for part in records for pick in part.picks)),
        samples=samples,
        about=about,
        davies_bouldin=indices.astype({"method": str, "dim": int, "split": int, "davies_bouldin": float}),
        permutations=null,
        is_test=is_test,
    )


def _call(function: Callable[..., Records], *arguments: object) -> Records:
    return function(*arguments)


def _pictures(
    competitors: Competitors, ready: dict[str, list[Candidate]], picks: Counter[tuple[str, int, int]]
) -> list[Picture]:
    """For each competitor and picture dimension, all samples under the parameters that most splits chose."""
    pictures = []
    for name, grid in ready.items():
        for dim in PICTURE_DIMS:
            if usable := [index for index, candidate in enumerate(grid) if candidate.embedding.shape[1] >= dim]:
                chosen = grid[max(usable, key=lambda index: picks[name, dim, index])]
                pictures.append(make_picture(name, chosen, dim, competitors.geometry))
    return pictures
