"""The arithmetic of two classifiers of Ocampo et al. 2014.

They are the extreme learning machine (Huang, Zhu and Siew 2006) and the lattice network (Sossa and Guevara 2014).
"""

import struct
from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import expit

from pymdr.core import Array
from pymdr.scoring.splits import UnitRange, hold_out_third, sample_weights

_MOST_NEURONS = 100

MARGIN = 0.1
_BLOCK_VALUES = 2**20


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


Corner = tuple[float, ...]
Box = tuple[Corner, Corner, int]  # low corner, high corner (excluded), class


@dataclass(frozen=True)
class Lattice:
    lows: Array
    highs: Array
    codes: Array

    def predict(self, points: Array) -> Array:
        """The class of the box that each point is deepest in, or nearest to."""
        # The upper faces are excluded, so a sample on a cut gets 0 from its own box and less from the next.
        highs, step = np.nextafter(self.highs, -np.inf), max(_BLOCK_VALUES // len(self.lows), 1)
        strongest = []
        for start in range(0, len(points), step):
            block = points[start : start + step]
            depths = np.full((len(block), len(highs)), np.inf)
            for values, low, high in zip(block.T[:, :, None], self.lows.T, highs.T, strict=True):
                np.minimum(depths, np.minimum(values - low, high - values), out=depths)
            strongest.append(depths.argmax(axis=1))
        return self.codes[np.concatenate(strongest)]


def fit_lattice(points: Array, codes: Array, margin: float = MARGIN) -> Lattice:
    low, high = points.min(axis=0), points.max(axis=0)
    room = margin * (high - low)
    first = tuple((low - room).tolist()), tuple(np.nextafter(high + room, np.inf).tolist())
    boxes = _merged(_pure_boxes(points.tolist(), codes.tolist(), *first))
    lows, highs, box_codes = map(np.array, zip(*boxes, strict=True))
    lows[:, low == high], highs[:, low == high] = -np.inf, np.inf  # a constant feature bounds nothing
    return Lattice(lows, highs, box_codes)


def _pure_boxes(points: list[list[float]], codes: list[int], low: Corner, high: Corner) -> list[Box]:
    """Halve mixed boxes along every axis. Of the 2^d children, only the occupied ones are made."""
    boxes, pending = [], [(low, high, list(range(len(points))))]
    while pending:
        low, high, rows = pending.pop()
        classes = [codes[row] for row in rows]
        if len(set(classes)) == 1:
            boxes.append((low, high, classes[0]))
        elif all(points[row] == points[rows[0]] for row in rows):
            boxes.append((low, high, Counter(sorted(classes)).most_common(1)[0][0]))
        else:
            middle = [a / 2 + b / 2 for a, b in zip(low, high, strict=True)]
            children: dict[tuple[bool, ...], list[int]] = {}
            for row in rows:
                children.setdefault(tuple(map(float.__ge__, points[row], middle)), []).append(row)
            halves = [((a, cut), (cut, b)) for a, cut, b in zip(low, middle, high, strict=True)]
            for is_upper in sorted(children):
                child_low, child_high = zip(*map(tuple.__getitem__, halves, is_upper), strict=True)
                pending.append((child_low, child_high, children[is_upper]))
    return boxes


def _merged(boxes: list[Box]) -> list[Box]:
    """Join boxes of one class that share a whole face, until none do.

    Each box has a signature: a whole number whose 32-bit digits stand for its extent along each axis, and for its
    class. Two boxes are in line along an axis if their signatures agree but for that digit.
    """
    count, n_axes = None, len(boxes[0][0])
    digits: dict[tuple[float, float], int] = {}

    def digit(low: float, high: float) -> int:
        return digits.setdefault((low, high), len(digits))

    def signature(low: Corner, high: Corner, code: int) -> int:
        return int.from_bytes(struct.pack(f"<{n_axes + 1}I", *map(digit, low, high), code), "little")

    signed = [(*box, signature(*box)) for box in boxes]
    while count != len(signed):
        count = len(signed)
        for axis in range(n_axes):
            rows: dict[int, list[tuple[Corner, Corner, int, int]]] = {}
            other_digits = ~(0xFFFFFFFF << 32 * axis)
            for box in sorted(signed, key=lambda box: box[0][axis]):
                row = rows.setdefault(box[3] & other_digits, [])
                if row and row[-1][1][axis] == box[0][axis]:
                    joined = row[-1][0], box[1], box[2]
                    row[-1] = (*joined, signature(*joined))
                else:
                    row.append(box)
            signed = [box for row in rows.values() for box in row]
    return [box[:3] for box in signed]
