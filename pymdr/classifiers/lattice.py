"""A lattice neural network with dendritic processing (Sossa and Guevara 2014)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from pymdr._support.checks import real_number
from pymdr.core import Array

Box = tuple[Array, Array, int]  # low corner, high corner (excluded), class


class LatticeClassifier(ClassifierMixin, BaseEstimator):
    """Covers each class with boxes; a sample belongs to the box that it is deepest in, or nearest to.

    The training set is fitted exactly, unless identical samples have different labels.

    Parameters
    ----------
    margin
        Room around the training samples in the first box, as a share of each feature's range.

    Attributes
    ----------
    lows_, highs_
        The corners of each box.
    box_classes_
        Each box's class, as an index into `classes_`.

    Examples
    --------
    >>> LatticeClassifier().fit([[0, 0], [1, 1], [0, 1], [1, 0]], list("aabb")).predict([[0.9, 0.8]]).tolist()
    ['a']
    """

    def __init__(self, margin: float = 0.1) -> None:
        self.margin = margin

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        points, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        room = real_number("margin", self.margin, 0) * np.ptp(points, axis=0)
        boxes = _pure_boxes(points, codes, points.min(axis=0) - room, np.nextafter(points.max(axis=0) + room, np.inf))
        self.lows_, self.highs_, self.box_classes_ = map(np.array, zip(*_merged(boxes), strict=True))
        constant = np.ptp(points, axis=0) == 0  # such a feature bounds nothing
        self.lows_[:, constant], self.highs_[:, constant] = -np.inf, np.inf
        return self

    def predict(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        points = validate_data(self, X, dtype=np.float64, reset=False)
        # The upper faces are excluded, so a sample on a cut gets 0 from its own box and less from the next.
        highs = np.nextafter(self.highs_, -np.inf)
        strongest = [np.minimum(x - self.lows_, highs - x).min(axis=1).argmax() for x in points]
        return self.classes_[self.box_classes_[strongest]]


def _pure_boxes(X: Array, codes: Array, low: Array, high: Array) -> list[Box]:
    """Halve mixed boxes along every axis. Of the 2^d children, only the occupied ones are made."""
    boxes, pending = [], [(low, high, np.arange(len(X)))]
    while pending:
        low, high, rows = pending.pop()
        if (codes[rows] == codes[rows[0]]).all() or (X[rows] == X[rows[0]]).all():
            boxes.append((low, high, int(np.bincount(codes[rows]).argmax())))
            continue
        middle = low / 2 + high / 2
        corners, child_of = np.unique(X[rows] >= middle, axis=0, return_inverse=True)
        for child, is_upper in enumerate(corners):
            members = rows[child_of.ravel() == child]
            pending.append((np.where(is_upper, middle, low), np.where(is_upper, high, middle), members))
    return boxes


def _merged(boxes: list[Box]) -> list[Box]:
    """Join boxes of one class that share a whole face, until none do."""
    count = None
    while count != len(boxes):
        count = len(boxes)
        for axis in range(len(boxes[0][0])):
            rows: dict[tuple[int, bytes], list[Box]] = {}
            for low, high, code in sorted(boxes, key=lambda box: box[0][axis]):
                row = rows.setdefault((code, np.delete([low, high], axis, axis=1).tobytes()), [])
                if row and row[-1][1][axis] == low[axis]:
                    row[-1] = (row[-1][0], high, code)
                else:
                    row.append((low, high, code))
            boxes = [box for row in rows.values() for box in row]
    return boxes
