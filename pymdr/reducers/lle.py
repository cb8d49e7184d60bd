"""Locally linear embedding (Roweis and Saul 2000)."""

import numpy as np
from scipy import sparse

from pymdr.core import Array
from pymdr.core.eigen import smoothest_functions
from pymdr.core.geometry import BaseGeometry, Geometry, Query
from pymdr.core.graph import directed_graph
from pymdr.core.reconstruction import place_by_reconstruction, reconstruction_weights
from pymdr.reducers.method import COMPONENT_SIZES, Approximation, Fit, Method
from pymdr.reducers.parameters import N_NEIGHBORS


def solve(geometry: BaseGeometry, n_components: int, n_neighbors: int) -> Fit:
    n = geometry.n_samples
    graph = directed_graph(geometry, n_neighbors)
    weights = graph.matrix(graph.sq_lengths)
    degrees = np.diff(weights.indptr)
    for degree in np.unique(degrees):  # the ends of a bridge have extra neighbours
        slots = weights.indptr[:-1][degrees == degree, None] + np.arange(degree)
        weights.data[slots] = reconstruction_weights(geometry, weights.indices[slots], weights.data[slots], n_neighbors)
    affinity, mass = abs(weights) + abs(weights.T), np.ones(n)
    values, vectors = smoothest_functions(
        affinity, mass, geometry.distinct, n_components, sparse.eye_array(n) - weights
    )
    return Fit(vectors * np.sqrt(n), values, {"component_sizes": graph.component_sizes})


def extend(geometry: Geometry, query: Query, fit: Fit) -> Array:
    return place_by_reconstruction(geometry, query, fit.embedding, int(fit.params["n_neighbors"]))


METHOD = Method(
    name="lle",
    class_name="LLE",
    title="LLE",
    description="Locally linear embedding: keeps the weights that rebuild each sample from its neighbours.",
    solve=solve,
    extend=extend,
    parameters=(N_NEIGHBORS,),
    diagnostics=COMPONENT_SIZES,
    approximation=Approximation("sparse", solve),
    position=5,
)
