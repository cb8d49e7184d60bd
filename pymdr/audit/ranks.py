"""How near one sample is to another, as a rank among all samples, without sorting or a matrix of all distances."""

import numpy as np
from scipy.spatial import KDTree

from pymdr._support.compiled import compiled
from pymdr._support.machine import usable_cores
from pymdr._support.threads import in_threads
from pymdr.core import Array

EXACT_UP_TO = 5000  # samples; beyond, ranks are estimated from a random few
_N_WITNESSES = 512
_BLOCK_VALUES = 2**17
_ROUNDING = 1e-9  # a witness must be nearer by more than this share, or the target could count itself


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
