"""The report of a stored gene selection."""

from typing import TYPE_CHECKING

import pandas as pd
from matplotlib.figure import Figure

from pymdr._support.wording import listed_in_quotes
from pymdr.core import Array
from pymdr.core.geometry import Geometry
from pymdr.core.samples import Samples
from pymdr.design.adjustment import Adjusted
from pymdr.errors import DegenerateError
from pymdr.reducers import get_method
from pymdr.selection.figures import draw_coefficients, draw_loadings
from pymdr.selection.gene_list import (
    selected_values,
)
from pymdr.selection.result import accuracy_section, evaluation_methods
from pymdr.viewer import (
    Chart,
    Column,
    Page,
    Paragraph,
    Picture,
    Pictures,
    Section,
    cite,
    input_facts,
    software_sentence,
)
from pymdr.viewer.citations import values_sentences
from pymdr.viewer.genes import gene_set_table, shown_genes
from pymdr.viewer.heatmap import draw_heatmap

if TYPE_CHECKING:
    from pymdr.selection.verdict import SelectionResult


_HEATMAP_GENES = 40
_GENES_TO_COLOUR_BY = 20
_RANK = Column("rank", "Rank", "d")
_FLATTERS = "These genes were chosen with these samples' labels, so the classes look better than new samples would."


def selection_page(result: "SelectionResult") -> Page:
    stored, evaluation, genes = result.stored, result.evaluation, result.genes
    _, z_scores, classes = selected_values(result.adata, stored)
    heatmap = draw_heatmap(_figure(), z_scores[:, :_HEATMAP_GENES], genes["label"].tolist(), classes)
    sections = [
        Section(
            "The samples in these genes",
            [
                Paragraph(_FLATTERS, is_note=True),
                *_pictures(result, z_scores, classes, genes),
                Chart("The first genes", heatmap),
            ],
        ),
        _gene_section(result, genes),
    ]
    selector = ", ".join(f"{name} = {value}" for name, value in stored.rule.given.items())
    rule_name = "the rule of Ocampo et al. 2014" if stored.rule.is_papers else "the default rule"
    settings = {"Classes": stored.labels, "Selector": f"{rule_name}, {selector}"}
    if evaluation is not None:
        sections.append(accuracy_section(evaluation))
        settings["Evaluation"] = evaluation.about["splits"]
    if stored.f_test is not None:
        sections.append(_f_test_section(result))
    charts = [
        Chart("Components", draw_coefficients(_figure(), stored)),
        Chart("Loadings", draw_loadings(_figure(), stored)),
    ]
    return Page(
        title=f"pymdr gene selection in {stored.about['name']}, by {stored.labels}",
        answer=result.answer(),
        sections=[*sections, Section("Components and loadings", charts)],
        facts=input_facts(stored.about, settings),
        methods=_methods(result),
    )


def _gene_section(result: "SelectionResult", genes: pd.DataFrame) -> Section:
    stored = result.stored
    columns = [Column("score", "Score", ".4f")]
    if stored.rule.is_papers:
        notes = ["A gene's score is its smallest absolute loading in the kept components."]
    else:
        notes = ["A gene's score says how closely it follows the direction that separates the classes."]
    if stored.n_resamples:
        columns.append(Column("frequency", "Selected in", ".0%"))
        notes.append('"Selected in" is the share of resamples, each of four fifths of the samples, that pick it.')
    if stored.f_test is not None:
        columns.append(Column("fdr", "FDR", ".2g"))
        notes.append(f"FDR is its false discovery rate by {_f_test(result)}.")
    table = shown_genes("Genes", genes, [_RANK], [*columns, Column("highest_in", "Highest in")])
    sets = [gene_set_table(stored.gene_set_tests)] if len(stored.gene_set_tests) else []
    return Section("The genes", [table, *sets], " ".join(notes))


def _f_test(result: "SelectionResult") -> str:
    adjusted = [note.terms for note in result.stored.notes if isinstance(note, Adjusted)]
    if not adjusted:
        return "a one-way F-test, which allows for no batch and no pairing"
    return f"an F-test after {listed_in_quotes(adjusted[0])}, with variances moderated as in limma"


def _f_test_section(result: "SelectionResult") -> Section:
    columns = [
        Column("fdr", "FDR", ".2g"),
        Column("highest_in", "Highest in"),
        Column("selected", "On both lists", lambda is_selected: "yes" if is_selected else "no"),
    ]
    table = shown_genes("F-test genes", result.f_test_genes, [_RANK], columns, folded=True)
    return Section("The F-test's list", [table], "As many genes, each tested alone by an analysis of variance.")


def _pictures(result: "SelectionResult", z_scores: Array, classes: pd.Series, genes: pd.DataFrame) -> list[Pictures]:
    stored, n_axes = result.stored, min(3, len(z_scores) - 1, z_scores.shape[1])
    names = stored.samples.dropna(subset="class")["name"].tolist()
    if n_axes < 1 or len(names) != len(classes):  # a subset of a selection in format 1
        return []
    try:
        fit = get_method("pca").fit_available(Geometry(Samples(z_scores)), {"n_components": n_axes})
    except DegenerateError:  # only constant genes are left
        return []
    titles = [f"PC {axis + 1} ({share:.0%})" for axis, share in enumerate(fit.diagnostic("variance_ratio"))]
    first = pd.DataFrame(z_scores, columns=genes["label"]).iloc[:, :_GENES_TO_COLOUR_BY]
    picture = Picture("PCA of the selected genes", fit.embedding, axis_titles=titles)
    return [Pictures(names, [picture], classes.to_frame(stored.labels), first.loc[:, ~first.columns.duplicated()])]


def _methods(result: "SelectionResult") -> str:
    stored, rule = result.stored, result.stored.rule
    genes = "standardised genes" if rule.standardize else "genes"
    if rule.is_papers:
        how = "by their loadings on all of the kept principal components"
    else:
        how = "by their loading on the classes' direction in principal components, a variant of PCA-based selection"
    sentences = [
        *values_sentences(stored.about),
        f"Of {stored.n_considered:,} {genes}, {stored.n_selected:,} were selected {how} {cite('ocampo')}.",
    ]
    if stored.f_test is not None:
        sentences.append(f"False discovery rates are those of {_f_test(result)} {cite('benjamini_hochberg')}.")
    if stored.n_resamples:
        sentences.append(f"The selection was repeated on {stored.n_resamples} random four fifths of each class.")
    if result.evaluation is not None:
        sentences.append(evaluation_methods(result.evaluation))
    return " ".join([*sentences, software_sentence(stored.about["versions"])])


def _figure() -> Figure:
    return Figure(layout="constrained")
