"""The sections of a page that show the sample checks."""

import shlex

import pandas as pd
from matplotlib.figure import Figure

from pymdr._support.wording import listed_in_quotes, spelling
from pymdr.core.libraries import GENES_DETECTED, LIBRARY_SIZE, N_CELLS, SHARES
from pymdr.design.effects import MOST_TESTED
from pymdr.exploration.checks import SampleChecks
from pymdr.exploration.findings import samples_to_leave_out
from pymdr.report.exploration import figures, tables
from pymdr.viewer import Block, Chart, Code, Column, Paragraph, Section, Table, cited, p_value

_MOST_CROSS_TABLES = 3


def sample_sections(checks: SampleChecks, pooled_by: str = "") -> list[Section]:
    return [_flags(checks, pooled_by), _columns(checks), *_confounded(checks), *_quality(checks), _distances(checks)]


def marked_samples(checks: SampleChecks) -> dict[int, str]:
    return {flag.row: f"flagged: {flag.kind}" for flag in reversed(checks.flags)}


def checks_method(checks: SampleChecks) -> str:
    """For the methods paragraph."""
    text = "Samples were screened for outliers and duplicates by robust scores of their nearest-neighbour distances"
    if checks.searched:
        text += (
            f", and for wrong labels of {listed_in_quotes(checks.searched)} by the likelihood of their "
            "leave-one-out predictions from a ridge regression"
        )
    text += "." + " Recorded sex was checked against XIST and Y-linked genes." * bool(checks.sex_column)
    if checks.effects:
        text += f" The share of the variance explained by each term was tested by {cited('PERMANOVA', 'permanova')}."
    return text


def _flags(checks: SampleChecks, pooled_by: str) -> Section:
    if not checks.flags:
        return Section("Flagged samples", [Paragraph("None.")])
    names = samples_to_leave_out(checks)
    line, in_shell = spelling().leaving_out(names), shlex.join(["--exclude", *names])
    columns = [Column("sample", "Sample", names_samples=True), Column("action", "Advice"), Column("reason", "Reason")]
    blocks: list[Block] = [Table("Flags", tables.flags_table(checks), columns)]
    if checks.mended is not None:
        mended = tables.by_sample(checks.mended, checks)
        note = "Its last column says what was changed. It was not applied: use it only if your records agree."
        blocks.append(
            Table(
                "The mended sample table",
                mended.reset_index(allow_duplicates=False, names="(sample)"),
                note=note,
                folded=True,
            )
        )
    if not names:
        return Section("Flagged samples", blocks, "A flag is a question for your records, and no proof.")
    if pooled_by:
        blocks.append(
            Paragraph(f"Nothing was removed. To leave a sample out, drop the cells that have it as {pooled_by!r}.")
        )
        return Section("Flagged samples", blocks)
    blocks += [
        Paragraph("Nothing was removed. To leave out those that pymdr would drop:"),
        Code(line),
    ]
    if line != in_shell:
        blocks += [Paragraph("Or, with a command in the shell:"), Code(in_shell)]
    return Section("Flagged samples", blocks, "A flag is a question for your records, and no proof.")


def _columns(checks: SampleChecks) -> Section:
    blocks: list[Block] = []
    numbers = [
        Column("share", "Share", ".1%"),
        Column("adjusted_share", "Adjusted share", ".1%"),
        Column("p_value", "p", p_value),
    ]
    if roles := checks.model.roles:
        read = {name: variable.description for name, variable in checks.model.variables.items()} | checks.model.left_out
        table = pd.DataFrame({"Column": list(roles), "Role": map(str, roles.values())})
        blocks.append(
            Table(
                "The columns' roles",
                table.assign(**{"Read as": table["Column"].map(read).map(str, na_action="ignore")}),
                folded=True,
            )
        )
    if checks.terms:
        note = (
            "What each term adds to the others. The adjusted share is about 0 by chance, however many "
            "levels a term has."
        )
        if len(checks.names) > MOST_TESTED:
            note += f" The shares are those of all samples; the p-values come from at most {MOST_TESTED} units."
        columns = [Column("term", "Term"), *numbers, Column("n_units", "Units", ".0f"), Column("after", "After")]
        blocks.append(Table("The model", tables.terms_table(checks.terms).reset_index(), columns, note))
    if checks.effects:
        columns = [
            Column("column", "Column"),
            *numbers,
            Column("n_levels", "Classes", ".0f"),
            Column("n_samples", "Samples with a value", ",d"),
        ]
        note = "Each column by itself. These p-values do not allow for the number of columns."
        blocks.append(Table("Variance explained", tables.annotations_table(checks).reset_index(), columns, note))
        chart = figures.draw_column_axes(Figure(layout="constrained"), checks)
        reading = "How much of each principal component a column explains, where that is 10% or more."
        blocks.append(Chart("Columns against principal components", chart, reading))
    scree = figures.draw_scree(Figure(layout="constrained"), checks)
    blocks.append(Chart("Scree plot", scree, "The first bars stand far above the rest if a few patterns dominate."))
    return Section("What drives the samples", blocks)


def _quality(checks: SampleChecks) -> list[Section]:
    if checks.quality.empty:
        return []
    table = tables.quality_table(checks).reset_index()
    formats = {**dict.fromkeys((N_CELLS, LIBRARY_SIZE, GENES_DETECTED), ",.0f"), **dict.fromkeys(SHARES, ".1%")}
    columns = [Column("sample", "Sample", names_samples=True)]
    columns += [Column(name, name[0].upper() + name[1:], formats.get(name, ".2f")) for name in table.columns[1:]]
    chart = Chart("Library quality", figures.draw_quality(Figure(layout="constrained"), checks))
    note = "A row for each sample; flagged ones are red. The distance to its replicates is 1 for the usual sample."
    return [Section("Library quality", [chart, Table("The measures", table, columns, folded=True)], note)]


def _confounded(checks: SampleChecks) -> list[Section]:
    pairs, blocks = tables.confounded_table(checks), list[Block]()
    if pairs.empty:
        return []
    places = {name: place for place, name in enumerate(figures.annotated_columns(checks))}
    pairs = pairs.iloc[pairs[["first", "second"]].map(places.get).min(axis=1).argsort(kind="stable")]
    blocks.append(
        Table(
            "Confounded columns",
            pairs,
            [Column("first", "Column"), Column("second", "With"), Column("strength", "Strength", ".2f")],
        )
    )
    for place, pair in enumerate(pairs.head(_MOST_CROSS_TABLES).itertuples()):
        blocks += _cross_table(checks.columns[pair.first], checks.columns[pair.second], folded=place > 0)
    return [
        Section("Confounded columns", blocks, "Two columns are confounded if knowing one nearly tells you the other.")
    ]


def _cross_table(first: pd.Series, second: pd.Series, folded: bool) -> list[Block]:
    """Samples counted by both columns; of a measurement, its range in each class."""
    with_classes = [values for values in (first, second) if isinstance(values.dtype, pd.CategoricalDtype)]
    title = f"{first.name} by {second.name}"
    if len(with_classes) == 2:
        across, down = sorted(with_classes, key=lambda values: values.nunique())
        counts = pd.crosstab(down, across)
        table = counts.set_axis([f"{across.name}: {level}" for level in counts], axis=1)
        return [Table(title, table.reset_index(), folded=folded)]
    if not with_classes:
        return []
    numbers = second if with_classes[0] is first else first
    ranges = numbers.groupby(with_classes[0], observed=True).agg(["min", "median", "max"]).rename_axis("class")
    columns = [Column("class", str(with_classes[0].name))]
    columns += [Column(key, f"{numbers.name}: {key}", ",.10g") for key in ranges]
    return [Table(title, ranges.reset_index(), columns, folded=folded)]


def _distances(checks: SampleChecks) -> Section:
    note = "Darker pairs are more alike, and similar samples stand together. A dark block is a group of samples."
    if len(checks.map_rows) < len(checks.names):
        note += f" Shown are {len(checks.map_rows)} of the samples: flagged ones, and others at random."
    chart = figures.draw_distances(Figure(layout="constrained"), checks)
    return Section("Sample distances", [Chart("Sample distances", chart)], note)
