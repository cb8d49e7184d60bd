"""Distances in place of genes."""

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from helpers import METHODS, assert_close, assert_same_up_to_sign, classes, embedded, estimator, wide
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import pymdr
from pymdr.cli import main
from pymdr.core.geometry import Geometry, Query
from pymdr.core.samples import Samples

X, NEW = np.split(wide(35), [30])
D = cdist(X, X)
GIVEN = {"metric": "precomputed"}


@pytest.mark.parametrize("method", METHODS)
def test_euclidean_distances_give_what_the_genes_give(method):
    given, plain = estimator(method, **GIVEN).fit(D), estimator(method).fit(X)
    assert_close(given.embedding_, plain.embedding_, 1e-6)
    assert_close(given.transform(cdist(NEW, X)), plain.transform(NEW), 1e-6)
    assert_close(embedded(method, D, **GIVEN), given.embedding_)
    assert (cdist(X, X) == D).all()


@pytest.mark.filterwarnings("ignore::pymdr.errors.PymdrWarning")
@pytest.mark.parametrize("measure", ["braycurtis", "cityblock", "correlation"])
@pytest.mark.parametrize("method", METHODS)
def test_distances_that_no_points_have_still_show_the_classes(method, measure):
    adata = classes((15, 15))
    values = np.exp(adata.X / 2)
    Y = embedded(method, cdist(values, values, measure), **GIVEN)
    assert pymdr.metrics.davies_bouldin(Y[:, :1], adata.obs["class"]) < 1


def test_pca_is_classical_scaling():
    distances, centring = cdist(X, X, "cityblock"), np.eye(30) - 1 / 30
    values, vectors = np.linalg.eigh(-0.5 * centring @ distances**2 @ centring)
    assert values[0] < -1
    assert_same_up_to_sign(embedded("pca", distances, **GIVEN), vectors[:, :-3:-1] * np.sqrt(values[:-3:-1]))


def with_entry(row, column, value):
    changed = D.copy()
    changed[row, column] = value
    return changed


@pytest.mark.parametrize(
    ("matrix", "reason"),
    [
        (X, "square matrix, and this one is 30 x 60"),
        (np.corrcoef(X), "zeros on the diagonal.*correlations"),
        (D[::-1], "zeros on the diagonal.*one order"),
        (np.tril(D), "symmetric"),
        (with_entry(2, 5, -3), "at least 0, and from sample '2' to '5' it has -3"),
        (with_entry(2, 5, np.nan), "every pair, and from sample '2' to '5' it has nan"),
        (sparse.csr_matrix(D), "all pairs"),
    ],
)
def test_what_is_no_distance_matrix_is_named(matrix, reason):
    with pytest.raises(ValueError, match=f"no distance matrix.*{reason}"):
        embedded("pca", matrix, **GIVEN)


def test_the_rounding_of_a_file_or_a_formula_is_no_fault():
    noisy = (D + 1e-9 * np.random.default_rng(0).normal(size=D.shape)).astype("float32")
    assert_close(embedded("isomap", noisy, **GIVEN), embedded("isomap", X), 1e-5)


def test_there_is_no_approximate_solver_for_distances():
    with pytest.raises(ValueError, match="embedded exactly"):
        embedded("isomap", D, solver="approximate", **GIVEN)


def test_a_part_of_the_samples_has_its_own_distances():
    given, rows, others = Samples(D, "precomputed"), np.array([7, 2, 20]), np.array([1, 4])
    assert_close(Geometry(given.part(rows)).sq_distances, D[np.ix_(rows, rows)] ** 2)
    assert_close(Query(given.part(others), given.part(rows)).sq_distances, D[np.ix_(others, rows)] ** 2)


def test_cross_validation_cuts_rows_and_columns():
    adata = classes((24, 24), shift=1.2)
    pipeline = make_pipeline(pymdr.Isomap(**GIVEN), SVC())
    assert cross_val_score(pipeline, cdist(adata.X, adata.X), adata.obs["class"], cv=3).mean() > 0.85


def test_the_shell_embeds_a_table_of_distances(tmp_path):
    names = [f"s{number}" for number in range(30)]
    pd.DataFrame(D, names, names).to_csv(tmp_path / "d.csv")
    assert main(["embed", f"{tmp_path}/d.csv", "--metric", "precomputed", "-m", "pca", "-o", f"{tmp_path}/y.csv"]) == 0
    assert_close(pd.read_csv(tmp_path / "y.csv", index_col=0).to_numpy(), embedded("pca", AnnData(X)))
