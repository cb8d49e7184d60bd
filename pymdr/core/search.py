"""Finding neighbours among many samples, without the matrix of all distances."""

import numpy as np

from pymdr._support.progress import in_steps
from pymdr.core import Array
from pymdr.core.samples import Samples

_HELD_VALUES = 2**24  # of the searched samples at a time
_QUERIES = 8192


def exact_search(queries: Samples, searched: Samples, k: int, farthest: bool = False) -> tuple[Array, Array]:
    """The k nearest (or farthest) of `searched` for each query: positions, and scores that are lowest for the best."""
    from sklearn.neighbors import NearestNeighbors  # here for the start-up time

    found, scores = np.empty((queries.n_samples, 0), dtype=np.intp), np.empty((queries.n_samples, 0))
    for held in in_steps(searched.n_samples, max(_HELD_VALUES // searched.n_genes, k), "Neighbours"):
        points = searched.take(held)
        points -= (centre := points.mean(axis=0))
        if farthest:
            # |x − y|² = 2|x|² + 2|y|² − |x + y|², so the farthest y is the nearest (−y, √(lift − 2|y|²)) to (x, 0).
            doubled = 2 * np.einsum("ij,ij->i", points, points)
            points = np.column_stack([-points, np.sqrt(doubled.max() - doubled)])
        index, parts = NearestNeighbors(n_neighbors=min(k, len(points))).fit(points), []
        for some in in_steps(queries.n_samples, min(_QUERIES, max(_HELD_VALUES // queries.n_genes, 1)), "Neighbours"):
            asked = queries.take(some) - centre
            distances, positions = index.kneighbors(np.pad(asked, ((0, 0), (0, int(farthest)))))
            offset = doubled.max() + 2 * np.einsum("ij,ij->i", asked, asked)[:, None] if farthest else 0
            parts.append((positions + held.start, distances**2 - offset))
        found, scores = (
            np.hstack([old, np.vstack(new)]) for old, new in zip((found, scores), zip(*parts, strict=True), strict=True)
        )
        best = np.argsort(scores, axis=1, kind="stable")[:, :k]
        found, scores = np.take_along_axis(found, best, 1), np.take_along_axis(scores, best, 1)
    return found, scores
