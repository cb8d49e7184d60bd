"""t-SNE, UMAP and the local diffusion map: against their definitions, their peers and a planted structure."""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import openTSNE
import pytest
import scanpy
from anndata import AnnData
from helpers import DEFAULT_METHODS, assert_close, assert_same_up_to_sign, classes, embedded, shared, wide
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, sparse, stats
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn import manifold
from sklearn.manifold._t_sne import _joint_probabilities, _kl_divergence

import pymdr
from pymdr.core.perplexity import Affinities
from pymdr.core.reconstruction import weighted_mode
from pymdr.metrics import rnx_auc
from pymdr.reducers.tsne import many_samples
from pymdr.reducers.tsne.all_pairs import Divergence, perplexities
from pymdr.reducers.tsne.repulsion import Repulsion


def affinities(X, *scales):
    found = Affinities(cdist(X, X, "sqeuclidean") + np.diag(np.full(len(X), np.inf)))
    for perplexity in scales:
        found.add_scale(perplexity)
    return found.mean


def test_the_scales_double_up_to_half_the_samples():
    assert [perplexities(n) for n in (4, 7, 8, 63, 64)] == [[2], [2], [4, 2], [16, 8, 4, 2], [32, 16, 8, 4, 2]]


@given(seed=st.integers(0, 999), perplexity=st.sampled_from([2, 8, 16]), outlier=st.sampled_from([1, 1e4]))
def test_every_neighbourhood_has_its_perplexity(seed, perplexity, outlier):
    X = wide(seed=seed)
    X[0] *= outlier
    np.testing.assert_allclose(np.exp(stats.entropy(affinities(X, perplexity), axis=1)), perplexity, rtol=1e-3)


def test_the_usual_settings_give_scikit_learns_affinities_and_gradient():
    X, Y = wide(), np.random.default_rng(0).normal(size=(30, 2))
    ours, theirs = affinities(X, 8), _joint_probabilities(cdist(X, X, "sqeuclidean"), 8, 0)
    assert_close(squareform(ours + ours.T) / 60, theirs, 1e-3)
    gradient = Divergence(ours, light_tails=False, own_share=0).value_and_gradient(Y.T)[1]
    assert_close(gradient.T.ravel() / 30, _kl_divergence(Y.ravel(), theirs, 1, 30, 2)[1], 1e-3)


@pytest.mark.parametrize(("light_tails", "own_share", "n_axes"), [(True, 0.95, 2), (False, 0.5, 3), (True, 0.95, 1)])
def test_the_gradient_is_the_slope_of_the_divergence(light_tails, own_share, n_axes):
    divergence = Divergence(affinities(wide(), 8, 4, 2), light_tails, own_share)
    Y = np.random.default_rng(0).normal(size=(n_axes, 30))
    slopes = optimize.approx_fprime(Y.ravel(), lambda y: divergence.value_and_gradient(y.reshape(Y.shape))[0])
    assert_close(divergence.value_and_gradient(Y)[1].ravel(), slopes, 1e-4)


def test_tsne_keeps_more_neighbours_than_its_peers():
    X = pymdr.read(shared("data/sets/alizadeh.h5ad")).X
    peers = [manifold.TSNE(perplexity=10, random_state=0), pymdr.UMAP(), pymdr.PCA()]
    assert rnx_auc(X, pymdr.TSNE().fit_transform(X)) > 0.03 + max(rnx_auc(X, peer.fit_transform(X)) for peer in peers)


def test_tsne_is_the_same_to_the_last_bit_in_any_order_and_unit():
    X, order = wide(150), np.random.default_rng(0).permutation(150)
    assert (embedded("tsne", np.asfortranarray(X[order] / 7)) == embedded("tsne", X)[order]).all()


def test_tsne_of_many_samples_keeps_neighbours_and_the_large_scale(monkeypatch):
    monkeypatch.setattr(many_samples, "_LANDMARKS", 100)
    X = classes([150] * 4, shift=1.5).X * 0.93 ** np.arange(40)
    X[5] = X[9]
    rough, peer = embedded("tsne", X, solver="approximate"), manifold.TSNE(random_state=0).fit_transform(X)
    assert rnx_auc(X, rough) > 0.9 * rnx_auc(X, peer) and (rough[5] == rough[9]).all()
    assert stats.spearmanr(pdist(rough), pdist(X))[0] > 0.5
    assert (embedded("tsne", X, solver="approximate") == rough).all()


@pytest.mark.parametrize(("n_axes", "tolerance"), [(1, 0.002), (2, 0.03), (3, 0.12)])
def test_the_repulsion_on_a_grid_is_that_of_all_pairs(n_axes, tolerance):
    rng, picture = np.random.default_rng(1), np.zeros((3, 1000), dtype=np.float32)
    picture[-n_axes:] = 3 * rng.normal(size=(n_axes, 1000)) + 12 * rng.normal(size=(n_axes, 5)).repeat(200, axis=1)
    weights = 1 / (1 + cdist(picture.T, picture.T, "sqeuclidean"))
    exact = (picture * np.square(weights).sum(axis=1) - picture @ np.square(weights)) / (weights.sum() - 1000)
    assert np.linalg.norm(Repulsion(n_axes).of(picture) - exact) < tolerance * np.linalg.norm(exact)


@pytest.mark.parametrize("n_axes", [1, 2, 3])
def test_the_descent_gets_as_far_as_opentsne_with_any_number_of_threads(n_axes, monkeypatch):
    X = classes([150] * 4, shift=1.5).X * 0.93 ** np.arange(40)
    P, start = openTSNE.affinity.PerplexityBasedNN(X, 15).P, pymdr.PCA(n_axes).fit_transform(X)
    monkeypatch.setattr(many_samples, "_EDGES_AT_ONCE", 5000)

    def with_threads(count):
        monkeypatch.setattr(many_samples, "own_threads", lambda: ThreadPoolExecutor(count))
        return many_samples.descend(start, sparse.csr_array(P), [1.0] * 150)

    def divergence(Y):
        weights = 1 / (1 + cdist(Y, Y, "sqeuclidean")) - np.eye(len(Y))
        return stats.entropy(P.toarray().ravel(), weights.ravel())

    peer = openTSNE.TSNEEmbedding(
        start.copy(), openTSNE.affinity.PrecomputedAffinities(P), negative_gradient_method="bh", dof=1
    )
    ours = with_threads(1)
    assert divergence(ours) < 1.05 * divergence(np.asarray(peer.optimize(150, momentum=0.8)))
    assert (with_threads(3) == ours).all()


def test_a_new_sample_with_neighbours_in_two_clusters_lands_in_one():
    positions = np.array([[[0.0, 0], [1, 0], [0, 1], [100, 0], [101, 0]]])
    assert np.linalg.norm(weighted_mode(np.array([[0.3, 0.2, 0.1, 0.2, 0.2]]), positions)) < 1


@pytest.mark.parametrize("method", ["tsne", "umap"])
def test_a_picture_has_at_most_three_axes(method):
    with pytest.raises(ValueError, match="n_components must be a whole number from 1 to 3; got 4"):
        embedded(method, wide(), n_components=4)


def test_embed_draws_tsne_unless_it_cannot():
    def made(adata, **options):
        pymdr.tl.embed(adata, **options)
        return [method for method in DEFAULT_METHODS if "pymdr_version" in adata.uns.get(method, {})]

    adata, classical = AnnData(wide()), [method for method in DEFAULT_METHODS if method != "tsne"]
    assert made(adata.copy(), n_components=4) == classical
    assert made(adata) == made(adata) == DEFAULT_METHODS
    scanpys = AnnData(wide(), obsm={"X_tsne": np.ones((30, 2)), "X_umap": np.ones((30, 2))})
    assert made(scanpys) == classical and (scanpys.obsm["X_tsne"] == 1).all()
    with pytest.raises(ValueError, match="another tool's result"):
        pymdr.tl.tsne(scanpys)


@pytest.mark.filterwarnings("ignore::FutureWarning")  # umap-learn announces new defaults to callers of its class
def test_umap_is_as_faithful_as_umap_learns_own_and_follows_its_seed():
    umap = pytest.importorskip("umap")
    adata = classes((50, 50, 50))
    ours = embedded("umap", adata, rng=1)
    theirs = umap.UMAP(random_state=1, n_jobs=1).fit_transform(adata.X)
    assert rnx_auc(adata.X, ours) == pytest.approx(rnx_auc(adata.X, theirs), abs=0.03)
    assert adata.uns["umap"]["rng"] == 1 and not np.allclose(embedded("umap", adata.X, rng=2), ours)


def test_without_umap_learn_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "umap.umap_", None)
    with pytest.raises(ImportError, match="pip install umap-learn"):
        embedded("umap", wide())


def test_the_local_diffusion_map_is_scanpys():
    adata = AnnData(wide(200, 20))
    scanpy.pp.neighbors(adata, 15, method="gauss")
    scanpy.tl.diffmap(adata, 4)
    ours = embedded("local_diffusion_map", adata, n_components=3)
    assert_close(adata.uns["local_diffusion_map"]["eigenvalues"], adata.uns["diffmap_evals"][1:], 1e-5)
    # scanpy keeps the eigenvectors of the symmetric matrix. Divided by the first, they are the walk's.
    assert_same_up_to_sign(ours, adata.obsm["X_diffmap"][:, 1:] / adata.obsm["X_diffmap"][:, :1], 1e-3)


def test_n_pcs_takes_the_first_principal_components():
    adata = AnnData(wide())
    pymdr.tl.pca(adata, 10)
    assert_close(embedded("tsne", adata, n_pcs=4), embedded("tsne", adata.obsm["X_pca"][:, :4].copy()))
    assert_close(embedded("lle", adata, use_rep="pca"), embedded("lle", adata.obsm["X_pca"]))
    scanpy.pp.neighbors(adata, 12, n_pcs=5, use_rep="X_pca", method="gauss")
    with pytest.raises(ValueError, match="n_pcs is 4, but the stored neighbours were found in 5 columns"):
        pymdr.tl.lle(adata, n_pcs=4, neighbors_key="neighbors")


def test_scanpys_arguments_are_taken_and_its_other_keywords_name_ours():
    adata = pymdr.tl.pca(classes(), 3, copy=True)
    options = {"basis": "X_pca", "size": 50, "frameon": False, "show": False, "components": "1,3"}
    ax = pymdr.pl.embedding(adata, color="class", palette={"a": "red"}, legend_loc="on data", **options)
    assert [text.get_text() for text in ax.texts] == ["a", "b"] and ax.get_legend() is None and not ax.axison
    assert ax.collections[0].get_facecolor()[0, :3].tolist() == [1, 0, 0] and ax.collections[0].get_sizes() == [50]
    ax = pymdr.pl.embedding(adata, color="g0", vmin=-5, vmax="p50", **options)
    assert ax.collections[0].get_clim() == pytest.approx((-5, np.median(adata.X[:, 0])))
    for function, keyword, ours in (
        (pymdr.tl.pca, "n_comps", "n_components"),
        (pymdr.tl.explore, "random_state", "rng"),
    ):
        with pytest.raises(TypeError, match=f"pymdr calls it '{ours}'"):
            function(adata, **{keyword: 2})
