"""The record of batch corrections, and which values and embeddings rest on one.

A correction that kept a column's effect has seen that column for good. So its record, unlike that of the steps, stays
when another tool changes the values afterwards.
"""

import json
from dataclasses import dataclass

import numpy as np
from anndata import AnnData

from pymdr.core import Array
from pymdr.core.samples import Samples
from pymdr.core.scale import ValueSummary
from pymdr.design.batches import BatchModel, BatchTerm
from pymdr.findings import Finding, Status
from pymdr.findings.values import BatchRemoved
from pymdr.store.codec import Entry
from pymdr.store.entries import is_ours, open_entry, stamp
from pymdr.store.history import applied_steps
from pymdr.store.inputs import Input, has_x, read_input
from pymdr.store.keys import entry_of, find_slots
from pymdr.store.lineage import Origin, origins
from pymdr.store.provenance import (
    Witness,
    hashed_names,
    provenance_of,
    resemblance,
    rows_by_name,
    stored_provenance,
    witness_of,
)

KEY = "pymdr_batch_corrections"
IN_EMBEDDING = "batch_corrections"  # in an embedding's entry: the corrections that its input rested on, as JSON
_KIND = "batch corrections"
_RELATED = 0.5  # values that correlate less than this with both those before and those after are neither
_TIE = 1e-9


@dataclass(frozen=True)
class Components:
    """The samples' first principal components before a correction."""

    coordinates: Array
    variance_shares: Array  # of all the genes' variance, for each component


@dataclass(frozen=True)
class RemovedBatch:
    batches: list[str]  # the names of the columns
    kept: list[str]
    before: Components | None  # for the samples that the object has now; None if they cannot be recognised

    @property
    def finding(self) -> Finding:
        return BatchRemoved(tuple(self.batches), tuple(self.kept), status=Status.LOOK if self.kept else Status.FINE)


def next_correction(adata: AnnData) -> str:
    """The name under which `record_correction` will store the next one."""
    return f"correction_{len(_corrections(adata)):03d}"


def record_correction(
    adata: AnnData, layer: str | None, model: BatchModel, witness: Witness, before: Components
) -> None:
    """Call it once the corrected values are stored. `witness` is that of the values which they replaced."""
    existing = filter(None, (_embedding_values(adata, key) for key in adata.obsm))
    correction = {
        "layer": layer or "",
        "batches": json.dumps([term.name for term in model.batches]),
        "kept": json.dumps([[term.name, term.levels] for term in model.kept]),
        "samples": hashed_names(adata.obs_names),
        "witness_before": witness,
        "witness_after": witness_of(read_input(adata, layer).samples),
        "coordinates_before": before.coordinates.ravel(),
        "shares_before": before.variance_shares,
        **{f"kept_{place}": term.values for place, term in enumerate(model.kept)},
        **{f"earlier_{place}": provenance_of(values).to_uns() for place, values in enumerate(existing)},
    }
    adata.uns[KEY] = {**stamp(_KIND), "corrections": {**_corrections(adata), next_correction(adata): correction}}


def removed_batches(adata: AnnData, layer: str | None = None) -> list[RemovedBatch]:
    """The corrections among the recorded steps that made the values now in X or the layer, oldest first."""
    corrections = _corrections(adata)
    return [_as_removed(adata, corrections[name]) for name in _among_steps(adata, layer) if name in corrections]


def corrections_behind(adata: AnnData, data: Input) -> list[str]:
    """The names of the corrections that these values rest on, or may."""
    if "use_rep" in data.record:
        return corrections_behind_embedding(adata, data.record["use_rep"])
    return [name for name in _corrections(adata) if _is_corrected(adata, data.record.get("layer"), name)]


def corrections_behind_embedding(adata: AnnData, key: str) -> list[str]:
    """Likewise for an entry of `obsm`. pymdr's own say so; another tool's is suspect if it is newer than one."""
    corrections, entry = _corrections(adata), entry_of(adata, key)
    values = _embedding_values(adata, find_slots(adata, key).obsm) if corrections else None
    if values is None:
        return []
    now = provenance_of(values)

    def is_recorded(record: Entry, name: str) -> bool:
        recorded = stored_provenance(record, name)
        return recorded is not None and recorded.covers(now)

    if is_ours(entry, "embedding") and is_recorded(entry, "output"):
        return [name for name in json.loads(entry.get(IN_EMBEDDING, "[]")) if name in corrections]
    return [
        name
        for name, correction in corrections.items()
        if not any(is_recorded(correction, part) for part in correction if part.startswith("earlier_"))
        and not all(_is_uncorrected_source(adata, origin, name) for origin in origins(adata, key))
    ]


def kept_terms(adata: AnnData, name: str) -> list[BatchTerm]:
    """The columns that a correction saw, for the samples that the object has now; unknown for those it did not see."""
    correction = _corrections(adata)[name]
    rows = rows_by_name(correction["samples"], adata.obs_names)
    if (rows < 0).all() and adata.n_obs == np.size(correction["samples"]):  # they were renamed
        rows = np.arange(adata.n_obs)
    return [
        BatchTerm(column, np.append(correction[f"kept_{place}"], np.nan)[rows], tuple(levels))
        for place, (column, levels) in enumerate(json.loads(correction["kept"]))
    ]


def _corrections(adata: AnnData) -> dict[str, Entry]:
    return dict(open_entry(adata.uns, KEY, _KIND, "a batch correction")["corrections"]) if KEY in adata.uns else {}


def _among_steps(adata: AnnData, layer: str | None) -> list[str]:
    return [step["correction"] for step in applied_steps(adata, layer) if "correction" in step]


def _as_removed(adata: AnnData, correction: Entry) -> RemovedBatch:
    rows, shares = rows_by_name(correction["samples"], adata.obs_names), np.atleast_1d(correction["shares_before"])
    coordinates = np.reshape(correction["coordinates_before"], (-1, len(shares)))
    before = Components(coordinates[rows], shares) if (rows >= 0).all() else None
    return RemovedBatch(json.loads(correction["batches"]), [name for name, _ in json.loads(correction["kept"])], before)


def _is_corrected(adata: AnnData, layer: str | None, name: str) -> bool:
    """Whether the values are, or stem from, those that this correction gave. In doubt, all but raw values are."""
    if name in _among_steps(adata, layer):
        return True
    correction, samples = _corrections(adata)[name], read_input(adata, layer).samples
    summary = ValueSummary.of(samples)
    if summary.are_whole_counts:
        return False
    to_before, to_after = (resemblance(correction[f"witness_{when}"], samples) for when in ("before", "after"))
    if max(to_before, to_after) < _RELATED:
        return not summary.is_unlogged
    return to_after > to_before + _TIE


def _is_uncorrected_source(adata: AnnData, origin: Origin, name: str) -> bool:
    """Whether an embedding is known to come from another matrix than the corrected one."""
    is_known = origin.layer is not None or origin.genes is not None or origin.provenance is not None
    layer = origin.layer_in(adata)
    is_there = has_x(adata) if layer is None else layer in adata.layers
    is_another = (layer or "") != _corrections(adata)[name]["layer"]
    return is_known and is_there and is_another and not _is_corrected(adata, layer, name)


def _embedding_values(adata: AnnData, key: str) -> Samples | None:
    """None for an entry of `obsm` that is no matrix of numbers, such as a table of annotations."""
    try:
        return read_input(adata, use_rep=key).samples
    except ValueError:
        return None
