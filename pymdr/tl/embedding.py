"""Several embeddings at once: making them, and listing them in a table."""

from collections.abc import Iterable

import pandas as pd
from anndata import AnnData

from pymdr._support.checks import as_list
from pymdr.store.columns import with_annotation
from pymdr.store.embeddings import read_coordinates
from pymdr.tl.methods import embed

__all__ = ["embed", "embedding_table"]


def embedding_table(adata: AnnData, keys: str | Iterable[str]) -> pd.DataFrame:
    """The samples' names, their coordinates in the named embeddings, and their annotation; see `pymdr.write_csv`.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.tl.pca(pymdr.datasets.simulate(20, 100, 10), copy=True)
    >>> list(pymdr.tl.embedding_table(adata, "pca").columns[:3])
    ['sample', 'pca_1', 'pca_2']
    """
    table = pd.DataFrame({"sample": adata.obs_names.tolist()})
    for key in as_list(keys):
        coordinates = read_coordinates(adata, key)
        names = [f"{key}_{axis + 1}" for axis in range(coordinates.shape[1])]
        table = table.join(pd.DataFrame(coordinates, columns=names))
    return with_annotation(table, adata.obs)
