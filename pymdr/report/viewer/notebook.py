"""A page in short, for a notebook: the answer and the first figure.

A notebook stores each display and may strip its scripts. So this is a small image and text, with no script, id or style
sheet, where the page itself would add megabytes each time.
"""

import warnings
from base64 import b64encode

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pymdr.errors import PymdrWarning
from pymdr.report.scatter import LegendEntries, add_key, draw_points
from pymdr.report.style import literal
from pymdr.report.viewer.blocks import Chart, image_of
from pymdr.report.viewer.page import Page, template
from pymdr.report.viewer.picture_data import is_measurement
from pymdr.report.viewer.pictures import Picture, Pictures

_MOST_PICTURES = 3


def notebook_html(page: Page) -> str:
    figure = _first_figure(page)
    image = "" if figure is None else b64encode(image_of(figure, "png", dpi=90)).decode()
    return template("notebook.html").render(page=page, image=image)


def _first_figure(page: Page) -> Figure | None:
    for block in page.blocks:
        if isinstance(block, Pictures) and any(picture.only_in != 3 for picture in block.pictures):
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", PymdrWarning)  # the analysis has warned of its labels already
                return _draw(block)
    return next((block.figure for block in page.blocks if isinstance(block, Chart)), None)


def _draw(block: Pictures) -> Figure:
    pictures = [picture for picture in block.pictures if picture.only_in != 3][:_MOST_PICTURES]
    colourings = [_colours(block, picture) for picture in pictures]
    figure = Figure(figsize=(3.2 * len(pictures) + 2, 3.4), layout="constrained")
    entries: LegendEntries = {}
    scales = []
    for ax, picture, values in zip(
        figure.subplots(1, len(pictures), squeeze=False)[0], pictures, colourings, strict=True
    ):
        points = np.asarray(picture.coordinates)[:, :2]
        is_scale = values is not None and is_measurement(values)
        drawn = draw_points(ax, points, values, is_scale, dict(block.palettes.get(str(block.color), {})))
        entries.update(drawn)
        if "" in drawn:
            scales.append(drawn[""])
        titles = [*picture.all_axis_titles, "Sample"]
        ax.set(title=literal(picture.title), xlabel=literal(titles[0]), ylabel=literal(titles[1]))
        ax.locator_params(nbins=4)
        if points.shape[1] == 2:
            ax.set_aspect("equal", adjustable="datalim")
    limits = [limit for scale in scales for limit in scale.get_clim()]
    for scale in scales:  # one colour bar stands for all
        scale.set_clim(min(limits), max(limits))
    add_key(figure, entries, next((values.name for values in colourings if values is not None), ""))
    return figure


def _colours(block: Pictures, picture: Picture) -> pd.Series | None:
    for table in (block.columns, pd.DataFrame(dict(picture.values)), block.genes):
        if table is not None and block.color in table:
            return table[block.color]
    return None
