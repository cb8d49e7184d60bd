"""The R session: starting it, or attaching to the one that runs, and calling the converter's R half."""

import atexit
import ctypes
import os
import platform
import shutil
import signal
import warnings
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Protocol, runtime_checkable

from pymdr.errors import PymdrWarning
from pymdr.files import shipped_folder


class Sexp(Protocol):
    """A handle on an object in R, as rpy2 gives it. `values.Borrowed` reads what it holds."""

    rid: int  # its address
    typeof: int

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator["Sexp"]: ...
    def __getitem__(self, key: int | str) -> "Sexp": ...
    def __setitem__(self, key: int | str, value: "Sexp") -> None: ...
    def do_slot(self, name: str) -> "Sexp": ...


@runtime_checkable
class SendableToR(Protocol):
    def to_sexp(self) -> Sexp: ...


def find_rscript() -> str | None:
    home = os.environ.get("R_HOME")
    return shutil.which("Rscript", path=str(Path(home) / "bin") if home else None)


class RUnavailableError(ImportError):
    """R or rpy2 is missing or broken. `cause` says which, without the advice, which differs for R's users."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause} Run `pymdr install-r`, which installs an rpy2 that suits your R.")
        self.cause = cause


def _import_rpy2() -> ModuleType:
    # Built without a compiler, rpy2 has only its ABI mode, and complains at each start unless it is asked for that.
    needs_telling = find_spec("_rinterface_cffi_api") is None and "RPY2_CFFI_MODE" not in os.environ
    if needs_telling:
        os.environ["RPY2_CFFI_MODE"] = "ABI"
    try:
        return import_module("rpy2.rinterface")
    except ModuleNotFoundError as error:
        raise RUnavailableError("This needs rpy2.") from error
    except Exception as error:
        cause = f"rpy2 does not work with this R ({error})."
        if "R_getVar" in str(error):
            cause += " From 3.6.6 on, rpy2-rinterface needs R_getVar, which older R lacks."
        raise RUnavailableError(cause) from error
    finally:
        if needs_telling:
            del os.environ["RPY2_CFFI_MODE"]


@cache
def rinterface() -> ModuleType:
    """rpy2's low-level interface, with R ready. It registers no converter."""
    if find_rscript() is None:
        raise RUnavailableError("This needs R, which is not on the PATH or in R_HOME. Install it from r-project.org.")
    library_path = os.environ.get("LD_LIBRARY_PATH")
    module = _import_rpy2()
    if not module.embedded.isinitialized():
        is_guest, environment = module.embedded.is_r_externally_initialized(), dict(os.environ)
        handler = signal.getsignal(signal.SIGINT)
        module.initr(interactive=False)
        if handler is not None and handler is not signal.getsignal(signal.SIGINT):
            signal.signal(signal.SIGINT, handler)
        if is_guest:  # R owns the process: leave its variables alone, and do not shut it down with Python
            atexit.unregister(module.endr)
            for name in set(os.environ) - set(environment):
                del os.environ[name]
            os.environ.update({name: value for name, value in environment.items() if os.environ[name] != value})
    # R puts the system's libraries first, where a child process of this Python would find another libpython.
    os.environ.pop("LD_LIBRARY_PATH", None)
    if library_path is not None:
        os.environ["LD_LIBRARY_PATH"] = library_path
    return module


@cache
def c_function(name: str, n_pointers: int) -> Callable[..., int]:
    """A function of R's C API from pointers to a pointer. Unlike rpy2's own bindings, it keeps the GIL."""
    from rpy2 import situation  # rpy2 is optional

    library = ctypes.PyDLL(situation.get_rlib_path(rinterface().openrlib.R_HOME, platform.system()))
    return ctypes.PYFUNCTYPE(*[ctypes.c_void_p] * (1 + n_pointers))((name, library))


def _evaluate(function: str, *arguments: object, environment: Sexp | None = None) -> Sexp:
    # Whenever R evaluates, it may finalise an object of reticulate, whose older releases then touch Python
    # without taking the GIL. So the GIL must stay held, which rpy2's way of calling does not do.
    ri, failed = rinterface(), ctypes.c_int()
    items = ri.ListSexpVector([ri.SexpSymbol(function), *arguments])
    with ri.openrlib.rlock:
        call = _wrapped(c_function(f"Rf_lang{len(items)}", len(items))(*(item.rid for item in items)))
        where = ri.baseenv if environment is None else environment
        result = c_function("R_tryEval", 3)(call.rid, where.rid, ctypes.addressof(failed))
        if failed.value:
            raise RuntimeError(f"R could not finish {function}().")
        return _wrapped(result)


def _wrapped(address: int) -> Sexp:
    return rinterface().conversion._cdata_to_rinterface(rinterface().openrlib.ffi.cast("SEXP", address))


@cache
def _helpers() -> Sexp:
    helpers = _evaluate("new.env", True, rinterface().baseenv)
    for file in sorted((shipped_folder("r_wrapper") / "R").glob("convert-*.R")):
        _evaluate("eval", _evaluate("str2expression", file.read_text("utf-8")), helpers)
    return helpers


def call_r(name: str, *arguments: object) -> Sexp:
    """Call a function of base R or of r_wrapper/R/convert-*.R with handles, RValues, Python scalars or None.

    R's errors become ValueError and are not printed; its warnings warn.
    """
    ri = rinterface()
    given = ri.ListSexpVector([ri.NULL if argument is None else _sendable(argument) for argument in arguments])
    value, error, cautions = _evaluate("guarded", name, given, environment=_helpers())
    for caution in cautions:
        warnings.warn(str(caution), PymdrWarning, stacklevel=2)
    if len(error):
        raise ValueError(error[0])
    return value


def true_in_r(name: str, *arguments: object) -> bool:
    """`call_r` for a function that answers TRUE or FALSE."""
    return bool(call_r(name, *arguments)[0])


def _sendable(argument: object) -> object:
    return argument.to_sexp() if isinstance(argument, SendableToR) else argument
