"""The steps of a gene selection and of its evaluation, which start from the same values, classes and splits."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.wording import spelling
from pymdr.analysis import AnalysisInput, columns_in, labels_of
from pymdr.annotation.gene_sets import compare_sets, match_sets, with_fdr
from pymdr.errors import OptionError
from pymdr.findings import Finding
from pymdr.selection.evaluation import evaluate
from pymdr.selection.gene_list import FTestList, GeneList, claim_names, selection_key, write_columns
from pymdr.selection.options import CohortOptions, EvaluationOptions, SelectionOptions
from pymdr.selection.result import SelectionEvaluation
from pymdr.selection.stability import Cohort, select_with_resamples
from pymdr.store.codec import decode
from pymdr.store.columns import read_split
from pymdr.store.embeddings import claim_key
from pymdr.store.entries import EVALUATION, SELECTION, result_entry, writable, write_result
from pymdr.store.freshness import source_record
from pymdr.store.inputs import read_input
from pymdr.store.leak_guard import refuse_leaked_labels, traces_under
from pymdr.store.provenance import digest


@dataclass(frozen=True)
class SelectionInput:
    study: AnalysisInput
    cohort: Cohort
    notes: list[Finding]
    source: dict[str, object]  # the record of what it was made from


def selection_input(adata: AnnData, options: CohortOptions) -> SelectionInput:
    given, labels = read_input(adata, options.layer, mask_var=options.mask_var), labels_of(adata, options)
    if labels is None:
        raise OptionError(
            "labels", f"is missing: name the sample column with the classes, or give {spelling().option('design')}."
        )
    # The paper's rule belongs to the published procedure, which takes the values as they are.
    study = AnalysisInput.of(adata, given, options, labels, options.prepare, is_published=options.is_papers)
    all_classes, fit = study.classes(), study.fit()
    design, classes, on_labels = study.scored(fit, all_classes)
    assert classes is not None
    split = None if options.split is None else read_split(adata, options.split, classes)
    adjustment = design.adjustment(np.arange(adata.n_obs))
    cohort = Cohort(study.data.samples, classes, design, design.independence, adjustment, split)

    columns = {title: name for title, name in study.columns_used(options, columns_in(fit)).items() if title != "labels"}
    sides = None if split is None else [*split.train, "test", *split.test]
    source = {
        # Library sizes come from all genes, so the whole matrix is recorded, whatever the mask.
        **source_record(adata, read_input(adata, options.layer), columns),
        **({} if given.samples.columns is None else {"mask": given.samples.columns}),
        "cohort": "/".join(
            [digest(all_classes.as_categorical()), digest(sides), digest(adjustment.names if adjustment else None)]
        ),
        "is_prepared": study.values.preparation is not None,
    }
    return SelectionInput(study, cohort, study.notes + on_labels + design.findings(adjustment), source)


def select_from(given: SelectionInput, adata: AnnData, options: SelectionOptions) -> AnnData | None:
    claim_names(adata, options.key_added)
    gene_sets = {} if options.gene_sets is None else match_sets(options.gene_sets, given.study.gene_names)
    result, key = select_with_resamples(given.cohort, options), selection_key(options.key_added)
    selection, names, columns = result.selection, given.study.gene_names.var.index, given.study.data.samples.columns
    f_test = selection.f_test
    stored = GeneList(
        prefix=options.key_added,
        labels=result.classes.name,
        labels_are_a_column=isinstance(options.labels, str | None),
        params=result.rule.given,
        about=given.study.about,
        notes=given.notes,
        samples=pd.DataFrame({"name": adata.obs_names.tolist(), "class": result.classes.as_categorical()}),
        selected_genes=names[selection.support].to_numpy(dtype=object),
        n_considered=len(names),
        n_resamples=result.n_resamples,
        components=selection.components,
        coefficients=selection.coefficients,
        variance_ratio=selection.variance_ratio,
        loadings=selection.loadings(),
        gene_scores=selection.gene_scores,
        threshold=selection.threshold,
        earlier=[replace(trace, columns=()) for trace in traces_under(adata, key)],
        z_scores=result.z_scores(selection.ranks, selection.support),
        f_test=FTestList(
            names[selection.f_support].to_numpy(dtype=object),
            result.z_scores(f_test.ranks, selection.f_support),
            f_test.n_significant,
            result.n_if_independent,
        ),
        gene_set_tests=with_fdr(compare_sets(f_test.statistics, gene_sets)) if gene_sets else pd.DataFrame(),
    )
    adata, genes = writable(adata, options.copy), given.study.values.genes
    write_columns(adata, options.key_added, genes if columns is None else genes[columns], result)
    write_result(adata, key, SELECTION, stored, given.source)
    return adata if options.copy else None


def evaluate_from(given: SelectionInput, adata: AnnData, options: EvaluationOptions) -> SelectionEvaluation:
    refuse_leaked_labels(adata, given.cohort.classes, given.study.given, [])
    if given.cohort.adjustment:
        given.cohort.adjustment.refuse_hidden_factors()
    key = claim_key(adata, EVALUATION, options.key_added)
    write_result(adata, key, EVALUATION, evaluate(given.cohort, options, given.study.about, given.notes), given.source)
    return decode(SelectionEvaluation, result_entry(adata.uns, key, EVALUATION))
