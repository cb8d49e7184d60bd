"""What this machine allows: how many cores pymdr may use, and where its caches can go.

A Slurm job can see all of a node's cores, and be given only some.
"""

import os
import stat
import tempfile
from functools import cache
from pathlib import Path


def allocated_cores() -> int | None:
    """The task's; or, for a job that asked for tasks and not for cores, all that it has on this node."""
    given = os.environ.get("SLURM_CPUS_PER_TASK") or os.environ.get("SLURM_CPUS_ON_NODE", "")
    return max(int(given), 1) if given.isdecimal() else None


def usable_cores() -> int:
    from joblib import cpu_count  # here, for the start-up time; it knows a container's limit

    visible = cpu_count()
    return min(visible, allocated_cores() or visible)


def can_write_in(folder: Path) -> bool:
    """Whether the folder exists or can be made, and takes a file."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


@cache
def spare_cache() -> Path:
    """A temporary folder that this user's runs share. Code is loaded from it, so nobody else may write there."""
    user = os.getuid() if hasattr(os, "getuid") else None  # on Windows each user has a temporary folder
    folder = Path(tempfile.gettempdir()) / f"pymdr-cache-{user}"
    try:
        folder.mkdir(mode=0o700)
    except FileExistsError:
        found = folder.lstat()
        is_private = found.st_uid == user and stat.S_ISDIR(found.st_mode) and not found.st_mode & 0o077
        if user is not None and not is_private:
            return Path(tempfile.mkdtemp(prefix="pymdr-cache-"))
    return folder


def give_matplotlib_a_cache() -> None:
    """Without a home, matplotlib would complain and search the fonts again in every run."""
    home = os.path.expanduser("~")  # noqa: PTH111  (Path.home raises for a user whom the system does not know)
    if "MPLCONFIGDIR" not in os.environ and not os.access(home, os.W_OK):
        os.environ["MPLCONFIGDIR"] = str(spare_cache() / "matplotlib")
