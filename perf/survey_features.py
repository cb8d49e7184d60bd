"""Every feature as a user asks for it in the shell, in Python and in R, and the nearest thing in another tool."""

from dataclasses import dataclass, field

SMALL, LARGE = "arrays 57 x 22,283", "arrays 286 x 22,283"
FEW_COUNTS, MORE_COUNTS, MANY_COUNTS = "counts 18 x 45,000", "counts 160 x 30,000", "counts 500 x 60,000"
OF_DONORS = "donors' cells 40,000 x 9,000"
CELLS, SPARSE = "cells 20,000 x 50", "sparse cells 40,000 x 9,000"


@dataclass(frozen=True)
class Peer:
    name: str
    language: str  # python or r
    script: str


@dataclass(frozen=True)
class Feature:
    inputs: tuple[str, ...]
    shell: str
    python: str | None = None  # after `import pymdr`
    r: str | None = None  # after `library(pymdr)`
    peer: Peer | None = None
    is_released: bool = True  # the release has the same command
    targets: dict[str, float] = field(default_factory=dict)  # by input: how many times faster than the release
    slow_inputs: tuple[str, ...] = ()  # only on request, and only in the shell


PANDAS = Peer(
    "pandas",
    "python",
    "import anndata, pandas; anndata.AnnData(pandas.read_csv('values.csv', index_col=0).T).write_h5ad('out.h5ad')",
)
EDGER = Peer(
    "edgeR",
    "r",
    "library(edgeR); x <- DGEList(read.csv('values.csv', row.names = 1)); "
    "x <- calcNormFactors(x[filterByExpr(x), , keep.lib.sizes = FALSE]); saveRDS(cpm(x, log = TRUE), 'out.rds')",
)
DESEQ2 = Peer(
    "DESeq2",
    "r",
    "library(DESeq2); s <- read.csv('samples.csv', row.names = 1, stringsAsFactors = TRUE); "
    "x <- vst(DESeqDataSetFromMatrix(as.matrix(read.csv('values.csv', row.names = 1)), s, ~class)); "
    "pdf('out.pdf'); print(plotPCA(x, 'class'))",
)
DESEQ2_GENES = Peer(
    "DESeq2",
    "r",
    "library(DESeq2); s <- read.csv('samples.csv', row.names = 1, stringsAsFactors = TRUE); "
    "x <- DESeq(DESeqDataSetFromMatrix(as.matrix(read.csv('values.csv', row.names = 1)), s, ~class)); "
    "write.csv(results(x), 'out.csv'); pdf('out.pdf'); plotMA(x)",
)
REDUCERS = Peer(
    "scikit-learn, six methods",
    "python",
    "import anndata, numpy; from sklearn import decomposition as d, manifold as m; "
    "X = anndata.read_h5ad('data.h5ad').X; "
    "graphs = [kind(n_neighbors=10) for kind in (m.Isomap, m.LocallyLinearEmbedding, m.SpectralEmbedding)]; "
    "reducers = [d.PCA(2), d.KernelPCA(2, kernel='rbf'), m.TSNE(), *graphs]; "
    "numpy.savetxt('out.csv', numpy.hstack([reducer.fit_transform(X) for reducer in reducers]))",
)
TRUSTWORTHINESS = Peer(
    "scikit-learn, trustworthiness alone",
    "python",
    "import anndata; from sklearn.manifold import trustworthiness; a = anndata.read_h5ad('drawn.h5ad'); "
    "trustworthiness(a.X, a.obsm['X_isomap'])",
)
PLACING = Peer(
    "scikit-learn, Isomap and a vote",
    "python",
    "import anndata; from sklearn import manifold, neighbors; "
    "old, new = anndata.read_h5ad('drawn.h5ad'), anndata.read_h5ad('new.h5ad'); "
    "manifold.Isomap(n_neighbors=10).fit(old.X).transform(new.X); "
    "neighbors.KNeighborsClassifier(5).fit(old.X, old.obs['class']).predict(new.X)",
)
AGGREGATE = Peer(
    "scanpy, get.aggregate",
    "python",
    "import scanpy; scanpy.get.aggregate(scanpy.read_h5ad('data.h5ad'), 'donor', 'sum').write_h5ad('out.h5ad')",
)

_PYTHON_DATA, _R_DATA = "a = pymdr.read('data.h5ad'); ", "x <- readAnnData('data.h5ad'); "

FEATURES = {
    "help": Feature(("golub",), "benchmark --help"),
    "read": Feature(
        (FEW_COUNTS, MANY_COUNTS),
        "convert values.csv out.h5ad",
        "pymdr.write(pymdr.read('values.csv'), 'out.h5ad')",
        "writeAnnData(readExpression('values.csv'), 'out.h5ad')",
        PANDAS,
    ),
    "prepare": Feature(
        (FEW_COUNTS, MORE_COUNTS),
        "convert values.csv out.h5ad --log-cpm",
        "a = pymdr.read('values.csv'); pymdr.pp.log_cpm(a); pymdr.write(a, 'out.h5ad')",
        "writeAnnData(preprocessDR(readExpression('values.csv'), log_cpm = TRUE), 'out.h5ad')",
        EDGER,
    ),
    "embed": Feature(
        ("golub", LARGE),
        "embed data.h5ad -o out.csv",
        _PYTHON_DATA + "pymdr.tl.embed(a); pymdr.write(a, 'out.h5ad')",
        _R_DATA + "for (m in c('pca', 'kernel_pca', 'isomap', 'isomap_mod', 'lle', 'laplacian_eigenmaps', "
        "'diffusion_map', 'mvu', 'tsne')) x <- runDR(x, m)",
        REDUCERS,
        targets={CELLS: 3.0},
        slow_inputs=(CELLS,),
    ),
    "explore": Feature(
        (FEW_COUNTS, MANY_COUNTS),
        "explore values.csv -s samples.csv -o out",
        "pymdr.tl.explore(pymdr.read('values.csv', samples='samples.csv')).report('out.html')",
        "exploreDR(readExpression('values.csv', samples = 'samples.csv'), report = 'out.html')",
        DESEQ2,
    ),
    "explore-pairs": Feature(
        (), "explore data.h5ad -l class -o out", slow_inputs=("pairs 2,000 x 2,000", "pairs 5,000 x 2,000")
    ),
    "differential-genes": Feature(
        ("counts 12 x 20,000", "counts 200 x 20,000"),
        "differential-genes values.csv -s samples.csv -l class -o out",
        "pymdr.tl.differential_genes(pymdr.read('values.csv', samples='samples.csv'), 'class').report('out.html')",
        "differentialGenes(readExpression('values.csv', samples = 'samples.csv'), 'class', report = 'out.html')",
        DESEQ2_GENES,
        slow_inputs=("counts 2,000 x 20,000",),
        is_released=False,
    ),
    "explore-cells": Feature((), "explore data.h5ad -o out", targets={SPARSE: 3.0}, slow_inputs=(SPARSE,)),
    "explore-samples": Feature(
        (OF_DONORS,),
        "explore data.h5ad --sample donor --by class -o out",
        _PYTHON_DATA + "pymdr.tl.explore(a, sample='donor', by='class').report('out.html')",
        _R_DATA + "exploreDR(x, sample = 'donor', by = 'class', report = 'out.html')",
        is_released=False,
    ),
    "pseudobulk": Feature(
        (OF_DONORS,),
        "pseudobulk data.h5ad --sample donor -o out.h5ad",
        _PYTHON_DATA + "pymdr.write(pymdr.pp.pseudobulk(a, 'donor'), 'out.h5ad')",
        _R_DATA + "writeAnnData(pseudobulkDR(x, 'donor'), 'out.h5ad')",
        AGGREGATE,
        is_released=False,
    ),
    "integration": Feature(
        (CELLS,),
        "audit drawn.h5ad --embeddings X_isomap -l class --batch batch -o out",
        "pymdr.tl.audit(pymdr.read('drawn.h5ad'), 'X_isomap', labels='class', batch='batch').report('out.html')",
        "auditDR(readAnnData('drawn.h5ad'), 'X_isomap', 'class', batch = 'batch', report = 'out.html')",
        is_released=False,
    ),
    "benchmark": Feature(
        (SMALL, LARGE, FEW_COUNTS, MORE_COUNTS),
        "benchmark data.h5ad -l class -o out",
        _PYTHON_DATA + "pymdr.tl.benchmark(a, 'class').report('out.html')",
        _R_DATA + "benchmarkDR(x, 'class', report = 'out.html')",
        targets={SMALL: 2.0, MORE_COUNTS: 4.0},
    ),
    "unlabelled": Feature(
        (SMALL, LARGE, MORE_COUNTS),
        "benchmark data.h5ad -o out",
        _PYTHON_DATA + "pymdr.tl.benchmark(a).report('out.html')",
        _R_DATA + "benchmarkDR(x, report = 'out.html')",
    ),
    "benchmark-select": Feature(
        (SMALL, FEW_COUNTS),
        "benchmark data.h5ad -l class --select -o out",
        _PYTHON_DATA + "pymdr.tl.benchmark(a, 'class', select=True).report('out.html')",
        _R_DATA + "benchmarkDR(x, 'class', select = TRUE, report = 'out.html')",
        targets={SMALL: 3.0},
    ),
    "select-genes": Feature(
        (SMALL, LARGE, MORE_COUNTS),
        "select-genes data.h5ad -l class -o out",
        _PYTHON_DATA + "pymdr.tl.select_genes(a, 'class'); pymdr.tl.evaluate_selection(a, 'class'); "
        "pymdr.tl.report_selection(a, 'out.html')",
        _R_DATA + "reportDR(selectGenes(x, 'class'), 'out.html', evaluateSelection(x, 'class'))",
        targets={"methylation 100 x 850,000": 2.0},
        slow_inputs=("methylation 100 x 850,000",),
    ),
    "audit": Feature(
        (LARGE, CELLS),
        "audit drawn.h5ad -l class -o out",
        "pymdr.tl.audit(pymdr.read('drawn.h5ad'), 'X_isomap', labels='class').report('out.html')",
        "auditDR(readAnnData('drawn.h5ad'), labels = 'class', report = 'out.html')",
        TRUSTWORTHINESS,
    ),
    "project": Feature(
        (LARGE, CELLS),
        "project new.h5ad drawn.h5ad -l class -o out.csv",
        "pymdr.tl.project(pymdr.read('new.h5ad'), pymdr.read('drawn.h5ad'), 'isomap', labels='class')",
        "projectDR(readAnnData('new.h5ad'), readAnnData('drawn.h5ad'), 'isomap', labels = 'class')",
        PLACING,
    ),
    "simulate": Feature(
        ("golub",),
        "simulate -o out.h5ad",
        "pymdr.write(pymdr.datasets.simulate(), 'out.h5ad')",
        "saveRDS(generateData(), 'out.rds')",
    ),
    "study": Feature(
        (SMALL,), "study study.toml -o out", "pymdr.study.run('study.toml', 'out')", "studyDR('study.toml', 'out')"
    ),
}
