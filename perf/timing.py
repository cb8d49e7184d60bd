"""What the speed scripts share. Only ratios from one run mean anything."""

import os
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
import psutil


def seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The best of several runs. The pause lets the previous run's BLAS threads stop spinning."""
    times = []
    for _ in range(repeats):
        time.sleep(0.3)
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def in_turns(*works: Callable[[], object], repeats: int = 9) -> list[float]:
    """The best time of each, measured in turns so that the machine's drift hits all alike."""
    return np.min([[seconds(work, 1) for work in works] for _ in range(repeats)], axis=0).tolist()


def peak_bytes(work: Callable[[], object]) -> int:
    """The most memory that NumPy and Python held at once, beyond what existed before."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def expression_like(n_samples: int = 461, n_genes: int = 54_675) -> tuple[np.ndarray, np.ndarray]:
    """Log intensities: gene means around 7, twenty factors of falling strength, noise; and two classes."""
    rng = np.random.default_rng(0)
    factors = rng.standard_normal((n_samples, 20)) / np.sqrt(np.arange(1, 21))
    X = 0.3 * factors @ rng.standard_normal((20, n_genes))
    X += 0.5 * rng.standard_normal(X.shape) + rng.normal(7, 2, n_genes)
    signal = factors[:, 0] + factors[:, 3] + 0.5 * rng.standard_normal(n_samples)
    return X, (signal > np.quantile(signal, 0.7)).astype(int)


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float  # at the peak, of all its processes

    def __str__(self) -> str:
        return f"{self.seconds:.{1 if self.seconds >= 1 else 2}f} s, {self.gigabytes:.1f} GB"


# A child starts with its parent's peak, so a small Python of its own launches the command and measures it.
_LAUNCHER = (
    "import resource, subprocess, sys, time; start = time.perf_counter(); "
    "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
    "print(time.perf_counter() - start, 1024 * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def command(words: Sequence[str], folder: Path | None = None, variables: Mapping[str, str] | None = None) -> Cost:
    """A whole command, which must succeed. Linux only."""
    line, environment = [sys.executable, "-S", "-c", _LAUNCHER, *words], {**os.environ, **(variables or {})}
    with TemporaryFile("w+") as errors:
        launcher = psutil.Popen(line, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=errors, text=True)
        together = 0
        while launcher.poll() is None:
            with suppress(psutil.Error):  # a process ended meanwhile
                together = max(together, sum(part.memory_full_info().pss for part in launcher.children(True)))
            time.sleep(0.3)
        if launcher.returncode:
            errors.seek(0)
            raise RuntimeError(errors.read()[-2000:])
    taken, largest = map(float, launcher.communicate()[0].split())
    return Cost(taken, max(together, largest) / 1e9)
