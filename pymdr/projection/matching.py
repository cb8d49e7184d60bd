"""New samples in the genes of a reference, and on its scale."""

import warnings

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.wording import spelling
from pymdr.core import Array
from pymdr.core.moments import gene_moments
from pymdr.core.samples import Samples
from pymdr.core.scale import FEWEST_GENES, ValueSummary
from pymdr.errors import PymdrWarning
from pymdr.pp.missing import MOST_MISSING
from pymdr.projection.comparison import with_missing_genes
from pymdr.store.columns import locate_genes
from pymdr.store.history import Step, describe_step, value_steps
from pymdr.store.inputs import Input, read_matrix
from pymdr.store.lineage import Origin

_FEWEST_SHARED = 0.1  # of the reference's genes; fewer point to other identifiers or another species
_FAR = 2.0  # new samples this many times further from the centre than any reference sample are of another kind
Pair = tuple[Samples, Samples]  # the reference and the new samples, with the same columns


def layer_of_new(new: AnnData, reference: AnnData, origin: Origin, given: str | None) -> str | None:
    if given is not None:
        return given
    return origin.layer_in(reference) or origin.layer_in(new)


def matching_genes(
    new: AnnData, reference: AnnData, fitted: Input, origin: Origin, layer: str | None
) -> tuple[Samples, Pair]:
    """The new samples' values for the genes of `fitted`, and both sets in the genes that both have."""
    layer = layer_of_new(new, reference, origin, layer)
    names, whole = fitted.gene_names, fitted.samples
    shared = np.flatnonzero(names.isin(new.var_names))
    if len(shared) < _FEWEST_SHARED * len(names) or whole.holds_distances:
        shared = np.arange(len(names))  # for which locate_genes has the error
    columns = locate_genes(names[shared], new.var_names, "The new samples")
    known = whole if len(shared) == len(names) else whole.part(genes=shared)
    samples = Samples(read_matrix(new, layer), whole.metric, columns, new.obs_names, new.var_names)
    samples = _without_gaps(_scaled_as_by_scanpy(samples, known, reference.var, names[shared]), known)
    of_new, theirs = value_steps(new, layer), value_steps(reference, origin.layer_in(reference))
    _require_the_references_means(of_new, theirs)
    steps = [describe_step(step) for step in theirs]
    has_steps = steps == [describe_step(step) for step in of_new]
    if not steps:
        _require_both_logged_or_neither(samples, known)
    require_same_scale(samples, known, [] if has_steps else steps)
    if known is whole:
        return samples, (known, samples)
    message = (
        f"The new samples lack {len(names) - len(shared):,} of the reference's {len(names):,} genes. They are compared "
        f"in the other {len(shared):,}, and placed as if the rest were as in their nearest reference samples."
    )
    warnings.warn(message, PymdrWarning, stacklevel=6)
    return Samples(with_missing_genes(whole, samples, shared), whole.metric, None, new.obs_names), (known, samples)


def _scaled_as_by_scanpy(samples: Samples, fitted: Samples, var: pd.DataFrame, genes: pd.Index) -> Samples:
    """scanpy's `scale` leaves its means and deviations in `var`.

    Samples that have negative values are scaled already.
    """
    if not {"mean", "std"} <= set(var) or not var.index.is_unique:
        return samples
    new, known = (ValueSummary.of(values) for values in (samples, fitted))
    if known.low >= 0 or new.low < 0 or new.is_unlogged:
        return samples
    values = (samples.part(metric="euclidean").dense() - var["mean"][genes].to_numpy()) / var["std"][genes].to_numpy()
    return Samples(np.minimum(values, known.high), samples.metric, None, samples.sample_names)


def _without_gaps(samples: Samples, fitted: Samples) -> Samples:
    """A missing value becomes the reference's mean, which pulls the sample towards no class."""
    with np.errstate(invalid="ignore", over="ignore"):
        if (
            fitted.holds_distances
            or not np.isnan(samples.part(metric="euclidean").times(np.ones(samples.n_genes))).any()
        ):
            return samples
    values = samples.part(metric="euclidean").dense()
    is_missing = np.isnan(values)
    if (shares := is_missing.mean(axis=1)).max() > MOST_MISSING:
        raise ValueError(
            f"Sample {samples.sample_name(int(shares.argmax()))} lacks {shares.max():.0%} of the reference's genes, "
            "so its place would mean nothing. Leave it out."
        )
    message = f"Missing in the new samples, and taken as the reference's means: {is_missing.sum():,} of their values."
    warnings.warn(message, PymdrWarning, stacklevel=7)
    means = gene_moments(fitted.part(metric="euclidean"))[0]
    return Samples(np.where(is_missing, means, values), samples.metric, None, samples.sample_names)


def _require_the_references_means(of_new: list[Step], theirs: list[Step]) -> None:
    """Scaled by their own means, new samples of one class would be spread over all classes."""
    known = [step["statistics"]["mean"] for step in theirs if step["name"] == "standardize"]
    for step in of_new:
        if step["name"] == "standardize" and not any(np.array_equal(step["statistics"]["mean"], m) for m in known):
            raise ValueError(
                "The new samples were standardised by their own means, which removes what sets them apart from the "
                f"reference. Start from their original values, and use {spelling().function('pp.like')}."
            )


def _require_both_logged_or_neither(samples: Samples, fitted: Samples) -> None:
    if fitted.holds_distances or fitted.n_genes < FEWEST_GENES:
        return
    new, known = (ValueSummary.of(values) for values in (samples, fitted))
    for raw, logged in ((new, known), (known, new)):
        # Either guess may be wrong on its own, so the sizes must differ as well.
        if raw.is_unlogged and logged.scale.is_logged and (raw.are_whole_counts or raw.high > 3 * logged.high):
            raise ValueError(
                f"The new samples look like {new}, and the reference like {known}. Put both on one scale, by the "
                "steps that made the reference's values."
            )


def require_same_scale(samples: Samples, fitted: Samples, lacking_steps: list[str]) -> None:
    if fitted.holds_distances:
        return
    centre = fitted.weighted_sums(np.full((1, fitted.n_samples), 1 / fitted.n_samples))[0]

    def radii(of: Samples) -> Array:
        return np.sqrt(np.sum([np.square(block - centre[g]).sum(axis=1) for g, block in of.column_blocks()], axis=0))

    new_radii = radii(samples)
    samples.check_sums(new_radii)
    own_radii, typical = radii(fitted), np.median(new_radii)
    is_far = typical > _FAR * own_radii.max()
    if lacking_steps:
        problem = f"The new samples lack the reference's preprocessing: {'; '.join(lacking_steps)}."
        advice = f"Apply it with {spelling().function('pp.like')}"
        if is_far or typical < own_radii.min() / _FAR or ValueSummary.of(samples).are_whole_counts:
            raise ValueError(f"{problem} {advice}.")
        warnings.warn(f"{problem} {advice}, unless you did so by other means.", PymdrWarning, stacklevel=7)
    elif is_far:
        ratio = typical / own_radii.max()
        message = (
            f"The new samples lie {ratio:.3g} times further out than any reference sample. Are they on the same scale?"
        )
        warnings.warn(message, PymdrWarning, stacklevel=7)
