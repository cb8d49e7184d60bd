"""Refusing a problem before it exhausts the machine."""

import psutil

from pymdr.errors import TooLargeError

_ALWAYS_FITS = 10**8


def free_bytes() -> int:
    """The machine's free memory, or what a cap on this process leaves."""
    free, process = psutil.virtual_memory().available, psutil.Process()
    if hasattr(process, "rlimit"):
        used = process.memory_info()
        for limit, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (cap := process.rlimit(limit)[0]) != psutil.RLIM_INFINITY:
                free = min(free, max(cap - taken, 0))
    return free


def require_memory(n_floats: float, task: str, advice: str) -> None:
    """Raise TooLargeError unless `n_floats` doubles fit in the memory that is free now."""
    needed = 8 * n_floats
    if needed > _ALWAYS_FITS and needed > (available := free_bytes()):
        raise TooLargeError(
            f"{task} needs about {needed / 1e9:,.1f} GB of memory, and {available / 1e9:,.1f} GB are free. {advice}"
        )
