"""Pairs of columns that the design cannot tell apart."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import betaincc

from pymdr.exploration.columns import Column

COMPLETE = 1 - 1e-9
_STRONG = 0.45  # of the squared strength, beyond what chance gives
_BY_CHANCE = 0.01
_FEWEST_SHARED = 4  # samples
_MOST_COMPARED = 5000  # samples


def determines(finer: Column, coarser: Column) -> bool:
    """Whether every level of `finer` lies inside one level of `coarser`."""
    if not (finer.is_categorical and coarser.is_categorical):
        return False
    rows = np.intersect1d(finer.rows, coarser.rows)
    n_pairs = len(np.unique(finer.codes[rows] * coarser.n_levels + coarser.codes[rows]))
    return n_pairs == len(np.unique(finer.codes[rows]))


def confounded_pairs(columns: list[Column]) -> pd.DataFrame:
    """`strength` is Cramér's V, the correlation ratio or the absolute correlation: 1 if one column fixes the other."""
    pairs = []
    for first, second in combinations(columns, 2):
        strength = None if first.is_technical and second.is_technical else _strength_if_confounded(first, second)
        if strength is not None:
            pairs.append((first.name, second.name, strength))
    table = pd.DataFrame(pairs, columns=["first", "second", "strength"])
    table = table.astype({"first": str, "second": str, "strength": float})
    return table.sort_values("strength", ascending=False, kind="stable", ignore_index=True)


def _strength_if_confounded(first: Column, second: Column) -> float | None:
    rows = np.intersect1d(first.rows, second.rows)
    if len(rows) < _FEWEST_SHARED:
        return None
    if len(rows) > _MOST_COMPARED:
        rows = np.random.default_rng(0).choice(rows, _MOST_COMPARED, replace=False)
    overlap = first.basis(rows).T @ second.basis(rows)
    smaller, larger = sorted(overlap.shape)
    left_over = len(rows) - 1 - larger
    if smaller == 0 or left_over == 0:
        return None
    # The mean squared canonical correlation. By chance it follows about a beta distribution (Pillai 1955).
    squared = min(float(np.square(overlap).sum()) / smaller, 1.0)
    if squared >= COMPLETE:
        return 1.0
    expected = larger / (len(rows) - 1)
    p_value = betaincc(smaller * larger / 2, smaller * left_over / 2, squared)
    is_strong = (squared - expected) / (1 - expected) >= _STRONG and p_value < _BY_CHANCE
    return float(np.sqrt(squared)) if is_strong else None
