"""How much of the samples' variance a term explains after others, and whether chance would do as well.

With G the centred Gram matrix and H the projection on what the term adds, the share is trace(HG) / trace(G) (Anderson
2001). For its null, the rows of what the term adds are dealt anew to the units, and the other terms are projected out
again (Smith's scheme in Winkler et al. 2014). Without other terms that is the exact permutation test.

PERMANOVA sees a difference that is spread over many genes. Three more statistics see what it misses, and all four
are judged on the same assignments of the labels, so the whole is exact (Westfall and Young's least p-value).
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import factorial, prod

import numpy as np
from scipy.linalg import lapack, solve_triangular

from pymdr.core import Array

N_PERMUTATIONS = 999
_MOST_ENUMERATED = 2000
_TIE = 1e-9  # statistics that agree to this share differ only by rounding
_LOST = 1e-10  # of a direction's squared length: less is left of it only by rounding
_MANY_COLUMNS = 200  # of a design, as hundreds of patients make

WEIGHTS = {"variance": 0.4, "axis": 0.2, "gene": 0.2, "neighbours": 0.2}
FEW = 1 / 200  # with a least p-value above this, dividing the 5% would leave too little to each statistic
_N_AXES = 15
_N_NEIGHBOURS = 10
_CLEAR_SHARE = 0.03  # of the variance, beyond chance: noise, too, can put all samples on their side, by a hair


@dataclass(frozen=True, eq=False)
class Assignments:
    """Ways to deal a design's rows to the units. The first is the real one."""

    bases: Array  # assignments x units x columns: orthonormal bases of the centred designs, padded with zeros

    @classmethod
    def of(cls, added: Array, known: Array, orders: Array) -> "Assignments":
        """The basis `added` with its rows in each of the `orders`, beyond the basis `known`."""
        bases = added[orders]
        if known.size:
            # With A = knownᵀ·basis = U·S·Vᵀ, what is left of the basis has the lengths √(1 − s²) along V.
            overlaps = known.T @ bases
            bases -= known @ overlaps
            _, sizes, directions = np.linalg.svd(overlaps, full_matrices=False)
            left = 1 - np.square(sizes)
            stretch = 1 / np.sqrt(np.where(left > _LOST, left, np.inf)) - 1
            bases += (bases @ directions.transpose(0, 2, 1) * stretch[:, None, :]) @ directions
        return cls(bases)

    @cached_property
    def ranks(self) -> Array:
        return np.einsum("auc,auc->a", self.bases, self.bases).round()

    @cached_property
    def least_p(self) -> float:
        """The share of assignments that divide the samples as the real one does, and so always tie with it."""
        overlaps = np.square(self.bases[0].T @ self.bases).sum(axis=(1, 2))
        return float(np.mean(overlaps > self.ranks[0] - 1e-6))

    @cached_property
    def _rows(self) -> Array:
        """The columns of all bases, one below the other."""
        return self.bases.transpose(0, 2, 1).reshape(-1, self.bases.shape[1])

    @cached_property
    def _single_rows(self) -> Array:
        return self._rows.astype(np.float32)

    def _projections(self, matrix: Array) -> Array:
        """Assignments x columns of the design x columns of `matrix`, from one matrix product."""
        return (self._rows @ matrix).reshape(len(self.bases), self.bases.shape[2], matrix.shape[1])

    def traces(self, kernel: Array) -> Array:
        """trace(H·kernel) under each assignment."""
        return np.einsum("acs,asc->a", self._projections(kernel), self.bases)

    def explained(self, columns: Array) -> Array:
        """Assignments x columns: the sum of squares that the design explains in each column."""
        projections = self._projections(columns)
        return np.einsum("acg,acg->ag", projections, projections)

    def mean_squares(self, scores: Array) -> Array:
        """The sum of squares that each assignment explains in all columns, for each of its degrees of freedom."""
        return self.explained(scores).sum(axis=1) / np.maximum(self.ranks, 1)

    def most_explained(self, columns: Array) -> Array:
        """For each assignment, the largest of `explained`, for columns of length 1.

        Single precision finds the column twice as fast. Its sum is then taken exactly, since assignments must tie.
        """
        rough = self._single_rows @ columns.astype(np.float32)
        np.square(rough, out=rough)
        if self.bases.shape[2] > 1:
            rough = rough.reshape(len(self.bases), -1, columns.shape[1]).sum(axis=1)
        best = columns.T[rough.argmax(axis=1)]
        return np.square(np.einsum("asc,as->ac", self.bases, best)).sum(axis=1)


def adjusted(share: float, n_samples: int, rank: int) -> float:
    """As R² is adjusted for the rank of its design; NaN if the design leaves no degree of freedom."""
    residual_degrees = n_samples - 1 - rank
    return 1 - (1 - share) * (n_samples - 1) / residual_degrees if residual_degrees > 0 else np.nan


def orthonormal(design: Array, beyond: Array | None = None) -> Array:
    """A basis of the centred design; or of what it adds to the orthonormal basis `beyond`."""
    if not design.size:
        return np.empty((len(design), 0))
    centred = design - design.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    varies = lengths > 1e-12 * np.linalg.norm(design, axis=0)
    centred = centred[:, varies] / lengths[varies]  # so that a column's unit cannot decide the rank
    if beyond is not None:
        centred -= beyond @ (beyond.T @ centred)
    if centred.shape[1] > _MANY_COLUMNS:  # with CᵀC = RᵀR the basis is C·R⁻¹, in a tenth of the SVD's time
        triangle, order, rank, _ = lapack.dpstrf(centred.T @ centred, tol=_LOST)
        return solve_triangular(triangle[:rank, :rank], centred.T[order[:rank] - 1], trans="T", check_finite=False).T
    basis, sizes, _ = np.linalg.svd(centred, full_matrices=False)
    return basis[:, sizes > 1e-7]


def p_values(statistics: Array) -> Array:
    """For each assignment, the share of all assignments whose statistic is at least as large."""
    slack = _TIE * np.abs(statistics).max()
    return (len(statistics) - np.searchsorted(np.sort(statistics), statistics - slack)) / len(statistics)


def every_order(basis: Array) -> Array | None:
    """All orders of its rows that differ, the real one first; None if there are too many."""
    _, firsts, levels = np.unique(basis.round(9) + 0.0, axis=0, return_index=True, return_inverse=True)
    levels = levels.ravel()
    if factorial(len(levels)) // prod(map(factorial, np.bincount(levels))) > _MOST_ENUMERATED:
        return None
    others = [order for order in _distinct_orders(levels) if order != tuple(levels)]
    return firsts[np.array([levels, *others])]


def shuffled(codes: Array, groups: Array, rng: np.random.Generator) -> Array:
    """Groups of one class trade their classes as wholes. Inside a group of several, its samples trade theirs."""
    dealt, is_mixed = codes.copy(), in_mixed_group(codes, groups)
    _, firsts, units = np.unique(groups[~is_mixed], return_index=True, return_inverse=True)
    dealt[~is_mixed] = rng.permutation(codes[~is_mixed][firsts])[units]
    for group in np.unique(groups[is_mixed]):
        dealt[groups == group] = rng.permutation(codes[groups == group])
    return dealt


def in_mixed_group(levels: Array, groups: Array) -> Array:
    """For each sample, whether its group holds more than one level."""
    pairs = np.unique(np.column_stack([groups, levels]), axis=0)
    names, n_levels = np.unique(pairs[:, 0], return_counts=True)
    return np.isin(groups, names[n_levels > 1])


def _distinct_orders(levels: Array) -> Iterator[tuple[int, ...]]:
    """Every order of the levels once, however often a level repeats."""
    is_lowest = levels == levels.min()
    if is_lowest.all():
        yield tuple(levels)
        return
    for rest in _distinct_orders(levels[~is_lowest]):
        for places in combinations(range(len(levels)), len(rest)):
            order = np.full(len(levels), levels.min())
            order[list(places)] = rest
            yield tuple(order)


def find_difference(
    assignments: Assignments, residuals: Array, gene_blocks: Iterable[Array], residual_df: int, has_other_terms: bool
) -> tuple[float, str]:
    """The p-value, and the statistic that spoke most clearly.

    `residuals` are the units' scores without the other terms, and `gene_blocks` the same of their genes.
    """
    statistics = {"variance": assignments.mean_squares(residuals)}
    if assignments.least_p <= FEW:
        gram = residuals @ residuals.T
        statistics["axis"] = _best_column(assignments, _leading_axes(gram, residual_df))
        if by_block := [_best_column(assignments, block) for block in gene_blocks]:
            statistics["gene"] = np.max(by_block, axis=0)
        if not has_other_terms:  # neighbours in what other terms leave are partly made by taking those out
            statistics["neighbours"] = assignments.traces(_neighbour_weights(_sq_distances(gram)))
    weighted = np.array([p_values(values) / WEIGHTS[name] for name, values in statistics.items()])
    return float(p_values(-weighted.min(axis=0))[0]), list(statistics)[weighted[:, 0].argmin()]


def are_apart(assignments: Assignments, residuals: Array, codes: Array) -> bool:
    """Whether every unit is nearer, on average, to its own class than to any other."""
    squares = assignments.mean_squares(residuals) * assignments.ranks[0]
    is_clear = squares[0] - squares.mean() > _CLEAR_SHARE * np.square(residuals).sum()
    return bool(is_clear) and _nearer_to_own_class(_sq_distances(residuals @ residuals.T), codes)


def _sq_distances(gram: Array) -> Array:
    return gram.diagonal()[:, None] + gram.diagonal() - 2 * gram


def _nearer_to_own_class(sq_distances: Array, codes: Array) -> bool:
    is_member = codes[:, None] == np.unique(codes)
    means = sq_distances @ is_member / np.maximum(is_member.sum(axis=0) - is_member, 1)
    return bool((means[is_member] < means.min(axis=1, where=~is_member, initial=np.inf)).all())


def _leading_axes(gram: Array, residual_df: int) -> Array:
    values, vectors = np.linalg.eigh(gram)
    # With all n − 1 axes every assignment would be explained in full.
    count = min(_N_AXES, residual_df // 2 + 1)
    return vectors[:, -count:] * (values[-count:] > 1e-10 * values[-1])


def _best_column(assignments: Assignments, columns: Array) -> Array:
    """Under each assignment, the largest R² of any column."""
    centred = columns - columns.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    varies = lengths > 1e-12 * np.linalg.norm(columns, axis=0)
    return assignments.most_explained(centred / np.where(varies, lengths, np.inf))


def _neighbour_weights(sq_distances: Array) -> Array:
    """1/r for each unit's r-th nearest neighbour. They follow a boundary of any shape."""
    others = np.where(np.eye(len(sq_distances), dtype=bool), np.inf, sq_distances)
    nearest = np.argsort(others, axis=1, kind="stable")[:, : min(_N_NEIGHBOURS, len(others) - 1)]
    weights = np.zeros_like(sq_distances)
    np.put_along_axis(weights, nearest, 1 / np.arange(1, nearest.shape[1] + 1), axis=1)
    return weights
