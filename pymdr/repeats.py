"""Finding copies and repeated measurements of one patient, from the distances between the samples.

Repeats show as a gap: each lies close to its partners, and then nothing comes for a long way. How long is judged
against the gaps between all samples' successive neighbours. Among independent samples of local dimension D, the
k-th and the next neighbour's distances give k·D·log(r[k+1] / r[k]) a standard exponential distribution (Levina and
Bickel 2004), so a gap in these units is about minus the logarithm of its p-value, for few genes and for many.
"""

from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from scipy.special import bdtrc

from pymdr.core import Array
from pymdr.labels import FEWEST_TO_SPLIT, UNLABELLED, count_groups

_FEWEST_SAMPLES = 4
_NEIGHBOURS = 12  # whose gaps give the scale
_LARGEST_SET = 4  # a larger one is a subtype, unless the whole study is made of such sets
_LARGEST_IN_DESIGN = 10
_FEWEST_LARGE_SETS = 6
_FALSE_ALARMS = 0.002  # for a whole data set
_CLEAR_GAP = 2.0
_CHANCE_OF_CLEAR_GAP = 0.1  # at most this share of independent samples lie in a set with a clear gap
# Ratios of squared distances: inside a set, over that to the nearest sample outside it.
_ROUNDING = 1e-10
_COPY = 0.01
_TIGHT = 0.6  # real data have looser pairs that are no repeats
_LEAST_COSINE = 0.1
_CLASSES_STAND_OUT = 0.5


@dataclass(frozen=True)
class RepeatSet:
    rows: tuple[int, ...]
    closeness: float  # the mean distance inside the set, over that to the nearest sample outside: 0 for exact copies

    @property
    def is_copy(self) -> bool:
        """Exact or near copies, as against replicates with noise of their own."""
        return self.closeness**2 <= _COPY


@dataclass(frozen=True)
class Repeats:
    groups: Array  # each sample's group, for splits: the same as `units`, unless those are too few to split
    units: Array  # each sample's independent unit, for permutations: a set, or the sample alone
    sets: tuple[RepeatSet, ...] = ()  # taken as repeats
    doubtful: tuple[RepeatSet, ...] = ()  # repeats, or else a tight class or a batch; counted as independent
    too_few: bool = False  # the sets leave too few units to split, so `groups` divides them

    @property
    def in_doubt(self) -> bool:
        """Whether only the user can say which samples are independent."""
        return self.too_few or bool(self.doubtful)


@dataclass(frozen=True)
class _Cluster:
    rows: Array
    ratio: float  # of squared distances: inside, over that to the nearest sample outside
    gap: float  # in the units of the module's docstring

    def as_set(self) -> RepeatSet:
        return RepeatSet(tuple(self.rows.tolist()), float(np.sqrt(self.ratio)))


def find_repeats(sq_distances: Array, codes: Array | None = None) -> Repeats:
    """The sets of samples that are copies or repeated measurements, from all squared distances.

    The geometry decides. The class `codes` serve only to recognise a set that is a whole class, and to see whether
    enough independent samples remain.

    Examples
    --------
    >>> from scipy.spatial.distance import cdist
    >>> X = np.random.default_rng(0).normal(size=(12, 100))
    >>> X[7] = X[2]
    >>> find_repeats(cdist(X, X, "sqeuclidean")).sets
    (RepeatSet(rows=(2, 7), closeness=0.0),)
    """
    n = len(sq_distances)
    alone = np.arange(n)
    codes = np.full(n, UNLABELLED) if codes is None else np.asarray(codes)
    if n < _FEWEST_SAMPLES or not sq_distances.max() > 0:
        return Repeats(alone, alone)
    copy_of = np.argmax(sq_distances <= _ROUNDING * np.median(sq_distances), axis=1)
    tight = _tight_clusters(sq_distances, copy_of)
    classes = [cluster for cluster in tight if cluster.ratio > 0 and _is_whole_classes(cluster.rows, codes)]
    tight = [cluster for cluster in tight if cluster.ratio == 0 or not _is_whole_classes(cluster.rows, codes)]
    sets = _outermost(tight)
    doubtful = [found for found in _outermost(classes) if found.is_copy]

    if not _leaves_enough(sets, codes):
        # In a study this small, a batch inside a class, or a class with one outlier, looks just like a repeat.
        pure = [found for found in sets if np.ptp(codes[list(found.rows)]) == 0]
        if not pure or _classes_stand_out(sq_distances, pure, codes):
            copies = _outermost([cluster for cluster in tight if cluster.ratio <= _COPY])
            doubtful += [found for found in sets if found not in copies]
            sets = copies
    units, too_few = _units(sets, n), not _leaves_enough(sets, codes)
    return Repeats(alone if too_few else units, units, tuple(sets), tuple(doubtful), too_few)


def _tight_clusters(sq_distances: Array, copy_of: Array) -> list[_Cluster]:
    """Exact copies, and the clusters among the distinct samples whose gap is beyond chance. They may nest."""
    distinct, n_copies = np.unique(copy_of, return_counts=True)
    tight = [_Cluster(np.flatnonzero(copy_of == first), 0.0, np.inf) for first in distinct[n_copies > 1]]
    if len(distinct) >= _FEWEST_SAMPLES:
        for cluster in _beyond_chance(_small_clusters(sq_distances[np.ix_(distinct, distinct)]), len(distinct)):
            rows = np.flatnonzero(np.isin(copy_of, distinct[cluster.rows]))
            tight.append(_Cluster(rows, cluster.ratio, cluster.gap))
    return tight


def _small_clusters(sq_distances: Array) -> list[_Cluster]:
    """The small branches of the average-linkage tree that could be repeats."""
    n = len(sq_distances)
    scale = _gap_scale(sq_distances)
    from_centre = sq_distances.mean(axis=1) - sq_distances.mean() / 2
    members: list[list[int] | None] = [[row] for row in range(n)]
    clusters = []
    for left, right in linkage(squareform(sq_distances, checks=False), "average")[:, :2].astype(int):
        first, second = members[left], members[right]
        if first is None or second is None or len(first) + len(second) > min(_LARGEST_IN_DESIGN, n - 2):
            members.append(None)
            continue
        members.append(first + second)
        rows = np.sort(first + second)
        inside = sq_distances[np.ix_(rows, rows)]
        mean_inside = inside.sum() / (len(rows) * (len(rows) - 1))
        nearest_outside = np.delete(sq_distances[rows], rows, axis=1).min(axis=1)
        # Samples with little noise are close to all others, each other included. Repeats share a direction too.
        if mean_inside <= 2 * (1 - _LEAST_COSINE) * from_centre[rows].mean():
            gap = (len(rows) - 1) * np.log(nearest_outside / inside.max(axis=1)).mean() / scale
            clusters.append(_Cluster(rows, float(mean_inside / nearest_outside.mean()), float(gap)))
    return clusters


def _gap_scale(sq_distances: Array) -> float:
    """The mean of k·log(r²[k+1] / r²[k]), from its median, which the one gap after a sample's repeats cannot move."""
    count = min(_NEIGHBOURS, len(sq_distances) - 1)
    nearest = np.sort(np.partition(sq_distances, count, axis=1)[:, : count + 1], axis=1)[:, 1:]
    gaps = np.diff(np.log(nearest), axis=1) * np.arange(1, count)
    gaps = gaps[gaps > _ROUNDING]  # ties say nothing of the scale
    return float(np.median(gaps) / np.log(2)) if gaps.size else np.inf


def _beyond_chance(clusters: list[_Cluster], n: int) -> list[_Cluster]:
    """A set counts if its own gap is beyond chance, or if there are far too many gaps for chance."""
    certain = [cluster for cluster in clusters if cluster.gap > np.log(n / _FALSE_ALARMS)]
    large = _outermost([cluster for cluster in certain if len(cluster.rows) > _LARGEST_SET])
    if len(large) >= _FEWEST_LARGE_SETS and sum(len(found.rows) for found in large) >= n / 2:
        return certain

    small = [cluster for cluster in clusters if len(cluster.rows) <= _LARGEST_SET]
    clear = [cluster for cluster in small if cluster.gap > _CLEAR_GAP]
    n_sets = len(_outermost(clear))
    n_alone = n - sum(len(found.rows) for found in _outermost(clear))
    if n_sets and bdtrc(n_sets - 1, n_sets + n_alone // 2, _CHANCE_OF_CLEAR_GAP) < _FALSE_ALARMS:
        # The study has repeats by design, so a set that is as close as the clear ones needs no gap of its own.
        size = np.median([len(found.rows) for found in _outermost(clear)])
        return clear + [cluster for cluster in small if len(cluster.rows) <= size and cluster.ratio < 1]
    return [cluster for cluster in certain if len(cluster.rows) <= _LARGEST_SET and cluster.ratio <= _TIGHT]


def _outermost(clusters: list[_Cluster]) -> list[RepeatSet]:
    taken: set[int] = set()
    sets = []
    for cluster in sorted(clusters, key=lambda cluster: -len(cluster.rows)):
        if taken.isdisjoint(cluster.rows.tolist()):
            taken.update(cluster.rows.tolist())
            sets.append(cluster.as_set())
    return sorted(sets, key=lambda found: found.rows)


def _is_whole_classes(rows: Array, codes: Array) -> bool:
    inside = codes[rows][codes[rows] != UNLABELLED]
    return len(inside) >= FEWEST_TO_SPLIT and np.isin(codes, inside).sum() == len(inside)


def _units(sets: list[RepeatSet], n: int) -> Array:
    units = np.arange(n)
    for found in sets:
        units[list(found.rows)] = found.rows[0]
    return np.unique(units, return_inverse=True)[1]


def _leaves_enough(sets: list[RepeatSet], codes: Array) -> bool:
    """Whether each class that could be split still can, with every set counted once."""
    n_classes = codes.max() + 1
    before, after = count_groups(codes, None, n_classes), count_groups(codes, _units(sets, len(codes)), n_classes)
    return bool((after[before >= FEWEST_TO_SPLIT] >= FEWEST_TO_SPLIT).all())


def _classes_stand_out(sq_distances: Array, sets: list[RepeatSet], codes: Array) -> bool:
    """Whether samples of a class resemble each other by a margin like the one that a set adds to it."""
    rows = np.flatnonzero(codes != UNLABELLED)
    units, codes = _units(sets, len(codes))[rows], codes[rows]
    # Fit d²(i, j) = a(i) + a(j) − class effect − set effect. The a take up each sample's own noise, as of an outlier.
    design = np.column_stack([_without_own_terms(np.equal.outer(key, key)) for key in (codes, units)])
    distances = _without_own_terms(sq_distances[np.ix_(rows, rows)])
    class_effect, set_effect = -np.linalg.lstsq(design, distances, rcond=None)[0]
    return bool(class_effect > _CLASSES_STAND_OUT * set_effect)


def _without_own_terms(pairs: Array) -> Array:
    """The entries above the diagonal, less the best fit of a(i) + a(j): U-centring (Székely and Rizzo 2014)."""
    n = len(pairs)
    sums = pairs.sum(axis=1) - pairs.diagonal()
    centred = pairs - np.add.outer(sums, sums) / (n - 2) + sums.sum() / ((n - 1) * (n - 2))
    return centred[np.triu_indices(n, 1)]
