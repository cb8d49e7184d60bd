"""Several steps at once, in the one order that the command line, R and study files share."""

from anndata import AnnData

from pymdr._support.checks import whole_number
from pymdr.pp import counts, filters, transforms
from pymdr.pp.options import PreprocessingOptions
from pymdr.store.logarithms import SecondLogarithmError


def apply_steps(adata: AnnData, steps: PreprocessingOptions, layer: str | None = None) -> None:
    if steps.drop_incomplete_genes:
        filters.drop_incomplete_genes(adata, layer=layer)
    if steps.impute:
        transforms.impute(adata, layer=layer)
    try:
        if steps.log_cpm:
            counts.log_cpm(adata, force=steps.force_log, layer=layer)
        if steps.normalize_library_size:
            transforms.normalize_library_size(adata, layer=layer)
        if steps.log:
            transforms.log(adata, floor=steps.floor, force=steps.force_log, layer=layer)
    except SecondLogarithmError as error:
        raise SecondLogarithmError(error.evidence, "force_log") from None
    if steps.most_variable_genes is not None:
        n_genes = whole_number("most_variable_genes", steps.most_variable_genes, 1, adata.n_vars)
        filters.most_variable_genes(adata, n_genes, subset=True, layer=layer)
    if steps.standardize:
        transforms.standardize(adata, layer=layer)
