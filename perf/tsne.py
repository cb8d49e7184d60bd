"""t-SNE against scikit-learn's up to 500 samples, and against openTSNE's default on 100,000 cells.

python perf/tsne.py [few | many]. The first takes a minute, the second some ten. Linux only.
"""

import resource
import sys
import time
from functools import partial

import openTSNE
from sklearn import manifold
from tall_data import cells
from timing import expression_like, in_turns, verdict

import pymdr
from pymdr.metrics import rnx_auc


def few() -> None:
    for n in (50, 128, 500):
        X = expression_like(n, 10_000)[0]
        reducers = (pymdr.TSNE(), manifold.TSNE(random_state=0))
        areas = [rnx_auc(X, reducer.fit_transform(X)) for reducer in reducers]  # this also loads the compiled code
        ours, theirs = in_turns(*(partial(reducer.fit_transform, X) for reducer in reducers), repeats=3)
        print(
            f"{n} x 10,000: {ours:.3f} s against scikit-learn's {theirs:.2f} s, {theirs / ours:.1f} times faster "
            f"({verdict(theirs > 3 * ours)}); area under R_NX {areas[0]:.3f} against {areas[1]:.3f}"
        )


def many() -> None:
    X = cells(100_000)
    start = time.perf_counter()
    picture = pymdr.TSNE().fit_transform(X)
    ours, gigabytes = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"100,000 x 50: {ours:.0f} s and {gigabytes:.1f} GB; now openTSNE", flush=True)
    start = time.perf_counter()
    peer = openTSNE.TSNE(random_state=0).fit(X)
    theirs = time.perf_counter() - start
    print(
        f"openTSNE: {theirs:.0f} s "
        f"({verdict(ours <= theirs and gigabytes < 4)}); area under R_NX of 3,000 cells {rnx_auc(X, picture):.3f} "
        f"against {rnx_auc(X, peer):.3f}"
    )


if __name__ == "__main__":
    for part in (many, few):  # the memory is the process's peak, so that part comes first
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
