"""Measures of an embedding: how well it keeps the samples' distances, and how compact its classes are."""

from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.spatial.distance import cdist

from pymdr.core import Array
from pymdr.core.eigen import double_centre
from pymdr.core.geodesics import residual_variance
from pymdr.core.geometry import Geometry

MEASURES = ("rnx_auc", "trustworthiness", "continuity", "distance_correlation", "residual_variance")

_COINCIDENT = 1e-12  # centres this close, for the size of the coordinates, differ only by rounding


def neighbor_ranks(sq_distances: Array) -> Array:
    """Entry (i, j) is r if j is the r-th nearest neighbour of i; the diagonal is 0. Ties go to the lower index."""
    values, n = sq_distances.copy(), len(sq_distances)
    np.fill_diagonal(values, -1.0)
    order = np.argsort(values, axis=1)
    ordered = np.take_along_axis(values, order, axis=1)
    tied = (ordered[:, 1:] == ordered[:, :-1]).any(axis=1)  # only these rows need the slower, stable sort
    order[tied] = np.argsort(values[tied], axis=1, kind="stable")
    ranks = np.empty((n, n), dtype=np.int32)
    np.put_along_axis(ranks, order, np.arange(n, dtype=np.int32), axis=1)
    return ranks


def _true_ranks(geometry: Geometry) -> Array:
    return geometry.derived(("ranks",), lambda: neighbor_ranks(geometry.sq_distances))


def _credits(n: int) -> tuple[Array, float]:
    """What a pair adds to a sample's area under R_NX, by the larger of its two ranks; and what chance would add."""
    sizes = np.arange(1, n - 1)
    weights = 1 / sizes / np.sum(1 / sizes) / (n - 1 - sizes)
    # A pair whose larger rank is r is kept for every K from r on.
    return np.concatenate([[0], np.cumsum((weights * (n - 1) / sizes)[::-1])[::-1], [0]]), float(weights @ sizes)


def nested_areas(geometry: Geometry, embedding: Array, dims: list[int]) -> list[float]:
    """`Comparison.rnx_auc` of the leading axes, for each of the rising `dims`."""
    n, areas = geometry.n_samples, []
    credit, by_chance = _credits(n)
    true_credit = geometry.derived(("credit",), lambda: credit[_true_ranks(geometry)]).ravel()
    index_bits, columns, sq = 2 ** n.bit_length() - 1, np.arange(n), np.zeros((n, n))
    for first, last in pairwise([0, *dims]):
        sq += cdist(embedding[:, first:last], embedding[:, first:last], "sqeuclidean")
        # Sorting values is several times faster than argsort. The bits of a positive number have its order, and the
        # last ones, which are rounding errors, make room for the column; so ties go to the lower index.
        keys = sq.view(np.int64) & ~index_bits | columns
        np.fill_diagonal(keys, columns - (index_bits + 1))
        keys.sort(axis=1)
        keys &= index_bits
        keys += n * columns[:, None]
        areas.append(float(np.minimum(true_credit[keys], credit).sum() / n - by_chance))  # the credit falls with rank
    return areas


def default_neighborhood(n_samples: int) -> int:
    return min(10, (n_samples - 1) // 2)


class Comparison:
    """One embedding against the geometry that it should show."""

    def __init__(self, geometry: Geometry, embedding: Array) -> None:
        self.geometry, self.embedding, self.n = geometry, embedding, geometry.n_samples
        self.sq_embedded = cdist(embedding, embedding, "sqeuclidean")

    @cached_property
    def ranks(self) -> tuple[Array, Array]:
        return _true_ranks(self.geometry), neighbor_ranks(self.sq_embedded)

    def _intrusion_score(self, judge: Array, judged: Array, k: int) -> float:
        """1 less the normalised sum of how far the k nearest by `judged` rank beyond k by `judge` (Venna and Kaski)."""
        excess = np.maximum(judge[judged <= k] - k, 0).sum(dtype=np.int64)
        return float(1 - 2 * excess / (self.n * k * (2 * self.n - 3 * k - 1)))

    def trustworthiness(self, k: int) -> float:
        return self._intrusion_score(*self.ranks, k)

    def continuity(self, k: int) -> float:
        return self._intrusion_score(*self.ranks[::-1], k)

    def rnx_curve(self) -> Array:
        """For K from 1 to n − 2, the share of the K nearest neighbours kept, rescaled so that chance is 0 (Lee et
        al.).
        """
        n, sizes = self.n, np.arange(1, self.n - 1)
        kept = np.bincount(np.maximum(*self.ranks).ravel(), minlength=n)[1:-1].cumsum() / (n * sizes)
        return ((n - 1) * kept - sizes) / (n - 1 - sizes)

    def sample_scores(self) -> Array:
        """Each sample's area under its own R_NX curve, with K weighted by 1/K. Their mean is the whole area."""
        credit, by_chance = _credits(self.n)
        return credit[np.maximum(*self.ranks)].sum(axis=1) - by_chance

    def rnx_auc(self) -> float:
        return float(self.sample_scores().mean())

    def distance_correlation(self) -> float:
        """Of Székely, Rizzo and Bakirov (2007)."""
        a, b = (double_centre(np.sqrt(sq)) for sq in (self.geometry.sq_distances, self.sq_embedded))
        scale = np.sqrt(np.vdot(a, a)) * np.sqrt(np.vdot(b, b))
        return float(np.sqrt(max(np.vdot(a, b), 0) / scale)) if scale else 0.0

    def residual_variance(self) -> float:
        return residual_variance(np.sqrt(self.geometry.sq_distances), self.sq_embedded)

    def measures(self, k: int | None = None) -> dict[str, float]:
        k = default_neighborhood(self.n) if k is None else k
        values = (self.rnx_auc(), self.trustworthiness(k), self.continuity(k))
        return dict(zip(MEASURES, (*values, self.distance_correlation(), self.residual_variance()), strict=True))


def davies_bouldin_of_codes(Y: Array, codes: Array) -> float:
    """The index for finite coordinates and class codes that count from 0 without gaps."""
    classes = [Y[codes == code] for code in range(codes.max() + 1)]
    centres = np.array([members.mean(axis=0) for members in classes])
    spreads = np.array([np.linalg.norm(m - c, axis=1).mean() for m, c in zip(classes, centres, strict=True)])
    apart = cdist(centres, centres)
    np.fill_diagonal(apart, np.inf)
    if apart.min() <= _COINCIDENT * np.abs(Y).max():
        return np.inf
    return float((np.add.outer(spreads, spreads) / apart).max(axis=1).mean())
