"""The rows of a table below its header, as a matrix and its text columns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow
from pyarrow import csv

from pymdr.core import Array
from pymdr.io.cells import MISSING, Notation, is_number
from pymdr.io.grids import Grid, Row, split_lines
from pymdr.io.limits import require_shape

_BLOCK_CELLS = 10**6

Block = tuple[Array, list[list[str]]]


@dataclass(frozen=True)
class Layout:
    names: list[str]  # of all columns
    first_row: int
    value_columns: list[int]
    text_columns: list[int]
    notation: Notation
    end_marker: str = ""  # the line that must close the table


def read_body(grid: Grid, layout: Layout) -> Block:
    """The values, as rows by `value_columns`, and the cells of each of `text_columns`."""
    if grid.file is None:
        with grid.all_rows() as rows:
            return _parse_rows((row for row in rows if row[0] >= layout.first_row), layout, is_sheet=True)
    require_shape(grid.file.n_lines, len(layout.value_columns))
    values, n_rows = np.empty((grid.file.n_lines, len(layout.value_columns))), 0
    texts: list[list[str]] = [[] for _ in layout.text_columns]
    with grid.file.lines() as lines:
        for offset, block in _blocks(lines, layout):
            numbers, cells = _parse_quickly(block, grid.separator, layout) or _parse_rows(
                split_lines(block, grid.separator, offset), layout
            )
            values[n_rows : n_rows + len(numbers)] = numbers
            n_rows += len(numbers)
            for column, more in zip(texts, cells, strict=True):
                column += more
    return values[:n_rows], texts


def _blocks(lines: Iterator[str], layout: Layout) -> Iterator[tuple[int, list[str]]]:
    offset, size = layout.first_row - 1, max(_BLOCK_CELLS // len(layout.names), 20)
    lines = islice(lines, offset, None)
    while block := list(islice(lines, size)):
        if sum(line.count('"') for line in block if '"' in line) % 2:  # a quoted cell goes on in the next line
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


def _parse_quickly(lines: list[str], separator: str, layout: Layout) -> Block | None:
    """Arrow's parser, for a block that is regular. Any other is left to `_parse_rows`, which can say what is wrong."""
    keys = [str(column) for column in range(len(layout.names))]
    types = dict.fromkeys(keys, pyarrow.string()) | {keys[column]: pyarrow.float64() for column in layout.value_columns}
    text = "".join(lines).encode()
    try:
        table = csv.read_csv(
            pyarrow.py_buffer(text),
            csv.ReadOptions(column_names=keys, use_threads=False, block_size=len(text) + 1),
            csv.ParseOptions(delimiter=separator),
            csv.ConvertOptions(column_types=types, null_values=list(MISSING), decimal_point=layout.notation.decimal),
            memory_pool=pyarrow.system_memory_pool(),
        )
    except pyarrow.ArrowInvalid:
        return None
    values = np.array([table.column(column).to_numpy() for column in layout.value_columns]).T
    cells = [[cell.strip() for cell in table.column(column).to_pylist()] for column in layout.text_columns]
    unnamed = set(range(len(keys))) - {*layout.value_columns, *layout.text_columns}
    has_strays = any(any(table.column(column).to_pylist()) for column in unnamed)
    has_quotes = any('"' in cell for column in cells for cell in column)
    if len(values) != len(lines) or np.isnan(values).all(axis=1).any() or has_strays or has_quotes:
        return None
    return values, cells


def _parse_rows(rows: Iterable[Row], layout: Layout, is_sheet: bool = False) -> Block:
    used = {*layout.value_columns, *layout.text_columns}
    width, values, texts = max(used) + 1, [], []
    for number, cells in rows:
        if cells[0].startswith("#") and not any(map(is_number, cells[1:])):
            continue
        if len(cells) < width and not is_sheet:
            raise ValueError(
                f"Row {number} ({cells[0][:40]!r}) has {len(cells)} cells, not {width}. Is the file truncated?"
            )
        cells += [""] * (width - len(cells))
        if strays := [column for column, cell in enumerate(cells) if cell and column not in used]:
            raise ValueError(
                f"Row {number} holds {cells[strays[0]][:40]!r} in column {strays[0] + 1}, which has no name."
            )
        numbers = np.empty(len(layout.value_columns))
        for place, column in enumerate(layout.value_columns):
            try:
                numbers[place] = layout.notation.parse(cells[column])
            except ValueError:
                row_name = f" ({cells[layout.text_columns[0]]!r})" if layout.text_columns else ""
                advice = (
                    f"The other values have the decimal mark {layout.notation.decimal!r}."
                    if is_number(cells[column])
                    else "Correct it, or write NA."
                )
                raise ValueError(
                    f"Row {number}{row_name}, column {layout.names[column]!r} holds {cells[column][:40]!r}, "
                    f"which is no number. {advice}"
                ) from None
        values.append(numbers)
        texts.append([cells[column] for column in layout.text_columns])
    columns = [[row[place] for row in texts] for place in range(len(layout.text_columns))]
    return np.reshape(values, (len(values), len(layout.value_columns))), columns
