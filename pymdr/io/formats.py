"""Choosing the reader or writer for a file."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from anndata import AnnData

from pymdr._support.options import takes
from pymdr._support.spelling import spelling
from pymdr.errors import TooLargeError
from pymdr.files import StrPath, atomic_path, require_writable
from pymdr.io.h5ad import read_h5ad, read_zarr, write_h5ad
from pymdr.io.options import ReadOptions
from pymdr.io.plain_files import read_plain_file, read_sample_file
from pymdr.io.r.containers import LAYOUT_KEY
from pymdr.io.r.files import read_r_file, write_r_file
from pymdr.io.sample_tables import JOIN_KEY, SampleTable
from pymdr.io.tables import Options
from pymdr.store.inputs import repeated_names_allowed

_R_SUFFIXES = (".rds", ".rda", ".rdata")
_ACCESSION = re.compile(r"(GSE\d+(-GPL\d+)?|GDS\d+)", re.IGNORECASE)


@takes(ReadOptions)
def read(path: StrPath, options: ReadOptions) -> AnnData:
    """Read expression data, with their sample annotation.

    Parameters
    ----------
    path
        CSV or TSV (also compressed), xlsx, a GEO series matrix or GDS SOFT file, GCT, RES, featureCounts output,
        h5ad, AnnData Zarr, or .rds or .rda (through R). Or a GEO accession, which is downloaded once.
    {parameters}

    Examples
    --------
    >>> import pathlib, tempfile, pymdr
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "counts.csv")
    ...     _ = file.write_text("gene,a,b\\nTP53,1,2\\nMYC,3,4\\nEGFR,5,6\\n")
    ...     pymdr.read(file).shape
    (2, 3)
    """
    file, annotation = _located(path), _read_samples(options.samples)
    tables = annotation if isinstance(annotation, list) else []
    only_table, suffix = tables[0] if len(tables) == 1 else None, file.suffix.lower()
    with _blaming(file):
        if file.is_dir():
            _require_only(options)
            adata = read_zarr(file)
        elif suffix in _R_SUFFIXES:
            _require_only(options, "assay", "samples_in")
            adata = _oriented(read_r_file(file, options.assay), options, only_table)
        elif suffix in (".h5ad", ".h5"):
            _require_only(options, "backed")
            adata = read_h5ad(file, options.backed)
        else:
            _require_only(options, "samples_in", "sheet", "decimal", "annotations")
            hints = Options(options.samples_in, options.decimal, tuple(options.annotations), only_table)
            adata = read_plain_file(file, options.sheet, hints)
    if tables:
        # Of a workbook's sheets, the one that names most samples; of equals, the shortest, since the matrix may too.
        table = max(tables, key=lambda table: (table.count_matches(adata.obs_names.tolist()), -table.table.size))
        adata.obs, column = table.joined_to(adata.obs)
        adata.uns[JOIN_KEY] = {"joined_by": column}
    elif isinstance(annotation, pd.DataFrame):
        if len(annotation) != adata.n_obs:
            raise ValueError(f"{options.samples} has {len(annotation)} labels, but {file} has {adata.n_obs} samples.")
        adata.obs = adata.obs.assign(**{name: column.array for name, column in annotation.items()})
    return adata


def _require_only(options: ReadOptions, *applicable: str) -> None:
    for name, value in options.as_keywords().items():
        if name not in ("samples", *applicable) and value:
            raise ValueError(f"The option {spelling().option(name)} does not apply to this kind of file.")


def _oriented(adata: AnnData, options: ReadOptions, table: SampleTable | None) -> AnnData:
    """R's plain matrices are taken to have samples in rows, as in its functions, unless there is word otherwise."""
    if adata.uns.get(LAYOUT_KEY, {}).get("class") not in ("matrix", "data.frame"):
        _require_only(options, "assay")
    elif options.samples_in == "columns" or (
        options.samples_in is None
        and table is not None
        and table.count_matches(adata.var_names.tolist()) > table.count_matches(adata.obs_names.tolist())
    ):
        with repeated_names_allowed():
            return AnnData(adata.X.T, adata.var, adata.obs)
    return adata


def read_anndata_file(path: StrPath) -> AnnData:
    """An h5ad file whatever its name, or a Zarr folder."""
    with _blaming(file := _located(path)):
        return read_zarr(file) if file.is_dir() else read_h5ad(file)


def _located(path: StrPath) -> Path:
    file = Path(path).expanduser()
    if _ACCESSION.fullmatch(file.name) and not file.is_file():
        from pymdr.io.download import fetch  # here, for the start-up time

        return fetch(file.name)
    if not file.exists():
        raise ValueError(f"There is no file {file}.")
    return file


def _read_samples(samples: StrPath | pd.DataFrame | None) -> pd.DataFrame | list[SampleTable] | None:
    if samples is None or isinstance(samples, pd.DataFrame):
        return None if samples is None else [SampleTable.from_frame(samples)]
    with _blaming(file := _located(samples)):
        return read_sample_file(file)


@contextmanager
def _blaming(file: Path) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise (TooLargeError if isinstance(error, TooLargeError) else ValueError)(
            f"Cannot read {file}. {error}"
        ) from error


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
