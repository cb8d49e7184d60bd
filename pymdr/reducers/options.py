"""The options that all reducers share. Each method declares its own parameters beside its mathematics."""

from collections.abc import Mapping
from dataclasses import dataclass

from pymdr._support.option_kinds import Choice, Kind, Name, Switch, Whole
from pymdr._support.options import PYTHON_ONLY, FrontEnd, option
from pymdr._support.shared_options import METRICS, InputOptions
from pymdr.core.samples import PRECOMPUTED

SOLVERS = ("auto", "exact", "approximate")
METRIC_HELP = (
    'Distance between samples: `"euclidean"` (the default), `"correlation"` or `"cosine"`; or `"precomputed"`, if the '
    "data are the square matrix of the samples' distances."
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
