"""Repeating a reference's preprocessing on new samples."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.wording import spelling
from pymdr.core import Array
from pymdr.core.samples import Samples
from pymdr.core.scale import Scale, ValueSummary, are_whole, common_total
from pymdr.errors import OptionError, PymdrWarning
from pymdr.pp.arithmetic import densified, run_step, working_copy
from pymdr.pp.batches import repeat_correction
from pymdr.pp.counts import repeat_log_cpm
from pymdr.pp.options import PreprocessingOptions
from pymdr.pp.transforms import library_size_step
from pymdr.store.columns import locate_genes
from pymdr.store.entries import writable
from pymdr.store.history import Step, applied_steps, describe_step, recorded_steps, scanpy_base, takes_log, value_steps
from pymdr.store.inputs import has_x, read_input
from pymdr.store.lineage import origins
from pymdr.store.preprocessing import Target, set_values

_MOST_MISSING = 0.1  # of the genes behind a library size, which changes little without them
_BY_HAND = "Treat the new samples as the reference was treated, or redo the reference with pymdr's steps alone."


def like(new: AnnData, reference: AnnData, *, layer: str | None = None, copy: bool = False) -> AnnData | None:
    """Repeat the reference's steps on new samples, with the reference's gene means, deviations and medians.

    This is what `pymdr.tl.project` needs. A gene unknown to a step that learned from the reference becomes NaN;
    `log_cpm` removes the genes that it removed from the reference. A batch correction reaches the samples whose batch
    the reference had; the others stay as they are, with a warning. scanpy's `normalize_total` and `log1p` are
    repeated too, where the reference's values prove what they did. If the steps that made those values are
    unknown, or cannot be repeated on these genes, it is an error.

    Parameters
    ----------
    new
        Samples with their original values, and with nine in ten of the genes from which the reference's library
        sizes came.
    reference
        The preprocessed samples.
    layer
        Repeat the steps of this layer of the reference, on this layer of `new`.
    copy
        Return a changed copy of `new` instead of changing it.

    Examples
    --------
    >>> import pymdr
    >>> reference = pymdr.pp.standardize(AnnData(np.array([[2], [4], [6]])), copy=True)
    >>> like(AnnData(np.array([[10]])), reference, copy=True).X.tolist()
    [[3.0]]
    """
    return _repeat(Target.open(new, layer, copy), reference, layer)


def repeat_steps_behind(key: str, new: AnnData, reference: AnnData, layer: str | None) -> list[str]:
    """`like`, for the values behind an embedding, unless the new samples need nothing. Returns the steps, in words."""
    embedded_layer = origins(reference, key)[0].layer_in(reference)
    # Without values, they can only be placed by an embedding that they share.
    if not has_x(new) or not (embedded_layer or has_x(reference)):
        return []
    target = Target.open(new, layer or (embedded_layer if embedded_layer in new.layers else None), copy=False)
    is_by_scanpy = scanpy_base(
        reference, embedded_layer, ValueSummary.of(read_input(reference, embedded_layer).samples)
    )
    is_lacking = value_steps(reference, embedded_layer) or (is_by_scanpy and target.scale.is_unlogged)
    if value_steps(new, target.layer) or not is_lacking:
        return []
    # `project` looks for the reference's layer.
    if layer is None and embedded_layer is not None and embedded_layer not in new.layers:
        set_values(new, embedded_layer, new.X)
        target = Target.open(new, embedded_layer, copy=False)
    _repeat(target, reference, embedded_layer)
    return [describe_step(step) for step in value_steps(new, target.layer)]


def own_steps(given: PreprocessingOptions, reference: AnnData, key: str, may_repeat: bool) -> PreprocessingOptions:
    """Of the steps asked for, those that new samples get by themselves.

    The genes, the gaps and whatever the reference has a record of follow the reference.
    """
    given = replace(given, impute=False, drop_incomplete_genes=False, most_variable_genes=None)
    recorded = [step["name"] for step in value_steps(reference, origins(reference, key)[0].layer_in(reference))]
    if not recorded or not may_repeat:
        return given
    for name in ("log_cpm", "normalize_library_size", "log", "remove_batch", "standardize"):
        if getattr(given, name) and name not in recorded:
            raise OptionError(name, "is no step of the reference, whose own steps are repeated. Leave it out.")
    return PreprocessingOptions(exclude=given.exclude)


def _repeat(target: Target, reference: AnnData, layer: str | None) -> AnnData | None:
    new, copy = target.adata, target.copy
    if value_steps(new, target.layer):
        raise ValueError("The new samples are preprocessed already. Start from their original values.")
    steps = _steps_to_repeat(target, reference, layer)
    if not steps:
        return writable(new, copy) if copy else None

    values, genes = working_copy(target.samples), np.arange(new.n_vars)
    for step in steps:
        names, is_missing = new.var_names[genes], None
        if step["name"] in ("normalize_library_size", "log_cpm"):
            _require_counted_genes(step, names)
            stored = values if isinstance(values, np.ndarray) else values.data
            is_missing = np.isnan(densified(values, "Keeping the gaps")) if np.isnan(stored).any() else None
            np.nan_to_num(stored, copy=False, posinf=np.inf, neginf=-np.inf)  # a gap adds nothing to the library
        if step["name"] == "log_cpm":
            kept = _kept_genes(step, names)
            values = repeat_log_cpm(step, new, Samples(values, sample_names=new.obs_names, gene_names=names), kept)
            genes, is_missing = genes[kept], None if is_missing is None else is_missing[:, kept]
        elif step["name"] == "remove_batch":
            values = repeat_correction(step, values, names, new.obs)
        else:
            values = run_step(step, values, names)
        if is_missing is not None:
            values = np.where(is_missing, np.nan, densified(values, "Keeping the gaps"))
    is_every_gene = np.array_equal(genes, np.arange(new.n_vars))
    return target.write(values, steps, None if is_every_gene else genes)


def _steps_to_repeat(new: Target, reference: AnnData, layer: str | None) -> list[Step]:
    data = read_input(reference, layer)
    layer, summary = data.record.get("layer"), ValueSummary.of(data.samples)
    new_base = scanpy_base(new.adata, new.layer, new.summary)
    if steps := value_steps(reference, layer):
        if takes_log(steps) and (new_base or _is_newly_logged(new.summary, steps[0])):
            raise ValueError("The new samples are logged already. Start from their original values.")
        _require_same_start(Scale(steps[0]["scale_before"]), new.summary)
        return steps

    base = scanpy_base(reference, layer, summary)
    if base and not new_base:
        return _scanpys_steps(reference, summary, base)
    if base != new_base:
        raise ValueError(f"scanpy's log1p did not take the same logarithm of both data sets. {_BY_HAND}")
    _require_no_lost_steps(reference, layer)
    _require_same_start(summary.scale, new.summary)
    if not applied_steps(reference, layer):
        message = "No step of pymdr made the reference's values, so the new samples stay as they are."
        warnings.warn(message, PymdrWarning, stacklevel=4)
    return []


def _is_newly_logged(summary: ValueSummary, first: Step) -> bool:
    return summary.is_plainly_logged and not Scale(first["scale_before"]).is_logged


def _require_same_start(start: Scale, new: ValueSummary) -> None:
    """Another tool may have worked on the reference before the recorded steps did."""
    was_normalized = new.are_whole_counts and start != Scale.COUNTS
    was_logged = new.is_unlogged and start.is_logged
    if was_normalized or was_logged:
        raise ValueError(
            f"The new samples look like {new}, but before any step of pymdr the reference looked like {start}. "
            f"{_BY_HAND}"
        )


def _require_no_lost_steps(reference: AnnData, layer: str | None) -> None:
    changed = [name for name, steps in recorded_steps(reference).items() if any("is_filter" not in s for s in steps)]
    if layer in changed:
        raise ValueError(
            f"The reference's values were changed after pymdr's steps, so those no longer make them. {_BY_HAND}"
        )
    if changed:
        places = " or ".join(spelling().setting("layer", name) for name in changed)
        here = "X" if layer is None else f"layer {layer!r}"
        raise ValueError(f"The reference's steps were applied to other values than {here}. Choose {places}.")


def _scanpys_steps(reference: AnnData, summary: ValueSummary, base: float) -> list[Step]:
    """scanpy records no normalisation, but undoing its logarithm shows whole counts or one total."""
    log: Step = {"name": "log", "params": {"base": base, "offset": 1.0}}
    before = summary.unlogged(base)
    if summary.low >= 0 and are_whole(before):
        return [log]
    total = common_total(before) if summary.low >= 0 else None
    if total:
        return [library_size_step(reference, total), log]
    raise ValueError(
        f"scanpy's log1p took the reference's logarithm, but what else was done to its values is unknown. {_BY_HAND}"
    )


def _genes_of(step: Step) -> pd.Index:
    return pd.Index(np.atleast_1d(step["statistics"]["gene"]))


def _kept_genes(step: Step, names: pd.Index) -> Array:
    """Where the genes that log_cpm kept are. In the same list of genes, positions tell repeated names apart."""
    positions = np.atleast_1d(step["statistics"]["position"]).astype(int)
    if len(names) == step["params"]["of"] and names[positions].equals(_genes_of(step)):
        return positions
    return locate_genes(_genes_of(step)[_genes_of(step).isin(names)], names, "The new samples")


def _require_counted_genes(step: Step, names: pd.Index) -> None:
    counted = _genes_of(step)
    missing = counted[~counted.isin(names)]
    if len(missing) > _MOST_MISSING * len(counted):
        raise ValueError(
            f"The reference's library sizes came from {len(counted):,} genes, and the new samples lack "
            f"{len(missing):,} of them, such as {missing[0]!r}. Give the new samples with all their genes, or "
            "restrict the reference to the common genes before its preprocessing."
        )
