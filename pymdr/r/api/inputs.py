"""R's data arguments as a matrix of samples. This needs neither pandas nor anndata, which are slow to load."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pymdr.core.samples import Samples
from pymdr.io.r.session import call_r
from pymdr.io.r.values import NA_INTEGER, NULL, Borrowed, RValue


@dataclass(frozen=True)
class RData:
    matrix: Any  # samples by genes; a view of R's memory if it is dense
    sample_names: RValue
    gene_names: RValue
    assay: str | None

    def samples(self, metric: str = "euclidean") -> Samples:
        names = (None if value.type == "NULL" else _Names(value) for value in (self.sample_names, self.gene_names))
        return Samples(self.matrix, metric, None, *names)


class _Names:
    """Names that are fetched from R only if an error needs one."""

    def __init__(self, names: RValue) -> None:
        self._names = names

    def __getitem__(self, index: int) -> str:
        return self._names.data[index]


def read_data(x: RValue, assay: Any, argument: str) -> RData:
    parts = Borrowed(call_r("matrix_input", x.to_sexp(), assay, argument)).fields()
    values = parts["values"]
    if values.type == "list":
        from scipy import sparse

        entries, rows, starts, shape = values.data
        matrix = sparse.csc_matrix((_numbers(entries), rows.data, starts.data), shape.simple(), copy=True)
    else:
        matrix = _numbers(values).reshape(values.attr("dim"), order="F")
    matrix = matrix.T if "genes_in_rows" in parts else matrix
    return RData(matrix, parts.get("samples", NULL), parts.get("genes", NULL), parts.get("assay", NULL).simple())


def _numbers(value: RValue) -> Any:
    has_na = value.type != "double" and value.data.min(initial=0) == NA_INTEGER
    return np.where(value.data == NA_INTEGER, np.nan, value.data) if has_na else value.data
