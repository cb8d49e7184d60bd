"""Each approximation against the exact solver, at a size where both run: accuracy.py [METHOD ...]. Prints Markdown."""

import sys
import warnings

from scipy.spatial import procrustes
from tall_data import KINDS

import pymdr
from pymdr.reducers import get_method
from pymdr.reducers.method import PAPER_METHODS

SIZES = {"mvu": 600}
warnings.simplefilter("ignore", pymdr.errors.DisconnectedGraphWarning)
print(f"| Method | {' | '.join(KINDS)} |\n|---|{'---|' * len(KINDS)}")
for name in sys.argv[1:] or PAPER_METHODS:
    method, cells = get_method(name), []
    for make in KINDS.values():
        X, reducer = make(SIZES.get(name, 4000)), getattr(pymdr, method.class_name)()
        reducer.set_params(**{key: 15 for key in reducer.get_params() if key == "n_neighbors"})
        exact, rough = (reducer.set_params(solver=solver).fit_transform(X) for solver in ("exact", "approximate"))
        disparity = procrustes(exact, rough)[2]
        change = pymdr.metrics.trustworthiness(X, rough, 15) - pymdr.metrics.trustworthiness(X, exact, 15)
        missed = " **missed**" if disparity > 0.02 and abs(change) > 0.01 else ""
        cells.append(f"{disparity:.3f}, {change:+.3f}{missed}")
    print(f"| {name} | {' | '.join(cells)} |", flush=True)
