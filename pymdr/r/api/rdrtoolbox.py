"""RDRToolbox's six functions, with its names, order and defaults of arguments."""

import warnings
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

import pymdr
from pymdr._support.checks import flag, generator, whole_number
from pymdr._support.wording import spelling
from pymdr.core import synthetic
from pymdr.errors import OptionError, PymdrWarning
from pymdr.io.r.values import RValue, Simple, double_matrix, named_list
from pymdr.r.api.declaration import ASSAY, DATA, LABELS, SIMULATED, SOLVER, Argument, r_function, rounded
from pymdr.r.api.inputs import RData, read_data
from pymdr.reducers import get_method
from pymdr.reducers.embedder import Embedder
from pymdr.reducers.method import Fit, require_enough_samples

_DEFAULT_K = 5
_K = Argument(
    "k", f"Neighbours of each sample, from 2 to n - 1; {_DEFAULT_K} if missing.", None, "n_neighbors", str(_DEFAULT_K)
)
# A name with a dot is sent but is no formal. So `set.seed` governs the simulators, as in RDRToolbox.
_SEED = Argument(".seed", "", None, "rng", "sample.int(.Machine$integer.max, 1)")


def _count(name: str, value: Simple, low: int) -> int:
    return whole_number(name, rounded(value), low)


def _fit(method: str, data: RData, n_components: Simple, n_neighbors: Simple, solver: str = "auto") -> Fit:
    n = data.matrix.shape[0]
    require_enough_samples(n)
    k = whole_number("n_neighbors", rounded(n_neighbors), 2, n - 1, f" for {n} samples")
    if data.assay:  # RDRToolbox takes no containers, and its scripts must not gain warnings
        data.warn_if_raw()
    return Embedder(data.samples(), solver).fit(
        get_method(method), {"n_components": _count("n_components", n_components, 1), "n_neighbors": k}
    )


@r_function(
    "Isomap",
    "Isomap",
    "Embeds the samples so that the lengths of the shortest paths through their neighbour graph are kept.",
    DATA,
    Argument("dims", "One or more numbers of axes.", "2", "n_components"),
    _K,
    Argument("mod", "Take half of the neighbours from the nearest samples and half from the farthest.", "FALSE"),
    Argument("plotResiduals", "Plot the residual variance against the dimension.", "FALSE"),
    Argument("verbose", "Give a summary as a message.", "TRUE"),
    ASSAY,
    SOLVER,
    value="A list with a matrix of samples by axes for each of `dims`, named `dim2`, `dim3` and so on.",
    examples=SIMULATED + "low <- Isomap(d$data, dims = 1:5, k = 8, plotResiduals = TRUE)\nplotDR(low$dim2, d$labels)",
    runtime=".isomap",
    takes_distances=True,
)
def isomap(
    data: RValue,
    n_components: Simple,
    n_neighbors: Simple,
    mod: Simple,
    assay: Simple,
    solver: str,
    **switches: Simple,
) -> RValue:
    for name, value in {"mod": mod, **switches}.items():
        flag(name, bool(value) if value in (0, 1) else value)
    matrix = read_data(data, assay, "data")
    asked = n_components if isinstance(n_components, list) and n_components else [n_components]
    dims = [_count("n_components", dim, 1) for dim in asked]
    fit = _fit("isomap_mod" if mod else "isomap", matrix, max(dims), n_neighbors, solver)
    embeddings = {f"dim{dim}": double_matrix(fit.embedding[:, :dim], matrix.sample_names) for dim in dims}
    summary = {
        "dims": dims,
        "residuals": fit.diagnostic("residual_variance")[np.subtract(dims, 1)],
        "shape": matrix.matrix.shape,
        "k": [fit.params["n_neighbors"]],
    }
    return named_list({"embeddings": named_list(embeddings), **{k: RValue("double", v) for k, v in summary.items()}})


@r_function(
    "LLE",
    "Locally linear embedding",
    "Embeds the samples so that the weights that rebuild each from its neighbours are kept.",
    DATA,
    Argument("dim", "Number of axes.", "2", "n_components"),
    _K,
    ASSAY,
    SOLVER,
    value="A matrix of samples by axes; a vector if `dim` is 1.",
    examples=SIMULATED + "plotDR(LLE(d$data, dim = 2, k = 8), d$labels)",
    takes_distances=True,
)
def lle(data: RValue, n_components: Simple, n_neighbors: Simple, assay: Simple, solver: str) -> RValue:
    matrix = read_data(data, assay, "data")
    embedding = _fit("lle", matrix, n_components, n_neighbors, solver).embedding
    if embedding.shape[1] == 1:
        return RValue("double", embedding[:, 0], {"names": matrix.sample_names})
    return double_matrix(embedding, matrix.sample_names)


def _labels(data: RValue, labels: RValue, n_samples: int) -> ArrayLike:
    from pymdr.r.api.annotated import sample_column, sample_values  # here for the start-up time

    values = sample_values(labels)
    if values is None:
        raise OptionError("labels", "must give each sample's class; got NULL.")
    return sample_column(data, values) if isinstance(values, str) and n_samples > 1 else values


@r_function(
    "DBIndex",
    "Davies-Bouldin index",
    "Measures how well the classes are separated: the spread of two classes over the distance of their centres, "
    "for each class with its worst partner, on average. Samples without a label are left out.",
    DATA,
    LABELS,
    ASSAY,
    value="One number. Lower is better; it is infinite if two classes share a centre.",
    examples=SIMULATED + "DBIndex(LLE(d$data, k = 8), d$labels)",
)
def db_index(data: RValue, labels: RValue, assay: Simple) -> RValue:
    matrix = read_data(data, assay, "data")
    matrix.samples().require_finite()
    values = _labels(data, labels, matrix.matrix.shape[0])
    return RValue(
        "double", [pymdr.metrics.davies_bouldin(matrix.matrix, np.ravel(values) if np.ndim(values) > 1 else values)]
    )


@r_function(
    "generateData",
    "Simulated expression data",
    "Draws standard normal genes that are correlated in blocks, and shifts some of them in one class.",
    Argument("samples", "Number of samples.", "50", "n_samples"),
    Argument("genes", "Number of genes.", "10000", "n_genes"),
    Argument("diffgenes", "Number of genes, chosen at random, that differ between the classes.", "200", "n_diff_genes"),
    Argument("blocksize", "Genes in a block. Those past the last whole block belong to none.", "50", "block_size"),
    Argument("cov1", "Covariance of two genes of one block.", "0.2", "cov_within"),
    Argument("cov2", "Covariance of any other two genes.", "0", "cov_between"),
    Argument("diff", "What is added to the differential genes.", "0.6", "shift"),
    Argument(
        "diffsamples", "Number of shifted samples, which come first; half if missing.", None, "n_diff_samples", "NULL"
    ),
    _SEED,
    value="A list of `data`, a matrix of samples by genes, and `labels`: 1 for the shifted samples, -1 for the rest.",
    examples="set.seed(1)\nd <- generateData(samples = 20, genes = 1000)\ndim(d$data)",
)
def generate_data(
    n_samples: Simple,
    n_genes: Simple,
    n_diff_genes: Simple,
    block_size: Simple,
    cov_within: float,
    cov_between: float,
    shift: float,
    n_diff_samples: Simple,
    rng: int,
) -> RValue:
    genes, diff_genes = _count("n_genes", n_genes, 1), _count("n_diff_genes", n_diff_genes, 0)
    if diff_genes > genes:
        diff_genes = genes // 2
        excess = f"{spelling().option('n_diff_genes')} exceeds {spelling().option('n_genes')}"
        warnings.warn(f"{excess}, so half of the genes ({diff_genes}) differ.", PymdrWarning, 1)
    matrix, is_shifted, _ = synthetic.simulate_expression(
        _count("n_samples", n_samples, 1),
        genes,
        diff_genes,
        _count("block_size", block_size, 1),
        cov_within,
        cov_between,
        shift,
        None if n_diff_samples is None else _count("n_diff_samples", n_diff_samples, 0),
        generator(rng),
    )
    return named_list({"data": double_matrix(matrix), "labels": RValue("double", np.where(is_shifted, 1, -1))})


@r_function(
    "SwissRoll",
    "The Swiss roll",
    "Draws points from a rolled-up sheet in three dimensions.",
    Argument("N", "Number of points.", "2000", "n_samples"),
    Argument("Height", "Height of the roll.", "30", "height"),
    Argument("Plot", "Plot the points.", "FALSE"),
    _SEED,
    value="A matrix with `N` rows and 3 columns.",
    examples="roll <- SwissRoll(N = 500, Plot = TRUE)",
    runtime=".swiss_roll",
)
def swiss_roll(n_samples: Simple, height: float, rng: int, Plot: Simple) -> RValue:
    flag("Plot", Plot)
    return double_matrix(synthetic.swiss_roll(_count("n_samples", n_samples, 1), height, generator(rng))[0])


@r_function(
    "plotDR",
    "Plot an embedding",
    "Draws two columns with base graphics, so that `title` and `legend` work afterwards. Three columns give a "
    "rotatable plot if rgl and a display are there, and a perspective drawing otherwise. More columns are first "
    "reduced to two by Isomap, with a warning. Of a container, it draws the embedding that `runDR` stored.",
    DATA,
    replace(LABELS, help=f"{LABELS.help} Measurements get a colour scale, and missing labels are grey."),
    Argument("axesLabels", "Names of the axes.", 'c("x", "y", "z")'),
    Argument(
        "legend",
        '`TRUE`, or a place such as `"bottomleft"`, draws a legend instead of printing the classes\' colours.',
        "FALSE",
    ),
    Argument("text", "A label for each sample, drawn in place of its point.", fallback="NULL", is_object=True),
    Argument(
        "col", "A colour for each class, by name or in order, or for each sample.", fallback="NULL", is_object=True
    ),
    Argument("pch", "Symbols, given like `col`.", fallback="NULL", is_object=True),
    Argument("...", "Passed to the plotting function."),
    replace(ASSAY, help="Draw this assay of a container, instead of a stored embedding."),
    Argument("name", "The container's embedding to draw; by default the last.", "NULL"),
    value="The table of classes and colours, invisibly.",
    examples=SIMULATED + "plotDR(PCA(d$data), d$labels, legend = TRUE)\nplotDR(PCA(d$data, dim = 3), d$labels)",
    runtime=".plot_dr",
)
def plot_dr(data: RValue, labels: RValue, assay: Simple, **styles: RValue) -> RValue:
    from pymdr.r.api.annotated import r_value  # here for the start-up time
    from pymdr.scoring.labels import encode

    matrix = read_data(data, assay, "data")
    n_samples, n_columns = matrix.matrix.shape
    if n_columns > 3:
        advice = " To choose the method, call runDR() first." if matrix.assay else ""
        warnings.warn(f"data has {n_columns} dimensions; Isomap reduced them to 2.{advice}", PymdrWarning, 1)
    points = (
        _fit("isomap", matrix, 2, min(_DEFAULT_K, n_samples - 1)).embedding
        if n_columns > 3
        else matrix.samples().dense()
    )
    if labels.type != "NULL":
        values = _labels(data, labels, n_samples)
        if labels.type == "character" and len(labels.data) == 1:
            labels = r_value(values)
        if np.shape(values) == (n_samples,) and (labels.type == "character" or "levels" in labels.attrs):
            classes = encode(values, n_samples)
            labels = r_value(classes.as_categorical()) if classes.merged else labels
    return named_list({"data": double_matrix(points), "labels": labels, **styles})
