"""Distances that the user gives in place of genes, and the checks that they are distances."""

import numpy as np
from scipy import sparse

from pymdr._support.spelling import spelling
from pymdr.core import Array
from pymdr.core.samples import PRECOMPUTED, Samples

_ROUNDING = 1e-6  # of the largest distance, as float32 or a file's six digits leave it


def given_sq_distances(samples: Samples) -> Array:
    """The squared distances among the samples, which may be a part of those in the matrix."""
    n_rows = samples.matrix.shape[0]
    if samples.n_genes != n_rows:
        raise _refusal(f"a square matrix, and this one is {n_rows:,} x {samples.n_genes:,}")
    distances = _columns_of(samples, samples)
    slack = _ROUNDING * np.abs(distances).max()
    if (np.abs(distances.diagonal()) > slack).any():
        row = int(np.abs(distances.diagonal()).argmax())
        raise _refusal(
            f"zeros on the diagonal, and sample {samples.sample_name(row)} is {distances[row, row]:.3g} from itself. "
            "If these are correlations r, give sqrt(2 - 2 r); and list the samples in one order in rows and columns"
        )
    _require_not_negative(distances, samples, samples)
    asymmetry = np.abs(distances - distances.T)
    if asymmetry.max() > 10 * slack:
        row, column = divmod(int(asymmetry.argmax()), len(distances))
        raise _refusal(
            f"a symmetric matrix, and from sample {samples.sample_name(row)} to {samples.sample_name(column)} it has "
            f"{distances[row, column]:.6g}, but {distances[column, row]:.6g} back"
        )
    np.fill_diagonal(distances, 0)
    return np.square(np.maximum(distances + distances.T, 0) / 2)


def given_cross_sq_distances(new: Samples, reference: Samples) -> Array:
    """The squared distances from each new sample (rows) to each of the reference."""
    if new.n_genes != reference.n_genes:
        raise _refusal(f"each new sample's distances to the {reference.n_genes:,} fitted ones, not {new.n_genes:,}")
    distances = _columns_of(new, reference)
    _require_not_negative(distances, new, reference)
    return np.square(np.maximum(distances, 0))


def _columns_of(samples: Samples, reference: Samples) -> Array:
    """The values in the columns that stand for the reference's samples."""
    if sparse.issparse(samples.matrix) or hasattr(samples.matrix, "format"):
        raise _refusal("the distances of all pairs, and a sparse matrix such as a neighbour graph leaves most out")
    distances = samples.part(genes=reference.rows).dense()
    if not np.isfinite(distances).all():
        raise _refusal(f"a number for every pair, and {_first(~np.isfinite(distances), distances, samples, reference)}")
    return distances


def _require_not_negative(distances: Array, samples: Samples, reference: Samples) -> None:
    is_negative = distances < -_ROUNDING * np.abs(distances).max()
    if is_negative.any():
        raise _refusal(f"distances of at least 0, and {_first(is_negative, distances, samples, reference)}")


def _first(is_wrong: Array, distances: Array, samples: Samples, reference: Samples) -> str:
    row, column = divmod(int(is_wrong.argmax()), distances.shape[1])
    return (
        f"from sample {samples.sample_name(row)} to {reference.sample_name(column)} it has {distances[row, column]:.3g}"
    )


def _refusal(need: str) -> ValueError:
    return ValueError(f"This is no distance matrix: {spelling().setting('metric', PRECOMPUTED)} needs {need}.")
