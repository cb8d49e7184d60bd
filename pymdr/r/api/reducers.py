"""The reducers in R: a function for each, and `runDR` for containers.

What needs pandas or anndata is imported where it is used, for the start-up time of the functions on matrices.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import pymdr
from pymdr._support.options import make
from pymdr.core import Array
from pymdr.io.r.session import call_r
from pymdr.io.r.values import Borrowed, RValue, double_matrix
from pymdr.r.api import declaration as shared
from pymdr.r.api.declaration import Argument, RFunction, arguments_of, given_options, r_function, r_literal, rounded
from pymdr.r.api.inputs import read_data
from pymdr.r.api.values import as_r_embedding, as_r_table
from pymdr.reducers import all_methods, all_parameters, get_method
from pymdr.reducers.embedder import Embedder
from pymdr.reducers.method import Method
from pymdr.reducers.parameters import N_COMPONENTS, EmbedOptions, Parameter

_R_NAMES = {"n_components": "dim", "n_neighbors": "k"}  # as in RDRToolbox; every other name is Python's
METHOD_NAMES = ", ".join(f'`"{name}"`' for name in all_methods())
# R's callers pass by position, so no formal may ever move. These parameters stand before the shared options; every
# other parameter, and every other option, stands after them.
_LEADING_PARAMETERS = ("n_components", "sigma", "n_neighbors", "t", "alpha", "allow_shrink")
_OPTIONS = {argument.python: argument for argument in arguments_of(EmbedOptions)}
_METRIC = replace(_OPTIONS["metric"], default='"euclidean"')


def as_argument(parameter: Parameter) -> Argument:
    name = _R_NAMES.get(parameter.name, parameter.name)
    return Argument(name, parameter.help, r_literal(parameter.default), parameter.name)


def _around(options: Iterable[Argument], parameters: Sequence[Argument]) -> tuple[Argument, ...]:
    leading = [argument for argument in parameters if argument.python in _LEADING_PARAMETERS]
    return (*leading, *options, *(argument for argument in parameters if argument not in leading))


def _given(params: Mapping[str, object]) -> dict[str, object]:
    return {name: rounded(value) if name in _R_NAMES else value for name, value in params.items() if value is not None}


def _embed_matrix(
    method: Method, data: RValue, metric: str, solver: str, rng: int, assay: str | None, **params: object
) -> RValue:
    matrix = read_data(data, assay, "data")
    fit = Embedder(matrix.samples(metric), solver, rng).fit(method, _given(params))
    matrix.warn_if_raw()
    return as_r_embedding(fit, method.name, data, matrix.sample_names)


def _example(method: Method) -> str:
    """R's check runs the examples, also where an extra is not installed."""
    call = f"plotDR({method.class_name}(d$data), d$labels)"
    return shared.SIMULATED + (f"if (interactive()) {call}" if method.extra else call)


def matrix_functions() -> list[RFunction]:
    options = (_METRIC, _OPTIONS["solver"], _OPTIONS["rng"], shared.ASSAY)
    return [
        RFunction(
            method.class_name,
            method.title,
            method.description,
            (shared.DATA, *_around(options, [as_argument(parameter) for parameter in method.all_parameters])),
            "A matrix of samples by axes, with `plot` and `autoplot` methods; see `?pymdr_embedding`. `runDR` also "
            "keeps the eigenvalues and diagnostics.",
            _example(method),
            partial(_embed_matrix, method),
        )
        for method in all_methods().values()
    ]


def _formals_of_run() -> tuple[Argument, ...]:
    name = Argument("name", "Name of the result; by default the method's, unless another tool has used that.", "NULL")
    order = (_METRIC, "solver", "rng", shared.ASSAY, "use_rep", "mask_var", name)
    parameters = [replace(as_argument(parameter), default="NULL") for parameter in all_parameters().values()]
    return _around(arguments_of(EmbedOptions, order, without=["metric"]), [as_argument(N_COMPONENTS), *parameters])


_STORAGE = (
    "In a SingleCellExperiment the coordinates are `reducedDim(x, name)`, in a Seurat object a reduction, and in the "
    "other classes the sample columns `name_1`, `name_2` and so on; `embeddingDR` takes them out of any class. "
    "The parameters, eigenvalues and diagnostics are under `name` in the "
    "`metadata`, or in the `notes` of an ExpressionSet."
)


def store_embedding(x: RValue, name: str, embedding: Array, entry: Mapping[str, object]) -> RValue:
    from pymdr.r.api.annotated import r_value

    return Borrowed(
        call_r("set_embedding", x.to_sexp(), name, double_matrix(embedding).to_sexp(), r_value(entry).to_sexp())
    )


def free_name(x: RValue, name: str | None, default: str, uns: Mapping[str, object]) -> str:
    from pymdr.r.api.annotated import stored_embedding

    wanted = default if name is None else name
    taken = stored_embedding(x, wanted) is not None
    has_note, is_ours = call_r("has_note", x.to_sexp(), wanted)[0], wanted in uns or wanted.removeprefix("X_") in uns
    owner = call_r("embedding_of_note", x.to_sexp(), wanted)[0]
    if not is_ours and (taken or has_note) and (name is None or owner != wanted):
        raise ValueError(
            f'{owner!r} holds another tool\'s result. Choose another name, or replace it with name = "{owner}".'
        )
    return wanted


@r_function(
    "runDR",
    "Embed the samples of a container",
    "Runs one reducer and stores its result in the object. A parameter left at NULL takes the method's default.",
    shared.CONTAINER,
    Argument("method", f"One of {METHOD_NAMES}."),
    *_formals_of_run(),
    value=f"`x` with the result. {_STORAGE}",
    examples=shared.IN_CONTAINER.format('  x <- runDR(x, "isomap", k = 8)\n  plotDR(x, "class")'),
)
def run_dr(
    x: RValue, method: str, assay: str | None, name: str | None, use_rep: str | None, **values: object
) -> RValue:
    from pymdr.r.api.annotated import stored_embedding, working_anndata
    from pymdr.tl.fitting import run_methods

    call_r("require_container", x.to_sexp(), "x")
    if use_rep is None and values.get("n_pcs"):  # by runDR or Seurat, or else by scater
        use_rep = next((key for key in ("pca", "PCA") if stored_embedding(x, key) is not None), None)
    adata = working_anndata(x, assay, "x", [use_rep])
    name = free_name(x, name, get_method(method).name, adata.uns)
    if use_rep is not None and name.removeprefix("X_") == use_rep.removeprefix("X_"):
        raise ValueError("The result would overwrite its own input, use_rep. Choose another name.")
    options = make(EmbedOptions, {**given_options(values, EmbedOptions), "use_rep": use_rep, "key_added": "result"})
    params = _given({key: value for key, value in values.items() if key not in _OPTIONS})
    run_methods(adata, method, params, options)
    entry = adata.uns["result"]
    if use_rep is None:
        entry["input"]["assay"] = read_data(x, assay, "x").assay
    if "result" in adata.varm:
        entry["loadings"] = adata.varm["result"]
    return store_embedding(x, name, adata.obsm["result"], entry)


@r_function(
    "axisGenes",
    "The genes behind a picture",
    "Lists the genes most correlated with each axis of an embedding, linear or not.",
    shared.X,
    shared.EMBEDDING,
    Argument("n_genes", "Genes to list for each axis.", "10"),
    replace(
        shared.ASSAY,
        help="The assay to take the genes from. By default the one that made a stored embedding; else `exprs`, else "
        "`logcounts`, else the first.",
    ),
    value="A data frame of `axis`, `rank`, `gene`, `label` and `correlation`.",
    examples=shared.SIMULATED + "axisGenes(d$data, LLE(d$data, k = 8), n_genes = 3)",
)
def axis_genes(x: RValue, embedding: RValue, n_genes: int, assay: str | None) -> RValue:
    from pymdr.r.api.annotated import given_embedding, source_assay, working_anndata

    if embedding.type == "character":
        key = embedding.data[0]
        adata = working_anndata(x, source_assay(x, key) if assay is None else assay, "x", [key])
    else:
        key, adata = "given", working_anndata(x, assay, "x")
        adata.obsm[key] = given_embedding(x, embedding, adata.n_obs)
    if assay is not None:  # a chosen assay need not be the one that made the embedding
        adata.layers["chosen"] = adata.X
    return as_r_table(
        pymdr.tl.axis_genes(adata, key, n_genes, layer=None if assay is None else "chosen"),
        "pymdr_axis_genes",
        "pymdr_result",
    )
