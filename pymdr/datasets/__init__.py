"""Bundled and artificial data, with samples in rows."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pymdr.datasets.sources import BUNDLED, all_leukemia, golub, load, simulate, swiss_roll  # noqa: F401

__all__ = ["all_leukemia", "golub", "simulate", "swiss_roll"]


def __getattr__(name: str) -> object:
    # Loaded on first use, for the start-up time: the shell's help needs only `pymdr.datasets.options`.
    if name in (*__all__, "BUNDLED", "load"):
        return getattr(import_module("pymdr.datasets.sources"), name)
    raise AttributeError(f"module 'pymdr.datasets' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
