"""The selection as a scikit-learn selector."""

from collections.abc import Sequence
from typing import Self

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d

from pymdr._support.options import make
from pymdr._support.wording import spelling
from pymdr.core import Array, Matrix
from pymdr.design.variables import class_labels
from pymdr.errors import OptionError
from pymdr.estimators.base import validated_samples
from pymdr.reducers.method import require_enough_samples
from pymdr.scoring.labels import aligned_with
from pymdr.selection.components import select
from pymdr.selection.options import Rule


class PCAGeneSelector(SelectorMixin, BaseEstimator):
    """Keeps the genes that load on the principal components that carry the labels.

    By default it keeps the components that explain the labels, and scores each gene by its loading on
    the labels' direction inside them. Any of `threshold`, `n_components`, `components`, `coefficient_threshold`,
    `variance` and `C` asks for the rule of Ocampo et al. (2014) instead: a gene must load on all the components
    that lead a logistic regression. The selector never preprocesses.

    Parameters
    ----------
    n_genes
        Keep this many genes, those of highest score. By default as many as pass an F-test at a false discovery
        rate of 5%, but from 10 to 200; under the paper's rule, `threshold` decides.
    threshold
        Keep the genes whose absolute loading exceeds this in every kept component. The paper's rule takes the median
        absolute loading in those components otherwise.
    n_components
        Keep this many components, those with the largest coefficients. The paper's rule takes 3 otherwise.
    components
        Instead, keep these components, counted from 1.
    coefficient_threshold
        Instead, keep the components whose absolute coefficient exceeds this. With more than two classes, a
        component's coefficients count by their norm.
    variance
        The logistic regression sees the first components that hold this share of the variance (otherwise 0.9), and
        any that are named.
    C
        Inverse strength of its penalty (otherwise 1).
    standardize
        Standardise the genes before the PCA, as the paper does. `transform` returns the original values.

    Attributes
    ----------
    scores_, ranking_
        Each gene's loading on the labels' direction, and its rank by that, from 1. Under the paper's rule the score
        is the smallest absolute loading in the kept components.
    n_passed_
        Under the paper's rule, the number of kept components in which each gene exceeds `threshold_`; otherwise 1
        for a selected gene.
    components_, loadings_
        The kept components' numbers, and their loadings as genes by components.
    coef_, variance_ratio_
        Each component's correlation with the classes, or its coefficient in the logistic regression; and its share
        of the variance.

    Examples
    --------
    >>> import numpy as np
    >>> X, y = np.random.default_rng(0).normal(size=(16, 200)), np.repeat(["a", "b"], 8)
    >>> X[8:, :20] += 4
    >>> PCAGeneSelector(n_genes=20).fit(X, y).get_support(indices=True).tolist() == list(range(20))
    True
    """

    def __init__(
        self,
        n_genes: int | None = None,
        *,
        threshold: float | None = None,
        n_components: int | None = None,
        components: Sequence[int] | None = None,
        coefficient_threshold: float | None = None,
        variance: float | None = None,
        C: float | None = None,
        standardize: bool = True,
    ) -> None:
        self.n_genes = n_genes
        self.threshold = threshold
        self.n_components = n_components
        self.components = components
        self.coefficient_threshold = coefficient_threshold
        self.variance = variance
        self.C = C
        self.standardize = standardize

    def fit(self, X: Matrix, y: ArrayLike) -> Self:
        """Select genes from the samples that have a label."""
        if y is None:
            raise ValueError("PCAGeneSelector requires y to be passed, but the target y is None.")
        samples = validated_samples(self, X, reset=True)
        require_enough_samples(samples.n_samples)
        y = aligned_with(X, y, "y")
        labels = class_labels(y if getattr(y, "ndim", 0) == 1 else column_or_1d(y, dtype=None), samples.n_samples, "y")
        rows = labels.labelled
        if len(rows) < samples.n_samples:
            samples = samples.part(rows)
        selection = select(samples, labels.codes[rows], Rule(**self.get_params()).checked(len(rows), samples.n_genes))
        self.support_, self.threshold_ = selection.support, selection.threshold
        self.scores_, self.ranking_, self.n_passed_ = selection.gene_scores, selection.ranks, selection.n_passed
        self.components_, self.loadings_ = selection.components, selection.loadings()
        self.coef_, self.variance_ratio_ = selection.coefficients, selection.variance_ratio
        return self

    def _get_support_mask(self) -> Array:
        check_is_fitted(self, "support_")
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.target_tags.required = True
        return tags


def as_rule(given: object) -> Rule:
    """The benchmark's `select`: True for the defaults, a dict of the selector's parameters, or a selector."""
    if given is True:
        return Rule()
    params = given.get_params() if isinstance(given, PCAGeneSelector) else given
    if not isinstance(params, dict):
        allowed = f"{spelling().value(True)}, a PCAGeneSelector or a dict of its parameters"
        raise OptionError("select", f"must be {allowed}; got {spelling().value(given)}.")
    unknown = [name for name in params if name not in Rule.declared()]
    if unknown:
        raise ValueError(f"Gene selection has no parameter {unknown[0]}; it has {', '.join(Rule.declared())}.")
    return make(Rule, params)
