"""The benchmark on an AnnData."""

import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.runner import Runner
from pymdr.benchmark.pictures import Picture
from pymdr.benchmark.protocol import run_benchmark
from pymdr.benchmark.result import Result, result_from_uns
from pymdr.benchmark.settings import DEFAULT_DIMS, DEFAULT_SPLITS, DEFAULT_SUBSAMPLE, Dim
from pymdr.benchmark.unlabelled import run_unlabelled
from pymdr.core import Array
from pymdr.core.moments import gene_correlations
from pymdr.errors import PymdrWarning
from pymdr.files import StrPath
from pymdr.report.benchmark.caveats import listing
from pymdr.scoring.coranking import remoteness
from pymdr.store.embeddings import claim_key, writable
from pymdr.store.entries import open_entry, stamp
from pymdr.store.genes import top_genes
from pymdr.store.inputs import Input, read_input
from pymdr.store.lineage import source_layer
from pymdr.tl.benchmark_inputs import changes_since_benchmark, input_record
from pymdr.tl.benchmark_plan import Plan, check_benchmark

_GENES_PER_AXIS = 8


def benchmark(
    adata: AnnData,
    labels: Any = None,
    methods: str | Iterable[str] | None = None,
    dims: Dim | Iterable[Dim] = DEFAULT_DIMS,
    n_splits: int = DEFAULT_SPLITS,
    protocol: str = "nested",
    rng: int | np.random.Generator | None = 0,
    n_jobs: int | None = None,
    *,
    groups: Any = None,
    grid: Mapping[str, Any] | None = None,
    select: Any = None,
    embeddings: str | Iterable[str] = (),
    transformers: Mapping[str, Any] | None = None,
    n_permutations: int = 0,
    max_samples: int = DEFAULT_SUBSAMPLE,
    metric: str = "euclidean",
    layer: str | None = None,
    use_rep: str | None = None,
    mask_var: Any = None,
    prepare: bool = True,
    key_added: str | None = None,
    scheduler: str | None = None,
    checkpoint: StrPath | None = None,
    progress: bool = True,
) -> Any:
    """Find out whether the classes differ and which pictures show it; store the result in ``uns["benchmark"]``.

    Parameters
    ----------
    adata
        Samples by genes.
    labels
        The sample column with the classes, or one value for each sample. Samples without a label are embedded
        and drawn but never scored. With no labels at all, methods are ranked by how well they keep neighbourhoods.
    methods
        Names of the methods; all of them by default.
    dims
        Dimensions to score. "auto" is the best from 2 to 15, chosen like any parameter.
    n_splits
        Random splits into two thirds for training and one for testing.
    protocol
        "nested" asks how well a picture of all samples separates the classes, "inductive" how well a new
        sample would be classified, and "paper" what the published procedure gives, which is too optimistic.
    rng
        Seed of the splits and permutations.
    n_jobs
        Processes to use; every core by default. The numbers do not depend on it.
    groups
        The sample column, such as the patient, whose samples must stay on one side of every split.
        Without it, copies and repeated measurements are found from the distances, named and kept together;
        "none" declares all samples independent.
    grid
        Values to try in place of the default ones, such as ``{"n_neighbors": [5, 10]}``.
    select
        Select genes before the reducers, afresh from each training part: True, a `PCAGeneSelector`, or a dict
        of its parameters.
    embeddings
        Entries of `obsm`, such as "X_umap", that compete on the same splits. They must not have seen the labels.
    transformers
        scikit-learn transformers that compete likewise, by name. They are fitted without labels.
    n_permutations
        Repeat everything on this many shuffles of the labels, to test each method against chance. 99 is a usual choice.
    max_samples
        With more than twice this many samples, benchmark a stratified subsample of this size.
    metric, layer, use_rep, mask_var
        As for `pymdr.tl.isomap`.
    prepare
        Normalise and log raw values on a copy, and say so. Values that look logged or that a step of `pp` has touched
        stay as they are, and so does everything under the protocol "paper".
    key_added
        Another key of `uns` to store the result under.
    scheduler
        The address of a Dask scheduler to run on instead of this machine's cores.
    checkpoint
        A folder of your own in which finished units are saved, so that the same call resumes after a kill.
    progress
        Show a progress bar.

    Returns
    -------
    A `BenchmarkResult` or, without labels, a `QualityResult`.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(8, 200, 50, shift=3)
    >>> result = pymdr.tl.benchmark(adata, "class", "pca", n_splits=5, n_jobs=1, progress=False)
    >>> round(result.p_value, 3)
    0.029
    """
    runner, key = Runner(n_jobs, progress, scheduler, checkpoint), claim_key(adata, "benchmark", key_added)
    plan = check_benchmark(
        adata, labels, methods, dims, n_splits, protocol, rng,
        groups=groups, grid=grid, select=select, embeddings=embeddings, transformers=transformers,
        n_permutations=n_permutations, max_samples=max_samples, metric=metric, layer=layer, use_rep=use_rep,
        mask_var=mask_var, prepare=prepare,
    )  # fmt: skip
    result = run_plan(plan, runner)
    result.axis_genes = _axis_genes(adata, plan, result.pictures)
    entry = {**stamp("benchmark"), **result.to_uns(), **input_record(adata, plan.given, labels, groups)}
    writable(adata, copy=False).uns[key] = entry
    return result


def run_plan(plan: Plan, runner: Runner) -> Result:
    names = plan.adata.obs_names[plan.rows].tolist()
    samples = pd.DataFrame({"name": names, "row": plan.rows, "remoteness": remoteness(plan.field.geometry)})
    if plan.design is None:
        return run_unlabelled(plan.field, runner, samples, plan.about)
    return run_benchmark(plan.field, plan.design, runner, samples, plan.about)


def _axis_genes(adata: AnnData, plan: Plan, pictures: list[Picture]) -> pd.DataFrame:
    """The genes along each picture's axes, from the values that made it: one pass for each such matrix."""
    by_embedding: dict[str | None, list[Picture]] = {}
    for picture in pictures:
        is_stored = picture.method in plan.field.stored
        by_embedding.setdefault(picture.method if is_stored else plan.data.record.get("use_rep"), []).append(picture)
    tables = []
    for key, drawn in by_embedding.items():
        if key is None:
            tables.append(_correlated_genes(plan.adata, plan.data, plan.rows, drawn))
            continue
        with suppress(ValueError):  # an embedding may outlive its genes, or their values may be incomplete
            layer = source_layer(adata, key)
            is_benchmarked = "use_rep" not in plan.data.record and layer == plan.data.record.get("layer")
            source = (plan.adata, plan.data) if is_benchmarked else (adata, read_input(adata, layer))
            tables.append(_correlated_genes(*source, plan.rows, drawn))
    if not tables:
        return pd.DataFrame({"dim": pd.Series(dtype=int), "axis": pd.Series(dtype=int)})
    return pd.concat(tables, ignore_index=True)


def _correlated_genes(adata: AnnData, data: Input, rows: Array, pictures: list[Picture]) -> pd.DataFrame:
    samples, axes = data.samples, np.hstack([picture.embedding for picture in pictures])
    correlations = gene_correlations(samples if len(rows) == adata.n_obs else samples.part(rows), axes)
    genes = adata.var if samples.columns is None else adata.var.iloc[samples.columns]
    table = top_genes(correlations, genes, _GENES_PER_AXIS)
    owners = [(picture.method, picture.dim, axis + 1) for picture in pictures for axis in range(picture.dim)]
    owner_of_row = pd.DataFrame(owners, columns=["method", "dim", "axis"]).iloc[table.pop("axis") - 1]
    return owner_of_row.reset_index(drop=True).join(table)


def stored_benchmark(adata: AnnData, key: str = "benchmark") -> Any:
    """The result that `benchmark` stored in ``uns[key]``, also after the data were saved and read again.

    If the samples, genes, values or labels have changed since, the result lists that in `changes`, and its first
    sentence and its report call it out of date.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(8, 200, 50, shift=3)
    >>> _ = pymdr.tl.benchmark(adata, "class", "pca", n_splits=5, n_jobs=1, progress=False)
    >>> pymdr.tl.stored_benchmark(adata).changes
    []
    """
    entry = open_entry(adata.uns, key, "benchmark", "pymdr.tl.benchmark")
    result = result_from_uns(entry)
    result.changes = changes_since_benchmark(adata, entry)
    if result.changes:
        message = f"uns[{key!r}] is out of date: the {listing(result.changes)} changed. Run the benchmark again."
        warnings.warn(message, PymdrWarning, stacklevel=2)
    return result
