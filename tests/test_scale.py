"""The approximate solvers against the exact ones, and data that stay on disk."""

import os
import subprocess
import sys

import dask.array
import h5py
import joblib
import numpy as np
import pandas as pd
import pytest
import scanpy
from anndata import AnnData
from helpers import GRAPH_METHODS, METHODS, assert_close, assert_same_up_to_sign, embedded, estimator, wide
from scipy import sparse
from scipy.sparse import csgraph
from scipy.spatial import procrustes
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_info, threadpool_limits

import pymdr
from pymdr._support.options import within_allocation
from pymdr._support.runner import Runner
from pymdr.annotation.axes import GeneAxes
from pymdr.annotation.symbols import GeneNames
from pymdr.core import cell_search, eigen, sparse_eigen, tall
from pymdr.core.cell_search import approximate_search
from pymdr.core.geometry import Geometry
from pymdr.core.graph import undirected_graph
from pymdr.core.moments import gene_moments, sq_distances_from_centre
from pymdr.core.samples import Samples
from pymdr.core.shortest_paths import paths_from
from pymdr.design.space import SampleSpace
from pymdr.errors import DegenerateError, DisconnectedGraphWarning, PymdrWarning


def sheet(n, seed=0):
    """A bent, noisy sheet in 20 dimensions, twice as long as it is wide."""
    rng = np.random.default_rng(seed)
    u, v = rng.random((2, n))
    return np.column_stack([4 * np.cos(3 * u), 4 * np.sin(3 * u), 7 * v, 0.05 * rng.normal(size=(n, 17))])


@pytest.mark.parametrize("method", METHODS)
def test_an_approximation_is_close_seeded_and_places_samples(method):
    X, new = np.split(sheet(n := 270 if method == "mvu" else 1520), [n - 20])
    exact, rough = (estimator(method, solver=solver).fit(X) for solver in ("exact", "approximate"))
    assert (exact.solver_, rough.solver_ != "exact") == ("exact", True)
    assert procrustes(exact.embedding_, rough.embedding_)[2] < 0.02
    assert procrustes(exact.transform(new), rough.transform(new))[2] < (0.3 if method == "isomap_mod" else 0.03)
    if method != "tsne":  # whose size means nothing
        assert rough.eigenvalues_[0] == pytest.approx(exact.eigenvalues_[0], rel=0.15)
    assert_close(rough.transform(X[:5]), rough.embedding_[:5])
    assert (estimator(method, solver="approximate").fit_transform(X) == rough.embedding_).all()


@pytest.mark.parametrize("copy_of", [5, 9])
@pytest.mark.parametrize("is_thin", [True, False])
@pytest.mark.parametrize("method", ["lle", "laplacian_eigenmaps"])
def test_the_sparse_eigensolvers_match_lapack(method, is_thin, copy_of, monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(700, 30)) + 0.9 * rng.normal(size=(4, 30))[np.arange(700) % 4]
    X[5] = X[copy_of]
    expected = embedded(method, X, n_components=3)
    monkeypatch.setattr(eigen, "_DENSE_UP_TO", 100)
    monkeypatch.setattr(sparse_eigen, "_THIN", np.inf if is_thin else 0)
    assert_same_up_to_sign(embedded(method, X, n_components=3), expected, 1e-6 if is_thin else 2e-2)


@pytest.mark.parametrize("method", ["lle", "laplacian_eigenmaps"])
def test_two_grids_find_the_eigenvectors_of_a_factorisation(method, monkeypatch):
    X = np.hstack([sheet(3000), np.random.default_rng(1).normal(0, 0.15, (3000, 40))])
    expected = embedded(method, X, n_components=3, n_neighbors=12, solver="approximate")
    monkeypatch.setattr(sparse_eigen, "_SLOW_TO_FACTORISE", 0)
    with monkeypatch.context() as patch:
        patch.delattr(sparse_eigen, "_by_factorisation")
        found = embedded(method, X, n_components=3, n_neighbors=12, solver="approximate")
    assert_same_up_to_sign(found, expected, 1e-3)
    monkeypatch.setattr("pymdr.core.sparse_eigen._MOST_STEPS", 1)
    assert (embedded(method, X, n_components=3, n_neighbors=12, solver="approximate") == expected).all()


@pytest.mark.parametrize("seed", range(6))
def test_paths_from_landmarks_are_those_of_dijkstra_to_the_last_bit(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(400, 1 + seed)) * rng.choice([1e-3, 1, 50], (400, 1))
    X[:20] = X[20:40]  # edges of length 0
    lengths, sources = undirected_graph(Geometry(Samples(X)), 3 + seed).lengths(), rng.choice(400, 9)
    assert (paths_from(sources, lengths) == csgraph.dijkstra(lengths, indices=sources)).all()


@pytest.mark.parametrize("kind", ["tight clusters far apart", "mostly copies", "tiny units"])
def test_the_search_by_cells_copes_with_awkward_data(kind):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(5000, 8))
    if kind == "tight clusters far apart":
        X += 1e4 * rng.normal(size=(5, 8))[np.arange(5000) % 5]
    elif kind == "mostly copies":
        X[:4500] = X[0]
    else:
        X *= 1e-30
    found = approximate_search(Samples(X), 10, np.random.default_rng(0))
    sq = cdist(X, X, "sqeuclidean")
    assert (np.diff(np.sort(found), axis=1) > 0).all()
    assert (np.take_along_axis(sq, found, 1) <= np.sort(sq)[:, 9:10]).mean() > 0.98
    with threadpool_limits(1):
        assert (approximate_search(Samples(X), 10, np.random.default_rng(0)) == found).all()


def test_a_search_that_cannot_afford_the_true_neighbours_finds_some_as_near(monkeypatch):
    X = np.random.default_rng(0).normal(size=(3000, 60))
    distances = cdist(X, X)
    reach = np.sort(distances)[:, 9:10]
    monkeypatch.setattr(cell_search, "_AFFORDABLE", 100)
    found = np.take_along_axis(distances, approximate_search(Samples(X), 10, np.random.default_rng(0)), 1)
    assert (found <= 1.01 * reach).mean() > 0.98 > (found <= reach).mean()


def test_the_space_of_many_cells_has_their_leading_components():
    rng = np.random.default_rng(0)
    rates = np.exp(rng.normal(-3, 1, 2100) + rng.normal(size=(6, 2100)) * np.linspace(0.5, 1, 6)[:, None])
    X = np.log1p(rng.poisson(rates[np.arange(2050) % 6]))
    space, exact = SampleSpace.of(Samples(sparse.csr_array(X))), pymdr.PCA(5).fit_transform(X)
    assert_same_up_to_sign(space.scores[:, :5], exact, 1e-3)
    assert np.square(space.scores).sum() + space.remainders.sum() == pytest.approx(len(X) * X.var(axis=0).sum())


def test_a_slurm_job_uses_only_its_own_cores(monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 64)
    assert Runner().n_cores == 64
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "3")
    assert [Runner(n_jobs).n_cores for n_jobs in (None, -2, 8)] == [3, 2, 8]
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "1")
    with threadpool_limits(2), within_allocation():
        assert {library["num_threads"] for library in threadpool_info()} == {1}


def test_an_iteration_that_falls_short_gives_the_true_eigenvectors_or_an_error(monkeypatch):
    X = np.random.default_rng(0).normal(size=(700, 10)) * 0.85 ** np.arange(10)
    expected = embedded("lle", X, n_neighbors=10)
    monkeypatch.setattr(eigen, "_DENSE_UP_TO", 100)
    monkeypatch.setattr(sparse_eigen, "_THIN", 0)
    monkeypatch.setattr(sparse_eigen, "_ALL_STEPS", 1)
    assert_same_up_to_sign(embedded("lle", X, n_neighbors=10), expected, 1e-5)
    monkeypatch.setattr(sparse_eigen, "_WIDEST", 0)
    with pytest.raises(DegenerateError, match="do not converge.*n_neighbors"):
        embedded("lle", X, n_neighbors=10)


def test_approximate_mvu_reaches_the_exact_optimum_on_clusters():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(240, 30)) + 0.7 * rng.normal(size=(5, 30))[np.arange(240) % 5]
    exact, rough = (estimator("mvu", allow_shrink=True, solver=solver).fit(X) for solver in ("exact", "approximate"))
    assert 0.97 * exact.trace_ < rough.trace_ <= exact.trace_ and rough.constraint_violation_ < 1e-9
    assert procrustes(exact.embedding_, rough.embedding_)[2] < 0.02


def test_a_far_pair_takes_an_axis_only_at_a_given_sigma():
    X = np.vstack([sheet(3000), np.full(20, 3.0), np.full(20, 3.01)])
    with pytest.warns(PymdrWarning, match="axis 1 shows little but 30 or fewer samples.*sigma"):
        Y = embedded("laplacian_eigenmaps", X, sigma=0.35)
    assert np.abs(Y[:-2, 0]).max() < 0.01 * np.abs(Y[-2:, 0]).min()
    assert abs(np.corrcoef(embedded("laplacian_eigenmaps", X)[:, 0], np.arctan2(X[:, 1], X[:, 0]))[0, 1]) > 0.8


def test_lanczos_matches_lapack(monkeypatch):
    expected = embedded("isomap", sheet(300))
    monkeypatch.setattr(eigen, "_DENSE_UP_TO", 100)
    assert_close(embedded("isomap", sheet(300)), expected)


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
@pytest.mark.parametrize("n_farthest", [0, 3])
def test_the_blocked_search_builds_the_exact_graph(form, n_farthest, monkeypatch):
    monkeypatch.setattr("pymdr.core.distances._HELD_VALUES", 300 * 25)
    X = wide(90, 300) + 30 * (np.arange(90) % 3)[:, None]
    X[7] = X[4]
    ours, expected = tall.TallGeometry(Samples(form(X)), 0), Geometry(Samples(X))
    assert (ours.distinct == expected.distinct).all()
    for part in ("heads", "tails", "sq_lengths"):
        assert_close(*(getattr(undirected_graph(geometry, 4, n_farthest), part) for geometry in (ours, expected)))


def test_the_approximate_search_finds_nearly_all_neighbours(monkeypatch):
    monkeypatch.setattr(tall, "_EXACT_SEARCH_UP_TO", 100)
    geometry = tall.TallGeometry(Samples(X := wide(3000, 20)), 0)
    order = cdist(X, X).argsort(axis=1)
    for found, true in ((geometry.nearest(10), order[:, 1:11]), (geometry.farthest(5), order[:, -5:])):
        assert geometry.search == "approximate" and (found[:, :, None] == true[:, None]).any(axis=2).mean() > 0.98


@pytest.mark.parametrize("method", METHODS)
def test_awkward_data_under_the_approximate_solver(method):
    X = wide(80) + 100 * (np.arange(80) >= 40)[:, None]
    X[3] = X[9]
    if method in GRAPH_METHODS and method != "isomap_mod":
        with pytest.warns(DisconnectedGraphWarning, match="40, 40"):
            Y = embedded(method, X, solver="approximate")
    else:
        Y = embedded(method, X, solver="approximate")
    assert pymdr.metrics.davies_bouldin(Y[:, :1], np.arange(80) >= 40) < 0.3 and np.abs(
        Y[3] - Y[9]
    ).max() < 0.01 * np.ptp(Y)
    with pytest.raises(DegenerateError, match="identical"):
        embedded(method, np.ones((50, 4)), solver="approximate")
    X[2, 1] = np.nan
    with pytest.raises(ValueError, match="sample '2', gene '1'"):
        embedded(method, X, solver="approximate")


def test_a_kernel_too_narrow_for_landmarks_warns():
    with pytest.warns(PymdrWarning, match="landmarks capture only"):
        embedded("diffusion_map", wide(1500), sigma=5, solver="approximate")


def test_auto_switches_records_the_solver_and_projects_after_saving(tmp_path):
    roll = pymdr.datasets.swiss_roll(6000)
    pymdr.tl.embed(roll, ["pca", "isomap"], rng=3)
    assert [roll.uns[method]["solver"] for method in ("pca", "isomap")] == ["exact", "landmark"]
    assert (roll.uns["isomap"]["rng"], roll.uns["isomap"]["neighbor_search"]) == (3, "exact")
    pymdr.write(roll, tmp_path / "roll.h5ad")
    new = pymdr.tl.project(
        pymdr.datasets.swiss_roll(50, rng=1), pymdr.read(tmp_path / "roll.h5ad"), "isomap", copy=True
    )
    assert abs(np.corrcoef(new.obsm["X_isomap"][:, 0], new.obs["angle"] ** 2)[0, 1]) > 0.999


def test_scanpys_neighbours_are_used_on_request():
    adata = AnnData(sheet(300))
    scanpy.pp.neighbors(adata, 12, method="gauss")
    Y = embedded("lle", adata, neighbors_key="neighbors")
    assert adata.uns["lle"]["neighbor_search"] == "stored"
    assert_close(Y, embedded("lle", sheet(300), n_neighbors=adata.uns["lle"]["params"]["n_neighbors"]), 1e-5)
    with pytest.raises(ValueError, match="only 1[12] neighbours"):
        pymdr.tl.lle(adata, n_neighbors=20, neighbors_key="neighbors")


@pytest.mark.parametrize("solver", ["exact", "approximate"])
def test_backed_and_dask_matrices_give_the_same_result(solver, tmp_path):
    X, mask = wide(40, 600), np.arange(600) % 5 > 0
    stored = [AnnData(dask.array.from_array(X, (15, 170)))]
    stored.append(AnnData(dask.array.from_array(X, (15, 600)).map_blocks(sparse.csr_matrix)))
    for number, form in enumerate([np.array, sparse.csr_matrix, sparse.csc_matrix]):
        AnnData(form(X)).write_h5ad(tmp_path / f"{number}.h5ad")
        stored.append(pymdr.read(tmp_path / f"{number}.h5ad", backed=True))
    for method, mask_var in (("pca", None), ("isomap", mask)):
        expected = embedded(method, X, solver=solver, mask_var=mask_var)
        for adata in stored:
            assert_close(embedded(method, adata, solver=solver, mask_var=mask_var), expected)
    for adata in stored[2:]:
        pymdr.write(adata, tmp_path / "copy.h5ad")
        assert (sparse.csr_array(pymdr.read(tmp_path / "copy.h5ad").X).toarray() == X).all()


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_a_file_larger_than_the_memory_cap_is_embedded(tmp_path):
    n, p, cap, block = 300, 500_000, 10**9, wide(300, 20_000)
    AnnData(shape=(n, p)).write_h5ad(path := tmp_path / "large.h5ad")
    with h5py.File(path, "r+") as file:
        file.pop("X", None)  # some releases of anndata store an empty one
        X = file.create_dataset("X", (n, p), "f8", chunks=block.shape)
        X.attrs.update({"encoding-type": "array", "encoding-version": "0.2.0"})
        for start in range(0, p, block.shape[1]):
            X[:, start : start + block.shape[1]] = block
    code = f"""if True:
        import resource, sys
        resource.setrlimit(resource.RLIMIT_DATA, ({cap}, {cap}))
        from pymdr.cli import main
        command = "embed large.h5ad -m pca isomap -o large.csv".split()
        sys.exit(main(command) != 1 or main([*command, "--backed"]))"""
    variables = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}  # each thread has buffers of its own
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert path.stat().st_size > cap and done.returncode == 0 and "--backed" in done.stderr, done.stderr
    path.unlink()
    Y = np.loadtxt(tmp_path / "large.csv", delimiter=",", skiprows=1)[:, 3:]
    assert_close(Y, embedded("isomap", block) * np.sqrt(p / block.shape[1]))


def test_the_landmark_diffusion_map_normalises_density_by_alpha():
    X = sheet(300)
    assert_close(*(embedded("diffusion_map", X, alpha=1, t=2, solver=s) for s in ("approximate", "exact")), 1e-3)


@pytest.mark.parametrize("layout", [sparse.csr_matrix, sparse.csc_array])
def test_passes_over_sparse_cells_give_what_dense_ones_give(layout, monkeypatch):
    monkeypatch.setattr("pymdr.core.samples.BLOCK_SIZE", 1000)
    rng = np.random.default_rng(0)
    X = rng.poisson(np.exp(rng.normal(-2, 1, (4, 150)))[np.arange(900) % 4]).astype(np.float32)
    stored, rows, genes = layout(X), rng.permutation(900)[:700], np.arange(3, 150)
    samples, dense = Samples(stored).part(rows, genes), X[rows][:, genes].astype(float)
    assert np.allclose(gene_moments(samples), [dense.mean(axis=0), dense.var(axis=0, ddof=1)])
    genes = GeneAxes(samples, GeneNames(pd.DataFrame(index=list(map(str, range(dense.shape[1]))))), dense[:, :2]).table(
        3
    )
    assert np.allclose(genes["correlation"], np.corrcoef(dense.T)[genes["axis"] - 1, genes["gene"].astype(int)])
    assert np.allclose(sq_distances_from_centre(samples), np.square(dense - dense.mean(axis=0)).sum(axis=1))
    assert_close(embedded("pca", stored, solver="approximate"), embedded("pca", X, solver="exact"), 1e-4)
    assert (stored.toarray() == X).all()
