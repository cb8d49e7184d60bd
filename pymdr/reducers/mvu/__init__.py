"""Maximum variance unfolding (Weinberger and Saul 2006)."""

from collections.abc import Callable
from functools import partial
from typing import cast

import numpy as np

from pymdr._support.wording import spelling
from pymdr.core import Array
from pymdr.core.eigen import principal_coordinates
from pymdr.core.geodesics import SPARE_AXES, landmark_geodesics, path_graph
from pymdr.core.geometry import BaseGeometry, Geometry, Query
from pymdr.core.graph import undirected_graph
from pymdr.core.landmarks import principal_axes
from pymdr.core.reconstruction import made_euclidean, mostly_flat, place_by_reconstruction
from pymdr.core.tall import TallGeometry
from pymdr.errors import DegenerateError
from pymdr.reducers.method import COMPONENT_SIZES, Approximation, Attempt, Fit, Method
from pymdr.reducers.mvu.exact import unfold, unfold_if_quick
from pymdr.reducers.mvu.program import TOLERANCE, Program, Unfolding
from pymdr.reducers.mvu.subspace import smooth_basis, unfold_many
from pymdr.reducers.parameters import CUT_SHORTCUTS, N_NEIGHBORS, Parameter, Params

_UNUSABLE_ERROR = 0.1
# Samples times neighbours, for about a minute: by the interior-point method, and by the low-rank solver.
_EXACT_EDGES, _LOW_RANK_EDGES = 12_000, 20_000
_ONE_PIECE = 0.9  # of the samples


def solve(
    geometry: Geometry,
    n_components: int,
    n_neighbors: int,
    allow_shrink: bool,
    cut_shortcuts: bool,
    unfold: Callable[[Program], Unfolding] = unfold,
) -> Fit:
    graph, distinct = path_graph(geometry, n_neighbors, 0, cut_shortcuts), geometry.distinct
    # Edges of length 0 would leave the program no interior, so copies enter as one heavier sample.
    _, originals, copies = np.unique(distinct, return_index=True, return_counts=True)
    ends = np.unique(np.sort(distinct[np.column_stack([graph.heads, graph.tails])], axis=1), axis=0)
    heads, tails = ends[ends[:, 0] != ends[:, 1]].T
    sq_distances = made_euclidean(geometry.subset(originals))
    unit = float(np.median(sq_distances[heads, tails]))
    solution = unfold(Program(sq_distances / unit, heads, tails, copies.astype(float), allow_shrink))

    caveat, error = None, solution.error
    if error > 10 * TOLERANCE:
        caveat = (
            f"MVU stopped at a duality gap of {solution.duality_gap:.1e} and a constraint violation of "
            f"{solution.constraint_violation:.1e}."
        )
        if not allow_shrink:
            shrinking = spelling().setting("allow_shrink", True)
            caveat += f" Data of low dimension are rigid under exact edge lengths: set {shrinking}."
        if error > _UNUSABLE_ERROR:
            raise DegenerateError(caveat)
    gram = solution.gram[np.ix_(distinct, distinct)] * unit
    # Short of the optimum, the axes that it does not use are not quite empty.
    noise = unit * max(1e-3, 10 * solution.constraint_violation)
    values, embedding = principal_coordinates(gram, n_components, noise)
    diagnostics: dict[str, Array | float] = {
        "trace": float(gram.trace()),
        "duality_gap": solution.duality_gap,
        "constraint_violation": solution.constraint_violation,
        "n_iterations": solution.n_iterations,
        "component_sizes": graph.component_sizes,
    }
    return Fit(embedding, values, diagnostics, caveat=caveat)


def solve_in_subspace(
    geometry: TallGeometry, n_components: int, n_neighbors: int, allow_shrink: bool, cut_shortcuts: bool
) -> Fit:
    """The subspace is spanned by Isomap's axes and smoothed copies. In it edges always may shrink."""
    if not allow_shrink:
        raise ValueError(
            f"MVU's approximate solver, used here for {geometry.n_samples:,} samples, cannot keep exact edge lengths. "
            f"Leave out {spelling().setting('allow_shrink', False)}, or set {spelling().setting('solver', 'exact')}."
        )
    graph = path_graph(geometry, n_neighbors, 0, cut_shortcuts)
    features = landmark_geodesics(geometry, n_neighbors, 0, n_components + SPARE_AXES, cut_shortcuts)[2]
    coordinates, diagnostics = unfold_many(graph, smooth_basis(graph, features), n_components)
    values, embedding = principal_axes(coordinates, n_components)
    violation = diagnostics["constraint_violation"]
    caveat = (
        f"MVU stopped with an edge's squared length {violation:.0%} too long." if violation > _UNUSABLE_ERROR else None
    )
    return Fit(embedding, values, {**diagnostics, "component_sizes": graph.component_sizes}, caveat=caveat)


def extend(geometry: Geometry, query: Query, fit: Fit) -> Array:
    return place_by_reconstruction(geometry, query, fit.embedding, cast(int, fit.params["n_neighbors"]))


def _exact_is_practical(n_samples: int, n_genes: int, n_neighbors: int) -> bool:
    return n_samples * n_neighbors <= _EXACT_EDGES


def _low_rank_is_worth_trying(n_samples: int, n_genes: int, n_neighbors: int) -> bool:
    """Wide data are seldom rigid, which is what stalls that solver."""
    return n_samples <= min(n_genes, 2000) and n_samples * n_neighbors <= _LOW_RANK_EDGES


def _needs_to_shrink(geometry: BaseGeometry, params: Params) -> bool:
    """Flat neighbourhoods are rigid under exact lengths: the program has no interior, and nothing unfolds."""
    if isinstance(geometry, TallGeometry):
        return True
    # Separate groups that may shrink are each pulled into a line along their bridge, and lose their shape.
    largest_part = undirected_graph(geometry, cast(int, params["n_neighbors"])).component_sizes[0]
    return bool(largest_part >= _ONE_PIECE * geometry.n_samples) and mostly_flat(
        geometry, cast(int, params["n_neighbors"])
    )


METHOD = Method(
    name="mvu",
    class_name="MVU",
    title="MVU",
    description="Maximum variance unfolding: pulls the samples apart while neighbours keep their distances.",
    solve=solve,
    extend=extend,
    parameters=(
        N_NEIGHBORS,
        Parameter(
            "allow_shrink",
            bool,
            None,
            "Let neighbours move closer. By default only where exact lengths would be rigid, as on a surface, and "
            "with the approximate solver.",
            automatic=_needs_to_shrink,
        ),
        CUT_SHORTCUTS,
    ),
    diagnostics={
        "trace": "The maximised sum of squared distances from the centre.",
        "duality_gap": "Bound on the distance from the optimum, relative to the trace; NaN if approximate.",
        "constraint_violation": "Largest relative error of an edge's squared length.",
        "n_iterations": "Iterations of the solver.",
        **COMPONENT_SIZES,
    },
    approximation=Approximation(
        "subspace",
        solve_in_subspace,
        _exact_is_practical,
        attempt=Attempt(_low_rank_is_worth_trying, partial(solve, unfold=unfold_if_quick)),
    ),
    position=8,
)
