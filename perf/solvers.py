"""Our three solvers for many samples, each beside the library's. Needs `pip install faiss-cpu`; takes three minutes."""

from functools import partial
from unittest.mock import patch

import faiss
import numpy as np
from scipy.sparse import csgraph
from scipy.spatial import procrustes
from tall_data import cells, noisy_roll
from timing import in_turns, seconds

import pymdr
from pymdr.core import sparse_eigen
from pymdr.core.cell_search import TARGET_RECALL, approximate_search
from pymdr.core.distances import exact_search
from pymdr.core.graph import undirected_graph
from pymdr.core.samples import Samples
from pymdr.core.shortest_paths import paths_from
from pymdr.core.tall import TallGeometry

K, N_CHECKED, N_SOURCES = 15, 1000, 40


def recall(found: np.ndarray, true: np.ndarray) -> float:
    return float((found[: len(true), :, None] == true[:, None, :]).any(axis=1).mean())


def by_faiss(X: np.ndarray, true: np.ndarray) -> np.ndarray:
    """An inverted file with as many cells as ours, and as few probes as reach the same target."""
    points = (X - X.mean(axis=0)).astype(np.float32)
    index = faiss.index_factory(X.shape[1], f"IVF{int(np.sqrt(len(X)))},Flat")
    index.cp.max_points_per_centroid = 50
    index.train(points)
    index.add(points)
    while recall(index.search(points[: len(true)], K)[1], true) < TARGET_RECALL:
        index.nprobe += 1 + index.nprobe // 5
    by_cell = np.argsort(index.quantizer.assign(points, 1)[:, 0])  # its cells then stay in the cache
    return index.search(points[by_cell], K)[1][np.argsort(by_cell)]


def neighbours(kind: str, X: np.ndarray) -> None:
    true = exact_search(Samples(X[:N_CHECKED]), Samples(X), K)[0]
    searches = (lambda: approximate_search(Samples(X), K, np.random.default_rng(0)), partial(by_faiss, X, true))
    our_recall, their_recall = (recall(search(), true) for search in searches)
    ours, theirs = in_turns(*searches, repeats=2)
    print(
        f"Neighbours, {kind}: {ours:.2f} s, {theirs / ours:.1f} x faster than Faiss; "
        f"recall {our_recall:.3f} against {their_recall:.3f}"
    )


def paths(kind: str, X: np.ndarray) -> None:
    lengths, sources = undirected_graph(TallGeometry(Samples(X), 0), K).lengths(), np.arange(N_SOURCES)
    ours, theirs = in_turns(
        lambda: paths_from(sources, lengths), lambda: csgraph.dijkstra(lengths, indices=sources), repeats=2
    )
    print(f"Shortest paths, {kind}: {ours:.2f} s, {theirs / ours:.1f} x faster than SciPy")


def surface(X: np.ndarray) -> None:
    on_grids, factorised = pymdr.LLE(n_neighbors=K), pymdr.LLE(n_neighbors=K)
    ours = seconds(lambda: on_grids.fit(X), 1)
    with patch.object(sparse_eigen, "_SLOW_TO_FACTORISE", np.inf):
        theirs = seconds(lambda: factorised.fit(X), 1)
    disparity = procrustes(on_grids.embedding_, factorised.embedding_)[2]
    print(f"All of LLE, roll: {ours:.0f} s, {theirs / ours:.1f} x faster than with SuperLU; disparity {disparity:.0e}")


if __name__ == "__main__":
    for kind, make in {"roll": noisy_roll, "cells": cells}.items():
        X = make(100_000)
        neighbours(kind, X)
        paths(kind, X)
    surface(noisy_roll(500_000))
