"""The paper's evaluation: four classifiers on the first components of three sets of genes, in each split."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from pymdr._support.checks import generator
from pymdr.core import Array
from pymdr.core.geometry import Geometry, Query
from pymdr.core.moments import standardized
from pymdr.core.samples import Samples
from pymdr.reducers import get_method
from pymdr.scoring.difference import Difference, class_difference
from pymdr.scoring.holdout import hold_out_third
from pymdr.scoring.labels import count_groups
from pymdr.scoring.splits import Split, accuracies, make_splits, stratified_subsample
from pymdr.selection.cohort import Cohort
from pymdr.selection.components import select
from pymdr.selection.options import EvaluationOptions
from pymdr.selection.result import CLASSIFIERS, GENE_SETS, EvaluationFacts, SelectionEvaluation
from pymdr.selection.rule import Rule
from pymdr.selection.subsets import SubsetSelection, in_batches, select_in_subsets, shares_passes
from pymdr.selection.training import Training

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
    cohort.samples.require_finite()

    seed = int(rng.integers(2**31))
    score_batch = partial(_score_splits, cohort, seed, rule, options)
    rows = in_batches(score_batch, splits, options.n_jobs, "Evaluating")
    scores = pd.DataFrame([vars(score) for score in rows])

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


def _score_splits(
    cohort: Cohort, seed: int, rule: Rule, options: EvaluationOptions, splits: Sequence[Split]
) -> list[Score]:
    codes, groups, dims, balanced = cohort.classes.codes, cohort.repeats.groups, options.dims, options.balanced
    if cohort.split is None:
        by_split = _projections(cohort, splits, rule, max(dims))
    else:  # a given split is repeated
        by_split = _projections(cohort, splits[:1], rule, max(dims)) * len(splits)
    scores = []
    for split, projections in zip(splits, by_split, strict=True):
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


def _projections(cohort: Cohort, splits: Sequence[Split], rule: Rule, n_axes: int) -> list[dict[str, _Projection]]:
    """For each split, each of `GENE_SETS` in its principal components. Only training samples are fitted."""
    samples, codes, groups = cohort.samples, cohort.classes.codes, cohort.repeats.groups
    trains = [split.train for split in splits]
    if shares_passes(samples, rule):
        selections = select_in_subsets(samples, codes, trains, rule, groups)
    else:
        one_by_one = (select(samples.part(rows), codes[rows], rule, groups=groups[rows]) for rows in trains)
        selections = [SubsetSelection(found.support, found.f_support, None) for found in one_by_one]

    projections = []
    for split, selection in zip(splits, selections, strict=True):
        assert selection.f_support is not None
        lists = [samples.part(genes=np.flatnonzero(flags)) for flags in (selection.support, selection.f_support)]
        if selection.sq_distances is None:
            of_all = _of_genes(samples, split, rule, n_axes)
        else:
            lists = [Samples(genes.dense()) for genes in lists]  # picked out of the wide matrix only once
            whole = Geometry(selection.sq_distances)
            of_all = _project(whole.subset(split.train), whole.query(split.test, split.train), samples.n_genes, n_axes)
        of_lists = [_of_genes(genes, split, rule, n_axes) for genes in lists]
        projections.append(dict(zip(GENE_SETS, [of_all, *of_lists], strict=True)))
    return projections


def _of_genes(samples: Samples, split: Split, rule: Rule, n_axes: int) -> _Projection:
    train, test = samples.part(split.train), samples.part(split.test)
    if rule.standardize:
        train = standardized(train)
        assert train.gene_scaling is not None
        test = test.rescaled(*train.gene_scaling)
    return _project(Geometry(train), Query(test, train), samples.n_genes, n_axes)


def _project(train: Geometry, test: Query, n_genes: int, n_axes: int) -> _Projection:
    pca = get_method("pca")
    fit = pca.fit_available(train, {"n_components": min(n_axes, train.n_samples - 1, n_genes)})
    return _Projection(n_genes, fit.embedding, pca.place(train, test, fit))
