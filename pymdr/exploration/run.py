"""The steps of an exploration, and of handing its model over."""

import json
from dataclasses import replace
from pathlib import Path

from anndata import AnnData

from pymdr._support.checks import as_list
from pymdr._support.outputs import Writer, output_folder
from pymdr._support.wording import spelling
from pymdr.analysis import AnalysisInput, gene_values, labels_of
from pymdr.annotation.gene_sets import match_sets
from pymdr.core.libraries import N_CELLS, Libraries
from pymdr.design.gene_model import gene_model
from pymdr.design.recommendation import recommend, with_requests
from pymdr.design.relations import determines
from pymdr.design.search import FittedModel
from pymdr.design.variables import read_variable
from pymdr.errors import OptionError
from pymdr.exploration.cells import describe_cells
from pymdr.exploration.checks import check_samples
from pymdr.exploration.handover import OUTPUTS, Handover
from pymdr.exploration.meaning import Meaning, find_meaning, gene_lengths, hidden_factors_of
from pymdr.exploration.options import ExploreOptions
from pymdr.exploration.pictures import draw_samples, uncorrected
from pymdr.exploration.result import ExplorationResult
from pymdr.store.batches import removed_batches
from pymdr.store.codec import Entry, decode
from pymdr.store.columns import NO_GROUPS, find_name, sample_values
from pymdr.store.embeddings import claim_key
from pymdr.store.entries import EXPLORATION, write_result
from pymdr.store.freshness import pooling_record, source_record
from pymdr.store.inputs import has_x, read_input, require_anndata
from pymdr.store.pooling import POOL_SIZE, Pools
from pymdr.store.sample_table import read_cells

_FEWEST_SAMPLES = 4


def run_exploration(adata: AnnData, options: ExploreOptions) -> ExplorationResult:
    """Of the rows as samples or, where they are cells, of the samples that they are pooled into."""
    require_anndata(adata)
    key, sample = claim_key(adata, EXPLORATION, options.key_added), pooled_by(adata, options)
    if not sample:
        result, study, _ = explore_samples(adata, options, {})
        write_result(adata, key, EXPLORATION, result, _source(study, options, result))
        return result
    by = None if options.by is None else str(find_name(options.by, adata.obs, "sample column"))
    pools = Pools.of(adata, [sample] if by is None else [sample, by], options.layer)
    pooled = pools.as_anndata([sample])
    of_pools = _for_pooled(adata, pooled, options)
    result, study, fit = explore_samples(pooled, of_pools, {N_CELLS: pooled.obs[POOL_SIZE].to_numpy()})
    source = {**_source(study, of_pools, result), **pooling_record(pools, sample, by)}
    for name in (sample, POOL_SIZE):  # nobody expects them to be tested
        result.checks.model.left_out.pop(name, None)
    result.cells = describe_cells(pools, pooled, sample, by, options.sample is None, fit)
    write_result(adata, key, EXPLORATION, result, source)
    return result


def explore_samples(
    adata: AnnData, options: ExploreOptions, measures: Libraries
) -> tuple[ExplorationResult, AnalysisInput, FittedModel]:
    """`measures` are further ones of the libraries."""
    given = read_input(adata, options.layer, options.use_rep, options.mask_var, options.metric, options.n_pcs)
    if adata.n_obs < _FEWEST_SAMPLES:
        raise ValueError(f"Exploring needs at least {_FEWEST_SAMPLES} samples, and the data have {adata.n_obs}.")
    study = AnalysisInput.of(adata, given, options, labels_of(adata, options), options.prepare)
    study.libraries.update(measures)
    gene_sets = {} if options.gene_sets is None else match_sets(options.gene_sets, study.gene_names)
    fit = study.fit()
    space, model = fit.tester.space, fit.tester.model
    pictures = draw_samples(space, study.seed)  # first, since its search for neighbours then serves the checks too
    checks = check_samples(study, fit)
    hidden, meaning = hidden_factors_of(fit, checks, study), Meaning.none(adata.n_obs)
    if not space.samples.holds_distances:
        meaning = find_meaning(space.samples, study.gene_names, pictures, hidden, gene_lengths(study), gene_sets)
    advice = recommend(fit, [*checks.drivers, *checks.terms], as_list(options.reference), as_list(options.contrasts))
    if advice.contrasts:
        gene_model(model, advice)  # for its errors
    result = ExplorationResult(
        checks=checks,
        pictures=pictures,
        axis_genes=meaning.axis_genes,
        gene_values=meaning.gene_values,
        about=study.about,
        notes=study.notes,
        before=uncorrected(removed_batches(adata, given.record.get("layer"))),
        hidden=None if space.samples.holds_distances else hidden,
        named_axes=meaning.programs,
        gene_set_tests=meaning.gene_set_tests,
        recommendation=advice,
    )
    return result, study, fit


def _source(study: AnalysisInput, options: ExploreOptions, result: ExplorationResult) -> dict[str, object]:
    columns = study.columns_used(options, [variable.origin for variable in result.model.all_variables.values()])
    return source_record(study.adata, study.given, columns)


def pooled_by(adata: AnnData, options: ExploreOptions) -> str:
    """The column that names the cells' samples; empty if the rows are explored as they are."""
    _, sample = read_cells(adata, options.layer, options.sample)
    if options.sample is None and options.by is None and sample and not _can_be_pooled(adata, sample, options):
        return ""
    if options.by is not None and not sample:
        raise OptionError("by", f"needs {spelling().option('sample')}, the column that names each cell's sample.")
    return sample or ""


def _can_be_pooled(adata: AnnData, sample: str, options: ExploreOptions) -> bool:
    """Not if the question is plainly about the cells, as with their clusters for labels."""
    samples = read_variable(adata.obs[sample], as_classes=True)
    labels = None if options.labels is None else read_variable(sample_values(adata, options.labels, "labels"))
    is_of_genes = options.use_rep is None and not options.n_pcs and (has_x(adata) or options.layer is not None)
    is_of_samples = labels is None or (isinstance(options.labels, str) and determines(samples, labels))
    return samples.n_levels >= _FEWEST_SAMPLES and is_of_genes and is_of_samples


def _for_pooled(cells: AnnData, pooled: AnnData, options: ExploreOptions) -> ExploreOptions:
    if options.use_rep is not None or options.n_pcs:
        raise OptionError("sample", "pools the genes, so it cannot be used with an embedding.")
    for role, given in (("labels", options.labels), ("groups", options.groups)):
        if given is not None and not isinstance(given, str):
            raise OptionError(role, "must name a column, since the cells are pooled.")
        if given in cells.obs and given not in pooled.obs:
            raise OptionError(
                role,
                f"is {given!r}, which differs within a sample. Give {spelling().option('sample')} a finer column "
                f"or, for cell types, use {spelling().option('by')}.",
            )
    return replace(options, layer=None, sample=NO_GROUPS)


def handover_of(adata: AnnData, entry: Entry, references: list[str], contrasts: list[str]) -> Handover:
    """From the stored exploration `entry` of these data."""
    result, layer = decode(ExplorationResult, entry), dict(entry.get("input") or {}).get("layer")
    if result.checks.are_cells:
        sample = spelling().option("sample")
        raise ValueError(f"The rows are cells, which are no replicates. Explore them with {sample}, which pools them.")
    if "pooling" in entry:
        of_cells, sample, by, _ = json.loads(entry["pooling"])
        adata = Pools.of(adata, [sample, by] if by else [sample], of_cells).as_anndata([sample])
    model = result.checks.model
    advice = with_requests(result.recommendation, model, references, contrasts)
    return Handover(model, gene_model(model, advice), gene_values(adata, layer, model), advice.formula)


def write_handover(found: Handover, path: Path, overwrite: bool) -> Path:
    with output_folder(path, OUTPUTS, Writer("handover", overwrite=overwrite)) as folder:
        found.write(folder.draft)
    return folder.path
