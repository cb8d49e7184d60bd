"""One analysis: from the values and a model to each gene's moderated t."""

from dataclasses import dataclass, field, replace

import numpy as np

from pymdr.core import Array
from pymdr.design.gene_model import GeneModel
from pymdr.design.genes.counts import LogCounts, has_enough_reads
from pymdr.design.genes.fit import LinearModel
from pymdr.design.genes.moderation import ModeratedTest, VariancePrior, levels_of
from pymdr.design.genes.unwanted import Factors, hidden_factors, shared_correlation
from pymdr.design.genes.values import GeneValues


@dataclass(frozen=True, eq=False)
class GeneTest:
    model: LinearModel
    logs: Array
    weights: Array | None
    prior: VariancePrior
    widenings: Array  # contrasts x genes
    moderated: ModeratedTest
    n_factors: int
    plain: "GeneTest | None" = None  # without the factors, for the genes that have no room for them

    @property
    def recorded_design(self) -> Array:
        """Without the hidden factors, which are its last columns."""
        return self.model.design[:, : self.model.design.shape[1] - self.n_factors]

    def without_each(self, contrast: int, genes: Array) -> ModeratedTest:
        """A row for each sample that is left out. The weights, the prior and any hidden factors stay as they are."""
        weights = None if self.weights is None else self.weights[:, genes]
        fit = self.model.fit_without_each(self.logs[:, genes], weights, contrast)
        test = ModeratedTest.of(fit, self.prior.of_genes(genes), self.widenings[contrast, genes])
        return test if self.plain is None else test.completed_by(self.plain.without_each(contrast, genes))


@dataclass(eq=False)
class GeneTester:
    """Tests the same genes under any model of the samples."""

    values: GeneValues  # of the genes that are tested
    genes: Array  # their positions among all
    _logs: dict[bytes, LogCounts | Array] = field(default_factory=dict)

    @classmethod
    def of(cls, values: GeneValues, model: GeneModel) -> "GeneTester":
        """Of the genes that have enough reads; or that have two values which differ."""
        matrix = values.pooled(model.pools).matrix
        if values.are_counts:
            genes = np.flatnonzero(has_enough_reads(matrix, model.design.to_numpy()))
        else:
            genes = np.flatnonzero(np.fmax.reduce(matrix) > np.fmin.reduce(matrix))
        return cls(values.of_genes(genes), genes)

    def factors(self, model: GeneModel) -> Factors:
        logs = self._logs_of(model)
        return hidden_factors(_linear(model), logs.logs if isinstance(logs, LogCounts) else logs)

    def test(self, model: GeneModel, factors: Factors | None = None) -> GeneTest:
        linear, values = _linear(model), self._logs_of(model)
        logs = values.logs if isinstance(values, LogCounts) else values
        # Weights that followed the hidden factors would let one odd sample decide a gene.
        weights = values.weights(linear.design) if isinstance(values, LogCounts) else None
        widenings, n_factors = np.ones((len(model.comparisons), logs.shape[1])), factors.count if factors else 0
        if factors and n_factors:
            linear, widenings = linear.with_columns(factors.values), widenings * factors.widenings
        if linear.subjects is not None:
            correlation, by_contrast = shared_correlation(linear, linear.subjects, logs)
            linear, widenings = replace(linear, correlation=correlation), widenings * by_contrast[:, None]
        fit = linear.fit(logs, weights)
        # The weights of counts have taken the trend out of their variances, but for what the factors then take.
        prior = VariancePrior.of(fit.variances, fit.df, levels_of(logs) if weights is None or n_factors else None)
        moderated, plain = ModeratedTest.of(fit, prior, widenings), None
        if np.isnan(widenings).any():
            plain = self.test(model)
            moderated = moderated.completed_by(plain.moderated)
        return GeneTest(linear, logs, weights, prior, widenings, moderated, n_factors, plain)

    def _logs_of(self, model: GeneModel) -> LogCounts | Array:
        key = model.pools.tobytes()
        if key not in self._logs:
            pooled = self.values.pooled(model.pools)
            self._logs = {key: LogCounts.of(pooled.matrix, pooled.lengths) if pooled.are_counts else pooled.matrix}
        return self._logs[key]


def _linear(model: GeneModel) -> LinearModel:
    subjects = None if model.subjects is None else np.unique(model.subjects.cat.codes, return_inverse=True)[1]
    return LinearModel(model.design.to_numpy(), model.contrasts.to_numpy(), subjects)
