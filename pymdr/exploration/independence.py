"""Which samples are copies or repeats of each other, and so must move together in a permutation."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from pymdr.core import Array
from pymdr.exploration.columns import Column
from pymdr.exploration.space import SampleSpace
from pymdr.scoring.repeats import RepeatSet, find_repeats

_MOST_CONDITIONS = 5  # levels of a column; with more, they may as well be patients
_MOST_CROSSED = 12  # columns
_FEWEST_UNITS = 6
_COPY = 0.01  # squared distance to the nearest sample, over that to the next
_ROUNDING = 1e-12
_ENOUGH_DIMENSIONS = 20  # in fewer, two of many samples come that close by chance


@dataclass(frozen=True, eq=False)
class Independence:
    groups: Array  # each sample's
    is_given: bool  # by the user, as against found
    sets: tuple[RepeatSet, ...]  # found, whether or not the user gave groups

    def units(self, column: Column) -> Array:
        """What moves as a whole when this column is permuted: each group, divided by the column's values."""
        units = np.unique(np.column_stack([self.groups, column.codes]), axis=0, return_inverse=True)[1].ravel()
        # A column that names the groups themselves is tested on their samples.
        names_the_groups = column.is_categorical and len(np.unique(units[column.rows])) == column.n_levels
        return np.arange(len(units)) if names_the_groups else units


def find_independence(space: SampleSpace, columns: list[Column], groups: Array | None) -> Independence:
    if space.sq_distances is None:
        sets = _copies_among_many(space)
    else:
        sets = _without_conditions(find_repeats(space.sq_distances).sets, columns, space)
    if groups is not None:
        return Independence(groups, True, sets)
    return Independence(_groups_of(sets, space.n_samples), False, sets)


def _groups_of(sets: tuple[RepeatSet, ...], n_samples: int) -> Array:
    groups = np.arange(n_samples)
    for found in sets:
        groups[list(found.rows)] = found.rows[0]
    return groups


def _without_conditions(
    sets: tuple[RepeatSet, ...], columns: list[Column], space: SampleSpace
) -> tuple[RepeatSet, ...]:
    """The replicates of one condition lie as close as the repeats of one patient. The sample table tells them apart."""
    replicates = [found for found in sets if not found.is_copy]
    few = [column for column in columns if column.is_categorical and column.n_levels <= _MOST_CONDITIONS]
    few = few[:_MOST_CROSSED]
    crossings = [column.codes for column in few]
    crossings += [first.codes * (_MOST_CONDITIONS + 1) + second.codes for first, second in combinations(few, 2)]
    n_conditions = max((sum(_fills_a_cell(found, cells) for found in replicates) for cells in crossings), default=0)
    n_units = len(np.unique(_groups_of(sets, space.n_samples)))
    if 2 * n_conditions <= len(replicates) and n_units >= _FEWEST_UNITS:
        return sets
    return _copies(*space.neighbors(2), _COPY)


def _fills_a_cell(found: RepeatSet, cells: Array) -> bool:
    """All of one cell, or of a larger cell all but one sample, which may be an outlier."""
    inside = cells[list(found.rows)]
    n_lacking = np.count_nonzero(cells == inside[0]) - len(inside)
    return bool(np.ptp(inside) == 0 and n_lacking <= (1 if len(inside) > 2 else 0))


def _copies_among_many(space: SampleSpace) -> tuple[RepeatSet, ...]:
    bound = _COPY if space.scores.shape[1] >= _ENOUGH_DIMENSIONS else _ROUNDING
    return _copies(*space.neighbors(2), bound)


def _copies(neighbors: Array, sq: Array, bound: float) -> tuple[RepeatSet, ...]:
    """From each sample's two nearest neighbours. Of three or more copies, both are at a distance of 0."""
    ratios = sq[:, 0] / np.maximum(sq[:, 1], np.median(sq[:, 1]) * _COPY + np.finfo(float).tiny)
    members: dict[int, list[int]] = {}
    leader_of: dict[int, int] = {}
    for row in np.flatnonzero(ratios <= bound).tolist():
        leader = leader_of.get(row, leader_of.get(int(neighbors[row, 0]), row))
        leader_of[row] = leader_of[int(neighbors[row, 0])] = leader
    for row, leader in sorted(leader_of.items()):
        members.setdefault(leader, []).append(row)
    return tuple(
        RepeatSet(tuple(rows), float(np.sqrt(ratios[rows].max()))) for rows in members.values() if len(rows) > 1
    )
