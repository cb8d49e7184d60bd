# Generated from pymdr/reducers by `python -m pymdr.codegen`. Do not edit.
"""One function for each reducer."""

from typing import Any

from anndata import AnnData

from pymdr.tl.embedding import run_methods

__all__ = [  # noqa: RUF022
    "pca",
    "kernel_pca",
    "isomap",
    "isomap_mod",
    "lle",
    "laplacian_eigenmaps",
    "diffusion_map",
    "mvu",
]


def pca(
    adata: AnnData,
    n_components: int = 2,
    *,
    metric: str | None = None,
    solver: str = "auto",
    rng: int = 0,
    layer: str | None = None,
    use_rep: str | None = None,
    mask_var: Any = None,
    key_added: str | None = None,
    copy: bool = False,
) -> AnnData | None:
    """Principal component analysis: the linear axes of largest variance.

    Writes the coordinates to ``obsm["X_pca"]``, the loadings to ``varm["PCs"]`` and, to ``uns["pca"]``, `params`,
    `solver`, `input`, `eigenvalues`, `variance`, `variance_ratio`, `mean`.

    Parameters
    ----------
    adata
        Samples by genes.
    n_components
        Number of axes.
    metric
        "euclidean" (the default), "correlation" or "cosine".
    solver
        "exact", "approximate", or "auto", which is exact wherever that is practical.
    rng
        Seed of the approximate solver.
    layer
        Use this layer instead of `X`.
    use_rep
        Use this entry of `obsm` instead of `X`.
    mask_var
        Use only these genes: a Boolean column of `var` by name, or a Boolean array.
    key_added
        Store the result under this key in `obsm` and `uns`, replacing whatever is there.
    copy
        Return a changed copy of `adata` instead of changing it.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(20, 100, 10)
    >>> pymdr.tl.pca(adata)
    >>> adata.obsm["X_pca"].shape
    (20, 2)
    """
    return run_methods(
        adata,
        "pca",
        {
            "n_components": n_components,
        },
        metric=metric,
        solver=solver,
        rng=rng,
        layer=layer,
        use_rep=use_rep,
        mask_var=mask_var,
        key_added=key_added,
        copy=copy,
    )


def kernel_pca(
    adata: AnnData,
    n_components: int = 2,
    sigma: float | None = None,
    *,
    metric: str | None = None,
    solver: str = "auto",
    rng: int = 0,
    layer: str | None = None,
    use_rep: str | None = None,
    mask_var: Any = None,
    key_added: str | None = None,
    copy: bool = False,
) -> AnnData | None:
    """Kernel PCA: principal components in the feature space of a Gaussian kernel.

    Writes the coordinates to ``obsm["X_kernel_pca"]`` and, to ``uns["kernel_pca"]``, `params`, `solver`, `input`,
    `eigenvalues`.

    Parameters
    ----------
    adata
        Samples by genes.
    n_components
        Number of axes.
    sigma
        Width of the Gaussian kernel. By default the median distance between samples.
    metric
        "euclidean" (the default), "correlation" or "cosine".
    solver
        "exact", "approximate", or "auto", which is exact wherever that is practical.
    rng
        Seed of the approximate solver.
    layer
        Use this layer instead of `X`.
    use_rep
        Use this entry of `obsm` instead of `X`.
    mask_var
        Use only these genes: a Boolean column of `var` by name, or a Boolean array.
    key_added
        Store the result under this key in `obsm` and `uns`, replacing whatever is there.
    copy
        Return a changed copy of `adata` instead of changing it.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(20, 100, 10)
    >>> pymdr.tl.kernel_pca(adata)
    >>> adata.obsm["X_kernel_pca"].shape
    (20, 2)
    """
    return run_methods(
        adata,
        "kernel_pca",
        {
            "n_components": n_components,
            "sigma": sigma,
        },
        metric=metric,
        solver=solver,
        rng=rng,
        layer=layer,
        use_rep=use_rep,
        mask_var=mask_var,
        key_added=key_added,
        copy=copy,
    )


def isomap(
    adata: AnnData,
    n_components: int = 2,
    n_neighbors: int | None = None,
    *,
    metric: str | None = None,
    solver: str = "auto",
    rng: int = 0,
    neighbors_key: str | None = None,
    layer: str | None = None,
    use_rep: str | None = None,
    mask_var: Any = None,
    key_added: str | None = None,
    copy: bool = False,
) -> AnnData | None:
    """Isomap: keeps the lengths of the shortest paths through the neighbour graph.

    Writes the coordinates to ``obsm["X_isomap"]`` and, to ``uns["isomap"]``, `params`, `solver`, `input`,
    `eigenvalues`, `residual_variance`, `component_sizes`.

    Parameters
    ----------
    adata
        Samples by genes.
    n_components
        Number of axes.
    n_neighbors
        Neighbours of each sample. By default 10, or all other samples if those are fewer.
    metric
        "euclidean" (the default), "correlation" or "cosine".
    solver
        "exact", "approximate", or "auto", which is exact wherever that is practical.
    rng
        Seed of the approximate solver.
    neighbors_key
        Take the neighbours that `scanpy.pp.neighbors` stored under this key, usually "neighbors". The
        input and the metric are then those in which scanpy found them.
    layer
        Use this layer instead of `X`.
    use_rep
        Use this entry of `obsm` instead of `X`.
    mask_var
        Use only these genes: a Boolean column of `var` by name, or a Boolean array.
    key_added
        Store the result under this key in `obsm` and `uns`, replacing whatever is there.
    copy
        Return a changed copy of `adata` instead of changing it.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(20, 100, 10)
    >>> pymdr.tl.isomap(adata)
    >>> adata.obsm["X_isomap"].shape
    (20, 2)
    """
    return run_methods(
        adata,
        "isomap",
        {
            "n_components": n_components,
            "n_neighbors": n_neighbors,
        },
        metric=metric,
        solver=solver,
        rng=rng,
        neighbors_key=neighbors_key,
        layer=layer,
        use_rep=use_rep,
        mask_var=mask_var,
        key_added=key_added,
        copy=copy,
    )


def isomap_mod(
    adata: AnnData,
    n_components: int = 2,
    n_neighbors: int | None = None,
    *,
    metric: str | None = None,
    solver: str = "auto",
    rng: int = 0,
    neighbors_key: str | None = None,
    layer: str | None = None,
    use_rep: str | None = None,
    mask_var: Any = None,
    key_added: str | None = None,
    copy: bool = False,
) -> AnnData | None:
    """Modified Isomap: half of each sample's neighbours are its nearest, half its farthest samples.

    Writes the coordinates to ``obsm["X_isomap_mod"]`` and, to ``uns["isomap_mod"]``, `params`, `solver`, `input`,
    `eigenvalues`, `residual_variance`, `component_sizes`.

    Parameters
    ----------
    adata
        Samples by genes.
    n_components
        Number of axes.
    n_neighbors
        Neighbours of each sample. By default 10, or all other samples if those are fewer.
    metric
        "euclidean" (the default), "correlation" or "cosine".
    solver
        "exact", "approximate", or "auto", which is exact wherever that is practical.
    rng
        Seed of the approximate solver.
    neighbors_key
        Take the neighbours that `scanpy.pp.neighbors` stored under this key, usually "neighbors". The
        input and the metric are then those in which scanpy found them.
    layer
        Use this layer instead of `X`.
    use_rep
        Use this entry of `obsm` instead of `X`.
    mask_var
        Use only these genes: a Boolean column of `var` by name, or a Boolean array.
    key_added
        Store the result under this key in `obsm` and `uns`, replacing whatever is there.
    copy
        Return a changed copy of `adata` instead of changing it.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(20, 100, 10)
    >>> pymdr.tl.isomap_mod(adata)
    >>> adata.obsm["X_isomap_mod"].shape
    (20, 2)
    """
    return run_methods(
        adata,
        "isomap_mod",
        {
            "n_components": n_components,
            "n_neighbors": n_neighbors,
        },
        metric=metric,
        solver=solver,
        rng=rng,
        neighbors_key=neighbors_key,
        layer=layer,
        use_rep=use_rep,
        mask_var=mask_var,
        key_added=key_added,
        copy=copy,
    )


def lle(
    adata: AnnData,
    n_components: int = 2,
    n_neighbors: int | None = None,
    *,
    metric: str | None = None,
    solver: str = "auto",
    rng: int = 0,
    neighbors_key: str | None = None,
    layer: str | None = None,
    use_rep: str | None = None,
    mask_var: Any = None,
    key_added: str | None = None,
    copy: bool = False,
) -> AnnData | None:
    """Locally linear embedding: keeps the weights that rebuild each sample from its neighbours.

    Writes the coordinates to ``obsm["X_lle"]`` and, to ``uns["lle"]``, `params`, `solver`, `input`, `eigenvalues`,
    `component_sizes`.

    Parameters
    ----------
    adata
        Samples by genes.
    n_components
        Number of axes.
    n_neighbors
        Neighbours of each sample. By default 10, or all other samples if those are fewer.
    metric
        "euclidean" (the default), "correlation" or "cosine".
    solver
        "exact", "approximate", or "auto", which is exact wherever that is practical.
    rng
        Seed of the approximate solver.
    neighbors_key
        Take the neighbours that `scanpy.pp.neighbors` stored under this key, usually "neighbors". The
        input and the metric are then those in which scanpy found them.
    layer
        Use this layer instead of `X`.
    use_rep
        Use this entry of `obsm` instead of `X`.
    mask_var
        Use only these genes: a Boolean column of `var` by name, or a Boolean array.
    key_added
        Store the result under this key in `obsm` and `uns`, replacing whatever is there.
    copy
        Return a changed copy of `adata` instead of changing it.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(20, 100, 10)
    >>> pymdr.tl.lle(adata)
    >>> adata.obsm["X_lle"].shape
    (20, 2)
    """
    return run_methods(
        adata,
        "lle",
        {
            "n_components": n_components,
            "n_neighbors": n_neighbors,
        },
        metric=metric,
        solver=solver,
        rng=rng,
        neighbors_key=neighbors_key,
        layer=layer,
        use_rep=use_rep,
        mask_var=mask_var,
        key_added=key_added,
        copy=copy,
    )


def laplacian_eigenmaps(
    adata: AnnData,
    n_components: int = 2,
    n_neighbors: int | None = None,
    sigma: float | None = None,
    *,
    metric: str | None = None,
    solver: str = "auto",
    rng: int = 0,
    neighbors_key: str | None = None,
    layer: str | None = None,
    use_rep: str | None = None,
    mask_var: Any = None,
    key_added: str | None = None,
    copy: bool = False,
) -> AnnData | None:
    """Laplacian eigenmaps: keeps neighbours close, weighted by a Gaussian kernel.

    Writes the coordinates to ``obsm["X_laplacian_eigenmaps"]`` and, to ``uns["laplacian_eigenmaps"]``, `params`,
    `solver`, `input`, `eigenvalues`, `component_sizes`.

    Parameters
    ----------
    adata
        Samples by genes.
    n_components
        Number of axes.
    n_neighbors
        Neighbours of each sample. By default 10, or all other samples if those are fewer. Up to 80 if a handful of
        samples would take an axis.
    sigma
        Width of the Gaussian kernel. By default the median length of the graph's edges, or more if a handful of
        samples would take an axis.
    metric
        "euclidean" (the default), "correlation" or "cosine".
    solver
        "exact", "approximate", or "auto", which is exact wherever that is practical.
    rng
        Seed of the approximate solver.
    neighbors_key
        Take the neighbours that `scanpy.pp.neighbors` stored under this key, usually "neighbors". The
        input and the metric are then those in which scanpy found them.
    layer
        Use this layer instead of `X`.
    use_rep
        Use this entry of `obsm` instead of `X`.
    mask_var
        Use only these genes: a Boolean column of `var` by name, or a Boolean array.
    key_added
        Store the result under this key in `obsm` and `uns`, replacing whatever is there.
    copy
        Return a changed copy of `adata` instead of changing it.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(20, 100, 10)
    >>> pymdr.tl.laplacian_eigenmaps(adata)
    >>> adata.obsm["X_laplacian_eigenmaps"].shape
    (20, 2)
    """
    return run_methods(
        adata,
        "laplacian_eigenmaps",
        {
            "n_components": n_components,
            "n_neighbors": n_neighbors,
            "sigma": sigma,
        },
        metric=metric,
        solver=solver,
        rng=rng,
        neighbors_key=neighbors_key,
        layer=layer,
        use_rep=use_rep,
        mask_var=mask_var,
        key_added=key_added,
        copy=copy,
    )


def diffusion_map(
    adata: AnnData,
    n_components: int = 2,
    sigma: float | None = None,
    t: float = 1,
    alpha: float = 0,
    clip_outliers: bool | None = None,
    *,
    metric: str | None = None,
    solver: str = "auto",
    rng: int = 0,
    layer: str | None = None,
    use_rep: str | None = None,
    mask_var: Any = None,
    key_added: str | None = None,
    copy: bool = False,
) -> AnnData | None:
    """Diffusion map: keeps the distances between random walks that start at the samples.

    Writes the coordinates to ``obsm["X_diffusion_map"]`` and, to ``uns["diffusion_map"]``, `params`, `solver`,
    `input`, `eigenvalues`.

    Parameters
    ----------
    adata
        Samples by genes.
    n_components
        Number of axes.
    sigma
        Width of the Gaussian kernel. By default the median distance between samples.
    t
        Steps of the random walk.
    alpha
        Density normalisation, from 0 (none) to 1 (full).
    clip_outliers
        Pull far samples in to 1.5 median distances from the centre. By default only if sigma is not given and a
        handful of samples would take an axis.
    metric
        "euclidean" (the default), "correlation" or "cosine".
    solver
        "exact", "approximate", or "auto", which is exact wherever that is practical.
    rng
        Seed of the approximate solver.
    layer
        Use this layer instead of `X`.
    use_rep
        Use this entry of `obsm` instead of `X`.
    mask_var
        Use only these genes: a Boolean column of `var` by name, or a Boolean array.
    key_added
        Store the result under this key in `obsm` and `uns`, replacing whatever is there.
    copy
        Return a changed copy of `adata` instead of changing it.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(20, 100, 10)
    >>> pymdr.tl.diffusion_map(adata)
    >>> adata.obsm["X_diffusion_map"].shape
    (20, 2)
    """
    return run_methods(
        adata,
        "diffusion_map",
        {
            "n_components": n_components,
            "sigma": sigma,
            "t": t,
            "alpha": alpha,
            "clip_outliers": clip_outliers,
        },
        metric=metric,
        solver=solver,
        rng=rng,
        layer=layer,
        use_rep=use_rep,
        mask_var=mask_var,
        key_added=key_added,
        copy=copy,
    )


def mvu(
    adata: AnnData,
    n_components: int = 2,
    n_neighbors: int | None = None,
    allow_shrink: bool | None = None,
    cut_shortcuts: bool | None = None,
    *,
    metric: str | None = None,
    solver: str = "auto",
    rng: int = 0,
    neighbors_key: str | None = None,
    layer: str | None = None,
    use_rep: str | None = None,
    mask_var: Any = None,
    key_added: str | None = None,
    copy: bool = False,
) -> AnnData | None:
    """Maximum variance unfolding: pulls the samples apart while neighbours keep their distances.

    Writes the coordinates to ``obsm["X_mvu"]`` and, to ``uns["mvu"]``, `params`, `solver`, `input`, `eigenvalues`,
    `trace`, `duality_gap`, `constraint_violation`, `n_iterations`, `component_sizes`.

    Parameters
    ----------
    adata
        Samples by genes.
    n_components
        Number of axes.
    n_neighbors
        Neighbours of each sample. By default 10, or all other samples if those are fewer.
    allow_shrink
        Let neighbours move closer. By default only where exact lengths would be rigid, as on a surface, and with
        the approximate solver.
    cut_shortcuts
        Leave out edges that jump across a fold of a surface. By default only if the number of neighbours is not
        given.
    metric
        "euclidean" (the default), "correlation" or "cosine".
    solver
        "exact", "approximate", or "auto", which is exact wherever that is practical.
    rng
        Seed of the approximate solver.
    neighbors_key
        Take the neighbours that `scanpy.pp.neighbors` stored under this key, usually "neighbors". The
        input and the metric are then those in which scanpy found them.
    layer
        Use this layer instead of `X`.
    use_rep
        Use this entry of `obsm` instead of `X`.
    mask_var
        Use only these genes: a Boolean column of `var` by name, or a Boolean array.
    key_added
        Store the result under this key in `obsm` and `uns`, replacing whatever is there.
    copy
        Return a changed copy of `adata` instead of changing it.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(20, 100, 10)
    >>> pymdr.tl.mvu(adata)
    >>> adata.obsm["X_mvu"].shape
    (20, 2)
    """
    return run_methods(
        adata,
        "mvu",
        {
            "n_components": n_components,
            "n_neighbors": n_neighbors,
            "allow_shrink": allow_shrink,
            "cut_shortcuts": cut_shortcuts,
        },
        metric=metric,
        solver=solver,
        rng=rng,
        neighbors_key=neighbors_key,
        layer=layer,
        use_rep=use_rep,
        mask_var=mask_var,
        key_added=key_added,
        copy=copy,
    )
