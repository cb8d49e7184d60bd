"""Which matrix of an AnnData a call works on."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import ArrayLike
from scipy import sparse

from pymdr._support.checks import whole_number
from pymdr._support.memory import require_memory
from pymdr._support.wording import spelling
from pymdr.core import Array, Matrix, Sparse
from pymdr.core.samples import PRECOMPUTED, Samples, is_in_memory
from pymdr.core.scale import Scale, ValueSummary
from pymdr.errors import OptionError
from pymdr.findings.values import InputDescription, InputRecord
from pymdr.store.columns import excluded_samples, find_name
from pymdr.store.entries import library_versions
from pymdr.store.history import applied_steps, describe_step, reading_notes, scale_of, value_steps

_HOLDS_DISTANCES = "pymdr_distances"  # in `uns` of an R `dist` that was read from a file


@dataclass(frozen=True)
class Input:
    samples: Samples
    record: InputRecord

    @property
    def gene_names(self) -> pd.Index:
        names, columns = pd.Index(self.samples.gene_names), self.samples.columns
        return names if columns is None else names[columns]

    @property
    def source(self) -> str:
        """The name of the layer or embedding that holds the values, or "X"."""
        return self.record.get("layer", self.record.get("use_rep", "X"))

    def with_columns(self, columns: Array) -> "Input":
        """Only these of its genes or axes, by position."""
        return replace(self, samples=self.samples.part(genes=columns))

    def with_leading_axes(self, count: int) -> "Input":
        """At most so many columns of an embedding, which the record then says."""
        if count >= self.samples.n_genes:
            return self
        return Input(self.samples.part(genes=np.arange(count)), {**self.record, "n_columns": count})


def require_anndata(adata: object) -> None:
    if not isinstance(adata, AnnData):
        raise ValueError(
            f"Expected an AnnData, not {type(adata).__name__}. Wrap a samples x genes matrix in anndata.AnnData, "
            "or use the estimators, such as pymdr.Isomap."
        )


def has_x(adata: AnnData) -> bool:
    return "X" in adata.file if adata.isbacked else adata.X is not None


@contextmanager
def repeated_names_allowed() -> Iterator[None]:
    """Users' data repeat gene names, and pymdr keeps them; anndata's advice to rename them does not apply."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* names are not unique")
        yield


def read_matrix(adata: AnnData, layer: str | None) -> Matrix:
    require_anndata(adata)
    if layer is not None:
        return adata.layers[find_name(layer, adata.layers, "layer")]
    if not has_x(adata):
        others = [spelling().setting("layer", name) for name in adata.layers if name]
        others += [spelling().setting("use_rep", name) for name in adata.obsm]
        raise ValueError("The data have no X." + (f" Choose {' or '.join(others)}." if others else ""))
    if adata.isbacked and adata.is_view:  # anndata loads the X of such a view
        whole = adata._adata_ref
        share = adata.n_obs * adata.n_vars / max(whole.n_obs * whole.n_vars, 1)
        require_memory(share * _size_in_memory(whole.X), "Loading this part of the file", "Take a smaller part.")
    return adata.X


def read_input(
    adata: AnnData,
    layer: str | None = None,
    use_rep: str | None = None,
    mask_var: str | ArrayLike | None = None,
    metric: str = "euclidean",
    n_pcs: int | None = None,
) -> Input:
    """As in scanpy, `n_pcs` takes the first columns of `use_rep`, which is then the stored PCA by default; 0 is off."""
    require_anndata(adata)
    if n_pcs is not None and whole_number("n_pcs", n_pcs, 0) > 0:
        return _leading_axes(adata, layer, use_rep, mask_var, metric, int(n_pcs))
    record: InputRecord = {"metric": metric}
    if use_rep not in (None, "X"):
        _require_no_genes("use_rep", layer, mask_var)
        record["use_rep"] = _obsm_key(adata, str(use_rep))
        matrix = adata.obsm[record["use_rep"]]
        matrix = matrix.to_numpy() if isinstance(matrix, pd.DataFrame) else matrix
        axes = pd.Index([f"{use_rep}[{axis + 1}]" for axis in range(matrix.shape[-1])])
        return Input(Samples(matrix, metric, None, adata.obs_names, axes), record)

    matrix, columns = read_matrix(adata, layer), None
    if layer is None and adata.uns.get(_HOLDS_DISTANCES):
        if metric not in ("euclidean", PRECOMPUTED):
            raise OptionError("metric", f"cannot be {spelling().value(metric)}: the data are distances already.")
        record["metric"] = metric = PRECOMPUTED
    if layer is not None:
        record["layer"] = find_name(layer, adata.layers, "layer")
    if isinstance(mask_var, str):
        record["mask_var"] = find_name(mask_var, adata.var.columns, "gene column")
        columns = _masked_columns(adata.var[record["mask_var"]], adata.n_vars)
    elif mask_var is not None:
        columns = _masked_columns(mask_var, adata.n_vars)
    return Input(Samples(matrix, metric, columns, adata.obs_names, adata.var_names), record)


def _require_no_genes(option: str, layer: str | None, mask_var: str | ArrayLike | None) -> None:
    if layer is not None or mask_var is not None:
        others = f"{spelling().option('layer')} or {spelling().option('mask_var')}"
        raise OptionError(option, f"names a matrix without genes; it cannot be combined with {others}.")


def _obsm_key(adata: AnnData, name: str) -> str:
    """The entry of this name, with or without scanpy's "X_"."""
    spellings = (name, f"X_{name}", name.removeprefix("X_"))
    return find_name(next((key for key in spellings if key in adata.obsm), name), adata.obsm, "obsm entry")


def _leading_axes(
    adata: AnnData, layer: str | None, use_rep: str | None, mask_var: str | ArrayLike | None, metric: str, n_pcs: int
) -> Input:
    _require_no_genes("n_pcs", layer, mask_var)
    if use_rep == "X":
        raise OptionError("n_pcs", f"counts the axes of an embedding, so {spelling().option('use_rep')} cannot be X.")
    if use_rep is None and not any(key.casefold() in ("x_pca", "pca") for key in adata.obsm):
        advice = f"Run {spelling().function('tl.pca')} with {spelling().setting('n_components', n_pcs)} first."
        raise OptionError("n_pcs", f"counts the axes of a stored PCA, and the data have none. {advice}")
    data = read_input(adata, use_rep=use_rep or "pca", metric=metric)
    whole_number("n_pcs", n_pcs, 1, data.samples.n_genes, f" for {data.source!r}")
    return data.with_leading_axes(n_pcs)


def _masked_columns(given: ArrayLike, n_genes: int) -> Array:
    mask = np.asarray(given)
    if mask.dtype != bool or mask.shape != (n_genes,):
        truth = f"{spelling().value(True)} or {spelling().value(False)}"
        raise OptionError("mask_var", f"must be {truth} for each of {n_genes} genes, or name such a gene column.")
    if not mask.any():
        raise OptionError("mask_var", "selects no gene.")
    return np.flatnonzero(mask)


def describe_input(adata: AnnData, data: Input) -> InputDescription:
    """What a report says of the data."""
    record = data.record
    source = f"layer {record['layer']}" if "layer" in record else record.get("use_rep", "X")
    if "n_columns" in record:
        source += f", first {record['n_columns']} axes"
    elif data.samples.columns is not None:
        source += f", genes chosen by {record.get('mask_var', 'a mask')}"
    applied = applied_steps(adata, record.get("layer"))
    steps = list(map(describe_step, applied))
    excluded = excluded_samples(adata)
    if excluded:
        steps.insert(0, f"exclude ({', '.join(excluded)})")
    scale, value_range, first = Scale.DISTANCES if data.samples.holds_distances else Scale.EMBEDDING, "", {}
    if "use_rep" not in record and not data.samples.holds_distances:
        summary = ValueSummary.of(data.samples)
        scale, value_range = scale_of(adata, record.get("layer"), summary), summary.range
        first = cast(dict, next(iter(value_steps(adata, record.get("layer"))), {}))
    title = adata.uns.get("title")
    return {
        "name": title if isinstance(title, str) else "the data",
        "n_samples": data.samples.n_samples,
        "n_genes": data.samples.n_genes,
        "source": source,
        "metric": record["metric"],
        "preprocessing": steps,
        "steps": [step["name"] for step in applied],
        "scale": scale.value,
        "range": value_range,
        "scale_found": first.get("scale_before", scale.value),
        "range_found": first.get("range_before", value_range),
        "versions": library_versions(),
        "reading": reading_notes(adata),
    }


def loaded(matrix: Matrix) -> Array | Sparse:
    """A matrix that is in a file, or a Dask array, in memory."""
    if is_in_memory(matrix):
        return matrix
    require_memory(_size_in_memory(matrix), "Loading the matrix", "Keep fewer genes.")
    return matrix.compute() if hasattr(matrix, "compute") else matrix[:]


def _size_in_memory(matrix: Matrix) -> float:
    """In doubles, for a matrix in a file or a Dask array. A sparse one needs an index beside each stored value."""
    if hasattr(matrix, "group"):  # sparse, in a file
        return 1.5 * matrix.group["data"].size
    if hasattr(matrix, "to_delayed") and sparse.issparse(getattr(matrix, "_meta", None)):
        return 1.5 * sum(block.nnz.compute() for block in matrix.to_delayed().ravel())
    return math.prod(matrix.shape)
