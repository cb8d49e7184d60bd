"""What the speed scripts share. Only ratios from one run mean anything."""

import os
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np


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
    gigabytes: float  # at the peak, of the largest process

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.gigabytes:.2f} GB"


def command(words: Sequence[str | Path], repeats: int = 1, variables: Mapping[str, str] | None = None) -> Cost:
    """The best of several runs of a whole command, which must succeed."""
    # A child starts with its parent's peak, so a small Python of its own launches the command and measures it.
    launcher = (
        "import resource, subprocess, sys, time; start = time.perf_counter(); "
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL); "
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6)"
    )
    costs = []
    for _ in range(repeats):
        line = [sys.executable, "-S", "-c", launcher, *words]
        done = subprocess.run(
            line, env={**os.environ, **(variables or {})}, capture_output=True, text=True, check=False
        )
        if done.returncode:
            raise RuntimeError(done.stderr[-2000:])
        costs.append(Cost(*map(float, done.stdout.split())))
    return min(costs, key=lambda cost: cost.seconds)
