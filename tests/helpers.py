import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData

import pymdr
from pymdr.core.samples import Samples
from pymdr.design.effects import Tester
from pymdr.design.model import SampleModel
from pymdr.design.space import SampleSpace
from pymdr.design.table import SampleTable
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


def found(result, kind):
    """The result's findings of one kind, as records."""
    return [finding for finding in result.found() if finding.kind == kind]


def kinds(result):
    return result.findings["kind"].tolist()


def study(name):
    """A real study with its sample table."""
    files = {"airway": ("rawcounts.csv.gz", "metadata.csv"), "pasilla": ("gene_counts.tsv.gz", "sample_annotation.csv")}
    if name in files:
        return pymdr.read(*(shared(f"data/files/{name}_{part}") for part in files[name]))
    folder = shared(f"data/studies/{name}")
    return pymdr.read(next(folder.glob("[cp]*.gz")), folder / "samples.csv", genes=next(folder.glob("genes.*"), None))


def with_effects(rng, n_genes, **effects):
    """Noise and two hidden factors, plus for each column (size, codes) a shift for each of its classes."""
    n = len(next(iter(effects.values()))[1])
    X = rng.normal(size=(n, n_genes)) + 0.3 * rng.normal(size=(n, 2)) @ rng.normal(size=(2, n_genes))
    X += sum(size * rng.normal(size=(n, n_genes))[codes] for size, codes in effects.values())
    obs = pd.DataFrame({name: [f"{name[0]}{code}" for code in codes] for name, (_, codes) in effects.items()})
    return AnnData(X, obs.set_axis([f"s{row}" for row in range(n)]))


def in_r(code, folder, *packages, **tables):
    """Run R code on these tables, and return the numbers that it prints."""
    if find_rscript() is None or any(
        run_r(f'cat(requireNamespace("{name}", quietly = TRUE))') != "TRUE" for name in packages
    ):
        unavailable(f"needs R with {', '.join(packages)}")
    for name, table in tables.items():
        pd.DataFrame(table).to_csv(folder / f"{name}.csv")
        code = f'{name} <- read.csv("{folder / name}.csv", row.names = 1, check.names = FALSE)\n{code}'
    (folder / "script.R").write_text(code)
    return np.array(
        run_r(f'options(digits = 12); suppressMessages(source("{folder / "script.R"}"))').split(), dtype=float
    )


def label_difference(adata, labels, groups=None):
    """The permutation test alone. Without groups, all samples are independent."""
    columns = adata.obs[[labels]].assign(group=np.arange(adata.n_obs) if groups is None else groups)
    model = SampleModel.of(SampleTable(list(adata.obs_names), columns, labels, "group"), None)
    return Tester(SampleSpace.of(Samples(adata.X)), model, 0).test(model.term(labels), is_question=True)


def said(result):
    """The words of all its findings, with their details."""
    return " ".join(result.findings["text"])
