"""Plots of embeddings."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from anndata import AnnData
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from pymdr._support.checks import as_list, whole_number
from pymdr._support.shared_options import SampleValues
from pymdr._support.spelling import spelling
from pymdr.core import Array
from pymdr.core.samples import Samples
from pymdr.errors import OptionError
from pymdr.reducers import all_methods
from pymdr.report.benchmark.titles import title_of
from pymdr.report.scatter import add_key, draw_points
from pymdr.report.style import literal, look, tidy
from pymdr.store.columns import sample_values
from pymdr.store.embeddings import is_described, read_coordinates, read_embedding, variance_shares
from pymdr.store.entries import is_ours
from pymdr.store.inputs import read_matrix
from pymdr.store.keys import entry_of, slots_of

_PANELS_PER_ROW = 4


def embedding(
    adata: AnnData,
    key: str,
    color: SampleValues | None = None,
    *,
    components: Iterable[int] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw one embedding.

    Parameters
    ----------
    adata
        The embedded samples.
    key
        A method's name, or any entry of `obsm`.
    color
        A sample column, a gene, or one value for each sample.
    components
        The one to three axes to draw, counted from 1. By default all of a 3-D embedding, else the first two.
    ax
        Draw here instead of in a new figure.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.tl.pca(pymdr.datasets.golub(), copy=True)
    >>> embedding(adata, "pca", color="class").get_title()
    'PCA'
    """
    Y, axes = _coordinates(adata, key, components)
    values, continuous = _colors(adata, color)
    if ax is None:
        ax = pyplot.figure(layout="constrained").add_subplot(projection="3d" if len(axes) == 3 else None)
    elif (ax.name == "3d") != (len(axes) == 3):
        kind = "3-D" if ax.name == "3d" else "not 3-D"
        raise OptionError("ax", f"is {kind}, but there are {len(axes)} components to draw.")
    add_key(ax, _draw(ax, adata, key, Y, axes, values, continuous), getattr(values, "name", ""))
    return ax


def compare(
    adata: AnnData,
    keys: Iterable[str] | None = None,
    color: SampleValues | None = None,
    *,
    components: Iterable[int] = (1, 2),
) -> Figure:
    """Draw embeddings side by side: those named by `keys`, or all that pymdr stored. See `embedding`.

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
    panels = [(key, *_coordinates(adata, key, components)) for key in as_list(keys)]
    if not panels:
        raise ValueError(f"There is no embedding to draw. Run {spelling().function('tl.embed')} first.")
    values, continuous = _colors(adata, color)
    n_columns, n_rows = min(len(panels), _PANELS_PER_ROW), -(-len(panels) // _PANELS_PER_ROW)
    figure = pyplot.figure(figsize=(3.1 * n_columns + 1, 3 * n_rows), layout="constrained")
    for place, (key, Y, axes) in enumerate(panels, 1):
        ax = figure.add_subplot(n_rows, n_columns, place, projection="3d" if len(axes) == 3 else None)
        entries = _draw(ax, adata, key, Y, axes, values, continuous)
        ax.tick_params(labelsize=7)
    add_key(figure, entries, getattr(values, "name", ""))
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
    residuals = fit.diagnostics["residual_variance"]
    ax = ax or pyplot.figure(figsize=(5, 3.5), layout="constrained").add_subplot()
    ax.plot(np.arange(1, len(residuals) + 1), residuals, marker="o", color=look(0)["color"], clip_on=False)
    ax.set(title=method.title, xlabel="Dimension", ylabel="Residual variance", ylim=(0, None))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    tidy(ax)
    return ax


def _coordinates(adata: AnnData, key: str, components: Iterable[int] | None) -> tuple[Array, list[int]]:
    Y = read_coordinates(adata, key)
    if components is None:
        components = range(1, Y.shape[1] + 1) if Y.shape[1] <= 3 else (1, 2)
    axes = [whole_number("components", axis, 1, Y.shape[1], f" for {key!r}") for axis in components]
    if not 1 <= len(axes) <= 3:
        raise OptionError("components", f"must name one to three axes; got {len(axes)}.")
    return Y[:, np.subtract(axes, 1)], axes


def _colors(adata: AnnData, color: SampleValues | None) -> tuple[pd.Series | None, bool]:
    if isinstance(color, str) and color not in adata.obs and color in adata.var_names:
        gene = Samples(read_matrix(adata, None), columns=np.flatnonzero(adata.var_names == color)[:1])
        return pd.Series(gene.dense()[:, 0], name=color), True
    return None if color is None else sample_values(adata, color, "color"), False


def _scanpys_palette(adata: AnnData, values: pd.Series | None) -> dict[str, str]:
    """The colours that scanpy has given the classes, so that its plots and ours agree."""
    if values is None or values.dtype != "category":
        return {}
    return dict(zip(map(str, values.cat.categories), adata.uns.get(f"{values.name}_colors", ()), strict=False))


def _draw(
    ax: Axes, adata: AnnData, key: str, Y: Array, axes: list[int], values: pd.Series | None, continuous: bool
) -> dict[str, PathCollection]:
    entries = draw_points(ax, Y, values, continuous, _scanpys_palette(adata, values))
    name_axes(ax, adata, key, axes)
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
