"""Whole `pymdr explore` commands: python perf/explore.py [COUNTS.csv SAMPLES.csv COLUMN] [cells]

With files, against an R script that runs DESeq2's vst and plotPCA. Without, on 500 x 60,000 counts against reading
them; with "cells", on 100,000 sparse cells.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import sparse
from timing import command

DESEQ2 = """suppressMessages(library(DESeq2)); a <- commandArgs(TRUE)
counts <- as.matrix(read.csv(a[1], row.names = 1)); samples <- read.csv(a[2], row.names = 1, stringsAsFactors = TRUE)
x <- vst(DESeqDataSetFromMatrix(counts, samples[colnames(counts), ], reformulate(a[3])))
pdf(a[4]); print(plotPCA(x, a[3]))"""
PYMDR = [sys.executable, "-m", "pymdr"]


def against_deseq2(counts: str, samples: str, column: str, folder: Path) -> None:
    (folder / "peer.R").write_text(DESEQ2)
    ours = command([*PYMDR, "explore", counts, "-s", samples, "-o", folder / "out"], repeats=3)
    theirs = command(["Rscript", folder / "peer.R", counts, samples, column, folder / "pca.pdf"], repeats=3)
    print(f"explore {ours}; DESeq2 {theirs}; ratio {ours.seconds / theirs.seconds:.2f}")


def bulk(folder: Path) -> None:
    rng = np.random.default_rng(0)
    samples = pd.DataFrame(
        {"class": np.arange(500) % 2, "batch": rng.integers(0, 8, 500), "age": rng.normal(50, 9, 500)}
    )
    samples.index = [f"s{row}" for row in range(500)]
    logs = rng.normal(1, 3, 60_000) + 0.3 * rng.normal(size=(8, 60_000))[samples["batch"]]
    counts = rng.poisson(np.exp(logs + 0.3 * rng.normal(size=logs.shape)))
    pd.DataFrame(counts.T, [f"g{gene}" for gene in range(60_000)], samples.index).to_csv(folder / "counts.csv")
    samples.to_csv(folder / "samples.csv")
    ours = command([*PYMDR, "explore", folder / "counts.csv", "-s", folder / "samples.csv", "-o", folder / "out"], 2)
    reading = command([*PYMDR, "convert", folder / "counts.csv", folder / "counts.h5ad"])
    print(f"500 x 60,000: explore {ours}; reading them with `pymdr convert` {reading}")


def cells(folder: Path, n_cells: int = 100_000, n_genes: int = 15_000) -> None:
    rng = np.random.default_rng(0)
    rates = np.exp(rng.normal(-4, 1.6, n_genes) + 0.7 * rng.normal(size=(12, n_genes)))
    types = rng.integers(0, 12, n_cells)
    parts = [sparse.csr_matrix(rng.poisson(rates[some]).astype(np.float32)) for some in np.array_split(types, 100)]
    obs = pd.DataFrame({"type": pd.Categorical(types), "donor": pd.Categorical(rng.integers(0, 6, n_cells))})
    adata = AnnData(sparse.vstack(parts, format="csr"), obs.set_axis([f"c{row}" for row in range(n_cells)]))
    adata.write_h5ad(folder / "cells.h5ad")
    taken = command([*PYMDR, "explore", folder / "cells.h5ad", "-o", folder / "out"])
    size = (folder / "out/report.html").stat().st_size / 1e6
    print(f"{n_cells:,} x {n_genes:,}, {adata.X.nnz:,} counts: explore {taken}; a page of {size:.0f} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if len(sys.argv) == 4:
            against_deseq2(*sys.argv[1:], Path(scratch))
        else:
            (cells if "cells" in sys.argv else bulk)(Path(scratch))
