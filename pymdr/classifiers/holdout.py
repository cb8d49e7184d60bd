"""The paper's way to choose a classifier's parameters: on a third of the training set."""

import numpy as np

from pymdr.core import Array
from pymdr.scoring.svm import class_weights


def hold_out_third(codes: Array, rng: np.random.Generator, groups: Array | None = None) -> Array:
    """Flag a third of each class, in whole groups, leaving every class a group to fit on."""
    groups = np.arange(len(codes)) if groups is None else groups
    held = np.zeros(len(codes), dtype=bool)
    for code in np.unique(codes):
        for group in rng.permutation(np.unique(groups[codes == code])):
            trial = held | (groups == group)
            if held[codes == code].mean() < 0.3 and len(np.unique(codes[~trial])) == len(np.unique(codes)):
                held = trial
    return held


def sample_weights(codes: Array, balanced: bool) -> Array:
    """Ones or, if `balanced`, weights of mean 1 under which every class counts the same."""
    if not balanced or len(codes) == 0:
        return np.ones(len(codes))
    class_of = np.unique(codes, return_inverse=True)[1]
    return class_weights(class_of)[class_of]
