"""The principal components that tell the classes apart, and the genes behind them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pymdr._support.threads import one_thread
from pymdr._support.wording import spelling
from pymdr.core import Array
from pymdr.core.geometry import Geometry
from pymdr.core.moments import gene_moments
from pymdr.core.samples import Samples
from pymdr.design.permanova import orthonormal
from pymdr.errors import EmptySelectionError
from pymdr.reducers import get_method
from pymdr.reducers.method import Fit
from pymdr.reducers.pca import loadings_of
from pymdr.selection.f_test import FTest, class_contrasts, count_independent, highest, ranks_of, sums_of_units
from pymdr.selection.options import Rule

_LABEL_SHARE = 0.9
_NEGLIGIBLE = 0.02  # of the best component's share
SHORTEST_LIST, LONGEST_LIST = 10, 200
_PAPERS_COUNT = 3


@dataclass(frozen=True)
class Selection:
    variance_ratio: Array  # of the components that entered the regression
    coefficients: Array  # one row for two classes, else one for each class
    components: Array  # the kept ones, counted from 1
    scores: Array  # samples x kept components
    gene_scores: Array
    threshold: float
    support: Array
    n_passed: Array
    f_test: FTest
    scaled: Samples  # what the PCA saw

    @cached_property
    def ranks(self) -> Array:
        return ranks_of(self.gene_scores)

    @property
    def f_support(self) -> Array:
        """As many genes, by the F-test."""
        return self.f_test.ranks <= self.support.sum()

    def loadings(self) -> Array:
        """Genes x kept components. This costs a pass over the data, which splits and resamples do without."""
        return _loadings(self.scaled, self.scores)


def select(
    samples: Samples,
    codes: Array,
    rule: Rule,
    like: Array | None = None,
    groups: Array | None = None,
    covariates: Array | None = None,
) -> Selection:
    """Apply a checked rule.

    Component numbers mean nothing in a resample, so there `like` gives the scores of the named components
    and the most similar ones are kept. The F-test counts the samples of one class in one of `groups` as one.
    `covariates` is an orthonormal, centred basis of other terms, which are taken out of the genes and the classes.
    """
    n, contrasts, n_independent = samples.n_samples, class_contrasts(codes), count_independent(codes, groups)
    n_classes, tested = contrasts.shape[1], contrasts
    if covariates is not None:
        samples = Samples(samples.dense() - covariates @ samples.weighted_sums(covariates.T))
        tested, contrasts = orthonormal(contrasts, covariates), contrasts - covariates @ (covariates.T @ contrasts)
        n_classes, n_independent = max(tested.shape[1], 1) + 1, n_independent - covariates.shape[1]
    means, variances = gene_moments(samples)
    inverse_deviations = 1 / np.sqrt(np.where(variances > 0, variances, np.inf))
    z_scores = samples.rescaled(means, inverse_deviations)
    scaled = z_scores if rule.standardize else samples
    geometry = Geometry(scaled) if samples.n_genes < n else Geometry(Geometry(scaled).sq_distances)
    pca = get_method("pca").fit_available(geometry, {"n_components": min(n - 1, samples.n_genes)})

    sums, squares = z_scores.weighted_sums(tested.T), np.full(samples.n_genes, n - 1.0)
    signs = np.sign(contrasts[:, 1] @ tested @ sums) if contrasts.shape[1] == 2 else 1.0
    between = np.square(sums).sum(axis=0)
    if groups is not None and count_independent(codes, groups) < n:
        between, squares = sums_of_units(z_scores, codes, groups)
    f_test = FTest(np.minimum(between / np.maximum(squares, 1e-12), 1), n_classes, n_independent, signs)
    if covariates is not None:  # they cost degrees of freedom, which a small study cannot spare
        f_test = f_test.moderated(variances * squares, means)
    if rule.is_papers:
        return _by_all_kept_components(scaled, pca, codes, rule, like, f_test)
    return _by_label_direction(scaled, pca, contrasts, rule.n_genes or default_length(f_test), f_test)


def default_length(f_test: FTest) -> int:
    """As many genes as differ significantly, but enough to draw a picture and few enough to read."""
    shortest = max(min(SHORTEST_LIST, len(f_test.shares) // 4), 1)
    return max(f_test.count_significant(LONGEST_LIST), shortest)


class LabelDirections(NamedTuple):
    correlations: Array  # classes x components
    kept: Array  # the components that carry the classes, counted from 0
    directions: Array  # samples x classes


def label_directions(pca: Fit, contrasts: Array) -> LabelDirections:
    """The classes, as far as the components that carry them can express them."""
    axes = pca.embedding / np.sqrt(pca.eigenvalues)
    # The axes are orthonormal, so these correlations are also the least-squares coefficients of each class.
    correlations = (contrasts / np.linalg.norm(contrasts, axis=0)).T @ axes
    kept = np.unique(np.concatenate([_carriers(row**2) for row in correlations]))
    directions = axes[:, kept] @ (axes[:, kept].T @ contrasts)
    directions -= directions.mean(axis=0)  # rounding would leave a trace of large means
    return LabelDirections(correlations, kept, directions)


def _by_label_direction(scaled: Samples, pca: Fit, contrasts: Array, n_genes: int, f_test: FTest) -> Selection:
    """Score each gene by its loading on the classes' directions."""
    correlations, kept, directions = label_directions(pca, contrasts)
    gene_scores = np.linalg.norm(scaled.weighted_sums(directions.T), axis=0) / np.sqrt(len(directions) - 1)
    support = highest(gene_scores, n_genes)
    return Selection(
        variance_ratio=pca.diagnostic("variance_ratio"),
        coefficients=correlations[1:] if len(correlations) == 2 else correlations,
        components=kept + 1,
        scores=pca.embedding[:, kept],
        gene_scores=gene_scores,
        threshold=float(gene_scores[~support].max(initial=0)),
        support=support,
        n_passed=support.astype(np.int64),
        f_test=f_test,
        scaled=scaled,
    )


def _carriers(shares: Array) -> Array:
    """The components that carry one class, from the share of it that each explains."""
    order = np.argsort(-shares, kind="stable")
    n_needed = np.searchsorted(shares[order].cumsum(), _LABEL_SHARE * shares.sum()) + 1
    # A weak effect has no component of its own. It is spread over many, and each one dropped would cost power.
    n_comparable = np.sum(shares >= _NEGLIGIBLE * shares.max())
    return order[: max(n_needed, n_comparable)]


def _by_all_kept_components(
    scaled: Samples, pca: Fit, codes: Array, rule: Rule, like: Array | None, f_test: FTest
) -> Selection:
    """Steps 1 to 3 of Ocampo et al. 2014: a gene must load on every component that leads a logistic regression."""
    from sklearn.linear_model import LogisticRegression  # slow to import, and the default rule does without

    assert rule.variance is not None
    ratios, rank, n = pca.diagnostic("variance_ratio"), len(pca.eigenvalues), len(codes)
    named = rule.components if like is None and rule.components else []
    n_needed = max([rule.n_components or 1, *named])
    if n_needed > rank:
        raise ValueError(f"Component {n_needed} is needed, but these {n} samples have only {rank}.")
    q = min(max(int(np.searchsorted(ratios.cumsum(), rule.variance - 1e-12)) + 1, n_needed), rank)
    scores = pca.embedding[:, :q]
    with one_thread():  # the problem is small
        # Weighting every sample by C is the same penalty, and scikit-learn renames that parameter in 1.10.
        regression = LogisticRegression(solver="newton-cg", tol=1e-6, max_iter=500)
        coefficients = regression.fit(scores, codes, sample_weight=np.full(n, rule.C)).coef_

    if like is None:
        kept = _leading_components(np.linalg.norm(coefficients, axis=0), rule)
    else:
        kept = np.unique(np.abs(like.T @ (scores / np.linalg.norm(scores, axis=0))).argmax(axis=1))
    sizes = np.abs(_loadings(scaled, scores[:, kept]))
    gene_scores = sizes.min(axis=1)  # a gene passes in all kept components exactly if its smallest loading does
    if rule.n_genes is None:
        threshold = _loading_threshold(sizes, rule)
        support = gene_scores > threshold
    else:
        support = highest(gene_scores, rule.n_genes)
        threshold = float(gene_scores[~support].max(initial=0))
    return Selection(
        variance_ratio=ratios[:q],
        coefficients=coefficients,
        components=kept + 1,
        scores=scores[:, kept],
        gene_scores=gene_scores,
        threshold=threshold,
        support=support,
        n_passed=(sizes > threshold).sum(axis=1),
        f_test=f_test,
        scaled=scaled,
    )


def _loadings(scaled: Samples, scores: Array) -> Array:
    return loadings_of(scaled, scores, np.square(scores).sum(axis=0))[0]


def _leading_components(importance: Array, rule: Rule) -> Array:
    if rule.components is not None:
        return np.subtract(rule.components, 1)
    if rule.coefficient_threshold is None:
        return np.sort(np.argsort(-importance, kind="stable")[: rule.n_components or _PAPERS_COUNT])
    if importance.max() <= rule.coefficient_threshold:
        name = spelling().option
        raise EmptySelectionError(
            f"No component has a coefficient above {name('coefficient_threshold')} = {rule.coefficient_threshold:g}; "
            f"the largest is {importance.max():.3g}. Lower it, or ask for {name('n_components')} instead."
        )
    return np.flatnonzero(importance > rule.coefficient_threshold)


def _loading_threshold(sizes: Array, rule: Rule) -> float:
    best = sizes.min(axis=1).max()
    # Constant genes load on nothing, and must not pull the median down.
    threshold = float(np.median(sizes[sizes.any(axis=1)])) if rule.threshold is None else rule.threshold
    if rule.threshold is None and best <= threshold:  # possible with very few genes
        threshold = float(np.nextafter(best, 0))
    if best <= threshold:
        name = spelling().option
        raise EmptySelectionError(
            f"No gene has a loading above {name('threshold')} = {threshold:g} in all {sizes.shape[1]} kept components; "
            f"the best has {best:.3g}. Lower {name('threshold')}, keep fewer components, or ask for {name('n_genes')}."
        )
    return threshold
