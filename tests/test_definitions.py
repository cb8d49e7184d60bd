"""Each reducer against an independent implementation or a closed form."""

import cvxpy
import numpy as np
import pytest
from helpers import METHODS, assert_close, assert_same_up_to_sign, embedded, wide
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csgraph
from scipy.spatial.distance import cdist, pdist, squareform
from scipy.stats import spearmanr
from sklearn import decomposition, manifold
from sklearn.neighbors import kneighbors_graph

import pymdr
from pymdr.core.geometry import Geometry, smallest
from pymdr.core.graph import undirected_graph


def edges(X, k):
    graph = kneighbors_graph(X, k).toarray()
    return (graph + graph.T) > 0


@pytest.mark.parametrize("shape", [(30, 60), (80, 7)])
def test_pca_matches_scikit_learn(shape):
    X, new = np.split(wide(*shape) + 5, [shape[0] - 5])
    ours, theirs = pymdr.PCA(4).fit(X), decomposition.PCA(4, svd_solver="full").fit(X)
    assert_same_up_to_sign(ours.embedding_, theirs.transform(X))
    assert_same_up_to_sign(ours.transform(new), theirs.transform(new))
    assert_same_up_to_sign(ours.components_.T, theirs.components_.T)
    assert_close(ours.variance_ratio_, theirs.explained_variance_ratio_)
    assert_close(ours.variance_, theirs.explained_variance_)


def test_kernel_pca_matches_scikit_learn():
    X, new = np.split(wide(), [25])
    ours = pymdr.KernelPCA(3).fit(X)
    theirs = decomposition.KernelPCA(3, kernel="rbf", gamma=0.5 / np.median(pdist(X)) ** 2).fit(X)
    assert_same_up_to_sign(ours.embedding_, theirs.transform(X))
    assert_same_up_to_sign(ours.transform(new), theirs.transform(new))


@pytest.mark.parametrize("reducer", [pymdr.KernelPCA, pymdr.DiffusionMap])
def test_a_very_wide_kernel_gives_the_principal_axes(reducer):
    X, new = np.split(wide(), [25])
    ours, pca = reducer(sigma=1e7).fit(X), pymdr.PCA().fit(X)
    scale = pca.embedding_.std(axis=0) / ours.embedding_.std(axis=0)
    assert_close(ours.embedding_ * scale, pca.embedding_)
    assert_close(ours.transform(new) * scale, pca.transform(new))


def test_isomap_places_new_samples_as_scikit_learn_does():
    X, new = np.split(wide(50), [40])
    ours, theirs = pymdr.Isomap(3, 6).fit(X), manifold.Isomap(n_neighbors=6, n_components=3).fit(X)
    assert_same_up_to_sign(ours.transform(new), theirs.transform(new))


def test_isomap_on_the_complete_graph_is_classical_scaling():
    assert_close(pymdr.Isomap(3, 29).fit_transform(wide()), pymdr.PCA(3).fit_transform(wide()))


def test_lle_matches_scikit_learn_on_the_swiss_roll():
    X, new = np.split(pymdr.datasets.swiss_roll(620).X, [600])
    ours = pymdr.LLE(2, 12).fit(X)
    theirs = manifold.LocallyLinearEmbedding(n_neighbors=12, eigen_solver="dense").fit(X)
    assert_same_up_to_sign(ours.embedding_, theirs.embedding_ * np.sqrt(600), 1e-5)
    assert_same_up_to_sign(ours.transform(new), theirs.transform(new) * np.sqrt(600), 1e-5)


def test_laplacian_eigenmaps_match_scikit_learn_on_the_same_affinities():
    X = wide(50)
    distances, linked = squareform(pdist(X)), edges(X, 7)
    affinity = linked * np.exp(-0.5 * (distances / np.median(distances[linked])) ** 2)
    theirs = manifold.spectral_embedding(affinity, n_components=3, random_state=0)
    theirs /= np.sqrt(affinity.sum(axis=1) @ theirs**2)  # releases of scikit-learn scale the axes differently
    assert_same_up_to_sign(pymdr.LaplacianEigenmaps(3, 7).fit_transform(X), theirs, 1e-7)


def test_laplacian_eigenmaps_place_new_samples_by_nystroms_formula():
    X, new = np.split(wide(50), [45])
    fitted = pymdr.LaplacianEigenmaps(2, 7).fit(X)
    distances = cdist(new, X)
    weights = np.exp(-0.5 * (distances / fitted.sigma_) ** 2) * (distances.argsort().argsort() < 7)
    average = weights @ fitted.embedding_ / weights.sum(axis=1, keepdims=True)
    assert_close(fitted.transform(new), average / (1 - fitted.eigenvalues_))


@given(t=st.integers(1, 3), alpha=st.floats(0, 1), seed=st.integers(0, 99))
def test_a_full_diffusion_map_has_the_diffusion_distances(t, alpha, seed):
    X = wide(15, seed=seed)
    kernel = np.exp(-0.5 * (squareform(pdist(X)) / np.median(pdist(X))) ** 2)
    kernel /= np.outer(kernel.sum(axis=1), kernel.sum(axis=1)) ** alpha
    walk = np.linalg.matrix_power(kernel / kernel.sum(axis=1, keepdims=True), t)
    expected = pdist(walk / np.sqrt(kernel.sum(axis=1) / kernel.sum()))
    assert_close(pdist(pymdr.DiffusionMap(14, t=t, alpha=alpha).fit_transform(X)), expected)


@pytest.mark.parametrize("reducer", [pymdr.KernelPCA(), pymdr.DiffusionMap(alpha=0.5, t=2), pymdr.Isomap()])
def test_placement_is_continuous_at_the_fitted_samples(reducer):
    assert_close(reducer.fit(wide()).transform(wide() + 1e-7), reducer.embedding_, 1e-5)


@pytest.mark.filterwarnings("ignore:Solution may be inaccurate")
@pytest.mark.parametrize("with_copy", [False, True])
@pytest.mark.parametrize("allow_shrink", [False, True])
def test_mvu_matches_cvxpy(allow_shrink, with_copy):
    X = wide(20) / 20
    X[7] = X[3 if with_copy else 7]
    solver = {"solver": "CLARABEL"} if with_copy else {"solver": "SCS", "eps": 1e-7}  # a copy stalls SCS
    i, j = np.nonzero(np.triu(edges(X, 4)))
    K = cvxpy.Variable((20, 20), PSD=True)
    lengths, wanted = K[i, i] + K[j, j] - 2 * K[i, j], ((X[i] - X[j]) ** 2).sum(axis=1)
    constraints = [cvxpy.sum(K) == 0, lengths <= wanted if allow_shrink else lengths == wanted]
    optimum = cvxpy.Problem(cvxpy.Maximize(cvxpy.trace(K)), constraints).solve(**solver)
    ours = pymdr.MVU(n_neighbors=4, allow_shrink=allow_shrink).fit(X)
    assert ours.trace_ == pytest.approx(optimum, rel=1e-4)
    assert_same_up_to_sign(
        ours.embedding_[:, :1], np.linalg.eigh(K.value)[1][:, -1:] * ours.eigenvalues_[0] ** 0.5, 1e-2
    )


@pytest.mark.parametrize("reducer", [pymdr.MVU(2, 8, allow_shrink=True), pymdr.Isomap(2, 8)])
def test_the_swiss_roll_is_unrolled(reducer):
    roll = pymdr.datasets.swiss_roll(400, height=12)
    Y = reducer.fit_transform(roll.X)
    assert abs(spearmanr(Y[:, 0], roll.obs["angle"]).statistic) > 0.995
    assert np.ptp(Y[:, 0]) > 80  # the spiral is 89 long, and 25 across


def test_ties_go_to_the_lower_index_despite_rounding():
    assert smallest(np.array([[4, 2 + 4e-16, 1, 2, 2 - 4e-16]]), 3).tolist() == [[1, 2, 3]]


@pytest.mark.parametrize("metric", ["correlation", "cosine"])
def test_other_metrics_are_euclidean_after_normalising(metric):
    X = wide() + 3
    unit = X - X.mean(axis=1, keepdims=True) * (metric == "correlation")
    unit /= np.linalg.norm(unit, axis=1, keepdims=True)
    ours, plain = pymdr.LLE(metric=metric).fit(X[:25]), pymdr.LLE().fit(unit[:25])
    assert_close(ours.transform(X), plain.transform(unit))
    X[4] = 0
    with pytest.raises(ValueError, match="Sample number 5 has the same value"):
        ours.fit(X)


@pytest.mark.parametrize("method", METHODS)
def test_the_coordinate_of_largest_size_is_positive(method):
    Y = embedded(method, wide(), n_components=3)
    assert (Y.max(axis=0) > -Y.min(axis=0)).all()


def test_modified_isomap_places_new_samples_through_near_and_far_neighbours():
    X, new = np.split(wide(45), [40])
    fitted = pymdr.ModifiedIsomap(2, 6).fit(X)
    among, to_new = cdist(X, X), cdist(new, X)
    linked = np.isin(among.argsort().argsort(), [1, 2, 3, 37, 38, 39])
    paths = csgraph.shortest_path(among * linked, directed=False)
    first_steps = np.where(np.isin(to_new.argsort().argsort(), [0, 1, 2, 37, 38, 39]), to_new, np.inf)
    new_paths = (first_steps[:, :, None] + paths).min(axis=1)
    theirs = decomposition.KernelPCA(2, kernel="precomputed").fit(-0.5 * paths**2)
    assert_same_up_to_sign(fitted.transform(new), theirs.transform(-0.5 * new_paths**2))


def test_parts_are_joined_by_their_minimum_spanning_tree():
    rng, part = np.random.default_rng(0), np.repeat(np.arange(8), 5)
    X = 100 * rng.normal(size=(8, 2))[part] + 0.1 * rng.normal(size=(40, 2))
    graph = undirected_graph(Geometry(cdist(X, X, "sqeuclidean")), 4)
    gaps = cdist(X, X).reshape(8, 5, 8, 5).min(axis=(1, 3))
    assert np.sqrt(graph.sq_lengths[graph.is_bridge]).sum() == pytest.approx(csgraph.minimum_spanning_tree(gaps).sum())


@pytest.mark.filterwarnings("ignore::pymdr.errors.DisconnectedGraphWarning")
def test_a_long_bridge_keeps_its_least_laplacian_weight():
    X = wide(40) + np.repeat([0, 1000], 20)[:, None]
    fitted = pymdr.LaplacianEigenmaps(2, 5).fit(X)
    weights = edges(X, 5) * np.exp(-0.5 * (cdist(X, X) / fitted.sigma_) ** 2)
    # Two groups that hang by one weak edge w have λ = w·(1/volume + 1/volume), to first order.
    assert fitted.eigenvalues_[0] == pytest.approx(1e-4 * (1 / weights[:20].sum() + 1 / weights[20:].sum()), rel=1e-2)
