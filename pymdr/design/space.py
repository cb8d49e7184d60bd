"""The samples as points in their principal components, and the copies and repeats among them.

The points are all that the checks need of the genes.

Repeats show as a gap: each lies close to its partners, and then nothing comes for a long way. Among independent samples
of local dimension D, the k-th and the next neighbour's distances give k·D·log(r[k+1] / r[k]) a standard exponential
distribution (Levina and Bickel 2004). D comes from all samples' gaps, so a set's gap gives its p-value, for few
genes and for many. A set counts if that is beyond chance, or if far too many have a clear gap, as where a study is made
of them.
"""

from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha1

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from scipy.special import bdtrc

from pymdr.core import Array
from pymdr.core.eigen import axis_signs, double_centre, principal_coordinates
from pymdr.core.geometry import BaseGeometry, Geometry
from pymdr.core.moments import sq_distances_from_centre
from pymdr.core.samples import Samples
from pymdr.core.tall import TallGeometry
from pymdr.reducers import pca
from pymdr.scoring.uncertainty import LEVEL

ALL_PAIRS_UP_TO = 2000  # samples
_LEADING_COMPONENTS = 50

_FEWEST_SAMPLES = 4
_NEIGHBOURS = 12  # whose gaps give the dimension
_LARGEST_SET = 4  # a larger one is a subtype, unless the study is made of such sets
_LARGEST_IN_DESIGN, _FEWEST_LARGE_SETS = 10, 6
_CLEAR = 0.2  # a gap's p-value
_ENOUGH_DIMENSIONS = 6  # in fewer, samples come close, or share a direction, by chance
# Of a sample's distance to its farthest partner, over that to the nearest outsider:
_ROUNDING, _COPY, _TECHNICAL_REPLICATE = 1e-5, 0.1, 0.6
_LOOSEST, _LOOSEST_IN_DESIGN = 0.77, 0.95  # real samples have looser pairs that are no repeats


@dataclass(frozen=True, eq=False)
class SampleSpace:
    """Up to `ALL_PAIRS_UP_TO` samples it holds every component, and so every distance; beyond, the leading ones."""

    samples: Samples
    scores: Array  # samples x components, centred
    remainders: Array  # each sample's squared distance from the space of those components
    geometry: BaseGeometry
    _shares: dict[bytes, float] = field(default_factory=dict, init=False)  # each costs a pass over many cells

    @classmethod
    def of(cls, samples: Samples, geometry: Geometry | None = None) -> "SampleSpace":
        """Pass the samples' `geometry` if it has been measured already."""
        if samples.n_samples > ALL_PAIRS_UP_TO and not samples.holds_distances:
            return cls._of_many(samples)
        geometry = Geometry((geometry or Geometry(samples)).sq_distances)
        geometry.require_spread()
        gram = double_centre(-0.5 * geometry.sq_distances)
        scores = principal_coordinates(gram, min(samples.n_samples - 1, samples.n_genes))[1]
        return cls(samples, scores * axis_signs(scores), np.zeros(len(scores)), geometry)

    @classmethod
    def _of_many(cls, samples: Samples) -> "SampleSpace":
        count = min(_LEADING_COMPONENTS, samples.n_genes)
        is_narrow = samples.n_genes <= ALL_PAIRS_UP_TO
        fit = (
            pca.solve(Geometry(samples), count)
            if is_narrow
            else pca.solve_by_iteration(TallGeometry(samples, 0), count, is_rough=True)
        )
        scores = fit.embedding * axis_signs(fit.embedding)
        remainders = np.maximum(sq_distances_from_centre(samples) - np.square(scores).sum(axis=1), 0)
        return cls(samples, scores, remainders, TallGeometry(Samples(scores), 0))

    @property
    def n_samples(self) -> int:
        return len(self.scores)

    @property
    def sq_distances(self) -> Array | None:
        """Of all pairs, where they are held."""
        return self.geometry.sq_distances if isinstance(self.geometry, Geometry) else None

    @cached_property
    def variance_ratio(self) -> Array:
        squares = np.square(self.scores).sum(axis=0)
        return squares / (squares.sum() + self.remainders.sum())

    def geometry_of(self, rows: Array) -> Geometry:
        """Of some samples, in the components that are held."""
        return Geometry(Samples(self.scores[rows]))

    def neighbors(self, count: int) -> tuple[Array, Array]:
        """Each sample's nearest others, nearest first, and their squared distances."""
        found = self.geometry.nearest(count)
        sq = self.geometry.sq_between(np.arange(self.n_samples).repeat(count), found.ravel()).reshape(found.shape)
        order = np.argsort(sq, axis=1, kind="stable")
        return np.take_along_axis(found, order, axis=1), np.take_along_axis(sq, order, axis=1)

    def share(self, rows: Array, basis: Array) -> float:
        """The share of all genes' variance among `rows` that lies along the orthonormal, centred columns of `basis`."""
        if self.sq_distances is not None:
            scores = self.scores[rows] - self.scores[rows].mean(axis=0)
            return float(np.square(basis.T @ scores).sum() / max(np.square(scores).sum(), np.finfo(float).tiny))
        key = sha1(rows.tobytes() + basis.tobytes()).digest()
        if key not in self._shares:
            self._shares[key] = self._share_by_genes(rows, basis)
        return self._shares[key]

    def _share_by_genes(self, rows: Array, basis: Array) -> float:
        weights = np.zeros((basis.shape[1] + 1, self.n_samples))
        weights[:-1, rows] = basis.T
        # The last row gives √m times the distance from the centre of all samples to the centre of these m.
        weights[-1, rows] = 1 / np.sqrt(len(rows))
        weights[-1] -= weights[-1].mean()
        squares = np.square(self.samples.weighted_sums(weights)).sum(axis=1)
        total = np.square(self.scores[rows]).sum() + self.remainders[rows].sum() - squares[-1]
        return float(squares[:-1].sum() / total)


@dataclass(frozen=True)
class RepeatSet:
    rows: tuple[int, ...]
    closeness: float  # a member's distance to its farthest partner, over that to the nearest outsider; 0 if exact

    @property
    def is_copy(self) -> bool:
        """Exact or near copies, as against replicates with noise of their own."""
        return self.closeness <= _COPY

    @property
    def is_technical_replicate(self) -> bool:
        return self.closeness <= _TECHNICAL_REPLICATE


def find_repeats(space: SampleSpace) -> list[RepeatSet]:
    """The sets of samples that are copies or repeats. Among many thousands, only copies are sought.

    Examples
    --------
    >>> from pymdr.core.samples import Samples
    >>> X = np.random.default_rng(0).normal(size=(12, 100))
    >>> X[7] = X[2]
    >>> find_repeats(SampleSpace.of(Samples(X)))
    [RepeatSet(rows=(2, 7), closeness=0.0)]
    """
    if space.sq_distances is None:
        return _copies_among_many(space)
    sq = space.sq_distances
    copy_of = np.argmax(sq <= _ROUNDING**2 * np.median(sq), axis=1)
    distinct, n_copies = np.unique(copy_of, return_counts=True)
    sets = [RepeatSet(tuple(np.flatnonzero(copy_of == first).tolist()), 0.0) for first in distinct[n_copies > 1]]
    if len(distinct) >= _FEWEST_SAMPLES:
        for found in _beyond_chance(sq[np.ix_(distinct, distinct)]):
            rows = np.flatnonzero(np.isin(copy_of, distinct[list(found.rows)]))
            sets.append(RepeatSet(tuple(rows.tolist()), found.closeness))
    return _disjoint(sorted(sets, key=lambda found: -len(found.rows)))


def _beyond_chance(sq_distances: Array) -> list[RepeatSet]:
    n, compared = len(sq_distances), _by_direction(sq_distances)
    dimension = _dimension(compared)
    gaps = {}
    for rows in _small_branches(compared):
        closeness = _closeness(compared, rows)
        if closeness <= _LOOSEST_IN_DESIGN and _share_more_than_little_noise(sq_distances, rows):
            gaps[RepeatSet(rows, closeness)] = -(len(rows) - 1) * dimension * np.log(closeness)
    sets = _disjoint(sorted(gaps, key=gaps.__getitem__, reverse=True))
    n_possible = len(sets) + (n - sum(len(found.rows) for found in sets)) // 2
    n_clear = sum(np.exp(-gaps[found]) < _CLEAR for found in sets)
    if n_clear and bdtrc(n_clear - 1, n_possible, _CLEAR) < LEVEL / 10:
        return [found for found in sets if len(found.rows) <= _LARGEST_SET or len(sets) >= _FEWEST_LARGE_SETS]
    certain = [found for found in sets if np.exp(-gaps[found]) < LEVEL / (2 * n)]
    return [found for found in certain if len(found.rows) <= _LARGEST_SET and found.closeness <= _LOOSEST]


def _by_direction(sq_distances: Array) -> Array:
    """Squared distances between the samples' directions from the centre, which their own noise hardly moves."""
    sq_lengths = sq_distances.mean(axis=1) - sq_distances.mean() / 2
    if sq_lengths.min() <= _ROUNDING**2 * sq_lengths.max():
        return sq_distances
    cosines = (np.add.outer(sq_lengths, sq_lengths) - sq_distances) / (2 * np.sqrt(np.outer(sq_lengths, sq_lengths)))
    is_flat = np.mean(np.square(cosines[np.triu_indices(len(cosines), 1)])) > 1 / _ENOUGH_DIMENSIONS
    return sq_distances if is_flat else np.maximum(2 - 2 * cosines, 0) * ~np.eye(len(cosines), dtype=bool)


def _dimension(sq_distances: Array) -> float:
    """From the median gap, which the one gap after a sample's repeats cannot move."""
    count = min(_NEIGHBOURS, len(sq_distances) - 1)
    nearest = np.sort(np.partition(sq_distances, count, axis=1)[:, : count + 1], axis=1)[:, 1:]
    gaps = np.diff(np.log(np.maximum(nearest, np.finfo(float).tiny)), axis=1) * np.arange(1, count) / 2
    gaps = gaps[gaps > _ROUNDING**2]  # ties say nothing of it
    return float(np.log(2) / np.median(gaps)) if gaps.size else 0.0


def _small_branches(sq_distances: Array) -> list[tuple[int, ...]]:
    """Of the average-linkage tree."""
    n = len(sq_distances)
    members = [(row,) for row in range(n)]
    for left, right in linkage(squareform(sq_distances, checks=False), "average")[:, :2].astype(int):
        rows = members[left] + members[right]
        is_small = members[left] and members[right] and len(rows) <= np.clip(n // 3, 2, _LARGEST_IN_DESIGN)
        members.append(tuple(sorted(rows)) if is_small else ())
    return list(filter(None, members[n:]))


def _closeness(sq_distances: Array, rows: tuple[int, ...]) -> float:
    from_set = sq_distances[list(rows)]
    ratios = from_set[:, rows].max(axis=1) / np.delete(from_set, rows, axis=1).min(axis=1)
    return float(np.exp(np.log(np.maximum(ratios, _ROUNDING**2)).mean() / 2))


def _share_more_than_little_noise(sq_distances: Array, rows: tuple[int, ...]) -> bool:
    """The deepest libraries of a class lie close together too, but only because they lie at its very centre.

    With c the set's centre without its noise, (c − k)·(c − l) is then 0 for a classmate k and every other sample l. For
    repeats it is the squared length of what is their source's own, about half of the way to the nearest outsider.
    """
    inside = sq_distances[np.ix_(np.array(rows), np.array(rows))].sum() / (len(rows) * (len(rows) - 1))
    outside = np.delete(np.arange(len(sq_distances)), rows)
    to_centre = sq_distances[np.ix_(np.array(rows), outside)].mean(axis=0) - inside / 2
    nearest = np.argsort(to_centre, kind="stable")[: 2 * _NEIGHBOURS]
    to_centre, outside = to_centre[nearest], outside[nearest]
    products = np.abs(np.add.outer(to_centre, to_centre) - sq_distances[np.ix_(outside, outside)]) / 2
    np.fill_diagonal(products, 0)
    return bool(products.sum(axis=1).min() / (len(outside) - 1) > 0.2 * (to_centre[0] - inside / 2))


def _disjoint(preferred_first: list[RepeatSet]) -> list[RepeatSet]:
    taken: set[int] = set()
    sets = []
    for found in preferred_first:
        if taken.isdisjoint(found.rows):
            taken.update(found.rows)
            sets.append(found)
    return sorted(sets, key=lambda found: found.rows)


def _copies_among_many(space: SampleSpace) -> list[RepeatSet]:
    """From each sample's two nearest neighbours. Of three or more copies, both are at a distance of 0."""
    neighbors, sq = space.neighbors(2)
    closeness = np.sqrt(sq[:, 0] / np.maximum(sq[:, 1], np.median(sq[:, 1]) * _COPY**2 + np.finfo(float).tiny))
    bound = _COPY if space.scores.shape[1] >= 3 * _ENOUGH_DIMENSIONS else _ROUNDING / 10
    members: dict[int, list[int]] = {}
    leader_of: dict[int, int] = {}
    for row in np.flatnonzero(closeness <= bound).tolist():
        leader = leader_of.get(row, leader_of.get(int(neighbors[row, 0]), row))
        leader_of[row] = leader_of[int(neighbors[row, 0])] = leader
    for row, leader in sorted(leader_of.items()):
        members.setdefault(leader, []).append(row)
    return [RepeatSet(tuple(rows), float(closeness[rows].max())) for rows in members.values() if len(rows) > 1]
