"""Shortest paths from a few samples through a large graph.

Dijkstra's method spends most of its time on keeping its queue in order. Here the frontier is only divided into a near
and a far pile (Davidson et al. 2014). A sample may then be visited twice, but the lengths are the same to the last bit.
"""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from pymdr._support.compiled import compiled
from pymdr._support.threads import in_threads
from pymdr.core import Array

_IDLE, _NEAR, _FAR = range(3)
_HUB = 10  # times the mean number of edges
_DRAWS = 4  # from the far pile. The nearest of them is the next horizon, so about a fifth of the pile becomes near.


def paths_from(sources: Array, lengths: sparse.csr_array) -> Array:
    """Sources x samples. `lengths` holds each edge in both directions."""
    order = _with_neighbors_close(lengths)
    graph, place, n = lengths[order][:, order], np.argsort(order), len(order)
    starts, ends = graph.indptr.astype(np.uint64), graph.indices.astype(np.uint32)  # no sign to check
    paths = np.empty((len(sources), n))

    def search(row: int) -> None:
        reach, piles = np.full(n, np.inf), np.empty((2, n), dtype=np.uint32)
        _search(starts, ends, graph.data, place[sources[row]], reach, piles[0], piles[1], np.zeros(n, dtype=np.int8))
        paths[row] = reach[place]

    in_threads(search, range(len(sources)), "Shortest paths")
    return paths


def _with_neighbors_close(graph: sparse.csr_array) -> Array:
    """An order of the samples in which the search runs about twice as fast.

    In modified Isomap a few samples are joined to nearly all. They are close to nobody, and come last.
    """
    degrees = np.diff(graph.indptr)
    is_hub = degrees > _HUB * degrees.mean()
    others = np.flatnonzero(~is_hub)
    among_others = graph[others][:, others] if is_hub.any() else graph
    return np.append(others[csgraph.reverse_cuthill_mckee(among_others, symmetric_mode=True)], np.flatnonzero(is_hub))


@compiled
def _search(
    starts: Array, ends: Array, lengths: Array, source: int, reach: Array, near: Array, far: Array, pile_of: Array
) -> None:
    """Fill in `reach`. `near` is a ring, served in the order of arrival."""
    n, first, n_near, n_far, horizon = len(reach), 0, 1, 0, 0.0
    reach[source], near[0] = 0.0, source
    while n_near or n_far:
        while n_near:
            here = near[first]
            first, n_near, pile_of[here], so_far = (first + 1) % n, n_near - 1, _IDLE, reach[here]
            for edge in range(starts[here], starts[here + 1]):
                there, length = ends[edge], so_far + lengths[edge]
                if length < reach[there]:
                    reach[there] = length
                    if length <= horizon and pile_of[there] != _NEAR:
                        near[(first + n_near) % n], pile_of[there] = there, _NEAR
                        n_near += 1
                    elif pile_of[there] == _IDLE:
                        far[n_far], pile_of[there] = there, _FAR
                        n_far += 1

        if n_far > n // 16:  # a large pile is worth putting in the order of the memory
            n_far = 0
            for sample in range(n):
                far[n_far] = sample
                n_far += pile_of[sample] == _FAR
        drawn = np.inf
        for draw in range(_DRAWS if n_far else 0):
            drawn = min(drawn, reach[far[draw * n_far // _DRAWS]])
        horizon, first, n_kept = max(horizon, drawn), 0, 0
        for place in range(n_far):
            there = far[place]
            if pile_of[there] == _FAR and reach[there] <= horizon:
                near[n_near], pile_of[there] = there, _NEAR
                n_near += 1
            elif pile_of[there] == _FAR:  # the others have been near since they joined this pile
                far[n_kept] = there
                n_kept += 1
        n_far = n_kept
