"""The one entry point that the R package calls, through reticulate, which converts nothing.

The R side leaves `request` in the environment `.exchange` of its namespace, and finds `reply` there afterwards.

R may fork between any two calls, and does not tell Python. A child inherits the state of the parent's threads and pools
without the threads themselves, and waits for ever on any that it meets.
"""

import ctypes
import io
import os
import re
import signal
import sys
import threading
import traceback
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout

import numpy as np
from threadpoolctl import threadpool_limits

from pymdr._support.wording import spelled_as
from pymdr.errors import PymdrWarning, RawValuesWarning
from pymdr.io.r.session import RUnavailableError, call_r, rinterface, true_in_r
from pymdr.io.r.values import Borrowed, RValue, named_list, text
from pymdr.r.api import all_functions
from pymdr.r.api.spelling import RSpelling
from pymdr.version import __version__

_SYSTEM_FOLDER = re.compile(r"/usr/lib(64|/[^/]+-linux-gnu)?")  # the loader searches these last anyway

_STARTING_PROCESS = os.getpid()


def attach() -> None:
    """Join the running R, once. The R package adds its own advice to an error."""
    try:
        rinterface()
    except RUnavailableError as error:
        raise ImportError(error.cause) from None


def serve() -> None:
    with _python_handles_interrupts(), _own_libraries_first():
        exchange = call_r("get", ".exchange", call_r("getNamespace", "pymdr"))
        name, version, arguments = Borrowed(exchange["request"]).data
        exchange["reply"] = _answer(name.data[0], version.data[0], arguments).to_sexp()


def _answer(name: str, version: str, arguments: RValue) -> RValue:
    if version != __version__:  # an R package older than 0.2 does not check this itself
        problem = f"The R package is pymdr {version}, but its Python has pymdr {__version__}. Install both anew."
        return named_list({"error": text(problem)})
    function, reply = all_functions().get(name), {}
    declared = function.arguments if function else ()
    r_names = {argument.python: argument.name for argument in declared if argument.python}
    given = dict(zip(arguments.attr("names"), arguments.data, strict=True))
    printed = io.StringIO()
    with warnings.catch_warnings(record=True) as caught, redirect_stderr(_Console()), redirect_stdout(printed):
        warnings.simplefilter("always", PymdrWarning)
        try:
            has_container = "x" in given and true_in_r("is_container", given["x"])
            with safe_around_forks(), spelled_as(RSpelling(r_names, has_container)):
                reply["value"] = function.call(given) if function else _NOT_EXPORTED[name](given)
        except KeyboardInterrupt:
            reply["interrupted"] = RValue("logical", [True])
        except (ValueError, OSError, MemoryError, ImportError) as error:
            reply["error"] = text(str(error) or "Out of memory.")
        except Exception:
            reply["error"] = text(f"pymdr failed unexpectedly; please report this:\n{traceback.format_exc()}")
    is_remark = {str(warning.message): warning.category is RawValuesWarning for warning in caught}
    reply["messages"] = text([*printed.getvalue().splitlines(), *(line for line in is_remark if is_remark[line])])
    reply["warnings"] = text(line for line in is_remark if not is_remark[line])
    return named_list(reply)


def _is_measurement(given: dict[str, RValue]) -> RValue:
    from pymdr.design.variables import is_measurement  # here for the start-up time

    return RValue("logical", [is_measurement(np.asarray(given["values"].data, dtype=float))])


_NOT_EXPORTED = {"is_measurement": _is_measurement}  # what the package's own R code asks


@contextmanager
def _python_handles_interrupts() -> Iterator[None]:
    """Let Ctrl-C raise KeyboardInterrupt, then give R its own handler back, which `signal` cannot see."""
    api = ctypes.pythonapi
    get_handler = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_int)(("PyOS_getsig", api))
    set_handler = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)(("PyOS_setsig", api))
    r_handler = get_handler(signal.SIGINT)
    python_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        if python_handler is not None:
            signal.signal(signal.SIGINT, python_handler)
        set_handler(signal.SIGINT, r_handler)


@contextmanager
def _own_libraries_first() -> Iterator[None]:
    """R puts the system's folders first in the library path, where a worker would find another libpython."""
    before = os.environ.get("LD_LIBRARY_PATH")
    if before:
        os.environ["LD_LIBRARY_PATH"] = ":".join(
            part for part in before.split(":") if not _SYSTEM_FOLDER.fullmatch(part)
        )
    try:
        yield
    finally:
        if before:
            os.environ["LD_LIBRARY_PATH"] = before


class _Console(io.TextIOBase):
    """R's error stream, so that progress shows in any R front end. Only the main thread may touch R."""

    def __init__(self) -> None:
        self._is_interactive = true_in_r("interactive")

    def isatty(self) -> bool:
        return self._is_interactive

    def write(self, message: str) -> int:
        if threading.current_thread() is threading.main_thread():
            call_r("write_console", message)
        return len(message)


@contextmanager
def safe_around_forks() -> Iterator[None]:
    """No thread of Python and no worker process outlives the block, and a forked child works alone."""
    with ExitStack() as stack:
        stack.callback(_stop_pools)
        if os.getpid() != _STARTING_PROCESS:
            from joblib import parallel_config  # here for the start-up time

            stack.enter_context(threadpool_limits(1, "openmp"))  # GNU OpenMP's pool cannot be stopped in the parent
            stack.enter_context(parallel_config("sequential"))  # a child ends without cleaning up after its workers
        yield


def _stop_pools() -> None:
    workers = sys.modules.get("pymdr._support.workers")
    if workers:
        workers.stop_workers()
    zarr_threads = sys.modules.get("zarr.core.sync")
    if zarr_threads:
        zarr_threads.cleanup_resources()
