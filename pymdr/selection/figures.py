"""The charts of a gene selection."""

from textwrap import shorten

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from pymdr.core import Array
from pymdr.selection.gene_list import GeneList
from pymdr.viewer.style import MISSING_COLOR, literal, look, tidy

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


def draw_heatmap(figure: Figure, z_scores: Array, gene_names: list[str], classes: pd.Series) -> Figure:
    """Samples ordered by class, and genes by the class in which they are highest."""
    codes, names = classes.cat.codes.to_numpy(), classes.cat.categories
    means = np.array([z_scores[codes == code].mean(axis=0) for code in range(len(names))])
    genes, samples = np.lexsort((-means.max(axis=0), means.argmax(axis=0))), np.argsort(codes, kind="stable")
    height = 0.15 * len(genes) + 0.5
    figure.set_size_inches(10, height + 1)
    bar, ax = figure.subplots(2, sharex=True, height_ratios=(0.2, height))
    colors = [MISSING_COLOR, *(look(code)["color"] for code in range(len(names)))]
    bar.imshow(
        codes[None, samples],
        ListedColormap(colors),
        vmin=-1.5,
        vmax=len(names) - 0.5,
        aspect="auto",
        interpolation="none",
    )
    bar.set_axis_off()
    image = ax.imshow(z_scores[samples][:, genes].T, "RdBu_r", vmin=-3, vmax=3, aspect="auto", interpolation="none")
    ax.set_yticks(
        range(len(genes)), [literal(shorten(gene_names[gene], 60, placeholder="…)")) for gene in genes], fontsize=7
    )
    ax.set(xticks=[], xlabel="Samples")
    figure.colorbar(image, ax=ax, label="Standard deviations from the gene's mean", shrink=min(1, 3 / height))
    handles = [Patch(color=color) for color in colors[1:]]
    legend = figure.legend(handles, ["."] * len(names), loc="outside upper center", ncols=6, frameon=False)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(literal(name))
    return figure
