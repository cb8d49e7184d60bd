"""The sections of a page that show the sample checks."""

import shlex

import pandas as pd
from matplotlib.figure import Figure

from pymdr._support.listing import listed_in_quotes
from pymdr._support.spelling import spelling
from pymdr.exploration import columns as kinds
from pymdr.exploration.checks import SampleChecks
from pymdr.report.exploration import figures
from pymdr.report.exploration.flags import flags_table, samples_to_leave_out
from pymdr.report.exploration.sentences import consequence, important_pairs, size_note
from pymdr.report.exploration.tables import annotations_table
from pymdr.report.viewer import Block, Chart, Code, Column, Paragraph, Section, Table, cite, cited, p_value

_MOST_CROSS_TABLES = 3
_WHY_LEFT_OUT = {
    kinds.IDENTIFIER: "nearly every sample has a value of its own",
    kinds.CONSTANT: "they do not vary",
    kinds.TOO_EMPTY: "hardly any sample has a value",
    kinds.TOO_MANY_LEVELS: "they have hundreds of levels",
}


def sample_sections(checks: SampleChecks) -> list[Section]:
    sections = [_flags(checks), _columns(checks)]
    if len(checks.confounded):
        sections.append(_confounded(checks))
    return [*sections, _distances(checks)]


def marked_samples(checks: SampleChecks) -> dict[int, str]:
    return {finding.row: finding.kind for finding in reversed(checks.findings)}


def checks_method(checks: SampleChecks) -> str:
    """For the methods paragraph."""
    text = "Samples were screened for outliers and duplicates by robust scores of their nearest-neighbour distances"
    if checks.searched:
        text += f", and for wrong labels of {listed_in_quotes(checks.searched)} by leave-one-out ridge regression"
    text += "."
    if checks.effects:
        permanova = cited("PERMANOVA", "permanova")
        text += f" The share of the variance explained by each sample column was tested by {permanova}"
        is_partial = any(effect and effect.after for effect in (checks.label_effect, *checks.drivers))
        text += f", and after other columns by a rotation test {cite('rotation_test')}." if is_partial else "."
    return text


def _flags(checks: SampleChecks) -> Section:
    note = (
        "Every sample was checked. An outlier lies far from all others, a duplicate is nearly the same as another "
        "sample, a mislabelled sample looks like another class, and a shallow one has far fewer reads than the rest."
    )
    if not checks.findings:
        return Section("Flagged samples", [Paragraph("None.")], note)
    names = samples_to_leave_out(checks)
    line, in_shell = spelling().leaving_out(names), shlex.join(["--exclude", *names])
    columns = [Column("sample", "Sample", names_samples=True), Column("kind", "Flag"), Column("reason", "Reason")]
    blocks: list[Block] = [
        Table("Flags", flags_table(checks), columns),
        Paragraph("Nothing was removed. To leave these samples out, keeping one of each set of duplicates:"),
        Code(line),
    ]
    if line != in_shell:
        blocks += [Paragraph("Or, with a command in the shell:"), Code(in_shell)]
    return Section("Flagged samples", blocks, note)


def _columns(checks: SampleChecks) -> Section:
    blocks: list[Block] = []
    if checks.effects:
        columns = [
            Column("column", "Column"),
            Column("share", "Share", ".1%"),
            Column("adjusted_share", "Adjusted share", ".1%"),
            Column("p_value", "p", p_value),
            Column("n_levels", "Levels", ".0f"),
            Column("n_samples", "Samples with a value", ",d"),
        ]
        note = (
            "The share is the part of all variance that a column explains by itself. Any column explains some by "
            "chance, and more if it has more levels; the adjusted share takes that off. p is how often shuffled values "
            f"explain as much, for each column on its own. {size_note(checks)}"
        )
        blocks.append(Table("Variance explained", annotations_table(checks).reset_index(), columns, note.strip()))
        blocks += _drivers(checks)
        chart = figures.draw_column_axes(Figure(layout="constrained"), checks)
        reading = "How much of each principal component a column explains, where that is 10% or more."
        blocks.append(Chart("Columns against principal components", chart, reading))
    scree = figures.draw_scree(Figure(layout="constrained"), checks)
    blocks.append(Chart("Scree plot", scree, "The first bars stand far above the rest if a few patterns dominate."))
    for kind, why in _WHY_LEFT_OUT.items():
        names = [repr(name) for name, found in checks.left_out.items() if found == kind]
        if names:
            blocks.append(Paragraph(f"Left out, since {why}: {', '.join(names)}.", is_note=True))
    return Section("What drives the samples", blocks)


def _drivers(checks: SampleChecks) -> list[Block]:
    effects = [effect for effect in (*checks.drivers, checks.label_effect) if effect is not None and effect.after]
    if not effects:
        return []
    table = pd.DataFrame(list(dict.fromkeys(effects)))
    table["after"] = table["after"].map(", ".join)
    columns = [
        Column("column", "Column"),
        Column("after", "After"),
        Column("share", "Further share", ".1%"),
        Column("p_value", "p", p_value),
    ]
    note = "A strong column can hide another. Here each is tested on what the columns before it leave unexplained."
    return [Table("After other columns", table, columns, note)]


def _confounded(checks: SampleChecks) -> Section:
    blocks: list[Block] = []
    pairs = pd.concat([important_pairs(checks), checks.confounded]).drop_duplicates()
    for place, pair in enumerate(pairs.head(_MOST_CROSS_TABLES).itertuples()):
        blocks.append(Paragraph(consequence(checks, pair.first, pair.second, pair.strength)))
        blocks += _cross_table(checks.columns[pair.first], checks.columns[pair.second], folded=place > 0)
    if len(pairs) > _MOST_CROSS_TABLES:
        columns = [Column("first", "Column"), Column("second", "With"), Column("strength", "Strength", ".2f")]
        blocks.append(Table("All confounded pairs", pairs, columns, folded=True))
    note = "Two columns are confounded if knowing one nearly tells you the other."
    return Section("Confounded columns", blocks, note)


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
