"""What the exact solvers of maximum variance unfolding share: the program, and its solution."""

from dataclasses import dataclass

import numpy as np

from pymdr.core import Array

TOLERANCE = 1e-6  # of the duality gap and of the constraints


class HighRankError(ArithmeticError):
    """The optimum has so many axes that the interior-point method is faster.

    Groups of samples with few edges between them can turn freely, and each then has axes of its own.
    """


@dataclass(frozen=True)
class Program:
    """Maximise the variance of distinct samples, while the edges keep their lengths."""

    sq_distances: Array  # in units of the median edge
    heads: Array
    tails: Array
    weights: Array  # the number of copies of each sample
    allow_shrink: bool

    @property
    def sq_lengths(self) -> Array:
        return self.sq_distances[self.heads, self.tails]

    def laplacian(self, edge_weights: Array) -> Array:
        """Σ w_e·a_e·a_eᵀ, where a_e has the entries +1 and −1 at the ends of edge e."""
        matrix = np.zeros(self.sq_distances.shape)
        matrix[self.heads, self.tails] = matrix[self.tails, self.heads] = -edge_weights
        np.fill_diagonal(matrix, -matrix.sum(axis=1))
        return matrix


@dataclass(frozen=True)
class Unfolding:
    gram: Array  # centred
    duality_gap: float  # relative to the trace
    constraint_violation: float  # the worst edge's, relative to its squared length
    n_iterations: int

    @property
    def error(self) -> float:
        return max(self.duality_gap, self.constraint_violation)
