"""Bulk RNA-seq counts as log counts per million."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.checks import flag
from pymdr._support.spelling import spelling
from pymdr.core import Array, tmm
from pymdr.core.samples import Samples
from pymdr.store.history import Step
from pymdr.store.logarithms import apparent_logarithm, known_logarithm, refuse_second_logarithm
from pymdr.store.preprocessing import Target


@dataclass(frozen=True)
class LogCpm:
    values: Array
    genes: Array  # the positions of the genes kept
    step: Step


def log_cpm(adata: AnnData, *, force: bool = False, layer: str | None = None, copy: bool = False) -> AnnData | None:
    """Turn bulk counts into log2(CPM + c), and remove the genes with too few reads.

    A gene stays if it reaches, in two samples, the counts per million (CPM) of 10 reads in the median library.
    Library sizes are corrected by TMM (Robinson and Oshlack 2010). The offset c is the CPM of 10 reads in the
    smallest library, which keeps a shallow library from becoming an axis. That library counts as at least
    1% of the median one, and a failed one, under 0.2%, does not count.

    Parameters
    ----------
    adata
        Samples by genes: counts, which may be fractional estimates.
    force
        Go on even if the values are, or plainly look, logged already. That is an error otherwise.
    layer
        Change this layer instead of `X`. The genes are removed from all layers.
    copy
        Return a changed copy of `adata` instead of changing it.

    Examples
    --------
    >>> counts = AnnData(np.array([[100, 900, 0], [200, 1800, 1]]))
    >>> log_cpm(counts, copy=True).X.round(1).tolist()
    [[16.7, 19.8], [16.7, 19.8]]
    """
    target = Target.open(adata, layer, copy)
    if not flag("force", force):
        evidence = (adata, target.layer, target.scale)
        refuse_second_logarithm(known_logarithm(*evidence) or apparent_logarithm(*evidence))
    totals = tmm.library_sizes(target.samples)
    genes = np.flatnonzero(tmm.expressed_genes(target.samples, totals))
    if not len(genes):
        raise ValueError(
            f"No gene has {tmm.READS} reads in two samples, so these are no bulk counts. Use "
            f"{spelling().function('pp.normalize_library_size')} and {spelling().function('pp.log')}."
        )
    result = fit_log_cpm(target.samples, genes, adata.var_names)
    return target.write(result.values, [result.step], genes)


def fit_log_cpm(samples: Samples, genes: Array, gene_names: pd.Index) -> LogCpm:
    counts = tmm.gather(samples, genes)
    model, factors = tmm.fit_cpm(counts)
    step: Step = {
        "name": "log_cpm",
        "params": {"kept": len(genes), "of": samples.n_genes, "offset": model.offset},
        "statistics": {
            "gene": gene_names.to_numpy(dtype=object)[genes],
            "position": genes,
            "reference": model.reference,
        },
        "constants": {"mean_factor": model.mean_factor},
    }
    return LogCpm(tmm.to_log_cpm(counts, counts.sum(axis=1), factors, model), genes, step)


def repeat_log_cpm(step: Step, samples: Samples, genes: Array) -> Array:
    """The values of new samples, whose columns `genes` are the genes that the step kept."""
    reference = np.atleast_1d(step["statistics"]["reference"])
    model = tmm.CpmModel(reference, step["constants"]["mean_factor"], step["params"]["offset"])
    totals = tmm.library_sizes(samples.part(genes=genes))
    counts = tmm.gather(samples, genes)
    return tmm.to_log_cpm(counts, totals, tmm.tmm_factors(counts, reference), model)
