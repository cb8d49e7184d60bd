"""R's own files: .rds and .rda."""

from pathlib import Path

from anndata import AnnData

from pymdr.io.r.session import call_r
from pymdr.r import from_anndata, to_anndata
from pymdr.store.inputs import repeated_names_allowed


def read_r_file(path: Path, assay: str | None = None) -> AnnData:
    x = call_r("read_object", str(path), path.suffix.lower() != ".rds")
    with repeated_names_allowed():
        return to_anndata(x, assay).copy()  # a file's values are the caller's to change


def write_r_file(adata: AnnData, path: Path, r_class: str | None = None) -> None:
    call_r(
        "write_object", from_anndata(adata, r_class), str(path), None if path.suffix.lower() == ".rds" else path.stem
    )
