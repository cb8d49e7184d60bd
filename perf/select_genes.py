"""The whole commands `select-genes` and `benchmark --select`, against an earlier release.

python perf/select_genes.py FOLDER_OF_THE_RELEASE [--methylation]; with the flag, 100 x 850,000 alone, which takes the
release several minutes.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from anndata import AnnData
from timing import expression_like, verdict

HERE, RELEASE = Path(__file__).resolve().parents[1], Path(sys.argv[1]).resolve()
CASES = [("select-genes", 57, 22_283, 3), ("select-genes", 286, 22_283, 3), ("benchmark --select", 57, 22_283, 3)]
if "--methylation" in sys.argv:
    CASES = [("select-genes", 100, 850_000, 10)]


def run(source: Path, command: str, folder: str) -> tuple[float, float]:
    """Seconds, and the peak memory of the largest process in GB."""
    line = [sys.executable, "-m", "pymdr", *command.split(), "data.h5ad", "-l", "class", "-o", source.name, "-q"]
    start = time.perf_counter()
    process = subprocess.Popen(
        line, cwd=folder, env={**os.environ, "PYTHONPATH": str(source)}, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed in {source}")
    return time.perf_counter() - start, usage.ru_maxrss / 1e6


for command, n_samples, n_genes, target in CASES:
    with tempfile.TemporaryDirectory() as folder:
        X, y = expression_like(n_samples, n_genes)
        AnnData(X.astype(np.float32), {"class": np.array(["a", "b"])[y]}).write_h5ad(f"{folder}/data.h5ad")
        del X
        ours, our_memory = min(run(HERE, command, folder) for _ in range(2))  # the first may compile
        theirs, their_memory = run(RELEASE, command, folder)
    print(
        f"{command}, {n_samples} x {n_genes:,}: {ours:.1f} s and {our_memory:.1f} GB, against {theirs:.1f} s and "
        f"{their_memory:.1f} GB; {theirs / ours:.1f} times faster: {verdict(theirs >= target * ours)}"
    )
