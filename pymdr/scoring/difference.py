"""Do the classes differ at all, or the genes follow a measurement? One permutation test, without a picture.

PERMANOVA sees a difference that is spread over many genes. Three more statistics see what it misses, and all four
are judged on the same assignments of the labels, so the whole is exact (Westfall and Young's least p-value).
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from pymdr.core import Array
from pymdr.core.eigen import double_centre
from pymdr.core.samples import BLOCK_SIZE, Samples
from pymdr.scoring.permanova import Assignments, assign, in_mixed_group, indicators, p_values, permanova

WEIGHTS = {"variance": 0.4, "axis": 0.2, "gene": 0.2, "neighbours": 0.2}
_FEW = 1 / 200  # with a least p-value above this, dividing the 5% would leave too little to each statistic
_ACCURACY_WEIGHT = 0.1
_N_AXES = 15
_N_NEIGHBOURS = 10
_CLEAR_SHARE = 0.03  # of the variance, beyond chance: noise, too, can put all samples on their side, by a hair


@dataclass(frozen=True)
class Difference:
    """The permutation test of the classes.

    Attributes
    ----------
    share, adjusted_share
        Of all variance that the classes explain; the second is about 0 by chance.
    p_value
        Of all statistics together.
    least_p
        The smallest p-value that these class sizes and groups allow.
    seen_in
        The statistic that spoke most clearly: "variance", "axis", "gene" or "neighbours".
    apart
        Whether every sample is nearer, on average, to its own class than to any other.
    """

    share: float
    adjusted_share: float
    p_value: float
    least_p: float
    seen_in: str
    apart: bool

    @property
    def combines_statistics(self) -> bool:
        """If not, the share of variance decides alone."""
        return self.least_p <= _FEW

    def with_accuracies(self, p_accuracy: float) -> float:
        """The p-value of this test and that of the test accuracies together (weighted Bonferroni)."""
        if not self.combines_statistics:
            return self.p_value
        return min(self.p_value / (1 - _ACCURACY_WEIGHT), p_accuracy / _ACCURACY_WEIGHT, 1.0)


def class_difference(samples: Samples, sq_distances: Array, codes: Array, groups: Array, seed: int) -> Difference:
    """Test the samples that have a class, which is a code of 0 or more."""
    rows = np.flatnonzero(codes >= 0)
    return _test(samples, sq_distances, rows, codes[rows], None, groups[rows], seed)


def value_trend(samples: Samples, sq_distances: Array, values: Array, groups: Array, seed: int) -> Difference:
    """Test the samples whose value is not NaN. The share is that of a straight line; neighbours follow any curve."""
    rows = np.flatnonzero(~np.isnan(values))
    levels = np.unique(values[rows], return_inverse=True)[1]
    return _test(samples, sq_distances, rows, levels, values[rows], groups[rows], seed)


def _test(
    samples: Samples, sq_distances: Array, rows: Array, codes: Array, values: Array | None, groups: Array, seed: int
) -> Difference:
    gram = -0.5 * double_centre(sq_distances[np.ix_(rows, rows)])
    design = indicators(codes) if values is None else values[:, None]
    assignments = assign(design, groups, np.random.default_rng(seed))
    if gram.trace() <= 0:
        return Difference(0.0, 0.0, 1.0, assignments.least_p, "variance", False)
    whole = permanova(gram, assignments)

    # Where each patient has several classes, what sets the patients apart would only hide the difference.
    centring = _centring_of_mixed_groups(codes, groups)
    within = centring @ (centring @ gram).T
    sq_within = within.diagonal()[:, None] + within.diagonal() - 2 * within
    traces = assignments.traces(gram)
    is_clear = traces[0] - traces.mean() > _CLEAR_SHARE * within.trace()
    is_apart = values is None and bool(is_clear) and _nearer_to_own_class(sq_within, codes)

    p_value, seen_in = whole.p_value, "variance"
    if whole.least_p <= _FEW:
        width = max(BLOCK_SIZE // assignments.bases[:, 0].size, 256)
        gene_blocks = (centring @ block for _, block in samples.part(rows).column_blocks(width))
        statistics = {
            "variance": traces,
            "axis": _best_column(assignments, _leading_axes(within)),
            "gene": np.max([_best_column(assignments, block) for block in gene_blocks], axis=0),
            "neighbours": assignments.traces(_neighbour_weights(sq_within, groups)),
        }
        weighted = np.array([p_values(statistics[name]) / weight for name, weight in WEIGHTS.items()])
        p_value, seen_in = float(p_values(-weighted.min(axis=0))[0]), list(WEIGHTS)[weighted[:, 0].argmin()]
    return Difference(whole.share, whole.adjusted_share, p_value, whole.least_p, seen_in, is_apart)


def _centring_of_mixed_groups(codes: Array, groups: Array) -> sparse.csr_array:
    """The matrix that subtracts the group's mean from the samples of a group with several classes."""
    together = (groups[:, None] == groups) & in_mixed_group(codes, groups)
    return sparse.csr_array(np.eye(len(codes)) - together / np.maximum(together.sum(axis=0), 1))


def _nearer_to_own_class(sq_distances: Array, codes: Array) -> bool:
    is_member = codes[:, None] == np.unique(codes)
    means = sq_distances @ is_member / (is_member.sum(axis=0) - is_member)
    return bool((means[is_member] < means.min(axis=1, where=~is_member, initial=np.inf)).all())


def _leading_axes(gram: Array) -> Array:
    values, vectors = np.linalg.eigh(gram)
    # With all n − 1 axes every assignment would be explained in full.
    count = min(_N_AXES, len(gram) // 2)
    return vectors[:, -count:] * (values[-count:] > 1e-10 * values[-1])


def _best_column(assignments: Assignments, columns: Array) -> Array:
    """Under each assignment, the largest R² of any column."""
    centred = columns - columns.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    varies = lengths > 1e-12 * np.linalg.norm(columns, axis=0)
    return assignments.most_explained(centred / np.where(varies, lengths, np.inf))


def _neighbour_weights(sq_distances: Array, groups: Array) -> Array:
    """1/r for each sample's r-th nearest neighbour outside its own group. They follow a boundary of any shape."""
    same_group = groups[:, None] == groups
    nearest = np.argsort(np.where(same_group, np.inf, sq_distances), axis=1, kind="stable")[:, :_N_NEIGHBOURS]
    weights = np.zeros_like(sq_distances)
    np.put_along_axis(weights, nearest, 1 / np.arange(1, nearest.shape[1] + 1), axis=1)
    return np.where(same_group, 0.0, weights)
