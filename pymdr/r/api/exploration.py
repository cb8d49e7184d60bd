"""Exploring in R."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

import pymdr
from pymdr._support.checks import as_list, flag
from pymdr._support.options import call
from pymdr.core import Array
from pymdr.errors import OptionError
from pymdr.exploration.options import ExploreOptions
from pymdr.io.r.session import true_in_r
from pymdr.io.r.values import NA_REAL, NULL, RValue, Simple, double_matrix, named_list, text
from pymdr.r.api import declaration as shared
from pymdr.r.api.benchmarks import REPORT, checked_report
from pymdr.r.api.declaration import Argument, arguments_of, r_function
from pymdr.r.api.inputs import read_data
from pymdr.r.api.values import answer_fields, as_r_result, file_name

if TYPE_CHECKING:
    from anndata import AnnData

    from pymdr.design.gene_model import GeneModel
    from pymdr.design.genes.values import GeneValues
    from pymdr.exploration.handover import HandedPart, Handover


@r_function(
    "exploreDR",
    "Are my samples fine, and what drives them?",
    "Finds the terms that drive the samples, and columns that the design cannot tell apart. Flags samples that are "
    "poor, duplicated, mixed or exchanged, names hidden factors, and recommends a formula. Raw counts and intensities "
    "are prepared on a copy. Nothing is removed.",
    shared.X,
    *arguments_of(ExploreOptions, ["labels", shared.SAMPLES, "groups", REPORT, shared.ASSAY]),
    specification=ExploreOptions,
    value="A list of class `pymdr_exploration`, with `print`, `summary`, `plot` and `autoplot` methods: `verdict`, the "
    "answer in words; `design`, the recommended formula, and `design_code`; each column's role in `roles`; "
    "the data frames `findings`, `terms`, "
    "`flags`, `quality`, `hidden_factors`, `programs`, `gene_set_tests`, `annotations`, `drivers`, `axes`, "
    "`confounded`, `axis_genes`, `samples` and, if labels look wrong, `mended`; with `by`, `cell_types`, "
    "`composition` and `proportions`; PCA's `embedding` and "
    "`variance_ratio`; `pictures`, a list of matrices; and the `distances` of up to 150 samples.",
    examples=shared.SIMULATED + "result <- exploreDR(d$data, d$labels)\nresult\nresult$annotations",
)
def explore_dr(x: RValue, samples: RValue, assay: Simple, report: Simple, options: ExploreOptions) -> RValue:
    # Imported here for the start-up time.
    import pandas as pd

    from pymdr.exploration.run import pooled_by
    from pymdr.r.api.annotated import add_sample_table, input_anndata

    path, adata = checked_report(report), input_anndata(x, assay, options.use_rep)
    add_sample_table(adata, samples)
    if pooled_by(adata, options):
        _add_counts(adata, x, assay)
    result = call(pymdr.tl.explore, adata, options)
    if path is not None:
        result.report(path)
    checks = result.checks

    def with_row_names(table: pd.DataFrame) -> pd.DataFrame:
        return table.rename_axis(None) if table.index.is_unique else table.reset_index(drop=True)

    tables = {
        **result.tables(),
        "samples": checks.by_sample(checks.columns),
        "genes": checks.by_sample(result.gene_values),
    }
    content = {
        **answer_fields(result),
        "design": result.design,
        "design_code": result.design_code,
        **{name: with_row_names(table) for name, table in tables.items()},
        "distances": checks.map_distances,
        "distance_rows": checks.map_rows + 1,
        "color": sorted(result.main_columns, key=lambda name: name != checks.model.labels)[:1],
        "after_terms": None if result.after_terms is None else vars(result.after_terms),
        "embedding": result.pictures[0].coordinates,
        "variance_ratio": result.checks.variance_ratio,
        "pictures": {picture.method: picture.coordinates for picture in result.pictures},
        "stored": adata.uns["exploration"],
    }
    value = as_r_result({**content, "roles": None}, "pymdr_exploration")
    value.data[list(content).index("roles")] = RValue("character", result.roles, {"names": text(result.roles.index)})
    value.attrs |= {
        "data": x,
        "samples": samples,
        "assay": NULL if assay is None else text(str(assay)),
    }  # for handoverDR; R copies nothing
    return value


@r_function(
    "handoverDR",
    "Hand the tested model to DESeq2, edgeR or limma",
    "Gives the model that `exploreDR` tests as an object that is ready to fit, with a design matrix and named "
    "contrasts. Technical replicates and cells are merged first. With `folder`, it also writes the tables and scripts "
    "for limma, DESeq2 and PyDESeq2.",
    replace(shared.X, help=f"A result of `exploreDR`; or data, which are explored first. {shared.X.help}"),
    Argument("folder", "A folder to write the tables and scripts to.", "NULL"),
    *arguments_of(ExploreOptions, ["labels", shared.SAMPLES, "design", "groups", shared.ASSAY], ["gene_sets"]),
    Argument(
        "as",
        '`"DESeqDataSet"`, `"DGEList"` or `"EList"`. By default the first for counts, the second for a DGEList, and '
        "the third for other values.",
        "NULL",
        python="_as",
    ),
    Argument("overwrite", "Also replace files in `folder` that pymdr did not write, or that were changed.", "FALSE"),
    specification=ExploreOptions,
    runtime=".handover",
    value="A DESeqDataSet whose design is the matrix, with the contrasts in `metadata(dds)$contrasts`; or a DGEList or "
    "EList with `design` and `contrasts`. Each column of the contrasts is one comparison, named as in "
    '"treated vs control". Where samples of one subject are correlated, an EList also has `block` and `correlation` '
    "for `lmFit`; the other two have the subjects merged or as a term. With `by`, a list of such objects, named by "
    "the types of cell.",
    examples=shared.SIMULATED + 'if (requireNamespace("limma", quietly = TRUE)) {\n'
    "  e <- handoverDR(exploreDR(d$data, d$labels))\n"
    "  limma::topTable(limma::eBayes(limma::contrasts.fit(limma::lmFit(e), e$contrasts)))\n}",
)
def handover_dr(
    x: RValue, folder: Simple, samples: RValue, assay: Simple, _as: Simple, overwrite: Simple, options: ExploreOptions
) -> RValue:
    # Imported here for the start-up time.
    from pymdr.exploration.run import handover_of, write_handover
    from pymdr.store.entries import EXPLORATION, result_entry

    sets_the_model = options.labels is not None or options.design is not None or options.groups is not None
    adata, entry = data_and_exploration(x, assay, samples, sets_the_model)
    if entry is None:
        call(pymdr.tl.explore, adata, options)
        found = handover_of(adata, result_entry(adata.uns, EXPLORATION, EXPLORATION), [], [])
    else:
        found = handover_of(adata, entry, as_list(options.reference), as_list(options.contrasts))
    if folder is not None:
        write_handover(found, Path(file_name(folder, "folder")), flag("overwrite", overwrite))
    parts = [_as_r_part(found, part) for part in found.parts]
    return RValue("list", parts, {"names": text(part.cell_type for part in found.parts)})


def data_and_exploration(
    x: RValue, assay: Simple, samples: RValue, sets_the_model: bool
) -> tuple["AnnData", dict | None]:
    """`x` is data, or a result of exploreDR, which holds its data."""
    # Imported here for the start-up time.
    from pymdr.r.api.annotated import add_sample_table, stored_results, working_anndata
    from pymdr.store.entries import EXPLORATION, result_entry

    entry = None
    if "pymdr_exploration" in x.attr("class"):
        if "data" not in x.attrs:
            raise OptionError("adata", "does not hold its data. Give the data themselves.")
        if sets_the_model:
            raise OptionError("adata", "is an exploration, which has its own model. Give the data to set another.")
        entry = result_entry(stored_results(x), EXPLORATION, EXPLORATION)
        samples = x.attrs.get("samples", NULL) if "pooling" in entry else NULL
        x, assay = x.attrs["data"], x.attrs["assay"].simple() if "assay" in x.attrs else None
    adata = working_anndata(x, assay, "x")
    add_sample_table(adata, samples)
    _add_counts(adata, x, assay)
    return adata, entry


def _add_counts(adata: "AnnData", x: RValue, assay: Simple) -> None:
    """Where a container has them beside their logarithms."""
    if assay is None and true_in_r("has_assay", x, "counts"):
        adata.layers["counts"] = read_data(x, "counts", "x").matrix


def _as_r_part(found: "Handover", part: "HandedPart") -> RValue:
    whole, independent = _as_r_model(found, part.model, part.values), part.model.independent_parts
    content = {"whole": whole, "are_counts": RValue("logical", [part.values.are_counts])}
    if len(independent) == 1:
        content["independent"] = (
            whole if part.model.subjects is None else _as_r_model(found, independent[0], part.values)
        )
    return named_list(content)


def _as_r_model(found: "Handover", model: "GeneModel", of_samples: "GeneValues") -> RValue:
    from pymdr.r.api.annotated import r_value  # here for the start-up time

    def matrix(numbers: Array, rows: Iterable[str], columns: Iterable[str]) -> RValue:
        value = double_matrix(np.where(np.isnan(numbers), NA_REAL, numbers))
        value.attrs["dimnames"] = RValue("list", [text(rows), text(columns)])
        return value

    values, design, contrasts = of_samples.pooled(model.pools), model.design, model.contrasts
    content = {
        "values": matrix(values.matrix.T, values.genes, design.index),
        "samples": r_value(found.sample_table(model)),
        "design": matrix(design.to_numpy(), design.index, design.columns),
        "contrasts": matrix(contrasts.to_numpy(), contrasts.index, contrasts.columns),
    }
    if values.lengths is not None:
        content["lengths"] = matrix(values.lengths.T, values.genes, design.index)
    if model.subjects is not None:
        content["block"] = text(model.subjects)
    return named_list(content)
