"""Plots of a benchmark's result."""

from matplotlib import pyplot
from matplotlib.figure import Figure

from pymdr._support.checks import one_of
from pymdr.benchmark.result import BenchmarkResult
from pymdr.report.benchmark.figures import draw_accuracy, draw_davies_bouldin


def accuracy(result: BenchmarkResult, measure: str = "balanced_accuracy") -> Figure:
    """Box plots of "balanced_accuracy" or "accuracy" over the splits, for each method and dimension.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(12, 200, 50, shift=3)
    >>> result = pymdr.tl.benchmark(adata, "class", ["pca", "kernel_pca"], 2, n_splits=2, n_jobs=1, progress=False)
    >>> pyplot.close(pymdr.pl.accuracy(result))
    """
    one_of("measure", measure, ("balanced_accuracy", "accuracy"))
    return draw_accuracy(pyplot.figure(layout="constrained"), result, measure)


def davies_bouldin(result: BenchmarkResult) -> Figure:
    """Each method's Davies-Bouldin index against the dimension.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(12, 200, 50, shift=3)
    >>> result = pymdr.tl.benchmark(adata, "class", ["pca", "kernel_pca"], 2, n_splits=2, n_jobs=1, progress=False)
    >>> pyplot.close(pymdr.pl.davies_bouldin(result))
    """
    return draw_davies_bouldin(pyplot.figure(layout="constrained"), result)
