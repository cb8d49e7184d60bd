"""What an exploration's report shows. The sections on the samples are in the other reports too."""

import shlex
from typing import TYPE_CHECKING

import pandas as pd
from matplotlib.figure import Figure

from pymdr._support.wording import listed, listed_in_quotes, spelling
from pymdr.core.libraries import GENES_DETECTED, LIBRARY_SIZE, N_CELLS, SHARES
from pymdr.design.effects import MOST_TESTED
from pymdr.design.terms import crossed
from pymdr.exploration.advice import formula_section
from pymdr.exploration.checks import SampleChecks
from pymdr.exploration.figures import (
    annotated_columns,
    draw_cell_types,
    draw_column_axes,
    draw_distances,
    draw_proportions,
    draw_quality,
    draw_scree,
)
from pymdr.exploration.pictures import Drawing, with_shares
from pymdr.reducers import get_method
from pymdr.viewer import (
    Block,
    Chart,
    Code,
    Column,
    Page,
    Paragraph,
    Picture,
    Pictures,
    Section,
    Table,
    cite,
    cited,
    input_facts,
    p_value,
    software_sentence,
)
from pymdr.viewer.citations import cited_method, values_sentences
from pymdr.viewer.genes import axis_genes_section, axis_lines, gene_set_table

if TYPE_CHECKING:
    from pymdr.exploration.result import ExplorationResult


_FLAGS_IN_PRINT = 60
_MOST_SHAPES = 6

_MOST_CROSS_TABLES = 3


def exploration_page(result: "ExplorationResult") -> Page:
    about, model = result.about, result.checks.model
    settings = {
        "Labels": model.labels or "none",
        "Sources": ", ".join(source.name for source in model.sources) or "none named",
    }
    embedded_by = listed([cited_method(picture.method) for picture in result.pictures])
    methods = [
        *values_sentences(about),
        f"The {about['n_samples']:,} samples were embedded by {embedded_by}. The faithfulness of a picture is the area "
        f"under its R_NX curve {cite('rnx')}.",
        checks_method(result.checks),
    ]
    if result.after_terms is not None:
        methods.append(
            f"A second PCA is of the residuals after {listed_in_quotes(result.after_terms.terms)}, fitted without "
            "the labels."
        )
    if result.hidden_factors.size:
        methods.append("Hidden factors are the leading principal components of the model's residuals.")
    if result.cells is not None and result.cells.term:
        methods.append(
            "The log2 share of each type of cell in the samples was tested by a moderated t-test "
            f"{cite('moderated_t')}."
        )
    methods.append(software_sentence(about["versions"]))
    flags, *others = sample_sections(result.checks, result.cells.sample if result.cells else "", result.flags)
    of_types = _cell_types(result)
    summary = [
        *of_types[:1],
        _pictures(result),
        *([flags] if result.checks.flags and not result.checks.are_cells else []),
    ]
    return Page(
        title=f"pymdr explore: {about['name']}".removesuffix(": the data"),
        answer=result.answer(),
        sections=[
            *summary,
            *of_types[1:],
            *_correction(result),
            *_cells(result),
            *formula_section(result.recommendation, result.gene_model),
            *others,
            *_hidden(result),
            *_genes(result),
        ],
        facts=input_facts(about, settings),
        methods=" ".join(methods),
        n_summary=len(summary),
    )


def sample_pictures(result: "ExplorationResult") -> Pictures:
    """Coloured by what the verdict is about, or else by the first thing that any finding is about."""
    checks = result.checks
    columns = checks.columns[annotated_columns(checks)]
    extras = pd.concat([result.hidden_factors, result.quality], axis=1).reset_index(drop=True)
    columns = columns.join(extras.drop(columns=columns.columns, errors="ignore"))
    if result.hidden is not None and (is_clear := result.hidden.groups[0] >= 0).any():
        columns["hidden group"] = pd.Categorical(crossed(*result.hidden.groups.T[is_clear]) + 1)
    # The picture is to answer the question, even where a flag comes first.
    named = sorted(result.main_columns, key=lambda name: name != checks.model.labels)
    color, others = next(iter(named), None), named[1:]
    driving = {part for driver in checks.drivers for part in (driver.column, *driver.column.split(":"))} | {
        checks.model.labels
    }
    shapes = [
        name
        for name in others
        if name in driving and columns[name].dtype == "category" and columns[name].nunique() <= _MOST_SHAPES
    ]
    shown = [_shown(result, picture) for picture in result.pictures]
    if (after := result.after_terms) is not None:
        title = f"PCA after {listed(after.terms)}"
        shown.insert(
            1,
            Picture(
                title, after.coordinates, "corrected without the labels", axis_titles=with_shares(after.variance_ratio)
            ),
        )
    return Pictures(
        checks.names,
        shown,
        all_genes=result.all_genes,
        columns=columns,
        genes=result.gene_values,
        color=color,
        shape=next(iter(shapes), None),
        marked={} if checks.are_cells else marked_samples(checks),
    )


def _pictures(result: "ExplorationResult") -> Section:
    note = "Each point is a sample, and similar samples lie close. In PCA, distances and directions keep their meaning."
    if len(result.pictures) > 1:
        note += " The last picture bends them to keep each sample beside its true neighbours."
    note += " Faithfulness says how well neighbours are kept, from 0 (chance) to 1."
    return Section("The pictures" if result.cells is None else "The samples", [sample_pictures(result)], note)


def _shown(result: "ExplorationResult", picture: Drawing) -> Picture:
    return Picture(
        title=get_method(picture.method).title,
        coordinates=picture.coordinates,
        caption=f"faithfulness {picture.faithfulness:.2f}",
        axis_titles=result.axis_titles(picture),
        axis_genes=axis_lines(result.axis_genes[result.axis_genes["method"] == picture.method]),
    )


def _correction(result: "ExplorationResult") -> list[Section]:
    before, columns, after = result.before, result.checks.columns, result.pictures[0]
    if before is None:
        return []
    pictures = [
        Picture("Before", before.coordinates, axis_titles=with_shares(before.variance_ratio)),
        Picture("After", after.coordinates, axis_titles=result.axis_titles(after)),
    ]
    batch = next((name for name in before.batches if name in columns), None)
    note = "PCA before and after the correction. The batches should lie apart at first, and then be mixed."
    block = Pictures(result.checks.names, pictures, columns=columns, color=batch, marked=marked_samples(result.checks))
    return [Section("Before and after removing the batch", [block], note)]


def _cells(result: "ExplorationResult") -> list[Section]:
    cells = result.cells
    if cells is None or not cells.names:
        return []
    drawn = f"A random {len(cells.names):,} of the {cells.n_cells:,} cells."
    columns, flagged = cells.columns, set(result.flags["sample"])
    if flagged:
        of_cells = columns[cells.sample].astype(str)
        columns = columns.assign(**{"flagged sample": of_cells.where(of_cells.isin(flagged))})
    picture = Pictures(
        cells.names, [Picture(cells.picture, cells.coordinates)], columns, color=cells.by or cells.sample
    )
    return [Section("The cells", [picture], "All cells." if len(cells.names) == cells.n_cells else drawn)]


def _cell_types(result: "ExplorationResult") -> list[Section]:
    cells, blocks = result.cells, list[Block]()
    if cells is None or not cells.counts.size:
        return []
    if len(cells.composition) or cells.first_genes:
        note = (
            "Lines are 95% intervals; coloured ones pass an FDR of 5%. One type's rise lowers the shares of all others."
        )
        chart = draw_cell_types(Figure(layout="constrained"), cells.tests, cells.composition)
        blocks.append(Chart(f"What differs with {cells.term!r}", chart, note))
    first, blocks = [Section("What differs", blocks)] if blocks else [], []
    chart = draw_proportions(
        Figure(layout="constrained"), result.proportions, result.checks.columns.get(cells.term), result.flags["sample"]
    )
    blocks.append(Chart("Proportions of the cell types", chart))
    if cells.term:
        table = cells.tests.reset_index()
        table["first"] = [", ".join(cells.first_genes.get(name, ())) for name in cells.tests.index]
        columns = [
            Column("cell_type", "Type"),
            Column("n_cells", "Cells", ",d"),
            Column("proportion_p", "p, proportion", p_value),
        ]
        if cells.has_genes:
            columns += [
                Column("n_samples", "Samples with enough cells", "d"),
                Column("share", "Share of the genes' variance", ".0%"),
            ]
            columns += [Column("expression_p", "p, genes", p_value), Column("first", "First genes")]
        note = f"The effect of {cells.term!r}, tested on the samples. The p-values allow for the number of types."
        blocks.append(Table("In each cell type", table, columns, note))
    if len(cells.composition):
        columns = [
            Column("cell_type", "Type"),
            Column("contrast", "Contrast"),
            Column("log2_fold_change", "log2 change", "+.2f"),
        ]
        columns += [
            Column("low", "From", "+.2f"),
            Column("high", "To", "+.2f"),
            Column("p_value", "p", p_value),
            Column("fdr", "FDR", p_value),
        ]
        blocks.append(Table("The shares' changes", cells.composition, columns, folded=True))
    return [*first, Section("The cell types", blocks)]


def _hidden(result: "ExplorationResult") -> list[Section]:
    if result.hidden is None or not result.hidden.names:
        return []
    shares = zip(result.hidden.names, result.hidden.shares, strict=True)
    columns = [
        Column("sample", "Sample", names_samples=True),
        *(Column(name, name, "+.2f") for name in result.hidden.names),
    ]
    note = (
        f"Patterns that the model leaves: {listed([f'{name} with {share:.0%}' for name, share in shares])} of "
        "the variance. Colour the pictures by them. They were found with the labels, so never use them to score those "
        "labels."
    )
    table = Table("Hidden factors", result.hidden_factors.reset_index(), columns, folded=len(result.checks.names) > 12)
    return [Section("Hidden factors", [table], note)]


def _genes(result: "ExplorationResult") -> list[Section]:
    tables = []
    if result.named_axes:
        columns = [
            Column("axis", "Axis"),
            Column("program", "Program"),
            Column("correlation", "Correlation", "+.2f"),
            Column("markers", "Led by"),
        ]
        tables.append(Table("What the axes go with", result.programs, columns))
    if len(result.gene_set_tests):
        tables.append(gene_set_table(result.gene_set_tests))
    titles = [
        "Hidden factor" if method == "hidden" else get_method(method).title for method in result.axis_genes["method"]
    ]
    return axis_genes_section(result.axis_genes, titles, *tables)


def sample_sections(checks: SampleChecks, pooled_by: str = "", flags: pd.DataFrame | None = None) -> list[Section]:
    return [
        _flags(checks, pooled_by, checks.flags_table() if flags is None else flags),
        _columns(checks),
        *_confounded(checks),
        *_quality(checks),
        _distances(checks),
    ]


def marked_samples(checks: SampleChecks) -> dict[int, str]:
    return {flag.row: f"flagged: {flag.listed_as}" for flag in reversed(checks.flags)}


def checks_method(checks: SampleChecks) -> str:
    """For the methods paragraph."""
    text = "Samples were screened for outliers and duplicates by robust scores of their nearest-neighbour distances"
    if checks.searched:
        text += (
            f", and for wrong labels of {listed_in_quotes(checks.searched)} by the likelihood of their "
            "leave-one-out predictions from a ridge regression"
        )
    text += "."
    if checks.sex_column:
        text += " Recorded sex was checked against XIST and Y-linked genes."
    if checks.effects:
        text += f" The share of the variance explained by each term was tested by {cited('PERMANOVA', 'permanova')}."
    return text


def _flags(checks: SampleChecks, pooled_by: str, flags: pd.DataFrame) -> Section:
    if not checks.flags:
        return Section("Flagged samples", [Paragraph("None.")])
    names = checks.to_leave_out
    line, in_shell = spelling().leaving_out(names), shlex.join(["--exclude", *names])
    columns = [Column("sample", "Sample", names_samples=True), Column("action", "Advice"), Column("reason", "Reason")]
    if "genes" in flags and flags["genes"].any():
        columns.append(Column("genes", "Genes, against its like (log)"))
    blocks: list[Block] = [Table("Flagged samples", flags, columns, printed_rows=_FLAGS_IN_PRINT)]
    if checks.mended is not None:
        mended = checks.by_sample(checks.mended)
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
        blocks.append(Table("The model", checks.terms_table().reset_index(), columns, note))
    if checks.effects:
        columns = [
            Column("column", "Column"),
            *numbers,
            Column("n_levels", "Classes", ".0f"),
            Column("n_samples", "Samples with a value", ",d"),
        ]
        note = "Each column by itself. These p-values do not allow for the number of columns."
        blocks.append(Table("Variance explained", checks.annotations_table().reset_index(), columns, note))
        chart = draw_column_axes(Figure(layout="constrained"), checks)
        reading = "How much of each principal component a column explains, where that is 10% or more."
        blocks.append(Chart("Columns against principal components", chart, reading))
    scree = draw_scree(Figure(layout="constrained"), checks)
    blocks.append(Chart("Scree plot", scree, "The first bars stand far above the rest if a few patterns dominate."))
    return Section("What drives the samples", blocks)


def _quality(checks: SampleChecks) -> list[Section]:
    if checks.quality.empty:
        return []
    table = checks.quality_table().reset_index()
    formats = {**dict.fromkeys((N_CELLS, LIBRARY_SIZE, GENES_DETECTED), ",.0f"), **dict.fromkeys(SHARES, ".1%")}
    columns = [Column("sample", "Sample", names_samples=True)]
    columns += [Column(name, name[0].upper() + name[1:], formats.get(name, ".2f")) for name in table.columns[1:]]
    chart = Chart("Library quality", draw_quality(Figure(layout="constrained"), checks))
    note = "A row for each sample; flagged ones are red. The distance to its replicates is 1 for the usual sample."
    return [Section("Library quality", [chart, Table("The measures", table, columns, folded=True)], note)]


def _confounded(checks: SampleChecks) -> list[Section]:
    pairs, blocks = checks.confounded_table(), list[Block]()
    if pairs.empty:
        return []
    places = {name: place for place, name in enumerate(annotated_columns(checks))}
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
    chart = draw_distances(Figure(layout="constrained"), checks)
    return Section("Sample distances", [Chart("Sample distances", chart)], note)
