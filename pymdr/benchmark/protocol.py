"""The benchmark with labels from start to end: its units of work, and the result that they add up to."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict
from typing import TypedDict, cast

import numpy as np
import pandas as pd

from pymdr._support.runner import Runner
from pymdr._support.threads import one_thread
from pymdr.benchmark.about import About, DifferenceRecord
from pymdr.benchmark.candidates import Candidate
from pymdr.benchmark.competitors import Competitors
from pymdr.benchmark.design import Design
from pymdr.benchmark.permutation import null_scores
from pymdr.benchmark.pictures import Picture, make_picture
from pymdr.benchmark.result import BenchmarkResult, LabelledResult, RegressionResult
from pymdr.benchmark.scoring import Records, score_baselines, score_method
from pymdr.benchmark.settings import PICTURE_DIMS
from pymdr.benchmark.tables import class_predictions, failures_table, mean_predictions, scores_table
from pymdr.benchmark.targets import Classes
from pymdr.core import Array
from pymdr.scoring.difference import class_difference, value_trend

_SPLITS_PER_UNIT = {"nested": 10, "inductive": 2, "paper": 25}


class _Common(TypedDict):
    """What the results for classes and for a measurement share."""

    scores: pd.DataFrame
    failures: pd.DataFrame
    pictures: list[Picture]
    about: About
    permutations: pd.DataFrame
    is_test: Array


def run_benchmark(
    competitors: Competitors, design: Design, runner: Runner, samples: pd.DataFrame, about: About
) -> LabelledResult:
    target, splits = design.target, design.splits
    is_test = np.zeros((len(splits), len(samples)), dtype=bool)
    for split in splits:
        is_test[split.number, split.test] = True
    if runner.checkpoint:
        runner = runner.for_inputs(competitors.identity, target, is_test, design.seed)
    measure = BenchmarkResult.MEASURE if isinstance(target, Classes) else RegressionResult.MEASURE
    ready = competitors.embed_all(runner, splits[0], target)
    records = _score_all(competitors, ready, design, runner)
    null = null_scores(competitors, ready, design, measure, runner)

    measured = competitors.samples, competitors.geometry.sq_distances
    with one_thread():
        if isinstance(target, Classes):
            difference = class_difference(*measured, target.codes, design.units, design.seed)
        else:
            difference = value_trend(*measured, target.values, design.units, design.seed)
    n_groups, n_units = (len(np.unique(ids[target.labelled])) for ids in (target.groups, design.units))
    common = _Common(
        scores=scores_table(records.scores, competitors.names, competitors.settings.dims),
        failures=failures_table(records.failures, len(splits)),
        pictures=_pictures(competitors, ready, Counter(records.picks)),
        about={
            **about,
            "permutation_splits": design.n_null_splits,
            "difference": cast(DifferenceRecord, asdict(difference)),
            "n_units": n_units,
            "splits_divide_repeats": n_units < n_groups,
        },
        permutations=null,
        is_test=is_test,
    )
    if not isinstance(target, Classes):
        samples = samples.assign(value=target.values, group=target.groups)
        return RegressionResult(samples=samples, predictions=mean_predictions(records.predictions), **common)
    samples = samples.assign(**{"class": design.labels.as_categorical(), "group": target.groups})
    if design.labels.set_aside:
        samples["label"] = design.all_labels.as_categorical()
    indices = pd.DataFrame(records.indices, columns=["method", "dim", "split", "davies_bouldin"])
    return BenchmarkResult(
        samples=samples,
        predictions=class_predictions(records.predictions, design.labels.classes),
        davies_bouldin=indices.astype({"method": str, "dim": int, "split": int, "davies_bouldin": float}),
        **common,
    )


def _score_all(competitors: Competitors, ready: dict[str, list[Candidate]], design: Design, runner: Runner) -> Records:
    settings = competitors.settings
    size = _SPLITS_PER_UNIT["inductive" if competitors.rule else settings.protocol]
    chunks = [design.splits[start : start + size] for start in range(0, len(design.splits), size)]

    def units() -> Iterator[tuple[object, ...]]:
        for chunk in chunks:
            for name, sources in competitors.sources(chunk, design.target, ready):
                yield score_method, name, sources, chunk, design.target, settings
            yield score_baselines, competitors.geometry, chunk, design.target

    whole = Records()
    for part in runner.map(_call, units(), "Scoring", len(chunks) * (len(competitors.names) + 1)):
        for name, rows in vars(part).items():
            getattr(whole, name).extend(rows)
    return whole


def _call(function: Callable[..., Records], *arguments: object) -> Records:
    return function(*arguments)


def _pictures(
    competitors: Competitors, ready: dict[str, list[Candidate]], picks: Counter[tuple[str, int, int]]
) -> list[Picture]:
    """For each competitor and picture dimension, all samples under the parameters that most splits chose."""
    pictures = []
    for name, grid in ready.items():
        for dim in PICTURE_DIMS:
            usable = [index for index, candidate in enumerate(grid) if candidate.serves(dim)]
            if usable:
                chosen = grid[max(usable, key=lambda index: picks[name, dim, index])]
                pictures.append(make_picture(name, chosen, dim, competitors.geometry))
    return pictures
