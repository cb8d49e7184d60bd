"""The report of a stored gene selection."""

import pandas as pd
from anndata import AnnData
from matplotlib.figure import Figure

from pymdr._support.wording import listed_in_quotes
from pymdr.core import Array
from pymdr.core.geometry import Geometry
from pymdr.core.samples import Samples
from pymdr.errors import DegenerateError
from pymdr.findings import Finding, Kind
from pymdr.reducers import get_method
from pymdr.report.selection.evaluation import accuracy_section, evaluation_methods
from pymdr.report.selection.figures import draw_coefficients, draw_heatmap, draw_loadings
from pymdr.selection.findings import list_findings
from pymdr.store.gene_lists import f_test_table, gene_table, selected_values
from pymdr.store.selections import COLUMNS, F_COLUMNS, matching_evaluation, read_selection, selection_freshness
from pymdr.viewer import (
    Chart,
    Column,
    Page,
    Paragraph,
    Picture,
    Pictures,
    Reportable,
    Section,
    cite,
    input_facts,
    software_sentence,
)
from pymdr.viewer.citations import values_sentences
from pymdr.viewer.genes import gene_set_table, shown_genes

_HEATMAP_GENES = 40
_GENES_TO_COLOUR_BY = 20
_RANK = Column("rank", "Rank", "d")
_FLATTERS = "These genes were chosen with these samples' labels, so the classes look better than new samples would."


class SelectionReport(Reportable):
    """The selection that `adata` holds under `key`, with its evaluation if there is one of the same."""

    def __init__(self, adata: AnnData, key: str) -> None:
        self._adata = adata
        self._stored = read_selection(adata, key)
        self._freshness = selection_freshness(adata, self._stored)
        self._evaluation = None if self._freshness.changes else matching_evaluation(adata, self._stored)

    def found(self) -> list[Finding]:
        prefix, var = f"{self._stored.prefix}_", self._adata.var
        own = var.filter([prefix + name for name in COLUMNS + F_COLUMNS]).rename(
            columns=lambda name: name.removeprefix(prefix)
        )
        return self._freshness.findings() + list_findings(
            self._stored, own[own["selected"].to_numpy(dtype=bool)], self._evaluation
        )

    @property
    def gene_set_tests(self) -> pd.DataFrame:
        """With `gene_sets`: for each `gene_set`, the `direction` in the second class, `p_value` and `fdr`."""
        return self._stored.gene_set_tests

    @property
    def genes(self) -> pd.DataFrame:
        """As `pymdr.tl.selected_genes`."""
        return gene_table(self._adata, self._stored)

    @property
    def f_test_genes(self) -> pd.DataFrame:
        """As `pymdr.tl.f_test_genes`."""
        return f_test_table(self._adata, self._stored)

    def page(self) -> Page:
        stored, evaluation, genes = self._stored, self._evaluation, self.genes
        _, z_scores, classes = selected_values(self._adata, stored)
        heatmap = draw_heatmap(_figure(), z_scores[:, :_HEATMAP_GENES], genes["label"].tolist(), classes)
        sections = [
            Section(
                "The samples in these genes",
                [
                    Paragraph(_FLATTERS, is_note=True),
                    *self._pictures(z_scores, classes, genes),
                    Chart("The first genes", heatmap),
                ],
            ),
            self._gene_section(genes),
        ]
        selector = ", ".join(f"{name} = {value}" for name, value in stored.rule.given.items())
        rule_name = "the rule of Ocampo et al. 2014" if stored.rule.is_papers else "the default rule"
        settings = {"Classes": stored.labels, "Selector": f"{rule_name}, {selector}"}
        if evaluation is not None:
            sections.append(accuracy_section(evaluation))
            settings["Evaluation"] = evaluation.about["splits"]
        if stored.f_test is not None:
            sections.append(self._f_test_section())
        charts = [
            Chart("Components", draw_coefficients(_figure(), stored)),
            Chart("Loadings", draw_loadings(_figure(), stored)),
        ]
        return Page(
            title=f"pymdr gene selection in {stored.about['name']}, by {stored.labels}",
            answer=self.answer(),
            sections=[*sections, Section("Components and loadings", charts)],
            facts=input_facts(stored.about, settings),
            methods=self._methods(),
        )

    def _gene_section(self, genes: pd.DataFrame) -> Section:
        stored = self._stored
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
            notes.append(f"FDR is its false discovery rate by {self._f_test}.")
        table = shown_genes("Genes", genes, [_RANK], [*columns, Column("highest_in", "Highest in")])
        sets = [gene_set_table(stored.gene_set_tests)] if len(stored.gene_set_tests) else []
        return Section("The genes", [table, *sets], " ".join(notes))

    @property
    def _f_test(self) -> str:
        adjusted = [own.columns for own in self._stored.notes if own.kind == Kind.ADJUSTED]
        if not adjusted:
            return "a one-way F-test, which allows for no batch and no pairing"
        return f"an F-test after {listed_in_quotes(adjusted[0])}, with variances moderated as in limma"

    def _f_test_section(self) -> Section:
        columns = [
            Column("fdr", "FDR", ".2g"),
            Column("highest_in", "Highest in"),
            Column("selected", "On both lists", lambda is_selected: "yes" if is_selected else "no"),
        ]
        table = shown_genes("F-test genes", self.f_test_genes, [_RANK], columns, folded=True)
        return Section("The F-test's list", [table], "As many genes, each tested alone by an analysis of variance.")

    def _pictures(self, z_scores: Array, classes: pd.Series, genes: pd.DataFrame) -> list[Pictures]:
        stored, n_axes = self._stored, min(3, len(z_scores) - 1, z_scores.shape[1])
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

    def _methods(self) -> str:
        stored, rule = self._stored, self._stored.rule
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
            sentences.append(f"False discovery rates are those of {self._f_test} {cite('benjamini_hochberg')}.")
        if stored.n_resamples:
            sentences.append(f"The selection was repeated on {stored.n_resamples} random four fifths of each class.")
        if self._evaluation is not None:
            sentences.append(evaluation_methods(self._evaluation))
        return " ".join([*sentences, software_sentence(stored.about["versions"])])


def _figure() -> Figure:
    return Figure(layout="constrained")
