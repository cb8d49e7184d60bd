"""Each new sample's nearest samples in the reference, in the data themselves and not in a picture of them."""

from dataclasses import dataclass

import numpy as np

from pymdr._support.memory import require_memory
from pymdr.core import Array
from pymdr.core.distances import exact_search
from pymdr.core.geometry import smallest_first
from pymdr.core.samples import Samples
from pymdr.core.scale import spread_evenly
from pymdr.core.tall import TallGeometry

_N_NEIGHBORS = 15
_N_AXES = 30
_FEW_COLUMNS = 50
_FEW_SAMPLES = 200
_MOST_FITTED = 4000


@dataclass(frozen=True)
class Points:
    coordinates: Array
    left_out: Array  # each sample's distance from the space of these coordinates


@dataclass(frozen=True)
class Neighbors:
    positions: Array  # samples by neighbours, the nearest first
    distances: Array


def common_space(reference: Samples, new: Samples) -> tuple[Points, Points]:
    """Both sets on their first principal axes, where there are enough samples and genes for that to remove noise.

    The axes are fitted to both together, since the reference alone has no axis for a kind of sample that it lacks.
    """
    n_samples = reference.n_samples + new.n_samples
    if reference.n_genes <= _FEW_COLUMNS or n_samples <= _FEW_SAMPLES:
        return _whole(reference, new)
    mean, axes = _principal_axes(reference, new, min(_MOST_FITTED / n_samples, 1))
    return _on_axes(reference, mean, axes), _on_axes(new, mean, axes)


def _whole(reference: Samples, new: Samples) -> tuple[Points, Points]:
    pooled = np.vstack([reference.dense(), new.dense()])
    if pooled.shape[1] > len(pooled):  # the same distances, in no more columns than there are samples
        pooled = np.transpose(np.linalg.qr((pooled - pooled.mean(axis=0)).T, mode="r"))
    known, placed = np.split(pooled, [reference.n_samples])
    return Points(known, np.zeros(len(known))), Points(placed, np.zeros(len(placed)))


def _principal_axes(reference: Samples, new: Samples, share: float) -> tuple[Array, Array]:
    from sklearn.utils.extmath import randomized_svd  # here, for the start-up time

    parts = [
        part.part(spread_evenly(part.n_samples, int(np.ceil(share * part.n_samples)))) for part in (reference, new)
    ]
    n_fitted = sum(part.n_samples for part in parts)
    require_memory(n_fitted * reference.n_genes, "Comparing the new samples with the reference", "Keep fewer genes.")
    # Single precision halves the memory; taking one sample as the origin keeps a large offset from costing digits.
    origin = reference.take(slice(0, 1))[0]
    pooled = np.vstack([(block - origin).astype(np.float32) for part in parts for _, block in part.row_blocks()])
    mean = pooled.mean(axis=0)
    pooled -= mean
    axes = randomized_svd(pooled, _N_AXES, random_state=0)[2].T
    return origin + mean, axes.astype(float)


def _on_axes(samples: Samples, mean: Array, axes: Array) -> Points:
    coordinates, sq_lengths = np.empty((samples.n_samples, axes.shape[1])), np.empty(samples.n_samples)
    for rows, block in samples.row_blocks():
        block -= mean
        coordinates[rows], sq_lengths[rows] = block @ axes, np.einsum("ij,ij->i", block, block)
    sq_left_out = sq_lengths - np.square(coordinates).sum(axis=1)
    is_rounding = sq_left_out < 1e-5 * sq_lengths
    return Points(coordinates, np.sqrt(np.where(is_rounding, 0, sq_left_out)))


def neighbor_count(n_reference: int) -> int:
    """Fewer in a small reference, where more would reach into other classes."""
    return int(np.clip(n_reference // 3, min(2, n_reference - 1), _N_NEIGHBORS))


def nearest_in(reference: Array, new: Array, count: int) -> Neighbors:
    positions, sq_distances = exact_search(Samples(new), Samples(reference), count)
    return Neighbors(positions, np.sqrt(sq_distances))


def nearest_others(points: Array, count: int) -> Neighbors:
    """Each sample's nearest among the others of its own set."""
    geometry = TallGeometry(Samples(points), seed=0)
    positions = geometry.nearest(count)
    sq_distances = geometry.sq_between(np.arange(len(points)).repeat(count), positions.ravel())
    return Neighbors(positions, np.sqrt(sq_distances).reshape(positions.shape))


def nearest_by(sq_distances: Array, count: int) -> Neighbors:
    """The nearest columns for each row of a matrix of squared distances."""
    positions, nearest = smallest_first(sq_distances, count)
    return Neighbors(positions, np.sqrt(nearest))
