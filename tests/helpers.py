import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData

import pymdr
from pymdr.io.r.session import find_rscript
from pymdr.r.install import run_r
from pymdr.reducers import all_methods

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
METHODS = list(all_methods())
DEFAULT_METHODS = [m for m in METHODS if all_methods()[m].is_default]
GRAPH_METHODS = [m for m in METHODS if "component_sizes" in all_methods()[m].diagnostics]
QUICK = {"n_jobs": 1, "progress": False}


def shared(path):
    if not SHARED.is_dir():
        pytest.skip("needs the public data sets in ../shared, which are not part of the project")
    return SHARED / path


def unavailable(reason):
    """A missing program skips a test on a user's machine, and fails it in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def estimator(method, **params):
    return getattr(pymdr, all_methods()[method].class_name)(**params)


def embedded(method, X, **params):
    adata = X if isinstance(X, AnnData) else AnnData(X)
    getattr(pymdr.tl, method)(adata, **params)
    return np.asarray(adata.obsm[f"X_{method}"])


def assert_close(actual, expected, tolerance=1e-8):
    assert np.shape(actual) == np.shape(expected)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * np.abs(expected).max())


def assert_same_up_to_sign(actual, expected, tolerance=1e-8):
    assert_close(actual * np.sign(np.sum(actual * np.asarray(expected), axis=0)), expected, tolerance)


def wide(n=30, p=60, seed=0):
    """Full rank, with well separated leading eigenvalues."""
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, 3)) * [3, 2, 1] @ rng.normal(size=(3, p)) + rng.normal(size=(n, p))


def classes(sizes=(15, 15), shift=2.0, p=40, seed=0):
    rng = np.random.default_rng(seed)
    codes = np.repeat(np.arange(len(sizes)), sizes)
    X = rng.normal(size=(len(codes), p)) + shift * rng.normal(size=(len(sizes), p))[codes] / 2
    obs = pd.DataFrame({"class": pd.Categorical(np.array(list("abcdefgh"))[codes])})
    obs.index = [f"s{i}" for i in range(len(codes))]
    return AnnData(X, obs, pd.DataFrame(index=[f"g{j}" for j in range(p)]))


def require_startable_python():
    """The R package's tests need a reticulate that can start the Python that runs them."""
    if find_rscript() is None:
        unavailable("needs R")
    if sys.version_info >= (3, 12) and run_r('cat(packageVersion("reticulate") <= "1.28")') == "TRUE":
        pytest.skip("reticulate 1.28 cannot start Python 3.12 or later")
