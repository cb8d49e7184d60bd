"""The numerical building blocks: arrays in, arrays out."""

from typing import Protocol, TypeAlias

import numpy as np
from scipy import sparse

Array: TypeAlias = np.ndarray  # dense and in memory
Sparse: TypeAlias = sparse.sparray | sparse.spmatrix
Index: TypeAlias = slice | Array


class LazyMatrix(Protocol):
    """A matrix that is read only when it is sliced: in an HDF5 or Zarr file, or a Dask array."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    @property
    def dtype(self) -> np.dtype: ...

    def __getitem__(self, key: Index | tuple[Index, Index], /) -> "Matrix": ...


Matrix: TypeAlias = Array | Sparse | LazyMatrix  # samples by genes, however the user holds them
