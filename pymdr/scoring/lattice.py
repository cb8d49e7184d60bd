"""The boxes of a lattice network (Sossa and Guevara 2014). They are few and small, so plain Python beats NumPy."""

import struct
from collections import Counter
from dataclasses import dataclass

import numpy as np

from pymdr.core import Array

MARGIN = 0.1
_BLOCK_VALUES = 2**20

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
