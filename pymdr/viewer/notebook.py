"""A page in short, for a notebook: the answer and the first figure.

A notebook stores each display and may strip its scripts. So this is a small image and text, with no script, id or style
sheet, where the page itself would add megabytes each time.
"""

import warnings
from base64 import b64encode
from collections.abc import Sequence

from matplotlib.figure import Figure

from pymdr.errors import PymdrWarning
from pymdr.viewer.blocks import Chart, image_of
from pymdr.viewer.pictures import Pictures
from pymdr.viewer.still_pictures import draw_pictures


def first_image(blocks: Sequence[object]) -> str:
    """As a PNG in base 64; empty if the page has no figure."""
    figure = _first_figure(blocks)
    return "" if figure is None else b64encode(image_of(figure, "png", dpi=90)).decode()


def _first_figure(blocks: Sequence[object]) -> Figure | None:
    for block in blocks:
        if isinstance(block, Pictures) and any(picture.only_in != 3 for picture in block.pictures):
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", PymdrWarning)  # the analysis has warned of its labels already
                return draw_pictures(Figure(layout="constrained"), block)
    return next((block.figure for block in blocks if isinstance(block, Chart)), None)
