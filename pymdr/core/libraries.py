"""What each sample's counts say of its library, and log counts per million with library sizes by TMM."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pymdr._support.memory import require_memory
from pymdr.core import Array
from pymdr.core.samples import Samples

N_CELLS = "cells"  # of a sample that was pooled from them
LIBRARY_SIZE = "library size"
GENES_DETECTED = "genes detected"
TOP_SHARE = "share of top genes"
TMM_FACTOR = "TMM factor"
MITOCHONDRIAL_SHARE = "mitochondrial share"
RIBOSOMAL_SHARE = "ribosomal share"
SPIKE_IN_SHARE = "spike-in share"
MISSING_SHARE = "share missing"
CORRECTED_SIZE = "corrected library size"  # by TMM
SHARES = (TOP_SHARE, MITOCHONDRIAL_SHARE, RIBOSOMAL_SHARE, SPIKE_IN_SHARE, MISSING_SHARE)
MEASURES = (N_CELLS, LIBRARY_SIZE, GENES_DETECTED, TMM_FACTOR, *SHARES)

N_TOP_GENES = 20
_WIDE_FACTOR = {LIBRARY_SIZE: 2, GENES_DETECTED: 1.25}
_WIDE_SHARES = 0.05

READS = 10  # fewer are mostly noise: this sets both the filter and the offset
_TRIM_RATIOS = 0.3
_TRIM_ABUNDANCES = 0.05
_SHALLOWEST = 1 / 100  # of the median library; no shallower one raises the offset further
_FAILED = 1 / 500  # of the median library; no offset would save such a sample, so it has no say

Libraries = dict[str, Array]  # by the names above, with a value for each sample


def measure_libraries(samples: Samples, gene_kinds: Mapping[str, Array]) -> Libraries:
    """`gene_kinds` flags, by the name of its share, each kind of gene that the data have."""
    weights = np.column_stack([np.ones(samples.n_genes), *gene_kinds.values()])
    has_top_genes = not samples.is_sparse and samples.n_genes > 25 * N_TOP_GENES
    parts = []
    for _, block in samples.sparse_row_blocks() if samples.is_sparse else samples.row_blocks():
        np.nan_to_num(block if isinstance(block, np.ndarray) else block.data, copy=False)
        columns = [(block > 0).sum(axis=1), block @ weights]
        if has_top_genes:
            block.partition(-N_TOP_GENES, axis=1)
            columns.append(block[:, -N_TOP_GENES:].sum(axis=1))
        parts.append(np.column_stack(columns))
    detected, reads, *sums = np.vstack(parts).T
    shares = zip([*gene_kinds, TOP_SHARE], sums, strict=False)
    return {
        LIBRARY_SIZE: reads,
        GENES_DETECTED: detected,
        **{name: part / np.maximum(reads, 1) for name, part in shares},
    }


def varies_widely(name: str, values: Array) -> bool:
    """Any change in many genes moves every measure a little, so only one that varies widely can be a cause."""
    low, high = np.quantile(values, [0.05, 0.95])
    return bool(high >= _WIDE_FACTOR.get(name, 1.5) * low and high - low > _WIDE_SHARES)


@dataclass(frozen=True)
class CpmModel:
    """All that is needed to put further samples on the same scale."""

    reference: Array  # the counts of the sample that the others are compared with
    mean_factor: float  # the geometric mean of the factors, which is divided out
    offset: float  # in counts per million


def library_sizes(samples: Samples) -> Array:
    """Each sample's total, after checking that the values can be counts."""
    totals = np.zeros(samples.n_samples)
    for rows, block in samples.sparse_row_blocks() if samples.is_sparse else samples.row_blocks():
        totals[rows] = block.sum(axis=1)
        require_no_negatives(block.min())
    samples.check_sums(totals)
    if not totals.any():
        raise ValueError("No sample has any counts.")
    return totals


def require_no_negatives(lowest: float) -> None:
    if lowest < 0:
        raise ValueError("Library sizes need counts, but there are negative values. Are the data on a log scale?")


def failed_libraries(totals: Array) -> Array:
    return totals < _FAILED * np.median(totals[totals > 0])


def expressed_genes(samples: Samples, totals: Array) -> Array:
    """Whether each gene reaches, in two samples, the share that ten reads have in the median library."""
    usable = ~failed_libraries(totals)
    needed = np.where(usable, READS * (totals / np.median(totals[usable])), np.inf)
    reached = np.zeros(samples.n_genes, dtype=int)
    for rows, block in samples.row_blocks():
        reached += np.count_nonzero(block >= needed[rows, None], axis=0)
    return reached >= min(2, usable.sum())


def gather(samples: Samples, genes: Array) -> Array:
    """These genes as a fresh array, without a second copy on the way."""
    require_memory(samples.n_samples * len(genes), "Holding the log counts per million", "Use fewer samples.")
    counts = np.empty((samples.n_samples, len(genes)))
    for rows, block in samples.row_blocks():
        np.take(block, genes, axis=1, out=counts[rows], mode="clip")  # "raise" would write through a buffer
    return counts


def _inside(values: Array, trim: float) -> Array:
    """Whether each value is left after trimming this share from both ends. Tied values share their mean rank."""
    ordered = np.sort(values)
    cut = int(len(values) * trim)
    low, high = ordered[cut], ordered[-1 - cut]

    def mean_rank(value: float) -> float:
        return float(np.searchsorted(ordered, value, "left") + np.searchsorted(ordered, value, "right") - 1) / 2

    above = values >= low if mean_rank(low) >= cut else values > low
    below = values <= high if mean_rank(high) <= len(values) - 1 - cut else values < high
    return above & below


def _factor(counts: Array, reference: Array) -> float:
    total, reference_total = counts.sum(), reference.sum()
    shared = np.flatnonzero((counts > 0) & (reference > 0))
    if not len(shared):
        return 1.0
    counts, reference = counts[shared], reference[shared]
    # M and A rise with the ratio and the product, so the trimming needs no logarithms.
    kept = np.flatnonzero(_inside(counts / reference, _TRIM_RATIOS) & _inside(counts * reference, _TRIM_ABUNDANCES))
    counts, reference = counts[kept], reference[kept]
    log_ratios = np.log(counts / reference * (reference_total / total))
    variances = 1 / counts - 1 / total + 1 / reference - 1 / reference_total  # of M, by the delta method
    if not len(kept) or variances.min() <= 0:
        return 1.0
    return float(np.exp(np.average(log_ratios, weights=1 / variances)))


def tmm_factors(counts: Array, reference: Array) -> Array:
    """By how much each library's total understates or overstates its depth, against the reference's."""
    return np.array([_factor(row, reference) for row in counts])


def fit_cpm(counts: Array) -> tuple[CpmModel, Array]:
    """The model of these filtered counts, and their library sizes as TMM corrects them."""
    totals = counts.sum(axis=1)
    usable = np.flatnonzero(~failed_libraries(totals))
    # The reference is the sample whose upper quartile is the most typical.
    quartiles = np.array([np.quantile(counts[row], 0.75) for row in usable]) / totals[usable]
    typical = np.argmin(np.abs(quartiles - quartiles.mean())) if np.median(quartiles) > 0 else totals[usable].argmax()
    reference = counts[usable[typical]].copy()
    factors = tmm_factors(counts, reference)
    mean_factor = float(np.exp(np.log(factors[usable]).mean()))
    sizes = totals * factors / mean_factor
    return CpmModel(reference, mean_factor, offset_for(sizes[usable])), sizes


def offset_for(sizes: Array) -> float:
    """The counts per million of ten reads in the smallest of these libraries."""
    return float(READS * 1e6 / max(sizes.min(), _SHALLOWEST * np.median(sizes)))


def gene_factors(factors: Array, log_means: Array) -> Array:
    """What to divide counts by, from each gene's length or normalisation factor in each sample.

    Only what is particular to both is left: the gene's mean logarithm and the sample's depth are taken out.
    """
    logs = np.log(np.where(factors > 0, factors, np.nan)) - log_means
    return np.exp(np.nan_to_num(logs - np.nanmedian(logs, axis=1, keepdims=True)))


def to_log_cpm(values: Array, sizes: Array, offset: float) -> Array:
    """Turn counts into log2(CPM / offset + 1), in place. An empty library gets zeros."""
    values *= (1e6 / offset / np.where(sizes > 0, sizes, np.inf))[:, None]
    values += 1
    return np.log2(values, out=values)
