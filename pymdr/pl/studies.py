"""Plots of the tables of `pymdr.study`."""

import pandas as pd
from matplotlib import pyplot
from matplotlib.figure import Figure

from pymdr.report.study.figures import draw_comparison, draw_noise, draw_simulation


def noise(table: pd.DataFrame) -> Figure:
    """Accuracy and Davies-Bouldin index against the variance, from `study.noise`."""
    return draw_noise(pyplot.figure(layout="constrained"), table)


def simulation(table: pd.DataFrame) -> Figure:
    """Mean accuracy and its spread against the number of genes, or the noise, from `study.simulation`."""
    return draw_simulation(pyplot.figure(layout="constrained"), table)


def gain_over_pca(table: pd.DataFrame) -> Figure:
    """Each method's accuracy less PCA's on each data set, from `study.tabulate`."""
    return draw_comparison(pyplot.figure(layout="constrained"), table)
