"""The trials of `calibrate.py` on whole studies with all their columns: untouched, and with two samples exchanged."""

import warnings
from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd
from anndata import AnnData
from null_samples import Source, raw_set, real_set

import pymdr

# Each with the column that it is about. The rules for swaps were made on the first; the second led to a few changes.
SEEN = {"airway": "dex", "mammary": "Status", "gse96870": "time", "srp026387": "prepost", "fission": "minute"}
SEEN |= {"bottomly": "strain", "gse37599": "condition", "bladder": "cancer"}
SEEN |= dict.fromkeys(("golub", "shipp", "singh", "alon", "nutt", "alizadeh"), "class")
UNSEEN = {"pasilla": "condition", "zebrafish": "treatment", "ubilength": "condition", "gompers": "genotype"}
UNSEEN |= {"gse5859": "group", "mov10": "sampletype", "pickrell": "sex", "yeast48": "strain"}
UNSEEN |= dict.fromkeys(("cll", "all_leukemia", "GSE19536"), "class")
STUDIES = SEEN | UNSEEN

_ONE_COLUMN = [
    *(("airway", "dex"), ("airway", "celltype"), ("mammary", "CellType"), ("mammary", "Status"), ("fission", "minute")),
    *(("srp026387", "prepost"), ("srp026387", "replicate"), ("gse96870", "sex"), ("gse96870", "time")),
    *((name, SEEN[name]) for name in ("bottomly", "bladder", "golub", "shipp", "singh", "alon", "nutt", "alizadeh")),
    *((name, UNSEEN[name]) for name in ("pasilla", "ubilength", "pickrell", "yeast48", "all_leukemia", "GSE19536")),
    ("gompers", "stage"),
]
_WHOLE_ROWS = [
    *(("mammary", "CellType", "Status"), ("gse96870", "sex", "time"), ("airway", "dex"), ("srp026387", "prepost")),
    *(("bottomly", "strain"), ("bladder", "cancer"), ("gompers", "stage"), ("pasilla", "condition")),
    *(("ubilength", "condition"), ("mov10", "sampletype"), ("all_leukemia", "class")),
]
SWAPS = {f"{name}, {column} alone": (name, (column,), False) for name, column in _ONE_COLUMN}
SWAPS |= {f"{name}, rows that differ in {' and '.join(rest)}": (name, tuple(rest), True) for name, *rest in _WHOLE_ROWS}
HARMS = ("an innocent sample altered", "made worse")
_PAIRED_BY = {"replicate": "prepost", "celltype": "dex"}
_KNOWN_SWAPS = {"fission": ["GSM1368286", "GSM1368289"]}


def untouched(name: str, labels: str) -> str:
    """What is said of the study's samples, with its labels or without."""
    adata = raw_set(name)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        results = [pymdr.tl.explore(adata, column, progress=False) for column in (labels, None)]
    flags = pd.concat([result.flags for result in results]).drop_duplicates(["sample", "kind"])
    said = [f"{count} {kind}" for kind, count in flags["kind"].value_counts().items()]
    if any(result.mended is not None for result in results):
        said.append("a mended table")
    return ", ".join(said) or "nothing"


def swapped(adata: AnnData, columns: tuple[str, ...], whole_rows: bool, rng: np.random.Generator) -> dict[str, float]:
    """Two samples that differ in all these columns exchange them, or their whole rows."""
    truth, first = adata.obs, int(rng.integers(adata.n_obs))
    differs = truth[list(columns)].notna().all(axis=1) & (truth[list(columns)] != truth[list(columns)].iloc[first]).all(
        axis=1
    )
    if columns[0] in _PAIRED_BY:  # two patients' samples of one condition
        differs &= truth[_PAIRED_BY[columns[0]]] == truth[_PAIRED_BY[columns[0]]].iloc[first]
    order, pair = np.arange(adata.n_obs), [first, int(rng.choice(np.flatnonzero(differs)))]
    order[pair] = pair[::-1]
    given = truth.assign(**{name: truth[name].array.take(order) for name in (truth if whole_rows else columns)})
    result = pymdr.tl.explore(AnnData(adata.X, given, adata.var, dict(adata.uns)), progress=False)
    mended = given if result.mended is None else result.mended
    tested = [name for name, role in result.roles.items() if role != "ignored"]

    def count_wrong(table: pd.DataFrame) -> np.ndarray:
        return np.sum(
            table[tested].astype(object).fillna("").to_numpy() != truth[tested].astype(object).fillna("").to_numpy(),
            axis=1,
        )

    return {
        "both named": adata.obs_names[pair].isin(result.flags["sample"]).all(),
        "put right": not count_wrong(mended).any(),
        "an innocent sample altered": np.delete(count_wrong(mended), pair).any(),
        "made worse": count_wrong(mended).sum() > count_wrong(given).sum(),
    }


@cache
def _put_right(name: str) -> AnnData:
    adata = real_set(name).copy()
    if pair := _KNOWN_SWAPS.get(name):
        adata.obs.loc[pair] = adata.obs.loc[pair[::-1]].set_axis(pair)
    return adata


def swap(
    name: str, columns: tuple[str, ...], whole_rows: bool
) -> Callable[[np.random.Generator, Source], dict[str, float]]:
    return lambda rng, _: swapped(_put_right(name), columns, whole_rows, rng)
