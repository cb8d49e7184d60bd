"""The chart of an audit."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from pymdr.audit.result import AuditedPicture, AuditResult
from pymdr.core import Array
from pymdr.viewer.scatter import PointStyle, draw_points, name_on_data
from pymdr.viewer.style import MISSING_COLOR, STANDS_OUT, literal

_MOST_LINES = 200
_MOST_NAMED = 30


def draw_audit(figure: Figure, result: AuditResult, palette: Mapping[str, str]) -> Figure:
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


def _draw_misplaced(ax: Axes, drawn: Array, picture: AuditedPicture, neighbors: Array) -> None:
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
