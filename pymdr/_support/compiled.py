"""The one way to compile a function with numba."""

import os
from collections.abc import Callable
from contextlib import suppress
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
            return _sparing_its_cache(jit(cache=True))
        except RuntimeError:  # numba can write neither beside the source nor in the home folder
            with suppress(OSError, RuntimeError):
                os.environ["NUMBA_CACHE_DIR"] = str(spare_cache() / "numba")
                numba.config.reload_config()
                return _sparing_its_cache(jit(cache=True))
        return jit()

    return decorate if function is None else decorate(function)


def _sparing_its_cache(function: Function) -> Function:
    """On a full disk, the compiled code is used and not saved."""
    cache = getattr(function, "_cache", None)  # there is none under NUMBA_DISABLE_JIT
    if cache is not None:
        save = cache.save_overload

        def save_if_possible(*arguments: object) -> None:
            with suppress(OSError):
                save(*arguments)

        cache.save_overload = save_if_possible
    return function
