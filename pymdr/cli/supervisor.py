"""The program `pymdr`, which Ctrl-C ends at once.

Python acts on a signal only between two of its own steps, and a factorisation or a compiled loop is one step of any
length. So the command runs in a child process, and the parent, which only waits, can always end it.
"""

import gc
import math
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from types import FrameType

from pymdr._support.machine import allocated_cores
from pymdr.cli import INTERRUPTED, main

_SECONDS_TO_CLEAN_UP = 0.8
_STOPPING = (signal.SIGINT, signal.SIGTERM)


class _Stopped(BaseException):
    """Its argument is the signal."""


def run_program() -> int:
    gc.set_threshold(50_000, 100)  # at the usual values, importing the libraries sets off eight full collections
    if cores := allocated_cores():  # BLAS, OpenMP and PyArrow read this when they load
        os.environ.setdefault("OMP_NUM_THREADS", str(cores))
    return supervised(main) if hasattr(os, "fork") else main()


def supervised(command: Callable[[], int]) -> int:
    """The exit status of `command`. It returns in both processes, and each must then exit."""
    signal.pthread_sigmask(signal.SIG_BLOCK, _STOPPING)  # until each process has its handlers
    lifeline, held_by_parent = os.pipe()
    child = os.fork()
    if child == 0:
        os.close(held_by_parent)
        return _work(command, lifeline)
    return _watch(child)


def _work(command: Callable[[], int], lifeline: int) -> int:
    def stop(number: int, frame: FrameType | None) -> None:
        signal.signal(signal.SIGTERM, lambda *_: None)
        _silence(sys.stderr.fileno())  # the parent has the last word
        raise KeyboardInterrupt

    def end_with_parent() -> None:
        os.read(lifeline, 1)  # returns only if the parent was killed
        _send(signal.SIGTERM, _descendants(os.getpid()))
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # workers inherit this, and so print no tracebacks
    signal.signal(signal.SIGTERM, stop)
    # joblib's tracker removes what ended workers leave behind, and need not say so.
    filters = [os.environ.get("PYTHONWARNINGS"), "ignore:resource_tracker"]
    os.environ["PYTHONWARNINGS"] = ",".join(filter(None, filters))
    threading.Thread(target=end_with_parent, daemon=True).start()
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOPPING)
    status = command()
    gc.freeze()  # or Python would spend a tenth of a second on collecting what its end frees anyway
    if status:
        try:
            sys.stdout.flush()
        except OSError:  # already reported; Python would report it again at its exit
            _silence(sys.stdout.fileno())
    return status


def _watch(child: int) -> int:
    def stop(number: int, frame: FrameType | None) -> None:
        _ignore_signals()
        raise _Stopped(number)

    try:
        for number in _STOPPING:
            if signal.getsignal(number) != signal.SIG_IGN:  # as for a job in the background
                signal.signal(number, stop)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _STOPPING)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        _ignore_signals()
    except _Stopped as stopped:
        _end(child)
        _say(INTERRUPTED)
        return 128 + stopped.args[0]
    if status >= 0:
        return status
    cause = ", as happens when memory runs out" if -status == signal.SIGKILL else ""
    _say(f"pymdr: error: ended by the signal {signal.Signals(-status).name}{cause}")
    return 128 - status


def _end(child: int) -> None:
    """Let the command remove its drafts if it can in time, and leave none of its workers."""
    deadline = time.monotonic() + _SECONDS_TO_CLEAN_UP
    workers = _descendants(child)
    _send(signal.SIGTERM, [child])
    with suppress(ChildProcessError):  # it had just ended
        while os.waitpid(child, os.WNOHANG)[0] == 0:
            if time.monotonic() > deadline:
                workers += _descendants(child)
                _send(signal.SIGKILL, [child])
                deadline = math.inf
            time.sleep(0.01)
    _send(signal.SIGTERM, workers)


def _descendants(pid: int) -> list[int]:
    import psutil  # here, for the start-up time

    try:
        return [process.pid for process in psutil.Process(pid).children(recursive=True)]
    except psutil.NoSuchProcess:
        return []


def _send(number: int, pids: list[int]) -> None:
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


def _ignore_signals() -> None:
    for number in _STOPPING:
        signal.signal(number, signal.SIG_IGN)


def _silence(descriptor: int) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def _say(line: str) -> None:
    over_the_bar = "\r\033[K" if sys.stderr.isatty() else ""
    print(over_the_bar + line, file=sys.stderr)
