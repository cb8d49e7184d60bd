"""What `prepare=True` does: raw values are put on a log scale, on a copy, before a report is computed."""

from dataclasses import dataclass

import numpy as np
from anndata import AnnData
from numpy.typing import ArrayLike

from pymdr._support.spelling import spelling
from pymdr.core import Array, tmm
from pymdr.core.samples import Samples
from pymdr.core.scale import COUNTS, FEWEST_GENES, Scale
from pymdr.pp import arithmetic
from pymdr.pp.counts import fit_log_cpm
from pymdr.pp.transforms import library_size_step
from pymdr.store.history import Step, applied_steps
from pymdr.store.inputs import read_input
from pymdr.store.preparation import Preparation
from pymdr.store.preprocessing import Target, copy_with_values, with_scale_before


@dataclass(frozen=True)
class Prepared:
    """The values to work on: pass `adata` and `mask_var` on, with the caller's own `layer` and `use_rep`."""

    adata: AnnData  # the caller's own object if `preparation` is None; results still belong in the caller's
    mask_var: str | ArrayLike | None
    genes: Array  # the position of each gene of `adata` in the caller's object
    preparation: Preparation | None


@dataclass(frozen=True)
class _Values:
    matrix: arithmetic.WorkingMatrix
    genes: Array
    steps: list[Step]
    preparation: Preparation


def prepared(
    adata: AnnData, *, layer: str | None = None, use_rep: str | None = None, mask_var: str | ArrayLike | None = None
) -> Prepared:
    """Prepare counts and unlogged intensities on a copy, without labels; `adata` is never changed.

    An embedding, values that look logged or scaled, and values that a step of `pp` made stay as they are.
    Library sizes come from all genes, whatever `mask_var` selects.

    Examples
    --------
    >>> prepared(AnnData(np.arange(40).reshape(2, 20) ** 3)).preparation.kind
    'bulk counts'
    """
    chosen = read_input(adata, layer, use_rep, mask_var)
    unchanged = Prepared(adata, mask_var, np.arange(adata.n_vars), None)
    layer = chosen.record.get("layer")
    if "use_rep" in chosen.record or chosen.samples.holds_distances or applied_steps(adata, layer):
        return unchanged
    samples = read_input(adata, layer).samples
    scale = Scale.of(samples)
    values = _prepared_values(adata, samples, scale)
    if values is None:
        return unchanged
    if chosen.samples.columns is not None:
        mask = np.isin(values.genes, chosen.samples.columns)
        if not mask.any():
            raise ValueError(
                f"No gene of {spelling().option('mask_var')} has {tmm.READS} reads in two samples. Choose other "
                f"genes, or use the counts as they are with {spelling().setting('prepare', False)}."
            )
        mask_var = mask_var if isinstance(mask_var, str) else mask
    copy = copy_with_values(adata, layer, values.matrix, values.genes, with_scale_before(values.steps, scale))
    return Prepared(copy, mask_var, values.genes, values.preparation)


def prepare_in_place(target: Target) -> Preparation | None:
    """The same steps on the caller's own object, after those that it has had."""
    adata = target.adata
    if any(step["name"] == "normalize_library_size" for step in applied_steps(adata, target.layer)):
        values: _Values | None = _from_intensities(target.samples, target.scale)
    else:
        values = _prepared_values(adata, target.samples, target.scale)
    if values is None:
        return None
    target.write(values.matrix, values.steps, values.genes if len(values.genes) < adata.n_vars else None)
    return values.preparation


def _prepared_values(adata: AnnData, samples: Samples, scale: Scale) -> _Values | None:
    has_no_library = scale.kind == COUNTS and samples.n_genes < FEWEST_GENES  # the totals would be the signal
    if not scale.is_unlogged or has_no_library:
        return None
    return _from_counts(adata, samples, scale) if scale.kind == COUNTS else _from_intensities(samples, scale)


def _from_counts(adata: AnnData, samples: Samples, scale: Scale) -> _Values:
    if not scale.are_mostly_zeros:
        totals = tmm.library_sizes(samples)
        genes = np.flatnonzero(tmm.expressed_genes(samples, totals))
        # Where the filter would leave next to nothing, the counts are too low for it, zeros or not.
        if len(genes) >= max(2, 0.05 * np.count_nonzero(scale.block.any(axis=0))):
            result = fit_log_cpm(samples, genes, adata.var_names)
            offset = result.step["params"]["offset"]
            done = Preparation("bulk counts", adata.n_vars, len(genes), offset, None, _failed(adata, totals))
            return _Values(result.values, genes, [result.step], done)
    return _from_sparse_counts(adata, samples)


def _from_sparse_counts(adata: AnnData, samples: Samples) -> _Values:
    matrix = arithmetic.working_copy(samples)
    totals = np.ravel(matrix.sum(axis=1))
    samples.check_sums(totals)
    tmm.require_no_negatives(matrix.min())
    total = float(np.median(totals[totals > 0]))
    matrix = arithmetic.scale_rows(matrix, total / np.where(totals > 0, totals, np.inf))
    log: Step = {"name": "log", "params": {"base": 2.0, "offset": 1.0}}
    done = Preparation("sparse counts", adata.n_vars, adata.n_vars, failed_samples=_failed(adata, totals))
    steps = [library_size_step(adata, total), log]
    return _Values(arithmetic.log(matrix, **log["params"]), np.arange(adata.n_vars), steps, done)


def _from_intensities(samples: Samples, scale: Scale) -> _Values:
    matrix = arithmetic.working_copy(samples)
    stored = matrix if isinstance(matrix, np.ndarray) else matrix.data
    log: Step = {"name": "log", "params": {"base": 2.0, "offset": 1.0}}
    if (stored < 0).any():
        stored[np.isinf(stored)] = np.nan  # the floor must not hide them from the error about missing values
        log["params"]["floor"] = scale.noise_level
    done = Preparation("intensities", samples.n_genes, samples.n_genes, floor=log["params"].get("floor"))
    return _Values(arithmetic.log(matrix, **log["params"]), np.arange(samples.n_genes), [log], done)


def _failed(adata: AnnData, totals: Array) -> tuple[str, ...]:
    return tuple(map(str, adata.obs_names[tmm.failed_libraries(totals)]))
