# Generated from pymdr/reducers by `python -m pymdr.codegen`. Do not edit.
"""One function for each reducer, and `embed` for several at once."""

from collections.abc import Iterable, Mapping

from anndata import AnnData
from numpy.typing import ArrayLike

from pymdr._support.options import naming_keywords
from pymdr.reducers.parameters import EmbedOptions
from pymdr.tl.fitting import run_methods

__all__ = [  # noqa: RUF022
    "pca",
    "kernel_pca",
    "isomap",
    "isomap_mod",
    "lle",
    "laplacian_eigenmaps",
    "diffusion_map",
    "mvu",
    "tsne",
    "umap",
    "local_diffusion_map",
]


def embed(
    adata: AnnData,
    methods: str | Iterable[str] | None = None,
    n_components: int = 2,
    *,
    layer: str | None = None,
    mask_var: str | ArrayLike | None = None,
    use_rep: str | None = None,
    n_pcs: int | None = None,
    metric: str | None = None,
    solver: str = "auto",
    rng: int = 0,
    neighbors_key: str | None = None,
    key_added: Mapping[str, str] | str | None = None,
    copy: bool = False,
    **params: float | None,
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
        Names of the methods. By default the eight classical ones and t-SNE, which is left out for more than 3 axes
        and where another tool's t-SNE is stored.
    n_components
        Number of axes.
    layer
        Use this layer instead of `X`.
    mask_var
        Use only these genes: a Boolean column of `var` by name, or a Boolean array.
    use_rep
        Use this entry of `obsm` instead of the genes; `"pca"` finds `X_pca`.
    n_pcs
        Use the first so many axes of `use_rep`, or else of the stored PCA, as in scanpy. With 0, none are cut.
    metric
        Distance between samples: `"euclidean"` (the default), `"correlation"` or `"cosine"`; or `"precomputed"`, if
        the data are the square matrix of the samples' distances.
    solver
        `"exact"`, `"approximate"`, or `"auto"`, which is exact wherever that is practical.
    rng
        Seed of the approximate solver.
    neighbors_key
        Take the neighbours that `scanpy.pp.neighbors` stored under this key, usually "neighbors". The input and the
        metric are then those in which scanpy found them.
    key_added
        Store the result under this key in `obsm` and `uns`, replacing whatever is there. For several methods, give
        keys by method, such as `{"pca": "X_pymdr_pca"}`.
    copy
        Return a changed copy of `adata` instead of changing it.
    params
        The methods' own parameters, such as `n_neighbors`. Each goes to the methods that have it.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.tl.embed(pymdr.datasets.golub(), ["pca", "isomap"], copy=True)
    >>> adata.obsm["X_isomap"].shape[1]
    2
    """
    options = EmbedOptions(
        layer=layer,
        mask_var=mask_var,
        use_rep=use_rep,
        n_pcs=n_pcs,
        metric=metric,
        solver=solver,
        rng=rng,
        neighbors_key=neighbors_key,
        key_added=key_added,
        copy=copy,
    )
    return run_methods(adata, methods, {"n_components": n_components, **params}, options, pca_serves_scanpy=True)


@naming_keywords
def pca(
    adata: AnnData,
    n_components: int = 2,
    *,
    layer: str | None = None,
    mask_var: str | ArrayLike | None = None,
    use_rep: str | None = None,
    n_pcs: int | None = None,
    metric: str | None = None,
    solver: str = "auto",
    rng: int = 0,
    key_added: Mapping[str, str] | str | None = None,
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
    layer
        Use this layer instead of `X`.
    mask_var
        Use only these genes: a Boolean column of `var` by name, or a Boolean array.
    use_rep
        Use this entry of `obsm` instead of the genes; `"pca"` finds `X_pca`.
    n_pcs
        Use the first so many axes of `use_rep`, or else of the stored PCA, as in scanpy. With 0, none are cut.
    metric
        Distance between samples: `"euclidean"` (the default), `"correlation"` or `"cosine"`; or `"precomputed"`, if
        the data are the square matrix of the samples' distances.
    solver
        `"exact"`, `"approximate"`, or `"auto"`, which is exact wherever that is practical.
    rng
        Seed of the approximate solver.
    key_added
        Store the result under this key in `obsm` and `uns`, replacing whatever is there. For several methods, give
        keys by method, such as `{"pca": "X_pymdr_pca"}`.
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
    params = {
        "n_components": n_components,
    }
    options = EmbedOptions(
        layer=layer,
        mask_var=mask_var,
        use_rep=use_rep,
        n_pcs=n_pcs,
        metric=metric,
        solver=solver,
        rng=rng,
        key_added=key_added,
        copy=copy,
    )
    return run_methods(adata, "pca", params, options)


@naming_keywords
def kernel_pca(
    adata: AnnData,
    n_components: int = 2,
    sigma: float | None = None,
    *,
    layer: str | None = None,
    mask_var: str | ArrayLike | None = None,
    use_rep: str | None = None,
    n_pcs: int | None = None,
    metric: str | None = None,
    solver: str = "auto",
    rng: int = 0,
    key_added: Mapping[str, str] | str | None = None,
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
    layer
        Use this layer instead of `X`.
    mask_var
        Use only these genes: a Boolean column of `var` by name, or a Boolean array.
    use_rep
        Use this entry of `obsm` instead of the genes; `"pca"` finds `X_pca`.
    n_pcs
        Use the first so many axes of `use_rep`, or else of the stored PCA, as in scanpy. With 0, none are cut.
    metric
        Distance between samples: `"euclidean"` (the default), `"correlation"` or `"cosine"`; or `"precomputed"`, if
        the data are the square matrix of the samples' distances.
    solver
        `"exact"`, `"approximate"`, or `"auto"`, which is exact wherever that is practical.
    rng
        Seed of the approximate solver.
    key_added
        Store the result under this key in `obsm` and `uns`, replacing whatever is there. For several methods, give
        keys by method, such as `{"pca": "X_pymdr_pca"}`.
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
    params = {
        "n_components": n_components,
        "sigma": sigma,
    }
    options = EmbedOptions(
        layer=layer,
        mask_var=mask_var,
        use_rep=use_rep,
        n_pcs=n_pcs,
        metric=metric,
        solver=solver,
        rng=rng,
        key_added=key_added,
        copy=copy,
    )
    return run_methods(adata, "kernel_pca", params, options)


@naming_keywords
def isomap(
    adata: AnnData,
    n_components: int = 2,
    n_neighbors: int | None = None,
    cut_shortcuts: bool | None = None,
    *,
    layer: str | None = None,
    mask_var: str | ArrayLike | None = None,
    use_rep: str | None = None,
    n_pcs: int | None = None,
    metric: str | None = None,
    solver: str = "auto",
    rng: int = 0,
    neighbors_key: str | None = None,
    key_added: Mapping[str, str] | str | None = None,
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
    cut_shortcuts
        Leave out edges that jump across a fold of a surface. By default only if the number of neighbours is not
        given.
    layer
        Use this layer instead of `X`.
    mask_var
        Use only these genes: a Boolean column of `var` by name, or a Boolean array.
    use_rep
        Use this entry of `obsm` instead of the genes; `"pca"` finds `X_pca`.
    n_pcs
        Use the first so many axes of `use_rep`, or else of the stored PCA, as in scanpy. With 0, none are cut.
    metric
        Distance between samples: `"euclidean"` (the default), `"correlation"` or `"cosine"`; or `"precomputed"`, if
        the data are the square matrix of the samples' distances.
    solver
        `"exact"`, `"approximate"`, or `"auto"`, which is exact wherever that is practical.
    rng
        Seed of the approximate solver.
    neighbors_key
        Take the neighbours that `scanpy.pp.neighbors` stored under this key, usually "neighbors". The input and the
        metric are then those in which scanpy found them.
    key_added
        Store the result under this key in `obsm` and `uns`, replacing whatever is there. For several methods, give
        keys by method, such as `{"pca": "X_pymdr_pca"}`.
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
    params = {
        "n_components": n_components,
        "n_neighbors": n_neighbors,
        "cut_shortcuts": cut_shortcuts,
    }
    options = EmbedOptions(
        layer=layer,
        mask_var=mask_var,
        use_rep=use_rep,
        n_pcs=n_pcs,
        metric=metric,
        solver=solver,
        rng=rng,
        neighbors_key=neighbors_key,
        key_added=key_added,
        copy=copy,
    )
    return run_methods(adata, "isomap", params, options)


@naming_keywords
def isomap_mod(
    adata: AnnData,
    n_components: int = 2,
    n_neighbors: int | None = None,
    *,
    layer: str | None = None,
    mask_var: str | ArrayLike | None = None,
    use_rep: str | None = None,
    n_pcs: int | None = None,
    metric: str | None = None,
    solver: str = "auto",
    rng: int = 0,
    neighbors_key: str | None = None,
    key_added: Mapping[str, str] | str | None = None,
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
    layer
        Use this layer instead of `X`.
    mask_var
        Use only these genes: a Boolean column of `var` by name, or a Boolean array.
    use_rep
        Use this entry of `obsm` instead of the genes; `"pca"` finds `X_pca`.
    n_pcs
        Use the first so many axes of `use_rep`, or else of the stored PCA, as in scanpy. With 0, none are cut.
    metric
        Distance between samples: `"euclidean"` (the default), `"correlation"` or `"cosine"`; or `"precomputed"`, if
        the data are the square matrix of the samples' distances.
    solver
        `"exact"`, `"approximate"`, or `"auto"`, which is exact wherever that is practical.
    rng
        Seed of the approximate solver.
    neighbors_key
        Take the neighbours that `scanpy.pp.neighbors` stored under this key, usually "neighbors". The input and the
        metric are then those in which scanpy found them.
    key_added
        Store the result under this key in `obsm` and `uns`, replacing whatever is there. For several methods, give
        keys by method, such as `{"pca": "X_pymdr_pca"}`.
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
    params = {
        "n_components": n_components,
        "n_neighbors": n_neighbors,
    }
    options = EmbedOptions(
        layer=layer,
        mask_var=mask_var,
        use_rep=use_rep,
        n_pcs=n_pcs,
        metric=metric,
        solver=solver,
        rng=rng,
        neighbors_key=neighbors_key,
        key_added=key_added,
        copy=copy,
    )
    return run_methods(adata, "isomap_mod", params, options)


@naming_keywords
def lle(
    adata: AnnData,
    n_components: int = 2,
    n_neighbors: int | None = None,
    *,
    layer: str | None = None,
    mask_var: str | ArrayLike | None = None,
    use_rep: str | None = None,
    n_pcs: int | None = None,
    metric: str | None = None,
    solver: str = "auto",
    rng: int = 0,
    neighbors_key: str | None = None,
    key_added: Mapping[str, str] | str | None = None,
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
    layer
        Use this layer instead of `X`.
    mask_var
        Use only these genes: a Boolean column of `var` by name, or a Boolean array.
    use_rep
        Use this entry of `obsm` instead of the genes; `"pca"` finds `X_pca`.
    n_pcs
        Use the first so many axes of `use_rep`, or else of the stored PCA, as in scanpy. With 0, none are cut.
    metric
        Distance between samples: `"euclidean"` (the default), `"correlation"` or `"cosine"`; or `"precomputed"`, if
        the data are the square matrix of the samples' distances.
    solver
        `"exact"`, `"approximate"`, or `"auto"`, which is exact wherever that is practical.
    rng
        Seed of the approximate solver.
    neighbors_key
        Take the neighbours that `scanpy.pp.neighbors` stored under this key, usually "neighbors". The input and the
        metric are then those in which scanpy found them.
    key_added
        Store the result under this key in `obsm` and `uns`, replacing whatever is there. For several methods, give
        keys by method, such as `{"pca": "X_pymdr_pca"}`.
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
    params = {
        "n_components": n_components,
        "n_neighbors": n_neighbors,
    }
    options = EmbedOptions(
        layer=layer,
        mask_var=mask_var,
        use_rep=use_rep,
        n_pcs=n_pcs,
        metric=metric,
        solver=solver,
        rng=rng,
        neighbors_key=neighbors_key,
        key_added=key_added,
        copy=copy,
    )
    return run_methods(adata, "lle", params, options)


@naming_keywords
def laplacian_eigenmaps(
    adata: AnnData,
    n_components: int = 2,
    n_neighbors: int | None = None,
    sigma: float | None = None,
    *,
    layer: str | None = None,
    mask_var: str | ArrayLike | None = None,
    use_rep: str | None = None,
    n_pcs: int | None = None,
    metric: str | None = None,
    solver: str = "auto",
    rng: int = 0,
    neighbors_key: str | None = None,
    key_added: Mapping[str, str] | str | None = None,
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
    layer
        Use this layer instead of `X`.
    mask_var
        Use only these genes: a Boolean column of `var` by name, or a Boolean array.
    use_rep
        Use this entry of `obsm` instead of the genes; `"pca"` finds `X_pca`.
    n_pcs
        Use the first so many axes of `use_rep`, or else of the stored PCA, as in scanpy. With 0, none are cut.
    metric
        Distance between samples: `"euclidean"` (the default), `"correlation"` or `"cosine"`; or `"precomputed"`, if
        the data are the square matrix of the samples' distances.
    solver
        `"exact"`, `"approximate"`, or `"auto"`, which is exact wherever that is practical.
    rng
        Seed of the approximate solver.
    neighbors_key
        Take the neighbours that `scanpy.pp.neighbors` stored under this key, usually "neighbors". The input and the
        metric are then those in which scanpy found them.
    key_added
        Store the result under this key in `obsm` and `uns`, replacing whatever is there. For several methods, give
        keys by method, such as `{"pca": "X_pymdr_pca"}`.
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
    params = {
        "n_components": n_components,
        "n_neighbors": n_neighbors,
        "sigma": sigma,
    }
    options = EmbedOptions(
        layer=layer,
        mask_var=mask_var,
        use_rep=use_rep,
        n_pcs=n_pcs,
        metric=metric,
        solver=solver,
        rng=rng,
        neighbors_key=neighbors_key,
        key_added=key_added,
        copy=copy,
    )
    return run_methods(adata, "laplacian_eigenmaps", params, options)


@naming_keywords
def diffusion_map(
    adata: AnnData,
    n_components: int = 2,
    sigma: float | None = None,
    t: float = 1,
    alpha: float = 0,
    clip_outliers: bool | None = None,
    *,
    layer: str | None = None,
    mask_var: str | ArrayLike | None = None,
    use_rep: str | None = None,
    n_pcs: int | None = None,
    metric: str | None = None,
    solver: str = "auto",
    rng: int = 0,
    key_added: Mapping[str, str] | str | None = None,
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
    layer
        Use this layer instead of `X`.
    mask_var
        Use only these genes: a Boolean column of `var` by name, or a Boolean array.
    use_rep
        Use this entry of `obsm` instead of the genes; `"pca"` finds `X_pca`.
    n_pcs
        Use the first so many axes of `use_rep`, or else of the stored PCA, as in scanpy. With 0, none are cut.
    metric
        Distance between samples: `"euclidean"` (the default), `"correlation"` or `"cosine"`; or `"precomputed"`, if
        the data are the square matrix of the samples' distances.
    solver
        `"exact"`, `"approximate"`, or `"auto"`, which is exact wherever that is practical.
    rng
        Seed of the approximate solver.
    key_added
        Store the result under this key in `obsm` and `uns`, replacing whatever is there. For several methods, give
        keys by method, such as `{"pca": "X_pymdr_pca"}`.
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
    params = {
        "n_components": n_components,
        "sigma": sigma,
        "t": t,
        "alpha": alpha,
        "clip_outliers": clip_outliers,
    }
    options = EmbedOptions(
        layer=layer,
        mask_var=mask_var,
        use_rep=use_rep,
        n_pcs=n_pcs,
        metric=metric,
        solver=solver,
        rng=rng,
        key_added=key_added,
        copy=copy,
    )
    return run_methods(adata, "diffusion_map", params, options)


@naming_keywords
def mvu(
    adata: AnnData,
    n_components: int = 2,
    n_neighbors: int | None = None,
    allow_shrink: bool | None = None,
    cut_shortcuts: bool | None = None,
    *,
    layer: str | None = None,
    mask_var: str | ArrayLike | None = None,
    use_rep: str | None = None,
    n_pcs: int | None = None,
    metric: str | None = None,
    solver: str = "auto",
    rng: int = 0,
    neighbors_key: str | None = None,
    key_added: Mapping[str, str] | str | None = None,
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
    layer
        Use this layer instead of `X`.
    mask_var
        Use only these genes: a Boolean column of `var` by name, or a Boolean array.
    use_rep
        Use this entry of `obsm` instead of the genes; `"pca"` finds `X_pca`.
    n_pcs
        Use the first so many axes of `use_rep`, or else of the stored PCA, as in scanpy. With 0, none are cut.
    metric
        Distance between samples: `"euclidean"` (the default), `"correlation"` or `"cosine"`; or `"precomputed"`, if
        the data are the square matrix of the samples' distances.
    solver
        `"exact"`, `"approximate"`, or `"auto"`, which is exact wherever that is practical.
    rng
        Seed of the approximate solver.
    neighbors_key
        Take the neighbours that `scanpy.pp.neighbors` stored under this key, usually "neighbors". The input and the
        metric are then those in which scanpy found them.
    key_added
        Store the result under this key in `obsm` and `uns`, replacing whatever is there. For several methods, give
        keys by method, such as `{"pca": "X_pymdr_pca"}`.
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
    params = {
        "n_components": n_components,
        "n_neighbors": n_neighbors,
        "allow_shrink": allow_shrink,
        "cut_shortcuts": cut_shortcuts,
    }
    options = EmbedOptions(
        layer=layer,
        mask_var=mask_var,
        use_rep=use_rep,
        n_pcs=n_pcs,
        metric=metric,
        solver=solver,
        rng=rng,
        neighbors_key=neighbors_key,
        key_added=key_added,
        copy=copy,
    )
    return run_methods(adata, "mvu", params, options)


@naming_keywords
def tsne(
    adata: AnnData,
    n_components: int = 2,
    *,
    layer: str | None = None,
    mask_var: str | ArrayLike | None = None,
    use_rep: str | None = None,
    n_pcs: int | None = None,
    metric: str | None = None,
    solver: str = "auto",
    rng: int = 0,
    key_added: Mapping[str, str] | str | None = None,
    copy: bool = False,
) -> AnnData | None:
    """Multi-scale t-SNE: keeps neighbourhoods of every size, with no parameter and no random start.

    Writes the coordinates to ``obsm["X_tsne"]`` and, to ``uns["tsne"]``, `params`, `solver`, `input`,
    `eigenvalues`.

    Parameters
    ----------
    adata
        Samples by genes.
    n_components
        Number of axes, at most 3.
    layer
        Use this layer instead of `X`.
    mask_var
        Use only these genes: a Boolean column of `var` by name, or a Boolean array.
    use_rep
        Use this entry of `obsm` instead of the genes; `"pca"` finds `X_pca`.
    n_pcs
        Use the first so many axes of `use_rep`, or else of the stored PCA, as in scanpy. With 0, none are cut.
    metric
        Distance between samples: `"euclidean"` (the default), `"correlation"` or `"cosine"`; or `"precomputed"`, if
        the data are the square matrix of the samples' distances.
    solver
        `"exact"`, `"approximate"`, or `"auto"`, which is exact wherever that is practical.
    rng
        Seed of the approximate solver.
    key_added
        Store the result under this key in `obsm` and `uns`, replacing whatever is there. For several methods, give
        keys by method, such as `{"pca": "X_pymdr_pca"}`.
    copy
        Return a changed copy of `adata` instead of changing it.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(20, 100, 10)
    >>> pymdr.tl.tsne(adata)
    >>> adata.obsm["X_tsne"].shape
    (20, 2)
    """
    params = {
        "n_components": n_components,
    }
    options = EmbedOptions(
        layer=layer,
        mask_var=mask_var,
        use_rep=use_rep,
        n_pcs=n_pcs,
        metric=metric,
        solver=solver,
        rng=rng,
        key_added=key_added,
        copy=copy,
    )
    return run_methods(adata, "tsne", params, options)


@naming_keywords
def umap(
    adata: AnnData,
    n_components: int = 2,
    n_neighbors: int | None = None,
    min_dist: float = 0.1,
    *,
    layer: str | None = None,
    mask_var: str | ArrayLike | None = None,
    use_rep: str | None = None,
    n_pcs: int | None = None,
    metric: str | None = None,
    solver: str = "auto",
    rng: int = 0,
    neighbors_key: str | None = None,
    key_added: Mapping[str, str] | str | None = None,
    copy: bool = False,
) -> AnnData | None:
    """UMAP: draws neighbours as tight clusters. It needs the extra `umap`.

    Writes the coordinates to ``obsm["X_umap"]`` and, to ``uns["umap"]``, `params`, `solver`, `input`,
    `eigenvalues`.

    Parameters
    ----------
    adata
        Samples by genes.
    n_components
        Number of axes, at most 3.
    n_neighbors
        Neighbours of each sample. By default 14, or all other samples if those are fewer. That is the 15 of scanpy
        and umap-learn, which count the sample itself.
    min_dist
        How tightly UMAP packs neighbours: their least distance, from 0 to 1.
    layer
        Use this layer instead of `X`.
    mask_var
        Use only these genes: a Boolean column of `var` by name, or a Boolean array.
    use_rep
        Use this entry of `obsm` instead of the genes; `"pca"` finds `X_pca`.
    n_pcs
        Use the first so many axes of `use_rep`, or else of the stored PCA, as in scanpy. With 0, none are cut.
    metric
        Distance between samples: `"euclidean"` (the default), `"correlation"` or `"cosine"`; or `"precomputed"`, if
        the data are the square matrix of the samples' distances.
    solver
        `"exact"`, `"approximate"`, or `"auto"`, which is exact wherever that is practical.
    rng
        Seed of the approximate solver.
    neighbors_key
        Take the neighbours that `scanpy.pp.neighbors` stored under this key, usually "neighbors". The input and the
        metric are then those in which scanpy found them.
    key_added
        Store the result under this key in `obsm` and `uns`, replacing whatever is there. For several methods, give
        keys by method, such as `{"pca": "X_pymdr_pca"}`.
    copy
        Return a changed copy of `adata` instead of changing it.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(20, 100, 10)
    >>> pymdr.tl.umap(adata)
    >>> adata.obsm["X_umap"].shape
    (20, 2)
    """
    params = {
        "n_components": n_components,
        "n_neighbors": n_neighbors,
        "min_dist": min_dist,
    }
    options = EmbedOptions(
        layer=layer,
        mask_var=mask_var,
        use_rep=use_rep,
        n_pcs=n_pcs,
        metric=metric,
        solver=solver,
        rng=rng,
        neighbors_key=neighbors_key,
        key_added=key_added,
        copy=copy,
    )
    return run_methods(adata, "umap", params, options)


@naming_keywords
def local_diffusion_map(
    adata: AnnData,
    n_components: int = 2,
    n_neighbors: int | None = None,
    *,
    layer: str | None = None,
    mask_var: str | ArrayLike | None = None,
    use_rep: str | None = None,
    n_pcs: int | None = None,
    metric: str | None = None,
    solver: str = "auto",
    rng: int = 0,
    neighbors_key: str | None = None,
    key_added: Mapping[str, str] | str | None = None,
    copy: bool = False,
) -> AnnData | None:
    """Diffusion map for cells: a random walk among neighbours, whose steps are longer where cells are few.

    Writes the coordinates to ``obsm["X_local_diffusion_map"]`` and, to ``uns["local_diffusion_map"]``, `params`,
    `solver`, `input`, `eigenvalues`, `component_sizes`.

    Parameters
    ----------
    adata
        Samples by genes.
    n_components
        Number of axes.
    n_neighbors
        Neighbours of each sample. By default 14, or all other samples if those are fewer. That is the 15 of scanpy
        and umap-learn, which count the sample itself.
    layer
        Use this layer instead of `X`.
    mask_var
        Use only these genes: a Boolean column of `var` by name, or a Boolean array.
    use_rep
        Use this entry of `obsm` instead of the genes; `"pca"` finds `X_pca`.
    n_pcs
        Use the first so many axes of `use_rep`, or else of the stored PCA, as in scanpy. With 0, none are cut.
    metric
        Distance between samples: `"euclidean"` (the default), `"correlation"` or `"cosine"`; or `"precomputed"`, if
        the data are the square matrix of the samples' distances.
    solver
        `"exact"`, `"approximate"`, or `"auto"`, which is exact wherever that is practical.
    rng
        Seed of the approximate solver.
    neighbors_key
        Take the neighbours that `scanpy.pp.neighbors` stored under this key, usually "neighbors". The input and the
        metric are then those in which scanpy found them.
    key_added
        Store the result under this key in `obsm` and `uns`, replacing whatever is there. For several methods, give
        keys by method, such as `{"pca": "X_pymdr_pca"}`.
    copy
        Return a changed copy of `adata` instead of changing it.

    Examples
    --------
    >>> import pymdr
    >>> adata = pymdr.datasets.simulate(20, 100, 10)
    >>> pymdr.tl.local_diffusion_map(adata)
    >>> adata.obsm["X_local_diffusion_map"].shape
    (20, 2)
    """
    params = {
        "n_components": n_components,
        "n_neighbors": n_neighbors,
    }
    options = EmbedOptions(
        layer=layer,
        mask_var=mask_var,
        use_rep=use_rep,
        n_pcs=n_pcs,
        metric=metric,
        solver=solver,
        rng=rng,
        neighbors_key=neighbors_key,
        key_added=key_added,
        copy=copy,
    )
    return run_methods(adata, "local_diffusion_map", params, options)
