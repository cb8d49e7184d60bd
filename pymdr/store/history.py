"""The record of the `pp` steps that made an AnnData's values.

Users replace `X`, copy it to a layer and take subsets, all without telling the record. So the last step of each
matrix keeps a few of the values that it gave, found again by sample and gene name. Unlike a digest of the whole
matrix, they still speak after a subset is taken, which leaves the steps true.
"""

from typing import NotRequired, TypedDict, cast

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr.core import Array
from pymdr.core.samples import Samples
from pymdr.core.scale import Scale, spread_evenly
from pymdr.store.entries import open_entry, stamp

KEY = "pymdr_preprocessing"
LOG_STEPS = ("log", "log_cpm")

_WITNESS_SAMPLES = 24
_WITNESS_GENES = 200


class Witness(TypedDict):
    samples: Array  # hashes of the names, so that a subset does not name the samples left out of it
    genes: Array
    values: Array


class Step(TypedDict):
    """A step as `uns` holds it."""

    name: str
    params: dict[str, float]
    statistics: NotRequired[dict[str, Array]]  # what it learned from the samples, for each of statistics["gene"]
    constants: NotRequired[dict[str, float]]  # likewise for all genes, of no interest to a reader
    scale_before: NotRequired[str]
    is_filter: NotRequired[bool]
    layer: NotRequired[str]
    witness: NotRequired[Witness]


def recorded_steps(adata: AnnData) -> dict[str | None, list[Step]]:
    """The steps once applied to each layer (None is X), oldest first, whatever it holds now."""
    by_layer: dict[str | None, list[Step]] = {}
    if KEY in adata.uns:
        for _, step in sorted(open_entry(adata.uns, KEY, "preprocessing", "a pp step")["steps"].items()):
            by_layer.setdefault(step.get("layer"), []).append(step)
    return by_layer


def applied_steps(adata: AnnData, layer: str | None) -> list[Step]:
    """The steps that made the values now in X or the layer; none, if something else has changed them since."""
    by_layer = recorded_steps(adata)
    if not by_layer or (samples := _samples(adata, layer)) is None:
        return []
    own = by_layer.pop(layer, [])
    if own:
        agrees = _agrees(own[-1], adata, samples)
        if agrees is None:
            agrees = not (takes_log(own) and Scale.of(samples).is_unlogged)
        if agrees:
            return own
    # The values may be a copy of another layer's.
    return next((steps for steps in by_layer.values() if _agrees(steps[-1], adata, samples)), [])


def value_steps(adata: AnnData, layer: str | None) -> list[Step]:
    """The steps that changed values, without those that only removed genes."""
    return [step for step in applied_steps(adata, layer) if "is_filter" not in step]


def takes_log(steps: list[Step]) -> bool:
    return any(step["name"] in LOG_STEPS for step in steps)


def record_steps(adata: AnnData, layer: str | None, steps: list[Step]) -> None:
    """Record that these steps, and no others, made the values now in X or the layer."""
    own = [step.copy() for step in steps]
    for step in own:
        step.pop("witness", None)
        step.pop("layer", None)
        if layer is not None:
            step["layer"] = layer
    own[-1]["witness"] = _witness(adata, cast(Samples, _samples(adata, layer)))
    everything = [step for steps in {**recorded_steps(adata), layer: own}.values() for step in steps]
    numbered = {f"step_{number:03d}": step for number, step in enumerate(everything)}
    adata.uns[KEY] = {**stamp("preprocessing"), "steps": numbered}


def describe_step(step: Step) -> str:
    params = ", ".join(f"{name} = {value:g}" for name, value in sorted(step["params"].items()))
    return f"{step['name']} ({params})" if params else str(step["name"])


def _samples(adata: AnnData, layer: str | None) -> Samples | None:
    if layer is None and adata.isbacked and "X" not in adata.file:
        return None
    matrix = adata.X if layer is None else adata.layers.get(layer)
    return None if matrix is None else Samples(matrix)


def _unique_names(names: pd.Index) -> tuple[Array, Array]:
    """The positions and hashes of the names that occur once. A hash has 52 bits, which R's numbers can hold."""
    positions = np.flatnonzero(~names.duplicated(keep=False))
    hashes = pd.util.hash_array(names.to_numpy(dtype=object)[positions], categorize=False)
    return positions, (hashes >> np.uint64(12)).astype(float)


def _witness(adata: AnnData, samples: Samples) -> Witness:
    (rows, row_hashes), (genes, gene_hashes) = _unique_names(adata.obs_names), _unique_names(adata.var_names)
    some_rows, some_genes = spread_evenly(len(rows), _WITNESS_SAMPLES), spread_evenly(len(genes), _WITNESS_GENES)
    values = samples.part(rows[some_rows], genes[some_genes]).dense() if len(rows) and len(genes) else np.zeros(0)
    return {"samples": row_hashes[some_rows], "genes": gene_hashes[some_genes], "values": values.ravel()}


def _agrees(step: Step, adata: AnnData, samples: Samples) -> bool | None:
    """Whether the matrix holds the values that the step gave; None if no telling one is left to compare."""
    if "witness" not in step:
        return None
    witness = step["witness"]
    (rows, row_hashes), (genes, gene_hashes) = _unique_names(adata.obs_names), _unique_names(adata.var_names)
    _, rows_now, rows_then = np.intersect1d(row_hashes, witness["samples"], return_indices=True)
    _, genes_now, genes_then = np.intersect1d(gene_hashes, witness["genes"], return_indices=True)
    if not len(rows_now) or not len(genes_now):
        return None
    then = np.reshape(witness["values"], (np.size(witness["samples"]), -1))[np.ix_(rows_then, genes_then)]
    now = samples.part(rows[rows_now], genes[genes_now]).dense()
    if not then.any() and not now.any():
        return None
    return bool(np.allclose(now, then, rtol=1e-5, atol=0, equal_nan=True))  # float32 is the same values
