"""The one way to compile a function with numba."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast, overload

import numba
from numba.core.caching import FunctionCache

from pymdr._support.caches import spare_cache

Function = TypeVar("Function", bound=Callable[..., object])


class _OptionalCache(FunctionCache):
    def save_overload(self, sig: object, data: object) -> None:
        with suppress(OSError):  # a full disk or quota only costs the next run some time
            super().save_overload(sig, data)


@overload
def compiled(function: Function, /) -> Function: ...
@overload
def compiled(**options: object) -> Callable[[Function], Function]: ...
def compiled(function: Function | None = None, /, **options: object) -> Function | Callable[[Function], Function]:
    """`numba.njit(cache=True, nogil=True, **options)`, which also runs where numba can write no cache."""

    def decorate(function: Function) -> Function:
        dispatcher = cast(Callable[..., object], numba.njit)(function, nogil=True, **options)
        vars(dispatcher)["_cache"] = _cache_of(function)  # what cache=True does, with numba's own class
        return cast(Function, dispatcher)

    return decorate if function is None else decorate(function)


def _cache_of(function: Callable[..., object]) -> FunctionCache:
    try:
        return _OptionalCache(function)
    except RuntimeError:  # numba can write neither beside the source nor in the home folder
        settings = vars(numba.config)
        before, settings["CACHE_DIR"] = settings["CACHE_DIR"], str(spare_cache() / "numba")
        try:
            return _OptionalCache(function)
        finally:
            settings["CACHE_DIR"] = before
