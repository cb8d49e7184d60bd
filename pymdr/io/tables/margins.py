"""Moving what is no measurement out of a matrix: columns that are no samples, and rows that are no genes.

Values alone cannot tell a failed sample from a column of lengths. So a column is set aside only if its name and
place speak against it too. Any other stays a sample, and is named.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.wording import spelling
from pymdr.core import Array
from pymdr.io.messages import some, the_option, warn_and_record
from pymdr.io.sample_tables import SampleSheet
from pymdr.io.tables.column_names import (
    could_name_a_sample,
    describes_samples,
    in_a_scheme,
    in_a_series,
    named_as_annotation,
    shape,
    words,
)
from pymdr.store.history import add_reading_notes
from pymdr.store.inputs import repeated_names_allowed

# HTSeq's (also without underscores, and as R rewrites them), STAR's, featureCounts', samtools' and HUMAnN's.
_COUNTERS_ROW = re.compile(
    r"X?__\w+|(X?_+|N_)?(no_?feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique|multimapping|unmapped)|"
    r"X?_(empty|lowaqual|notaligned|ambiguous_readpair_position)|unassigned(_\w+)?|ungrouped|unintegrated|\*",
    re.IGNORECASE,
)
_TOTALS = re.compile(r"(grand )?(totals?|sum|mean|median|average|sd|std|stdev):?", re.IGNORECASE)
_ALSO_GENES = ("sd", "std")

_FEWEST_GENES = 10
_VALUES_TO_JUDGE = 200_000
_EDGE = 3  # columns
_AGREEING = 0.6  # the samples' usual rank correlation must reach this for a low one to mean anything


def _with_columns(table: pd.DataFrame, names: Sequence[str], rows: Array) -> pd.DataFrame:
    table = table.copy()
    for name, row in zip(names, rows, strict=True):
        while name in table:
            name += "_"
        is_whole = (np.abs(row) < 2**53).all() and (row == row.round()).all()
        table[name] = row.astype(np.int64) if is_whole else row
    return table


def _rebuilt(adata: AnnData, X: Array, obs: pd.DataFrame, var: pd.DataFrame) -> AnnData:
    if X.size == 0:
        raise ValueError("Nothing is left of its table once summaries and annotation are set aside.")
    with repeated_names_allowed():
        return AnnData(X, obs, var, uns=adata.uns)


def columns_to_var(adata: AnnData, places: Sequence[int]) -> AnnData:
    if not places:
        return adata
    kept = np.delete(np.arange(adata.n_obs), places)
    var = _with_columns(adata.var, adata.obs_names[list(places)], adata.X[list(places)])
    return _rebuilt(adata, adata.X[kept], adata.obs.iloc[kept], var)


def genes_to_obs(adata: AnnData, places: Sequence[int]) -> AnnData:
    if not places:
        return adata
    kept = np.delete(np.arange(adata.n_vars), places)
    is_run = len(kept) > 0 and kept[-1] - kept[0] + 1 == len(kept)  # as it nearly always is; a slice needs no copy
    X = adata.X[:, kept[0] : kept[-1] + 1] if is_run else adata.X[:, kept]
    obs = _with_columns(adata.obs, adata.var_names[list(places)], adata.X[:, list(places)].T)
    return _rebuilt(adata, X, obs, adata.var.iloc[kept])


def without_named_annotation(adata: AnnData, table: SampleSheet | None, at_edges: bool) -> AnnData:
    """Without the supposed samples whose names describe the genes, such as a row of detection limits."""
    names = adata.obs_names.tolist()
    annotates = np.array(named_as_annotation(names)) & (True if table is None else ~table.names(names))
    if at_edges:
        for _, classes in adata.obs.select_dtypes("category").items():  # a row that shares the samples' classes is one
            annotates &= ~classes.isin(classes[~annotates].dropna()).to_numpy()
        annotates = np.minimum.accumulate(annotates) | np.minimum.accumulate(annotates[::-1])[::-1]
    if not 0 < annotates.sum() < len(names):
        return adata
    add_reading_notes(adata, f"Set aside as gene annotation: {some(adata.obs_names[annotates], 12)}.")
    return columns_to_var(adata, np.flatnonzero(annotates).tolist())


def without_odd_columns(adata: AnnData, table: SampleSheet | None) -> AnnData:
    names = adata.obs_names.tolist()
    judgement = judge_columns(adata.X, names, np.zeros(len(names), bool) if table is None else table.names(names))

    def listed(columns: list[OddColumn]) -> str:
        reasons = dict.fromkeys(column.reason for column in columns)
        return "; ".join(
            f"{some(names[c.place] for c in columns if c.reason == reason)} ({reason})" for reason in reasons
        )

    adata = columns_to_var(adata, [column.place for column in judgement.set_aside])
    if judgement.set_aside:
        add_reading_notes(
            adata,
            f"Set aside as gene annotation, for their values: {listed(judgement.set_aside)}. "
            f"Choose otherwise with {the_option('columns')}.",
        )
    if judgement.unusual:
        add_reading_notes(adata, f"Kept as samples, though their values are unusual: {listed(judgement.unusual)}.")
    if judgement.doubtful:
        warn_and_record(
            adata,
            f"Kept as samples, but they may be none: {listed(judgement.doubtful)}. "
            f"Name those that are none with {the_option('annotations')}.",
        )
    return adata


def _holds_classes(line: Array, others: Array) -> bool:
    """A few small codes, each used more than once, beside measurements that are no whole numbers."""
    codes, uses = np.unique(line, return_counts=True)
    measured = others[np.isfinite(others) & (others != 0)]
    are_codes = (
        2 <= len(codes) <= len(line) / 3 and uses.min() >= 2 and np.isin(codes, np.arange(-1, len(codes) + 1)).all()
    )
    return bool(are_codes and measured.size >= 100 and np.mean(measured == measured.round()) < 0.02)


def _rows_at_the_edges(adata: AnnData) -> list[int]:
    """Classes above or below the genes, and totals below them."""
    names, X = adata.var_names, adata.X
    first, last = 0, len(names) - 1
    while first < last and describes_samples(names[first]):
        first += 1
    while first < last and (describes_samples(names[last]) or _TOTALS.fullmatch(names[last])):
        last -= 1
    found = [*range(first), *range(last + 1, len(names))]
    for place in [place for place in found if _TOTALS.fullmatch(names[place])]:
        if summary_of(X[:, place], X[:, first : last + 1].T):
            continue
        if names[place].lower() not in _ALSO_GENES:
            raise ValueError(
                f"{names[place]!r} looks like a summary of the other rows, but is none. Remove or rename it."
            )
        found.remove(place)
    unnumbered = [place for place in {first, last} if not any(map(str.isdecimal, names[place]))]
    return found + [
        place for place in unnumbered if _holds_classes(X[:, place], X[:, first + 1 : min(last, first + 200)])
    ]


def without_summary_rows(adata: AnnData, only_counters: bool = False) -> AnnData:
    """Counters' summary rows become sample annotation; so do rows of classes and totals, unless `only_counters`."""
    places = {place for place, name in enumerate(adata.var_names) if _COUNTERS_ROW.fullmatch(name)}
    found = sorted(places if only_counters else places.union(_rows_at_the_edges(adata)))
    if not found:
        return adata
    add_reading_notes(
        adata, f"Set aside as sample annotation, since they are no genes: {some(adata.var_names[found])}."
    )
    return genes_to_obs(adata, found)


class Oddity(Enum):
    OTHER_KIND = "no sample could have these values"
    OTHER_SCALE = "a sample would hardly have these values"
    UNLIKE = "a sample from elsewhere could have these values"
    FAILED = "a failed or shallow sample has such values"


@dataclass(frozen=True)
class OddColumn:
    place: int
    reason: str
    evidence: Oddity


@dataclass(frozen=True)
class OddColumns:
    set_aside: list[OddColumn]
    doubtful: list[OddColumn]  # kept, but perhaps no samples
    unusual: list[OddColumn]  # kept, and surely samples


def _agreement(values: Array, is_reference: Array) -> Array:
    """Each row's rank correlation with the sum of the other reference rows."""
    ranks = pd.DataFrame(values).rank(axis=1)
    centred = np.nan_to_num(ranks.sub(ranks.mean(axis=1), axis=0).to_numpy())
    others = centred[is_reference].sum(axis=0) - centred * is_reference[:, None]
    lengths = np.linalg.norm(centred, axis=1) * np.linalg.norm(others, axis=1)
    return (centred * others).sum(axis=1) / np.maximum(lengths, 1e-300)


def _find_odd(X: Array, is_reference: Array) -> list[OddColumn]:
    step = max(X.shape[1] // max(_VALUES_TO_JUDGE // len(X), 200), 1)
    values = np.where(np.abs(X[:, ::step]) < 1e150, X[:, ::step], np.nan)
    filled = np.nan_to_num(values)
    empty = (filled == 0).mean(axis=1)
    is_whole = (filled == filled.round()).all(axis=1)
    is_signed = (filled < 0).mean(axis=1) > 0.1
    is_share = ((filled >= 0) & (filled <= 1)).all(axis=1) & ~is_whole & (empty < 0.5)
    size = np.quantile(np.abs(filled), 0.75, axis=1)
    agreement = _agreement(values, is_reference)

    def usual(measure: Array) -> float:
        return float(np.median(measure[is_reference].astype(float)))

    is_unrelated = agreement < 0.5 * max(usual(agreement), _AGREEING)
    disagrees = is_unrelated & (usual(agreement) > _AGREEING)
    is_rescaled = (size > 2 * size[is_reference].max()) | (size < 0.5 * usual(size))
    are_large, are_positive = usual(size) > 1.5, usual(filled.min(axis=1)) >= 0
    is_huge = (size > 100 * usual(size)) & (usual(size) > 0)
    # The first that holds describes a column.
    signs = [
        (is_share & is_unrelated & are_large, "all between 0 and 1, like p-values", Oddity.OTHER_KIND),
        (is_signed & disagrees & are_positive, "partly negative, like fold changes", Oddity.OTHER_KIND),
        ((empty > 0.9) & (usual(empty) < 0.7), "nearly all zero or missing", Oddity.FAILED),
        (is_whole & (empty < 0.05) & (usual(is_whole) == 0), "whole numbers, unlike the others", Oddity.OTHER_SCALE),
        (~is_whole & (usual(is_whole) == 1), "fractions, where the others are whole", Oddity.OTHER_SCALE),
        (disagrees & (empty >= 0.05), "unrelated to the others, with gaps", Oddity.FAILED),
        (disagrees & is_rescaled, "unrelated to the others, on another scale", Oddity.OTHER_SCALE),
        (is_unrelated & is_huge, "far larger than the others", Oddity.OTHER_SCALE),
        (disagrees, "unrelated to the others", Oddity.UNLIKE),
        ((1 - agreement > 0.25 + 3 * (1 - usual(agreement))), "only loosely related to the others", Oddity.UNLIKE),
    ]  # fmt: skip
    found: dict[int, OddColumn] = {}
    for holds, reason, evidence in signs:
        for place in np.flatnonzero(holds).tolist():
            found.setdefault(place, OddColumn(place, reason, evidence))
    return sorted(found.values(), key=lambda column: column.place)


def _find_derived(X: Array, names: Sequence[str], loners: list[int]) -> list[OddColumn]:
    """Those of the loners that summarise the other columns, or a group that they are named after."""
    some_genes, found = X[:, :: max(X.shape[1] // 200, 1)], []
    are_few = len(loners) < min(len(X) / 2, 20)
    at_the_edges = [place for place in loners if not _EDGE <= place < len(X) - _EDGE]
    for place in loners if are_few else at_the_edges:
        others = [other for other in range(len(X)) if other != place and not (are_few and other in loners)]
        group = [other for other in others if names[other].startswith(names[place])]
        for members, whose in ((others, "the others"), (group, "its group")):
            if len(members) > 1 and (name := summary_of(some_genes[place], some_genes[members])):
                found.append(OddColumn(place, f"the {name} of {whose}", Oddity.OTHER_KIND))
    return found


def summary_of(line: Array, others: Array) -> str | None:
    """The name of the statistic of the rows of `others` that `line` holds, up to rounding."""
    table = pd.DataFrame(np.where(np.abs(others) < 1e150, others, np.nan))
    summaries = {"sum": table.sum(), "mean": table.mean(), "median": table.median(), "standard deviation": table.std()}
    # Samples that agree closely are near their mean too, but not much nearer than they are to each other.
    tolerance = 0.1 * np.nan_to_num((table - table.median()).abs().median().to_numpy())
    tells = (tolerance > 0) & (np.abs(line) > 0) & np.isfinite(line)  # among zeros, any sample equals the median
    if tells.sum() < max(len(line) / 10, 2):
        return None
    for name, summary in summaries.items():
        if np.mean(np.abs(line[tells] - summary.to_numpy()[tells]) <= tolerance[tells]) >= 0.9:
            return name
    return None


def judge_columns(X: Array, names: Sequence[str], in_table: Array) -> OddColumns:
    """`X` has a row for each column of the file. `in_table` flags those that a sample table names."""
    if len(X) < 3 or X.shape[1] < _FEWEST_GENES:
        return OddColumns([], [], [])
    numbered = np.array(in_a_series(names))
    is_reference = next(flags for flags in (in_table, numbered, np.ones(len(X), bool)) if flags.sum() >= 2)
    loners = [p for p, name in enumerate(names) if not (in_table[p] or numbered[p] or could_name_a_sample(name))]
    derived = _find_derived(X, names, loners)
    odd = {column.place: column for column in [*_find_odd(X, is_reference), *derived]}
    plain = [place for place in range(len(X)) if place not in odd]
    if not plain:
        return OddColumns([], [], [])
    plain_shapes = {shape(names[place]) for place in plain}
    plain_starts = {word for place in plain for word in words(names[place])[:1]}
    names_tell = np.mean(in_table[plain] | in_a_scheme([names[place] for place in plain])) >= 0.75

    judgement = OddColumns([], [], [])
    for place, column in sorted(odd.items()):
        name = names[place]
        is_alike = in_table[place] or shape(name) in plain_shapes
        is_at_edge = not plain[0] < place < plain[-1]
        is_stranger = place in loners and plain_starts.isdisjoint(words(name)[:1]) and is_at_edge
        is_empty = in_table.any() and not is_alike and not np.nan_to_num(X[place]).any()
        if column.evidence is Oddity.OTHER_KIND and not is_alike:
            if not names_tell and column not in derived:
                raise ValueError(
                    f"The values of the column {name!r} are {column.reason}. If it is no sample, name it with "
                    f"{the_option('annotations')}; if it is one, give {spelling().setting('columns', '*')}."
                )
            judgement.set_aside.append(column)
        elif is_empty or (column.evidence is Oddity.OTHER_SCALE and is_stranger and names_tell):
            judgement.set_aside.append(column)
        elif column.evidence is Oddity.FAILED or is_alike:
            judgement.unusual.append(column)
        else:
            judgement.doubtful.append(column)
    return judgement
