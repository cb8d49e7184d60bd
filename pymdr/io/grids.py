"""A text file or a worksheet as numbered rows of cells."""

import csv
import datetime
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from pymdr.errors import PymdrWarning
from pymdr.io.cells import is_number
from pymdr.io.limits import require_shape, require_size
from pymdr.io.text import TextFile, inspect_text

if TYPE_CHECKING:
    from openpyxl import Workbook
    from openpyxl.worksheet._read_only import ReadOnlyWorksheet

Row = tuple[int, list[str]]  # its number from 1, as an editor or a spreadsheet shows it, and its cells

_SEPARATORS = ("\t", ";", "|", ",", " ")
_HEAD_ROWS = 300
_HEAD_CELLS = 60_000


@dataclass
class Grid:
    all_rows: Callable[[], AbstractContextManager[Iterator[Row]]]
    name: str = ""  # of a worksheet
    file: TextFile | None = None
    separator: str = ""

    @cached_property
    def head(self) -> list[Row]:
        """The first rows that are not empty: enough to see the layout."""
        with self.all_rows() as rows:
            return _first_rows(rows)


def _first_rows(rows: Iterator[Row]) -> list[Row]:
    head, n_cells = [], 0
    for row in islice(rows, _HEAD_ROWS):
        head.append(row)
        if (n_cells := n_cells + len(row[1])) > _HEAD_CELLS and len(head) >= 20:
            break
    return head


def split_lines(lines: Iterable[str], separator: str, offset: int = 0) -> Iterator[Row]:
    """The rows that are not empty, with spaces around cells removed."""
    stripped = (line.strip(" \n") for line in lines) if separator == " " else lines
    reader, first = csv.reader(stripped, delimiter=separator, skipinitialspace=True), 1
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                if reader.line_num > first and any(cell.count(separator) > len(cells) for cell in cells):
                    raise csv.Error("a quotation mark is never closed")
                yield offset + first, cells
            first = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"Row {offset + first} cannot be split into cells: {error}.") from error


@contextmanager
def _text_rows(file: TextFile, separator: str) -> Iterator[Iterator[Row]]:
    with file.lines() as lines:
        yield split_lines(lines, separator)


def text_grid(file: TextFile, separator: str) -> Grid:
    return Grid(partial(_text_rows, file, separator), "", file, separator)


def _tidiness(grid: Grid, of_numbers: bool) -> tuple[bool, int, int]:
    """Whether this separator gives numbers, in how many rows of equal length, and how many numbers."""
    try:
        widths = Counter(len(cells) for _, cells in grid.head if len(cells) > 1)
    except ValueError:
        return False, _HEAD_ROWS * of_numbers, 0  # its error is worth more than a reading without numbers
    width, n_rows = widths.most_common(1)[0] if widths else (0, 0)
    regular = [cells for _, cells in grid.head if len(cells) == width][-10:]
    n_numbers = sum(is_number(cell) for cells in regular for cell in cells) if of_numbers else 0
    return n_numbers > 0, n_rows, n_numbers


def open_grids(path: Path, of_numbers: bool) -> list[Grid]:
    """The worksheets of a workbook that are not empty, or a text file under the separator that fits it best."""
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise ValueError(f"Workbooks are read only as .xlsx, not {path.suffix}. Save it as .xlsx or CSV.")
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        with _workbook(path) as book:
            sheets = [sheet.title for sheet in book.worksheets]
        grids = [Grid(partial(_sheet_rows, path, name), name) for name in sheets]
    else:
        file = inspect_text(path)
        grids = [max((text_grid(file, separator) for separator in _SEPARATORS), key=lambda g: _tidiness(g, of_numbers))]
    if not (grids := [grid for grid in grids if grid.head]):
        raise ValueError("It is empty.")
    return grids


@contextmanager
def _workbook(path: Path) -> Iterator["Workbook"]:
    import openpyxl  # here, for the start-up time

    try:
        with zipfile.ZipFile(path) as archive:
            require_size(sum(member.file_size for member in archive.infolist()))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions
            with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
                yield book
    except (zipfile.BadZipFile, KeyError, SyntaxError) as error:
        raise ValueError(f"It is no complete xlsx workbook ({error}).") from error


@contextmanager
def _sheet_rows(path: Path, name: str) -> Iterator[Iterator[Row]]:
    def rows(sheet: "ReadOnlyWorksheet") -> Iterator[Row]:
        sheet.reset_dimensions()  # the size that a sheet claims is often wrong
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            if number % 1000 == 0:
                require_shape(number, len(values))
            if any(cells := [_as_text(value) for value in values]):
                yield number, cells

    with _workbook(path) as book:
        yield rows(book[name])


def _as_text(value: object) -> str:
    if isinstance(value, datetime.date):
        return value.isoformat().removesuffix("T00:00:00")
    return "" if value is None else repr(value).removesuffix(".0") if isinstance(value, float) else str(value).strip()


def trimmed(cells: list[str]) -> list[str]:
    """Without the empty cells at the end, which spreadsheets add."""
    return cells[: max((place + 1 for place, cell in enumerate(cells) if cell), default=0)]


def split_header(grid: Grid) -> tuple[Row, list[Row]]:
    """The row of column names, past any title, and the rows of the head below it.

    R's write.table leaves out the first column's name; it is supplied as an empty one.
    """
    filled = [sum(map(bool, cells)) for _, cells in grid.head]
    usual = sorted(filled)[len(filled) * 3 // 4]
    for place, (number, cells) in enumerate(grid.head[:-1]):
        below = [row for _, row in grid.head[place + 1 :]]
        is_title = filled[place] < usual - 1 or (filled[place] == 1 < usual and cells[0] != "")
        is_outdone = (
            filled[place] < filled[place + 1] and not any(map(is_number, below[0])) and len(cells) != len(below[0]) - 1
        )
        if not is_title and not (is_outdone and cells[0]):
            is_short = grid.file is not None and all(len(row) == len(cells) + 1 for row in below[:-1] or below)
            return (number, [""] * (is_short and any(row[-1] for row in below)) + cells), grid.head[place + 1 :]
    raise ValueError("It has no row of column names with rows of values below.")


def warn_of_dates(names: list[str]) -> None:
    if dates := [name for name in names if re.fullmatch(r"\d{4}-\d\d-\d\d|\d\d?-[A-Z][a-z]{2}", name)]:
        warnings.warn(
            f"{len(dates)} gene names look like dates, such as {dates[0]!r}. A spreadsheet may have rewritten them.",
            PymdrWarning,
            stacklevel=2,
        )
