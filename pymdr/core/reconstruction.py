"""Weights that rebuild a sample from its neighbours, from distances alone."""

from collections.abc import Callable

import numpy as np

from pymdr._support.progress import slices
from pymdr._support.threads import in_threads
from pymdr.core import Array
from pymdr.core.geometry import BaseGeometry, Geometry, Query
from pymdr.core.neighborhoods import fills_fewer_dimensions, is_euclidean, is_flat, local_grams, mostly_flat
from pymdr.core.samples import Samples
from pymdr.core.search import exact_search
from pymdr.core.tall import TallGeometry

_REGULARISATION = 1e-3
_DIMENSIONS_PER_NEIGHBOR = 3  # with fewer, the columns do not far outnumber the neighbours
_ROWS_AT_ONCE = 4096
_SHIFTS = 20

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
