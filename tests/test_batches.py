"""Removing batches, leaving out samples, and the guard against scoring what has seen its labels."""

import numpy as np
import pandas as pd
import pytest
import scanpy
from anndata import AnnData
from helpers import QUICK, assert_close, shared, unavailable
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC

import pymdr
from pymdr.cli import main
from pymdr.design.batches import batch_model, without_batch
from pymdr.errors import PymdrWarning
from pymdr.io.r.session import find_rscript
from pymdr.r.install import run_r
from pymdr.store.batches import removed_batches
from pymdr.store.columns import read_classes
from pymdr.store.inputs import describe_input, read_input
from pymdr.store.leak_guard import refuse_leaked_labels

LEAK = "batch correction that kept 'class'"


def study(n_genes=300, shift=1.0, seed=0):
    """Noise, with two classes divided 17:3 and 3:17 among two runs."""
    rng = np.random.default_rng(seed)
    obs = pd.DataFrame(
        {
            "class": np.repeat(["a", "b"], 20),
            "run": np.repeat([1, 2, 1, 2], [17, 3, 3, 17]),
            "plate": rng.permutation(np.resize(["p", "q", "r"], 40)),
            "age": rng.integers(20, 80, 40),
            "rin": rng.uniform(6, 10, 40),
            "sex": np.resize(["f", "m"], 40),
        },
        index=[f"s{i}" for i in range(40)],
    )
    X = 8 + rng.normal(size=(40, n_genes)) + shift * np.outer(obs["run"] == 2, rng.normal(size=n_genes))
    return AnnData(X, obs, pd.DataFrame(index=[f"g{j}" for j in range(n_genes)]))


def corrected(**options):
    return pymdr.pp.remove_batch(study(), "run", "class", copy=True, **options)


def guard(adata, labels="class", embeddings=(), **source):
    refuse_leaked_labels(adata, read_classes(adata, labels), read_input(adata, **source), embeddings)


def test_it_equals_limma(tmp_path):
    if find_rscript() is None or run_r('cat(nzchar(system.file(package = "limma")))') != "TRUE":
        unavailable("needs R with limma")
    adata = study(20)
    adata.X[[0, 5, 30], [1, 1, 2]] = np.nan
    adata.X[adata.obs["plate"] == "r", 3] = np.nan
    adata.to_df().T.to_csv(tmp_path / "x.csv")
    adata.obs.to_csv(tmp_path / "obs.csv")
    cases = {
        "run": ("run", None),
        "plate, design = model.matrix(~class)": ("plate", "class"),
        "run, plate, design = model.matrix(~class + age)": (["run", "plate"], ["class", "age"]),
        "run, covariates = rin - mean(rin), design = model.matrix(~sex)": (["run", "rin"], "sex"),
    }
    calls = ", ".join(f"limma::removeBatchEffect(x, {arguments})" for arguments in cases)
    printed = run_r(f"""setwd("{tmp_path.as_posix()}"); x <- as.matrix(read.csv("x.csv", row.names = 1))
        cat(format(suppressWarnings(with(read.csv("obs.csv"), c({calls}))), digits = 14))""")
    expected = np.array(printed.replace("NA", "nan").split(), float).reshape(len(cases), 40, 20)
    for theirs, (batch, keep) in zip(expected, cases.values(), strict=True):
        np.testing.assert_allclose(pymdr.pp.remove_batch(adata, batch, keep, copy=True).X, theirs, atol=1e-10)


@given(st.integers(0, 1000), st.floats(0.5, 3))
def test_any_shift_goes_and_what_is_kept_stays(seed, size):
    adata = study(8, shift=0, seed=seed)
    design = batch_model([adata.obs["run"]], [adata.obs["class"]]).design
    effect = size * (adata.obs[["class"]] == "b").to_numpy()
    shifted = adata.X + effect + size * np.where(adata.obs[["run"]] == 2, 1, -1)
    assert_close(without_batch(shifted, design), without_batch(adata.X, design) + effect)


def test_every_way_to_give_the_columns_and_to_store_the_values_agrees():
    adata, expected = study(), corrected().X
    run, classes = adata.obs["run"], adata.obs["class"]
    for batch, keep in [(run.to_numpy(), list(classes)), (run[::-1], ["class"]), (adata.obs[["run"]], classes)]:
        assert_close(pymdr.pp.remove_batch(adata, batch, keep, copy=True).X, expected)
    adata.layers["log"] = sparse.csr_matrix(adata.X)
    pymdr.pp.remove_batch(adata, "run", "class", layer="log")
    assert_close(adata.layers["log"], expected)
    assert_close(adata.X, study().X)


def test_a_sample_without_a_batch_stays_and_one_without_a_class_is_corrected():
    adata = study()
    adata.obs.loc["s0", "run"], adata.obs.loc["s1", "class"] = np.nan, None
    with pytest.warns(PymdrWarning, match="batch is unknown: s0"):
        result = pymdr.pp.remove_batch(adata, "run", "class", copy=True)
    assert_close(result.X[0], adata.X[0])
    assert_close(result.X[2:], pymdr.pp.remove_batch(adata[2:], "run", "class", copy=True).X)
    assert_close(result.X[1] - adata.X[1], result.X[2] - adata.X[2])


@pytest.mark.parametrize(
    ("batch", "keep", "message"),
    [
        (np.repeat([1, 2], 20), "class", "wholly confounded with 'class'"),
        (np.repeat([1, 2, 3, 4], 10), ["sex", "class"], "wholly confounded with 'class'"),
        ("class", np.repeat(["w", "x", "y", "z"], 10), "wholly confounded"),
        (np.arange(40).astype(str), None, "would remove everything"),
        (np.ones(40), None, "does not differ"),
        ("rnu", None, "no sample column 'rnu'"),
        ([], None, "batch is empty"),
    ],
)
def test_an_impossible_correction_is_refused_and_changes_nothing(batch, keep, message):
    adata = study()
    with pytest.raises(ValueError, match=message):
        pymdr.pp.remove_batch(adata, batch, keep)
    assert not adata.uns and np.array_equal(adata.X, study().X)


def test_weak_designs_are_named():
    with pytest.warns(PymdrWarning, match="partly confounded"):
        pymdr.pp.remove_batch(study(), np.r_[np.resize([1, 2], 30), [3] * 10], np.repeat(["a", "b", "c"], [15, 15, 10]))
    with pytest.warns(PymdrWarning, match=r"batch of one sample \('3'\)"):
        pymdr.pp.remove_batch(study(), np.r_[np.resize([1, 2], 39), 3])


def test_raw_values_are_refused():
    adata = study()
    for raw in (np.round(2**adata.X), 2**adata.X):
        with pytest.raises(ValueError, match="subtracted from their logarithms"):
            pymdr.pp.remove_batch(AnnData(raw, adata.obs), "run")


def test_the_record_has_the_picture_before_also_after_subsets_and_saving(tmp_path):
    adata = corrected()
    pymdr.pp.most_variable_genes(adata, 100, subset=True)
    pymdr.write(adata[::-2].copy(), tmp_path / "a.h5ad")
    adata = pymdr.read(tmp_path / "a.h5ad")
    (removed,) = removed_batches(adata)
    assert (removed.batches, removed.kept) == (["run"], ["class"])
    pca = PCA(10, svd_solver="full")
    assert_close(np.abs(removed.before.coordinates), np.abs(pca.fit_transform(study().X))[::-2])
    assert_close(removed.before.variance_shares, pca.explained_variance_ratio_)
    assert describe_input(adata, read_input(adata))["preprocessing"][0] == "remove_batch (run, keeping class)"


def test_new_samples_of_a_known_batch_follow_the_reference():
    reference, new = corrected(), study()[[0, 39, 5], ::-1].copy()
    new.obs["run"] = [1, 2, 7]
    with pytest.warns(PymdrWarning, match="batch is unknown: s5"):
        pymdr.pp.like(new, reference)
    assert_close(new.X[:2, ::-1], reference.X[[0, 39]])
    assert_close(new.X[2, ::-1], study().X[5])


# The leak guard


def test_noise_scores_well_after_keep_so_every_score_refuses_it():
    noise = study(2000, shift=0)
    leaked = pymdr.pp.remove_batch(noise, "run", "class", copy=True)
    assert cross_val_score(SVC(), PCA(2, random_state=0).fit_transform(leaked.X), leaked.obs["class"]).mean() > 0.9
    for protocol in ("nested", "paper"):
        with pytest.raises(ValueError, match=LEAK):
            pymdr.tl.benchmark(leaked, "class", "pca", 2, protocol=protocol, **QUICK)
    with pytest.raises(ValueError, match=LEAK):
        pymdr.tl.evaluate_selection(leaked, "class", **QUICK)
    with pytest.raises(ValueError, match=LEAK):
        pymdr.study.noise(leaked, "class", **QUICK)
    pymdr.pp.remove_batch(noise, "run")
    assert pymdr.tl.benchmark(noise, "class", "pca", 2, n_splits=5, **QUICK).p_value > 0.05


def test_the_guard_knows_the_labels_under_another_name_and_lets_others_pass():
    adata = corrected()
    guard(adata, "sex")
    for labels in (np.repeat([5, 1], 20), np.repeat(["a1", "a2", "b1", "b2"], 10)):
        with pytest.raises(ValueError, match=LEAK):
            guard(adata, labels)
    by_age = pymdr.pp.remove_batch(study(), "run", "age", copy=True)
    guard(by_age, "sex")
    with pytest.raises(ValueError, match="kept 'age'"):
        guard(by_age, by_age.obs["age"] > 50)
    with pytest.raises(ValueError, match="kept 'age'"):
        refuse_leaked_labels(by_age, by_age.obs["age"], read_input(by_age), [])


def scaled_by_scanpy_then_by_us(adata):
    scanpy.pp.scale(adata, max_value=2)
    return pymdr.pp.standardize(adata, copy=True)


def renamed(adata):
    adata.obs_names = [f"patient {i}" for i in range(adata.n_obs)]
    adata.X = adata.X * 0.5
    return adata


@pytest.mark.parametrize("change", [scaled_by_scanpy_then_by_us, renamed, lambda a: a[::-3, 2:40].copy()])
def test_the_guard_outlasts_later_changes_and_saving(change, tmp_path):
    pymdr.write(change(corrected()), tmp_path / "a.h5ad")
    with pytest.raises(ValueError, match=LEAK):
        guard(pymdr.read(tmp_path / "a.h5ad"))


def test_the_guard_follows_the_values_into_layers_and_embeddings():
    adata = study()
    adata.layers["before"] = adata.X.copy()
    adata.obsm["X_older"] = adata.X[:, :2].copy()
    pymdr.tl.diffusion_map(adata)
    pymdr.pp.remove_batch(adata, "run", "class")
    pymdr.tl.pca(adata, n_components=5, key_added="pcs")
    pymdr.tl.isomap(adata, use_rep="pcs")
    pymdr.tl.kernel_pca(adata, layer="before")
    scanpy.pp.pca(adata, 5)
    scanpy.pp.pca(adata, 5, layer="before", key_added="clean")
    adata.obsm["X_newer"] = adata.X[:, :2].copy()
    adata.layers["after"], adata.X = adata.X * 2, adata.layers["before"].copy()

    guard(adata, embeddings=["X_older", "X_diffusion_map", "X_kernel_pca", "clean"])
    with pytest.raises(ValueError, match=LEAK):
        guard(adata, layer="after")
    for key in ("pcs", "X_isomap", "X_pca", "X_newer"):
        with pytest.raises(ValueError, match=LEAK):
            guard(adata, embeddings=[key])
        with pytest.raises(ValueError, match=LEAK):
            guard(adata, use_rep=key)


# The shell


@pytest.fixture
def pasilla():
    files = [shared(f"data/files/pasilla_{name}") for name in ("gene_counts.tsv.gz", "sample_annotation.csv")]
    return [str(files[0]), "--samples", str(files[1])]


def test_the_flag_prepares_counts_first_and_says_so(pasilla, tmp_path, capsys):
    out = tmp_path / "out.h5ad"
    flags = ["--remove-batch", "type", "--keep", "condition", "--exclude", "untreated1"]
    assert main(["convert", *pasilla, "-o", str(out), *flags]) == 0
    said = " ".join(capsys.readouterr().out.split())
    assert "Left out, as asked: untreated1. That leaves 6 of 7" in said
    assert "Raw counts were prepared." in said
    expected = pymdr.read(pasilla[0], pasilla[2])
    expected = pymdr.pp.log_cpm(expected[expected.obs_names != "untreated1"], copy=True)
    pymdr.pp.remove_batch(expected, "type", "condition")
    written = pymdr.read(out)
    assert_close(written.X, expected.X)
    steps = describe_input(written, read_input(written))["preprocessing"]
    assert [step.split()[0] for step in steps] == ["exclude", "log_cpm", "remove_batch"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--remove-batch", "type", "--as-is"], "Take those first: --log-cpm"),
        (["--remove-batch", "type", "--keep", "condition"], "without --keep"),
        (["--keep", "condition"], "--keep belongs to the step --remove-batch"),
        (["--exclude", "treated9"], "There is no sample 'treated9'"),
    ],
)
def test_the_shell_refuses(pasilla, flags, message, tmp_path, capsys):
    assert main(["benchmark", *pasilla, "--labels", "condition", "-o", str(tmp_path), *flags]) == 1
    assert message in capsys.readouterr().err


def test_excluding_leaves_the_preparation_on_and_is_in_the_report(tmp_path, capsys):
    adata = study()
    adata.X = np.round(2**adata.X)
    adata.obs_names = ["a, b", *adata.obs_names[1:]]
    pymdr.write(adata, tmp_path / "a.h5ad")
    flags = ["--exclude", "a, b", "s1,s2", "-m", "pca", "--n-splits", "3", "-j", "1", "-l", "class"]
    assert main(["benchmark", str(tmp_path / "a.h5ad"), "-o", str(tmp_path), *flags]) == 0
    assert "prepared on a copy" in " ".join(capsys.readouterr().out.split())
    page = (tmp_path / "report.html").read_text()
    assert "exclude (a, b, s1, s2)" in page and "37 samples" in page
