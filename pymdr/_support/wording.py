"""How messages and findings word things: options as their reader would type them, and names in a list.

A message asks for each name:
``f"Set {spelling().setting('prepare', False)}."``. The answer is Python's (`prepare=False`)
unless the shell (`--as-is`) or R (`prepare = FALSE`) has put its own spelling in force for the call.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

_MOST_LISTED = 6


class Spelling:
    """Python's way to write each thing. A front end overrides what it writes otherwise."""

    def option(self, name: str) -> str:
        """An option, by its name in Python."""
        return name

    def value(self, value: object) -> str:
        """A value that the reader gave, or could give."""
        return repr(value.item() if isinstance(value, np.generic) else value)

    def setting(self, name: str, value: object) -> str:
        """An option with its value."""
        return f"{self.option(name)}={self.value(value)}"

    def function(self, name: str) -> str:
        """A function, by its name below pymdr, such as "pp.impute"."""
        return f"pymdr.{name}"

    def slot(self, slot: str, key: str) -> str:
        """An entry of an AnnData's slot, such as "obsm"."""
        return f"{slot}[{key!r}]"

    def leaving_out(self, names: Sequence[str]) -> str:
        """What to type to go on without these samples."""
        return f"adata = adata[~adata.obs_names.isin({list(names)!r})].copy()"


_PYTHON = Spelling()
_IN_FORCE: ContextVar[Spelling] = ContextVar("spelling", default=_PYTHON)


def spelling() -> Spelling:
    """The spelling in force."""
    return _IN_FORCE.get()


@contextmanager
def spelled_as(front_end: Spelling) -> Iterator[None]:
    token = _IN_FORCE.set(front_end)
    try:
        yield
    finally:
        _IN_FORCE.reset(token)


def listed(words: Sequence[str]) -> str:
    """As in "a, b and c"."""
    if len(words) > _MOST_LISTED + 1:
        words = [*words[:_MOST_LISTED], f"{len(words) - _MOST_LISTED} more"]
    return listing(words)


def listing(words: Sequence[str]) -> str:
    """All of them."""
    return words[0] if len(words) == 1 else ", ".join(words[:-1]) + " and " + words[-1]


def listed_in_quotes(names: Sequence[str]) -> str:
    return listed([repr(name) for name in names])


def listed_sets(sets: Sequence[str]) -> str:
    """Several lists, as in "a and b; c and d"."""
    if len(sets) > 2 * _MOST_LISTED + 1:
        sets = [*sets[: 2 * _MOST_LISTED], f"and {len(sets) - 2 * _MOST_LISTED} more such sets"]
    return "; ".join(sets)


def percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.0995 else f"{share:.0%}"


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}" + ("" if count == 1 else "s")


def fold(log2_change: float) -> str:
    """As in "1.5-fold" and "120-fold"."""
    return f"{float(format(2**log2_change, '.2g' if log2_change > 0.3 else '.3g')):,g}-fold"
