"""The linear model of every gene at once, by generalised least squares.

A gene's samples have the precision P = W − Σ a·aᵀ, where W holds their weights and the sum is over groups of samples.
That one form serves subjects whose samples are correlated, and the classes of a term that no contrast is about, such as
300 pairs: those leave the design, so that each gene needs a small matrix only.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from pymdr.core import Array

_VALUES_AT_ONCE = 2**19  # of samples x columns x genes, so that a block stays in the cache
# Added to each gene's normal equations. What its missing values leave undetermined then has a variance near 1 / _RIDGE.
_RIDGE = 1e-11
_UNDETERMINED = 1e-4 / _RIDGE


@dataclass(frozen=True, eq=False)
class Estimates:
    """The last axis is that of the genes. An effect that a gene's values cannot show is NaN."""

    effects: Array  # a row for each contrast
    spreads: Array  # their standard errors, if the gene's variance were 1
    squares: Array  # of the residuals
    df: Array

    @property
    def variances(self) -> Array:
        return self.squares / np.where(self.df > 0, self.df, np.nan)


@dataclass(frozen=True, eq=False)
class LinearModel:
    """`design` is samples by columns and holds the constant; `contrasts` is columns by contrasts.

    Examples
    --------
    >>> model = LinearModel(np.array([[1.0, 0], [1, 0], [1, 1], [1, 1]]), np.array([[0.0], [1]]))
    >>> model.fit(np.array([[1.0], [3], [6], [8]])).effects.round(6).tolist()
    [[5.0]]
    """

    design: Array
    contrasts: Array
    subjects: Array | None = None  # a code for each sample
    correlation: float = 0.0  # between two samples of one subject

    @property
    def residual_df(self) -> int:
        return self.design.shape[0] - self.design.shape[1]

    def with_columns(self, columns: Array) -> "LinearModel":
        contrasts = np.pad(self.contrasts, ((0, columns.shape[1]), (0, 0)))
        return replace(self, design=np.hstack([self.design, columns]), contrasts=contrasts)

    def fit(self, values: Array, weights: Array | None = None) -> Estimates:
        """Both are samples by genes. A missing value is left out of its gene's fit."""
        parts = [vars(block.estimates()).values() for block in self._blocks(values, weights)]
        return Estimates(*(np.concatenate(pieces, axis=-1) for pieces in zip(*parts, strict=True)))

    def fit_without_each(self, values: Array, weights: Array | None, contrast: int) -> Estimates:
        """Of one contrast, with a row for each sample that is left out."""
        parts = [vars(block.without_each(contrast)).values() for block in self._blocks(values, weights)]
        return Estimates(*(np.concatenate(pieces, axis=-1) for pieces in zip(*parts, strict=True)))

    def _blocks(self, values: Array, weights: Array | None) -> Iterator["_Block"]:
        reduced = self._reduced
        size = max(_VALUES_AT_ONCE // reduced.basis.size, 32)
        for start in range(0, values.shape[1], size):
            block, genes = values[:, start : start + size], slice(start, start + size)
            of_block = np.ones((len(values), 1)) if weights is None else weights[:, genes]
            if (is_missing := np.isnan(block)).any():
                block, of_block = np.where(is_missing, 0.0, block), np.where(is_missing, 0.0, of_block)
            yield _Block(reduced, block, of_block)

    @cached_property
    def _reduced(self) -> "_Reduced":
        if self.subjects is not None and self.correlation:
            return _Reduced.of(self.design, self.contrasts, self.subjects, self.correlation)
        groups, is_taken = _untested_classes(self.design, self.contrasts)
        return _Reduced.of(self.design[:, ~is_taken], self.contrasts[~is_taken], groups, None)


def _untested_classes(design: Array, contrasts: Array) -> tuple[Array, Array]:
    """Groups that the constant and some indicators stand for, and a flag for those columns."""
    groups = np.zeros(len(design), dtype=int)
    is_taken = (design == 1).all(axis=0)
    is_indicator = ((design == 0) | (design == 1)).all(axis=0) & ~contrasts.any(axis=1) & ~is_taken
    for column in sorted(np.flatnonzero(is_indicator), key=lambda column: design[:, column].sum()):
        members = design[:, column] == 1
        if not groups[members].any():
            groups[members], is_taken[column] = groups.max() + 1, True
    return np.unique(groups, return_inverse=True)[1], is_taken


@dataclass(frozen=True, eq=False)
class _Reduced:
    """The model on orthonormal columns, with what all genes share."""

    basis: Array
    contrasts: Array
    groups: Array
    correlation: float | None  # None if the groups are fixed terms
    summing: sparse.csr_array  # groups x samples
    column_sums: sparse.csr_array  # (groups x columns) x samples

    @classmethod
    def of(cls, design: Array, contrasts: Array, groups: Array, correlation: float | None) -> "_Reduced":
        n, p = design.shape
        summing = sparse.csr_array((np.ones(n), (groups, np.arange(n))))
        if correlation is None:
            design = design - (summing @ design / np.bincount(groups)[:, None])[groups]
        basis, triangle = np.linalg.qr(design)
        places = (groups[:, None] * p + np.arange(p)).ravel(), np.arange(n).repeat(p)
        column_sums = sparse.csr_array((basis.ravel(), places))
        return cls(basis, np.linalg.solve(triangle.T, contrasts), groups, correlation, summing, column_sums)


class _Block:
    """Some genes' fits. `weights` has one column if it is the same for all of them."""

    def __init__(self, model: _Reduced, values: Array, weights: Array) -> None:
        self.model, basis = model, model.basis
        sizes = model.summing @ (weights > 0).astype(float)
        self.unit = weights.mean(axis=0) + np.finfo(float).tiny  # the ridge is relative to this
        self.df = sizes.sum(axis=0)
        if model.correlation is None:
            self.weights = weights
            self.shared = weights / np.sqrt(np.where(sizes > 0, model.summing @ weights, 1))[model.groups]
            self.df -= np.count_nonzero(sizes, axis=0)
        else:  # by Sherman and Morrison, from the correlations (1 − ρ)·I + ρ·11ᵀ of a subject's m samples
            rho = model.correlation
            self.weights = weights / (1 - rho)
            self.shared = np.sqrt(self.weights * (rho / (1 - rho + sizes * rho))[model.groups])
        p = basis.shape[1]
        self.sums = (model.column_sums @ self.shared).T.reshape(weights.shape[1], -1, p)  # genes x groups x columns
        products = (basis[:, :, None] * basis[:, None, :]).reshape(len(basis), -1)
        normal = (self.weights.T @ products).reshape(-1, p, p) - self.sums.transpose(0, 2, 1) @ self.sums
        self.inverse = np.linalg.inv(normal / self.unit[:, None, None] + _RIDGE * np.eye(p))
        self.df -= p - np.round(_RIDGE * np.einsum("gpp->g", self.inverse))
        self.inverse /= self.unit[:, None, None]
        values = values if model.correlation is not None else values - values.mean(axis=0)
        self.coefficients = (self.inverse @ (self._times_precision(values).T @ basis)[:, :, None])[:, :, 0]
        residuals = values - basis @ self.coefficients.T
        self.weighted_residuals = self._times_precision(residuals)
        self.squares = np.maximum(np.einsum("ng,ng->g", residuals, self.weighted_residuals), 0)

    def _times_precision(self, values: Array) -> Array:
        return self.weights * values - self.shared * (self.model.summing @ (self.shared * values))[self.model.groups]

    def estimates(self) -> Estimates:
        contrasts = self.model.contrasts
        variances = np.einsum("gpc,pc->cg", self.inverse @ contrasts, contrasts)
        is_shown = variances * self.unit < _UNDETERMINED * np.square(contrasts).sum(axis=0)[:, None]
        effects = np.where(is_shown, (self.coefficients @ contrasts).T, np.nan)
        spreads = np.broadcast_to(np.sqrt(np.abs(variances)), effects.shape)
        return Estimates(effects, spreads, self.squares, np.broadcast_to(self.df, self.squares.shape))

    def without_each(self, contrast: int) -> Estimates:
        """Leaving a sample out is giving it a column of its own, which changes the fit by one rank (Cook 1977)."""
        model, whole = self.model, self.estimates()
        rows = self.weights.T[:, :, None] * model.basis - self.shared.T[:, :, None] * self.sums[:, model.groups]  # PX
        solved = rows @ self.inverse
        room = self.weights - np.square(self.shared) - np.einsum("gnp,gnp->ng", solved, rows)
        pull = (solved @ model.contrasts[:, contrast]).T
        is_free = room > 1e-7 * self.unit  # otherwise the sample is missing, or alone decides some coefficient
        room = np.where(is_free, room, np.inf)
        is_needed = ~is_free & (np.abs(pull) > 1e-5 * whole.spreads[contrast] * np.sqrt(self.unit))
        effects = np.where(is_needed, np.nan, whole.effects[contrast] - pull * self.weighted_residuals / room)
        return Estimates(
            effects,
            np.broadcast_to(np.sqrt(np.square(whole.spreads[contrast]) + np.square(pull) / room), effects.shape),
            np.maximum(self.squares - np.square(self.weighted_residuals) / room, 0),
            whole.df - is_free,
        )
