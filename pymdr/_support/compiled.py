"""The one way to compile a function with numba."""

import os
from collections.abc import Callable
from functools import partial
from typing import TypeVar, cast, overload

import numba

from pymdr._support.machine import spare_cache

Function = TypeVar("Function", bound=Callable[..., object])


@overload
def compiled(function: Function, /) -> Function: ...
@overload
def compiled(**options: object) -> Callable[[Function], Function]: ...
def compiled(function: Function | None = None, /, **options: object) -> Function | Callable[[Function], Function]:
    """`numba.njit(cache=True, nogil=True, **options)`, which also runs where numba can write no cache."""

    def decorate(function: Function) -> Function:
        jit = partial(cast(Callable[..., Function], numba.njit), function, nogil=True, **options)
        try:
            return jit(cache=True)
        except RuntimeError:  # numba can write neither beside the source nor in the home folder
            os.environ["NUMBA_CACHE_DIR"] = str(spare_cache() / "numba")
            numba.config.reload_config()
            return jit(cache=True)

    return decorate if function is None else decorate(function)
