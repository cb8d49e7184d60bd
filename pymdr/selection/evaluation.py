"""The paper's evaluation on one split: four classifiers on the first components of three sets of genes."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from sklearn import config_context
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from pymdr.classifiers import ExtremeLearningMachine, LatticeClassifier
from pymdr.classifiers.holdout import hold_out_third, sample_weights
from pymdr.core import Array
from pymdr.core.geometry import Geometry, Query
from pymdr.core.moments import standardized
from pymdr.core.samples import Samples
from pymdr.reducers import get_method
from pymdr.scoring.splits import Split, accuracies
from pymdr.selection.components import select
from pymdr.selection.rule import Rule

CLASSIFIERS = {"lattice": "Lattice", "svm_rbf": "Gaussian SVM", "svm_linear": "Linear SVM", "elm": "ELM"}
GENE_SETS = {"all": "All genes", "pca": "PCA selection", "f_test": "F-test"}
_COSTS = 2.0 ** np.arange(-1, 8, 2)
_GAMMAS = 2.0 ** np.arange(-7, 2, 2)
_MOST_LATTICES = 9


@dataclass(frozen=True)
class Score:
    """A row of `SelectionEvaluation.scores`."""

    genes: str
    classifier: str
    n_components: int
    split: int
    n_genes: int
    accuracy: float = np.nan
    balanced_accuracy: float = np.nan
    error: str = ""


@dataclass(frozen=True)
class _Projection:
    """The principal components of one set of genes."""

    n_genes: int
    train: Array
    test: Array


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


def evaluate_splits(
    samples: Samples,
    codes: Array,
    groups: Array,
    splits: list[Split],
    seed: int,
    rule: Rule,
    dims: list[int],
    balanced: bool,
) -> list[Score]:
    scores, projections, last = [], {}, None
    for split in splits:
        if last is None or not np.array_equal(split.train, last.train):  # a given split is repeated
            projections, last = _projections(samples, codes, groups, split, rule, max(dims)), split
        y, rng = codes[split.train], np.random.default_rng([seed, split.number])
        held = hold_out_third(y, rng, groups[split.train])
        training = Training(y, groups[split.train], held, int(rng.integers(2**31)), balanced)
        n_axes = projections["all"].train.shape[1]
        for (genes, projection), dim, name in product(projections.items(), dims, CLASSIFIERS):
            cell = (genes, name, dim, split.number, projection.n_genes)
            if dim > n_axes:
                scores.append(Score(*cell, error=f"There are only {n_axes} components."))
                continue
            # A list shorter than `dim` gives all that it has. To skip it would average over the luckier splits alone.
            predicted = training.predict(name, projection.train[:, :dim], projection.test[:, :dim])
            hits = accuracies(predicted, codes[split.test])
            scores.append(Score(*cell, hits["accuracy"], hits["balanced_accuracy"]))
    return scores


def _projections(
    samples: Samples, codes: Array, groups: Array, split: Split, rule: Rule, n_axes: int
) -> dict[str, _Projection]:
    """Each of `GENE_SETS` in its principal components. Only training samples are fitted."""
    train, test = samples.part(split.train), samples.part(split.test)
    selection = select(train, codes[split.train], rule, groups=groups[split.train])
    if rule.standardize:
        train = standardized(train)
        test = test.rescaled(*train.gene_scaling)  # type: ignore[misc]
    pca, projections = get_method("pca"), {}
    gene_sets = (None, np.flatnonzero(selection.support), np.flatnonzero(selection.f_support))
    for name, genes in zip(GENE_SETS, gene_sets, strict=True):
        fitted = train.part(genes=genes)
        geometry = Geometry(fitted)
        fit = pca.fit_available(geometry, {"n_components": min(n_axes, fitted.n_samples - 1, fitted.n_genes)})
        placed = pca.place(geometry, Query(test.part(genes=genes), fitted), fit)
        projections[name] = _Projection(fitted.n_genes, fit.embedding, placed)
    return projections
