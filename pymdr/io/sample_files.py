"""A folder or list with one file for each sample, as one matrix."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.outputs import listed_outputs, without_outputs
from pymdr._support.progress import bar
from pymdr.core import Array
from pymdr.core.scale import Scale
from pymdr.io.cells import annotation_table
from pymdr.io.grids import open_grids
from pymdr.io.messages import blaming, some, the_option
from pymdr.io.options import ReadOptions
from pymdr.io.plain_files import STRANDS, layout_of, look_at, require_known_format
from pymdr.io.tables.column_names import is_quantity, scale_named_by
from pymdr.io.tables.margins import without_summary_rows
from pymdr.io.tables.rows import read_body
from pymdr.io.tables.wide import check_table
from pymdr.io.text import require_shape
from pymdr.store.history import GENE_LENGTHS, add_reading_notes, declare_scale
from pymdr.store.inputs import repeated_names_allowed

# Where a folder holds several tools' files, the first of these wins.
_TOOLS_FILES = (
    "quant.sf",
    "abundance.tsv",
    "genes.results",
    "ReadsPerGene.out.tab",
    "quant.genes.sf",
    "isoforms.results",
)
_PACKING = r"(\.(gz|bz2|xz|zip))?"
_TABLE_ENDING = re.compile(rf"\.(txt|tsv|csv|tab|counts?|htseq|out|sf|results|xlsx?){_PACKING}$", re.IGNORECASE)
_NO_SAMPLE = re.compile(
    r"(?i)readme|manifest|metadata|coldata|design|sample[\W_]?(s\.|sheet|info|table)|tx2gene|^log\b"
)
_TOOLS_WORDS = re.compile(
    r"(?i)((^|[._-])(htseq|(feature|raw|read)?counts?|quant|salmon|kallisto|rsem|genes?|isoforms|results|abundance|out|"
    r"tab|sf|txt|[ct]sv|xlsx?|gz|bz2|xz|zip)|[._-]?ReadsPerGene)+$"
)
_DEEPEST = 3
_STRANDED = 0.8  # of the reads in genes lie on one strand; it is half without a stranded protocol
_READS_TO_JUDGE = 100


@dataclass(frozen=True)
class SampleFiles:
    paths: dict[str, Path]  # by the sample's name
    notes: tuple[str, ...] = ()


def find_files(folder: Path, known_otherwise: Sequence[Path]) -> SampleFiles:
    """The samples' files in a folder or its subfolders. `known_otherwise` are the tables of samples and genes."""
    skipped = {path.resolve() for path in known_otherwise}
    found = [path for depth in range(1, _DEEPEST + 1) for path in folder.glob("/".join("*" * depth))]
    visible = [path for path in found if not any(part.startswith(".") for part in path.relative_to(folder).parts)]
    files = without_outputs(sorted(path for path in visible if path.is_file() and path.resolve() not in skipped))
    if matrices := [path.parent.relative_to(folder) for path in files if ".mtx" in path.suffixes]:
        raise ValueError(f"Its matrices lie further down, in {some(matrices)}. Name one of these folders.")
    tables = [path for path in files if _TABLE_ENDING.search(path.name)]
    by_tool = (
        [path for path in tables if re.search(f"{re.escape(name)}{_PACKING}$", path.name)] for name in _TOOLS_FILES
    )
    chosen = next(filter(None, by_tool), None) or _most_common_kind(tables)
    if not chosen:
        for path in files[:20]:
            require_known_format(path, f"Its file {path.name!r}")
        raise ValueError("It holds no table for each sample, no 10x matrix and no AnnData Zarr store.")

    notes = []
    homes = {path.relative_to(folder).parts[0] for path in chosen}
    entries = [path for path in visible if path.parent == folder and path.name not in homes]
    if others := sorted(path.name for path in entries if path in tables):
        notes.append(f"Left out the files {some(others)}.")
    if chosen[0].parent != folder and (
        empty := sorted(path.name for path in entries if path.is_dir() and not listed_outputs(path))
    ):
        notes.append(f"Left out the folders {some(empty)}, which have no such file.")
    return replace(name_files(chosen), notes=tuple(notes))


def _most_common_kind(tables: list[Path]) -> list[Path]:
    def kind(path: Path) -> tuple[int, str]:
        ending = _TABLE_ENDING.search(path.name)
        return len(path.parts), ending[1].lower() if ending else ""

    plain = [path for path in tables if not _NO_SAMPLE.search(path.name)]
    # A name only raises the doubt: "log-1.txt" is a sample if it lists the others' genes.
    doubtful = {path: _first_genes(path) for path in tables if path not in plain}
    known = Counter(doubtful.values()) + Counter([_first_genes(path) for path in plain[:3]] if doubtful else ())
    candidates = [path for path in tables if path not in doubtful or (doubtful[path] and known[doubtful[path]] > 1)]
    most_common = [found for found, _ in Counter(map(kind, candidates)).most_common(1)]
    return [path for path in candidates if kind(path) in most_common]


def _first_genes(path: Path) -> tuple[str, ...]:
    try:
        return tuple(cells[0] for _, cells in look_at(open_grids(path, of_numbers=True)[0]).rows[:20])
    except ValueError:
        return ()


def name_files(files: Sequence[Path] | Mapping[str, Path]) -> SampleFiles:
    """Samples are named by their files or, where those are alike, by their folders; without the tools' own words."""
    if isinstance(files, Mapping):
        return SampleFiles(dict(files))
    # Not `resolve`: a link's own name is the one that its maker chose.
    parts = [Path(os.path.abspath(path)).parts[::-1] for path in files]  # noqa: PTH100
    levels = list(zip(*parts, strict=False))
    shortened = [[_TOOLS_WORDS.sub("", part) for part in level] for level in levels]
    varying = [level for level in reversed(levels) if len(set(level)) > 1]
    for names in [*shortened, *levels, ["_".join(found) for found in zip(*varying, strict=True)]]:
        if all(names) and len(set(names)) == len(files):
            return SampleFiles(dict(zip(names, files, strict=True)))
    raise ValueError(f"The file {Counter(files).most_common(1)[0][0]} is given twice.")


@dataclass(frozen=True)
class _Sample:
    genes: list[str]
    values: Array  # genes by columns
    columns: list[str]
    annotation: list[tuple[str, list[str]]]
    is_of_transcripts: bool
    has_lengths: bool  # then they are one more column of `values`


def _read_sample(path: Path, options: ReadOptions) -> _Sample:
    with blaming(path):
        grid = open_grids(path, of_numbers=True)[0]
        file = look_at(grid)
        layout = layout_of(grid, file, options)
        columns = [file.names[column] for column in layout.value_columns]
        lengths = file.length_column if scale_named_by(columns[0]) == Scale.COUNTS else None
        if lengths is not None:
            layout = replace(layout, value_columns=[*layout.value_columns, lengths])
        body = read_body(grid, layout)
        if not len(body.values):
            raise ValueError("Its table is empty.")
    annotation = [(file.names[column], cells) for column, cells in zip(layout.text_columns, body.texts, strict=True)]
    is_of_transcripts = file.is_of_transcripts and ".genes." not in path.name
    return _Sample(body.texts[0], body.values, columns, annotation[1:], is_of_transcripts, lengths is not None)


def _in_order_of(first: _Sample, sample: _Sample, paths: tuple[Path, Path]) -> Array:
    # The column may be named after its sample, as by featureCounts; if it names a quantity, it must be the same one.
    if (sample.columns, sample.has_lengths) != (first.columns, first.has_lengths) and any(
        map(is_quantity, first.columns + sample.columns)
    ):
        raise ValueError(f"{paths[0]} holds {some(first.columns)}, but {paths[1]} holds {some(sample.columns)}.")
    if sample.genes == first.genes:
        return sample.values
    wanted, present = pd.Index(first.genes), pd.Index(sample.genes)
    lacking, extra = wanted.difference(present, sort=False), present.difference(wanted, sort=False)
    if len(lacking) or len(extra):
        differences = [
            f"{verb} {some(genes, 3)}" for verb, genes in (("lacks", lacking), ("adds", extra)) if len(genes)
        ]
        raise ValueError(
            f"The files have different genes: beside {paths[0]}, {paths[1]} {' and '.join(differences)}. "
            "Were they counted with the same annotation, and are both complete?"
        )
    if wanted.has_duplicates or present.has_duplicates:
        raise ValueError(
            f"{paths[0]} and {paths[1]} repeat genes and list them differently, so they cannot be matched."
        )
    return sample.values[present.get_indexer(wanted)]


def _strand_of(genes: list[str], counts: Array) -> str | None:
    """None if the sample has too few reads to tell."""
    is_gene = [not gene.startswith("N_") for gene in genes]
    _, forward, reverse = np.nansum(counts[is_gene], axis=0)
    if not _READS_TO_JUDGE <= forward + reverse < np.inf:
        return None
    share = forward / (forward + reverse)
    if share >= _STRANDED:
        return "forward"
    return "reverse" if share <= 1 - _STRANDED else "unstranded"


def _stack(paths: list[Path], first: _Sample, column: int, options: ReadOptions) -> tuple[Array, Array, set[str]]:
    """One column of every file, their effective lengths, and the strands on which STAR found their reads."""
    require_shape(len(first.genes), len(paths))
    X, strands = np.empty((len(paths), len(first.genes))), set()
    lengths = np.empty((len(paths), len(first.genes) if first.has_lengths else 0))
    for row, path in enumerate(bar("Reading", paths)):
        values = _in_order_of(first, _read_sample(path, options), (paths[0], path))
        X[row] = values[:, column]
        if first.has_lengths:
            lengths[row] = values[:, -1]
        if len(first.columns) > 1 and (strand := _strand_of(first.genes, values)):
            strands.add(strand)
    return X, lengths, strands


def read_sample_files(files: SampleFiles, options: ReadOptions) -> tuple[AnnData, bool]:
    """The matrix, and whether its rows are transcripts."""
    paths = list(files.paths.values())
    first = _read_sample(paths[0], options)
    column, why = 0, ""
    if len(first.columns) > 1:
        column = STRANDS.index(_strand_of(first.genes, first.values) or "unstranded")
    X, lengths, strands = _stack(paths, first, column, options)
    if len(strands) > 1:
        right, why = 0, ", since the samples differ in strandedness"
    else:
        right = STRANDS.index(strands.pop()) if strands else 0
        why = f", since at least {_STRANDED:.0%} of the reads lie on that strand" if right else ""
    if right != column:
        X = _stack(paths, first, right, options)[0]

    obs = pd.DataFrame(index=pd.Index(list(files.paths), dtype=object))
    with repeated_names_allowed():
        adata = AnnData(X, obs, annotation_table(first.annotation, first.genes))
    add_reading_notes(
        adata,
        f"Joined {len(paths):,} files such as {paths[0].name!r}, as the samples {some(files.paths, 3)}.",
        f"Took their column {first.columns[right]!r}{why}; choose otherwise with {the_option('columns')}.",
        *files.notes,
    )
    adata = without_summary_rows(adata, only_counters=True)
    if lengths.shape == adata.shape and np.ptp(lengths, axis=0).any():
        adata.layers[GENE_LENGTHS] = lengths
    if scale := scale_named_by(first.columns[right]):
        declare_scale(adata, scale)
    check_table(adata)
    return adata, first.is_of_transcripts
