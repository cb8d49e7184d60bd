"""The caller and its workers share the units, and a worker's trouble is neither lost nor lasting."""

import os
import threading
import time
from functools import partial

import psutil
import pytest

from pymdr._support import workers
from pymdr._support.checks import whole_number
from pymdr._support.runner import Runner
from pymdr._support.wording import spelled_as
from pymdr.cli.arguments import ShellSpelling

CALLER = os.getpid()


@pytest.fixture(autouse=True)
def fresh_workers():
    workers.stop_workers()
    yield
    workers.stop_workers()


def shared(folder, work):
    """Two units, of which the caller's waits until a worker has begun the other."""
    flag, caller = folder / f"begun-{time.monotonic_ns()}", CALLER

    def unit():
        if os.getpid() != caller:
            flag.touch()
            return work()
        deadline = time.monotonic() + 120
        while not flag.exists() and time.monotonic() < deadline:
            time.sleep(0.01)

    return Runner(2, progress=False).map(unit, [(), ()], "Sharing")


def test_results_keep_their_order_whoever_computes_them():
    def slowly(number):
        time.sleep(0.02)
        return number, os.getpid()

    workers_seen = set()
    deadline = time.monotonic() + 120
    while len(workers_seen) < 2 and time.monotonic() < deadline:
        numbers, processes = zip(*Runner(3, progress=False).map(slowly, [(n,) for n in range(40)], ""), strict=True)
        assert numbers == tuple(range(40)) and CALLER in processes
        workers_seen |= set(processes) - {CALLER}
    assert len(workers_seen) == 2


def test_the_caller_does_not_wait_for_a_worker_that_is_not_ready():
    runner = Runner(2, progress=False)
    runner.start_early(lambda: time.sleep(600))
    assert runner.map(os.getpid, [()] * 5, "") == [CALLER] * 5


def test_one_core_starts_no_worker():
    runner = Runner(1, progress=False)
    runner.start_early(print)
    assert runner.map(abs, [(-1,), (-2,)], "") == [1, 2] and not workers._workers


def test_a_workers_error_reaches_the_caller_in_its_own_spelling(tmp_path):
    with spelled_as(ShellSpelling({"n": "--n"}, frozenset())), pytest.raises(ValueError, match="^--n must"):
        shared(tmp_path, lambda: whole_number("n", 0, 1))


def test_an_error_in_making_a_unit_reaches_the_caller(tmp_path):
    def units():
        yield ()
        (tmp_path / "made").touch()
        raise ValueError("no second unit")

    def wait():
        while not (tmp_path / "made").exists():
            time.sleep(0.01)

    with pytest.raises(ValueError, match="no second unit"):
        Runner(2, progress=False).map(wait, units(), "", 2)


def test_a_worker_that_dies_at_work_is_an_error_and_is_replaced(tmp_path):
    with pytest.raises(RuntimeError, match="terminated"):
        shared(tmp_path, lambda: os._exit(1))
    assert "done" in shared(tmp_path, lambda: "done")


def test_a_worker_that_was_killed_while_idle_costs_no_result(tmp_path):
    (worker,) = filter(None, shared(tmp_path, os.getpid))
    psutil.Process(worker).kill()
    assert Runner(2, progress=False).map(time.sleep, [(0.1,)] * 10, "") == [None] * 10
    assert set(shared(tmp_path, os.getpid)) - {None, worker}


def test_no_thread_outlives_the_workers(monkeypatch):
    """One that R's end cuts short leaves a semaphore half released, and Python warns of a leak."""

    class SlowToSend:
        def __reduce__(self):
            time.sleep(0.5)
            return partial, (int,)

    monkeypatch.setattr(workers, "_SECONDS_TO_END", 5)
    before = set(threading.enumerate())
    workers.start_workers(1, SlowToSend())
    workers.stop_workers()
    assert set(threading.enumerate()) <= before
