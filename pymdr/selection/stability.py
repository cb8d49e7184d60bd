"""The selection on a cohort, and how often resamples of it select each gene again."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from pymdr._support.checks import generator
from pymdr._support.progress import bar
from pymdr.core import Array
from pymdr.core.moments import standardized
from pymdr.core.samples import Samples
from pymdr.errors import EmptySelectionError
from pymdr.scoring.labels import UNLABELLED, Labels
from pymdr.scoring.splits import require_class_sizes
from pymdr.selection.cohort import Cohort
from pymdr.selection.components import Selection, select
from pymdr.selection.options import SelectionOptions
from pymdr.selection.rule import Rule

_RESAMPLED_SHARE = 0.8


@dataclass(frozen=True)
class ResampledSelection:
    selection: Selection
    rule: Rule  # with its defaults filled in
    classes: Labels  # of the samples that selected the genes; the others are unlabelled
    samples: Samples  # those samples
    n_resamples: int
    frequency: Array  # for each gene, the share of resamples that select it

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

    selection = select(samples, codes, rule, groups=cohort.repeats.units[rows])
    subsets = _resamples(codes, cohort.repeats.groups[rows], options.n_resamples, generator(options.rng))
    frequency = _frequency(samples, codes, rule, selection, bar("Resampling", subsets, options.n_resamples))
    return ResampledSelection(selection, rule, classes, samples, options.n_resamples, frequency)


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


def _frequency(samples: Samples, codes: Array, rule: Rule, full: Selection, subsets: Iterable[Array]) -> Array:
    """The share of the subsets of samples in which each gene is selected."""
    if not rule.is_papers:
        # Fewer samples make fewer genes significant; a shorter list would pass for an unstable one.
        rule = Rule(n_genes=int(full.support.sum()), standardize=rule.standardize)
    counts, n_subsets = np.zeros(samples.n_genes), 0
    for rows in subsets:
        n_subsets += 1
        like = None if rule.components is None else full.scores[rows]
        with suppress(EmptySelectionError):
            counts += select(samples.part(rows), codes[rows], rule, like).support
    return counts / n_subsets if n_subsets else counts * np.nan
