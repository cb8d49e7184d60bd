"""R's own files: .rds and .rda."""

from pathlib import Path

from anndata import AnnData

from pymdr.io.r.containers import anndata_to_container, container_to_anndata
from pymdr.io.r.session import call_r
from pymdr.store.inputs import repeated_names_allowed


def read_r_file(path: Path, assay: str | None = None) -> AnnData:
    x = call_r("read_object", str(path), path.suffix.lower() != ".rds")
    with repeated_names_allowed():
        return container_to_anndata(x, assay).copy()  # a file's values are the caller's to change


def write_r_file(adata: AnnData, path: Path, r_class: str | None = None) -> None:
    call_r(
        "write_object",
        anndata_to_container(adata, r_class),
        str(path),
        None if path.suffix.lower() == ".rds" else path.stem,
    )
