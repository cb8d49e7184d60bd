"""How well an embedding separates known classes."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from pymdr.core import Array
from pymdr.core.samples import as_samples
from pymdr.labels import beside, class_labels

_COINCIDENT = 1e-12  # centres this close, for the size of the coordinates, differ only by rounding


def davies_bouldin(Y: Any, labels: Any) -> float:
    """The Davies-Bouldin index of the classes in `Y`: 0 is perfect, and lower is better.

    Parameters
    ----------
    Y
        Coordinates, with samples in rows. A vector counts as one axis.
    labels
        Each sample's class. Samples without one are left out. A Series beside a DataFrame is matched by name.

    Returns
    -------
    The mean over classes of the worst ratio of two classes' spreads to the distance of their centres.
    It is infinite if two classes share a centre.
    """
    samples = as_samples(Y)
    codes = class_labels(beside(Y, labels), samples.n_samples).codes
    samples.require_finite()
    return davies_bouldin_of_codes(samples.dense()[codes >= 0], codes[codes >= 0])


def davies_bouldin_of_codes(Y: Array, codes: Array) -> float:
    """The index for finite coordinates and class codes that count from 0 without gaps."""
    classes = [Y[codes == code] for code in range(codes.max() + 1)]
    centres = np.array([members.mean(axis=0) for members in classes])
    spreads = np.array([np.linalg.norm(m - c, axis=1).mean() for m, c in zip(classes, centres, strict=True)])
    apart = cdist(centres, centres)
    np.fill_diagonal(apart, np.inf)
    if apart.min() <= _COINCIDENT * np.abs(Y).max():
        return np.inf
    return float((np.add.outer(spreads, spreads) / apart).max(axis=1).mean())
