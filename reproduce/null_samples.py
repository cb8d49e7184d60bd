"""Samples of one kind, for `calibrate.py`: from one class of a real set, or simulated with what real ones have."""

import subprocess
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from anndata import AnnData

import pymdr
from pymdr.core import Array

DATA = Path(__file__).parents[2] / "shared" / "data"
N_GENES = 1500
Source = Callable[[np.random.Generator, int], Array]  # gives so many samples, or as many as there are


def bladder() -> AnnData:
    """Dyrskjøt et al. 2004, in five batches, from Bioconductor's bladderbatch."""
    with TemporaryDirectory() as folder:
        code = f'data(bladderdata, package = "bladderbatch"); saveRDS(bladderEset, "{folder}/bladder.rds")'
        subprocess.run(["Rscript", "-e", code], check=True, capture_output=True)
        return pymdr.read(f"{folder}/bladder.rds", verbose=False)


def raw_set(name: str) -> AnnData:
    """As it is distributed, with all its columns."""
    if name == "bladder":
        return bladder()
    if name == "all_leukemia":
        return pymdr.datasets.all_leukemia()
    if name == "GSE19536":
        adata = pymdr.read(DATA / "files/GSE19536_mirna.csv", DATA / "files/GSE19536_pheno_data.csv", verbose=False)
        adata.obs = adata.obs.rename(columns={"ER": "class"})
    elif name == "airway":
        adata = pymdr.read(DATA / "files/airway_rawcounts.csv.gz", DATA / "files/airway_metadata.csv", verbose=False)
    elif name == "pasilla":
        files = (DATA / "files" / f"pasilla_{part}" for part in ("gene_counts.tsv.gz", "sample_annotation.csv"))
        adata = pymdr.read(*files, verbose=False)
    elif (folder := DATA / "studies" / name).is_dir():
        values, genes = next(folder.glob("[cp]*.gz")), next(folder.glob("genes.*"), None)
        adata = pymdr.read(values, folder / "samples.csv", genes=genes, verbose=False)
    else:
        adata = pymdr.read(DATA / "sets" / f"{name}.h5ad", verbose=False)
    return adata


@cache
def real_set(name: str) -> AnnData:
    """With its values prepared."""
    adata = raw_set(name)
    pymdr.pp.prepare(adata)
    return adata


@cache
def _one_class(name: str) -> Array:
    adata = real_set(name)
    is_kept = adata.obs["class"] == adata.obs["class"].mode()[0]
    if name == "all_leukemia":
        is_kept &= adata.obs["mol.biol"] == "NEG"
    return np.asarray(adata.X[is_kept.to_numpy()], dtype=float)


def real(*names: str) -> Source:
    def draw(rng: np.random.Generator, n: int) -> Array:
        X = _one_class(rng.choice([name for name in names if len(_one_class(name)) >= n] or names))
        return X[np.ix_(rng.permutation(len(X))[:n], rng.permutation(X.shape[1])[:N_GENES])]

    return draw


def simulated(rng: np.random.Generator, n: int) -> Array:
    """Counts with correlated genes, hidden factors, unequal noise and unequal depth, after their preparation."""
    blocks = rng.normal(size=(n, N_GENES // 50)).repeat(50, axis=1)
    factors = rng.normal(size=(n, 3)) * [0.6, 0.4, 0.3] @ rng.normal(size=(3, N_GENES))
    noise = rng.normal(size=(n, N_GENES)) * rng.lognormal(0, 0.1, (n, 1))
    means = np.exp(rng.normal(5, 1.5, N_GENES) + 0.3 * (0.5 * blocks + factors + noise)) * rng.lognormal(0, 0.3, (n, 1))
    adata = AnnData(rng.poisson(means).astype(float))
    pymdr.pp.log_cpm(adata)
    return np.asarray(adata.X)


SOURCES: dict[str, Source] = {
    "first real sets": real("golub", "alon", "cll", "all_leukemia"),
    "other real sets": real("singh", "shipp", "nutt", "alizadeh", "GSE19536"),
    "simulated": simulated,
}


def shifted(X: Array, codes: Array, size: float, rng: np.random.Generator) -> Array:
    """With a shift of its own for each class, of `size` standard deviations in the usual gene."""
    return X + size * X.std(axis=0) * rng.normal(size=(codes.max() + 1, X.shape[1]))[codes]


def cells(X: Array, rng: np.random.Generator, shares: Array | None = None) -> tuple[Array, Array, Array]:
    """Cells of four types around each sample, in proportions that vary. With each one's sample and type."""
    X = X[:, :300]
    shares = np.ones((len(X), 4)) if shares is None else shares
    counts = np.array([rng.multinomial(rng.integers(150, 400), rng.dirichlet(12 * expected)) for expected in shares])
    samples, types = np.divmod(np.arange(counts.size).repeat(counts.ravel()), 4)
    noise = 2 * X.std(axis=0) * rng.normal(size=(len(samples), X.shape[1]))
    return shifted(X[samples], types, 2, rng) + noise, samples, types
