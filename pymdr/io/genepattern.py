"""GenePattern's formats: GCT 1.2 and 1.3, RES and CLS."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr.io.cells import Row, annotation_table
from pymdr.io.grids import Grid, text_grid, trimmed
from pymdr.io.options import ReadOptions
from pymdr.io.tables.rows import Layout, fixed_notation
from pymdr.io.tables.wide import read_table
from pymdr.io.text import TextFile, require_shape, require_text_cells
from pymdr.store.history import add_reading_notes

GCT_STARTS = ("#1.2", "#1.3")
_CALLS = ("A", "M", "P")
_NULL = ("-666", "-666.0")  # in version 1.3 alone: the raw intensities of 1.2 can really be -666


def is_gct(grid: Grid) -> bool:
    return grid.head[0][1][0] in GCT_STARTS


def tab_separated(file: TextFile) -> Grid | None:
    """The file as the formats define it, without quoting; None if a spreadsheet has saved it with another separator."""
    grid = text_grid(file, "\t", has_quoting=False)
    return grid if grid.head and len(grid.head[-1][1]) > 1 else None


def _counts(cells: list[str], how_many: int) -> list[int]:
    words = " ".join(cells).split()
    if len(words) < how_many or not all(word.isdecimal() for word in words[:how_many]):
        wanted = "1 count" if how_many == 1 else f"{how_many} counts"
        raise ValueError(f"Its header should give {wanted}, but reads {' '.join(words)[:60]!r}.")
    return [int(word) for word in words[:how_many]]


def _require_promise(promised: int, found: int, what: str) -> None:
    if promised != found:
        raise ValueError(f"Its header promises {promised:,} {what}, but it has {found:,}. Is it truncated?")


def read_gct(grid: Grid, options: ReadOptions) -> AnnData:
    if len(grid.head) < 4:
        raise ValueError("It is truncated: it ends before the first gene.")
    (_, version), (_, sizes), (_, names), *_ = grid.head
    has_fields = version[0] == "#1.3"
    n_genes, n_samples, n_gene_fields, n_sample_fields = _counts(sizes, 4) if has_fields else [*_counts(sizes, 2), 1, 0]
    require_shape(n_genes + n_sample_fields, n_samples + n_gene_fields)
    _require_promise(n_samples, len(trimmed(names)) - 1 - n_gene_fields, "samples")
    values = list(range(1 + n_gene_fields, 1 + n_gene_fields + n_samples))
    with grid.all_rows() as all_rows:
        rows = list(islice(all_rows, 3, n_sample_fields + 33))
    fields, genes = rows[:n_sample_fields], rows[n_sample_fields:]
    if not genes:
        raise ValueError("It is truncated: it ends before the first gene.")
    nulls = _NULL if has_fields else ()
    notation = fixed_notation(genes, values, grid, replace(options, na_values=(*options.missing_words, *nulls)))
    layout = Layout(names, genes[0][0], values, list(range(1 + n_gene_fields)), notation, null_annotations=nulls)
    adata = read_table(grid, layout)
    _require_promise(n_genes, adata.n_vars, "genes")
    columns = [_sample_field(row, values, nulls, is_sheet=grid.file is None) for row in fields]
    adata.obs = annotation_table(columns, adata.obs_names.tolist(), as_category=True)
    return adata


def _sample_field(row: Row, values: list[int], nulls: tuple[str, ...], is_sheet: bool) -> tuple[str, list[str]]:
    number, cells = row
    width = values[-1] + 1
    if len(trimmed(cells)) > width or (len(cells) < width and not is_sheet):
        raise ValueError(f"Row {number} ({cells[0][:40]!r}) has {len(cells)} cells, not {width}.")
    return cells[0], [cells[c] if c < len(cells) and cells[c] not in nulls else "" for c in values]


def read_res(grid: Grid, options: ReadOptions) -> AnnData:
    """Each sample has a column of values and one of calls, which become the layer "call": 0, 1, 2 for A, M, P."""
    start = next((place for place, (_, cells) in enumerate(grid.head[:3]) if place and len(trimmed(cells)) == 1), None)
    if start is None or start + 1 == len(grid.head):
        raise ValueError("It is no complete RES file: the number of genes should be on line 3, and the genes below.")
    (n_genes,), genes = _counts(grid.head[start][1], 1), grid.head[start + 1 :]
    names = trimmed(grid.head[0][1])
    names += [""] * (len(names) % 2)  # the last column of calls has no name
    values = list(range(2, len(names), 2))
    require_shape(n_genes, len(values))
    text = [0, 1, *(column + 1 for column in values)]
    adata = read_table(grid, Layout(names, genes[0][0], values, text, fixed_notation(genes, values, grid, options), 1))
    _require_promise(n_genes, adata.n_vars, "genes")
    calls = [pd.Index(_CALLS).get_indexer(adata.var[column].astype(object)) for column in adata.var.columns[1:]]
    adata.layers["call"], adata.var = np.array(calls, dtype=np.int8), adata.var.iloc[:, :1].copy()
    return adata


def read_cls(file: TextFile) -> AnnData:
    """The labels, by position: a CLS file has no sample names."""
    require_text_cells(file.n_bytes // 2)
    with file.lines() as all_lines:
        spaced = ("# " + line[1:] if line.startswith("#") else line for line in all_lines)
        lines = [line.split() for line in spaced if line.strip()]
    if len(lines) < 3:
        raise ValueError("It is no complete CLS file, which has three lines.")
    if lines[0] == ["#", "numeric"]:
        return AnnData(obs=_profiles(lines[1:]))
    (n_samples, n_classes), labels = _counts(lines[0], 2), [word for line in lines[2:] for word in line]
    if lines[1][0] != "#":
        raise ValueError("Its second line should give the names of the classes, after a #.")
    names = lines[1][1:]
    _require_promise(n_samples, len(labels), "samples")
    _require_promise(n_classes, len(set(names)), "class names")
    _require_promise(n_classes, len(names), "class names")
    meaning, note = _meaning_of(list(dict.fromkeys(labels)), names)
    classes = pd.Categorical([meaning[label] for label in labels], names)
    adata = AnnData(obs=pd.DataFrame({"class": classes}, [str(row + 1) for row in range(n_samples)]))
    add_reading_notes(adata, *filter(None, [note]))
    return adata


def _meaning_of(symbols: list[str], names: list[str]) -> tuple[dict[str, str], str]:
    """The class of each symbol and, unless there is only one way to read them, the way taken."""
    by_name = {name.casefold(): name for name in names} | {name: name for name in names}
    named = {symbol: name for symbol in symbols if (name := by_name.get(symbol, by_name.get(symbol.casefold())))}
    if len(named) == len(symbols):
        return named, ""
    numbers = [str(number) for number in range(len(names))]
    if set(symbols) <= set(numbers):
        meaning = {symbol: names[int(symbol)] for symbol in symbols}
        if symbols == numbers[: len(symbols)]:
            return meaning, ""
        rule = f"as GenePattern does. GSEA would give the first label, {symbols[0]}, to {names[0]}"
    else:
        _require_promise(len(names), len(symbols), "classes")
        free = iter(name for name in names if name not in named.values())
        meaning = {symbol: named.get(symbol) or next(free) for symbol in symbols}
        rule = "in the order in which they first appear, as GSEA does"
    pairs = ", ".join(f"{symbol} as {name}" for symbol, name in sorted(meaning.items()))
    return meaning, f"Read the CLS file's labels {pairs}, {rule}."


def _profiles(lines: list[list[str]]) -> pd.DataFrame:
    """Each has a line with its name, and one or more with its values."""
    profiles: list[tuple[str, list[str]]] = []
    for words in lines:
        if words[0] == "#":
            profiles.append((" ".join(words[1:]), []))
        elif profiles:
            profiles[-1][1].extend(words)
        else:
            raise ValueError("Its second line should give the name of a profile, after a #.")
    if len({len(values) for _, values in profiles}) > 1:
        raise ValueError("Its profiles have different numbers of values. Is it truncated?")
    return annotation_table(profiles, [str(row + 1) for row in range(len(profiles[0][1]))])
