"""Filling the gaps of proteomics and metabolomics data, on a log scale and without labels."""

import numpy as np

from pymdr.core import Array
from pymdr.core.geometry import Geometry
from pymdr.core.samples import Samples

_FEWEST_FOR_GROUPS, _MOST_FOR_GROUPS = 6, 2000  # samples
MOST_MISSING = 0.5  # of a feature's values; with more, a filling would be most of what it says
_DETECTION_LIMIT = 0.01  # as a quantile of all measured values
_ONE_SIDED_1_PERCENT = 2.33  # in standard deviations


def follows_low_abundance(values: Array) -> bool:
    """Whether weak features have more gaps than strong ones, by Spearman's test. NaN marks a gap."""
    is_missing = np.isnan(values)
    seen = ~is_missing.all(axis=0)
    levels, gaps = np.nanmean(values[:, seen], axis=0), is_missing[:, seen].mean(axis=0)
    if len(levels) < 3 or not np.ptp(gaps) or not np.ptp(levels):
        return False
    correlation = np.corrcoef(_ranks(levels), _ranks(gaps))[0, 1]
    return bool(correlation * np.sqrt(len(levels) - 1) < -_ONE_SIDED_1_PERCENT)


def _ranks(values: Array) -> Array:
    """Ties get their mean rank. scipy.stats would add half a second to every start."""
    ordered = np.sort(values)
    return (np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")) / 2


def low_fillings(values: Array) -> Array:
    """For each feature, a value between its own lowest and the limit of detection.

    The more often a feature is missing, the nearer to the limit. So one that is off in a whole group keeps a large
    fold change, while a lone gap in an abundant feature does not make its sample an outlier.
    """
    lowest = np.nanmin(values, axis=0)
    limit = np.minimum(np.nanquantile(values, _DETECTION_LIMIT), lowest)
    return lowest - (lowest - limit) * np.minimum(np.isnan(values).mean(axis=0) / MOST_MISSING, 1)


def worth_keeping(values: Array, gaps_are_low: bool) -> Array:
    """The features that most samples have.

    Where gaps mean low values, also those that are on in groups of alike samples.

    No label says what a group is: most samples that have such a feature share it with their two nearest.
    """
    is_present = ~np.isnan(values)
    is_common = (~is_present).mean(axis=0) <= MOST_MISSING
    if not gaps_are_low or not is_common.any() or not _FEWEST_FOR_GROUPS <= len(values) <= _MOST_FOR_GROUPS:
        return is_common
    centred = np.nan_to_num(values[:, is_common] - np.nanmean(values[:, is_common], axis=0))
    first, second = Geometry(Samples(centred)).nearest(2).T
    is_shared = is_present & is_present[first] & is_present[second]
    return is_common | (2 * is_shared.sum(axis=0) > is_present.sum(axis=0))
