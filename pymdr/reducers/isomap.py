"""Isomap (Tenenbaum, de Silva and Langford 2000)."""

from pymdr.core import Array
from pymdr.core.eigen import double_centre, principal_coordinates
from pymdr.core.geodesics import SPARE_AXES, geodesics, landmark_geodesics, place_by_geodesics, residual_variances
from pymdr.core.geometry import Geometry, Query
from pymdr.core.graph import undirected_graph
from pymdr.core.landmarks import principal_axes
from pymdr.core.tall import TallGeometry
from pymdr.reducers.method import COMPONENT_SIZES, Approximation, Fit, Method
from pymdr.reducers.parameters import CUT_SHORTCUTS, N_NEIGHBORS

_PATHS_COMPARED = 50
DIAGNOSTICS = {
    "residual_variance": "1 - r^2 between geodesic and embedded distances, in 1 to n_components dimensions.",
    **COMPONENT_SIZES,
}


def solve(
    geometry: Geometry, n_components: int, n_neighbors: int, n_farthest: int = 0, cut_shortcuts: bool = False
) -> Fit:
    paths = geodesics(geometry, n_neighbors, n_farthest, cut_shortcuts)
    values, embedding = principal_coordinates(double_centre(-0.5 * paths**2), n_components)
    diagnostics = {
        "residual_variance": residual_variances(paths, embedding),
        "component_sizes": undirected_graph(geometry, n_neighbors, n_farthest).component_sizes,
    }
    return Fit(embedding, values, diagnostics)


def solve_by_landmarks(
    geometry: TallGeometry, n_components: int, n_neighbors: int, n_farthest: int = 0, cut_shortcuts: bool = False
) -> Fit:
    landmarks, paths, features = landmark_geodesics(
        geometry, n_neighbors, n_farthest, n_components + SPARE_AXES, cut_shortcuts
    )
    values, embedding = principal_axes(features, n_components)
    diagnostics = {
        "residual_variance": residual_variances(paths[:_PATHS_COMPARED], embedding, landmarks[:_PATHS_COMPARED]),
        "component_sizes": undirected_graph(geometry, n_neighbors, n_farthest).component_sizes,
    }
    return Fit(embedding, values, diagnostics)


def extend(geometry: Geometry, query: Query, fit: Fit) -> Array:
    n_neighbors, cut_shortcuts = int(fit.params["n_neighbors"]), bool(fit.params["cut_shortcuts"])
    return place_by_geodesics(geometry, query, fit.embedding, fit.eigenvalues, n_neighbors, 0, cut_shortcuts)


METHOD = Method(
    name="isomap",
    class_name="Isomap",
    title="Isomap",
    description="Isomap: keeps the lengths of the shortest paths through the neighbour graph.",
    solve=solve,
    extend=extend,
    parameters=(N_NEIGHBORS, CUT_SHORTCUTS),
    diagnostics=DIAGNOSTICS,
    approximation=Approximation("landmark", solve_by_landmarks),
    position=3,
)
