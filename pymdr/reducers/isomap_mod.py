"""Isomap on a graph of nearest and farthest neighbours, as in Bartenhagen et al. 2010."""

from dataclasses import replace

from pymdr.core import Array
from pymdr.core.geodesics import place_by_geodesics
from pymdr.core.geometry import Geometry, Query
from pymdr.core.tall import TallGeometry
from pymdr.reducers import isomap
from pymdr.reducers.method import Approximation, Fit, Method
from pymdr.reducers.parameters import N_NEIGHBORS


def _nearest_and_farthest(n_neighbors: int) -> tuple[int, int]:
    n_nearest = round(n_neighbors / 2)  # half to even, as in R: 5 gives 2, 7 gives 4
    return n_nearest, n_neighbors - n_nearest


def solve(geometry: Geometry, n_components: int, n_neighbors: int) -> Fit:
    return isomap.solve(geometry, n_components, *_nearest_and_farthest(n_neighbors))


def solve_by_landmarks(geometry: TallGeometry, n_components: int, n_neighbors: int) -> Fit:
    return isomap.solve_by_landmarks(geometry, n_components, *_nearest_and_farthest(n_neighbors))


def extend(geometry: Geometry, query: Query, fit: Fit) -> Array:
    counts = _nearest_and_farthest(int(fit.params["n_neighbors"]))
    return place_by_geodesics(geometry, query, fit.embedding, fit.eigenvalues, *counts)


METHOD = Method(
    name="isomap_mod",
    class_name="ModifiedIsomap",
    title="Modified Isomap",
    description="Modified Isomap: half of each sample's neighbours are its nearest, half its farthest samples.",
    solve=solve,
    extend=extend,
    parameters=(replace(N_NEIGHBORS, low=2),),
    diagnostics=isomap.DIAGNOSTICS,
    approximation=Approximation("landmark", solve_by_landmarks),
    position=4,
)
