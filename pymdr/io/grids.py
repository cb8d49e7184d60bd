"""A text file, a worksheet, or a Parquet or Feather file, as numbered rows of cells."""

import csv
import datetime
import io
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice, takewhile
from pathlib import Path

import pyarrow as pa

from pymdr._support.memory import require_memory
from pymdr.errors import TooLargeError
from pymdr.io.cells import MISSING, DateCell, NumberCell, Row, is_number
from pymdr.io.text import TextFile, inspect_text, require_shape, require_size, require_text_cells

_SEPARATORS = ("\t", ";", "|", ",", " ")
_HEAD_ROWS = 300
_HEAD_CELLS = 60_000

_OLD_SIGNATURE = b"\xd0\xcf\x11\xe0"
_RECENT = (1990, 2060)
_MOST_ROWS = 2**20  # of a worksheet
_MOST_PACKING = 100  # real sheets unpack to 5 to 30 times their size
_HARMLESS_BYTES = 2 * 10**7

_ROWS_AT_ONCE = 300


Sheet = Callable[[], Generator[Row, None, None]]


@dataclass
class Grid:
    name: str = ""  # of a worksheet
    sheet: Sheet | None = None
    file: TextFile | None = None
    separator: str = ""
    has_quoting: bool = True  # if not, a quotation mark never hides a separator or the end of a line
    columns: pa.Table | None = None  # of a Parquet file, whose rows are a `sheet` too

    @property
    def n_rows(self) -> int:
        """Roughly. Of a worksheet that goes on below its head, a large number."""
        if self.columns is not None:
            return len(self.columns)
        is_whole = len(self.head) < _HEAD_ROWS and sum(len(cells) for _, cells in self.head) <= _HEAD_CELLS
        return len(self.head) if is_whole else 10**6 if self.file is None else self.file.n_lines

    @contextmanager
    def all_rows(self) -> Iterator[Iterator[Row]]:
        if self.sheet is not None:
            with closing(self.sheet()) as rows:
                yield rows
        else:
            assert self.file is not None
            with self.file.lines() as lines:
                yield split_lines(lines, self)

    @cached_property
    def head(self) -> list[Row]:
        """The first rows that are not empty: enough to see the layout."""
        head, n_cells = [], 0
        with self.all_rows() as rows:
            for row in islice(rows, _HEAD_ROWS):
                head.append(row)
                n_cells += len(row[1])
                require_text_cells(n_cells)
                if n_cells > _HEAD_CELLS and len(head) >= 20:
                    break
        return head


def text_grid(file: TextFile, separator: str, has_quoting: bool = True) -> Grid:
    return Grid(file=file, separator=separator, has_quoting=has_quoting)


def unquoted(cell: str) -> str:
    cell = cell.strip()
    return cell[1:-1].replace('""', '"').strip() if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def split_lines(lines: Iterable[str], grid: Grid, offset: int = 0) -> Iterator[Row]:
    """The rows that are not empty, with spaces around cells removed."""
    separator = grid.separator
    if not grid.has_quoting:
        rows = ([unquoted(cell) for cell in line.split(separator)] for line in lines)
        yield from ((number, cells) for number, cells in enumerate(rows, offset + 1) if any(cells))
        return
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
    if (columns := open_columnar(path)) is not None:
        grids = [Grid(sheet=partial(columnar_rows, columns), columns=columns)]
    elif (sheets := open_workbook(path)) is not None:
        grids = [Grid(name, sheet) for name, sheet in sheets.items()]
    else:
        file = inspect_text(path)
        with file.lines() as lines:
            start = "".join(islice(lines, 20))
        if "\0" in start:
            raise ValueError("It is no text in UTF-8, UTF-16 or Windows-1252, and no format that pymdr knows.")
        candidates = (text_grid(file, separator) for separator in _SEPARATORS)
        grids = [max(candidates, key=lambda grid: _tidiness(grid, of_numbers))]
    grids = [grid for grid in grids if grid.head]
    if not grids:
        raise ValueError("It is empty.")
    return grids


def rows_in_memory(grid: Grid, after: int) -> list[Row]:
    """All rows below row `after` but comments, for a table of annotation."""
    rows, n_cells = [], 0
    with grid.all_rows() as all_rows:
        for number, cells in all_rows:
            if number > after and (not cells[0].startswith("#") or any(cells[1:])):
                rows.append((number, cells))
                n_cells += len(cells)
                if len(rows) % 2000 == 0 and grid.file is not None:
                    require_text_cells(n_cells * (grid.file.n_lines - number) // len(rows))
    return rows


def columns_of(names: list[str], rows: list[Row]) -> list[tuple[str, list[str]]]:
    """The columns that have a name or content."""
    require_text_cells(len(names) * len(rows) // 5)
    for number, cells in rows:
        if any(cells[len(names) :]):
            raise ValueError(f"Row {number} has {len(trimmed(cells))} cells, but there are {len(names)} column names.")
    columns = [(name, [cells[c] if c < len(cells) else "" for _, cells in rows]) for c, name in enumerate(names)]
    return [(name, cells) for name, cells in columns if name or any(cells)]


def trimmed(cells: list[str]) -> list[str]:
    """Without the empty cells at the end, which spreadsheets add."""
    return cells[: max((place + 1 for place, cell in enumerate(cells) if cell), default=0)]


def _names_below_comments(head: list[Row]) -> int:
    """Where the header is, if rows with a # describe the columns above a plain row of names, as in cBioPortal's files.

    Otherwise 0: a row with a # may itself be the header.
    """
    comments = list(takewhile(lambda row: row[1][0].startswith("#"), head))
    if not comments or len(head) < len(comments) + 2:
        return 0
    names, *below = (cells for _, cells in head[len(comments) :])
    columns = [[cell for cell in column if cell not in MISSING] for column in zip(*below, strict=False)]
    if any(map(is_number, names)) or any(name in column for name, column in zip(names, columns, strict=False)):
        return 0
    stands_out = any(
        column and (all(map(is_number, column)) or len(set(column)) <= len(column) / 3) for column in columns
    )
    n_full = sum(len(trimmed(cells)) == len(trimmed(names)) for _, cells in comments)
    # Words above numbers may also be the second row of a header, but then they repeat themselves.
    return len(comments) if (n_full >= 3 or stands_out) and len(set(names)) == len(names) else 0


def split_header(grid: Grid) -> tuple[Row, list[Row]]:
    """The row of column names, past any title, and the rows of the head below it.

    R's write.table leaves out the first column's name; it is supplied as an empty one.
    """
    head = grid.head[_names_below_comments(grid.head) :]
    filled = [sum(map(bool, cells)) for _, cells in head]
    # A long preamble may outnumber the rows of a short table.
    usual = max(sorted(filled)[len(filled) * 3 // 4], min(filled[-2:]))
    for place, (number, cells) in enumerate(head[:-1]):
        below = [row for _, row in head[place + 1 :]]
        is_title = filled[place] < usual - 1 or (filled[place] == 1 < usual and cells[0] != "")
        is_outdone = (
            filled[place] < filled[place + 1] and not any(map(is_number, below[0])) and len(cells) != len(below[0]) - 1
        )
        if not is_title and not (is_outdone and cells[0]):
            is_short = grid.file is not None and all(len(row) == len(cells) + 1 for row in below[:-1] or below)
            lacks_first = is_short and any(row[-1] for row in below)
            return (number, ["", *cells] if lacks_first else cells), head[place + 1 :]
    raise ValueError("It has no row of column names with rows of values below.")


@contextmanager
def _parsing() -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions
            yield
    except (TooLargeError, MemoryError):
        raise
    except Exception as error:  # the libraries raise errors of every kind for a damaged file
        raise ValueError(f"It is no complete workbook ({error}).") from error


def open_workbook(path: Path) -> dict[str, Sheet] | None:
    """The sheets by name, or None for another kind of file. The content decides: many an .xls file is text."""
    with path.open("rb") as file:
        start = file.read(4)
    with _parsing():
        if start == _OLD_SIGNATURE:
            return _old_sheets(path)
        if start == b"PK\x03\x04":
            with zipfile.ZipFile(path) as archive:
                members = archive.infolist()
            if path.suffix.lower() in (".xlsx", ".xlsm") or any(part.filename.startswith("xl/") for part in members):
                return _sheets(path, members)
    return None


def _sheets(path: Path, members: list[zipfile.ZipInfo]) -> dict[str, Sheet]:
    import openpyxl  # here, for the start-up time

    if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in members):
        raise ValueError("its compression is not that of a workbook")
    n_bytes = sum(part.file_size for part in members)
    require_size(n_bytes)
    if n_bytes > max(_HARMLESS_BYTES, _MOST_PACKING * path.stat().st_size):
        raise TooLargeError(f"It unpacks to more than {_MOST_PACKING} times its size, the limit for a workbook.")
    require_memory(n_bytes / 2, "This workbook", "Save the sheet as CSV.")
    book = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # the size that a sheet claims is often wrong
    return {
        sheet.title: partial(_rows, partial(sheet.iter_rows, values_only=True), n_bytes, book.epoch)
        for sheet in book.worksheets
    }


def _old_sheets(path: Path) -> dict[str, Sheet]:
    import xlrd  # here, for the start-up time

    n_bytes = path.stat().st_size
    require_size(n_bytes)
    require_memory(n_bytes, "This workbook", "Save the sheet as CSV.")
    book = xlrd.open_workbook(file_contents=path.read_bytes(), logfile=io.StringIO(), ragged_rows=True, on_demand=True)

    def value_of(cell: xlrd.sheet.Cell) -> object:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    def values_of(name: str) -> Iterator[list[object]]:
        return ([value_of(cell) for cell in row] for row in book.sheet_by_name(name).get_rows())

    epoch = datetime.datetime(1904, 1, 1) if book.datemode else datetime.datetime(1899, 12, 30)
    return {name: partial(_rows, partial(values_of, name), n_bytes, epoch) for name in book.sheet_names()}


def _rows(
    values: Callable[[], Iterable[Iterable[object]]], n_bytes: int, epoch: datetime.datetime
) -> Generator[Row, None, None]:
    n_cells = 0
    with _parsing():
        for number, row in enumerate(values(), 1):
            cells = [_as_text(value, epoch) for value in row]
            n_cells += len(cells)
            # One cell in the last column makes a row of 16,384, which costs time although the file is tiny.
            if number > _MOST_ROWS or n_cells > 5 * 10**6 + n_bytes:
                raise TooLargeError(f"Its cells are scattered past the limit of a sheet, as in row {number:,}.")
            if number % 1000 == 0:
                require_shape(number, len(cells))
            if any(cells):
                yield number, cells


def _as_text(value: object, epoch: datetime.datetime) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime.date | datetime.time):
        from openpyxl.utils.datetime import to_excel  # here, for the start-up time

        # "1.5" that a spreadsheet took for a day gets this year. One long ago is a number with a date's format.
        cell = DateCell(value.isoformat().removesuffix("T00:00:00"))
        if isinstance(value, datetime.date) and not _RECENT[0] <= value.year <= _RECENT[1] and cell != "1900-02-28":
            cell.number = to_excel(value, epoch)
        return cell
    if isinstance(value, int | float) and not isinstance(value, bool):
        return NumberCell(repr(value).removesuffix(".0"))
    return str(value).strip()


def open_columnar(path: Path) -> pa.Table | None:
    """None for another kind of file. The index that pandas stored comes first, as in its CSV files."""
    with path.open("rb") as file:
        start = file.read(6)
    if not start.startswith((b"PAR1", b"ARROW1")):
        return None
    from pyarrow import feather, parquet  # here, for the start-up time

    try:
        if start.startswith(b"PAR1"):
            about = parquet.read_metadata(path)
            require_text_cells(about.num_rows * about.num_columns // 4)
        table = parquet.ParquetFile(path).read() if start.startswith(b"PAR1") else feather.read_table(path)
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"It is no complete Parquet or Feather file ({error}).") from error
    index = []
    for stored in (table.schema.pandas_metadata or {}).get("index_columns", ()):
        if isinstance(stored, str):
            index.append(stored)
        elif stored["name"] or (stored["start"], stored["step"]) != (0, 1):  # a range, stored as its ends
            numbers = range(stored["start"], stored["stop"], stored["step"])
            if len(numbers) == len(table):
                index.append(str(stored["name"] or "__index_level_0__"))
                table = table.add_column(0, index[-1], pa.array(numbers))
    order = sorted(range(table.num_columns), key=lambda place: table.field(place).name not in index)
    names = ["" if name.startswith("__index_level_") else name for name in table.select(order).column_names]
    return table.select(order).rename_columns(names)


def as_strings(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_nested(column.type):
        return pa.chunked_array([["" if cell is None else str(cell) for cell in column.to_pylist()]], pa.string())
    return column.cast(pa.string()).fill_null("")


def columnar_rows(table: pa.Table) -> Generator[Row, None, None]:
    yield 1, table.column_names
    kinds = [
        NumberCell if pa.types.is_floating(kind) or pa.types.is_integer(kind) else str for kind in table.schema.types
    ]
    for start in range(0, len(table), _ROWS_AT_ONCE):
        columns = [as_strings(column).to_pylist() for column in table.slice(start, _ROWS_AT_ONCE).columns]
        for number, cells in enumerate(zip(*columns, strict=True), start + 2):
            yield number, [kind(cell.strip()) for kind, cell in zip(kinds, cells, strict=True)]
