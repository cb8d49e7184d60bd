"""What the gene selection and its evaluation both start from: values, classes and independent samples."""

from dataclasses import dataclass

import numpy as np
from anndata import AnnData

from pymdr._support.wording import spelling
from pymdr.errors import OptionError
from pymdr.findings import Finding
from pymdr.selection.cohort import Cohort
from pymdr.selection.options import CohortOptions
from pymdr.store.columns import read_split
from pymdr.store.freshness import source_record
from pymdr.store.inputs import read_input
from pymdr.store.provenance import digest
from pymdr.tl.analysis_input import AnalysisInput, columns_in, labels_of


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
