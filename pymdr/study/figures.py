"""The charts of a study's tables."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from pymdr.benchmark.tables import BASELINES
from pymdr.benchmark.titles import dim_title, title_of
from pymdr.core import Array
from pymdr.reducers import all_methods
from pymdr.study.comparison import scored_reducers
from pymdr.viewer.style import Look, literal, look, tidy


class _Line(Look):
    label: str


def _looks(table: pd.DataFrame) -> dict[str, _Line]:
    """A method has one look in every chart."""
    order = list(dict.fromkeys([*all_methods(), *table["method"]]))
    present = [name for name in order if name in set(table["method"]) and name not in BASELINES]
    return {name: {**look(order.index(name)), "label": literal(title_of(name))} for name in present}


def _finish(figure: Figure, axes: Array) -> Figure:
    for ax in axes.flat:
        ax.locator_params("x", nbins=6)
        tidy(ax)
    figure.legend(*axes.flat[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    return figure


def _guessing(ax: Axes, cells: pd.DataFrame, is_upright: bool = False) -> None:
    (ax.axvline if is_upright else ax.axhline)(cells["chance"].mean(), color="grey", linestyle="--")
    (ax.xaxis if is_upright else ax.yaxis).set_major_formatter(PercentFormatter(1, decimals=0))


def draw_scores(figure: Figure, scored: pd.DataFrame) -> Figure:
    """Each method's balanced accuracy and its interval, in a panel for each data set."""
    scored = scored[scored["dim"] == min(scored["dim"], key=lambda dim: (len(dim), dim))]
    panels, looks = scored.groupby(["data", "protocol"], sort=False), _looks(scored)
    n_across = min(len(panels), 4)
    n_down = -(-len(panels) // n_across)
    figure.set_size_inches(1.8 + 2.3 * n_across, (0.8 + 0.22 * len(looks)) * n_down)
    axes = figure.subplots(n_down, n_across, squeeze=False, sharex=True, sharey=True)
    for ax, ((data, protocol), cells) in zip(axes.flat, panels, strict=False):
        for row in cells.itertuples():
            place, style = list(looks).index(row.method), looks[row.method]
            ax.plot([row.ci_low, row.ci_high], [place] * 2, color=style["color"])
            ax.plot(row.score, place, color=style["color"], marker=style["marker"])
        ax.set(title=literal(f"{data}, {protocol}"), xlim=(0, 1.03))
        _guessing(ax, cells, is_upright=True)
        tidy(ax)
    for ax in axes.flat[len(panels) :]:
        ax.set_axis_off()
    axes[0, 0].set_yticks(range(len(looks)), [style["label"] for style in looks.values()])
    axes[0, 0].set_ylim(len(looks) - 0.5, -0.5)
    return figure


def draw_noise(figure: Figure, table: pd.DataFrame) -> Figure:
    """Balanced accuracy and index against the noise, as in the paper's Figure 5, for each data set."""
    table = scored_reducers(table).replace(np.inf, np.nan)
    panels = table.assign(data=table.get("data", "")).groupby(["data", "protocol", "dim"], sort=False)
    figure.set_size_inches(10, 2.8 * len(panels))
    axes = figure.subplots(len(panels), 2, squeeze=False)
    for (left, right), ((data, protocol, dim), cells) in zip(axes, panels, strict=True):
        for method, style in _looks(table).items():
            curve = cells[cells["method"] == method].set_index("variance").sort_index()
            left.plot(curve["score"], **style)
            right.plot(curve["davies_bouldin"], **style)
            if method == "pca":
                left.fill_between(
                    curve.index, curve["ci_low"], curve["ci_high"], color=style["color"], alpha=0.12, linewidth=0
                )
        title = literal(", ".join(filter(None, (data, protocol, dim_title(dim)))))
        for ax, name in ((left, "Balanced accuracy"), (right, "Davies-Bouldin index")):
            ax.set(title=title, xlabel="Variance of the noise", ylabel=name)
        _guessing(left, cells)
    return _finish(figure, axes)


def draw_simulation(figure: Figure, table: pd.DataFrame) -> Figure:
    """Mean accuracy, with the band of 95% of the data sets, as in the paper's Figure 6."""
    swept, other = (
        ("variance", "n_diff_genes")
        if table["variance"].nunique() > table["n_diff_genes"].nunique()
        else ("n_diff_genes", "variance")
    )
    rows, dims = table.groupby(["protocol", other], sort=False), table["dim"].unique()
    figure.set_size_inches(2 + 4 * len(dims), 3.1 * len(rows))
    axes = figure.subplots(len(rows), len(dims), squeeze=False, sharey=True)
    for row_axes, ((protocol, level), cells) in zip(axes, rows, strict=True):
        if other == "n_diff_genes":
            fixed = f", {level} genes"
        elif level:
            fixed = f", noise {level:g}"
        else:
            fixed = ""
        for ax, dim in zip(row_axes, dims, strict=True):
            for method, style in _looks(table).items():
                accuracy = cells[(cells["method"] == method) & (cells["dim"] == dim)].groupby(swept)["accuracy"]
                mean = accuracy.mean()
                ax.plot(mean, **style)
                ax.fill_between(
                    mean.index,
                    accuracy.quantile(0.025),
                    accuracy.quantile(0.975),
                    color=style["color"],
                    alpha=0.12,
                    linewidth=0,
                )
            ax.axhline(0.5, color="grey", linestyle="--")
            xlabel = "Variance of the noise" if swept == "variance" else "Differential genes"
            ax.set(title=f"{protocol}, {dim_title(dim)}{fixed}", xlabel=xlabel)
            ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        row_axes[0].set_ylabel("Accuracy")
    return _finish(figure, axes)


def draw_comparison(figure: Figure, table: pd.DataFrame) -> Figure:
    """Each method's balanced accuracy less PCA's: a dot for each data set, and a bar for their mean."""
    table = scored_reducers(table)
    if "pca" not in set(table["method"]):
        raise ValueError("The comparison is against PCA, which these benchmarks lack.")
    looks = {name: style for name, style in _looks(table).items() if name != "pca"}
    protocols, dims = table["protocol"].unique(), sorted(table["dim"].unique(), key=lambda dim: (len(dim), dim))
    figure.set_size_inches(2 + 3 * len(dims), (1 + 0.3 * len(looks)) * len(protocols))
    axes = figure.subplots(len(protocols), len(dims), squeeze=False, sharex=True, sharey=True)
    for ax, (protocol, dim) in zip(axes.flat, ((p, d) for p in protocols for d in dims), strict=True):
        cells = table[(table["protocol"] == protocol) & (table["dim"] == dim)]
        # Not every method is scored in every dimension and under every protocol.
        accuracy = cells.pivot(index="data", columns="method", values="score").reindex(columns=["pca", *looks])
        for place, (method, style) in enumerate(looks.items()):
            gains = 100 * (accuracy[method] - accuracy["pca"])
            ax.scatter(gains, [place] * len(gains), s=22, alpha=0.8, color=style["color"], marker=style["marker"])
            ax.vlines(gains.mean(), place - 0.35, place + 0.35, color="black")
        ax.axvline(0, color="grey", linestyle="--")
        ax.set_title(f"{protocol}, {dim_title(dim)}")
        tidy(ax)
    axes[0, 0].set_yticks(range(len(looks)), [style["label"] for style in looks.values()])
    axes[0, 0].invert_yaxis()
    low, high = axes[0, 0].get_xlim()
    axes[0, 0].set_xlim(min(low, -1), max(high, 1))  # methods that tie differ only by rounding
    figure.supxlabel("Balanced accuracy less that of PCA, in points", fontsize=10)
    return figure
