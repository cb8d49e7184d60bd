"""The checks of `pymdr doctor`. Whatever touches R runs in a child process, since a bad bridge can crash."""

import platform
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pymdr
from pymdr.r.install import FIRST_CALL, r_version, require_tools, run_r, try_rpy2
from pymdr.version import __version__

_OPTIONAL_PACKAGES = {
    "Biobase": "ExpressionSets",
    "SummarizedExperiment": "that class",
    "SingleCellExperiment": "that class",
    "ggplot2": "autoplot()",
}


@dataclass(frozen=True)
class Finding:
    subject: str
    detail: str
    fix: str = ""
    is_optional: bool = False


def _python_side() -> str:
    pymdr.tl.embed(pymdr.datasets.golub(), ["pca", "isomap"])
    return f"pymdr {__version__} on Python {platform.python_version()} ({sys.executable})"


def _tools() -> str:
    require_tools()
    return "nothing is missing"


def _r_package(name: str) -> Callable[[], str]:
    return lambda: run_r(
        f'if (!nzchar(system.file(package = "{name}"))) stop("not installed")\ncat(format(packageVersion("{name}")))'
    )


def _bridge() -> str:
    return run_r(f'x <- {FIRST_CALL}; cat("R reaches", reticulate::py_config()$python)')


def diagnose() -> Iterator[Finding]:
    """Each check in turn, until one fails on which the rest depend."""
    required = [
        ("Python", _python_side, "Install pymdr again in a new virtual environment."),
        ("R", lambda: ".".join(map(str, r_version())), "Install R, and put it on the PATH or set R_HOME."),
        ("Tools", _tools, "Install what is named above, then run `pymdr install-r`."),
        ("rpy2", try_rpy2, "Run `pymdr install-r`."),
        ("reticulate", _r_package("reticulate"), 'In R, run install.packages("reticulate").'),
        ("R package", _r_package("pymdr"), "Run `pymdr install-r`."),
        (
            "Bridge",
            _bridge,
            "Unset RETICULATE_PYTHON if it names another Python, and run `pymdr install-r`. If R crashed, take R and "
            "Python from one source, such as conda-forge, so that they share a BLAS.",
        ),
    ]
    optional = [
        (name, _r_package(name), f'For {purpose}, run BiocManager::install("{name}") in R.')
        for name, purpose in _OPTIONAL_PACKAGES.items()
    ]
    for check in required + optional:
        subject, attempt, fix = check
        try:
            yield Finding(subject, attempt())
        except (ValueError, ImportError, OSError) as error:
            yield Finding(subject, " ".join(str(error).split()), fix, check in optional)
            if check in required:
                return
