"""Variation that the design does not hold: hidden factors, and what the samples of one subject share.

Allowing for either makes the statistics too wide. By how much is measured on contrasts inside the residuals, where no
gene can differ, and the standard errors are widened by as much.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc, stdtrit

from pymdr.core import Array
from pymdr.design.genes.fit import LinearModel
from pymdr.design.genes.moderation import VariancePrior, levels_of

FEWEST_DF = 8  # of the residuals, as ten samples in two classes have
_COUNTS = (1, 2, 3, 5, 8, 12)  # of factors, that are tried
_MOST_OF_DF = 0.4
_FEWEST_GENES, _MOST_GENES = 200, 3000
_MOST_DIMENSIONS = 48  # of the residuals, for the null contrasts; more would only need less widening
_USUAL_CUT = 0.002  # the p-value at which a list of genes commonly ends
_N_CORRELATIONS = 300
_N_NULL_CONTRASTS = 20
_TAIL = 0.001  # the statistics are compared with their law where this share of them lies beyond
_CHANCE = 0.03  # a factor that differs between the classes more clearly than this may be their effect
_N_REWEIGHTS = 4
_LEAST_SCALE = 0.85  # of the standard error of a gene that follows no factor; less is chance
_NO_SAY = 4.0  # standard deviations, at which a gene's weight in a factor's values has fallen to a quarter
_TRIMMED = 0.15  # of the genes' correlations, at each end


@dataclass(frozen=True, eq=False)
class _Rotated:
    """Some genes, on orthonormal directions among the samples."""

    directions: Array  # samples x the dimensions that the design leaves
    residuals: Array  # those dimensions x genes
    tested: Array  # samples x the dimensions that the contrasts lie in
    effects: Array  # those dimensions x genes
    levels: Array

    @classmethod
    def of(cls, design: Array, contrasts: Array, logs: Array, levels: Array) -> "_Rotated":
        complete, triangle = np.linalg.qr(design, mode="complete")
        p = design.shape[1]
        tested, sizes, _ = np.linalg.svd(np.linalg.solve(triangle[:p].T, contrasts), full_matrices=False)
        tested = complete[:, :p] @ tested[:, sizes > 1e-8 * sizes[0]]
        return cls(complete[:, p:], complete[:, p:].T @ logs, tested, tested.T @ logs, levels)


def _some_genes(logs: Array) -> tuple[Array, Array]:
    """The most complete ones that vary, centred, with 0 for a gap; and their levels."""
    n_gaps = np.isnan(logs).sum(axis=0)
    genes = np.flatnonzero(n_gaps <= np.quantile(n_gaps, 0.25))
    genes = genes[np.argsort(np.fmax.reduce(logs)[genes], kind="stable")]  # so that their order does not matter
    logs = logs[:, genes[:: len(genes) // _MOST_GENES or 1]]
    levels = np.nanmean(logs, axis=0)
    centred = np.nan_to_num(logs - levels)
    varies = np.abs(centred).max(axis=0) > 1e-9
    return centred[:, varies], levels[varies]


def _prior(squares: Array, df: int, levels: Array) -> VariancePrior:
    return VariancePrior.of(squares / df, np.full(len(squares), df), levels)


def _too_wide(t: Array, df: float) -> float:
    return float(np.quantile(np.abs(t), 1 - _TAIL) / -stdtrit(df, _TAIL / 2))


@dataclass(frozen=True)
class _Widening:
    """An error in how a factor differs between the classes passes to each gene as far as that follows the factor.

    So the variance of t grows with the gene's leverage h in the fit of that difference, as scale² · (1 + slope · h).
    """

    scale: float = 1.0
    slope: float = 0.0

    @classmethod
    def of(cls, t: Array, leverages: Array, df: float) -> "_Widening":
        slope, level = 0.0, 1.0
        for _ in range(_N_REWEIGHTS):  # t² scatters in proportion to its mean
            slope, level = np.polyfit(leverages, np.square(t), 1, w=1 / (level + slope * leverages))
            slope, level = max(slope, 0), max(level, _LEAST_SCALE**2 / 2)
        return cls(max(_too_wide(t / cls(1, slope / level).at(leverages), df), _LEAST_SCALE), slope / level)

    def at(self, leverages: Array) -> Array:
        return self.scale * np.sqrt(1 + self.slope * leverages)


def _leverages(loadings: Array, fitted: Array) -> Array:
    """Of each gene, in a regression on the genes `fitted`. Both are factors x genes, in the genes' own noise."""
    return np.einsum("fg,fg->g", np.linalg.pinv(fitted @ fitted.T) @ loadings, loadings)


@dataclass(frozen=True, eq=False)
class Factors:
    values: Array  # samples x factors
    widenings: Array  # by gene; NaN for one whose gaps leave too few values for them
    follow_labels: bool = False  # so closely that they may be the labels' own effect

    @property
    def count(self) -> int:
        return self.values.shape[1]


def hidden_factors(model: LinearModel, logs: Array) -> Factors:
    """As many as let the smallest change be shown. That is decided on the residuals, which know of no change.

    Their loadings come from the residuals too. How much they differ between the classes is the robust slope of the
    genes' effects on those loadings, in which genes that follow the labels have no say (Wang et al. 2017).
    """
    none = Factors(np.zeros((len(logs), 0)), np.ones(logs.shape[1]))
    if model.residual_df < FEWEST_DF or model.subjects is not None:
        return none
    centred, levels = _some_genes(logs)
    if len(levels) < _FEWEST_GENES:
        return none
    genes = _Rotated.of(model.design, model.contrasts, centred, levels)
    squares, df = np.square(genes.residuals).sum(axis=0), len(genes.residuals)
    axes = _leading_axes(genes.residuals, _prior(squares, df, levels).posterior(squares, df))
    count, widening, gain = _best_count(_signed(axes.T @ genes.residuals), levels)
    if not count:
        return none
    axes = axes[:, :count]
    loadings = axes.T @ genes.residuals
    squares -= np.square(loadings).sum(axis=0)
    variances = _prior(squares, df - count, levels).posterior(squares, df - count)
    slopes = np.array([_robust_slopes(loadings, effect, variances) for effect in genes.effects])
    # By chance a factor differs between the classes as it does along any of the df directions of the residuals.
    f = np.square(slopes) * df
    of_all, of_one = fdtrc(count, df - count + 1, f.mean(axis=1).max()), count * fdtrc(1, df - count + 1, f.max())
    # Factors that differ between the classes take precision from the contrasts, and must not take all that they gave.
    cost = np.sqrt((1 + np.square(slopes).sum(axis=1).max()) * (df - count) / df)
    follow_labels = bool(min(of_all, of_one) < _CHANCE or cost > gain)
    directions = genes.directions @ axes
    leverages = _leverages(_standardised_loadings(model.design, directions, logs), loadings / np.sqrt(variances))
    has_room = df - np.isnan(logs).sum(axis=0) >= max(FEWEST_DF, count / _MOST_OF_DF)
    widenings = np.where(has_room, widening.at(leverages), np.nan)
    return Factors(directions + genes.tested @ slopes, widenings, follow_labels)


def _standardised_loadings(design: Array, directions: Array, logs: Array) -> Array:
    """Of all genes, over the noise that the design and these directions leave."""
    levels, df = levels_of(logs), len(design) - design.shape[1] - directions.shape[1]
    centred = np.nan_to_num(logs - levels, copy=False)
    loadings, known = directions.T @ centred, np.linalg.qr(design)[0].T @ centred
    total, of_factors, of_design = (np.einsum("ng,ng->g", part, part) for part in (centred, loadings, known))
    squares = np.maximum(total - of_factors - of_design, 0)
    return loadings / np.sqrt(_prior(squares, df, levels).posterior(squares, df))


def _leading_axes(residuals: Array, variances: Array) -> Array:
    return np.linalg.eigh((residuals / variances) @ residuals.T)[1][:, ::-1]


def _robust_slopes(loadings: Array, effects: Array, variances: Array) -> Array:
    scales = np.sqrt(variances)
    loadings, effects, trust = loadings / scales, effects / scales, np.ones(len(effects))
    for _ in range(_N_REWEIGHTS):
        weighted = loadings * trust
        slopes = np.linalg.solve(weighted @ loadings.T + 1e-9 * np.eye(len(loadings)), weighted @ effects)
        trust = 1 / (1 + np.square(effects - slopes @ loadings) / _NO_SAY**2) ** 2
    return slopes


def _signed(rows: Array) -> Array:
    """Each row with its longer tail upwards. Random contrasts of such rows do not depend on the samples' order."""
    return rows * np.where(np.einsum("dg,dg,dg->d", rows, rows, rows) < 0, -1, 1)[:, None]


def _best_count(residuals: Array, levels: Array) -> tuple[int, _Widening, float]:
    """With the widening that it needs, and by how many times it shrinks the smallest change that can be shown.

    Each null contrast is a random direction, which the factors have not seen.
    """
    size, rng = min(len(residuals), _MOST_DIMENSIONS), np.random.default_rng(0)
    residuals = np.linalg.qr(rng.normal(size=(len(residuals), size)))[0].T @ residuals
    df, counts = size - 1, [count for count in _COUNTS if count <= size * _MOST_OF_DF]
    priors: dict[int, VariancePrior] = {}
    t, leverages = defaultdict[int, list[Array]](list), defaultdict[int, list[Array]](list)
    errors = defaultdict[int, list[float]](list)
    for _ in range(_N_NULL_CONTRASTS):
        turned = np.linalg.qr(rng.normal(size=(size, size)))[0] @ residuals
        effects, others = turned[0], turned[1:]
        squares = np.square(others).sum(axis=0)
        if not priors:
            priors[0] = _prior(squares, df, levels)
        variances = priors[0].posterior(squares, df)
        errors[0].append(np.log(variances).mean() / 2)
        all_loadings = _leading_axes(others, variances)[:, : counts[-1]].T @ others
        for count in counts:
            loadings = all_loadings[:count]
            left = squares - np.square(loadings).sum(axis=0)
            if count not in priors:
                priors[count] = _prior(left, df - count, levels)
            variances = priors[count].posterior(left, df - count)
            slopes = _robust_slopes(loadings, effects, variances)
            standardised = loadings / np.sqrt(variances)
            leverages[count].append(_leverages(standardised, standardised))
            variances *= 1 + slopes @ slopes
            t[count].append((effects - slopes @ loadings) / np.sqrt(variances))
            errors[count].append(np.log(variances).mean() / 2)
    total_df = {count: df - count + prior.df for count, prior in priors.items()}
    widenings, typical = {0: _Widening()}, {0: 1.0}
    for count in counts:
        of_genes = np.concatenate(leverages[count])
        widenings[count] = _Widening.of(np.concatenate(t[count]), of_genes, total_df[count])
        typical[count] = np.exp(np.log(widenings[count].at(of_genes)).mean())

    def smallest_change(count: int) -> float:
        return typical[count] * np.exp(np.mean(errors[count])) * -stdtrit(total_df[count], _USUAL_CUT / 2)

    best = min(widenings, key=smallest_change)
    return best, widenings[best], smallest_change(0) / smallest_change(best)


def shared_correlation(model: LinearModel, subjects: Array, logs: Array) -> tuple[float, Array]:
    """One correlation for all genes, the trimmed mean of their own by REML (Smyth et al. 2005); and each contrast's
    widening.

    A gene whose own correlation is higher seems too sure of a contrast between subjects, and one whose own is lower of
    a contrast within them. The widening allows for that.
    """
    centred, levels = _some_genes(logs)
    genes = _Rotated.of(model.design, model.contrasts, centred, levels)
    members = (subjects[:, None] == np.unique(subjects)).astype(float)
    # Along these axes the residuals are independent, with the variances 1 − ρ + ρ·size.
    by_subject = genes.directions.T @ members
    sizes, axes = np.linalg.eigh(by_subject @ by_subject.T)
    residuals, is_between = axes.T @ genes.residuals, sizes > 1e-6
    if is_between.all() or not is_between.any() or not len(levels):
        return 0.0, np.ones(model.contrasts.shape[1])
    lowest = 0.01 - 1 / (members.sum(axis=0).max() - 1)
    candidates = np.linspace(np.arctanh(lowest), np.arctanh(0.99), _N_CORRELATIONS)
    variances = 1 + np.tanh(candidates)[:, None] * (sizes - 1)
    squares = (1 / variances) @ np.square(residuals) + 1e-300
    deviances = np.log(variances).sum(axis=1, keepdims=True) + len(sizes) * np.log(squares)
    own = np.sort(candidates[deviances.argmin(axis=0)])
    cut = int(_TRIMMED * len(own))
    rho = max(float(np.tanh(own[cut : len(own) - cut].mean())), 0.0)

    residuals /= np.sqrt(1 + rho * (sizes[:, None] - 1))
    squares, df = np.square(residuals).sum(axis=0), len(residuals) - 1
    prior, widenings, rng = _prior(squares, df + 1, levels), [], np.random.default_rng(0)
    for part in (is_between, ~is_between):
        residuals[part] = _signed(_leading_axes(residuals[part], squares).T @ residuals[part])
    for between in _shares_between(model, members, rho):
        draws = rng.normal(size=(_N_NULL_CONTRASTS, len(residuals)))
        for part, share in ((is_between, between), (~is_between, 1 - between)):
            draws[:, part] *= np.sqrt(share) / np.linalg.norm(draws[:, part], axis=1, keepdims=True)
        effects = draws @ residuals
        t = effects / np.sqrt(prior.posterior(squares - np.square(effects), df))
        widenings.append(max(_too_wide(t, df + prior.df), 1.0))
    return rho, np.array(widenings)


def _shares_between(model: LinearModel, members: Array, rho: float) -> Array:
    """Of each contrast's variance, the part that comes from the subjects' means."""
    sizes = members.sum(axis=0)
    weighted = model.design - members @ ((rho / (1 - rho + sizes * rho))[:, None] * (members.T @ model.design))
    pulls = weighted @ np.linalg.solve(model.design.T @ weighted, model.contrasts)  # the estimate is pullsᵀ·y
    sums = np.square(members.T @ pulls)
    whole = (1 - rho) * np.square(pulls).sum(axis=0) + rho * sums.sum(axis=0)
    return np.clip((((1 - rho) / sizes + rho) @ sums) / whole, 0, 1)
