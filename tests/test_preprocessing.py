"""log_cpm, the preparation of raw values, and the record of what made a matrix."""

import anndata
import numpy as np
import pandas as pd
import pytest
import scanpy
from anndata import AnnData
from helpers import assert_close, shared, unavailable
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import pymdr
from pymdr.cli import main
from pymdr.core import libraries
from pymdr.core.samples import Samples
from pymdr.core.scale import Scale, ValueSummary
from pymdr.errors import PymdrWarning
from pymdr.io.r.session import find_rscript
from pymdr.pp.preparation import prepared
from pymdr.r.install import run_r
from pymdr.store.history import applied_steps
from pymdr.store.inputs import repeated_names_allowed


def named(X):
    obs = pd.DataFrame({"class": pd.Categorical(np.arange(X.shape[0]) % 2).rename_categories(["a", "b"])})
    obs.index = [f"s{i}" for i in range(X.shape[0])]
    return AnnData(X, obs, pd.DataFrame(index=[f"g{j}" for j in range(X.shape[1])]))


def counts(n=8, p=600, level=4.0, seed=0):
    """Negative binomial, with unequal libraries; the first tenth of the genes is four times higher in class b."""
    rng = np.random.default_rng(seed)
    means = np.exp(rng.normal(level, 2, p)) * rng.uniform(0.5, 2, (n, 1))
    means[1::2, : p // 10] *= 4
    return rng.poisson(means * rng.gamma(20, 1 / 20, (n, p))).astype(float)


def cells():
    return counts(60, 300, level=-2.5)


def per_total(X, total):
    return X / X.sum(axis=1, keepdims=True) * total


def dense(X):
    return X.toarray() if sparse.issparse(X) else np.asarray(X)


def step_names(adata, layer=None):
    return [step["name"] for step in applied_steps(adata, layer)]


@pytest.fixture(scope="module")
def airway():
    return pymdr.read(shared("data/files/airway_rawcounts.csv.gz"), shared("data/files/airway_metadata.csv"))


# log_cpm


def test_log_cpm_equals_its_definition_with_edgers_factors(tmp_path):
    if find_rscript() is None or run_r('cat(nzchar(system.file(package = "edgeR")))') != "TRUE":
        unavailable("needs R with edgeR")
    X = counts(p=3000)
    X[3] = np.random.default_rng(0).binomial(X[3].astype(int), 0.1)
    np.savetxt(tmp_path / "counts.txt", X.T)
    expected = run_r(f"""x <- as.matrix(read.table("{(tmp_path / "counts.txt").as_posix()}"))
        keep <- rowSums(edgeR::cpm(x) >= 10 / median(colSums(x)) * 1e6) >= 2
        sizes <- colSums(x[keep, ]) * edgeR::calcNormFactors(x[keep, ])
        cat(format(log2(edgeR::cpm(x[keep, ], lib.size = sizes) / (10 / min(sizes) * 1e6) + 1), digits = 12))""")
    result = pymdr.pp.log_cpm(named(X), copy=True)
    # Equal ratios tie here, and differ by rounding in edgeR, which moves a few genes across the trimming.
    np.testing.assert_allclose(result.X, np.array(expected.split(), float).reshape(8, -1), atol=2e-3)


@given(st.integers(0, 1000), st.floats(0.2, 5), st.floats(0, 0.25))
def test_tmm_sees_through_depth_and_a_minority_of_raised_genes(seed, depth, share):
    reference = np.exp(np.random.default_rng(seed).normal(5, 1, 400))
    sample = reference * depth
    sample[: int(400 * share)] *= 20
    (factor,) = libraries.tmm_factors(sample[None], reference)
    assert sample.sum() * factor == pytest.approx(reference.sum() * depth)


def test_a_gene_that_is_off_in_one_group_stays_and_one_of_a_single_sample_goes():
    X = counts()
    X[:, :3] = 0
    X[:2, 0], X[0, 1], X[:, 2] = 100, 1000, 1
    assert list(pymdr.pp.log_cpm(named(X), copy=True).var_names.intersection(["g0", "g1", "g2"])) == ["g0"]


@pytest.mark.parametrize("share", [1, 0.1, 0.03, 0.01])
def test_a_shallow_library_does_not_take_the_first_axis(airway, share):
    adata = airway.copy()
    adata.X[2] = np.random.default_rng(0).binomial(adata.X[2].astype(int), share)
    axis = pymdr.PCA(1).fit_transform(prepared(adata).adata.X)[:, 0]
    assert np.corrcoef(axis, pd.factorize(adata.obs["dex"])[0])[0, 1] ** 2 > 0.945


@pytest.mark.parametrize("reads", [0, 1, 300])
def test_a_failed_library_leaves_the_others_as_they_were(reads):
    X = counts()
    failed = np.random.default_rng(0).multinomial(reads, per_total(X, 1)[0])
    result = prepared(named(np.vstack([X, failed])))
    assert_close(result.adata.X[:8], pymdr.pp.log_cpm(named(X), copy=True).X)
    assert np.isfinite(result.adata.X).all()
    assert pymdr.tl.explore(named(np.vstack([X, failed]))).flags.iloc[0].tolist()[:2] == ["s8", "shallow"]


def test_the_offset_stops_growing_with_a_very_shallow_library():
    X = counts(p=2000, level=6)
    X[0] = np.random.default_rng(0).multinomial(int(0.004 * np.median(X.sum(axis=1))), per_total(X, 1)[0])
    assert prepared(named(X)).preparation.cpm_offset == pytest.approx(1e9 / np.median(X.sum(axis=1)), rel=0.2)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.zeros((4, 5)), "No sample has any counts"),
        (counts() - 20, "negative values"),
        (np.where(counts() == 7, np.nan, counts()), "missing"),
        (np.random.default_rng(0).poisson(1, (6, 50)), "no bulk counts"),
    ],
)
def test_log_cpm_refuses_what_are_no_counts_and_changes_nothing(X, message):
    adata = named(X.copy())
    with pytest.raises(ValueError, match=message):
        pymdr.pp.log_cpm(adata)
    assert np.array_equal(adata.X, X, equal_nan=True) and not adata.uns


def test_the_flag_and_the_study_key_give_the_python_result(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    named(counts(12)).write_h5ad("counts.h5ad")
    expected = pymdr.pp.log_cpm(named(counts(12)), copy=True)
    assert main(["convert", "counts.h5ad", "logs.h5ad", "--log-cpm"]) == 0
    assert_close(pymdr.read("logs.h5ad").X, expected.X)
    assert main(["convert", "logs.h5ad", "twice.h5ad", "--log"]) == 1
    assert "insist with --force-log." in capsys.readouterr().err
    assert main(["convert", "logs.h5ad", "twice.h5ad", "--log", "--force-log"]) == 0
    assert main(["convert", "counts.h5ad", "twice.h5ad", "--log-cpm", "--log"]) == 1
    plan = (
        'methods = ["pca"]\ndims = [2]\nn_splits = 2\n[[data]]\npath = "counts.h5ad"\nlabels = "class"\nlog_cpm = true'
    )
    (tmp_path / "study.toml").write_text(plan)
    pymdr.study.run("study.toml", "out", n_jobs=1, progress=False)
    pages = [page.read_text("utf-8") for page in (tmp_path / "out").rglob("*.html")]
    assert any(f"log_cpm (kept = {expected.n_vars}" in page for page in pages)


# Which values are prepared


def made_up_values():
    rng, X = np.random.default_rng(0), counts(20)
    lengths, levels = rng.uniform(0.5, 5, 600), rng.normal(0, 1, 600)
    intensities = np.exp(6 + 1.5 * levels + rng.normal(0, 0.3, X.shape))
    scaled = scanpy.pp.scale(np.log1p(cells()))
    return {
        "counts": (X, "bulk counts"),
        "counts among unexpressed genes": (np.hstack([X, rng.poisson(0.02, (20, 1500))]), "bulk counts"),
        "estimated counts": (X * np.where(rng.random(600) < 0.5, 1, rng.uniform(0.8, 1.2, X.shape)), "bulk counts"),
        "length-scaled counts": (np.hstack([X * lengths * 10, np.zeros((20, 5))]), "bulk counts"),
        "cells": (cells(), "sparse counts"),
        "low counts": (rng.poisson(2, (20, 200)), "sparse counts"),
        "TPM": (per_total(X / lengths, 1e6).round(2), "intensities"),
        "FPKM": (per_total(X, 1e6) / lengths, "intensities"),
        "normalised cells": (per_total(cells(), 40), "intensities"),
        "floored whole intensities": (np.maximum(intensities, 100).round(), "intensities"),
        "protein intensities": ((intensities * 1e5).round() * (rng.random(X.shape) > 0.1), "intensities"),
        "logged counts": (np.log2(X + 1), None),
        "logged cells": (np.log1p(per_total(cells(), 1e4)), None),
        "scaled cells": (scaled * 20, None),
        "methylation fractions": (rng.beta(0.3, 0.6, X.shape), None),
        "methylation percentages": (100 * rng.beta(0.2, 0.6, X.shape), None),
        "Ct values": (np.minimum(27 + 4 * levels + rng.normal(size=X.shape), 40), None),
        "whole Ct values": (np.round(27 + 4 * levels + rng.normal(size=X.shape)), None),
        "genotypes": (rng.binomial(2, rng.uniform(0.02, 0.5, 600), X.shape), None),
        "noise, scaled": (rng.normal(size=X.shape) * 1e6, None),
        "skewed values with an offset": (rng.exponential(size=X.shape) + 1e6, None),
        "simulated": (pymdr.datasets.simulate(20, 300).X, None),
        "Swiss roll": (pymdr.datasets.swiss_roll(300).X, None),
        "zeros": (np.zeros((5, 5)), None),
        "three whole scores": (X[:, :3], None),
    }


VALUES = made_up_values()


def kind_of(adata):
    result = prepared(adata)
    assert (result.adata is adata) == (result.preparation is None)
    if result.preparation is None or not result.preparation.scale.is_unlogged:
        return None
    if result.preparation.scale == Scale.COUNTS:
        return "bulk counts" if result.preparation.cpm_offset else "sparse counts"
    return "intensities"


@pytest.mark.parametrize("name", VALUES)
def test_the_kind_of_made_up_values(name):
    X, kind = VALUES[name]
    assert kind_of(named(X)) == kind


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("files/pasilla_gene_counts.tsv.gz", "bulk counts"),
        ("files/kang_pbmc.h5ad", "sparse counts"),
        ("files/GSE138852_small.csv", "sparse counts"),
        ("files/GSE285754_series_matrix.txt.gz", "intensities"),
        *((f"sets/{name}.h5ad", "intensities") for name in ("golub", "alon", "singh", "nutt")),
        *((f"sets/{name}.h5ad", None) for name in ("cll", "alizadeh")),
        ("files/GSE51280_series_matrix.txt.gz", None),
    ],
)
def test_the_kind_of_public_data(path, kind):
    assert kind_of(pymdr.read(shared(f"data/{path}"))) == kind


def test_cells_stay_sparse_and_an_empty_one_is_kept():
    X = cells()
    X[5] = 0
    result = prepared(named(sparse.csc_matrix(X))).adata.X
    others = np.delete(X, 5, axis=0)
    expected = np.log2(per_total(others, np.median(others.sum(axis=1))) + 1)
    assert sparse.issparse(result)
    assert_close(result.toarray(), np.insert(expected, 5, 0, axis=0))


def test_negative_intensities_get_a_floor_at_the_noise_which_is_stated():
    X = VALUES["FPKM"][0] + np.random.default_rng(0).normal(0, 30, (20, 600))
    result = prepared(named(X))
    floor = result.preparation.floor
    assert floor == pytest.approx(-np.median(X[X < 0]), rel=0.4)
    assert_close(result.adata.X, np.log2(np.maximum(X, floor) + 1))
    assert result.preparation.findings()[0].numbers["floor"] == floor


@pytest.mark.parametrize("name", ["counts", "cells", "TPM"])
def test_every_storage_is_prepared_alike_and_left_alone(name, tmp_path):
    X = VALUES[name][0]
    expected = dense(prepared(named(X.copy())).adata.X)
    read_only = np.asfortranarray(X)
    read_only.flags.writeable = False
    stored = [named(form) for form in (read_only, X.astype("f4"), sparse.csr_matrix(X), sparse.csc_array(X))]
    stored.append(named(np.vstack([X, X]))[: len(X)])
    for number, form in enumerate((X, sparse.csr_matrix(X))):
        named(form).write_h5ad(tmp_path / f"{number}.h5ad")
        stored.append(anndata.read_h5ad(tmp_path / f"{number}.h5ad", backed="r"))
    for adata in stored:
        was_view = adata.is_view
        assert_close(dense(prepared(adata).adata.X), expected, 1e-6)
        assert_close(dense(adata.X[:]), X, 1e-6)
        assert not adata.uns and adata.is_view == was_view


def test_a_layer_and_a_mask_follow_and_library_sizes_come_from_all_genes():
    adata = named(counts())
    whole = prepared(adata).adata
    adata.layers["counts"] = adata.X.copy()
    scanpy.pp.log1p(adata)
    adata.var["odd"] = np.arange(600) % 2 == 1
    adata.obsm["X_pca"] = counts()[:, :5]
    assert prepared(adata).adata is adata and prepared(adata, use_rep="X_pca").adata is adata
    for mask in ("odd", adata.var["odd"].to_numpy()):
        result = prepared(adata, layer="counts", mask_var=mask)
        assert list(adata.var_names[result.genes]) == list(whole.var_names)
        pymdr.tl.pca(result.adata, layer="counts", mask_var=result.mask_var, key_added="axes")
        assert_close(result.adata.obsm["axes"], pymdr.PCA().fit_transform(whole.X[:, result.genes % 2 == 1]))
    assert list(adata.obsm) == ["X_pca"] and list(adata.uns) == ["log1p"]


# A second logarithm


def logged_by(step, X=None, **options):
    adata = named(counts() if X is None else X)
    step(adata, **options)
    return adata


@pytest.mark.parametrize("second", [pymdr.pp.log, pymdr.pp.log_cpm])
@pytest.mark.parametrize(
    ("make", "evidence"),
    [
        (lambda: logged_by(pymdr.pp.log)[:5, ::3], "pymdr took"),
        (lambda: logged_by(pymdr.pp.log_cpm), "pymdr took"),
        (lambda: logged_by(scanpy.pp.log1p, VALUES["FPKM"][0][:, :30].copy()), "scanpy's log1p"),
        (lambda: named(np.log10(counts()[:, :30] + 1).astype("f4")), "look like"),
        (lambda: named(VALUES["logged cells"][0]), "look like"),
        (lambda: named(np.log2(VALUES["TPM"][0] + 1)), "look like"),
        (lambda: pymdr.datasets.all_leukemia()[:20], "look like"),
    ],
)
def test_a_second_logarithm_is_an_error(second, make, evidence):
    adata = make()
    before = adata.X.copy()
    with pytest.raises(ValueError, match=f"logged already: .*{evidence}.*force"):
        second(adata)
    assert np.array_equal(adata.X, before)
    assert_close(pymdr.pp.log(adata, force=True, copy=True).X, np.log2(before + 1), 1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_small_unlogged_values_can_be_logged(seed):
    rng = np.random.default_rng(seed)
    small_tpm = np.exp(rng.normal(0, 0.8, 200) + rng.normal(0, 0.3, (10, 200)))
    flat_counts = rng.poisson(rng.uniform(2, 25, 200), (10, 200))
    for X in (small_tpm, per_total(flat_counts, 2700), per_total(cells(), 50), per_total(counts(), 1), flat_counts):
        assert_close(pymdr.pp.log(named(X), copy=True).X, np.log2(X + 1))


def test_counts_beside_scanpys_logarithm_can_be_logged():
    adata = named(counts())
    adata.layers["counts"] = adata.X.copy()
    scanpy.pp.log1p(adata)
    with pytest.warns(PymdrWarning, match="one base for all layers"):
        pymdr.pp.log(adata, layer="counts")
    assert_close(adata.layers["counts"], np.log2(counts() + 1))
    assert adata.uns["log1p"] == {"base": None}


@pytest.mark.parametrize(("step", "options"), [("log", {}), ("log", {"base": 10}), ("log_cpm", {})])
def test_scanpy_reports_the_true_fold_change(step, options):
    X = np.random.default_rng(0).poisson(1e5, (20, 200)).astype(float)
    X[1::2, 0] *= 4
    adata = logged_by(getattr(pymdr.pp, step), X, **options)
    scanpy.tl.rank_genes_groups(adata, "class", groups=["b"], method="t-test")
    table = scanpy.get.rank_genes_groups_df(adata, "b").set_index("names")
    assert table.loc["g0", "logfoldchanges"] == pytest.approx(2, abs=0.02)


# New samples


def test_like_repeats_log_cpm_one_sample_at_a_time(tmp_path):
    reference = logged_by(pymdr.pp.log_cpm)
    pymdr.pp.most_variable_genes(reference, 50, subset=True)
    pymdr.pp.standardize(reference)
    pymdr.write(reference, tmp_path / "reference.h5ad")
    reference = pymdr.read(tmp_path / "reference.h5ad")
    new = named(sparse.csr_matrix(counts()))[3:4, ::-1].copy()
    pymdr.pp.like(new, reference)
    assert_close(new[:, reference.var_names].X, reference.X[3:4])


def test_like_tells_repeated_gene_names_apart():
    original = named(counts())
    original.X[:, 0] = 0
    with repeated_names_allowed():
        original.var_names = [f"g{j // 2}" for j in range(600)]
        reference, new = original.copy(), original[:2].copy()
    pymdr.pp.log_cpm(reference)
    pymdr.pp.like(new, reference)
    assert_close(new.X, reference.X[:2])


@pytest.mark.parametrize("step", [pymdr.pp.log_cpm, pymdr.pp.normalize_library_size])
def test_like_needs_the_genes_that_the_library_sizes_came_from(step):
    reference = pymdr.pp.most_variable_genes(logged_by(step), 50, subset=True, copy=True)
    with pytest.raises(ValueError, match="library sizes came from"):
        pymdr.pp.like(named(counts())[:, reference.var_names], reference)


def test_like_follows_the_values_and_not_the_slot():
    reference, new = named(counts()), named(counts()[:3])
    reference.layers["log"], new.layers["log"] = counts(), counts()[:3]
    on_layer = pymdr.pp.log(reference, layer="log", copy=True)
    with pytest.raises(ValueError, match="Choose layer='log'"):
        pymdr.pp.like(new, on_layer)
    on_layer.X = on_layer.layers["log"].copy()
    assert_close(pymdr.pp.like(new, on_layer, copy=True).X, on_layer.X[:3])

    pymdr.pp.log(reference)
    reference.layers["log"], reference.X = reference.X, counts()
    assert_close(pymdr.pp.like(new, reference, layer="log", copy=True).layers["log"], reference.layers["log"][:3])
    with pytest.raises(ValueError, match="changed after pymdr's steps"):
        pymdr.pp.like(new, reference)
    pymdr.pp.log(reference, base=10)
    assert step_names(reference) == ["log"]
    assert_close(pymdr.pp.like(new, reference, copy=True).X, np.log10(counts()[:3] + 1))


@pytest.mark.parametrize("base", [None, 2])
@pytest.mark.parametrize("normalize", [lambda adata: None, scanpy.pp.normalize_total, pymdr.pp.normalize_library_size])
def test_like_repeats_scanpys_logarithm(normalize, base):
    reference = logged_by(normalize, counts().astype("f4"))
    scanpy.pp.log1p(reference, base=base)
    new = pymdr.pp.like(named(counts()[:3]), reference, copy=True)
    assert_close(new.X, reference.X[:3], 1e-5)
    assert new.uns["log1p"]["base"] == (base or np.e)


def test_like_refuses_what_it_cannot_repeat():
    new = named(counts()[:3])
    normalized = logged_by(scanpy.pp.normalize_total, target_sum=1e4)
    by_scanpy = scanpy.pp.log1p(normalized, copy=True)
    for reference, message in [
        (by_scanpy[:, :100], "what else was done"),
        (pymdr.pp.standardize(by_scanpy, copy=True), "the reference looked like a log scale"),
        (pymdr.pp.log(normalized, copy=True), "the reference looked like raw intensities"),
        (scanpy.pp.scale(logged_by(pymdr.pp.log), copy=True), "changed after pymdr's steps"),
    ]:
        with pytest.raises(ValueError, match=message):
            pymdr.pp.like(new, reference)
    with pytest.raises(ValueError, match="new samples are logged already"):
        pymdr.pp.like(logged_by(scanpy.pp.log1p), logged_by(pymdr.pp.log))
    with pytest.warns(PymdrWarning, match="stay as they are"):
        pymdr.pp.like(new, named(counts()))
    assert np.array_equal(new.X, counts()[:3])


def test_the_record_survives_subsets_and_float32_and_names_no_sample():
    adata = logged_by(pymdr.pp.log, counts(100))
    assert "'s1'" not in repr(adata.uns) and "'s0'" not in repr(adata.uns)
    adata.X = adata.X.astype("f4")
    for part in (adata, adata[::-3, ::-7], adata[1:3, 1:3]):
        assert step_names(part) == ["log"]
    unwitnessed = adata[1:3].copy()
    unwitnessed.X = counts(100)[1:3]
    assert step_names(unwitnessed) == []


def test_a_table_of_coordinates_is_not_called_a_log_scale():
    assert "no usual scale" in str(ValueSummary.of(Samples(VALUES["Swiss roll"][0])))
