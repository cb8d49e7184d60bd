"""What every question starts from: the prepared values, and the model of the samples."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.checks import Seed, as_list, generator
from pymdr._support.shared_options import SampleValues
from pymdr._support.wording import spelling
from pymdr.annotation.symbols import GeneNames
from pymdr.core import Array
from pymdr.core.geometry import Geometry
from pymdr.core.libraries import Libraries
from pymdr.core.scale import Scale, ValueSummary
from pymdr.design.adjustment import LabelDesign, refuse_outside_correction
from pymdr.design.caveats import CellsCounted, label_findings
from pymdr.design.formula import Formula
from pymdr.design.genes.values import GeneValues
from pymdr.design.model import SampleModel
from pymdr.design.search import FittedModel
from pymdr.design.space import SampleSpace
from pymdr.design.table import SampleTable
from pymdr.design.variables import Variable, class_labels
from pymdr.findings import Finding
from pymdr.findings.values import InputDescription, findings_on_values
from pymdr.pp.counts import gene_factor_layer
from pymdr.pp.preparation import Prepared, marked_rows, prepared
from pymdr.scoring.labels import Labels, count_groups, encode
from pymdr.scoring.splits import group_codes, require_class_sizes
from pymdr.store.batches import removed_batches
from pymdr.store.history import applied_steps, log_base, scale_of
from pymdr.store.inputs import Input, describe_input, read_input
from pymdr.store.sample_table import read_libraries, read_sample_table, stored_formula


class AnalysisOptions(Protocol):
    @property
    def layer(self) -> str | None: ...
    @property
    def labels(self) -> SampleValues | None: ...
    @property
    def groups(self) -> SampleValues | None: ...
    @property
    def design(self) -> str | None: ...
    @property
    def sample(self) -> str | None: ...
    @property
    def batch(self) -> str | Iterable[str]: ...
    @property
    def ignore(self) -> str | Iterable[str]: ...
    @property
    def rng(self) -> Seed: ...


def labels_of(adata: AnnData, options: AnalysisOptions) -> SampleValues | None:
    """As in DESeq2, a formula's last column is the one that is studied."""
    if options.labels is not None:
        return options.labels
    formula = Formula.parse(options.design) if options.design else stored_formula(adata)
    if formula is None:
        return None
    formula.require_columns(list(map(str, adata.obs)))
    others = [*as_list(options.batch), options.groups if isinstance(options.groups, str) else ""]
    return next((column for column in reversed(formula.columns) if column not in others), None)


@dataclass(frozen=True, eq=False)
class AnalysisInput:
    adata: AnnData  # the user's
    given: Input  # the user's values
    values: Prepared
    data: Input  # what is worked on
    table: SampleTable
    libraries: Libraries
    seed: int

    @classmethod
    def of(
        cls,
        adata: AnnData,
        given: Input,
        options: AnalysisOptions,
        labels: SampleValues | None,
        prepare: bool,
        is_published: bool = False,
    ) -> "AnalysisInput":
        """A published procedure prepares nothing, and takes no design unasked."""
        layer, values, data = given.record.get("layer"), Prepared(adata, None, np.arange(adata.n_vars), None), given
        if prepare and not is_published and "use_rep" not in given.record:
            columns = given.samples.columns
            mask = given.record.get("mask_var", None if columns is None else np.isin(values.genes, columns))
            values = prepared(adata, layer=layer, mask_var=mask)
            data = read_input(values.adata, layer, None, values.mask_var, given.record["metric"])
        formula = Formula.parse(options.design) if options.design else None if is_published else stored_formula(adata)
        libraries = read_libraries(adata, values.adata, layer)
        roles = as_list(options.batch), as_list(options.ignore)
        table = read_sample_table(adata, layer, libraries, labels, options.groups, formula, options.sample, *roles)
        return cls(adata, given, values, data, table, libraries, int(generator(options.rng).integers(2**31)))

    @cached_property
    def about(self) -> InputDescription:
        return describe_input(self.values.adata, self.data)

    @property
    def notes(self) -> list[Finding]:
        """What was done to the values."""
        removed = removed_batches(self.adata, self.given.record.get("layer"))
        return findings_on_values(self.about, self.values.preparation) + [batch.finding for batch in removed]

    @cached_property
    def gene_names(self) -> GeneNames:
        """Of the columns that are worked on."""
        if "use_rep" in self.data.record:
            return GeneNames(pd.DataFrame(index=self.data.gene_names))
        var, columns = self.values.adata.var, self.data.samples.columns
        return GeneNames(var if columns is None else var.iloc[columns])

    @property
    def log_base(self) -> float:
        return log_base(self.values.adata, self.given.record.get("layer"))

    def fit(self, geometry: Geometry | None = None) -> FittedModel:
        """Pass the samples' `geometry` if it has been measured already."""
        return FittedModel.of(SampleSpace.of(self.data.samples, geometry), self.table, self.seed)

    def classes(self) -> Labels:
        name = self.table.labels
        return class_labels(self.table.columns[name], self.adata.n_obs, name, self.table.variable(name).has_classes)

    def scored(self, fit: FittedModel, classes: Labels | None) -> tuple[LabelDesign, Labels | None, list[Finding]]:
        """The labels' design, the classes that are large enough to split, and what to say of both."""
        refuse_outside_correction(fit)
        model = fit.tester.model
        counts_cells = self.table.are_cells and not model.sources and not model.trusts_sources
        on_cells: list[Finding] = [CellsCounted()] if counts_cells else []
        if classes is None:
            return LabelDesign(fit, model.variables[self.table.labels]), None, on_cells
        groups = (
            encode(self.table.columns[self.table.groups], len(classes.codes), self.table.groups, ignore_case=True)
            if self.table.groups
            else None
        )
        classes = classes.without_small_classes(group_codes(classes, groups))
        if groups is not None:
            require_class_sizes(classes, count_groups(classes.codes, groups.codes, len(classes.classes)), "group")
        notes = [*on_cells, *label_findings(classes), *(label_findings(groups) if groups else ())]
        return LabelDesign(fit, Variable(classes.name, pd.Series(classes.as_categorical()))), classes, notes

    def columns_used(self, options: AnalysisOptions, names: list[str]) -> dict[str, str]:
        """For the record of the source.

        Labels and groups that were given as values have no column that could change.
        """
        roles = {role: getattr(self.table, role) for role in ("labels", "groups")}
        as_values = {name for role, name in roles.items() if not isinstance(getattr(options, role), str | None)}
        titles = {name: f"column {name!r}" for name in names} | {name: role for role, name in roles.items()}
        in_obs = set(map(str, self.adata.obs)) - as_values
        return {title: name for name, title in titles.items() if name in in_obs}


def columns_in(fit: FittedModel) -> list[str]:
    model: SampleModel = fit.tester.model
    return [variable.origin for variable in (*(part for term in fit.terms for part in term.variables), *model.sources)]


def gene_values(adata: AnnData, layer: str | None, model: SampleModel, prepare: bool = True) -> GeneValues:
    """The counts, also where they lie in a layer "counts" beside their logarithms; or else the prepared values."""
    for source in [layer, "counts"] if "counts" in adata.layers else [layer]:
        samples = read_input(adata, source).samples
        if samples.holds_distances:
            raise ValueError("These data are distances between samples, which have no genes to test.")
        if prepare and scale_of(adata, source, ValueSummary.of(samples)) == Scale.COUNTS:
            genes = np.flatnonzero(~marked_rows(adata.var))
            samples.require_finite()
            return GeneValues(samples.part(genes=genes).dense(), adata.var.iloc[genes], True, _lengths(adata, genes))
    if model.labels in model.seen:
        raise ValueError(
            f"A batch correction of these values has seen {model.labels!r}, so too many genes would seem to differ. "
            f"Give the uncorrected values, with {spelling().option('batch')}."
        )
    if "standardize" in (step["name"] for step in applied_steps(adata, layer)):
        raise ValueError("These values are standardised, so they have no fold changes. Give them before that step.")
    values = prepared(adata, layer=layer, is_wanted=prepare, fills_gaps=False).adata
    logs = read_input(values, layer).samples.dense() * np.log2(log_base(values, layer))
    return GeneValues(logs, values.var, False)


def _lengths(adata: AnnData, genes: Array) -> Array | None:
    """A quantifier gives a length of 0 where it has no reads; the gene's usual length stands in."""
    if not (layer := gene_factor_layer(adata)):
        return None
    lengths = np.ma.masked_less_equal(np.nan_to_num(read_input(adata, layer).samples.part(genes=genes).dense()), 0)
    return np.where(lengths.mask, lengths.mean(axis=0).filled(1.0), lengths.data)
