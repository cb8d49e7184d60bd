"""Maximum variance unfolding of many samples, inside a small space of smooth functions (Weinberger et al. 2007).

The program has few unknowns but a constraint for every edge, of which few bind. It is solved on a working set of
edges, which the most violated ones join until none is left. Edges may shrink: the rest of their length is taken to
lie outside the subspace.

Smooth functions cannot stretch every edge, so their optimum may hold only two thirds of the variance that is possible.
An augmented Lagrangian, minimised by L-BFGS from that optimum, recovers most of the rest.
"""

import numpy as np

from pymdr._support.progress import bar
from pymdr._support.threads import one_thread
from pymdr.core import Array
from pymdr.core.graph import Graph
from pymdr.reducers.mvu.interior_point import unfold_in_subspace

_SMOOTHING_STEPS = (0, 1, 4, 16)
_NEW_EDGES = 300
_ROUNDS = 30
_VIOLATION = 1e-2
_VIOLATION_BEFORE_REFINING = 0.1  # which ends with none
_EDGES_AT_ONCE = 2**16

_REFINING_ROUNDS, _PENALTY_GROWTH = 10, 1.6
_FEWEST_STEPS, _MOST_STEPS = 30, 150  # in a round; with fewer, the edges do not return to their lengths
_WORK = 12_000_000  # edges times steps in a round: about a second
_SPARE_AXES = 6


def smooth_basis(graph: Graph, features: Array) -> Array:
    """An orthonormal, centred basis of the features and of their averages over growing neighbourhoods."""
    adjacency = graph.lengths()
    adjacency.data[:] = 1
    degrees, versions = adjacency.sum(axis=1)[:, None], []
    for step in range(max(_SMOOTHING_STEPS) + 1):
        if step in _SMOOTHING_STEPS:
            versions.append(features)
        features = 0.3 * features + 0.7 * (adjacency @ features) / degrees
    stacked = np.hstack(versions)
    stacked -= stacked.mean(axis=0)
    sizes, directions = np.linalg.eigh(stacked.T @ stacked)
    independent = sizes > 1e-10 * sizes[-1]
    return stacked @ (directions[:, independent] / np.sqrt(sizes[independent]))


def unfold_many(graph: Graph, basis: Array, n_components: int) -> tuple[Array, dict[str, float]]:
    """Coordinates on all axes of the best unfolding found, and its diagnostics."""
    is_proper = graph.sq_lengths > 0
    heads, tails, b = graph.heads[is_proper], graph.tails[is_proper], graph.sq_lengths[is_proper]

    def stretch(Y: Array) -> Array:
        parts = [slice(start, start + _EDGES_AT_ONCE) for start in range(0, len(b), _EDGES_AT_ONCE)]
        return np.concatenate([np.square(Y[heads[part]] - Y[tails[part]]).sum(axis=1) for part in parts]) / b

    spread = np.linspace(0, len(b) - 1, _NEW_EDGES).astype(int)  # these keep every direction bounded
    anchors = np.union1d(spread, np.flatnonzero(graph.is_bridge[is_proper]))
    working, ratios, n_rounds = anchors, stretch(basis), 0
    for n_rounds in bar("Unfolding", iter(range(1, _ROUNDS + 1))):  # noqa: B007
        count = min(_NEW_EDGES, len(b))
        working = np.union1d(working, np.argpartition(-ratios, count - 1)[:count])
        with one_thread():
            gram = unfold_in_subspace(basis[heads[working]] - basis[tails[working]], b[working])
        sizes, directions = np.linalg.eigh(gram)
        used = sizes > 1e-7 * sizes[-1]
        Y = basis @ (directions[:, used] * np.sqrt(sizes[used]))
        ratios = stretch(Y)
        if ratios.max() <= 1 + (_VIOLATION_BEFORE_REFINING if can_refine(len(b)) else _VIOLATION):
            break
        working = np.union1d(anchors, working[ratios[working] > 0.7])
    if can_refine(len(b)):
        refined, feasible = refine(Y, basis, heads, tails, b, n_components), Y / np.sqrt(max(ratios.max(), 1))
        Y = max(refined, feasible, key=lambda coordinates: np.square(coordinates).sum())
        ratios = stretch(Y)
    violation = max(float(ratios.max()) - 1, 0.0)
    return Y, {
        "trace": float(np.square(Y).sum()),
        "duality_gap": np.nan,  # the gap inside the subspace says nothing of the whole program
        "constraint_violation": violation,
        "n_iterations": n_rounds,
    }


def can_refine(n_edges: int) -> bool:
    return _WORK // n_edges >= _FEWEST_STEPS


def refine(Y: Array, basis: Array, heads: Array, tails: Array, b: Array, n_components: int) -> Array:
    """Coordinates whose squared edge lengths are at most `b`.

    The columns of `Y` are ordered by rising variance, and lie in the span of the orthonormal `basis`.
    """
    from scipy import optimize  # slow to import, and nothing else needs it

    from pymdr.reducers.mvu.edge_loops import add_forces, edge_products  # loads numba

    n, m = len(Y), len(b)
    # In units of the typical edge, the unit of the data does not matter.
    unit = float(np.median(b))
    Y, b = Y[:, -(n_components + _SPARE_AXES) :] / np.sqrt(unit), b / unit
    trace, multipliers, penalty = np.square(Y).sum(), np.zeros(m), 0.5 / np.sqrt(n)
    # Smooth motions meet far less resistance than one sample's, so they get unknowns of their own, which are magnified:
    # the first n rows of the unknowns are coordinates, and the others weigh the smooth functions.
    smooth = np.ascontiguousarray(basis.T * max(0.1 * np.sqrt(n) + 1, 6), dtype=np.float32)

    def state(unknowns: Array) -> tuple[Array, Array]:
        """The centred coordinates, and each edge's squared length over its limit."""
        offsets, weights = np.split(unknowns.reshape(n + len(smooth), -1), [n])
        Y, sq_lengths = offsets + smooth.T @ weights.astype(np.float32), np.empty(m)
        edge_products(Y, Y, heads, tails, sq_lengths, sq_lengths)
        return Y - np.full(n, 1 / n) @ Y, sq_lengths / b

    def lagrangian(unknowns: Array) -> tuple[float, Array]:
        Y, stretch = state(unknowns)
        tension, gradient = np.maximum(multipliers + penalty * (stretch - 1), 0), -2 * Y
        add_forces(Y, heads, tails, 2 * trace * tension / b, gradient)
        value = trace * (tension @ tension) / (2 * penalty) - np.vdot(Y, Y)
        return value, np.vstack([gradient, smooth @ gradient.astype(np.float32)]).ravel()

    unknowns = np.vstack([Y, np.zeros((len(smooth), Y.shape[1]))]).ravel()
    options = {"maxiter": min(_WORK // m, _MOST_STEPS), "maxcor": 5, "ftol": 0, "gtol": 0}
    with one_thread():
        for _ in bar("Refining", range(_REFINING_ROUNDS)):
            unknowns = optimize.minimize(lagrangian, unknowns, jac=True, method="L-BFGS-B", options=options).x
            Y, stretch = state(unknowns)
            multipliers, penalty = np.maximum(multipliers + penalty * (stretch - 1), 0), penalty * _PENALTY_GROWTH
    return Y / np.sqrt(stretch.max()) * np.sqrt(unit)
