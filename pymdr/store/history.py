"""What is known of an AnnData's values: how they were read, the `pp` steps since, and so their scale.

What is known outranks what the values look like. scanpy is told of a logarithm, and believed about its own.

Users replace `X`, copy it to a layer and take subsets, all without telling the record. So the last step of each
matrix keeps a witness of the values that it gave (see `provenance`).
"""

import json
import warnings
from collections.abc import Mapping
from typing import NotRequired, TypedDict, cast

import numpy as np
from anndata import AnnData

from pymdr._support.wording import spelling
from pymdr.core import Array, Matrix
from pymdr.core.libraries import Libraries
from pymdr.core.samples import Samples
from pymdr.core.scale import Scale, ValueSummary, are_whole, common_total
from pymdr.errors import PymdrWarning
from pymdr.store.entries import is_ours, open_entry, stamp
from pymdr.store.provenance import Witness, matches_witness, rows_by_name, witness_of

HISTORY_KEY = "pymdr_preprocessing"
LOG_STEPS = ("log", "log_cpm", "arcsinh")

READING_KEY = "pymdr_reading"
_KIND = "reading"
# Layers that say by how much each gene's counts are raised in each sample, under DESeq2's names.
GENE_LENGTHS = "avgTxLength"
GENE_FACTORS = ("normalizationFactors", GENE_LENGTHS)  # the first includes the second

SCANPY_KEY = "log1p"

_KEEP_THE_SCALE = ("impute",)  # besides the steps that only remove genes


class Step(TypedDict):
    """A step as `uns` holds it."""

    name: str
    params: dict[str, float]
    statistics: NotRequired[dict[str, Array]]  # what it learned from the samples, for each of statistics["gene"]
    constants: NotRequired[dict[str, float]]  # likewise for all genes, of no interest to a reader
    batches: NotRequired[str]  # of remove_batch, as JSON: each column's name, levels and centre
    kept: NotRequired[str]  # likewise: the names of the columns whose effect stayed
    correction: NotRequired[str]  # likewise: its name in the record of the corrections
    scale_before: NotRequired[str]  # a value of `Scale`
    range_before: NotRequired[str]
    libraries: NotRequired[dict[str, Array]]  # measures of the samples before it, beside the hashes of "samples"
    is_filter: NotRequired[bool]
    layer: NotRequired[str]
    witness: NotRequired[Witness]


def recorded_steps(adata: AnnData) -> dict[str | None, list[Step]]:
    """The steps once applied to each layer (None is X), oldest first, whatever it holds now."""
    by_layer: dict[str | None, list[Step]] = {}
    if HISTORY_KEY in adata.uns:
        for _, step in sorted(open_entry(adata.uns, HISTORY_KEY, "preprocessing", "a pp step")["steps"].items()):
            by_layer.setdefault(step.get("layer"), []).append(step)
    return by_layer


def applied_steps(adata: AnnData, layer: str | None) -> list[Step]:
    """The steps that made the values now in X or the layer; none, if something else has changed them since."""
    by_layer = recorded_steps(adata)
    samples = _samples(adata, layer) if by_layer else None
    if samples is None:
        return []
    of_layer = by_layer.pop(layer, [])
    if of_layer:
        agrees = _agrees(of_layer[-1], samples)
        if agrees is None:
            agrees = not (takes_log(of_layer) and ValueSummary.of(samples).is_unlogged)
        if agrees:
            return of_layer
    # The values may be a copy of another layer's.
    return next((steps for steps in by_layer.values() if _agrees(steps[-1], samples)), [])


def value_steps(adata: AnnData, layer: str | None) -> list[Step]:
    """The steps that changed values, without those that only removed genes."""
    return [step for step in applied_steps(adata, layer) if "is_filter" not in step]


def recorded_libraries(adata: AnnData, layer: str | None) -> Libraries:
    """What the steps have recorded of the libraries, as they were before them; nothing if a sample is new."""
    libraries: Libraries = {}
    for step in applied_steps(adata, layer):
        recorded = dict(step.get("libraries", {}))
        rows = rows_by_name(recorded.pop("samples"), adata.obs_names) if recorded else np.zeros(0, dtype=int)
        if (rows >= 0).all():
            libraries = {name: np.atleast_1d(values)[rows] for name, values in recorded.items()} | libraries
    return libraries


def takes_log(steps: list[Step]) -> bool:
    return any(step["name"] in LOG_STEPS for step in steps)


def record_steps(adata: AnnData, layer: str | None, steps: list[Step]) -> None:
    """Record that these steps, and no others, made the values now in X or the layer."""
    copies = [step.copy() for step in steps]
    for step in copies:
        step.pop("witness", None)
        step.pop("layer", None)
        if layer is not None:
            step["layer"] = layer
    copies[-1]["witness"] = witness_of(cast(Samples, _samples(adata, layer)))
    everything = [step for steps in {**recorded_steps(adata), layer: copies}.values() for step in steps]
    numbered = {f"step_{number:03d}": step for number, step in enumerate(everything)}
    adata.uns[HISTORY_KEY] = {**stamp("preprocessing"), "steps": numbered}


def describe_step(step: Step) -> str:
    if "batches" in step:
        batches = ", ".join(name for name, _, _ in json.loads(step["batches"]))
        kept = ", ".join(json.loads(step["kept"]))
        return f"{step['name']} ({batches}, keeping {kept})" if kept else f"{step['name']} ({batches})"
    params = ", ".join(f"{name} = {value:g}" for name, value in sorted(step["params"].items()))
    return f"{step['name']} ({params})" if params else str(step["name"])


def _samples(adata: AnnData, layer: str | None) -> Samples | None:
    if layer is None and adata.isbacked and "X" not in adata.file:
        return None
    matrix = adata.X if layer is None else adata.layers.get(layer)
    return None if matrix is None else Samples(matrix, sample_names=adata.obs_names, gene_names=adata.var_names)


def _agrees(step: Step, samples: Samples) -> bool | None:
    return matches_witness(step["witness"], samples) if "witness" in step else None


def reading_notes(adata: AnnData) -> list[str]:
    """One sentence for each decision that was taken in reading the data."""
    entry = adata.uns.get(READING_KEY)
    return entry.get("notes", "").splitlines() if is_ours(entry, _KIND) else []


def add_reading_notes(adata: AnnData, *notes: str) -> None:
    if notes:
        lines = dict.fromkeys([*reading_notes(adata), *(" ".join(note.splitlines()) for note in notes)])
        adata.uns[READING_KEY] = {**_entry(adata), "notes": "\n".join(lines)}  # one string, which R and h5ad both keep


def declare_scale(adata: AnnData, scale: Scale) -> None:
    """Record what the file's own headers, or the container's class, say that the values are."""
    adata.uns[READING_KEY] = {**_entry(adata), "scale": scale.value}


def declared_scale(adata: AnnData) -> Scale | None:
    return Scale(_entry(adata)["scale"]) if "scale" in _entry(adata) else None


def _entry(adata: AnnData) -> dict:
    entry = adata.uns.get(READING_KEY)
    return {**(entry if is_ours(entry, _KIND) else {}), **stamp(_KIND)}


class SecondLogarithmError(ValueError):
    """The values are logged already. `option` is the one with which the caller can insist."""

    def __init__(self, evidence: str, option: str) -> None:
        super().__init__(evidence, option)
        self.evidence = evidence
        self._insist = spelling().setting(option, True)

    def __str__(self) -> str:
        return (
            f"The values are logged already: {self.evidence}. A second logarithm would flatten the differences. "
            f"Leave it out, or insist with {self._insist}."
        )


def _noted_base(adata: AnnData) -> float | None:
    note = adata.uns.get(SCANPY_KEY)
    return float(note.get("base") or np.e) if isinstance(note, Mapping) else None


def _bases(steps: list[Step]) -> list[float]:
    return [step["params"].get("base", 2.0) for step in steps if step["name"] in ("log", "log_cpm")]


def _began_as_counts(adata: AnnData, layer: str | None) -> bool:
    steps = value_steps(adata, layer)
    return bool(steps) and steps[0]["scale_before"] == Scale.COUNTS


def scanpy_base(adata: AnnData, layer: str | None, summary: ValueSummary) -> float | None:
    """The base, if scanpy's log1p made these values. Its note names no layer, so the values must agree with it."""
    base = _noted_base(adata)
    is_our_note = any(base in _bases(steps) for steps in recorded_steps(adata).values())
    if is_our_note or summary.is_unlogged or (summary.low >= 0 and common_total(summary.block)):
        return None
    return None if _began_as_counts(adata, layer) else base


def log_base(adata: AnnData, layer: str | None) -> float:
    """Of values that are logged. Without a record it is taken to be 2, as for arrays."""
    return next(iter(_bases(value_steps(adata, layer))), _noted_base(adata) or 2.0)


def known_logarithm(adata: AnnData, layer: str | None, summary: ValueSummary) -> str | None:
    """The record that says that these values are logged, in words."""
    if takes_log(value_steps(adata, layer)):
        return "pymdr took their logarithm"
    if scanpy_base(adata, layer, summary):
        return "scanpy's log1p took their logarithm"
    return None


def apparent_logarithm(adata: AnnData, layer: str | None, summary: ValueSummary) -> str | None:
    """Likewise for what the values themselves show."""
    return f"they look like {summary}" if summary.is_plainly_logged and not _began_as_counts(adata, layer) else None


def refuse_second_logarithm(evidence: str | None) -> None:
    if evidence:
        raise SecondLogarithmError(evidence, "force")


def tell_scanpy(adata: AnnData, layer: str | None, steps: list[Step]) -> None:
    """Note the base where scanpy looks for it; it would take the values for natural logarithms otherwise."""
    bases = _bases(steps)
    if not bases:
        return
    noted, raw_is_logged = _noted_base(adata), adata.raw is not None and _is_logged(adata.raw.X)
    if not raw_is_logged and (layer is None or noted is None):
        adata.uns[SCANPY_KEY] = {"base": bases[-1]}
    elif not np.isclose(noted or np.e, bases[-1]):
        here = "X" if layer is None else f"layer {layer!r}"
        message = (
            f"scanpy keeps one base for all layers and for raw, here {noted or np.e:.3g}, so its fold changes on "
            f"{here}, which has base {bases[-1]:.3g}, would be wrong. Use one base for both."
        )
        warnings.warn(message, PymdrWarning, stacklevel=4)


def _is_logged(matrix: Matrix) -> bool:
    summary = ValueSummary.of(Samples(matrix))
    return not summary.is_unlogged and not are_whole(summary.block)


def scale_of(adata: AnnData, layer: str | None, summary: ValueSummary) -> Scale:
    """No record overrules values that look logged, since any tool may have taken a logarithm without a word."""
    if not summary.is_unlogged:
        return summary.scale
    steps = applied_steps(adata, layer)
    if takes_log(steps):
        return Scale.LOGARITHMS
    if not all("is_filter" in step or step["name"] in _KEEP_THE_SCALE for step in steps):
        return summary.scale
    known = Scale(steps[0]["scale_before"]) if steps and "scale_before" in steps[0] else None
    if known is None and layer is None:
        known = declared_scale(adata)
    were_normalized = summary.low < 0 or (not summary.are_whole_counts and common_total(summary.block) is not None)
    if known is None or not known.is_unlogged or (known == Scale.COUNTS and were_normalized):
        return summary.scale
    return known
