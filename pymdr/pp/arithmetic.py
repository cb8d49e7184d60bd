"""What each recorded step does to a matrix. A step may change the matrix that it is given."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from pymdr._support.memory import require_memory
from pymdr._support.wording import spelling
from pymdr.core import Array
from pymdr.core.libraries import require_no_negatives
from pymdr.core.samples import Samples
from pymdr.store.columns import locate_genes
from pymdr.store.history import Step
from pymdr.store.inputs import loaded

WorkingMatrix: TypeAlias = Array | sparse.csr_matrix


def working_copy(samples: Samples) -> WorkingMatrix:
    """The whole matrix in memory, in float64, and sparse if it was."""
    matrix = loaded(samples.matrix)
    if sparse.issparse(matrix):
        matrix = sparse.csr_matrix(matrix, dtype=float, copy=True)
        matrix.sum_duplicates()
        return matrix
    require_memory(np.prod(matrix.shape, dtype=float), "Changing the values", "Keep fewer genes first.")
    return np.array(matrix, float)


def run_step(step: Step, matrix: WorkingMatrix, genes: pd.Index) -> WorkingMatrix:
    return _STEPS[step["name"]](matrix, **step["params"], **by_gene(step.get("statistics"), genes))


def by_gene(statistics: dict[str, Array] | None, genes: pd.Index) -> dict[str, Array]:
    if statistics is None:
        return {}
    known = genes.isin(statistics["gene"])
    if not known.any():
        raise ValueError("The new samples share no gene name with the reference.")
    rows = locate_genes(genes[known], pd.Index(statistics["gene"]), "The reference data")
    aligned = {name: np.full(len(genes), np.nan) for name in statistics if name != "gene"}
    for name, values in aligned.items():
        values[known] = statistics[name][rows]
    return aligned


def densified(matrix: WorkingMatrix, why: str) -> Array:
    if isinstance(matrix, np.ndarray):
        return matrix
    require_memory(np.prod(matrix.shape, dtype=float), f"{why}, which makes the data dense,", "Keep fewer genes first.")
    return matrix.toarray()


def log(matrix: WorkingMatrix, base: float, offset: float, floor: float = -np.inf) -> WorkingMatrix:
    if max(floor, 0) + offset != 1:
        matrix = densified(matrix, "This logarithm")
    values = matrix if isinstance(matrix, np.ndarray) else matrix.data
    np.maximum(values, floor, out=values)
    values += offset
    undefined = values <= 0
    if undefined.any():
        raise ValueError(
            f"{undefined.sum():,} values have no logarithm, down to {np.nanmin(values) - offset:g}. If the data are "
            f"on a log scale already, leave them; otherwise raise low values with {spelling().option('floor')}."
        )
    np.log(values, out=values)
    values /= np.log(base)
    return matrix


def scale_rows(matrix: WorkingMatrix, factors: Array) -> WorkingMatrix:
    if isinstance(matrix, np.ndarray):
        matrix *= factors[:, None]
    else:
        matrix.data *= np.repeat(factors, np.diff(matrix.indptr))
    return matrix


def _normalize_library_size(matrix: WorkingMatrix, target: float, counted: Array) -> WorkingMatrix:
    counts = matrix if (counted == 1).all() else matrix[:, counted == 1]  # the genes that the reference had then
    totals = np.ravel(counts.sum(axis=1))
    require_no_negatives(counts.min())
    if not (totals > 0).all():
        raise ValueError(
            f"Sample number {np.argmin(totals > 0) + 1} has no counts, or missing ones, so no library size."
        )
    return scale_rows(matrix, target / totals)


def _standardize(matrix: WorkingMatrix, mean: Array, scale: Array) -> Array:
    values = densified(matrix, "Standardising")
    values -= mean
    values /= scale
    return values


def _impute(matrix: WorkingMatrix, median: Array) -> WorkingMatrix:
    n_zeros = np.isneginf(matrix if isinstance(matrix, np.ndarray) else matrix.data).sum()
    if n_zeros:
        raise ValueError(
            f"{n_zeros:,} of the values are -Inf, the logarithm of zero. Those genes are off, so a typical value must "
            f"not fill them. Start from the unlogged values and use {spelling().function('pp.log')}, which adds 1."
        )
    if isinstance(matrix, np.ndarray):
        return np.where(np.isfinite(matrix), matrix, median)
    matrix.data = np.where(np.isfinite(matrix.data), matrix.data, median[matrix.indices])
    return matrix


def _arcsinh(matrix: WorkingMatrix, cofactor: float) -> WorkingMatrix:
    values = matrix if isinstance(matrix, np.ndarray) else matrix.data
    np.arcsinh(values / cofactor, out=values)
    return matrix


def _zeros_as_missing(matrix: WorkingMatrix) -> Array:
    values = densified(matrix, "Taking zeros as missing")
    values[values == 0] = np.nan
    return values


def _fill_low(matrix: WorkingMatrix, filling: Array) -> WorkingMatrix:
    return _impute(matrix, filling)


_STEPS: dict[str, Callable[..., WorkingMatrix]] = {
    "normalize_library_size": _normalize_library_size,
    "log": log,
    "standardize": _standardize,
    "impute": _impute,
    "arcsinh": _arcsinh,
    "zeros_as_missing": _zeros_as_missing,
    "fill_low": _fill_low,
}
