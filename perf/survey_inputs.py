"""The files that survey.py works on. The arrays are the sizes of the targets; the others were not tuned to."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse
from tall_data import cells
from timing import expression_like

import pymdr


def annotated(X: np.ndarray | sparse.csr_matrix, classes: np.ndarray) -> AnnData:
    n_samples, n_genes = X.shape
    obs = pd.DataFrame({"class": np.array(list("abcdefghijkl"))[classes]}, [f"s{row}" for row in range(n_samples)])
    obs["batch"] = np.array(list("xyz"))[np.random.default_rng(1).integers(3, size=n_samples)]
    return AnnData(X, obs.astype("category"), pd.DataFrame(index=[f"g{gene}" for gene in range(n_genes)]))


def arrays(n_samples: int, n_genes: int) -> AnnData:
    X, classes = expression_like(n_samples, n_genes)
    return annotated(X.astype(np.float32), classes)


def counts(n_samples: int, n_genes: int, n_classes: int) -> AnnData:
    """Overdispersed reads, with unequal depths, five hidden factors, and one gene in twenty changed in each class."""
    rng = np.random.default_rng(2)
    classes = np.arange(n_samples) % n_classes
    changes = rng.normal(0, 0.25, (n_classes, n_genes)) * (rng.random((n_classes, n_genes)) < 0.05)
    logs = rng.normal(1, 3, n_genes) + rng.normal(0, 0.3, (n_samples, 1)) + changes[classes]
    logs += 0.1 * rng.standard_normal((n_samples, 5)) @ rng.standard_normal((5, n_genes))
    return annotated(rng.poisson(np.exp(logs) * rng.gamma(12, 1 / 12, logs.shape)), classes)


def pairs(n_samples: int, n_genes: int) -> AnnData:
    rng, patients, classes = np.random.default_rng(3), np.arange(n_samples) // 2, np.arange(n_samples) % 2
    X = expression_like(n_samples, n_genes)[0] + 0.5 * rng.normal(size=(n_samples, n_genes))[patients]
    adata = annotated((X + 0.1 * np.outer(classes, rng.normal(size=n_genes))).astype(np.float32), classes)
    adata.obs["patient"] = pd.Categorical([f"p{code}" for code in patients])
    return adata


def components_of_cells(n_cells: int) -> AnnData:
    X = cells(n_cells).astype(np.float32)
    return annotated(X, np.digitize(X[:, 0], np.quantile(X[:, 0], [0.25, 0.5, 0.75])))


def sparse_cells(n_cells: int, n_genes: int) -> AnnData:
    rng = np.random.default_rng(0)
    rates = np.exp(rng.normal(-4, 1.6, n_genes) + 0.7 * rng.normal(size=(12, n_genes)))
    types = rng.integers(0, 12, n_cells)
    parts = [sparse.csr_matrix(rng.poisson(rates[some]).astype(np.float32)) for some in np.array_split(types, 100)]
    return annotated(sparse.vstack(parts, format="csr"), types)


def cells_of_donors(n_cells: int, n_genes: int) -> AnnData:
    adata, donors = sparse_cells(n_cells, n_genes), np.arange(n_cells) % 12
    adata.obs = adata.obs.assign(donor=donors.astype(str), batch=(donors % 3).astype(str)).astype("category")
    return adata


INPUTS: dict[str, Callable[[], AnnData]] = {
    "golub": pymdr.datasets.golub,
    "arrays 57 x 22,283": partial(arrays, 57, 22_283),
    "arrays 286 x 22,283": partial(arrays, 286, 22_283),
    "methylation 100 x 850,000": partial(arrays, 100, 850_000),
    "counts 12 x 20,000": partial(counts, 12, 20_000, 2),
    "counts 200 x 20,000": partial(counts, 200, 20_000, 2),
    "counts 2,000 x 20,000": partial(counts, 2000, 20_000, 2),
    "pairs 2,000 x 2,000": partial(pairs, 2000, 2000),
    "pairs 5,000 x 2,000": partial(pairs, 5000, 2000),
    "counts 18 x 45,000": partial(counts, 18, 45_000, 3),
    "counts 160 x 30,000": partial(counts, 160, 30_000, 4),
    "counts 500 x 60,000": partial(counts, 500, 60_000, 2),
    "cells 20,000 x 50": partial(components_of_cells, 20_000),
    "sparse cells 40,000 x 9,000": partial(sparse_cells, 40_000, 9000),
    "donors' cells 40,000 x 9,000": partial(cells_of_donors, 40_000, 9000),
}

STUDY = """methods = ["pca", "isomap", "lle"]
n_splits = 20
[[data]]
path = "data.h5ad"
labels = "class"
[noise]
variances = [0, 0.1]
[simulation]
n_diff_genes = [50, 400]
n_sets = 10
"""


def write_file(name: str, adata: AnnData, folder: Path) -> None:
    """One of the files that a feature's commands name."""
    path = folder / name
    if name == "data.h5ad":
        adata.write_h5ad(path)
    elif name == "values.csv":
        adata.to_df().T.to_csv(path)
    elif name == "samples.csv":
        adata.obs.to_csv(path)
    elif name == "study.toml":
        path.write_text(STUDY)
    elif name == "new.h5ad":
        adata[1::2].copy().write_h5ad(path)
    elif name == "drawn.h5ad":
        drawn = adata[::2].copy()
        pymdr.tl.isomap(drawn)
        drawn.write_h5ad(path)


FILES = ("data.h5ad", "values.csv", "samples.csv", "study.toml", "new.h5ad", "drawn.h5ad")
