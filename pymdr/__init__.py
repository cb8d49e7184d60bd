"""Dimension reduction for expression data, with a benchmark that says which picture to trust.

Everything loads on first use, so that a call pays only for the libraries that it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from pymdr.version import __version__ as __version__

if TYPE_CHECKING:
    from pymdr import datasets, metrics, pl, pp, r, study, tl  # noqa: F401
    from pymdr.benchmark.result import BenchmarkResult  # noqa: F401
    from pymdr.classifiers import ExtremeLearningMachine, LatticeClassifier  # noqa: F401
    from pymdr.estimators import *  # noqa: F403
    from pymdr.files import write_csv  # noqa: F401
    from pymdr.io import read, write  # noqa: F401
    from pymdr.selection.selector import PCAGeneSelector  # noqa: F401

_SUBMODULES = ("datasets", "errors", "metrics", "pl", "pp", "r", "study", "tl")
_HOME_OF = {
    "read": "io",
    "write": "io",
    "write_csv": "files",
    "BenchmarkResult": "benchmark.result",
    "PCAGeneSelector": "selection.selector",
    "LatticeClassifier": "classifiers",
    "ExtremeLearningMachine": "classifiers",
}


def __getattr__(name: str) -> object:
    if name in _SUBMODULES:
        return import_module(f"pymdr.{name}")
    if name in _HOME_OF:
        return getattr(import_module(f"pymdr.{_HOME_OF[name]}"), name)
    if name[:1].isupper() and name in import_module("pymdr.estimators").__all__:
        return getattr(import_module("pymdr.estimators"), name)
    raise AttributeError(f"module 'pymdr' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(["__version__", *_SUBMODULES, *_HOME_OF, *import_module("pymdr.estimators").__all__])
