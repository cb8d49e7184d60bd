"""The paper's evaluation: four classifiers on the first components of three sets of genes, in each split."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle

import numpy as np
import pandas as pd

from pymdr._support.checks import generator
from pymdr._support.runner import Runner
from pymdr.core import Array
from pymdr.core.geometry import Geometry, Query
from pymdr.core.moments import standardized
from pymdr.core.samples import Samples
from pymdr.design.caveats import DividedRepeats, NoAccuracy
from pymdr.findings import Finding
from pymdr.findings.values import InputDescription
from pymdr.reducers import get_method
from pymdr.scoring.labels import count_groups
from pymdr.scoring.splits import Split, make_splits
from pymdr.selection.components import select
from pymdr.selection.options import EvaluationOptions, Rule
from pymdr.selection.result import GENE_SETS, EvaluationFacts, SelectionEvaluation, Unweighted
from pymdr.selection.stability import Cohort
from pymdr.selection.subsets import SubsetSelection, in_batches, select_in_subsets, shares_passes
from pymdr.selection.training import Projection, load_compiled_code, score_split


class TooFewToSplitError(ValueError):
    """A class has so few independent samples that a split would divide one."""


def evaluate(
    cohort: Cohort, options: EvaluationOptions, about: InputDescription, notes: list[Finding]
) -> SelectionEvaluation:
    classes, repeats, given = cohort.classes, cohort.independence, cohort.split
    rng = generator(options.rng)
    if given is None and repeats.divides_units:
        raise TooFewToSplitError(NoAccuracy(classes.name).words().text)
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
    runner, project = Runner(options.n_jobs, options.progress), partial(_projections, cohort, rule, max(options.dims))
    if len(splits) > 1:
        runner.start_early(load_compiled_code)
    distinct = splits if given is None else splits[:1]  # a given split is only repeated
    projections = cycle(in_batches(project, distinct, options.n_jobs, "Selecting"))
    settings = classes.codes, repeats.groups, options.dims, options.balanced, seed
    rows = runner.map(score_split, [(split, next(projections), *settings) for split in splits], "Evaluating")
    scores = pd.DataFrame([vars(score) for of_split in rows for score in of_split])

    test = cohort.design.test()
    tested = classes.labelled if given is None else given.test
    facts: EvaluationFacts = {
        **about,
        "labels": classes.name,
        "classes": classes.classes,
        "selector": rule.given,
        "balanced": options.balanced,
        "class_sizes": count_groups(classes.codes[tested], repeats.units[tested], len(classes.classes)).tolist(),
        "test_to_train": len(splits[0].test) / len(splits[0].train) if given is None else 0.0,
        "splits": f"{len(splits)} random splits" if given is None else f"the given split, tuned {len(splits)} times",
        "divides_repeats": repeats.divides_units or divides_repeats,
    }
    facts["p_value"] = 1.0 if np.isnan(test.effect.p_value) else test.effect.p_value
    are_unequal = bool(np.ptp(np.bincount(classes.codes[splits[0].train])) > 0)
    if divides_repeats or repeats.divides_units:
        notes = [*notes, DividedRepeats()]
    if are_unequal and not options.balanced:
        notes = [*notes, Unweighted()]
    return SelectionEvaluation(scores, facts, notes, test)


def _divides_a_group(split: Split, groups: Array) -> bool:
    return bool(np.intersect1d(groups[split.train], groups[split.test]).size)


def _projections(cohort: Cohort, rule: Rule, n_axes: int, splits: Sequence[Split]) -> list[dict[str, Projection]]:
    """For each split, each of `GENE_SETS` in its principal components. Only training samples are fitted."""
    samples, codes, groups = cohort.samples, cohort.classes.codes, cohort.independence.groups
    trains = [split.train for split in splits]
    if cohort.adjustment is None and shares_passes(samples, rule):
        selections = select_in_subsets(samples, codes, trains, rule, groups)
    else:
        one_by_one = (
            select(samples.part(rows), codes[rows], rule, groups=groups[rows], covariates=cohort.covariates(rows))
            for rows in trains
        )
        selections = [SubsetSelection(found.support, found.f_support, None) for found in one_by_one]

    projections = []
    for split, selection in zip(splits, selections, strict=True):
        assert selection.f_support is not None
        if cohort.adjustment is not None:
            samples = cohort.adjustment.values(cohort.samples, split.train)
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


def _of_genes(samples: Samples, split: Split, rule: Rule, n_axes: int) -> Projection:
    train, test = samples.part(split.train), samples.part(split.test)
    if rule.standardize:
        train = standardized(train)
        assert train.gene_scaling is not None
        test = test.rescaled(*train.gene_scaling)
    return _project(Geometry(train), Query(test, train), samples.n_genes, n_axes)


def _project(train: Geometry, test: Query, n_genes: int, n_axes: int) -> Projection:
    pca = get_method("pca")
    fit = pca.fit_available(train, {"n_components": min(n_axes, train.n_samples - 1, n_genes)})
    return Projection(n_genes, fit.embedding, pca.place(train, test, fit))
