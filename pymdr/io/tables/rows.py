"""The rows of a table: its header, and below that a matrix with its text columns."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice, takewhile

import numpy as np
import pyarrow
from pyarrow import csv

from pymdr._support.wording import spelling
from pymdr.core import Array
from pymdr.design.roles import heads_sample_names
from pymdr.io.cells import MISSING, DateCell, Notation, Row, find_notation, is_number, is_word, may_mean_missing
from pymdr.io.grids import Grid, as_strings, split_header, split_lines, unquoted
from pymdr.io.messages import the_option
from pymdr.io.options import ReadOptions
from pymdr.io.tables.column_names import describes_genes, describes_samples, squashed
from pymdr.io.text import TextFile, require_shape, require_text_cells

_COUNTER_NAMES = ("", "x", "x1", "unnamed0", "no", "nr", "index", "row", "rownumber")

_BLOCK_CELLS = 10**6
_BLOCK_BYTES = 2**25
_CELLS_TO_JUDGE = 60_000


@dataclass(frozen=True)
class Head:
    """The first rows of a table, split into header and values."""

    number: int  # of the row of names
    names: list[str]
    further: list[list[str]]  # the header's other rows, which describe the columns
    rows: list[Row]
    cells: dict[int, list[str]]  # of each column that has a name or content, without the missing ones
    n_rows: int  # of the whole table, roughly
    margin: int  # the columns before this one annotate, as rows above the header show; else 0

    def is_text(self, column: int) -> bool:
        cells = self.cells[column]
        first = next((cell for cell in cells if is_word(cell)), None) if not all(map(is_number, cells[:10])) else None
        if first is None:
            return False
        if re.fullmatch(r"\d+(;\d+)+", first):  # one number for each exon, or for each protein of a group
            return True
        numbers = [cell for cell in cells if is_number(cell)]
        return len(numbers) < 0.2 * len(cells) and all(map(str.isdecimal, numbers))

    def can_name(self, column: int) -> bool:
        return self.is_text(column) or re.search("(id|entrez|probe|sample)$", squashed(self.names[column])) is not None

    def naming_column(self, candidates: list[int]) -> int:
        """The first column that names the rows: no row numbers, and no category."""
        first = candidates[0]
        is_counter = _numbers_the_rows(self.names[first], self.cells[first]) and not describes_genes(self.names[first])
        if is_counter or len(set(self.cells[first])) <= len(self.rows) / 3:
            others = [c for c in candidates[1:] if self.can_name(c) and len(set(self.cells[c])) > len(self.rows) / 2]
            return next(iter(others), first)
        return first


def _repeat(cells: Sequence[str]) -> bool:
    return len(set(cells)) <= len(cells) / 2


def _header_rows(rows: list[Row], numeric: list[int], missing: frozenset[str]) -> list[list[str]]:
    """The rows below the names that hold words where the later rows hold numbers."""
    later = {cells[c] for _, cells in rows[len(rows) // 2 :] for c in numeric[:50]}

    def is_wordy(cells: list[str]) -> bool:
        found = [cells[c] for c in numeric if is_word(cells[c]) and cells[c] not in missing and cells[c] not in later]
        return len(found) > len(numeric) / 2

    return list(takewhile(lambda cells: is_wordy(cells) or describes_samples(cells[0]), (c for _, c in rows[:-1])))


def _filled_rightwards(cells: list[str]) -> list[str]:
    filled = cells[:1]
    for cell in cells[1:]:
        filled.append(cell or filled[-1])
    return filled


def read_head(grid: Grid, missing: frozenset[str]) -> Head:
    (number, names), rows = split_header(grid)
    rows = [row for row in rows if not row[1][0].startswith("#") or any(map(is_number, row[1]))] or rows
    width = max(len(names), Counter(len(cells) for _, cells in rows).most_common(1)[0][0])

    def padded(cells: list[str]) -> list[str]:
        return cells + [""] * (width - len(cells))

    names, rows = padded(names), [(place, padded(cells)) for place, cells in rows]
    last_rows = rows[len(rows) // 2 :][-5:]
    numeric = [c for c in range(1, width) if any(is_number(cells[c]) for _, cells in last_rows)]
    further = _header_rows(rows, numeric, missing)
    rows = rows[len(further) :]
    above = [padded(cells) for place, cells in grid.head if place < number]
    # Rows that describe the columns start with their own name, right before the first of them.
    starts = {next(place for place, cell in enumerate(cells) if cell) for cells in above if sum(map(bool, cells)) > 2}
    margin = min(starts) + 1 if len(starts) == 1 and min(starts) > 0 and min(starts) not in numeric else 0
    numeric = [column for column in numeric if column >= margin]
    if margin:
        naming = [cells for cells in (names, *above) if len({cells[c] for c in numeric}) == len(numeric)]
        if naming and _repeat([names[c] for c in numeric]):
            names, further = names[:margin] + naming[0][margin:width], [[""] * margin + names[margin:], *further]
    elif above and _repeat([names[c] for c in numeric]) and sum(bool(above[-1][c]) for c in numeric) > 1:
        # Merged cells above the names: each stands for the empty ones to its right.
        names, further = _filled_rightwards(above.pop()[:width]), [names, *further]
    if further and numeric and not margin and len({names[c] for c in numeric}) < len(numeric):
        names, further = _joined_header(names, further, numeric)
    further += [cells for cells in above if sum(bool(cells[c]) for c in numeric) > max(len(numeric) / 2, 1)]
    cells = {c: [row[c] for _, row in rows if row[c] not in missing] for c in range(width)}
    cells = {c: found for c, found in cells.items() if names[c] or found}
    return _with_names_first(
        Head(number, names, further, rows, cells, grid.n_rows - len(grid.head) + len(rows), margin)
    )


def _with_names_first(head: Head) -> Head:
    """Where the values come first and the samples' names last, the columns are taken as if the names led."""
    columns = list(head.cells)
    trailing = list(takewhile(head.is_text, reversed(columns)))
    naming = [c for c in trailing if heads_sample_names(head.names[c])]
    if not naming or not head.names[columns[0]] or head.can_name(columns[0]):
        return head
    return replace(head, cells={c: head.cells[c] for c in (*naming, *trailing, *columns)})


def _joined_header(names: list[str], further: list[list[str]], numeric: list[int]) -> tuple[list[str], list[list[str]]]:
    """The first row repeats itself, so the second one, or the two together, name the columns."""
    second = further[0][: len(names)]
    if describes_samples(second[0]) and _repeat([second[c] for c in numeric]):
        return names, further
    if len({second[c] for c in numeric}) == len(numeric):
        return second, [names, *further[1:]]
    if len({(names[c], second[c]) for c in numeric}) < len(numeric):
        return names, further
    uses = Counter(names)
    return [f"{a} {b}".strip() if uses[a] > 1 else b or a for a, b in zip(names, second, strict=True)], further[1:]


def _numbers_the_rows(name: str, cells: list[str]) -> bool:
    if not cells or not all(cell.isdecimal() and len(cell) < 10 for cell in cells) or len(set(cells)) < len(cells):
        return False
    is_consecutive = any(cells == [str(start + row) for row in range(len(cells))] for start in (0, 1))
    # R keeps the old row numbers of a table that was filtered. Entrez identifiers, which reach millions, are none.
    return is_consecutive or (squashed(name) in _COUNTER_NAMES and max(map(int, cells)) <= 10 * len(cells))


@dataclass(frozen=True)
class Layout:
    names: list[str]  # of all columns
    first_row: int
    value_columns: list[int]
    text_columns: list[int]
    notation: Notation
    identifiers: int | None = 0  # the text column that names the rows
    left_out: frozenset[int] = frozenset()
    end_marker: str = ""  # the line that must close the table
    null_annotations: tuple[str, ...] = ()  # the format's own words for a missing cell of text
    names_annotation: Callable[[str], bool] | None = None  # whether a row of words with this name describes the columns
    is_trimmed: bool = False  # its writer leaves out the empty cells at the end of a row


@dataclass(frozen=True)
class Body:
    values: Array  # rows by `value_columns`
    texts: list[list[str]]  # the cells of each of `text_columns`
    class_rows: list[list[str]] = field(default_factory=list)


def notation_of(rows: list[Row], columns: list[int], grid: Grid, options: ReadOptions) -> Notation:
    """That of a table in no particular format."""
    missing = MISSING | options.missing_words
    if options.decimal is not None:
        return Notation(options.decimal, True, missing)
    cells = (cells[c] for _, cells in rows for c in columns if c < len(cells) and cells[c] not in missing)
    return replace(find_notation(islice(cells, _CELLS_TO_JUDGE), grid.separator), missing=missing)


def fixed_notation(rows: list[Row], columns: list[int], grid: Grid, options: ReadOptions) -> Notation:
    """That of a format with a decimal point. A comma shows that a spreadsheet has saved the file again."""
    if options.decimal is None and not any("," in cells[c] for _, cells in rows for c in columns if c < len(cells)):
        return Notation(missing=MISSING | options.missing_words)
    return notation_of(rows, columns, grid, options)


def read_body(grid: Grid, layout: Layout) -> Body:
    if grid.columns is not None and all(_is_numeric(grid.columns[c].type) for c in layout.value_columns):
        values = np.array(
            [grid.columns[c].cast(pyarrow.float64(), safe=False).to_numpy() for c in layout.value_columns]
        ).T
        body = Body(values, [as_strings(grid.columns[c]).to_pylist() for c in layout.text_columns])
    elif grid.file is None:
        with grid.all_rows() as rows:
            body = _parse_rows((row for row in rows if row[0] >= layout.first_row), layout, is_sheet=True)
    else:
        body = _read_lines(grid, grid.file, layout)
    for number in layout.notation.missing_numbers:
        body.values[body.values == number] = np.nan
    return body


def _is_numeric(kind: pyarrow.DataType) -> bool:
    return bool(pyarrow.types.is_floating(kind) or pyarrow.types.is_integer(kind))


def read_columns(grid: Grid, layout: Layout) -> tuple[Array, list[pyarrow.ChunkedArray]]:
    """The one column of values, and the columns of text, without a Python object for each cell."""
    table, (value,) = grid.columns, layout.value_columns
    if grid.file is not None and not layout.notation.missing_numbers:
        require_text_cells(grid.file.n_bytes // 40)
        with grid.file.content() as stream, suppress(pyarrow.ArrowInvalid, UnicodeError):
            table = _parsed(stream, grid, layout, skip_rows=layout.first_row - 1, encoding=grid.file.arrow_encoding)
    if table is not None and _is_numeric(table[value].type):
        return table[value].cast(pyarrow.float64(), safe=False).to_numpy(), [
            as_strings(table[c]) for c in layout.text_columns
        ]
    body = read_body(grid, layout)
    return body.values[:, 0], [pyarrow.chunked_array([cells], pyarrow.string()) for cells in body.texts]


def _parsed(source: object, grid: Grid, layout: Layout, **reading: object) -> pyarrow.Table:
    keys, notation = [str(column) for column in range(len(layout.names))], layout.notation
    types = dict.fromkeys(keys, pyarrow.string()) | {keys[column]: pyarrow.float64() for column in layout.value_columns}
    return csv.read_csv(
        source,
        csv.ReadOptions(column_names=keys, **reading),
        csv.ParseOptions(delimiter=grid.separator, quote_char='"' if grid.has_quoting else False),
        csv.ConvertOptions(column_types=types, null_values=list(notation.missing), decimal_point=notation.decimal),
        memory_pool=pyarrow.system_memory_pool(),
    )


def _read_lines(grid: Grid, file: TextFile, layout: Layout) -> Body:
    require_shape(file.n_lines, len(layout.value_columns))
    require_text_cells(file.n_lines * len(layout.text_columns))
    body, n_rows = Body(np.empty((file.n_lines, len(layout.value_columns))), [[] for _ in layout.text_columns]), 0
    size = max(min(_BLOCK_CELLS // len(layout.names), _BLOCK_BYTES * file.n_lines // file.n_bytes), 20)
    with file.lines() as lines:
        for offset, block in _blocks(lines, layout, size, grid.has_quoting):
            if block and not block[-1].endswith("\n"):
                _require_whole(block[-1], offset + len(block), grid, layout)
            part = _parse_quickly(block, grid, layout) or _parse_rows(split_lines(block, grid, offset), layout)
            body.values[n_rows : n_rows + len(part.values)] = part.values
            n_rows += len(part.values)
            body.class_rows.extend(part.class_rows)
            for column, more in zip(body.texts, part.texts, strict=True):
                column += more
    return replace(body, values=body.values[:n_rows])


def _require_whole(last_line: str, number: int, grid: Grid, layout: Layout) -> None:
    """A last row that lacks both its end and some values was cut off."""
    for _, cells in split_lines([last_line], grid, number - 1):
        if len(cells) <= max(layout.value_columns) and not cells[0].startswith("#") and not layout.is_trimmed:
            raise ValueError(f"It is truncated: it ends inside row {number} ({cells[0][:40]!r}).")


def _blocks(lines: Iterator[str], layout: Layout, size: int, has_quoting: bool) -> Iterator[tuple[int, list[str]]]:
    offset = layout.first_row - 1
    lines = islice(lines, offset, None)
    while block := list(islice(lines, size)):
        n_quotes = sum(line.count('"') for line in block if '"' in line)
        if has_quoting and n_quotes % 2:  # a quoted cell goes on in the next line
            for line in islice(lines, size):
                block.append(line)
                if line.count('"') % 2:
                    break
        ends = (place for place, line in enumerate(block) if line[:40].lstrip('"').startswith(layout.end_marker))
        end = next(ends, None) if layout.end_marker else None
        yield offset, block[:end]
        if end is not None:
            return
        offset += len(block)
    if layout.end_marker:
        raise ValueError(f"It is truncated: the line {layout.end_marker} is missing.")


def _parse_quickly(lines: list[str], grid: Grid, layout: Layout) -> Body | None:
    """Arrow's parser, for a block that is regular. Any other is left to `_parse_rows`, which can say what is wrong."""
    if layout.is_trimmed:
        n_separators, separator = len(layout.names) - 1, grid.separator
        lines = [line.rstrip("\r\n") + separator * (n_separators - line.count(separator)) + "\n" for line in lines]
    text = "".join(lines).encode()
    try:
        table = _parsed(pyarrow.py_buffer(text), grid, layout, use_threads=False, block_size=len(text) + 1)
    except pyarrow.ArrowInvalid:
        return None
    values = np.array([table.column(column).to_numpy() for column in layout.value_columns]).T
    clean = str.strip if grid.has_quoting else unquoted
    cells = [list(map(clean, table.column(column).to_pylist())) for column in layout.text_columns]
    unnamed = set(range(len(layout.names))) - {*layout.value_columns, *layout.text_columns, *layout.left_out}
    has_strays = any(any(table.column(column).to_pylist()) for column in unnamed)
    has_quotes = grid.has_quoting and any('"' in "".join(column) for column in cells)
    # A row without values is a gene that was never measured, unless it is empty or a comment.
    without_values = np.flatnonzero(np.isnan(values).all(axis=1))
    has_no_gene = any(not cells or cells[0][row][:1] in ("", "#") for row in without_values)
    return None if len(values) != len(lines) or has_no_gene or has_strays or has_quotes else Body(values, cells)


def _parse_rows(rows: Iterable[Row], layout: Layout, is_sheet: bool = False) -> Body:
    used = {*layout.value_columns, *layout.text_columns, *layout.left_out}
    width, values, texts, class_rows = max(used) + 1, [], [], []
    for number, cells in rows:
        if cells[0].startswith("#") and not any(map(is_number, cells[1:])):
            continue
        if len(cells) <= max(layout.value_columns) and not (is_sheet or layout.is_trimmed):
            raise ValueError(f"Row {number} ({cells[0][:40]!r}) has {len(cells)} cells, not {width}.")
        cells += [""] * (width - len(cells))
        if strays := [column for column, cell in enumerate(cells) if cell and column not in used]:
            raise ValueError(
                f"Row {number} holds {cells[strays[0]][:40]!r} in column {strays[0] + 1}, which has no name."
            )
        try:
            values.append(np.array([layout.notation.parse(cells[column]) for column in layout.value_columns]))
            texts.append([cells[column] for column in layout.text_columns])
        except ValueError as error:
            if not _is_class_row(cells, layout):
                raise ValueError(_no_number(number, cells, str(error), layout)) from None
            class_rows.append(cells)
    columns = [[row[place] for row in texts] for place in range(len(layout.text_columns))]
    return Body(np.reshape(values, (len(values), len(layout.value_columns))), columns, class_rows)


def _is_class_row(cells: list[str], layout: Layout) -> bool:
    if layout.names_annotation is None or layout.identifiers is None or cells[: len(layout.names)] == layout.names:
        return False
    if not layout.names_annotation(cells[layout.identifiers]):
        return False
    return sum(is_word(cells[column]) for column in layout.value_columns) > len(layout.value_columns) / 2


def _no_number(number: int, cells: list[str], cell: str, layout: Layout) -> str:
    column = next(column for column in layout.value_columns if cells[column] == cell)
    cell = cells[column]
    row_name = "" if layout.identifiers is None else f" ({cells[layout.identifiers][:40]!r})"
    if is_number(cell):
        advice = f"The other values have the decimal mark {layout.notation.decimal!r}."
    elif isinstance(cell, DateCell):
        advice = "The spreadsheet may have turned a number into a date."
    elif may_mean_missing(cell):
        advice = f"If it stands for a missing value, give {spelling().setting('na_values', cell[:40])}."
    else:
        advice = f"Mend that cell or, if the column holds no measurements, name it with {the_option('annotations')}."
    return f"Row {number}{row_name}, column {layout.names[column]!r} holds {cell[:40]!r}, which is no number. {advice}"
