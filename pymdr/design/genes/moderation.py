"""The moderated t-test: each gene's variance is drawn towards that of genes of its level.

The model is Smyth's (2004), with the trend of Law et al. (2014). It serves the test of each gene, the F-test of a
selection and the proportions of cell types.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import digamma, polygamma, stdtr, stdtrit

from pymdr.core import Array
from pymdr.design.genes.fit import Estimates
from pymdr.design.transformations import natural_spline
from pymdr.scoring.uncertainty import false_discovery_rates

FALSE_DISCOVERY_RATE = 0.05
_FEWEST_FOR_A_TREND = 30  # genes
_TREND_DF = 3  # besides the constant
_LEAST_VARIANCE = 1e-5  # times the median one, so that a constant gene has a logarithm


@dataclass(frozen=True, eq=False)
class VariancePrior:
    variances: Array  # that each gene is expected to have
    df: float  # what that expectation is worth, in samples

    @classmethod
    def of(cls, variances: Array, df: Array, levels: Array | None = None) -> "VariancePrior":
        """By the moments of the variances' logarithms. With the genes' mean `levels`, it follows them."""
        is_used = (df > 0) & np.isfinite(variances)
        if is_used.sum() < 2:
            return cls(np.zeros(len(variances)), 0.0)
        used, (halves, which) = variances[is_used], np.unique(df[is_used] / 2, return_inverse=True)
        logs = (
            np.log(np.maximum(used, _LEAST_VARIANCE * (np.median(used) or 1)))
            + (np.log(halves) - digamma(halves))[which]
        )
        basis = np.ones((len(variances), 1))
        if levels is not None and len(np.unique(levels[is_used])) >= _FEWEST_FOR_A_TREND:
            knots = np.quantile(levels[is_used], np.linspace(0, 1, _TREND_DF + 1))
            basis = np.hstack([basis, natural_spline(np.nan_to_num(levels), np.unique(knots))])
        coefficients, _, rank, _ = np.linalg.lstsq(basis[is_used], logs)
        trend = basis @ coefficients
        # The scatter that sampling does not account for is that of the true variances: trigamma(prior df / 2).
        excess = np.square(logs - trend[is_used]).sum() / (len(logs) - rank) - polygamma(1, halves)[which].mean()
        if excess <= 0:
            return cls(np.exp(trend), float(df[is_used].sum()))
        half = _inverse_trigamma(excess)
        return cls(np.exp(trend + digamma(half) - np.log(half)), min(2 * half, float(df[is_used].sum())))

    def of_genes(self, genes: Array) -> "VariancePrior":
        return VariancePrior(self.variances[genes], self.df)

    def posterior(self, squares: Array, df: Array | float) -> Array:
        total = self.df + np.asarray(df)
        return (self.df * self.variances + squares) / np.where(total > 0, total, np.nan)


def levels_of(logs: Array) -> Array:
    """Each gene's mean over the values that it has."""
    levels = logs.mean(axis=0)
    if len(with_gaps := np.flatnonzero(np.isnan(levels))):
        part = logs[:, with_gaps]
        levels[with_gaps] = np.nansum(part, axis=0) / np.maximum(np.isfinite(part).sum(axis=0), 1)
    return levels


def _inverse_trigamma(value: float) -> float:
    """By Newton's method on the reciprocal, which is nearly a line (Smyth 2004, appendix)."""
    root = 0.5 + 1 / value
    for _ in range(50):
        now = polygamma(1, root)
        step = float(now * (1 - now / value) / polygamma(2, root))
        root += step
        if abs(step) < 1e-10 * root:
            break
    return root


@dataclass(frozen=True, eq=False)
class ModeratedTest:
    """Rows, such as contrasts, by genes. The false discovery rate is that within a row."""

    effects: Array
    errors: Array
    df: Array

    @classmethod
    def of(cls, fit: Estimates, prior: VariancePrior, widening: Array | float = 1.0) -> "ModeratedTest":
        errors = widening * fit.spreads * np.sqrt(prior.posterior(fit.squares, fit.df))
        return cls(fit.effects, np.where(errors > 0, errors, np.nan), fit.df + prior.df)

    def completed_by(self, other: "ModeratedTest") -> "ModeratedTest":
        """With the other's figures for the genes that have none here."""
        is_lacking = np.isnan(self.errors).all(axis=0)
        parts = zip((other.effects, other.errors, other.df), (self.effects, self.errors, self.df), strict=True)
        return ModeratedTest(*(np.where(is_lacking, theirs, own) for theirs, own in parts))

    @cached_property
    def t(self) -> Array:
        return self.effects / self.errors

    @cached_property
    def p_values(self) -> Array:
        return 2 * stdtr(self.df, -np.abs(self.t))

    @cached_property
    def fdr(self) -> Array:
        return np.array([false_discovery_rates(row) for row in self.p_values])

    def critical(self, p_value: float) -> Array:
        """By gene, the t that has this two-sided p-value."""
        df, which = np.unique(self.df, return_inverse=True)
        return -stdtrit(df, p_value / 2)[which].reshape(self.df.shape)

    def is_listed(self, rate: float, n_tested: int | None = None) -> Array:
        """Whether the FDR is at most `rate`, without a p-value for each gene. `n_tested` counts genes not given too."""
        sizes, is_listed = np.abs(self.t), np.isfinite(self.t)
        totals = np.maximum(is_listed.sum(axis=1) if n_tested is None else n_tested, 1)
        df, which = np.unique(self.df, return_inverse=True)
        which, rows = which.reshape(self.df.shape), np.arange(len(sizes))[:, None]
        # The list is the longest whose genes all have p ≤ rate · length / total, and this only ever shortens it.
        while True:
            lengths = is_listed.sum(axis=1)
            least = -stdtrit(df, rate * (np.maximum(lengths, 1) / totals)[:, None] / 2)
            is_listed = sizes >= least[rows, which]
            if np.array_equal(is_listed.sum(axis=1), lengths):
                return is_listed
