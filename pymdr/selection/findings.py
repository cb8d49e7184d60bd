"""From the numbers of a gene list, and of its evaluation, to their findings."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from pymdr.design.findings import difference_finding
from pymdr.findings import Finding, Kind, Status
from pymdr.scoring.uncertainty import LEVEL
from pymdr.selection.f_test import FALSE_DISCOVERY_RATE
from pymdr.selection.gene_list import GeneList
from pymdr.selection.result import SelectionEvaluation

_NEARLY_ALL = 0.9


def list_findings(stored: GeneList, genes: pd.DataFrame, evaluation: SelectionEvaluation | None) -> list[Finding]:
    """`genes` has the selection's columns of `var` without their prefix, for the selected genes that are left."""
    numbers = {"n_considered": stored.n_considered}
    found = [Finding(Kind.GENE_LIST, columns=(stored.labels,), size=stored.n_selected, numbers=numbers)]
    found.append(
        Finding(Kind.COMPONENTS, names=tuple(map(str, stored.components)), numbers={"is_papers": stored.rule.is_papers})
    )
    if len(genes) == stored.n_selected:  # in a subset of the genes, the columns no longer tell about the whole list
        found += _on_genes(stored, genes)
    if len(stored.gene_set_tests):
        sets = stored.gene_set_tests[stored.gene_set_tests["fdr"] < LEVEL]
        found.append(Finding(Kind.ENRICHED_SETS, names=tuple(sets["gene_set"]), size=len(stored.gene_set_tests)))
    if evaluation is None:
        return [*found, Finding(Kind.NOT_EVALUATED, Status.NOT_CHECKED), *stored.notes]
    found += evaluation_findings(evaluation)
    # A few genes that differ clearly are worth having, even if they are too few to set the samples apart.
    is_mostly_significant = "f_fdr" in genes and (genes["f_fdr"] <= FALSE_DISCOVERY_RATE).mean() >= 0.5
    is_open = any(own.kind in (Kind.DEPENDS_ON_REPEATS, Kind.GENES_DEPEND_ON_REPEATS) for own in found)
    is_refused = evaluation.finds_nothing and not is_mostly_significant and not is_open
    return found + [Finding(Kind.LIST_REFUSED, Status.STOP, (stored.labels,))] * is_refused


def _on_genes(stored: GeneList, genes: pd.DataFrame) -> Iterator[Finding]:
    test, is_cut = stored.f_test, False
    if test is not None:
        n_held = int((genes["f_fdr"] <= FALSE_DISCOVERY_RATE).sum())
        is_cut = test.n_significant > len(genes) and n_held >= _NEARLY_ALL * len(genes)
        if test.n_if_independent and test.n_if_independent > 10 * test.n_significant:
            yield Finding(Kind.GENES_DEPEND_ON_REPEATS, Status.LOOK, size=test.n_if_independent)
        if test.n_significant:
            numbers = {"n_held": n_held, "n_selected": len(genes), "n_shared": int(genes["f_selected"].sum())}
            yield Finding(Kind.SIGNIFICANT_GENES, size=test.n_significant, numbers=numbers)
        else:
            yield Finding(Kind.NO_SIGNIFICANT_GENE, Status.LOOK)
    if stored.n_resamples:
        n_stable = int((genes["frequency"] >= 0.5).sum())
        # Where more genes differ than the list holds, other samples are bound to put others first.
        kind, status = (
            (Kind.STABILITY, Status.FINE) if n_stable >= len(genes) / 2 or is_cut else (Kind.UNSTABLE_LIST, Status.LOOK)
        )
        yield Finding(
            kind, status, size=n_stable, numbers={"n_selected": len(genes), "n_resamples": stored.n_resamples}
        )


def evaluation_findings(result: SelectionEvaluation) -> list[Finding]:
    """The accuracies are averaged over the classifiers, since picking the best would flatter."""
    found, by_split, evidence = list(result.notes), result.by_split(), result.evidence
    if result.label_test is not None and result.p_value is not None:
        found.append(difference_finding(result.label_test, result.about.get("classes", ["", ""])))
    if by_split.empty:
        return [*found, Finding(Kind.NOT_EVALUATED, Status.LOOK, numbers={"lacks_components": True})]
    ours = by_split["pca"].to_numpy()
    if result.beats_chance:
        found.append(Finding(Kind.CLASSIFIES, p_value=result.p_accuracy))
    else:
        found.append(Finding(Kind.DOES_NOT_CLASSIFY if result.finds_nothing else Kind.MAY_CLASSIFY, Status.LOOK))
    low, high = evidence.interval(ours)
    found.append(
        Finding(Kind.ACCURACY, size=ours.mean(), numbers={"low": low, "high": high, "chance": evidence.chance})
    )
    for rival in ("all", "f_test"):
        gains = ours - by_split[rival].to_numpy()
        p_value = min(2 * evidence.p_gain(gains * np.sign(gains.mean())), 1.0)
        numbers = {"is_clear": p_value < LEVEL, "gain": gains.mean()}
        found.append(
            Finding(Kind.RIVAL_GENES, names=(rival,), size=by_split[rival].mean(), p_value=p_value, numbers=numbers)
        )
    return found
