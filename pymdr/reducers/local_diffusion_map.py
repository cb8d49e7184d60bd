"""A diffusion map whose kernel is as wide as each sample's own neighbourhood (Haghverdi et al. 2016), as in scanpy."""

import numpy as np
from scipy import sparse

from pymdr.core import Array
from pymdr.core.eigen import extend_by_one_step, smoothest_functions
from pymdr.core.geometry import BaseGeometry, Geometry, Query
from pymdr.core.graph import undirected_graph
from pymdr.reducers.method import COMPONENT_SIZES, Approximation, Fit, Method
from pymdr.reducers.parameters import CELL_NEIGHBORS


def _sq_widths(geometry: BaseGeometry, sq_to_neighbors: Array) -> Array:
    """σ² is the median squared distance to the neighbours. Where those are mostly copies, it is a typical sample's."""
    sq_widths = np.median(sq_to_neighbors, axis=1)
    return np.where(sq_widths > 0, sq_widths, geometry.typical_nearest)


def _kernel(sq_distances: Array, first: Array, second: Array) -> Array:
    """The overlap of two Gaussians with the variances `first` and `second`."""
    return np.sqrt(2 * np.sqrt(first * second) / (first + second)) * np.exp(-sq_distances / (first + second))


def _affinity(geometry: BaseGeometry, n_neighbors: int) -> tuple[sparse.csr_array, Array]:
    graph = undirected_graph(geometry, n_neighbors)
    sq_widths = _sq_widths(geometry, geometry.sq_to_nearest(n_neighbors))
    return graph.affinity(_kernel(graph.sq_lengths, sq_widths[graph.heads], sq_widths[graph.tails])), sq_widths


def solve(geometry: BaseGeometry, n_components: int, n_neighbors: int) -> Fit:
    affinity = _affinity(geometry, n_neighbors)[0]
    # Divided by the density at both ends, the walk follows the shape of the data and not where cells are many.
    by_density = sparse.diags_array(1 / affinity.sum(axis=1))
    affinity = sparse.csr_array(by_density @ affinity @ by_density)
    degrees = affinity.sum(axis=1)
    costs, vectors = smoothest_functions(affinity, degrees, geometry.distinct, n_components)
    sizes = undirected_graph(geometry, n_neighbors).component_sizes
    return Fit(vectors * np.sqrt(degrees.sum()), 1 - costs, {"component_sizes": sizes})


def extend(geometry: Geometry, query: Query, fit: Fit) -> Array:
    n_neighbors = int(fit.params["n_neighbors"])
    affinity, sq_widths = _affinity(geometry, n_neighbors)
    neighbors, sq = query.nearest(n_neighbors)
    weights = _kernel(sq, _sq_widths(geometry, sq)[:, None], sq_widths[neighbors]) / affinity.sum(axis=1)[neighbors]
    return extend_by_one_step(weights, fit.embedding[neighbors], fit.eigenvalues)


METHOD = Method(
    name="local_diffusion_map",
    class_name="LocalDiffusionMap",
    title="Local diffusion map",
    description="Diffusion map for cells: a random walk among neighbours, whose steps are longer where cells are few.",
    solve=solve,
    extend=extend,
    parameters=(CELL_NEIGHBORS,),
    diagnostics=COMPONENT_SIZES,
    approximation=Approximation("sparse", solve),
    is_default=False,
    position=11,
)
