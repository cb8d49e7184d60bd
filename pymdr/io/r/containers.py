"""Between an AnnData and the parts of an R container, which convert-containers.R takes apart and puts together."""

import errno
from pathlib import Path

import pandas as pd
from anndata import AnnData

from pymdr._support.checks import one_of
from pymdr.core import Matrix
from pymdr.core.scale import Scale, ValueSummary
from pymdr.files import is_whole_gzip
from pymdr.io.r import R_CLASSES
from pymdr.io.r.session import Sexp, call_r, rinterface
from pymdr.io.r.to_python import to_matrix, to_python, to_table
from pymdr.io.r.to_r import matrix_to_r, table_to_r, to_r
from pymdr.io.r.values import NULL, PYTHON_TYPES_KEY, R_TYPES_KEY, Borrowed, Hints, Place, RValue, named_list, text
from pymdr.store.inputs import has_x, loaded, read_input, read_matrix, repeated_names_allowed, require_anndata

LAYOUT_KEY = "pymdr_r_layout"  # the container's class, its main assay's name, and where other parts belong
_MAPPINGS = ("obsm", "varm", "obsp", "varp")

_FOR_SCATER = "pymdr_for_scater"  # says that embeddings have scater's names in place of scanpy's
_REDUCED_DIMS = {"X_pca": "PCA", "X_umap": "UMAP", "X_tsne": "TSNE", "X_diffmap": "DiffusionMap"}


def container_to_anndata(x: Sexp, assay: str | int | None = None, argument: str = "x") -> AnnData:
    if not isinstance(x, rinterface().Sexp):
        raise ValueError(f"{argument} must be an R object from rpy2; got a {type(x).__name__}.")
    parts = Borrowed(call_r("take_apart", x, assay, argument)).fields()
    hints = Hints(parts["python_types"].data[0] if "python_types" in parts else None)
    hints.losses += parts["losses"].data.tolist()
    adata = _assemble(parts, (), hints)
    layout = to_python(parts["layout"], ("layout",), hints)
    if layout:
        adata.uns[LAYOUT_KEY] = layout
    if adata.uns.pop(_FOR_SCATER, False):
        for key, name in _REDUCED_DIMS.items():
            if name in adata.obsm and key not in adata.obsm:
                adata.obsm[key] = adata.obsm.pop(name)
    carried = hints.to_carry()
    if carried is not None:
        adata.uns[R_TYPES_KEY] = carried
    hints.warn_of_losses()
    return adata


def _assemble(parts: dict[str, RValue], path: Place, hints: Hints) -> AnnData:
    def entries(slot: str) -> dict[str, RValue]:
        return parts.get(slot, NULL).fields()

    def annotation(axis: str) -> pd.DataFrame:
        table = to_table(parts[axis], (*path, axis), hints)
        if f"{axis}_names" in parts:
            if None in parts[f"{axis}_names"].data:
                hints.lose((*path, f"{axis}_names"), 'missing names, now "NA"')
            names = ["NA" if name is None else name for name in parts[f"{axis}_names"].data]
            table.index = pd.Index(names, dtype=object, name=table.index.name)
        return table

    def aligned(slot: str, name: str, value: RValue) -> object:
        converted = to_python(value, (*path, slot, name), hints)
        return converted.set_axis(tables[slot[:3]].index) if isinstance(converted, pd.DataFrame) else converted

    tables = {axis: annotation(axis) for axis in ("obs", "var")}
    genes_in_rows = "samples_in_rows" not in parts
    with repeated_names_allowed():
        adata = AnnData(
            to_matrix(parts["X"], (*path, "X"), hints, genes_in_rows) if "X" in parts else None,
            layers={n: to_matrix(v, (*path, "layers", n), hints, True) for n, v in entries("layers").items()},
            uns=to_python(parts["uns"], (*path, "uns"), hints) if "uns" in parts else None,
            **tables,
            **{slot: {n: aligned(slot, n, v) for n, v in entries(slot).items()} for slot in _MAPPINGS},
        )
        if "raw" in parts:
            adata.raw = _assemble(parts["raw"].fields(), ("raw",), hints)
    return adata


def anndata_to_container(adata: AnnData, r_class: str | None = None) -> Sexp:
    require_anndata(adata)
    hints, layout = Hints(adata.uns.get(R_TYPES_KEY)), adata.uns.get(LAYOUT_KEY, {})
    r_class = one_of("r_class", layout.get("class", R_CLASSES[0]) if r_class is None else r_class, R_CLASSES)
    parts = _disassemble(adata, (), hints, r_class)
    parts["layout"] = to_r(layout, ("layout",), hints)
    carried = hints.to_carry()
    if carried is not None and r_class not in ("matrix", "data.frame"):
        parts["python_types"] = text(carried)
    container, losses = call_r("put_together", named_list(parts).to_sexp(), r_class)
    hints.losses += Borrowed(losses).data.tolist()
    hints.warn_of_losses()
    return container


def _disassemble(adata: AnnData, path: Place, hints: Hints, r_class: str) -> dict[str, RValue]:
    def assay(matrix: Matrix, *name: str) -> RValue:
        store = "dense" if r_class in ("ExpressionSet", "data.frame") else ""
        return matrix_to_r(matrix, (*path, *name), hints, r_class not in ("matrix", "data.frame"), store)

    def aligned(slot: str, name: str, value: object) -> RValue:
        if slot.endswith("p"):
            return matrix_to_r(value, (*path, slot, name), hints, store="sparse")
        if isinstance(value, pd.DataFrame):  # its index is the container's
            value = value.set_axis([str(row) for row in range(len(value))])
        return to_r(value, (*path, slot, name), hints)

    parts = {}
    if has_x(adata):
        parts["X"] = assay(loaded(read_matrix(adata, None)), "X")
    else:
        hints.learn((*path, "X"), is_absent=True)
    for axis, table in (("obs", adata.obs), ("var", adata.var)):
        numbered = table.set_axis(pd.Index([str(row) for row in range(len(table))], object, name=table.index.name))
        parts[axis], parts[f"{axis}_names"] = table_to_r(numbered, (*path, axis), hints), text(table.index)
    parts["layers"] = named_list({n: assay(v, "layers", n) for n, v in adata.layers.items() if n is not None})
    for slot in _MAPPINGS:
        parts[slot] = named_list({name: aligned(slot, name, value) for name, value in getattr(adata, slot).items()})
    of_user = {key: value for key, value in adata.uns.items() if key not in (LAYOUT_KEY, R_TYPES_KEY, PYTHON_TYPES_KEY)}
    parts["uns"] = to_r(of_user, (*path, "uns"), hints)
    if adata.raw is not None:
        raw = AnnData(adata.raw.X[:], pd.DataFrame(index=adata.obs_names), adata.raw.var, varm=dict(adata.raw.varm))
        parts["raw"] = named_list(_disassemble(raw, ("raw",), hints, "SummarizedExperiment"))
    return parts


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


def rename_for_scater(adata: AnnData) -> None:
    """Beside scaled values, the `logcounts` are those that scanpy kept in `raw`, and colours its own plots by."""
    for key, name in _REDUCED_DIMS.items():
        if key in adata.obsm and name not in adata.obsm:
            adata.obsm[name] = adata.obsm.pop(key)
            adata.uns[_FOR_SCATER] = True
    if not has_x(adata) or "logcounts" in adata.layers:
        return
    summary = ValueSummary.of(read_input(adata).samples)
    name = "counts" if summary.scale == Scale.COUNTS else "logcounts"
    if summary.low < 0 and adata.raw is not None and adata.var_names.isin(adata.raw.var_names).all():
        name, adata.layers["logcounts"] = "scaledata", adata.raw[:, adata.var_names].X
    adata.uns[LAYOUT_KEY] = {**adata.uns.get(LAYOUT_KEY, {}), "main": "X" if name in adata.layers else name}
