"""Expression tables: which columns annotate, which way round the samples lie, and the AnnData that results."""

import re
import warnings
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.spelling import spelling
from pymdr.core import Array
from pymdr.errors import PymdrWarning
from pymdr.io.cells import MISSING, Notation, annotation_table, find_notation, is_number
from pymdr.io.grids import Grid, Row, split_header, warn_of_dates
from pymdr.io.sample_tables import SampleTable
from pymdr.io.table_rows import Layout, read_body
from pymdr.store.columns import find_name
from pymdr.store.inputs import repeated_names_allowed

# Columns that annotate even if they hold numbers, or nothing.
_OF_GENES = re.compile(
    r"(gene|probe|probeset|transcript|feature|entrez|entrezgene|ncbi|tax|hgnc|ensembl|ensemblgene)?"
    r"(id|idref|name|symbol|length|type|biotype)|gene|probe|entrez|description|identifier|effectivelength|width|"
    r"chr|chrom|chromosome(name)?|(gene|transcript|tx)?(start|end|stop)(position|bp)?|strand|position|gc|gccontent|"
    r"gweight|entrezgene"
)
_OF_SAMPLES = re.compile(r"(sample|patient|subject)?(id|name)?|class|label|group|batch|age|sex|stage|grade|status|time")
_NOT_MEASURED = re.compile(r"[-–?]+|n\.?d\.?|fail(ed)?|missing|lost|undetermined|[<#].*", re.IGNORECASE)
_TOTALS = re.compile(r"(grand )?(totals?|sum|mean|median|average|sd|std|stdev):?", re.IGNORECASE)


@dataclass(frozen=True)
class Options:
    samples_in: str | None = None  # "columns" or "rows"
    decimal: str | None = None
    annotations: tuple[str, ...] = ()
    sample_table: SampleTable | None = None


def notation_of(rows: list[Row], columns: list[int], grid: Grid, options: Options) -> Notation:
    if options.decimal is not None:
        return Notation(options.decimal, allows_grouping=True)
    return find_notation((cells[c] for _, cells in rows for c in columns if c < len(cells)), grid.separator)


def plan_table(grid: Grid, options: Options) -> tuple[Layout, bool]:
    """The layout of a plain table, and whether its samples are in rows."""
    (number, names), rows = split_header(grid)
    rows = [row for row in rows if not row[1][0].startswith("#") or any(map(is_number, row[1]))] or rows
    width = max(len(names), Counter(len(cells) for _, cells in rows).most_common(1)[0][0])
    names = names + [""] * (width - len(names))
    head = {c: [cells[c] for _, cells in rows if c < len(cells) and cells[c] not in MISSING] for c in range(width)}
    columns = [c for c in range(width) if names[c] or head[c]]

    table, by_rows = options.sample_table, options.samples_in == "rows"
    if table is not None and options.samples_in is None:
        by_rows = table.prefers_rows(names, head[columns[0]])
    known = _OF_SAMPLES if by_rows else _OF_GENES
    given = {names.index(find_name(name, filter(None, names), "column")) for name in options.annotations}

    def is_named(c: int) -> bool:
        return c in given or known.fullmatch(re.sub(r"[\W_]", "", names[c]).lower()) is not None

    def annotates(c: int) -> bool:
        numbers = [cell for cell in head[c] if is_number(cell)]
        is_failed_sample = all(is_number(cell) or _NOT_MEASURED.fullmatch(cell) for cell in head[c])
        is_text = len(numbers) < 0.2 * len(head[c]) and all(map(str.isdecimal, numbers))
        return is_named(c) or (is_text and not is_failed_sample)

    # The first column identifies the rows, unless it plainly holds measurements.
    first = head[columns[0]]
    is_measured = all(map(is_number, first)) and (
        not all(map(str.isdecimal, first)) or len(set(first)) < 0.8 * len(first)
    )
    is_sample = table is not None and not by_rows and table.count_matches([names[columns[0]]]) > 0
    has_ids = not names[columns[0]] or is_named(columns[0]) or not (is_measured or is_sample)
    values = [c for c in columns[has_ids:] if c not in given]
    while values and annotates(values[0]):
        values.pop(0)
    while values and names[values[-1]] and annotates(values[-1]):
        values.pop()
    if not values:
        raise ValueError("It has no column of numbers.")
    is_surely_header = has_ids and (not names[columns[0]] or is_named(columns[0]))
    is_confirmed = options.samples_in is not None or (table is not None and table.count_matches(names) > 1)
    _require_names(names, values, number, is_surely_header or is_confirmed)
    if inner := [c for c in values if head[c] and annotates(c)]:
        row, cells = next(row for row in rows if inner[0] < len(row[1]) and row[1][inner[0]] == head[inner[0]][0])
        raise ValueError(
            f"Row {row}, column {names[inner[0]]!r} holds {cells[inner[0]]!r}, between columns of numbers. If it and "
            f"the columns before it annotate, name them with {spelling().option('annotations')}."
        )
    text = sorted(set(columns) - set(values))
    return Layout(names, rows[0][0], values, text, notation_of(rows, values, grid, options)), by_rows


def _require_names(names: list[str], values: list[int], number: int, is_surely_header: bool) -> None:
    given = [names[column] for column in values]
    if "" in given:
        raise ValueError(f"Column {values[given.index('')] + 1} holds values, but has no name in row {number}.")
    are_numbered = given == [str(place + 1) for place in range(len(given))]
    if not is_surely_header and not are_numbered and all(is_number(name) or name in MISSING for name in given):
        raise ValueError(
            f"Row {number} holds numbers where the names of the samples should be. Add a row of names or, "
            f"if these are the names, confirm the layout with {spelling().option('samples_in')}."
        )


def read_table(grid: Grid, layout: Layout, by_rows: bool = False, identifiers: int = 0) -> AnnData:
    """The table as an AnnData. `identifiers` is the place, among the text columns, of the rows' names."""
    values, cells = read_body(grid, layout)
    columns = [(layout.names[column], text) for column, text in zip(layout.text_columns, cells, strict=True)]
    if columns and layout.text_columns[identifiers] < layout.value_columns[0]:
        row_names = columns.pop(identifiers)[1]
    else:
        row_names = [str(row) for row in range(1, len(values) + 1)]
    of_rows = annotation_table(columns, row_names, as_category=by_rows)
    of_columns = pd.DataFrame(index=pd.Index([layout.names[column] for column in layout.value_columns], dtype=object))
    return _assemble(values, of_rows, of_columns) if by_rows else _assemble(values.T, of_columns, of_rows)


def _assemble(X: Array, obs: pd.DataFrame, var: pd.DataFrame) -> AnnData:
    if X.size == 0:
        raise ValueError("Its table is empty.")
    for names in (obs.index, var.index):
        if _TOTALS.fullmatch(names[-1]):
            raise ValueError(f"{names[-1]!r} looks like a summary of the other rows or columns. Remove or rename it.")
    if "__no_feature" in var.index:
        warnings.warn(
            "HTSeq's summary rows, such as __no_feature, count as genes. Remove them.", PymdrWarning, stacklevel=2
        )
    warn_of_dates(var.index.tolist())
    if len(repeated := np.unique(obs.index[obs.index.duplicated()])):
        warnings.warn(f"Several samples are named {repeated[0]!r}; all are kept.", PymdrWarning, stacklevel=2)
    with repeated_names_allowed():
        return AnnData(X, obs, var)
