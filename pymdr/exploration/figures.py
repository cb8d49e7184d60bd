"""The charts of the sample checks, for the reports and for `pl`."""

from collections.abc import Iterable
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter, FuncFormatter, MaxNLocator, PercentFormatter
from scipy.cluster.hierarchy import dendrogram, linkage
from scipy.spatial.distance import squareform

from pymdr.core import Array
from pymdr.core.libraries import GENES_DETECTED, LIBRARY_SIZE, N_CELLS, SHARES
from pymdr.exploration.checks import SampleChecks
from pymdr.scoring.uncertainty import LEVEL
from pymdr.viewer.style import COLORS, DOWN_COLOR, MISSING_COLOR, UP_COLOR, literal, look, short_names, tidy

_MOST_COLUMNS = 15
_FLAGGED = "#B2182B"
_MOST_BARS = 4
_MOST_CONTRASTS = 3
_MOST_NAMED = 60  # samples
_MOST_IN_KEY = 10  # classes


def draw_scree(figure: Figure, checks: SampleChecks) -> Figure:
    figure.set_size_inches(4.2, 3)
    ax = figure.subplots()
    ax.bar(np.arange(1, len(checks.variance_ratio) + 1), checks.variance_ratio, color=look(0)["color"])
    ax.set(xlabel="Principal component", ylabel="Share of the variance", xlim=(0.4, len(checks.variance_ratio) + 0.6))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0 if checks.variance_ratio[0] > 0.05 else 1))
    ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    tidy(ax)
    return figure


def draw_column_axes(figure: Figure, checks: SampleChecks) -> Figure:
    """R² of the strongest columns with each principal component."""
    if checks.axes.empty:
        raise ValueError("There is no sample column to draw.")
    table = checks.axes.head(_MOST_COLUMNS)
    figure.set_size_inches(2.6 + 0.55 * table.shape[1], 0.9 + 0.32 * len(table))
    ax = figure.subplots()
    ax.imshow(table, "Blues", vmin=0, vmax=1, aspect="auto", interpolation="none")
    for (row, axis), share in np.ndenumerate(table):
        if share >= 0.1:
            ax.text(axis, row, f"{share:.0%}", ha="center", va="center", fontsize=8, color="w" if share > 0.6 else "k")
    titles = [f"PC {axis + 1}\n{checks.variance_ratio[axis]:.0%}" for axis in range(table.shape[1])]
    ax.set_xticks(range(len(titles)), titles, fontsize=8)
    ax.set_yticks(range(len(table)), short_names(table.index), fontsize=9)
    ax.tick_params(length=0, labeltop=True, labelbottom=False)
    ax.spines[:].set_color("#cccccc")
    return figure


def draw_quality(figure: Figure, checks: SampleChecks) -> Figure:
    """A panel for each measure of the libraries, with the samples in rows by the first column's classes."""
    table, main = (
        checks.quality,
        [name for name in annotated_columns(checks)[:1] if checks.model.variables[name].has_classes],
    )
    if table.empty:
        raise ValueError("These data have no measures of their libraries, and no replicates.")
    codes = checks.model.variables[main[0]].codes if main else np.zeros(len(table), dtype=int)
    rows = np.argsort(codes, kind="stable")
    is_flagged = np.isin(rows, [flag.row for flag in checks.flags])
    colors = np.where(codes[rows] < 0, MISSING_COLOR, np.take(COLORS, codes[rows], mode="wrap"))
    figure.set_size_inches(2.2 + 1.25 * table.shape[1], float(np.clip(1.1 + 0.15 * len(rows), 2.2, 7)))
    axes = figure.subplots(1, table.shape[1], sharey=True, squeeze=False)[0]
    for ax, (name, values) in zip(axes, table.iloc[rows].items(), strict=True):
        size = float(np.clip(1500 / len(rows), 2, 20))
        ax.scatter(values, range(len(rows)), size, colors, linewidths=0, rasterized=len(rows) > 2000)
        ax.scatter(
            values[is_flagged], np.flatnonzero(is_flagged), size + 45, "none", edgecolors=_FLAGGED, linewidths=0.9
        )
        ax.set_xlim(0, 1.12 * values.max() or 1)  # from 0, so that a small difference looks small
        ax.set_title(fill(str(name), 13), fontsize=9)
        ax.xaxis.set_major_locator(MaxNLocator(2, steps=[1, 2, 5, 10]))
        is_count = name in (N_CELLS, LIBRARY_SIZE, GENES_DETECTED)
        ax.xaxis.set_major_formatter(
            EngFormatter(sep="")
            if is_count
            else FuncFormatter(lambda share, _: f"{100 * share:g}%")
            if name in SHARES
            else "{x:g}"
        )
        ax.tick_params(labelsize=8, left=False)
        tidy(ax)
    _name_samples(axes[0], checks, rows)
    axes[0].set_ylim(len(rows) - 0.3, -0.7)
    if main and checks.model.variables[main[0]].n_levels <= _MOST_IN_KEY:
        levels = short_names(checks.model.variables[main[0]].levels)
        legend = figure.legend(
            [Patch(color=color) for color in COLORS[: len(levels)]],
            ["."] * len(levels),
            loc="outside lower center",
            ncols=5,
            frameon=False,
            fontsize=8,
        )
        for text, level in zip(legend.get_texts(), levels, strict=True):
            text.set_text(level)
    return figure


def draw_proportions(
    figure: Figure, proportions: pd.DataFrame, classes: pd.Series | None, flagged: Iterable[str]
) -> Figure:
    """A bar for each sample, in the order of their classes. Flagged ones have red names."""
    rows = np.arange(len(proportions)) if classes is None else classes.sort_values(kind="stable").index.to_numpy()
    names = np.array(short_names(proportions.index))[rows]
    if classes is not None and classes.dtype == "category":
        names = np.array(
            [f"{name} ({level})" for name, level in zip(names, short_names(classes.iloc[rows]), strict=True)]
        )
    figure.set_size_inches(9, float(np.clip(1 + 0.2 * max(len(rows), proportions.shape[1]), 2.4, 12)))
    ax, shown = figure.subplots(), proportions.iloc[rows]
    ends = shown.cumsum(axis=1).to_numpy().T
    bars = [
        ax.barh(range(len(rows)), shares, left=end - shares, color=look(code)["color"])
        for code, (shares, end) in enumerate(zip(shown.to_numpy().T, ends, strict=True))
    ]
    ax.set_yticks(range(len(rows)), names, fontsize=8)
    for label, is_flagged in zip(ax.get_yticklabels(), shown.index.isin(flagged), strict=True):
        label.set_color(_FLAGGED if is_flagged else "black")
    ax.set(xlim=(0, 1), ylim=(len(rows) - 0.4, -0.6))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    legend = figure.legend(
        handles=[bar[0] for bar in bars], labels=["."] * len(bars), loc="outside right upper", frameon=False, fontsize=8
    )
    for text, name in zip(legend.get_texts(), short_names(shown), strict=True):
        text.set_text(name)
    tidy(ax)
    return figure


def draw_cell_types(figure: Figure, tests: pd.DataFrame, composition: pd.DataFrame) -> Figure:
    """A row for each type: how its share changes, with the 95% interval, and how many of its genes differ."""
    has_genes = "n_genes" in tests and tests["n_genes"].notna().any()
    contrasts = list(dict.fromkeys(composition["contrast"]))[:_MOST_CONTRASTS] if len(composition) else []
    if not contrasts and not has_genes:
        raise ValueError("No type of cell was tested.")
    n_panels = len(contrasts) + has_genes
    figure.set_size_inches(1.8 + 2.5 * n_panels, float(np.clip(1.3 + 0.26 * len(tests), 2.2, 10)))
    axes, places = figure.subplots(1, n_panels, sharey=True, squeeze=False)[0], np.arange(len(tests))
    for ax, contrast in zip(axes, contrasts, strict=False):
        changes = composition[composition["contrast"] == contrast].set_index("cell_type").loc[tests.index]
        is_up, is_shown = changes["log2_fold_change"] > 0, changes["fdr"] <= LEVEL
        colors = np.where(is_shown, np.where(is_up, UP_COLOR, DOWN_COLOR), "#777777").tolist()
        ax.axvline(0, color="#cccccc", linewidth=1)
        ax.hlines(places, changes["low"], changes["high"], colors)
        ax.scatter(changes["log2_fold_change"], places, 22, colors, zorder=3)
        ax.set_title(literal(fill(contrast, 28)), fontsize=10)
        ax.set_xlabel("log2 change of its share")
    if has_genes:
        bars = axes[-1].barh(places, tests["n_genes"].fillna(0), color=look(0)["color"])
        labels = ["not tested" if np.isnan(count) else f"{count:,.0f}" for count in tests["n_genes"]]
        axes[-1].bar_label(bars, labels, padding=3, fontsize=9)
        axes[-1].set(xlabel="Genes that differ", xlim=(0, 1.3 * max(tests["n_genes"].max(), 1)))
        axes[-1].xaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes[0].set_yticks(places, short_names(tests.index), fontsize=9)
    axes[0].set_ylim(len(tests) - 0.4, -0.6)
    for ax in axes:
        tidy(ax)
    return figure


def annotated_columns(checks: SampleChecks) -> list[str]:
    """The columns most worth seeing beside the samples: the labels, the drivers, then the strongest others."""
    effects = [
        checks.label_effect,
        *checks.drivers,
        *sorted(checks.effects, key=lambda effect: checks.model.variables[effect.column].is_technical),
    ]
    return list(dict.fromkeys(effect.column for effect in effects if effect and effect.column in checks.columns))


def draw_distances(figure: Figure, checks: SampleChecks) -> Figure:
    """The distances as a heat map, clustered by average linkage, under a bar for each of the main columns."""
    tree = linkage(squareform(checks.map_distances, checks=False), "average", optimal_ordering=True)
    branches = dendrogram(tree, no_plot=True)
    order = np.array(branches["leaves"])
    rows, n, names = checks.map_rows[order], len(order), annotated_columns(checks)[:_MOST_BARS]
    side, bars_height = float(np.clip(2.6 + 0.09 * n, 3.4, 6)), 0.2 * max(len(names), 1)
    figure.set_size_inches(side + 3.9, side + bars_height + 1)
    grid = figure.subplots(3, 2, height_ratios=(0.7, bars_height, side), width_ratios=(side, 2.2))
    tree_ax, bars_ax, map_ax = grid[:, 0]
    for ax in (tree_ax, *grid[:, 1]):
        ax.set_axis_off()

    # The dendrogram puts its leaves at 5, 15, 25, ...
    tree_ax.plot(np.transpose(branches["icoord"]) / 10 - 0.5, np.transpose(branches["dcoord"]), "#555555", lw=0.7)
    tree_ax.set(xlim=(-0.5, n - 0.5), ylim=(0, None))
    _draw_bars(bars_ax, grid[2, 1], checks.columns[names].iloc[rows])
    distances = np.ma.masked_where(np.eye(n, dtype=bool), checks.map_distances[np.ix_(order, order)])
    image = map_ax.imshow(
        distances, colormaps["Blues_r"].with_extremes(bad="#444444"), aspect="auto", interpolation="none"
    )
    _name_samples(map_ax, checks, rows)
    map_ax.set_xticks([])
    figure.colorbar(image, ax=map_ax, label="Distance", location="bottom", shrink=0.5, aspect=25, pad=0.02)
    return figure


def _name_samples(ax: Axes, checks: SampleChecks, rows: Array) -> None:
    """All of few samples, else only the flagged ones; those are red."""
    is_flagged = np.isin(rows, [flag.row for flag in checks.flags])
    places = np.arange(len(rows))
    if len(rows) > _MOST_NAMED:
        places = np.flatnonzero(is_flagged)
        ax.set_yticks(places, minor=True)
        ax.tick_params(axis="y", which="both", color=_FLAGGED, length=5)
        places = places[np.diff(places, prepend=-len(rows)) >= len(rows) / _MOST_NAMED]  # those with room for a name
    size = 9 if len(rows) <= 24 else 6.5
    ax.set_yticks(places, np.array(short_names(checks.names))[rows[places]], fontsize=size)
    for label, place in zip(ax.get_yticklabels(), places, strict=True):
        label.set_color(_FLAGGED if is_flagged[place] else "black")


def _draw_bars(ax: Axes, key_ax: Axes, columns: pd.DataFrame) -> None:
    if columns.empty:
        ax.set_axis_off()
        return
    bars, entries, first_color = [], [], 0
    for name, values in columns.items():
        colors, key = _colors(values, first_color)
        bars.append(colors)
        entries += [(short_names([name])[0], "none"), *key]
        first_color += len(key) if isinstance(values.dtype, pd.CategoricalDtype) else 0
    ax.imshow(np.array(bars), aspect="auto", interpolation="none")
    ax.hlines(np.arange(len(bars) - 1) + 0.5, -0.5, len(columns) - 0.5, color="white", linewidth=2)
    ax.set_yticks(range(len(bars)), short_names(columns), fontsize=9)
    ax.set_xticks([])
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)

    handles = [Patch(color=color) for _, color in entries]
    style = {"fontsize": 8, "labelspacing": 0.2, "handlelength": 1, "frameon": False, "borderaxespad": 0}
    legend = key_ax.legend(handles, ["."] * len(handles), loc="upper left", **style)
    legend.set_in_layout(False)
    for text, (label, color) in zip(legend.get_texts(), entries, strict=True):
        text.set(text=label, fontweight="bold" if color == "none" else "normal")


def _colors(values: pd.Series, first_color: int) -> tuple[Array, list[tuple[str, str]]]:
    """Each sample's colour, and the entries of the key."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        classes = values.cat.categories
        palette = [look(first_color + code)["color"] for code in range(len(classes))]
        key = list(zip(short_names(classes), palette, strict=True))
        if len(key) > _MOST_IN_KEY:
            key = [*key[: _MOST_IN_KEY - 1], (f"and {len(key) - _MOST_IN_KEY + 1} more", "white")]
        return to_rgba_array([*palette, MISSING_COLOR])[values.cat.codes], key
    low, high = values.min(), values.max()
    shades = colormaps["Purples"].with_extremes(bad=MISSING_COLOR)
    colors = shades(0.1 + 0.9 * (values.to_numpy() - low) / ((high - low) or 1))
    return colors, [(_three_digits(low), to_hex(shades(0.1))), (_three_digits(high), to_hex(shades(1.0)))]


def _three_digits(number: float) -> str:
    return format(float(format(number, ".3g")), ",.10g")
