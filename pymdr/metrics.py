"""Measures of an embedding: with labels, how well it separates classes; without, how truthful it is.

All take `metric`, the distance in `X`. With more than `max_samples` samples, a seeded subsample of that size is
measured. Two DataFrames with the same row names are matched by name.
"""

from typing import TYPE_CHECKING, Union

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pymdr._support.checks import whole_number
from pymdr.core import Array, Matrix
from pymdr.core.geometry import Geometry
from pymdr.core.samples import Samples, as_samples
from pymdr.design.variables import class_labels
from pymdr.scoring.coranking import Comparison, davies_bouldin_of_codes, default_neighborhood
from pymdr.scoring.labels import aligned_with, encode
from pymdr.scoring.splits import stratified_subsample

if TYPE_CHECKING:
    from anndata import AnnData


MAX_SAMPLES = 3000

__all__ = [
    "continuity",
    "davies_bouldin",
    "distance_correlation",
    "quality",
    "residual_variance",
    "rnx_auc",
    "rnx_curve",
    "sample_quality",
    "trustworthiness",
]
Data = Union[ArrayLike, Matrix, Samples, "AnnData"]


def _compared(
    X: Data, Y: Data, metric: str, max_samples: int, labels: ArrayLike | None = None
) -> tuple[Comparison, Array]:
    if isinstance(X, pd.DataFrame) and isinstance(Y, pd.DataFrame) and set(X.index) == set(Y.index):
        Y = Y.iloc[aligned_with(X, pd.Series(np.arange(len(Y)), Y.index), "Y").to_numpy()]
    data, embedded = X if isinstance(X, Samples) else as_samples(X, metric), as_samples(Y)
    if not 3 <= data.n_samples == embedded.n_samples:
        raise ValueError(
            f"X and Y must have the same samples, at least 3; got {data.n_samples} and {embedded.n_samples}."
        )
    embedded.require_finite()
    codes = (
        np.zeros(data.n_samples, dtype=int) if labels is None else encode(aligned_with(X, labels), data.n_samples).codes
    )
    rows = stratified_subsample(codes, whole_number("max_samples", max_samples, 3), np.random.default_rng(0))
    geometry = Geometry(data if len(rows) == data.n_samples else data.part(rows))
    return Comparison(geometry, embedded.dense()[rows]), rows


def _neighborhood(n_neighbors: int | None, n: int) -> int:
    if n_neighbors is None:
        return default_neighborhood(n)
    return whole_number("n_neighbors", n_neighbors, 1, (n - 1) // 2, f" for {n} samples")


def quality(
    X: Data,
    Y: Data,
    n_neighbors: int | None = None,
    *,
    metric: str = "euclidean",
    max_samples: int = MAX_SAMPLES,
    labels: ArrayLike | None = None,
) -> dict[str, float]:
    """All five measures at once, and `n_samples`, the number measured. `labels` only stratify the subsample.

    Examples
    --------
    >>> X = np.array([[0, 0], [1, 5], [3, 1], [7, 2], [12, 0]])
    >>> round(quality(X, X[:, :1])["rnx_auc"], 2)
    0.46
    """
    comparison, rows = _compared(X, Y, metric, max_samples, labels)
    return {**comparison.measures(_neighborhood(n_neighbors, len(rows))), "n_samples": len(rows)}


def trustworthiness(
    X: Data, Y: Data, n_neighbors: int | None = None, *, metric: str = "euclidean", max_samples: int = MAX_SAMPLES
) -> float:
    """Whether neighbours in the picture are true neighbours: 1 is perfect, about 0.5 chance. By default 10
    neighbours.

    Examples
    --------
    >>> X = np.array([[0, 0], [1, 5], [3, 1], [7, 2], [12, 0]])
    >>> round(trustworthiness(X, X[:, :1]), 2)
    0.93
    """
    comparison, rows = _compared(X, Y, metric, max_samples)
    return comparison.trustworthiness(_neighborhood(n_neighbors, len(rows)))


def continuity(
    X: Data, Y: Data, n_neighbors: int | None = None, *, metric: str = "euclidean", max_samples: int = MAX_SAMPLES
) -> float:
    """Whether true neighbours stay neighbours in the picture: 1 is perfect, about 0.5 chance.

    Examples
    --------
    >>> X = np.array([[0, 0], [1, 5], [3, 1], [7, 2], [12, 0]])
    >>> round(continuity(X, X[:, :1]), 2)
    0.93
    """
    comparison, rows = _compared(X, Y, metric, max_samples)
    return comparison.continuity(_neighborhood(n_neighbors, len(rows)))


def rnx_curve(X: Data, Y: Data, *, metric: str = "euclidean", max_samples: int = MAX_SAMPLES) -> Array:
    """The share of the K nearest neighbours that is kept, for K from 1 to n - 2: 1 is perfect, 0 chance.

    Examples
    --------
    >>> X = np.array([[0, 0], [1, 5], [3, 1], [7, 2], [12, 0]])
    >>> rnx_curve(X, X[:, :1]).round(2).tolist()
    [0.2, 0.8, 0.73]
    """
    return _compared(X, Y, metric, max_samples)[0].rnx_curve()


def rnx_auc(X: Data, Y: Data, *, metric: str = "euclidean", max_samples: int = MAX_SAMPLES) -> float:
    """The area under `rnx_curve` on a log scale of K.

    Examples
    --------
    >>> X = np.array([[0, 0], [1, 5], [3, 1], [7, 2], [12, 0]])
    >>> round(rnx_auc(X, X[:, :1]), 2)
    0.46
    """
    return _compared(X, Y, metric, max_samples)[0].rnx_auc()


def sample_quality(X: Data, Y: Data, *, metric: str = "euclidean", max_samples: int = MAX_SAMPLES) -> Array:
    """Each sample's own `rnx_auc`: low where it is drawn among the wrong neighbours; NaN outside the subsample.

    Examples
    --------
    >>> X = np.array([[0, 0], [1, 5], [3, 1], [7, 2], [12, 0]])
    >>> sample_quality(X, X[:, :1]).round(2).tolist()
    [0.27, 0.27, 0.0, 1.0, 0.76]
    """
    comparison, rows = _compared(X, Y, metric, max_samples)
    scores = np.full(as_samples(Y).n_samples, np.nan)
    scores[rows] = comparison.sample_scores()
    return scores


def distance_correlation(X: Data, Y: Data, *, metric: str = "euclidean", max_samples: int = MAX_SAMPLES) -> float:
    """Székely's distance correlation of data and picture, from 0 to 1.

    Examples
    --------
    >>> X = np.array([[0, 0], [1, 5], [3, 1], [7, 2], [12, 0]])
    >>> round(distance_correlation(X, X[:, :1]), 2)
    0.98
    """
    return _compared(X, Y, metric, max_samples)[0].distance_correlation()


def residual_variance(X: Data, Y: Data, *, metric: str = "euclidean", max_samples: int = MAX_SAMPLES) -> float:
    """1 - r² between all n² distances in the data and in the picture: 0 is perfect.

    Examples
    --------
    >>> X = np.array([[0, 0], [1, 5], [3, 1], [7, 2], [12, 0]])
    >>> round(residual_variance(X, X[:, :1]), 2)
    0.09
    """
    return _compared(X, Y, metric, max_samples)[0].residual_variance()


def davies_bouldin(Y: ArrayLike, labels: ArrayLike) -> float:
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

    Examples
    --------
    >>> davies_bouldin([0, 2, 10, 12], ["a", "a", "b", "b"])
    0.2
    """
    samples = as_samples(Y)
    codes = class_labels(aligned_with(Y, labels), samples.n_samples).codes
    samples.require_finite()
    return davies_bouldin_of_codes(samples.dense()[codes >= 0], codes[codes >= 0])
