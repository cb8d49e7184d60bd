"""Matrix Market files, and 10x Genomics' folders and HDF5 files."""

import io
import re
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse

from pymdr._support.memory import require_memory
from pymdr.io.grids import rows_in_memory, text_grid
from pymdr.io.h5ad import reading, stored_bytes
from pymdr.io.messages import blaming, some
from pymdr.io.text import first_bytes, inspect_text, require_sparse_shape, unpacked_blocks
from pymdr.store.history import add_reading_notes
from pymdr.store.inputs import repeated_names_allowed

_MATRIX = re.compile(r"(.*?)(matrix)?\.mtx(\.\w+)?")
_GENES = "Gene Expression"
_FEATURE_COLUMNS = ("gene_ids", "gene_symbols", "feature_types")  # as scanpy calls them
_LONGEST_HEADER = 10**6
_BYTES_PER_ENTRY = 100  # no line of a Matrix Market file needs more


def matrices_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if _MATRIX.fullmatch(path.name) and not path.name.startswith("."))


def _beside(matrix: Path, *words: str) -> Path | None:
    """The file of names that belongs to a matrix. GEO puts the sample's name before all three files' names."""
    match = _MATRIX.fullmatch(matrix.name)
    prefix = re.escape(match[1]) if match else "(?!)"
    wanted = re.compile(rf"{prefix}[._]?({'|'.join(words)})\.(tsv|txt)(\.\w+)?")
    return next((path for path in sorted(matrix.parent.iterdir()) if wanted.fullmatch(path.name)), None)


def _lines(path: Path) -> pd.DataFrame:
    with blaming(path.name):
        rows = rows_in_memory(text_grid(inspect_text(path), "\t", has_quoting=False), 0)
    return pd.DataFrame([cells[:3] for _, cells in rows] or {0: []}, dtype=object).fillna("")


def _read_entries(path: Path) -> sparse.csr_matrix:
    from scipy.io import mminfo, mmread  # here, for the start-up time

    with reading("Matrix Market file"):
        n_rows, n_columns, n_entries, _, field, _ = mminfo(io.BytesIO(first_bytes(path, _LONGEST_HEADER)))
        require_sparse_shape(n_rows, n_columns, n_entries)
        if field == "complex":
            raise ValueError("its values are complex numbers")
        # SciPy's parser crashes on a zero byte, and on a damaged last line that lacks its end.
        content = b"".join([*unpacked_blocks(path, _LONGEST_HEADER + _BYTES_PER_ENTRY * n_entries), b"\n"])
        if b"\0" in content:
            raise ValueError("it holds bytes that are no text")
        return sparse.csr_matrix(mmread(io.BytesIO(content), spmatrix=False).T)


def read_matrix_market(path: Path, by_rows: bool = False) -> AnnData:
    """Genes are in rows, as 10x writes them, unless `by_rows` or the numbers of names say otherwise."""
    X = _read_entries(path)
    barcodes, features = _beside(path, "barcodes", "cells", "samples"), _beside(path, "features", "genes")
    samples = None if barcodes is None else _lines(barcodes)[0].tolist()
    genes = None if features is None else _lines(features)
    if by_rows or (samples is not None and len(samples) == X.shape[1] != X.shape[0]):
        X = X.T.tocsr()
    for file, names, expected in ((barcodes, samples, X.shape[0]), (features, genes, X.shape[1])):
        if file is not None and names is not None and len(names) != expected:
            raise ValueError(f"Its header promises {expected:,} names, but {file.name} has {len(names):,}.")
    adata = _assemble(X, samples, genes)
    for what, file in (("samples", barcodes), ("genes", features)):
        add_reading_notes(
            adata,
            f"Named the {what} by {file.name}."
            if file
            else f"No file beside it names the {what}, so they are numbered.",
        )
    return adata


def _assemble(X: sparse.csr_matrix, samples: list[str] | None, features: pd.DataFrame | None) -> AnnData:
    def numbered(count: int) -> pd.Index:
        return pd.Index(np.arange(1, count + 1).astype(str), dtype=object)

    obs = pd.DataFrame(index=numbered(X.shape[0]) if samples is None else pd.Index(samples, dtype=object))
    var, notes = pd.DataFrame(index=numbered(X.shape[1])), []
    if features is not None:
        var = features.set_axis(_FEATURE_COLUMNS[: features.shape[1]], axis=1)
        var = var.set_index("gene_symbols" if "gene_symbols" in var else "gene_ids").rename_axis(None)
    if "feature_types" in var and 0 < (is_gene := (var["feature_types"] == _GENES).to_numpy()).sum() < len(var):
        kinds = some(var["feature_types"][~is_gene].unique())
        notes.append(f"Left out {(~is_gene).sum():,} features that are no genes: {kinds}.")
        X, var = X[:, is_gene], var[is_gene]
    with repeated_names_allowed():
        adata = AnnData(X, obs, var)
    add_reading_notes(adata, *notes)
    return adata


def tenx_groups(file: h5py.File) -> list[str]:
    """One named "matrix" or, before Cell Ranger 3, one for each genome."""
    return [name for name, item in file.items() if isinstance(item, h5py.Group) and {"barcodes", "indptr"} <= set(item)]


def read_tenx_h5(file: h5py.File) -> AnnData:
    names = tenx_groups(file)
    require_memory(sum(stored_bytes(file[name]) for name in names) / 4, "Its content", "Use a larger machine.")
    matrices, features = [], []
    barcodes = {name: pd.Index(file[name]["barcodes"].asstr("utf-8")[:], dtype=object) for name in names}
    for group in (file[name] for name in names):
        n_genes, n_samples = map(int, group["shape"][:])
        require_sparse_shape(n_genes, n_samples, len(group["data"]))
        matrix = sparse.csr_matrix((group["data"][:], group["indices"][:], group["indptr"][:]), (n_samples, n_genes))
        matrix.check_format(full_check=True)
        matrices.append(matrix)
        columns = (
            ("features/id", "features/name", "features/feature_type")
            if "features" in group
            else ("genes", "gene_names")
        )
        features.append(pd.DataFrame({column: group[column].asstr("utf-8")[:] for column in columns}))
    if len(matrices) == 1:
        return _assemble(matrices[0], barcodes[names[0]].tolist(), features[0])
    # Each genome lists the cells that were called for it, and has no counts of the others.
    cells = pd.Index(pd.unique(np.concatenate(list(barcodes.values()))), dtype=object)
    placed = [
        sparse.csr_matrix(
            (np.ones(len(of_matrix), matrix.dtype), (cells.get_indexer(of_matrix), np.arange(len(of_matrix)))),
            (len(cells), len(of_matrix)),
        )
        @ matrix
        for of_matrix, matrix in zip(barcodes.values(), matrices, strict=True)
    ]
    adata = _assemble(sparse.hstack(placed, format="csr"), cells.tolist(), pd.concat(features))
    add_reading_notes(adata, f"Joined the genomes {some(names)} by barcode. A cell that one of them lacks has 0 there.")
    return adata
