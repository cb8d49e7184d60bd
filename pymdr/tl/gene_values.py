"""Finding in an AnnData the values to test each gene on."""

import numpy as np
from anndata import AnnData

from pymdr._support.wording import spelling
from pymdr.core import Array
from pymdr.core.scale import Scale, ValueSummary
from pymdr.design.gene_values import GeneValues
from pymdr.design.model import SampleModel
from pymdr.pp.counts import gene_factor_layer
from pymdr.pp.preparation import marked_rows, prepared
from pymdr.store.history import applied_steps, log_base, scale_of
from pymdr.store.inputs import read_input


def gene_values(adata: AnnData, layer: str | None, model: SampleModel) -> GeneValues:
    """The counts, also where they lie in a layer "counts" beside their logarithms; or else the prepared values."""
    for source in [layer, "counts"] if "counts" in adata.layers else [layer]:
        samples = read_input(adata, source).samples
        if samples.holds_distances:
            raise ValueError("These data are distances between samples, which have no genes to test.")
        if scale_of(adata, source, ValueSummary.of(samples)) == Scale.COUNTS:
            genes = np.flatnonzero(~marked_rows(adata.var))
            samples.require_finite()
            return GeneValues(samples.part(genes=genes).dense(), adata.var.iloc[genes], True, _lengths(adata, genes))
    if model.labels in model.seen:
        raise ValueError(
            f"A batch correction of these values has seen {model.labels!r}, so too many genes would seem to differ. "
            f"Give the uncorrected values, with {spelling().option('batch')}."
        )
    if "standardize" in (step["name"] for step in applied_steps(adata, layer)):
        raise ValueError("These values are standardised, so they have no fold changes. Give them before that step.")
    values = prepared(adata, layer=layer, fills_gaps=False).adata
    logs = read_input(values, layer).samples.dense() * np.log2(log_base(values, layer))
    return GeneValues(logs, values.var, False)


def _lengths(adata: AnnData, genes: Array) -> Array | None:
    """A quantifier gives a length of 0 where it has no reads; the gene's usual length stands in."""
    if not (layer := gene_factor_layer(adata)):
        return None
    lengths = np.ma.masked_less_equal(np.nan_to_num(read_input(adata, layer).samples.part(genes=genes).dense()), 0)
    return np.where(lengths.mask, lengths.mean(axis=0).filled(1.0), lengths.data)
