"""All checks of a set of samples against its sample table."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from pymdr.core import Array
from pymdr.errors import OptionError
from pymdr.exploration import flags
from pymdr.exploration.columns import GENES_DETECTED, LIBRARY_SIZE, Column, read_columns
from pymdr.exploration.confounding import confounded_pairs
from pymdr.exploration.drivers import find_drivers, label_effect
from pymdr.exploration.effects import Effect, Tester, axis_shares
from pymdr.exploration.flags import Finding
from pymdr.exploration.independence import find_independence
from pymdr.exploration.mislabels import find_mislabelled
from pymdr.exploration.space import SampleSpace

N_AXES = 10
_MOST_IN_MAP = 150  # samples in the map of distances
_MOST_SEARCHED = 5  # columns, for swapped samples
_MOST_CLASSES = 30


@dataclass(frozen=True, eq=False)
class SampleTable:
    """What is known of the samples besides their values."""

    names: list[str]
    annotation: pd.DataFrame
    labels: str | None = None  # a column of `annotation`
    groups: Array | None = None  # each sample's, if the user gave them
    library_sizes: Array | None = None  # if the values were counts
    genes_detected: Array | None = None
    seen: tuple[str, ...] = ()  # columns that a batch correction was told to keep, so that no test of them is fair


@dataclass(frozen=True, eq=False)
class SampleChecks:
    names: list[str]
    columns: pd.DataFrame  # the columns that were tested, as categories or numbers
    left_out: dict[str, str]  # the other columns, and why
    effects: list[Effect]  # of each column alone, strongest first
    drivers: list[Effect]  # each after those before it
    label_effect: Effect | None  # after the other columns that matter
    axes: pd.DataFrame  # R² of columns by principal components
    confounded: pd.DataFrame
    findings: list[Finding]
    searched: list[str]  # the columns whose classes were searched for swapped samples
    has_depths: bool  # the values were counts, so shallow libraries were looked for
    repeats: list[list[int]]  # sets of rows that were found to be repeats, and counted once in the tests
    scores: Array  # on the first principal components
    variance_ratio: Array
    map_rows: Array  # the samples in the map of distances
    map_distances: Array


def check_samples(space: SampleSpace, table: SampleTable, seed: int) -> SampleChecks:
    columns, left_out = _columns(table)
    labels = next((column for column in columns if column.name == table.labels), None)
    if table.labels is not None and labels is None:
        raise OptionError("labels", f"cannot be tested: the column {table.labels!r} is {left_out[table.labels]}.")
    independence = find_independence(space, columns, table.groups)
    tester = Tester(space, independence, seed, table.seen)
    alone = {column.name: tester.alone(column) for column in columns}
    causes = [column for column in columns if column.could_be_a_cause]
    drivers = find_drivers(tester, causes, alone)
    effects = sorted(alone.values(), key=lambda effect: -np.nan_to_num(effect.adjusted_share, nan=-np.inf))
    by_name = {column.name: column for column in columns}

    searched = _searched_for_swaps(columns, labels, [by_name[driver.column] for driver in drivers])
    findings = [] if table.library_sizes is None else flags.find_shallow(table.library_sizes)
    shallow = {finding.row for finding in findings}
    outliers = flags.find_outliers(space, searched[0] if len(searched) == 1 else None)
    findings += [finding for finding in outliers if finding.row not in shallow]  # its depth is the reason
    is_usable = ~np.isin(np.arange(space.n_samples), [finding.row for finding in findings])
    for column in searched:
        findings += find_mislabelled(space, column, [other for other in columns if other is not column], is_usable)
    findings += flags.find_duplicates(independence, columns, table.names)

    scores, map_rows = space.scores[:, :N_AXES], _map_rows(space.n_samples, findings, seed)
    return SampleChecks(
        names=table.names,
        columns=pd.DataFrame({column.name: column.values for column in columns}, pd.RangeIndex(space.n_samples)),
        left_out=left_out,
        effects=effects,
        drivers=drivers,
        label_effect=None if labels is None else label_effect(tester, labels, causes),
        axes=axis_shares([by_name[effect.column] for effect in effects], scores),
        confounded=confounded_pairs(causes),
        findings=findings,
        searched=[column.name for column in searched],
        has_depths=table.library_sizes is not None,
        repeats=[] if independence.is_given else [list(found.rows) for found in independence.sets],
        scores=scores,
        variance_ratio=space.variance_ratio[: 2 * N_AXES],
        map_rows=map_rows,
        map_distances=squareform(pdist(space.scores[map_rows])),
    )


def _columns(table: SampleTable) -> tuple[list[Column], dict[str, str]]:
    columns, left_out = read_columns(table.annotation)
    for name, values in ((LIBRARY_SIZE, table.library_sizes), (GENES_DETECTED, table.genes_detected)):
        if values is not None and np.ptp(values) > 0 and name not in table.annotation:
            columns.append(Column(name, pd.Series(values, dtype=float), is_technical=True))
    return columns, left_out


def _searched_for_swaps(columns: list[Column], labels: Column | None, drivers: list[Column]) -> list[Column]:
    """The labels; else the first driver that has classes. If none has, a swap may be what hides one, so try several."""

    def has_classes(column: Column) -> bool:
        return column.is_categorical and column.n_levels <= _MOST_CLASSES

    if labels is not None and has_classes(labels):
        return [labels]
    with_classes = [column for column in drivers if has_classes(column)]
    if with_classes:
        return with_classes[:1]
    return sorted(filter(has_classes, columns), key=lambda column: column.n_levels)[:_MOST_SEARCHED]


def _map_rows(n_samples: int, findings: list[Finding], seed: int) -> Array:
    """All samples if they fit; else some of the flagged ones, filled up at random."""
    flagged = [finding.row for finding in findings[: _MOST_IN_MAP // 5]]
    ranked = pd.unique(np.concatenate([flagged, np.random.default_rng(seed).permutation(n_samples)]).astype(int))
    return np.sort(ranked[:_MOST_IN_MAP])
