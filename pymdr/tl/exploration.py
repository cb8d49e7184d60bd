"""Exploring an AnnData: are the samples fine, and what drives them?"""

from dataclasses import replace
from pathlib import Path

from anndata import AnnData

from pymdr._support.checks import as_list
from pymdr._support.options import takes
from pymdr.exploration.options import ExploreOptions, HandoverOptions
from pymdr.exploration.result import ExplorationResult
from pymdr.exploration.run import handover_of, run_exploration, write_handover
from pymdr.store.codec import decode
from pymdr.store.entries import EXPLORATION, result_entry
from pymdr.store.freshness import checked_freshness, require_fresh
from pymdr.store.inputs import require_anndata


@takes(ExploreOptions)
def explore(adata: AnnData, options: ExploreOptions) -> ExplorationResult:
    """Find out whether the samples are fine and what drives them; store the result in ``uns["exploration"]``.

    Every column of `obs` is tested, and every sample checked. No labels and no tuning are needed, and nothing is
    removed.

    Parameters
    ----------
    adata
        Samples by genes.
    {parameters}

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(12, 300, 100, shift=2)
    >>> adata.X[3] = adata.X[2]
    >>> pymdr.tl.explore(adata).flags["sample"].tolist()
    ['sample_3', 'sample_4']
    """
    return run_exploration(adata, options)


def stored_exploration(adata: AnnData, key: str = EXPLORATION) -> ExplorationResult:
    """The result that `explore` stored in ``uns[key]``, also after the data were saved and read again.

    If the samples, genes, values or tested columns have changed since, it warns, and its first sentence calls it out
    of date.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(12, 300, 100, shift=2)
    >>> repr(pymdr.tl.explore(adata)) == repr(pymdr.tl.stored_exploration(adata))
    True
    """
    entry = result_entry(adata.uns, key, EXPLORATION)
    return replace(decode(ExplorationResult, entry), freshness=checked_freshness(adata, entry, key))


@takes(HandoverOptions)
def handover(adata: AnnData, options: HandoverOptions) -> Path:
    """Write the model that `explore` tested, with the values and scripts for limma, DESeq2 and PyDESeq2.

    In the folder, ``Rscript limma.R`` writes a table of the genes; for counts, so do ``Rscript deseq2.R`` and
    ``python run_pydeseq2.py``.

    Parameters
    ----------
    adata
        Data that hold an exploration.
    {parameters}

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(12, 300, 100, shift=2)
    >>> _ = pymdr.tl.explore(adata, "class")
    >>> with TemporaryDirectory() as folder:
    ...     (handover(adata, folder) / "limma.R").exists()
    True
    """
    require_anndata(adata)
    entry = result_entry(adata.uns, options.key, EXPLORATION)
    require_fresh(adata, entry)
    found = handover_of(adata, entry, as_list(options.reference), as_list(options.contrasts))
    return write_handover(found, Path(options.folder), options.overwrite)
