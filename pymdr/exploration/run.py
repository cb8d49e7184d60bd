"""The steps of an exploration, and of handing its model over."""

import warnings
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
from anndata import AnnData

from pymdr._support.checks import as_list
from pymdr._support.outputs import Writer, output_folder
from pymdr._support.wording import spelling
from pymdr.analysis import AnalysisInput, gene_values, labels_of
from pymdr.annotation.gene_sets import match_sets
from pymdr.core.libraries import N_CELLS
from pymdr.design.gene_model import gene_model, model_without
from pymdr.design.genes.values import GeneValues
from pymdr.design.model import SampleModel
from pymdr.design.recommendation import Recommendation, recommend, with_requests
from pymdr.design.relations import determines
from pymdr.design.search import FittedModel
from pymdr.design.variables import Variable, read_variable
from pymdr.errors import OptionError, PymdrWarning
from pymdr.exploration.cell_types import values_by_type
from pymdr.exploration.cells import Pooled, describe_cells
from pymdr.exploration.checks import SampleChecks, check_samples
from pymdr.exploration.handover import OUTPUTS, HandedPart, Handover
from pymdr.exploration.meaning import Meaning, find_meaning, gene_lengths, hidden_factors_of, telling_genes
from pymdr.exploration.options import ExploreOptions
from pymdr.exploration.pictures import after_other_terms, draw_samples, uncorrected
from pymdr.exploration.result import ExplorationResult
from pymdr.findings import Finding
from pymdr.findings.values import InputDescription
from pymdr.store.batches import removed_batches
from pymdr.store.codec import Entry, decode
from pymdr.store.columns import NO_GROUPS, find_name, sample_values
from pymdr.store.embeddings import claim_key
from pymdr.store.entries import EXPLORATION, write_result
from pymdr.store.freshness import pooling_record, source_of, source_record, stored_pools
from pymdr.store.inputs import has_x, read_input, require_anndata
from pymdr.store.pooling import POOL_SIZE, Pools, layer_to_pool, pooling_key
from pymdr.store.sample_table import read_cells

_FEWEST_SAMPLES = 4


@dataclass(frozen=True, eq=False)
class _Samples:
    """The rows as samples or, where they are cells, the samples that they are pooled into."""

    study: AnalysisInput
    options: ExploreOptions  # for these samples
    pools: Pools | None

    @classmethod
    def of(cls, adata: AnnData, options: ExploreOptions) -> "_Samples":
        pools = None
        if sample := pooled_by(adata, options):
            if options.use_rep is not None or options.n_pcs:
                options = _without_embedding(adata, options)
            by = [] if options.by is None else [str(find_name(options.by, adata.obs, "sample column"))]
            pools = Pools.of(adata, [sample, *by], layer_to_pool(adata, options.layer))
            adata = pools.samples()
            options = _for_pooled(pools, adata, options)
        given = read_input(adata, options.layer, options.use_rep, options.mask_var, options.metric, options.n_pcs)
        if adata.n_obs < _FEWEST_SAMPLES:
            raise ValueError(f"This needs at least {_FEWEST_SAMPLES} samples, and the data have {adata.n_obs}.")
        study = AnalysisInput.of(adata, given, options, labels_of(adata, options), options.prepare)
        if pools is not None:
            study.libraries[N_CELLS] = adata.obs[POOL_SIZE].to_numpy()
        if pools is not None and pools.sums is None:  # two samples may well have alike proportions
            study = replace(study, table=replace(study.table, seeks_repeats=False))
        return cls(study, options, pools)

    def check(self, fit: FittedModel) -> tuple[SampleChecks, Recommendation]:
        checks, options = check_samples(self.study, fit), self.options
        if self.pools is not None:
            for name in (next(iter(self.pools.keys)), POOL_SIZE):  # nobody expects them to be tested
                checks.model.left_out.pop(name, None)
            if self.pools.sums is None:  # a few proportions can accuse no sample
                checks = replace(checks, flags=[], mended=None, mended_from=None)
        advice = recommend(
            fit, [*checks.drivers, *checks.terms], as_list(options.reference), as_list(options.contrasts)
        )
        if advice.contrasts:
            gene_model(fit.tester.model, advice)  # for its errors
        return checks, advice

    def source(self, model: SampleModel) -> dict[str, object]:
        study = self.study
        columns = study.columns_used(self.options, [variable.origin for variable in model.all_variables.values()])
        pooling = {} if self.pools is None else pooling_record(self.pools)
        return {**source_record(study.adata, study.given, columns), **pooling}


def run_exploration(adata: AnnData, options: ExploreOptions) -> ExplorationResult:
    require_anndata(adata)
    key, samples = claim_key(adata, EXPLORATION, options.key_added), _Samples.of(adata, options)
    study = samples.study
    gene_sets = {} if options.gene_sets is None else match_sets(options.gene_sets, study.gene_names)
    fit = study.fit()
    space = fit.tester.space
    pictures = draw_samples(space, study.seed)  # first, since its search for neighbours then serves the checks too
    checks, advice = samples.check(fit)
    hidden, meaning = hidden_factors_of(fit, checks, study), Meaning.none(study.adata.n_obs)
    has_genes = not space.samples.holds_distances and (samples.pools is None or samples.pools.sums is not None)
    if has_genes:
        meaning = find_meaning(space.samples, study.gene_names, pictures, hidden, gene_lengths(study), gene_sets)
    result = ExplorationResult(
        checks=checks,
        pictures=pictures,
        axis_genes=meaning.axis_genes,
        gene_values=meaning.gene_values,
        about=study.about,
        notes=study.notes,
        before=uncorrected(removed_batches(study.adata, study.given.record.get("layer"))),
        hidden=hidden if has_genes else None,
        named_axes=meaning.programs,
        gene_set_tests=meaning.gene_set_tests,
        recommendation=advice,
        after_terms=None if checks.are_cells else after_other_terms(fit),
        all_genes=meaning.all_genes,
        flag_genes=telling_genes(fit, checks, study.gene_names) if has_genes and not checks.are_cells else {},
    )
    if samples.pools is not None:
        result.cells = describe_cells(samples.pools, options.sample is None, fit, advice)
    write_result(adata, key, EXPLORATION, result, samples.source(checks.model))
    return result


@dataclass(frozen=True, eq=False)
class Checked:
    """What a test of the genes takes from an exploration."""

    adata: AnnData
    layer: str | None
    pools: Pools | None
    checks: SampleChecks
    advice: Recommendation
    about: InputDescription
    source: dict[str, object]

    def __post_init__(self) -> None:
        if self.checks.are_cells:
            sample = spelling().option("sample")
            raise ValueError(f"The rows are cells, which are no replicates. Name their samples with {sample}.")
        if self.pools is not None and self.pools.sums is None:
            raise ValueError("These cells have no values, so there are no genes to test.")

    def gene_values(self, prepare: bool = True) -> dict[str, GeneValues]:
        """By type of cell; or under "", if there are no types."""
        if self.pools is None:
            return {"": gene_values(self.adata, self.layer, self.checks.model, prepare)}
        if len(self.pools.keys) == 1:
            return {"": gene_values(self.pools.samples(), None, self.checks.model, prepare)}
        return values_by_type(self.pools, self.checks.model, prepare)

    @property
    def pooling_notes(self) -> list[Finding]:
        if self.pools is None:
            return []
        return [Pooled(next(iter(self.pools.keys)), self.adata.n_obs, len(self.checks.names), False)]


def checked_anew(adata: AnnData, options: ExploreOptions) -> Checked:
    """An exploration without its pictures."""
    samples = _Samples.of(adata, options)
    checks, advice = samples.check(samples.study.fit())
    layer, source = samples.study.given.record.get("layer"), samples.source(checks.model)
    return Checked(adata, layer, samples.pools, checks, advice, samples.study.about, source)


def checked_in(adata: AnnData, entry: Entry, references: list[str], contrasts: list[str]) -> Checked:
    """From the stored exploration `entry` of these data."""
    result, layer, pools = decode(ExplorationResult, entry), dict(entry.get("input") or {}).get("layer"), None
    if "pooling" in entry:
        pools = stored_pools(adata, entry)
    advice = with_requests(result.recommendation, result.model, references, contrasts)
    return Checked(adata, layer, pools, result.checks, advice, result.about, source_of(entry))


def pooled_by(adata: AnnData, options: ExploreOptions) -> str:
    """The column that names the cells' samples; empty if the rows are explored as they are."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PymdrWarning)  # of spellings, which the pooling decides on
        _, sample = read_cells(adata, options.layer, options.sample)
        if options.sample is None and options.by is None and sample and not _can_be_pooled(adata, sample, options):
            return ""
    if options.by is not None and not sample:
        raise OptionError("by", f"needs {spelling().option('sample')}, the column that names each cell's sample.")
    return sample or ""


def _can_be_pooled(adata: AnnData, sample: str, options: ExploreOptions) -> bool:
    """Not if the question is plainly about the cells, as with their clusters for labels."""
    samples = Variable(sample, pd.Series(pooling_key(adata, sample, is_sample=True).as_categorical()))
    labels = None if options.labels is None else read_variable(sample_values(adata, options.labels, "labels"))
    is_of_genes = options.use_rep is None and not options.n_pcs and (has_x(adata) or options.layer is not None)
    is_of_samples = labels is None or (isinstance(options.labels, str) and determines(samples, labels))
    return samples.n_levels >= _FEWEST_SAMPLES and is_of_genes and is_of_samples


def _without_embedding(cells: AnnData, options: ExploreOptions) -> ExploreOptions:
    """The proportions of types need none."""
    if options.by is None or has_x(cells):
        by = spelling().option("by")
        raise OptionError(
            "sample", f"pools the genes, and no embedding. Without genes, {by} still tests the types' proportions."
        )
    return replace(options, use_rep=None, n_pcs=None)


def _for_pooled(pools: Pools, pooled: AnnData, options: ExploreOptions) -> ExploreOptions:
    for role, given in (("labels", options.labels), ("groups", options.groups)):
        if given is not None and not isinstance(given, str):
            raise OptionError(role, "must name a column, since the cells are pooled.")
        if given in pools.cells.obs and given not in pooled.obs:
            raise OptionError(
                role,
                f"is {given!r}, which differs within a sample. Give {spelling().option('sample')} a finer column "
                f"or, for cell types, use {spelling().option('by')}.",
            )
    sample, key = next(iter(pools.keys.items()))
    if len(set(map(str.casefold, key.classes))) < len(key.classes):  # the model would take a1 and A1 for one donor
        options = replace(options, ignore=(*as_list(options.ignore), sample))
    return replace(options, layer=None, sample=NO_GROUPS, prepare=options.prepare and pools.sums is not None)


def handover_of(adata: AnnData, entry: Entry, references: list[str], contrasts: list[str]) -> Handover:
    """From the stored exploration `entry` of these data."""
    checked = checked_in(adata, entry, references, contrasts)
    model, parts = checked.checks.model, []
    gene_model(model, checked.advice)  # for its errors
    for cell_type, values in checked.gene_values().items():
        if cell_type:
            of_type = model_without(model, checked.advice, values.absent)
        else:
            of_type = gene_model(model, checked.advice)
        if of_type is not None:
            parts.append(HandedPart(cell_type, of_type, values))
    if not parts:
        raise ValueError("No type has enough cells in enough samples for a test of its genes.")
    return Handover(model, parts, checked.advice.formula)


def write_handover(found: Handover, path: Path, overwrite: bool) -> Path:
    with output_folder(path, OUTPUTS, Writer("handover", overwrite=overwrite)) as folder:
        found.write(folder.draft)
    return folder.path
