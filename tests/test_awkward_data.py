"""Awkward matrices, for every method."""

import subprocess
import sys
import tracemalloc

import anndata
import numpy as np
import pytest
from anndata import AnnData
from helpers import DEFAULT_METHODS, GRAPH_METHODS, METHODS, assert_close, classes, embedded, estimator, wide
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

import pymdr
from pymdr.core.geometry import Geometry
from pymdr.core.samples import Samples
from pymdr.errors import DegenerateError, DisconnectedGraphWarning, TooLargeError

every_method = pytest.mark.parametrize("method", METHODS)
quiet = pytest.mark.filterwarnings("ignore::pymdr.errors.DisconnectedGraphWarning")


@pytest.mark.parametrize("gap", [10, 1000])
@every_method
def test_far_apart_groups_stay_apart(method, gap):
    group = np.repeat([0, 1], 20)
    adata = AnnData(np.random.default_rng(0).normal(size=(40, 50)) + gap * group[:, None])
    params = {"n_neighbors": 5} if method in GRAPH_METHODS else {}
    if method in GRAPH_METHODS and method != "isomap_mod":  # its farthest neighbours connect the groups
        with pytest.warns(DisconnectedGraphWarning, match="sizes 20, 20"):
            Y = embedded(method, adata, **params)
        assert adata.uns[method]["component_sizes"].tolist() == [20, 20]
    else:
        Y = embedded(method, adata, **params)
    assert Y.shape == (40, 2)
    assert pymdr.metrics.davies_bouldin(Y[:, :1], group) < 0.3


def test_lle_joins_closed_groups_that_only_an_outsider_connects():
    X = np.random.default_rng(0).normal(size=(41, 50))
    X[:20] += 3
    X[20:40] -= 3
    X[40] = 0
    assert pymdr.Isomap(2, 5).fit(X).component_sizes_.tolist() == [41]
    with pytest.warns(DisconnectedGraphWarning):
        assert pymdr.LLE(2, 5).fit(X).eigenvalues_[0] > 1e-12


@quiet
@pytest.mark.parametrize("copies", [[3, 17], list(range(5, 25, 2))])
@every_method
def test_copies_land_together(method, copies):
    X = wide()
    X[copies] = X[copies[0]]
    for params in [{}, *[{"n_neighbors": 5}] * (method in GRAPH_METHODS)]:
        Y = embedded(method, X, **params)
        assert np.ptp(Y[copies], axis=0).max() < 1e-9 * np.ptp(Y)
        assert len(np.unique((Y / np.ptp(Y)).round(7), axis=0)) == 31 - len(copies)


@every_method
def test_a_distant_outlier_leaves_the_others_their_picture(method):
    X = wide()
    X[3] *= 1000
    fitted, others = estimator(method).fit(X), np.delete(X, 3, axis=0)
    assert np.isfinite(fitted.embedding_).all() and np.isfinite(fitted.transform(-X[3:4])).all()
    Y = np.delete(fitted.embedding_, 3, axis=0)
    # A method that keeps distances must draw the outlier 1,000 times further out; the others have no such excuse.
    keeps_distances = method in ("pca", "isomap", "isomap_mod", "mvu")
    assert (np.ptp(Y, axis=0) > (1e-4 if keeps_distances else 0.1) * np.ptp(fitted.embedding_, axis=0)).all()
    if method != "isomap_mod":  # the outlier is everyone's farthest neighbour
        assert np.corrcoef(pdist(Y / Y.std(axis=0)), pdist(others))[0, 1] > 0.5


@pytest.mark.parametrize(("factor", "offset"), [(1, 1e6), (1e-6, 0), (1e6, 0)])
@every_method
def test_offset_and_unit_do_not_matter(method, factor, offset):
    scale = factor if method in ("pca", "isomap", "isomap_mod", "mvu") else 1
    assert_close(embedded(method, wide() * factor + offset), embedded(method, wide()) * scale, 1e-7)


@quiet
@pytest.mark.parametrize("shape", [(30, 60), (40, 20)])
@every_method
def test_storage_does_not_matter(method, shape, tmp_path):
    counts = np.random.default_rng(0).poisson(0.7, shape)  # many distances tie
    X = counts.astype(float)
    expected, frozen = embedded(method, X), X.copy()
    frozen.flags.writeable = False
    forms = [counts, counts.astype("uint8"), X.astype("float32"), np.asfortranarray(X), frozen]
    forms += [sparse.csr_matrix(X), sparse.csc_array(counts), np.repeat(X, 2, axis=1)[:, ::2]]
    for form in forms:
        assert_close(embedded(method, form), expected, 1e-7)
        assert (sparse.csr_array(form).toarray() == counts).all()
    assert_close(embedded(method, AnnData(np.vstack([X, X + 1]))[: len(X)]), expected, 1e-7)
    for number, form in enumerate([X, sparse.csr_matrix(X), sparse.csc_matrix(X)]):
        AnnData(form).write_h5ad(path := tmp_path / f"{number}.h5ad")
        assert_close(embedded(method, anndata.read_h5ad(path, backed="r")), expected, 1e-7)


def test_sparse_input_is_never_dense_as_a_whole():
    X = sparse.random_array((100, 200_000), density=0.01, format="csr", random_state=0)
    adata = AnnData(X)
    tracemalloc.start()
    pymdr.tl.pca(adata)
    pymdr.tl.isomap(adata)
    peak = tracemalloc.get_traced_memory()[1]
    pymdr.tl.embed(adata, "pca")  # it stores 50 axes for scanpy, whose loadings alone are half as large as X
    peak_with_loadings = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.35 * 8 * np.prod(X.shape) and peak_with_loadings < 0.85 * 8 * np.prod(X.shape)


@quiet
@every_method
@given(seed=st.integers(0, 10**6))
def test_the_order_of_rows_does_not_matter(method, seed):
    X, order = wide(18, seed=seed), np.random.default_rng(seed).permutation(18)
    assert_close(embedded(method, X[order]), embedded(method, X)[order], 1e-6)


def test_a_fresh_process_gives_the_same_numbers(tmp_path):
    code = "import pymdr, sys; a = pymdr.datasets.golub(); pymdr.tl.embed(a); pymdr.write(a, sys.argv[1])"
    subprocess.run([sys.executable, "-c", code, tmp_path / "other.h5ad"], check=True)
    here, there = pymdr.tl.embed(pymdr.datasets.golub(), copy=True), pymdr.read(tmp_path / "other.h5ad")
    for method in DEFAULT_METHODS:
        assert_close(here.obsm[f"X_{method}"], there.obsm[f"X_{method}"], 1e-10)


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
@pytest.mark.parametrize("p", [10, 40])
@every_method
def test_missing_values_are_named(method, p, form):
    adata = classes(p=p)
    adata.X[9, 2], adata.X[4, 7] = np.nan, np.inf
    adata.X = form(adata.X)
    with pytest.raises(ValueError, match=r"2 missing .* sample 's4', gene 'g7'.*pp.impute"):
        embedded(method, adata)
    assert not adata.obsm and not adata.uns


@every_method
def test_constant_genes_are_harmless(method):
    plain, padded = AnnData(wide()), AnnData(np.hstack([wide(), np.full((30, 5), 0.1)]))
    assert_close(embedded(method, padded), embedded(method, plain), 1e-7)
    pymdr.pp.standardize(plain), pymdr.pp.standardize(padded)
    assert_close(embedded(method, padded), embedded(method, plain), 1e-7)


@pytest.mark.parametrize("p", [4, 60])
@every_method
def test_identical_samples_are_an_error(method, p):
    with pytest.raises(DegenerateError, match="identical"):
        embedded(method, np.tile(wide(p=p)[0], (12, 1)))


@quiet
@every_method
def test_more_components_than_distinct_samples_is_an_error(method):
    with pytest.raises(DegenerateError, match="exceeds the rank"):
        embedded(method, np.tile(wide(3), (7, 1)), n_components=3)


@pytest.mark.parametrize("method", ["pca", "mvu"])
@pytest.mark.parametrize("p", [5, 60])
def test_more_components_than_the_rank_is_an_error(method, p):
    rng = np.random.default_rng(0)
    with pytest.raises(DegenerateError, match="only 2 axes"):
        embedded(method, rng.normal(size=(30, 2)) @ rng.normal(size=(2, p)) + 100, n_components=3)


@pytest.mark.parametrize("method", ["kernel_pca", "diffusion_map", "laplacian_eigenmaps"])
def test_a_kernel_that_says_nothing_is_an_error(method):
    with pytest.raises(DegenerateError, match="identity"):
        embedded(method, wide(), sigma=0.1)
    if method != "laplacian_eigenmaps":  # equal weights on its graph are still informative
        with pytest.raises(DegenerateError, match="all ones"):
            embedded(method, wide(), sigma=1e12)


@pytest.mark.parametrize("k", [30, 0, 2.5, "5", True])
@pytest.mark.parametrize("method", GRAPH_METHODS)
def test_a_bad_k_is_named_with_its_range(method, k):
    with pytest.raises(ValueError, match=rf"n_neighbors .* from [12] to 29 .* got {k!r}"):
        embedded(method, wide(), n_neighbors=k)


@every_method
def test_too_little_data_is_an_error(method):
    for n in (0, 2):
        with pytest.raises(ValueError, match=f"{n} samples; at least 3"):
            embedded(method, wide()[:n])
    with pytest.raises(ValueError, match=r"no X\. Choose layer='counts'"):
        embedded(method, AnnData(shape=(30, 60), layers={"counts": wide()}))


@every_method
def test_one_component_is_a_column(method):
    assert embedded(method, wide(), n_components=1).shape == (30, 1)
    assert embedded(method, wide(5)).shape == (5, 2)


def test_a_problem_too_big_is_refused_at_once():
    with pytest.raises(TooLargeError, match=r"needs about [\d,.]+ GB .* solver \"approximate\""):
        pymdr.Isomap(solver="exact").fit(np.random.default_rng(0).normal(size=(1_000_000, 3)))


@given(offset=st.sampled_from([0, 1e3, 1e8]), apart=st.sampled_from([0, 1e7]), seed=st.integers(0, 99))
def test_distances_do_not_cancel(offset, apart, seed):
    X = wide(12, seed=seed) + offset
    X[:6] += apart
    np.testing.assert_allclose(Geometry(Samples(X)).sq_distances, squareform(pdist(X, "sqeuclidean")), rtol=1e-9)
