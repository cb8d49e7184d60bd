"""One embedding on one set of matplotlib axes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import Normalize, to_hex
from matplotlib.figure import Figure
from matplotlib.markers import MarkerStyle
from matplotlib.patheffects import withStroke
from matplotlib.transforms import IdentityTransform
from matplotlib.typing import ColorType

from pymdr.core import Array
from pymdr.design.variables import is_measurement
from pymdr.scoring.labels import UNLABELLED, encode
from pymdr.viewer.style import ALL_MARKERS, MISSING_COLOR, MISSING_LABEL, literal, look, tidy

RIGHT_MARGIN = "right margin"
_SHAPE_COLOR = "#566070"
_LEGEND_ROWS = 22
_HIDDEN_BY_A_NAME = 100  # samples
_LEGEND_DOT_SIZE = 28

LegendEntries = dict[str, PathCollection]  # by class; a colour scale is under ""
Palette = str | Sequence[ColorType] | Mapping[str, ColorType]


@dataclass(frozen=True)
class PointStyle:
    """As scanpy's plots take it."""

    palette: Palette | None = None
    cmap: str = "viridis"
    size: float | None = None
    vmin: float | str | None = None
    vmax: float | str | None = None

    def colors(self, classes: list[str]) -> list[ColorType]:
        palette = self.palette or {}
        if isinstance(palette, Mapping):
            by_name = {str(name): color for name, color in palette.items()}
            return [by_name.get(name, look(code)["color"]) for code, name in enumerate(classes)]
        if isinstance(palette, str):
            scale, places = colormaps[palette], np.arange(len(classes))
            is_qualitative = scale.N <= 20
            return list(map(to_hex, scale(places % scale.N if is_qualitative else places / max(len(classes) - 1, 1))))
        return list(islice(cycle(palette), len(classes)))

    def norm(self, numbers: Array) -> Normalize:
        def limit(end: float | str | None) -> float | None:
            return float(np.nanpercentile(numbers, float(end.removeprefix("p")))) if isinstance(end, str) else end

        norm = Normalize(limit(self.vmin), limit(self.vmax))
        norm.autoscale_None(np.ma.masked_invalid(numbers))
        return norm


def draw_points(
    ax: Axes,
    Y: Array,
    values: pd.Series | None,
    continuous: bool = False,
    style: PointStyle | None = None,
    shapes: pd.Series | None = None,
) -> LegendEntries:
    """Draw 1 to 3 columns, coloured by `values`, and return what `add_key` needs.

    The shapes follow the colours, unless `shapes` gives them classes of their own.
    """
    if Y.shape[1] == 1:
        Y = np.column_stack([Y, np.arange(1, len(Y) + 1)])
    style = style or PointStyle()
    dots: dict = {"s": style.size or float(np.clip(6000 / len(Y), 1, 28)), "linewidths": 0, "rasterized": len(Y) > 5000}
    if Y.shape[1] == 3:
        dots["depthshade"] = False
    else:
        tidy(ax)
    by_shape = {} if shapes is None else _rows_by_shape(shapes)
    entries = {}

    def draw(rows: Array, marker: str, numbers: Array | None = None, **paint: object) -> PathCollection:
        """Draw these rows, and return the points that stand for them in the legend."""
        for own_marker, has_shape in by_shape.values() or [(marker, rows)]:
            part = rows & has_shape
            options: dict = {**dots, **paint, "marker": own_marker}
            if numbers is not None:
                options.update(c=numbers[part], plotnonfinite=True)
            points = ax.scatter(*Y[part].T, **options)
        if shapes is not None and numbers is None:
            points = _legend_dot("o", paint["color"])
            points.set_offsets(Y[rows, :2])
        return points

    everyone = np.ones(len(Y), dtype=bool)
    if values is None:
        draw(everyone, "o", color=look(0)["color"])
    elif continuous or is_measurement(values):
        scale = colormaps[style.cmap].with_extremes(bad=MISSING_COLOR)
        numbers = values.to_numpy(dtype=float, na_value=np.nan)
        entries[""] = draw(everyone, "o", numbers, cmap=scale, norm=style.norm(numbers))
    else:
        labels = encode(values, len(Y))
        unlabelled = labels.codes == UNLABELLED
        if unlabelled.any():
            entries[MISSING_LABEL] = draw(unlabelled, "o", color=MISSING_COLOR)
        for code, (name, color) in enumerate(zip(labels.classes, style.colors(labels.classes), strict=True)):
            entries[name] = draw(labels.codes == code, look(code)["marker"], alpha=0.85, color=color)
    return entries | {name: _legend_dot(marker, _SHAPE_COLOR) for name, (marker, _) in by_shape.items()}


def _rows_by_shape(shapes: pd.Series) -> dict[str, tuple[str, Array]]:
    """Each legend entry's marker, and which samples have it."""
    labels = encode(shapes, len(shapes))
    if len(labels.classes) > len(ALL_MARKERS):
        raise ValueError(
            f"{shapes.name!r} has {len(labels.classes)} classes, and there are {len(ALL_MARKERS)} shapes. "
            "Colour by it instead."
        )
    classes = {name: (ALL_MARKERS[code], labels.codes == code) for code, name in enumerate(labels.classes)}
    if (labels.codes == UNLABELLED).any():
        classes[MISSING_LABEL] = (".", labels.codes == UNLABELLED)
    return {f"{shapes.name or 'shape'}: {name}": entry for name, entry in classes.items()}


def _legend_dot(marker: str, color: object) -> PathCollection:
    style = MarkerStyle(marker)
    outline = style.get_path().transformed(style.get_transform())
    return PathCollection([outline], [_LEGEND_DOT_SIZE], facecolors=color, linewidths=0, transform=IdentityTransform())


def add_key(owner: Axes | Figure, entries: LegendEntries, title: object, loc: str | None = RIGHT_MARGIN) -> None:
    """Explain the colours and shapes, by default to the right of one set of axes or of a whole figure."""
    classes = {name: points for name, points in entries.items() if name}
    if "" in entries:
        beside = owner if isinstance(owner, Axes) else owner.axes
        place: dict = {"location": "bottom"} if classes else {}
        owner.figure.colorbar(entries[""], ax=beside, label=literal(title), shrink=0.7, **place)
    if loc == "on data" and isinstance(owner, Axes) and owner.name != "3d":
        name_on_data(owner, classes)
    elif classes and loc not in (None, "none"):
        _add_legend(owner, classes, "" if "" in entries else title, loc)


def name_on_data(ax: Axes, classes: LegendEntries, size: float = 10) -> None:
    """On a member, since the middle of a class in two pieces is empty; above a small class, which its name
    would hide.
    """
    outline = [withStroke(linewidth=2, foreground="white")]
    for name, points in classes.items():
        places = np.asarray(points.get_offsets())
        if name != MISSING_LABEL and places.any():
            is_small = len(places) < _HIDDEN_BY_A_NAME
            from_middle = np.linalg.norm(places - np.median(places, axis=0), axis=1)
            body = places[from_middle <= 2 * np.median(from_middle)]  # without its strays
            x, y = body[body[:, 1].argmax()] if is_small else places[from_middle.argmin()]
            ax.annotate(
                literal(name),
                (x, y),
                (0, size * is_small),
                textcoords="offset points",
                ha="center",
                va="center",
                size=size,
                path_effects=outline,
            )


def _add_legend(owner: Axes | Figure, entries: LegendEntries, title: object, loc: str | None) -> None:
    place: dict = {"loc": "outside right center"}
    if loc not in (RIGHT_MARGIN, "on data"):
        place = {"loc": loc}
    elif isinstance(owner, Axes):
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
