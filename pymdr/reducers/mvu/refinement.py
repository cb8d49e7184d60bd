"""Freeing an unfolding from its subspace: the same program, with the coordinates themselves as its unknowns.

Smooth functions cannot stretch every edge, so their optimum may hold only two thirds of the variance that is possible.
An augmented Lagrangian, minimised by L-BFGS from that optimum, recovers most of the rest.
"""

import numpy as np
from scipy import sparse

from pymdr._support.progress import bar
from pymdr._support.threads import one_thread
from pymdr.core import Array

_ROUNDS, _PENALTY_GROWTH = 10, 1.6
_FEWEST_STEPS, _MOST_STEPS = 30, 150  # in a round; with fewer, the edges do not return to their lengths
_WORK = 12_000_000  # edges times steps in a round: about a second
_SPARE_AXES = 6


def refine(Y: Array, basis: Array, heads: Array, tails: Array, b: Array, n_components: int) -> Array | None:
    """Coordinates whose squared edge lengths are at most `b`, or None if there are too many edges.

    The columns of `Y` are ordered by rising variance, and lie in the span of the orthonormal `basis`.
    """
    from scipy import optimize  # slow to import, and nothing else needs it

    n, m = len(Y), len(b)
    if (steps := min(_WORK // m, _MOST_STEPS)) < _FEWEST_STEPS:
        return None
    # In units of the typical edge, the unit of the data does not matter.
    unit = float(np.median(b))
    Y, b = Y[:, -(n_components + _SPARE_AXES) :] / np.sqrt(unit), b / unit
    entries = np.column_stack([b**-0.5, -(b**-0.5)]).ravel()
    along_edges = sparse.csr_array((entries, np.column_stack([heads, tails]).ravel(), 2 * np.arange(m + 1)), (m, n))
    trace, multipliers, penalty = np.square(Y).sum(), np.zeros(m), 0.5 / np.sqrt(n)
    # Smooth motions meet far less resistance than one sample's, so the unknowns magnify them.
    gain = max(0.1 * np.sqrt(n), 5)

    def magnified(Z: Array, gain: float = gain) -> Array:
        return Z + gain * (basis @ (basis.T @ Z))

    def state(unknowns: Array) -> tuple[Array, Array, Array]:
        Y = magnified(unknowns.reshape(n, -1))
        edges = along_edges @ Y
        return Y - Y.mean(axis=0), edges, np.einsum("ij,ij->i", edges, edges)

    def lagrangian(unknowns: Array) -> tuple[float, Array]:
        Y, edges, stretch = state(unknowns)
        tension = multipliers + penalty * (stretch - 1)
        tension = tension[taut := np.flatnonzero(tension > 0)]
        forces = along_edges[taut].T @ (tension[:, None] * edges[taut])
        value = trace * (tension @ tension) / (2 * penalty) - np.square(Y).sum()
        return value, 2 * magnified(trace * forces - Y).ravel()

    unknowns = magnified(Y, -gain / (1 + gain)).ravel()
    options = {"maxiter": steps, "maxcor": 5, "ftol": 0, "gtol": 0}
    with one_thread():
        for _ in bar("Refining", range(_ROUNDS)):
            unknowns = optimize.minimize(lagrangian, unknowns, jac=True, method="L-BFGS-B", options=options).x
            Y, _, stretch = state(unknowns)
            multipliers, penalty = np.maximum(multipliers + penalty * (stretch - 1), 0), penalty * _PENALTY_GROWTH
    return Y / np.sqrt(stretch.max()) * np.sqrt(unit)
