"""Installing the R package, and an rpy2 that suits the R on this machine."""

import subprocess
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from pymdr.files import shipped_folder
from pymdr.io.r.session import find_rscript


def run_r(code: str, *arguments: str) -> str:
    """Run R code in a child process and return its last line of output."""
    if (rscript := find_rscript()) is None:
        raise ValueError("R is not on the PATH or in R_HOME. Install it from r-project.org.")
    return _run([rscript, "-", *arguments], code)


def _run(command: list[str], code: str = "") -> str:
    done = subprocess.run(command, input=code, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        reason = done.stderr.strip().removesuffix("Execution halted")
        raise ValueError(reason[-600:] or f"{Path(command[0]).name} crashed with status {done.returncode}.")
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


def ensure_rpy2(say: Callable[[str], None] = print) -> None:
    requirement = rpy2_requirement(r_version())
    try:
        try_rpy2()
    except ValueError:
        say(f"Installing {requirement} into {sys.prefix}")
        if find_spec("pip") is None:
            _run([sys.executable, "-m", "ensurepip"])
        # Built afresh: a cached wheel may have been compiled against another R.
        _run([sys.executable, "-m", "pip", "install", "--quiet", "--no-cache-dir", "--force-reinstall", requirement])
        try_rpy2()


def install_r_package(library: Path | None = None) -> str:
    """Install the R package, tell it where this Python is, and return the R library that it went to."""
    folder = shipped_folder("r_wrapper")
    code = (folder / "R" / "install-package.R").read_text("utf-8")
    code += 'cat("\\n", do.call(.install_package, as.list(commandArgs(TRUE))), sep = "")\n'
    libraries = [] if library is None else [str(library)]
    return run_r(code, str(folder), sys.executable, *libraries)
