"""The charts of a gene selection."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pymdr.selection.gene_list import GeneList
from pymdr.viewer.style import MISSING_COLOR, look, tidy

_MOST_NUMBERED = 8


def draw_coefficients(figure: Figure, stored: GeneList) -> Figure:
    sizes = np.linalg.norm(stored.coefficients, axis=0)
    numbers = np.arange(1, len(sizes) + 1)
    is_kept = np.isin(numbers, stored.components)
    figure.set_size_inches(5.4, 3.2)
    ax = figure.subplots()
    ax.bar(numbers, sizes, color=np.where(is_kept, look(0)["color"], MISSING_COLOR).tolist())
    for number in sorted(numbers[is_kept], key=lambda number: -sizes[number - 1])[:_MOST_NUMBERED]:
        ax.annotate(str(number), (number, sizes[number - 1]), ha="center", va="bottom")
    measure = "Size of the coefficient" if stored.rule.is_papers else "Association with the classes"
    ax.set(xlabel="Principal component (kept ones in colour)", ylabel=measure)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    tidy(ax)
    return figure


def draw_loadings(figure: Figure, stored: GeneList) -> Figure:
    figure.set_size_inches(5.4, 3.2)
    ax = figure.subplots()
    if stored.rule.is_papers:
        sizes = np.abs(stored.loadings)
        bins = np.linspace(0, sizes.max(), 50).tolist()
        for place, number in enumerate(stored.components):
            color = look(place)["color"]
            ax.hist(sizes[:, place], bins, histtype="step", linewidth=1.5, color=color, label=f"PC {number}")
        ax.set(xlabel="Absolute loading", ylabel="Genes")
    else:
        ax.hist(stored.gene_scores, 50, color=look(0)["color"])
        ax.set(xlabel="Loading on the classes' direction", ylabel="Genes")
    ax.axvline(stored.threshold, color="black", linestyle="--", label=f"Threshold {stored.threshold:.3g}")
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    tidy(ax)
    return figure
