"""An extreme learning machine (Huang, Zhu and Siew 2006)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from pymdr._support.checks import flag, whole_number
from pymdr.classifiers.holdout import hold_out_third, sample_weights
from pymdr.core import Array

_MOST_NEURONS = 100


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
        size = _MOST_NEURONS if self.n_neurons is None else whole_number("n_neurons", self.n_neurons, 1)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        self.scaler_ = MinMaxScaler((-1, 1)).set_output(transform="default").fit(points)
        self.weights_, self.biases_ = rng.uniform(-1, 1, (points.shape[1], size)), rng.uniform(0, 1, size)
        hidden, balanced = self._hidden(points), flag("balanced", self.balanced)
        if self.n_neurons is None:
            held = hold_out_third(codes, rng, groups)
            worth, hits = sample_weights(codes[held], balanced), []
            for n in range(1, size + 1):
                responses = hidden[held, :n] @ _output(hidden[~held, :n], codes[~held], balanced)
                hits.append(round(worth @ (responses.argmax(axis=1) == codes[held]), 9))
            size = int(np.argmax(hits)) + 1 if held.any() else len(points)
        self.n_neurons_ = min(size, hidden.shape[1])
        self.weights_, self.biases_ = self.weights_[:, :size], self.biases_[:size]
        self.output_weights_ = _output(hidden[:, :size], codes, balanced)
        return self

    def predict(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        points = validate_data(self, X, dtype=np.float64, reset=False)
        return self.classes_[(self._hidden(points) @ self.output_weights_).argmax(axis=1)]

    def _hidden(self, X: Array) -> Array:
        return expit(self.scaler_.transform(X) @ self.weights_ + self.biases_)


def _output(hidden: Array, codes: Array, balanced: bool) -> Array:
    targets = 2 * np.eye(codes.max() + 1)[codes] - 1
    roots = np.sqrt(sample_weights(codes, balanced))[:, None]
    return np.linalg.lstsq(roots * hidden, roots * targets)[0]
