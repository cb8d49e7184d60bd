"""An extreme learning machine (Huang, Zhu and Siew 2006)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from pymdr._support.checks import flag, whole_number
from pymdr.core import Array
from pymdr.scoring.elm import fit_machine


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
