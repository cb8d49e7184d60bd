"""The one-way analysis of variance of each gene: the selection's rival, and the measure of its length."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import stats

from pymdr.core import Array

FALSE_DISCOVERY_RATE = 0.05


def class_contrasts(codes: Array) -> Array:
    """Samples x classes: each class's indicator, centred and divided by the root of its size.

    The squared products of a gene with these columns sum to its sum of squares between the classes.
    """
    indicators = (codes[:, None] == np.unique(codes)).astype(float)
    return (indicators - indicators.mean(axis=0)) / np.sqrt(indicators.sum(axis=0))


def ranks_of(scores: Array) -> Array:
    """1 for the highest score; ties go to the earlier gene."""
    return np.argsort(np.argsort(-scores, kind="stable")) + 1


@dataclass(frozen=True)
class FTest:
    shares: Array  # of each gene's variance that lies between the classes
    n_classes: int
    n_independent: int  # the samples, counting the repeats of one as one

    @cached_property
    def ranks(self) -> Array:
        return ranks_of(self.shares)

    @cached_property
    def fdr(self) -> Array:
        """The p-values, adjusted as by Benjamini and Hochberg (1995) over the genes that are not constant."""
        adjusted, varies = np.ones(len(self.shares)), self.shares > 0
        if self.n_independent > self.n_classes and varies.any():
            # F = (share / df_between) / ((1 - share) / df_within), so without an effect the share is a beta variable.
            null = stats.beta((self.n_classes - 1) / 2, (self.n_independent - self.n_classes) / 2)
            adjusted[varies] = stats.false_discovery_control(null.sf(self.shares[varies]))
        return adjusted

    @property
    def n_significant(self) -> int:
        return int(np.sum(self.fdr <= FALSE_DISCOVERY_RATE))
