"""Gene annotation from a table, joined by name; and transcripts summed to the genes that it gives them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from pymdr.core import Array
from pymdr.core.scale import ValueSummary
from pymdr.io import geo
from pymdr.io.cells import Row, annotation_table
from pymdr.io.grids import Grid, columns_of, open_grids, rows_in_memory, split_header
from pymdr.io.messages import some, warn_and_record
from pymdr.io.sample_tables import as_text
from pymdr.io.tables.column_names import shape, squashed
from pymdr.io.text import TextFile, first_line, inspect_text
from pymdr.store.history import GENE_LENGTHS, add_reading_notes
from pymdr.store.inputs import read_input, repeated_names_allowed

_SEVERAL = "///"  # between the values of one gene, as GEO writes them
_GENE_COLUMNS = (
    "(ensembl)?gene(stable)?id(version)?",
    "gene|ens(embl)?gene|(ncbi|entrez)(gene)?(id)?|ensembl",
    "(ext(ernal)?)?gene(name|symbol)|extgene|(hgnc)?symbol",
)
_NO_GENE = re.compile("type|desc|chr|strand|length|start|end$|source|status|transcript|^tx|protein")
_TRANSCRIPT = re.compile(r"ENS[A-Z]*T\d|[NX][MR]_\d")
_MOST_TRANSCRIPTS = 20  # of the average gene
_GTF_COLUMNS = ("gene_id", "gene_name", "entrez_id", "transcript_id")
_UNNAMED = "column_"

_GFF_PREFIX = re.compile(r"^(gene|transcript|rna)[:-]")  # of an ID in Ensembl's and RefSeq's GFF3
# From strict to lenient: without that, GENCODE's other fields and Ensembl's version; then without letter case.
_SPELLINGS: list[Callable[[str], str]] = [
    str.strip,
    lambda name: re.sub(
        r"^(ENS[A-Z]*\d+|[NX][MRP]_\d+)\.\d+", r"\1", _GFF_PREFIX.sub("", name.partition("|")[0].strip())
    ),
    lambda name: name.strip().casefold(),
]


@dataclass(frozen=True)
class GeneTable:
    table: pd.DataFrame
    keys: dict[str, list[str]]  # each column as it is written

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> "GeneTable":
        if not isinstance(frame.index, pd.RangeIndex):
            name = frame.index.name or "row names"
            frame = frame if name in frame else frame.rename_axis(name).reset_index()
        frame = frame.reset_index(drop=True).rename(columns=str).loc[:, lambda table: ~table.columns.duplicated()]
        return cls(frame, {name: as_text(frame[name]) for name in frame})

    @classmethod
    def from_rows(cls, names: list[str], rows: list[Row]) -> "GeneTable":
        columns = columns_of(names, rows)
        table = annotation_table(columns, [""] * len(rows)).reset_index(drop=True)
        return cls(table, {name: cells for name, (_, cells) in zip(table, columns, strict=True)})


def read_gene_file(path: Path) -> GeneTable:
    if re.search(r"(?i)\.(gtf|gff3?)(\.\w+)?$", path.name):
        return _read_gtf(inspect_text(path))
    if first_line(path).startswith(geo.SOFT_STARTS):
        rows = geo.platform_rows(inspect_text(path))
        if not rows:
            raise ValueError("Its table is empty.")
        return GeneTable.from_rows(rows[0][1], rows[1:])
    grid = open_grids(path, of_numbers=False)[0]
    if _lacks_header(grid):
        return GeneTable.from_rows([f"{_UNNAMED}{c + 1}" for c in range(len(grid.head[0][1]))], rows_in_memory(grid, 0))
    (number, names), _ = split_header(grid)
    return GeneTable.from_rows(names, rows_in_memory(grid, number))


def _lacks_header(grid: Grid) -> bool:
    """The first row starts with a numbered identifier like the next ones, as in many a tx2gene file."""
    first, *others = (shape(cells[0].partition(".")[0]) for _, cells in grid.head[:20])
    return len(grid.head[0][1]) > 1 and "#" in first[1:] + first[-1:] and first in others


def _read_gtf(file: TextFile) -> GeneTable:
    """GTF repeats a gene's attributes in every line. GFF3 may give them once, and link a transcript to its Parent."""
    attribute = re.compile(
        r"""(?:^|;) ?(gene_id|gene_name|transcript_id|ID|Parent|Name|Dbxref|db_xref)[ =]"?([^";\n]*)"""
    )
    genes: dict[str, tuple[str, ...]] = {}  # by GFF3's ID
    found: dict[tuple[str, ...], None] = {}
    with file.lines() as lines:
        for line in lines:
            pairs = [] if line.startswith("#") else attribute.findall(line.rpartition("\t")[2])
            attributes = dict(pairs)
            entrez = re.search(
                r"GeneID:(\d+)", " ".join(value for name, value in pairs if name in ("Dbxref", "db_xref"))
            )
            own_id, number = attributes.get("ID", ""), entrez[1] if entrez else ""
            if own_id and "Parent" not in attributes and "gene" in "".join(line.split("\t")[2:3]):
                name = unquote(attributes.get("gene_name", attributes.get("Name", "")))
                genes[own_id] = attributes.get("gene_id", own_id), name, number
                found[*genes[own_id], ""] = None
            elif attributes.get("Parent") in genes:
                found[*genes[attributes["Parent"]], attributes.get("transcript_id", own_id)] = None
            elif "gene_id" in attributes and "Parent" not in attributes:
                found[
                    attributes["gene_id"], attributes.get("gene_name", ""), number, attributes.get("transcript_id", "")
                ] = None
    if not found:
        raise ValueError("It is no GTF or GFF3 file: no line describes a gene.")
    has_numbers = any(row[2] for row in found)
    places = [place for place, name in enumerate(_GTF_COLUMNS) if has_numbers or name != "entrez_id"]
    rows = [(number, [row[place] for place in places]) for number, row in enumerate(found)]
    return GeneTable.from_rows([_GTF_COLUMNS[place] for place in places], rows)


@dataclass(frozen=True)
class _GeneMatch:
    column: str
    groups: Array  # for each row of the table, the first row with the same key
    rows: Array  # each gene's first row, or −1

    @property
    def count(self) -> int:
        return int((self.rows >= 0).sum())


def _match(names: Sequence[str], column: str, keys: list[str], spell: Callable[[str], str]) -> _GeneMatch:
    first_row: dict[str, int] = {}
    groups = [first_row.setdefault(spell(key), row) for row, key in enumerate(keys)]
    first_row.pop("", None)
    return _GeneMatch(column, np.array(groups), np.array([first_row.get(spell(name), -1) for name in names]))


def _best_match(var: pd.DataFrame, genes: GeneTable) -> _GeneMatch:
    # 10x names genes by their symbols, and keeps the identifiers in a column.
    namings = [as_text(var.index), *([as_text(var["gene_ids"])] if "gene_ids" in var else [])]
    best = None
    for spell in _SPELLINGS:
        for column, keys in genes.keys.items():
            for match in (_match(names, column, keys, spell) for names in namings):
                if best is None or match.count > best.count:
                    best = match
                if best.count == len(var):
                    return best
    if best is None or best.count == 0:
        raise ValueError(
            f"No column of the gene table names the genes ({some(namings[0][:3])}, ...). "
            f"Its columns are {some(genes.keys)}."
        )
    return best


def _annotation(table: pd.DataFrame, groups: Array, rows: Array) -> pd.DataFrame:
    """The given rows. Where a gene's rows differ, as with one for each transcript, all their values are kept."""
    repeated = pd.Series(groups).duplicated(keep=False).to_numpy() & np.isin(groups, rows)
    table = table.copy()
    for name in table if repeated.any() else ():
        distinct = pd.DataFrame({"group": groups, "value": table[name]})[repeated].dropna().drop_duplicates()
        values = distinct.set_index("group")["value"]
        if values.index.has_duplicates:
            values = values.astype(str).groupby(level=0).agg(_SEVERAL.join)
            table[name] = table[name].astype(str).where(table[name].notna())
        table.loc[values.index, name] = values
    picked = table.reindex(rows)
    return picked.loc[:, picked.notna().any()]


def _gene_column(genes: GeneTable, match: _GeneMatch) -> str | None:
    """The column that gives each transcript its gene, unless the rows were matched as genes already.

    It has nearly as many values as there are transcripts, where a biotype or a chromosome has a few.
    """
    if any(re.fullmatch(known, squashed(match.column)) for known in _GENE_COLUMNS):
        return None
    n_keys = len(set(genes.keys[match.column]))
    counts = {name: len(set(cells) - {""}) for name, cells in genes.keys.items() if name != match.column}
    counts = {name: count for name, count in counts.items() if count and not _NO_GENE.search(squashed(name))}
    named = [name for known in _GENE_COLUMNS for name in counts if re.fullmatch(known, squashed(name))]
    is_text = {name: genes.table[name].dtype.kind not in "iuf" or name.startswith(_UNNAMED) for name in counts}
    likely = [name for name, count in counts.items() if is_text[name] and n_keys / _MOST_TRANSCRIPTS <= count <= n_keys]
    return next(iter(named or sorted(likely, key=lambda name: (counts[name] == n_keys, -counts[name]))), None)


def _are_transcripts(adata: AnnData, match: _GeneMatch) -> bool:
    """By the gene table's header, or by the form of their names; and in values that can be added."""
    is_named = re.search("transcript|^tx|^target|isoform|refseq", squashed(match.column)) is not None
    is_named = is_named or all(map(_TRANSCRIPT.match, adata.var_names[match.rows >= 0][:20]))
    return is_named and not adata.isbacked and ValueSummary.of(read_input(adata).samples).is_unlogged


def _summed(adata: AnnData, genes: GeneTable, match: _GeneMatch, column: str) -> AnnData:
    """A transcript without a gene stays, under its own name."""
    given = [genes.keys[column][row] if row >= 0 else "" for row in match.rows]
    codes, names = pd.factorize(
        pd.Index([gene or identifier for gene, identifier in zip(given, adata.var_names, strict=True)])
    )
    members = sparse.csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))

    per_transcript = genes.table.drop(columns=[match.column, column]).reindex(match.rows).groupby(codes)
    var = per_transcript.first().loc[:, (per_transcript.nunique() <= 1).all()]
    with repeated_names_allowed():
        summed = AnnData(adata.X @ members, adata.obs, _renamed(var).set_axis(names.astype(object)), uns=adata.uns)
    if GENE_LENGTHS in adata.layers:
        summed.layers[GENE_LENGTHS] = _mean_lengths(adata.X, adata.layers[GENE_LENGTHS], members)
    n_lacking = given.count("")
    add_reading_notes(
        summed,
        f"Summed {adata.n_vars - n_lacking:,} transcripts to {len(set(given) - {''}):,} genes, "
        f"by the gene table's column {column!r}.",
    )
    if n_lacking:
        lacking = [name for name, gene in zip(adata.var_names, given, strict=True) if not gene]
        warn_and_record(summed, f"The gene table gives no gene for {some(lacking, 3)}; each stays a row of its own.")
    return summed


def _mean_lengths(counts: Array, lengths: Array, members: sparse.csr_array) -> Array:
    """Each gene's transcripts' lengths, weighted by their abundance, which is counts / length (Soneson et al. 2015).

    Without reads a gene has no length, and gets 0.
    """
    abundances = (counts / np.where(lengths > 0, lengths, np.inf)) @ members
    return (counts @ members) / np.where(abundances > 0, abundances, np.inf)


def _renamed(added: pd.DataFrame) -> pd.DataFrame:
    """In a table without a header, the name of the gene follows its identifier."""
    return added.rename(columns={name: "gene_name" for name in added.columns[:1] if name.startswith(_UNNAMED)})


def with_genes(
    adata: AnnData,
    genes: GeneTable,
    of_transcripts: bool = False,
    source: str = "the gene table",
    may_sum: bool = False,
) -> AnnData:
    match = _best_match(adata.var, genes)
    if may_sum and (of_transcripts or _are_transcripts(adata, match)) and (column := _gene_column(genes, match)):
        return _summed(adata, genes, match, column)
    added = _renamed(_annotation(genes.table.drop(columns=match.column), match.groups, match.rows))
    var = adata.var.rename(columns={name: f"{name}_in_data" for name in added})
    adata.var = pd.concat([var, added.set_axis(var.index)], axis=1)
    note = (
        f"Joined {source} through its column {match.column!r}, which names {match.count:,} of {adata.n_vars:,} genes."
    )
    if match.count < adata.n_vars / 2:
        warn_and_record(adata, f"{note} Does it suit these data?")
    else:
        add_reading_notes(adata, note)
    return adata
