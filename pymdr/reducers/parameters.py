"""How a method's parameter is declared, those that several methods share, and the options of all."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias, cast

from pymdr._support.checks import whole_number
from pymdr._support.option_kinds import Choice, Kind, Name, Real, Switch, Whole
from pymdr._support.options import PYTHON_ONLY, FrontEnd, option
from pymdr._support.shared_options import METRICS, InputOptions
from pymdr.core.geometry import BaseGeometry, Geometry
from pymdr.core.graph import has_shortcuts
from pymdr.core.samples import PRECOMPUTED

DEFAULT_NEIGHBORS = 10
_CELL_NEIGHBORS = 14
_NEIGHBOR_COUNTS = (4, 5, 7, 9, 12, 16)  # in steps of a third: closer ones give nearly the same picture
# Below half the median distance, the kernel of wide data is nearly the identity and new samples are misplaced.
_SIGMA_MULTIPLES = (0.5, 1.0, 2.0, 4.0)
_PAPER_SIGMAS = tuple(lead * 10.0**power for power in range(-1, 6) for lead in (1, 5))

SOLVERS = ("auto", "exact", "approximate")
METRIC_HELP = (
    'Distance between samples: `"euclidean"` (the default), `"correlation"` or `"cosine"`; or `"precomputed"`, if the '
    "data are the square matrix of the samples' distances."
)

ParameterValue: TypeAlias = int | float | bool
Params: TypeAlias = Mapping[str, ParameterValue]  # by the parameter's name


@dataclass(frozen=True)
class Parameter:
    """One parameter, from which every signature, flag, help text and search grid is derived."""

    name: str
    kind: type  # int, float or bool
    default: ParameterValue | None
    help: str
    low: float = -math.inf
    high: float = math.inf
    above_low: bool = False
    below_n_samples: bool = False
    # What None stands for, from the geometry and the parameters declared before this one.
    automatic: Callable[[BaseGeometry, Params], ParameterValue] | None = None
    off_if_given: str | None = None  # an automatic switch is off if the user chose this other parameter
    # The benchmark's values, ascending, from the geometry and the fewest samples that any fit will have.
    grid: Callable[[Geometry, int], Sequence[ParameterValue]] | None = None
    paper_grid: Callable[[Geometry, int], Sequence[ParameterValue]] | None = None

    @property
    def option_kind(self) -> Kind:
        """What checks a value and reads it from the shell, as for any other option."""
        if self.kind is bool:
            return Switch()
        return (
            Real(self.low, self.high, self.above_low) if self.kind is float else Whole(cast(int, self.low), self.high)
        )

    def check(self, value: object, n_samples: int) -> ParameterValue | None:
        """The value, if it is allowed for so many samples. None is, where it stands for an automatic value."""
        if value is None and self.automatic is not None:
            return None
        if self.below_n_samples and n_samples <= self.high:
            return whole_number(self.name, value, self.low, n_samples - 1, f" for {n_samples} samples")
        return cast(ParameterValue, self.option_kind.check(self.name, value))


def default_neighbors(geometry: BaseGeometry) -> int:
    return min(DEFAULT_NEIGHBORS, geometry.n_samples - 1)


N_COMPONENTS = Parameter("n_components", int, 2, "Number of axes.", low=1, below_n_samples=True)


def paper_neighbors(n_samples: int) -> range:
    return range(min(4, n_samples - 1), min(16, n_samples - 1) + 1)


N_NEIGHBORS = Parameter(
    "n_neighbors",
    int,
    None,
    f"Neighbours of each sample. By default {DEFAULT_NEIGHBORS}, or all other samples if those are fewer.",
    low=1,
    below_n_samples=True,
    automatic=lambda geometry, _: default_neighbors(geometry),
    grid=lambda _, n_samples: sorted({min(count, n_samples - 1) for count in _NEIGHBOR_COUNTS}),
    paper_grid=lambda _, n_samples: paper_neighbors(n_samples),
)

CELL_NEIGHBORS = replace(
    N_NEIGHBORS,
    help=f"Neighbours of each sample. By default {_CELL_NEIGHBORS}, or all other samples if those are fewer. That is "
    f"the {_CELL_NEIGHBORS + 1} of scanpy and umap-learn, which count the sample itself.",
    automatic=lambda geometry, _: min(_CELL_NEIGHBORS, geometry.n_samples - 1),
)

CUT_SHORTCUTS = Parameter(
    "cut_shortcuts",
    bool,
    None,
    "Leave out edges that jump across a fold of a surface. By default only if the number of neighbours is not given.",
    automatic=lambda geometry, params: has_shortcuts(geometry, int(params["n_neighbors"])),
    off_if_given="n_neighbors",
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
    paper_grid=lambda *_: _PAPER_SIGMAS,
)


class _Keys(Kind):
    """One key, or keys by method."""

    placeholder = "KEY"


@dataclass(frozen=True, kw_only=True)
class EmbedOptions(InputOptions):
    metric: str | None = option(  # type: ignore[assignment]  # stored neighbours may have been found with another
        None, Choice((*METRICS, PRECOMPUTED)), METRIC_HELP
    )
    solver: str = option(
        "auto", Choice(SOLVERS), '`"exact"`, `"approximate"`, or `"auto"`, which is exact wherever that is practical.'
    )
    rng: int = option(0, Whole(0), "Seed of the approximate solver.", flags=("--rng", "--seed"))
    neighbors_key: str | None = option(
        None,
        Name("KEY"),
        'Take the neighbours that `scanpy.pp.neighbors` stored under this key, usually "neighbors". The input and the '
        "metric are then those in which scanpy found them.",
        not_in=(FrontEnd.R,),
    )
    key_added: Mapping[str, str] | str | None = option(
        None,
        _Keys(),
        "Store the result under this key in `obsm` and `uns`, replacing whatever is there. For several methods, give "
        'keys by method, such as `{"pca": "X_pymdr_pca"}`.',
        shell_help="Store one method's result under this key.",
        not_in=(FrontEnd.R,),
    )
    copy: bool = option(False, Switch(), "Return a changed copy of `adata` instead of changing it.", not_in=PYTHON_ONLY)
