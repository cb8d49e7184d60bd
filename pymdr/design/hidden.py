"""Factors that the sample table does not record: the leading components of what its terms leave.

They have seen the labels, so they must never help to score those labels.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.linalg import null_space
from scipy.special import betaincc

from pymdr.core import Array
from pymdr.core.eigen import axis_signs
from pymdr.core.moments import gene_moments
from pymdr.design.permanova import adjusted, orthonormal
from pymdr.design.space import SampleSpace
from pymdr.design.terms import Term, design_matrix
from pymdr.design.variables import Variable
from pymdr.scoring.uncertainty import LEVEL

_MOST_FACTORS = 5
_MOST_FLAGGED = 20
_LEAST_SHARE = 0.04  # of all variance. Genes move in small groups in any tissue, and that is no factor of the study.
_STANDS_OUT = 2.0  # times the mean of the later components
_CLEAR_GROUPS = 0.005  # how often normal values fall into two groups as cleanly
_N_DRAWS = 2000
_HOLDS = 0.7  # of a pattern's variance
_ONE_SAMPLE = 0.9  # of a component's variance; then it is that sample's own noise
_OVERLAPS = 0.3  # of a factor's variance, adjusted


@dataclass(frozen=True, eq=False)
class HiddenFactors:
    values: Array  # samples x factors, standardised
    shares: Array  # of all variance
    groups: Array  # samples x factors: 0 or 1 where a factor divides the samples cleanly, else −1
    overlaps: dict[str, tuple[str, float]] = field(default_factory=dict)  # by factor, a column and their R²

    @classmethod
    def none(cls, n_samples: int) -> "HiddenFactors":
        return cls(np.zeros((n_samples, 0)), np.zeros(0), np.zeros((n_samples, 0), dtype=int))

    @property
    def names(self) -> list[str]:
        return [f"hidden_{number}" for number in range(1, len(self.shares) + 1)]


def is_hidden_factor(name: object) -> bool:
    """Whether a column has the name that pymdr gives these factors."""
    return re.fullmatch(r"hidden_\d+", str(name)) is not None


def find_hidden_factors(
    space: SampleSpace, terms: Sequence[Term], suspected: Array | None = None, flagged: Sequence[int] = ()
) -> HiddenFactors:
    """If the factors together hold a `suspected` pattern, such as the sex, they are turned so that one of them is it.

    What is odd about the `flagged` samples is known already, and makes no factor.
    """
    n = space.n_samples
    known = orthonormal(
        np.hstack([design_matrix(terms, np.arange(n)), np.arange(n)[:, None] == np.unique(flagged[:_MOST_FLAGGED])])
    )
    residual_df = min(n - 1 - known.shape[1], space.samples.n_genes)
    if residual_df < 3 or space.samples.holds_distances:
        return HiddenFactors.none(n)
    residuals = space.scores - known @ (known.T @ space.scores)
    squares, directions = np.linalg.eigh(residuals.T @ residuals)
    squares, directions = squares[::-1], directions[:, ::-1]
    total = np.square(space.scores).sum() + space.remainders.sum()
    bound = max(_STANDS_OUT, _reach_of_noise(space, known, residual_df))
    # Scaled to one length, the samples cannot make a factor of one that is merely noisier than the rest.
    lengths = np.sqrt(np.square(residuals).sum(axis=1) + space.remainders)
    evened = residuals / np.maximum(lengths, 1e-6 * lengths.max())[:, None]
    even_squares = np.linalg.eigvalsh(evened.T @ evened)[::-1]
    count = 0
    for place in range(min(_MOST_FACTORS, residual_df - 2, residual_df // 2, len(squares) - 1)):
        later = (squares[place + 1 :].sum() + space.remainders.sum()) / (residual_df - place - 1)
        even_later = (n - even_squares[: place + 1].sum()) / (residual_df - place - 1)
        is_shared = even_squares[place] > np.sqrt(bound) * even_later
        if squares[place] >= max(_LEAST_SHARE * total, bound * later) and is_shared:
            count = place + 1
    directions = directions[:, :count]
    # A sample's own noise makes the component e(i) − H·e(i), whose squared length is 1 − H(i,i).
    room = np.maximum(1 - 1 / n - np.square(known).sum(axis=1), 1e-9)
    own_parts = np.square(residuals @ directions) / squares[:count] / room[:, None]
    if own_parts.max(initial=0) > _ONE_SAMPLE and len(flagged) < _MOST_FLAGGED:
        return find_hidden_factors(space, terms, suspected, [*flagged, int(own_parts.max(axis=1).argmax())])
    if suspected is not None and count > 1:
        directions = _turned(directions, residuals, suspected - suspected.mean() - known @ (known.T @ suspected))
    # The whole samples are projected, so that a factor may differ between the classes, as a batch can (Risso et
    # al. 2014).
    values = space.scores @ directions
    values = values * axis_signs(values) / values.std(axis=0, ddof=1) if count else values
    groups = np.column_stack([np.zeros((n, 0), dtype=int), *(clear_groups(factor) for factor in values.T)])
    return HiddenFactors(values, np.square(residuals @ directions).sum(axis=0) / total, groups)


def recorded_overlaps(hidden: HiddenFactors, variables: Sequence[Variable]) -> dict[str, tuple[str, float]]:
    """For each factor that goes with a column of the table, the one that it goes with most."""
    overlaps: dict[str, tuple[str, float]] = {}
    for variable in variables if hidden.names else ():
        rows = np.flatnonzero(variable.is_known)
        basis, values = orthonormal(variable.columns(rows)), hidden.values[rows] - hidden.values[rows].mean(axis=0)
        rank, residual_df = basis.shape[1], len(rows) - 1 - basis.shape[1]
        shares = np.minimum(np.square(basis.T @ values).sum(axis=0) / np.square(values).sum(axis=0), 1)
        for name, share in zip(hidden.names, shares.tolist(), strict=True):
            is_real = betaincc(rank / 2, residual_df / 2, share) < LEVEL / len(variables)
            if is_real and adjusted(share, len(rows), rank) >= _OVERLAPS and share > overlaps.get(name, ("", 0))[1]:
                overlaps[name] = variable.name, share
    return overlaps


def _turned(directions: Array, residuals: Array, pattern: Array) -> Array:
    """Directions that give uncorrelated factors of the same span, the largest first."""
    factors = residuals @ directions
    weights = np.linalg.lstsq(factors, pattern)[0]
    if np.square(factors @ weights).sum() <= _HOLDS * np.square(pattern).sum():
        return directions
    others = null_space((factors.T @ factors @ weights)[None])
    others = others @ np.linalg.eigh(np.cov(factors @ others, rowvar=False).reshape(others.shape[1], -1))[1]
    turns = np.column_stack([weights / np.linalg.norm(weights), others])
    return directions @ turns[:, np.argsort(-np.square(factors @ turns).sum(axis=0))]


def _reach_of_noise(space: SampleSpace, known: Array, residual_df: int) -> float:
    """The largest component over the mean one, if each gene's residuals were permuted (Buja and Eyuboglu 1992).

    That is the edge of Marchenko and Pastur's law, for as many equal genes as would vary alike, with a margin.
    """
    variances = gene_moments(space.samples)[1] * (space.n_samples - 1)
    if known.size:
        variances = np.maximum(variances - np.square(space.samples.weighted_sums(known.T)).sum(axis=0), 0)
    n_genes = variances.sum() ** 2 / max(np.square(variances).sum(), np.finfo(float).tiny)
    return float((1 + 1.3 * np.sqrt(residual_df / max(n_genes, 1))) ** 2)


def clear_groups(values: Array) -> Array:
    """0 or 1 for each sample if the values fall into two groups far more cleanly than normal ones do; else all −1."""
    n = len(values)
    draws = np.random.default_rng(0).normal(size=(_N_DRAWS, min(n, 200)))
    (share,), (n_low,) = _best_division(values[None])
    is_clear = 2 <= n_low <= n - 2 and share > max(np.quantile(_best_division(draws)[0], 1 - _CLEAR_GROUPS), 0.85)
    return (values >= np.sort(values)[n_low]).astype(int) if is_clear else np.full(n, -1)


def _best_division(rows: Array) -> tuple[Array, Array]:
    """For each row, the share of its variance that the best threshold explains, and how many values lie below that."""
    ordered = np.sort(rows - rows.mean(axis=1, keepdims=True), axis=1)
    n, n_low = rows.shape[1], np.arange(1, rows.shape[1])
    between = np.square(ordered.cumsum(axis=1)[:, :-1]) * n / (n_low * (n - n_low))
    return between.max(axis=1) / np.square(ordered).sum(axis=1), n_low[between.argmax(axis=1)]
