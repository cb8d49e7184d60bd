"""How much of the samples' variance a design explains, and whether chance would do as well (Anderson 2001).

With G the centred Gram matrix and H the projection on the centred design, the share is trace(HG) / trace(G).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from math import factorial, prod

import numpy as np

from pymdr.core import Array

N_PERMUTATIONS = 999
_MOST_ENUMERATED = 2000
_TIE = 1e-9  # statistics that agree to this share differ only by rounding


@dataclass(frozen=True)
class Permanova:
    share: float
    adjusted_share: float  # as R² is adjusted: about 0 by chance, however many columns the design has
    p_value: float
    least_p: float  # what the clearest difference would get


@dataclass(frozen=True, eq=False)
class Assignments:
    """Ways to deal a design's rows to the samples. The first is the real one."""

    bases: Array  # assignments x samples x columns: orthonormal bases of the centred designs, padded with zeros

    @cached_property
    def rank(self) -> int:
        return round(float(np.square(self.bases[0]).sum()))

    @cached_property
    def least_p(self) -> float:
        """The share of assignments that divide the samples as the real one does, and so always tie with it."""
        overlaps = np.square(self.bases[0].T @ self.bases).sum(axis=(1, 2))
        return float(np.mean(overlaps > self.rank - 1e-6))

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


def indicators(codes: Array) -> Array:
    """The design of classes: a column for each class but the first."""
    return (codes[:, None] == np.unique(codes)[1:]).astype(float)


def permanova(gram: Array, assignments: Assignments) -> Permanova:
    """Test the design behind `assignments` on the samples' centred Gram matrix."""
    shares = assignments.traces(gram) / gram.trace()
    share = float(shares[0])
    adjusted_share = adjusted(share, len(gram), assignments.rank)
    return Permanova(share, adjusted_share, float(p_values(shares)[0]), assignments.least_p)


def adjusted(share: float, n_samples: int, rank: int) -> float:
    """As R² is adjusted for the rank of its design; NaN if the design leaves no degree of freedom."""
    residual_degrees = n_samples - 1 - rank
    return 1 - (1 - share) * (n_samples - 1) / residual_degrees if residual_degrees > 0 else np.nan


def p_value_beyond(scores: Array, known: Array, added: Array, rng: np.random.Generator, n_rotations: int) -> float:
    """Whether the basis `added` explains more than chance, beyond the basis `known`: a rotation test (Langsrud 2005).

    Residuals cannot be permuted, since `known` ties them together; four pairs would also allow only eight orders.
    So `added` is compared with random subspaces of its size, among the directions that `known` leaves free.
    """
    n, size = added.shape
    n_free = n - 1 - known.shape[1]
    if not 0 < size < n_free:
        return 1.0
    fitted = np.column_stack([np.full(n, n**-0.5), known])
    residuals = scores - fitted @ (fitted.T @ scores)
    weights = np.square(np.linalg.qr(rng.standard_normal((n_rotations, n_free, size)))[0]).sum(axis=2)

    def p_value(values: Array) -> float:
        by_chance = weights @ np.linalg.eigvalsh(values @ values.T)[-n_free:]
        return float(p_values(np.append(np.square(added.T @ values).sum(), by_chance))[0])

    # The test is exact if all samples are equally noisy. So that an outlier cannot pass for an effect, it must also
    # hold with every residual scaled to the length that it should have.
    expected = np.maximum(1 - np.square(fitted).sum(axis=1), 0)
    lengths = np.square(residuals).sum(axis=1)
    scaled = residuals * np.sqrt(expected / np.maximum(lengths, _TIE * lengths.max() + np.finfo(float).tiny))[:, None]
    return max(p_value(residuals), p_value(scaled - fitted @ (fitted.T @ scaled)))


def orthonormal(design: Array, beyond: Array | None = None) -> Array:
    """A basis of the centred design; or of what it adds to the orthonormal basis `beyond`."""
    basis = _orthonormal(design[None])[0] if design.size else np.empty((len(design), 0))
    if beyond is not None and beyond.size and basis.size:
        directions, sizes, _ = np.linalg.svd(basis - beyond @ (beyond.T @ basis), full_matrices=False)
        basis = directions * (sizes > 1e-6)
    return basis[:, basis.any(axis=0)]


def p_values(statistics: Array) -> Array:
    """For each assignment, the share of all assignments whose statistic is at least as large."""
    slack = _TIE * np.abs(statistics).max()
    return (len(statistics) - np.searchsorted(np.sort(statistics), statistics - slack)) / len(statistics)


def assign(design: Array, groups: Array, rng: np.random.Generator, n_permutations: int = N_PERMUTATIONS) -> Assignments:
    """All distinct assignments of a design (samples x columns, no intercept) if they are few, else random ones.

    Groups whose samples share one row of the design trade rows as wholes. In any other group, such as a
    patient's tumour and normal tissue, rows move only inside the group.
    """
    rows, levels = np.unique(design, axis=0, return_inverse=True)
    blocks = _exchangeable_blocks(levels.ravel(), groups)
    if prod(block.n_orders for block in blocks) <= _MOST_ENUMERATED:
        real = tuple(tuple(block.levels) for block in blocks)
        every = product(*(_distinct_orders(block.levels) for block in blocks))
        others = [orders for orders in every if orders != real]
        orders = [np.array(column) for column in zip(real, *others, strict=True)]
    else:
        orders = [
            np.vstack([block.levels, rng.permuted(np.tile(block.levels, (n_permutations, 1)), axis=1)])
            for block in blocks
        ]
    dealt = np.empty((len(orders[0]), len(design)), dtype=np.intp)
    for block, order in zip(blocks, orders, strict=True):
        dealt[:, block.samples] = order[:, block.units]
    if (np.sort(dealt, axis=1) != np.sort(dealt[0])).any():  # groups of unequal size change the levels' counts
        return Assignments(_orthonormal(rows[dealt]))
    of_level = np.empty((len(rows), min(design.shape)))
    of_level[dealt[0]] = _orthonormal(design[None])[0]
    return Assignments(of_level[dealt])


def shuffled(codes: Array, groups: Array, rng: np.random.Generator) -> Array:
    """One random assignment of class codes, by the rule of `assign`."""
    dealt = codes.copy()
    for block in _exchangeable_blocks(codes, groups):
        dealt[block.samples] = rng.permutation(block.levels)[block.units]
    return dealt


def in_mixed_group(levels: Array, groups: Array) -> Array:
    """For each sample, whether its group holds more than one level."""
    pairs = np.unique(np.column_stack([groups, levels]), axis=0)
    names, n_levels = np.unique(pairs[:, 0], return_counts=True)
    return np.isin(groups, names[n_levels > 1])


@dataclass(frozen=True)
class _Block:
    """Units that may trade levels with each other. A unit is one sample, or a whole group."""

    samples: Array
    units: Array  # of each of these samples
    levels: Array  # of each unit

    @property
    def n_orders(self) -> int:
        return factorial(len(self.levels)) // prod(factorial(count) for count in np.bincount(self.levels))


def _exchangeable_blocks(levels: Array, groups: Array) -> list[_Block]:
    is_mixed, blocks = in_mixed_group(levels, groups), []
    if not is_mixed.all():
        samples = np.flatnonzero(~is_mixed)
        _, firsts, units = np.unique(groups[samples], return_index=True, return_inverse=True)
        blocks.append(_Block(samples, units, levels[samples[firsts]]))
    for group in np.unique(groups[is_mixed]):
        samples = np.flatnonzero(groups == group)
        blocks.append(_Block(samples, np.arange(len(samples)), levels[samples]))
    return blocks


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


def _orthonormal(designs: Array) -> Array:
    centred = designs - designs.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)  # so that a column's unit cannot decide the rank
    bases, sizes, _ = np.linalg.svd(centred / np.where(lengths > 0, lengths, 1), full_matrices=False)
    return bases * (sizes > 1e-8)[:, None, :]
