"""What a worker can do for a benchmark before the data are read."""

import numpy as np

from pymdr.benchmark.candidates import embed_each
from pymdr.core.geometry import Geometry


def load_compiled_code(with_classifier: bool, with_tsne: bool) -> None:
    """A tiny problem loads the code, or compiles it in the first run after an installation."""
    points = np.random.default_rng(0).standard_normal((8, 3))
    if with_classifier:
        from pymdr.scoring import svm  # only if it is needed

        svm.leave_out_predictions(points, svm.make_folds(np.arange(8) % 2, np.arange(8), balanced=True))
    if with_tsne:
        embed_each("tsne", Geometry(np.square(points[:, None] - points).sum(axis=2)), [({}, 2)])
