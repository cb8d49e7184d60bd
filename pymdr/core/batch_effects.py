"""Estimating and subtracting batch effects by a linear model for each gene, as limma's removeBatchEffect does."""

from dataclasses import dataclass

import numpy as np

from pymdr.core import Array

_DEPENDENT = 1e-7  # a column is explained by those before it if this share of its length is left; R's lm uses the same


@dataclass(frozen=True)
class BatchDesign:
    """The columns of the model, with a row for each sample. NaN marks a sample whose value is unknown."""

    batch: Array  # whose effects are subtracted
    kept: Array  # whose effects are estimated beside them, and stay; without an intercept


def sum_contrasts(codes: Array, n_levels: int) -> Array:
    """Columns for a factor whose effects sum to 0, so that removing them moves every level to their average."""
    contrasts = np.vstack([np.eye(n_levels - 1), -np.ones(n_levels - 1), np.full(n_levels - 1, np.nan)])
    return contrasts[codes]  # the code -1, for unknown, finds the last row


def independent_columns(matrix: Array) -> Array:
    """The positions of the columns that those before them do not explain (Gram-Schmidt)."""
    basis, positions = np.empty((len(matrix), 0)), []
    for position, column in enumerate(matrix.T):
        rest = column - basis @ (basis.T @ column)
        rest -= basis @ (basis.T @ rest)  # a second pass removes the rounding of the first
        length = np.linalg.norm(rest)
        if length > _DEPENDENT * np.linalg.norm(column):
            basis = np.column_stack([basis, rest / length])
            positions.append(position)
    return np.array(positions, dtype=int)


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
