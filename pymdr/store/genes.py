"""Genes by name: matching them, and naming them for readers."""

from textwrap import shorten

import numpy as np
import pandas as pd

from pymdr.core import Array


def locate_genes(wanted: pd.Index, available: pd.Index, whose: str) -> Array:
    """The position in `available` of each wanted gene. Repeated names match only in identical lists."""
    if wanted.equals(available):
        return np.arange(len(wanted))
    missing = wanted[~wanted.isin(available)]
    if len(missing):
        raise ValueError(
            f"{whose} lack {len(missing):,} of the {len(wanted):,} genes needed, such as {missing[0]!r}. "
            "Restrict both data sets to their common genes first."
        )
    positions = np.flatnonzero(available.isin(wanted))
    present = available[positions]
    if wanted.equals(present):
        return positions
    repeated = present[present.duplicated()].append(wanted[wanted.duplicated()])
    if len(repeated):
        raise ValueError(
            f"The gene name {repeated[0]!r} is repeated, so genes cannot be matched by name. "
            "Give both data sets the same genes in the same order, or unique names."
        )
    return positions[present.get_indexer(wanted)]


# In lower case and without punctuation, the best first.
_NAME_COLUMNS = (
    *("symbol", "genesymbol", "genesymbols", "hgncsymbol", "mgisymbol", "hugosymbol", "externalgenename"),
    *("genename", "genenames", "featurename", "genes", "ilmngene", "identifier", "description"),
)
_LONGEST_LABEL = 45


def gene_labels(var: pd.DataFrame) -> Array:
    """Each gene's identifier, with its symbol or description if the annotation has one."""
    plain = {"".join(filter(str.isalnum, str(column).lower())): column for column in var}
    column = next((plain[name] for name in _NAME_COLUMNS if name in plain), None)
    extras = [None] * len(var) if column is None else var[column].astype(object).where(var[column].notna(), None)
    return np.array(
        [
            f"{gene} ({shorten(str(extra), _LONGEST_LABEL, placeholder='…')})" if extra and extra != gene else gene
            for gene, extra in zip(var.index, extras, strict=True)
        ],
        dtype=object,
    )


def top_genes(correlations: Array, var: pd.DataFrame, n_genes: int) -> pd.DataFrame:
    """For each axis (a row of `correlations`), the genes of largest absolute correlation."""
    best = np.array([_largest_first(sizes, n_genes) for sizes in np.abs(correlations)])
    axes, ranks = np.indices(best.shape).reshape(2, -1)
    genes = var.iloc[best.ravel()]
    return pd.DataFrame(
        {
            "axis": axes + 1,
            "rank": ranks + 1,
            "gene": genes.index.tolist(),
            "label": gene_labels(genes).tolist(),
            "correlation": correlations[axes, best.ravel()],
        }
    )


def _largest_first(sizes: Array, count: int) -> Array:
    """The places of the `count` largest, without sorting the rest; ties go to the earlier one."""
    count = min(count, len(sizes))
    places = np.flatnonzero(~(sizes < -np.partition(-sizes, count - 1)[count - 1]))  # NaN is kept, and comes last
    return places[np.argsort(-sizes[places], kind="stable")[:count]]
