"""A block of pictures as a matplotlib figure, for a notebook and for `pl`."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pymdr.core import Array
from pymdr.viewer.pictures import Picture, Pictures, colourings
from pymdr.viewer.scatter import LegendEntries, PointStyle, add_key, draw_points
from pymdr.viewer.style import ALL_MARKERS, UP_COLOR, literal, short_names

_MOST_PICTURES = 3
_MOST_NAMED = 12  # ringed samples


def draw_pictures(figure: Figure, block: Pictures) -> Figure:
    pictures = [picture for picture in block.pictures if picture.only_in != 3][:_MOST_PICTURES]
    figure.set_size_inches(3.2 * len(pictures) + 2, 3.4)
    color = block.color or next((colouring.name for colouring in colourings(block)), "")
    shapes = _values(block, pictures[0], block.shape)
    if shapes is not None and shapes.nunique() > len(ALL_MARKERS):
        shapes = None
    entries: LegendEntries = {}
    scales = []
    for ax, picture in zip(figure.subplots(1, len(pictures), squeeze=False)[0], pictures, strict=True):
        points, values = np.asarray(picture.coordinates)[:, :2], _values(block, picture, color)
        drawn = draw_points(ax, points, values, False, PointStyle(block.palettes.get(color)), shapes)
        entries.update(drawn)
        if block.marked and points.shape[1] == 2:
            _ring(ax, points[list(block.marked)], np.array(short_names(block.names))[list(block.marked)])
        if "" in drawn and drawn[""].norm.scaled():
            scales.append(drawn[""].norm)
        titles = [*picture.all_axis_titles, "Sample"]
        ax.set(title=literal(picture.title), xlabel=literal(titles[0]), ylabel=literal(titles[1]))
        ax.locator_params(nbins=4)
        if points.shape[1] == 2:
            ax.set_aspect("equal", adjustable="datalim")
    limits = [limit for scale in scales for limit in (scale.vmin, scale.vmax)]
    for scale in scales:  # one colour bar stands for all
        scale.autoscale(np.array(limits))
    add_key(figure, entries, color)
    return figure


def _values(block: Pictures, picture: Picture, name: str | None) -> pd.Series | None:
    for table in (block.columns, pd.DataFrame(dict(picture.values)), block.genes):
        if table is not None and name in table:
            return table[name]
    return None


def _ring(ax: Axes, points: Array, names: Array) -> None:
    ax.scatter(points[:, 0], points[:, 1], 170, "none", edgecolors=UP_COLOR, linewidths=1.1)
    for name, (x, y) in zip(names, points, strict=True) if len(names) <= _MOST_NAMED else ():
        ax.annotate(name, (x, y), (0, 9), textcoords="offset points", ha="center", fontsize=8, color=UP_COLOR)
