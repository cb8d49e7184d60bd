"""Some genes' values in every sample."""

from textwrap import shorten

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from pymdr.core import Array
from pymdr.viewer.style import MISSING_COLOR, literal, look, short_names

_MOST_NAMED = 60  # samples
_MOST_IN_KEY = 18  # classes


def draw_heatmap(figure: Figure, z_scores: Array, gene_names: list[str], classes: pd.Series) -> Figure:
    """Samples ordered by class, and genes by the class in which they are highest."""
    codes, names = classes.cat.codes.to_numpy(), classes.cat.categories
    means = np.array([np.nan_to_num(z_scores[codes == code]).mean(axis=0) for code in range(len(names))])
    genes, samples = np.lexsort((-means.max(axis=0), means.argmax(axis=0))), np.argsort(codes, kind="stable")
    height = 0.15 * len(genes) + 0.5
    figure.set_size_inches(float(np.clip(3.5 + 0.15 * len(samples), 6, 10)), height + 1.6)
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
    image = ax.imshow(
        z_scores[samples][:, genes].T,
        colormaps["RdBu_r"].with_extremes(bad=MISSING_COLOR),
        vmin=-3,
        vmax=3,
        aspect="auto",
        interpolation="none",
    )
    ax.set_yticks(
        range(len(genes)), [literal(shorten(gene_names[gene], 60, placeholder="…)")) for gene in genes], fontsize=7
    )
    if len(samples) <= _MOST_NAMED and classes.index.dtype.kind != "i":
        ax.set_xticks(range(len(samples)), short_names(classes.index[samples]), fontsize=7, rotation=90)
    else:
        ax.set(xticks=[], xlabel="Samples")
    figure.colorbar(image, ax=ax, label="Standard deviations from the gene's mean", shrink=min(1, 3 / height))
    if len(names) > _MOST_IN_KEY:  # as the values of a measurement are
        bar.images[0].set_cmap("Purples")
        return figure
    handles = [Patch(color=color) for color in colors[1:]]
    legend = figure.legend(handles, ["."] * len(names), loc="outside upper center", ncols=6, frameon=False)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(literal(name))
    return figure
