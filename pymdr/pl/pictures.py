"""Plots of embeddings."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from anndata import AnnData
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pymdr._support.checks import as_list, whole_number
from pymdr._support.options import naming_keywords
from pymdr._support.shared_options import SampleValues
from pymdr._support.wording import spelling
from pymdr.benchmark.titles import title_of
from pymdr.core import Array
from pymdr.core.samples import Samples
from pymdr.errors import OptionError
from pymdr.projection.run import projection_columns
from pymdr.reducers import all_methods
from pymdr.store.columns import sample_values
from pymdr.store.embeddings import is_described, read_coordinates, read_embedding, variance_shares
from pymdr.store.entries import is_ours
from pymdr.store.inputs import read_matrix
from pymdr.store.keys import entry_of, slots_of
from pymdr.viewer.scatter import LegendEntries, Palette, PointStyle, add_key, draw_points
from pymdr.viewer.style import MISSING_COLOR, Look, literal, look, scanpy_palettes, tidy

_PANELS_PER_ROW = 4
_PANEL_WIDTH, _PANEL_HEIGHT, _KEY_WIDTH = 3.1, 3, 1.2  # inches

_PALE = 0.2
_RING_OVER_DOT = 4  # in area

Colors = SampleValues | Sequence[str] | None


@dataclass(frozen=True)
class _Panel:
    key: str
    coordinates: Array
    components: list[int]

    @property
    def projection(self) -> str | None:
        return "3d" if len(self.components) == 3 else None


@dataclass(frozen=True)
class _Coloring:
    values: pd.Series | None
    is_gene: bool = False

    @property
    def name(self) -> str:
        return "" if self.values is None else str(self.values.name)


@naming_keywords
def embedding(
    adata: AnnData,
    key: str | None = None,
    color: Colors = None,
    *,
    basis: str | None = None,
    shape: SampleValues | None = None,
    components: Iterable[int] | str | None = None,
    palette: Palette | None = None,
    cmap: str = "viridis",
    size: float | None = None,
    legend_loc: str | None = "right margin",
    vmin: float | str | None = None,
    vmax: float | str | None = None,
    frameon: bool = True,
    title: str | None = None,
    show: bool | None = None,
    ax: Axes | None = None,
) -> Axes | list[Axes]:
    """Draw one embedding. With several colours, each gets a panel, and the list of their axes is returned.

    Parameters
    ----------
    adata
        The embedded samples.
    key, basis
        A method's name, or any entry of `obsm`. `basis` is scanpy's name for it.
    color
        A sample column, a gene, a list of columns and genes, or one value for each sample.
    shape
        A second sample column, or one value for each sample, whose classes get the points' shapes.
    components
        The one to three axes to draw, counted from 1. By default all of a 3-D embedding, else the first two.
    palette, cmap
        For classes a list of colours, a dict by class, or a colour map's name; for numbers a colour map's name.
    size
        The area of a dot, in points squared.
    legend_loc
        "right margin", "on data", "none", or one of matplotlib's places, such as "upper left".
    vmin, vmax
        The ends of a colour scale: numbers, or percentiles such as "p99".
    frameon, title
        Whether to draw the axes, and another title than the method's.
    show
        Show the figure at once.
    ax
        Draw here instead of in a new figure.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.tl.pca(pymdr.datasets.golub(), copy=True)
    >>> embedding(adata, "pca", color="class").get_title()
    'PCA'
    >>> len(embedding(adata, "pca", color=["class", adata.var_names[0]], shape="class"))
    2
    """
    name = key or basis
    if name is None or (key and basis):
        raise OptionError("key", "must name the embedding, or else basis must.")
    if isinstance(components, str):  # scanpy's "1,2"
        components = [int(number) for number in components.split(",")]
    style = PointStyle(palette, cmap, size, vmin, vmax)
    panel, colorings, shapes = _panel(adata, name, components), _colorings(adata, color), _shapes(adata, shape)
    if ax is not None:
        _require_suitable(ax, panel, len(colorings))
        axes = [ax]
    elif len(colorings) == 1:
        axes = [pyplot.figure(layout="constrained").add_subplot(projection=panel.projection)]
    else:
        n_rows, n_columns = _grid(len(colorings), _PANELS_PER_ROW - 1)  # each has a key of its own beside it
        inches = ((_PANEL_WIDTH + _KEY_WIDTH) * n_columns, _PANEL_HEIGHT * n_rows)
        figure = pyplot.figure(figsize=inches, layout="constrained")
        places = range(1, len(colorings) + 1)
        axes = [figure.add_subplot(n_rows, n_columns, place, projection=panel.projection) for place in places]
    for of_coloring, coloring in zip(axes, colorings, strict=True):
        add_key(of_coloring, _draw(of_coloring, adata, panel, coloring, shapes, style), coloring.name, legend_loc)
        if title is not None:
            of_coloring.set_title(literal(title))
        if not frameon:
            of_coloring.set_axis_off()
    if show:
        pyplot.show()
    return axes[0] if len(axes) == 1 else axes


@naming_keywords
def compare(
    adata: AnnData,
    keys: Iterable[str] | None = None,
    color: Colors = None,
    *,
    shape: SampleValues | None = None,
    components: Iterable[int] = (1, 2),
) -> Figure:
    """Draw embeddings side by side: those named by `keys`, or all that pymdr stored. See `embedding`.

    With several colours, the embeddings are drawn once for each, one below the other.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.tl.embed(pymdr.datasets.golub(), ["pca", "isomap"], copy=True)
    >>> [ax.get_title() for ax in compare(adata, color="class").axes]
    ['PCA', 'Isomap']
    """
    if keys is None:
        stored = [key for key, entry in adata.uns.items() if is_ours(entry, "embedding")]
        keys = sorted(stored, key=lambda key: all_methods()[adata.uns[key]["method"]].position)
    components = list(components)
    panels = [_panel(adata, key, components) for key in as_list(keys)]
    if not panels:
        raise ValueError(f"There is no embedding to draw. Run {spelling().function('tl.embed')} first.")
    colorings, shapes = _colorings(adata, color), _shapes(adata, shape)
    n_rows, n_columns = _grid(len(panels), _PANELS_PER_ROW)
    size = (_PANEL_WIDTH * n_columns + _KEY_WIDTH, _PANEL_HEIGHT * n_rows * len(colorings))
    figure = pyplot.figure(figsize=size, layout="constrained")
    parts = [figure] if len(colorings) == 1 else figure.subfigures(len(colorings), 1, squeeze=False)[:, 0]
    for part, coloring in zip(parts, colorings, strict=True):
        for place, panel in enumerate(panels, 1):
            ax = part.add_subplot(n_rows, n_columns, place, projection=panel.projection)
            entries = _draw(ax, adata, panel, coloring, shapes, PointStyle())
            ax.tick_params(labelsize=7)
        add_key(part, entries, coloring.name)
    return figure


def residual_variance(adata: AnnData, key: str = "isomap", *, ax: Axes | None = None) -> Axes:
    """Draw Isomap's residual variance from 1 to `n_components` dimensions; the elbow is the data's dimension.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.tl.isomap(pymdr.datasets.golub(), n_components=10, copy=True)
    >>> residual_variance(adata).get_ylabel()
    'Residual variance'
    """
    method, fit, _ = read_embedding(adata, key)
    if "residual_variance" not in fit.diagnostics:
        advice = f"Run {spelling().function('tl.isomap')} with {spelling().setting('n_components', 10)}."
        raise ValueError(f"{key!r} has no residual variance. {advice}")
    residuals = fit.diagnostic("residual_variance")
    ax = ax or pyplot.figure(figsize=(5, 3.5), layout="constrained").add_subplot()
    ax.plot(np.arange(1, len(residuals) + 1), residuals, marker="o", color=look(0)["color"], clip_on=False)
    ax.set(title=method.title, xlabel="Dimension", ylabel="Residual variance", ylim=(0, None))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    tidy(ax)
    return ax


def _grid(n_panels: int, most_columns: int) -> tuple[int, int]:
    n_rows = math.ceil(n_panels / most_columns)
    return n_rows, math.ceil(n_panels / n_rows)


def _require_suitable(ax: Axes, panel: _Panel, n_colors: int) -> None:
    if n_colors > 1:
        raise OptionError("ax", f"is one panel, but there are {n_colors} colours to draw.")
    if (ax.name == "3d") != (panel.projection == "3d"):
        kind = "3-D" if ax.name == "3d" else "not 3-D"
        raise OptionError("ax", f"is {kind}, but there are {len(panel.components)} components to draw.")


def _panel(adata: AnnData, key: str, components: Iterable[int] | None) -> _Panel:
    Y = read_coordinates(adata, key)
    if components is None:
        components = range(1, Y.shape[1] + 1) if Y.shape[1] <= 3 else (1, 2)
    axes = [whole_number("components", axis, 1, Y.shape[1], f" for {key!r}") for axis in components]
    if not 1 <= len(axes) <= 3:
        raise OptionError("components", f"must name one to three axes; got {len(axes)}.")
    return _Panel(key, Y[:, np.subtract(axes, 1)], axes)


def _colorings(adata: AnnData, color: Colors) -> list[_Coloring]:
    """A list of text names columns and genes, unless it has an entry for each sample and some entry names neither."""
    if isinstance(color, list | tuple | pd.Index) and all(isinstance(name, str) for name in color):
        are_known = all(name in adata.obs or name in adata.var_names for name in color)
        if len(color) != adata.n_obs or (are_known and len(set(color)) == len(color)):
            return [_coloring(adata, name) for name in color] or [_Coloring(None)]
    return [_Coloring(None) if color is None else _coloring(adata, color)]


def _coloring(adata: AnnData, color: SampleValues) -> _Coloring:
    if isinstance(color, str) and color not in adata.obs and color in adata.var_names:
        gene = Samples(read_matrix(adata, None), columns=np.flatnonzero(adata.var_names == color)[:1])
        return _Coloring(pd.Series(gene.dense()[:, 0], name=color), is_gene=True)
    return _Coloring(sample_values(adata, color, "color"))


def _shapes(adata: AnnData, shape: SampleValues | None) -> pd.Series | None:
    return None if shape is None else sample_values(adata, shape, "shape")


def _draw(
    ax: Axes, adata: AnnData, panel: _Panel, coloring: _Coloring, shapes: pd.Series | None, style: PointStyle
) -> LegendEntries:
    if style.palette is None:
        style = replace(style, palette=scanpy_palettes(adata.uns, adata.obs).get(coloring.name))
    if shapes is not None and shapes.equals(coloring.values):
        shapes = None  # they follow the colours anyway, and one key explains both
    entries = draw_points(ax, panel.coordinates, coloring.values, coloring.is_gene, style, shapes)
    name_axes(ax, adata, panel.key, panel.components)
    return entries


def name_axes(ax: Axes, adata: AnnData, key: str, axes: list[int]) -> None:
    """Give the picture its titles, and its axes one scale."""
    shares, is_pca = variance_shares(adata, key), is_described(adata, key) and entry_of(adata, key)["method"] == "pca"
    names = [f"PC {axis}" if is_pca else f"Axis {axis}" for axis in axes]
    if shares is not None:
        names = [f"{name} ({shares[axis - 1]:.0%})" for name, axis in zip(names, axes, strict=True)]
    labels = dict(zip(("xlabel", "ylabel", "zlabel"), names if len(names) > 1 else [*names, "Sample"], strict=False))
    ax.set(title=literal(title_of(slots_of(key).uns)), **labels)
    ax.locator_params(nbins=4)
    if len(axes) == 2:
        ax.set_aspect("equal", adjustable="datalim")
    elif len(axes) == 3:
        ax.set_box_aspect(None, zoom=0.85)  # type: ignore[call-arg]


def projection(new: AnnData, reference: AnnData, key: str, *, ax: Axes | None = None) -> Axes:
    """Draw the samples that `pymdr.tl.project` placed over the pale reference, with a ring around foreign ones.

    If labels were transferred, the reference is coloured by them and the new samples by their predicted class.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.golub()
    >>> reference = pymdr.tl.pca(adata[::2], copy=True)
    >>> new = pymdr.tl.project(adata[1::2], reference, "pca", labels="class", copy=True)
    >>> [text.get_text() for text in projection(new, reference, "pca").get_legend().get_texts()][:3]
    ['ALL', 'AML', 'reference (pale)']
    """
    is_foreign, predicted, _ = projection_columns(new, key)
    known, placed = read_coordinates(reference, key)[:, :2], read_coordinates(new, key)[:, :2]
    components = list(range(1, placed.shape[1] + 1))
    if len(components) == 1:
        known, placed = (np.column_stack([Y, np.arange(1, len(Y) + 1)]) for Y in (known, placed))
    column = entry_of(new, key).get("labels", "")
    new_classes = pd.Series("new", new.obs_names, "category") if predicted is None else predicted
    known_classes = reference.obs[column].astype(str) if column in reference.obs else pd.Series("", reference.obs_names)

    ax = ax or pyplot.figure(layout="constrained").add_subplot()
    size = float(np.clip(8000 / (len(known) + len(placed)), 2, 36))
    dots: dict = {"s": size, "linewidths": 0, "rasterized": len(known) + len(placed) > 5000}
    has_no_class = ~known_classes.isin(new_classes.cat.categories).to_numpy()
    pale = ax.scatter(*known[has_no_class].T, color=MISSING_COLOR, alpha=2 * _PALE, **dots)
    entries = {}
    for code, name in enumerate(new_classes.cat.categories):
        style: Look = look(code)
        ax.scatter(*known[known_classes == name].T, alpha=_PALE, **style, **dots)
        entries[name] = ax.scatter(*placed[new_classes == name].T, zorder=2, **style, **dots)
    entries["reference (pale)"] = pale
    if is_foreign.any():
        ring: dict = {"s": _RING_OVER_DOT * size, "facecolors": "none", "edgecolors": "black", "linewidths": 0.5}
        entries["unlike the reference"] = ax.scatter(*placed[is_foreign].T, zorder=3, **ring)
    tidy(ax)
    name_axes(ax, reference, key, components)
    add_key(ax, entries, column and f"predicted {column}")
    return ax
