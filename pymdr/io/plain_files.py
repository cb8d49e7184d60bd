"""Telling the formats of text files and workbooks apart, by their content."""

from pathlib import Path

import pandas as pd
from anndata import AnnData

from pymdr._support.spelling import spelling
from pymdr.io.cells import is_number
from pymdr.io.genepattern import read_cls, read_gct, read_res
from pymdr.io.geo import read_series_matrix, read_soft, series_annotation
from pymdr.io.grids import Grid, open_grids, text_grid
from pymdr.io.sample_tables import SampleTable
from pymdr.io.tables import Options, plan_table, read_table
from pymdr.io.text import inspect_text
from pymdr.store.columns import find_name


def _has_suffix(path: Path, suffix: str) -> bool:
    return suffix in (part.lower() for part in path.suffixes[-2:])


def _as_geo(grid: Grid, *starts: str) -> Grid | None:
    """GEO's files are separated by tabs, whatever their long preambles suggest."""
    if grid.file is None:
        return None
    with grid.file.lines() as lines:
        first = next((line for line in lines if line.strip()), "")
    return text_grid(grid.file, "\t") if first.lstrip('"').startswith(starts) else None


def read_plain_file(path: Path, sheet: str | None, options: Options) -> AnnData:
    if _has_suffix(path, ".cls"):
        return AnnData(obs=read_cls(inspect_text(path)))
    grid = _expression_sheet(open_grids(path, of_numbers=True), sheet)
    readers = [
        (read_series_matrix, _as_geo(grid, "!Series_", "!Sample_", "!series_")),
        (read_soft, _as_geo(grid, "^DATA")),
        (read_gct, grid if grid.head[0][1][0] in ("#1.2", "#1.3") else None),
        (read_res, grid if _has_suffix(path, ".res") else None),
    ]
    for reader, fitting in readers:
        if fitting is not None:
            if options.samples_in == "rows" or options.annotations:
                named = " and ".join(map(spelling().option, ("samples_in", "annotations")))
                raise ValueError(f"Its format fixes the layout, so {named} do not apply.")
            return reader(fitting, options)
    return read_table(grid, *plan_table(grid, options))


def _expression_sheet(grids: list[Grid], sheet: str | None) -> Grid:
    sheets = {grid.name: grid for grid in grids}
    if sheet is not None:
        return sheets[find_name(sheet, filter(None, sheets), "sheet")]
    candidates = grids if len(grids) == 1 else [grid for grid in grids if _holds_a_matrix(grid)]
    if len(candidates) != 1:
        raise ValueError(
            f"It has the sheets {', '.join(map(repr, sheets))}. Name one with {spelling().option('sheet')}."
        )
    return candidates[0]


def _holds_a_matrix(grid: Grid) -> bool:
    return any(sum(map(is_number, cells)) >= 3 for _, cells in grid.head)


def read_sample_file(path: Path) -> pd.DataFrame | list[SampleTable]:
    """The labels of a CLS file, or the tables that might annotate the samples: one for each sheet."""
    if _has_suffix(path, ".cls"):
        return read_cls(inspect_text(path))
    grids = open_grids(path, of_numbers=False)
    if geo := _as_geo(grids[0], "!Series_", "!Sample_"):
        return [SampleTable.from_frame(series_annotation(geo))]
    tables, problems = [], []
    for grid in grids:
        try:
            tables.append(SampleTable.from_grid(grid))
        except ValueError as error:
            problems.append(error)
    if not tables:
        raise problems[0]
    return tables
