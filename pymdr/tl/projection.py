"""Placing new samples in a stored embedding."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr.core.samples import Samples
from pymdr.errors import PymdrWarning
from pymdr.reducers.embedder import Embedder
from pymdr.reducers.pca import loadings_of
from pymdr.slots.genes import locate_genes
from pymdr.slots.history import describe_step, value_steps
from pymdr.slots.inputs import Input, read_input, read_matrix, require_anndata
from pymdr.slots.provenance import changes_since
from pymdr.slots.results import claim_slots, read_embedding, slots_of, writable
from pymdr.stored import stamp

_FAR = 2.0  # new samples this many times further from the centre than any reference sample are of another kind


def project(
    new: AnnData,
    reference: AnnData,
    key: str,
    *,
    layer: str | None = None,
    key_added: str | None = None,
    copy: bool = False,
) -> AnnData | None:
    """Place new samples in an embedding of `reference`, which does not move.

    Genes are matched by name. The new values must be on the reference's scale: `pymdr.pp.like` repeats the
    reference's preprocessing. Writes `obsm` and `uns` of `new`, under the same keys as in the reference.

    Parameters
    ----------
    new
        The samples to place.
    reference
        The embedded samples, with the values that they had when they were embedded.
    key
        The method's name, or the `key_added` of its call.
    layer
        The layer of `new` to use; by default the one that the reference used.
    key_added
        Another key to store the result under.
    copy
        Return a changed copy of `new` instead of changing it.
    """
    require_anndata(new)
    require_anndata(reference)
    method, fit, entry = read_embedding(reference, key)
    if "projected_into" in entry:
        raise ValueError(f"These samples were themselves placed in {key!r}. Project into the original reference.")
    record, fitted = entry["input"], _as_fitted(reference, entry, key)
    layer = record.get("layer") if layer is None else layer
    if "use_rep" in record:
        samples = read_input(new, use_rep=record["use_rep"], metric=record["metric"]).samples
        if samples.n_genes != fitted.samples.n_genes:
            raise ValueError(
                f"obsm[{record['use_rep']!r}] has {samples.n_genes} columns, not {fitted.samples.n_genes}."
            )
    else:
        columns = locate_genes(fitted.gene_names, new.var_names, "The new samples")
        samples = Samples(read_matrix(new, layer), record["metric"], columns, new.obs_names, new.var_names)
    if new.n_obs == 0:
        raise ValueError("The new data have 0 samples; at least 1 is needed.")
    slots = claim_slots(new, method, key_added, fitted, key)
    _require_same_scale(samples, fitted.samples, new, layer, reference, record.get("layer"))

    if method.is_linear:
        # Computed again, since a stored copy may have been cut to other genes.
        fit = replace(fit, loadings=loadings_of(fitted.samples, fit.embedding, fit.eigenvalues)[0])
    placed = Embedder(fitted.samples).place(method, fit, samples)
    new = writable(new, copy)
    new.obsm[slots.obsm] = placed
    new.uns[slots.uns] = {
        **stamp("embedding"),
        "method": method.name,
        "params": fit.params,
        "eigenvalues": fit.eigenvalues,
        "projected_into": slots_of(key).uns,
    }
    return new if copy else None


def _as_fitted(reference: AnnData, entry: dict[str, Any], key: str) -> Input:
    """The reference's input to the embedding, if it is still what it was."""
    record = entry["input"]
    data = read_input(reference, record.get("layer"), record.get("use_rep"), metric=record["metric"])
    if "genes" in record:
        columns = locate_genes(pd.Index(record["genes"]), reference.var_names, "The reference data")
        samples = Samples(data.samples.matrix, record["metric"], columns, reference.obs_names, reference.var_names)
        data = replace(data, samples=samples)
    if changes_since(entry, data.samples, data.source):
        raise ValueError(
            f"The reference's samples, genes or values changed after {key!r} was computed. Embed it again."
        )
    return data


def _require_same_scale(
    samples: Samples,
    fitted: Samples,
    new: AnnData,
    layer: str | None,
    reference: AnnData,
    fitted_layer: str | None,
) -> None:
    centre = fitted.weighted_sums(np.full((1, fitted.n_samples), 1 / fitted.n_samples))[0]

    def radii(of: Samples) -> Any:
        return np.sqrt(np.sum([np.square(block - centre[g]).sum(axis=1) for g, block in of.column_blocks()], axis=0))

    samples.check_sums(new_radii := radii(samples))
    own_radii, typical = radii(fitted), np.median(new_radii)
    is_far = typical > _FAR * own_radii.max()
    steps = [describe_step(step) for step in value_steps(reference, fitted_layer)]
    if steps and steps != [describe_step(step) for step in value_steps(new, layer)]:
        problem = f"The new samples lack the reference's preprocessing: {'; '.join(steps)}."
        advice = "Apply it with pymdr.pp.like(new, reference)"
        if is_far or typical < own_radii.min() / _FAR:
            raise ValueError(f"{problem} {advice}.")
        warnings.warn(f"{problem} {advice}, unless you did so by other means.", PymdrWarning, stacklevel=3)
    elif is_far:
        ratio = typical / own_radii.max()
        message = (
            f"The new samples lie {ratio:.3g} times further out than any reference sample. Are they on the same scale?"
        )
        warnings.warn(message, PymdrWarning, stacklevel=3)
