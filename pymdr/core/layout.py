"""What t-SNE and UMAP share: they move samples about from a first layout, and magnify every rounding error.

So both get a problem that is the same to the last bit, whatever the order of the samples, their unit, or the way in
which this machine's BLAS rounds. Then the picture is the same too.
"""

from collections.abc import Callable

import numpy as np

from pymdr.core import Array
from pymdr.core.eigen import axis_signs, double_centre, principal_coordinates
from pymdr.core.geometry import BaseGeometry, Geometry
from pymdr.core.landmarks import Ball, principal_axes

PICTURE_AXES = 3
_KEPT_BITS = 16  # five digits: far below any measurement's noise, and far above rounding errors
_FEWEST_TO_MOVE = 4  # distinct samples; the principal components show fewer as they are


def reproducible_layout(geometry: Geometry, n_axes: int, move: Callable[[Array, Array], Array]) -> tuple[Array, Array]:
    """The sums of squares and coordinates, on their principal axes, of `move(squared distances, first layout)`.

    `move` sees each distinct sample once, and the first layout has a deviation of 1 along its first axis.
    """
    originals = np.unique(geometry.distinct, return_index=True)[1]
    distinct = geometry if len(originals) == geometry.n_samples else geometry.subset(originals)
    layout = _first_layout(distinct, n_axes)
    order = np.lexsort(layout.T)
    layout = layout[order]
    if len(order) >= _FEWEST_TO_MOVE:
        layout = move(_rounded(distinct.sq_distances[np.ix_(order, order)] / distinct.median_distance**2), layout)
    position_of_sample = np.argsort(order)[geometry.distinct]
    values, axes = principal_axes(layout, n_axes)
    return values, axes[position_of_sample]


def on_principal_axes(geometry: BaseGeometry, layout: Array) -> tuple[Array, Array]:
    """The same of a layout of all samples, in which each copy takes the position of the first."""
    originals = np.unique(geometry.distinct, return_index=True)[1]
    return principal_axes(layout[originals[geometry.distinct]], layout.shape[1])


def _first_layout(geometry: Geometry, n_axes: int) -> Array:
    """The principal components, with outliers pulled in, so that none of them takes an axis."""
    sq = Ball.around(geometry).clipped(geometry.sq_distances)
    layout = principal_coordinates(double_centre(-0.5 * sq), n_axes)[1]
    layout *= axis_signs(layout) / layout[:, 0].std()
    return _rounded(layout)


def _rounded(values: Array) -> Array:
    fractions, exponents = np.frexp(values)
    return np.ldexp(np.rint(fractions * 2**_KEPT_BITS), exponents - _KEPT_BITS)
