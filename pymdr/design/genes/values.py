"""The values that genes are tested on."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from pymdr.core import Array


@dataclass(frozen=True, eq=False)
class GeneValues:
    matrix: Array  # samples x genes: counts, or logarithms to base 2 with NaN for a gap
    var: pd.DataFrame
    are_counts: bool
    lengths: Array | None = None  # likewise: by how much each gene's counts are raised in each sample

    @property
    def genes(self) -> pd.Index:
        return self.var.index

    def pooled(self, pools: Array) -> "GeneValues":
        """With a row for each pool; a sample whose pool is −1 is left out. Counts are summed, and logs averaged."""
        used = np.flatnonzero(pools >= 0)
        if np.array_equal(pools, np.arange(len(pools))):
            return self
        summing = sparse.csr_array((np.ones(len(used)), (pools[used], used)), (pools.max() + 1, len(pools)))
        sums = summing @ np.nan_to_num(self.matrix)
        if not self.are_counts:
            counts = summing @ np.isfinite(self.matrix).astype(float)
            return replace(self, matrix=sums / np.where(counts > 0, counts, np.nan))
        if self.lengths is None:
            return replace(self, matrix=sums)
        # A pool's length is the one that gives its reads the abundance that its samples have together.
        weights = self.matrix + 0.5
        return replace(self, matrix=sums, lengths=(summing @ weights) / (summing @ (weights / self.lengths)))

    def of_genes(self, genes: Array) -> "GeneValues":
        lengths = None if self.lengths is None else self.lengths.take(genes, axis=1)
        return GeneValues(self.matrix.take(genes, axis=1), self.var.iloc[genes], self.are_counts, lengths)

    def of_samples(self, rows: Array) -> "GeneValues":
        """A row of −1 stands for a sample that has none."""
        matrix = np.where(rows[:, None] < 0, 0 if self.are_counts else np.nan, self.matrix[rows])
        return replace(self, matrix=matrix, lengths=None if self.lengths is None else self.lengths[rows])

    @property
    def absent(self) -> Array:
        """Flags the samples without a read, or without a value."""
        return np.count_nonzero(self.matrix if self.are_counts else np.isfinite(self.matrix), axis=1) == 0
