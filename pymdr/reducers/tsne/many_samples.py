"""The solver for many samples: the exact picture of some gives the large scales, and neighbours add the small ones.

The work is cut into the same pieces whatever the number of threads, so the picture does not depend on it.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from pymdr._support.compiled import compiled
from pymdr._support.memory import require_memory
from pymdr._support.progress import bar, slices
from pymdr._support.threads import in_threads, own_threads
from pymdr.core import Array
from pymdr.core.geometry import smallest_first
from pymdr.core.layout import reproducible_layout
from pymdr.core.perplexity import Affinities
from pymdr.core.reconstruction import weighted_mode
from pymdr.core.tall import TallGeometry
from pymdr.reducers.tsne.all_pairs import coarse_to_fine, perplexities
from pymdr.reducers.tsne.repulsion import AXES, Repulsion

_LANDMARKS = 1000
_LANDMARKS_PER_SAMPLE = 5
_NEIGHBORS = 64
_EXAGGERATIONS = [2.0] * 100 + [1.0] * 200  # the first steps fetch the samples that began beside a wrong landmark
_ROWS_AT_ONCE = 2048
_JITTER = 0.1

_EDGES_AT_ONCE = 2**19
_MOMENTUM = 0.8
_LONGEST_STEP = 5.0


def refined_landmarks(geometry: TallGeometry, n_axes: int) -> Array:
    n = geometry.n_samples
    require_memory(12 * _NEIGHBORS * n, f"t-SNE of {n:,} samples", "Embed a subset.")
    landmarks = geometry.landmarks(_LANDMARKS)
    picture = reproducible_layout(geometry.landmark_geometry(landmarks), n_axes, coarse_to_fine)[1]
    if len(landmarks) == n:
        return picture
    nearest = _nearest_landmarks(geometry, landmarks)
    by_rank = np.broadcast_to(1 / np.arange(1, _LANDMARKS_PER_SAMPLE + 1), nearest.shape)
    layout = weighted_mode(by_rank, picture[nearest])
    layout *= _first_spread(n) / layout[:, 0].std()
    layout += geometry.rng().normal(scale=_JITTER, size=layout.shape)  # no force parts equal positions

    return descend(layout, _affinities(geometry), _EXAGGERATIONS)


def _nearest_landmarks(geometry: TallGeometry, landmarks: Array) -> Array:
    """Not by `exact_search`, whose scikit-learn takes a second to load."""

    def of_some(rows: slice) -> Array:
        return smallest_first(geometry.sq_to(rows, landmarks), _LANDMARKS_PER_SAMPLE)[0]

    return np.vstack(in_threads(of_some, slices(geometry.n_samples, _ROWS_AT_ONCE), "Placing"))


def _first_spread(n_samples: int) -> float:
    """The deviation along the first axis, about that at which t-SNE settles.

    From a tighter start the clusters would swell and lose their arrangement. A wider one needs a larger grid.
    """
    return min(20 * (n_samples / 5000) ** 0.4, 35.0)


def _affinities(geometry: TallGeometry) -> sparse.csr_array:
    """The two largest scales that the nearest neighbours cover. Finer ones would follow the noise of single cells."""
    n, count = geometry.n_samples, min(_NEIGHBORS, geometry.n_samples - 1)
    neighbors, affinities = geometry.nearest(count), Affinities(geometry.sq_to_nearest(count))
    for perplexity in perplexities(count)[:2]:
        affinities.add_scale(perplexity)
    row_starts = np.arange(0, neighbors.size + 1, count)
    matrix = sparse.csr_array((affinities.mean.ravel(), neighbors.ravel(), row_starts), shape=(n, n))
    return (matrix + matrix.T) / (2 * n)


def descend(layout: Array, affinities: sparse.csr_array, exaggerations: Sequence[float]) -> Array:
    """The layout after a step for each exaggeration, which is a factor on the attraction. The affinities sum to 1."""
    n, n_axes = layout.shape
    picture = np.zeros((AXES, n), dtype=np.float32)
    picture[-n_axes:] = layout.T
    pulls, velocity, gains = np.empty_like(picture), np.zeros_like(picture), np.ones_like(picture)
    edges = affinities.indptr.astype(np.uint64), affinities.indices.astype(np.uint32), affinities.data.astype("f4")
    pieces, repulsion = slices(n, max(_EDGES_AT_ONCE * n // affinities.nnz, 1)), Repulsion(n_axes)

    def attract(rows: slice) -> None:
        _attract(picture, n_axes == AXES, *edges, rows.start, rows.stop, pulls)

    with own_threads() as pool:
        for exaggeration in bar("t-SNE", exaggerations):
            pushes = pool.submit(repulsion.of, picture)
            list(pool.map(attract, pieces))
            _step(picture, pulls, pushes.result(), exaggeration, velocity, gains)
    return picture[-n_axes:].T.astype(float)


@compiled(fastmath=True, error_model="numpy")
def _attract(
    picture: Array, is_solid: bool, starts: Array, others: Array, weights: Array, first: int, end: int, pulls: Array
) -> None:
    """For the samples from `first` to `end`, Σ_j p(i,j) (y_i − y_j) / (1 + d²)."""
    xs, ys, zs = picture[0], picture[1], picture[2]
    for sample in range(first, end):
        x, y, z = xs[sample], ys[sample], zs[sample]
        pull_x = pull_y = pull_z = np.float32(0)
        for edge in range(starts[sample], starts[sample + 1]):
            other = others[edge]
            dx, dy, dz = x - xs[other] if is_solid else np.float32(0), y - ys[other], z - zs[other]
            strength = weights[edge] / (np.float32(1) + dx * dx + dy * dy + dz * dz)
            pull_x += strength * dx
            pull_y += strength * dy
            pull_z += strength * dz
        pulls[0, sample], pulls[1, sample], pulls[2, sample] = pull_x, pull_y, pull_z


@compiled(fastmath=True)
def _step(picture: Array, pulls: Array, pushes: Array, exaggeration: float, velocity: Array, gains: Array) -> None:
    """With momentum, and a gain for each coordinate that grows while it keeps its direction (Jacobs 1988).

    The learning rate is n over the exaggeration (Belkina et al. 2019).
    """
    rate = picture.shape[1] / exaggeration
    for axis in range(AXES):
        places, speeds, own_gains, own_pulls, own_pushes = (
            picture[axis],
            velocity[axis],
            gains[axis],
            pulls[axis],
            pushes[axis],
        )
        for sample in range(len(places)):
            gradient, gain = exaggeration * own_pulls[sample] - own_pushes[sample], own_gains[sample]
            own_gains[sample] = gain + 0.2 if gradient * speeds[sample] < 0 else 0.8 * gain + 0.01
            speed = _MOMENTUM * speeds[sample] - rate * own_gains[sample] * gradient
            speeds[sample] = min(max(speed, -_LONGEST_STEP), _LONGEST_STEP)
            places[sample] += speeds[sample]
