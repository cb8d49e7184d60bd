"""R's own files: .rds and .rda."""

import errno
from pathlib import Path

from anndata import AnnData

from pymdr.files import is_whole_gzip
from pymdr.io.r.containers import anndata_to_container, container_to_anndata
from pymdr.io.r.session import call_r
from pymdr.store.inputs import repeated_names_allowed


def read_r_file(path: Path, assay: str | None = None) -> AnnData:
    x = call_r("read_object", str(path), path.suffix.lower() != ".rds")
    with repeated_names_allowed():
        return container_to_anndata(x, assay).copy()  # a file's values are the caller's to change


def write_r_file(adata: AnnData, path: Path, r_class: str | None = None) -> None:
    container = anndata_to_container(adata, r_class)
    try:
        call_r("write_object", container, str(path), None if path.suffix.lower() == ".rds" else path.stem)
    except ValueError:
        if not path.exists() or is_whole_gzip(path):
            raise
    if not is_whole_gzip(path):  # R does not notice when its last write fails
        raise OSError(errno.ENOSPC, "R could not finish the file")
