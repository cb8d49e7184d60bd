"""What each method's 2-D picture keeps: python reproduce/faithfulness.py DATA [FLOOR]

DATA is a folder with sets/*.h5ad (bulk studies) and files/kang_pbmc.h5ad. Raw intensities are raised to FLOOR (20 by
default) and logged. Every method runs at its defaults. Prints Markdown.
"""

import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import umap
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn import manifold

import pymdr
from pymdr.reducers import all_methods

Embed = Callable[[np.ndarray], np.ndarray]
LARGEST_LOGARITHM = 100
PERPLEXITIES = (5, 10, 30)


def logged(path: Path, floor: float) -> np.ndarray:
    values = np.asarray(pymdr.read(path).X, dtype=float)
    return np.log2(np.maximum(values, floor)) if values.max() > LARGEST_LOGARITHM else values


def trajectory() -> tuple[np.ndarray, np.ndarray]:
    """1,000 cells along a path on which 50 noisy genes rise and fall in turn; most are early. And their times."""
    rng = np.random.default_rng(0)
    time = rng.random(1000) ** 4
    peaks = np.exp(-0.5 * (np.subtract.outer(time, np.linspace(0, 1, 50)) / 0.08) ** 2)
    return peaks + 0.1 * rng.standard_normal(peaks.shape), time


def by_pymdr(class_name: str, X: np.ndarray) -> np.ndarray:
    return getattr(pymdr, class_name)().fit_transform(X)


def by_scikit_learn(X: np.ndarray) -> np.ndarray:
    """At the best of three perplexities."""
    pictures = [manifold.TSNE(perplexity=p, random_state=0).fit_transform(X) for p in PERPLEXITIES if p < len(X)]
    return max(pictures, key=partial(pymdr.metrics.rnx_auc, X))


def by_umap_learn(X: np.ndarray) -> np.ndarray:
    return umap.UMAP(random_state=0).fit_transform(X)


def distances_kept(X: np.ndarray, Y: np.ndarray) -> float:
    return spearmanr(pdist(X), pdist(Y))[0]


def main(folder: Path, floor: float) -> None:
    bulk = {path.stem: logged(path, floor) for path in sorted((folder / "sets").glob("*.h5ad"))}
    cells = pymdr.read(folder / "files/kang_pbmc.h5ad").obsm["X_pca"].astype(float)
    path, time = trajectory()
    methods: dict[str, Embed] = {name: partial(by_pymdr, method.class_name) for name, method in all_methods().items()}
    methods |= {"scikit-learn's t-SNE": by_scikit_learn, "umap-learn": by_umap_learn}

    columns = [*bulk, "Neighbours, bulk", "Neighbours, cells", "Distances, bulk", "Distances, cells", "Order"]
    print("| Method | " + " | ".join(columns) + " |\n|---|" + "---|" * len(columns))
    for name, embed in methods.items():
        pairs, of_cells = [(X, embed(X)) for X in bulk.values()], embed(cells)
        areas = [pymdr.metrics.rnx_auc(*pair) for pair in pairs]
        figures = [
            *areas,
            np.mean(areas),
            pymdr.metrics.rnx_auc(cells, of_cells),
            np.mean([distances_kept(*pair) for pair in pairs]),
            distances_kept(cells, of_cells),
            abs(spearmanr(embed(path)[:, 0], time)[0]),
        ]
        print(f"| {name} | " + " | ".join(f"{figure:.3f}" for figure in figures) + " |", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(Path(sys.argv[1]), float(sys.argv[2]) if len(sys.argv) > 2 else 20)
