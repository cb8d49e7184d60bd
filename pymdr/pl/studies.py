"""Plots of the tables of `pymdr.study`."""

import pandas as pd
from matplotlib import pyplot
from matplotlib.figure import Figure

from pymdr.report.study.figures import draw_comparison, draw_noise, draw_simulation


def noise(table: pd.DataFrame) -> Figure:
    """Accuracy and Davies-Bouldin index against the variance, from `study.noise`.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(12, 200, 50, shift=3)
    >>> table = pymdr.study.noise(adata, "class", [0, 0.1], methods="pca", n_splits=2, n_jobs=1, progress=False)
    >>> pyplot.close(pymdr.pl.noise(table))
    """
    return draw_noise(pyplot.figure(layout="constrained"), table)


def simulation(table: pd.DataFrame) -> Figure:
    """Mean accuracy and its spread against the number of genes, or the noise, from `study.simulation`.

    Examples
    --------
    >>> import pymdr
    >>> table = pymdr.study.simulation([0, 50], 0, 1, methods="pca", n_genes=100, n_jobs=1, progress=False)
    >>> pyplot.close(pymdr.pl.simulation(table))
    """
    return draw_simulation(pyplot.figure(layout="constrained"), table)


def gain_over_pca(table: pd.DataFrame) -> Figure:
    """Each method's accuracy less PCA's on each data set, from `study.tabulate`.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(12, 200, 50, shift=3)
    >>> result = pymdr.tl.benchmark(adata, "class", ["pca", "kernel_pca"], 2, n_splits=2, n_jobs=1, progress=False)
    >>> pyplot.close(pymdr.pl.gain_over_pca(pymdr.study.tabulate({"simulated": result})))
    """
    return draw_comparison(pyplot.figure(layout="constrained"), table)
