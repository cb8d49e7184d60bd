"""Which new samples resemble nothing in the reference.

A sample is judged against its nearest reference samples: by how much further it is from them than they are from
theirs (as in the local outlier factor, Breunig et al. 2000), and by its offset from their mean. One cell is too noisy
for that, so where there are many samples, both are averaged over a few similar new samples. Noise then cancels, while
the offset that a foreign population shares stays. Parts of the reference, held out and treated like the new samples,
show which scores are ordinary.

Mutual nearest neighbours of the two sets are taken to be of one type (Haghverdi et al. 2018), and their mean difference
to be the shift. Its direction is left out of the comparison, since the types move along it by different amounts.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import stdtrit

from pymdr.core import Array
from pymdr.core.scale import spread_evenly
from pymdr.projection.neighbors import Neighbors, Points, nearest_in, nearest_others, neighbor_count

_ORDINARY = 0.95  # the share of the reference's own scores that counts as ordinary
_ORDINARY_IF_NORMAL = 0.99
_MOST_AVERAGED = 10
_SAMPLES_FOR_EACH_AVERAGED = 5
_FEWEST_PARTS = 3  # so that most of the reference is left to compare a part with
_ENOUGH_HELD_OUT = 5000
_MOST_PARTS = 50
_ROUNDING = 1e-5  # of the data's range: a smaller distance is that between copies

_FEWEST_SAMPLES = 50  # of each set; among fewer, nearly all pairs are mutual neighbours
_MOST_MATCHED = 3000
_N_NEIGHBORS, _N_SIMILAR, _N_VOTES = 15, 10, 5
_N_ROUNDS = 5
_OFTEN_FOREIGN = 0.1  # twice the share of ordinary samples
_LEAST_SHIFT = 0.2  # of the distance between neighbours
_SAME_STRUCTURE = 2 / 3  # of the variance that the reference's neighbours explain of the reference itself
_FAR = 1.8  # times the offset of the median matched sample
_FEW_VOTES = 0.25  # of the mean
_PART_SIZE = 1000  # so that a neighbourhood is the same share of a population in a study of any size


class _Known:
    def __init__(self, points: Array) -> None:
        self.points, self.count = points, neighbor_count(len(points))
        self.nearest = nearest_others(points, self.count)
        self._reach = self.nearest.distances.mean(axis=1)
        self._least = _ROUNDING * np.ptp(points)

    def isolation(self, nearest: Neighbors) -> Array:
        return _isolation(nearest, self._reach, self._least)

    def scores(self, points: Array, nearest: Neighbors, n_averaged: int) -> Array:
        similar = (
            np.arange(len(points))[:, None] if n_averaged == 1 else nearest_in(points, points, n_averaged).positions
        )
        offsets = averages(similar, points - averages(nearest.positions, self.points))
        shared_offset = np.maximum(np.linalg.norm(offsets, axis=1), self._least) / _spacing(
            nearest, self._reach, self._least
        )
        # Isolation counts twice: the offset alone would also flag a known type of which the reference has few.
        return np.log(shared_offset) + 2 * self.isolation(nearest)[similar].mean(axis=1)

    def own_scores(self, part_size: int, n_averaged: int) -> Array:
        if n_averaged == 1:
            return self.scores(self.points, self.nearest, 1)
        scores = []
        n_parts = min(math.ceil(_ENOUGH_HELD_OUT / part_size), _MOST_PARTS)
        for rows in _parts(len(self.points), part_size)[:n_parts]:
            others = np.delete(np.arange(len(self.points)), rows)
            nearest = nearest_in(self.points[others], self.points[rows], self.count)
            nearest = Neighbors(others[nearest.positions], nearest.distances)
            scores.append(self.scores(self.points[rows], nearest, n_averaged))
        return np.concatenate(scores)


def foreign_samples(reference: Points, new: Points) -> Array:
    """A flag for each new sample."""
    known, placed = _Known(reference.coordinates), new.coordinates
    nearest = nearest_in(known.points, placed, known.count)
    # Samples that lie closer together share more noise, so both sets are scored in parts of one size.
    part_size = min(len(placed), math.ceil(len(known.points) / _FEWEST_PARTS))
    n_averaged = int(np.clip(part_size // _SAMPLES_FOR_EACH_AVERAGED, 1, _MOST_AVERAGED))
    scores = np.empty(len(placed))
    for rows in _parts(len(placed), part_size if n_averaged > 1 else len(placed)):
        scores[rows] = known.scores(
            placed[rows], Neighbors(nearest.positions[rows], nearest.distances[rows]), n_averaged
        )
    is_foreign = scores > _limit(known.own_scores(part_size, n_averaged))
    # A lone stranger has no population to share its offset, nor an axis of its own.
    if n_averaged > 1:
        is_foreign |= known.isolation(nearest) > known.isolation(known.nearest).max()
    return is_foreign | (new.left_out > reference.left_out.max())


def foreign_by_distances(among_reference: Neighbors, nearest: Neighbors) -> Array:
    """Where only the distances to the reference are known, each sample is judged alone, by its isolation."""
    reach = among_reference.distances.mean(axis=1)
    least = _ROUNDING * max(reach.max(), nearest.distances.max())
    of_reference, isolation = (_isolation(neighbors, reach, least) for neighbors in (among_reference, nearest))
    return isolation > _limit(of_reference)


def _limit(own_scores: Array) -> float:
    """The score that one more ordinary sample exceeds once in twenty times.

    A sample exceeds the largest of n scores once in n + 1 times, so few scores need a normal prediction limit instead.
    Scores have a longer upper tail than that assumes, hence the stricter level.
    """
    n = len(own_scores)
    rank = math.ceil(_ORDINARY * (n + 1))
    if rank <= n:
        return float(np.sort(own_scores)[rank - 1])
    reach = stdtrit(n - 1, _ORDINARY_IF_NORMAL) * np.sqrt(1 + 1 / n)
    return float(max(own_scores.mean() + reach * own_scores.std(ddof=1), own_scores.max()))


def _spacing(nearest: Neighbors, reach: Array, least: float) -> Array:
    """The mean distance of each sample's nearest to their own nearest, which is their `reach`."""
    return np.maximum(reach[nearest.positions].mean(axis=1), least)


def _isolation(nearest: Neighbors, reach: Array, least: float) -> Array:
    """The logarithm of each sample's distance to its nearest, over their spacing."""
    return np.log(np.maximum(nearest.distances.mean(axis=1), least) / _spacing(nearest, reach, least))


def _parts(n_samples: int, size: int) -> list[Array]:
    """Random parts of about this size; the same ones in every call."""
    return np.array_split(np.random.default_rng(0).permutation(n_samples), round(n_samples / size))


def averages(rows: Array, values: Array) -> Array:
    """The mean of the rows of `values` that each row of `rows` names."""
    starts = np.arange(0, rows.size + 1, rows.shape[1])
    weights = np.full(rows.size, 1 / rows.shape[1])
    return sparse.csr_array((weights, rows.ravel(), starts), (len(rows), len(values))) @ values


@dataclass(frozen=True)
class Aligned:
    reference: Array
    new: Array


def aligned_if_shifted(reference: Array, new: Array, is_foreign: Array) -> Aligned | None:
    """Without the shift, if even the best matches are often foreign, and yet the two sets have the same structure.

    A set of one unknown type could be moved onto any known one, but would not then vary as the reference does.
    """
    if min(len(reference), len(new)) < _FEWEST_SAMPLES or is_foreign.mean() < _OFTEN_FOREIGN:
        return None
    rows = spread_evenly(len(new), _MOST_MATCHED)
    known, placed = reference[spread_evenly(len(reference), _MOST_MATCHED)], new[rows]
    if is_foreign[rows][_matches(known, placed)[0]].mean() < _OFTEN_FOREIGN:
        return None
    shift = np.zeros(new.shape[1])
    for _ in range(_N_ROUNDS):
        of_new, theirs = _matches(known, placed - shift)
        shift = (placed[of_new] - known[theirs]).mean(axis=0)
    if np.linalg.norm(shift) < _LEAST_SHIFT * nearest_others(known, _N_NEIGHBORS).distances.mean():
        return None
    across = np.eye(len(shift)) - np.outer(shift, shift) / (shift @ shift)
    known, placed = known @ across, placed @ across
    matched = placed[np.unique(_matches(known, placed)[0])]
    explained = _explained(matched, known[nearest_in(known, matched, _N_NEIGHBORS).positions])
    if explained < _SAME_STRUCTURE * _explained(known, known[nearest_others(known, _N_NEIGHBORS).positions]):
        return None
    return Aligned(reference @ across, new @ across)


def foreign_after_shift(aligned: Aligned) -> Array:
    """The populations that lie far from the reference, and that none of its own takes for its nearest.

    The reference cannot show what is ordinary in another study, so the matched new samples do. A type that merely
    responds more than the others is far too, but its counterparts in the reference still find it.
    """
    known, flags = (
        aligned.reference[spread_evenly(len(aligned.reference), _MOST_MATCHED)],
        np.empty(len(aligned.new), bool),
    )
    order = np.random.default_rng(0).permutation(len(flags))
    for rows in np.array_split(order, max(len(flags) // _PART_SIZE, 1)):
        placed = aligned.new[rows]
        similar = nearest_in(placed, placed, _N_SIMILAR).positions
        offsets = placed - known[nearest_in(known, placed, _N_NEIGHBORS).positions].mean(axis=1)
        lengths = np.linalg.norm(offsets[similar].mean(axis=1), axis=1)
        votes = np.bincount(nearest_in(placed, known, _N_VOTES).positions.ravel(), minlength=len(rows))
        support = votes / votes.mean()
        for _ in range(3):  # the votes fall on a population's near edge
            support = support[similar].mean(axis=1)
        flags[rows] = (lengths > _FAR * np.median(lengths[_matches(known, placed)[0]])) & (support < _FEW_VOTES)
    return flags


def _matches(reference: Array, new: Array) -> tuple[Array, Array]:
    """The rows of `new`, and of `reference`, of each pair of mutual neighbours."""
    theirs, of_reference = (
        nearest_in(reference, new, _N_NEIGHBORS).positions,
        nearest_in(new, reference, _N_NEIGHBORS).positions,
    )
    is_mutual = (of_reference[theirs] == np.arange(len(new))[:, None, None]).any(axis=2)
    return np.nonzero(is_mutual)[0], theirs[is_mutual]


def _explained(points: Array, neighbors: Array) -> float:
    """R² of each point by the mean of its neighbours."""
    return float(1 - np.square(points - neighbors.mean(axis=1)).sum() / np.square(points - points.mean(axis=0)).sum())
