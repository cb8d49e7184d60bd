"""How much of the variance each column explains: alone, and after other columns are accounted for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pymdr.core import Array
from pymdr.exploration.columns import Column, basis_of
from pymdr.exploration.independence import Independence
from pymdr.exploration.space import SampleSpace
from pymdr.scoring import permanova

MOST_TESTED = 600  # samples; of more, the tests take a random subsample, while the shares stay those of all
_VALUES_PERMUTED = 20_000_000  # permutations x samples x levels, which bounds memory and time
_FEWEST_PERMUTATIONS = 199


@dataclass(frozen=True)
class Effect:
    """A column's share of all variance, beyond what the columns `after` explain."""

    column: str
    after: tuple[str, ...]
    share: float
    adjusted_share: float  # about 0 by chance, however many levels the column has
    p_value: float
    least_p: float  # what the clearest effect would get among these samples


@dataclass(frozen=True, eq=False)
class Tester:
    space: SampleSpace
    independence: Independence
    seed: int
    untestable: tuple[str, ...] = ()  # these columns get a share, and NaN for a p-value

    def alone(self, column: Column) -> Effect:
        """PERMANOVA on the samples that have a value."""
        share, adjusted = self.shares(column, [])
        if column.name in self.untestable:
            return Effect(column.name, (), share, adjusted, np.nan, np.nan)
        rows = self._tested(column)
        design = column.design(rows)
        if not design.size:  # the subsample holds one level only
            return Effect(column.name, (), share, adjusted, 1.0, 1.0)
        units = self.independence.units(column)
        is_divided = len(np.unique(units)) > len(np.unique(self.independence.groups))
        if self.independence.is_given and is_divided and len(np.unique(self.independence.groups)) > 1:
            units = self._given_blocks(column, units)
        assignments = permanova.assign(design, units[rows], self._rng(), _n_permutations(design))
        scores = self.space.scores[rows] - self.space.scores[rows].mean(axis=0)
        statistics = assignments.explained(scores).sum(axis=1)
        return Effect(column.name, (), share, adjusted, float(permanova.p_values(statistics)[0]), assignments.least_p)

    def after(self, column: Column, others: list[Column]) -> Effect:
        """The same beyond `others`. Repeats enter the test as their mean."""
        if not others:
            return self.alone(column)
        share, adjusted = self.shares(column, others)
        names = tuple(other.name for other in others)
        if column.name in self.untestable:
            return Effect(column.name, names, share, adjusted, np.nan, np.nan)
        rows = self._tested(column)
        means = _averaging(self.independence.units(column)[rows])
        known = permanova.orthonormal(means @ basis_of(others, rows))
        added = permanova.orthonormal(means @ column.basis(rows), beyond=known)
        count = _n_permutations(added)
        p_value = permanova.p_value_beyond(means @ self.space.scores[rows], known, added, self._rng(), count)
        return Effect(column.name, names, share, adjusted, p_value, 1 / (count + 1))

    def shares(self, column: Column, others: list[Column]) -> tuple[float, float]:
        """What the column adds to R², and to the adjusted R². The latter is NaN if the design leaves nothing over."""
        rows = column.rows
        known = basis_of(others, rows)
        added = permanova.orthonormal(column.design(rows), beyond=known)
        before = self.space.share(rows, known) if known.size else 0.0
        share = self.space.share(rows, added) if added.size else 0.0
        adjusted_before = permanova.adjusted(before, len(rows), known.shape[1])
        adjusted = permanova.adjusted(before + share, len(rows), known.shape[1] + added.shape[1])
        return share, adjusted - adjusted_before

    def _given_blocks(self, column: Column, units: Array) -> Array:
        """The user's groups, inside which the column is then permuted, unless it names the groups themselves."""
        is_tested_on_samples = len(np.unique(units)) == len(units)
        is_inside_groups = permanova.in_mixed_group(column.codes, self.independence.groups).any()
        return units if is_tested_on_samples and not is_inside_groups else self.independence.groups

    def _tested(self, column: Column) -> Array:
        return np.sort(self._order[np.isin(self._order, column.rows)][:MOST_TESTED])

    @cached_property
    def _order(self) -> Array:
        return self._rng().permutation(self.space.n_samples)

    def _rng(self) -> np.random.Generator:
        """Afresh for each test, so that no column's p-value depends on which other columns the table has."""
        return np.random.default_rng(self.seed)


def _n_permutations(design: Array) -> int:
    return int(np.clip(_VALUES_PERMUTED // max(design.size, 1), _FEWEST_PERMUTATIONS, permanova.N_PERMUTATIONS))


def _averaging(units: Array) -> Array:
    """Units x samples: the weights that give each unit's mean."""
    is_member = np.unique(units)[:, None] == units
    return is_member / is_member.sum(axis=1, keepdims=True)


def axis_shares(columns: list[Column], scores: Array) -> pd.DataFrame:
    """R² of each principal component with each column."""
    table = np.zeros((len(columns), scores.shape[1]))
    for place, column in enumerate(columns):
        centred = scores[column.rows] - scores[column.rows].mean(axis=0)
        explained = np.square(column.basis(column.rows).T @ centred).sum(axis=0)
        table[place] = explained / np.maximum(np.square(centred).sum(axis=0), np.finfo(float).tiny)
    axes = [f"PC{number}" for number in range(1, scores.shape[1] + 1)]
    return pd.DataFrame(table, pd.Index([column.name for column in columns], dtype=object, name="column"), axes)
