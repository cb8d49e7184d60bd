"""The steps of a test of each gene."""

import numpy as np
import pandas as pd
from anndata import AnnData
from scipy.linalg import null_space

from pymdr._support.checks import as_list
from pymdr._support.progress import bar
from pymdr.annotation.gene_sets import compare_sets, match_sets, with_fdr
from pymdr.annotation.symbols import GeneNames
from pymdr.core import Array
from pymdr.design.caveats import Unlabelled
from pymdr.design.gene_model import gene_model
from pymdr.design.genes.moderation import levels_of
from pymdr.design.genes.testing import GeneTester
from pymdr.design.genes.values import GeneValues
from pymdr.differential.choices import Question
from pymdr.differential.expected import Expectation, expectations, observe
from pymdr.differential.lists import ContrastList, GeneLists, on_or_off
from pymdr.differential.options import DifferentialOptions
from pymdr.differential.result import DifferentialResult
from pymdr.exploration.advice import on_the_design
from pymdr.exploration.run import Checked, checked_anew, checked_in
from pymdr.store.codec import Entry
from pymdr.store.embeddings import claim_key
from pymdr.store.entries import DIFFERENTIAL, EXPLORATION, is_ours, result_entry, write_result
from pymdr.store.freshness import require_fresh
from pymdr.store.inputs import require_anndata

_MOST_VALUES_KEPT = 1_500_000  # for the page, where a click on a gene shows them
_FEWEST_GENES = 2


def run_differential(adata: AnnData, options: DifferentialOptions, explored: Entry | None = None) -> DifferentialResult:
    """`explored` is the stored exploration of these data, if they do not hold it themselves."""
    require_anndata(adata)
    key = claim_key(adata, DIFFERENTIAL, options.key_added)
    if explored is None and not options.sets_the_model and is_ours(adata.uns.get(EXPLORATION), EXPLORATION):
        explored = result_entry(adata.uns, EXPLORATION, EXPLORATION)
        require_fresh(adata, explored)
    if explored is None:
        checked = checked_anew(adata, options.for_exploring())
    else:
        checked = checked_in(adata, explored, as_list(options.reference), as_list(options.contrasts))
    result = _tested(checked, options)
    write_result(adata, key, DIFFERENTIAL, result, checked.source)
    return result


def _tested(checked: Checked, options: DifferentialOptions) -> DifferentialResult:
    checks, advice, parts = checked.checks, checked.advice, checked.gene_values(options.prepare)
    whole = gene_model(checks.model, advice)
    if whole.residual_df < 1:
        raise ValueError(f"The model {advice.formula} leaves no replicates to measure the genes' noise by.")
    first = next(iter(parts.values()))
    names = GeneNames(first.var)
    expected = expectations(as_list(options.expect), names, whole.comparisons)
    sets = {} if options.gene_sets is None else match_sets(options.gene_sets, names)
    wants_factors = checks.model.given_terms is None if options.hidden_factors is None else options.hidden_factors
    lists, untested = [], list(whole.inestimable)
    for cell_type, values in bar("Testing the cell types", list(parts.items())) if len(parts) > 1 else parts.items():
        question = Question(checks, advice, values.absent, options.fdr, wants_factors)
        found = _lists(cell_type, values, question, expected, _MOST_VALUES_KEPT // len(parts))
        if found is None:
            untested.append(cell_type)
        else:
            lists.append(found)
    if not lists:
        raise ValueError("No gene has enough reads or values in enough samples for a test.")
    doubts = [*checks.side_findings(), *on_the_design(checks, advice.question)]
    return DifferentialResult(
        lists=lists,
        names=pd.DataFrame({"gene": first.genes.astype(str), "symbol": names.symbols}),
        column=advice.question,
        formula=advice.formula,
        rate=options.fdr,
        are_counts=first.are_counts,
        has_lengths=first.lengths is not None,
        about=checked.about,
        notes=[found for found in doubts if found.is_urgent or isinstance(found, Unlabelled)] + checked.pooling_notes,
        untested=untested,
        gene_set_tests=_gene_set_tests(lists, sets),
    )


def _lists(
    cell_type: str, values: GeneValues, question: Question, expected: list[Expectation], n_values: int
) -> GeneLists | None:
    """None if too few samples or reads are left."""
    model = question.model()
    if model is None or len((tester := GeneTester.of(values, model)).genes) < _FEWEST_GENES:
        return None
    factors = tester.factors(model)
    alternatives = list(question.alternatives(tester, model, factors))
    used = question.used(factors)
    test, sides = tester.test(model, used), model.sides
    with_gaps = values.pooled(model.pools).matrix if not values.are_counts else np.zeros((len(model.design), 0))
    contrasts = [
        ContrastList.of(
            test,
            row,
            comparison,
            sides[row],
            alternatives,
            question.rate,
            on_or_off(with_gaps, sides[row] * comparison.is_main),
        )
        for row, comparison in enumerate(model.comparisons)
    ]
    observed = list(observe(expected, model.comparisons, sides, test, tester.genes))
    ranks = np.min([np.argsort(contrast.best_first) for contrast in contrasts], axis=0)
    ranks[[seen.gene for seen in observed if seen.gene >= 0]] = -1
    shown = np.sort(np.argsort(ranks, kind="stable")[: max(n_values // len(model.design), 200)])
    variable = question.checks.model.all_variables[question.advice.question]
    classes = [
        str(value) if variable.has_classes else f"{value:g}" for value in variable.values.iloc[model.first_samples]
    ]
    return GeneLists(
        cell_type=cell_type,
        samples=model.design.index.tolist(),
        classes=classes,
        class_codes=variable.codes[model.first_samples],
        genes=tester.genes,
        levels=levels_of(test.logs),
        contrasts=contrasts,
        shown=shown,
        values=test.logs[:, shown].astype(np.float32),
        other_terms=test.model.design @ null_space(test.model.contrasts.T),
        tested_terms=test.model.design @ test.model.contrasts,
        factors=used.values / used.values.std(axis=0, ddof=1) if used else factors.values[:, :0],
        factors_follow_labels=factors.follow_labels and question.wants_factors,
        correlation=np.nan if model.subjects is None else test.model.correlation,
        expected=observed,
    )


def _gene_set_tests(lists: list[GeneLists], sets: dict[str, Array]) -> pd.DataFrame:
    tables = []
    for part in lists if sets else ():
        for contrast in part.contrasts:
            t = contrast.table["t"].set_axis(part.genes).dropna()
            places = {name: t.index.get_indexer(genes) for name, genes in sets.items()}
            usable = {name: found[found >= 0] for name, found in places.items() if 1 < np.sum(found >= 0) < len(t) - 1}
            if usable:
                table = with_fdr(compare_sets(t.to_numpy(), usable))
                table.insert(0, "contrast", contrast.name)
                tables.append(table.assign(cell_type=part.cell_type) if part.cell_type else table)
    return pd.concat(tables).sort_values("p_value", kind="stable", ignore_index=True) if tables else pd.DataFrame()
