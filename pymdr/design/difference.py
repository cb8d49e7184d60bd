"""Do the classes differ at all, or the genes follow a measurement? One permutation test, without a picture.

PERMANOVA sees a difference that is spread over many genes. Three more statistics see what it misses, and all four
are judged on the same assignments of the labels, so the whole is exact (Westfall and Young's least p-value).
"""

from collections.abc import Iterable

import numpy as np

from pymdr.core import Array
from pymdr.design.permanova import Assignments, p_values

WEIGHTS = {"variance": 0.4, "axis": 0.2, "gene": 0.2, "neighbours": 0.2}
FEW = 1 / 200  # with a least p-value above this, dividing the 5% would leave too little to each statistic
_N_AXES = 15
_N_NEIGHBOURS = 10
_CLEAR_SHARE = 0.03  # of the variance, beyond chance: noise, too, can put all samples on their side, by a hair


def find_difference(
    assignments: Assignments, residuals: Array, gene_blocks: Iterable[Array], residual_df: int, has_other_terms: bool
) -> tuple[float, str]:
    """The p-value, and the statistic that spoke most clearly.

    `residuals` are the units' scores without the other terms, and `gene_blocks` the same of their genes.
    """
    statistics = {"variance": assignments.mean_squares(residuals)}
    if assignments.least_p <= FEW:
        gram = residuals @ residuals.T
        statistics["axis"] = _best_column(assignments, _leading_axes(gram, residual_df))
        if by_block := [_best_column(assignments, block) for block in gene_blocks]:
            statistics["gene"] = np.max(by_block, axis=0)
        if not has_other_terms:  # neighbours in what other terms leave are partly made by taking those out
            statistics["neighbours"] = assignments.traces(_neighbour_weights(_sq_distances(gram)))
    weighted = np.array([p_values(values) / WEIGHTS[name] for name, values in statistics.items()])
    return float(p_values(-weighted.min(axis=0))[0]), list(statistics)[weighted[:, 0].argmin()]


def are_apart(assignments: Assignments, residuals: Array, codes: Array) -> bool:
    """Whether every unit is nearer, on average, to its own class than to any other."""
    squares = assignments.mean_squares(residuals) * assignments.ranks[0]
    is_clear = squares[0] - squares.mean() > _CLEAR_SHARE * np.square(residuals).sum()
    return bool(is_clear) and _nearer_to_own_class(_sq_distances(residuals @ residuals.T), codes)


def _sq_distances(gram: Array) -> Array:
    return gram.diagonal()[:, None] + gram.diagonal() - 2 * gram


def _nearer_to_own_class(sq_distances: Array, codes: Array) -> bool:
    is_member = codes[:, None] == np.unique(codes)
    means = sq_distances @ is_member / np.maximum(is_member.sum(axis=0) - is_member, 1)
    return bool((means[is_member] < means.min(axis=1, where=~is_member, initial=np.inf)).all())


def _leading_axes(gram: Array, residual_df: int) -> Array:
    values, vectors = np.linalg.eigh(gram)
    # With all n − 1 axes every assignment would be explained in full.
    count = min(_N_AXES, residual_df // 2 + 1)
    return vectors[:, -count:] * (values[-count:] > 1e-10 * values[-1])


def _best_column(assignments: Assignments, columns: Array) -> Array:
    """Under each assignment, the largest R² of any column."""
    centred = columns - columns.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    varies = lengths > 1e-12 * np.linalg.norm(columns, axis=0)
    return assignments.most_explained(centred / np.where(varies, lengths, np.inf))


def _neighbour_weights(sq_distances: Array) -> Array:
    """1/r for each unit's r-th nearest neighbour. They follow a boundary of any shape."""
    others = np.where(np.eye(len(sq_distances), dtype=bool), np.inf, sq_distances)
    nearest = np.argsort(others, axis=1, kind="stable")[:, : min(_N_NEIGHBOURS, len(others) - 1)]
    weights = np.zeros_like(sq_distances)
    np.put_along_axis(weights, nearest, 1 / np.arange(1, nearest.shape[1] + 1), axis=1)
    return weights
