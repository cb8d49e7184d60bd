"""A page in short, for a notebook: the answer and the first figure.

A notebook stores each display and may strip its scripts. So this is a small image and text, with no script, id or style
sheet, where the page itself would add megabytes each time.
"""

import warnings
from base64 import b64encode
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pymdr.errors import PymdrWarning
from pymdr.viewer.blocks import Chart, image_of
from pymdr.viewer.pictures import Picture, Pictures, colourings
from pymdr.viewer.scatter import LegendEntries, PointStyle, add_key, draw_points
from pymdr.viewer.style import ALL_MARKERS, literal

_MOST_PICTURES = 3


def first_image(blocks: Sequence[object]) -> str:
    """As a PNG in base 64; empty if the page has no figure."""
    figure = _first_figure(blocks)
    return "" if figure is None else b64encode(image_of(figure, "png", dpi=90)).decode()


def _first_figure(blocks: Sequence[object]) -> Figure | None:
    for block in blocks:
        if isinstance(block, Pictures) and any(picture.only_in != 3 for picture in block.pictures):
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", PymdrWarning)  # the analysis has warned of its labels already
                return _draw(block)
    return next((block.figure for block in blocks if isinstance(block, Chart)), None)


def _draw(block: Pictures) -> Figure:
    pictures = [picture for picture in block.pictures if picture.only_in != 3][:_MOST_PICTURES]
    figure = Figure(figsize=(3.2 * len(pictures) + 2, 3.4), layout="constrained")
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
