"""A table with a row for each sample and gene, pivoted into a matrix."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pandas as pd
import pyarrow as pa
from anndata import AnnData

from pymdr._support.wording import spelling
from pymdr.core import Array
from pymdr.design.roles import heads_sample_names
from pymdr.io.cells import annotation_table
from pymdr.io.grids import Grid
from pymdr.io.messages import some, the_option, warn_and_record
from pymdr.io.options import ReadOptions
from pymdr.io.sample_tables import SampleSheet
from pymdr.io.tables.column_families import matches, usual_quantities
from pymdr.io.tables.column_names import (
    describes_genes,
    describes_samples,
    in_a_series,
    is_quantity,
    is_test_result,
    names_genes,
    scale_named_by,
    squashed,
)
from pymdr.io.tables.rows import Head, Layout, notation_of, read_columns
from pymdr.io.text import require_shape
from pymdr.store.history import add_reading_notes, declare_scale
from pymdr.store.inputs import repeated_names_allowed

_FEWEST_FILLED = 0.02  # of the pairs of sample and gene; single cells reach 5%
_CONTROL_WELLS = "control|calibrator"
_CONTROL_NAMES = r"control_sample|(?:sample|plate|neg(?:ative)?)[_ ]?(?:control|ctrl)|ipc(?:\b|_|\d)"
_MOST_KEYS = 12  # columns that are tried


@dataclass(frozen=True, eq=False)
class _Column:
    name: str
    codes: Array
    levels: list[str]  # in the order in which they first occur

    def in_rows(self, is_kept: Array) -> "_Column":
        codes, used = pd.factorize(self.codes[is_kept])
        return _Column(self.name, codes, [self.levels[code] for code in used])

    def of(self, key: "_Column") -> Array | None:
        """Its code for each level of `key`, if that determines it."""
        found = np.zeros(len(key.levels), dtype=self.codes.dtype)
        found[key.codes] = self.codes
        is_determined = len(self.levels) <= len(key.levels) and np.array_equal(found[key.codes], self.codes)
        return found if is_determined else None


def read_if_long(grid: Grid, head: Head, options: ReadOptions, table: SampleSheet | None) -> AnnData | None:
    """None unless one column holds the values, and two others, each with repeats, say whose they are."""
    value = _value_column(head, options)
    if value is None:
        return None
    others = [column for column in head.cells if column != value]
    layout = Layout(head.names, head.rows[0][0], [value], others, notation_of(head.rows, [value], grid, options), None)
    values, texts = read_columns(grid, layout)
    columns = {c: _coded(head.names[c], text) for c, text in zip(others, texts, strict=True)}
    keys = [columns[c] for c in others if _can_be_key(head, c) and 1 < len(columns[c].levels) <= len(values) / 1.5]
    pair = _sample_and_gene(keys, values, table)
    if pair is None:
        return None
    is_named = np.all([(np.array(key.levels) != "")[key.codes] for key in pair], axis=0)
    n_unnamed = int(np.sum(~is_named & ~np.isnan(values)))
    if not is_named.all():  # as are empty rows, and totals
        kept = {column: column.in_rows(is_named) for column in columns.values()}
        values, pair = values[is_named], (kept[pair[0]], kept[pair[1]])
        columns = dict(zip(columns, kept.values(), strict=True))
    adata = _pivot(values, *pair, [column for column in columns.values() if column not in pair], head.names[value])
    if n_unnamed:
        warn_and_record(
            adata, f"Left out {n_unnamed:,} of its values, which lack a {pair[0].name!r} or a {pair[1].name!r}."
        )
    if squashed(head.names[value]).endswith("npx"):
        adata = _without_control_wells(adata, table)
    if scale := scale_named_by(head.names[value]):
        declare_scale(adata, scale)
    return adata


def _value_column(head: Head, options: ReadOptions) -> int | None:
    numeric = {c: head.names[c] for c in head.cells if not head.is_text(c) and head.cells[c]}
    repeats = [c for c in head.cells if _can_be_key(head, c) and len(set(head.cells[c])) <= len(head.rows) / 1.5]
    is_wide = sum(in_a_series(list(numeric.values()))) > max(len(head.cells) / 4, 2)
    # A long table that is sorted by its samples shows only one of them in its head.
    if not repeats or is_wide or len(head.cells) - 1 < 2:
        return None
    if options.columns:
        named = [c for c, name in numeric.items() if any(matches(pattern, name) for pattern in options.columns)]
        return named[0] if len(named) == 1 else None
    quantities = {c: name for c, name in numeric.items() if is_quantity(name) and not is_test_result(name)}
    measured = [c for c in numeric if not _can_be_key(head, c)]
    found = list(dict.fromkeys([*usual_quantities(quantities), *quantities]))
    # A sample's own figure, such as its number of reads, is the same in all its rows.
    of_samples = [c for c in found if _is_of_a_key(head, c, repeats)]
    if len(of_samples) < len(measured):
        found, measured = ([c for c in columns if c not in of_samples] for columns in (found, measured))
    if found or len(measured) == 1:
        return (found or measured)[0]
    return None


def _can_be_key(head: Head, column: int) -> bool:
    """Samples and genes may be whole numbers."""
    name = head.names[column]
    is_named = heads_sample_names(name) or (
        describes_genes(name) and names_genes(name) and "length" not in name.lower()
    )
    return head.can_name(column) or (is_named and all(map(str.isdecimal, head.cells[column])))


def _is_of_a_key(head: Head, column: int, keys: list[int]) -> bool:
    for key in keys:
        pairs = {(cells[key], cells[column]) for _, cells in head.rows}
        is_varied = len({value for _, value in pairs}) > 1 or any(value.strip("0.") for _, value in pairs)
        if len(pairs) == len({name for name, _ in pairs}) and heads_sample_names(head.names[key]) and is_varied:
            return True
    return False


def _without_control_wells(adata: AnnData, table: SampleSheet | None) -> AnnData:
    """Olink marks them by their type, or else by their name. One that the sample table names stays."""
    types = [adata.obs[name] for name in adata.obs if squashed(name) == "sampletype"]
    marks = pd.Series(types[0].astype(str).to_numpy() if types else adata.obs_names)
    is_control = marks.str.contains(_CONTROL_WELLS if types else f"^(?:{_CONTROL_NAMES})", case=False).to_numpy()
    if table is not None:
        is_control = is_control & ~table.names(adata.obs_names.tolist())
    if not is_control.any() or is_control.all():
        return adata
    add_reading_notes(
        adata, f"Left out the plates' control wells, which are no samples: {some(adata.obs_names[is_control])}."
    )
    with repeated_names_allowed():
        return adata[~is_control].copy()


def _coded(name: str, text: pa.ChunkedArray) -> _Column:
    coded = text.dictionary_encode().combine_chunks()
    recoded, levels = pd.factorize(np.array([level.strip() for level in coded.dictionary.to_pylist()], dtype=object))
    return _Column(name, recoded.astype(np.int32)[coded.indices.to_numpy()], levels.tolist())


def _sample_and_gene(keys: list[_Column], values: Array, table: SampleSheet | None) -> tuple[_Column, _Column] | None:
    """Of the pairs that have one value for each combination, the one whose names say most. Then the first."""

    def as_sample(key: _Column) -> int:
        return (
            4 * (table is not None and table.count_matches(key.levels[:500]) > 1)
            + 2 * heads_sample_names(key.name)
            + describes_samples(key.name)
        )

    def as_gene(key: _Column) -> int:
        # DIA-NN's quantities are those of its protein groups.
        is_group = re.fullmatch("(pg)?proteingroups?", squashed(key.name)) is not None
        return 3 if is_group else 2 * names_genes(key.name) or int(describes_genes(key.name))

    keys = sorted(keys, key=lambda key: -max(as_sample(key), as_gene(key)))[:_MOST_KEYS]
    roles = {key: as_sample(key) - as_gene(key) for key in keys}
    pairs = sorted(
        permutations(keys, 2),
        key=lambda pair: (roles[pair[1]] - roles[pair[0]], len(pair[0].levels) > len(pair[1].levels)),
    )
    pairs = [
        (a, b)
        for a, b in pairs
        if _FEWEST_FILLED * len(a.levels) * len(b.levels) <= len(values) and roles[a] >= 0 >= roles[b]
    ]
    clashes = []
    for sample, gene in pairs:
        if (row := _first_clash(values, sample, gene)) is not None:
            clashes.append((sample, gene, row))
        elif sample.of(gene) is None and gene.of(sample) is None:
            if roles[sample] == roles[gene] and len(gene.levels) < 3 * len(sample.levels):
                raise ValueError(
                    f"It has a row for each {sample.name!r} and {gene.name!r}. Which names the samples? Head that "
                    f'column "sample", or give {the_option("samples")}.'
                )
            return sample, gene
    for sample, gene, row in clashes:
        if roles[sample] > 0 > roles[gene]:
            raise ValueError(
                f"It has a row for each {sample.name!r} and {gene.name!r}, but several values for "
                f"{sample.levels[sample.codes[row]]!r} and {gene.levels[gene.codes[row]]!r}. Give each replicate a "
                f"name of its own, or choose a column with one value for each, with {the_option('columns')}."
            )
    return None


def _first_clash(values: Array, sample: _Column, gene: _Column) -> int | None:
    """A row whose value differs from that of another of its sample and gene. The first rows mostly settle it."""
    for rows in (slice(10_000), slice(None)):
        measured, places = values[rows], (sample.codes[rows], gene.codes[rows])
        kept = _spread(measured, places, (len(sample.levels), len(gene.levels)))[places]
        if len(clashing := np.flatnonzero((kept != measured) & ~(np.isnan(kept) & np.isnan(measured)))):
            return int(clashing[0])
    return None


def _spread(values: Array, places: tuple[Array, Array], shape: tuple[int, int]) -> Array:
    require_shape(*shape)
    matrix = np.full(shape, np.nan)
    matrix[places] = values
    return matrix


def _pivot(values: Array, sample: _Column, gene: _Column, others: list[_Column], quantity: str) -> AnnData:
    X = _spread(values, (sample.codes, gene.codes), (len(sample.levels), len(gene.levels)))
    of_samples = {column: codes for column in others if (codes := column.of(sample)) is not None}
    of_genes = {
        column: codes for column in others if column not in of_samples and (codes := column.of(gene)) is not None
    }

    def annotation(found: Mapping[_Column, Array], key: _Column) -> pd.DataFrame:
        cells = [(column.name, [column.levels[code] for code in codes]) for column, codes in found.items()]
        return annotation_table(cells, key.levels, as_category=key is sample)

    with repeated_names_allowed():
        adata = AnnData(X, annotation(of_samples, sample), annotation(of_genes, gene))
    add_reading_notes(
        adata,
        f"It has a row for each sample ({sample.name!r}) and gene ({gene.name!r}). Took the values of {quantity!r}; "
        f"choose otherwise with {the_option('columns')}.",
    )
    if varying := [column.name for column in others if column not in of_samples and column not in of_genes]:
        add_reading_notes(adata, f"Left out {some(varying)}, which belong to neither a sample nor a gene.")
    if n_absent := max(X.size - len(values), 0):
        are_zeros = re.search("count|reads|umi", squashed(quantity)) is not None and values.min() > 0
        taken = (
            f"0, since no row says 0; if they are missing, give {spelling().setting('na_values', 0)}"
            if are_zeros
            else "missing"
        )
        warn_and_record(adata, f"{n_absent:,} pairs of sample and gene have no row, and were taken as {taken}.")
        if are_zeros:
            np.nan_to_num(X, copy=False)
    return adata
