"""Checks of single values, with messages that give the value and what is allowed."""

import math
from collections.abc import Collection, Iterable
from numbers import Real
from typing import TypeVar, cast, overload

import numpy as np

from pymdr._support.wording import spelling
from pymdr.errors import OptionError

T = TypeVar("T")
Seed = int | np.random.Generator | None


def _finite_number(value: object) -> float | None:
    if isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value):
        return float(value)
    return None


def _refusal(name: str, allowed: str, value: object) -> OptionError:
    return OptionError(name, f"must be {allowed}; got {spelling().value(value)}.")


def whole_number(name: str, value: object, low: float, high: float = math.inf, context: str = "") -> int:
    """Return `value` as an int if it is a whole number from `low` to `high`."""
    number = _finite_number(value)
    if number is None or not number.is_integer() or not low <= number <= high:
        limits = f"of at least {low}" if high == math.inf else f"from {low} to {high}"
        raise _refusal(name, f"a whole number {limits}{context}", value)
    return int(value if isinstance(value, int | np.integer) else number)


def real_number(
    name: str, value: object, low: float = -math.inf, high: float = math.inf, *, above: bool = False
) -> float:
    """Return `value` as a float if it lies from `low` (excluded if `above`) to `high`."""
    number = _finite_number(value)
    if number is None or not low <= number <= high or (above and number == low):
        limits = []
        if low > -math.inf:
            limits.append(f" above {low:g}" if above else f" at least {low:g}")
        if high < math.inf:
            limits.append(f" at most {high:g}")
        raise _refusal(name, "a finite number" + " and".join(limits), value)
    return number


def flag(name: str, value: object) -> bool:
    """Return `value` if it is a Boolean."""
    if not isinstance(value, bool | np.bool_):
        raise _refusal(name, f"{spelling().value(True)} or {spelling().value(False)}", value)
    return bool(value)


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    """Return `value` if it is among `choices`."""
    if not isinstance(value, str) or value not in choices:
        shown = [choice if choice[0].isalpha() else repr(choice) for choice in choices]
        raise _refusal(name, "one of " + ", ".join(shown), value)
    return value


def text(name: str, value: object) -> str:
    """Return `value` if it is one string."""
    if not isinstance(value, str):
        raise _refusal(name, "one name", value)
    return value


def generator(rng: object) -> np.random.Generator:
    """Turn a seed, a generator or None (fresh entropy) into a generator."""
    if rng is None or isinstance(rng, np.random.Generator | np.random.SeedSequence):
        return np.random.default_rng(rng)
    return np.random.default_rng(whole_number("rng", rng, 0))


@overload
def as_list(values: Iterable[T]) -> list[T]: ...
@overload
def as_list(values: T | Iterable[T]) -> list[T]: ...
def as_list(values: T | Iterable[T]) -> list[T]:
    """A single value as a list of one."""
    if isinstance(values, Iterable) and not isinstance(values, str | bytes):
        return list(values)
    return [cast(T, values)]
