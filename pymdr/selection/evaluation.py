"""The paper's evaluation: four classifiers on the first components of three sets of genes, in each split."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from pymdr._support.checks import generator
from pymdr._support.runner import Runner
from pymdr.classifiers.holdout import hold_out_third
from pymdr.core import Array
from pymdr.core.geometry import Geometry, Query
from pymdr.core.moments import standardized
from pymdr.core.samples import Samples
from pymdr.reducers import get_method
from pymdr.scoring.difference import Difference, class_difference
from pymdr.scoring.labels import count_groups
from pymdr.scoring.splits import Split, accuracies, make_splits, stratified_subsample
from pymdr.selection.cohort import Cohort
from pymdr.selection.components import select
from pymdr.selection.options import EvaluationOptions
from pymdr.selection.result import CLASSIFIERS, GENE_SETS, EvaluationFacts, SelectionEvaluation
from pymdr.selection.rule import Rule
from pymdr.selection.training import Training

_SPLITS_PER_UNIT = 5
_MOST_PERMUTED = 1000


@dataclass(frozen=True)
class Evaluation:
    """The result, and what its reader must be warned of."""

    result: SelectionEvaluation
    n_permuted: int  # the samples on which the classes' difference was tested
    given_split_divides_repeats: bool
    favours_largest_class: bool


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
class _Projection:
    """The principal components of one set of genes."""

    n_genes: int
    train: Array
    test: Array


def evaluate(cohort: Cohort, options: EvaluationOptions) -> Evaluation:
    classes, repeats, given = cohort.classes, cohort.repeats, cohort.split
    rng = generator(options.rng)
    if given is None:
        splits = make_splits(classes, repeats.groups, options.n_splits, rng, options.train_size)
    else:
        splits = [replace(given, number=number) for number in range(options.n_splits)]
    divides_repeats = given is not None and _divides_a_group(given, repeats.groups)
    if divides_repeats and options.groups is not None:
        raise ValueError("The given split has a group on both sides.")
    rule = options.checked(min(len(split.train) for split in splits), cohort.samples.n_genes)
    runner = Runner(options.n_jobs, options.progress)
    cohort.samples.require_finite()

    samples, seed = cohort.samples.in_memory(), int(rng.integers(2**31))
    chunks = [splits[start : start + _SPLITS_PER_UNIT] for start in range(0, len(splits), _SPLITS_PER_UNIT)]
    units = [
        (samples, classes.codes, repeats.groups, chunk, seed, rule, options.dims, options.balanced) for chunk in chunks
    ]
    scores = pd.DataFrame([score for part in runner.map(evaluate_splits, units, "Evaluating") for score in part])

    permuted = classes.labelled[stratified_subsample(classes.codes[classes.labelled], _MOST_PERMUTED, rng)]
    difference = _difference(cohort, permuted, seed)
    tested = classes.labelled if given is None else given.test
    facts: EvaluationFacts = {
        "selector": rule.given,
        "balanced": options.balanced,
        "class_sizes": count_groups(classes.codes[tested], repeats.units[tested], len(classes.classes)).tolist(),
        "test_to_train": len(splits[0].test) / len(splits[0].train) if given is None else 0.0,
        "divides_repeats": repeats.too_few or divides_repeats,
        "n_independent": len(np.unique(repeats.units[classes.labelled])),
        "least_p": difference.least_p,
        "apart": difference.apart,
    }
    facts["p_value"] = difference.with_accuracies(SelectionEvaluation(scores, facts).p_accuracy)
    are_unequal = bool(np.ptp(np.bincount(classes.codes[splits[0].train])) > 0)
    return Evaluation(
        SelectionEvaluation(scores, facts), len(permuted), divides_repeats, are_unequal and not options.balanced
    )


def _divides_a_group(split: Split, groups: Array) -> bool:
    return bool(np.intersect1d(groups[split.train], groups[split.test]).size)


def _difference(cohort: Cohort, rows: Array, seed: int) -> Difference:
    samples = cohort.samples.part(rows)
    sq_distances = Geometry(samples).sq_distances
    return class_difference(samples, sq_distances, cohort.classes.codes[rows], cohort.repeats.units[rows], seed)


def evaluate_splits(
    samples: Samples,
    codes: Array,
    groups: Array,
    splits: list[Split],
    seed: int,
    rule: Rule,
    dims: Sequence[int],
    balanced: bool,
) -> list[Score]:
    scores, projections, last = [], {}, None
    for split in splits:
        if last is None or not np.array_equal(split.train, last.train):  # a given split is repeated
            projections, last = _projections(samples, codes, groups, split, rule, max(dims)), split
        y, rng = codes[split.train], np.random.default_rng([seed, split.number])
        held = hold_out_third(y, rng, groups[split.train])
        training = Training(y, groups[split.train], held, int(rng.integers(2**31)), balanced)
        n_axes = projections["all"].train.shape[1]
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


def _projections(
    samples: Samples, codes: Array, groups: Array, split: Split, rule: Rule, n_axes: int
) -> dict[str, _Projection]:
    """Each of `GENE_SETS` in its principal components. Only training samples are fitted."""
    train, test = samples.part(split.train), samples.part(split.test)
    selection = select(train, codes[split.train], rule, groups=groups[split.train])
    if rule.standardize:
        train = standardized(train)
        test = test.rescaled(*train.gene_scaling)  # type: ignore[misc]
    pca, projections = get_method("pca"), {}
    gene_sets = (None, np.flatnonzero(selection.support), np.flatnonzero(selection.f_support))
    for name, genes in zip(GENE_SETS, gene_sets, strict=True):
        fitted = train.part(genes=genes)
        geometry = Geometry(fitted)
        fit = pca.fit_available(geometry, {"n_components": min(n_axes, fitted.n_samples - 1, fitted.n_genes)})
        placed = pca.place(geometry, Query(test.part(genes=genes), fitted), fit)
        projections[name] = _Projection(fitted.n_genes, fit.embedding, placed)
    return projections
