"""The terms of a model."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pymdr.core import Array
from pymdr.design.variables import Variable


@dataclass(frozen=True, eq=False)
class Term:
    """One variable, or the interaction of several."""

    variables: tuple[Variable, ...]

    @classmethod
    def of(cls, *variables: Variable) -> "Term":
        return cls(variables)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(variable.name for variable in self.variables)

    @property
    def name(self) -> str:
        return ":".join(self.names)

    @property
    def main_effects(self) -> list["Term"]:
        """Those of an interaction; a single variable has none."""
        return [Term.of(variable) for variable in self.variables] if len(self.variables) > 1 else []

    @cached_property
    def rows(self) -> Array:
        """The samples that have a value."""
        return np.flatnonzero(np.all([variable.is_known for variable in self.variables], axis=0))

    @cached_property
    def cells(self) -> Array:
        """A code for each combination of values."""
        return crossed(*(variable.codes for variable in self.variables))

    def columns(self, rows: Array) -> Array:
        """The term's design, which spans its main effects too. Missing values are a class, and so cost no sample."""
        columns = np.ones((len(rows), 1))
        for variable in self.variables:
            columns = (columns[:, :, None] * variable.columns(rows)[:, None, :]).reshape(len(rows), -1)
            columns = columns[:, columns.any(axis=0)]
        is_missing = ~np.isin(rows, self.rows)
        return np.column_stack([columns, is_missing]) if is_missing.any() else columns


def crossed(*partitions: Array) -> Array:
    """Codes from 0 for the combinations of codes that occur."""
    codes = np.zeros(len(partitions[0]), dtype=np.int64)
    for partition in partitions:
        codes = pd.factorize(codes * (partition.max(initial=0) + 2) + partition + 1, sort=True)[0]
    return codes


def design_matrix(terms: Iterable[Term], rows: Array) -> Array:
    return np.hstack([np.empty((len(rows), 0)), *(term.columns(rows) for term in terms)])


def distinct(terms: Iterable[Term]) -> list[Term]:
    by_names: dict[frozenset[str], Term] = {}
    for term in terms:
        by_names.setdefault(frozenset(term.names), term)
    return list(by_names.values())
