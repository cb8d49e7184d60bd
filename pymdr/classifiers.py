"""The classifiers of Ocampo et al. 2014, as scikit-learn estimators."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from pymdr._support.checks import flag, real_number, whole_number
from pymdr.core import Array
from pymdr.scoring.networks import MARGIN, Lattice, fit_lattice, fit_machine

__all__ = ["ExtremeLearningMachine", "LatticeClassifier"]


class ExtremeLearningMachine(ClassifierMixin, BaseEstimator):
    """One random layer of sigmoid neurons on features scaled to [-1, 1], and a least-squares output.

    Parameters
    ----------
    n_neurons
        Size of the hidden layer. By default the best from 1 to 100 on a third of the training set.
    random_state
        Seed of the hidden weights and of that third.
    balanced
        Give every class the same weight, in the output layer and in the choice of the size. False is the paper's way.

    Attributes
    ----------
    n_neurons_
        The size used.

    Examples
    --------
    >>> ExtremeLearningMachine().fit([[0], [1], [2], [7], [8], [9]], list("aaabbb")).predict([[1.5], [7.5]]).tolist()
    ['a', 'b']
    """

    def __init__(
        self, n_neurons: int | None = None, random_state: int | np.random.RandomState | None = 0, balanced: bool = True
    ) -> None:
        self.n_neurons = n_neurons
        self.random_state = random_state
        self.balanced = balanced

    def fit(self, X: ArrayLike, y: ArrayLike, groups: Array | None = None) -> Self:
        """Fit; the samples of one of `groups` stay together when the size is chosen."""
        points, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        size = None if self.n_neurons is None else whole_number("n_neurons", self.n_neurons, 1)
        random_state, balanced = check_random_state(self.random_state), flag("balanced", self.balanced)
        self.machine_ = fit_machine(points, codes, groups, random_state, balanced, size)
        self.n_neurons_ = len(self.machine_.biases)
        return self

    def predict(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        return self.classes_[self.machine_.predict(validate_data(self, X, dtype=np.float64, reset=False))]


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
