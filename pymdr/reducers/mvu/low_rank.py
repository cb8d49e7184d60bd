"""Maximum variance unfolding with the coordinates as unknowns (Burer and Monteiro 2003), and a proof of optimality.

The optimal Gram matrix has low rank, so it is written as Y·Yᵀ with a few dozen columns. With c_e the excess of edge e's
squared length over b_e, each round minimises the augmented Lagrangian

    −variance(Y) + Σ stress_e² / (2·penalty_e),    stress_e = y_e + penalty_e·c_e  (at least 0 if edges may shrink)

by preconditioned conjugate gradients, and then takes the stresses as the multipliers y. A step costs time in proportion
to the edges, where one of the interior-point method costs their cube.

The problem in Y is not convex, but its result can be checked. If μ is the lowest eigenvalue of the Laplacian with the
weights y, besides the constant's, then y / μ is feasible in the dual program, so no unfolding has more variance than
b·y / μ. An eigenvalue below 1 shows an axis that Y lacks.

All of them are Y·S·Yᵀ for one Y, with matrices S ≻ 0 that keep the lengths of the taut edges. The interior-point
method ends at their analytic centre, which maximises log det S + Σ log(slack of the other edges). Moving there makes
the low-rank solver's picture the same as that one, and independent of the way that its iteration took.
"""

import math

import numpy as np
from scipy import linalg

from pymdr._support.progress import bar
from pymdr._support.threads import one_thread
from pymdr.core import Array
from pymdr.core.eigen import double_centre
from pymdr.reducers.mvu.edge_loops import (
    AveragedHessian,
    Band,
    BandedHessian,
    add_forces,
    edge_products,
    line_derivatives,
)
from pymdr.reducers.mvu.program import TOLERANCE, HighRankError, Program, Unfolding

_AIM = 1e-8  # beyond the tolerance, so that the picture does not show which way the iteration took
_STEPS_PER_EDGE = 5  # by then the interior-point method would have finished
_LEAST_POLISHING = 1000  # steps
_BANDED_STEP_COST = 8  # in ordinary steps
_MOST_FACTORISATIONS = 30  # in a round
_MOST_BANDED_STRENGTH = 1e6
_SETTLED = 1e-3  # the violation below which an axis that is unused stays so
_SPARE_AXES = 2
# Axes in use, times √edges. A graph that holds together needs up to 0.7 once the violation is small, and 1.1 before.
_HIGH_RANK, _HIGH_RANK_AT_FIRST, _SMALL_VIOLATION = 0.8, 1.3, 1e-2

_SLACK = 1e-4  # of an edge's squared length
_EDGES_AT_ONCE = 1000
_MOST_STEPS = 300
# In units in which the whole interior-point method costs edges³:
_COST_OF_CENTRING = 40  # times (rank · motions)²
_ONE_SECOND = 1e10


def unfold(program: Program, most_steps: float = math.inf) -> Unfolding | None:
    """The best certified result, which on a nearly rigid graph can fall short of the tolerance; None if it fails."""
    with one_thread():
        try:
            state = _State(program)
            result = _iterate(state, TOLERANCE, min(_STEPS_PER_EDGE * len(program.heads), most_steps))
            if result.error > TOLERANCE:
                return result
            result = min(result, _polish(state), key=lambda candidate: candidate.error)
            if not state.move_to_centre(max(result.error, _AIM)):
                return result
            central = _polish(state)
            return central if central.error <= TOLERANCE else result
        except (linalg.LinAlgError, HighRankError):
            return None


def _polish(state: "_State") -> Unfolding:
    return _iterate(state, _AIM, max(1.5 * state.work, state.work + _LEAST_POLISHING))


def _iterate(state: "_State", aim: float, budget: float) -> Unfolding:
    """The best result until the aim is met, the budget is spent, or a third of it has not halved the violation."""
    best, next_check, to_halve, halved_at = None, 0.0, np.inf, 0
    with bar("Unfolding") as progress:
        while True:
            state.advance()
            progress.update()
            violation = state.violation()
            if violation < to_halve:
                to_halve, halved_at = violation / 2, state.work
            is_last = state.work >= min(budget, halved_at + budget / 3)
            # The certificate costs as much as a hundred steps, so it waits until the edges have their lengths.
            if not is_last and (violation > aim / 3 or state.work < next_check):
                continue
            result = Unfolding(state.Y @ state.Y.T, state.duality_gap(), violation, state.n_steps)
            if best is None or result.error < best.error:
                best = result
            if is_last or best.error <= aim:
                return best
            if result.duality_gap > 30 * max(violation, _AIM):
                state.renew_spare_axes(min(result.duality_gap, _SETTLED))
            next_check = 1.05 * state.work


def _first_rank(program: Program) -> int:
    """Edges that may shrink let a graph lie flat. Exact lengths need up to about 2·√n axes."""
    return 5 if program.allow_shrink else 8 * math.ceil(math.sqrt(len(program.weights)) / 4)


class _State:
    """The coordinates Y, centred, and the multipliers y."""

    def __init__(self, program: Program) -> None:
        self._program, self._b = program, program.sq_lengths
        self._ends = program.heads.astype(np.uint32), program.tails.astype(np.uint32)
        self._shares = program.weights / program.weights.sum()
        self._floor = 0.0 if program.allow_shrink else -np.inf
        self._band, self._banded_strength = Band(program), 2.0
        self._may_be_sparse = True  # the Laplacian's factors, until one has been tried
        self.n_steps = self._n_rounds = 0
        self.work = self._next_tuning = 0  # in ordinary steps

        n = len(program.weights)
        rank = min(_first_rank(program), n - 1)
        values, axes = linalg.eigh(-0.5 * double_centre(program.sq_distances), subset_by_index=(n - rank, n - 1))
        self.Y = self._centred(axes * np.sqrt(np.maximum(values, 1e-4 * np.median(np.abs(values)))))
        self.y = 1 / self._b
        self.y /= self._lowest_modes(1)[0][0]
        self._measure()

    def violation(self) -> float:
        relative = self._excess / np.maximum(self._b, TOLERANCE)
        return float(max(relative.max(), 0.0) if self._program.allow_shrink else np.abs(relative).max())

    def duality_gap(self) -> float:
        lowest = self._lowest_modes(1)[0][0]
        trace = self._program.weights @ np.square(self.Y).sum(axis=1)
        return float(abs(self._b @ self.y / (lowest * trace) - 1)) if lowest > 0 else np.inf

    def advance(self) -> None:
        """One round: minimise in Y, and update the multipliers."""
        if self._n_rounds in (0, 1, 2, 4, 8) or self.work >= self._next_tuning or self._is_banded:
            self._tune()
        stress = self.y + self._penalty * self._excess
        if self._is_banded:
            has_converged = any(
                self._descend(stress, self._banded_hessian(stress), most_steps=3, precision=0.1)
                for _ in range(_MOST_FACTORISATIONS)
            )
            self._banded_strength = min(self._banded_strength * (2 if has_converged else 0.5), _MOST_BANDED_STRENGTH)
        else:
            self._descend(stress, self._hessian, most_steps=max(100, self.n_steps // 8), precision=0.5)
        self.y = np.maximum(stress, self._floor)
        self._n_rounds += 1
        self._measure()
        if not np.isfinite(self.violation()):
            raise linalg.LinAlgError("the iteration diverged")

    def move_to_centre(self, error: float) -> bool:
        """False if this optimum is the only one. Others may use any axis that the stresses do not resist."""
        self._rotate()
        axes = self.Y[:, : self._n_used_axes(least_stretch=_SETTLED)]
        count = min(axes.shape[1] + _SPARE_AXES, len(axes) - 1 - axes.shape[1])
        if count > 0:
            values, modes = self._lowest_modes(count, axes)
            modes = modes[:, values < 1 + 100 * error]
            small = self.Y[:, axes.shape[1] :]
            # Of the small axes only their part in these modes is kept, and every mode gets a start.
            shares = modes.T @ (self._program.weights[:, None] * small)
            sizes = shares @ shares.T + np.diag(error / self._largest_stretch(modes))
            axes = np.hstack([axes, modes @ np.linalg.cholesky(sizes)])
        central = centre_of_optima(axes, *self._ends, self._b, 1000 * error)
        if central is None:
            return False
        self.Y, self._next_tuning = self._centred(central), 0
        self._measure()
        return True

    def renew_spare_axes(self, size: float, count: int | None = None) -> None:
        """Beside the axes in use, put the motions that the stresses resist least, stretching edges by `size`."""
        self._rotate()
        used = self.Y[:, : self._n_used_axes()]
        count = min(count or max(self.Y.shape[1] - used.shape[1], _SPARE_AXES), len(used) - 1 - used.shape[1])
        if count > 0:
            modes = self._lowest_modes(count, used)[1]
            modes *= np.sqrt(size / self._largest_stretch(modes))
            self.Y = self._centred(np.hstack([used, modes]))
            self._measure()
            self._next_tuning = 0

    @property
    def _is_banded(self) -> bool:
        """Whether its hundreds of factorisations cost well under the dozens of the interior-point method."""
        n, rank = self.Y.shape
        return n * rank**3 * self._band.width**2 < len(self._b) ** 3 / 30

    def _tune(self) -> None:
        """Fit the number of axes, the penalties and the preconditioner to the present point."""
        self._rotate()
        n_used, rank, violation = self._n_used_axes(), self.Y.shape[1], self.violation()
        most = (_HIGH_RANK if violation < _SMALL_VIOLATION else _HIGH_RANK_AT_FIRST) * math.sqrt(len(self._b))
        if n_used > most and self._n_rounds >= 8:
            raise HighRankError
        if n_used == rank and self._n_rounds >= 8 and violation > TOLERANCE:
            self.renew_spare_axes(0.01 * min(violation, 1), max(rank // 4, 1))
        elif violation < _SETTLED:
            wanted = n_used + _SPARE_AXES
            self.Y = np.ascontiguousarray(self.Y[:, : wanted if wanted < 8 else 4 * math.ceil(wanted / 4)])
        self._measure()

        # Penalties follow the multipliers, so that all edges settle alike. High ones make for few rounds, but only the
        # true Hessian copes with them.
        strength = self._banded_strength if self._is_banded else 2 * 1.3 ** min(self._n_rounds, 9)
        self._penalty = strength * (np.abs(self.y).mean() + np.abs(self.y)) / (2 * self._b)
        if not self._is_banded:
            self._hessian = AveragedHessian(
                self._program, self._differences(), self._penalty, 0.1 / strength, self._may_be_sparse
            )
            self._may_be_sparse = self._hessian.is_sparse
        self._next_tuning = self.work + max(100, self.work // 4)

    def _banded_hessian(self, stress: Array) -> BandedHessian:
        # Slack edges do not resist. Absolute stresses with a floor keep the matrix definite.
        stiffness = 0.3 * np.abs(np.maximum(stress, self._floor)) + 0.015 * np.abs(self.y).mean()
        return BandedHessian(self._band, self._differences(), self._penalty * (stress > self._floor), stiffness)

    def _descend(
        self, stress: Array, hessian: AveragedHessian | BandedHessian, most_steps: int, precision: float
    ) -> bool:
        """Conjugate gradients (Polak and Ribière) on Y and `stress`, in place.

        True once the gradient is small beside the change that the multipliers are about to make.
        """
        Y, masses = self.Y, self._program.weights[:, None]
        mixed, square = np.empty_like(stress), np.empty_like(stress)
        direction, last_gradient, last_size = np.zeros_like(Y), np.zeros_like(Y), np.inf
        for step in range(most_steps):
            floored, outward = np.maximum(stress, self._floor), masses * Y
            gradient = -outward
            add_forces(Y, *self._ends, floored, gradient)
            steepest = hessian.solve(gradient)
            size, change = np.vdot(gradient, steepest), floored - self.y
            if step >= 2 and size < precision**2 * (change @ (change / self._penalty)):
                return True
            direction *= max(size - np.vdot(last_gradient, steepest), 0) / last_size
            direction -= steepest
            direction -= self._shares @ direction
            edge_products(Y, direction, *self._ends, mixed, square)
            gain = np.vdot(outward, direction), np.vdot(masses * direction, direction)
            length = self._step_length(stress, mixed, square, *gain)
            Y += length * direction
            stress += length * self._penalty * (2 * mixed + length * square)
            last_gradient, last_size = gradient, size
            self.n_steps += 1
            self.work += _BANDED_STEP_COST if isinstance(hessian, BandedHessian) else 1
            if not size > 0:
                return True
        return False

    def _step_length(self, stress: Array, mixed: Array, square: Array, gain: float, gain_growth: float) -> float:
        """The minimum along the direction, by Newton's method inside a bracket."""
        low, high, length, first_slope = 0.0, np.inf, 0.0, 0.0
        for _ in range(50):
            slope, curvature = line_derivatives(length, stress, self._penalty, mixed, square, self._floor)
            slope, curvature = slope - gain - length * gain_growth, curvature - gain_growth
            first_slope = first_slope or slope
            if first_slope >= 0 or abs(slope) < -1e-3 * first_slope:
                break
            low, high = (length, high) if slope < 0 else (low, length)
            length = length - slope / curvature if curvature > 0 else np.inf
            if not low < length < high:
                length = min((low + high) / 2, 2 * low + 1)
        return float(length)

    def _lowest_modes(self, count: int, besides: Array | None = None) -> tuple[Array, Array]:
        """The lowest solutions of L·v = μ·weights·v under the stresses y, besides the constant and the given axes."""
        root = np.sqrt(self._program.weights)[:, None]
        matrix = self._program.laplacian(self.y)
        matrix /= root * root.T
        known = np.linalg.qr(root if besides is None else np.hstack([root, root * besides]))[0]
        matrix += matrix.diagonal().max() * 2 * known @ known.T
        values, vectors = linalg.eigh(matrix.T, subset_by_index=(0, count - 1), overwrite_a=True, check_finite=False)
        return values, vectors / root

    def _n_used_axes(self, least_stretch: float | None = None) -> int:
        is_used = self._largest_stretch(self.Y) > (least_stretch or np.clip(0.01 * self.violation(), 1e-10, 1e-4))
        return len(is_used) - int(is_used[::-1].argmax())

    def _largest_stretch(self, axes: Array) -> Array:
        """For each axis, the largest share that it has in an edge's squared length."""
        heads, tails = self._ends
        return (np.square(axes[heads] - axes[tails]) / self._b[:, None]).max(axis=0)

    def _rotate(self) -> None:
        """To the principal axes, the longest first."""
        self.Y = self.Y @ linalg.svd(self.Y, full_matrices=False)[2].T

    def _measure(self) -> None:
        sq_lengths = np.empty(len(self._b))
        edge_products(self.Y, self.Y, *self._ends, sq_lengths, sq_lengths)
        self._excess = sq_lengths - self._b

    def _differences(self) -> Array:
        return self.Y[self._ends[0]] - self.Y[self._ends[1]]

    def _centred(self, Y: Array) -> Array:
        return np.ascontiguousarray(Y - self._shares @ Y)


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
