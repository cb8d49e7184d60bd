"""Refusing a problem before it exhausts the machine, the container or the job."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import psutil

from pymdr.errors import TooLargeError

_ALWAYS_FITS = 10**8
_OWN_GROUPS = Path("/proc/self/cgroup")
_GROUPS = Path("/sys/fs/cgroup")


@dataclass(frozen=True)
class _GroupFiles:
    """Where a version of Linux's control groups keeps its figures."""

    folder: str
    limit: str
    usage: str
    cache: tuple[str, ...]  # the entries of memory.stat that count as used, but give way on demand


_VERSION_1 = _GroupFiles(
    "memory", "memory.limit_in_bytes", "memory.usage_in_bytes", ("total_inactive_file", "total_active_file")
)
_VERSION_2 = _GroupFiles("", "memory.max", "memory.current", ("inactive_file", "active_file"))


def free_bytes() -> int:
    """The machine's free memory, or the least that a cap on this process, its container or its Slurm job leaves."""
    return max(min([psutil.virtual_memory().available, *_left_by_rlimits(), *_left_by_groups(), *_left_by_slurm()]), 0)


def require_memory(n_floats: float, task: str, advice: str) -> None:
    """Raise TooLargeError unless `n_floats` doubles fit in the memory that is free now."""
    needed = 8 * n_floats
    if needed <= _ALWAYS_FITS:
        return
    available = free_bytes()
    if needed > available:
        raise TooLargeError(
            f"{task} needs about {needed / 1e9:,.1f} GB of memory, and {available / 1e9:,.1f} GB are free. {advice}"
        )


def _left_by_rlimits() -> Iterator[int]:
    process = psutil.Process()
    if hasattr(process, "rlimit"):
        used = process.memory_info()
        for limit, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            cap = process.rlimit(limit)[0]
            if cap != psutil.RLIM_INFINITY:
                yield cap - taken


def _left_by_groups() -> Iterator[int]:
    for line in _lines(_OWN_GROUPS):
        _, controllers, path = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        files = _VERSION_1 if controllers else _VERSION_2
        member = PurePosixPath(path.lstrip("/"))
        # Slurm limits the job, some levels above this process. A container sees its own group as the root.
        for group in (member, *member.parents):
            folder = _GROUPS / files.folder / group
            limit, usage = _number(folder / files.limit), _number(folder / files.usage)
            if limit is not None:
                entries = (entry.split() for entry in _lines(folder / "memory.stat"))
                cache = sum(int(entry[1]) for entry in entries if entry[0] in files.cache)
                yield limit - max((usage or 0) - cache, 0)


def _left_by_slurm() -> Iterator[int]:
    """Some clusters use no control groups, and kill a job that they find above its share."""

    def number(name: str) -> int:
        value = os.environ.get(name, "")
        return int(value) if value.isdecimal() else 0

    megabytes = number("SLURM_MEM_PER_NODE") or number("SLURM_MEM_PER_CPU") * number("SLURM_CPUS_ON_NODE")
    if megabytes:  # 0 stands for the whole node
        yield megabytes * 2**20 - psutil.Process().memory_info().rss


def _lines(file: Path) -> list[str]:
    try:
        return file.read_text().splitlines()
    except OSError:
        return []


def _number(file: Path) -> int | None:
    """None if there is no such file, or it says "max"."""
    content = "".join(_lines(file))
    return int(content) if content.isdecimal() else None
