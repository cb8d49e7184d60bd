"""Placing new samples in R."""

from dataclasses import replace

import pymdr
from pymdr.io.r.session import call_r, true_in_r
from pymdr.io.r.values import RValue, ask_r, double_matrix
from pymdr.projection.options import ProjectionOptions
from pymdr.r.api import declaration as shared
from pymdr.r.api.declaration import Argument, arguments_of, r_function
from pymdr.r.api.inputs import read_data
from pymdr.r.api.reducers import free_name, store_embedding
from pymdr.r.api.values import as_r_table

_RELEASED_ORDER = (
    replace(shared.X, name="new"),
    Argument("reference", "The container with the embedding, and the values that it was made from.", is_object=True),
    "key",
    replace(
        shared.ASSAY,
        help="The assay of `new` to use. By default the one that the reference used, if `new` has it; else `exprs`, "
        "else `logcounts`, else the first.",
    ),
)


@r_function(
    "projectDR",
    "Place new samples in an embedding",
    "Places new samples in an embedding that `runDR`, or pymdr in Python, stored, and flags those that resemble "
    "nothing in the reference. With `labels`, they also get the reference's classes. Genes are matched by name. "
    "If the embedding was made from a PCA by `runDR` (`use_rep`), the new samples go through that PCA's loadings.",
    *arguments_of(ProjectionOptions, _RELEASED_ORDER),
    value="For a container, `new` with the coordinates, stored as by `runDR`, and the sample column `name_foreign`; "
    "with `labels`, also `labels_predicted` and `labels_confidence`. Otherwise a matrix of samples by axes or, with "
    "`labels`, a data frame of the axes and those three columns.",
    examples=shared.IN_CONTAINER.format(
        '  reference <- runDR(x[, 1:32], "lle")\n'
        '  projectDR(x[, 33:38], reference, "lle", labels = "class")$class_predicted'
    ),
    specification=ProjectionOptions,
)
def project_dr(new: RValue, reference: RValue, assay: str | None, options: ProjectionOptions) -> RValue:
    # Imported here for the start-up time: they load anndata, which the functions on matrices do without.
    from pymdr.projection.comparison import describe_projection
    from pymdr.projection.run import foreign_column, projection_columns
    from pymdr.r.api.annotated import embedding_chain, r_value, source_assay, stored_embedding, working_anndata

    call_r("require_container", reference, "reference")
    name = options.key
    chain = embedding_chain(reference, name)
    if stored_embedding(reference, name) is None:
        raise ValueError(f"reference has no embedding named {name!r}. Run runDR() first.")
    fitted_assay = source_assay(reference, name)
    fitted = working_anndata(reference, fitted_assay, "reference", chain)
    if assay is None and fitted_assay is not None and true_in_r("has_assay", new, fitted_assay):
        assay = fitted_assay
    inputs = [key for key in list(chain)[1:] if stored_embedding(new, key) is not None]
    placed = working_anndata(new, assay, "new", inputs)
    pymdr.tl.project(placed, fitted, name, labels=options.labels, key_added="result")

    is_foreign, *others = projection_columns(placed, "result")
    table = placed.obs[[column.name for column in others if column is not None]].copy()
    table[foreign_column(name)] = is_foreign.array
    new_data = read_data(new, assay, "new")
    if true_in_r("is_container", new):
        placed.uns["result"]["input"]["assay"] = new_data.assay
        new = store_embedding(new, free_name(new, None, name, placed.uns), placed.obsm["result"], placed.uns["result"])
        return ask_r("set_columns", new, "obs", as_r_table(table.reset_index(drop=True)))
    if options.labels is None:
        if is_foreign.any():  # a matrix has no place for the flags
            call_r("message", describe_projection(is_foreign, None, None)[0])
        return double_matrix(placed.obsm["result"], new_data.sample_names)
    for axis, values in enumerate(placed.obsm["result"].T):
        table.insert(axis, f"{name}_{axis + 1}", values)
    return r_value(table)
