"""Exact MVU with k = 10 on five kinds of wide data, against cvxpy with SCS at its defaults.

`python mvu.py` takes about ten minutes; `python mvu.py ours` leaves SCS out.
"""

import sys
from functools import partial

import cvxpy
import numpy as np
from timing import expression_like, peak_bytes, seconds, verdict

import pymdr
from pymdr.core.geometry import Geometry
from pymdr.core.graph import undirected_graph
from pymdr.core.samples import Samples

N_GENES = 20_000
SCS_SECONDS = 60  # it is stopped then, and the ratio is a lower bound


def factors(n: int, n_factors: int, noise: float, n_classes: int = 1) -> np.ndarray:
    rng = np.random.default_rng(1)
    X = rng.standard_normal((n, n_factors)) @ rng.standard_normal((n_factors, N_GENES))
    X += rng.standard_normal((n_classes, N_GENES))[np.arange(n) % n_classes]
    X += noise * rng.standard_normal(X.shape)
    return X


INPUTS = {
    "20 falling factors": lambda n: expression_like(n, N_GENES)[0],
    "8 factors and noise": partial(factors, n_factors=8, noise=1),
    "3 factors and noise": partial(factors, n_factors=3, noise=1),
    "5 classes": partial(factors, n_factors=6, noise=3, n_classes=5),
    "noise": partial(factors, n_factors=0, noise=1),
}


def by_scs(X: np.ndarray) -> tuple[float, float]:
    """Seconds, without those for the graph, and the trace."""
    graph = undirected_graph(Geometry(Samples(X)), 10)
    i, j, unit = graph.heads, graph.tails, np.median(graph.sq_lengths)
    K = cvxpy.Variable((len(X), len(X)), PSD=True)
    edges = K[i, i] + K[j, j] - 2 * K[i, j] == graph.sq_lengths / unit
    problem = cvxpy.Problem(cvxpy.Maximize(cvxpy.trace(K)), [edges, cvxpy.sum(K) == 0])
    return seconds(lambda: problem.solve(solver="SCS", time_limit_secs=SCS_SECONDS), 1), problem.value * unit


def fitted(X: np.ndarray, repeats: int) -> tuple[float, "pymdr.MVU", str]:
    mvu = pymdr.MVU(n_neighbors=10, solver="exact")
    taken = seconds(lambda: mvu.fit(X), repeats)
    return taken, mvu, f"{taken:.2f} s, gap {mvu.duality_gap_:.0e}, violation {mvu.constraint_violation_:.0e}"


ratios = []
for name, make in INPUTS.items():
    X = make(461)
    ours, mvu, line = fitted(X, 3)
    if "ours" not in sys.argv:
        theirs, trace = by_scs(X)
        ratios.append(theirs / ours)
        line += f"; SCS {theirs:.1f} s, its trace differs by {trace / mvu.trace_ - 1:.0e}; {ratios[-1]:.0f} x faster"
    print(f"461 samples, {name}: {line}", flush=True)
if ratios:
    print(f"{min(ratios):.0f} to {max(ratios):.0f} times faster than SCS: {verdict(min(ratios) >= 15)}")

groups = factors(461, n_factors=1, noise=1, n_classes=12)
print(f"461 samples, 12 separate groups: {fitted(groups, 1)[2]}", flush=True)

for name in ("20 falling factors", "8 factors and noise", "3 factors and noise"):
    X = INPUTS[name](2000)
    _, mvu, line = fitted(X, 1)
    peak = peak_bytes(partial(mvu.fit, X))
    print(f"2,000 samples, {name}: {line}, {peak / 1e9:.2f} GB beside the data", flush=True)

roll = pymdr.MVU(solver="exact")
taken = seconds(partial(roll.fit, pymdr.datasets.swiss_roll(800).X), 1)
print(f"Swiss roll of 800 points: {taken:.1f} s, gap {roll.duality_gap_:.0e}")
