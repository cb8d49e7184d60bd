"""Several steps at once, in the one order that the command line, R and study files share."""

from anndata import AnnData

from pymdr._support.checks import whole_number
from pymdr.pp import batches, counts, filters, transforms
from pymdr.pp.options import PreprocessingOptions
from pymdr.pp.preparation import prepare_in_place
from pymdr.report.preparation import describe_exclusion, describe_preparation_for_batch, describe_removed_batch
from pymdr.store.batches import removed_batches
from pymdr.store.exclusions import exclude_samples
from pymdr.store.inputs import repeated_names_allowed
from pymdr.store.logarithms import SecondLogarithmError
from pymdr.store.preprocessing import Target


def apply_steps(
    adata: AnnData, steps: PreprocessingOptions, layer: str | None = None, *, prepare: bool = True
) -> list[str]:
    """Change `adata`, and return what its user should be told.

    A batch can be removed only on a log scale, and afterwards no report would prepare the values. So with `prepare`,
    values that are still raw by then are prepared here.
    """
    notes = []
    if steps.exclude:
        with repeated_names_allowed():
            notes.append(describe_exclusion(exclude_samples(adata, steps.exclude), adata.n_obs))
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
    if steps.remove_batch:
        notes += _remove_batch(adata, steps, layer, prepare)
    if steps.most_variable_genes is not None:
        n_genes = whole_number("most_variable_genes", steps.most_variable_genes, 1, adata.n_vars)
        filters.most_variable_genes(adata, n_genes, subset=True, layer=layer)
    if steps.standardize:
        transforms.standardize(adata, layer=layer)
    return notes


def _remove_batch(adata: AnnData, steps: PreprocessingOptions, layer: str | None, prepare: bool) -> list[str]:
    target = Target.open(adata, layer, copy=False)
    preparation = prepare_in_place(target) if prepare and batches.are_raw(target) else None
    batches.remove_batch(adata, steps.remove_batch, steps.keep, layer=layer)
    removed = removed_batches(adata, target.layer)[-1]
    return [*describe_preparation_for_batch(preparation), describe_removed_batch(removed)]
