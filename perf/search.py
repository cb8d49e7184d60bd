"""The leave-one-out SVM and the default benchmark against scikit-learn: python perf/search.py GOLUB.h5ad"""

import sys

import numpy as np
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.svm import SVC
from timing import expression_like, in_turns, seconds, verdict

import pymdr
from pymdr.benchmark.candidates import embed_grid
from pymdr.benchmark.options import check_settings
from pymdr.core.geometry import Geometry
from pymdr.core.samples import Samples
from pymdr.scoring.svm import leave_out_predictions, make_folds

SAMPLED_CELLS = 200


def by_scikit_learn(Y: np.ndarray, y: np.ndarray) -> np.ndarray:
    return cross_val_predict(SVC(gamma=1 / Y.var(axis=0).sum()), Y, y, cv=LeaveOneOut())


def leave_one_out(X: np.ndarray, y: np.ndarray, dim: int) -> None:
    Y = pymdr.Isomap(dim).fit_transform(X)

    def by_pymdr() -> np.ndarray:
        return leave_out_predictions(Y, make_folds(y, np.arange(len(y)), balanced=False))

    agreement = np.mean(by_pymdr() == by_scikit_learn(Y, y))
    ours, theirs = in_turns(by_pymdr, lambda: by_scikit_learn(Y, y), repeats=5)
    print(
        f"Leave-one-out, n = {len(y)}, {dim}-D: {1e3 * ours:.1f} ms against {1e3 * theirs:.0f} ms, {agreement:.1%} "
        f"the same predictions, {theirs / ours:.0f} x faster: {verdict(theirs >= 50 * ours)}"
    )


def whole_benchmark(path: str) -> None:
    adata = pymdr.read(path)
    ours = seconds(lambda: pymdr.tl.benchmark(adata, "class", progress=False), 1)
    result, y = pymdr.tl.stored_benchmark(adata), adata.obs["class"].to_numpy()
    settings = check_settings(None, (2, 3, "auto"), "nested", None, adata.n_obs)
    geometry = Geometry(Samples(adata.X))
    candidates = [candidate for name in settings.methods for candidate in embed_grid(name, geometry, settings)]
    embeddings = [c.embedding[:, :dim] for c in candidates for dim in settings.searched_dims if c.serves(dim)]
    cells = [(Y, ~test) for Y in embeddings for test in result.is_test]
    sample = [cells[i] for i in np.random.default_rng(0).choice(len(cells), SAMPLED_CELLS)]
    theirs = seconds(lambda: [by_scikit_learn(Y[rows], y[rows]) for Y, rows in sample], 1) * len(cells) / len(sample)
    print(
        f"Default benchmark: {ours:.1f} s. Its {len(cells):,} searches alone by scikit-learn, from a sample of "
        f"{len(sample)} and halved for two cores: {theirs / 2:.0f} s, {theirs / 2 / ours:.0f} x: "
        f"{verdict(theirs / 2 >= 50 * ours)}"
    )


if __name__ == "__main__":
    for dimension in (2, 3, 15):
        leave_one_out(*expression_like(286, 5000), dimension)
    whole_benchmark(sys.argv[1])
