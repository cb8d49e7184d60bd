"""Is there anything to draw? Many genes that vary independently have no faithful picture."""

import numpy as np
from scipy.special import ndtri

from pymdr.core import Array
from pymdr.core.eigen import double_centre
from pymdr.core.samples import Samples

_FEW_COLUMNS = 10  # so few can be drawn, whether they vary together or not
_LEVEL = 0.001


def looks_like_noise(samples: Samples, sq_distances: Array) -> bool:
    """Whether many genes carry the variance, and they covary just as independent ones would.

    With s the genes' sums of squares and r their correlations, the squared entries of the Gram matrix add up to
    Σ s(g)·s(h)·r(g,h)². For independent genes r² has a beta distribution, whose mean and variance are known.
    """
    n = samples.n_samples
    squares = np.concatenate([n * block.var(axis=0) for _, block in samples.column_blocks()])
    total = squares.sum()
    shares = squares / total
    concentration = np.sum(shares**2)
    if concentration > 1 / _FEW_COLUMNS:
        return False
    covariation = np.square(0.5 * double_centre(sq_distances) / total).sum() - concentration
    expected = (1 - concentration) / (n - 1)
    variance_of_r2 = 2 * (n - 2) / ((n - 1) ** 2 * (n + 1))
    variance = 2 * (concentration**2 - np.sum(shares**4)) * variance_of_r2
    # Less than chance is no noise either: principal components are uncorrelated by construction.
    return bool(abs(covariation - expected) <= ndtri(1 - _LEVEL) * np.sqrt(variance))
