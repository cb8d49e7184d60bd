"""The exact solver, which weighs every pair of samples: their affinities, the divergence, and its minimum.

In the picture, two samples have the weight w = (1 + d²)^(−a), and Z(i) = Σ_j w(i,j). With the affinities p(j|i), the
Kullback-Leibler divergence is, up to a constant,

    a · Σ_(i<j) (p(j|i) + p(i|j)) · log(1 + d²)  +  s · Σ_i log Z(i)  +  (1 − s) · n · log(mean Z).

The usual t-SNE has a = 1 and s = 0: one distribution over all pairs, which fills the picture evenly. At s = 1 each
sample has a distribution of its own, as in the first SNE. That keeps more neighbours, since a sample that is nobody's
neighbour can stay at the rim; but then nothing holds it, and it drifts off.

Pairs are listed as by `scipy.spatial.distance.pdist`. A picture is 3 x n; axes that are not wanted are 0 and stay so.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import squareform

from pymdr._support.compiled import compiled
from pymdr._support.memory import require_memory
from pymdr._support.progress import bar
from pymdr._support.threads import one_thread
from pymdr.core import Array
from pymdr.core.perplexity import Affinities

_STEPS_PER_SCALE = 25
_STEPS_AT_LAST = 200
# Few samples do not crowd the picture, so lighter tails and nearly a distribution for each keep the most neighbours.
# Among many, those would merge clusters and scatter the samples at their rims.
_FEW = 500
_OWN_SHARE_OF_FEW = 0.95
_OWN_SHARE_OF_MANY = 0.5

_AXES = 3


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


def perplexities(n_samples: int) -> list[int]:
    """The scales, from coarse to fine: ..., 8, 4, 2, the first being at most half the samples."""
    return [2**power for power in range(max((n_samples // 2).bit_length() - 1, 1), 0, -1)]


# Sums may be reordered, which lets the processor take several pairs at once.
_vectorised = compiled(error_model="numpy", fastmath={"reassoc", "contract"})


class Divergence:
    """`light_tails` makes a = 3/2 instead of 1, and `own_share` is s."""

    def __init__(self, affinities: Array, light_tails: bool, own_share: float) -> None:
        self._light_tails, self._own_share = light_tails, own_share
        self._attraction = squareform(affinities + affinities.T, checks=False)
        self._closeness = np.empty_like(self._attraction)  # 1 / (1 + d²)

    def value_and_gradient(self, embedding: Array) -> tuple[float, Array]:
        """Both the embedding and the gradient are axes by samples."""
        n_axes, n = embedding.shape
        picture, gradient, totals = np.zeros((_AXES, n)), np.zeros((_AXES, n)), np.zeros(n)
        picture[:n_axes] = embedding
        power, self_share = 1.5 if self._light_tails else 1.0, self._own_share
        _measure(picture, self._light_tails, self._closeness, totals)
        repulsions = self_share / totals + (1 - self_share) / totals.mean()  # the derivatives by each Z
        _add_forces(picture, self._light_tails, self._closeness, self._attraction, repulsions, gradient)
        logs = np.log(self._closeness, out=self._closeness)
        normalisation = self_share * np.log(totals).sum() + (1 - self_share) * n * np.log(totals.mean())
        return normalisation - power * (self._attraction @ logs), 2 * power * gradient[:n_axes]

    def descend(self, start: Array, n_steps: int) -> Array:
        """The embedding, samples by axes, after so many steps of L-BFGS."""

        def flat(values: Array) -> tuple[float, Array]:
            value, gradient = self.value_and_gradient(values.reshape(start.T.shape))
            return value, gradient.ravel()

        found = minimize(flat, start.T.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": n_steps})
        return found.x.reshape(start.T.shape).T


@_vectorised
def _measure(picture: Array, light_tails: bool, closeness: Array, totals: Array) -> None:
    """Fill in each pair's 1 / (1 + d²), and add up each sample's Z."""
    n, first_pair = picture.shape[1], 0
    for i in range(n - 1):
        # Views that start at 0 spare the inner loop all checks of its index.
        xs, ys, zs, later_totals = picture[0, i + 1 :], picture[1, i + 1 :], picture[2, i + 1 :], totals[i + 1 :]
        x, y, z, row, total = picture[0, i], picture[1, i], picture[2, i], closeness[first_pair:], 0.0
        for j in range(n - i - 1):
            close = 1 / (1 + (x - xs[j]) ** 2 + (y - ys[j]) ** 2 + (z - zs[j]) ** 2)
            weight = close * np.sqrt(close) if light_tails else close
            row[j] = close
            later_totals[j] += weight
            total += weight
        totals[i] += total
        first_pair += n - i - 1


@_vectorised
def _add_forces(
    picture: Array, light_tails: bool, closeness: Array, attraction: Array, repulsions: Array, gradient: Array
) -> None:
    """For each i, Σ_j (attraction − w · (repulsion_i + repulsion_j)) · (y_i − y_j) / (1 + d²)."""
    n, first_pair = picture.shape[1], 0
    forces = np.empty(n)
    for i in range(n - 1):
        row, pulls, later_repulsions = closeness[first_pair:], attraction[first_pair:], repulsions[i + 1 :]
        repulsion = repulsions[i]
        for j in range(n - i - 1):
            weight = row[j] * np.sqrt(row[j]) if light_tails else row[j]
            forces[j] = (pulls[j] - weight * (repulsion + later_repulsions[j])) * row[j]
        for axis in range(_AXES):
            position, others, later_gradient, total = (
                picture[axis, i],
                picture[axis, i + 1 :],
                gradient[axis, i + 1 :],
                0.0,
            )
            for j in range(n - i - 1):
                force = forces[j] * (position - others[j])
                later_gradient[j] -= force
                total += force
            gradient[axis, i] += total
        first_pair += n - i - 1
