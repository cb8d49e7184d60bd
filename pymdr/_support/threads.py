"""Holding BLAS and OpenMP to one thread."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache

import psutil
import scipy.linalg  # noqa: F401  (loaded before any limit, so that its BLAS starts with a full pool)
from threadpoolctl import ThreadpoolController

# What a library reads when it loads, by threadpoolctl's name for it. Each falls back on OpenMP's variable.
_VARIABLES = {
    "openmp": "OMP_NUM_THREADS",
    "openblas": "OPENBLAS_NUM_THREADS",
    "mkl": "MKL_NUM_THREADS",
    "blis": "BLIS_NUM_THREADS",
}
_OWNS_VARIABLES = threading.Lock()


@contextmanager
def one_thread() -> Iterator[None]:
    """One thread in every library, also in one that first loads inside the block. Afterwards each has its own again."""
    with _loaded().limit(limits=1), ExitStack() as stack:
        # The environment is the whole process's, so only the first of nested or overlapping blocks changes it.
        if _OWNS_VARIABLES.acquire(blocking=False):
            stack.callback(_OWNS_VARIABLES.release)
            stack.enter_context(_limit_on_later_libraries())
        yield


@contextmanager
def _limit_on_later_libraries() -> Iterator[None]:
    known = {library.filepath for library in _loaded().lib_controllers}
    before = {name: os.environ[name] for name in _VARIABLES.values() if name in os.environ}
    os.environ.update(dict.fromkeys(_VARIABLES.values(), "1"))
    try:
        yield
    finally:
        for name in _VARIABLES.values():
            os.environ.pop(name, None)
        os.environ.update(before)
        for library in _loaded().lib_controllers:
            if library.filepath not in known:
                library.set_num_threads(_usual_threads(library.internal_api))


def _usual_threads(api: str) -> int:
    """What a library would have chosen, had it loaded outside the limit."""
    for name in (_VARIABLES.get(api, ""), _VARIABLES["openmp"]):
        if os.environ.get(name, "").isdecimal():
            return max(int(os.environ[name]), 1)
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1


def _loaded() -> ThreadpoolController:
    # The search takes milliseconds, and only an import can change its result.
    return _libraries_among(len(sys.modules))


@lru_cache(maxsize=1)
def _libraries_among(n_modules: int) -> ThreadpoolController:
    return ThreadpoolController()
