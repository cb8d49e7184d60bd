"""How true the lists of `differential_genes` are, beside limma's and sva's: python reproduce/gene_lists.py [RUNS]

Real samples of one kind get arbitrary labels. Changes are planted in counts by binomial thinning (Gerard 2020), and
in arrays by a shift. limma is voom for counts and has the trend for arrays. Prints the table of docs/calibration.md.
"""

import subprocess
import sys
import warnings
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import numpy as np
import pandas as pd
from anndata import AnnData
from null_samples import raw_set, real_set

import pymdr

N_GENES, N_RUNS = 3000, 60
SIZES, SHARES = (6, 10, 20, 40), (0, 0.1, 0.5)
# The hidden factors' rules were chosen with the first sets in view, and only then run on the others.
SETS = {
    "first": ("pickrell", "yeast48", "yeast48 Snf2", "bottomly", "gse96870", "golub", "all_leukemia", "singh", "shipp"),
    "other": ("bladder", "cll", "gse5859", "srp026387"),
}
_ONE_KIND = {
    "yeast48": ("strain", "WT"),
    "yeast48 Snf2": ("strain", "Snf2"),
    "golub": ("class", "ALL"),
    "all_leukemia": ("mol.biol", "NEG"),
    "singh": ("class", "Normal"),
    "shipp": ("class", "DLBCL"),
    "bladder": ("cancer", "Cancer"),
}
_COUNTS = ("pickrell", "yeast48", "yeast48 Snf2", "bottomly", "gse96870", "srp026387")
_BAD_LIBRARIES = [f"WT_rep{number}" for number in (21, 22, 25, 28, 34, 36)]
_BAD_LIBRARIES += [f"Snf2_rep{number:02}" for number in (6, 13, 25, 35)]
_IN_R = """
suppressMessages({library(edgeR); library(sva)})
for (file in commandArgs(TRUE)) {
  values <- t(as.matrix(read.csv(file)))
  design <- cbind(1, seq_len(ncol(values)) %% 2 == 0)
  are_counts <- grepl("counts", basename(file))
  kept <- if (are_counts) which(filterByExpr(values, design)) else which(apply(values, 1, sd) > 0)
  values <- values[kept, ]
  if (are_counts) values <- calcNormFactors(DGEList(values))
  listed <- function(design) {
    fit <- eBayes(lmFit(if (are_counts) voom(values, design) else values, design), trend = !are_counts)
    kept[p.adjust(fit$p.value[, 2], "BH") <= 0.05]
  }
  logs <- if (are_counts) cpm(values, log = TRUE) else values
  factors <- NULL
  if (grepl("sva", basename(file))) capture.output(try(factors <- sva(logs, design, design[, 1, drop = FALSE])$sv))
  if (NROW(factors) != nrow(design) || NCOL(factors) >= nrow(design) - 2) factors <- NULL
  writeLines(c(paste(listed(design), collapse = " "), paste(listed(cbind(design, factors)), collapse = " ")))
}
"""


@cache
def one_kind(name: str) -> np.ndarray:
    adata = (raw_set if name in _COUNTS else real_set)(name.split()[0])
    column, level = _ONE_KIND.get(name, (None, None))
    adata = adata[~adata.obs_names.isin(_BAD_LIBRARIES) & (column is None or adata.obs[column] == level)]
    values = np.asarray(adata.X, dtype=float)
    return values[:, values.mean(axis=0) >= 10] if name in _COUNTS else values


def planted(name: str, n: int, share: float, seed: int) -> tuple[AnnData, np.ndarray]:
    """With a flag for the genes that were changed."""
    rng, values = np.random.default_rng([seed, n]), one_kind(name)
    values = values[np.ix_(rng.permutation(len(values))[:n], rng.permutation(values.shape[1])[:N_GENES])]
    is_changed, is_treated = np.arange(N_GENES) < share * N_GENES, np.arange(n) % 2
    shifts = np.outer(is_treated, is_changed * rng.normal(0, 0.8, N_GENES))
    shifts -= shifts.max(axis=0)
    values = rng.binomial(values.astype(int), 2**shifts).astype(float) if name in _COUNTS else values + shifts
    return AnnData(values, {"arm": np.where(is_treated, "treated", "control")}), is_changed


def _has_sva(seed: int) -> bool:
    """It takes seconds, so it gets every fifth run."""
    return seed % 5 == 0


def _runs(name: str, n_runs: int) -> list[dict[str, object]]:
    warnings.simplefilter("ignore")
    plans = [
        (n, share, seed)
        for n in SIZES
        for share in SHARES
        for seed in range(n_runs // 4 if share else n_runs)
        if n <= len(one_kind(name))
    ]
    with TemporaryDirectory() as folder:
        files, ours, truths = [], [], []
        for place, plan in enumerate(plans):
            adata, is_changed = planted(name, *plan)
            files.append(
                Path(folder)
                / f"{'counts' if name in _COUNTS else 'logs'}_{place}{'_sva' if _has_sva(plan[2]) else ''}.csv"
            )
            adata.to_df().to_csv(files[-1], index=False)
            genes = pymdr.tl.differential_genes(adata, "arm", progress=False).genes
            ours.append(genes.loc[genes["listed"], "gene"].astype(int).to_numpy())
            truths.append(is_changed)
        script = Path(folder) / "peers.R"
        script.write_text(_IN_R)
        lines = subprocess.run(["Rscript", script, *files], check=True, capture_output=True, text=True).stdout
    theirs = [np.array(line.split(), dtype=int) - 1 for line in lines.splitlines()]
    return [
        {"set": name, "n": n, "share": share, "method": method, "any": len(genes) > 0}
        | {"true": truth[genes].sum(), "false": np.sum(~truth[genes]) / max(len(genes), 1)}
        for (n, share, seed), truth, *lists in zip(plans, truths, ours, theirs[::2], theirs[1::2], strict=True)
        for method, genes in zip(("pymdr", "limma", "sva"), lists, strict=True)
        if method != "sva" or _has_sva(seed)
    ]


def print_table(n_runs: int) -> None:
    names = [name for of_group in SETS.values() for name in of_group]
    runs = pd.DataFrame(
        run for of_set in joblib.Parallel(-1)(joblib.delayed(_runs)(name, n_runs) for name in names) for run in of_set
    )
    print("\nEach cell: pymdr / limma with the labels alone / limma with sva's factors\n")
    print(
        "| Sets | Samples | No effect: runs with a gene | A tenth: true genes | False share | Half: true genes | "
        "False share |"
    )
    print("|---" * 7 + "|")
    cells = [
        (0, "any", ".1%"),
        (0.1, "true", ".0f"),
        (0.1, "false", ".1%"),
        (0.5, "true", ",.0f"),
        (0.5, "false", ".1%"),
    ]
    for group, of_group in SETS.items():
        for n, of_size in runs[runs["set"].isin(of_group)].groupby("n"):
            means = of_size.groupby(["share", "method"], sort=False)[["any", "true", "false"]].mean()
            texts = [" / ".join(format(mean, spec) for mean in means[figure][share]) for share, figure, spec in cells]
            print(f"| {group} | {n} | {' | '.join(texts)} |", flush=True)


if __name__ == "__main__":
    import gene_lists  # the workers cannot find what lies in __main__

    gene_lists.print_table(int(sys.argv[1]) if len(sys.argv) > 1 else N_RUNS)
