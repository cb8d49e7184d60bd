"""The selection on a cohort, and how often resamples of it select each gene again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pymdr._support.checks import generator
from pymdr.core import Array
from pymdr.core.moments import standardized
from pymdr.core.samples import Samples
from pymdr.design.adjustment import Adjustment, LabelDesign
from pymdr.design.model import Independence
from pymdr.errors import EmptySelectionError
from pymdr.scoring.labels import UNLABELLED, Labels
from pymdr.scoring.splits import Split, require_class_sizes
from pymdr.selection.components import Selection, select
from pymdr.selection.options import Rule, SelectionOptions

_RESAMPLED_SHARE = 0.8


@dataclass(frozen=True)
class Cohort:
    samples: Samples
    classes: Labels  # without those that are too small to split
    design: LabelDesign
    independence: Independence
    adjustment: Adjustment | None
    split: Split | None  # the user's own

    def covariates(self, rows: Array) -> Array | None:
        return None if self.adjustment is None else self.adjustment.basis(rows)


@dataclass(frozen=True)
class ResampledSelection:
    selection: Selection
    rule: Rule  # with its defaults filled in
    classes: Labels  # of the samples that selected the genes; the others are unlabelled
    samples: Samples  # those samples, without the effects of the other terms
    n_resamples: int
    frequency: Array  # for each gene, the share of resamples that select it
    n_if_independent: int | None  # significant genes, in case the repeats that were guessed are none

    def z_scores(self, ranks: Array, support: Array) -> Array:
        """Samples x the genes of a list, the best first."""
        genes = np.flatnonzero(support)
        return standardized(self.samples.part(genes=genes)).dense()[:, np.argsort(ranks[genes])]


def select_with_resamples(cohort: Cohort, options: SelectionOptions) -> ResampledSelection:
    classes, samples = cohort.classes, cohort.samples
    if cohort.split is not None:
        is_train = np.isin(np.arange(samples.n_samples), cohort.split.train)
        classes = replace(classes, codes=np.where(is_train, classes.codes, UNLABELLED))
    require_class_sizes(classes, classes.counts, "sample")
    rows = classes.labelled
    rule, codes = options.checked(len(rows), samples.n_genes), classes.codes[rows]
    if len(rows) < samples.n_samples:
        samples = samples.part(rows)

    selection = select(samples, codes, rule, groups=cohort.independence.units[rows], covariates=cohort.covariates(rows))
    subsets = _resamples(codes, cohort.independence.groups[rows], options.n_resamples, generator(options.rng))
    adjustment = cohort.adjustment and cohort.adjustment.of_rows(rows)
    frequency = _frequency(samples, codes, rule, selection, list(subsets), adjustment, options.n_jobs)
    n_if_independent = None
    if cohort.design.model.has_guessed_repeats:
        units = cohort.design.model.with_copies_only().independence(cohort.design.labels).units[rows]
        n_if_independent = select(
            samples, codes, Rule(), groups=units, covariates=cohort.covariates(rows)
        ).f_test.n_significant
    samples = adjustment.values(samples, np.arange(len(rows))) if adjustment else samples
    return ResampledSelection(selection, rule, classes, samples, options.n_resamples, frequency, n_if_independent)


def _resamples(codes: Array, groups: Array, count: int, rng: np.random.Generator) -> Iterator[Array]:
    """Four fifths of the groups, drawn apart for each combination of classes that a group holds."""
    group_of = np.unique(groups, return_inverse=True)[1]
    has_class = np.zeros((group_of.max() + 1, codes.max() + 1), dtype=bool)
    has_class[group_of, codes] = True
    stratum_of = np.unique(has_class[:, ::-1], axis=0, return_inverse=True)[1].ravel()
    strata = [np.flatnonzero(stratum_of == stratum) for stratum in np.unique(stratum_of)]
    for _ in range(count):
        drawn = [rng.choice(members, round(_RESAMPLED_SHARE * len(members)), replace=False) for members in strata]
        yield np.flatnonzero(np.isin(group_of, np.concatenate(drawn)))


def _frequency(
    samples: Samples,
    codes: Array,
    rule: Rule,
    full: Selection,
    subsets: list[Array],
    adjustment: Adjustment | None,
    n_jobs: int | None,
) -> Array:
    """The share of the subsets of samples in which each gene is selected."""
    # Imported here for the start-up time: it loads numba, and all that reads a stored selection imports this module.
    from pymdr.selection.subsets import in_batches, select_in_subsets, shares_passes

    if not subsets:
        return np.full(samples.n_genes, np.nan)
    if not rule.is_papers:
        # Fewer samples make fewer genes significant; a shorter list would pass for an unstable one.
        rule = Rule(n_genes=int(full.support.sum()), standardize=rule.standardize)

    def genes_of_one(rows: Array) -> Array:
        like = None if rule.components is None else full.scores[rows]
        try:
            return np.flatnonzero(
                select(
                    samples.part(rows),
                    codes[rows],
                    rule,
                    like,
                    covariates=adjustment.basis(rows) if adjustment else None,
                ).support
            )
        except EmptySelectionError:
            return np.empty(0, dtype=np.intp)

    def genes_of_each(batch: Sequence[Array]) -> list[Array]:
        if adjustment is None and shares_passes(samples, rule):
            return [np.flatnonzero(found.support) for found in select_in_subsets(samples, codes, batch, rule)]
        return [genes_of_one(rows) for rows in batch]

    selected = np.concatenate(in_batches(genes_of_each, subsets, n_jobs, "Resampling"))
    return np.bincount(selected, minlength=samples.n_genes) / len(subsets)
