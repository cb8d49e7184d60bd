"""Many samples by 50 columns, k = 15: python perf/tall.py [ours | peers] [roll | cells | islands ...] [METHOD ...]

Every measurement is a fresh process, which reports its time and peak memory. Linux only.
Ours take about twenty minutes in all.
"""

import resource
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from anndata import AnnData
from sklearn import decomposition, manifold
from tall_data import KINDS
from timing import verdict

import pymdr
from pymdr.reducers import all_methods
from pymdr.reducers.method import PAPER_METHODS

TINY, SMALL, LARGE, K = 10_000, 100_000, 1_000_000, 15
PEER_SECONDS, PEER_BYTES = 600, 20 * 10**9


def by_scanpy(X: np.ndarray) -> None:
    import scanpy

    scanpy.pp.neighbors(adata := AnnData(X), K, use_rep="X")
    scanpy.tl.diffmap(adata, 3)


PEERS: dict[str, Callable[[np.ndarray], object]] = {
    "scanpy": by_scanpy,
    "sklearn.PCA": decomposition.PCA(2).fit_transform,
    "sklearn.KernelPCA": decomposition.KernelPCA(2, kernel="rbf").fit_transform,
    "sklearn.Isomap": manifold.Isomap(n_neighbors=K).fit_transform,
    "sklearn.LLE": manifold.LocallyLinearEmbedding(n_neighbors=K).fit_transform,
    "sklearn.Spectral": manifold.SpectralEmbedding(n_neighbors=K).fit_transform,
}


def work(name: str, file: str) -> None:
    warnings.simplefilter("ignore")
    resource.setrlimit(resource.RLIMIT_AS, (PEER_BYTES, PEER_BYTES))
    adata, times = AnnData(np.load(file)), []
    params = {"n_neighbors": K} if name not in PEERS and "n_neighbors" in str(all_methods()[name].parameters) else {}
    embed = pymdr.tl.embed
    if name == "scanpy":  # its first call compiles its search, which is not counted
        by_scanpy(adata.X[:TINY])
    while sum(times) < 0.5:  # the best of several, if one is too short to measure
        start = time.perf_counter()
        PEERS[name](adata.X) if name in PEERS else embed(adata, name, **params)
        times.append(time.perf_counter() - start)
    status = Path("/proc/self/status").read_text()  # unlike getrusage, it does not inherit the parent's peak
    print(min(times), int(status.partition("VmHWM:")[2].split()[0]) / 1e6)


def measure(name: str, kind: str, n: int, folder: Path) -> tuple[float, float] | str:
    file = folder / f"{kind}{n}.npy"
    if not file.exists():
        np.save(file, KINDS[kind](n))
    command = [sys.executable, __file__, "work", name, str(file)]
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=PEER_SECONDS, check=False)
    except subprocess.TimeoutExpired:
        return f"stopped after {PEER_SECONDS} s"
    if done.returncode:
        return f"failed: {done.stderr.strip().rpartition(chr(10))[2][:90]}"
    seconds, gigabytes = map(float, done.stdout.split())
    return seconds, gigabytes


def shown(result: tuple[float, float] | str) -> str:
    return result if isinstance(result, str) else f"{result[0]:.3g} s, {result[1]:.1f} GB"


def main(words: list[str], folder: Path) -> None:
    measure("isomap", "roll", 3 * TINY, folder)  # compiles
    for kind in [word for word in words if word in KINDS] or ["roll", "cells"]:
        if "peers" not in words:
            for name in [word for word in words if word in PAPER_METHODS] or PAPER_METHODS:
                small, large = measure(name, kind, SMALL, folder), measure(name, kind, LARGE, folder)
                line = f"{kind} {name}: {shown(small)}; at {LARGE:,}: {shown(large)}"
                if not isinstance(small, str) and not isinstance(large, str):
                    growth = large[0] / small[0]
                    line += f", {growth:.0f} x the time: {verdict(growth <= 15 and large[1] < 8)}"
                print(line, flush=True)
        if "ours" not in words:
            for name in ("isomap", "sklearn.Isomap"):
                print(f"{kind} {name} at {TINY:,}: {shown(measure(name, kind, TINY, folder))}", flush=True)
            for name in PEERS:
                print(f"{kind} {name}: {shown(measure(name, kind, SMALL, folder))}", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["work"]:
        work(*sys.argv[2:])
    else:
        with TemporaryDirectory() as scratch:
            main(sys.argv[1:], Path(scratch))
