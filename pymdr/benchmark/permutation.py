"""The label-permutation test: the whole benchmark again, tuning included, on labels that mean nothing."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from pymdr._support.runner import Runner
from pymdr.benchmark.candidates import Candidate
from pymdr.benchmark.competitors import Competitors, Source
from pymdr.benchmark.options import Dim
from pymdr.benchmark.scoring import score_method
from pymdr.benchmark.settings import Settings
from pymdr.core import Array
from pymdr.scoring.labels import Labels
from pymdr.scoring.permanova import shuffled
from pymdr.scoring.splits import Split, make_splits

SPLITS_PER_PERMUTATION = 10


def permuted(labels: Labels, groups: Array, rng: np.random.Generator) -> Labels:
    """Shuffle what is exchangeable: labels among the groups of one class, and inside the groups of several."""
    codes, rows = labels.codes.copy(), labels.labelled
    codes[rows] = shuffled(codes[rows], groups[rows], rng)
    return replace(labels, codes=codes)


def null_scores(
    competitors: Competitors,
    ready: dict[str, list[Candidate]],
    labels: Labels,
    groups: Array,
    n_splits: int,
    count: int,
    seed: int,
    runner: Runner,
) -> pd.DataFrame:
    """For each permutation, method and dimension, the mean balanced accuracy over `n_splits` new splits."""

    def units() -> Iterator[tuple[object, ...]]:
        for number in range(count):
            rng = np.random.default_rng([seed, number])
            relabelled = permuted(labels, groups, rng)
            splits = make_splits(relabelled, groups, n_splits, rng)
            sources = dict(competitors.sources(splits, relabelled.codes, ready))
            yield number, sources, splits, relabelled.codes, groups, replace(competitors.settings, index_dims=())

    rows = [row for part in runner.map(_score_permutation, units(), "Permuting", count) for row in part]
    table = pd.DataFrame(rows, columns=["permutation", "method", "dim", "balanced_accuracy"])
    return table.astype({"permutation": int, "method": str, "dim": object, "balanced_accuracy": float})


def _score_permutation(
    number: int, sources: dict[str, list[Source]], splits: list[Split], codes: Array, groups: Array, settings: Settings
) -> list[tuple[int, str, Dim, float]]:
    rows = []
    for name, source in sources.items():
        scores = score_method(name, source, splits, codes, groups, settings).scores
        for dim in settings.dims:
            values = [score.balanced_accuracy for score in scores if score.dim == dim and not score.error]
            if values:
                rows.append((number, name, dim, float(np.mean(values))))
    return rows
