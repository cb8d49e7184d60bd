"""GEO's formats: the series matrix, the SOFT file of a DataSet (GDS), and a platform's annotation."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from itertools import islice

import pandas as pd
from anndata import AnnData

from pymdr._support.memory import require_memory
from pymdr._support.wording import spelling
from pymdr.io.cells import Row, annotation_table
from pymdr.io.grids import Grid, split_lines, text_grid, trimmed, unquoted
from pymdr.io.options import ReadOptions
from pymdr.io.tables.rows import Layout, fixed_notation
from pymdr.io.tables.wide import read_table
from pymdr.io.text import TextFile, decoded

SERIES_STARTS = ("!Series_", "!Sample_", "!series_")
SOFT_STARTS = ("^DATA", "^SERIES", "^SAMPLE", "^PLATFORM", "^Annotation")
_ALWAYS_KEPT = ("title", "source_name_ch1", "platform_id")


class EmptySeriesError(ValueError):
    """A series matrix without values."""


@dataclass(frozen=True)
class GeoFile:
    grid: Grid
    preamble: list[str]  # the lines before the table
    head: list[Row]  # the table's first rows


def _open(file: TextFile, marker: str) -> GeoFile:
    """Tabs separate the cells, which hold what submitters typed, stray quotes and carriage returns included."""
    require_memory(10 * file.n_lines + file.n_bytes / 8, "Its text", "Use a larger machine.")
    grid = text_grid(replace(file, keeps_carriage_returns=True), "\t", has_quoting=False)
    assert grid.file is not None
    preamble: list[str] = []
    with grid.file.lines("surrogateescape") as all_lines:
        # The fields come from several people's computers, so each line has its own encoding.
        lines = (
            line if line.isascii() else decoded(line.encode(file.encoding, "surrogateescape")) for line in all_lines
        )
        for line in lines:
            start = line[:40].lstrip('"')
            if start.startswith(marker):
                return GeoFile(grid, preamble, list(islice(split_lines(lines, grid, len(preamble) + 1), 30)))
            if start.startswith("^SAMPLE") and marker != "!platform_table_begin":
                raise ValueError(
                    "It is a SOFT family file, which pymdr does not read. Give the series' accession (GSE and its "
                    "number), or the series matrix file from the same page of GEO."
                )
            preamble.append(line)
    raise ValueError(f"It has no line {marker}: it is truncated, or another kind of GEO file.")


def _read_values(geo: GeoFile, end_marker: str, options: ReadOptions) -> AnnData:
    if len(geo.head) < 2:
        raise ValueError(f"It is truncated: the line {end_marker} is missing.")
    names = geo.head[0][1]
    values = [column for column, name in enumerate(names) if column and name.startswith("GSM")]
    values = values or list(range(1, len(trimmed(names))))
    text = [column for column in range(len(trimmed(names))) if column not in values]
    notation = fixed_notation(geo.head[1:], values, geo.grid, options)
    return read_table(geo.grid, Layout(names, geo.head[1][0], values, text, notation, end_marker=end_marker))


def _fields(preamble: list[str]) -> list[list[str]]:
    """The rows of a series matrix's preamble. A line that starts with no field's name continues the one before."""
    parts: list[list[str]] = []
    for line in preamble:
        if line.lstrip('"').startswith("!") or not parts:
            parts.append([])
        parts[-1].append(line)
    rows = []
    for lines in parts:
        name, _, rest = re.sub(r"[\r\n]+", " ", "".join(lines)).partition("\t")
        cells = rest.strip(" ").split("\t")
        whole = rest.strip()
        if any(cell.startswith('"') != cell.endswith('"') for cell in cells) and whole[0] == whole[-1] == '"':
            cells = [f'"{cell}"' for cell in whole[1:-1].split('"\t"')]  # a tab within a field
        rows.append([unquoted(name), *map(unquoted, cells)])
    return rows


def read_series_matrix(file: TextFile, options: ReadOptions) -> AnnData:
    geo = _open(file, "!series_matrix_table_begin")
    fields = _fields(geo.preamble)
    if any(cells[0].startswith("!series_matrix_table_end") for _, cells in geo.head[:2]):
        files = [cells[1] for cells in fields if cells[0] == "!Series_supplementary_file"]
        place = ": " + ", ".join(files[:3]) if files else " on GEO"
        raise EmptySeriesError(
            f"Its table is empty, as is usual for RNA-seq. The values are in the series' supplementary files{place}. "
            f"Read one of those, with this file as {spelling().option('samples')}."
        )
    adata = _read_values(geo, "!series_matrix_table_end", options)
    adata.obs = _sample_columns(fields, adata.obs_names.tolist())
    if title := _title(fields):
        adata.uns["title"] = title
    return adata


def _title(fields: list[list[str]]) -> str | None:
    return next((cells[1] for cells in fields if cells[0] == "!Series_title"), None)


def series_title(file: TextFile) -> str | None:
    return _title(_fields(_open(file, "!series_matrix_table_begin").preamble))


def series_annotation(file: TextFile) -> pd.DataFrame:
    return _sample_columns(_fields(_open(file, "!series_matrix_table_begin").preamble), [])


def _sample_columns(fields: list[list[str]], names: list[str]) -> pd.DataFrame:
    """One column for each key among the characteristics, whichever row a sample lists it in, then the other fields."""
    rows = [cells for cells in fields if cells[0].startswith("!Sample_")]
    accessions = next((trimmed(cells)[1:] for cells in rows if cells[0] == "!Sample_geo_accession"), names)
    characteristics: list[tuple[str, list[str]]] = []
    others: dict[str, list[list[str]]] = defaultdict(list)
    for field, *cells in rows:
        if len(cells) < len(accessions) or len(trimmed(cells)) > len(accessions):
            raise ValueError(f"Its row {field} has {len(trimmed(cells))} cells for {len(accessions)} samples.")
        field, cells = field.removeprefix("!Sample_"), cells[: len(accessions)]
        if field.startswith("characteristics"):
            characteristics.append((field, cells))
        elif field != "geo_accession":
            others[field].append(cells)
    columns = _characteristics(characteristics, len(accessions))
    for field, found in others.items():
        joined = ["; ".join(filter(None, cells)) for cells in zip(*found, strict=True)]
        if any(joined) and (field in _ALWAYS_KEPT or len(set(joined)) > 1):
            columns.append((field, joined))
    names = names or accessions
    by_name = [(key, map(dict(zip(accessions, cells, strict=True)).get, names)) for key, cells in columns]
    return annotation_table(by_name, names, as_category=True)


def _pairs(cell: str, field: str) -> list[tuple[str, str]]:
    """The keys and values in a cell. Old series put several in one cell, or give no key."""
    parts = re.split(r"[;,] (?=[^;,:]+: )", cell)
    channel = "" if field.endswith("ch1") else field.removeprefix("characteristics")
    found = [
        re.fullmatch(r"(?s)(?=[\W\d_]{0,20}[^\W\d_])([^:]*[^\d:]|[^:]*\d(?=:\D)):(?!//)(.*)", part) for part in parts
    ]
    if not all(found):
        return [(field, cell)]
    return [(match[1].strip() + channel, match[2].strip()) for match in found if match]


def _characteristics(rows: list[tuple[str, list[str]]], n_samples: int) -> list[tuple[str, list[str]]]:
    """Keys that differ only in case or spacing are one key. A sample's second value for a key gets a second column."""
    spelled: dict[tuple[str, int], str] = {}
    columns: dict[tuple[str, int], list[str]] = defaultdict(lambda: [""] * n_samples)
    uses: list[Counter[str]] = [Counter() for _ in range(n_samples)]
    rows_of_field = Counter[str]()  # values without a key belong together if they are in one row
    for field, cells in rows:
        rows_of_field[field] += 1
        for sample, cell in enumerate(cells):
            for key, value in _pairs(cell, field):
                plain = re.sub(r"[\s_]+", " ", key).casefold()
                if value:
                    uses[sample][plain] += 1
                    place = (plain, rows_of_field[field] if key == field else uses[sample][plain])
                    spelled.setdefault(place, key)
                    columns[place][sample] = value
    repeats = Counter[str]()
    named = []
    for place, cells in columns.items():
        key = spelled[place]
        repeats[key] += 1
        named.append((key if repeats[key] == 1 else f"{key}_{repeats[key]}", cells))
    return named


def read_soft(file: TextFile, options: ReadOptions) -> AnnData:
    geo = _open(file, "!dataset_table_begin")
    adata = _read_values(geo, "!dataset_table_end", options)
    names = adata.obs_names.tolist()
    facts: dict[str, str] = {}
    sections: list[dict[str, list[str]]] = [defaultdict(list)]
    for key, _, value in (line.partition("=") for line in geo.preamble):
        if key.startswith("^"):
            sections.append(defaultdict(list))
        facts[key.strip()] = value.strip()
        sections[-1][key.strip()].append(value.strip())
    subsets: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for section in (section for section in sections if "!subset_type" in section):
        for accession in ",".join(section["!subset_sample_id"]).split(","):
            subsets[section["!subset_type"][0]][accession.strip()] += section["!subset_description"]
    columns = [(kind, [" + ".join(dict.fromkeys(found[name])) for name in names]) for kind, found in subsets.items()]
    columns.append(("description", [facts.get(f"#{name}", "").removeprefix(f"Value for {name}:") for name in names]))
    adata.obs = annotation_table(columns, names, as_category=True)
    if "!dataset_title" in facts:
        adata.uns["title"] = facts["!dataset_title"]
    return adata


def platforms_of(file: TextFile) -> list[str]:
    """The platforms that the samples of a series matrix or a DataSet were measured on."""
    with file.lines() as lines:
        for line in lines:
            if line.startswith(("!Sample_platform_id", "!dataset_platform ")):
                return sorted(set(re.findall(r"GPL\d+", line)))
            if "_table_begin" in line[:40]:
                break
    return []


def platform_rows(file: TextFile) -> list[Row]:
    """The table of a GPL .annot or SOFT file, header first."""
    geo = _open(file, "!platform_table_begin")
    assert geo.grid.file is not None
    start = len(geo.preamble) + 1
    rows: list[Row] = []
    with geo.grid.file.lines() as lines:
        for row in split_lines(islice(lines, start, None), geo.grid, start):
            if row[1][0].startswith("!platform_table_end"):
                return rows
            rows.append(row)
    raise ValueError("It is truncated: the line !platform_table_end is missing.")
