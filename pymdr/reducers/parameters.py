"""How a parameter is declared, and the parameters that several methods share."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pymdr._support.checks import flag, real_number, whole_number
from pymdr.core.geometry import BaseGeometry, Geometry

DEFAULT_NEIGHBORS = 10
# Below half the median distance, the kernel of wide data is nearly the identity and new samples are misplaced.
_SIGMA_MULTIPLES = (0.5, 1.0, 2.0, 4.0)
_PAPER_SIGMAS = tuple(lead * 10.0**power for power in range(-1, 6) for lead in (1, 5))


@dataclass(frozen=True)
class Parameter:
    """One parameter, from which every signature, flag, help text and search grid is derived."""

    name: str
    kind: type  # int, float or bool
    default: Any
    help: str
    low: float = -math.inf
    high: float = math.inf
    above_low: bool = False
    below_n_samples: bool = False
    # What None stands for, from the geometry and the parameters declared before this one.
    automatic: Callable[[BaseGeometry, dict[str, Any]], Any] | None = None
    off_if_given: str | None = None  # an automatic switch is off if the user chose this other parameter
    # The benchmark's values, ascending, from the geometry and the fewest samples that any fit will have.
    grid: Callable[[Geometry, int], Sequence[Any]] | None = None
    paper_grid: Sequence[Any] | None = None

    def check(self, value: Any, n_samples: int) -> Any:
        if value is None and self.automatic is not None:
            return None
        if self.kind is bool:
            return flag(self.name, value)
        if self.kind is float:
            return real_number(self.name, value, self.low, self.high, above=self.above_low)
        if self.below_n_samples:
            return whole_number(self.name, value, self.low, n_samples - 1, f" for {n_samples} samples")
        return whole_number(self.name, value, self.low, self.high)


def default_neighbors(geometry: BaseGeometry) -> int:
    return min(DEFAULT_NEIGHBORS, geometry.n_samples - 1)


N_COMPONENTS = Parameter("n_components", int, 2, "Number of axes.", low=1, below_n_samples=True)

N_NEIGHBORS = Parameter(
    "n_neighbors",
    int,
    None,
    f"Neighbours of each sample. By default {DEFAULT_NEIGHBORS}, or all other samples if those are fewer.",
    low=1,
    below_n_samples=True,
    automatic=lambda geometry, _: default_neighbors(geometry),
    grid=lambda _, n_samples: range(min(4, n_samples - 1), min(16, n_samples - 1) + 1),
)

SIGMA = Parameter(
    "sigma",
    float,
    None,
    "Width of the Gaussian kernel. By default the median distance between samples.",
    low=0,
    above_low=True,
    automatic=lambda geometry, _: geometry.median_distance,
    grid=lambda geometry, _: [multiple * geometry.median_distance for multiple in _SIGMA_MULTIPLES],
    paper_grid=_PAPER_SIGMAS,
)
