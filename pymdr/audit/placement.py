"""How well each sample is placed: its quality, and whether it is misplaced.

Nearness is a rank among all samples, which is found without sorting or a matrix of all distances.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from pymdr._support.compiled import compiled
from pymdr._support.machine import usable_cores
from pymdr._support.threads import in_threads
from pymdr.core import Array

VISIBLE = 0.1  # of the picture's width
TIMES_USUAL = 3
NEARER_AT_HOME = 1.15
_AT_WORST = 1.35  # times the distance of the true neighbours
_NULL_DRAWS = 4000

EXACT_UP_TO = 5000  # samples; beyond, ranks are estimated from a random few
_N_WITNESSES = 512
_BLOCK_VALUES = 2**17
_ROUNDING = 1e-9  # a witness must be nearer by more than this share, or the target could count itself


@dataclass(frozen=True)
class Placement:
    """One value for each sample. The means of the first two are the measures of Venna and Kaski (2001)."""

    trustworthiness: Array  # its neighbours in the picture are near it in the data
    continuity: Array  # its true neighbours are near it in the picture
    kept: Array  # the share of its true neighbours that are its neighbours in the picture
    misplaced: Array
    drawn_beside: Array  # its neighbours in the picture

    @property
    def quality(self) -> Array:
        """The mean of the two, rescaled from 0 for a random place to 1."""
        return np.clip(self.trustworthiness + self.continuity - 1, 0, 1)


def judge_placement(
    points: Array, neighbors: Array, picture: Array, witnesses: Array, rng: np.random.Generator
) -> Placement:
    """`points` are the samples in the data, centred, and `neighbors` their nearest there."""
    picture = picture - picture.mean(axis=0)
    everyone, k = np.arange(len(points)), neighbors.shape[1]
    drawn_beside = nearest_in_picture(picture, k)
    ranks_in_data = ranks_from(points, everyone, drawn_beside, witnesses)
    ranks_in_picture = ranks_from(picture, everyone, neighbors, witnesses)

    return Placement(
        trustworthiness=_rank_score(ranks_in_data),
        continuity=_rank_score(ranks_in_picture),
        kept=share_in_common(neighbors, drawn_beside),
        misplaced=_misplaced(points, neighbors, picture, drawn_beside, rng),
        drawn_beside=drawn_beside,
    )


def _rank_score(ranks: Array) -> Array:
    """1 less how far k samples rank beyond k, as a share of the most that they could."""
    n, k = ranks.shape
    return np.maximum(1 - 2 * np.maximum(ranks - k, 0).sum(axis=1) / (k * (2 * n - 3 * k - 1)), 0)


def share_in_common(first: Array, second: Array) -> Array:
    both = np.sort(np.hstack([first, second]), axis=1)
    return (both[:, 1:] == both[:, :-1]).sum(axis=1) / first.shape[1]


def picture_width(picture: Array) -> float:
    """Without a few strays."""
    return float(np.ptp(np.quantile(picture, [0.005, 0.995], axis=0), axis=0).max())


def _misplaced(points: Array, neighbors: Array, picture: Array, drawn_beside: Array, rng: np.random.Generator) -> Array:
    """What a reader sees on clicking a sample: most of its true neighbours are drawn somewhere else.

    They must be visibly far, and much farther than they are from their own. The members of a rare type share that
    fate, and are not to blame. In a picture that is poor all over, it is enough to be no nearer than by chance.
    """

    def displacement(space: Array, places: Array, samples: Array) -> Array:
        lengths = [np.linalg.norm(space[column] - space[places], axis=1) for column in neighbors[samples].T]
        return np.sort(lengths, axis=0)[(neighbors.shape[1] - 1) // 2]

    def times_usual(space: Array, rows: Array) -> Array:
        of_neighbors = np.column_stack([displacement(space, column, column) for column in neighbors[rows].T])
        usual = np.maximum(np.median(of_neighbors, axis=1), of_neighbors[:, :3].min(axis=1))
        return displacement(space, rows, rows) / np.maximum(usual, 1e-100)

    everyone = np.arange(len(points))
    away = displacement(picture, everyone, everyone)
    suspects = np.flatnonzero(away > VISIBLE * picture_width(picture))
    drawn = times_usual(picture, suspects)
    is_astray = drawn > TIMES_USUAL
    # One that is as lonely in the data is drawn rightly.
    is_astray[is_astray] = drawn[is_astray] > TIMES_USUAL * times_usual(points, suspects[is_astray])
    by_chance = np.median(displacement(picture, *rng.integers(len(points), size=(2, _NULL_DRAWS))))
    lost = suspects[away[suspects] > np.maximum(by_chance, away[neighbors[suspects, :3]].min(axis=1))]
    lost = lost[_gain_at_home(points, lost, neighbors, drawn_beside) > NEARER_AT_HOME]
    return np.isin(everyone, [*suspects[is_astray], *lost])


def _gain_at_home(points: Array, rows: Array, neighbors: Array, drawn_beside: Array) -> Array:
    """How much farther, in the data, a sample is from those drawn beside it than from those beside its true neighbours.

    In a round cloud of many dimensions both are alike, and a far place in the picture says nothing false.
    """

    def distance(others: Array) -> Array:
        lengths = [np.linalg.norm(points[column] - points[rows], axis=1) for column in others.T]
        return np.median(lengths, axis=0)

    at_home = np.min([distance(drawn_beside[home]) for home in neighbors[rows, :3].T], axis=0)
    at_home = np.minimum(at_home, _AT_WORST * distance(neighbors[rows]))  # in a poor picture no place is a home
    return distance(drawn_beside[rows]) / np.maximum(at_home, 1e-100)


def choose_witnesses(n_samples: int, rng: np.random.Generator) -> Array:
    """The samples among which ranks are counted."""
    if n_samples <= EXACT_UP_TO:
        return np.arange(n_samples)
    return rng.choice(n_samples, _N_WITNESSES, replace=False)


def nearest_in_picture(coordinates: Array, k: int) -> Array:
    """Each sample's k nearest others. In two or three dimensions a tree beats every other search."""
    tree = KDTree(coordinates, balanced_tree=False)
    found = np.empty((len(coordinates), k + 1), dtype=np.intp)
    # In the tree's own order, so that its nodes stay in the cache.
    found[tree.indices] = tree.query(coordinates[tree.indices], k + 1, workers=usable_cores())[1]
    is_self = found == np.arange(len(found))[:, None]
    is_self[~is_self.any(axis=1), -1] = True  # among many copies, a sample may not find itself
    return found[~is_self].reshape(-1, k)


def ranks_from(points: Array, origins: Array, targets: Array, witnesses: Array) -> Array:
    """Entry (i, j) is r if `targets[i, j]` is the r-th nearest neighbour of `origins[i]`. Ties get the best rank.

    That is the number of samples that are nearer, the origin included. It is counted among the witnesses and scaled to
    all samples, which is unbiased.
    """
    if len(witnesses) < len(points):
        points = points.astype(np.float32)  # twice as fast, and far more precise than the estimate
    seen = np.ascontiguousarray(points[witnesses].T)
    seen_norms = np.einsum("ij,ij->j", seen, seen)
    counts, step = np.empty(targets.shape), max(_BLOCK_VALUES // len(witnesses), 16)

    def count(start: int) -> None:
        some = slice(start, start + step)
        _count_nearer(points, origins[some], targets[some], points[origins[some]] @ seen, seen_norms, counts[some])

    in_threads(count, range(0, len(origins), step), "Ranking")
    return np.clip(counts * (len(points) / len(witnesses)), 1, len(points) - 1)


@compiled(fastmath=True)
def _count_nearer(
    points: Array, origins: Array, targets: Array, products: Array, seen_norms: Array, counts: Array
) -> None:
    for row in range(len(origins)):
        origin, sq_distances = points[origins[row]], products[row]
        norm = np.sum(origin * origin)
        for witness in range(len(seen_norms)):
            sq_distances[witness] = norm + seen_norms[witness] - sq_distances[witness] - sq_distances[witness]
        for column in range(targets.shape[1]):
            target, reach = points[targets[row, column]], 0.0
            for axis in range(len(origin)):
                reach += (origin[axis] - target[axis]) ** 2
            limit, count = points.dtype.type(reach - _ROUNDING * reach - 1e-14 * norm), np.int32(0)
            for witness in range(len(seen_norms)):
                count = np.int32(count + (sq_distances[witness] < limit))
            counts[row, column] = count
