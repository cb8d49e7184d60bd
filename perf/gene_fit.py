"""The fit of every gene, beside limma's on the same counts: python perf/gene_fit.py

Both start from the counts of the genes that are tested, and both correct the library sizes by TMM.
"""

import subprocess
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from survey_inputs import counts
from timing import seconds, verdict

from pymdr.design.gene_model import Compared, GeneModel
from pymdr.design.genes.testing import GeneTester
from pymdr.design.genes.values import GeneValues

N_GENES = 20_000
_IN_R = """
suppressMessages(library(edgeR))
x <- t(as.matrix(read.csv(commandArgs(TRUE)))); design <- cbind(1, seq_len(ncol(x)) %% 2 == 0)
taken <- replicate(3, system.time(eBayes(lmFit(voom(calcNormFactors(DGEList(x)), design), design)))[[3]])
logs <- voom(calcNormFactors(DGEList(x)), design)
# Its time is in proportion to the genes, so a twentieth of them will do.
some <- logs[seq(1, nrow(x), 20), ]
cat(min(taken), 20 * system.time(duplicateCorrelation(some, design, block = (seq_len(ncol(x)) - 1) %/% 4))[[3]])
"""


def compare(n: int, folder: Path) -> None:
    reads = counts(n, 3 * N_GENES, 2).X.astype(float)
    reads = np.ascontiguousarray(reads[:, np.flatnonzero(reads.mean(axis=0) > 10)[:N_GENES]])
    values, arm = GeneValues(reads, pd.DataFrame(index=range(reads.shape[1])), True), np.arange(n) % 2
    contrast = Compared("b vs a", np.array([0.0, 1]), np.ones(n, dtype=bool), 2 * arm - 1)
    plain = GeneModel(np.arange(n), pd.DataFrame({"constant": 1.0, "b": arm}), [contrast])
    correlated = replace(plain, subjects=pd.Series(np.arange(n) // 4, dtype="category"))
    ours = [
        seconds(lambda model=model: GeneTester(values, np.arange(N_GENES)).test(model).moderated.fdr, 3)
        for model in (plain, correlated)
    ]
    pd.DataFrame(reads).to_csv(folder / "counts.csv", index=False)
    (folder / "peer.R").write_text(_IN_R)
    printed = subprocess.run(
        ["Rscript", folder / "peer.R", folder / "counts.csv"], check=True, capture_output=True
    ).stdout
    for peer, target, mine, theirs in zip(
        ("voom", "duplicateCorrelation"), (2, 20), ours, map(float, printed.split()), strict=True
    ):
        print(
            f"{reads.shape}: {mine:.2f} s, {theirs / mine:.1f} times as fast as {peer}; {target} "
            f"{verdict(theirs / mine >= target)}"
        )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        for size in (12, 200):
            compare(size, Path(scratch))
