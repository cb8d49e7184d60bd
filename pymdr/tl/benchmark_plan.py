"""Checking a benchmark's arguments, so that bad ones fail before any work."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from anndata import AnnData

from pymdr._support.checks import as_list, generator, whole_number
from pymdr.benchmark.competitors import Field, detached_geometry
from pymdr.benchmark.outside_embeddings import as_candidate
from pymdr.benchmark.protocol import Design
from pymdr.benchmark.settings import DEFAULT_DIMS, DEFAULT_SPLITS, DEFAULT_SUBSAMPLE, PICTURE_DIMS, check_settings
from pymdr.benchmark.tables import BASELINES
from pymdr.core import Array
from pymdr.pp.preparation import prepared
from pymdr.reducers import all_methods
from pymdr.reducers.method import require_enough_samples
from pymdr.report.benchmark.caveats import REPEATS_UNDER_PAPER
from pymdr.report.preparation import describe_preparation
from pymdr.report.sample_notes import label_notes, repeat_notes
from pymdr.scoring.labels import UNLABELLED, Labels
from pymdr.scoring.repeats import find_repeats
from pymdr.scoring.splits import group_codes, make_splits, stratified_subsample
from pymdr.selection.selector import as_rule
from pymdr.store.columns import find_name, read_classes, read_groups
from pymdr.store.inputs import Input, describe_input, read_input
from pymdr.store.leak_guard import refuse_leaked_labels


@dataclass(frozen=True)
class Plan:
    given: Input  # the user's values
    adata: AnnData  # with the values that are worked on: the user's, or a prepared copy
    data: Input
    rows: Array  # the samples that take part
    field: Field
    design: Design | None  # None without labels
    about: dict[str, Any]


def check_benchmark(
    adata: AnnData, labels: Any = None, methods: Any = None, dims: Any = DEFAULT_DIMS, n_splits: Any = DEFAULT_SPLITS,
    protocol: Any = "nested", rng: Any = 0, *, groups: Any = None, grid: Any = None, select: Any = None,
    embeddings: Any = (), transformers: Any = None, n_permutations: Any = 0, max_samples: Any = DEFAULT_SUBSAMPLE,
    metric: Any = "euclidean", layer: Any = None, use_rep: Any = None, mask_var: Any = None, prepare: Any = True,
) -> Plan:  # fmt: skip
    """The arguments are those of `pymdr.tl.benchmark`."""
    given, random = read_input(adata, layer, use_rep, mask_var, metric), generator(rng)
    outside = [find_name(name, adata.obsm, "obsm entry") for name in as_list(embeddings)]
    transformers = _checked_outsiders(outside, transformers, protocol)
    rule = None if select in (None, False) else as_rule(select)
    n_permutations = whole_number("n_permutations", n_permutations, 0)
    if labels is None and (rule or n_permutations or groups is not None):
        raise ValueError("select, groups and n_permutations need labels.")
    all_classes, grouping = None if labels is None else read_classes(adata, labels), read_groups(adata, groups)
    classes = None
    if all_classes is not None:
        refuse_leaked_labels(adata, all_classes, given, outside)
        classes = all_classes.without_small_classes(group_codes(all_classes, grouping))

    working, data, preparation = adata, given, []
    if not isinstance(prepare, bool | np.bool_):
        raise ValueError(f"prepare must be True or False; got {prepare!r}.")
    if prepare and protocol != "paper":
        values = prepared(adata, layer=layer, use_rep=use_rep, mask_var=mask_var)
        working, preparation = values.adata, describe_preparation(values.preparation)
        data = read_input(working, layer, use_rep, values.mask_var, metric)
    rows = _rows_taking_part(adata.n_obs, classes, max_samples, random)
    samples = data.samples if len(rows) == adata.n_obs else data.samples.part(rows)
    samples.require_finite()
    require_enough_samples(len(rows))
    geometry = detached_geometry(samples)

    design, n_fitted = None, len(rows)
    notes = [note for column in (classes, grouping) if column for note in label_notes(column)]
    if classes is not None and all_classes is not None:
        group_of = units = group_codes(classes, grouping)[rows]
        classes, all_classes = (replace(column, codes=column.codes[rows]) for column in (classes, all_classes))
        if grouping is None:
            repeats = find_repeats(geometry.sq_distances, classes.codes)
            units = repeats.units
            if protocol != "paper":
                group_of = repeats.groups
                notes += repeat_notes(repeats, adata.obs_names[rows].tolist())
            elif repeats.sets:
                notes.append(REPEATS_UNDER_PAPER)
        splits = make_splits(classes, group_of, whole_number("n_splits", n_splits, 1), random)
        design = Design(classes, all_classes, group_of, units, splits, n_permutations, int(random.integers(2**31)))
        n_train = min(len(split.train) for split in splits)
        n_fitted = n_train if protocol == "inductive" else n_fitted
        rule = rule and rule.checked(n_train, data.samples.n_genes)
    settings = check_settings(methods, dims, protocol, grid, n_fitted)
    if design is None:
        settings = replace(settings, index_dims=PICTURE_DIMS)

    stored = {name: as_candidate(np.asarray(adata.obsm[name])[rows]) for name in outside}
    field = Field(samples, geometry, settings, rule, stored, transformers, design.groups if design else None)
    about = {
        **describe_input(working, data),
        "preparation": preparation,
        "sample_notes": notes,
        "labels": classes.name if classes else "",
        "groups": grouping.name if grouping else "",
        "methods": field.names,
        "dims": list(settings.dims),
        "protocol": protocol,
        "n_splits": len(design.splits) if design else 0,
        "n_permutations": n_permutations,
        "rng": int(rng) if isinstance(rng, int | np.integer) else "not fixed",
        "grid": settings.grid,
        "select": rule and rule.given,
    }
    return Plan(given, working, data, rows, field, design, about)


def _rows_taking_part(n_samples: int, classes: Labels | None, max_samples: int, random: np.random.Generator) -> Array:
    """All samples, or a stratified subsample. Only labelled samples can be scored, so they go first."""
    if n_samples <= 2 * whole_number("max_samples", max_samples, 20):
        return np.arange(n_samples)
    codes = np.full(n_samples, UNLABELLED) if classes is None else classes.codes
    labelled, spare = np.flatnonzero(codes != UNLABELLED), np.flatnonzero(codes == UNLABELLED)
    rows = labelled[stratified_subsample(codes[labelled], max_samples, random)]
    return np.union1d(rows, random.permutation(spare)[: max(int(max_samples) - len(rows), 0)])


def _checked_outsiders(embeddings: list[str], transformers: Mapping[str, Any] | None, protocol: str) -> dict[str, Any]:
    if not isinstance(transformers or {}, Mapping):
        raise ValueError("transformers must be a dict of names and scikit-learn transformers.")
    named = {str(name): transformer for name, transformer in (transformers or {}).items()}
    if embeddings and protocol == "inductive":
        raise ValueError(
            'A stored embedding has seen the test samples, so it cannot compete under the protocol "inductive".'
        )
    for name, transformer in named.items():
        for ability in ("get_params", "fit_transform", *["transform"] * (protocol == "inductive")):
            if not hasattr(transformer, ability):
                raise ValueError(f"The transformer {name!r} has no {ability}, which the protocol {protocol!r} needs.")
    names = [*all_methods(), *BASELINES, *embeddings, *named]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"The name {repeated[0]!r} is taken. Give the embedding or transformer another.")
    return named
