"""Running reducers on an AnnData."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from anndata import AnnData

from pymdr._support.checks import as_list
from pymdr.core import Array
from pymdr.reducers import get_methods
from pymdr.reducers.embedder import Embedder
from pymdr.store.columns import with_annotation
from pymdr.store.embeddings import claim_slots, read_coordinates, writable, write_embedding
from pymdr.store.inputs import read_input
from pymdr.store.neighbors import SCANPYS_PCS, input_of_neighbors, stored_neighbors

_AXES_OF_A_PICTURE = 3


def embed(
    adata: AnnData,
    methods: str | Iterable[str] | None = None,
    n_components: int = 2,
    *,
    metric: str | None = None,
    solver: str = "auto",
    rng: int = 0,
    neighbors_key: str | None = None,
    layer: str | None = None,
    use_rep: str | None = None,
    mask_var: Any = None,
    key_added: Mapping[str, str] | str | None = None,
    copy: bool = False,
    **params: Any,
) -> AnnData | None:
    """Embed the samples by several methods, with one pass over the data.

    Each method writes what its own function in `pymdr.tl` writes. Nothing is written unless all succeed.

    One thing differs. With over 50 genes, scanpy finds neighbours in ``obsm["X_pca"]``, and a picture's two or three
    axes are too few for that. So up to 50 components are stored there; pymdr's plots and tables show the first
    `n_components`. `pymdr.tl.pca` and `key_added` store exactly `n_components`.

    Parameters
    ----------
    adata
        Samples by genes.
    methods
        Names of the methods; all of them by default.
    n_components, metric, solver, rng, neighbors_key, layer, use_rep, mask_var, copy
        As for `pymdr.tl.isomap`.
    key_added
        Keys by method, such as ``{"pca": "X_pymdr_pca"}``, or one key if there is one method.
    params
        The methods' own parameters, such as `n_neighbors`. Each goes to the methods that have it.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.tl.embed(pymdr.datasets.golub(), ["pca", "isomap"], copy=True)
    >>> adata.obsm["X_isomap"].shape[1]
    2
    """
    return run_methods(
        adata,
        methods,
        {"n_components": n_components, **params},
        metric=metric,
        solver=solver,
        rng=rng,
        neighbors_key=neighbors_key,
        layer=layer,
        use_rep=use_rep,
        mask_var=mask_var,
        key_added=key_added,
        copy=copy,
        pca_serves_scanpy=True,
    )


def run_methods(
    adata: AnnData,
    methods: str | Iterable[str] | None,
    params: Mapping[str, object],
    *,
    metric: str | None,
    solver: str,
    rng: int,
    neighbors_key: str | None = None,
    layer: str | None,
    use_rep: str | None,
    mask_var: str | Array | None,
    key_added: Mapping[str, str] | str | None,
    copy: bool,
    pca_serves_scanpy: bool = False,
) -> AnnData | None:
    """The work of `embed` and of each method's own function."""
    chosen = get_methods(methods)
    names = [method.name for method in chosen]
    own = {method.name: {parameter.name for parameter in method.all_parameters} for method in chosen}
    if unknown := [name for name in params if not any(name in accepted for accepted in own.values())]:
        raise ValueError(f"{unknown[0]} is no parameter of {', '.join(names)}.")
    keys = {names[0]: key_added} if isinstance(key_added, str) and len(names) == 1 else key_added or {}
    if not isinstance(keys, Mapping) or not set(keys) <= set(names):
        raise ValueError(f"key_added must map some of {', '.join(names)} to keys; got {key_added!r}.")

    if neighbors_key is None:
        neighbors, data = None, read_input(adata, layer, use_rep, mask_var, "euclidean" if metric is None else metric)
    else:
        neighbors = stored_neighbors(adata, neighbors_key)
        data = input_of_neighbors(adata, neighbors_key, layer, use_rep, mask_var, metric)
    checked = [
        method.check({name: value for name, value in params.items() if name in own[method.name]}, adata.n_obs)
        for method in chosen
    ]
    slots = [claim_slots(adata, method, keys.get(method.name), data) for method in chosen]
    if len(set(slots)) < len(slots):
        raise ValueError("key_added gives two methods the same key.")

    embedder, fits = Embedder(data.samples, solver, rng, neighbors), []
    for method, given in zip(chosen, checked, strict=True):
        is_scanpys_input = method.name == "pca" and "pca" not in keys and adata.n_vars > SCANPYS_PCS
        if pca_serves_scanpy and is_scanpys_input and given["n_components"] <= _AXES_OF_A_PICTURE:
            fits.append(embedder.fit_with_spare_axes(method, given, SCANPYS_PCS))
        else:
            fits.append(embedder.fit(method, given))
    adata = writable(adata, copy)
    for method, fit, place, given in zip(chosen, fits, slots, checked, strict=True):
        write_embedding(adata, place, method, fit, data, given["n_components"])
    return adata if copy else None


def embedding_table(adata: AnnData, keys: str | Iterable[str]) -> pd.DataFrame:
    """The samples' names, their coordinates in the named embeddings, and their annotation; see `pymdr.write_csv`."""
    table = pd.DataFrame({"sample": adata.obs_names.tolist()})
    for key in as_list(keys):
        table = table.join(
            pd.DataFrame(read_coordinates(adata, key)).rename(columns=lambda axis, key=key: f"{key}_{axis + 1}")
        )
    return with_annotation(table, adata.obs)
