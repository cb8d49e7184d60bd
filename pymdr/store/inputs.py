"""Which matrix of an AnnData a call works on."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import ArrayLike

from pymdr._support.input_records import InputDescription, InputRecord
from pymdr._support.memory import require_memory
from pymdr._support.spelling import spelling
from pymdr.core import Array, Matrix, Sparse
from pymdr.core.samples import Samples
from pymdr.core.scale import describe_scale
from pymdr.core.storage import is_in_memory
from pymdr.errors import OptionError
from pymdr.store.columns import find_name
from pymdr.store.entries import library_versions
from pymdr.store.exclusions import excluded_samples
from pymdr.store.history import applied_steps, describe_step, value_steps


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
    return adata.X


def read_input(
    adata: AnnData,
    layer: str | None = None,
    use_rep: str | None = None,
    mask_var: str | ArrayLike | None = None,
    metric: str = "euclidean",
) -> Input:
    require_anndata(adata)
    record: InputRecord = {"metric": metric}
    if use_rep not in (None, "X"):
        if layer is not None or mask_var is not None:
            others = f"{spelling().option('layer')} or {spelling().option('mask_var')}"
            raise OptionError("use_rep", f"names a matrix without genes; it cannot be combined with {others}.")
        record["use_rep"] = find_name(str(use_rep), adata.obsm, "obsm entry")
        matrix = adata.obsm[record["use_rep"]]
        matrix = matrix.to_numpy() if isinstance(matrix, pd.DataFrame) else matrix
        axes = pd.Index([f"{use_rep}[{axis + 1}]" for axis in range(matrix.shape[-1])])
        return Input(Samples(matrix, metric, None, adata.obs_names, axes), record)

    matrix, columns = read_matrix(adata, layer), None
    if layer is not None:
        record["layer"] = find_name(layer, adata.layers, "layer")
    if isinstance(mask_var, str):
        record["mask_var"] = find_name(mask_var, adata.var.columns, "gene column")
        columns = _masked_columns(adata.var[record["mask_var"]], adata.n_vars)
    elif mask_var is not None:
        columns = _masked_columns(mask_var, adata.n_vars)
    return Input(Samples(matrix, metric, columns, adata.obs_names, adata.var_names), record)


def _masked_columns(given: ArrayLike, n_genes: int) -> Array:
    mask = np.asarray(given)
    if mask.dtype != bool or mask.shape != (n_genes,):
        raise OptionError("mask_var", f"must be True or False for each of {n_genes} genes, or name such a gene column.")
    if not mask.any():
        raise OptionError("mask_var", "selects no gene.")
    return np.flatnonzero(mask)


def describe_input(adata: AnnData, data: Input) -> InputDescription:
    """What a report says of the data."""
    record = data.record
    source = f"layer {record['layer']}" if "layer" in record else record.get("use_rep", "X")
    if data.samples.columns is not None:
        source += f", genes chosen by {record.get('mask_var', 'a mask')}"
    steps = [describe_step(step) for step in applied_steps(adata, record.get("layer"))]
    excluded = excluded_samples(adata)
    if excluded:
        steps.insert(0, f"exclude ({', '.join(excluded)})")
    title = adata.uns.get("title")
    return {
        "name": title if isinstance(title, str) else "the data",
        "n_samples": data.samples.n_samples,
        "n_genes": data.samples.n_genes,
        "source": source,
        "metric": record["metric"],
        "preprocessing": steps,
        "scale": "" if "use_rep" in record else describe_scale(data.samples),
        "scale_found": next((step["scale_before"] for step in value_steps(adata, record.get("layer"))), ""),
        "versions": library_versions(),
    }


def loaded(matrix: Matrix) -> Array | Sparse:
    """A matrix that is in a file, or a Dask array, in memory."""
    if is_in_memory(matrix):
        return matrix
    if not hasattr(matrix, "format"):  # a sparse one in a file has a format, and is far smaller than its shape
        require_memory(math.prod(matrix.shape), "Loading the matrix", "Keep fewer genes.")
    return matrix.compute() if hasattr(matrix, "compute") else matrix[:]
