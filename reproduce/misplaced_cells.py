"""How many cells that were moved into a wrong cluster does the audit flag, and how many of the others?

python reproduce/misplaced_cells.py [FILE.h5ad COLUMN]; by default scanpy's pbmc68k_reduced and its Louvain clusters.
"""

import sys

import numpy as np
import scanpy

import pymdr

if len(sys.argv) == 3:
    adata, column = pymdr.read(sys.argv[1]), sys.argv[2]
else:
    adata, column = scanpy.datasets.pbmc68k_reduced(), "louvain"
clusters, original, rng = adata.obs[column].to_numpy(), adata.obsm["X_umap"], np.random.default_rng(0)
rates = []
for _ in range(20):
    moved = rng.choice(adata.n_obs, adata.n_obs // 50, replace=False)
    hosts = [rng.choice(np.flatnonzero(clusters != clusters[cell])) for cell in moved]
    adata.obsm["X_umap"] = original.copy()
    adata.obsm["X_umap"][moved] = original[hosts]
    flags = pymdr.tl.audit(adata, "X_umap", progress=False).pictures["X_umap"].misplaced
    rates.append((flags[moved].mean(), np.delete(flags, moved).mean()))
for name, values in zip(("moved cells", "other cells"), np.transpose(rates), strict=True):
    print(f"Flagged of the {name}: {values.mean():.1%} ({values.min():.1%} to {values.max():.1%} in 20 runs)")
