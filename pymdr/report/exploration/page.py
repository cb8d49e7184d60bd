"""What an exploration's report shows."""

from typing import TYPE_CHECKING

import pandas as pd
from matplotlib.figure import Figure

from pymdr._support.wording import listed
from pymdr.exploration.pictures import Drawing
from pymdr.reducers import get_method
from pymdr.report.exploration.figures import annotated_columns, draw_proportions
from pymdr.report.exploration.formula import formula_section
from pymdr.report.exploration.sections import checks_method, marked_samples, sample_sections
from pymdr.report.exploration.tables import with_shares
from pymdr.viewer import (
    Block,
    Chart,
    Column,
    Page,
    Picture,
    Pictures,
    Section,
    Table,
    cite,
    input_facts,
    software_sentence,
)
from pymdr.viewer.blocks import p_value
from pymdr.viewer.citations import cited_method, values_sentences
from pymdr.viewer.genes import axis_genes_section, axis_lines, gene_set_table

if TYPE_CHECKING:
    from pymdr.report.exploration.result import ExplorationResult

_MOST_SHAPES = 6


def exploration_page(result: "ExplorationResult") -> Page:
    about, model = result.about, result.checks.model
    settings = {
        "Labels": model.labels or "none",
        "Sources": ", ".join(own.name for own in model.sources) or "none named",
    }
    embedded_by = listed([cited_method(picture.method) for picture in result.pictures])
    methods = [
        *values_sentences(about),
        f"The {about['n_samples']:,} samples were embedded by {embedded_by}. The faithfulness of a picture is the area "
        f"under its R_NX curve {cite('rnx')}; of the nonlinear methods tried, the most faithful is shown.",
        checks_method(result.checks),
        *["Hidden factors are the leading principal components of the model's residuals."]
        * (result.hidden_factors.size > 0),
        software_sentence(about["versions"]),
    ]
    flags, *others = sample_sections(result.checks, result.cells.sample if result.cells else "")
    formula = [] if result.checks.are_cells else formula_section(result.recommendation, result.gene_model)
    return Page(
        title=f"pymdr explore: {about['name']}".removesuffix(": the data"),
        answer=result.answer(),
        sections=[
            _pictures(result),
            *_correction(result),
            *_cells(result),
            *[flags] * (not result.checks.are_cells),
            *formula,
            *others,
            *_hidden(result),
            *_genes(result),
        ],
        facts=input_facts(about, settings),
        methods=" ".join(methods),
    )


def _pictures(result: "ExplorationResult") -> Section:
    """Coloured by what the verdict is about, or else by the first thing that any finding is about."""
    checks = result.checks
    columns = checks.columns[annotated_columns(checks)]
    extras = pd.concat([result.hidden_factors, result.quality], axis=1).reset_index(drop=True)
    columns = columns.join(extras.drop(columns=columns.columns, errors="ignore"))
    color, others = next(iter(result.main_columns), None), result.main_columns[1:]
    driving = {part for driver in checks.drivers for part in (driver.column, *driver.column.split(":"))} | {
        checks.model.labels
    }
    shapes = [
        name
        for name in others
        if name in driving and columns[name].dtype == "category" and columns[name].nunique() <= _MOST_SHAPES
    ]
    pictures = Pictures(
        checks.names,
        [_shown(result, picture) for picture in result.pictures],
        columns=columns,
        genes=result.gene_values,
        color=color,
        shape=next(iter(shapes), None),
        marked={} if checks.are_cells else marked_samples(checks),
    )
    note = (
        "Each point is a sample, and similar samples lie close. In PCA, distances and directions keep their "
        "meaning. The other picture bends them to keep each sample beside its true neighbours. Faithfulness says "
        "how well neighbours are kept, from 0 (chance) to 1."
    )
    return Section("The pictures" if result.cells is None else "The samples", [pictures], note)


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
    block = Pictures(result.checks.names, pictures, columns=columns, color=batch)
    return [Section("Before and after removing the batch", [block], note)]


def _cells(result: "ExplorationResult") -> list[Section]:
    cells = result.cells
    if cells is None:
        return []
    picture = Pictures(
        cells.names, [Picture(cells.picture, cells.coordinates)], cells.columns, color=cells.by or cells.sample
    )
    drawn = (
        "All cells."
        if len(cells.names) == cells.n_cells
        else f"A random {len(cells.names):,} of the {cells.n_cells:,} cells."
    )
    blocks: list[Block] = [picture]
    if cells.counts.size:
        chart = draw_proportions(
            Figure(layout="constrained"), result.proportions, result.checks.columns.get(cells.term)
        )
        blocks.append(Chart("Proportions of the cell types", chart))
    if cells.term:
        columns = [
            Column("cell_type", "Type"),
            Column("n_cells", "Cells", ",d"),
            Column("proportion_p", "p, proportion", p_value),
        ]
        columns += [
            Column("n_samples", "Samples with enough cells", "d"),
            Column("share", "Share of the genes' variance", ".0%"),
        ]
        note = f"The effect of {cells.term!r}, tested on the samples. The p-values allow for the number of types."
        blocks.append(
            Table(
                "In each cell type",
                cells.tests.reset_index(),
                [*columns, Column("expression_p", "p, genes", p_value)],
                note,
            )
        )
    return [Section("The cells", blocks, drawn)]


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
        "the variance. "
        "Colour the pictures by them. They were found with the labels, so never use them to score those labels."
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
