"""Each library's measures, side by side; and whether the replicates differ by more than counting does."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import chdtri

from pymdr.core import Array
from pymdr.core.libraries import MEASURES, Libraries
from pymdr.core.samples import Samples
from pymdr.design.model import SampleModel
from pymdr.design.space import SampleSpace
from pymdr.design.terms import Term, crossed

REPLICATE_DISTANCE = "distance to replicates"
_GENES_FOR_SCATTER = 2000
_ENOUGH_READS = 100  # with which a variation of 5% between replicates adds a quarter to the counting noise
_FEWEST_GENES = 30


def quality_table(space: SampleSpace, libraries: Libraries, terms: Sequence[Term], model: SampleModel) -> pd.DataFrame:
    table = pd.DataFrame(
        {name: libraries[name] for name in MEASURES if name in libraries}, pd.RangeIndex(space.n_samples)
    )
    if (cells := replicate_cells(terms, model)) is not None:
        table[REPLICATE_DISTANCE] = _distance_to_replicates(space, cells)
    return table


def replicate_cells(terms: Sequence[Term], model: SampleModel) -> Array | None:
    """Samples that share their classes share a code. Terms are dropped, the last first, until most have replicates."""
    factors = [each for term in terms for each in term.variables if each.has_classes and not model.is_source(each)]
    while factors and np.median(np.bincount(crossed(*(factor.codes for factor in factors)))) < 2:
        factors.pop()
    return crossed(*(factor.codes for factor in factors)) if factors else None


def scatter_over_poisson(counts: Samples, cells: Array) -> float:
    """Pearson's χ² of the counts among replicates, over what counting alone gives, in the median well-read gene.

    It is NaN if there are too few such genes.
    """
    means = counts.weighted_sums(np.full((1, counts.n_samples), 1 / counts.n_samples))[0]
    genes, df = np.flatnonzero(means >= _ENOUGH_READS), len(cells) - cells.max() - 1
    if len(genes) < _FEWEST_GENES or df < 2:
        return np.nan
    observed = counts.part(genes=genes[:: 1 + len(genes) // _GENES_FOR_SCATTER]).dense()
    totals = pd.DataFrame(observed).groupby(cells).transform("sum").to_numpy()
    expected = totals * (observed.sum(axis=1) / np.maximum(totals.sum(axis=1), 1))[:, None]
    squares = (np.square(observed - expected) / np.maximum(expected, 1e-9)).sum(axis=0)
    return float(np.median(squares) / chdtri(df, 0.5))


def _distance_to_replicates(space: SampleSpace, cells: Array) -> Array:
    """From the mean of the samples that share all of its classes, as a multiple of the usual one. NaN without any."""
    sizes = np.bincount(cells)[cells]
    residuals = space.scores - pd.DataFrame(space.scores).groupby(cells).transform("mean").to_numpy()
    distances = np.sqrt(
        np.square(residuals).sum(axis=1) * sizes / np.where(sizes > 1, sizes - 1, np.nan) + space.remainders
    )
    return distances / max(np.nanmedian(distances), np.finfo(float).tiny)
