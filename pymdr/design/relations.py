"""How the columns of a sample table depend on each other."""

from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import betaincc

from pymdr.core.libraries import LIBRARY_SIZE, varies_widely
from pymdr.design.permanova import orthonormal
from pymdr.design.roles import are_mere_codes, names_samples, names_traits
from pymdr.design.terms import Term, crossed
from pymdr.design.variables import Variable, read_variable
from pymdr.scoring.uncertainty import LEVEL

_STRONG = 0.45  # of the squared strength, beyond what chance gives
_COMPLETE = 1 - 1e-9
_FEWEST_SHARED = 4  # samples
_FEWEST_BLOCKS = 4
_MOST_COMPARED = 5000  # samples

FEWEST_CELLS = 200
CELLS_IN_A_SAMPLE = 20  # the median, from which rows are no technical replicates


class Link(StrEnum):
    COPY = "copy"  # another name for the other column
    COARSER = "coarser"  # each class of the other column lies within one of its classes
    CROSSING = "crossing"  # the combinations of the other columns
    CONFOUNDED = "confounded"


@dataclass(frozen=True)
class Relation:
    link: Link
    column: str
    others: tuple[str, ...]
    strength: float = 1.0  # Cramér's V, the correlation ratio or the absolute correlation


def is_numbered(variable: Variable) -> bool:
    return are_mere_codes(variable.name, variable.levels)


def determines(finer: Variable, coarser: Variable) -> bool:
    """Whether the samples of each class of `finer` share one value of `coarser`."""
    known = finer.is_known & coarser.is_known
    if not finer.has_classes or known.sum() < _FEWEST_SHARED or not np.ptp(coarser.codes[known]):
        return False
    return bool(crossed(finer.codes[known], coarser.codes[known]).max() == crossed(finer.codes[known]).max())


def lies_inside(batch: Variable, column: Variable) -> bool:
    """Whether each class of a biological column has batches of its own, and some class more than one."""
    is_finer = batch.is_batch and not column.is_batch and column.has_classes and batch.n_levels > column.n_levels
    return is_finer and determines(batch, column)


def pairs_with(block: Variable, factor: Variable) -> bool:
    """Whether nearly every class of `block` has exactly one sample of each class of `factor`, as patients have."""
    if not (block.has_classes and factor.has_classes) or block.n_levels < max(_FEWEST_BLOCKS, factor.n_levels + 1):
        return False
    n_samples = int((block.is_known & factor.is_known).sum())
    is_once = Term.of(block, factor).cells.max() + 1 == len(block.codes)
    return bool(is_once and n_samples > 0.85 * block.n_levels * factor.n_levels)


def find_relations(variables: list[Variable], sources: set[str], labels: str) -> list[Relation]:
    """Of two columns that say the same, the labels or else the earlier one is the original."""
    ordered = sorted(variables, key=lambda variable: variable.name != labels)
    relations, redundant = [], set[str]()
    for first, second in combinations(ordered, 2):
        if first.origin == second.origin or not redundant.isdisjoint((first.name, second.name)):
            continue
        if _is_copy(first, second, sources):
            relations.append(Relation(Link.COPY, second.name, (first.name,)))
            redundant.add(second.name)
    originals = [variable for variable in ordered if variable.name not in redundant]
    for variable in originals:
        if parents := _parents(variable, originals) if variable.name not in sources else ():
            relations.append(Relation(Link.CROSSING, variable.name, parents))
            redundant.add(variable.name)
    pairs = [
        pair
        for pair in combinations(originals, 2)
        if redundant.isdisjoint(variable.name for variable in pair)
        and pair[0].origin != pair[1].origin
        and all(map(could_confound, pair))
    ]
    found = [_relation(first, second, sources, LEVEL / len(pairs)) for first, second in pairs]
    return relations + sorted(filter(None, found), key=lambda relation: -relation.strength)


def could_confound(variable: Variable) -> bool:
    """A column in which only single samples differ cannot.

    Of a library's measures only the depth can, which is the laboratory's doing. The others follow from its biology.
    """
    if variable.has_classes:
        return bool(np.sum(variable.sizes > 1) > 1)
    is_depth = variable.name == LIBRARY_SIZE
    return not variable.is_technical or (is_depth and varies_widely(variable.name, variable.values.to_numpy()))


def _is_nuisance(variable: Variable) -> bool:
    return variable.has_classes and (variable.is_batch or names_traits(variable.name))


def _is_copy(first: Variable, second: Variable, sources: set[str]) -> bool:
    if first.is_technical or second.n_levels < 2 or not np.array_equal(first.is_known, second.is_known):
        return False
    if not (first.has_classes or second.has_classes):
        known = first.is_known
        return bool(np.corrcoef(first.values[known], second.values[known])[0, 1] ** 2 >= _COMPLETE)
    if not (determines(first, second) and determines(second, first)):
        return False
    are_alike = _is_nuisance(first) == _is_nuisance(second) and (first.name in sources) == (second.name in sources)
    return are_alike or (first.values.astype(str).equals(second.values.astype(str)) and not is_numbered(first))


def _parents(variable: Variable, variables: list[Variable]) -> tuple[str, ...]:
    """The fewest columns whose combinations are this one's classes."""
    if not variable.has_classes or variable.is_batch:
        return ()
    coarser = [other for other in variables if other.has_classes and other.n_levels < variable.n_levels]
    coarser = [other for other in coarser if determines(variable, other)][:8]
    for parents in (*combinations(coarser, 2), *combinations(coarser, 3)):
        if crossed(*(parent.codes[variable.is_known] for parent in parents)).max() + 1 == variable.n_levels:
            return tuple(parent.name for parent in parents)
    return ()


def information_lost(variable: Variable, other: Variable) -> float:
    """The share of what the samples say of `variable` that goes when `other` is allowed for.

    That is the mean R² of its contrasts on the other column; 1 / (1 − R²) is the factor by which their variance rises.
    """
    rows = np.flatnonzero(variable.is_known & other.is_known)[:_MOST_COMPARED]
    contrasts = orthonormal(variable.columns(rows))
    return float(np.square(contrasts.T @ orthonormal(other.columns(rows))).sum() / max(contrasts.shape[1], 1))


def _relation(first: Variable, second: Variable, sources: set[str], level: float) -> Relation | None:
    for finer, coarser in ((first, second), (second, first)):
        if determines(finer, coarser):
            if finer.name not in sources and _is_nuisance(finer) != _is_nuisance(coarser):
                return Relation(Link.CONFOUNDED, first.name, (second.name,))
            return Relation(Link.COARSER, coarser.name, (finer.name,))
    strength = None if sources & {first.name, second.name} else _strength_if_strong(first, second, level)
    return None if strength is None else Relation(Link.CONFOUNDED, first.name, (second.name,), strength)


def _strength_if_strong(first: Variable, second: Variable, level: float) -> float | None:
    rows = np.flatnonzero(first.is_known & second.is_known)
    if len(rows) < _FEWEST_SHARED:
        return None
    if len(rows) > _MOST_COMPARED:
        rows = np.random.default_rng(0).choice(rows, _MOST_COMPARED, replace=False)
    overlap = orthonormal(first.columns(rows)).T @ orthonormal(second.columns(rows))
    smaller, larger = sorted(overlap.shape)
    residual_df = len(rows) - 1 - larger
    if smaller == 0 or residual_df == 0:
        return None
    # The mean squared canonical correlation. By chance it follows about a beta distribution (Pillai 1955).
    squared = min(float(np.square(overlap).sum()) / smaller, 1.0)
    expected = larger / (len(rows) - 1)
    p_value = betaincc(smaller * larger / 2, smaller * residual_df / 2, squared)
    return float(np.sqrt(squared)) if (squared - expected) / (1 - expected) >= _STRONG and p_value < level else None


def sample_column(columns: pd.DataFrame) -> str | None:
    """By its name, such as "sample_id". A donor is not enough, since one may have given several samples."""
    named = [
        read_variable(values, str(name), as_classes=True)
        for name, values in columns.items()
        if names_samples(str(name))
    ]
    named = [
        column
        for column in named
        if column.n_levels > 1 and np.median(np.bincount(column.codes[column.is_known])) >= CELLS_IN_A_SAMPLE
    ]
    return next(
        (column.name for column in named if all(column is other or determines(column, other) for other in named)), None
    )
