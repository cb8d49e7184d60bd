"""The distances among samples: computed in one pass over the genes, then shared by every method."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import TypeVar, cast

import numpy as np

from pymdr._support.memory import require_memory
from pymdr.core import Array
from pymdr.core.distances import cross_sq_distances, given_cross_sq_distances, given_sq_distances, pairwise_sq_distances
from pymdr.core.samples import Samples
from pymdr.errors import DegenerateError

T = TypeVar("T")

_SQUARE_MATRICES_AT_PEAK = 6
_TIE = 1e-10  # squared distances that agree to this share differ only by rounding
IDENTICAL_SAMPLES = "All samples are identical, so there is nothing to embed."


def smallest(values: Array, k: int) -> Array:
    """The columns of the k smallest values in each row; ties go to the lower index."""
    if k == 0:
        return np.empty((len(values), 0), dtype=np.intp)
    threshold = np.partition(values, k - 1, axis=1)[:, k - 1, None]
    slack = _TIE * np.abs(threshold)
    chosen = values <= threshold + slack
    for row in np.flatnonzero(chosen.sum(axis=1) > k):
        tied = np.flatnonzero(chosen[row] & (values[row] >= threshold[row] - slack[row]))
        chosen[row, tied[k - chosen[row].sum() :]] = False
    return np.nonzero(chosen)[1].reshape(-1, k)


class BaseGeometry(ABC):
    """All that the methods know about a set of samples. `Geometry` holds all distances; `TallGeometry` does not."""

    def __init__(self, n_samples: int, seed: int) -> None:
        self.n_samples, self.seed = n_samples, seed  # the seed is for a solver that draws at random
        self._derived: dict[tuple[Hashable, ...], object] = {}

    def __getstate__(self) -> dict[str, object]:
        """What was derived is not sent to a worker: it is large, and may be growing meanwhile."""
        return {**vars(self), "_derived": {}}

    def derived(self, key: tuple[Hashable, ...], compute: Callable[[], T]) -> T:
        """Return `compute()`, remembered under `key`: methods and parameter values share graphs."""
        if key not in self._derived:
            self._derived[key] = compute()
        return cast(T, self._derived[key])

    def nearest(self, k: int) -> Array:
        """Each sample's k nearest other samples."""
        return self.derived(("nearest", k), lambda: self._find_nearest(k))

    def farthest(self, k: int) -> Array:
        return self.derived(("farthest", k), lambda: self._find_farthest(k))

    def sq_to_nearest(self, k: int) -> Array:
        """The squared distances that go with `nearest`."""
        return self.sq_between(np.arange(self.n_samples).repeat(k), self.nearest(k).ravel()).reshape(-1, k)

    @abstractmethod
    def _find_nearest(self, k: int) -> Array: ...

    @abstractmethod
    def _find_farthest(self, k: int) -> Array: ...

    @abstractmethod
    def sq_between(self, heads: Array, tails: Array) -> Array:
        """The squared distance of each pair."""

    @abstractmethod
    def sq_among(self, groups: Array) -> Array:
        """For each row of samples, the matrix of their squared distances."""

    @abstractmethod
    def nearest_among(self, members: Array, others: Array) -> tuple[Array, Array]:
        """For each of `others`, the nearest of `members` and its squared distance."""

    @abstractmethod
    def require_spread(self) -> None:
        """Raise an error if all samples are identical."""

    @cached_property
    @abstractmethod
    def distinct(self) -> Array:
        """For each sample, its number among the distinct samples; copies share one."""

    @cached_property
    @abstractmethod
    def median_distance(self) -> float:
        """The median distance between samples that differ."""

    @cached_property
    @abstractmethod
    def typical_nearest(self) -> float:
        """The median squared distance from a sample to the nearest one that differs."""


class Geometry(BaseGeometry):
    """The matrix of all distances.

    Built from samples, it measures them on first use. Built from squared distances, as `subset` does,
    it holds no genes and is cheap to send to another process.
    """

    def __init__(self, source: Samples | Array, seed: int = 0) -> None:
        super().__init__(source.n_samples if isinstance(source, Samples) else len(source), seed)
        self.samples = source if isinstance(source, Samples) else None
        if not isinstance(source, Samples):
            self.__dict__["sq_distances"] = source

    @cached_property
    def sq_distances(self) -> Array:
        assert self.samples is not None
        require_memory(
            _SQUARE_MATRICES_AT_PEAK * self.n_samples**2,
            f"Comparing all pairs of {self.n_samples:,} samples",
            'The solver "approximate" needs no such matrix. If these are genes and not samples, transpose the data.',
        )
        sq = given_sq_distances(self.samples) if self.samples.holds_distances else pairwise_sq_distances(self.samples)
        first_copy = (sq == 0).argmax(axis=1)
        if (first_copy != np.arange(len(sq))).any():
            # BLAS rounds identical rows differently; copies must be at identical distances from the rest.
            sq = sq[np.ix_(first_copy, first_copy)]
        return sq

    @cached_property
    def distinct(self) -> Array:
        return np.unique((self.sq_distances == 0).argmax(axis=1), return_inverse=True)[1]

    @cached_property
    def median_distance(self) -> float:
        self.require_spread()
        upper = np.triu(self.sq_distances, 1)
        return float(np.median(np.sqrt(upper[upper > 0])))

    def require_spread(self) -> None:
        if not self.sq_distances[0].any():
            raise DegenerateError(IDENTICAL_SAMPLES)

    @cached_property
    def typical_nearest(self) -> float:
        return float(np.median(self.sq_distances.min(axis=1, where=self.sq_distances > 0, initial=np.inf)))

    def _find_nearest(self, k: int, sign: float = 1.0) -> Array:
        values = sign * self.sq_distances
        np.fill_diagonal(values, np.inf)
        return smallest(values, k)

    def _find_farthest(self, k: int) -> Array:
        return self._find_nearest(k, -1.0)

    def sq_between(self, heads: Array, tails: Array) -> Array:
        return self.sq_distances[heads, tails]

    def sq_among(self, groups: Array) -> Array:
        return self.sq_distances[groups[:, :, None], groups[:, None, :]]

    def nearest_among(self, members: Array, others: Array) -> tuple[Array, Array]:
        sq = self.sq_distances[np.ix_(members, others)]
        return members[sq.argmin(axis=0)], sq.min(axis=0)

    def subset(self, rows: Array) -> "Geometry":
        return Geometry(self.sq_distances[np.ix_(rows, rows)], self.seed)

    def query(self, rows: Array, reference_rows: Array) -> "Query":
        """Some samples, as newcomers to the subset `reference_rows`."""
        return Query(self.sq_distances[np.ix_(rows, reference_rows)])


class Query:
    """New samples as seen from a geometry: given as samples with their reference, or as squared distances."""

    def __init__(self, source: Samples | Array, reference: Samples | None = None) -> None:
        self.samples = source if isinstance(source, Samples) else None
        self._reference = reference
        if not isinstance(source, Samples):
            self.__dict__["sq_distances"] = source

    @cached_property
    def sq_distances(self) -> Array:
        assert self.samples is not None and self._reference is not None
        require_memory(
            4 * self.samples.n_samples * self._reference.n_samples,
            f"Placing {self.samples.n_samples:,} samples at once",
            "Place them in smaller batches.",
        )
        if self.samples.holds_distances:
            return given_cross_sq_distances(self.samples, self._reference)
        return cross_sq_distances(self.samples, self._reference)

    def nearest(self, k: int) -> tuple[Array, Array]:
        """Each new sample's k nearest of the reference, and their squared distances."""
        neighbors = smallest(self.sq_distances, k)
        return neighbors, np.take_along_axis(self.sq_distances, neighbors, axis=1)


def smallest_first(values: Array, k: int) -> tuple[Array, Array]:
    """The columns of `smallest` in rising order, and their values."""
    columns = smallest(values, k)
    found = np.take_along_axis(values, columns, axis=1)
    order = np.argsort(found, axis=1, kind="stable")
    return np.take_along_axis(columns, order, axis=1), np.take_along_axis(found, order, axis=1)
