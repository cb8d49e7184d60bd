"""The charts of an audit, for its report and for `pl`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from pymdr.audit.clusters import MISLEADING
from pymdr.core import Array
from pymdr.viewer.scatter import PointStyle, draw_points, name_on_data
from pymdr.viewer.style import MISSING_COLOR, STANDS_OUT, UP_COLOR, literal, look, short_names, tidy

if TYPE_CHECKING:
    from pymdr.audit.result import AuditedPicture, AuditResult

_MOST_LINES = 200
_MOST_NAMED = 30
_N_PAIRS_NAMED = 4
_MOST_WITH_NUMBERS = 400  # tiles


def draw_audit(figure: Figure, result: "AuditResult", palette: Mapping[str, str]) -> Figure:
    """A row for each picture: its clusters, each sample's quality, and where the misplaced ones belong."""
    n_panels = 2 if result.labels is None else 3
    figure.set_size_inches(10, (9 / n_panels + 0.2) * len(result.pictures))
    rows = figure.subplots(len(result.pictures), n_panels, squeeze=False)
    for axes, (key, picture) in zip(rows, result.pictures.items(), strict=True):
        drawn = picture.coordinates[:, :2]
        if drawn.shape[1] == 1:
            drawn = np.column_stack([drawn, np.linspace(0, np.ptp(drawn), len(drawn))])
        if result.classes is not None:
            _draw_clusters(axes[0], drawn, result.classes, dict(palette))
        elif result.labels is not None:
            figure.colorbar(draw_points(axes[0], drawn, result.labels, continuous=True)[""], ax=axes[0], shrink=0.7)
            axes[0].set_title(literal(result.labels.name))
        _draw_quality(axes[-2], drawn, picture.quality)
        _draw_misplaced(axes[-1], drawn, picture, result.neighbors)
        axes[0].set_ylabel(literal(key), fontsize=12)
        for ax in axes:
            ax.set(xticks=[], yticks=[])
            ax.set_aspect("equal", adjustable="datalim")
    return figure


def _draw_clusters(ax: Axes, drawn: Array, labels: pd.Series, palette: dict[str, str]) -> None:
    entries = draw_points(ax, drawn, labels, style=PointStyle(palette))
    name_on_data(
        ax,
        {name: entries[name] for name in map(str, labels.value_counts().index[:_MOST_NAMED]) if name in entries},
        size=7,
    )
    ax.set_title(literal(labels.name))


def _draw_quality(ax: Axes, drawn: Array, quality: Array) -> None:
    worst_last = np.argsort(-quality)
    dots = draw_points(ax, drawn[worst_last], pd.Series(quality[worst_last]), continuous=True)[""]
    dots.set_clim(0, 1)
    ax.figure.colorbar(dots, ax=ax, shrink=0.7)
    ax.set_title("Quality (0 is a random place)")


def _draw_misplaced(ax: Axes, drawn: Array, picture: "AuditedPicture", neighbors: Array) -> None:
    draw_points(ax, drawn, None)
    ax.collections[0].set_facecolor(MISSING_COLOR)
    rows = np.flatnonzero(picture.misplaced)
    worst = rows[np.argsort(picture.quality[rows])[:_MOST_LINES]]
    homes = np.median(drawn[neighbors[worst]], axis=1)
    ax.add_collection(LineCollection(list(np.stack([drawn[worst], homes], axis=1)), colors=STANDS_OUT, linewidths=0.6))
    size = float(np.clip(3000 / max(len(rows), 1), 1, 14))
    ax.scatter(
        drawn[rows, 0], drawn[rows, 1], s=size, color=STANDS_OUT, linewidths=0, rasterized=len(rows) > _MOST_LINES
    )
    ax.set_title(f"Misplaced: {len(rows):,}")


def draw_cluster_distances(figure: Figure, distances: pd.DataFrame) -> Figure:
    """For each picture, a point for each pair of clusters: their distance in the data against that in the picture."""
    if distances.empty:
        raise ValueError("This audit has no two clusters. Give it labels.")
    by_picture = list(distances.groupby("embedding", sort=False))
    figure.set_size_inches(5.2 * min(len(by_picture), 2), 4.6 * -(-len(by_picture) // 2))
    axes = figure.subplots(-(-len(by_picture) // 2), min(len(by_picture), 2), squeeze=False).ravel()
    most = 1.12 * distances[["in_data", "in_picture"]].to_numpy().max()
    for ax, (key, pairs) in zip(axes, by_picture, strict=False):
        ratios = np.log(pairs["in_picture"] / pairs["in_data"])
        misleads = ratios.abs() >= np.log(MISLEADING)
        ax.fill([0, most, most, most / MISLEADING], [0, most / MISLEADING, most, most], "#f0f3f7")
        ax.axline((0, 0), slope=1, color="#999999", linewidth=0.8)
        ax.scatter(pairs["in_data"], pairs["in_picture"], 18, np.where(misleads, STANDS_OUT, look(0)["color"]).tolist())
        heights: list[float] = []
        for pair in pairs.loc[ratios[misleads].abs().nlargest(_N_PAIRS_NAMED).index].itertuples():
            if all(abs(pair.in_picture - height) > 0.035 * most for height in heights):
                name = " and ".join(short_names([pair.cluster, pair.other]))
                side = "right" if pair.in_data > 0.6 * most else "left"
                offset = (-5 if side == "right" else 5, -3)
                ax.annotate(
                    name, (pair.in_data, pair.in_picture), offset, textcoords="offset points", ha=side, fontsize=8
                )
                heights.append(pair.in_picture)
        ax.set(xlim=(0, most), ylim=(0, most), title=literal(key))
        ax.set(xlabel="Distance in the data (1 is typical)", ylabel="Distance in the picture")
        tidy(ax)
    for ax in axes[len(by_picture) :]:
        ax.set_axis_off()
    return figure


def draw_mixing(figure: Figure, batches: pd.DataFrame) -> Figure:
    """For each representation, a tile for each batch in each type."""
    if batches.empty:
        raise ValueError("No type occurs in two batches.")
    keys, types, names = (list(dict.fromkeys(batches[column])) for column in ("embedding", "cell_type", "batch"))
    names.sort()
    figure.set_size_inches(min(2.4 + 0.5 * len(names), 10), min(1.2 + len(keys) * (0.4 + 0.26 * len(types)), 14))
    axes = figure.subplots(len(keys), sharex=True, squeeze=False)[:, 0]
    for ax, key in zip(axes, keys, strict=True):
        tiles = batches[batches["embedding"] == key]
        rows, columns = pd.Index(types).get_indexer(tiles["cell_type"]), pd.Index(names).get_indexer(tiles["batch"])
        image = np.ones((len(types), len(names), 4))
        image[rows, columns] = colormaps["Blues"](0.1 + 0.45 * tiles["mixing"].to_numpy(float))
        is_apart = tiles["apart"].to_numpy(bool)
        image[rows[is_apart], columns[is_apart]] = to_rgba(UP_COLOR)
        ax.imshow(image, aspect="auto", interpolation="none")
        for row, column, tile in (
            zip(rows, columns, tiles.itertuples(), strict=True) if len(batches) <= _MOST_WITH_NUMBERS else ()
        ):
            ax.text(
                column,
                row,
                f"{tile.mixing:.2f}",
                ha="center",
                va="center",
                fontsize=8,
                color="w" if tile.apart else "k",
            )
        ax.set_yticks(range(len(types)), short_names(types), fontsize=9)
        ax.set_title(literal(key), fontsize=10)
        ax.tick_params(length=0)
        ax.spines[:].set_color("#cccccc")
    axes[-1].set_xticks(range(len(names)), short_names(names), fontsize=8, rotation=40, ha="right")
    return figure
