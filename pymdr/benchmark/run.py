"""The steps of a benchmark. Its arguments are checked first, so that bad ones fail before any work."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.checks import as_list, generator
from pymdr._support.runner import Runner
from pymdr._support.wording import spelling
from pymdr.analysis import AnalysisInput, columns_in, labels_of
from pymdr.annotation.axes import GENE_COLUMNS, GeneAxes
from pymdr.annotation.symbols import GeneNames
from pymdr.benchmark.candidates import ChosenPicture, as_candidate
from pymdr.benchmark.competitors import Competitors, detached_geometry
from pymdr.benchmark.options import PICTURE_DIMS, BenchmarkOptions, Transformer, check_settings
from pymdr.benchmark.protocol import run_labelled
from pymdr.benchmark.result import About, BenchmarkResult, QualityResult, RegressionResult, Result
from pymdr.benchmark.splitting import Splitting, draw_splits, enough_splits
from pymdr.benchmark.tables import BASELINES
from pymdr.benchmark.targets import Classes, Measurement
from pymdr.benchmark.unlabelled import run_unlabelled
from pymdr.core import Array
from pymdr.design.answers import difference_finding
from pymdr.design.caveats import DividedRepeats, NoAccuracy
from pymdr.design.search import FittedModel
from pymdr.errors import OptionError
from pymdr.exploration.checks import check_samples
from pymdr.findings import Finding
from pymdr.reducers import all_methods
from pymdr.reducers.method import require_enough_samples
from pymdr.scoring.labels import UNLABELLED, Labels
from pymdr.scoring.splits import stratified_subsample
from pymdr.selection.options import Rule
from pymdr.store.codec import decode
from pymdr.store.columns import NO_GROUPS, find_name
from pymdr.store.embeddings import claim_key, n_trivial_axes
from pymdr.store.entries import BENCHMARK, write_result
from pymdr.store.freshness import source_record
from pymdr.store.inputs import read_input
from pymdr.store.leak_guard import refuse_leaked_labels
from pymdr.store.lineage import source_layer

_GENES_PER_AXIS = 8
_VALUES_TO_COLOUR_BY = 50_000


@dataclass(frozen=True)
class Plan:
    study: AnalysisInput
    fit: FittedModel
    rows: Array  # the samples that take part
    competitors: Competitors
    splitting: Splitting | None  # None without labels
    about: About
    notes: list[Finding]


def run_benchmark(adata: AnnData, options: BenchmarkOptions) -> Result:
    runner = Runner(options.n_jobs, options.progress, options.scheduler, options.checkpoint)
    key = claim_key(adata, BENCHMARK, options.key_added)
    plan = check_benchmark(adata, options)
    result = run_plan(plan, runner)
    result.checks = check_samples(plan.study, plan.fit)  # on every sample, also where only a subsample is benchmarked
    result.axis_genes, result.gene_values = genes_of_pictures(plan, result.pictures)
    source = source_record(adata, plan.study.given, plan.study.columns_used(options, columns_in(plan.fit)))
    write_result(adata, key, BENCHMARK, result, source)
    return result


def check_benchmark(adata: AnnData, options: BenchmarkOptions) -> Plan:
    """Find the input, prepare it, and draw the splits."""
    given = read_input(adata, options.layer, options.use_rep, options.mask_var, options.metric, options.n_pcs)
    labels, protocol, random = labels_of(adata, options), options.protocol, generator(options.rng)
    if given.samples.holds_distances:
        advice = f"Give it the expression values, or use {spelling().function('tl.explore')}, which takes distances."
        raise ValueError(f"These data are distances between samples, and the benchmark needs their genes. {advice}")
    outside = [find_name(name, adata.obsm, "obsm entry") for name in as_list(options.embeddings)]
    transformers = dict(options.transformers or {})
    _check_outsiders(outside, transformers, protocol)
    rule = _rule_of(options.select)
    if labels is None and (rule or options.n_permutations or options.groups is not None):
        named = spelling().option
        raise ValueError(f"{named('select')}, {named('groups')} and {named('n_permutations')} need {named('labels')}.")
    study = AnalysisInput.of(adata, given, options, labels, options.prepare, is_published=protocol == "paper")
    all_classes, measured = _read_labels(study, rule, outside) if labels is not None else (None, None)
    rows = _rows_taking_part(adata.n_obs, all_classes, options.max_samples, random)
    samples = study.data.samples if len(rows) == adata.n_obs else study.data.samples.part(rows)
    samples.require_finite()
    require_enough_samples(len(rows))
    geometry = detached_geometry(samples)
    fit = study.fit(geometry if len(rows) == adata.n_obs else None)
    splitting, adjustment, n_fitted, notes = None, None, len(rows), study.notes
    design, is_published = None, protocol == "paper" and options.design is None
    if all_classes is not None:
        design, classes, on_labels = study.scored(fit, all_classes if measured is None else None)
        if design.independence.divides_units and not is_published:
            answer = difference_finding(design.test(), classes.classes if classes else ())
            notes += [answer, *on_labels, *design.findings(None), NoAccuracy(all_classes.name)]
            design, rule = None, None
    if design is not None and all_classes is not None:
        adjustment = design.adjustment(rows)
        if is_published:
            design = replace(design, fit=replace(fit, terms=[]))
        if adjustment:
            adjustment.refuse_hidden_factors()
        notes += on_labels + design.findings(adjustment)
        if design.independence.divides_units:
            notes.append(DividedRepeats())
        # The published splits know of no repeats.
        groups = np.arange(len(rows)) if is_published and options.groups is None else design.independence.groups[rows]
        classes, all_classes = (replace(kept, codes=kept.codes[rows]) for kept in (classes or all_classes, all_classes))
        target = (
            Classes(classes.codes, groups, protocol != "paper")
            if measured is None
            else Measurement(measured[rows], groups)
        )
        n_splits = options.n_splits or enough_splits(len(np.unique(groups[target.labelled])), protocol)
        splits = draw_splits(target, classes, n_splits, random)
        seed = int(random.integers(2**31))
        splitting = Splitting(target, classes, all_classes, design, rows, splits, options.n_permutations, seed)
        n_train = min(len(split.train) for split in splits)
        n_fitted = n_train if protocol == "inductive" else n_fitted
        rule = rule and rule.checked(n_train, samples.n_genes)
    settings = check_settings(options.methods, options.dims, protocol, options.grid, n_fitted)
    if splitting is None:
        settings = replace(settings, index_dims=PICTURE_DIMS)
    stored = {name: as_candidate(np.asarray(adata.obsm[name])[rows, n_trivial_axes(adata, name) :]) for name in outside}
    competitors = Competitors(samples, geometry, settings, rule, stored, transformers, adjustment)
    about: About = {
        **study.about,
        "labels": study.table.labels,
        "groups": NO_GROUPS if study.table.are_independent else study.table.groups,
        "methods": competitors.names,
        "dims": list(settings.dims),
        "protocol": protocol,
        "n_splits": len(splitting.splits) if splitting else 0,
        "n_permutations": options.n_permutations,
        "rng": int(options.rng) if isinstance(options.rng, int | np.integer) else "not fixed",
        "grid": settings.grid,
        "select": rule.given if rule else None,
    }
    return Plan(study, fit, rows, competitors, splitting, about, notes)


def _read_labels(study: AnalysisInput, rule: Rule | None, outside: list[str]) -> tuple[Labels, Array | None]:
    """The classes; or for a measurement one class of all samples that have a value, and the values."""
    variable = study.table.variable(study.table.labels)
    if variable.has_classes:
        classes = study.classes()
        refuse_leaked_labels(study.adata, classes, study.given, outside)
        return classes, None
    if rule is not None:
        raise OptionError("select", f"needs classes, and {variable.name!r} is continuous.")
    if study.table.columns[variable.name].isin([np.inf, -np.inf]).any():
        raise ValueError(f"{variable.name!r} has infinite values. Make them missing, or give them a number.")
    refuse_leaked_labels(study.adata, variable.values.rename(variable.name), study.given, outside)
    return Labels(variable.name, ["measured"], np.where(variable.is_known, 0, UNLABELLED)), variable.values.to_numpy()


def _rule_of(select: object) -> Rule | None:
    if select in (None, False):
        return None
    from pymdr.selection.selector import as_rule  # here for the start-up time: it loads scikit-learn

    return as_rule(select)


def _rows_taking_part(n_samples: int, classes: Labels | None, max_samples: int, random: np.random.Generator) -> Array:
    """All samples, or a stratified subsample. Only labelled samples can be scored, so they go first."""
    if n_samples <= 2 * max_samples:
        return np.arange(n_samples)
    codes = np.full(n_samples, UNLABELLED) if classes is None else classes.codes
    labelled, spare = np.flatnonzero(codes != UNLABELLED), np.flatnonzero(codes == UNLABELLED)
    rows = labelled[stratified_subsample(codes[labelled], max_samples, random)]
    return np.union1d(rows, random.permutation(spare)[: max(max_samples - len(rows), 0)])


def _check_outsiders(embeddings: list[str], transformers: dict[str, Transformer], protocol: str) -> None:
    if embeddings and protocol == "inductive":
        inductive = spelling().setting("protocol", protocol)
        raise OptionError("embeddings", f"have seen the test samples, so they cannot compete under {inductive}.")
    needed = (
        ["get_params", "fit_transform", "transform"] if protocol == "inductive" else ["get_params", "fit_transform"]
    )
    for name, transformer in transformers.items():
        for ability in needed:
            if not hasattr(transformer, ability):
                raise ValueError(f"The transformer {name!r} has no {ability}, which the protocol {protocol!r} needs.")
    names = [*all_methods(), *BASELINES, *embeddings, *transformers]
    repeated = [name for name in names if names.count(name) > 1]
    if repeated:
        raise ValueError(f"The name {repeated[0]!r} is taken. Give the embedding or transformer another.")


def genes_of_pictures(plan: Plan, pictures: list[ChosenPicture]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The genes along each axis, from the values that made its picture; and as many of their values as a page holds."""
    study, by_layer = plan.study, dict[str | None, list[ChosenPicture]]()
    use_rep, own_layer = study.data.record.get("use_rep"), study.data.record.get("layer")
    for picture in pictures:
        key = picture.method if picture.method in plan.competitors.stored else use_rep
        with suppress(ValueError):  # an embedding may outlive its genes
            by_layer.setdefault(own_layer if key is None else source_layer(study.adata, key), []).append(picture)
    tables, values = [], pd.DataFrame()
    for layer, drawn in by_layer.items():
        with suppress(ValueError):  # their values may be incomplete
            is_benchmarked = use_rep is None and layer == own_layer
            samples = (
                plan.competitors.samples if is_benchmarked else read_input(study.adata, layer).samples.part(plan.rows)
            )
            names = study.gene_names if is_benchmarked else GeneNames(study.adata.var)
            along = GeneAxes(samples, names, np.hstack([picture.embedding for picture in drawn]))
            owners = [(picture.method, picture.dim, axis + 1) for picture in drawn for axis in range(picture.dim)]
            tables.append(along.table(_GENES_PER_AXIS, pd.DataFrame(owners, columns=["method", "dim", "axis"])))
            if is_benchmarked:
                best = pd.unique(along.best(_GENES_PER_AXIS).T.ravel())[: _VALUES_TO_COLOUR_BY // len(plan.rows)]
                values = along.values(best).sort_index(axis=1)
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(
        columns=["method", "dim", *GENE_COLUMNS]
    ), values


def run_plan(plan: Plan, runner: Runner) -> Result:
    samples = pd.DataFrame({"name": plan.study.adata.obs_names[plan.rows].tolist(), "row": plan.rows})
    if plan.splitting is None:
        return replace(run_unlabelled(plan.competitors, runner, samples, plan.about), notes=plan.notes)
    return replace(run_labelled(plan.competitors, plan.splitting, runner, samples, plan.about), notes=plan.notes)


def write_pictures(adata: AnnData, result: Result) -> None:
    """Put the pictures into `obsm`, unless they show a subsample or genes that the labels chose."""
    for picture in result.pictures:
        if len(picture.embedding) == adata.n_obs and not result.about["select"]:
            adata.obsm[f"X_benchmark_{picture.method}_{picture.dim}d"] = picture.embedding


def benchmark_in(entry: Mapping) -> Result:
    if "is_test" not in entry:
        return decode(QualityResult, entry)
    return decode(BenchmarkResult, entry) if "class" in entry["samples"] else decode(RegressionResult, entry)
