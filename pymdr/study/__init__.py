"""The rest of Bartenhagen et al. 2010: noise, simulation, and the comparison across data sets.

Each part returns a tidy table. `pymdr.pl` draws them, `report` puts any of them on one page, and `run` does all
that a TOML file asks for.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pymdr.study.comparison import compare, tabulate
    from pymdr.study.page import report
    from pymdr.study.steps import run
    from pymdr.study.sweeps import noise, simulation

__all__ = ["compare", "noise", "report", "run", "simulation", "tabulate"]
_HOME_OF = {
    "compare": "comparison",
    "noise": "sweeps",
    "report": "page",
    "run": "steps",
    "simulation": "sweeps",
    "tabulate": "comparison",
}


def __getattr__(name: str) -> object:
    # Loaded on first use, for the start-up time: the shell's help and R need only `pymdr.study.options`.
    if name in _HOME_OF:
        return getattr(import_module(f"{__name__}.{_HOME_OF[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
