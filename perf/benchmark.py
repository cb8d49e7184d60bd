"""Whole benchmark commands, report included, against another checkout: python perf/benchmark.py CHECKOUT [SAMPLES ...]

Each version has an empty cache of compiled code at first, so its first run is that after an installation.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import psutil
from anndata import AnnData
from timing import expression_like, verdict

N_GENES = 22_283


def run(checkout: Path, cache: Path, arguments: list[str]) -> tuple[float, float]:
    """The seconds, and the peak of the memory of all its processes in GB."""
    environment = {**os.environ, "PYTHONPATH": str(checkout), "NUMBA_CACHE_DIR": str(cache)}
    start, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "pymdr", "benchmark", "-q", "-o", "out", *arguments]
    process = psutil.Popen(command, cwd=cache, env=environment, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        try:
            peak = max(peak, sum(part.memory_info().rss for part in (process, *process.children(recursive=True))))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.1)
    if process.returncode:
        raise SystemExit(f"{command} failed in {checkout}.")
    return time.perf_counter() - start, peak / 1e9


def write_data(n_samples: int, folder: Path) -> str:
    X, y = expression_like(n_samples, N_GENES)
    obs = pd.DataFrame({"class": pd.Categorical(y.astype(str))}, [f"s{row}" for row in range(n_samples)])
    AnnData(X.astype(np.float32), obs).write_h5ad(folder / f"{n_samples}.h5ad")
    return str(folder / f"{n_samples}.h5ad")


def main(other: Path, sizes: list[int], folder: Path) -> None:
    versions = [(Path(__file__).resolve().parents[1], folder / "ours"), (other.resolve(), folder / "theirs")]
    small = [write_data(57, folder), "--labels", "class"]
    for _, cache in versions:
        cache.mkdir()
    first, their_first = (run(*version, small)[0] for version in versions)
    second, their_second = (run(*version, small)[0] for version in versions)
    print(
        f"The first run takes {first - second:.1f} s more than the second (the other checkout: "
        f"{their_first - their_second:.1f} s): {verdict(first - second <= 5)}",
        flush=True,
    )
    for n_samples in sizes:
        file = write_data(n_samples, folder)
        for words, labels in (("with", ["--labels", "class"]), ("without", [])):
            (ours, our_peak), (theirs, their_peak) = (run(*version, [file, *labels]) for version in versions)
            print(
                f"{n_samples} x {N_GENES:,} {words} labels: {ours:.1f} s and {our_peak:.1f} GB against {theirs:.1f} s "
                f"and {their_peak:.1f} GB, {theirs / ours:.1f} x faster: {verdict(theirs >= 3 * ours)}",
                flush=True,
            )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), [int(size) for size in sys.argv[2:]] or [57, 286], Path(scratch))
