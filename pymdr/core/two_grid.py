"""Solving (I − W)·x = b for a walk W on a large surface, in memory that grows only with the edges.

A step of the walk removes the rough part of the error. The smooth part is solved for on a coarse graph, whose nodes
are small patches of samples: smoothed aggregation (Vaněk, Mandel and Brezina 1996), with two levels.
"""

from typing import Literal

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from pymdr.core import Array

_PATCH = 30  # samples
_DAMPING = 0.6  # LLE has negative weights, and its I − W eigenvalues up to about 2.5
_TOLERANCE = 1e-5
_MOST_STEPS = 100  # five times the usual


class NoConvergenceError(ArithmeticError):
    """As where some of LLE's weights are far below 0, so that a step of the walk smooths nothing."""


def factorised(matrix: sparse.csr_array, pivot_threshold: float) -> linalg.SuperLU:
    return linalg.splu(sparse.csc_array(matrix), "MMD_AT_PLUS_A", pivot_threshold, options={"SymmetricMode": True})


class TwoGrid:
    """`walk` is I − W, and singular: it maps `null` to 0. Any one of the solutions is returned."""

    def __init__(self, walk: sparse.csr_array, null: Array) -> None:
        self._matrices = {"N": walk, "T": sparse.csr_array(walk.T)}
        patches = sparse.csr_array((null, (np.arange(len(null)), _patch_of(walk))))
        self._to_fine = {side: patches - _DAMPING * (matrix @ patches) for side, matrix in self._matrices.items()}
        self._to_coarse = {"N": self._to_fine["T"].T, "T": self._to_fine["N"].T}
        coarse = sparse.csr_array(self._to_coarse["N"]) @ (walk @ self._to_fine["N"])
        self._coarse = factorised(coarse[1:, 1:], 1e-3)  # holding one patch at 0 makes the rest invertible

    def solve(self, values: Array, side: Literal["N", "T"] = "N") -> Array:
        """With "T", for the transposed matrix."""
        matrix = self._matrices[side]

        def cycle(wanted: Array) -> Array:
            guess = _DAMPING * wanted
            coarse_rest = self._to_coarse[side] @ (wanted - matrix @ guess)
            guess += self._to_fine[side] @ np.append(0, self._coarse.solve(coarse_rest[1:], side))
            return guess + _DAMPING * (wanted - matrix @ guess)

        size = np.linalg.norm(values) or 1.0  # the solver's test for a breakdown is absolute
        preconditioner = linalg.LinearOperator(matrix.shape, cycle, dtype=float)
        with np.errstate(over="ignore", invalid="ignore"):
            solution, failure = linalg.bicgstab(
                matrix, values / size, rtol=_TOLERANCE, maxiter=_MOST_STEPS, M=preconditioner
            )
        if failure:
            raise NoConvergenceError
        return size * solution


def _patch_of(graph: sparse.csr_array) -> Array:
    """Each sample joins the nearest of some random ones. Uneven lengths of the edges settle ties."""
    rng, n = np.random.default_rng(0), graph.shape[0]
    ends = graph.indices.astype(np.int32), graph.indptr.astype(np.int32)
    lengths = sparse.csr_array((1 + rng.random(graph.nnz), *ends), shape=graph.shape)
    seeds = rng.choice(n, n // _PATCH, replace=False)
    nearest = csgraph.dijkstra(lengths, directed=False, indices=seeds, min_only=True, return_predecessors=True)[2]
    return np.unique(nearest, return_inverse=True)[1]
