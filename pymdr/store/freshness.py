"""What a stored benchmark or exploration was made from, and what has changed since."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from anndata import AnnData

from pymdr.scoring.labels import Labels
from pymdr.store.columns import NO_GROUPS, find_name
from pymdr.store.inputs import Input, read_input
from pymdr.store.provenance import KEY, Provenance, provenance_of, stored_provenance

_COLUMNS = ("labels", "groups")


def input_record(adata: AnnData, data: Input, labels: object, groups: object) -> dict[str, object]:
    """The entries for `uns`. Labels and masks that were given as values have no column that could change."""
    names = {name: str(value) for name, value in data.record.items() if name != "metric"}
    for role, given in zip(_COLUMNS, (labels, groups), strict=True):
        if isinstance(given, str) and (given != NO_GROUPS or given in adata.obs):
            names[role] = find_name(given, adata.obs.columns, "sample column")
    return {"input": names, KEY: _provenance(adata, names).to_uns()}


def changes_since_result(adata: AnnData, entry: Mapping) -> list[str]:
    """What differs between the data now and the data that made the result, in words."""
    recorded = stored_provenance(entry)
    if recorded is None:  # format 1 knew only the samples' names and rows
        rows, names = np.asarray(entry["samples"]["row"], dtype=int), list(entry["samples"]["name"])
        is_same = rows.max() < adata.n_obs and list(adata.obs_names[rows]) == names
        return [] if is_same else ["samples"]
    try:
        return recorded.differences(_provenance(adata, entry.get("input") or {}))
    except ValueError:  # the layer, embedding or mask is gone
        return ["values"]


def _provenance(adata: AnnData, names: Mapping[str, str]) -> Provenance:
    data = read_input(adata, names.get("layer"), names.get("use_rep"), names.get("mask_var"))
    labels, groups = (_as_written(adata, names.get(role)) for role in _COLUMNS)
    return provenance_of(data.samples, data.source, labels=labels, groups=groups)


def _as_written(adata: AnnData, column: str | None) -> Labels | None:
    if column not in adata.obs:
        return None
    codes, values = pd.factorize(adata.obs[column].astype("string"))
    return Labels(str(column), list(values), codes)
