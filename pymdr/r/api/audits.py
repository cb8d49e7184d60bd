"""The audit of a picture in R."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

import pymdr
from pymdr._support.checks import as_list
from pymdr._support.options import call
from pymdr.audit.options import AuditOptions
from pymdr.errors import OptionError
from pymdr.io.r.session import true_in_r
from pymdr.io.r.values import RValue, Simple, ask_r
from pymdr.r.api import declaration as shared
from pymdr.r.api.benchmarks import REPORT, checked_report
from pymdr.r.api.declaration import Argument, arguments_of, matched_by_name, r_function
from pymdr.r.api.values import answer_fields, as_r_result

if TYPE_CHECKING:
    from anndata import AnnData

_EMBEDDINGS = Argument(
    "embeddings",
    "The names of embeddings in the container, a matrix of samples by axes, or a named list of such matrices. By "
    "default all that the container has with two or three axes. Of a wider one, the first two are the picture.",
    "NULL",
    is_object=True,
)


@r_function(
    "auditDR",
    "Where does a picture mislead?",
    "Holds a UMAP, or any other embedding, against the data. Every sample gets a quality and a flag that says whether "
    "it is misplaced. With labels it says which clusters look near but are far, look apart but touch, are torn, or "
    "mislead by their size or density. Of several embeddings it names the one to prefer. A Seurat object's "
    "labels are its `Idents()`. With `batch` it judges "
    "an integration: whether the batches mix within each cell type, and where a correction went too far.",
    shared.X,
    *arguments_of(AuditOptions, [_EMBEDDINGS, "labels", "use_rep", REPORT, shared.ASSAY]),
    specification=AuditOptions,
    value="A list of class `pymdr_audit`, with `print`, `summary` and `plot` methods: `verdict`, the answer in words; "
    "the data frames `findings`, `summary`, `clusters`, `distances` and `origins`; the most truthful `embedding`, "
    "with each sample's `quality` and `misplaced` in the data frame `samples`; "
    "the same for all embeddings in the lists `pictures` and `by_picture`; "
    "and the matrix `neighbors`, with the row numbers of each sample's true neighbours. With `batch`, a list of "
    "class `pymdr_integration`, with `verdict`, `findings`, `summary`, `types` and `batches`. `reportDR` writes the "
    "report of either.",
    examples="d <- generateData(samples = 60, genes = 200, diffgenes = 100, diff = 2)\n"
    "picture <- prcomp(d$data)$x[, 1:2]\npicture[1, ] <- picture[60, ]\nauditDR(d$data, picture, d$labels)",
)
def audit_dr(x: RValue, embeddings: RValue, assay: Simple, report: Simple, options: AuditOptions) -> RValue:
    # Imported here for the start-up time.
    import pandas as pd

    from pymdr.audit.integration import IntegrationResult
    from pymdr.r.api.annotated import input_anndata

    path = checked_report(report)
    # All that the container has: the PCA among them is what a picture is held against by default.
    stored = ask_r("names", ask_r("reduced_dims", x)).simple() if true_in_r("is_container", x) else None
    named = embeddings.simple() if embeddings.type == "character" else None
    keys = [str(key) for key in [*as_list(stored or []), *as_list(named or [])]]
    adata = input_anndata(x, assay, None if options.use_rep == "X" else options.use_rep, keys)
    if options.labels is None and true_in_r("has_idents", x):
        options = replace(options, labels="ident")
    result = call(pymdr.tl.audit, adata, replace(options, embeddings=_attach(adata, x, embeddings)))
    if path is not None:
        result.report(path)
    if isinstance(result, IntegrationResult):
        return as_r_result(
            {**answer_fields(result), **result.tables(), "stored": adata.uns["audit"]}, "pymdr_integration"
        )
    tables = {
        key: pd.DataFrame({"sample": result.names, "quality": picture.quality, "misplaced": picture.misplaced})
        for key, picture in result.pictures.items()
    }
    content = {
        **answer_fields(result),
        **result.tables(),
        "embedding": result.pictures[result.preferred].coordinates,
        "samples": tables[result.preferred],
        "pictures": {key: picture.coordinates for key, picture in result.pictures.items()},
        "by_picture": tables,
        "neighbors": (result.neighbors + 1).astype(np.int32),
        "stored": adata.uns["audit"],
    }
    return as_r_result(content, "pymdr_audit")


def _attach(adata: "AnnData", x: RValue, embeddings: RValue) -> list[str] | None:
    """The keys in `obsm` of what the argument names or holds."""
    from pymdr.r.api.annotated import given_embedding  # here for the start-up time

    if embeddings.type == "NULL":
        return None
    if embeddings.type == "character":
        return [str(name) for name in as_list(embeddings.simple())]
    is_list = embeddings.type == "list" and "data.frame" not in embeddings.attr("class")
    names = list(embeddings.attr("names")) if is_list else ["picture"]
    if not names or not all(names) or len(set(names)) < len(names):
        raise OptionError("embeddings", "must give each of its matrices a name of its own.")
    keys = []
    for name, matrix in zip(names, embeddings.data if is_list else [embeddings], strict=True):
        in_order = matched_by_name({"x": x, "embedding": matrix})["embedding"]
        keys.append(f"{name} (given)" if name in adata.obsm else name)
        adata.obsm[keys[-1]] = given_embedding(x, in_order, adata.n_obs)
    return keys
