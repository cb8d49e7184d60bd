"""Several steps at once, in the one order that the command line, R and study files share."""

from enum import Enum, auto

from anndata import AnnData

from pymdr._support.checks import whole_number
from pymdr._support.wording import listed
from pymdr.pp import batches, counts, transforms
from pymdr.pp.options import PreprocessingOptions
from pymdr.pp.preparation import prepare_in_place
from pymdr.store.batches import removed_batches
from pymdr.store.columns import exclude_samples
from pymdr.store.history import SecondLogarithmError
from pymdr.store.inputs import read_input, repeated_names_allowed
from pymdr.store.preprocessing import Target


class Preparing(Enum):
    """When values that are still raw are prepared unasked, since the step that follows needs a log scale."""

    NEVER = auto()
    FOR_A_BATCH = auto()
    FOR_A_REPORT = auto()  # it would prepare them anyway, but too late for the choice or scaling of genes


def apply_steps(
    adata: AnnData, steps: PreprocessingOptions, layer: str | None = None, *, prepare: Preparing = Preparing.NEVER
) -> list[str]:
    """Change `adata`, and return what its user should be told."""
    notes = []
    if steps.exclude:
        with repeated_names_allowed():
            names = exclude_samples(adata, steps.exclude)
        notes.append(
            f"Left out, as asked: {listed(names)}. That leaves {adata.n_obs:,} of {adata.n_obs + len(names):,} samples."
        )
    if steps.drop_incomplete_genes:
        transforms.drop_incomplete_genes(adata, layer=layer)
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
    chooses_or_scales = steps.most_variable_genes is not None or steps.standardize
    is_needed = (steps.remove_batch and prepare != Preparing.NEVER) or (
        chooses_or_scales and prepare == Preparing.FOR_A_REPORT
    )
    if steps.prepare_values or is_needed:
        done = prepare_in_place(Target.open(adata, layer, copy=False))
        notes += [finding.words().text for finding in (done.findings(on_a_copy=False) if done else ())]
    if steps.remove_batch:
        batches.remove_batch(adata, steps.remove_batch, steps.keep, layer=layer)
        removed = removed_batches(adata, read_input(adata, layer).record.get("layer"))[-1]
        notes.append(removed.finding.words().text)
    if steps.most_variable_genes is not None:
        n_genes = whole_number("most_variable_genes", steps.most_variable_genes, 1, adata.n_vars)
        transforms.most_variable_genes(adata, n_genes, subset=True, layer=layer)
    if steps.standardize:
        transforms.standardize(adata, layer=layer)
    return notes
