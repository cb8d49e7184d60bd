"""What a sample column is. One rule decides, from its values and its declared type, never from its name."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pymdr.core import Array
from pymdr.design.roles import Role
from pymdr.scoring.labels import Labels, encode

_RECURRING = 0.6  # distinct values over samples; pairs, one of which has lost a sample, stay below it
_IDENTIFYING = 0.75  # likewise; beyond it, most samples have a value to themselves
_FEW = 12  # values
_MOST_NUMBERED = 50
_MOST_LEVELS = 300
_FEWEST_VALUES = 4
_MOSTLY = 0.8
_LIKE_A_DATE = re.compile(r"\d{1,4}[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ]\d{1,4}")
_REPLICATE_NUMBER = re.compile(r"(?i)(?:[\W_]+(?:(?:bio\w*[\W_]?)?rep\w*?|r)?|(?<=[^\W\d]))[\W_]*\d+$")
_DATE_FORMATS = (
    "ISO8601",
    "%Y/%m/%d",
    *(f"%{a}{mark}%{b}{mark}%{year}" for a, b in ("dm", "md") for mark in "/-." for year in "Yy"),
    *(f"%d{mark}%{month}{mark}%{year}" for mark in "- " for month in "bB" for year in "Yy"),
)


class Unusable(StrEnum):
    """Why a column is left out."""

    CONSTANT = "constant"
    IDENTIFIER = "identifier"
    TOO_EMPTY = "too empty"
    TOO_MANY_LEVELS = "too many levels"
    AMBIGUOUS_DATES = "ambiguous dates"  # day and month could be either way round
    DERIVED = "derived"  # from the values, by pymdr or by a normalisation
    BOOKKEEPING = "bookkeeping"
    IGNORED = "ignored"  # on the caller's word


@dataclass(frozen=True, eq=False)
class Variable:
    name: str
    values: pd.Series  # categories or floats, as a reader should see them; dates are days since the first
    is_date: bool = False
    is_written_as_numbers: bool = False  # so that R would take these classes for a measurement
    is_technical: bool = False  # measured by pymdr on the libraries
    merged: tuple[tuple[str, ...], ...] = ()  # spellings that were taken as one class
    role: Role = Role.COVARIATE
    is_ordered: bool = False  # its classes were given as an ordered factor, or their order in a formula
    is_from_titles: bool = False  # its values ended in replicate numbers, which were cut off
    call: str = ""  # of a formula, such as "log10(dose)", that made it from the `column`
    column: str = ""
    curve: Array | None = None  # the columns of a spline or a polynomial, which take the place of a straight line

    @property
    def is_batch(self) -> bool:
        return self.role == Role.BATCH

    @property
    def origin(self) -> str:
        """The sample column that it comes from."""
        return self.column or self.name

    @property
    def has_classes(self) -> bool:
        return isinstance(self.values.dtype, pd.CategoricalDtype)

    @cached_property
    def is_known(self) -> Array:
        return self.values.notna().to_numpy()

    @cached_property
    def codes(self) -> Array:
        """Equal values share a code; a missing one has −1."""
        return pd.factorize(self.values, sort=True)[0]

    @property
    def n_levels(self) -> int:
        return int(self.codes.max(initial=-1)) + 1

    @property
    def levels(self) -> list[str]:
        return [str(level) for level in self.values.cat.categories] if self.has_classes else []

    def level_named(self, name: str) -> str | None:
        """Case, stray spaces and a number's decimals are forgiven where that leaves no doubt."""
        if name in self.levels:
            return name
        plain = re.sub(r"(?<=\d)\.0+$", "", name.strip().casefold())
        alike = [level for level in self.levels if level.strip().casefold() == plain]
        return alike[0] if len(alike) == 1 else None

    @cached_property
    def numbers(self) -> Array:
        """What a straight line is fitted to. The depth of a library acts by its factor."""
        numbers = self.values.to_numpy(dtype=float)
        return np.log1p(numbers) if self.is_technical and np.nanmax(numbers) > _MOST_LEVELS else numbers

    def columns(self, rows: Array) -> Array:
        """An indicator for each class, or the measurement. A missing value is 0."""
        if self.has_classes:
            return (self.codes[rows, None] == np.arange(self.n_levels)).astype(float)
        return np.nan_to_num(self.numbers[rows, None] if self.curve is None else self.curve[rows])

    @property
    def description(self) -> str:
        if self.has_classes:
            return f"{self.n_levels} classes"
        return "dates" if self.is_date else "a measurement"

    @property
    def sizes(self) -> Array:
        """The number of samples with each value."""
        return np.bincount(self.codes[self.is_known], minlength=self.n_levels)

    def as_labels(self) -> Labels:
        return Labels(self.name, self.levels, self.codes.astype(np.int64))

    @property
    def why_unusable(self) -> Unusable | None:
        if self.n_levels < 2:
            return Unusable.CONSTANT
        if self.is_known.sum() < _FEWEST_VALUES:
            return Unusable.TOO_EMPTY
        if self.has_classes and self.n_levels > _IDENTIFYING * self.is_known.sum():
            return Unusable.AMBIGUOUS_DATES if self.is_date else Unusable.IDENTIFIER
        if self.has_classes and self.n_levels > _MOST_LEVELS:
            return Unusable.TOO_MANY_LEVELS
        return None


def read_variable(values: pd.Series, name: str | None = None, as_classes: bool | None = None) -> Variable:
    """The column as classes or as a measurement. `as_classes` overrules the rule.

    Examples
    --------
    >>> read_variable(pd.Series([0.5, 0.5, 2, 2, 8, 8]), "dose").has_classes
    True
    >>> read_variable(pd.Series(["31", "45", "unknown", "52", "60", "28"]), "age").values.count().item()
    5
    """
    name = str(values.name) if name is None else name
    values = values.reset_index(drop=True).infer_objects()
    is_date = values.dtype.kind == "M" or _holds_dates(values)
    numbers = _days(values) if is_date else _numbers(values, insist=as_classes is False)
    if numbers is not None and not (_are_classes(numbers.dropna()) if as_classes is None else as_classes):
        return Variable(name, numbers, is_date)
    is_numeric = values.dtype.kind in "iuf"
    if is_numeric:
        values = numbers
    elif values.dtype.kind in "OmM" and not isinstance(values.dtype, pd.CategoricalDtype):
        values = values.astype(object).where(values.notna()).map(str, na_action="ignore")
    classes = encode(values, len(values), name)
    is_ordered = isinstance(values.dtype, pd.CategoricalDtype) and bool(values.dtype.ordered)
    categories = pd.Series(classes.as_categorical())
    return Variable(name, categories, is_date, is_numeric, merged=classes.merged, is_ordered=is_ordered)


def classes_in_titles(titles: Variable) -> Variable | None:
    """The classes that are left of "ctl_rep1", "ctl_rep2" and so on without the numbers, if each has replicates.

    Examples
    --------
    >>> classes_in_titles(read_variable(pd.Series(["ctl_rep1", "ctl_rep2", "KO 1", "KO 2"]), "title")).levels
    ['KO', 'ctl']
    """
    stems = titles.values.astype(object).map(lambda title: _REPLICATE_NUMBER.sub("", title), na_action="ignore")
    classes = read_variable(stems, titles.name, as_classes=True)
    if titles.is_date or classes.why_unusable or classes.sizes.min() < 2:
        return None
    return replace(classes, is_from_titles=True)


def is_measurement(values: ArrayLike, most_classes: float = np.inf) -> bool:
    """Whether these are numbers that measure, such as ages, and do not number classes."""
    series = pd.Series(values).infer_objects()
    if series.dtype.kind not in "iuf":
        return False
    numbers = _finite(series).dropna()
    return numbers.nunique() > most_classes or not _are_classes(numbers)


def class_labels(values: ArrayLike, n_samples: int, name: str = "labels", as_classes: bool | None = None) -> Labels:
    """Like `encode`, for values that must define at least two classes."""
    labels = encode(values, n_samples, name)
    if is_measurement(values) if as_classes is None else not as_classes:
        raise ValueError(
            f"{name!r} looks continuous ({len(labels.classes)} different numbers), and classes are needed. "
            "Cut it into groups first."
        )
    if len(labels.classes) < 2:
        found = f"only one class, {labels.classes[0]!r}" if labels.classes else "only missing values"
        raise ValueError(f"{name!r} has {found}; at least two classes are needed.")
    return labels


def _are_classes(numbers: pd.Series) -> bool:
    """A few values that recur; or many that recur equally often or count from 1, as those of patients or litters do."""
    counts = numbers.value_counts()
    n_values, share = len(counts), len(counts) / max(len(numbers), 1)
    if n_values <= 2:
        return True
    is_whole = bool((counts.index.to_numpy() % 1 == 0).all())
    counts_from_one = is_whole and numbers.min() in (0, 1) and n_values >= _MOSTLY * numbers.max()
    if counts_from_one and n_values <= _MOST_NUMBERED and share <= _IDENTIFYING:
        return True
    is_even = (counts == counts.mode().max()).mean() >= _MOSTLY
    are_few = n_values <= _FEW and (n_values <= 4 or (counts == 1).sum() < 2)  # rounded readings recur by chance
    return bool(share <= _RECURRING and (are_few or (is_even and is_whole)))


def _finite(values: pd.Series) -> pd.Series:
    return pd.Series(values.to_numpy(dtype=float, na_value=np.nan)).replace([np.inf, -np.inf], np.nan)


def _numbers(values: pd.Series, insist: bool) -> pd.Series | None:
    """Text counts as numbers if it has fractions, or a word such as "unknown" among them. Other digits are names."""
    if values.dtype.kind == "m":
        return values.dt.total_seconds()
    if values.dtype.kind in "iuf":
        return _finite(values)
    if values.dtype.kind == "b":
        return None
    codes, texts = pd.factorize(values)
    parsed = pd.to_numeric(pd.Series(np.asarray(texts, dtype=object)).astype(str), errors="coerce").to_numpy(float)
    numbers = pd.Series(np.append(np.where(np.isfinite(parsed), parsed, np.nan), np.nan)[codes])
    is_number = np.isfinite(parsed)
    if not is_number.any() or is_number.mean() < _MOSTLY:
        return None
    return numbers if insist or not is_number.all() or (parsed % 1 != 0).any() else None


def _holds_dates(values: pd.Series) -> bool:
    if values.dtype.kind != "O":
        return False
    first = values.dropna().head(50).astype(str)
    return len(first) > 0 and bool(first.str.match(_LIKE_A_DATE).mean() >= _MOSTLY)


def _days(values: pd.Series) -> pd.Series | None:
    """None if the text can be read as other dates too, or as none."""
    if values.dtype.kind != "M":
        texts = values.astype(object).where(values.notna()).map(str, na_action="ignore")
        readings = [pd.to_datetime(texts, format=form, errors="coerce", utc=True) for form in _DATE_FORMATS]
        values = max(readings, key=pd.Series.count)
        rivals = [dates for dates in readings if dates.count() == values.count() and not dates.equals(values)]
        if rivals or values.count() < _MOSTLY * texts.count():
            return None
    return (values - values.min()).dt.total_seconds() / 86_400
