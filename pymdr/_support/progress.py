"""A progress bar for numerical loops. It appears only once a loop has proved long."""

import threading
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

_SECONDS_BEFORE_SHOWING = 5


class _Bar(tqdm):
    """With a lock of its own. tqdm's is a semaphore, which a worker leaks when it is killed."""


_Bar.set_lock(threading.RLock())


def bar(description: str, items: Iterable[Any] | None = None, total: int | None = None) -> Any:
    return _Bar(items, description, total, leave=False, delay=_SECONDS_BEFORE_SHOWING, miniters=1)


def in_steps(length: int, step: int, description: str) -> Iterable[slice]:
    """Slices that cover range(length). Ctrl-C takes effect between two of them."""
    return bar(description, [slice(start, min(start + step, length)) for start in range(0, length, step)])
