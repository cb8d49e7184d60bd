"""GenePattern's formats: GCT 1.2 and 1.3, RES and CLS."""

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr.io.cells import annotation_table
from pymdr.io.grids import Grid, trimmed
from pymdr.io.limits import require_shape
from pymdr.io.table_rows import Layout
from pymdr.io.tables import Options, notation_of, read_table
from pymdr.io.text import TextFile

_CALLS = ("A", "M", "P")


def _counts(cells: list[str], how_many: int) -> list[int]:
    words = " ".join(cells).split()
    if len(words) < how_many or not all(word.isdecimal() for word in words[:how_many]):
        wanted = "1 count" if how_many == 1 else f"{how_many} counts"
        raise ValueError(f"Its header should give {wanted}, but reads {' '.join(words)[:60]!r}.")
    return [int(word) for word in words[:how_many]]


def _require_promise(promised: int, found: int, what: str) -> None:
    if promised != found:
        raise ValueError(f"Its header promises {promised:,} {what}, but it has {found:,}. Is it truncated?")


def read_gct(grid: Grid, options: Options) -> AnnData:
    if len(grid.head) < 4:
        raise ValueError("It is truncated: it ends before the first gene.")
    (_, version), (_, sizes), (_, names), *_ = grid.head
    counts = _counts(sizes, 4) if version[0] == "#1.3" else [*_counts(sizes, 2), 1, 0]
    n_genes, n_samples, n_gene_fields, n_sample_fields = counts
    require_shape(n_genes, n_samples)
    _require_promise(n_samples, len(trimmed(names)) - 1 - n_gene_fields, "samples")
    values = list(range(1 + n_gene_fields, 1 + n_gene_fields + n_samples))
    with grid.all_rows() as all_rows:
        rows = [row for _, row in zip(range(n_sample_fields + 33), all_rows, strict=False)][3:]
    fields, genes = rows[:n_sample_fields], rows[n_sample_fields:]
    if not genes:
        raise ValueError("It is truncated: it ends before the first gene.")
    layout = Layout(
        names, genes[0][0], values, list(range(1 + n_gene_fields)), notation_of(genes, values, grid, options)
    )
    adata = read_table(grid, layout)
    _require_promise(n_genes, adata.n_vars, "genes")
    columns = [(cells[0], (cells + [""] * len(names))[values[0] : values[-1] + 1]) for _, cells in fields]
    adata.obs = annotation_table(columns, adata.obs_names.tolist(), as_category=True)
    return adata


def read_res(grid: Grid, options: Options) -> AnnData:
    """Each sample has a column of values and one of calls, which become the layer "call": 0, 1, 2 for A, M, P."""
    start = next((place for place, (_, cells) in enumerate(grid.head[:3]) if place and len(trimmed(cells)) == 1), None)
    if start is None or start + 1 == len(grid.head):
        raise ValueError("It is no complete RES file: the number of genes should be on line 3, and the genes below.")
    (n_genes,), genes = _counts(grid.head[start][1], 1), grid.head[start + 1 :]
    names = [*trimmed(grid.head[0][1]), ""]
    values = list(range(2, len(names), 2))
    require_shape(n_genes, len(values))
    layout = Layout(
        names, genes[0][0], values, [0, 1, *(c + 1 for c in values)], notation_of(genes, values, grid, options)
    )
    adata = read_table(grid, layout, identifiers=1)
    _require_promise(n_genes, adata.n_vars, "genes")
    calls = [pd.Index(_CALLS).get_indexer(adata.var[column].astype(object)) for column in adata.var.columns[1:]]
    adata.layers["call"], adata.var = np.array(calls, dtype=np.int8), adata.var.iloc[:, :1].copy()
    return adata


def read_cls(file: TextFile) -> pd.DataFrame:
    """The labels, by position: a CLS file has no sample names."""
    with file.lines() as all_lines:
        lines = [words for line in all_lines if (words := line.replace("#", "# ", line.startswith("#")).split())]
    if len(lines) < 3:
        raise ValueError("It is no complete CLS file, which has three lines.")
    if lines[0] == ["#", "numeric"]:
        profiles = [(" ".join(name[1:]), values) for name, values in zip(lines[1::2], lines[2::2], strict=False)]
        return annotation_table(profiles, [str(row + 1) for row in range(len(lines[2]))])
    (n_samples, n_classes), names, labels = _counts(lines[0], 2), lines[1][1:], [w for line in lines[2:] for w in line]
    _require_promise(n_samples, len(labels), "samples")
    _require_promise(n_classes, len(set(names)), "class names")
    numbers, seen = [str(number) for number in range(n_classes)], list(dict.fromkeys(labels))
    # Labels are the names, or numbers from 0, or other symbols in the order in which they first appear.
    symbols = names if set(seen) <= set(names) else numbers if set(seen) <= set(numbers) else seen
    _require_promise(n_classes, len(symbols), "classes")
    classes = pd.Categorical.from_codes(pd.Index(symbols).get_indexer(labels), names)
    return pd.DataFrame({"class": classes}, [str(row + 1) for row in range(n_samples)])
