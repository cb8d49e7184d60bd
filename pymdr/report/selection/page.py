"""The report of a stored gene selection."""

from base64 import b64encode
from pathlib import Path

import pandas as pd
from anndata import AnnData
from matplotlib.figure import Figure

from pymdr.files import StrPath, csv_text
from pymdr.report.pages import input_facts, write_page
from pymdr.report.selection.figures import draw_coefficients, draw_heatmap, draw_loadings
from pymdr.report.selection.verdict import GeneList, list_verdict, scale_caveat
from pymdr.selection.f_test import FALSE_DISCOVERY_RATE
from pymdr.selection.result import CLASSIFIERS, GENE_SETS
from pymdr.store.evaluations import evaluation_keys, matching_evaluation
from pymdr.store.gene_lists import f_test_table, gene_table, selected_values
from pymdr.store.selections import changes_since_selection, read_selection

_ROWS_SHOWN = 200
_HEATMAP_GENES = 40


class SelectionReport:
    """The selection that `adata` holds under `key`, with its evaluation if there is one of the same."""

    def __init__(self, adata: AnnData, key: str) -> None:
        self._adata = adata
        self._stored = read_selection(adata, key)
        self._changes = changes_since_selection(adata, self._stored)
        self._evaluation = None if self._changes else matching_evaluation(adata, self._stored)

    def verdict(self) -> list[str]:
        return list_verdict(self._gene_list(), self._evaluation, bool(evaluation_keys(self._adata)))

    def report(self, path: StrPath) -> Path:
        adata, stored, evaluation = self._adata, self._stored, self._evaluation
        genes, rule = gene_table(adata, stored), stored.rule
        _, z_scores, classes = selected_values(adata, stored, _HEATMAP_GENES)
        selector = ", ".join(f"{name} = {value}" for name, value in rule.given.items())
        rule_name = "the rule of Ocampo et al. 2014" if rule.is_papers else "the default rule"
        settings = {"Classes": stored.labels, "Selector": f"{rule_name}, {selector}"}
        accuracies = {}
        if evaluation is not None:
            settings["Evaluation"] = evaluation.about["splits"]
            by_dim = evaluation.summary().set_index(["classifier", "genes"]).groupby("n_components")
            accuracies = {dim: cells.to_dict() for dim, cells in by_dim["balanced_accuracy"] if cells.notna().any()}
        f_genes = None if stored.f_test is None else f_test_table(adata, stored)
        shown = genes.filter(["rank", "label", "score", "frequency", "highest_in", "fdr"])
        return write_page(
            "selection.html",
            path,
            about=stored.about,
            verdict=self.verdict(),
            is_papers_rule=rule.is_papers,
            has_frequency=stored.n_resamples > 0,
            genes=shown.head(_ROWS_SHOWN).to_dict("records"),
            n_selected=len(genes),
            csv=_as_download(genes),
            f_genes=[] if f_genes is None else f_genes.head(_ROWS_SHOWN).to_dict("records"),
            f_csv="" if f_genes is None else _as_download(f_genes),
            n_f_genes=0 if f_genes is None else len(f_genes),
            evaluation=accuracies,
            classifiers=CLASSIFIERS,
            gene_sets=GENE_SETS,
            coefficient_figure=draw_coefficients(Figure(layout="constrained"), stored),
            loading_figure=draw_loadings(Figure(layout="constrained"), stored),
            heatmap=draw_heatmap(Figure(layout="constrained"), z_scores, genes["label"].tolist(), classes),
            facts=input_facts(stored.about, settings),
        )

    def _gene_list(self) -> GeneList:
        stored, var = self._stored, self._adata.var
        rule, prefix = stored.rule, stored.prefix
        selected = var[var[f"{prefix}_selected"].to_numpy(dtype=bool)]
        # In a subset of the genes, the columns of `var` no longer tell about the whole list.
        is_whole = len(selected) == stored.n_selected
        n_significant = n_selected_significant = n_shared = n_stable = None
        if is_whole and stored.f_test is not None:
            n_significant = stored.f_test.n_significant
            n_selected_significant = int((selected[f"{prefix}_f_fdr"] <= FALSE_DISCOVERY_RATE).sum())
            n_shared = int(selected[f"{prefix}_f_selected"].sum())
        if is_whole and stored.n_resamples:
            n_stable = int((selected[f"{prefix}_frequency"] >= 0.5).sum())
        return GeneList(
            n_selected=stored.n_selected,
            n_considered=stored.n_considered,
            components=stored.components.tolist(),
            is_papers_rule=rule.is_papers,
            is_default_length=rule.n_genes is None and not rule.is_papers,
            n_significant=n_significant,
            n_selected_significant=n_selected_significant,
            n_shared_with_f_test=n_shared,
            n_resamples=stored.n_resamples,
            n_stable=n_stable,
            preparation=stored.preparation,
            caveats=stored.notes + scale_caveat(stored.about["scale"], rule.is_papers),
            changes=self._changes,
        )


def _as_download(table: pd.DataFrame) -> str:
    return b64encode(csv_text(table).encode()).decode()
