"""Samples that need a second look: outliers, duplicates and shallow libraries. Every sample is checked."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from pymdr.core import Array
from pymdr.exploration.columns import Column
from pymdr.exploration.independence import Independence
from pymdr.exploration.space import SampleSpace

OUTLIER, DUPLICATE, MISLABELLED, SHALLOW = "outlier", "duplicate", "mislabelled", "shallow"
ROBUST_Z = 3.5
MAD_TO_SD = 1.4826

_FALSE_OUTLIERS = 0.005  # data sets with one, if log distances were normal
_LEAST_SPREAD = 0.05  # of log distances: in many dimensions they barely vary, and 10% further out is no outlier
_SHALLOW = 0.25  # of the median library
_FAILED = 0.02  # of the median library: shallow however much the others vary
_TECHNICAL_REPLICATE = 0.6  # distance to its partner, over that to the next sample


@dataclass(frozen=True)
class Finding:
    row: int
    kind: str
    size: float  # outlier: times the usual distance; duplicate: closeness; shallow: share of the median; else margin
    other: str = (
        ""  # duplicate: the first sample of its set, or for that one the second; mislabelled: the class it fits
    )
    column: str = ""  # mislabelled: in which


def robust_spread(deviations: Array) -> float:
    return float(MAD_TO_SD * np.median(np.abs(deviations)))


def find_outliers(space: SampleSpace, classes: Column | None) -> list[Finding]:
    """Samples far from their nearest neighbours, beside all others and beside the others of their class."""
    n = space.n_samples
    count = int(np.clip(n // 3 - 1, 1, 5))  # the replicates of a small experiment have only each other
    sq = space.neighbors(count + 1)[1]
    typical = np.median(sq[:, -1])
    is_copy = sq[:, :1] <= 0.01 * typical  # a copy is no company
    sq = np.where(is_copy, sq[:, 1:], sq[:, :-1]) + (space.remainders + np.median(space.remainders))[:, None]
    logs = np.log(np.maximum(np.sqrt(sq).mean(axis=1), 1e-3 * np.sqrt(typical) + np.finfo(float).tiny))
    excess = logs - np.median(logs)
    within = excess.copy()
    if classes is not None:  # tumours vary more than their controls, and are no outliers for that
        for code in np.flatnonzero(np.bincount(classes.codes[classes.rows]) >= 3):
            within[classes.codes == code] -= max(np.median(excess[classes.codes == code]), 0)
    spread = max(robust_spread(excess), _LEAST_SPREAD, _chance_spread(space))
    bound = max(ROBUST_Z, -ndtri(_FALSE_OUTLIERS / n)) * spread
    rows = np.flatnonzero(within > bound)
    return [Finding(int(row), OUTLIER, float(np.exp(excess[row]))) for row in rows[np.argsort(-excess[rows])]]


def _chance_spread(space: SampleSpace) -> float:
    """How far the log distances of normal noise reach with this few genes, whose tail the median cannot show."""
    return 0.9 / np.sqrt(space.samples.n_genes)


def find_shallow(library_sizes: Array) -> list[Finding]:
    shares = library_sizes / np.median(library_sizes[library_sizes > 0])
    logs = np.log(np.maximum(shares, 1e-9))
    is_shallow = (shares < _FAILED) | ((shares < _SHALLOW) & (logs < -ROBUST_Z * robust_spread(logs)))
    rows = np.flatnonzero(is_shallow)
    return [Finding(int(row), SHALLOW, float(shares[row])) for row in rows[np.argsort(shares[rows])]]


def find_duplicates(independence: Independence, columns: list[Column], names: list[str]) -> list[Finding]:
    """Copies; and close replicates too, where they are the exception and the sample table does not expect them."""
    n_repeated = sum(len(found.rows) for found in independence.sets if not found.is_copy)
    patient_like = [column.codes for column in columns if column.is_categorical and column.n_levels >= len(names) / 4]
    if independence.is_given:
        patient_like.append(independence.groups)
    findings = []
    for found in independence.sets:
        rows = list(found.rows)
        is_expected = n_repeated > len(names) / 2 or any(np.ptp(codes[rows]) == 0 for codes in patient_like)
        if found.is_copy or (found.closeness <= _TECHNICAL_REPLICATE and not is_expected):
            partners = [rows[1], *[rows[0]] * (len(rows) - 1)]
            findings += [
                Finding(row, DUPLICATE, found.closeness, names[partner])
                for row, partner in zip(rows, partners, strict=True)
            ]
    return findings
