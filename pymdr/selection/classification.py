"""One split of an evaluation: every classifier on the first components of each set of genes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from pymdr.core import Array
from pymdr.scoring.splits import Split, accuracies, hold_out_third
from pymdr.selection.result import CLASSIFIERS
from pymdr.selection.training import SvmProblem, Training


@dataclass(frozen=True)
class Score:
    """A row of `SelectionEvaluation.scores`."""

    genes: str
    classifier: str
    n_components: int
    split: int
    n_genes: int
    accuracy: float = np.nan
    balanced_accuracy: float = np.nan
    error: str = ""


@dataclass(frozen=True)
class Projection:
    """The principal components of one set of genes."""

    n_genes: int
    train: Array
    test: Array


def score_split(
    split: Split,
    projections: dict[str, Projection],
    codes: Array,
    groups: Array,
    dims: Sequence[int],
    balanced: bool,
    seed: int,
) -> list[Score]:
    y, rng = codes[split.train], np.random.default_rng([seed, split.number])
    held = hold_out_third(y, rng, groups[split.train])
    training = Training(y, groups[split.train], held, int(rng.integers(2**31)), balanced)
    n_axes, scores = projections["all"].train.shape[1], []
    for (genes, projection), dim, name in product(projections.items(), dims, CLASSIFIERS):
        cell = (genes, name, dim, split.number, projection.n_genes)
        if dim > n_axes:
            scores.append(Score(*cell, error=f"There are only {n_axes} components."))
            continue
        # A list shorter than `dim` gives all that it has. To skip it would average over the luckier splits alone.
        predicted = training.predict(name, projection.train[:, :dim], projection.test[:, :dim])
        hits = accuracies(predicted, codes[split.test])
        scores.append(Score(*cell, hits["accuracy"], hits["balanced_accuracy"]))
    return scores


def load_compiled_code() -> None:
    """A tiny problem loads the SVM, or compiles it in the first run after an installation."""
    next(SvmProblem(np.arange(2), balanced=False).predictions(1 - np.eye(2), None, [1.0]))
