"""The paper's four classifiers, tuned and fitted on one training part."""

from dataclasses import dataclass

import numpy as np
from sklearn import config_context
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from pymdr.classifiers import ExtremeLearningMachine, LatticeClassifier
from pymdr.classifiers.holdout import sample_weights
from pymdr.core import Array

_COSTS = 2.0 ** np.arange(-1, 8, 2)
_GAMMAS = 2.0 ** np.arange(-7, 2, 2)
_MOST_LATTICES = 9


@dataclass(frozen=True)
class Training:
    """What the classifiers know of a training part, besides its coordinates."""

    codes: Array
    groups: Array
    held: Array  # the third on which parameters are chosen
    seed: int
    balanced: bool

    def predict(self, classifier: str, train: Array, test: Array) -> Array:
        if classifier == "lattice":
            return self._lattice_vote(train, test)
        if classifier == "elm":
            machine = ExtremeLearningMachine(random_state=self.seed, balanced=self.balanced)
            return machine.fit(train, self.codes, self.groups).predict(test)
        if classifier == "svm_rbf":
            return self._best_svm([SVC(C=C, gamma=gamma) for C in _COSTS for gamma in _GAMMAS], train, test)
        return self._best_svm([SVC(C=C, kernel="linear") for C in _COSTS], train, test)

    def _best_svm(self, machines: list[SVC], train: Array, test: Array) -> Array:
        scaler = MinMaxScaler((-1, 1)).fit(train)
        train, test = scaler.transform(train), scaler.transform(test)
        codes, held, best = self.codes, self.held, machines[0]
        if held.any():
            weights, worth = sample_weights(codes[~held], self.balanced), sample_weights(codes[held], self.balanced)
            # At these sizes scikit-learn's checks take longer than the fits.
            with config_context(assume_finite=True, skip_parameter_validation=True):
                guesses = [svm.fit(train[~held], codes[~held], weights).predict(train[held]) for svm in machines]
            best = machines[int(np.argmax(np.round((guesses == codes[held]) @ worth, 9)))]
        return best.fit(train, codes, sample_weights(codes, self.balanced)).predict(test)

    def _lattice_vote(self, train: Array, test: Array) -> Array:
        """Pure boxes take no weights, so lattices vote that have each seen as many samples of every class."""
        members = [np.flatnonzero(self.codes == code) for code in np.unique(self.codes)]
        fewest, most = min(map(len, members)), max(map(len, members))
        if not self.balanced or fewest == most:
            return LatticeClassifier().fit(train, self.codes).predict(test)
        n_lattices = min(2 * (most // fewest) + 1, _MOST_LATTICES)  # odd, so that two classes cannot tie
        rng, votes = np.random.default_rng(self.seed), np.zeros((len(test), self.codes.max() + 1))
        for _ in range(n_lattices):
            rows = np.concatenate([rng.choice(of_class, fewest, replace=False) for of_class in members])
            votes[np.arange(len(test)), LatticeClassifier().fit(train[rows], self.codes[rows]).predict(test)] += 1
        return votes.argmax(axis=1)
