"""Handing a stored exploration's model to DESeq2, limma and PyDESeq2."""

import json
from pathlib import Path

from anndata import AnnData

from pymdr._support.checks import as_list
from pymdr._support.options import takes
from pymdr._support.outputs import Writer, output_folder
from pymdr._support.wording import listed, spelling
from pymdr.design.gene_model import gene_model
from pymdr.design.recommendation import with_requests
from pymdr.handover.folder import OUTPUTS, Handover
from pymdr.handover.options import HandoverOptions
from pymdr.report.exploration.result import ExplorationResult
from pymdr.store.codec import decode
from pymdr.store.entries import Entry
from pymdr.store.freshness import freshness_of
from pymdr.store.inputs import require_anndata
from pymdr.store.pooling import Pools
from pymdr.store.results import EXPLORATION, result_entry
from pymdr.tl.gene_values import gene_values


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
    if changes := freshness_of(adata, entry).changes:
        again = spelling().function("tl.explore")
        raise ValueError(f"The {listed(changes)} changed after the exploration. Run {again} again.")
    found = handover_of(adata, entry, as_list(options.reference), as_list(options.contrasts))
    return write_handover(found, Path(options.folder), options.overwrite)


def handover_of(adata: AnnData, entry: Entry, references: list[str], contrasts: list[str]) -> Handover:
    """From the stored exploration `entry` of these data."""
    result, layer = decode(ExplorationResult, entry), dict(entry.get("input") or {}).get("layer")
    if result.checks.are_cells:
        sample = spelling().option("sample")
        raise ValueError(f"The rows are cells, which are no replicates. Explore them with {sample}, which pools them.")
    if "pooling" in entry:
        of_cells, sample, by, _ = json.loads(entry["pooling"])
        adata = Pools.of(adata, [sample, by] if by else [sample], of_cells).as_anndata([sample])
    model = result.checks.model
    advice = with_requests(result.recommendation, model, references, contrasts)
    return Handover(model, gene_model(model, advice), gene_values(adata, layer, model), advice.formula)


def write_handover(found: Handover, path: Path, overwrite: bool) -> Path:
    with output_folder(path, OUTPUTS, Writer("handover", overwrite=overwrite)) as folder:
        found.write(folder.draft)
    return folder.path
