"""Removing the differences between batches."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.checks import as_list, flag
from pymdr._support.shared_options import SampleValues
from pymdr._support.wording import spelling
from pymdr.core import Array
from pymdr.core.samples import Samples
from pymdr.design.batches import (
    BatchModel,
    BatchTerm,
    batch_effects,
    batch_model,
    subtract_effects,
    warn_of_unknown_batch,
)
from pymdr.design.hidden import find_hidden_factors, is_hidden_factor
from pymdr.design.space import SampleSpace
from pymdr.design.terms import Term
from pymdr.design.variables import read_variable
from pymdr.errors import OptionError
from pymdr.pp.arithmetic import WorkingMatrix, by_gene, densified, working_copy
from pymdr.reducers import get_method
from pymdr.reducers.embedder import Embedder
from pymdr.store.batches import Components, next_correction, record_correction
from pymdr.store.columns import sample_columns
from pymdr.store.history import Step, known_logarithm
from pymdr.store.preprocessing import Target
from pymdr.store.provenance import witness_of

Columns: TypeAlias = SampleValues | Sequence[str] | pd.DataFrame

HIDDEN = "hidden"
_AXES_BEFORE = 10


def remove_batch(
    adata: AnnData,
    batch: Columns,
    keep: Columns | None = None,
    *,
    force: bool = False,
    layer: str | None = None,
    copy: bool = False,
) -> AnnData | None:
    """Subtract each batch's shift from every gene, as limma's `removeBatchEffect` does. The result is dense.

    The correction is meant for pictures. With `keep` it has seen those labels, so that even noise would separate
    them; pymdr then refuses to score the data on these labels. The record goes to ``uns["pymdr_batch_corrections"]``.

    Parameters
    ----------
    adata
        Samples by genes, on a log scale.
    batch
        The sample column with the batches, several such columns, or one value for each sample. A measurement is
        removed as a straight line. A sample without a value stays as it is, with a warning. "hidden" removes the
        hidden factors that the columns of `keep` leave.
    keep
        Columns whose effect is to stay, such as the treatment or the age. Without them, a batch that holds more of one
        class takes part of the classes' difference with it. A batch that is wholly confounded with them is an error.
    force
        Go on even if the values look like raw counts or intensities. That is an error otherwise.
    layer
        Change this layer instead of `X`.
    copy
        Return a changed copy of `adata` instead of changing it.

    Examples
    --------
    >>> adata = AnnData(np.array([[1.5], [2.5], [5.5], [6.5]]))
    >>> adata.obs["run"] = ["May", "May", "June", "June"]
    >>> remove_batch(adata, "run", copy=True).X.round(1).tolist()
    [[3.5], [4.5], [3.5], [4.5]]
    """
    target = Target.open(adata, layer, copy)
    if not flag("force", force) and are_raw(target):
        ways = f"{spelling().function('pp.log_cpm')} for bulk counts, else {spelling().function('pp.log')}"
        raise ValueError(
            f"The values look like {target.scale}. A batch multiplies such values, so it can only be subtracted "
            f"from their logarithms. Take those first: {ways}."
        )

    kept = [] if keep is None else sample_columns(adata, keep, "keep")
    are_sought = (
        as_list(batch) == [HIDDEN] and HIDDEN not in adata.obs if isinstance(batch, str | list | tuple) else False
    )
    batches = _hidden_factors(target, kept) if are_sought else sample_columns(adata, batch, "batch")
    if not batches:
        raise OptionError("batch", "is empty; name a sample column.")
    model = batch_model(batches, kept)
    values = densified(working_copy(target.samples), "Removing a batch")
    effects = batch_effects(values, model.design)
    step: Step = {
        "name": "remove_batch",
        "params": {},
        "statistics": {
            "gene": adata.var_names.to_numpy(dtype=object),
            **{f"effect_{place}": effect for place, effect in enumerate(effects)},
        },
        "batches": json.dumps([[term.name, term.levels, term.centre] for term in model.batches]),
        "kept": json.dumps([term.name for term in model.kept]),
        "correction": next_correction(adata),
    }
    witness, before = witness_of(target.samples), _components_before(values)
    result = target.write(subtract_effects(values, model.design.batch, effects), [step])
    if not are_sought and any(is_hidden_factor(term.name) for term in model.batches):
        model = replace(model, kept=_seen_by_hidden_factors(adata, model))
    record_correction(adata if result is None else result, target.layer, model, witness, before)
    return result


def _hidden_factors(target: Target, kept: list[pd.Series]) -> list[pd.Series]:
    if not kept:
        raise OptionError("keep", "must name what you study, or that would be removed as a hidden factor.")
    target.samples.require_finite()
    hidden = find_hidden_factors(SampleSpace.of(target.samples), [Term.of(read_variable(column)) for column in kept])
    if not hidden.names:
        raise ValueError("No hidden factor stands out, so there is none to remove.")
    return [
        pd.Series(values, kept[0].index, name=name) for name, values in zip(hidden.names, hidden.values.T, strict=True)
    ]


def _seen_by_hidden_factors(adata: AnnData, model: BatchModel) -> tuple[BatchTerm, ...]:
    """An exploration may have found them with any column of the table."""
    named = {term.name for term in model.batches + model.kept}
    others = [
        read_variable(values) for name, values in adata.obs.items() if name not in named and not is_hidden_factor(name)
    ]
    return (*model.kept, *(BatchTerm.of(variable) for variable in others if not variable.why_unusable))


def are_raw(target: Target) -> bool:
    return target.scale.is_unlogged and not known_logarithm(target.adata, target.layer, target.summary)


def _components_before(values: Array) -> Components:
    is_measured = np.isfinite(values)
    if not is_measured.all():  # a missing value counts as its gene's mean
        means = np.ma.masked_invalid(values).mean(axis=0).filled(0.0)
        values = np.where(is_measured, values, means)
    fit = Embedder(Samples(values)).fit_with_spare_axes(get_method("pca"), {"n_components": 1}, _AXES_BEFORE)
    return Components(fit.embedding, fit.diagnostic("variance_ratio"))


def repeat_correction(step: Step, values: WorkingMatrix, genes: pd.Index, obs: pd.DataFrame) -> Array:
    """Subtract the reference's batch effects from new samples, as far as they are of the reference's batches."""
    terms = [_as_in_reference(obs, name, levels, centre) for name, levels, centre in json.loads(step["batches"])]
    for term in terms:
        warn_of_unknown_batch(term, obs.index)
    columns = np.column_stack([term.columns for term in terms])
    aligned = by_gene(step["statistics"], genes)
    effects = np.array([aligned[f"effect_{place}"] for place in range(columns.shape[1])])
    return subtract_effects(densified(values, "Removing a batch"), columns, effects)


def _as_in_reference(obs: pd.DataFrame, name: str, levels: list[str], centre: float) -> BatchTerm:
    if name not in obs:
        return BatchTerm(name, np.full(len(obs), np.nan), tuple(levels), centre)
    if not levels:
        return BatchTerm(name, obs[name].to_numpy(dtype=float, na_value=np.nan), centre=centre)
    term = BatchTerm.of(read_variable(obs[name], as_classes=True))
    code_of = {code: levels.index(level) for code, level in enumerate(term.levels) if level in levels}
    return BatchTerm(name, np.array([code_of.get(code, np.nan) for code in term.values], dtype=float), tuple(levels))
