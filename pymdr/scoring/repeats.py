"""Finding copies and repeated measurements of one patient, from the distances between the samples.

Repeats show as a gap: each lies close to its partners, and then nothing comes for a long way. How long is judged
against the gaps between all samples' successive neighbours. Among independent samples of local dimension D, the
k-th and the next neighbour's distances give k·D·log(r[k+1] / r[k]) a standard exponential distribution (Levina and
Bickel 2004), so a gap in these units is about minus the logarithm of its p-value, for few genes and for many.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from scipy.special import bdtrc

from pymdr.core import Array
from pymdr.scoring.labels import FEWEST_TO_SPLIT, UNLABELLED, count_groups

_FEWEST_SAMPLES = 4
_NEIGHBOURS = 12  # whose gaps give the scale
_LARGEST_SET = 4  # a larger one is a subtype, unless the whole study is made of such sets
_LARGEST_IN_DESIGN = 10
_FEWEST_SETS_IN_DESIGN = 6
_FEWEST_SETS_BY_DIRECTION = 4
_FEWEST_DIMENSIONS = 6  # the mean squared cosine between samples is one over their dimension
_MOST_SAMPLES = 0.8
_CLEAR_GAP = 1.5
_LONE_SET_ALPHA = 0.05  # a Bonferroni bound, which noise uses up only in one or two dimensions
_DESIGN_ALPHA = 0.005
_LEAST_COSINE = 0.1  # between the samples of a set, seen from the centre of the data
_LEAST_STEM = 0.2  # of the gap between a set and its nearest outsider; a patient's own effect gives about 0.5
_CLASSES_STAND_OUT = 0.5  # the effect of sharing a class, over that of sharing a set
# Ratios of squared distances: to a sample's farthest partner in a set, over that to the nearest outsider.
_ROUNDING = 1e-10
_COPY = 0.01
_TOO_TIGHT_FOR_A_CLASS = 0.05
_TIGHT_INSIDE_A_CLASS = 0.3
_TIGHT = 0.6  # real data have looser lone pairs that are no repeats
_LOOSEST = 0.9


@dataclass(frozen=True)
class RepeatSet:
    rows: tuple[int, ...]
    closeness: float  # a member's distance to its farthest partner, over that to the nearest outsider; 0 if exact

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
    too_few: bool = False  # a class has too few units to split, so `groups` divides its sets

    @property
    def in_doubt(self) -> bool:
        """Whether only the user can say which samples are independent."""
        return self.too_few or bool(self.doubtful)


@dataclass(frozen=True)
class _Cluster:
    rows: Array
    ratio: float  # of squared distances: to the farthest partner, over that to the nearest outsider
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
    tight, tight_classes = _tight_clusters(sq_distances, codes)
    tight += _repeats_by_direction(sq_distances, codes, tight)
    sets = _outermost(tight)
    doubtful = _outermost([cluster for cluster in tight_classes if cluster.ratio <= _TOO_TIGHT_FOR_A_CLASS])

    # In a class this small, a batch, or all of the class but an outlier, looks just like a repeat.
    crowding = _leaving_too_few(sets, codes)
    in_one_class = [found for found in crowding if np.ptp(codes[list(found.rows)]) == 0]
    if crowding and (not in_one_class or _classes_stand_out(sq_distances, sets, codes)):
        unsure = [found for found in crowding if not found.is_copy]
        in_unsure = {row for found in unsure for row in found.rows}
        sets = _outermost([cluster for cluster in tight if cluster.ratio <= _COPY or cluster.rows[0] not in in_unsure])
        doubtful += unsure
        crowding = _leaving_too_few(sets, codes)
    kept_whole = [found for found in sets if found not in crowding]
    return Repeats(_units(kept_whole, n), _units(sets, n), tuple(sets), tuple(doubtful), too_few=bool(crowding))


def _tight_clusters(sq_distances: Array, codes: Array) -> tuple[list[_Cluster], list[_Cluster]]:
    """The clusters that look like repeats, which may nest, and those that are whole classes."""
    copy_of = np.argmax(sq_distances <= _ROUNDING * np.median(sq_distances), axis=1)
    distinct, n_copies = np.unique(copy_of, return_counts=True)
    copies = [_Cluster(np.flatnonzero(copy_of == first), 0.0, np.inf) for first in distinct[n_copies > 1]]
    if len(distinct) < _FEWEST_SAMPLES:
        return copies, []

    def with_copies(cluster: _Cluster) -> _Cluster:
        return replace(cluster, rows=np.flatnonzero(np.isin(copy_of, distinct[cluster.rows])))

    among_distinct = sq_distances[np.ix_(distinct, distinct)]
    scale = _gap_scale(among_distinct)
    classes: list[_Cluster] = []
    others: list[_Cluster] = []
    for cluster in _small_clusters(among_distinct, scale):
        is_class = _is_whole_classes(with_copies(cluster).rows, codes)
        (classes if is_class else others).append(cluster)
    # Most neighbours of a small, tight class lie in other classes, at nearly one distance. That shrinks the scale,
    # so the gaps inside such a class look longer than they are.
    in_tight_class = {row for cluster in classes if cluster.ratio <= _TIGHT for row in cluster.rows.tolist()}
    others = [
        cluster
        for cluster in others
        if cluster.ratio <= (_TIGHT_INSIDE_A_CLASS if in_tight_class.issuperset(cluster.rows.tolist()) else _LOOSEST)
    ]
    replicates = [with_copies(cluster) for cluster in _beyond_chance(others, len(distinct), scale)]
    return copies + replicates, [with_copies(cluster) for cluster in classes]


def _repeats_by_direction(sq_distances: Array, codes: Array, found: list[_Cluster]) -> list[_Cluster]:
    """The further sets that show in the samples' directions from the centre, where a study has many of them.

    Among a few dozen genes, the samples' distances from the centre vary enough to hide noisy repeats. Directions are
    free of that, but in two or three dimensions they crowd by chance.
    """
    from_centre = sq_distances.mean(axis=1) - sq_distances.mean() / 2
    if from_centre.min() <= _ROUNDING * from_centre.max():
        return []
    lengths = np.sqrt(from_centre)
    cosines = (np.add.outer(from_centre, from_centre) - sq_distances) / (2 * np.outer(lengths, lengths))
    if np.mean(np.square(cosines[np.triu_indices(len(cosines), 1)])) > 1 / _FEWEST_DIMENSIONS:
        return []
    between = np.where(sq_distances <= _ROUNDING * np.median(sq_distances), 0, np.maximum(2 - 2 * cosines, 0))
    clusters = _tight_clusters(between, codes)[0]
    if len(_outermost(clusters)) < _FEWEST_SETS_BY_DIRECTION:
        return []
    known = [set(each.rows) for each in _outermost(found)]

    def is_new(cluster: _Cluster) -> bool:
        """Whether it lies clear of each set that was found, or holds just one of them and more."""
        rows = set(cluster.rows.tolist())
        touched = [each for each in known if each & rows]
        return not touched or (len(touched) == 1 and touched[0] < rows)

    return [cluster for cluster in clusters if cluster.ratio > _COPY and is_new(cluster)]


def _small_clusters(sq_distances: Array, scale: float) -> list[_Cluster]:
    """The small branches of the average-linkage tree that could be repeats."""
    n = len(sq_distances)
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
        shares_direction = mean_inside <= 2 * (1 - _LEAST_COSINE) * from_centre[rows].mean()
        if shares_direction and _has_own_stem(sq_distances, rows, mean_inside):
            log_ratio = np.log(inside.max(axis=1) / nearest_outside).mean()
            clusters.append(_Cluster(rows, float(np.exp(log_ratio)), float(-(len(rows) - 1) * log_ratio / scale)))
    return clusters


def _has_own_stem(sq_distances: Array, rows: Array, mean_inside: float) -> bool:
    """Whether the samples share something that no outsider has, as against merely having less noise.

    The deepest libraries of a class lie close together, at its very centre. With c the set's centre without its
    noise, (c − k)·(c − l) is then 0 for a classmate k and every other sample l. For repeats it is the squared length
    of what is their patient's own.
    """
    outside = np.delete(np.arange(len(sq_distances)), rows)
    to_centre = sq_distances[np.ix_(rows, outside)].mean(axis=0) - mean_inside / 2
    nearest = np.argsort(to_centre, kind="stable")[: 2 * _NEIGHBOURS]
    to_centre, outside = to_centre[nearest], outside[nearest]
    products = np.abs(np.add.outer(to_centre, to_centre) - sq_distances[np.ix_(outside, outside)]) / 2
    np.fill_diagonal(products, 0)
    stem = products.sum(axis=1).min() / (len(outside) - 1)
    return bool(stem > _LEAST_STEM * (to_centre[0] - mean_inside / 2))


def _gap_scale(sq_distances: Array) -> float:
    """The mean of k·log(r²[k+1] / r²[k]), from its median, which the one gap after a sample's repeats cannot move."""
    count = min(_NEIGHBOURS, len(sq_distances) - 1)
    nearest = np.sort(np.partition(sq_distances, count, axis=1)[:, : count + 1], axis=1)[:, 1:]
    gaps = np.diff(np.log(nearest), axis=1) * np.arange(1, count)
    gaps = gaps[gaps > _ROUNDING]  # ties say nothing of the scale
    return float(np.median(gaps) / np.log(2)) if gaps.size else np.inf


def _beyond_chance(clusters: list[_Cluster], n: int, scale: float) -> list[_Cluster]:
    """A set counts if its own gap is beyond chance, or if it is one of far too many with a clear gap."""
    certain = [cluster for cluster in clusters if cluster.gap > np.log(n / _LONE_SET_ALPHA)]
    small = [cluster for cluster in clusters if len(cluster.rows) <= _LARGEST_SET]
    clear = _outermost([cluster for cluster in small if cluster.gap > _CLEAR_GAP])
    found = [cluster for cluster in certain if len(cluster.rows) <= _LARGEST_SET and cluster.ratio <= _TIGHT]

    n_possible = len(clear) + (n - _count_samples(clear)) // 2
    if clear and bdtrc(len(clear) - 1, n_possible, _chance_of_clear_gap(n, scale)) < _DESIGN_ALPHA:
        # The study has repeats by design, so a set needs no gap of its own if it is about as close as the others.
        # The bound is the geometric mean of their ratio and that of unrelated samples, which is 1.
        usual = np.median([cluster.ratio for cluster in small if cluster.gap > _CLEAR_GAP])
        close = [cluster for cluster in small if cluster.ratio <= np.sqrt(usual)]
        found += [cluster for cluster in close if not _is_pair_of_sets(cluster, close)]

    large = [cluster for cluster in certain if len(cluster.rows) > _LARGEST_SET]
    if _count_samples(_outermost(large)) <= n / 2:
        large = [cluster for cluster in large if not _is_made_of(cluster, found)]
    all_sets = _outermost(found + large)
    if len(all_sets) >= _FEWEST_SETS_IN_DESIGN and _count_samples(all_sets) >= _MOST_SAMPLES * n:
        return found + large
    return found


def _chance_of_clear_gap(n: int, scale: float) -> float:
    """The share of clear gaps among independent samples: an envelope of normal noise in 1 to 300 dimensions.

    It is higher in few dimensions, where the scale is large, and lower among few samples.
    """
    return float(min(0.12 + 0.2 * scale, 0.4) * min(np.sqrt(n / 40), 1))


def _is_pair_of_sets(cluster: _Cluster, clusters: list[_Cluster]) -> bool:
    """True of two similar patients, whose own repeats lie behind a longer gap than that around both."""
    return _is_made_of(cluster, [other for other in clusters if other.gap > max(cluster.gap, _CLEAR_GAP)])


def _is_made_of(cluster: _Cluster, clusters: list[_Cluster]) -> bool:
    rows = set(cluster.rows.tolist())
    parts = [other for other in clusters if rows.issuperset(other.rows.tolist())]
    return _count_samples(_outermost(parts)) == len(rows)


def _count_samples(sets: list[RepeatSet]) -> int:
    return sum(len(found.rows) for found in sets)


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


def _leaving_too_few(sets: list[RepeatSet], codes: Array) -> list[RepeatSet]:
    """The sets in those classes that have enough samples to be split, but not if each set counts once."""
    n_classes = codes.max() + 1
    before, after = count_groups(codes, None, n_classes), count_groups(codes, _units(sets, len(codes)), n_classes)
    short = np.flatnonzero((before >= FEWEST_TO_SPLIT) & (after < FEWEST_TO_SPLIT))
    return [found for found in sets if np.isin(codes[list(found.rows)], short).any()]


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
