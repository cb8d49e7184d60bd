"""Plots of a benchmark's result."""

from matplotlib import pyplot
from matplotlib.figure import Figure

from pymdr._support.checks import one_of
from pymdr.benchmark.result import BenchmarkResult
from pymdr.report.benchmark.figures import draw_accuracy, draw_davies_bouldin


def accuracy(result: BenchmarkResult, measure: str = "balanced_accuracy") -> Figure:
    """Box plots of "balanced_accuracy" or "accuracy" over the splits, for each method and dimension."""
    one_of("measure", measure, ("balanced_accuracy", "accuracy"))
    return draw_accuracy(pyplot.figure(layout="constrained"), result, measure)


def davies_bouldin(result: BenchmarkResult) -> Figure:
    """Each method's Davies-Bouldin index against the dimension."""
    return draw_davies_bouldin(pyplot.figure(layout="constrained"), result)
