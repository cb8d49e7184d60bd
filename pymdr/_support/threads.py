"""Holding BLAS and OpenMP to one thread, and using threads of our own in their place."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import copy_context
from functools import lru_cache
from typing import TypeVar

import scipy.linalg  # noqa: F401  (loaded before any limit, so that its BLAS starts with a full pool)
from threadpoolctl import ThreadpoolController

from pymdr._support.machine import usable_cores
from pymdr._support.progress import bar

Item = TypeVar("Item")
Result = TypeVar("Result")

# What a library reads when it loads, by threadpoolctl's name for it. Each falls back on OpenMP's variable.
_VARIABLES = {
    "openmp": "OMP_NUM_THREADS",
    "openblas": "OPENBLAS_NUM_THREADS",
    "mkl": "MKL_NUM_THREADS",
    "blis": "BLIS_NUM_THREADS",
}
ONE_THREAD = dict.fromkeys(_VARIABLES.values(), "1")  # as environment variables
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


def at_most_threads(count: int) -> AbstractContextManager[object]:
    """A library that has fewer keeps its number."""
    too_many = [library["filepath"] for library in _loaded().info() if library["num_threads"] > count]
    return _loaded().select(filepath=too_many).limit(limits=count)


@contextmanager
def own_threads() -> Iterator[ThreadPoolExecutor]:
    """As many threads as BLAS may use, in place of its own. For work that frees the interpreter's lock."""
    allowed = [library["num_threads"] for library in _loaded().select(user_api="blas").info()]
    cores = usable_cores()
    with one_thread():
        pool = ThreadPoolExecutor(min(max(allowed, default=cores), cores))
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)


def in_threads(work: Callable[[Item], Result], items: Sequence[Item], description: str) -> list[Result]:
    """The results for all items, from `own_threads`."""
    context = copy_context()  # for the caller's spelling in messages
    with own_threads() as pool:
        return list(bar(description, pool.map(lambda item: context.copy().run(work, item), items), len(items)))


@contextmanager
def _limit_on_later_libraries() -> Iterator[None]:
    known = {library.filepath for library in _loaded().lib_controllers}
    before = {name: os.environ[name] for name in _VARIABLES.values() if name in os.environ}
    os.environ.update(ONE_THREAD)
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
    return usable_cores()


def _loaded() -> ThreadpoolController:
    # The search takes milliseconds, and only an import can change its result.
    return _libraries_among(len(sys.modules))


@lru_cache(maxsize=1)
def _libraries_among(n_modules: int) -> ThreadpoolController:
    return ThreadpoolController()
