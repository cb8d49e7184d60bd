"""Recognising the scale of expression values: counts, unlogged intensities, logarithms or centred values."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pymdr.core import Array
from pymdr.core.samples import Samples

COUNTS = "counts"
INTENSITIES = "raw intensities"  # also TPM, FPKM and normalised counts
LOGARITHMS = "a log scale"
CENTRED = "centred values or log ratios"
OTHER = "values on no usual scale"  # such as methylation fractions, genotypes and coordinates
UNLOGGED = (COUNTS, INTENSITIES)

_VALUES_LOOKED_AT = 2**18
_FEWEST_SAMPLES = 16
FEWEST_GENES = 10  # fewer columns are coordinates or scores rather than a profile of expression
_MOST_GENES = 100_000
_LARGEST_LOGARITHM = 45  # the last cycle of a qPCR; log2 of a mass spectrometer's intensities stays below 40
_ENOUGH_GENES = 100  # to tell a log scale by its shape alone


def spread_evenly(length: int, count: int) -> Array:
    """At most `count` positions from the first to the last."""
    return np.unique(np.linspace(0, length - 1, min(count, length)).astype(int))


def common_total(values: Array) -> float | None:
    """The sum that all rows share, empty ones aside, as after scaling to one library size."""
    totals = values.sum(axis=1)
    totals = totals[totals != 0]
    is_shared = len(totals) > 1 and np.ptp(totals) < 1e-4 * totals.min()
    return float(np.median(totals)) if is_shared else None


def are_whole(values: Array) -> bool:
    """Whether these are whole numbers, to the precision that a logarithm in float32 keeps."""
    return bool(np.allclose(values, np.round(values), rtol=1e-5, atol=1e-5))


@dataclass(frozen=True)
class Scale:
    """What some evenly spread samples show of a matrix. Missing values count as zeros, which say nothing of scale."""

    block: Array
    low: float
    high: float

    @classmethod
    def of(cls, samples: Samples) -> "Scale":
        if samples.n_samples == 0:
            return cls(np.zeros((1, 1)), np.nan, np.nan)
        rows = spread_evenly(samples.n_samples, max(_VALUES_LOOKED_AT // samples.n_genes, _FEWEST_SAMPLES))
        genes = spread_evenly(samples.n_genes, _MOST_GENES) if samples.n_genes > _MOST_GENES else None
        block = samples.part(rows, genes, "euclidean").dense()
        is_finite = np.isfinite(block)
        values = block[is_finite]
        block[~is_finite] = 0
        return cls(block, values.min(), values.max()) if len(values) else cls(block, np.nan, np.nan)

    def __str__(self) -> str:
        if np.isnan(self.low):
            return "no values"
        low, high = (float(format(value, ".2g")) for value in (self.low, self.high))
        return f"{self.kind}, from about {low:g} to {high:g}"

    @cached_property
    def kind(self) -> str:
        if not len(self._nonzero):
            return OTHER
        if self.are_whole_counts or self._are_estimated_counts():
            return COUNTS
        if self._has_long_tail or self._are_normalized_cells():
            return INTENSITIES
        if self.low < 0 and abs(self._nonzero.mean()) < 0.5 * self._nonzero.std():
            return CENTRED
        has_their_range = 2 < max(self.high, -self.low) <= _LARGEST_LOGARITHM
        return LOGARITHMS if has_their_range and self.block.shape[1] >= FEWEST_GENES else OTHER

    @property
    def is_unlogged(self) -> bool:
        return self.kind in UNLOGGED

    @cached_property
    def are_whole_counts(self) -> bool:
        if not (self.low >= 0 and self.high > 2 and self._whole_share == 1):  # 0, 1 and 2 are genotypes or calls
            return False
        if self._has_long_tail:
            # Rounded intensities begin far above one read, or pile up at the floor that they were given.
            is_floored = self.low >= 10 and np.mean(self._nonzero == self.low) > 0.05
            return not is_floored and self._nonzero.min() < 1000
        # A count's variance is at least its mean. Rounded logarithms vary less.
        return len(self.block) < 3 or self.block.var(axis=0, ddof=1).sum() > 0.4 * self.block.mean(axis=0).sum()

    @property
    def are_mostly_zeros(self) -> bool:
        """As in single cells. Bulk tables are often half zeros too, but only in genes that are hardly expressed."""
        means = self.block.mean(axis=0)
        detected = means[means > 0]
        if np.mean(self.block == 0) <= 0.5 or not len(detected):
            return False
        abundant = self.block[:, means >= np.quantile(detected, 0.75)]
        return bool(np.median(np.mean(abundant == 0, axis=1)) > 0.1 or detected.mean() < 3)

    @property
    def noise_level(self) -> float:
        """The size of a typical negative intensity, which is pure noise: to one digit, and at least 1."""
        negative = self._nonzero[self._nonzero < 0]
        return max(float(format(-np.median(negative), ".1g")), 1.0) if len(negative) else 1.0

    def unlogged(self, base: float) -> Array:
        """The block before log(x + 1) was taken, if it was."""
        return np.expm1(np.minimum(self.block, _LARGEST_LOGARITHM) * np.log(base))

    @property
    def is_plainly_logged(self) -> bool:
        """Stricter than `kind`, since a small table of TPM or of normalised counts has the range of logarithms."""
        if self.is_unlogged or not 1 < self.high <= _LARGEST_LOGARITHM or self._whole_share == 1:
            return False
        for base in (2, np.e, 10):
            before = self.unlogged(base)
            small = before[(before != 0) & (before < 1000)]  # any large number is whole within rounding
            if (len(small) >= 20 and are_whole(small)) or common_total(before):
                return True
        if self.kind == OTHER or self.block.shape[1] < _ENOUGH_GENES or len(self.block) < 3:
            return False
        if self.kind == CENTRED:
            return True
        # On a log scale, genes differ in level, yet the highest are neither far above the rest nor very variable.
        means, deviations = self.block.mean(axis=0), self.block.std(axis=0, ddof=1)
        highest = means >= np.quantile(means, 0.9)
        return bool(
            means.std() > np.median(deviations)
            and np.quantile(self._nonzero, 0.99) < 5 * self._nonzero.mean()
            and np.median(deviations[highest]) < 0.15 * np.median(means[highest])
        )

    @cached_property
    def _nonzero(self) -> Array:
        return self.block[self.block != 0]

    @cached_property
    def _whole_share(self) -> float:
        return float(np.mean(self._nonzero == np.round(self._nonzero))) if len(self._nonzero) else 1.0

    @cached_property
    def _has_long_tail(self) -> bool:
        """Too large for logarithms, mostly positive, and reaching much further above the median than below."""
        if not self.high > _LARGEST_LOGARITHM:
            return False
        bottom, lower, median, upper, top = np.quantile(self._nonzero, [0.01, 0.4, 0.5, 0.9, 0.99])
        may_be_percentages = self.high <= min(100, 3 * upper)
        is_offset = bottom > 0.5 * top  # a logarithm would change next to nothing
        return bool(lower > 0 and top - median > 2 * (median - bottom) and not may_be_percentages and not is_offset)

    def _are_estimated_counts(self) -> bool:
        """Salmon, kallisto and RSEM share out only ambiguous reads, and their sums exceed the million of TPM."""
        if self.low != 0 or not self._has_long_tail or np.quantile(self._nonzero, 0.01) > 100:
            return False
        return bool(self._whole_share > 0.2 or np.median(self.block.sum(axis=1)) > 2e6)

    def _are_normalized_cells(self) -> bool:
        return self.low == 0 and self.high > 2 and common_total(self.block) is not None and self.are_mostly_zeros


def describe_scale(samples: Samples) -> str:
    """The kind and range of the values."""
    return str(Scale.of(samples))
