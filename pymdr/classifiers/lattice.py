"""A lattice neural network with dendritic processing (Sossa and Guevara 2014)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from pymdr._support.checks import real_number
from pymdr.core import Array
from pymdr.scoring.lattice import MARGIN, Lattice, fit_lattice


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

    def __init__(self, margin: float = MARGIN) -> None:
        self.margin = margin

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        points, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        lattice = fit_lattice(points, codes, real_number("margin", self.margin, 0))
        self.lows_, self.highs_, self.box_classes_ = lattice.lows, lattice.highs, lattice.codes
        return self

    def predict(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        points = validate_data(self, X, dtype=np.float64, reset=False)
        return self.classes_[Lattice(self.lows_, self.highs_, self.box_classes_).predict(points)]
