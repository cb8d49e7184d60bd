"""Keeping Python usable in the children of `mclapply`.

R may fork between any two calls, and does not tell Python. A child inherits the state of the parent's threads and pools
without the threads themselves, and waits for ever on any that it meets.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import threadpool_limits

_STARTING_PROCESS = os.getpid()


@contextmanager
def safe_around_forks() -> Iterator[None]:
    """No thread of Python and no worker process outlives the block, and a forked child works alone."""
    with ExitStack() as stack:
        stack.callback(_stop_pools)
        if os.getpid() != _STARTING_PROCESS:
            from joblib import parallel_config  # here for the start-up time

            stack.enter_context(threadpool_limits(1, "openmp"))  # GNU OpenMP's pool cannot be stopped in the parent
            stack.enter_context(parallel_config("sequential"))  # a child ends without cleaning up after its workers
        yield


def _stop_pools() -> None:
    workers = sys.modules.get("pymdr._support.workers")
    if workers:
        workers.stop_workers()
    zarr_threads = sys.modules.get("zarr.core.sync")
    if zarr_threads:
        zarr_threads.cleanup_resources()
