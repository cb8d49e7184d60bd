"""Weights that rebuild a sample from its neighbours, from distances alone."""

from collections.abc import Callable

import numpy as np

from pymdr._support.progress import slices
from pymdr._support.threads import in_threads
from pymdr.core import Array
from pymdr.core.distances import exact_search
from pymdr.core.eigen import double_centre
from pymdr.core.geometry import BaseGeometry, Geometry, Query
from pymdr.core.samples import Samples
from pymdr.core.tall import TallGeometry

_REGULARISATION = 1e-3
_DIMENSIONS_PER_NEIGHBOR = 3  # with fewer, the columns do not far outnumber the neighbours
_ROWS_AT_ONCE = 4096
_SHIFTS = 20

# Smallest over mean eigenvalue of a local Gram matrix. Bulk expression data stay above 0.01 up to k = 16.
_FLAT = 3e-3
_NEIGHBORHOODS_READ = 2000
_SAMPLES_FOR_RANK = 200
_RANK_TOLERANCE = 1e-8  # of the typical squared distance; above the rounding of float32 values
_ROUNDING = 1e-13
_NEGATIVE = 1e-6  # of the largest eigenvalue; no rounding reaches this
_MARGIN = 1.1  # at the very least constant, the samples would lie flat in one direction

# From weights (samples x neighbours) and the neighbours' positions (samples x neighbours x axes) to positions.
Blend = Callable[[Array, Array], Array]


def reconstruction_weights(geometry: BaseGeometry, neighbors: Array, sq_to_neighbors: Array, k: int) -> Array:
    """For each row of `neighbors`, the weights that sum to 1 and rebuild that row's sample best.

    Where a geometry's `k` neighbours can rebuild a sample almost exactly, the best weights fit the noise and are
    huge. Then every row is regularised, since the few that happen to be well conditioned fit noise too.
    """
    if len(neighbors) > _ROWS_AT_ONCE:

        def of_some(rows: slice) -> Array:
            return reconstruction_weights(geometry, neighbors[rows], sq_to_neighbors[rows], k)

        return np.vstack(in_threads(of_some, slices(len(neighbors), _ROWS_AT_ONCE), "Weights"))
    local = local_grams(geometry.sq_among(neighbors), sq_to_neighbors)
    trace = sq_to_neighbors.sum(axis=1)
    ridge = _REGULARISATION * trace
    if not _always_regularises(geometry, k):
        ridge[~is_flat(local)] = 0.0
    if not is_euclidean(geometry):  # the error of a reconstruction could otherwise be negative
        ridge -= 2 * np.minimum(np.linalg.eigvalsh(local)[:, 0], 0)
    ridge[trace == 0] = 1.0  # every neighbour is a copy: equal weights
    local += ridge[:, None, None] * np.eye(neighbors.shape[1])
    weights = np.linalg.solve(local, np.ones((*neighbors.shape, 1)))[..., 0]
    return weights / weights.sum(axis=1, keepdims=True)


def _always_regularises(geometry: BaseGeometry, k: int) -> bool:
    k = min(k, geometry.n_samples - 1)  # a new sample can have all fitted ones as neighbours
    return fills_fewer_dimensions(geometry, _DIMENSIONS_PER_NEIGHBOR * k) or mostly_flat(geometry, k)


def weighted_mean(weights: Array, positions: Array) -> Array:
    return np.einsum("ik,ikd->id", weights, positions)


def weighted_mode(weights: Array, positions: Array) -> Array:
    """Where the weight gathers. t-SNE and UMAP can tear neighbours apart, and their mean would lie in the gap.

    Mean shift under a Cauchy kernel, from the heaviest neighbour. The kernel reaches the next neighbour in the picture.
    """
    weights = np.maximum(weights, 0)
    placed = positions[np.arange(len(weights)), weights.argmax(axis=1)]
    sq = np.square(positions - placed[:, None]).sum(axis=2)
    sq_width = sq.min(axis=1, where=sq > 0, initial=np.inf, keepdims=True)
    for _ in range(_SHIFTS):
        pulls = weights / (1 + sq / sq_width)
        placed = weighted_mean(pulls / pulls.sum(axis=1, keepdims=True), positions)
        sq = np.square(positions - placed[:, None]).sum(axis=2)
    return placed


def place_by_reconstruction(
    geometry: Geometry, query: Query, embedding: Array, n_neighbors: int, blend: Blend = weighted_mean
) -> Array:
    """Give each new sample the position that its weights rebuild from its neighbours' positions."""
    neighbors, sq = query.nearest(n_neighbors)
    weights = reconstruction_weights(geometry, neighbors, sq, n_neighbors)
    return blend(weights, embedding[neighbors])


def place_among_many(
    geometry: TallGeometry, new: Samples, embedding: Array, n_neighbors: int, blend: Blend = weighted_mean
) -> Array:
    """The same without the matrix of all distances. A copy of a fitted sample gets that sample's position."""
    new.require_finite()
    neighbors = exact_search(new, geometry.samples, n_neighbors)[0]
    sq = np.empty(neighbors.shape)
    for rows, block in new.row_blocks():
        sq[rows] = np.transpose(
            [np.square(block - geometry.samples.take(one)).sum(axis=1) for one in neighbors[rows].T]
        )
    placed = blend(reconstruction_weights(geometry, neighbors, sq, n_neighbors), embedding[neighbors])
    copies, place = np.nonzero(sq <= 1e-24 * sq.max(axis=1, keepdims=True))
    placed[copies] = embedding[neighbors[copies, place]]
    return placed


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
