"""The Davies-Bouldin index."""

import numpy as np
from scipy.spatial.distance import cdist

from pymdr.core import Array

_COINCIDENT = 1e-12  # centres this close, for the size of the coordinates, differ only by rounding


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
