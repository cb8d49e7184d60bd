"""How many dimensions the samples and their neighbourhoods fill, from distances alone."""

import numpy as np

from pymdr.core import Array
from pymdr.core.eigen import double_centre
from pymdr.core.geometry import BaseGeometry, Geometry

# Smallest over mean eigenvalue of a local Gram matrix. Bulk expression data stay above 0.01 up to k = 16.
_FLAT = 3e-3
_NEIGHBORHOODS_READ = 2000
_SAMPLES_FOR_RANK = 200
_RANK_TOLERANCE = 1e-8  # of the typical squared distance; above the rounding of float32 values
_ROUNDING = 1e-13
_NEGATIVE = 1e-6  # of the largest eigenvalue; no rounding reaches this
_MARGIN = 1.1  # at the very least constant, the samples would lie flat in one direction


def local_grams(sq_among: Array, sq_to_neighbors: Array) -> Array:
    """For each sample x, (a − x)·(b − x) over its neighbours a and b, by the law of cosines."""
    return 0.5 * (sq_to_neighbors[:, :, None] + sq_to_neighbors[:, None, :] - sq_among)


def is_flat(grams: Array) -> Array:
    """For each local Gram matrix, whether its k neighbours fill fewer than k dimensions, but for slight noise."""
    spectra = np.linalg.eigvalsh(grams)
    return spectra[:, 0] <= _FLAT * spectra.mean(axis=1)


def mostly_flat(geometry: BaseGeometry, k: int) -> bool:
    """Whether most neighbourhoods are flat, as on a surface. Those that hold copies do not count."""

    def measure() -> bool:
        rows = _spread_over(np.arange(geometry.n_samples), _NEIGHBORHOODS_READ)
        groups = np.column_stack([rows, geometry.nearest(k)[rows]])
        has_copies = (np.diff(np.sort(geometry.distinct[groups], axis=1), axis=1) == 0).any(axis=1)
        if has_copies.all():
            return fills_fewer_dimensions(geometry, k)
        sq = geometry.sq_among(groups[~has_copies])
        return bool(is_flat(local_grams(sq[:, 1:, 1:], sq[:, 0, 1:])).mean() > 0.5)

    return geometry.derived(("mostly_flat", k), measure)


def fills_fewer_dimensions(geometry: BaseGeometry, count: int) -> bool:
    """Whether the columns, and not the number of samples, confine the data to fewer than `count` dimensions.

    The rank stands in for the number of columns: distances do not tell that, and constant genes must not count.
    """
    values, noise = _spectrum(geometry, max(_SAMPLES_FOR_RANK, 2 * count))
    return int(np.sum(values > noise)) < min(count, len(values))


def is_euclidean(geometry: BaseGeometry) -> bool:
    """Whether any points have these distances. Given ones, such as Bray-Curtis's, often belong to none."""
    values, _ = _spectrum(geometry, _SAMPLES_FOR_RANK)
    return bool(values[0] > -_NEGATIVE * values[-1])


def made_euclidean(geometry: Geometry) -> Array:
    """The squared distances, plus the constant that makes them Euclidean (Lingoes 1971)."""
    sq = geometry.sq_distances
    if is_euclidean(geometry):
        return sq
    lowest = np.linalg.eigvalsh(double_centre(-0.5 * sq))[0]
    return np.where(sq > 0, sq - 2 * _MARGIN * lowest, 0)


def _spectrum(geometry: BaseGeometry, n_read: int) -> tuple[Array, float]:
    """The eigenvalues of some samples' Gram matrix, ascending, and the size of their noise."""

    def measure() -> tuple[Array, float]:
        rows = _spread_over(np.unique(geometry.distinct, return_index=True)[1], n_read)
        sq = geometry.sq_among(rows[None])[0]
        values = np.linalg.eigvalsh(local_grams(sq[None, 1:, 1:], sq[None, 0, 1:])[0])
        noise = max(_RANK_TOLERANCE * np.median(sq), _ROUNDING * values[-1])
        return values, noise

    return geometry.derived(("spectrum", n_read), measure)


def _spread_over(rows: Array, count: int) -> Array:
    return rows[np.linspace(0, len(rows) - 1, min(count, len(rows))).round().astype(np.intp)]
