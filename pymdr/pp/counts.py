"""Counts: from cells or technical replicates to samples, and as log counts per million."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.checks import flag
from pymdr._support.options import takes
from pymdr._support.wording import spelling
from pymdr.core import Array
from pymdr.core.libraries import (
    CORRECTED_SIZE,
    READS,
    TMM_FACTOR,
    Libraries,
    expressed_genes,
    failed_libraries,
    fit_cpm,
    gather,
    gene_factors,
    library_sizes,
    offset_for,
    tmm_factors,
    to_log_cpm,
)
from pymdr.core.samples import Samples
from pymdr.core.scale import Scale, ValueSummary
from pymdr.pp.options import PseudobulkOptions
from pymdr.store.history import GENE_FACTORS, Step, apparent_logarithm, known_logarithm, refuse_second_logarithm
from pymdr.store.inputs import has_x, read_input, require_anndata
from pymdr.store.pooling import Pools, layer_to_pool
from pymdr.store.preprocessing import Target


@dataclass(frozen=True)
class LogCpm:
    values: Array
    genes: Array  # the positions of the genes kept
    step: Step
    libraries: Libraries


def log_cpm(adata: AnnData, *, force: bool = False, layer: str | None = None, copy: bool = False) -> AnnData | None:
    """Turn bulk counts into log2(CPM / c + 1), and remove the genes with too few reads.

    A gene stays if it reaches, in two samples, the counts per million (CPM) of 10 reads in the median library.
    Library sizes are corrected by TMM (Robinson and Oshlack 2010). The offset c is the CPM of 10 reads in the
    smallest library, which keeps a shallow library from becoming an axis. That library counts as at least
    1% of the median one, and a failed one, under 0.2%, does not count. DESeq2's ``avgTxLength`` or
    ``normalizationFactors``, as a layer, are divided out first.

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
    [[3.5, 6.5], [3.5, 6.5]]
    """
    target = Target.open(adata, layer, copy)
    if not flag("force", force):
        evidence = (adata, target.layer, target.summary)
        refuse_second_logarithm(known_logarithm(*evidence) or apparent_logarithm(*evidence))
    totals = library_sizes(target.samples)
    genes = np.flatnonzero(expressed_genes(target.samples, totals))
    if not len(genes):
        raise ValueError(
            f"No gene has {READS} reads in two samples, so these are no bulk counts. Use "
            f"{spelling().function('pp.normalize_library_size')} and {spelling().function('pp.log')}."
        )
    result = fit_log_cpm(adata, target.samples, genes)
    return target.write(result.values, [result.step], genes, result.libraries)


def gene_factor_layer(adata: AnnData) -> str:
    """The layer that says by how much each gene's counts are raised in each sample; empty if there is none."""
    return next((name for name in GENE_FACTORS if name in adata.layers), "")


def bulk_genes(samples: Samples, summary: ValueSummary, totals: Array) -> Array | None:
    """The positions of the expressed genes, or None if the counts are too low for that filter, as in single cells."""
    if summary.are_mostly_zeros:
        return None
    genes = np.flatnonzero(expressed_genes(samples, totals))
    return genes if len(genes) >= max(2, 0.05 * np.count_nonzero(summary.block.any(axis=0))) else None


def corrected_sizes(target: Target) -> Libraries:
    """The library sizes by TMM, for a step that removes genes from bulk counts before they are prepared."""
    if target.scale != Scale.COUNTS or target.summary.low < 0:
        return {}
    totals = target.samples.times(np.ones(target.samples.n_genes))
    genes = bulk_genes(target.samples, target.summary, totals) if np.isfinite(totals).all() else None
    return {} if genes is None else {CORRECTED_SIZE: fit_cpm(gather(target.samples, genes))[1]}


def fit_log_cpm(adata: AnnData, samples: Samples, genes: Array, sizes: Array | None = None) -> LogCpm:
    """`sizes` are the corrected library sizes, if they are known from more genes than are left."""
    counts = gather(samples, genes)
    statistics = {"gene": adata.var_names.to_numpy(dtype=object)[genes], "position": genes}
    if (factors := _gene_factors(adata, genes)) is not None:
        statistics["log_factor"] = np.ma.log(factors).mean(axis=0).filled(0.0)
        counts /= gene_factors(factors, statistics["log_factor"])
    libraries = {}
    if sizes is None:
        model, sizes = fit_cpm(counts)
        libraries[TMM_FACTOR] = sizes / np.maximum(counts.sum(axis=1), 1)
        offset, statistics["reference"], constants = model.offset, model.reference, {"mean_factor": model.mean_factor}
    else:
        offset, constants = offset_for(sizes[~failed_libraries(sizes)]), {}
    step: Step = {
        "name": "log_cpm",
        "params": {"kept": len(genes), "of": samples.n_genes, "offset": offset},
        "statistics": statistics,
        "constants": {**constants, "factor": 1.0},  # of CPM / offset + 1
    }
    return LogCpm(to_log_cpm(counts, sizes, offset), genes, step, libraries)


def _gene_factors(adata: AnnData, genes: Array) -> Array | None:
    layer = gene_factor_layer(adata)
    return read_input(adata, layer).samples.part(genes=genes).dense() if layer else None


def repeat_log_cpm(step: Step, new: AnnData, samples: Samples, genes: Array) -> Array:
    """The values of new samples, whose columns `genes` are the genes that the step kept."""
    statistics = step["statistics"]
    if "reference" not in statistics:
        raise ValueError("The reference's library sizes came from genes that it no longer has. Prepare it first.")
    library_sizes(samples.part(genes=genes))  # checks that these are counts
    counts, whole = gather(samples, genes), np.atleast_1d(statistics["reference"])
    is_present = pd.Index(np.atleast_1d(statistics["gene"])).isin(samples.gene_names)
    if "log_factor" in statistics and (factors := _gene_factors(new, genes)) is not None:
        counts /= gene_factors(factors, statistics["log_factor"][is_present])
    factors = tmm_factors(counts, whole[is_present]) / step["constants"]["mean_factor"]
    factors *= whole.sum() / whole[is_present].sum()  # for the reads of any missing genes
    values = to_log_cpm(counts, counts.sum(axis=1) * factors, step["params"]["offset"])
    return values + np.log2(step["constants"]["factor"])


@takes(PseudobulkOptions)
def pseudobulk(adata: AnnData, options: PseudobulkOptions) -> AnnData:
    """A new AnnData with one row for each sample, or for each cell type in each sample.

    It keeps the columns of `obs` that are constant within every row, and adds ``obs["n_cells"]``. Sparse and backed
    data are read once. It also merges the technical replicates of bulk data. Counts in ``layers["counts"]`` are taken
    before `X`, and a mean leaves missing intensities out.

    Parameters
    ----------
    adata
        Cells, or runs, by genes.
    {parameters}

    Examples
    --------
    >>> import numpy as np
    >>> runs = AnnData(np.array([[1, 20], [3, 40], [5, 60]]), {"mouse": ["a", "a", "b"]})
    >>> pseudobulk(runs, "mouse", func="sum").to_df().T.to_dict("list")
    {'a': [4.0, 60.0], 'b': [5.0, 60.0]}
    """
    require_anndata(adata)
    columns = [*options.sample] if options.by is None else [*options.sample, options.by]
    layer = options.layer if options.func == "mean" else layer_to_pool(adata, options.layer)
    if layer is None and not has_x(adata):
        raise ValueError("The data have no X to pool.")
    return Pools.of(adata, columns, layer, options.func).as_anndata(columns)
