"""How well selected genes classify, on an AnnData."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.checks import as_list, flag, generator, whole_number
from pymdr._support.runner import Runner
from pymdr.benchmark.difference import Difference, class_difference
from pymdr.core import Array
from pymdr.core.geometry import Geometry
from pymdr.report.selection import verdict
from pymdr.scoring.labels import count_groups
from pymdr.scoring.splits import Split, make_splits, stratified_subsample
from pymdr.selection.evaluation import evaluate_splits
from pymdr.selection.result import SelectionEvaluation
from pymdr.selection.selector import as_rule
from pymdr.store.embeddings import claim_key, writable
from pymdr.store.entries import open_entry, stamp
from pymdr.store.leak_guard import refuse_leaked_labels
from pymdr.tl.selection_input import SelectionInput, selection_input

KIND = "selection_evaluation"

_SPLITS_PER_UNIT = 5
_MOST_PERMUTED = 1000


def evaluate_selection(
    adata: AnnData,
    labels: Any,
    n_genes: int | None = None,
    *,
    dims: int | Iterable[int] = (3, 5, 7, 15),
    split: Any = None,
    n_splits: int = 20,
    train_size: int | None = None,
    groups: Any = None,
    prepare: bool = True,
    balanced: bool = True,
    rng: int | np.random.Generator | None = 0,
    n_jobs: int | None = None,
    layer: str | None = None,
    mask_var: Any = None,
    key_added: str | None = None,
    progress: bool = True,
    **selector: Any,
) -> SelectionEvaluation:
    """Estimate how well genes selected like this classify new samples; stored in ``uns["selection_evaluation"]``.

    A lattice network, two SVMs and an extreme learning machine classify on the first principal components of all
    genes, of the selected genes, and of as many genes chosen by the F-test. Everything is fitted on training samples.

    Parameters
    ----------
    dims
        The numbers of components to classify on.
    split
        A sample column of "train" and "test" to use instead of random splits.
    n_splits
        Random splits or, with `split`, repeats of the classifiers' random tuning.
    train_size
        Training samples (or groups) from each class; two thirds by default.
    balanced
        Give every class the same weight in the classifiers, and tune them for balanced accuracy. False is the
        paper's way.
    n_jobs
        As for `pymdr.tl.benchmark`.
    adata, labels, n_genes, groups, prepare, rng, layer, mask_var, key_added, progress, selector
        As for `pymdr.tl.select_genes`.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(20, 200, 20, shift=3)
    >>> evaluate_selection(adata, "class", dims=3, n_splits=3, n_jobs=1, progress=False).beats_chance
    True
    """
    rule = as_rule({"n_genes": n_genes, **selector})
    data = selection_input(
        adata, labels, rule, split=split, groups=groups, layer=layer, mask_var=mask_var, prepare=prepare
    )
    classes, group_of, random = data.classes, data.repeats.groups, generator(rng)
    refuse_leaked_labels(adata, classes, data.given, [])
    n_splits, balanced = whole_number("n_splits", n_splits, 1), flag("balanced", balanced)
    notes, divides_repeats = list(data.about["notes"]), data.repeats.too_few
    if data.split is None:
        splits = make_splits(classes, group_of, n_splits, random, train_size)
    else:
        splits = [replace(data.split, number=number) for number in range(n_splits)]
        if _divides_a_group(data.split, group_of):
            if groups is not None:
                raise ValueError("The given split has a group on both sides.")
            notes.append(verdict.SPLIT_DIVIDES_REPEATS)
            divides_repeats = True
    rule = rule.checked(min(len(s.train) for s in splits), data.samples.n_genes)
    sizes = [whole_number("dims", dim, 1) for dim in as_list(dims) or [None]]
    key, runner = claim_key(adata, KIND, key_added), Runner(n_jobs, progress)
    data.samples.require_finite()

    samples, seed = data.samples.in_memory(), int(random.integers(2**31))
    chunks = [splits[start : start + _SPLITS_PER_UNIT] for start in range(0, n_splits, _SPLITS_PER_UNIT)]
    units = [(samples, classes.codes, group_of, chunk, seed, rule, sizes, balanced) for chunk in chunks]
    scores = pd.DataFrame([score for part in runner.map(evaluate_splits, units, "Evaluating") for score in part])

    permuted = classes.labelled[stratified_subsample(classes.codes[classes.labelled], _MOST_PERMUTED, random)]
    difference = _difference(data, permuted, seed)
    notes += verdict.subsample_caveat(len(permuted), len(classes.labelled))
    if not balanced and np.ptp(np.bincount(classes.codes[splits[0].train])) > 0:
        notes.append(verdict.UNWEIGHTED)
    tested = classes.labelled if split is None else splits[0].test
    about = {
        **data.about,
        "notes": notes,
        "selector": rule.given,
        "balanced": balanced,
        "splits": f"{n_splits} random splits" if split is None else f"the given split, tuned {n_splits} times",
        "class_sizes": count_groups(classes.codes[tested], data.repeats.units[tested], len(classes.classes)).tolist(),
        "test_to_train": len(splits[0].test) / len(splits[0].train) if split is None else 0.0,
        "divides_repeats": divides_repeats,
        "n_independent": len(np.unique(data.repeats.units[classes.labelled])),
        "least_p": difference.least_p,
        "apart": difference.apart,
    }
    p_value = difference.with_accuracies(SelectionEvaluation(scores, about).p_accuracy)
    result = SelectionEvaluation(scores, {**about, "p_value": p_value})
    writable(adata, copy=False).uns[key] = {**stamp(KIND), **result.to_uns(), **data.origin}
    return result


def _divides_a_group(split: Split, groups: Array) -> bool:
    return bool(np.intersect1d(groups[split.train], groups[split.test]).size)


def _difference(data: SelectionInput, rows: Array, seed: int) -> Difference:
    samples = data.samples.part(rows)
    sq_distances = Geometry(samples).sq_distances
    return class_difference(samples, sq_distances, data.classes.codes[rows], data.repeats.units[rows], seed)


def stored_evaluation(adata: AnnData, key: str = KIND) -> SelectionEvaluation:
    """The result that `evaluate_selection` stored in ``uns[key]``.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(12, 100, 20, shift=3)
    >>> result = evaluate_selection(adata, "class", dims=3, n_splits=1, n_jobs=1, progress=False)
    >>> stored_evaluation(adata).verdict() == result.verdict()
    True
    """
    return SelectionEvaluation.from_uns(open_entry(adata.uns, key, KIND, "pymdr.tl.evaluate_selection"))
