"""Plots of a benchmark's result."""

from matplotlib import pyplot
from matplotlib.figure import Figure

from pymdr._support.checks import one_of
from pymdr.benchmark.options import Dim
from pymdr.benchmark.result import BenchmarkResult, LabelledResult, RegressionResult
from pymdr.report.benchmark.figures import MEASURES, draw_confusion, draw_davies_bouldin, draw_predictions, draw_scores


def accuracy(result: LabelledResult, measure: str | None = None) -> Figure:
    """Box plots of a score over the splits, for each method and dimension.

    `measure` is "balanced_accuracy" (the default) or "accuracy"; for a continuous label, "r2" or "mean_absolute_error".

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(12, 200, 50, shift=3)
    >>> result = pymdr.tl.benchmark(adata, "class", ["pca", "kernel_pca"], 2, n_splits=2, n_jobs=1, progress=False)
    >>> pyplot.close(pymdr.pl.accuracy(result))
    """
    _require(result, LabelledResult, "labels")
    measure = one_of("measure", measure or result.MEASURE, [name for name in MEASURES if name in result.scores])
    return draw_scores(pyplot.figure(layout="constrained"), result, measure)


def confusion(result: BenchmarkResult, method: str | None = None, dim: Dim = 2) -> Figure:
    """Which classes the test samples of each class were taken for; by default in the recommended picture.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(12, 200, 50, shift=3)
    >>> result = pymdr.tl.benchmark(adata, "class", "pca", 2, n_splits=2, n_jobs=1, progress=False)
    >>> pyplot.close(pymdr.pl.confusion(result))
    """
    _require(result, BenchmarkResult, "classes")
    return draw_confusion(pyplot.figure(layout="constrained"), result, method, dim)


def predictions(result: RegressionResult, method: str | None = None, dim: Dim = 2) -> Figure:
    """A continuous label's predictions against its values; by default from the recommended picture.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(12, 200, 50, shift=3)
    >>> result = pymdr.tl.benchmark(adata, adata.X[:, 0], "pca", 2, n_splits=2, n_jobs=1, progress=False)
    >>> pyplot.close(pymdr.pl.predictions(result))
    """
    _require(result, RegressionResult, "a continuous label")
    return draw_predictions(pyplot.figure(layout="constrained"), result, method, dim)


def _require(result: object, kind: type, labels: str) -> None:
    if not isinstance(result, kind):
        raise ValueError(f"This plot needs the result of a benchmark with {labels}.")


def davies_bouldin(result: BenchmarkResult) -> Figure:
    """Each method's Davies-Bouldin index against the dimension.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(12, 200, 50, shift=3)
    >>> result = pymdr.tl.benchmark(adata, "class", ["pca", "kernel_pca"], 2, n_splits=2, n_jobs=1, progress=False)
    >>> pyplot.close(pymdr.pl.davies_bouldin(result))
    """
    _require(result, BenchmarkResult, "classes")
    return draw_davies_bouldin(pyplot.figure(layout="constrained"), result)
