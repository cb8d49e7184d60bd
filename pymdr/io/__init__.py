"""Reading and writing files."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pymdr.io.formats import read, write

__all__ = ["read", "write"]


def __getattr__(name: str) -> object:
    # Loaded on first use, for the start-up time: the shell's help needs only `pymdr.io.options`.
    if name in __all__:
        return getattr(import_module("pymdr.io.formats"), name)
    raise AttributeError(f"module 'pymdr.io' has no attribute {name!r}")
