"""The solver for many samples: the exact picture of some gives the large scales, and openTSNE adds the small ones."""

import numpy as np
from openTSNE import TSNEEmbedding
from openTSNE.affinity import PrecomputedAffinities
from scipy import sparse

from pymdr._support.memory import require_memory
from pymdr._support.progress import bar
from pymdr.core import Array
from pymdr.core.layout import reproducible_layout
from pymdr.core.reconstruction import weighted_mode
from pymdr.core.search import exact_search
from pymdr.core.tall import TallGeometry
from pymdr.reducers.tsne.affinities import Affinities, perplexities
from pymdr.reducers.tsne.all_pairs import coarse_to_fine

_LANDMARKS = 2000
_LANDMARKS_PER_SAMPLE = 5
_NEIGHBORS = 64
_STEPS = 250
_STEPS_AT_ONCE = 10
# The deviation along the first axis, about that at which t-SNE settles. From a tighter start the clusters would swell
# and lose their arrangement; a wider one needs a larger grid of forces, whose area sets the time.
_FIRST_SPREAD = 35.0
_JITTER = 0.1


def refined_landmarks(geometry: TallGeometry, n_axes: int) -> Array:
    n = geometry.n_samples
    require_memory(12 * _NEIGHBORS * n, f"t-SNE of {n:,} samples", "Embed a subset.")
    landmarks = geometry.landmarks(_LANDMARKS)
    picture = reproducible_layout(geometry.landmark_geometry(landmarks), n_axes, coarse_to_fine)[1]
    if len(landmarks) == n:
        return picture
    nearest = exact_search(geometry.samples, geometry.samples.part(landmarks), _LANDMARKS_PER_SAMPLE)[0]
    by_rank = np.broadcast_to(1 / np.arange(1, _LANDMARKS_PER_SAMPLE + 1), nearest.shape)
    layout = weighted_mode(by_rank, picture[nearest])
    layout *= _FIRST_SPREAD / layout[:, 0].std()
    layout += geometry.rng().normal(scale=_JITTER, size=layout.shape)  # no force parts equal positions

    # openTSNE interpolates forces on a grid in up to two dimensions; that pays from about 10,000 samples.
    method = "auto" if layout.shape[1] <= 2 else "bh"
    embedding = TSNEEmbedding(layout, PrecomputedAffinities(_affinities(geometry)), negative_gradient_method=method)
    for _ in bar("t-SNE", range(_STEPS // _STEPS_AT_ONCE)):
        embedding.optimize(_STEPS_AT_ONCE, momentum=0.8, inplace=True)
    return np.asarray(embedding)


def _affinities(geometry: TallGeometry) -> sparse.csr_matrix:
    """The scales that the nearest neighbours cover."""
    n, neighbors = geometry.n_samples, geometry.nearest(_NEIGHBORS)
    affinities = Affinities(geometry.sq_to_nearest(_NEIGHBORS))
    for perplexity in perplexities(_NEIGHBORS):
        affinities.add_scale(perplexity)
    row_starts = np.arange(0, neighbors.size + 1, _NEIGHBORS)
    matrix = sparse.csr_matrix((affinities.mean.ravel(), neighbors.ravel(), row_starts), shape=(n, n))
    return matrix + matrix.T
