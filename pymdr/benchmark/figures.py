"""The charts of a benchmark, for its report and for `pl`."""

from typing import TYPE_CHECKING, TypeGuard

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import boxplot_stats
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from pymdr.benchmark.options import Dim
from pymdr.benchmark.tables import MAJORITY, NO_REDUCTION, TRAINING_MEAN, by_split
from pymdr.benchmark.titles import cell_title, dim_title, title_of
from pymdr.core import Array
from pymdr.viewer.style import MISSING_COLOR, literal, look, tidy

if TYPE_CHECKING:
    from pymdr.benchmark.result import BenchmarkResult, LabelledResult, QualityResult, RegressionResult, Result


MEASURES = {
    "balanced_accuracy": "Balanced accuracy",
    "accuracy": "Accuracy",
    "r2": "R²",
    "mean_absolute_error": "Mean absolute error",
}


def has_labels(result: "Result") -> TypeGuard["LabelledResult"]:
    return scores_classes(result) or scores_values(result)


def scores_classes(result: "Result") -> TypeGuard["BenchmarkResult"]:
    return "class" in result.samples


def scores_values(result: "Result") -> TypeGuard["RegressionResult"]:
    return "value" in result.samples


def lacks_labels(result: "Result") -> TypeGuard["QualityResult"]:
    return not has_labels(result)


def draw_scores(figure: Figure, result: "LabelledResult", measure: str) -> Figure:
    """Box plots over the splits, one panel for each dimension, with the unreduced data in each."""
    scores, dims = result.scores, result.about["dims"]
    methods = [*result.about["methods"], NO_REDUCTION]
    figure.set_size_inches(min(2 + 3 * len(dims), 10), 1.1 + 0.33 * len(methods))
    axes = figure.subplots(1, len(dims), sharex=True, sharey=True, squeeze=False)[0]
    cells = by_split(scores, measure)
    for ax, dim in zip(axes, dims, strict=True):
        for place, method in enumerate(methods):
            values = cells[method, "all" if method == NO_REDUCTION else dim].to_numpy()
            if len(values) == 0:
                ax.text(0.5, place, "failed", transform=ax.get_yaxis_transform(), ha="center", va="center")
            else:
                _draw_box(ax, values, place, MISSING_COLOR if method == NO_REDUCTION else look(place)["color"])
        guessed = scores.loc[scores["method"].isin([MAJORITY, TRAINING_MEAN]), measure].mean()
        ax.axvline(guessed, color="grey", linestyle="--")
        ax.set(title=dim_title(dim).replace("chosen", "Chosen"), xlabel=MEASURES[measure])
        ax.locator_params("x", nbins=5)
        ax.tick_params("y", left=False)
        if scores_classes(result):
            ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        tidy(ax)
    axes[0].set_yticks(range(len(methods)), [literal(title_of(method)) for method in methods])
    axes[0].set_ylim(len(methods) - 0.5, -0.5)
    return figure


def _draw_box(ax: Axes, values: Array, place: int, color: str) -> None:
    ax.bxp(
        boxplot_stats(values),
        [place],
        widths=0.6,
        orientation="horizontal",
        patch_artist=True,
        showcaps=False,
        manage_ticks=False,
        boxprops={"facecolor": (color, 0.55)},
        medianprops={"color": "black", "linewidth": 2},
        flierprops={"markersize": 3},
    )


def draw_predictions(figure: Figure, result: "RegressionResult", method: str | None = None, dim: Dim = 2) -> Figure:
    """Each sample's mean prediction against its value; by default from the recommended picture."""
    table, name = result.predicted(method, dim), literal(result.about["labels"])
    figure.set_size_inches(4.6, 4.4)
    ax = figure.subplots()
    ax.scatter(table["value"], table["predicted"], s=16, alpha=0.7, color=look(0)["color"], linewidths=0)
    limits = table["value"].agg(["min", "max"]).to_numpy()
    ax.plot(limits, limits, color="grey", linestyle="--")
    ax.set(title=literal(cell_title(*result.cell(method, dim))), xlabel=name, ylabel=f"Predicted {name}")
    tidy(ax)
    return figure


def draw_confusion(figure: Figure, result: "BenchmarkResult", method: str | None = None, dim: Dim = 2) -> Figure:
    """The share of each class's tests that went to each class; by default in the recommended picture."""
    shares = result.confusion(method, dim)
    names, side = [literal(name) for name in shares], min(2.6 + 0.45 * len(shares), 10)
    figure.set_size_inches(side + 0.4, side)
    ax = figure.subplots()
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), share in np.ndenumerate(shares.to_numpy()):
        if share >= 0.005:
            ax.text(column, row, f"{share:.0%}", ha="center", va="center", color="white" if share > 0.5 else "black")
    ax.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor")
    ax.set_yticks(range(len(names)), names)
    ax.set(title=literal(cell_title(*result.cell(method, dim))), xlabel="Taken for", ylabel="True class")
    return figure


def draw_davies_bouldin(figure: Figure, result: "BenchmarkResult") -> Figure:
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
