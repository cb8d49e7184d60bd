"""Leaving out samples by name, and remembering it for the reports."""

from collections.abc import Sequence

import numpy as np
from anndata import AnnData

from pymdr._support.spelling import spelling
from pymdr.errors import OptionError
from pymdr.store.columns import find_name
from pymdr.store.entries import is_ours, stamp

KEY = "pymdr_excluded"
_KIND = "exclusion"


def exclude_samples(adata: AnnData, names: Sequence[str]) -> list[str]:
    """Remove these samples, and return their names as the data spell them. An unknown name is an error."""
    if adata.isbacked:
        raise OptionError("exclude", f"needs the data in memory; leave out {spelling().option('backed')}.")
    is_excluded = adata.obs_names.isin([find_name(name, adata.obs_names, "sample") for name in names])
    if is_excluded.all():
        raise OptionError("exclude", "names every sample.")
    removed = adata.obs_names[is_excluded].tolist()
    all_removed = np.array([*excluded_samples(adata), *removed], dtype=object)
    adata._inplace_subset_obs(~is_excluded)  # anndata's only way to subset in place; scanpy's filters use it too
    adata.uns[KEY] = {**stamp(_KIND), "samples": all_removed}
    return removed


def excluded_samples(adata: AnnData) -> list[str]:
    entry = adata.uns.get(KEY)
    return [str(name) for name in np.atleast_1d(entry["samples"])] if is_ours(entry, _KIND) else []
