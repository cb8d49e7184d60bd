"""Finding the column, layer, key, genes or samples that a user names."""

from collections.abc import Iterable, Sequence, Sized
from typing import TypeVar, cast

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr._support.shared_options import SampleValues
from pymdr._support.wording import spelling
from pymdr.core import Array
from pymdr.design.variables import class_labels
from pymdr.errors import OptionError
from pymdr.scoring.labels import Labels, in_order_of
from pymdr.scoring.splits import Split
from pymdr.store.entries import is_ours, stamp

NO_GROUPS = "none"
_MOST_LISTED = 40

KEY = "pymdr_excluded"
_KIND = "exclusion"

Key = TypeVar("Key")


def find_name(name: str, available: Iterable[Key | None], what: str) -> Key:
    """The entry called `name`, forgiving stray spaces and letter case where that leaves no doubt."""
    names = [cast(Key, entry) for entry in available if entry is not None]
    for entry in names:
        if entry == name:
            return entry
    alike = [entry for entry in names if _plain(entry) == _plain(name)]
    if len(alike) == 1:
        return alike[0]
    listed = ", ".join(repr(entry) for entry in (alike or names)[:_MOST_LISTED])
    if len(names) > _MOST_LISTED:
        listed += ", ..."
    if alike:
        raise ValueError(f"The {what} {name!r} could mean any of {listed}; give it exactly.")
    raise ValueError(f"There is no {what} {name!r}. " + (f"There are: {listed}." if names else "The data have none."))


def _plain(name: object) -> str:
    return " ".join(str(name).split()).casefold()


def sample_values(adata: AnnData, given: SampleValues, role: str) -> pd.Series:
    """A column of `obs` by name, or the caller's own values. A Series indexed by sample is joined by name."""
    if isinstance(given, str):
        if given not in adata.obs and given in adata.var:
            in_rows = spelling().setting("samples_in", "rows")
            raise ValueError(f"{given!r} annotates the genes. If the samples are in rows, read with {in_rows}.")
        return adata.obs[find_name(given, adata.obs.columns, "sample column")]
    if isinstance(given, pd.DataFrame) or (isinstance(given, np.ndarray) and given.ndim > 1):
        if np.shape(given)[1:] != (1,):
            raise OptionError(role, f"must be one column; got a table of {np.shape(given)[1]}. Choose one of them.")
        given = given.iloc[:, 0] if isinstance(given, pd.DataFrame) else given[:, 0]
    if not pd.api.types.is_list_like(given) or len(cast(Sized, given)) != adata.n_obs:
        raise OptionError(role, f"must name a sample column or give one value for each of {adata.n_obs} samples.")
    values = in_order_of(adata.obs_names, pd.Series(given), role)
    return values.rename(role if values.name is None else values.name)


def sample_columns(adata: AnnData, given: SampleValues | Sequence[str] | pd.DataFrame, role: str) -> list[pd.Series]:
    """Like `sample_values`, for one or more columns: by name, as values, or as a table. Each is indexed by sample."""
    columns: list[SampleValues] = [given]
    if isinstance(given, pd.DataFrame):
        columns = [column for _, column in given.items()]
    elif isinstance(given, list | tuple) and all(isinstance(name, str) for name in given):
        are_names = len(given) != adata.n_obs or all(name in adata.obs for name in given)
        columns = list(dict.fromkeys(given)) if are_names else columns
    return [sample_values(adata, column, role).set_axis(adata.obs_names) for column in columns]


def read_classes(adata: AnnData, labels: SampleValues) -> Labels:
    values = sample_values(adata, labels, "labels")
    return class_labels(values, adata.n_obs, str(values.name))


def read_split(adata: AnnData, split: SampleValues, labels: Labels) -> Split:
    """The labelled samples marked "train" and "test"; True and False mean the same."""
    values = sample_values(adata, split, "split")
    words = {"train": 0, "training": 0, "true": 0, "test": 1, "testing": 1, "false": 1}
    if strays := [value for value in values.dropna() if _plain(value) not in words]:
        raise ValueError(f"{values.name!r} must hold 'train' and 'test'; it holds {strays[0]!r}.")
    side = np.array([words.get(_plain(value), -1) for value in values])
    train, test = (np.flatnonzero((side == wanted) & (labels.codes >= 0)) for wanted in (0, 1))
    for rows, word in ((train, "training"), (test, "test")):
        if absent := [name for code, name in enumerate(labels.classes) if code not in labels.codes[rows]]:
            raise ValueError(f"Class {absent[0]!r} has no {word} sample in {values.name!r}.")
    return Split(0, train, test)


def with_annotation(table: pd.DataFrame, annotation: pd.DataFrame) -> pd.DataFrame:
    """The annotation's columns after the table's, row by row; a name that is taken gets a suffix."""
    renamed = annotation.rename(columns={name: f"{name}_annotation" for name in table})
    return pd.concat([table, renamed.reset_index(drop=True)], axis=1)


def locate_genes(wanted: pd.Index, available: pd.Index, whose: str) -> Array:
    """The position in `available` of each wanted gene. Repeated names match only in identical lists."""
    if wanted.equals(available):
        return np.arange(len(wanted))
    missing = wanted[~wanted.isin(available)]
    if len(missing):
        raise ValueError(
            f"{whose} lack {len(missing):,} of the {len(wanted):,} genes needed, such as {missing[0]!r}. "
            "Both data sets must name their genes alike."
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
