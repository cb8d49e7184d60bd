"""The audit of 100,000 cells against their neighbour search, and beside ZADU (`pip install zadu`) at 5,000."""

import numpy as np
from anndata import AnnData
from sklearn.cluster import KMeans
from tall_data import KINDS
from timing import in_turns, peak_bytes, verdict

import pymdr
from pymdr.core.samples import Samples
from pymdr.core.tall import TallGeometry

K = 15


def with_picture(X: np.ndarray) -> AnnData:
    adata = AnnData(X)
    adata.obsm["X_picture"] = pymdr.PCA().fit_transform(X)
    adata.obs["cluster"] = KMeans(20, n_init=1, random_state=0).fit(X[:5000]).predict(X).astype(str)
    return adata


def against_the_search(kind: str, X: np.ndarray) -> None:
    adata = with_picture(X)

    def audit() -> None:
        pymdr.tl.audit(adata, labels="cluster", progress=False)

    search, ours = in_turns(lambda: TallGeometry(Samples(X), 0).nearest(K), audit, repeats=1)
    memory = peak_bytes(audit) / 1e9
    is_met = ours <= 1.5 * search and memory < 4
    print(f"{kind}: {ours:.1f} s = {ours / search:.2f} x the search, {memory:.2f} GB of arrays: {verdict(is_met)}")


def beside_zadu(X: np.ndarray) -> None:
    from zadu.measures import trustworthiness_continuity

    adata = with_picture(X)

    def zadu() -> tuple[dict[str, float], dict[str, np.ndarray]]:
        return trustworthiness_continuity.measure(X, adata.obsm["X_picture"], K, return_local=True)

    theirs, ours = in_turns(zadu, lambda: pymdr.tl.audit(adata, progress=False), repeats=2)
    local = zadu()[1]
    expected = np.clip(local["local_trustworthiness"] + local["local_continuity"] - 1, 0, 1)
    difference = np.abs(expected - adata.obs["picture_quality"]).max()
    print(f"5,000 cells: {ours:.2f} s, ZADU {theirs:.2f} s; a cell's quality differs by at most {difference:.1g}")


if __name__ == "__main__":
    for kind, make in KINDS.items():
        against_the_search(kind, make(100_000))
    beside_zadu(KINDS["cells"](5000))
