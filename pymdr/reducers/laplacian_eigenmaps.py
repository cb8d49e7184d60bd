"""Laplacian eigenmaps (Belkin and Niyogi 2003)."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pymdr.core import Array
from pymdr.core.eigen import smoothest_functions
from pymdr.core.geometry import BaseGeometry, Geometry, Query, smallest
from pymdr.core.graph import undirected_graph
from pymdr.core.kernels import NEGLIGIBLE_WEIGHT, exponents, relative_exponents, require_reach
from pymdr.core.outliers import MANY_SAMPLES
from pymdr.reducers.method import COMPONENT_SIZES, Approximation, Fit, GivenParams, Method, Remedy
from pymdr.reducers.parameters import N_NEIGHBORS, SIGMA, Params, default_neighbors

_BRIDGE_WEIGHT = 1e-4  # the least; a bridge whose weight underflowed would join nothing
_SMALLEST_DIVISOR = 0.05
_MORE_NEIGHBORS = (20, 40, 80)


def solve(geometry: BaseGeometry, n_components: int, n_neighbors: int, sigma: float) -> Fit:
    graph = undirected_graph(geometry, n_neighbors)
    require_reach(geometry, sigma)
    floor = np.where(graph.is_bridge, _BRIDGE_WEIGHT, NEGLIGIBLE_WEIGHT)
    affinity = graph.matrix(np.maximum(np.exp(exponents(graph.sq_lengths, sigma)), floor))
    affinity = affinity + affinity.T
    values, embedding = smoothest_functions(affinity, affinity.sum(axis=1), geometry.distinct, n_components)
    return Fit(embedding, values, {"component_sizes": graph.component_sizes})


def extend(geometry: Geometry, query: Query, fit: Fit) -> Array:
    neighbors = smallest(query.sq_distances, int(fit.params["n_neighbors"]))
    sq_lengths = np.take_along_axis(query.sq_distances, neighbors, axis=1)
    weights = np.exp(relative_exponents(sq_lengths, fit.params["sigma"]))
    average = np.einsum("ik,ikd->id", weights / weights.sum(axis=1, keepdims=True), fit.embedding[neighbors])
    # Nyström: D⁻¹·W·y = (1 − λ)·y. Near λ = 1 the neighbours say nothing of y; do not magnify their noise.
    divisor = 1 - fit.eigenvalues
    return average * divisor / np.maximum(divisor**2, _SMALLEST_DIVISOR**2)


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
