"""Worker processes that help the calling one.

A worker needs about a second to start, which is as long as many whole tasks take. So the caller never waits for one:
it works through the jobs itself, and each worker joins in once it is ready.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from importlib import import_module
from queue import SimpleQueue
from typing import Generic, TypeVar

T = TypeVar("T")

_IDLE_SECONDS = 300  # then a worker ends, and the next call starts it again
_STARTED_AT_ONCE = 3  # the others would only cost memory in a short loop
_SHORT_LOOP = 0.5  # seconds
_SECONDS_TO_END = 0.1
_JOBS_IN_HAND = 2  # so that a worker does not wait while the caller is too busy to send the next

_FEEDER = "pymdr feeder"
_SENDER = "QueueFeederThread"  # loky's, which writes the jobs to a worker's pipe; its shutdown does not wait for it
_STARTING = threading.Lock()  # no worker starts for a loop that has ended
_workers: dict[int, "_Worker"] = {}
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_workers.clear)


def start_workers(count: int, preparation: Callable[[], None]) -> None:
    """Let the first workers start and prepare now, while the caller still reads its data."""
    for number in range(min(count, _STARTED_AT_ONCE)):
        with suppress(RuntimeError):  # it was ended while idle, which the coming loop will find
            _worker(number).submit(preparation)


def stop_workers() -> None:
    """End the workers, and wait for the threads that served them.

    R must find no thread when it forks. And a sender releases its semaphores last: if the process ends meanwhile, the
    user is warned of a leak.
    """
    awaited = (_FEEDER, _SENDER) if _workers else (_FEEDER,)
    for number in list(_workers):
        if worker := _workers.pop(number, None):
            worker.stop()
    deadline = time.monotonic() + _SECONDS_TO_END  # a sender never ends if a killed worker left its pipe full
    for thread in threading.enumerate():
        if thread.name in awaited:
            thread.join(deadline - time.monotonic())


class _Worker:
    """One process. It takes no more jobs once it has been stopped or has died."""

    def __init__(self) -> None:
        # Imported here for the start-up time: every command ends with `stop_workers`.
        from joblib.externals.loky import ProcessPoolExecutor

        from pymdr._support.threads import ONE_THREAD

        self._executor = ProcessPoolExecutor(1, timeout=_IDLE_SECONDS, env=ONE_THREAD)
        self._lock, self._is_sent = threading.Lock(), lambda: True

    def submit(self, job: Callable[[], T]) -> Future[T]:
        with self._lock:
            future = self._executor.submit(job)
            self._is_sent = lambda: future.running() or future.done()
        return future

    def stop(self) -> None:
        with self._lock:
            deadline = time.monotonic() + _SECONDS_TO_END
            while not self._is_sent() and time.monotonic() < deadline:  # or loky's thread would crash on that job
                time.sleep(0.001)
            self._executor.shutdown(kill_workers=True)


def _worker(number: int) -> _Worker:
    if number not in _workers:
        _workers[number] = _Worker()
    return _workers[number]


def _load(module: str) -> None:
    import_module(module)


def with_workers(jobs: Iterator[Callable[[], T]], n_jobs: int, n_workers: int, module: str) -> Iterator[T]:
    """The results of the `n_jobs` jobs, in any order. A worker is ready once it has imported `module`."""
    loop = _Loop(jobs)
    try:
        for number in range(n_workers):
            for _ in range(_JOBS_IN_HAND):
                threading.Thread(target=loop.feed, name=_FEEDER, args=(number, module), daemon=True).start()
        for _ in range(n_jobs):
            job = loop.take() if loop.finished.empty() else None
            yield loop.finished.get().result() if job is None else job()
    except BaseException:
        loop.end()
        stop_workers()
        raise
    loop.end()


class _Loop(Generic[T]):
    """The jobs that nobody has taken, and what has come back from the workers."""

    def __init__(self, jobs: Iterator[Callable[[], T]]) -> None:
        self._jobs, self._lock, self._has_ended = jobs, threading.Lock(), threading.Event()
        self._context = copy_context()  # making a job can be work of its own, with messages and progress
        self.finished: SimpleQueue[Future[T]] = SimpleQueue()

    def take(self) -> Callable[[], T] | None:
        with self._lock:
            return None if self._has_ended.is_set() else self._context.run(next, self._jobs, None)

    def end(self) -> None:
        with _STARTING:
            self._has_ended.set()

    def feed(self, number: int, module: str) -> None:
        """Keep one worker supplied. An error, the job's or the worker's, is raised in the caller."""
        try:
            worker = self._once_ready(number, module)
            while worker and (job := self.take()):
                sent = worker.submit(job)
                sent.result()
                self.finished.put(sent)
        except BaseException as error:
            failure: Future[T] = Future()
            failure.set_exception(error)
            self.finished.put(failure)

    def _once_ready(self, number: int, module: str) -> _Worker | None:
        self._has_ended.wait(0 if number < _STARTED_AT_ONCE else _SHORT_LOOP)
        with _STARTING:
            if self._has_ended.is_set():
                return None
            worker = _worker(number)
        try:
            worker.submit(partial(_load, module)).result()
        except RuntimeError:  # it was ended while idle, as by Ctrl-C at a prompt; the next loop gets a new one
            if _workers.get(number) is worker:
                _workers.pop(number, None)
            return None
        return worker
