"""Laplacian eigenmaps (Belkin and Niyogi 2003)."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pymdr.core import Array
from pymdr.core.eigen import extend_by_one_step, smoothest_functions
from pymdr.core.geometry import BaseGeometry, Geometry, Query
from pymdr.core.graph import exponents, relative_exponents, require_reach, undirected_graph
from pymdr.core.landmarks import MANY_SAMPLES
from pymdr.reducers.method import COMPONENT_SIZES, Approximation, Fit, GivenParams, Method, Remedy
from pymdr.reducers.parameters import N_NEIGHBORS, SIGMA, Params, default_neighbors

_MORE_NEIGHBORS = (20, 40, 80)


def solve(geometry: BaseGeometry, n_components: int, n_neighbors: int, sigma: float) -> Fit:
    graph = undirected_graph(geometry, n_neighbors)
    require_reach(geometry, sigma)
    affinity = graph.affinity(np.exp(exponents(graph.sq_lengths, sigma)))
    values, embedding = smoothest_functions(affinity, affinity.sum(axis=1), geometry.distinct, n_components)
    return Fit(embedding, values, {"component_sizes": graph.component_sizes})


def extend(geometry: Geometry, query: Query, fit: Fit) -> Array:
    neighbors, sq_lengths = query.nearest(int(fit.params["n_neighbors"]))
    weights = np.exp(relative_exponents(sq_lengths, fit.params["sigma"]))
    return extend_by_one_step(weights, fit.embedding[neighbors], 1 - fit.eigenvalues)


def _median_edge_length(geometry: BaseGeometry, params: Params) -> float:
    sq_lengths = undirected_graph(geometry, int(params["n_neighbors"])).sq_lengths
    return float(np.median(np.sqrt(sq_lengths[sq_lengths > 0])))


def _remedies(geometry: BaseGeometry, given: GivenParams) -> Iterator[Remedy]:
    """A wider kernel ties on far samples. A small group whose neighbours are its own members needs more edges."""
    counts = [int(given["n_neighbors"] or default_neighbors(geometry))]
    if given["n_neighbors"] is None and geometry.n_samples >= MANY_SAMPLES:
        counts += _MORE_NEIGHBORS
    for k in counts:
        graph = undirected_graph(geometry, k)
        longest = float(np.sqrt(graph.sq_lengths[~graph.is_bridge].max()))
        median = _median_edge_length(geometry, {"n_neighbors": k})
        yield {"n_neighbors": k, "sigma": max(2 * median, longest / 2)}  # no weight below e⁻²


METHOD = Method(
    name="laplacian_eigenmaps",
    class_name="LaplacianEigenmaps",
    title="Laplacian eigenmaps",
    description="Laplacian eigenmaps: keeps neighbours close, weighted by a Gaussian kernel.",
    solve=solve,
    extend=extend,
    parameters=(
        replace(N_NEIGHBORS, help=f"{N_NEIGHBORS.help} Up to 80 if a handful of samples would take an axis."),
        replace(
            SIGMA,
            help="Width of the Gaussian kernel. By default the median length of the graph's edges, or more if a "
            "handful of samples would take an axis.",
            automatic=_median_edge_length,
        ),
    ),
    diagnostics=COMPONENT_SIZES,
    approximation=Approximation("sparse", solve),
    remedies=_remedies,
    position=6,
)
