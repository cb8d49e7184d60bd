"""Progress of every loop: a bar where a person watches, and a few plain lines in a log."""

import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Generic, Self, TypeVar, overload

from tqdm import tqdm

T = TypeVar("T")

_SECONDS_BEFORE_SHOWING = 5
_LONGEST_SILENCE = 1800  # seconds between two lines of a log
_IS_WANTED: ContextVar[bool] = ContextVar("progress", default=True)


class _Bar(tqdm):
    monitor_interval = 0  # no watchdog thread: it would hang a child that R forks


_Bar.set_lock(threading.RLock())  # tqdm's own is a semaphore, which a worker leaks when it is killed


@contextmanager
def showing_progress(is_wanted: bool) -> Iterator[None]:
    """With False, no loop inside the block shows progress, whatever an inner call asks for."""
    token = _IS_WANTED.set(is_wanted and _IS_WANTED.get())
    try:
        yield
    finally:
        _IS_WANTED.reset(token)


class _Log:
    """Writes a line each time that the loop's age has doubled."""

    def __init__(self, description: str, total: int | None, done: int) -> None:
        self._description, self._total, self._done = description, total, done
        self._start = time.monotonic()
        self._next_line: float = _SECONDS_BEFORE_SHOWING

    def update(self, count: int) -> None:
        self._done += count
        age = time.monotonic() - self._start
        if age >= self._next_line:
            self._next_line = age + min(max(age, _SECONDS_BEFORE_SHOWING), _LONGEST_SILENCE)
            done = f"{self._done:,} of {self._total:,}" if self._total else f"step {self._done:,}"
            print(f"{self._description}: {done} after {tqdm.format_interval(age)}", file=sys.stderr, flush=True)

    def close(self) -> None:
        pass


class Progress(Generic[T]):
    """Iterate over it, or enter it and call `update`."""

    def __init__(self, items: Iterable[T], display: _Bar | _Log | None) -> None:
        self._items, self._display = items, display

    def update(self, count: int = 1) -> None:
        if self._display is not None:
            self._display.update(count)

    def __iter__(self) -> Iterator[T]:
        with self:
            for item in self._items:
                yield item
                self.update()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._display is not None:
            self._display.close()


@overload
def bar(
    description: str, *, total: int | None = None, done: int = 0, at_once: bool = False, in_bytes: bool = False
) -> Progress[None]: ...
@overload
def bar(description: str, items: Iterable[T], total: int | None = None, *, at_once: bool = False) -> Progress[T]: ...
def bar(
    description: str,
    items: Iterable[T] = (),
    total: int | None = None,
    *,
    done: int = 0,
    at_once: bool = False,
    in_bytes: bool = False,
) -> Progress[T] | Progress[None]:
    """The progress of a loop. It appears once the loop has proved long; `at_once` suits one that always is."""
    if total is None and isinstance(items, Sized):
        total = len(items) or None
    if not _IS_WANTED.get() or sys.stderr is None:
        return Progress(items, None)
    if not _is_watched():
        return Progress(items, _Log(description, total, done))
    display = _Bar(
        desc=description,
        total=total,
        initial=done,
        delay=0 if at_once else _SECONDS_BEFORE_SHOWING,
        unit="B" if in_bytes else "it",
        unit_scale=in_bytes,
        leave=False,
        smoothing=0,
        miniters=1,
    )
    return Progress(items, display)


def in_steps(length: int, step: int, description: str) -> Iterable[slice]:
    """Slices that cover range(length). Ctrl-C takes effect between two of them."""
    return bar(description, slices(length, step))


def slices(length: int, step: int) -> list[slice]:
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]


def _is_watched() -> bool:
    """On a terminal or in a notebook. The console of an interactive R says that it is a terminal."""
    return sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel")
