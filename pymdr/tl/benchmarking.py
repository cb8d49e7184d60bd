"""The benchmark on an AnnData."""

from dataclasses import replace

from anndata import AnnData

from pymdr._support.options import takes
from pymdr.benchmark.options import BenchmarkOptions
from pymdr.benchmark.result import Result
from pymdr.benchmark.run import benchmark_in, run_benchmark
from pymdr.store.entries import BENCHMARK, result_entry
from pymdr.store.freshness import checked_freshness


@takes(BenchmarkOptions)
def benchmark(adata: AnnData, options: BenchmarkOptions) -> Result:
    """Find out whether the classes differ and which pictures show it; store the result in ``uns["benchmark"]``.

    Parameters
    ----------
    adata
        Samples by genes.
    {parameters}

    Returns
    -------
    A `BenchmarkResult`; for a continuous label a `RegressionResult`, and without labels a `QualityResult`.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(8, 200, 50, shift=3)
    >>> result = pymdr.tl.benchmark(adata, "class", "pca", n_splits=5, n_jobs=1, progress=False)
    >>> round(result.p_value, 3)
    0.029
    """
    return run_benchmark(adata, options)


def stored_benchmark(adata: AnnData, key: str = "benchmark") -> Result:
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
    entry = result_entry(adata.uns, key, BENCHMARK)
    return replace(benchmark_in(entry), freshness=checked_freshness(adata, entry, key))
