import inspect
import pickle
import subprocess
import sys

import numpy as np
import pytest
from helpers import METHODS, assert_close, classes, estimator, wide
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

import pymdr
from pymdr.codegen import orphans, stale_files


def excused_checks(reducer):
    if type(reducer).__name__ != "TSNE":
        return {}
    return {"check_fit2d_1sample": "it sets a perplexity on every class of this name"}


# scikit-learn's test data are tight clusters in few dimensions, which rightly draw warnings.
@pytest.mark.filterwarnings("ignore::pymdr.errors.PymdrWarning")
@parametrize_with_checks([estimator(method) for method in METHODS], expected_failed_checks=excused_checks)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("method", METHODS)
def test_new_samples_land_among_their_class(method):
    adata = classes((24, 24), shift=1.2)
    pipeline = make_pipeline(estimator(method, n_components=3), SVC())
    assert cross_val_score(pipeline, adata.X, adata.obs["class"], cv=3).mean() > 0.85


@pytest.mark.parametrize("method", METHODS)
def test_placing_a_fitted_sample_returns_its_position(method):
    fitted = pickle.loads(pickle.dumps(estimator(method).fit(wide())))
    assert_close(fitted.transform(wide()[[7, 2]]), fitted.embedding_[[7, 2]], 1e-10)


@pytest.mark.parametrize("method", METHODS)
def test_a_sample_beside_a_fitted_one_lands_beside_it(method):
    """Unlike a copy, it goes through the method's own formula."""
    fitted = estimator(method).fit(wide(60))
    error = fitted.transform(wide(60) + 1e-4) - fitted.embedding_
    # These see a new sample through its own edges only, and a fitted one through the others' edges too.
    tolerance = 0.3 if method in ("laplacian_eigenmaps", "local_diffusion_map", "isomap_mod") else 0.02
    assert np.linalg.norm(error) < tolerance * np.linalg.norm(fitted.embedding_)


def test_generated_files_are_current():
    assert stale_files() + orphans() == [], "run `make generate`"


def test_importing_loads_nothing_heavy():
    code = "import sys, pymdr; pymdr.tl.isomap; print({'numba', 'matplotlib', 'rpy2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


RELEASED_PARAMETERS = {
    "pca": "",
    "kernel_pca": "sigma",
    "isomap": "n_neighbors",
    "isomap_mod": "n_neighbors",
    "lle": "n_neighbors",
    "laplacian_eigenmaps": "n_neighbors sigma",
    "diffusion_map": "sigma t alpha",
    "mvu": "n_neighbors allow_shrink",
}


def assert_starts_with(names, released):
    assert list(names)[: len(released.split())] == released.split()


@pytest.mark.parametrize(("method", "own"), RELEASED_PARAMETERS.items())
def test_arguments_keep_the_places_that_they_had_in_0_1(method, own):
    in_python = f"n_components {own}"
    assert_starts_with(inspect.signature(getattr(pymdr.tl, method)).parameters, f"adata {in_python}")
    assert_starts_with(inspect.signature(type(estimator(method))).parameters, in_python)
