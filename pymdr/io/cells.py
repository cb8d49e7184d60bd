"""What a cell means: missing, a number, or text."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from unicodedata import normalize

import numpy as np
import pandas as pd

from pymdr._support.wording import spelling
from pymdr.core import Array
from pymdr.files import without_guard

MISSING = frozenset(["", "NA", "na", "N/A", "n/a", "NaN", "nan", "NAN", "null", "NULL", "Null", "#N/A", "<NA>"])
_MISSING_TEXT = MISSING - {"null", "Null", "NULL", "na", "NAN"}  # among words these may be meant: a null genotype
_MISSING_TEXT |= {"[Not Available]", "[Not Applicable]", "[Not Evaluated]", "[Unknown]", "'--"}  # cBioPortal, GDC
_NOT_MEASURED = re.compile(
    r"[-–?.]+|n[./]?[adfq]\.?|fail(ed)?|missing|lost|undetermined|filtered|b[dq]l|b?l?lo[dq]|[<>#].*", re.IGNORECASE
)
_PERHAPS_MISSING = re.compile(r"(?i)none|nil|void|invalid|error|miss|un(known|detected)|oor\b.*|(not?|below)[ _].*")
_LIKE_A_NUMBER = re.compile(r"[-+−]?(?:[\d.,][\d.,' \xa0\u202f]*(?:[eE][-+−]?\d+)?|[iI]nf(?:inity)?)")


Row = tuple[int, list[str]]  # its number from 1, as an editor or a spreadsheet shows it, and its cells


class NumberCell(str):
    """A cell that a workbook stores as a number, so that its notation is in no doubt."""


class DateCell(str):
    """A cell that a workbook shows as a date, with the number that it stores if that can be no real date."""

    number: float | None = None


def is_number(cell: str) -> bool:
    """In any of the usual notations."""
    return _LIKE_A_NUMBER.fullmatch(cell) is not None and cell.strip("-+.,") != ""


def is_word(cell: str) -> bool:
    """Text that says more than that a measurement is missing."""
    return cell not in MISSING and not is_number(cell) and _NOT_MEASURED.fullmatch(cell) is None


def may_mean_missing(cell: str) -> bool:
    return not is_word(cell) or _PERHAPS_MISSING.fullmatch(cell) is not None


def _is_grouped(cell: str, mark: str) -> bool:
    return re.fullmatch(rf"[-+−]?[1-9]\d{{0,2}}(?:{re.escape(mark)}\d{{3}})+", cell) is not None


@dataclass(frozen=True)
class Notation:
    decimal: str = "."
    allows_grouping: bool = False  # by the other mark, as in 1,234.5
    missing: frozenset[str] = MISSING

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        marks = "' \xa0\u202f"
        if self.allows_grouping:
            marks += ",.".replace(self.decimal, "")
        whole, point = rf"(?:[1-9]\d{{0,2}}(?:[{marks}]\d{{3}})+|\d+)", re.escape(self.decimal)
        return re.compile(rf"[-+−]?(?:(?:{whole}(?:{point}\d*)?|{point}\d+)(?:[eE][-+−]?\d+)?|[iI]nf(?:inity)?)")

    @cached_property
    def _to_python(self) -> dict[int, str | None]:
        return str.maketrans({**dict.fromkeys("' \xa0\u202f,."), self.decimal: ".", "−": "-"})

    def parse(self, cell: str) -> float:
        if cell in self.missing:
            return np.nan
        if isinstance(cell, NumberCell):
            return float(cell)
        if isinstance(cell, DateCell) and cell.number is not None:
            return cell.number
        if self._pattern.fullmatch(cell) is None:
            raise ValueError(cell)
        return float(cell.translate(self._to_python))

    @cached_property
    def missing_numbers(self) -> list[float]:
        """Such as -999, which also stands for -999.0."""
        return [float(cell) for cell in self.missing if re.fullmatch(r"(?ai)[-+]?(\d+\.?\d*(e[-+]?\d+)?|inf)", cell)]


def find_notation(cells: Iterable[str], separator: str) -> Notation:
    """Decide between a decimal point and a decimal comma, or say that the cells do not."""
    numbers = [cell for cell in cells if is_number(cell) and not isinstance(cell, NumberCell)]
    if both := next((cell for cell in numbers if "." in cell and "," in cell), None):
        return Notation(max(".,", key=both.rfind), True)
    marked = {mark: [cell for cell in numbers if mark in cell] for mark in ".,"}
    mark = max(",." if separator == ";" else ".,", key=lambda mark: len(marked[mark]))
    if not marked[mark] or not all(_is_grouped(cell, mark) for cell in marked[mark]):
        return Notation(mark)
    if any(cell.count(mark) > 1 for cell in marked[mark]):
        return Notation(",.".replace(mark, ""), True)
    # 1,234 may be a decimal or a thousand. Grouped counts would leave some values, all below 1000, unmarked.
    plain = [cell for cell in numbers if cell.isdecimal()]
    is_ambiguous = mark == "," if separator == "," else any(map(int, plain))
    if is_ambiguous and not any(len(cell) > 3 for cell in plain):
        raise ValueError(
            f"{marked[mark][0]!r} may have a decimal mark or a thousands separator. "
            f"Say which mark is the decimal one with {spelling().option('decimal')}."
        )
    return Notation(mark)


def annotation_column(cells: Iterable[str | None], as_category: bool = False) -> Array | pd.Categorical:
    """Numbers if all cells are, else text. Codes such as 007 stay text."""
    values = [
        None if cell is None or cell.strip() in _MISSING_TEXT else normalize("NFC", without_guard(cell.strip()))
        for cell in cells
    ]
    present = {cell for cell in values if cell and cell not in MISSING}
    if all(is_number(cell) and not re.match(r"0\d|-?\d{16}", cell) for cell in present):
        with suppress(ValueError):  # such as dates, or an ambiguous 1,200
            notation = find_notation(present, ",")
            numbers = np.array([notation.parse(cell or "") for cell in values])
            if len(np.unique(numbers[~np.isnan(numbers)])) == len(present):  # 1.1 and 1.10 are codes
                is_whole = all(re.fullmatch(r"-?\d+", cell or "") for cell in values)
                return numbers.astype(np.int64) if is_whole else numbers
    return pd.Categorical(values) if as_category or None in values else np.array(values, dtype=object)


def annotation_table(
    columns: Iterable[tuple[str, Iterable[str | None]]], names: list[str], as_category: bool = False
) -> pd.DataFrame:
    table: dict[str, Array | pd.Categorical] = {}
    for place, (name, cells) in enumerate(columns, 1):
        key = str(name) or f"column_{place}"
        while key in table:
            key += f"_{place}"
        table[key] = annotation_column(cells, as_category)
    return pd.DataFrame(table, pd.RangeIndex(len(names))).set_axis(pd.Index(list(map(str, names)), dtype=object))
