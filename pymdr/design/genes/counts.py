"""Counts for a linear model: which genes have enough reads, their logarithms, and how precise each of those is."""

from dataclasses import dataclass

import numpy as np

from pymdr.core import Array
from pymdr.core.libraries import READS, fit_cpm

_LEAST_TOTAL = 15  # reads of a gene
_SMALL_CLASS, _SHARE_OF_MORE = 10, 0.7  # of the samples beyond ten, this share must have the reads
_SPAN = 0.5  # of the genes, for each point of the trend
_N_BINS = 200
_N_REFITS = 3


def has_enough_reads(counts: Array, design: Array) -> Array:
    """Ten reads of the median library, in as many samples as the smallest class has (Chen et al. 2016)."""
    n_needed = 1 / np.square(np.linalg.qr(design)[0]).sum(axis=1).max()
    if n_needed > _SMALL_CLASS:
        n_needed = _SMALL_CLASS + _SHARE_OF_MORE * (n_needed - _SMALL_CLASS)
    totals = counts.sum(axis=1)
    needed = np.where(totals > 0, READS * totals / max(np.median(totals), 1), np.inf)
    n_reached = np.count_nonzero(counts >= needed[:, None], axis=0)
    return (n_reached >= n_needed - 1e-9) & (counts.sum(axis=0) >= _LEAST_TOTAL)


@dataclass(frozen=True, eq=False)
class LogCounts:
    logs: Array  # log2 counts per million; NaN for a library without reads
    offsets: Array  # add these to get log2 counts again

    @classmethod
    def of(cls, counts: Array, lengths: Array | None) -> "LogCounts":
        """Library sizes are corrected by TMM. A gene that is longer in one sample gets more reads there."""
        stretch = 1.0 if lengths is None else lengths / np.exp(np.log(lengths).mean(axis=0))
        sizes = fit_cpm(counts if lengths is None else counts / stretch)[1][:, None]
        offsets = np.log2((sizes + 1) * stretch / 1e6)
        logs = np.log2(counts + 0.5) - offsets
        logs[sizes[:, 0] == 0] = np.nan
        return cls(logs, offsets)

    def weights(self, design: Array) -> Array:
        """The precision that a gene of each fitted count usually has (Law et al. 2014)."""
        rows = np.flatnonzero(np.isfinite(self.logs[:, 0]))
        logs, offsets = (self.logs, self.offsets) if len(rows) == len(design) else (self.logs[rows], self.offsets[rows])
        basis, sizes, _ = np.linalg.svd(design[rows], full_matrices=False)
        basis = basis[:, sizes > 1e-10 * sizes[0]]
        fitted = basis @ (basis.T @ logs)
        residuals = logs - fitted
        variances = np.einsum("ng,ng->g", residuals, residuals) / max(len(rows) - basis.shape[1], 1)
        places, trend = smooth_trend(logs.mean(axis=0) + offsets.mean(axis=0), variances**0.25)
        precision = np.maximum(trend, 0.1 * np.median(trend) or 1) ** -4
        # The places are evenly spaced, so each count finds its own by arithmetic.
        steps = (fitted + offsets - places[0]) * ((len(places) - 1) / (places[-1] - places[0] or 1))
        weights = np.zeros(self.logs.shape)
        weights[rows] = precision[np.clip(steps + 0.5, 0, len(places) - 1).astype(np.intp)]
        return weights


def smooth_trend(x: Array, y: Array) -> tuple[Array, Array]:
    """Robust local lines (Cleveland 1979), fitted to the means of narrow bins. Gives evenly spaced points of it."""
    n_bins = min(_N_BINS, len(x))
    bins = np.empty(len(x), dtype=np.intp)
    bins[np.argsort(x)] = np.arange(len(x)) * n_bins // len(x)
    centres = np.bincount(bins, x) / np.bincount(bins)
    places = np.concatenate([[x.min()], centres, [x.max()]])
    offsets = centres - places[:, None]
    reach = np.quantile(np.abs(offsets), _SPAN if n_bins > 10 else 1, axis=1, keepdims=True) + 1e-9
    kernel, trust = np.maximum(1 - np.abs(offsets / reach) ** 3, 1e-3) ** 3, np.ones(len(x))
    for _ in range(1 + _N_REFITS):
        total, sum_x, sum_y, sum_xx, sum_xy = (
            kernel @ np.bincount(bins, trust * part) for part in (1, x, y, x * x, x * y)
        )
        mean_x, mean_y = sum_x / total, sum_y / total
        slopes = (sum_xy / total - mean_x * mean_y) / (sum_xx / total - np.square(mean_x) + 1e-9)
        trend = mean_y + slopes * (places - mean_x)
        misses = np.abs(y - np.interp(x, places, trend))
        trust = np.square(np.maximum(1 - np.square(misses / (6 * np.median(misses) + 1e-12)), 1e-6))
    even = np.linspace(places[0], places[-1], 20 * _N_BINS)
    return even, np.interp(even, places, trend)
