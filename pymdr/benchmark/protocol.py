"""The benchmark with labels from start to end: its units of work, their repeat on shuffled labels, and the result."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypedDict

import numpy as np
import pandas as pd

from pymdr._support.runner import Runner
from pymdr._support.threads import one_thread
from pymdr.benchmark.candidates import Candidate, ChosenPicture, make_picture
from pymdr.benchmark.competitors import Competitors
from pymdr.benchmark.options import PICTURE_DIMS, Dim, Settings
from pymdr.benchmark.result import About, BenchmarkResult, LabelledResult, RegressionResult
from pymdr.benchmark.scoring import Records, Source, score_baselines, score_method
from pymdr.benchmark.splitting import Splitting, draw_splits
from pymdr.benchmark.tables import class_predictions, failures_table, mean_predictions, scores_table
from pymdr.benchmark.targets import Classes, Target
from pymdr.core import Array
from pymdr.design.search import LabelTest
from pymdr.design.terms import crossed
from pymdr.scoring.splits import Split

_SPLITS_PER_UNIT = {"nested": 10, "inductive": 2, "paper": 25}


class _Common(TypedDict):
    """What the results for classes and for a measurement share."""

    scores: pd.DataFrame
    failures: pd.DataFrame
    pictures: list[ChosenPicture]
    about: About
    permutations: pd.DataFrame
    is_test: Array
    label_test: LabelTest


def run_labelled(
    competitors: Competitors, splitting: Splitting, runner: Runner, samples: pd.DataFrame, about: About
) -> LabelledResult:
    target, splits = splitting.target, splitting.splits
    is_test = np.zeros((len(splits), len(samples)), dtype=bool)
    for split in splits:
        is_test[split.number, split.test] = True
    if runner.checkpoint:
        runner = runner.for_inputs(competitors.identity, target, is_test, splitting.seed)
    measure = BenchmarkResult.MEASURE if isinstance(target, Classes) else RegressionResult.MEASURE
    ready = competitors.embed_all(runner, splits[0] if competitors.rule else None, target)
    records = _score_all(competitors, ready, splitting, runner)
    null = null_scores(competitors, ready, splitting, measure, runner)

    with one_thread():
        label_test = splitting.design.test()
    units = splitting.design.independence.units[splitting.rows]
    common = _Common(
        scores=scores_table(records.scores, competitors.names, competitors.settings.dims),
        failures=failures_table(records.failures, len(splits)),
        pictures=_pictures(competitors, ready, Counter(records.picks)),
        about={
            **about,
            "permutation_splits": splitting.n_null_splits,
            "splits_divide_repeats": bool(crossed(units, target.groups).max() > crossed(units).max()),
        },
        permutations=null,
        is_test=is_test,
        label_test=label_test,
    )
    if not isinstance(target, Classes):
        samples = samples.assign(value=target.values, group=target.groups)
        return RegressionResult(samples=samples, predictions=mean_predictions(records.predictions), **common)
    samples = samples.assign(**{"class": splitting.labels.as_categorical(), "group": target.groups})
    if splitting.labels.set_aside:
        samples["label"] = splitting.all_labels.as_categorical()
    indices = pd.DataFrame(records.indices, columns=["method", "dim", "split", "davies_bouldin"])
    return BenchmarkResult(
        samples=samples,
        predictions=class_predictions(records.predictions, splitting.labels.classes),
        davies_bouldin=indices.astype({"method": str, "dim": int, "split": int, "davies_bouldin": float}),
        **common,
    )


def _score_all(
    competitors: Competitors, ready: dict[str, list[Candidate]], splitting: Splitting, runner: Runner
) -> Records:
    settings = competitors.settings
    size = _SPLITS_PER_UNIT["inductive" if competitors.vary_by_split else settings.protocol]
    chunks = [splitting.splits[start : start + size] for start in range(0, len(splitting.splits), size)]

    def units() -> Iterator[tuple[object, ...]]:
        for chunk in chunks:
            for name, sources in competitors.sources(chunk, splitting.target, ready):
                yield score_method, name, sources, chunk, splitting.target, settings
            yield score_baselines, [competitors.adjusted(split.train) for split in chunk], chunk, splitting.target

    whole = Records()
    for part in runner.map(_call, units(), "Scoring", len(chunks) * (len(competitors.names) + 1)):
        for name, rows in vars(part).items():
            getattr(whole, name).extend(rows)
    return whole


def _call(function: Callable[..., Records], *arguments: object) -> Records:
    return function(*arguments)


def _pictures(
    competitors: Competitors, ready: dict[str, list[Candidate]], picks: Counter[tuple[str, int, int]]
) -> list[ChosenPicture]:
    """For each competitor and picture dimension, all samples under the parameters that most splits chose."""
    pictures = []
    for name, grid in ready.items():
        for dim in PICTURE_DIMS:
            usable = [index for index, candidate in enumerate(grid) if candidate.serves(dim)]
            if usable:
                chosen = grid[max(usable, key=lambda index: picks[name, dim, index])]
                pictures.append(make_picture(name, chosen, dim, competitors.geometry))
    return pictures


def null_scores(
    competitors: Competitors, ready: dict[str, list[Candidate]], splitting: Splitting, measure: str, runner: Runner
) -> pd.DataFrame:
    """For each permutation, method and dimension, the mean of the `measure` over new splits."""
    settings = replace(competitors.settings, index_dims=())

    def units() -> Iterator[tuple[object, ...]]:
        for number in range(splitting.n_permutations):
            rng = np.random.default_rng([splitting.seed, number])
            target = splitting.target.permuted(rng)
            splits = draw_splits(target, splitting.labels, splitting.n_null_splits, rng)
            yield number, dict(competitors.sources(splits, target, ready)), splits, target, settings, measure

    parts = runner.map(_score_permutation, units(), "Permuting", splitting.n_permutations)
    table = pd.DataFrame([row for part in parts for row in part], columns=["permutation", "method", "dim", measure])
    return table.astype({"permutation": int, "method": str, "dim": object, measure: float})


def _score_permutation(
    number: int, sources: dict[str, list[Source]], splits: list[Split], target: Target, settings: Settings, measure: str
) -> list[tuple[int, str, Dim, float]]:
    rows = []
    for name, source in sources.items():
        scores = score_method(name, source, splits, target, settings).scores
        for dim in settings.dims:
            values = [getattr(score, measure) for score in scores if score.dim == dim and not score.error]
            if values:
                rows.append((number, name, dim, float(np.mean(values))))
    return rows
