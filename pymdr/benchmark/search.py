"""Step 2: choosing parameters and dimension by the leave-one-out balanced accuracy of a fixed Gaussian SVM."""

from typing import NamedTuple

import numpy as np

from pymdr.benchmark.candidates import Candidate
from pymdr.benchmark.options import AUTO, Dim
from pymdr.benchmark.settings import AUTO_DIMS, Settings
from pymdr.core import Array
from pymdr.scoring.svm import gaussian_kernel, leave_out_predictions, make_folds

_DECIMALS = 6  # weighted errors that agree this far are a tie


class Choice(NamedTuple):
    """Ordered as the protocol prefers: fewest errors, then the lowest dimension, then the lowest parameter."""

    n_errors: float  # weighted, where the classes are
    n_components: int
    candidate: int


def choose(
    candidates: list[Candidate], rows: Array, codes: Array, groups: Array, settings: Settings
) -> dict[Dim, Choice]:
    """The best candidate for each fixed dimension and for "auto", judged on the samples `rows` alone."""
    folds = make_folds(codes[rows], groups[rows], settings.is_balanced)
    axes = [np.ascontiguousarray(candidate.embedding[rows].T) for candidate in candidates]
    kernel = np.empty((len(rows),) * 2)
    best: dict[Dim, Choice] = {}
    fixed_dims = settings.fixed_dims
    for dim in settings.searched_dims:
        contests: list[Dim] = [dim] if dim in fixed_dims else []
        contests += [AUTO] if AUTO in settings.dims and dim in AUTO_DIMS else []
        for index, coordinates in enumerate(axes):
            # In this order only strictly fewer errors win, so a count can stop as soon as it cannot.
            to_beat = max(best[contest].n_errors if contest in best else len(rows) + 1 for contest in contests)
            if to_beat == 0:
                break
            if len(coordinates) < dim:
                continue
            gaussian_kernel(coordinates[:dim], kernel)
            predictions = leave_out_predictions(kernel, folds, max_errors=to_beat - 10**-_DECIMALS)
            choice = Choice(round(float(folds.weights @ (predictions != folds.codes)), _DECIMALS), dim, index)
            for contest in contests:
                best[contest] = min(best.get(contest, choice), choice)
    return best
