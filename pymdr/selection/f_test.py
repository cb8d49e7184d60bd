"""The one-way analysis of variance of each gene: the selection's rival, and the measure of its length."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import betainc, betaincinv

from pymdr.core import Array
from pymdr.core.samples import Samples
from pymdr.design.genes.moderation import FALSE_DISCOVERY_RATE, VariancePrior
from pymdr.design.terms import crossed
from pymdr.scoring.uncertainty import false_discovery_rates

_FEWEST_TO_MODERATE = 50  # genes
_MOST_PRIOR_DF = 200


def class_contrasts(codes: Array) -> Array:
    """Samples x classes: each class's indicator, centred and divided by the root of its size.

    The squared products of a gene with these columns sum to its sum of squares between the classes.
    """
    indicators = (codes[:, None] == np.unique(codes)).astype(float)
    return (indicators - indicators.mean(axis=0)) / np.sqrt(indicators.sum(axis=0))


def ranks_of(scores: Array) -> Array:
    """1 for the highest score; ties go to the earlier gene."""
    ranks = np.empty(len(scores), dtype=np.intp)
    ranks[np.argsort(-scores, kind="stable")] = np.arange(1, len(scores) + 1)
    return ranks


def highest(scores: Array, count: int) -> Array:
    """Flag those of rank `count` or better, without a sort."""
    if count >= len(scores):
        return np.ones(len(scores), dtype=bool)
    lowest = np.partition(scores, -count)[-count]
    flags = scores > lowest
    flags[np.flatnonzero(scores == lowest)[: count - flags.sum()]] = True
    return flags


def count_independent(codes: Array, groups: Array | None) -> int:
    """The samples, counting those of one class in one group as one."""
    return len(codes) if groups is None else len(set(zip(groups.tolist(), codes.tolist(), strict=True)))


def sums_of_units(samples: Samples, codes: Array, groups: Array) -> tuple[Array, Array]:
    """Each gene's sum of squares between the classes, and in all, among the means of the independent units."""
    units = crossed(codes, groups)
    averaging = sparse.csr_array((1 / np.bincount(units)[units], (units, np.arange(len(units)))))
    means = np.hstack([averaging @ block for _, block in samples.column_blocks()])
    means -= means.mean(axis=0)
    contrasts = class_contrasts(codes[np.unique(units, return_index=True)[1]])
    return np.square(contrasts.T @ means).sum(axis=0), np.square(means).sum(axis=0)


@dataclass(frozen=True)
class FTest:
    shares: Array  # of each gene's variance that lies between the classes
    n_classes: int
    n_independent: float  # the samples, counting the repeats of one as one; less the covariates, plus the prior's worth
    signs: Array | float = 1.0  # of each gene's difference, if there are two classes

    @cached_property
    def ranks(self) -> Array:
        return ranks_of(self.shares)

    @property
    def statistics(self) -> Array:
        """The root of F, which for two classes is t."""
        residual_df = max(self.n_independent - self.n_classes, 1)
        return self.signs * np.sqrt(
            self.shares / np.maximum(1 - self.shares, 1e-12) * residual_df / (self.n_classes - 1)
        )

    def moderated(self, squares: Array, means: Array) -> "FTest":
        """With each gene's residual variance drawn towards that of genes of its level, as by limma (Smyth 2004).

        `squares` are the genes' sums of squares. The result is the plain test of a study with that many more samples.
        """
        df, is_used = self.n_independent - self.n_classes, (squares > 0) & (self.shares < 1)
        if df < 1 or is_used.sum() < _FEWEST_TO_MODERATE:
            return self
        between, within = self.shares * squares, (1 - self.shares) * squares
        prior = VariancePrior.of(within / df, np.where(is_used, df, 0), means)
        prior_df = min(prior.df, _MOST_PRIOR_DF)
        shares = between / (between + within + prior_df * prior.variances)
        return replace(self, shares=shares, n_independent=self.n_independent + prior_df)

    @cached_property
    def fdr(self) -> Array:
        """The p-values, adjusted as by Benjamini and Hochberg (1995) over the genes that are not constant."""
        if self.n_independent <= self.n_classes:
            return np.ones(len(self.shares))
        p_values = np.where(self.shares > 0, betainc(*self._null, 1 - self.shares), np.nan)
        return np.nan_to_num(false_discovery_rates(p_values), nan=1)

    def count_significant(self, at_most: int) -> int:
        """`n_significant`, or `at_most` if that is less, from as few p-values as it takes."""
        if self.n_independent <= self.n_classes:
            return 0
        least = 1 - betaincinv(*self._null, FALSE_DISCOVERY_RATE)
        ordered = np.sort(self.shares[self.shares >= least])[::-1]
        passes = self._scaled_p_values(ordered[:at_most]) <= FALSE_DISCOVERY_RATE
        if len(ordered) > at_most and not passes[-1]:  # a later one may still pass, and take all before it along
            passes = self._scaled_p_values(ordered) <= FALSE_DISCOVERY_RATE
        return min(int(np.flatnonzero(passes).max(initial=-1)) + 1, at_most)

    @property
    def _null(self) -> tuple[float, float]:
        """F = (share / df_between) / ((1 − share) / df_within), so without an effect 1 − share is a beta variable."""
        return (self.n_independent - self.n_classes) / 2, (self.n_classes - 1) / 2

    def _scaled_p_values(self, largest_first: Array) -> Array:
        places = np.arange(1, len(largest_first) + 1)
        return betainc(*self._null, 1 - largest_first) * np.count_nonzero(self.shares) / places

    @property
    def n_significant(self) -> int:
        return int(np.sum(self.fdr <= FALSE_DISCOVERY_RATE))
