"""A plain table as an AnnData: its layout from its first rows, and which way it lies.

The sample table says which way; without one, the table's own words and values must agree.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, groupby, takewhile

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.wording import spelling
from pymdr.design.roles import heads_sample_names
from pymdr.io.cells import MISSING, annotation_table, is_number
from pymdr.io.grids import Grid
from pymdr.io.messages import some, the_option, warn
from pymdr.io.options import ReadOptions
from pymdr.io.sample_tables import SampleSheet
from pymdr.io.tables.column_families import (
    ChosenFamily,
    SeveralFamiliesError,
    choose_columns,
    choose_family,
    without_totals,
)
from pymdr.io.tables.column_names import (
    could_name_a_sample,
    describes_genes,
    describes_samples,
    gene_columns,
    has_quantity,
    in_a_scheme,
    is_summary,
    named_as_annotation,
    names_genes,
    scale_named_by,
    shape,
    squashed,
)
from pymdr.io.tables.margins import without_named_annotation, without_odd_columns, without_summary_rows
from pymdr.io.tables.rows import Head, Layout, notation_of, read_body
from pymdr.store.columns import find_name
from pymdr.store.history import add_reading_notes, declare_scale
from pymdr.store.inputs import repeated_names_allowed

_MONTH = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_DATE = re.compile(
    rf"\d{{4}}-\d\d-\d\d( 00:00:00)?|\d\d?[-. ]+{_MONTH}(-\d+)?|{_MONTH}-\d\d|\d\d?[/.]\d\d?[/.]\d{{2,4}}"
)
_DAY_NUMBER = re.compile(r"(3[6-9]|4\d)\d{3}")  # a spreadsheet's count of days, for 1998 to 2036

_FEWEST_TO_JUDGE = 4
_MOST_JUDGED = 300  # columns
_MOST_SAMPLES = 1000  # rows, unless the table's words say that they are samples
_CLEAR = 3  # times the variance
_GENE = re.compile(r"ENS[A-Z]*[GT]\d{6}|[NX][MR]_\d|\d+_([a-z]_)?at$")


def read_wide_table(grid: Grid, head: Head, options: ReadOptions, table: SampleSheet | None) -> AnnData:
    """A table in no particular format."""
    plan = plan_table(grid, head, options, table)
    layout = plan.layout
    adata = read_table(grid, layout, plan.by_rows, plan.further_header)
    add_reading_notes(adata, *plan.notes)
    if scale := scale_named_by(plan.quantity):
        declare_scale(adata, scale)
    adata = without_summary_rows(adata, only_counters=plan.by_rows)
    if not plan.by_rows and layout.identifiers is not None:
        _name_regions(adata, layout.names[layout.identifiers])
    if plan.by_rows:
        return without_named_annotation(adata, table, at_edges=True)
    if not options.columns:
        adata = without_odd_columns(adata, table)
        samples = set(adata.obs_names)
        values = [column for column in layout.value_columns if layout.names[column] in samples]
        undeclared = [column for column in layout.text_columns if layout.names[column] not in options.annotations]
        require_one_block(layout.names, values, undeclared, table)
    return adata


def read_table(
    grid: Grid, layout: Layout, by_rows: bool = False, further_header: list[list[str]] | None = None
) -> AnnData:
    if not layout.value_columns:
        raise ValueError("It has no column of numbers.")
    body = read_body(grid, layout)
    if body.values.size == 0:
        raise ValueError("Its table is empty.")
    texts = dict(zip(layout.text_columns, body.texts, strict=True))
    if layout.identifiers is None:
        row_names = [str(row) for row in range(1, len(body.values) + 1)]
    else:
        row_names = texts.pop(layout.identifiers)
    if nulls := layout.null_annotations:
        texts = {column: ["" if cell in nulls else cell for cell in cells] for column, cells in texts.items()}
    of_rows = annotation_table([(layout.names[c], cells) for c, cells in texts.items()], row_names, by_rows)

    described = [
        (next((row[c] for c in layout.text_columns if row[c]), "header"), [row[c] for c in layout.value_columns])
        for row in [*(further_header or []), *body.class_rows]
    ]
    names = [layout.names[c] for c in layout.value_columns]
    varying = [(name, cells) for name, cells in described if len(set(cells)) > 1 and cells != names]
    of_columns = annotation_table(varying, names, not by_rows)
    with repeated_names_allowed():
        adata = AnnData(body.values, of_rows, of_columns) if by_rows else AnnData(body.values.T, of_columns, of_rows)
    if varying:
        add_reading_notes(
            adata, f"Set aside as {'gene' if by_rows else 'sample'} annotation, by row: {some(of_columns)}."
        )
    if constant := [cells[0] for _, cells in described if len(set(cells)) == 1]:
        add_reading_notes(adata, f"Passed over the header rows that say {some(constant)} for every column.")
    return adata


def check_table(adata: AnnData) -> None:
    """What any table may suffer from, whatever its format."""
    if np.fmin.reduce(adata.X, axis=None) == -np.inf:
        samples, genes = np.nonzero(np.isneginf(adata.X))
        raise ValueError(
            f"It holds -Inf, the log of zero, in {len(samples):,} of its cells: first for "
            f"{adata.var_names[genes[0]]!r} in {adata.obs_names[samples[0]]!r}. Such values are the lowest, and must "
            "not be imputed. Read the values "
            f"from before the logarithm, and use {spelling().function('pp.log')}, which adds 1 first; or give "
            f"{spelling().setting('na_values', '-Inf')}, and {spelling().function('pp.drop_incomplete_genes')}."
        )
    _warn_of_dates(adata.var_names)
    if len(repeated := adata.obs_names[adata.obs_names.duplicated()]):
        warn(f"Several samples are named {repeated[0]!r}; all are kept.")


def _warn_of_dates(names: pd.Index) -> None:
    are_words = sum(map(str.isdecimal, names)) < 0.2 * len(names)
    if dates := [name for name in names if _DATE.fullmatch(name) or (are_words and _DAY_NUMBER.fullmatch(name))]:
        warn(f"{len(dates)} gene names look like dates: {some(dates)}. A spreadsheet may have rewritten them.")


@dataclass(frozen=True)
class TablePlan:
    layout: Layout
    by_rows: bool  # whether the samples are in rows
    further_header: list[list[str]]
    notes: list[str]
    quantity: str


def _has_identifiers(head: Head, by_rows: bool, table: SampleSheet | None) -> bool:
    """The first column identifies the rows, unless it plainly holds measurements."""
    first = next(iter(head.cells))
    name, cells = head.names[first], head.cells[first]
    if not name or (describes_samples if by_rows else describes_genes)(name):
        return True
    is_like_the_others = shape(name) != name.casefold() and shape(name) in map(shape, head.names[first + 1 :])
    could_be_identifiers = all(map(str.isdecimal, cells)) and len(set(cells)) >= 0.8 * len(cells)
    is_measured = all(map(is_number, cells)) and (is_like_the_others or not could_be_identifiers)
    return not is_measured and not (table is not None and not by_rows and table.count_matches([name]) > 0)


def _holds_chromosomes(cells: list[str]) -> bool:
    """Small whole numbers beside X, Y or MT."""
    letters = [cell for cell in cells if re.fullmatch("[XYZW]|MT?", cell)]
    n_numbers = sum(cell.isdecimal() and 0 < int(cell) < 100 for cell in cells)
    return bool(letters) and n_numbers + len(letters) > 0.8 * len(cells)


def _name_regions(adata: AnnData, heading: str) -> None:
    """Rows that begin with a chromosome, a start and an end are named as in chr1:1000-1400."""
    ends = [
        name
        for word in ("start", "(end|stop)")
        for name in adata.var
        if re.fullmatch(f"(chrom)?{word}", squashed(name))
    ]
    if re.fullmatch("chr|chrom|chromosome|seqnames?", squashed(heading)) and len(ends) == 2:
        adata.var[heading] = adata.var_names
        starts, stops = (adata.var[name].astype(str) for name in ends)
        adata.var_names = [
            f"{chromosome}:{start}-{stop}"
            for chromosome, start, stop in zip(adata.var_names, starts, stops, strict=True)
        ]


def _sample_columns(head: Head, candidates: list[int], table: SampleSheet | None) -> list[int]:
    names = [head.names[c] for c in candidates]
    in_table = set() if table is None else {c for c, found in zip(candidates, table.names(names), strict=True) if found}
    numeric = [c for c in candidates if not head.is_text(c)]
    is_named = named_as_annotation([head.names[c] for c in numeric])
    values = {
        c
        for c, annotates in zip(numeric, is_named, strict=True)
        if not annotates and not _holds_chromosomes(head.cells[c])
    } | in_table
    # So do the rows that describe the columns, where they say "Average" of some and nothing like it of the others.
    for row in head.further:
        summaries = {c for c in values if is_summary(row[c])}
        values -= summaries if len(summaries) < len(values) - 1 else set()
    # A column of text that is named like the samples is a damaged sample, whose cell the error should show.
    shapes = {shape(head.names[c]) for c in values}
    values |= {c for c in set(candidates) - set(numeric) if head.names[c] and shape(head.names[c]) in shapes}
    return sorted(values - (_cut_off(head, candidates, sorted(values)) - in_table))


def _cut_off(head: Head, candidates: list[int], values: list[int]) -> set[int]:
    """The columns that lie among the annotation, apart from a block of samples, and are named unlike them."""
    in_scheme = dict(zip(values, in_a_scheme([head.names[c] for c in values]), strict=True))
    runs = [list(run) for is_value, run in groupby(candidates, in_scheme.__contains__) if is_value]
    blocks = [run for run in runs if sum(map(in_scheme.__getitem__, run)) >= max(2, 0.75 * len(run))]
    if sum(map(len, blocks)) <= len(values) / 2:
        return set()
    outside = [run for run in runs if run[-1] < blocks[0][0] or run[0] > blocks[-1][-1]]
    return {c for run in outside for c in run if not in_scheme[c] and not could_name_a_sample(head.names[c])}


def require_one_block(head_names: list[str], values: list[int], text: list[int], table: SampleSheet | None) -> None:
    """Columns that annotation cuts off from the others may be samples or more annotation."""
    names = [head_names[c] for c in values]
    is_known = in_a_scheme(names) if table is None else table.names(names) | in_a_scheme(names)
    dividers = [c for c in text if values[0] < c < values[-1]]
    if not dividers:
        return
    before, after = [c for c in values if c < dividers[0]], [c for c in values if c > dividers[-1]]
    known = {c for c, found in zip(values, is_known, strict=True) if found}
    for part in sorted((before, after), key=len):
        if len(part) <= len(values) / 2 and known.isdisjoint(part) and len(dividers) < len(values) / 2 + len(part):
            raise ValueError(
                f"The column {head_names[dividers[0]]!r} stands between columns of numbers, so it is unclear whether "
                f"{some(head_names[c] for c in part)} are samples. Name those that are none with "
                f"{the_option('annotations')}, or the samples with {the_option('columns')}."
            )


def _require_names(head: Head, values: list[int], is_surely_header: bool) -> None:
    given = [head.names[column] for column in values]
    if "" in given:
        raise ValueError(f"Column {values[given.index('')] + 1} holds values, but has no name in row {head.number}.")
    are_numbered = given == [str(place + 1) for place in range(len(given))]
    if not is_surely_header and not are_numbered and all(is_number(name) or name in MISSING for name in given):
        raise ValueError(
            f"Row {head.number} holds numbers where the names of the samples should be. Add a row of names or, "
            f"if these are the names, confirm the layout with {spelling().option('samples_in')}."
        )


def _choose_values(
    head: Head, candidates: list[int], by_rows: bool, options: ReadOptions, table: SampleSheet | None
) -> ChosenFamily:
    names = {column: head.names[column] for column in candidates}
    if options.columns:
        return choose_columns(tuple(options.columns), names, head.cells)
    try:
        family = None if by_rows else choose_family(names, head.cells)
    except SeveralFamiliesError as error:
        # The sample table outranks the guess that, as in CT_1 and KO_1, one of the names is a quantity's.
        in_table = set() if table is None else {key for _, keys in table.keys for key in keys}
        if not (named := {column: name for column, name in names.items() if name in in_table}):
            raise
        family = (
            None
            if len(named) > len(error.families[0])
            else ChosenFamily(named, frozenset(chain(*error.families)) - set(named), "")
        )
    if family is not None:
        family = without_totals(family, names)
        # A sample table that names the columns of several families says that they are samples.
        others = [names[column] for column in family.left_out]
        if table is None or not any(name in keys for _, keys in table.keys for name in others[:20]):
            return family
    if by_rows:
        is_gene = gene_columns(list(names.values()), [head.is_text(column) for column in candidates])
        values = list(compress(candidates, is_gene))
    else:
        values = _sample_columns(head, candidates, table)
    if not values and (numeric := [name for column, name in names.items() if not head.is_text(column)]):
        raise ValueError(
            f"It has no samples: its numbers are {some(numeric)}, which describe genes. "
            f"If these are samples, name them with {the_option('columns')}."
        )
    if not values:
        raise ValueError("It has no column of numbers.")
    return ChosenFamily({column: names[column] for column in values}, frozenset(), "")


def plan_table(grid: Grid, head: Head, options: ReadOptions, table: SampleSheet | None) -> TablePlan:
    columns = list(head.cells)
    by_rows = lies_by_rows(head, table) if options.samples_in is None else options.samples_in == "rows"
    given = {head.names.index(find_name(name, filter(None, head.names), "column")) for name in options.annotations}
    has_ids = _has_identifiers(head, by_rows, table) and head.names[columns[0]] not in options.columns
    candidates = [c for c in (columns[1:] if has_ids else columns) if c not in given and c >= head.margin]
    choice = _choose_values(head, candidates, by_rows, options, table)
    values = list(choice.samples)

    first_name = head.names[columns[0]]
    is_headed = has_ids and (not first_name or (describes_samples if by_rows else describes_genes)(first_name))
    is_header = is_headed or options.samples_in is not None or head.margin > 0
    _require_names(head, values, is_header or (table is not None and table.count_matches(head.names) > 1))

    text = [c for c in columns if c not in choice.samples and c not in choice.left_out]
    naming = text if has_ids else [c for c in text if head.is_text(c) and describes_genes(head.names[c])]
    identifiers = head.naming_column(naming) if naming else None
    if by_rows and has_ids and identifiers is not None:
        headed = [c for c in text if heads_sample_names(head.names[c]) and len(set(head.cells[c])) == len(head.rows)]
        identifiers = identifiers if not headed or heads_sample_names(head.names[identifiers]) else headed[0]
    if by_rows and table is not None and has_ids and identifiers is not None:
        identifiers = max(identifiers, columns[0], key=lambda column: table.count_matches(head.cells[column]))

    notes = [choice.note] if choice.note else []
    if by_rows and options.samples_in is None:
        notes.append(f"Took its rows as the samples; choose otherwise with {the_option('samples_in')}.")
    if identifiers not in (None, columns[0]):
        notes.append(f"Named the {'samples' if by_rows else 'genes'} by the column {head.names[identifiers]!r}.")
    if numeric := [
        head.names[c] for c in text if c not in (columns[0], identifiers) and head.cells[c] and not head.is_text(c)
    ]:
        notes.append(f"Set aside as {'sample' if by_rows else 'gene'} annotation: {some(dict.fromkeys(numeric), 12)}.")
    names = [choice.samples.get(column, name) for column, name in enumerate(head.names)]
    notation = notation_of(head.rows, values, grid, options)
    # A row of words among samples describes the genes, unless it is named like the samples.
    row_shapes = frozenset(shape(cells[identifiers or 0]) for _, cells in head.rows if is_number(cells[values[0]]))
    is_trimmed = sum(len(cells) < len(head.names) for _, cells in grid.head[-len(head.rows) :]) > 1
    layout = Layout(names, head.rows[0][0], values, text, notation, identifiers, choice.left_out)
    layout = replace(
        layout,
        names_annotation=(lambda name: shape(name) not in row_shapes) if by_rows else describes_samples,
        is_trimmed=is_trimmed and all(cells[-1] for _, cells in grid.head[-len(head.rows) :]),
    )
    return TablePlan(layout, by_rows, head.further, notes, choice.quantity)


def lies_by_rows(head: Head, table: SampleSheet | None) -> bool:
    first, *others = head.cells
    leading = [first, *takewhile(head.is_text, others)]
    if table is not None:
        names = [head.names[c] for c in others if c not in leading and not describes_genes(head.names[c])]
        if any(table.prefers_rows(names, head.cells[c]) for c in {first, head.naming_column(leading)}):
            return True
        if table.count_matches(names):
            return False
    return _by_its_own_evidence(head, [first, *others])


def _by_its_own_evidence(head: Head, columns: Sequence[int]) -> bool:
    corner, row_names = head.names[columns[0]], head.cells[columns[0]]
    # Rows such as "Uniprot ID" under the header make the corner the name of that row, and not of its column.
    describes_columns = any(names_genes(row[0]) or describes_genes(row[0]) for row in head.further if row[0] != corner)
    is_of_genes = names_genes(corner) or (describes_genes(corner) and not describes_samples(corner))
    if (is_of_genes and not describes_columns) or any(map(_GENE.match, row_names[:5])):
        return False
    numeric = [c for c in columns[1:] if not head.is_text(c)]
    numeric = [
        c for c, found in zip(numeric, named_as_annotation([head.names[c] for c in numeric]), strict=True) if not found
    ]
    # "Class" also heads the kinds of lipids, and "sample" the genes of Xena's tables. So words alone do not decide.
    has_classes = any(
        describes_samples(head.names[c]) and len(set(head.cells[c])) <= len(head.rows) / 2 for c in columns[:10]
    )
    names_rows = any(heads_sample_names(head.names[c]) for c in columns[:3] if c == columns[0] or head.is_text(c))
    if not names_rows and sum(has_quantity(head.names[c]) for c in numeric) > max(len(numeric) / 4, 1):
        return False  # families of columns differ in their level too
    names_columns = any(describes_samples(row[0]) for row in head.further)
    genes_in, is_wide = _genes_by_values(head, numeric), len(numeric) > head.n_rows
    if genes_in == "rows" or (names_columns and genes_in is None):
        return False
    if genes_in == "columns" and (has_classes or names_rows or describes_columns or is_wide):
        return True
    if names_rows and (has_classes or (corner.lower() != "sample" and head.n_rows <= _MOST_SAMPLES)):
        return True
    is_in_doubt = (
        genes_in == "columns" or (names_rows and len(numeric) >= _FEWEST_TO_JUDGE) or (has_classes and is_wide)
    )
    if is_in_doubt and head.n_rows <= _MOST_SAMPLES:
        rows, by_columns = (spelling().setting("samples_in", side) for side in ("rows", "columns"))
        raise ValueError(
            f"Its samples may be the rows ({some(row_names[:2])}, ...) or the columns "
            f"({some(head.names[c] for c in numeric[:2])}, ...). Give {rows} or {by_columns}, or a sample table."
        )
    return False


def _genes_by_values(head: Head, numeric: list[int]) -> str | None:
    """Genes differ in their level far more than samples do. None if neither side does, as in centred values."""
    judged = numeric[:: len(numeric) // _MOST_JUDGED + 1]
    if min(len(judged), len(head.rows)) < _FEWEST_TO_JUDGE:
        return None
    cells = pd.Series([row[c].replace(",", ".") if is_number(row[c]) else "" for _, row in head.rows for c in judged])
    ranks = pd.to_numeric(cells, errors="coerce").rank().to_numpy().reshape(len(head.rows), -1)
    ranks = np.nan_to_num(ranks - (np.isfinite(ranks).sum() + 1) / 2)
    # By the quartiles, which a few rows or columns of annotation leave alone. Of uniform ranks, this is the variance.
    of_rows, of_columns = (np.ptp(np.quantile(ranks.mean(axis=axis), [0.25, 0.75])) ** 2 / 3 for axis in (1, 0))
    total = ranks.var()
    # The means of a few values vary by chance.
    if of_rows > _CLEAR * max(of_columns, total / ranks.shape[1]) or of_rows > total / 2 > _CLEAR * of_columns / 2:
        return "rows"
    return "columns" if of_columns > max(_CLEAR * of_rows, total / 3) and len(judged) >= 2 * _FEWEST_TO_JUDGE else None
