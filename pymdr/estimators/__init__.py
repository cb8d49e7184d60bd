# Generated from pymdr/reducers by `python -m pymdr.codegen`. Do not edit.
"""The reducers as scikit-learn transformers."""

from pymdr.estimators.base import Reducer

__all__ = [  # noqa: RUF022
    "PCA",
    "KernelPCA",
    "Isomap",
    "ModifiedIsomap",
    "LLE",
    "LaplacianEigenmaps",
    "DiffusionMap",
    "MVU",
    "TSNE",
    "UMAP",
    "LocalDiffusionMap",
]


class PCA(Reducer):
    """Principal component analysis: the linear axes of largest variance.

    Parameters
    ----------
    n_components
        Number of axes.
    metric
        Distance between samples: `"euclidean"` (the default), `"correlation"` or `"cosine"`; or `"precomputed"`, if
        the data are the square matrix of the samples' distances. `transform` then takes each new sample's distances
        to the fitted ones.
    solver
        `"exact"`, `"approximate"`, or `"auto"`, which is exact wherever that is practical.
    random_state
        Seed of the approximate solver.

    Attributes
    ----------
    embedding_
        Coordinates of the fitted samples.
    solver_
        The solver that ran: "exact" or "iterative".
    eigenvalues_
        Eigenvalue of each axis.
    components_
        Loadings, axes by genes.
    variance_
        Variance along each axis.
    variance_ratio_
        Each axis's share of the total variance.
    mean_
        Mean of each gene.

    Examples
    --------
    >>> import pymdr
    >>> values = pymdr.datasets.simulate(24, 100, 10).X
    >>> reducer = pymdr.PCA().fit(values[:20])
    >>> reducer.transform(values[20:]).shape
    (4, 2)
    """

    method = "pca"

    def __init__(
        self,
        n_components: int = 2,
        *,
        metric: str = "euclidean",
        solver: str = "auto",
        random_state: int = 0,
    ) -> None:
        self.n_components = n_components
        self.metric = metric
        self.solver = solver
        self.random_state = random_state


class KernelPCA(Reducer):
    """Kernel PCA: principal components in the feature space of a Gaussian kernel.

    Parameters
    ----------
    n_components
        Number of axes.
    sigma
        Width of the Gaussian kernel. By default the median distance between samples.
    metric
        Distance between samples: `"euclidean"` (the default), `"correlation"` or `"cosine"`; or `"precomputed"`, if
        the data are the square matrix of the samples' distances. `transform` then takes each new sample's distances
        to the fitted ones.
    solver
        `"exact"`, `"approximate"`, or `"auto"`, which is exact wherever that is practical.
    random_state
        Seed of the approximate solver.

    Attributes
    ----------
    embedding_
        Coordinates of the fitted samples.
    solver_
        The solver that ran: "exact" or "nystrom".
    eigenvalues_
        Eigenvalue of each axis.
    sigma_
        The value used.

    Examples
    --------
    >>> import pymdr
    >>> values = pymdr.datasets.simulate(24, 100, 10).X
    >>> reducer = pymdr.KernelPCA().fit(values[:20])
    >>> reducer.transform(values[20:]).shape
    (4, 2)
    """

    method = "kernel_pca"

    def __init__(
        self,
        n_components: int = 2,
        sigma: float | None = None,
        *,
        metric: str = "euclidean",
        solver: str = "auto",
        random_state: int = 0,
    ) -> None:
        self.n_components = n_components
        self.sigma = sigma
        self.metric = metric
        self.solver = solver
        self.random_state = random_state


class Isomap(Reducer):
    """Isomap: keeps the lengths of the shortest paths through the neighbour graph.

    Parameters
    ----------
    n_components
        Number of axes.
    n_neighbors
        Neighbours of each sample. By default 10, or all other samples if those are fewer.
    cut_shortcuts
        Leave out edges that jump across a fold of a surface. By default only if the number of neighbours is not
        given.
    metric
        Distance between samples: `"euclidean"` (the default), `"correlation"` or `"cosine"`; or `"precomputed"`, if
        the data are the square matrix of the samples' distances. `transform` then takes each new sample's distances
        to the fitted ones.
    solver
        `"exact"`, `"approximate"`, or `"auto"`, which is exact wherever that is practical.
    random_state
        Seed of the approximate solver.

    Attributes
    ----------
    embedding_
        Coordinates of the fitted samples.
    solver_
        The solver that ran: "exact" or "landmark".
    eigenvalues_
        Eigenvalue of each axis.
    n_neighbors_
        The value used.
    cut_shortcuts_
        The value used.
    residual_variance_
        1 - r^2 between geodesic and embedded distances, in 1 to n_components dimensions.
    component_sizes_
        Sizes of the neighbour graph's parts before they were joined.

    Examples
    --------
    >>> import pymdr
    >>> values = pymdr.datasets.simulate(24, 100, 10).X
    >>> reducer = pymdr.Isomap().fit(values[:20])
    >>> reducer.transform(values[20:]).shape
    (4, 2)
    """

    method = "isomap"

    def __init__(
        self,
        n_components: int = 2,
        n_neighbors: int | None = None,
        cut_shortcuts: bool | None = None,
        *,
        metric: str = "euclidean",
        solver: str = "auto",
        random_state: int = 0,
    ) -> None:
        self.n_components = n_components
        self.n_neighbors = n_neighbors
        self.cut_shortcuts = cut_shortcuts
        self.metric = metric
        self.solver = solver
        self.random_state = random_state


class ModifiedIsomap(Reducer):
    """Modified Isomap: half of each sample's neighbours are its nearest, half its farthest samples.

    Parameters
    ----------
    n_components
        Number of axes.
    n_neighbors
        Neighbours of each sample. By default 10, or all other samples if those are fewer.
    metric
        Distance between samples: `"euclidean"` (the default), `"correlation"` or `"cosine"`; or `"precomputed"`, if
        the data are the square matrix of the samples' distances. `transform` then takes each new sample's distances
        to the fitted ones.
    solver
        `"exact"`, `"approximate"`, or `"auto"`, which is exact wherever that is practical.
    random_state
        Seed of the approximate solver.

    Attributes
    ----------
    embedding_
        Coordinates of the fitted samples.
    solver_
        The solver that ran: "exact" or "landmark".
    eigenvalues_
        Eigenvalue of each axis.
    n_neighbors_
        The value used.
    residual_variance_
        1 - r^2 between geodesic and embedded distances, in 1 to n_components dimensions.
    component_sizes_
        Sizes of the neighbour graph's parts before they were joined.

    Examples
    --------
    >>> import pymdr
    >>> values = pymdr.datasets.simulate(24, 100, 10).X
    >>> reducer = pymdr.ModifiedIsomap().fit(values[:20])
    >>> reducer.transform(values[20:]).shape
    (4, 2)
    """

    method = "isomap_mod"

    def __init__(
        self,
        n_components: int = 2,
        n_neighbors: int | None = None,
        *,
        metric: str = "euclidean",
        solver: str = "auto",
        random_state: int = 0,
    ) -> None:
        self.n_components = n_components
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.solver = solver
        self.random_state = random_state


class LLE(Reducer):
    """Locally linear embedding: keeps the weights that rebuild each sample from its neighbours.

    Parameters
    ----------
    n_components
        Number of axes.
    n_neighbors
        Neighbours of each sample. By default 10, or all other samples if those are fewer.
    metric
        Distance between samples: `"euclidean"` (the default), `"correlation"` or `"cosine"`; or `"precomputed"`, if
        the data are the square matrix of the samples' distances. `transform` then takes each new sample's distances
        to the fitted ones.
    solver
        `"exact"`, `"approximate"`, or `"auto"`, which is exact wherever that is practical.
    random_state
        Seed of the approximate solver.

    Attributes
    ----------
    embedding_
        Coordinates of the fitted samples.
    solver_
        The solver that ran: "exact" or "sparse".
    eigenvalues_
        Eigenvalue of each axis.
    n_neighbors_
        The value used.
    component_sizes_
        Sizes of the neighbour graph's parts before they were joined.

    Examples
    --------
    >>> import pymdr
    >>> values = pymdr.datasets.simulate(24, 100, 10).X
    >>> reducer = pymdr.LLE().fit(values[:20])
    >>> reducer.transform(values[20:]).shape
    (4, 2)
    """

    method = "lle"

    def __init__(
        self,
        n_components: int = 2,
        n_neighbors: int | None = None,
        *,
        metric: str = "euclidean",
        solver: str = "auto",
        random_state: int = 0,
    ) -> None:
        self.n_components = n_components
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.solver = solver
        self.random_state = random_state


class LaplacianEigenmaps(Reducer):
    """Laplacian eigenmaps: keeps neighbours close, weighted by a Gaussian kernel.

    Parameters
    ----------
    n_components
        Number of axes.
    n_neighbors
        Neighbours of each sample. By default 10, or all other samples if those are fewer. Up to 80 if a handful of
        samples would take an axis.
    sigma
        Width of the Gaussian kernel. By default the median length of the graph's edges, or more if a handful of
        samples would take an axis.
    metric
        Distance between samples: `"euclidean"` (the default), `"correlation"` or `"cosine"`; or `"precomputed"`, if
        the data are the square matrix of the samples' distances. `transform` then takes each new sample's distances
        to the fitted ones.
    solver
        `"exact"`, `"approximate"`, or `"auto"`, which is exact wherever that is practical.
    random_state
        Seed of the approximate solver.

    Attributes
    ----------
    embedding_
        Coordinates of the fitted samples.
    solver_
        The solver that ran: "exact" or "sparse".
    eigenvalues_
        Eigenvalue of each axis.
    n_neighbors_
        The value used.
    sigma_
        The value used.
    component_sizes_
        Sizes of the neighbour graph's parts before they were joined.

    Examples
    --------
    >>> import pymdr
    >>> values = pymdr.datasets.simulate(24, 100, 10).X
    >>> reducer = pymdr.LaplacianEigenmaps().fit(values[:20])
    >>> reducer.transform(values[20:]).shape
    (4, 2)
    """

    method = "laplacian_eigenmaps"

    def __init__(
        self,
        n_components: int = 2,
        n_neighbors: int | None = None,
        sigma: float | None = None,
        *,
        metric: str = "euclidean",
        solver: str = "auto",
        random_state: int = 0,
    ) -> None:
        self.n_components = n_components
        self.n_neighbors = n_neighbors
        self.sigma = sigma
        self.metric = metric
        self.solver = solver
        self.random_state = random_state


class DiffusionMap(Reducer):
    """Diffusion map: keeps the distances between random walks that start at the samples.

    Parameters
    ----------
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
        Distance between samples: `"euclidean"` (the default), `"correlation"` or `"cosine"`; or `"precomputed"`, if
        the data are the square matrix of the samples' distances. `transform` then takes each new sample's distances
        to the fitted ones.
    solver
        `"exact"`, `"approximate"`, or `"auto"`, which is exact wherever that is practical.
    random_state
        Seed of the approximate solver.

    Attributes
    ----------
    embedding_
        Coordinates of the fitted samples.
    solver_
        The solver that ran: "exact" or "nystrom".
    eigenvalues_
        Eigenvalue of each axis.
    sigma_
        The value used.
    clip_outliers_
        The value used.

    Examples
    --------
    >>> import pymdr
    >>> values = pymdr.datasets.simulate(24, 100, 10).X
    >>> reducer = pymdr.DiffusionMap().fit(values[:20])
    >>> reducer.transform(values[20:]).shape
    (4, 2)
    """

    method = "diffusion_map"

    def __init__(
        self,
        n_components: int = 2,
        sigma: float | None = None,
        t: float = 1,
        alpha: float = 0,
        clip_outliers: bool | None = None,
        *,
        metric: str = "euclidean",
        solver: str = "auto",
        random_state: int = 0,
    ) -> None:
        self.n_components = n_components
        self.sigma = sigma
        self.t = t
        self.alpha = alpha
        self.clip_outliers = clip_outliers
        self.metric = metric
        self.solver = solver
        self.random_state = random_state


class MVU(Reducer):
    """Maximum variance unfolding: pulls the samples apart while neighbours keep their distances.

    Parameters
    ----------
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
        Distance between samples: `"euclidean"` (the default), `"correlation"` or `"cosine"`; or `"precomputed"`, if
        the data are the square matrix of the samples' distances. `transform` then takes each new sample's distances
        to the fitted ones.
    solver
        `"exact"`, `"approximate"`, or `"auto"`, which is exact wherever that is practical.
    random_state
        Seed of the approximate solver.

    Attributes
    ----------
    embedding_
        Coordinates of the fitted samples.
    solver_
        The solver that ran: "exact" or "subspace".
    eigenvalues_
        Eigenvalue of each axis.
    n_neighbors_
        The value used.
    allow_shrink_
        The value used.
    cut_shortcuts_
        The value used.
    trace_
        The maximised sum of squared distances from the centre.
    duality_gap_
        Bound on the distance from the optimum, relative to the trace; NaN if approximate.
    constraint_violation_
        Largest relative error of an edge's squared length.
    n_iterations_
        Iterations of the solver.
    component_sizes_
        Sizes of the neighbour graph's parts before they were joined.

    Examples
    --------
    >>> import pymdr
    >>> values = pymdr.datasets.simulate(24, 100, 10).X
    >>> reducer = pymdr.MVU().fit(values[:20])
    >>> reducer.transform(values[20:]).shape
    (4, 2)
    """

    method = "mvu"

    def __init__(
        self,
        n_components: int = 2,
        n_neighbors: int | None = None,
        allow_shrink: bool | None = None,
        cut_shortcuts: bool | None = None,
        *,
        metric: str = "euclidean",
        solver: str = "auto",
        random_state: int = 0,
    ) -> None:
        self.n_components = n_components
        self.n_neighbors = n_neighbors
        self.allow_shrink = allow_shrink
        self.cut_shortcuts = cut_shortcuts
        self.metric = metric
        self.solver = solver
        self.random_state = random_state


class TSNE(Reducer):
    """Multi-scale t-SNE: keeps neighbourhoods of every size, with no parameter and no random start.

    Parameters
    ----------
    n_components
        Number of axes, at most 3.
    metric
        Distance between samples: `"euclidean"` (the default), `"correlation"` or `"cosine"`; or `"precomputed"`, if
        the data are the square matrix of the samples' distances. `transform` then takes each new sample's distances
        to the fitted ones.
    solver
        `"exact"`, `"approximate"`, or `"auto"`, which is exact wherever that is practical.
    random_state
        Seed of the approximate solver.

    Attributes
    ----------
    embedding_
        Coordinates of the fitted samples.
    solver_
        The solver that ran: "exact" or "neighbors".
    eigenvalues_
        Sum of squares along each axis.

    Examples
    --------
    >>> import pymdr
    >>> values = pymdr.datasets.simulate(24, 100, 10).X
    >>> reducer = pymdr.TSNE().fit(values[:20])
    >>> reducer.transform(values[20:]).shape
    (4, 2)
    """

    method = "tsne"

    def __init__(
        self,
        n_components: int = 2,
        *,
        metric: str = "euclidean",
        solver: str = "auto",
        random_state: int = 0,
    ) -> None:
        self.n_components = n_components
        self.metric = metric
        self.solver = solver
        self.random_state = random_state


class UMAP(Reducer):
    """UMAP: draws neighbours as tight clusters. It needs the extra `umap`.

    Parameters
    ----------
    n_components
        Number of axes, at most 3.
    n_neighbors
        Neighbours of each sample. By default 14, or all other samples if those are fewer. That is the 15 of scanpy
        and umap-learn, which count the sample itself.
    min_dist
        How tightly UMAP packs neighbours: their least distance, from 0 to 1.
    metric
        Distance between samples: `"euclidean"` (the default), `"correlation"` or `"cosine"`; or `"precomputed"`, if
        the data are the square matrix of the samples' distances. `transform` then takes each new sample's distances
        to the fitted ones.
    solver
        `"exact"`, `"approximate"`, or `"auto"`, which is exact wherever that is practical.
    random_state
        Seed of the approximate solver.

    Attributes
    ----------
    embedding_
        Coordinates of the fitted samples.
    solver_
        The solver that ran: "exact" or "neighbors".
    eigenvalues_
        Sum of squares along each axis.
    n_neighbors_
        The value used.

    Examples
    --------
    >>> import pymdr
    >>> values = pymdr.datasets.simulate(24, 100, 10).X
    >>> reducer = pymdr.UMAP().fit(values[:20])
    >>> reducer.transform(values[20:]).shape
    (4, 2)
    """

    method = "umap"

    def __init__(
        self,
        n_components: int = 2,
        n_neighbors: int | None = None,
        min_dist: float = 0.1,
        *,
        metric: str = "euclidean",
        solver: str = "auto",
        random_state: int = 0,
    ) -> None:
        self.n_components = n_components
        self.n_neighbors = n_neighbors
        self.min_dist = min_dist
        self.metric = metric
        self.solver = solver
        self.random_state = random_state


class LocalDiffusionMap(Reducer):
    """Diffusion map for cells: a random walk among neighbours, whose steps are longer where cells are few.

    Parameters
    ----------
    n_components
        Number of axes.
    n_neighbors
        Neighbours of each sample. By default 14, or all other samples if those are fewer. That is the 15 of scanpy
        and umap-learn, which count the sample itself.
    metric
        Distance between samples: `"euclidean"` (the default), `"correlation"` or `"cosine"`; or `"precomputed"`, if
        the data are the square matrix of the samples' distances. `transform` then takes each new sample's distances
        to the fitted ones.
    solver
        `"exact"`, `"approximate"`, or `"auto"`, which is exact wherever that is practical.
    random_state
        Seed of the approximate solver.

    Attributes
    ----------
    embedding_
        Coordinates of the fitted samples.
    solver_
        The solver that ran: "exact" or "sparse".
    eigenvalues_
        Eigenvalue of each axis.
    n_neighbors_
        The value used.
    component_sizes_
        Sizes of the neighbour graph's parts before they were joined.

    Examples
    --------
    >>> import pymdr
    >>> values = pymdr.datasets.simulate(24, 100, 10).X
    >>> reducer = pymdr.LocalDiffusionMap().fit(values[:20])
    >>> reducer.transform(values[20:]).shape
    (4, 2)
    """

    method = "local_diffusion_map"

    def __init__(
        self,
        n_components: int = 2,
        n_neighbors: int | None = None,
        *,
        metric: str = "euclidean",
        solver: str = "auto",
        random_state: int = 0,
    ) -> None:
        self.n_components = n_components
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.solver = solver
        self.random_state = random_state
