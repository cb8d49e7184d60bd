"""One embedding on one set of axes."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes

from pymdr.core import Array
from pymdr.report.style import MISSING_COLOR, MISSING_LABEL, literal, look, tidy
from pymdr.scoring.labels import UNLABELLED, encode, is_continuous


def draw_points(
    ax: Any, Y: Array, values: pd.Series | None, continuous: bool = False, palette: dict[str, str] | None = None
) -> dict[str, Any]:
    """Draw 1 to 3 columns, coloured by `values`. Return the legend's entries; a colour scale is under ""."""
    if Y.shape[1] == 1:
        Y = np.column_stack([Y, np.arange(1, len(Y) + 1)])
    dots: dict[str, Any] = {
        "s": float(np.clip(6000 / len(Y), 1, 28)),
        "linewidths": 0,
        "rasterized": len(Y) > 5000,
    }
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
    if (unlabelled := labels.codes == UNLABELLED).any():
        entries[MISSING_LABEL] = ax.scatter(*Y[unlabelled].T, color=MISSING_COLOR, **dots)
    for code, name in enumerate(labels.classes):
        style = {**look(code), "color": (palette or {}).get(name, look(code)["color"])}
        entries[name] = ax.scatter(*Y[labels.codes == code].T, alpha=0.85, **style, **dots)
    return entries


def add_key(owner: Any, entries: dict[str, Any], title: object) -> None:
    """Explain the colours to the right of one set of axes, or of a whole figure."""
    is_axes = isinstance(owner, Axes)
    if "" in entries:
        owner.figure.colorbar(entries[""], ax=owner if is_axes else owner.axes, label=literal(title), shrink=0.7)
    elif entries:
        place: Any = {
            "loc": "center left",
            "bbox_to_anchor": (1.1 if getattr(owner, "name", "") == "3d" else 1, 0.5),
        }
        legend = owner.legend(
            list(entries.values()),
            ["."] * len(entries),  # matplotlib would drop names that start with an underscore
            title=literal(title),
            frameon=False,
            ncols=1 + len(entries) // 22,
            **(place if is_axes else {"loc": "outside right center"}),
        )
        for text, handle, name in zip(legend.get_texts(), legend.legend_handles, entries, strict=True):
            text.set_text(literal(name))
            handle.set_sizes([28])
