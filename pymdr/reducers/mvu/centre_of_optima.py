"""Choosing one unfolding where many have the largest variance, as is common in expression data.

All of them are Y·S·Yᵀ for one Y, with matrices S ≻ 0 that keep the lengths of the taut edges. The interior-point
method ends at their analytic centre, which maximises log det S + Σ log(slack of the other edges). Moving there makes
the low-rank solver's picture the same as that one, and independent of the way that its iteration took.
"""

import numpy as np
from scipy import linalg

from pymdr.core import Array
from pymdr.reducers.mvu.program import HighRankError

_SLACK = 1e-4  # of an edge's squared length
_EDGES_AT_ONCE = 1000
_MOST_STEPS = 300
# In units in which the whole interior-point method costs edges³:
_COST_OF_CENTRING = 40  # times (rank · motions)²
_ONE_SECOND = 1e10


def centre_of_optima(Y: Array, heads: Array, tails: Array, sq_lengths: Array, noise: float) -> Array | None:
    """None if the optimal `Y` cannot move. A motion is free if it changes the taut edges by less than `noise`."""
    along_edges = (Y[heads] - Y[tails]) / np.sqrt(sq_lengths)[:, None]
    slack = 1 - np.square(along_edges).sum(axis=1)
    is_slack = slack > _SLACK
    # In this basis every direction has the same part in the edges' lengths, so one threshold serves all.
    root = np.linalg.qr(along_edges, mode="r") / np.sqrt(len(slack))
    basis = linalg.inv(root)
    along_edges = along_edges @ basis
    motions = _free_motions(along_edges[~is_slack], noise)
    if len(motions) == 0:
        return None
    if _COST_OF_CENTRING * (Y.shape[1] * len(motions)) ** 2 > max(len(heads) ** 3, _ONE_SECOND):
        raise HighRankError
    loose = along_edges[is_slack]
    stretches = np.array([np.sum(loose @ motion * loose, axis=1) for motion in motions])
    S = _analytic_centre(root @ root.T, motions, slack[is_slack], stretches)
    return Y @ basis @ linalg.cholesky(S, lower=True)


def _free_motions(edges: Array, noise: float) -> Array:
    """A basis of the symmetric matrices N with dᵀ·N·d = 0 for every row d of `edges`."""
    rank = edges.shape[1]
    rows, columns = np.triu_indices(rank)
    times = np.where(rows == columns, 1, np.sqrt(2))  # makes the coordinates of N orthonormal
    normal = np.zeros((len(rows),) * 2)
    for start in range(0, len(edges), _EDGES_AT_ONCE):
        part = edges[start : start + _EDGES_AT_ONCE]
        effects = part[:, rows] * part[:, columns] * times
        normal += effects.T @ effects
    free = linalg.eigh(normal, subset_by_value=(-np.inf, noise**2 * len(edges)), overwrite_a=True)[1]
    motions = np.zeros((free.shape[1], rank, rank))
    motions[:, rows, columns] = motions[:, columns, rows] = free.T / times
    return motions


def _analytic_centre(S: Array, motions: Array, slack: Array, stretches: Array) -> Array:
    """Newton's method. The barrier is self-concordant, so the damped step never leaves its domain."""
    for _ in range(_MOST_STEPS):
        inverse_root = linalg.inv(linalg.cholesky(S, lower=True))
        scaled = (inverse_root @ motions @ inverse_root.T).reshape(len(motions), -1)
        effects = np.hstack([scaled, -stretches / slack])
        target = np.concatenate([np.eye(len(S)).ravel(), np.ones(len(slack))])
        step = linalg.lstsq(effects.T, target, lapack_driver="gelsy")[0]
        decrement = np.linalg.norm(step @ effects)
        step /= 1 + decrement
        S, slack = S + np.tensordot(step, motions, 1), slack - step @ stretches
        if decrement < 1e-6:
            break
    return S
