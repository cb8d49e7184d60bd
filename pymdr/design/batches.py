"""Batch corrections: the sample columns as their terms, whether the design allows one, and its linear model."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pymdr._support.wording import listed, listed_in_quotes, spelling
from pymdr.core import Array
from pymdr.design.variables import Variable, read_variable
from pymdr.errors import PymdrWarning
from pymdr.scoring.labels import UNLABELLED

_SHARED_ERRORS = 0.5
_SHARED_VARIANCE = 0.25  # what that much agreement explains of two equal classes

_DEPENDENT = 1e-7  # a column is explained by those before it if this share of its length is left; R's lm uses the same
_AT_ONCE = 64  # columns, so that a design of many patients takes matrix products


@dataclass(frozen=True)
class BatchTerm:
    """One sample column in the model: a factor with its levels, or else a measurement."""

    name: str
    values: Array  # the index into `levels`, or the measurement; NaN where unknown
    levels: tuple[str, ...] = ()
    centre: float = 0.0  # of a measurement

    @classmethod
    def of(cls, variable: Variable) -> "BatchTerm":
        if variable.has_classes:
            return cls(variable.name, np.where(variable.is_known, variable.codes, np.nan), tuple(variable.levels))
        return cls(variable.name, variable.numbers, centre=float(np.nanmean(variable.numbers)))

    @property
    def columns(self) -> Array:
        if not self.levels:
            return self.values[:, None] - self.centre
        return sum_contrasts(np.nan_to_num(self.values, nan=UNLABELLED).astype(int), len(self.levels))

    def predicts(self, other: "BatchTerm") -> bool:
        """Whether, on the samples common to both, either column tells much of the other."""
        both = np.isfinite(self.values) & np.isfinite(other.values)
        if min(len(np.unique(term.values[both])) for term in (self, other)) < 2:
            return False
        if self.levels and other.levels:
            table = pd.crosstab(self.values[both], other.values[both]).to_numpy()
            return max(_errors_removed(table), _errors_removed(table.T)) >= _SHARED_ERRORS
        measured, rest = (other, self) if self.levels else (self, other)
        values, design = measured.values[both], np.column_stack([np.ones(both.sum()), rest.columns[both]])
        fitted = design @ np.linalg.lstsq(design, values, rcond=None)[0]
        return bool(fitted.var() >= _SHARED_VARIANCE * values.var())


def _errors_removed(table: Array) -> float:
    """The share of a majority guess's errors that knowing the row removes (Goodman and Kruskal's λ)."""
    majority = table.sum(axis=0).max()
    return float((table.max(axis=1).sum() - majority) / (table.sum() - majority))


@dataclass(frozen=True)
class BatchDesign:
    """The columns of the model, with a row for each sample. NaN marks a sample whose value is unknown."""

    batch: Array  # whose effects are subtracted
    kept: Array  # whose effects are estimated beside them, and stay; without an intercept


@dataclass(frozen=True)
class BatchModel:
    batches: tuple[BatchTerm, ...]
    kept: tuple[BatchTerm, ...]

    @property
    def design(self) -> BatchDesign:
        n_samples = len(self.batches[0].values)
        return BatchDesign(_columns(self.batches, n_samples), _columns(self.kept, n_samples))


def batch_model(batches: Sequence[pd.Series], kept: Sequence[pd.Series] = ()) -> BatchModel:
    """The model of these named columns. It is an error if it cannot tell a batch from what is to be kept."""
    model = BatchModel(tuple(map(_varying_term, batches)), tuple(map(_varying_term, kept)))
    is_used = np.asarray(np.isfinite([term.values for term in model.batches + model.kept]).all(axis=0))
    for term in model.batches:
        _check_batches(term, is_used, batches[0].index)
    _check_confounding(model, is_used)
    return model


def _varying_term(values: pd.Series) -> BatchTerm:
    if values.nunique() < 2:
        raise ValueError(f"{values.name!r} does not differ between the samples, so it has no effect to remove or keep.")
    return BatchTerm.of(read_variable(values))


def _columns(terms: Sequence[BatchTerm], n_samples: int) -> Array:
    return np.column_stack([np.empty((n_samples, 0)), *(term.columns for term in terms)])


def _check_batches(term: BatchTerm, is_used: Array, sample_names: pd.Index) -> None:
    warn_of_unknown_batch(term, sample_names)
    if not term.levels:
        return
    sizes = np.bincount(term.values[is_used].astype(int), minlength=len(term.levels))
    levels = np.array(term.levels)
    if (sizes == 0).any():
        raise ValueError(
            f"In {term.name!r}, the effect of {listed_in_quotes(levels[sizes == 0].tolist())} cannot be estimated: "
            "each of its samples lacks a value in another of the columns given."
        )
    if (sizes == 1).all():
        raise ValueError(f"Each sample has its own value of {term.name!r}, so removing it would remove everything.")
    if (sizes == 1).any():
        _warn(
            f"In {term.name!r}, a batch of one sample ({listed_in_quotes(levels[sizes == 1].tolist())}) cannot be "
            "told from that sample, which loses all that is its own and moves to the centre. Better leave it out."
        )


def warn_of_unknown_batch(term: BatchTerm, sample_names: pd.Index) -> None:
    unknown = sample_names[~np.isfinite(term.values)]
    if len(unknown):
        _warn(f"Not corrected for {term.name!r}, since their batch is unknown: {listed(list(map(str, unknown)))}.")


def _check_confounding(model: BatchModel, is_used: Array) -> None:
    def rank(*terms: BatchTerm) -> int:
        columns = _columns(terms, len(is_used))[is_used]
        return len(independent_columns(np.column_stack([np.ones(len(columns)), columns])))

    batches, kept = model.batches, model.kept
    of_batches, of_kept, of_all = rank(*batches), rank(*kept), rank(*batches, *kept)
    batch_names, kept_names = ([term.name for term in terms] for terms in (batches, kept))
    hidden_batches = [term.name for term in batches if rank(*kept, term) == of_kept]
    hidden_kept = [term.name for term in kept if rank(*batches, term) == of_batches]
    if kept and (hidden_batches or hidden_kept):
        raise ValueError(
            f"The batch {listed_in_quotes(hidden_batches or batch_names)} is wholly confounded with "
            f"{listed_in_quotes(hidden_kept or kept_names)} ({spelling().option('keep')}): the one follows from the "
            "other, so no method can tell their effects apart. That takes batches that hold more than one class."
        )
    if of_all >= is_used.sum():
        raise ValueError(
            f"{is_used.sum()} samples are too few to estimate the effects of "
            f"{listed_in_quotes(batch_names + kept_names)}: these would explain every value."
        )
    if of_all < of_batches + of_kept - 1:  # both count the intercept
        _warn(
            f"{listed_in_quotes(batch_names)} and {listed_in_quotes(kept_names)} are partly confounded: some classes "
            "share no batch with the others. The differences between those still include the batch's effect."
        )


def _warn(message: str) -> None:
    warnings.warn(message, PymdrWarning, stacklevel=5)


def sum_contrasts(codes: Array, n_levels: int) -> Array:
    """Columns for a factor whose effects sum to 0, so that removing them moves every level to their average."""
    contrasts = np.vstack([np.eye(n_levels - 1), -np.ones(n_levels - 1), np.full(n_levels - 1, np.nan)])
    return contrasts[codes]  # the code -1, for unknown, finds the last row


def independent_columns(matrix: Array) -> Array:
    """The positions of the columns that those before them do not explain (Gram-Schmidt)."""
    basis, positions = np.empty((min(matrix.shape), len(matrix))), list[int]()
    for start in range(0, matrix.shape[1], _AT_ONCE):
        columns, n_earlier = matrix.T[start : start + _AT_ONCE], len(positions)
        for position, rest in enumerate(_left_by(basis[:n_earlier], columns), start):
            rest = _left_by(basis[n_earlier : len(positions)], rest)
            length = np.linalg.norm(rest)
            if length > _DEPENDENT * np.linalg.norm(matrix[:, position]):
                basis[len(positions)] = rest / length
                positions.append(position)
    return np.array(positions, dtype=int)


def _left_by(basis: Array, rows: Array) -> Array:
    rest = rows - rows @ basis.T @ basis
    return rest - rest @ basis.T @ basis  # a second pass removes the rounding of the first


def batch_effects(values: Array, design: BatchDesign) -> Array:
    """The coefficients of the batch columns (rows) for each gene, from the samples whose design and value are known.

    An effect that the other columns leave undetermined is 0.
    """
    model = np.column_stack([np.ones(len(values)), design.kept, design.batch])
    is_used = np.isfinite(model).all(axis=1)
    is_complete = np.isfinite(values).all(axis=0)
    with np.errstate(invalid="ignore"):
        coefficients = _estimator(model, is_used) @ values
    for gene in np.flatnonzero(~is_complete):
        is_measured = np.isfinite(values[:, gene])
        coefficients[:, gene] = _estimator(model, is_used & is_measured) @ np.where(is_measured, values[:, gene], 0)
    return coefficients[-design.batch.shape[1] :]


def _estimator(model: Array, is_used: Array) -> Array:
    """The matrix that turns one gene's values into its least-squares coefficients."""
    estimator, columns = np.zeros(model.T.shape), independent_columns(model[is_used])
    estimator[np.ix_(columns, is_used)] = np.linalg.pinv(model[np.ix_(is_used, columns)])
    return estimator


def subtract_effects(values: Array, batch: Array, effects: Array) -> Array:
    """A sample of unknown batch counts as one of the average batch, and so stays as it is."""
    removed = np.nan_to_num(batch) @ effects
    return np.subtract(values, removed, out=removed)


def without_batch(values: Array, design: BatchDesign) -> Array:
    """A corrected copy of any matrix of samples by columns, such as genes or principal components."""
    return subtract_effects(values, design.batch, batch_effects(values, design))
