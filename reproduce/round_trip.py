"""The handed-over scripts against analyses written by hand: python reproduce/round_trip.py [WORD]

pymdr gets each sheet shuffled, with its columns and classes renamed. The analysis by hand gets it as it was.
"""

import subprocess
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from anndata import AnnData
from null_samples import raw_set

import pymdr
from pymdr.design.formula import quoted

BY_HAND = """
values <- as.matrix(read.csv("values.csv", row.names = 1)); samples <- read.csv("samples.csv", colClasses = "factor")
samples${labels} <- relevel(samples${labels}, "{reference}")
lengths <- if (file.exists("lengths.csv")) as.matrix(read.csv("lengths.csv", row.names = 1))
design <- model.matrix({formula}, samples)
save <- function(genes, change, fdr, tool) write.csv(data.frame(genes, change, fdr), tool, row.names = FALSE)
logs <- values
if ({are_counts}) {{
  reads <- if (is.null(lengths)) values else values / lengths * rowMeans(lengths)
  reads <- t(t(reads) * colSums(values) / colSums(reads))
  reads <- edgeR::calcNormFactors(edgeR::DGEList(reads[edgeR::filterByExpr(reads, design), ]))
  logs <- limma::voom(reads, design)
}}
rho <- if (!is.null(samples$subject)) limma::duplicateCorrelation(logs, design, block = samples$subject)$consensus
if ({are_counts} && !is.null(rho)) logs <- limma::voom(reads, design, block = samples$subject, correlation = rho)
fit <- limma::eBayes(limma::lmFit(logs, design, block = samples$subject, correlation = rho), trend = !{are_counts})
top <- limma::topTable(fit, "{labels}{level}", Inf)
save(rownames(top), top$logFC, top$adj.P.Val, "limma")
if ({are_counts}) {{
  if (!is.null(samples$subject)) {{
    pool <- function(x) t(rowsum(t(x), samples$subject))
    if (!is.null(lengths)) lengths <- pool(lengths) / pool(lengths * 0 + 1)
    values <- pool(values); samples <- samples[match(colnames(values), samples$subject), ]
  }}
  dds <- DESeq2::DESeqDataSetFromMatrix(unname(round(values)), samples, {formula})
  if (!is.null(lengths)) SummarizedExperiment::assay(dds, "avgTxLength", withDimnames = FALSE) <- lengths
  top <- DESeq2::results(DESeq2::DESeq(dds), c("{labels}", "{level}", "{reference}"))
  save(rownames(values), top$log2FoldChange, top$padj, "deseq2")
}}
"""


@dataclass(frozen=True)
class Case:
    adata: AnnData
    covariates: tuple[str, ...]
    labels: str
    level: str
    reference: str


def _counts(obs: pd.DataFrame, effects: dict[str, float]) -> AnnData:
    rng = np.random.default_rng(0)
    logs = rng.normal(5, 1, 400) + np.zeros((len(obs), 1))
    for name, size in effects.items():
        shifts = (
            size * rng.normal(size=(obs[name].nunique(), 400)) * (rng.random(400) < (1 if name == "subject" else 0.3))
        )
        logs += shifts[pd.factorize(obs[name])[0]]
    return AnnData(rng.poisson(np.exp(logs) * rng.gamma(20, 0.05, logs.shape)).astype(float), obs.rename(index=str))


def awkward_names() -> Case:
    rows = np.arange(12)
    obs = pd.DataFrame(
        {"day": np.where(rows % 2, "2021-03-01", "2021-04-15"), "minutes": np.array(["5", "15", "120"])[rows // 4]}
    )
    adata = _counts(obs, {"day": 0.5, "minutes": 1})
    adata.var_names = ["NA", "007", 'a "b", c', "é", *adata.var_names[4:]]
    return Case(adata, ("day",), "minutes", "120", "5")


def subjects_and_lengths() -> Case:
    """The last 50 genes only switch to an isoform that is twice as long."""
    rows = np.arange(30)
    obs = pd.DataFrame({"subject": [f"p{row // 3}" for row in rows], "arm": np.where(rows < 15, "ctl", "drug")})
    adata = _counts(obs, {"subject": 0.2, "arm": 1})
    adata.layers["avgTxLength"] = np.where((rows >= 15)[:, None] & (np.arange(400) >= 350), 2000.0, 1000.0)
    adata.X *= adata.layers["avgTxLength"] / 1000
    return Case(adata, (), "arm", "drug", "ctl")


def _study(name: str, covariates: tuple[str, ...], labels: str, level: str, reference: str) -> Case:
    adata = raw_set(name)
    adata.obs = adata.obs[[*covariates, labels]].astype(str)
    adata.var_names_make_unique()
    return Case(adata, covariates, labels, level, reference)


GENERATED: dict[str, Callable[[], Case]] = {
    "awkward names": awkward_names,
    "subjects and lengths": subjects_and_lengths,
}
STUDIES = {
    study[0]: partial(_study, *study)
    for study in (
        ("airway", ("celltype",), "dex", "treated", "control"),
        ("pasilla", ("type",), "condition", "treated", "untreated"),
        ("mammary", ("CellType",), "Status", "lactate", "virgin"),
        ("gse96870", ("sex",), "time", "Day8", "Day0"),
        ("srp026387", ("replicate",), "prepost", "Post", "Pre"),
        ("fission", ("strain",), "minute", "30", "0"),
        ("zebrafish", (), "treatment", "Trt", "Ctl"),
        ("ubilength", (), "condition", "Ubi6", "Ctrl"),
        ("bottomly", ("experiment.number",), "strain", "DBA/2J", "C57BL/6J"),
        ("gompers", ("stage", "sex"), "genotype", "Mut", "WT"),
        ("gse37599", (), "condition", "chemostat", "batch"),
        ("gse5859", ("date",), "group", "1", "0"),
        ("mov10", (), "sampletype", "MOV10_knockdown", "control"),
        ("pickrell", (), "sex", "male", "female"),
        ("yeast48", (), "strain", "Snf2", "WT"),
    )
}


def handed_over(case: Case, folder: Path) -> dict[str, pd.DataFrame]:
    """By tool, the genes of the case's contrast."""
    titles = dict(zip([case.labels, *case.covariates], ["in", 'a b"); stop("', "x-1"], strict=False))
    sheet = case.adata.obs.apply(lambda column: column if column.name != case.labels else "é " + column + ")")
    adata = AnnData(case.adata.X, pd.DataFrame(index=case.adata.obs_names), case.adata.var, layers=case.adata.layers)
    adata.write_h5ad(folder / "data.h5ad")
    adata = pymdr.read(folder / "data.h5ad", sheet.rename(columns=titles).sample(frac=1, random_state=0), verbose=False)
    design = "~ " + " + ".join(f"factor({quoted(titles[name])})" for name in (*case.covariates, case.labels))
    pymdr.tl.explore(adata, design=design, reference=f"é {case.reference})", progress=False)
    out, tables = pymdr.tl.handover(adata, folder / "a folder"), {}
    for script in sorted([*out.glob("*.R"), *out.glob("*.py")]):
        subprocess.run(
            [sys.executable if script.suffix == ".py" else "Rscript", script], cwd="/", check=True, capture_output=True
        )
        tool = script.stem.removeprefix("run_")
        table = pd.read_csv(out / f"{tool}.csv", converters={"gene": str}).set_index("gene")
        tables[tool] = table[table["contrast"] == f"é {case.level}) vs é {case.reference})"]
    return tables


def by_hand(case: Case, are_counts: bool, folder: Path) -> dict[str, pd.DataFrame]:
    adata, genes = case.adata, case.adata.var_names
    values = adata.to_df().T.reset_index(drop=True)
    if values.max().max() > 1e4 and not are_counts:  # MaxQuant's intensities
        is_marked = (adata.var.filter(regex="Reverse|contaminant|by site") == "+").any(axis=1).to_numpy()
        values = np.log2(values.where(values > 0) + 1)[~is_marked & ((values > 0).sum(axis=1) > 1)]
    values.to_csv(folder / "values.csv")
    adata.obs.to_csv(folder / "samples.csv", index=False)
    if "avgTxLength" in adata.layers:
        adata.to_df("avgTxLength").T.reset_index(drop=True).to_csv(folder / "lengths.csv")
    formula = "~ " + " + ".join([*case.covariates, case.labels])
    (folder / "by_hand.R").write_text(BY_HAND.format(formula=formula, are_counts=str(are_counts).upper(), **vars(case)))
    subprocess.run(["Rscript", "by_hand.R"], cwd=folder, check=True, capture_output=True)
    tables = {tool: pd.read_csv(folder / tool, index_col=0) for tool in ("limma", "deseq2") if (folder / tool).exists()}
    if are_counts:
        tables["pydeseq2"] = _pydeseq2_by_hand(case)
    return {tool: table.set_axis(genes[table.index]) for tool, table in tables.items()}


def _pydeseq2_by_hand(case: Case) -> pd.DataFrame:
    from pydeseq2.dds import DeseqDataSet
    from pydeseq2.ds import DeseqStats

    counts, samples = case.adata.to_df(), case.adata.obs.rename(columns=lambda name: name.replace(".", "_"))
    lengths = case.adata.to_df("avgTxLength") if "avgTxLength" in case.adata.layers else counts * 0 + 1
    if "subject" in samples:
        counts, lengths = counts.groupby(samples["subject"]).sum(), lengths.groupby(samples["subject"]).mean()
        samples = samples.groupby("subject").first()
    scaled = counts / lengths * lengths.mean()
    counts = scaled.mul(counts.sum(axis=1) / scaled.sum(axis=1), axis=0).round().astype(int)
    dds = DeseqDataSet(counts=counts, metadata=samples, design="~ " + " + ".join(samples), quiet=True, n_cpus=1)
    dds.deseq2()
    test = DeseqStats(dds, contrast=[case.labels, case.level, case.reference], quiet=True, n_cpus=1)
    test.summary()
    return pd.DataFrame({"change": test.results_df["log2FoldChange"], "fdr": test.results_df["padj"]}).reset_index(
        drop=True
    )


def compare(case: Case, folder: Path) -> pd.DataFrame:
    """By tool: the genes at an FDR of 5% by hand, their overlap with the script's, and the fold changes' difference."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        scripted = handed_over(case, folder)
        expected = by_hand(case, "deseq2" in scripted, folder)
    rows = {}
    for tool, table in expected.items():
        ours, theirs = set(scripted[tool].query("fdr < 0.05").index), set(table.query("fdr < 0.05").index)
        clearest = table.nsmallest(max(len(theirs), 50), "fdr")["change"]
        differences = (scripted[tool]["log2_fold_change"].reindex(clearest.index) - clearest).abs()
        rows[tool] = (
            len(theirs),
            len(ours & theirs) / len(ours | theirs) if ours | theirs else 1,
            differences.max(skipna=False),
        )
    return pd.DataFrame.from_dict(rows, "index", columns=["n genes", "same genes", "largest difference"])


if __name__ == "__main__":
    for name, make in (GENERATED | STUDIES).items():
        if "".join(sys.argv[1:]) in name:
            with TemporaryDirectory() as scratch:
                for tool, row in compare(make(), Path(scratch)).iterrows():
                    print(
                        f"| {name} | {tool} | {row.iloc[0]:.0f} | {row.iloc[1]:.1%} | {row.iloc[2]:.2g} |", flush=True
                    )
