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

    def _projections(self, matrix: Array) -> Array:
        """Assignments x columns of the design x columns of `matrix`, from one matrix product."""
        count, n, width = self.bases.shape
        return (self.bases.transpose(0, 2, 1).reshape(-1, n) @ matrix).reshape(count, width, -1)

    def traces(self, kernel: Array) -> Array:
        """trace(H·kernel) under each assignment."""
        return np.einsum("acs,asc->a", self._projections(kernel), self.bases)

    def explained(self, columns: Array) -> Array:
        """Assignments x columns: the sum of squares that the design explains in each column."""
        projections = self._projections(columns)
        return np.einsum("acg,acg->ag", projections, projections)


def indicators(codes: Array) -> Array:
    """The design of classes: a column for each class but the first."""
    return (codes[:, None] == np.unique(codes)[1:]).astype(float)


def permanova(gram: Array, assignments: Assignments) -> Permanova:
    """Test the design behind `assignments` on the samples' centred Gram matrix."""
    shares = assignments.traces(gram) / gram.trace()
    n, share = len(gram), float(shares[0])
    residual_degrees = n - 1 - assignments.rank
    adjusted = 1 - (1 - share) * (n - 1) / residual_degrees if residual_degrees > 0 else np.nan
    return Permanova(share, adjusted, float(p_values(shares)[0]), assignments.least_p)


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
    return Assignments(_orthonormal(rows[dealt]))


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
