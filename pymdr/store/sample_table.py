"""What an AnnData knows of its samples besides their values: its columns, its design, and its libraries."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.shared_options import SampleValues
from pymdr.core import Array
from pymdr.core.libraries import CORRECTED_SIZE, MEASURES, Libraries
from pymdr.core.scale import FEWEST_GENES, Scale, ValueSummary
from pymdr.design.formula import Formula
from pymdr.design.relations import FEWEST_CELLS, sample_column
from pymdr.design.table import SampleTable
from pymdr.design.variables import read_variable
from pymdr.errors import OptionError, PymdrWarning
from pymdr.store.batches import removed_batches
from pymdr.store.columns import NO_GROUPS, find_name, sample_values
from pymdr.store.entries import own_columns
from pymdr.store.history import applied_steps, recorded_libraries, scale_of
from pymdr.store.inputs import has_x, read_input
from pymdr.store.leak_guard import kept_columns_like
from pymdr.store.preprocessing import libraries_of

ROWS_ARE_SAMPLES = "pymdr_rows_are_samples"  # as the sample table says, however much they look like cells
_ALWAYS_DETECTED = 0.15  # of the genes that cells have at all, at most
DESIGN_KEY = "design"  # in `uns`: a DESeqDataSet's own formula
# What DESeq2 and edgeR compute from the counts.
_NORMALISATIONS = ("sizeFactor", "size_factors", "replaceable", "lib.size", "norm.factors")


def read_sample_table(
    adata: AnnData,
    layer: str | None,
    libraries: Libraries,
    labels: SampleValues | None,
    groups: SampleValues | None,
    formula: Formula | None,
    sample: str | None,
    batches: Sequence[str] = (),
    ignored: Sequence[str] = (),
) -> SampleTable:
    """Labels and groups that were given as values become columns."""
    are_independent = isinstance(groups, str) and groups == NO_GROUPS and groups not in adata.obs
    given = {"labels": labels, "groups": None if are_independent else groups}
    columns, names = adata.obs.rename(columns=str), dict.fromkeys(given, "")
    for role, option in given.items():
        if option is None:
            continue
        values = sample_values(adata, option, role)
        is_taken = str(values.name) == names["labels"] and not isinstance(option, str)
        names[role] = role if is_taken else str(values.name)
        columns = columns.assign(**{names[role]: values.array})
    if formula is not None:
        formula.require_columns(list(columns))
    are_cells, sample = read_cells(adata, layer, sample)
    kept = {column for removed in removed_batches(adata, layer) for column in removed.kept}
    return SampleTable(
        adata.obs_names.tolist(),
        columns,
        names["labels"],
        names["groups"],
        are_independent,
        formula,
        tuple(find_name(name, columns, "sample column") for name in batches),
        tuple(find_name(name, columns, "sample column") for name in ignored),
        are_cells=are_cells,
        sample=sample,
        technical={name: libraries[name] for name in MEASURES if name in libraries},
        derived={
            *_NORMALISATIONS,
            *own_columns(adata, "audit"),
            *own_columns(adata, "embedding"),
            *own_columns(adata, "pseudobulk"),
        },
        seen=tuple(
            name for name, values in columns.items() if kept and (name in kept or _was_seen(adata, layer, values))
        ),
    )


def read_cells(adata: AnnData, layer: str | None, sample: str | None) -> tuple[bool, str]:
    """Whether the rows are cells, and the column that names their samples, or none.

    "none" says that they are samples.
    """
    if sample is not None:
        return (
            (False, "")
            if sample == NO_GROUPS and sample not in adata.obs
            else (True, str(find_name(sample, adata.obs, "sample column")))
        )
    if adata.n_obs < FEWEST_CELLS:
        return False, ""
    if found := sample_column(adata.obs):
        return True, found
    if adata.uns.get(ROWS_ARE_SAMPLES):
        return False, ""
    if not adata.n_vars or (layer is None and not has_x(adata)):
        return True, ""
    samples = read_input(adata, layer).samples
    if samples.holds_distances:
        return False, ""
    summary = ValueSummary.of(samples)
    was_cytometry = summary.scale == Scale.CYTOMETRY or "arcsinh" in [
        step["name"] for step in applied_steps(adata, layer)
    ]
    return was_cytometry or _is_sparse_like_cells(summary.block), ""


def _is_sparse_like_cells(block: Array) -> bool:
    """Bulk counts can be half zeros too, but their genes are on or off in nearly all samples alike."""
    detected = np.mean(block != 0, axis=0)
    return bool(detected.mean() < 0.6 and np.mean(detected[detected > 0] > 0.95) < _ALWAYS_DETECTED)


def stored_formula(adata: AnnData) -> Formula | None:
    """The design that came with the data, unless it says nothing or pymdr cannot fit it."""
    text = adata.uns.get(DESIGN_KEY)
    if not isinstance(text, str) or not text.lstrip().startswith("~"):
        return None
    try:
        formula, columns = Formula.parse(text), adata.obs.rename(columns=str)
        formula.require_columns(list(columns))
    except OptionError as error:
        warnings.warn(f"The data's own design was not used: {error}", PymdrWarning, stacklevel=2)
        return None
    constant = {name for name in formula.columns if columns[name].nunique() < 2}  # as in a subset of the study
    terms = [term for term in formula.terms if all(constant.isdisjoint(factor.columns) for factor in term)]
    if len(terms) == len(formula.terms):
        return formula if terms else None
    text = " + ".join(":".join(factor.written() for factor in term) for term in terms)
    return replace(Formula.parse(text), units=formula.units) if terms else None


def _was_seen(adata: AnnData, layer: str | None, values: pd.Series) -> bool:
    """Whether a batch correction has kept a column that says much the same."""
    variable = read_variable(values)
    if variable.why_unusable:
        return False
    labels = variable.as_labels() if variable.has_classes else variable.values.rename(variable.name)
    return bool(kept_columns_like(adata, labels, read_input(adata, layer)))


def read_libraries(adata: AnnData, prepared: AnnData, layer: str | None) -> Libraries:
    """As the steps recorded them; or else from the values or a layer "counts", if those are counts."""
    libraries = recorded_libraries(prepared, layer)
    sources = [layer] if layer is not None or has_x(adata) else []
    if "counts" in adata.layers:
        sources.append("counts")
    for source in sources if not libraries else ():
        samples = read_input(adata, source).samples
        has_genes = not samples.holds_distances and samples.n_genes >= FEWEST_GENES
        if has_genes and scale_of(adata, source, ValueSummary.of(samples)) == Scale.COUNTS:
            return libraries_of(adata, samples)
    return {name: values for name, values in libraries.items() if name != CORRECTED_SIZE}
