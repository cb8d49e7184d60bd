"""The arithmetic of an extreme learning machine (Huang, Zhu and Siew 2006)."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import expit

from pymdr.core import Array
from pymdr.scoring.holdout import UnitRange, hold_out_third, sample_weights

_MOST_NEURONS = 100


@dataclass(frozen=True)
class Machine:
    scaling: UnitRange
    weights: Array
    biases: Array
    output_weights: Array

    def predict(self, points: Array) -> Array:
        return (expit(self.scaling(points) @ self.weights + self.biases) @ self.output_weights).argmax(axis=1)


def fit_machine(
    points: Array,
    codes: Array,
    groups: Array | None,
    random_state: np.random.RandomState,
    balanced: bool,
    n_neurons: int | None = None,
) -> Machine:
    """Without `n_neurons`, the size that does best on a held-out third of the samples."""
    rng, size = np.random.default_rng(random_state.randint(2**31 - 1)), n_neurons or _MOST_NEURONS
    scaling = UnitRange.of(points)
    weights, biases = rng.uniform(-1, 1, (points.shape[1], size)), rng.uniform(0, 1, size)
    hidden = expit(scaling(points) @ weights + biases)
    if n_neurons is None:
        held = hold_out_third(codes, rng, groups)
        size = _best_size(hidden, codes, held, balanced) if held.any() else len(points)
    output_weights = np.linalg.lstsq(*_weighted(hidden[:, :size], codes, balanced))[0]
    return Machine(scaling, weights[:, :size], biases[:size], output_weights)


def _weighted(hidden: Array, codes: Array, balanced: bool) -> tuple[Array, Array]:
    roots = np.sqrt(sample_weights(codes, balanced))[:, None]
    return roots * hidden, roots * (2 * np.eye(codes.max() + 1)[codes] - 1)


def _best_size(hidden: Array, codes: Array, held: Array, balanced: bool) -> int:
    responses = responses_by_size(*_weighted(hidden[~held], codes[~held], balanced), hidden[held])
    hits = (responses.argmax(axis=2) == codes[held]) @ sample_weights(codes[held], balanced)
    return int(np.round(hits, 9).argmax()) + 1


def responses_by_size(fitted: Array, targets: Array, new: Array) -> Array:
    """Sizes x new samples x classes: the least-squares predictions from the first 1, 2, ... neurons, from one QR.

    It ends where a neuron adds nothing but rounding to those before it.
    """
    q, r = np.linalg.qr(fitted)
    is_lost = np.abs(r.diagonal()) <= 1e-13 * abs(r[0, 0])
    rank = int(is_lost.argmax()) if is_lost.any() else len(r)
    square, projected = r[:rank, :rank], q[:, :rank].T @ targets
    # R⁻¹ is triangular, so each further neuron adds one term.
    terms = solve_triangular(square, new[:, :rank].T, trans="T", check_finite=False)
    responses = np.cumsum(terms[:, :, None] * projected[:, None, :], axis=0)
    if rank < len(fitted) or rank == fitted.shape[1]:
        return responses

    # With more neurons than samples the fit is exact, and the shortest weights are taken. In terms of the first
    # neurons the constraints read [I B]·w = c, so w = [I B]ᵀ·(I + B·Bᵀ)⁻¹·c, with one more column of B for each size.
    solved = solve_triangular(square, np.hstack([r[:, rank:], projected]), check_finite=False)
    extra, exact = solved[:, : -targets.shape[1]].T, solved[:, -targets.shape[1] :]
    grams = np.eye(rank) + np.cumsum(extra[:, :, None] * extra[:, None, :], axis=0)
    kernels = new[:, :rank] + np.cumsum(new[:, rank:].T[:, :, None] * extra[:, None, :], axis=0)
    try:
        return np.concatenate([responses, kernels @ np.linalg.solve(grams, exact[None])])
    except np.linalg.LinAlgError:  # the samples are all but copies
        return responses
