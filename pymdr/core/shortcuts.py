"""Edges that jump across a fold of a surface. One of them is enough to pin the fold shut."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from pymdr._support.memory import require_memory
from pymdr._support.spelling import spelling
from pymdr.core import Array
from pymdr.core.geometry import BaseGeometry
from pymdr.core.graph import Graph, undirected_graph

# The search needs paths between most pairs, and a surface of more samples is too dense for shortcuts.
_SEARCHED_UP_TO = 5000
_SHORT_EDGE = 1.5  # median lengths
_DETOUR = 5.0  # on Swiss rolls, the way round a gap is shorter than this many edge lengths, and along a fold longer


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
