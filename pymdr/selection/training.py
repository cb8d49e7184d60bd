"""The paper's four classifiers, tuned and fitted on the training part of one split, and scored on its test part."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from scipy.spatial.distance import cdist

from pymdr.core import Array
from pymdr.scoring import svm
from pymdr.scoring.networks import fit_lattice, fit_machine
from pymdr.scoring.splits import Split, UnitRange, accuracies, hold_out_third, sample_weights

_COSTS = (2.0 ** np.arange(-1, 8, 2)).tolist()
_GAMMAS = (2.0 ** np.arange(-7, 2, 2)).tolist()
_MOST_LATTICES = 9

CLASSIFIERS = {"lattice": "Lattice", "svm_rbf": "Gaussian SVM", "svm_linear": "Linear SVM", "elm": "ELM"}


class SvmProblem:
    """One-against-one SVMs for these classes, on any kernel."""

    def __init__(self, codes: Array, balanced: bool) -> None:
        self.n_samples, self.n_classes = len(codes), codes.max() + 1
        self.pairs = svm.class_pairs(self.n_classes)
        signs = (codes == self.pairs[:, :1]).astype(float) - (codes == self.pairs[:, 1:])
        self.bounds = np.zeros((len(self.pairs), svm.padded(len(codes))))
        self.bounds[:, : len(codes)] = signs * sample_weights(codes, balanced)

    def predictions(self, sq_distances: Array, gamma: float | None, costs: Sequence[float]) -> Iterator[Array]:
        """For each of the rising costs, the classes of new samples. Each fit starts from the one before.

        `sq_distances` are to the training samples: first from themselves, then from the new ones. Without `gamma` the
        kernel is linear: since the coefficients sum to 0, −d²/2 gives the same machine as the inner product.
        """
        n = self.n_samples
        kernel = -0.5 * sq_distances if gamma is None else np.exp(-gamma * sq_distances)
        K = np.zeros((n, self.bounds.shape[1]), dtype=np.float32)
        K[:, :n] = kernel[:n]
        betas, state = np.zeros(self.bounds.shape), np.empty((3, K.shape[1]), dtype=np.float32)
        for cost in costs:
            votes = np.zeros((self.n_classes, len(kernel) - n))
            for (first, second), bounds, beta in zip(self.pairs, cost * self.bounds, betas, strict=True):
                svm.start(K, bounds, beta, state)
                bias = svm.smo(K, bounds, beta, state, svm.TOLERANCE)
                is_first = kernel[n:] @ beta[:n] + bias > 0
                votes[first] += is_first
                votes[second] += ~is_first
            yield votes.argmax(axis=0)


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
            random_state = np.random.RandomState(self.seed)
            return fit_machine(train, self.codes, self.groups, random_state, self.balanced).predict(test)
        return self._best_svm(_GAMMAS if classifier == "svm_rbf" else [None], train, test)

    @cached_property
    def _svms(self) -> tuple[SvmProblem, SvmProblem, Array]:
        """Without the held third and with it, and what each held sample is worth."""
        codes, held, balanced = self.codes, self.held, self.balanced
        return SvmProblem(codes[~held], balanced), SvmProblem(codes, balanced), sample_weights(codes[held], balanced)

    def _best_svm(self, gammas: Sequence[float | None], train: Array, test: Array) -> Array:
        """Ties go to the lowest cost, then to the lowest γ."""
        scaling, held = UnitRange.of(train), self.held
        train, test = scaling(train), scaling(test)
        tuning, final, worth = self._svms
        cost, gamma = _COSTS[0], gammas[0]
        if held.any():
            sq_distances = cdist(np.vstack([train[~held], train[held]]), train[~held], "sqeuclidean")
            paths, most = [tuning.predictions(sq_distances, width, _COSTS) for width in gammas], -1.0
            for trial_cost in _COSTS:
                hits = np.round([(next(path) == self.codes[held]) @ worth for path in paths], 9)
                if hits.max() > most:
                    most, cost, gamma = hits.max(), trial_cost, gammas[int(hits.argmax())]
                if most >= round(worth.sum(), 9):  # no later one can be better
                    break
        return next(final.predictions(cdist(np.vstack([train, test]), train, "sqeuclidean"), gamma, [cost]))

    @cached_property
    def _lattice_rows(self) -> list[Array]:
        """Pure boxes take no weights, so lattices vote that have each seen as many samples of every class."""
        members = [np.flatnonzero(self.codes == code) for code in np.unique(self.codes)]
        fewest, most = min(map(len, members)), max(map(len, members))
        if not self.balanced or fewest == most:
            return [np.arange(len(self.codes))]
        n_lattices = min(2 * (most // fewest) + 1, _MOST_LATTICES)  # odd, so that two classes cannot tie
        rng = np.random.default_rng(self.seed)
        return [
            np.concatenate([rng.choice(rows, fewest, replace=False) for rows in members]) for _ in range(n_lattices)
        ]

    def _lattice_vote(self, train: Array, test: Array) -> Array:
        votes = np.zeros((len(test), self.codes.max() + 1))
        for rows in self._lattice_rows:
            votes[np.arange(len(test)), fit_lattice(train[rows], self.codes[rows]).predict(test)] += 1
        return votes.argmax(axis=1)


@dataclass(frozen=True)
class SplitScore:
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
class Projection:
    """The principal components of one set of genes."""

    n_genes: int
    train: Array
    test: Array


def score_split(
    split: Split,
    projections: dict[str, Projection],
    codes: Array,
    groups: Array,
    dims: Sequence[int],
    balanced: bool,
    seed: int,
) -> list[SplitScore]:
    y, rng = codes[split.train], np.random.default_rng([seed, split.number])
    held = hold_out_third(y, rng, groups[split.train])
    training = Training(y, groups[split.train], held, int(rng.integers(2**31)), balanced)
    n_axes, scores = projections["all"].train.shape[1], []
    for (genes, projection), dim, name in product(projections.items(), dims, CLASSIFIERS):
        cell = (genes, name, dim, split.number, projection.n_genes)
        if dim > n_axes:
            scores.append(SplitScore(*cell, error=f"There are only {n_axes} components."))
            continue
        # A list shorter than `dim` gives all that it has. To skip it would average over the luckier splits alone.
        predicted = training.predict(name, projection.train[:, :dim], projection.test[:, :dim])
        hits = accuracies(predicted, codes[split.test])
        scores.append(SplitScore(*cell, hits["accuracy"], hits["balanced_accuracy"]))
    return scores


def load_compiled_code() -> None:
    """A tiny problem loads the SVM, or compiles it in the first run after an installation."""
    next(SvmProblem(np.arange(2), balanced=False).predictions(1 - np.eye(2), None, [1.0]))
