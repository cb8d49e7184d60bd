"""Plots of results. Each draws the figure of the result's report."""

from dataclasses import replace

import pandas as pd
from anndata import AnnData
from matplotlib import pyplot
from matplotlib.figure import Figure

from pymdr._support.checks import one_of, whole_number
from pymdr.annotation.symbols import GeneNames
from pymdr.audit.figures import draw_cluster_distances, draw_mixing
from pymdr.audit.integration import IntegrationResult
from pymdr.audit.page import draw_audit
from pymdr.audit.result import AuditResult
from pymdr.benchmark.figures import MEASURES, draw_confusion, draw_davies_bouldin, draw_predictions, draw_scores
from pymdr.benchmark.options import Dim
from pymdr.benchmark.result import BenchmarkResult, LabelledResult, RegressionResult
from pymdr.differential.figures import draw_first_genes, draw_ma, draw_p_values, draw_volcano
from pymdr.differential.result import DifferentialResult
from pymdr.exploration import figures as figures
from pymdr.exploration.figures import draw_cell_types, draw_column_axes, draw_distances, draw_quality, draw_scree
from pymdr.exploration.page import sample_pictures
from pymdr.exploration.result import ExplorationResult
from pymdr.selection.figures import draw_coefficients, draw_loadings
from pymdr.selection.gene_list import read_selection, selected_values, warn_if_out_of_date
from pymdr.study.figures import draw_comparison, draw_noise, draw_simulation
from pymdr.viewer.heatmap import draw_heatmap
from pymdr.viewer.still_pictures import draw_pictures


def samples(result: ExplorationResult) -> Figure:
    """The report's first figure: the PCA with the flagged samples, and beside it that after any terms that hide the
    labels.

    Examples
    --------
    >>> import pymdr
    >>> figure = pymdr.pl.samples(pymdr.tl.explore(pymdr.datasets.simulate(8, 200), "class"))
    >>> figure.axes[0].get_title()
    'PCA'
    """
    block = sample_pictures(result)
    linear = block.pictures[: 1 if result.after_terms is None else 2]
    return draw_pictures(pyplot.figure(layout="constrained"), replace(block, pictures=linear))


def scree(result: ExplorationResult) -> Figure:
    """Each principal component's share of the variance.

    Examples
    --------
    >>> import pymdr
    >>> figure = pymdr.pl.scree(pymdr.tl.explore(pymdr.datasets.simulate(8, 200)))
    >>> len(figure.axes[0].patches)
    7
    """
    return draw_scree(pyplot.figure(layout="constrained"), result.checks)


def column_axes(result: ExplorationResult) -> Figure:
    """How much of each principal component each sample column explains.

    Examples
    --------
    >>> import pymdr
    >>> figure = pymdr.pl.column_axes(pymdr.tl.explore(pymdr.datasets.simulate(8, 200)))
    >>> figure.axes[0].get_yticklabels()[0].get_text()
    'class'
    """
    return draw_column_axes(pyplot.figure(layout="constrained"), result.checks)


def sample_distances(result: ExplorationResult) -> Figure:
    """The distances between the samples as a clustered heat map, under bars for the main sample columns.

    Examples
    --------
    >>> import pymdr
    >>> figure = pymdr.pl.sample_distances(pymdr.tl.explore(pymdr.datasets.simulate(8, 200)))
    >>> [image.get_array().shape for ax in figure.axes for image in ax.images][-1]
    (8, 8)
    """
    return draw_distances(pyplot.figure(layout="constrained"), result.checks)


def library_quality(result: ExplorationResult) -> Figure:
    """Each sample's reads, genes detected and other measures, and its distance to its replicates.

    Examples
    --------
    >>> import pymdr
    >>> figure = pymdr.pl.library_quality(pymdr.tl.explore(pymdr.datasets.simulate(8, 200), "class"))
    >>> len(figure.axes)
    1
    """
    return draw_quality(pyplot.figure(layout="constrained"), result.checks)


def cell_types(result: ExplorationResult) -> Figure:
    """With `by`: how each type's share changes, and how many of its genes differ.

    Examples
    --------
    >>> import numpy as np
    >>> import pandas as pd
    >>> import pymdr
    >>> obs = pd.DataFrame({"mouse": list("abcdef") * 100, "arm": list("xxxyyy") * 100})
    >>> obs["type"] = np.random.default_rng(0).choice(["B", "T", "NK", "DC"], 600)
    >>> result = pymdr.tl.explore(AnnData(obs=obs.rename(str)), "arm", sample="mouse", by="type")
    >>> pyplot.close(pymdr.pl.cell_types(result))
    """
    return draw_cell_types(pyplot.figure(layout="constrained"), result.cell_types, result.composition)


def volcano(result: DifferentialResult, contrast: str | None = None, cell_type: str | None = None) -> Figure:
    """Each gene's p-value against its fold change; by default in the contrast that the verdict names first.

    Examples
    --------
    >>> import pymdr
    >>> result = pymdr.tl.differential_genes(pymdr.datasets.simulate(12, 300, 30, shift=4), "class")
    >>> pyplot.close(pymdr.pl.volcano(result))
    """
    return draw_volcano(pyplot.figure(layout="constrained"), result, *result.chosen(contrast, cell_type))


def ma(result: DifferentialResult, contrast: str | None = None, cell_type: str | None = None) -> Figure:
    """Each gene's fold change against its mean.

    Examples
    --------
    >>> import pymdr
    >>> result = pymdr.tl.differential_genes(pymdr.datasets.simulate(12, 300, 30, shift=4), "class")
    >>> pyplot.close(pymdr.pl.ma(result))
    """
    return draw_ma(pyplot.figure(layout="constrained"), result, *result.chosen(contrast, cell_type))


def first_genes(
    result: DifferentialResult, contrast: str | None = None, cell_type: str | None = None, n_genes: int = 40
) -> Figure:
    """A heat map of the surest listed genes.

    Examples
    --------
    >>> import pymdr
    >>> result = pymdr.tl.differential_genes(pymdr.datasets.simulate(12, 300, 30, shift=4), "class")
    >>> pyplot.close(pymdr.pl.first_genes(result))
    """
    return draw_first_genes(
        pyplot.figure(layout="constrained"),
        result,
        *result.chosen(contrast, cell_type),
        whole_number("n_genes", n_genes, 1),
    )


def p_values(result: DifferentialResult, contrast: str | None = None, cell_type: str | None = None) -> Figure:
    """The histogram of the genes' p-values.

    Examples
    --------
    >>> import pymdr
    >>> result = pymdr.tl.differential_genes(pymdr.datasets.simulate(12, 300, 30, shift=4), "class")
    >>> pyplot.close(pymdr.pl.p_values(result))
    """
    return draw_p_values(pyplot.figure(layout="constrained"), result.chosen(contrast, cell_type)[1])


def audit(result: AuditResult) -> Figure:
    """For each picture of `tl.audit`: its clusters, each sample's quality, and lines from the misplaced samples to
    their true neighbours.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(40, 50, 20, shift=3)
    >>> adata.obsm["X_mine"] = adata.X[:, :2]
    >>> pyplot.close(audit(pymdr.tl.audit(adata, labels="class")))
    """
    if not isinstance(result, AuditResult):
        raise ValueError(
            f"Expected the result of pymdr.tl.audit or pymdr.tl.stored_audit, not {type(result).__name__}."
        )
    palette = {} if result.labels is None else result.palettes.get(str(result.labels.name), {})
    return draw_audit(pyplot.figure(layout="constrained"), result, palette)


def cluster_distances(result: AuditResult) -> Figure:
    """The distance of each pair of clusters in the picture against that in the data.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(40, 50, 20, shift=3)
    >>> adata.obsm["X_mine"] = adata.X[:, :2]
    >>> pyplot.close(cluster_distances(pymdr.tl.audit(adata, labels="class")))
    """
    return draw_cluster_distances(pyplot.figure(layout="constrained"), result.distances)


def mixing(result: IntegrationResult) -> Figure:
    """How well each batch mixes in each type, from `tl.audit` with `batch`.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(40, 50, 20)
    >>> adata.obsm["X_pca"] = adata.X[:, :5]
    >>> pyplot.close(mixing(pymdr.tl.audit(adata, batch="class")))
    """
    return draw_mixing(pyplot.figure(layout="constrained"), result.batches)


def accuracy(result: LabelledResult, measure: str | None = None) -> Figure:
    """Box plots of a score over the splits, for each method and dimension.

    `measure` is "balanced_accuracy" (the default) or "accuracy"; for a continuous label, "r2" or "mean_absolute_error".

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(12, 200, 50, shift=3)
    >>> result = pymdr.tl.benchmark(adata, "class", ["pca", "kernel_pca"], 2, n_splits=2, n_jobs=1, progress=False)
    >>> pyplot.close(pymdr.pl.accuracy(result))
    """
    _require(result, LabelledResult, "labels")
    measure = one_of("measure", measure or result.MEASURE, [name for name in MEASURES if name in result.scores])
    return draw_scores(pyplot.figure(layout="constrained"), result, measure)


def confusion(result: BenchmarkResult, method: str | None = None, dim: Dim = 2) -> Figure:
    """Which classes the test samples of each class were taken for; by default in the recommended picture.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(12, 200, 50, shift=3)
    >>> result = pymdr.tl.benchmark(adata, "class", "pca", 2, n_splits=2, n_jobs=1, progress=False)
    >>> pyplot.close(pymdr.pl.confusion(result))
    """
    _require(result, BenchmarkResult, "classes")
    return draw_confusion(pyplot.figure(layout="constrained"), result, method, dim)


def predictions(result: RegressionResult, method: str | None = None, dim: Dim = 2) -> Figure:
    """A continuous label's predictions against its values; by default from the recommended picture.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(12, 200, 50, shift=3)
    >>> result = pymdr.tl.benchmark(adata, adata.X[:, 0], "pca", 2, n_splits=2, n_jobs=1, progress=False)
    >>> pyplot.close(pymdr.pl.predictions(result))
    """
    _require(result, RegressionResult, "a continuous label")
    return draw_predictions(pyplot.figure(layout="constrained"), result, method, dim)


def _require(result: object, kind: type, labels: str) -> None:
    if not isinstance(result, kind):
        raise ValueError(f"This plot needs the result of a benchmark with {labels}.")


def davies_bouldin(result: BenchmarkResult) -> Figure:
    """Each method's Davies-Bouldin index against the dimension.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(12, 200, 50, shift=3)
    >>> result = pymdr.tl.benchmark(adata, "class", ["pca", "kernel_pca"], 2, n_splits=2, n_jobs=1, progress=False)
    >>> pyplot.close(pymdr.pl.davies_bouldin(result))
    """
    _require(result, BenchmarkResult, "classes")
    return draw_davies_bouldin(pyplot.figure(layout="constrained"), result)


def coefficients(adata: AnnData, key: str = "pca") -> Figure:
    """The size of each component's coefficient in the regression of `tl.select_genes`, with the kept ones marked.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(12, 100, 20, shift=3)
    >>> pymdr.tl.select_genes(adata, "class", n_resamples=0)
    >>> figure = coefficients(adata)
    >>> pyplot.close(figure)
    """
    return draw_coefficients(pyplot.figure(layout="constrained"), read_selection(adata, key))


def loadings(adata: AnnData, key: str = "pca") -> Figure:
    """The distribution of the genes' scores or, under the paper's rule, of each kept component's loadings.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(12, 100, 20, shift=3)
    >>> pymdr.tl.select_genes(adata, "class", n_resamples=0)
    >>> figure = loadings(adata)
    >>> pyplot.close(figure)
    """
    return draw_loadings(pyplot.figure(layout="constrained"), read_selection(adata, key))


def heatmap(adata: AnnData, key: str = "pca", n_genes: int = 40) -> Figure:
    """The best selected genes as the selection saw them, standardised, with the samples ordered by class.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(12, 100, 20, shift=3)
    >>> pymdr.tl.select_genes(adata, "class", n_resamples=0)
    >>> figure = heatmap(adata, n_genes=5)
    >>> pyplot.close(figure)
    """
    stored = read_selection(adata, key)
    warn_if_out_of_date(adata, stored)
    positions, z_scores, classes = selected_values(adata, stored, whole_number("n_genes", n_genes, 1))
    return draw_heatmap(pyplot.figure(layout="constrained"), z_scores, GeneNames(adata.var).labels(positions), classes)


def noise(table: pd.DataFrame) -> Figure:
    """Accuracy and Davies-Bouldin index against the variance, from `study.noise`.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(12, 200, 50, shift=3)
    >>> table = pymdr.study.noise(adata, "class", [0, 0.1], methods="pca", n_splits=2, n_jobs=1, progress=False)
    >>> pyplot.close(pymdr.pl.noise(table))
    """
    return draw_noise(pyplot.figure(layout="constrained"), table)


def simulation(table: pd.DataFrame) -> Figure:
    """Mean accuracy and its spread against the number of genes, or the noise, from `study.simulation`.

    Examples
    --------
    >>> import pymdr
    >>> table = pymdr.study.simulation([0, 50], 0, 1, methods="pca", n_genes=100, n_jobs=1, progress=False)
    >>> pyplot.close(pymdr.pl.simulation(table))
    """
    return draw_simulation(pyplot.figure(layout="constrained"), table)


def gain_over_pca(table: pd.DataFrame) -> Figure:
    """Each method's accuracy less PCA's on each data set, from `study.tabulate`.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(12, 200, 50, shift=3)
    >>> result = pymdr.tl.benchmark(adata, "class", ["pca", "kernel_pca"], 2, n_splits=2, n_jobs=1, progress=False)
    >>> pyplot.close(pymdr.pl.gain_over_pca(pymdr.study.tabulate({"simulated": result})))
    """
    return draw_comparison(pyplot.figure(layout="constrained"), table)
