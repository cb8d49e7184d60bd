"""Classical scaling of shortest paths, which Isomap and its modification share."""

import numpy as np
from scipy.sparse import csgraph

from pymdr._support.memory import require_memory
from pymdr.core import Array
from pymdr.core.eigen import extend_coordinates
from pymdr.core.geometry import BaseGeometry, Geometry, Query, smallest
from pymdr.core.graph import Graph, are_shortcuts, graph_without_shortcuts, undirected_graph
from pymdr.core.landmarks import landmark_features
from pymdr.core.tall import TallGeometry

_LANDMARKS = 200
SPARE_AXES = 18  # beyond those asked for, since the landmarks order their axes differently from all samples


def path_graph(geometry: BaseGeometry, n_nearest: int, n_farthest: int, cut_shortcuts: bool) -> Graph:
    """The graph along which paths run."""
    if cut_shortcuts:
        return graph_without_shortcuts(geometry, n_nearest)
    return undirected_graph(geometry, n_nearest, n_farthest)


def geodesics(geometry: Geometry, n_nearest: int, n_farthest: int, cut_shortcuts: bool = False) -> Array:
    """The lengths of the shortest paths between all samples."""

    def compute() -> Array:
        return csgraph.dijkstra(path_graph(geometry, n_nearest, n_farthest, cut_shortcuts).lengths())

    return geometry.derived(("geodesics", n_nearest, n_farthest, cut_shortcuts), compute)


def landmark_geodesics(
    geometry: TallGeometry, n_nearest: int, n_farthest: int, rank: int, cut_shortcuts: bool = False
) -> tuple[Array, Array, Array]:
    """The landmarks, their paths to all samples, and all samples on the landmarks' first `rank` axes."""

    def compute() -> Array:
        from pymdr.core.shortest_paths import paths_from  # here, for the start-up time: it loads numba

        require_memory(2 * len(landmarks) * geometry.n_samples, "Landmark Isomap", "Embed a subset.")
        return paths_from(landmarks, path_graph(geometry, n_nearest, n_farthest, cut_shortcuts).lengths())

    landmarks = geometry.landmarks(max(_LANDMARKS, 2 * rank))
    paths = geometry.derived(("landmark geodesics", n_nearest, n_farthest, cut_shortcuts, len(landmarks)), compute)
    features, _ = landmark_features(
        geometry.n_samples, lambda rows: -0.5 * paths[:, rows].T ** 2, -0.5 * paths[:, landmarks] ** 2, rank
    )
    return landmarks, paths, features


def residual_variance(paths: Array, sq_embedded: Array) -> float:
    """1 − r² between all entries of the path lengths and of the distances in an embedding."""
    distances = np.sqrt(sq_embedded)
    mean_path, mean_distance = paths.mean(), distances.mean()
    covariance = np.einsum("ij,ij->", paths, distances) / paths.size - mean_path * mean_distance
    path_variance = np.einsum("ij,ij->", paths, paths) / paths.size - mean_path**2
    variances = path_variance * (sq_embedded.mean() - mean_distance**2)
    return max(float(1 - covariance**2 / variances), 0.0) if variances > 0 else 1.0


def residual_variances(paths: Array, embedding: Array, starts: Array | slice = slice(None)) -> Array:
    """The same in the first 1, 2, ... axes. The rows of `paths` begin at the samples `starts`."""
    sq, residuals = np.zeros_like(paths), []
    for axis in embedding.T:
        sq += np.square(np.subtract.outer(axis[starts], axis))
        residuals.append(residual_variance(paths, sq))
    return np.array(residuals)


def place_by_geodesics(
    geometry: Geometry,
    query: Query,
    embedding: Array,
    eigenvalues: Array,
    n_nearest: int,
    n_farthest: int,
    cut_shortcuts: bool = False,
) -> Array:
    """Enter the graph through each new sample's neighbours, and extend the scaling to its paths."""
    paths, sq = geodesics(geometry, n_nearest, n_farthest, cut_shortcuts), query.sq_distances
    entries = np.hstack([smallest(sq, n_nearest), smallest(-sq, n_farthest)])
    first_steps = np.sqrt(np.take_along_axis(sq, entries, axis=1))
    if cut_shortcuts:
        ways_round = paths[sq.argmin(axis=1)[:, None], entries]
        first_steps[are_shortcuts(undirected_graph(geometry, n_nearest), first_steps, ways_round)] = np.inf
    new_paths = np.full(sq.shape, np.inf)
    for entry, first_step in zip(entries.T, first_steps.T, strict=True):
        np.minimum(new_paths, first_step[:, None] + paths[entry], out=new_paths)
    return extend_coordinates(-0.5 * new_paths**2, -0.5 * np.mean(paths**2, axis=0), embedding, eigenvalues)
