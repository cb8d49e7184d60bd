"""Choosing the reader or writer for a file."""

import glob
import os
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.memory import free_bytes
from pymdr._support.option_kinds import StrPath
from pymdr._support.options import takes
from pymdr._support.outputs import without_outputs
from pymdr._support.wording import spelling
from pymdr.files import atomic_path, require_writable
from pymdr.io.gene_tables import GeneTable, read_gene_file, with_genes
from pymdr.io.h5ad import read_h5ad, read_zarr, reading, write_h5ad
from pymdr.io.messages import blaming, some, what_was_read
from pymdr.io.options import ReadOptions, require_only
from pymdr.io.plain_files import read_plain_file, read_sample_file
from pymdr.io.r.containers import LAYOUT_KEY, read_r_file, write_r_file
from pymdr.io.sample_files import SampleFiles, find_files, name_files, read_sample_files
from pymdr.io.sample_tables import SampleSheet, as_text, is_row_counter
from pymdr.io.sparse_files import matrices_in, read_matrix_market, read_tenx_h5, tenx_groups
from pymdr.io.tables.column_names import gene_columns
from pymdr.io.tables.margins import genes_to_obs, without_named_annotation, without_odd_columns, without_summary_rows
from pymdr.io.text import require_unpacks_within
from pymdr.store.history import add_reading_notes, reading_notes
from pymdr.store.inputs import repeated_names_allowed

_R_SUFFIXES = (".rds", ".rda", ".rdata")
_ACCESSION = re.compile(r"(GSE\d+(-GPL\d+)?|GDS\d+)", re.IGNORECASE)
# The formats that biologists have and pymdr does not read, with the way out.
_UNREAD = {
    r"\.loom": "a loom file. Convert it to h5ad, with anndata.io.read_loom(file).write(...)",
    r"\.gctx": "a GCTX file. Convert it to GCT, with cmapPy's gctx2gct",
    r"\.h5seurat": "an h5Seurat file. Load it in R, and save the object with saveRDS()",
    r"\.h5mu": "a MuData file. Write one modality as h5ad",
    r"abundance\.h5": "kallisto's HDF5 file. Give the folder that holds all samples' abundance.tsv",
    r"\.(ods|numbers|xlsb)": "a kind of workbook that pymdr does not read. Save it as .xlsx or CSV",
    r"\.(fcs)": "a cytometer's FCS file. Join the samples into an h5ad file, as with pytometry",
    r"\.(tar|tgz)": "a tar archive. Unpack it, and name the folder",
    r"\.(cel|idat)": "a scanner's raw file. Summarise all arrays into a table first, as with oligo or limma in R",
    r"\.(bam|sam|cram|fastq|fq)": "a file of reads. Count them first, as with Salmon or featureCounts",
}

Source = StrPath | Iterable[StrPath] | Mapping[str, StrPath]


@takes(ReadOptions)
def read(path: Source, options: ReadOptions) -> AnnData:
    """Read expression data, with the annotation of their samples and genes.

    What was set aside, chosen and joined is printed, and recorded in ``uns["pymdr_reading"]`` for the reports.

    Parameters
    ----------
    path
        A table (also compressed, or in a workbook); a GEO, GenePattern, 10x, Matrix Market, h5ad, Zarr or R file; or
        a GEO accession, which is downloaded once. Or one file for each sample: their folder, a pattern with ``*``,
        a list, or a dict by the samples' names.
    {parameters}

    Examples
    --------
    >>> import pathlib, tempfile, pymdr
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "counts.csv")
    ...     _ = file.write_text("gene,Length,a,b\\nTP53,900,1,2\\nMYC,700,3,4\\nEGFR,800,5,6\\n")
    ...     adata = pymdr.read(file, verbose=False)
    >>> adata.shape, list(adata.var)
    ((2, 3), ['Length'])
    """
    annotation, genes = _read_samples(options.samples), _read_genes(options.genes)
    tables = annotation if isinstance(annotation, list) else []
    files, of_transcripts = _sample_files(path, options), False
    if files is not None:
        require_only(options, "columns", "decimal", "na_values")
        adata, of_transcripts = read_sample_files(files, options)
    else:
        assert isinstance(path, str | os.PathLike)
        adata = _read_one(Path(path).expanduser(), options, _plainly_the_table(tables))
        if (turning := _naming_the_genes(tables, adata)) is not None:
            adata = _read_one(Path(path).expanduser(), options, turning)
    if genes is not None:
        adata = with_genes(adata, genes, of_transcripts, may_sum=not options.keep_transcripts)
    if tables:
        _best_table(tables, adata.obs_names.tolist()).join_to(adata)
    elif isinstance(annotation, AnnData):
        if annotation.n_obs != adata.n_obs:
            raise ValueError(
                f"{options.samples} has {annotation.n_obs} labels, but the data have {adata.n_obs} samples."
            )
        adata.obs = adata.obs.assign(**{name: column.array for name, column in annotation.obs.items()})
        add_reading_notes(
            adata, "Joined the CLS file by position, since it names no samples.", *reading_notes(annotation)
        )
    if options.verbose:
        print(what_was_read(name_of(path), adata), file=sys.stderr)
    return adata


def _plainly_the_table(tables: list[SampleSheet]) -> SampleSheet | None:
    """The only sheet, or the smallest of those that are headed as a table of samples: the matrix may be so too."""
    sheets = [table for table in tables if not table.how]
    headed = sheets if len(sheets) == 1 else [table for table in sheets if table.is_of_samples]
    return min(headed, key=lambda table: table.table.size, default=None)


def _best_table(tables: list[SampleSheet], names: list[str]) -> SampleSheet:
    """The one that names most; of equals, one that was read as usual, and then the smallest."""
    return max(tables, key=lambda table: (table.count_matches(names), not table.how, -table.table.size))


def _naming_the_genes(tables: list[SampleSheet], adata: AnnData) -> SampleSheet | None:
    """If no reading of the sample table names the supposed samples, the one that shows the data to be turned."""
    if len(tables) < 2 or any(table.count_matches(adata.obs_names.tolist()) for table in tables):
        return None
    best = _best_table(tables, adata.var_names.tolist())
    return best if best.count_matches(adata.var_names.tolist()) else None


def name_of(source: Source) -> str:
    return str(source) if isinstance(source, str | os.PathLike) else "the files"


def _sample_files(source: Source, options: ReadOptions) -> SampleFiles | None:
    """The files, if there is one for each sample."""
    if isinstance(source, Mapping):
        paths = {str(name): _existing(path) for name, path in source.items()}
        return name_files(paths) if paths else _sample_files([], options)
    if not isinstance(source, str | os.PathLike):
        listed = [_existing(path) for path in source]
        if not listed:
            raise ValueError("The list of files is empty.")
        # A pattern, such as *.csv, may match the sample table, and what an earlier run wrote.
        tables = {table.resolve() for table in _tables_of(options)}
        wanted = [path for path in without_outputs(listed) if path.resolve() not in tables] or listed
        files = name_files([file for path in wanted for file in _files_at(path, options)])
        others = [path.name for path in listed if path not in wanted]
        return replace(files, notes=(f"Left out the files {some(others)}.",)) if others else files
    path = Path(source).expanduser()
    if "*" in str(path) and not path.exists():
        found = sorted(glob.glob(glob.escape(str(path)).replace("[*]", "*")))  # noqa: PTH207  (the pattern may be absolute)
        return _sample_files(found or [path], options)
    if path.is_dir() and not _is_zarr(path) and not matrices_in(path) and _only_file(path) is None:
        with blaming(path):
            return find_files(path, _tables_of(options))
    return None


def _tables_of(options: ReadOptions) -> list[Path]:
    return [
        Path(table).expanduser() for table in (options.samples, options.genes) if isinstance(table, str | os.PathLike)
    ]


def _files_at(path: Path, options: ReadOptions) -> list[Path]:
    """In a list, a sample's folder stands for its file."""
    with blaming(path):
        return list(find_files(path, _tables_of(options)).paths.values()) if path.is_dir() else [path]


def _is_zarr(folder: Path) -> bool:
    return any((folder / name).exists() for name in (".zgroup", "zarr.json"))


def _only_file(folder: Path) -> Path | None:
    """The one series matrix or DataSet in a folder, as GEO's download tools leave it."""
    found = [*folder.glob("*_series_matrix.txt*"), *folder.glob("GDS*.soft*")]
    return found[0] if len(found) == 1 else None


def _read_one(path: Path, options: ReadOptions, table: SampleSheet | None) -> AnnData:
    if _is_accession(path):
        from pymdr.io.download import read_accession  # here, for the start-up time

        return read_accession(path.name, options)
    path = _existing(path)
    with blaming(path):
        if path.is_dir():
            return _read_folder(path, options)
        for ending, what in _UNREAD.items():
            if re.search(rf"{ending}(\.gz)?$", path.name, re.IGNORECASE):
                raise ValueError(f"It is {what}.")
        if path.suffix.lower() in _R_SUFFIXES:
            require_only(options, "assay", "samples_in")
            require_unpacks_within(path, free_bytes())
            return oriented(read_r_file(path, options.assay), options, table)
        if path.suffix.lower() in (".h5ad", ".h5") or h5py.is_hdf5(path):
            return _read_hdf5(path, options)
        return read_plain_file(path, options, table)


def _read_folder(folder: Path, options: ReadOptions) -> AnnData:
    if _is_zarr(folder):
        require_only(options)
        return read_zarr(folder)
    if (file := _only_file(folder)) is not None:
        adata = read_plain_file(file, options, None)
        add_reading_notes(adata, f"Took the folder's file {file.name!r}.")
        return adata
    require_only(options, "samples_in")
    matrices = matrices_in(folder)
    if len(matrices) > 1:
        raise ValueError(f"It holds several matrices: {some(path.name for path in matrices)}. Name one.")
    return read_matrix_market(matrices[0], options.samples_in == "rows")


def _read_hdf5(path: Path, options: ReadOptions) -> AnnData:
    kind = "h5ad file" if path.suffix.lower() == ".h5ad" else "h5ad or 10x file"
    with reading(kind), h5py.File(path) as file:
        if tenx_groups(file):
            require_only(options)
            return read_tenx_h5(file)
    require_only(options, "backed")
    return read_h5ad(path, options.backed)


def read_anndata_file(path: StrPath) -> AnnData:
    """An h5ad file whatever its name, or a Zarr folder."""
    file = _existing(path)
    with blaming(file):
        return read_zarr(file) if file.is_dir() else read_h5ad(file)


def _is_accession(path: Path) -> bool:
    return _ACCESSION.fullmatch(path.name) is not None and not path.exists()


def _existing(path: StrPath) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"Expected the name of a file; got a {type(path).__name__}.")
    file = Path(path).expanduser()
    if not file.exists():
        raise ValueError(f"There is no file {file}.")
    return file


def _read_samples(samples: StrPath | pd.DataFrame | None) -> AnnData | list[SampleSheet] | None:
    if samples is None or isinstance(samples, pd.DataFrame):
        return None if samples is None else [SampleSheet.from_frame(samples)]
    if isinstance(samples, str | os.PathLike) and _is_accession(Path(samples)):
        from pymdr.io.download import fetch  # here, for the start-up time

        samples = fetch(Path(samples).name)
    file = _existing(samples)
    with blaming(file):
        return read_sample_file(file)


def _read_genes(genes: StrPath | pd.DataFrame | None) -> GeneTable | None:
    if genes is None or isinstance(genes, pd.DataFrame):
        return None if genes is None else GeneTable.from_frame(genes)
    file = _existing(genes)
    with blaming(file):
        return read_gene_file(file)


def require_target(path: StrPath) -> None:
    """Fail before the work if `write` would fail after it."""
    require_writable(path)
    if Path(path).suffix.lower() not in (".h5ad", *_R_SUFFIXES):
        raise ValueError(f"Cannot write {path}: the name must end in .h5ad, .rds or .rda.")


def write(adata: AnnData, path: StrPath, *, r_class: str | None = None) -> None:
    """Write an h5ad file or, through R, an .rds or .rda file. An old file is replaced only by a complete new one.

    `r_class` is that of `pymdr.r.from_anndata`.

    Examples
    --------
    >>> import pathlib, tempfile, pymdr
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     pymdr.write(pymdr.datasets.swiss_roll(20), pathlib.Path(folder, "roll.h5ad"))
    """
    require_target(path)
    with atomic_path(path) as draft:
        if draft.suffix.lower() in _R_SUFFIXES:
            write_r_file(adata, draft, r_class)
        else:
            write_h5ad(adata, draft)


def oriented(adata: AnnData, options: ReadOptions, table: SampleSheet | None) -> AnnData:
    """Samples are in rows, as R's functions take them, unless the reader or the sample table says otherwise."""
    if adata.uns.get(LAYOUT_KEY, {}).get("class") not in ("matrix", "data.frame"):
        require_only(options, "assay")
        return adata
    rows = _with_row_names(adata.obs)
    if options.samples_in is not None:
        is_turned = options.samples_in == "columns"
    elif table is not None:
        is_turned = table.count_matches(adata.var_names.tolist()) > table.count_matches(as_text(rows.index))
    elif adata.n_obs > adata.n_vars and not _are_numbers(rows.index):
        raise ValueError(
            f"It has {adata.n_obs:,} named rows ({some(rows.index[:3])}, ...) and only {adata.n_vars:,} columns, "
            f"so its rows may be genes. Give {spelling().setting('samples_in', 'columns')} if they are, or "
            f"{spelling().setting('samples_in', 'rows')} if they are samples; or a sample table."
        )
    else:
        is_turned = False
    if is_turned:
        return _turned(adata, rows, table)
    if table is not None and table.count_matches(as_text(rows.index)) > table.count_matches(as_text(adata.obs_names)):
        adata.obs = rows
    if adata.uns[LAYOUT_KEY]["class"] == "matrix":
        return adata
    others = np.flatnonzero(~np.array(gene_columns(adata.var_names.tolist(), [False] * adata.n_vars))).tolist()
    if others:
        add_reading_notes(adata, f"Set aside as sample annotation: {some(adata.var_names[others], 12)}.")
    return genes_to_obs(adata, others)


def _are_numbers(names: pd.Index) -> bool:
    return is_row_counter(as_text(names))


def _with_row_names(rows: pd.DataFrame) -> pd.DataFrame:
    """A data frame with numbered rows may name them in a column of text."""
    if _are_numbers(rows.index):
        for name, column in rows.items():
            if column.dtype.kind == "O" and column.notna().all() and column.nunique() > max(len(rows) / 2, 2):
                return rows.drop(columns=name).set_axis(pd.Index(as_text(column), dtype=object))
    return rows


def _turned(adata: AnnData, genes: pd.DataFrame, table: SampleSheet | None) -> AnnData:
    with repeated_names_allowed():
        turned = AnnData(adata.X.T, adata.var, genes)
    add_reading_notes(turned, "Took its columns as the samples, and its rows as the genes.")
    if not isinstance(turned.X, np.ndarray):
        return turned
    return without_odd_columns(without_summary_rows(without_named_annotation(turned, table, at_edges=False)), table)
