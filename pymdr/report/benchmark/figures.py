"""The charts of a benchmark, for its report and for `pl`."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from pymdr.benchmark.result import BenchmarkResult
from pymdr.benchmark.tables import MAJORITY, NO_REDUCTION
from pymdr.report.benchmark.titles import dim_title, title_of
from pymdr.report.style import MISSING_COLOR, literal, look, tidy


def draw_accuracy(figure: Figure, result: BenchmarkResult, measure: str = "balanced_accuracy") -> Figure:
    """Box plots over the splits, one panel for each dimension, with the unreduced data in each."""
    scores, dims = result.scores, result.about["dims"]
    methods = [*result.about["methods"], NO_REDUCTION]
    figure.set_size_inches(2 + 3 * len(dims), 1.1 + 0.33 * len(methods))
    axes = figure.subplots(1, len(dims), sharex=True, sharey=True, squeeze=False)[0]
    for ax, dim in zip(axes, dims, strict=True):
        for place, method in enumerate(methods):
            values = scores.loc[(scores["method"] == method) & scores["dim"].isin([dim, "all"]), measure].dropna()
            if values.empty:
                ax.text(0.5, place, "failed", transform=ax.get_yaxis_transform(), ha="center", va="center")
                continue
            color = MISSING_COLOR if method == NO_REDUCTION else look(place)["color"]
            ax.boxplot(
                [values],
                positions=[place],
                orientation="horizontal",
                widths=0.6,
                patch_artist=True,
                boxprops={"facecolor": (color, 0.55)},
                medianprops={"color": "black", "linewidth": 2},
                flierprops={"markersize": 3},
            )
        ax.axvline(scores.loc[scores["method"] == MAJORITY, measure].mean(), color="grey", linestyle="--")
        ax.set(title=dim_title(dim).replace("chosen", "Chosen"), xlabel=measure.replace("_", " ").capitalize())
        ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        tidy(ax)
    axes[0].set_yticks(range(len(methods)), [literal(title_of(method)) for method in methods])
    axes[0].set_ylim(len(methods) - 0.5, -0.5)
    return figure


def draw_davies_bouldin(figure: Figure, result: BenchmarkResult) -> Figure:
    """The median index of each method against the dimension."""
    figure.set_size_inches(7.5, 3.8)
    ax, indices = figure.subplots(), result.davies_bouldin
    for place, method in enumerate(result.about["methods"]):
        by_dim = indices[indices["method"] == method].groupby("dim")["davies_bouldin"]
        medians = by_dim.quantile(0.5, interpolation="lower").replace(np.inf, np.nan)
        ax.plot(medians.index, medians, label=literal(title_of(method)), **look(place))
    ax.set(xlabel="Dimension", ylabel="Davies-Bouldin index", xticks=sorted(set(indices["dim"])))
    ax.set_ylim(bottom=0)
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    tidy(ax)
    return figure
