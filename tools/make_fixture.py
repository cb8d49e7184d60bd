"""Write tests/data/format_N.h5ad, with every kind of stored result. Run it once for a new format, never again."""

from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData

import pymdr
import pymdr.io.r.session
from pymdr.version import FORMAT_VERSION

EXPRESSION_SET = """x <- Biobase::ExpressionSet(matrix(c(1L, NA, 3:6), 3))
x$day <- as.Date(c("2020-02-29", NA)); x$text <- c("a", NA); x"""

path = Path(__file__).parents[1] / f"tests/data/format_{FORMAT_VERSION}.h5ad"
if path.exists():
    raise SystemExit(f"{path.name} exists, and must stay as it was written.")
quick = {"n_jobs": 1, "progress": False}
adata = pymdr.datasets.simulate(18, 30, 15, block_size=10, shift=2)
pymdr.pp.impute(adata)
pymdr.pp.most_variable_genes(adata, 28, subset=True)
pymdr.pp.standardize(adata)
pymdr.tl.embed(adata)
pymdr.tl.isomap(adata, solver="approximate", key_added="X_landmark")
pymdr.tl.project(adata, adata, "lle", key_added="X_placed")
pymdr.tl.benchmark(adata, "class", ["pca", "mvu"], (2, "auto"), 3, grid={"n_neighbors": 5}, n_permutations=2, **quick)
pymdr.tl.benchmark(adata, methods="lle", key_added="unlabelled", **quick)
pymdr.tl.select_genes(adata, "class", 8, n_resamples=3)
pymdr.tl.evaluate_selection(adata, "class", 8, dims=3, n_splits=2, **quick)
pymdr.tl.explore(adata, "class")
pymdr.tl.audit(adata, "X_isomap", use_rep="X", labels="class")
pymdr.write(adata, path)

# Counts, with the records of their preparation and of a removed batch.
counts = pymdr.datasets.simulate(12, 60, 20, block_size=10)
counts.X = np.random.default_rng(0).poisson(np.exp(5 + counts.X))
counts.obs["batch"] = ["x", "y"] * 6
pymdr.pp.log_cpm(counts)
pymdr.pp.remove_batch(counts, "batch", keep="class")
pymdr.tl.explore(counts)
pymdr.write(counts, path.with_stem(f"{path.stem}_counts"))

# Cells of two types in eight donors, with a picture and an integration.
rng, donor, kind = np.random.default_rng(0), np.arange(320) % 8, np.arange(320) // 160
logs = rng.normal(1, 1, (2, 20))[kind] + np.outer((donor >= 4) & (kind == 0), np.arange(20) < 5)
obs = (
    pd.DataFrame({"donor": donor, "treated": donor >= 4, "type": kind, "run": donor % 2}).astype(str).rename(index=str)
)
cells = AnnData(rng.poisson(np.exp(logs)).astype(np.int16), obs)
cells.obsm["X_fixed"] = (3 * kind[:, None] + rng.normal(size=(320, 3))).astype(np.float32)
cells.obsm["X_pca"] = cells.obsm["X_fixed"] + 5 * np.outer(donor % 2, [1, -1, 0]).astype(np.float32)
pymdr.tl.explore(cells, "treated", sample="donor", by="type")
pymdr.tl.differential_genes(cells, expect={"0": "up"})
pymdr.tl.audit(cells, ["X_pca", "X_fixed"], batch="run", labels="type")
pymdr.write(cells, path.with_stem(f"{path.stem}_cells"))

# With the notes that R's types travel in.
eset = pymdr.io.r.session.rinterface().evalr(EXPRESSION_SET)
pymdr.write(pymdr.r.to_anndata(eset), path.with_stem(f"{path.stem}_from_r"))
