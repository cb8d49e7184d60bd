"""One embedding on one set of matplotlib axes."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure

from pymdr.core import Array
from pymdr.report.style import MISSING_COLOR, MISSING_LABEL, literal, look, tidy
from pymdr.scoring.labels import UNLABELLED, encode, is_continuous

LegendEntries = dict[str, PathCollection]  # by class; a colour scale is under ""
_LEGEND_ROWS = 22
_LEGEND_DOT_SIZE = 28


def draw_points(
    ax: Axes, Y: Array, values: pd.Series | None, continuous: bool = False, palette: dict[str, str] | None = None
) -> LegendEntries:
    """Draw 1 to 3 columns, coloured by `values`, and return what `add_key` needs."""
    if Y.shape[1] == 1:
        Y = np.column_stack([Y, np.arange(1, len(Y) + 1)])
    dots: dict = {"s": float(np.clip(6000 / len(Y), 1, 28)), "linewidths": 0, "rasterized": len(Y) > 5000}
    if Y.shape[1] == 3:
        dots["depthshade"] = False
    else:
        tidy(ax)
    if values is None:
        ax.scatter(*Y.T, color=look(0)["color"], **dots)
        return {}
    if continuous or is_continuous(values):
        scale = colormaps["viridis"].with_extremes(bad=MISSING_COLOR)
        numbers = values.to_numpy(dtype=float, na_value=np.nan)
        return {"": ax.scatter(*Y.T, c=numbers, cmap=scale, plotnonfinite=True, **dots)}
    labels = encode(values, len(Y))
    entries = {}
    unlabelled = labels.codes == UNLABELLED
    if unlabelled.any():
        entries[MISSING_LABEL] = ax.scatter(*Y[unlabelled].T, color=MISSING_COLOR, **dots)
    for code, name in enumerate(labels.classes):
        color = (palette or {}).get(name, look(code)["color"])
        points = Y[labels.codes == code]
        entries[name] = ax.scatter(*points.T, alpha=0.85, color=color, marker=look(code)["marker"], **dots)
    return entries


def add_key(owner: Axes | Figure, entries: LegendEntries, title: object) -> None:
    """Explain the colours to the right of one set of axes, or of a whole figure."""
    if "" in entries:
        beside = owner if isinstance(owner, Axes) else owner.axes
        owner.figure.colorbar(entries[""], ax=beside, label=literal(title), shrink=0.7)
    elif entries:
        _add_legend(owner, entries, title)


def _add_legend(owner: Axes | Figure, entries: LegendEntries, title: object) -> None:
    place: dict = {"loc": "outside right center"}
    if isinstance(owner, Axes):
        place = {"loc": "center left", "bbox_to_anchor": (1.1 if owner.name == "3d" else 1, 0.5)}
    legend = owner.legend(
        list(entries.values()),
        ["."] * len(entries),  # matplotlib would drop names that start with an underscore
        title=literal(title),
        frameon=False,
        ncols=1 + len(entries) // _LEGEND_ROWS,
        **place,
    )
    for text, handle, name in zip(legend.get_texts(), legend.legend_handles, entries, strict=True):
        text.set_text(literal(name))
        if isinstance(handle, PathCollection):
            handle.set_sizes(np.array([_LEGEND_DOT_SIZE]))
