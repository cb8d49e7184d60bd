"""Putting raw values on a scale where distances mean something. The values' scale decides how, whatever came before."""

import re
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from anndata import AnnData
from numpy.typing import ArrayLike

from pymdr._support.wording import spelling
from pymdr.core import Array
from pymdr.core.libraries import CORRECTED_SIZE, LIBRARY_SIZE, MISSING_SHARE, READS, Libraries, library_sizes
from pymdr.core.samples import Samples
from pymdr.core.scale import FEWEST_GENES, Scale, ValueSummary
from pymdr.findings.values import Gaps, Preparation
from pymdr.pp import arithmetic
from pymdr.pp import missing as missing
from pymdr.pp.counts import bulk_genes, fit_log_cpm, gene_factor_layer
from pymdr.pp.transforms import library_size_step
from pymdr.store.entries import writable
from pymdr.store.history import Step, recorded_libraries
from pymdr.store.inputs import read_input
from pymdr.store.preprocessing import Target, copy_with_values, filter_step

# MaxQuant's columns, also as R renames them, and the prefixes that it and FragPipe give such rows.
_MARKING_COLUMN = re.compile(r"(?i)reverse|(potential\W)?contaminant|only\Widentified\Wby\Wsite")
_MARKED_NAME = r"REV__|rev_(sp|tr)\||contam_(sp|tr)\|"


@dataclass(frozen=True)
class Prepared:
    """The values to work on: pass `adata` and `mask_var` on, with the caller's own `layer` and `use_rep`."""

    adata: AnnData  # the caller's own object if `preparation` is None; results still belong in the caller's
    mask_var: str | ArrayLike | None
    genes: Array  # the position of each gene of `adata` in the caller's object
    preparation: Preparation | None


@dataclass
class _Draft:
    """The values on their way, with the steps that made them."""

    matrix: arithmetic.WorkingMatrix
    genes: Array  # their positions in `all_names`
    all_names: pd.Index
    steps: list[Step]
    preparation: Preparation
    libraries: Libraries = field(default_factory=dict)

    @classmethod
    def of(cls, target: Target) -> "_Draft":
        n_genes = target.adata.n_vars
        matrix, found = arithmetic.working_copy(target.samples), Preparation(target.scale, n_genes, n_genes)
        return cls(matrix, np.arange(n_genes), target.adata.var_names, [], found)

    @property
    def stored(self) -> Array:
        return self.matrix if isinstance(self.matrix, np.ndarray) else self.matrix.data

    def apply(self, name: str, params: dict[str, float], **by_gene: Array) -> None:
        step: Step = {"name": name, "params": params}
        if by_gene:
            step["statistics"] = {"gene": self.all_names[self.genes].to_numpy(dtype=object), **by_gene}
        self.matrix = arithmetic.run_step(step, self.matrix, self.all_names[self.genes])
        self.steps.append(step)

    def keep(self, name: str, is_kept: Array) -> None:
        if not is_kept.all():
            self.matrix, self.genes = self.matrix[:, is_kept], self.genes[is_kept]
            self.steps.append(filter_step(name, is_kept))
            self.preparation = replace(self.preparation, n_genes=len(self.genes))


def prepare(adata: AnnData, *, layer: str | None = None, copy: bool = False) -> AnnData | None:
    """Do to the values what the reports do on a copy, as a reducer or another tool needs it.

    Counts are scaled for library size and logged, intensities logged, and cytometry gets the arcsinh. Gaps are filled,
    and rows marked as reverse, contaminant or site-only removed. Values that need none of this stay as they are.

    Examples
    --------
    >>> prepare(AnnData(np.arange(40).reshape(2, 20) ** 3), copy=True).X.max().round(1).item()
    9.4
    """
    adata = writable(adata, copy)
    prepare_in_place(Target.open(adata, layer, copy=False))
    return adata if copy else None


def prepare_in_place(target: Target) -> Preparation | None:
    draft = _draft(target)
    if draft is None:
        return None
    target.write(
        draft.matrix, draft.steps, draft.genes if len(draft.genes) < target.adata.n_vars else None, draft.libraries
    )
    return draft.preparation


def prepared(
    adata: AnnData,
    *,
    layer: str | None = None,
    use_rep: str | None = None,
    mask_var: str | ArrayLike | None = None,
    is_wanted: bool = True,
    fills_gaps: bool = True,
) -> Prepared:
    """`prepare` on a copy, for a report. Library sizes come from all genes, whatever `mask_var` selects.

    Examples
    --------
    >>> str(prepared(AnnData(np.arange(40).reshape(2, 20) ** 3)).preparation.scale)
    'counts'
    """
    chosen = read_input(adata, layer, use_rep, mask_var)
    draft = None
    if is_wanted and "use_rep" not in chosen.record and not chosen.samples.holds_distances:
        samples = read_input(adata, layer).samples
        target = Target(adata, chosen.record.get("layer"), True, samples, ValueSummary.of(samples))
        draft = _draft(target, fills_gaps)
    if draft is None:
        return Prepared(adata, mask_var, np.arange(adata.n_vars), None)
    if chosen.samples.columns is not None:
        mask = np.isin(draft.genes, chosen.samples.columns)
        if not mask.any():
            raise ValueError(
                f"No gene of {spelling().option('mask_var')} has {READS} reads in two samples, or enough values. "
                f"Choose other genes, or use the data as they are with {spelling().setting('prepare', False)}."
            )
        mask_var = mask_var if isinstance(mask_var, str) else mask
    copy = copy_with_values(
        adata, target.layer, draft.matrix, draft.genes, target.history_with(draft.steps, draft.libraries)
    )
    return Prepared(copy, mask_var, draft.genes, draft.preparation)


def _draft(target: Target, fills_gaps: bool = True) -> _Draft | None:
    """None if the values need nothing."""
    if target.scale == Scale.COUNTS:
        has_library = target.samples.n_genes >= FEWEST_GENES or recorded_libraries(target.adata, target.layer)
        return _from_counts(target) if has_library else None  # or the totals would be the signal
    is_marked = marked_rows(target.adata.var)
    if not target.scale.is_unlogged and not is_marked.any() and not _has_gaps(target.samples):
        return None
    draft = _Draft.of(target)
    if np.isinf(draft.stored).any():  # no floor or filling may hide them
        target.samples.require_finite()
    draft.keep("drop_marked_rows", ~is_marked)
    draft.preparation = replace(draft.preparation, n_marked=int(is_marked.sum()))
    if target.scale == Scale.CYTOMETRY:
        cofactor = target.summary.cofactor
        draft.apply("arcsinh", {"cofactor": cofactor})
        draft.preparation = replace(draft.preparation, cofactor=cofactor)
    elif target.scale == Scale.INTENSITIES:
        _take_logarithm(draft, target.summary)
    if fills_gaps:
        _fill_gaps(draft)
    return draft if draft.steps else None


def marked_rows(var: pd.DataFrame) -> Array:
    is_marked = np.array(var.index.str.match(_MARKED_NAME), dtype=bool)
    for name, column in var.items():
        if _MARKING_COLUMN.fullmatch(str(name)):
            is_marked |= column.isin(["+"]).to_numpy(dtype=bool)
    return is_marked & ~is_marked.all()


def _has_gaps(samples: Samples) -> bool:
    with np.errstate(invalid="ignore", over="ignore"):
        return bool(np.isnan(samples.times(np.ones(samples.n_genes))).any())


def _take_logarithm(draft: _Draft, summary: ValueSummary) -> None:
    params = {"base": 2.0, "offset": 1.0}
    if (draft.stored < 0).any():
        params["floor"] = summary.noise_level
        draft.preparation = replace(draft.preparation, floor=summary.noise_level)
    elif summary.zeros_are_missing and (draft.matrix != 0).sum() < np.prod(draft.matrix.shape):
        draft.apply("zeros_as_missing", {})
    draft.apply("log", params)


def _fill_gaps(draft: _Draft) -> None:
    if not np.isnan(draft.stored).any():
        return
    values = draft.matrix = arithmetic.densified(draft.matrix, "Filling the gaps")
    is_missing, are_low = np.isnan(values), missing.follows_low_abundance(values)
    is_kept = missing.worth_keeping(values, are_low)
    if not is_kept.any():
        raise ValueError("Every gene is missing in most samples. Leave out the samples that have next to no values.")
    draft.libraries[MISSING_SHARE] = is_missing.mean(axis=1)
    draft.keep("drop_mostly_missing", is_kept)
    if are_low:
        draft.apply("fill_low", {}, filling=missing.low_fillings(values[:, is_kept]))
    else:
        draft.apply("impute", {}, median=np.nanmedian(values[:, is_kept], axis=0))
    were_zeros = any(step["name"] == "zeros_as_missing" for step in draft.steps)
    gaps = Gaps(float(is_missing.mean()), were_zeros, int((~is_kept).sum()), are_low)
    draft.preparation = replace(draft.preparation, gaps=gaps)


def _from_counts(target: Target) -> _Draft:
    """Where a step has removed genes, the libraries are as they were recorded before it."""
    adata, samples, known = target.adata, target.samples, recorded_libraries(target.adata, target.layer)
    totals = np.maximum(library_sizes(samples), known.get(LIBRARY_SIZE, 0))
    genes, is_marked = bulk_genes(samples, target.summary, totals), marked_rows(adata.var)
    if genes is None:
        draft = _Draft.of(target)
        step = library_size_step(adata, float(np.median(totals[totals > 0])))
        draft.matrix = arithmetic.scale_rows(draft.matrix, step["params"]["target"] / np.where(totals, totals, np.inf))
        draft.steps.append(step)
        draft.apply("log", {"base": 2.0, "offset": 1.0})
        draft.keep("drop_marked_rows", ~is_marked)
        draft.preparation = replace(draft.preparation, n_marked=int(is_marked.sum()))
        return draft
    genes = genes[~is_marked[genes]]
    result = fit_log_cpm(adata, samples, genes, known.get(CORRECTED_SIZE))
    done = Preparation(
        Scale.COUNTS,
        adata.n_vars,
        len(genes),
        int(is_marked.sum()),
        cpm_offset=result.step["params"]["offset"],
        gene_factors=gene_factor_layer(adata),
    )
    return _Draft(result.values, genes, adata.var_names, [result.step], done, result.libraries)
