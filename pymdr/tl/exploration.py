"""Exploring an AnnData: are the samples fine, and what drives them?"""

from dataclasses import replace

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.checks import as_list
from pymdr._support.options import takes
from pymdr._support.wording import spelling
from pymdr.annotation.gene_sets import match_sets
from pymdr.core import Array
from pymdr.core.libraries import N_CELLS, Libraries
from pymdr.design.gene_model import gene_model
from pymdr.design.hidden import HiddenFactors, find_hidden_factors, recorded_overlaps
from pymdr.design.recommendation import recommend
from pymdr.design.relations import determines
from pymdr.design.search import FittedModel
from pymdr.design.variables import Unusable, read_variable
from pymdr.errors import OptionError
from pymdr.exploration.checks import SampleChecks
from pymdr.exploration.flags import FlagKind
from pymdr.exploration.meaning import Meaning, find_meaning
from pymdr.exploration.options import ExploreOptions
from pymdr.exploration.pictures import draw_samples
from pymdr.exploration.result import Uncorrected
from pymdr.report.exploration.result import ExplorationResult
from pymdr.store.batches import RemovedBatch, removed_batches
from pymdr.store.codec import decode
from pymdr.store.columns import NO_GROUPS, find_name, sample_values
from pymdr.store.embeddings import claim_key
from pymdr.store.freshness import checked_freshness, pooling_record, source_record
from pymdr.store.history import GENE_LENGTHS
from pymdr.store.inputs import has_x, read_input, require_anndata
from pymdr.store.pooling import POOL_SIZE, Pools
from pymdr.store.results import EXPLORATION, result_entry, write_result
from pymdr.store.sample_table import read_cells
from pymdr.tl.analysis_input import AnalysisInput, labels_of
from pymdr.tl.cell_exploration import describe_cells

_FEWEST_SAMPLES = 4
_LENGTH_COLUMNS = ("length", "genelength", "gene_length", "basepairs", "effectivelength")


@takes(ExploreOptions)
def explore(adata: AnnData, options: ExploreOptions) -> ExplorationResult:
    """Find out whether the samples are fine and what drives them; store the result in ``uns["exploration"]``.

    Every column of `obs` is tested, and every sample checked. No labels and no tuning are needed, and nothing is
    removed.

    Parameters
    ----------
    adata
        Samples by genes.
    {parameters}

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(12, 300, 100, shift=2)
    >>> adata.X[3] = adata.X[2]
    >>> pymdr.tl.explore(adata).flags["sample"].tolist()
    ['sample_3', 'sample_4']
    """
    require_anndata(adata)
    key = claim_key(adata, EXPLORATION, options.key_added)
    _, sample = read_cells(adata, options.layer, options.sample)
    if options.sample is None and options.by is None and sample and not _can_be_pooled(adata, sample, options):
        sample = ""
    if options.by is not None and not sample:
        raise OptionError("by", f"needs {spelling().option('sample')}, the column that names each cell's sample.")
    if not sample:
        result, _, source = _explored(adata, options, {})
        write_result(adata, key, EXPLORATION, result, source)
        return result
    by = None if options.by is None else str(find_name(options.by, adata.obs, "sample column"))
    pools = Pools.of(adata, [sample] if by is None else [sample, by], options.layer)
    pooled = pools.as_anndata([sample])
    result, fit, source = _explored(
        pooled, _for_pooled(adata, pooled, options), {N_CELLS: pooled.obs[POOL_SIZE].to_numpy()}
    )
    for name in (sample, POOL_SIZE):  # nobody expects them to be tested
        result.checks.model.left_out.pop(name, None)
    result.cells = describe_cells(pools, pooled, sample, by, options.sample is None, fit)
    write_result(adata, key, EXPLORATION, result, {**source, **pooling_record(pools, sample, by)})
    return result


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


def _explored(
    adata: AnnData, options: ExploreOptions, measures: Libraries
) -> tuple[ExplorationResult, FittedModel, dict[str, object]]:
    """With the record of its source. `measures` are further ones of the libraries."""
    given = read_input(adata, options.layer, options.use_rep, options.mask_var, options.metric, options.n_pcs)
    if adata.n_obs < _FEWEST_SAMPLES:
        raise ValueError(f"Exploring needs at least {_FEWEST_SAMPLES} samples, and the data have {adata.n_obs}.")
    study = AnalysisInput.of(adata, given, options, labels_of(adata, options), options.prepare)
    study.libraries.update(measures)
    gene_sets = {} if options.gene_sets is None else match_sets(options.gene_sets, study.gene_names)
    fit = study.fit()
    space, model = fit.tester.space, fit.tester.model
    pictures = draw_samples(space, study.seed)  # first, since its search for neighbours then serves the checks too
    checks = study.check(fit)
    hidden, meaning = _hidden_factors(fit, checks, study), Meaning.none(adata.n_obs)
    if not space.samples.holds_distances:
        meaning = find_meaning(space.samples, study.gene_names, pictures, hidden, _gene_lengths(study), gene_sets)
    effects = [*checks.drivers, *checks.terms]
    advice = recommend(fit, effects, as_list(options.reference), as_list(options.contrasts))
    if advice.contrasts:
        gene_model(model, advice)  # for its errors
    result = ExplorationResult(
        checks,
        pictures,
        meaning.axis_genes,
        meaning.gene_values,
        study.about,
        study.notes,
        _uncorrected(removed_batches(adata, given.record.get("layer"))),
        None if space.samples.holds_distances else hidden,
        meaning.programs,
        meaning.gene_set_tests,
        advice,
    )
    columns = study.columns_used(options, [variable.origin for variable in model.all_variables.values()])
    return result, fit, source_record(adata, given, columns)


def _hidden_factors(fit: FittedModel, checks: SampleChecks, study: AnalysisInput) -> HiddenFactors:
    model = fit.tester.model
    flagged = [flag.row for flag in checks.flags if flag.kind not in (FlagKind.DUPLICATE, FlagKind.ATYPICAL)]
    hidden = find_hidden_factors(fit.tester.space, fit.all_terms, None if checks.sex_column else checks.sex, flagged)
    ignored = [name for name, why in model.left_out.items() if why in (Unusable.IGNORED, Unusable.BOOKKEEPING)]
    recorded = [*model.originals, *(read_variable(study.table.columns[name]) for name in ignored if hidden.names)]
    recorded = [variable for variable in recorded if not variable.is_technical and not variable.why_unusable]
    return replace(hidden, overlaps=recorded_overlaps(hidden, recorded))


def _uncorrected(removed: list[RemovedBatch]) -> Uncorrected | None:
    if not removed or removed[0].before is None:
        return None
    batches = [name for correction in removed for name in correction.batches]
    return Uncorrected(batches, removed[0].before.coordinates, removed[0].before.variance_shares)


def _gene_lengths(study: AnalysisInput) -> Array | None:
    """From a gene column, as featureCounts writes one, or from a quantifier's lengths."""
    var, columns = study.gene_names.var, study.data.samples.columns
    for name in (name for name in var if str(name).lower() in _LENGTH_COLUMNS):
        return pd.to_numeric(var[name], errors="coerce").to_numpy(dtype=float)
    if GENE_LENGTHS not in study.adata.layers or "use_rep" in study.data.record:
        return None
    lengths = np.asarray(study.adata.layers[GENE_LENGTHS].mean(axis=0)).ravel()[study.values.genes]
    return lengths if columns is None else lengths[columns]


def stored_exploration(adata: AnnData, key: str = EXPLORATION) -> ExplorationResult:
    """The result that `explore` stored in ``uns[key]``, also after the data were saved and read again.

    If the samples, genes, values or tested columns have changed since, it warns, and its first sentence calls it out
    of date.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(12, 300, 100, shift=2)
    >>> repr(pymdr.tl.explore(adata)) == repr(pymdr.tl.stored_exploration(adata))
    True
    """
    entry = result_entry(adata.uns, key, EXPLORATION)
    return replace(decode(ExplorationResult, entry), freshness=checked_freshness(adata, entry, key))
