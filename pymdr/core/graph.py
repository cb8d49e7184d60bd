"""Neighbour graphs, their Gaussian weights and their shortcuts.

This module alone decides what happens when one falls apart.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from pymdr._support.memory import require_memory
from pymdr._support.wording import spelling
from pymdr.core import Array
from pymdr.core.geometry import BaseGeometry, Geometry, smallest
from pymdr.errors import DegenerateError

_BRIDGE_WEIGHT = 1e-4  # the least; a bridge whose weight underflowed would join nothing

NEGLIGIBLE_WEIGHT = 1e-10

# The search needs paths between most pairs, and a surface of more samples is too dense for shortcuts.
_SEARCHED_UP_TO = 5000
_SHORT_EDGE = 1.5  # median lengths
_DETOUR = 5.0  # on Swiss rolls, the way round a gap is shorter than this many edge lengths, and along a fold longer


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


def exponents(sq_distances: Array, sigma: float) -> Array:
    return sq_distances * (-0.5 / sigma / sigma)


def scale_gamma(sq_distances: Array) -> float:
    """γ of exp(−γ·d²) as one over the total variance: scikit-learn's "scale" for centred data."""
    mean = float(sq_distances.mean())
    return 2 / mean if mean > 0 else 1.0


def kernel_minus_one(geometry: Geometry, sigma: float) -> Array:
    """The kernel less 1. For a large σ all of its information is in the digits that the 1 would cost."""
    require_reach(geometry, sigma)
    return require_variation(geometry, np.expm1(exponents(geometry.sq_distances, sigma)), sigma)


def require_variation(geometry: BaseGeometry, less_one: Array, sigma: float) -> Array:
    if less_one.min() > -np.finfo(float).eps:
        raise _degenerate(geometry, sigma, "large that the kernel is all ones")
    return less_one


def require_reach(geometry: BaseGeometry, sigma: float) -> None:
    """Refuse a σ at which the typical sample is unrelated even to its nearest neighbour."""
    if geometry.typical_nearest / 2 / sigma / sigma > -np.log(NEGLIGIBLE_WEIGHT):
        raise _degenerate(geometry, sigma, "small that the kernel is the identity")


def relative_exponents(sq_distances: Array, sigma: float) -> Array:
    """Exponents with each row's largest at 0, so that a normalised row cannot underflow into 0/0."""
    return exponents(sq_distances - sq_distances.min(axis=1, keepdims=True), sigma)


def _degenerate(geometry: BaseGeometry, sigma: float, problem: str) -> DegenerateError:
    return DegenerateError(
        f"{spelling().option('sigma')} = {sigma:.3g} is so {problem}. "
        f"Choose it near the median distance, {geometry.median_distance:.3g}."
    )


def shortcuts(geometry: BaseGeometry, k: int) -> Array:
    """For each edge of the undirected graph, whether it is a shortcut."""
    return geometry.derived(("shortcuts", k), lambda: _find_shortcuts(undirected_graph(geometry, k)))


def has_shortcuts(geometry: BaseGeometry, k: int) -> bool:
    return geometry.n_samples <= _SEARCHED_UP_TO and bool(shortcuts(geometry, k).any())


def are_shortcuts(graph: Graph, lengths: Array, ways_round: Array) -> Array:
    """The same rule for new edges of these lengths, whose ends are `ways_round` apart in the graph."""
    return (lengths > _SHORT_EDGE * _median_length(graph)) & (ways_round > _DETOUR * lengths)


def _median_length(graph: Graph) -> float:
    return float(np.median(np.sqrt(graph.sq_lengths[graph.sq_lengths > 0])))


def graph_without_shortcuts(geometry: BaseGeometry, k: int) -> Graph:
    """The undirected graph less its shortcuts, which is still connected."""
    graph, kept = undirected_graph(geometry, k), ~shortcuts(geometry, k)
    return replace(
        graph,
        heads=graph.heads[kept],
        tails=graph.tails[kept],
        sq_lengths=graph.sq_lengths[kept],
        is_bridge=graph.is_bridge[kept],
    )


def _find_shortcuts(graph: Graph) -> Array:
    """Which edges are long, and join samples that are far apart along the others."""
    lengths = np.sqrt(graph.sq_lengths)
    median = _median_length(graph)
    lengths = np.maximum(lengths, 1e-9 * median)  # SciPy's spanning tree drops edges of length 0
    # The spanning tree keeps sparse regions attached, and closes no loop across a fold.
    tree = sparse.csr_array(csgraph.minimum_spanning_tree(graph.matrix(lengths)))
    in_tree = (tree + tree.T)[graph.heads, graph.tails] > 0
    is_suspect = (lengths > _SHORT_EDGE * median) & ~in_tree
    require_memory(
        graph.n_samples**2,
        f"Finding shortcuts among {graph.n_samples:,} samples",
        f"Leave out {spelling().option('cut_shortcuts')}.",
    )
    while is_suspect.any():  # each edge that is cleared shortens the way round for others
        trusted = graph.matrix(np.where(is_suspect, 0, lengths))
        trusted.eliminate_zeros()
        suspects = np.flatnonzero(is_suspect)
        starts, start_of_edge = np.unique(graph.heads[suspects], return_inverse=True)
        paths = csgraph.dijkstra(trusted, directed=False, indices=starts, limit=_DETOUR * lengths[suspects].max())
        is_cleared = paths[start_of_edge, graph.tails[suspects]] <= _DETOUR * lengths[suspects]
        if not is_cleared.any():
            break
        is_suspect[suspects[is_cleared]] = False
    return is_suspect
