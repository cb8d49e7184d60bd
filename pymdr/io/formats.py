"""Choosing the reader or writer for a file."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from anndata import AnnData

from pymdr._support.checks import as_list, one_of
from pymdr.errors import TooLargeError
from pymdr.files import StrPath, atomic_path, require_writable
from pymdr.io.h5ad import read_h5ad, read_zarr, write_h5ad
from pymdr.io.plain_files import read_plain_file, read_sample_file
from pymdr.io.r.containers import LAYOUT_KEY
from pymdr.io.r.files import read_r_file, write_r_file
from pymdr.io.sample_tables import JOIN_KEY, SampleTable
from pymdr.io.tables import Options
from pymdr.store.inputs import repeated_names_allowed

_R_SUFFIXES = (".rds", ".rda", ".rdata")
_ACCESSION = re.compile(r"(GSE\d+(-GPL\d+)?|GDS\d+)", re.IGNORECASE)


def read(
    path: StrPath,
    samples: StrPath | pd.DataFrame | None = None,
    *,
    samples_in: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    annotations: str | Iterable[str] = (),
    assay: str | None = None,
    backed: bool = False,
) -> AnnData:
    """Read expression data, with their sample annotation.

    Parameters
    ----------
    path
        CSV or TSV (also compressed), xlsx, a GEO series matrix or GDS SOFT file, GCT, RES, featureCounts output,
        h5ad, AnnData Zarr, or .rds or .rda (through R). Or a GEO accession, which is downloaded once.
    samples
        A table of the samples, as a file or a DataFrame, which is joined by name; a CLS file; or a series matrix.
    samples_in
        "columns" or "rows" of a plain table. By default the names in `samples` decide, and without those "columns".
    sheet
        The worksheet, if several hold a matrix.
    decimal
        "." or ",", if the values leave it in doubt.
    annotations
        Columns that annotate although they hold numbers. Text columns and names such as Length are recognised.
    assay
        The assay of an R container that becomes `X`.
    backed
        Leave the `X` of an h5ad file on disk, to be read in blocks.
    """
    samples_in = samples_in and one_of("samples_in", samples_in, ("columns", "rows"))
    decimal = decimal and one_of("decimal", decimal, (".", ","))
    file, annotation = _located(path), _read_samples(samples)
    tables = annotation if isinstance(annotation, list) else []
    only_table, suffix = tables[0] if len(tables) == 1 else None, file.suffix.lower()
    given = {
        "samples_in": samples_in,
        "sheet": sheet,
        "decimal": decimal,
        "annotations": annotations,
        "assay": assay,
        "backed": backed,
    }
    with _blaming(file):
        if file.is_dir():
            _require_only(given)
            adata = read_zarr(file)
        elif suffix in _R_SUFFIXES:
            _require_only(given, "assay", "samples_in")
            adata = _oriented(read_r_file(file, assay), samples_in, only_table)
        elif suffix in (".h5ad", ".h5"):
            _require_only(given, "backed")
            adata = read_h5ad(file, backed)
        else:
            _require_only(given, "samples_in", "sheet", "decimal", "annotations")
            adata = read_plain_file(file, sheet, Options(samples_in, decimal, tuple(as_list(annotations)), only_table))
    if tables:
        # Of a workbook's sheets, the one that names most samples; of equals, the shortest, since the matrix may too.
        table = max(tables, key=lambda table: (table.count_matches(adata.obs_names.tolist()), -table.table.size))
        adata.obs, column = table.joined_to(adata.obs)
        adata.uns[JOIN_KEY] = {"joined_by": column}
    elif annotation is not None:
        if len(annotation) != adata.n_obs:
            raise ValueError(f"{samples} has {len(annotation)} labels, but {file} has {adata.n_obs} samples.")
        adata.obs = adata.obs.assign(**{name: column.array for name, column in annotation.items()})
    return adata


def _require_only(given: dict[str, Any], *applicable: str) -> None:
    if strays := [name for name, value in given.items() if value and name not in applicable]:
        raise ValueError(f"The option {strays[0]} does not apply to this kind of file.")


def _oriented(adata: AnnData, samples_in: str | None, table: SampleTable | None) -> AnnData:
    """R's plain matrices are taken to have samples in rows, as in its functions, unless there is word otherwise."""
    if adata.uns.get(LAYOUT_KEY, {}).get("class") not in ("matrix", "data.frame"):
        _require_only({"samples_in": samples_in})
    elif samples_in == "columns" or (
        samples_in is None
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
        from pymdr.io.download import fetch

        return fetch(file.name)
    if not file.exists():
        raise ValueError(f"There is no file {file}.")
    return file


def _read_samples(samples: StrPath | pd.DataFrame | None) -> Any:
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
    """
    require_target(path)
    with atomic_path(path) as draft:
        if draft.suffix.lower() in _R_SUFFIXES:
            write_r_file(adata, draft, r_class)
        else:
            write_h5ad(adata, draft)
