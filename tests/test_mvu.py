"""MVU's low-rank solver, against the interior-point method and closed forms."""

import numpy as np
import pytest
from helpers import assert_close
from scipy import linalg
from scipy.sparse import csgraph
from scipy.spatial.distance import pdist, squareform
from sklearn import neighbors

import pymdr
from pymdr.core.geometry import Geometry
from pymdr.core.graph import undirected_graph
from pymdr.reducers import mvu
from pymdr.reducers.mvu import edge_loops, exact, interior_point, low_rank
from pymdr.reducers.mvu.low_rank import centre_of_optima
from pymdr.reducers.mvu.program import HighRankError, Program
from pymdr.reducers.parameters import SOLVERS


def wide(n, p=1000, seed=0):
    """Six factors of falling strength, and noise."""
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, 6)) / np.arange(1, 7) @ rng.normal(size=(6, p)) + rng.normal(size=(n, p))


def program(X, k, allow_shrink=False, weights=None):
    sq = squareform(pdist(X, "sqeuclidean"))
    graph = undirected_graph(Geometry(sq), k)
    weights = np.ones(len(X)) if weights is None else weights
    return Program(sq / np.median(graph.sq_lengths), graph.heads, graph.tails, weights, allow_shrink)


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """Problems this small would go to the interior-point method, which sets the budget."""
    monkeypatch.setattr(low_rank, "_STEPS_PER_EDGE", 30)


@pytest.fixture
def any_rank(monkeypatch):
    """Beside so few edges an ordinary rank is high, and the low-rank solver would hand over."""
    monkeypatch.setattr(low_rank, "_HIGH_RANK", np.inf)


def trace(problem, result):
    return problem.weights @ result.gram.diagonal()


def assert_solves(problem):
    ours, theirs = low_rank.unfold(problem), interior_point.unfold(problem)
    assert ours.error <= 1e-6 and trace(problem, ours) == pytest.approx(trace(problem, theirs), rel=2e-6)
    assert_close(ours.gram, theirs.gram, 2e-3)
    K, i, j = ours.gram, problem.heads, problem.tails
    excess = (K[i, i] + K[j, j] - 2 * K[i, j]) / problem.sq_lengths - 1
    assert excess.max() <= 1e-6 and (problem.allow_shrink or excess.min() >= -1e-6)


@pytest.mark.parametrize("allow_shrink", [False, True])
@pytest.mark.parametrize("seed", [0, 1, 3])
def test_both_solvers_find_one_optimum(seed, allow_shrink, any_rank):
    copies = np.random.default_rng(seed).integers(1, seed + 2, 90).astype(float)
    assert_solves(program(wide(90, seed=seed), 6 + seed, allow_shrink, copies))


def test_a_surface_is_solved_with_the_banded_hessian(monkeypatch):
    monkeypatch.setattr(edge_loops.AveragedHessian, "solve", None)
    assert_solves(program(pymdr.datasets.swiss_roll(200, height=5).X, 8, allow_shrink=True))


def test_a_ring_opens_into_a_regular_polygon():
    n = 150
    ring = np.arange(n)
    sq = squareform(pdist(np.random.default_rng(0).normal(size=(n, 400)), "sqeuclidean")) / 800
    heads, tails = np.sort([ring, np.roll(ring, 1)], axis=0)
    sq[heads, tails] = sq[tails, heads] = 1
    problem = Program(sq, heads, tails, np.ones(n), False)
    assert trace(problem, low_rank.unfold(problem)) == pytest.approx(n / (2 * np.sin(np.pi / n)) ** 2, rel=1e-6)


def test_the_rank_grows_as_far_as_needed(monkeypatch):
    monkeypatch.setattr(low_rank, "_first_rank", lambda program: 4)
    problem = program(wide(90), 9)
    assert np.linalg.matrix_rank(interior_point.unfold(problem).gram, 1e-2) > 10
    assert_solves(problem)


def test_the_certificate_bounds_an_unfinished_result(monkeypatch):
    monkeypatch.setattr(low_rank, "_STEPS_PER_EDGE", 0.3)
    problem = program(wide(90), 8)
    early, optimum = low_rank.unfold(problem), trace(problem, interior_point.unfold(problem))
    assert 1e-5 < early.duality_gap < 0.5 and optimum <= trace(problem, early) * (1 + early.duality_gap)


@pytest.mark.filterwarnings("ignore::pymdr.errors.DisconnectedGraphWarning")
@pytest.mark.parametrize("kind", ["copies", "far groups", "outlier"])
def test_awkward_data_give_the_interior_point_picture(kind, monkeypatch, any_rank):
    X = wide(60, 200)
    if kind == "copies":
        X[:6] = X[0]
    elif kind == "far groups":
        X[::2] += 1000
    else:
        X[3] *= 1000
    expected = pymdr.MVU(1, 6).fit(X)
    monkeypatch.setattr(exact, "_SMALL", 0)
    monkeypatch.setattr(interior_point, "unfold", None)
    fitted = pymdr.MVU(1, 6).fit(X)
    assert fitted.trace_ == pytest.approx(expected.trace_, rel=2e-6)
    assert_close(fitted.embedding_, expected.embedding_, 1e-3)


def separate_classes(n, n_classes):
    return wide(n) + 3 * np.random.default_rng(1).normal(size=(n_classes, 1000))[np.arange(n) % n_classes]


@pytest.mark.filterwarnings("ignore::pymdr.errors.DisconnectedGraphWarning")
def test_separate_classes_go_to_the_interior_point_method_within_a_few_rounds(monkeypatch):
    rounds, advance = [], low_rank._State.advance
    monkeypatch.setattr(low_rank._State, "advance", lambda state: rounds.append(advance(state)))
    fitted = pymdr.MVU(n_neighbors=10).fit(separate_classes(240, 8))
    assert 0 < len(rounds) <= 20
    assert max(fitted.duality_gap_, fitted.constraint_violation_) <= 1e-6


@pytest.mark.filterwarnings("ignore::pymdr.errors.DisconnectedGraphWarning")
def test_beyond_the_interior_point_method_auto_is_exact_only_where_that_is_quick(monkeypatch):
    monkeypatch.setattr(mvu, "_EXACT_EDGES", 1000)
    assert pymdr.MVU(n_neighbors=10).fit(wide(160)).solver_ == "exact"
    X = separate_classes(240, 8)
    automatic, exactly, roughly = (pymdr.MVU(n_neighbors=10, solver=solver).fit(X) for solver in SOLVERS)
    assert (automatic.solver_, exactly.solver_) == ("subspace", "exact")
    assert (automatic.embedding_ == roughly.embedding_).all()


def test_an_optimum_with_thousands_of_free_motions_is_not_centred():
    n, rank = 200, 60
    Y, heads = np.random.default_rng(0).normal(size=(n, rank)), np.arange(n - 1)
    sq_lengths = np.square(Y[heads] - Y[heads + 1]).sum(axis=1)
    with pytest.raises(HighRankError):
        centre_of_optima(Y, heads, heads + 1, sq_lengths, 1e-5)


def test_a_large_input_needs_no_interior_point_and_no_order_of_rows(monkeypatch):
    monkeypatch.setattr(interior_point, "unfold", None)
    X, order = wide(160), np.random.default_rng(0).permutation(160)
    Y = pymdr.MVU(n_neighbors=10).fit_transform(X)
    assert (pymdr.MVU(n_neighbors=10).fit_transform(X) == Y).all()
    assert_close(pymdr.MVU(n_neighbors=10).fit_transform(X[order] + 1e6), Y[order], 5e-5)  # a nearly flat optimum


def test_the_sparse_preconditioner_solves_as_scipy_does():
    rng = np.random.default_rng(0)
    weights = neighbors.kneighbors_graph(rng.random((400, 2)), 8, mode="distance").toarray()
    laplacian, forces = csgraph.laplacian(weights + weights.T), rng.normal(size=(400, 19))
    forces -= forces.mean(axis=0)
    found = edge_loops._by_sparse_factors(laplacian)(forces.astype(np.float32))
    expected = linalg.lstsq(laplacian, forces, cond=1e-10)[0]
    np.testing.assert_allclose(found - found.mean(axis=0), expected, atol=1e-4 * np.abs(expected).max())
