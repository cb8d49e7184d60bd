"""The columns of a sample table as categories or measurements, and those that can explain nothing."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pymdr.core import Array
from pymdr.scoring.labels import encode
from pymdr.scoring.permanova import indicators, orthonormal

LIBRARY_SIZE = "library size"
GENES_DETECTED = "genes detected"
CONSTANT, IDENTIFIER, TOO_EMPTY, TOO_MANY_LEVELS = "constant", "identifier", "too empty", "too many levels"

_WIDE_RANGE = {LIBRARY_SIZE: 2, GENES_DETECTED: 1.25}  # as a factor
_FEWEST_VALUES = 4
_MOST_NUMBERED_LEVELS = 12
_MOST_LEVELS = 300
_IDENTIFYING = 0.75  # levels over samples; beyond it, most samples have a level to themselves
_NAMES_A_THING = re.compile(
    r"(?i)(.*[\W_])?(ids?|no|nr|index|sample|patient|subject|donor|individual|mouse|animal|batch|plate|run|cluster)"
)


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    values: pd.Series  # categories or floats, as a reader should see them
    is_technical: bool = False  # measured by pymdr on the counts

    @property
    def is_categorical(self) -> bool:
        return isinstance(self.values.dtype, pd.CategoricalDtype)

    @cached_property
    def rows(self) -> Array:
        """The samples that have a value."""
        return np.flatnonzero(self.values.notna())

    @cached_property
    def codes(self) -> Array:
        """Equal values share a code; a missing one has −1."""
        return pd.factorize(self.values, sort=True)[0]

    @property
    def n_levels(self) -> int:
        return int(self.codes.max()) + 1

    @property
    def could_be_a_cause(self) -> bool:
        """Any change in many genes moves the depth a little, so depth counts as a cause only if it varies widely."""
        if not self.is_technical:
            return True
        low, high = self.values.quantile([0.05, 0.95])
        return bool(high >= _WIDE_RANGE[self.name] * low)

    def design(self, rows: Array) -> Array:
        """Without an intercept. Missing values get a level of their own, so that they cost no sample."""
        if self.is_categorical:
            return indicators(self.codes[rows])
        numbers = self.values.to_numpy(dtype=float)[rows]
        if self.is_technical:
            numbers = np.log1p(numbers)  # depth acts by its factor
        is_missing = np.isnan(numbers)
        if not is_missing.any():
            return numbers[:, None]
        return np.column_stack([np.where(is_missing, 0, numbers), is_missing])

    def basis(self, rows: Array) -> Array:
        return basis_of([self], rows)


def basis_of(columns: list[Column], rows: Array) -> Array:
    """An orthonormal basis of the columns' joint, centred design among `rows`."""
    return orthonormal(np.hstack([np.empty((len(rows), 0)), *(column.design(rows) for column in columns)]))


def read_columns(table: pd.DataFrame) -> tuple[list[Column], dict[str, str]]:
    """The usable columns, and why each of the others is left out."""
    columns, left_out = [], {}
    for name, values in table.reset_index(drop=True).items():
        column = Column(str(name), _categories_or_numbers(values, str(name)))
        why = _why_unusable(column)
        if why is None:
            columns.append(column)
        else:
            left_out[column.name] = why
    return columns, left_out


def _categories_or_numbers(values: pd.Series, name: str) -> pd.Series:
    values = values.infer_objects()
    if values.dtype.kind in "mM" and values.nunique() > _MOST_NUMBERED_LEVELS:
        return (values - values.min()).dt.total_seconds() / 86_400
    if values.dtype.kind in "iuf":
        numbers = pd.Series(values.to_numpy(dtype=float, na_value=np.nan)).replace([np.inf, -np.inf], np.nan)
        if _are_measurements(numbers.dropna(), name):
            return numbers
    elif values.dtype.kind in "OmM" and not isinstance(values.dtype, pd.CategoricalDtype):
        values = values.astype(object).where(values.notna()).map(str, na_action="ignore")
    return pd.Series(encode(values, len(values), name).as_categorical())


def _are_measurements(numbers: pd.Series, name: str) -> bool:
    """As against numbered things, such as batches 1 to 3, or thirty patients with two samples each."""
    counts = numbers.value_counts()
    if len(counts) <= 2:
        return False
    if (numbers % 1 != 0).any():
        return True
    if _NAMES_A_THING.fullmatch(name):
        return False
    is_balanced = counts.min() == counts.max() > 1
    return not is_balanced and (counts.min() == 1 or len(counts) > _MOST_NUMBERED_LEVELS)


def _why_unusable(column: Column) -> str | None:
    if column.n_levels < 2:
        return CONSTANT
    if len(column.rows) < _FEWEST_VALUES:
        return TOO_EMPTY
    if column.is_categorical and column.n_levels > _IDENTIFYING * len(column.rows):
        return IDENTIFIER
    if column.is_categorical and column.n_levels > _MOST_LEVELS:
        return TOO_MANY_LEVELS
    return None
