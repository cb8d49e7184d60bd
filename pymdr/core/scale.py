"""Recognising the scale of expression values: counts, unlogged intensities, logarithms or centred values."""

import warnings
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np

from pymdr._support.wording import spelling
from pymdr.core import Array
from pymdr.core.samples import Samples
from pymdr.errors import RawValuesWarning


class Scale(StrEnum):
    """What a matrix holds. Each value is how a sentence names it."""

    COUNTS = "counts"
    INTENSITIES = "raw intensities"  # also TPM, FPKM and normalised counts
    CYTOMETRY = "raw cytometry"
    LOGARITHMS = "a log scale"
    CENTRED = "centred values or log ratios"
    OTHER = "values on no usual scale"  # such as methylation fractions, genotypes and coordinates
    EMBEDDING = "an embedding"
    DISTANCES = "distances between the samples"

    @property
    def is_unlogged(self) -> bool:
        return self in (Scale.COUNTS, Scale.INTENSITIES, Scale.CYTOMETRY)

    @property
    def is_logged(self) -> bool:
        return self in (Scale.LOGARITHMS, Scale.CENTRED)

    @property
    def has_genes(self) -> bool:
        return self not in (Scale.EMBEDDING, Scale.DISTANCES)


_VALUES_LOOKED_AT = 2**18
_FEWEST_SAMPLES = 16
_MASS_COFACTOR, _FLOW_COFACTOR = 5.0, 150.0  # the usual ones (Bendall et al. 2011)
_FLOW_NOISE = 10  # a mass cytometer's negative values are within a few units of 0, and a flow cytometer's are not
FEWEST_GENES = 10  # fewer columns are coordinates or scores rather than a profile of expression
_MOST_GENES = 100_000
_LARGEST_LOGARITHM = 45  # the last cycle of a qPCR; log2 of a mass spectrometer's intensities stays below 40
_ENOUGH_GENES = 100  # to tell a log scale by its shape alone
_MOST_MARKERS = 100  # of a cytometer
_FEWEST_EVENTS = 500  # cells in a cytometry file
_POISSON_LIKE = 20  # variance over mean: 1 + dispersion x reads for counts, and hundreds for a spectrometer's values
_FAR_ABOVE_ZERO = 50  # log2(x + 1) would put a zero more than five doublings below the lowest of the others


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
class ValueSummary:
    """What some evenly spread samples show of a matrix. Missing values count as zeros, which say nothing of scale."""

    block: Array
    low: float
    high: float
    n_samples: int = 0  # of the whole matrix

    @classmethod
    def of(cls, samples: Samples) -> "ValueSummary":
        if samples.n_samples == 0:
            return cls(np.zeros((1, 1)), np.nan, np.nan)
        rows = spread_evenly(samples.n_samples, max(_VALUES_LOOKED_AT // samples.n_genes, _FEWEST_SAMPLES))
        genes = spread_evenly(samples.n_genes, _MOST_GENES) if samples.n_genes > _MOST_GENES else None
        block = samples.part(rows, genes, "euclidean").dense()
        is_finite = np.isfinite(block)
        values = block[is_finite]
        block[~is_finite] = 0
        return cls(block, values.min(), values.max(), samples.n_samples) if len(values) else cls(block, np.nan, np.nan)

    @property
    def range(self) -> str:
        """For a reader."""
        if np.isnan(self.low):
            return "with no value"
        low, high = (float(format(value, ".2g")) for value in (self.low, self.high))
        return f"from about {low:g} to {high:g}"

    def __str__(self) -> str:
        return f"{self.scale}, {self.range}"

    @cached_property
    def scale(self) -> Scale:
        """The best guess from the values alone."""
        if not len(self._nonzero):
            return Scale.OTHER
        if self.are_whole_counts:
            return Scale.COUNTS
        if self._are_cytometry():
            return Scale.CYTOMETRY
        if self._are_estimated_counts():
            return Scale.COUNTS
        if self._has_long_tail or self._are_normalized_cells():
            return Scale.INTENSITIES
        if self.low < 0 and abs(self._nonzero.mean()) < 0.5 * self._nonzero.std():
            return Scale.CENTRED
        has_their_range = 2 < max(self.high, -self.low) <= _LARGEST_LOGARITHM
        return Scale.LOGARITHMS if has_their_range and self.block.shape[1] >= FEWEST_GENES else Scale.OTHER

    @property
    def is_unlogged(self) -> bool:
        return self.scale.is_unlogged

    @cached_property
    def are_whole_counts(self) -> bool:
        if not (self.low >= 0 and self.high > 2 and self._whole_share == 1):  # 0, 1 and 2 are genotypes or calls
            return False
        if self._has_long_tail:
            # Rounded intensities may pile up at the floor that they were given.
            is_floored = self.low >= 10 and np.mean(self._nonzero == self.low) > 0.05
            return not is_floored and self._have_the_mark_of_reads()
        # A count's variance is at least its mean. Rounded logarithms vary less.
        return len(self.block) < 3 or self.block.var(axis=0, ddof=1).sum() > 0.4 * self.block.mean(axis=0).sum()

    def _have_the_mark_of_reads(self) -> bool:
        """Values of one digit or, where weak genes were filtered out, some that scatter little more than Poisson's."""
        if np.quantile(self._nonzero, 0.01) < 10:
            return True
        if self._nonzero.min() >= 1000 or len(self.block) < 3:
            return bool(self._nonzero.min() < 1000)
        totals = self.block.sum(axis=1, keepdims=True)
        at_one_depth = self.block * totals.mean() / np.maximum(totals, 1)
        detected = at_one_depth[:, at_one_depth.any(axis=0)]
        return bool(np.quantile(detected.var(axis=0, ddof=1) / detected.mean(axis=0), 0.1) < _POISSON_LIKE)

    @property
    def zeros_are_missing(self) -> bool:
        """Whether zeros lie far below all other values, as where a mass spectrometer found no peak."""
        return bool(self.low >= 0 and len(self._nonzero) and np.quantile(self._nonzero, 0.01) > _FAR_ABOVE_ZERO)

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

    @property
    def cofactor(self) -> float:
        """Of the arcsinh, for cytometry."""
        return _FLOW_COFACTOR if self.noise_level >= _FLOW_NOISE else _MASS_COFACTOR

    def unlogged(self, base: float) -> Array:
        """The block before log(x + 1) was taken, if it was."""
        return np.expm1(np.minimum(self.block, _LARGEST_LOGARITHM) * np.log(base))

    @property
    def is_plainly_logged(self) -> bool:
        """Stricter than `scale`, since a small table of TPM or of normalised counts has the range of logarithms."""
        if self.is_unlogged or not 1 < self.high <= _LARGEST_LOGARITHM or self._whole_share == 1:
            return False
        for base in (2, np.e, 10):
            before = self.unlogged(base)
            small = before[(before != 0) & (before < 1000)]  # any large number is whole within rounding
            if (len(small) >= 20 and are_whole(small)) or common_total(before):
                return True
        if self.scale == Scale.OTHER or self.block.shape[1] < _ENOUGH_GENES or len(self.block) < 3:
            return False
        if self.scale == Scale.CENTRED:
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
        if self.low != 0 or not self._has_long_tail or np.quantile(self._nonzero, 0.01) > _FAR_ABOVE_ZERO:
            return False
        return bool(self._whole_share > 0.2 or np.median(self.block.sum(axis=1)) > 2e6)

    def _are_cytometry(self) -> bool:
        """Many cells by a few markers. A marker that a cell lacks scatters around zero; the others reach far."""
        if self.n_samples < _FEWEST_EVENTS or self.block.shape[1] > _MOST_MARKERS or not self.high > _LARGEST_LOGARITHM:
            return False
        bottom, median, top = np.quantile(self.block, [0.01, 0.5, 0.99])
        is_skewed = top - median > 5 * (median - bottom)
        return bool(is_skewed and np.mean(self.block <= 0) > 0.05 and common_total(self.block) is None)

    def _are_normalized_cells(self) -> bool:
        return self.low == 0 and self.high > 2 and common_total(self.block) is not None and self.are_mostly_zeros


def warn_if_raw(samples: Samples, scale: Scale) -> None:
    """Reducers never preprocess, so they say where that spoils the picture."""
    if scale.is_unlogged and samples.n_genes >= FEWEST_GENES:
        message = (
            f"The values look like {scale} and are embedded as they are, so a few abundant genes decide the picture. "
            f"Put them on a log scale first, with {spelling().function('pp.prepare')}."
        )
        warnings.warn(message, RawValuesWarning, stacklevel=4)
