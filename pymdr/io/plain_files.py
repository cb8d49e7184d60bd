"""Telling the formats of text files and workbooks apart, by their content."""

import re
from dataclasses import dataclass
from pathlib import Path

from anndata import AnnData

from pymdr._support.wording import spelling
from pymdr.io import geo
from pymdr.io.cells import MISSING, Row, is_number
from pymdr.io.genepattern import GCT_STARTS, is_gct, read_cls, read_gct, read_res, tab_separated
from pymdr.io.grids import Grid, open_grids, split_header
from pymdr.io.messages import some, the_option
from pymdr.io.options import ReadOptions, require_only
from pymdr.io.sample_tables import SampleSheet
from pymdr.io.sparse_files import read_matrix_market
from pymdr.io.tables.column_families import matches
from pymdr.io.tables.column_names import describes_genes, is_quantity, is_test_result, squashed
from pymdr.io.tables.long import read_if_long
from pymdr.io.tables.rows import Layout, fixed_notation, read_head
from pymdr.io.tables.wide import check_table, read_wide_table
from pymdr.io.text import first_line, inspect_text
from pymdr.store.columns import find_name

# By their first line: the formats that pymdr does not read, with the way out.
_UNREAD = {
    r"(?i)<(!doctype|html|\?xml|table)": (
        "a web page or XML, and no table. Download the data again, or save them as CSV"
    ),
    r"(!Checksum|\^HEADER)": "SomaLogic's ADAT file. Read it with SomaDataIO's read_adat() in R, and save that table",
    r"#METABOLOMICS WORKBENCH": (
        "an mwTab file. Turn it into a table with the Python package mwtab, or download the study's table"
    ),
    r"<Header>": "NanoString's RCC file of one sample. Join all into a table, with nSolver or R's NanoStringNCTools",
    r"MTD\t": "an mzTab file. Turn it into a table with pyteomics or R's MSnbase",
}

STRANDS = ("unstranded", "forward", "reverse")
_GDC_STRANDS = {"stranded_first": "forward", "stranded_second": "reverse"}
# Counts first, since only they show how precise each value is.
_PREFERRED = ("numreads|(est|expected|raw|read)?counts?", "tpm", "[fr]pkm", "value")
_TRANSCRIPT_COLUMNS = ("name", "targetid", "transcriptid")


def require_known_format(path: Path, subject: str = "It") -> None:
    for pattern, what in _UNREAD.items():
        if re.match(pattern, first_line(path)):
            raise ValueError(f"{subject} is {what}.")


def has_suffix(path: Path, suffix: str) -> bool:
    return suffix in (part.lower() for part in path.suffixes[-2:])


def read_plain_file(path: Path, options: ReadOptions, table: SampleSheet | None) -> AnnData:
    if has_suffix(path, ".cls"):
        return read_cls(inspect_text(path))
    start = first_line(path)
    require_known_format(path)
    if start.startswith("%%MatrixMarket"):
        require_only(options, "samples_in")
        return read_matrix_market(path, options.samples_in == "rows")
    require_only(options, "samples_in", "sheet", "annotations", "columns", "decimal", "na_values")
    if start.startswith(geo.SERIES_STARTS + geo.SOFT_STARTS):
        _require_no_layout(options)
        reader = geo.read_series_matrix if start.startswith(geo.SERIES_STARTS) else geo.read_soft
        adata = reader(inspect_text(path), options)
    else:
        is_genepattern = start.startswith(GCT_STARTS) or has_suffix(path, ".res")
        grid = tab_separated(inspect_text(path)) if is_genepattern else None
        grid = grid or _expression_sheet(open_grids(path, of_numbers=True), options.sheet)
        adata = _read_grid(grid, path, options, table)
    check_table(adata)
    return adata


def _read_grid(grid: Grid, path: Path, options: ReadOptions, table: SampleSheet | None) -> AnnData:
    if is_gct(grid) or has_suffix(path, ".res"):
        _require_no_layout(options)
        return read_gct(grid, options) if is_gct(grid) else read_res(grid, options)
    head = read_head(grid, MISSING | options.missing_words)
    if options.samples_in is None and (adata := read_if_long(grid, head, options, table)) is not None:
        return adata
    if not options.columns and options.samples_in is None and is_one_sample(grid):
        raise ValueError(
            "It holds one sample, as a counter or quantifier writes it. Give the folder that holds all samples' files, "
            "or a list of them."
        )
    return read_wide_table(grid, head, options, table)


def _require_no_layout(options: ReadOptions) -> None:
    if options.samples_in == "rows" or options.annotations or options.columns:
        named = ", ".join(map(spelling().option, ("samples_in", "annotations", "columns")))
        raise ValueError(f"Its format fixes the layout, so these do not apply: {named}.")


def _expression_sheet(grids: list[Grid], sheet: str | None) -> Grid:
    sheets = {grid.name: grid for grid in grids}
    if sheet is not None:
        return sheets[find_name(sheet, filter(None, sheets), "sheet")]
    candidates = grids if len(grids) == 1 else [grid for grid in grids if _holds_a_matrix(grid)]
    if len(candidates) != 1:
        raise ValueError(f"It has the sheets {some(sheets, 20)}. Name one with {the_option('sheet')}.")
    return candidates[0]


def _holds_a_matrix(grid: Grid) -> bool:
    return any(sum(map(is_number, cells)) >= 3 for _, cells in grid.head)


def read_sample_file(path: Path) -> AnnData | list[SampleSheet]:
    """The labels of a CLS file, or the tables that might annotate the samples: each reading of each sheet."""
    if has_suffix(path, ".cls"):
        return read_cls(inspect_text(path))
    if first_line(path).startswith(geo.SERIES_STARTS):
        return [SampleSheet.from_frame(geo.series_annotation(inspect_text(path)))]
    tables, problems = [], []
    for grid in open_grids(path, of_numbers=False):
        try:
            tables += SampleSheet.readings_of(grid)
        except ValueError as error:
            problems.append(error)
    if not tables:
        raise problems[0]
    return tables


@dataclass(frozen=True)
class SampleFile:
    names: list[str]  # of the columns; supplied, where the tool writes none
    rows: list[Row]  # the first ones
    measured: list[int]  # the columns of numbers that are no annotation
    has_header: bool

    @property
    def has_strands(self) -> bool:
        return set(STRANDS) <= set(self.names)

    @property
    def length_column(self) -> int | None:
        """That of the effective lengths, which differ between samples that use other isoforms."""
        found = [c for c, name in enumerate(self.names) if re.fullmatch("eff(ective)?length", squashed(name))]
        return next(iter(found), None)

    @property
    def is_of_transcripts(self) -> bool:
        return self.has_header and squashed(self.names[0]) in _TRANSCRIPT_COLUMNS


def look_at(grid: Grid) -> SampleFile:
    rows = [row for row in grid.head if not row[1][0].startswith("#")] or grid.head
    first = rows[0][1]
    is_like_the_rest = len(first) > 1 and all(len(c) == len(first) and is_number(c[-1]) for _, c in rows[:3])
    has_header = not is_like_the_rest or not first[0] or describes_genes(first[0])
    if has_header:
        (_, names), rows = split_header(grid)
        names = [_GDC_STRANDS.get(name, name) for name in names]
    elif first[0] == "N_unmapped" and len(first) == 4:
        names = ["gene", *STRANDS]
    else:
        names = ["gene", *(f"column_{place}" for place in range(2, len(first))), "count"]
    last = rows[-5:]
    numeric = [c for c in range(1, len(names)) if any(c < len(cells) and is_number(cells[c]) for _, cells in last)]
    measured = [c for c in numeric if not describes_genes(names[c]) and not is_test_result(names[c])]
    return SampleFile(names, rows, measured, has_header)


def is_one_sample(grid: Grid) -> bool:
    """Whether its columns are quantities, and none is a sample."""
    if len(grid.head) < 2 or len(grid.head[-1][1]) > 20:
        return False
    file = look_at(grid)
    names = [file.names[column] for column in file.measured]
    # RSEM adds IsoPct, and Cufflinks bounds such as FPKM_conf_lo.
    others = [name for name in names if not is_quantity(name) and not re.search("isopct|conf(lo|hi)", squashed(name))]
    are_quantities = not others and 0 < len(names) == len(set(names))
    return file.has_strands or are_quantities


def layout_of(grid: Grid, file: SampleFile, options: ReadOptions) -> Layout:
    """One column of values, or STAR's three. The columns of text annotate."""
    values = _value_columns(file, options)
    text = [c for c in range(len(file.names)) if c == 0 or not is_number((file.rows[-1][1] + [""] * c)[c])]
    text = [column for column in text if column not in file.measured and column not in values]
    others = frozenset(range(len(file.names))) - {*values, *text}
    return Layout(
        file.names, file.rows[0][0], values, text, fixed_notation(file.rows, values, grid, options), 0, others
    )


def _value_columns(file: SampleFile, options: ReadOptions) -> list[int]:
    names = {column: file.names[column] for column in file.measured}
    if options.columns:
        found = [c for c, name in names.items() if any(matches(pattern, name) for pattern in options.columns)]
    elif file.has_strands:
        return [file.names.index(strand) for strand in STRANDS]
    elif not file.has_header:
        found = list(names)
    else:
        preferred = [c for known in _PREFERRED for c, name in names.items() if re.fullmatch(known, squashed(name))]
        found = preferred[:1] or list(names)
    if not names:
        raise ValueError("It has no column of numbers.")
    if len(found) != 1:
        raise ValueError(
            f"Each file should give one sample, and it has the columns {some(names.values())}. "
            f"Choose one with {the_option('columns')}."
        )
    return found
