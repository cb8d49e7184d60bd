"""Neighbour graphs. This module alone decides what happens when a graph falls apart."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from pymdr.core import Array
from pymdr.core.geometry import BaseGeometry, smallest
from pymdr.core.kernels import NEGLIGIBLE_WEIGHT

_BRIDGE_WEIGHT = 1e-4  # the least; a bridge whose weight underflowed would join nothing


@dataclass(frozen=True)
class Graph:
    """A connected graph. An undirected one lists each edge once, with head < tail."""

    n_samples: int
    heads: Array
    tails: Array
    sq_lengths: Array
    is_bridge: Array  # edges added to join the parts
    component_sizes: Array  # the parts before joining, largest first

    def matrix(self, values: Array) -> sparse.csr_array:
        """The edges with the given values. Zeros stay explicit: copies are joined by edges of length 0."""
        ends = (self.heads.astype(np.int32), self.tails.astype(np.int32))
        return sparse.csr_array((values, ends), shape=(self.n_samples,) * 2)

    def affinity(self, weights: Array) -> sparse.csr_array:
        """An undirected graph's symmetric matrix of weights, none so small that the graph would fall apart."""
        matrix = self.matrix(np.maximum(weights, np.where(self.is_bridge, _BRIDGE_WEIGHT, NEGLIGIBLE_WEIGHT)))
        return matrix + matrix.T

    def lengths(self) -> sparse.csr_array:
        """The lengths of an undirected graph's edges, in both directions."""
        ends = np.array([[self.heads, self.tails], [self.tails, self.heads]], dtype=np.int32).reshape(2, -1)
        return sparse.csr_array((np.tile(np.sqrt(self.sq_lengths), 2), tuple(ends)), shape=(self.n_samples,) * 2)


def undirected_graph(geometry: BaseGeometry, n_nearest: int, n_farthest: int = 0) -> Graph:
    """Join two samples when either is a neighbour of the other, and the parts by their shortest edges."""

    def build() -> Graph:
        tables = [geometry.nearest(n_nearest), *([geometry.farthest(n_farthest)] if n_farthest else [])]
        heads, tails = _edges(np.hstack(tables))
        n = geometry.n_samples
        heads, tails = _adjacency(np.minimum(heads, tails), np.maximum(heads, tails), n).nonzero()  # each once, sorted
        _, part = csgraph.connected_components(_adjacency(heads, tails, n), directed=False)
        return _joined(geometry, heads, tails, part, both_ways=False)

    return geometry.derived(("undirected", n_nearest, n_farthest), build)


def directed_graph(geometry: BaseGeometry, n_nearest: int) -> Graph:
    """Point from each sample to its neighbours, and join the closed groups by their shortest edges.

    A closed group is one that no edge leaves. There can be several although the undirected graph is
    connected, and each would give LLE an eigenvalue of zero.
    """
    heads, tails = _edges(geometry.nearest(n_nearest))
    adjacency = _adjacency(heads, tails, geometry.n_samples)
    _, part = csgraph.connected_components(adjacency, connection="strong")
    is_closed = ~np.isin(part, part[heads[part[heads] != part[tails]]])
    graph = _joined(geometry, heads, tails, np.where(is_closed, part, -1), both_ways=True)
    # Every other sample counts towards the closed group that it reaches first.
    closed = np.flatnonzero(is_closed)
    reached = csgraph.dijkstra(adjacency.T, indices=closed, min_only=True, return_predecessors=True)[2]
    return replace(graph, component_sizes=_sizes(part[reached]))


def _edges(neighbor_table: Array) -> tuple[Array, Array]:
    n, k = neighbor_table.shape
    return np.repeat(np.arange(n), k), neighbor_table.ravel()


def _adjacency(heads: Array, tails: Array, n: int) -> sparse.csr_array:
    ends = (heads.astype(np.int32), tails.astype(np.int32))
    return sparse.csr_array((np.ones(len(heads)), ends), shape=(n, n))


def _joined(geometry: BaseGeometry, heads: Array, tails: Array, part: Array, both_ways: bool) -> Graph:
    """Add the bridges between the parts; samples of part −1 belong to none."""
    bridges = _bridges(geometry, part)
    if both_ways:
        bridges = np.vstack([bridges, bridges[:, ::-1]])
    is_bridge = np.arange(len(heads) + len(bridges)) >= len(heads)
    heads, tails = np.concatenate([heads, bridges[:, 0]]), np.concatenate([tails, bridges[:, 1]])
    return Graph(geometry.n_samples, heads, tails, geometry.sq_between(heads, tails), is_bridge, _sizes(part))


def _sizes(part: Array) -> Array:
    return np.sort(np.unique(part, return_counts=True)[1])[::-1].copy()


def _bridges(geometry: BaseGeometry, part: Array) -> Array:
    """The minimum spanning tree of the parts (Prim), as pairs of samples in increasing order."""
    outside = part >= 0
    reach, source = np.full(len(part), np.inf), np.zeros(len(part), dtype=np.intp)
    bridges: list[list[int]] = []
    newcomer = int(outside.argmax())
    while True:
        members = np.flatnonzero(part == part[newcomer])
        outside[members] = False
        if not outside.any():
            return np.array(bridges, dtype=np.intp).reshape(-1, 2)
        others = np.flatnonzero(outside)
        nearest, sq = geometry.nearest_among(members, others)
        closer = sq < reach[others]
        reach[others[closer]], source[others[closer]] = sq[closer], nearest[closer]
        newcomer = int(smallest(np.where(outside, reach, np.inf)[None], 1)[0, 0])
        bridges.append(sorted((int(source[newcomer]), newcomer)))
