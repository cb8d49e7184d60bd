"""Step 2: choosing a method's parameters and dimension, on samples whose labels may be seen."""

from typing import NamedTuple

import numpy as np

from pymdr.benchmark.candidates import Candidate
from pymdr.benchmark.options import AUTO, Dim
from pymdr.benchmark.settings import AUTO_DIMS, Settings
from pymdr.core import Array
from pymdr.scoring.kernel_regression import unexplained_by_smoother

_DECIMALS = 6  # errors that agree this far are a tie


class Choice(NamedTuple):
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

    def for_classes(self, rows: Array, codes: Array, groups: Array, is_balanced: bool) -> dict[Dim, Choice]:
        """By the leave-one-out errors of a Gaussian SVM with fixed settings. Codes and groups are of the `rows`."""
        from pymdr.scoring import svm  # here, for the start-up time without classes: it loads numba

        folds = svm.make_folds(codes, groups, is_balanced)
        _, n_errors, sizes, winners = svm.search(self._axes[:, :, rows], self._usable, folds, self._admits)[0]
        return {
            dim: Choice(round(float(count), _DECIMALS) / len(rows), int(size), int(winner))
            for dim, count, size, winner in zip(self._dims, n_errors, sizes, winners, strict=True)
            if winner >= 0
        }

    def for_values(self, rows: Array, values: Array, groups: Array) -> dict[Dim, Choice]:
        """By how well each sample's neighbours foretell its value. `values` and `groups` are those of the `rows`."""
        errors = np.array([unexplained_by_smoother(axes[:, rows], values, groups) for axes in self._axes])
        choices = {}
        for dim, admits in zip(self._dims, self._admits, strict=True):
            by_size = np.where(self._usable & admits, errors.round(_DECIMALS), np.inf).T
            axis, winner = np.unravel_index(by_size.argmin(), by_size.shape)
            if np.isfinite(by_size[axis, winner]):
                choices[dim] = Choice(float(by_size[axis, winner]), int(axis) + 1, int(winner))
        return choices
