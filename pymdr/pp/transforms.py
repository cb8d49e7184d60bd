"""Steps that change values, and steps that choose genes without labels."""

import numpy as np
from anndata import AnnData

from pymdr._support.checks import flag, real_number, whole_number
from pymdr._support.wording import spelling
from pymdr.core import Array
from pymdr.core.moments import gene_moments
from pymdr.pp.arithmetic import run_step, working_copy
from pymdr.pp.counts import corrected_sizes
from pymdr.store.entries import writable
from pymdr.store.history import Step, apparent_logarithm, known_logarithm, refuse_second_logarithm
from pymdr.store.inputs import read_input
from pymdr.store.preprocessing import Target, flag_most_variable, keep_genes


def log(
    adata: AnnData,
    base: float = 2,
    offset: float = 1,
    floor: float | None = None,
    *,
    force: bool = False,
    layer: str | None = None,
    copy: bool = False,
) -> AnnData | None:
    """Replace each value x by log(x + offset). Sparse data stay sparse if zeros stay zeros.

    The base goes to ``uns["log1p"]``, where scanpy reads it for its fold changes.

    Parameters
    ----------
    adata
        Samples by genes.
    base
        Base of the logarithm.
    offset
        Added before the logarithm.
    floor
        Raise lower values to this first. Old Affymetrix intensities, which can be negative, need it.
    force
        Take the logarithm even of values that are, or plainly look, logged already. That is an error otherwise.
    layer
        Change this layer instead of `X`.
    copy
        Return a changed copy of `adata` instead of changing it.

    Examples
    --------
    >>> log(AnnData(np.array([[0, 1], [3, 7]])), copy=True).X.tolist()
    [[0.0, 1.0], [2.0, 3.0]]
    """
    params = {"base": real_number("base", base, 1, above=True), "offset": real_number("offset", offset)}
    if floor is not None:
        params["floor"] = real_number("floor", floor)
    step: Step = {"name": "log", "params": params}
    target = Target.open(adata, layer, copy)
    if not flag("force", force):
        refuse_second_logarithm(known_logarithm(adata, target.layer, target.summary))
    values = run_step(step, working_copy(target.samples), adata.var_names)
    if not force:  # only now, since values without a logarithm have a more telling error
        refuse_second_logarithm(apparent_logarithm(adata, target.layer, target.summary))
    return target.write(values, [step])


def normalize_library_size(
    adata: AnnData, target: float | None = None, *, layer: str | None = None, copy: bool = False
) -> AnnData | None:
    """Scale each sample's counts to the same total: `target`, or the median total. Sparse data stay sparse.

    Examples
    --------
    >>> normalize_library_size(AnnData(np.array([[1, 1], [2, 6]])), 4, copy=True).X.tolist()
    [[2.0, 2.0], [1.0, 3.0]]
    """
    matrix = Target.open(adata, layer, copy)
    if target is None:
        totals = np.sum([block.sum(axis=1) for _, block in matrix.samples.column_blocks()], axis=0)
        matrix.samples.check_sums(totals)
        target = max(np.median(totals), 1)
    return _apply(matrix, library_size_step(adata, real_number("target", target, 0, above=True)))


def standardize(adata: AnnData, *, layer: str | None = None, copy: bool = False) -> AnnData | None:
    """Give each gene mean 0 and standard deviation 1; a constant gene becomes 0. The result is dense.

    Examples
    --------
    >>> standardize(AnnData(np.array([[2], [4], [6]])), copy=True).X.tolist()
    [[-1.0], [0.0], [1.0]]
    """
    target = Target.open(adata, layer, copy)
    means, variances = gene_moments(target.samples)
    statistics = {"mean": means, "scale": np.where(variances > 0, np.sqrt(variances), np.inf)}
    return _apply(target, learned_step("standardize", adata, statistics))


def impute(adata: AnnData, *, layer: str | None = None, copy: bool = False) -> AnnData | None:
    """Replace missing values by the gene's median. A gene with no value at all becomes 0.

    Plus infinity counts as missing. Minus infinity is the logarithm of zero, a low value, and so an error.

    Examples
    --------
    >>> impute(AnnData(np.array([[1], [np.nan], [3]])), copy=True).X.tolist()
    [[1.0], [2.0], [3.0]]
    """
    target = Target.open(adata, layer, copy)
    medians = [
        np.ma.median(np.ma.masked_invalid(block), axis=0).filled(0.0) for _, block in target.samples.column_blocks()
    ]
    return _apply(target, learned_step("impute", adata, {"median": np.concatenate(medians)}))


def library_size_step(adata: AnnData, total: float) -> Step:
    step = learned_step("normalize_library_size", adata, {"counted": np.ones(adata.n_vars)})
    step["params"] = {"target": total}
    return step


def learned_step(name: str, adata: AnnData, statistics: dict[str, Array]) -> Step:
    return {"name": name, "params": {}, "statistics": {"gene": adata.var_names.to_numpy(dtype=object), **statistics}}


def _apply(target: Target, step: Step) -> AnnData | None:
    return target.write(run_step(step, working_copy(target.samples), target.adata.var_names), [step])


def most_variable_genes(
    adata: AnnData, n_genes: int, *, subset: bool = False, layer: str | None = None, copy: bool = False
) -> AnnData | None:
    """Flag the genes of largest variance in ``var["most_variable"]``, for use as `mask_var`.

    Parameters
    ----------
    adata
        Samples by genes, not yet standardised.
    n_genes
        How many genes to flag.
    subset
        Also remove the other genes.
    layer
        Measure the variance in this layer instead of `X`.
    copy
        Return a changed copy of `adata` instead of changing it.

    Examples
    --------
    >>> import pymdr
    >>> pymdr.pp.most_variable_genes(pymdr.datasets.golub(), 500, subset=True, copy=True).shape
    (38, 500)
    """
    data = read_input(adata, layer)
    n_genes = whole_number("n_genes", n_genes, 1, adata.n_vars)
    variances = gene_moments(data.samples)[1]
    varying = variances[variances > 0]
    if n_genes < len(varying) and np.ptp(varying) < 1e-9 * varying.max():
        raise ValueError("All genes have the same variance. Choose the most variable ones before standardising.")
    keep = np.zeros(adata.n_vars, dtype=bool)
    keep[np.argsort(-variances, kind="stable")[:n_genes]] = True
    adata = writable(adata, copy)
    if subset:
        _keep(adata, keep, "most_variable_genes", layer)
    flag_most_variable(adata, keep[keep] if subset else keep)
    return adata if copy else None


def drop_incomplete_genes(adata: AnnData, *, layer: str | None = None, copy: bool = False) -> AnnData | None:
    """Remove the genes that have a missing or infinite value in any sample.

    Examples
    --------
    >>> import pymdr
    >>> pymdr.pp.drop_incomplete_genes(AnnData(np.array([[1, np.nan], [2, 3]])), copy=True).shape
    (2, 1)
    """
    data = read_input(adata, layer)
    keep = np.concatenate([np.isfinite(block).all(axis=0) for _, block in data.samples.column_blocks()])
    if not keep.any():
        raise ValueError(f"Every gene has a missing value. Fill them with {spelling().function('pp.impute')} instead.")
    adata = writable(adata, copy)
    _keep(adata, keep, "drop_incomplete_genes", layer)
    return adata if copy else None


def _keep(adata: AnnData, keep: Array, step_name: str, layer: str | None) -> None:
    target = Target.open(adata, layer, copy=False)
    keep_genes(target, keep, step_name, corrected_sizes(target))
