"""Finding neighbours among many samples, without the matrix of all distances."""

import numpy as np

from pymdr._support.progress import in_steps
from pymdr.core import Array
from pymdr.core.samples import Samples

TARGET_RECALL = 0.99
_HELD_VALUES = 2**24  # of the searched samples at a time
_QUERIES = 8192
_PROBES = 500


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


def approximate_search(samples: Samples, k: int, rng: np.random.Generator) -> Array:
    """Each sample's k nearest, itself included, from the nearest cells of a k-means partition (Faiss).

    More cells are searched until a random sample of the queries finds TARGET_RECALL of its true neighbours.
    """
    import faiss  # here for the start-up time

    points = samples.dense()
    points -= points.mean(axis=0)
    points = (points / np.abs(points).max()).astype(np.float32)
    n_cells = int(np.sqrt(len(points)))
    index = faiss.IndexIVFFlat(faiss.IndexFlatL2(points.shape[1]), points.shape[1], n_cells)
    index.cp.seed, index.cp.max_points_per_centroid, index.cp.min_points_per_centroid = int(rng.integers(2**31)), 50, 1
    index.train(points)
    index.add(points)
    probes = points[rng.choice(len(points), _PROBES, replace=False)]
    index.nprobe = n_cells
    true_reach = index.search(probes, k)[0][:, -1:]
    index.nprobe = 2
    while index.nprobe < n_cells and np.mean(index.search(probes, k)[0] <= true_reach) < TARGET_RECALL:
        index.nprobe = int(1.5 * index.nprobe)
    found = np.empty((len(points), k), dtype=np.intp)
    by_cell = np.argsort(index.quantizer.assign(points, 1)[:, 0], kind="stable")  # their cells then stay in the cache
    for some in in_steps(len(points), _QUERIES, "Neighbours"):
        found[by_cell[some]] = index.search(points[by_cell[some]], k)[1]
    short = np.flatnonzero((found < 0).any(axis=1))  # their cells held too few samples
    if len(short):
        found[short] = exact_search(samples.part(short), samples, k)[0]
    return found
