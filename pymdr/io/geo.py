"""GEO's formats: the series matrix, and the SOFT file of a DataSet (GDS)."""

from collections import defaultdict
from itertools import islice

import pandas as pd
from anndata import AnnData

from pymdr._support.spelling import spelling
from pymdr.io.cells import annotation_table
from pymdr.io.grids import Grid, Row, split_lines, trimmed
from pymdr.io.table_rows import Layout
from pymdr.io.tables import Options, notation_of, read_table

_ALWAYS_KEPT = ("title", "source_name_ch1", "platform_id", "characteristics")


def _split_at(grid: Grid, marker: str) -> tuple[list[str], list[Row]]:
    """The lines before the table, and its first rows."""
    assert grid.file is not None
    preamble: list[str] = []
    with grid.file.lines() as lines:
        for line in lines:
            if line.lstrip('"').startswith(marker):
                return preamble, list(islice(split_lines(lines, grid.separator, len(preamble) + 1), 30))
            preamble.append(line)
    raise ValueError(f"It has no line {marker}: it is truncated, or neither a series matrix nor a GDS SOFT file.")


def _read_values(grid: Grid, head: list[Row], end_marker: str, options: Options) -> AnnData:
    if len(head) < 2:
        raise ValueError(f"It is truncated: the line {end_marker} is missing.")
    names = head[0][1]
    values = [column for column, name in enumerate(names) if column and name.startswith("GSM")]
    values = values or list(range(1, len(trimmed(names))))
    text = [column for column in range(len(trimmed(names))) if column not in values]
    return read_table(
        grid, Layout(names, head[1][0], values, text, notation_of(head[1:], values, grid, options), end_marker)
    )


def read_series_matrix(grid: Grid, options: Options) -> AnnData:
    preamble, head = _split_at(grid, "!series_matrix_table_begin")
    fields = [cells for line in preamble for _, cells in split_lines([line], grid.separator) if len(cells) > 1]
    if any(cells[0].startswith("!series_matrix_table_end") for _, cells in head[:2]):
        files = [cells[1] for cells in fields if cells[0] == "!Series_supplementary_file"]
        raise ValueError(
            "Its table is empty, as is usual for RNA-seq. The values are in the series' supplementary files"
            f"{': ' + ', '.join(files[:3]) if files else ' on GEO'}. Read one of those, with this file as "
            f"{spelling().option('samples')}."
        )
    adata = _read_values(grid, head, "!series_matrix_table_end", options)
    adata.obs = series_annotation(grid, adata.obs_names.tolist())
    if title := next((cells[1] for cells in fields if cells[0] == "!Series_title"), None):
        adata.uns["title"] = title
    return adata


def series_annotation(grid: Grid, names: list[str] | None = None) -> pd.DataFrame:
    """One column for each key among the characteristics, whichever row a sample lists it in, then the other fields."""
    preamble, _ = _split_at(grid, "!series_matrix_table_begin")
    rows = [
        cells
        for line in preamble
        for _, cells in split_lines([line], grid.separator)
        if cells[0].startswith("!Sample_")
    ]
    accessions = next((trimmed(cells)[1:] for cells in rows if cells[0] == "!Sample_geo_accession"), names or [])
    characteristics: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    others: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for field, *cells in rows:
        field = field.removeprefix("!Sample_")
        for accession, cell in zip(accessions, cells, strict=False):
            key, colon, value = cell.partition(":")
            if field.startswith("characteristics") and colon:
                channel = "" if field.endswith("ch1") else field.removeprefix("characteristics")
                characteristics[key.strip() + channel][accession].append(value.strip())
            elif cell and field != "geo_accession":
                others[field][accession].append(cell)
    varying = {
        field: values
        for field, values in others.items()
        if field.startswith(_ALWAYS_KEPT) or len({tuple(values[accession]) for accession in accessions}) > 1
    }
    names = names or accessions
    columns = [
        (key, ["; ".join(values[name]) for name in names])
        for key, values in (*characteristics.items(), *varying.items())
    ]
    return annotation_table(columns, names, as_category=True)


def read_soft(grid: Grid, options: Options) -> AnnData:
    preamble, head = _split_at(grid, "!dataset_table_begin")
    adata = _read_values(grid, head, "!dataset_table_end", options)
    sections: list[dict[str, str]] = [{}]
    for key, _, value in (line.partition("=") for line in preamble):
        if key.startswith("^"):
            sections.append({})
        sections[-1][key.strip()] = value.strip()
    subsets: dict[str, dict[str, str]] = defaultdict(dict)
    for section in (section for section in sections if "!subset_type" in section):
        for accession in section.get("!subset_sample_id", "").split(","):
            subsets[section["!subset_type"]][accession.strip()] = section.get("!subset_description", "")
    facts, names = {key: value for section in sections for key, value in section.items()}, adata.obs_names.tolist()
    subsets["description"] = {name: facts.get(f"#{name}", "").removeprefix(f"Value for {name}:") for name in names}
    adata.obs = annotation_table(
        [(key, map(values.get, names)) for key, values in subsets.items()], names, as_category=True
    )
    if "!dataset_title" in facts:
        adata.uns["title"] = facts["!dataset_title"]
    return adata
