"""The compiled loops of the low-rank solver. Each is one pass over the edges."""

from pymdr._support.compiled import compiled
from pymdr.core import Array

_REORDERED_SUMS = {"reassoc", "contract"}  # lets the loops use vector instructions


@compiled(fastmath=_REORDERED_SUMS)
def add_forces(Y: Array, heads: Array, tails: Array, stress: Array, forces: Array) -> None:
    """forces += L·Y, where L is the Laplacian with the weights `stress`."""
    for edge in range(len(heads)):
        head, tail, pull = heads[edge], tails[edge], stress[edge]
        if pull != 0:
            for axis in range(Y.shape[1]):
                force = pull * (Y[head, axis] - Y[tail, axis])
                forces[head, axis] += force
                forces[tail, axis] -= force


@compiled(fastmath=_REORDERED_SUMS)
def edge_products(Y: Array, D: Array, heads: Array, tails: Array, mixed: Array, square: Array) -> None:
    """With y and d the differences of Y and D along each edge: y·d into `mixed`, and d·d into `square`."""
    for edge in range(len(heads)):
        head, tail = heads[edge], tails[edge]
        yd = dd = 0.0
        for axis in range(Y.shape[1]):
            d = D[head, axis] - D[tail, axis]
            yd += (Y[head, axis] - Y[tail, axis]) * d
            dd += d * d
        mixed[edge], square[edge] = yd, dd


@compiled(fastmath=_REORDERED_SUMS)
def line_derivatives(
    t: float, stress: Array, penalty: Array, mixed: Array, square: Array, floor: float
) -> tuple[float, float]:
    """Half the first and second derivative in t of Σ max(stress(t), floor)² / (2·penalty), at Y + t·D."""
    slope = curvature = 0.0
    for edge in range(len(stress)):
        moved = stress[edge] + penalty[edge] * t * (2 * mixed[edge] + t * square[edge])
        if moved > floor:
            rate = mixed[edge] + t * square[edge]
            slope += moved * rate
            curvature += 2 * penalty[edge] * rate * rate + moved * square[edge]
    return slope, curvature
