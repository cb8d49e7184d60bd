"""Each method gives a right picture with no argument, and its record reproduces that picture."""

import numpy as np
import pytest
from anndata import AnnData
from helpers import assert_close, assert_same_up_to_sign, embedded, estimator, shared, wide
from scipy.sparse.linalg import aslinearoperator
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr
from sklearn.manifold import LocallyLinearEmbedding

import pymdr
from pymdr.cli import main
from pymdr.core.eigen import top_eigenpairs
from pymdr.core.geometry import Geometry
from pymdr.core.graph import shortcuts, undirected_graph
from pymdr.core.landmarks import Ball
from pymdr.errors import DegenerateError, PymdrWarning
from pymdr.reducers import get_method


def roll(n, n_noisy=0, noise=0.0, **options):
    adata = pymdr.datasets.swiss_roll(n, **options)
    extra = noise * np.random.default_rng(1).normal(size=(n, n_noisy))
    return np.hstack([adata.X, extra]), adata.obs["angle"].to_numpy()


def distances_of(X):
    return Geometry(squareform(pdist(X, "sqeuclidean")))


def follows(axis, angle):
    return abs(spearmanr(axis, angle).statistic)


def share_of_the_farthest(Y, count):
    squares = np.sort((Y - Y.mean(axis=0)) ** 2, axis=0)
    return (squares[-count:].sum(axis=0) / squares.sum(axis=0)).max()


@pytest.mark.parametrize(("n_noisy", "noise"), [(8, 0.05), (8, 0.3), (100, 0.003)])
def test_lle_on_a_noisy_roll_matches_scikit_learn_from_values_and_from_distances(n_noisy, noise):
    X, new = np.split(roll(620, n_noisy, noise, height=12)[0], [600])
    theirs = LocallyLinearEmbedding(n_neighbors=10, eigen_solver="dense").fit(X)
    for solver in ("approximate", "exact"):
        ours = pymdr.LLE(solver=solver).fit(X)
        assert_same_up_to_sign(ours.embedding_, theirs.embedding_ * np.sqrt(600), 1e-4)
        assert_same_up_to_sign(ours.transform(new), theirs.transform(new) * np.sqrt(600), 1e-4)
    assert_close(get_method("lle").fit(distances_of(X), {}).embedding, ours.embedding_, 1e-4)


def test_lle_unrolls_a_roll_with_columns_of_slight_noise():
    X, angle = roll(1500, 8, 0.01)
    assert follows(pymdr.LLE().fit_transform(X)[:, 0], angle) > 0.99


def test_shortcuts_are_exactly_the_edges_between_turns():
    n_found = 0
    for seed in range(6):
        X, angle = roll(800, rng=seed)
        graph = undirected_graph(geometry := distances_of(X), 10)
        between_turns = np.abs(angle[graph.heads] - angle[graph.tails]) > np.pi
        assert (shortcuts(geometry, 10) == between_turns).all()
        n_found += between_turns.sum()
    assert n_found > 20


@pytest.mark.parametrize(("solver", "n", "height"), [("exact", 300, 12), ("approximate", 800, 30)])
def test_mvu_unrolls_a_roll_and_records_how(solver, n, height):
    X, angle = roll(n, height=height)
    adata = AnnData(X)
    Y = embedded("mvu", adata, solver=solver)
    assert follows(Y[:, 0], angle) > 0.99 and np.ptp(Y[:, 0]) > 75  # the spiral is 89 long
    assert adata.uns["mvu"]["params"]["allow_shrink"] and adata.uns["mvu"]["params"]["cut_shortcuts"]


def test_mvu_keeps_exact_lengths_on_wide_data_and_never_changes_a_given_value():
    with_copies = wide()
    with_copies[:10] = with_copies[0]
    for X in (wide(), with_copies):
        fitted = pymdr.MVU(n_neighbors=12).fit(X)
        assert (fitted.allow_shrink_, fitted.cut_shortcuts_) == (False, False)
    assert pymdr.MVU(solver="approximate").fit(wide()).allow_shrink_
    with pytest.raises(ValueError, match=r"cannot keep exact edge lengths.*allow_shrink"):
        pymdr.MVU(allow_shrink=False, solver="approximate").fit(wide())


@pytest.mark.filterwarnings("ignore::pymdr.errors.PymdrWarning")
def test_mvu_does_not_pull_separate_groups_into_a_line():
    X = np.random.default_rng(0).normal(size=(30, 3)) + np.repeat([0, 10], 15)[:, None]
    fitted = pymdr.MVU().fit(X)
    assert not fitted.allow_shrink_ and fitted.embedding_[:, 1].std() > 0.5


@pytest.mark.parametrize(("flags", "expected"), [([], True), (["--no-allow-shrink"], False)])
def test_the_shell_can_forbid_shrinking(flags, expected, tmp_path):
    AnnData(roll(40, 20, 0.03)[0]).write_h5ad(source := tmp_path / "roll.h5ad")
    assert main(["embed", str(source), "-m", "mvu", *flags, "-o", str(tmp_path / "out.h5ad")]) == 0
    assert pymdr.read(tmp_path / "out.h5ad").uns["mvu"]["params"]["allow_shrink"] == expected


@pytest.mark.parametrize(("solver", "n"), [("exact", 1000), ("approximate", 3000)])
@pytest.mark.parametrize("method", ["laplacian_eigenmaps", "diffusion_map"])
def test_heavy_tails_take_no_axis(method, solver, n):
    X = np.random.default_rng(2).standard_t(3, (n, 20))
    X[:2] = 40 + X[:2] / 10  # a far pair, each the other's neighbour
    fitted = estimator(method, solver=solver).fit(X)
    assert share_of_the_farthest(fitted.embedding_, 5) < 0.3
    used = {p.name: getattr(fitted, f"{p.name}_") for p in get_method(method).parameters}
    assert_close(estimator(method, solver=solver, **used).fit_transform(X), fitted.embedding_)
    with pytest.warns(PymdrWarning, match="axis 1 shows little but.*Leave out sigma"):
        assert share_of_the_farthest(estimator(method, solver="exact", sigma=9.0).fit_transform(X[:600]), 5) > 0.9


def test_a_rare_cell_type_takes_no_axis_and_no_sigma_stalls():
    X = pymdr.read(shared("data/files/kang_pbmc.h5ad")).obsm["X_pca"]
    assert share_of_the_farthest(pymdr.LaplacianEigenmaps().fit_transform(X), 20) < 0.2
    assert pymdr.LaplacianEigenmaps(n_neighbors=30).fit(X).n_neighbors_ == 30
    with pytest.warns(PymdrWarning, match="shows little but"):
        assert pymdr.DiffusionMap(sigma=5.64).fit(X).eigenvalues_ == pytest.approx(1, abs=1e-6)


def test_lanczos_gives_up_on_eigenvalues_that_nearly_coincide():
    values = 1 - np.logspace(-13, 0, 600)
    with pytest.raises(DegenerateError, match="cannot be told apart"):
        top_eigenpairs(aslinearoperator(np.diag(values)), 2)


def test_ordinary_data_keep_the_plain_defaults():
    X = pymdr.datasets.golub().X
    diffusion, laplacian = pymdr.DiffusionMap(10).fit(X), pymdr.LaplacianEigenmaps(10).fit(X)
    assert not diffusion.clip_outliers_ and diffusion.sigma_ == pytest.approx(np.median(pdist(X)))
    assert laplacian.n_neighbors_ == 10 and laplacian.sigma_ < diffusion.sigma_


def test_clipping_is_the_plain_map_of_the_moved_samples():
    X = wide(35)
    X[[3, 33]] *= 50
    X, new = np.split(X, [30])
    centre, radius = Ball.around(distances_of(X)).weights @ X, 1.5 * np.median(pdist(X))
    directions = (X - centre) / np.linalg.norm(X - centre, axis=1, keepdims=True)
    assert np.linalg.norm(directions.mean(axis=0)) < 1e-4  # which defines the geometric median

    def moved(Z):
        return centre + (Z - centre) * np.minimum(1, radius / np.linalg.norm(Z - centre, axis=1, keepdims=True))

    ours = pymdr.DiffusionMap().fit(X)
    plain = pymdr.DiffusionMap(sigma=ours.sigma_).fit(moved(X))
    assert (ours.clip_outliers_, plain.clip_outliers_) == (True, False)
    assert_close(ours.embedding_, plain.embedding_, 1e-6)
    assert_close(ours.transform(new), plain.transform(moved(new)), 1e-6)


def test_a_given_k_keeps_mvus_whole_graph():
    angle = np.linspace(0.3, 2 * np.pi - 0.3, 60)  # an open ring, whose ends are among each other's neighbours
    X = np.column_stack([np.cos(angle), np.sin(angle), np.random.default_rng(0).normal(0, 0.01, 60)])
    opened, closed = pymdr.MVU(1).fit(X), pymdr.MVU(1, n_neighbors=10).fit(X)
    assert (opened.cut_shortcuts_, closed.cut_shortcuts_) == (True, False)
    assert np.ptp(opened.embedding_) > 1.5 * np.ptp(closed.embedding_)


def test_isomap_unrolls_a_sparse_swiss_roll_unless_k_is_given():
    roll, new = pymdr.datasets.swiss_roll(800), pymdr.datasets.swiss_roll(400, rng=1)

    def follows_the_roll(Y, samples):
        return abs(np.corrcoef(Y[:, 0], samples.obs["angle"] ** 2)[0, 1])

    default, given = pymdr.Isomap().fit(roll.X), pymdr.Isomap(n_neighbors=10).fit(roll.X)
    assert default.cut_shortcuts_ and not given.cut_shortcuts_
    assert follows_the_roll(given.embedding_, roll) < 0.95 < 0.995 < follows_the_roll(default.embedding_, roll)
    assert follows_the_roll(default.transform(new.X), new) > 0.995
