"""Step 2: choosing a method's parameters and dimension, on samples whose labels may be seen.

A picture is asked to predict classes, by an SVM, or a measurement, by kernel ridge regression.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from pymdr.benchmark.candidates import Candidate
from pymdr.benchmark.options import AUTO, AUTO_DIMS, Dim, Settings
from pymdr.benchmark.tables import MAJORITY, TRAINING_MEAN, ClassScore, RegressionScore
from pymdr.core import Array
from pymdr.design.permanova import shuffled
from pymdr.scoring.coranking import davies_bouldin_of_codes
from pymdr.scoring.kernel_regression import tune_ridge, unexplained_by_smoother
from pymdr.scoring.labels import UNLABELLED
from pymdr.scoring.splits import Split, accuracies, class_weights

_DECIMALS = 6  # errors that agree this far are a tie

_LEAST_SPREAD = 0.25  # of the variance of all values


class Pick(NamedTuple):
    """Ordered as the protocol prefers: the least error, then the lowest dimension, then the lowest parameter."""

    error: float  # a share of the samples, weighted where the classes are; or of the variance
    n_components: int
    candidate: int


class Search:
    """A method's candidates, and the contests among them: one for each fixed dimension, and one for "auto"."""

    def __init__(self, candidates: list[Candidate], settings: Settings) -> None:
        sizes = np.arange(1, max(settings.searched_dims) + 1)
        admitted: dict[Dim, Array] = {dim: sizes == dim for dim in settings.fixed_dims}
        if AUTO in settings.dims:
            admitted[AUTO] = np.isin(sizes, AUTO_DIMS)
        self.candidates, self._dims, self._admits = candidates, list(admitted), np.array(list(admitted.values()))
        self._usable = np.array([[candidate.serves(size) for size in sizes.tolist()] for candidate in candidates])
        self._axes = np.zeros((len(candidates), len(sizes), len(candidates[0].embedding)))
        for axes, candidate in zip(self._axes, candidates, strict=True):
            leading = candidate.embedding[:, : len(sizes)]
            axes[: leading.shape[1]] = leading.T

    def for_classes(self, rows: Array, codes: Array, groups: Array, is_balanced: bool) -> dict[Dim, Pick]:
        """By the leave-one-out errors of a Gaussian SVM with fixed settings. Codes and groups are of the `rows`."""
        from pymdr.scoring import svm  # here, for the start-up time without classes: it loads numba

        folds = svm.make_folds(codes, groups, is_balanced)
        _, n_errors, sizes, winners = svm.search(self._axes[:, :, rows], self._usable, folds, self._admits)[0]
        return {
            dim: Pick(round(float(count), _DECIMALS) / len(rows), int(size), int(winner))
            for dim, count, size, winner in zip(self._dims, n_errors, sizes, winners, strict=True)
            if winner >= 0
        }

    def for_values(self, rows: Array, values: Array, groups: Array) -> dict[Dim, Pick]:
        """By how well each sample's neighbours foretell its value. `values` and `groups` are those of the `rows`."""
        errors = np.array([unexplained_by_smoother(axes[:, rows], values, groups) for axes in self._axes])
        choices = {}
        for dim, admits in zip(self._dims, self._admits, strict=True):
            by_size = np.where(self._usable & admits, errors.round(_DECIMALS), np.inf).T
            axis, winner = np.unravel_index(by_size.argmin(), by_size.shape)
            if np.isfinite(by_size[axis, winner]):
                choices[dim] = Pick(float(by_size[axis, winner]), int(axis) + 1, int(winner))
        return choices


@dataclass(frozen=True, eq=False)
class Classes:
    codes: Array  # from 0, or UNLABELLED
    groups: Array
    is_balanced: bool  # unequal classes are weighted to count alike; the published procedure does not do that

    @property
    def labelled(self) -> Array:
        return np.flatnonzero(self.codes != UNLABELLED)

    def choose(self, search: Search, rows: Array) -> dict[Dim, Pick]:
        return search.for_classes(rows, self.codes[rows], self.groups[rows], self.is_balanced)

    def unscored(self, method: str, dim: Dim, split: Split) -> ClassScore:
        return ClassScore(method, dim, split.number)

    def test(
        self, method: str, sq_to_training: Array, split: Split, choice: Pick | None = None
    ) -> tuple[ClassScore, Array]:
        """Tune on the training part; return the score on the test part, and the predictions."""
        from pymdr.scoring.svm_tuning import tune_svm  # here, for the start-up time without classes: it loads numba

        known = self.codes[split.train]
        weights = class_weights(known)[known] if self.is_balanced else np.ones(len(known))
        svm = tune_svm(sq_to_training[split.train], known, self.groups[split.train], weights)
        predicted = svm.predict(sq_to_training[split.test])
        searched = np.nan if choice is None else 1 - choice.error
        score = self._scored(method, predicted, split)
        return replace(score, loo_accuracy=searched, svm_C=svm.C, svm_gamma=svm.gamma), predicted

    def guess(self, split: Split) -> ClassScore:
        """Always the training part's largest class."""
        return self._scored(MAJORITY, np.full(len(split.test), np.bincount(self.codes[split.train]).argmax()), split)

    def _scored(self, method: str, predicted: Array, split: Split) -> ClassScore:
        found = accuracies(predicted, self.codes[split.test])
        return ClassScore(method, "none", split.number, found["accuracy"], found["balanced_accuracy"])

    def davies_bouldin(self, Y: Array, rows: Array) -> float:
        has_spread = np.bincount(self.codes[rows]).min() > 1  # a class of one would make any picture perfect
        return davies_bouldin_of_codes(Y[rows], self.codes[rows]) if has_spread else np.nan

    def permuted(self, rng: np.random.Generator) -> Self:
        """Shuffle what is exchangeable: labels among the groups of one class, and inside the groups of several."""
        codes, rows = self.codes.copy(), self.labelled
        codes[rows] = shuffled(codes[rows], self.groups[rows], rng)
        return replace(self, codes=codes)


@dataclass(frozen=True, eq=False)
class Measurement:
    values: Array  # NaN where there is none
    groups: Array

    @property
    def labelled(self) -> Array:
        return np.flatnonzero(~np.isnan(self.values))

    def choose(self, search: Search, rows: Array) -> dict[Dim, Pick]:
        return search.for_values(rows, self.values[rows], self.groups[rows])

    def unscored(self, method: str, dim: Dim, split: Split) -> RegressionScore:
        return RegressionScore(method, dim, split.number)

    def test(
        self, method: str, sq_to_training: Array, split: Split, choice: Pick | None = None
    ) -> tuple[RegressionScore, Array]:
        """Tune on the training part; return the score on the test part, and the predictions."""
        fit = tune_ridge(sq_to_training[split.train], self.values[split.train], self.groups[split.train])
        predicted = fit.predict(sq_to_training[split.test])
        searched = np.nan if choice is None else 1 - choice.error
        score = self._scored(method, predicted, split)
        return replace(score, loo_r2=searched, ridge=fit.ridge, gamma=fit.gamma), predicted

    def guess(self, split: Split) -> RegressionScore:
        return self._scored(TRAINING_MEAN, np.full(len(split.test), self.values[split.train].mean()), split)

    def _scored(self, method: str, predicted: Array, split: Split) -> RegressionScore:
        """R² is the share by which the squared errors are less than those of guessing the training mean."""
        actual = self.values[split.test]
        guessed = np.square(actual - self.values[split.train].mean()).mean()
        # A small test part may lie next to the mean, and would then decide the average over all splits.
        r2 = (guessed - np.square(actual - predicted).mean()) / max(guessed, _LEAST_SPREAD * np.nanvar(self.values))
        return RegressionScore(method, "none", split.number, float(r2), float(np.abs(actual - predicted).mean()))

    def permuted(self, rng: np.random.Generator) -> Self:
        values, rows = self.values.copy(), self.labelled
        distinct, levels = np.unique(values[rows], return_inverse=True)
        values[rows] = distinct[shuffled(levels, self.groups[rows], rng)]
        return replace(self, values=values)


Target = Classes | Measurement
