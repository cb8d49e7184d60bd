"""The steps of an audit, and where it is stored: two columns of `obs` for each picture, and an entry of `uns`."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Real

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.checks import generator
from pymdr._support.shared_options import SampleValues
from pymdr._support.wording import spelling
from pymdr.audit.integration import IntegrationResult, audit_integration
from pymdr.audit.options import AuditOptions
from pymdr.audit.origins import cluster_origins
from pymdr.audit.procedure import audit_pictures
from pymdr.audit.result import AuditResult
from pymdr.audit.truth import (
    AxesTaken,
    ground_truth,
    read_representations,
    reference_of,
)
from pymdr.benchmark.verdict import BestSettings
from pymdr.design.relations import determines
from pymdr.design.roles import names_batches, names_conditions, names_individuals, names_replicates, names_traits
from pymdr.design.variables import Variable, class_labels, is_measurement, read_variable
from pymdr.errors import OptionError
from pymdr.findings import Finding
from pymdr.findings.values import Freshness
from pymdr.scoring.labels import Labels
from pymdr.store.codec import decode
from pymdr.store.columns import NO_GROUPS, read_classes, sample_values
from pymdr.store.embeddings import claim_key, plain_name, read_pictures
from pymdr.store.entries import AUDIT, is_ours, own_columns, writable, write_result
from pymdr.store.freshness import freshness_of, source_record
from pymdr.store.inputs import Input, describe_input, read_input
from pymdr.store.keys import entry_of

INTEGRATION = "is_of_integration"
_FLAG_COLORS = ("#D0D0D0", "#D55E00")  # for scanpy, of False and True
_MOST_CLUSTERS = 100  # the steps of a simulation are whole numbers that recur, but make no clusters


def run_audit(adata: AnnData, options: AuditOptions) -> AuditResult | IntegrationResult:
    if options.batch is not None:
        return _audit_integration(adata, options.batch, options)
    if options.preserve is not None:
        raise OptionError(
            "preserve", f"belongs to the audit of an integration, which needs {spelling().option('batch')}."
        )
    pictures = read_pictures(adata, options.embeddings)
    key = claim_names(adata, pictures.coordinates, options.key_added)
    values = None if options.labels is None else sample_values(adata, options.labels, "labels").reset_index(drop=True)
    labels = (
        None
        if values is None or is_measurement(values, _MOST_CLUSTERS)
        else class_labels(values, adata.n_obs, str(values.name))
    )
    truth = ground_truth(adata, reference_of(adata, pictures, options), options.prepare)
    found = audit_pictures(truth.samples, pictures.coordinates, labels, adata.obs, None if labels else values, options)
    result = AuditResult(
        summary=found.summary,
        clusters=found.clusters,
        distances=found.distances,
        origins=pd.DataFrame() if labels is None else cluster_origins(adata, labels, options.sample),
        pictures=found.pictures,
        neighbors=found.neighbors,
        names=adata.obs_names.tolist(),
        labels=values if labels is None else pd.Series(labels.as_categorical(), name=labels.name),
        about={
            **truth.description,
            "compared_with": truth.title,
            "ranks_are_exact": found.ranks_are_exact,
            "n_measured": found.n_measured,
        },
        notes=[
            *truth.notes,
            *_settings(adata, list(pictures.coordinates), found.summary["embedding"].iloc[0]),
            *(AxesTaken(key, tuple(map(str, axes))) for key, axes in pictures.axes_taken.items()),
        ],
    )
    columns = {"labels": str(values.name)} if values is not None and isinstance(options.labels, str) else {}
    write_audit(adata, key, options.key_added, result, truth.given, columns)
    return result.beside(adata, Freshness())


def _audit_integration(adata: AnnData, batch: SampleValues, options: AuditOptions) -> IntegrationResult:
    spaces, key = read_representations(adata, options), claim_names(adata, (), options.key_added)
    values = sample_values(adata, batch, "batch")
    batches = class_labels(values, adata.n_obs, str(values.name), as_classes=True)
    labels = None if options.labels is None else read_classes(adata, options.labels)
    given = read_input(adata, use_rep=next(iter(spaces)))
    about = describe_input(adata, given)
    preserved = _preserved(adata, batches, options.preserve)
    result = audit_integration(spaces, batches, labels, preserved, adata.obs_names, about, generator(options.rng))
    result = replace(result, is_presumed=options.preserve is None)
    named = {"batches": (batch, result.batch), "labels": (options.labels, result.labels)}
    if result.preserved in adata.obs:
        named["preserved column"] = result.preserved, result.preserved
    write_integration(
        adata, key, result, given, {role: name for role, (given, name) in named.items() if isinstance(given, str)}
    )
    return result


def _preserved(adata: AnnData, batches: Labels, given: SampleValues | None) -> Labels | None:
    """What the caller names; or else a biological column that every batch lies inside."""
    if isinstance(given, str) and given == NO_GROUPS and given not in adata.obs:
        return None
    batch = Variable(batches.name, pd.Series(batches.as_categorical()))
    if given is not None:
        preserved = read_classes(adata, given)
        if determines(Variable(preserved.name, pd.Series(preserved.as_categorical())), batch):
            raise OptionError("preserve", f"tells all batches of {batches.name!r} apart, so none could be mixed.")
        return preserved
    found = []
    for name, values in adata.obs.items():
        if values.nunique() < batch.n_levels and not is_measurement(values, _MOST_CLUSTERS):
            column = read_variable(values.reset_index(drop=True), str(name), as_classes=True)
            is_biology = not (
                names_batches(column.name, column.levels)
                or names_individuals(column.name)
                or names_replicates(column.name)
                or names_traits(column.name)
            )
            if is_biology and column.n_levels > 1 and determines(batch, column):
                found.append(column)
    return (
        min(found, key=lambda column: (not names_conditions(column.name), column.n_levels)).as_labels()
        if found
        else None
    )


def _settings(adata: AnnData, keys: list[str], best: str) -> list[Finding]:
    """The recorded parameters in which the best picture differs from the others of its method."""
    entries = {key: entry_of(adata, key) for key in keys}
    of_best = entries[best].get("params", {})
    rivals = [
        entry.get("params", {}) for entry in entries.values() if entry.get("method") == entries[best].get("method")
    ]
    differing = {
        name: float(value)
        for name, value in of_best.items()
        if isinstance(value, Real) and any(other.get(name, value) != value for other in rivals)
    }
    return [BestSettings("", best, differing)] if differing else []


def audit_in(entry: dict, adata: AnnData | None = None) -> AuditResult | IntegrationResult:
    """The stored result, and with `adata` what has changed there since."""
    freshness = Freshness() if adata is None else freshness_of(adata, entry)
    if INTEGRATION in entry:
        return replace(decode(IntegrationResult, entry), freshness=freshness)
    return decode(AuditResult, entry).beside(adata, freshness)


def column_starts(keys: Iterable[str], key_added: str | None) -> dict[str, str]:
    """By embedding, what stands before "_quality" and "_misplaced": "umap" for "X_umap"."""
    keys = list(keys)
    names = [plain_name(key) for key in keys]
    start = "" if key_added is None else f"{key_added}_"
    return {key: start + (name if names.count(name) == 1 else key) for key, name in zip(keys, names, strict=True)}


def _columns(starts: Mapping[str, str]) -> list[str]:
    return [f"{start}_{column}" for start in starts.values() for column in ("quality", "misplaced")]


def claim_names(adata: AnnData, keys: Iterable[str], key_added: str | None) -> str:
    """The key in `uns`, unless it or a column holds something that no audit wrote."""
    key = claim_key(adata, AUDIT, key_added)
    for column in _columns(column_starts(keys, key_added)):
        if column in adata.obs and column not in own_columns(adata, AUDIT):
            raise ValueError(
                f"{spelling().slot('obs', column)} holds another tool's result. Rename it, or choose other names "
                f"with {spelling().option('key_added')}."
            )
    return key


def write_audit(
    adata: AnnData, key: str, key_added: str | None, result: AuditResult, given: Input, columns: Mapping[str, str]
) -> None:
    adata, starts = writable(adata, copy=False), column_starts(result.pictures, key_added)
    for embedding, picture in result.pictures.items():
        adata.obs[f"{starts[embedding]}_quality"] = picture.quality
        adata.obs[f"{starts[embedding]}_misplaced"] = picture.misplaced
        adata.uns[f"{starts[embedding]}_misplaced_colors"] = np.array(_FLAG_COLORS, dtype=object)
    _write(adata, key, result, source_record(adata, given, columns, tuple(result.pictures)), _columns(starts))


def write_integration(
    adata: AnnData, key: str, result: IntegrationResult, given: Input, columns: Mapping[str, str]
) -> None:
    source = source_record(adata, given, columns, spaces=tuple(result.points))
    _write(adata, key, result, {**source, INTEGRATION: True}, [])


def _write(adata: AnnData, key: str, result: object, source: Mapping[str, object], columns: list[str]) -> None:
    earlier = np.atleast_1d(adata.uns[key]["columns"]).tolist() if is_ours(adata.uns.get(key), AUDIT) else []
    written = np.array(list(dict.fromkeys(earlier + columns)), dtype=object)
    write_result(adata, key, AUDIT, result, {**source, "columns": written})
