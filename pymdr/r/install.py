"""Installing the R package with an rpy2 that suits this machine's R, and the checks of `pymdr doctor`.

Whatever touches R runs in a child process, since a bad bridge can crash.
"""

import os
import platform
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import pymdr
from pymdr.files import shipped_folder
from pymdr.io.r.session import find_rscript
from pymdr.version import __version__

FIRST_CALL = "pymdr::PCA(matrix(sin((1:600)^2), 20))"
_ENSURE_RETICULATE = """
.libPaths(c(commandArgs(TRUE), .libPaths()))
if (!nzchar(system.file(package = "reticulate"))) {
  if (identical(unname(getOption("repos")["CRAN"]), "@CRAN@")) chooseCRANmirror(ind = 1)
  install.packages("reticulate")
  if (!nzchar(system.file(package = "reticulate"))) stop("the R package reticulate could not be installed")
}
"""

_OPTIONAL_PACKAGES = {
    "Biobase": "ExpressionSets",
    "SummarizedExperiment": "that class",
    "SingleCellExperiment": "that class",
    "ggplot2": "autoplot()",
}


def run_r(code: str, *arguments: str) -> str:
    """Run R code in a child process and return its last line of output."""
    if (rscript := find_rscript()) is None:
        raise ValueError("R is not on the PATH or in R_HOME. Install it from r-project.org.")
    return _run([rscript, "-", *arguments], code)


def _run(command: list[str], code: str = "", **variables: str) -> str:
    done = subprocess.run(
        command, input=code, env=os.environ | variables, capture_output=True, text=True, errors="replace", check=False
    )
    if done.returncode:
        reason = done.stderr.strip().removesuffix("Execution halted").removeprefix("Error: ").strip()
        raise ValueError(reason[-900:] or f"{Path(command[0]).name} crashed with status {done.returncode}.")
    return done.stdout.strip().rpartition("\n")[2]


def r_version() -> tuple[int, ...]:
    return tuple(map(int, run_r("cat(as.character(getRversion()))").split(".")))


def rpy2_requirement(version: tuple[int, ...]) -> str:
    """From 3.6.6 on, rpy2-rinterface calls R_getVar, which came with R 4.5."""
    return "rpy2-rinterface>=3.6.5,<3.7" if version >= (4, 5) else "rpy2-rinterface>=3.6.5,<3.6.6"


def try_rpy2() -> str:
    """Start R from Python in a child process, which may crash without harm; return rpy2's version."""
    code = (
        "import sys, importlib.metadata, pymdr.io.r.session as session\n"
        "try: session.call_r('identity', 1)\n"
        "except ImportError as error: sys.exit(str(error))\n"
        "print(importlib.metadata.version('rpy2-rinterface'))"
    )
    return _run([sys.executable, "-c", code])


def _call_installer(call: str, *arguments: str) -> str:
    """Evaluate a call among the R package's own installers, which need no installed package. They get `given`."""
    folder = shipped_folder("r_wrapper") / "R"
    files = [folder / f"install-{name}.R" for name in ("checks", "package", "vignette")]
    code = "".join(file.read_text("utf-8") for file in files)
    return run_r(f'{code}given <- commandArgs(TRUE)\ncat("\\n", {call}, sep = "")\n', *arguments)


def require_tools() -> None:
    """Raise one error that names all that this machine lacks to join this Python to R."""
    needs_make = "TRUE" if find_spec("rpy2") is None else "FALSE"
    _call_installer(f".require_tools(.describe_python(given), needs_make = {needs_make})", sys.executable)


def ensure_rpy2(say: Callable[[str], None] = print) -> None:
    requirement = rpy2_requirement(r_version())
    try:
        try_rpy2()
    except ValueError:
        say(f"Installing {requirement} into {sys.prefix}")
        if find_spec("pip") is None:
            _run([sys.executable, "-m", "ensurepip"])
        # Where rpy2 has no wheel, its ABI mode builds without a compiler or Python's headers.
        # No cached wheel is taken, since it may have been built for another R.
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-cache-dir", "--force-reinstall", requirement]
        _run(pip, RPY2_CFFI_MODE="ABI")
        try_rpy2()


def install_r_package(library: Path | str | None = None) -> str:
    """Install the R package, tell it where this Python is, and return the R library that it went to."""
    folder = str(Path(library or _call_installer(".writable_library()")).expanduser())
    Path(folder).mkdir(parents=True, exist_ok=True)
    run_r(_ENSURE_RETICULATE, folder)
    source = str(shipped_folder("r_wrapper"))
    return _call_installer(".install_package(given[1], given[2], given[3])", source, sys.executable, folder)


def _with_package(library: str, call: str, *arguments: str) -> str:
    """Evaluate a call with the package from `library` and this Python. Its own arguments start at `given[3]`."""
    setup = ".libPaths(c(given[1], .libPaths())); Sys.setenv(RETICULATE_PYTHON = given[2])"
    return _call_installer(f"{{{setup}; {call}}}", library, sys.executable, *arguments)


def try_r_package(library: str) -> None:
    """Make one real call from R to this Python."""
    _with_package(library, f"dim({FIRST_CALL})")


def install_vignette(library: str) -> str:
    """Build the tutorial into the installed package, and return a sentence on the outcome."""
    return _with_package(library, ".install_vignette(given[3])", str(shipped_folder("r_wrapper")))


if __name__ == "__main__":  # as install_pymdr() runs it
    try:
        ensure_rpy2()
    except ValueError as failure:
        sys.exit(str(failure))


@dataclass(frozen=True)
class Diagnosis:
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


def diagnose() -> Iterator[Diagnosis]:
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
            yield Diagnosis(subject, attempt())
        except (ValueError, ImportError, OSError) as error:
            yield Diagnosis(subject, " ".join(str(error).split()), fix, check in optional)
            if check in required:
                return
