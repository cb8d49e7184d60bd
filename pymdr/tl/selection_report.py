"""The HTML report of a gene selection."""

import json
from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from anndata import AnnData
from matplotlib.figure import Figure

from pymdr.files import StrPath, csv_text
from pymdr.report.pages import input_facts, write_page
from pymdr.report.selection.figures import draw_coefficients, draw_heatmap, draw_loadings
from pymdr.report.selection.verdict import GeneList, list_verdict, scale_caveat
from pymdr.selection.evaluation import CLASSIFIERS, GENE_SETS
from pymdr.selection.f_test import FALSE_DISCOVERY_RATE
from pymdr.selection.result import SelectionEvaluation
from pymdr.selection.rule import Rule
from pymdr.store.entries import is_ours
from pymdr.store.selections import changes_since_selection, has_same_origin, read_selection
from pymdr.tl.evaluation import KIND as EVALUATION
from pymdr.tl.evaluation import stored_evaluation
from pymdr.tl.genes import f_test_table, gene_table, selected_values

_ROWS_SHOWN = 200
_HEATMAP_GENES = 40


def report_selection(adata: AnnData, path: StrPath, key: str = "pca") -> Path:
    """Write the report of `select_genes`.

    It shows the result of `evaluate_selection` only if that had the same labels, genes, values, split and settings,
    and begins by saying so if the data have changed since the genes were selected.

    Examples
    --------
    >>> import pymdr, tempfile
    >>> adata = pymdr.datasets.simulate(20, 200, 20, shift=3)
    >>> pymdr.tl.select_genes(adata, "class", n_resamples=5, progress=False)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     report_selection(adata, f"{folder}/genes.html").name
    'genes.html'
    """
    entry, genes = read_selection(adata, key), gene_table(adata, key)
    about, (verdict, evaluation) = json.loads(entry["about"]), _conclusions(adata, key)
    rule = Rule(**entry["params"])
    _, z_scores, classes = selected_values(adata, key, _HEATMAP_GENES)
    selector = ", ".join(f"{name} = {value}" for name, value in rule.given.items())
    rule_name = "the rule of Ocampo et al. 2014" if rule.is_papers else "the default rule"
    settings = {"Classes": about["labels"], "Selector": f"{rule_name}, {selector}"}
    accuracies = {}
    if evaluation is not None:
        settings["Evaluation"] = evaluation.about["splits"]
        by_dim = evaluation.summary().set_index(["classifier", "genes"]).groupby("n_components")["balanced_accuracy"]
        accuracies = {dim: cells.to_dict() for dim, cells in by_dim if cells.notna().any()}
    has_f_test = "f_test" in entry
    f_genes = f_test_table(adata, key) if has_f_test else None
    shown = ["rank", "label", "score", "frequency", "highest_in", *(["fdr"] if has_f_test else [])]
    return write_page(
        "selection.html",
        path,
        about=about,
        verdict=verdict,
        is_papers_rule=rule.is_papers,
        has_frequency=entry["n_resamples"] > 0,
        genes=genes[shown].head(_ROWS_SHOWN).to_dict("records"),
        n_selected=len(genes),
        csv=_as_download(genes),
        f_genes=[] if f_genes is None else f_genes.head(_ROWS_SHOWN).to_dict("records"),
        f_csv="" if f_genes is None else _as_download(f_genes),
        n_f_genes=0 if f_genes is None else len(f_genes),
        evaluation=accuracies,
        classifiers=CLASSIFIERS,
        gene_sets=GENE_SETS,
        coefficient_figure=draw_coefficients(Figure(layout="constrained"), entry),
        loading_figure=draw_loadings(Figure(layout="constrained"), entry),
        heatmap=draw_heatmap(Figure(layout="constrained"), z_scores, genes["label"].tolist(), classes),
        facts=input_facts(about, settings),
    )


def selection_verdict(adata: AnnData, key: str = "pca") -> list[str]:
    """The first lines of the report."""
    return _conclusions(adata, key)[0]


def _as_download(table: pd.DataFrame) -> str:
    return b64encode(csv_text(table).encode()).decode()


def _conclusions(adata: AnnData, key: str) -> tuple[list[str], SelectionEvaluation | None]:
    entry = read_selection(adata, key)
    genes = _gene_list(adata, entry)
    evaluation_keys = [name for name, stored in adata.uns.items() if is_ours(stored, EVALUATION)]
    evaluation = None if genes.changes else _matching_evaluation(adata, entry, evaluation_keys)
    return list_verdict(genes, evaluation, bool(evaluation_keys)), evaluation


def _gene_list(adata: AnnData, entry: Mapping) -> GeneList:
    about, rule, prefix = json.loads(entry["about"]), Rule(**entry["params"]), entry["prefix"]
    selected = adata.var[adata.var[f"{prefix}_selected"].to_numpy(dtype=bool)]
    n_selected = np.size(entry["selected_genes"])
    # In a subset of the genes, the columns of `var` no longer tell about the whole list.
    is_whole = len(selected) == n_selected
    has_f_test = "f_test" in entry and is_whole
    return GeneList(
        n_selected=n_selected,
        n_considered=int(entry["n_considered"]),
        components=[int(number) for number in np.atleast_1d(entry["components"])],
        is_papers_rule=rule.is_papers,
        is_default_length=rule.n_genes is None and not rule.is_papers,
        n_significant=int(entry["f_test"]["n_significant"]) if has_f_test else None,
        n_selected_significant=int((selected[f"{prefix}_f_fdr"] <= FALSE_DISCOVERY_RATE).sum()) if has_f_test else None,
        n_shared_with_f_test=int(selected[f"{prefix}_f_selected"].sum()) if has_f_test else None,
        n_resamples=int(entry["n_resamples"]),
        n_stable=int((selected[f"{prefix}_frequency"] >= 0.5).sum()) if entry["n_resamples"] and is_whole else None,
        preparation=about.get("preparation", []),
        caveats=about.get("notes", []) + scale_caveat(about["scale"], rule.is_papers),
        changes=changes_since_selection(adata, entry),
    )


def _matching_evaluation(adata: AnnData, entry: Mapping, keys: list[str]) -> SelectionEvaluation | None:
    ours = entry["params"]
    for key in keys:
        evaluation = stored_evaluation(adata, key)
        theirs = evaluation.about["selector"]
        is_same_rule = set(ours) == set(theirs) and all(
            np.array_equal(np.ravel(ours[name]), np.ravel(theirs[name])) for name in ours
        )
        if is_same_rule and has_same_origin(entry, adata.uns[key]):
            return evaluation
    return None
