"""The exact solver, which weighs every pair of samples."""

import numpy as np

from pymdr._support.memory import require_memory
from pymdr._support.progress import bar
from pymdr._support.threads import one_thread
from pymdr.core import Array
from pymdr.reducers.tsne.affinities import Affinities, perplexities
from pymdr.reducers.tsne.divergence import Divergence

_STEPS_PER_SCALE = 25
_STEPS_AT_LAST = 200
# Few samples do not crowd the picture, so lighter tails and nearly a distribution for each keep the most neighbours.
# Among many, those would merge clusters and scatter the samples at their rims.
_FEW = 500
_OWN_SHARE_OF_FEW = 0.95
_OWN_SHARE_OF_MANY = 0.5


def coarse_to_fine(sq_distances: Array, layout: Array) -> Array:
    """Arrange the largest neighbourhoods first, and add ever smaller ones. `sq_distances` is overwritten."""
    n = len(layout)
    require_memory(5 * n**2, f"t-SNE of {n:,} samples", 'The solver "approximate" needs far less.')
    np.fill_diagonal(sq_distances, np.inf)
    affinities, scales = Affinities(sq_distances), perplexities(n)
    are_few = n <= _FEW
    with one_thread():  # threads would change the rounding
        for perplexity in bar("t-SNE", scales):
            affinities.add_scale(perplexity)
            divergence = Divergence(affinities.mean, are_few, _OWN_SHARE_OF_FEW if are_few else _OWN_SHARE_OF_MANY)
            layout = divergence.descend(layout, _STEPS_AT_LAST if perplexity == scales[-1] else _STEPS_PER_SCALE)
    return layout
