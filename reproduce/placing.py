"""How well new samples get their classes and foreign ones are flagged: python reproduce/placing.py

Prints the tables of docs/projection.md, from kang_pbmc and the bulk sets in ../shared/data. Needs scanpy; the
`ingest` of scanpy 1.11 fails with pynndescent 0.8 and runs with 0.5.
"""

import warnings
from pathlib import Path

import numpy as np
import scanpy
from anndata import AnnData

import pymdr
from pymdr.core import Array

DATA = Path(__file__).parents[2] / "shared" / "data"
N_SPLITS = 3
N_BULK_SPLITS = 20
NEW_SHARE = 0.3


def placed(cells: AnnData, is_new: Array, is_reference: Array, on_shared_axes: bool = False) -> tuple[AnnData, AnnData]:
    """Variable genes and the PCA come from the reference alone, unless the file's PCA of all cells is used."""
    reference, new = cells[is_reference].copy(), cells[is_new].copy()
    if on_shared_axes:
        pymdr.tl.pca(reference, use_rep="X_pca", key_added="map")
    else:
        pymdr.pp.most_variable_genes(reference, 2000, subset=True)
        new = new[:, reference.var_names].copy()
        pymdr.tl.pca(reference, key_added="map")
    pymdr.tl.project(new, reference, "map", labels="cluster")
    return reference, new


def is_right(new: AnnData, column: str, truth: str = "cluster") -> Array:
    return (new.obs[column].astype(str) == new.obs[truth].astype(str)).to_numpy()


def by_ingest(reference: AnnData, new: AnnData) -> Array:
    reference = AnnData(reference.X.toarray(), reference.obs, reference.var)
    new = AnnData(new.X.toarray(), new.obs.rename(columns={"cluster": "truth"}), new.var)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        scanpy.pp.pca(reference)
        scanpy.pp.neighbors(reference)
        scanpy.tl.ingest(new, reference, obs="cluster", embedding_method="pca")
    return is_right(new, "cluster", "truth")


def print_accuracy(cells: AnnData, splits: list[Array]) -> None:
    ours, theirs, confidence = [], [], []
    for is_new in splits:
        reference, new = placed(cells, is_new, ~is_new)
        ours.extend(is_right(new, "cluster_predicted"))
        confidence.extend(new.obs["cluster_confidence"])
        theirs.extend(by_ingest(reference, new))
    print(f"Right: pymdr {np.mean(ours):.1%}, scanpy's ingest {np.mean(theirs):.1%}")
    for low, high in [(0, 0.7), (0.7, 0.9), (0.9, 1.01)]:
        within = (np.array(confidence) >= low) & (np.array(confidence) < high)
        print(f"Confidence from {low}: {within.mean():.0%} of the cells, {np.array(ours)[within].mean():.1%} right")


def print_foreign(cells: AnnData, splits: list[Array]) -> None:
    print("| Missing from the reference | Cells | From the genes | On a shared PCA |\n|---|---|---|---|")
    for cluster, size in cells.obs["cluster"].value_counts().items():
        is_missing, entries = (cells.obs["cluster"] == cluster).to_numpy(), []
        for on_shared_axes in (False, True):
            shares = []
            for is_new in splits:
                new = placed(cells, is_new | is_missing, ~is_new & ~is_missing, on_shared_axes)[1]
                shares.append(new.obs["map_foreign"].groupby(new.obs["cluster"] == cluster).mean())
            others, same = np.mean(shares, axis=0)
            entries.append(f"{same:.0%} ({others:.0%})")
        print(f"| {cluster} | {size} | {' | '.join(entries)} |", flush=True)


def print_bulk() -> None:
    print("| Bulk set | Right | Flagged, though ordinary | Flagged, of a missing class |\n|---|---|---|---|")
    sets = {name: pymdr.read(DATA / "sets" / f"{name}.h5ad") for name in ("golub", "alon", "shipp")}
    for adata in sets.values():
        pymdr.pp.log(adata, floor=20)
    for name, adata in {"all_leukemia": pymdr.datasets.all_leukemia(), **sets}.items():
        is_common, shares = (adata.obs["class"] == adata.obs["class"].mode()[0]).to_numpy(), []
        for seed in range(N_BULK_SPLITS):
            is_new = np.random.default_rng(seed).random(adata.n_obs) < NEW_SHARE
            whole, partial = (pymdr.tl.pca(adata[rows], copy=True) for rows in (~is_new, ~is_new & is_common))
            new = pymdr.tl.project(adata[is_new], whole, "pca", labels="class", copy=True)
            strangers = pymdr.tl.project(adata[~is_common], partial, "pca", copy=True)
            right = is_right(new, "class_predicted", "class")
            shares.append([right.mean(), new.obs["pca_foreign"].mean(), strangers.obs["pca_foreign"].mean()])
        print(f"| {name} | " + " | ".join(f"{share:.0%}" for share in np.mean(shares, axis=0)) + " |", flush=True)


if __name__ == "__main__":
    kang = pymdr.read(DATA / "files" / "kang_pbmc.h5ad")
    pymdr.pp.normalize_library_size(kang)
    pymdr.pp.log(kang)
    divisions = [np.random.default_rng(seed).random(kang.n_obs) < NEW_SHARE for seed in range(1, N_SPLITS + 1)]
    print_foreign(kang, divisions)
    print_bulk()
    print_accuracy(kang, divisions)
