"""Where a gene selection is stored: columns of `var`, and an entry of `uns`."""

import json
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NotRequired

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.input_records import InputDescription
from pymdr._support.options import make
from pymdr._support.spelling import spelling
from pymdr.core import Array
from pymdr.errors import PymdrWarning
from pymdr.scoring.labels import Labels, encode
from pymdr.scoring.splits import Split
from pymdr.selection.options import SelectionOptions
from pymdr.selection.rule import Rule
from pymdr.selection.stability import ResampledSelection
from pymdr.store.embeddings import checked_key, writable
from pymdr.store.entries import is_ours, open_entry, stamp, storable_table
from pymdr.store.inputs import Input, read_input
from pymdr.store.provenance import Provenance, provenance_of, stored_provenance

KIND = "selection"
COLUMNS = ("selected", "score", "rank", "n_passed", "frequency")
F_COLUMNS = ("f_selected", "f_rank", "f_fdr")  # the F-test's list; format 1 has none


class SelectionDescription(InputDescription):
    """What a report says of the input; stored as JSON. Format 1 lacks the last two."""

    labels: str
    preparation: NotRequired[list[str]]
    notes: NotRequired[list[str]]


@dataclass(frozen=True)
class SelectionSource:
    """How the values that a selection or an evaluation works on came from the user's object."""

    given: Input  # the user's own values
    genes: Array  # the position of each gene worked on, in the user's object
    provenance: Provenance
    is_prepared: bool
    about: SelectionDescription

    def to_uns(self) -> dict[str, object]:
        """What `stored_origin` reads."""
        entries: dict[str, object] = {"provenance": self.provenance.to_uns(), "is_prepared": self.is_prepared}
        if self.given.samples.columns is not None:
            entries["mask"] = self.given.samples.columns
        return entries


@dataclass(frozen=True)
class Origin:
    """What ties a stored selection or evaluation to its input."""

    provenance: Provenance
    mask: Array
    is_prepared: bool

    def equals(self, other: "Origin | None") -> bool:
        if other is None or self.provenance.differences(other.provenance):
            return False
        return np.array_equal(self.mask, other.mask) and self.is_prepared == other.is_prepared


@dataclass(frozen=True)
class StoredFTest:
    z_scores: Array
    n_significant: int


@dataclass(frozen=True)
class StoredSelection:
    """A selection's entry of `uns`, in the shapes that it had before any journey through R."""

    prefix: str
    labels: str
    labels_are_a_column: bool
    rule: Rule
    layer: str | None
    about: SelectionDescription
    samples: pd.DataFrame  # name and class
    n_considered: int
    n_selected: int
    n_resamples: int
    components: Array
    coefficients: Array
    loadings: Array
    threshold: float
    # Format 1 has none of the rest.
    gene_scores: Array
    z_scores: Array | None
    f_test: StoredFTest | None
    origin: Origin | None

    @property
    def preparation(self) -> list[str]:
        return self.about.get("preparation", [])

    @property
    def notes(self) -> list[str]:
        return self.about.get("notes", [])


def selection_key(prefix: str) -> str:
    return f"{prefix}_selection"


def selection_provenance(adata: AnnData, given: Input, labels: Labels, split: Split | None) -> Provenance:
    """Library sizes come from all genes, so the whole matrix is recorded, whatever the mask."""
    whole = read_input(adata, given.record.get("layer")).samples
    sides = None if split is None else [*split.train, "test", *split.test]
    return provenance_of(whole, given.source, labels=labels, split=sides)


def claim_names(adata: AnnData, prefix: str) -> None:
    """Raise an error if the default names hold another tool's result."""
    key = selection_key(checked_key(prefix))
    if prefix == "pca" and not is_ours(adata.uns.get(key), KIND):
        for name in (key, *(f"pca_{column}" for column in COLUMNS + F_COLUMNS)):
            if name in adata.var or name in adata.uns:
                advice = f"Choose other names with {spelling().option('key_added')}."
                raise ValueError(f"{name!r} holds another tool's result. {advice}")


def write_selection(
    adata: AnnData, result: ResampledSelection, source: SelectionSource, options: SelectionOptions
) -> AnnData:
    """Return the object written to, which is a copy if the options ask for one."""
    adata, key = writable(adata, options.copy), selection_key(options.key_added)
    selection, classes = result.selection, result.classes
    _write_columns(adata, options.key_added, source.genes, result)
    names = adata.var_names[source.genes]
    adata.uns[key] = {
        **stamp(KIND),
        **source.to_uns(),
        "prefix": options.key_added,
        "labels": classes.name,
        "labels_are_a_column": isinstance(options.labels, str),
        "params": result.rule.given,
        "input": dict(source.given.record),
        "about": json.dumps(source.about),
        "samples": storable_table(pd.DataFrame({"name": adata.obs_names.tolist(), "class": classes.as_categorical()})),
        "earlier": _earlier_selections(adata, key),
        "n_considered": len(source.genes),
        "n_resamples": result.n_resamples,
        "selected_genes": names[selection.support].to_numpy(dtype=object),
        # Kept, because a prepared copy is gone by the time of the report, and a subset would be prepared differently.
        "z_scores": result.z_scores(selection.ranks, selection.support),
        "f_test": {
            "selected_genes": names[selection.f_support].to_numpy(dtype=object),
            "z_scores": result.z_scores(selection.f_test.ranks, selection.f_support),
            "n_significant": selection.f_test.n_significant,
        },
        "components": selection.components,
        "coefficients": selection.coefficients,
        "variance_ratio": selection.variance_ratio,
        "loadings": selection.loadings(),
        "gene_scores": selection.gene_scores,
        "threshold": selection.threshold,
    }
    return adata


def _write_columns(adata: AnnData, prefix: str, genes: Array, result: ResampledSelection) -> None:
    """`genes` are the positions of those that were considered; the others get the second value of each pair."""
    selection = result.selection
    columns = {
        "selected": (selection.support, False),
        "score": (selection.gene_scores, np.nan),
        "rank": (selection.ranks, adata.n_vars),
        "n_passed": (selection.n_passed, 0),
        "frequency": (result.frequency, np.nan),
        "f_selected": (selection.f_support, False),
        "f_rank": (selection.f_test.ranks, adata.n_vars),
        "f_fdr": (selection.f_test.fdr, np.nan),
    }
    for column, (found, elsewhere) in columns.items():
        filled = np.full(adata.n_vars, elsewhere)
        filled[genes] = found
        adata.var[f"{prefix}_{column}"] = filled


def _earlier_selections(adata: AnnData, key: str) -> dict[str, object]:
    """What the guard must remember of the selection that a new one replaces: subsets and embeddings outlive it."""
    if not is_ours(adata.uns.get(key), KIND):
        return {}
    replaced = adata.uns[key]
    earlier = dict(replaced.get("earlier", {}))
    kept = {name: replaced[name] for name in ("labels", "samples", "selected_genes", "n_considered")}
    if "f_test" in replaced:
        kept["f_test"] = {"selected_genes": replaced["f_test"]["selected_genes"]}
    return {**earlier, f"selection_{len(earlier):03d}": kept}


def read_selection(adata: AnnData, prefix: str) -> StoredSelection:
    select = spelling().function("tl.select_genes")
    entry = open_entry(adata.uns, selection_key(prefix), KIND, select)
    for column in COLUMNS + F_COLUMNS if "f_test" in entry else COLUMNS:
        if f"{prefix}_{column}" not in adata.var:
            raise ValueError(f"The gene column '{prefix}_{column}' is gone. Run {select} again.")
    n_selected, components = np.size(entry["selected_genes"]), np.atleast_1d(entry["components"]).astype(int)
    z_scores = f_test = None
    if "f_test" in entry:
        z_scores = np.reshape(entry["z_scores"], (-1, n_selected))
        f_z_scores = np.reshape(entry["f_test"]["z_scores"], (-1, n_selected))
        f_test = StoredFTest(f_z_scores, int(entry["f_test"]["n_significant"]))
    loadings = np.reshape(entry["loadings"], (-1, len(components)))
    return StoredSelection(
        prefix=prefix,
        labels=str(entry["labels"]),
        labels_are_a_column=bool(entry.get("labels_are_a_column", False)),
        rule=make(Rule, entry["params"]),
        layer=entry["input"].get("layer"),
        about=json.loads(entry["about"]),
        samples=entry["samples"],
        n_considered=int(entry["n_considered"]),
        n_selected=n_selected,
        n_resamples=int(entry["n_resamples"]),
        components=components,
        coefficients=np.atleast_2d(entry["coefficients"]),
        loadings=loadings,
        threshold=float(entry["threshold"]),
        gene_scores=np.ravel(entry.get("gene_scores", [])),
        z_scores=z_scores,
        f_test=f_test,
        origin=stored_origin(entry),
    )


def stored_origin(entry: Mapping) -> Origin | None:
    provenance = stored_provenance(entry)
    if provenance is None:
        return None
    return Origin(provenance, np.ravel(entry.get("mask", [])), bool(entry["is_prepared"]))


def selection_classes(adata: AnnData, entry: Mapping) -> pd.Series:
    """The classes that a selection's entry of `uns` was made from, for the samples that `adata` has now."""
    return classes_now(adata, entry["samples"])


def classes_now(adata: AnnData, used: pd.DataFrame) -> pd.Series:
    """The same from its table of samples."""
    if used["name"].tolist() == adata.obs_names.tolist():
        return used["class"].reset_index(drop=True)
    return used.drop_duplicates("name").set_index("name")["class"].reindex(adata.obs_names).reset_index(drop=True)


def changes_since_selection(adata: AnnData, stored: StoredSelection) -> list[str]:
    """Which of "samples", "genes", "values" and "labels" are no longer those that made a selection."""
    if stored.origin is None:  # format 1 knew its samples by name alone
        return [] if set(stored.samples["name"]) == set(adata.obs_names) else ["samples"]
    if stored.layer is not None and stored.layer not in adata.layers:
        return ["values"]
    recorded = stored.origin.provenance
    now = provenance_of(read_input(adata, stored.layer).samples, recorded.source)
    changes = replace(recorded, labels="", split="").differences(now)
    if changes == ["order of the samples"]:
        changes = []  # the list does not depend on it
    if stored.labels_are_a_column and _labels_changed(adata, stored):
        changes.append("labels")
    return changes


def _labels_changed(adata: AnnData, stored: StoredSelection) -> bool:
    """Whether the column now divides the samples that selected the genes in another way. Renaming a class does not."""
    if stored.labels not in adata.obs:
        return False
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PymdrWarning)  # about spellings, which the selection has reported
        now = encode(adata.obs[stored.labels], adata.n_obs).codes
    then = classes_now(adata, stored.samples).cat.codes.to_numpy()
    pairs = np.unique([then[then >= 0], now[then >= 0]], axis=1)
    is_one_to_one = len(set(pairs[0])) == len(set(pairs[1])) == pairs.shape[1]
    return not is_one_to_one or bool((pairs < 0).any())
