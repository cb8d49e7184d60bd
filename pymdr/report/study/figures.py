"""The charts of a study's tables."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from pymdr.benchmark.tables import BASELINES
from pymdr.core import Array
from pymdr.reducers import all_methods
from pymdr.report.benchmark.titles import dim_title, title_of
from pymdr.report.style import Look, literal, look, tidy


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


def draw_noise(figure: Figure, table: pd.DataFrame) -> Figure:
    """Accuracy and index against the noise, as in the paper's Figure 5; averaged if there are several data sets."""
    table = table[~table["method"].isin(list(BASELINES))].replace(np.inf, np.nan)
    panels = table.groupby(["protocol", table["dim"].astype(str)], sort=False)
    figure.set_size_inches(10, 3.1 * len(panels))
    axes = figure.subplots(len(panels), 2, squeeze=False, sharey="col")
    for (left, right), ((protocol, dim), cells) in zip(axes, panels, strict=True):
        for method, style in _looks(table).items():
            by_level = cells[cells["method"] == method].groupby("variance")
            left.plot(by_level["accuracy"].mean(), **style)
            right.plot(by_level["davies_bouldin"].median(), **style)
        for ax, name in ((left, "Accuracy"), (right, "Davies-Bouldin index")):
            ax.set(title=f"{protocol}, {dim_title(dim)}", xlabel="Variance of the noise", ylabel=name)
        left.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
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
    """Each method's mean accuracy less PCA's: a dot for each data set, and a bar for their mean."""
    table = table[~table["method"].isin(list(BASELINES))].astype({"dim": str})
    if "pca" not in set(table["method"]):
        raise ValueError("The comparison is against PCA, which these benchmarks lack.")
    looks = {name: style for name, style in _looks(table).items() if name != "pca"}
    protocols, dims = table["protocol"].unique(), sorted(table["dim"].unique(), key=lambda dim: (len(dim), dim))
    figure.set_size_inches(2 + 3 * len(dims), (1 + 0.3 * len(looks)) * len(protocols))
    axes = figure.subplots(len(protocols), len(dims), squeeze=False, sharex=True, sharey=True)
    for ax, (protocol, dim) in zip(axes.flat, ((p, d) for p in protocols for d in dims), strict=True):
        cells = table[(table["protocol"] == protocol) & (table["dim"] == dim)]
        # Not every method is scored in every dimension and under every protocol.
        accuracy = cells.pivot(index="data", columns="method", values="accuracy").reindex(columns=["pca", *looks])
        for place, (method, style) in enumerate(looks.items()):
            gains = 100 * (accuracy[method] - accuracy["pca"])
            ax.scatter(gains, [place] * len(gains), s=22, alpha=0.8, color=style["color"], marker=style["marker"])
            ax.vlines(gains.mean(), place - 0.35, place + 0.35, color="black")
        ax.axvline(0, color="grey", linestyle="--")
        ax.set_title(f"{protocol}, {dim_title(dim)}")
        tidy(ax)
    axes[0, 0].set_yticks(range(len(looks)), [style["label"] for style in looks.values()])
    axes[0, 0].invert_yaxis()
    figure.supxlabel("Accuracy less that of PCA, in points", fontsize=10)
    return figure
