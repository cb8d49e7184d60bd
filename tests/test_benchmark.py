from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import QUICK, classes, found, kinds
from scipy import stats
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.svm import SVC

import pymdr
from pymdr.benchmark.candidates import embed_grid
from pymdr.benchmark.options import PROTOCOLS, check_settings
from pymdr.benchmark.scoring import score_method
from pymdr.benchmark.tables import table_of
from pymdr.benchmark.targets import Classes
from pymdr.core.geometry import Geometry
from pymdr.core.samples import Samples
from pymdr.reducers import all_methods
from pymdr.scoring.splits import Split
from pymdr.scoring.uncertainty import Evidence, holm


def benchmark(adata, labels="class", methods=("pca", "isomap"), dims=2, n_splits=6, **options):
    return pymdr.tl.benchmark(adata, labels, methods, dims, n_splits, **{**QUICK, **options})


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_every_method_separates_three_clear_classes(protocol):
    result = benchmark(classes((9, 12, 9)), methods=None, dims=(2, "auto"), n_splits=3, protocol=protocol)
    summary = result.summary()
    methods = {"pca", "kernel_pca", "isomap", "isomap_mod", "lle", "laplacian_eigenmaps", "diffusion_map", "mvu"}
    methods |= set() if protocol == "paper" else {"tsne"}
    assert set(summary["method"]) == {*methods, "no_reduction", "majority"}
    assert len(result.scores) == 3 * (2 * len(methods) + 2) and summary["balanced_accuracy"].is_monotonic_decreasing
    assert (summary.query("dim == 'auto' and method != 'isomap_mod'")["accuracy"] > 0.9).all()
    assert summary.iloc[-1][["method", "accuracy", "balanced_accuracy"]].tolist() == [
        "majority",
        pytest.approx(0.4),
        pytest.approx(1 / 3),
    ]
    assert set(result.davies_bouldin["dim"]) == {2, 3, 5, 10}


def test_tsne_is_fitted_once_for_each_dimension():
    adata = classes()
    result = benchmark(adata, methods="tsne", dims=(2, 3, 5, "auto"), n_splits=2)
    for dim in (2, 3):
        np.testing.assert_allclose(result.picture("tsne", dim).embedding, pymdr.TSNE(dim).fit_transform(adata.X), 1e-3)
    rows = result.summary().query("method == 'tsne'").set_index("dim")
    assert rows.loc["auto", "n_components"] == 2 and "at most 3" in rows.loc[5, "error"] and result.failures.empty


def test_the_search_is_scikit_learns_with_ties_to_the_lowest():
    adata, ks = classes((12, 12), shift=0.7), [5, 7, 9]
    result = benchmark(adata, methods="isomap", dims=(3, "auto"), n_splits=1, grid={"n_neighbors": ks})
    train, codes = ~result.is_test[0], adata.obs["class"].cat.codes.to_numpy()
    cells = []
    for k in ks:
        embedding = all_methods()["isomap"].fit_available(
            Geometry(Samples(adata.X)), {"n_components": 15, "n_neighbors": k}
        )
        for dim in range(2, embedding.embedding.shape[1] + 1):
            Y = embedding.embedding[train, :dim]
            predicted = cross_val_predict(SVC(gamma=1 / Y.var(axis=0).sum()), Y, codes[train], cv=LeaveOneOut())
            cells.append(((predicted != codes[train]).sum(), dim, k))
    for row, (errors, dim, k) in zip(
        result.scores[:2].itertuples(), [min(c for c in cells if c[1] == 3), min(cells)], strict=True
    ):
        assert (row.n_components, row.n_neighbors, row.loo_accuracy) == (dim, k, 1 - errors / 16)


def test_noise_scores_chance_except_under_the_papers_protocol():
    means = {protocol: [] for protocol in PROTOCOLS}
    for seed in range(24):
        for protocol in PROTOCOLS:
            result = benchmark(
                classes(shift=0, p=200, seed=seed), methods="lle", dims="auto", n_splits=4, protocol=protocol
            )
            means[protocol].append(result.scores.query("method == 'lle'")["accuracy"].mean())
    assert abs(np.mean(means["nested"]) - 0.5) < 0.05 and abs(np.mean(means["inductive"]) - 0.5) < 0.05
    assert np.mean(means["paper"]) > 0.6


@pytest.mark.parametrize("protocol", ["nested", "inductive"])
def test_test_labels_influence_no_choice(protocol):
    geometry = Geometry(Samples(classes(shift=0.5).X))
    settings = check_settings("lle", (2, "auto"), protocol, None, 20)
    source = geometry if protocol == "inductive" else embed_grid("lle", geometry, settings)
    codes, is_test = np.repeat([0, 1], 15), np.arange(30) % 3 == 0
    split = Split(0, np.flatnonzero(~is_test), np.flatnonzero(is_test))
    true, flipped = (
        table_of(score_method("lle", [source], [split], Classes(labels, np.arange(30), True), settings).scores)
        for labels in (codes, np.where(is_test, 1 - codes, codes))
    )
    scores = ["accuracy", "balanced_accuracy"]
    pd.testing.assert_frame_equal(true.drop(columns=scores), flipped.drop(columns=scores))
    np.testing.assert_allclose(true["accuracy"], 1 - flipped["accuracy"])


def test_unrelated_labels_have_no_winner():
    result = benchmark(classes(shift=0), methods=None, dims=(2, 3), n_splits=10)
    assert (
        result.verdict()[0]
        == f"No difference between the classes a and b was found beyond chance (p = {result.p_value:.2f})."
    )
    assert "no_winner" in kinds(result) and "best_picture" not in kinds(result)


def test_a_method_that_clearly_beats_pca_is_named():
    adata = classes((45, 45), shift=0, p=12)
    angle = np.linspace(0, 4 * np.pi, 90, endpoint=False)
    adata.X *= 0.02
    adata.X[:, :3] += np.column_stack([3 * np.cos(angle), 3 * np.sin(angle), 2.5 * (angle > 2 * np.pi - 0.01)])
    assert found(benchmark(adata, n_splits=20), "against_pca")[0].names == ("2", "isomap")


def test_splits_keep_proportions_and_skip_the_unlabelled():
    adata = classes((58, 19, 5), shift=1)
    adata.obs["class"] = adata.obs["class"].where(adata.obs["class"] != "c")  # leaves an unused level
    result = benchmark(adata)
    assert [result.is_test[:, part].sum(axis=1).tolist() for part in np.split(np.arange(82), [58, 77])] == [
        [19] * 6,
        [6] * 6,
        [0] * 6,
    ]
    assert result.picture("pca").embedding.shape == (82, 2) and list(result.samples["class"].cat.categories) == [
        "a",
        "b",
    ]
    assert result.summary().set_index("method").loc["majority", "accuracy"] == pytest.approx(19 / 25)


def test_labels_of_any_type_give_the_same_scores():
    adata = classes(shift=0.5)
    is_b = (adata.obs["class"] == "b").to_numpy()
    expected = benchmark(adata).scores
    shuffled = adata.obs["class"].sample(frac=1, random_state=0)
    for labels in (
        is_b,
        is_b * 7,
        is_b * 1.0,
        pd.array(is_b, "boolean"),
        np.where(is_b, "y", "x").tolist(),
        " Class",
        shuffled,
    ):
        pd.testing.assert_frame_equal(benchmark(adata, labels).scores, expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": ["a"] * 30}, "only one class, 'a'"),
        ({"labels": ["a"] * 28 + ["rare"] * 2}, "Class 'rare' .* only 2 samples"),
        ({"labels": "age", "select": True}, "select needs classes, and 'age' is continuous"),
        ({"labels": "clas"}, "no sample column 'clas'. There are: 'class', 'age'"),
        ({"groups": "class"}, "only 1 group"),
        ({"groups": [None, *range(29)]}, "missing for 1"),
        ({"methods": "phate"}, "method must be one of pca"),
        ({"dims": 30}, "dims .* from 1 to 29"),
        ({"protocol": "fair"}, "protocol must be one of"),
        ({"n_splits": 0}, "n_splits"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"grid": {"n_neighbors": [5, 40]}}, "got 40"),
        ({"grid": {"sigma": 1}}, "no parameter of pca, isomap"),
    ],
)
def test_bad_settings_are_named(options, message):
    adata = classes()
    adata.obs["age"] = np.arange(30) + 20
    with pytest.raises(ValueError, match=message):
        benchmark(adata, **options)


def test_a_patient_is_never_on_both_sides_of_either_split():
    inner, outer = ({None: [], "sample": [], "patient": []} for _ in range(2))
    for seed in range(4):
        patients = classes((10, 10), shift=0, seed=seed)
        X = np.repeat(patients.X, 3, axis=0) + np.random.default_rng(seed).normal(0, 0.05, (60, 40))
        adata = classes((30, 30))
        adata.X, adata.obs["patient"] = X, np.arange(60) // 3
        adata.obs["sample"] = np.arange(60)
        for groups in inner:
            result = benchmark(adata, methods="pca", dims=10, groups=groups)
            inner[groups] += result.scores["loo_accuracy"].dropna().tolist()
            outer[groups] += result.scores.query("method == 'pca'")["accuracy"].tolist()
        assert np.isin(result.is_test.reshape(6, 20, 3).sum(axis=2), [0, 3]).all()
    assert np.mean(outer["patient"]) < 0.62 < 0.85 < np.mean(outer["sample"]) and outer[None] == outer["patient"]
    assert np.mean(inner["patient"]) < 0.62 < 0.8 < np.mean(inner["sample"]) and inner[None] == inner["patient"]


def test_groups_may_hold_several_classes():
    adata = classes()
    result = benchmark(adata, groups=np.arange(30) % 15)
    assert (result.is_test[:, :15] == result.is_test[:, 15:]).all() and (result.is_test.sum(axis=1) == 10).all()


def test_a_failing_method_gives_its_reason_and_the_others_finish(monkeypatch, tmp_path):
    def broken(geometry, **params):
        raise RuntimeError("out of order")

    monkeypatch.setitem(all_methods(), "lle", replace(all_methods()["lle"], solve=broken))
    result = benchmark(classes(), methods=["lle", "kernel_pca", "pca"], grid={"sigma": [1e-3]})
    summary = result.summary().set_index("method")
    assert "out of order" in summary.loc["lle", "error"] and "identity" in summary.loc["kernel_pca", "error"]
    assert summary["accuracy"].isna().sum() == 2 and summary.loc["pca", "accuracy"] == 1
    assert len(result.failures) == 7 and "out of order" in result.report(tmp_path / "r.html").read_text("utf-8")


def test_a_collapsed_axis_is_never_scored():
    adata = classes()
    adata.X[0] *= 1e4
    assert "collapsed" in benchmark(adata, methods="diffusion_map").scores["error"][0]


@pytest.mark.parametrize("protocol", ["nested", "inductive"])  # in threads, and in processes
def test_the_number_of_processes_does_not_matter(protocol):
    options = {"methods": ["lle", "mvu"], "protocol": protocol, "n_splits": 3}
    one, two = (benchmark(classes(shift=0.5), n_jobs=n, **options) for n in (1, 2))
    pd.testing.assert_frame_equal(one.scores, two.scores, check_exact=True)


@pytest.mark.parametrize("methods", ["pca", ["pca", "mvu"]])
def test_the_result_comes_back_from_h5ad(methods, tmp_path):
    adata = classes()
    adata.obs.iloc[0, 0] = None
    result = benchmark(adata, methods=methods, dims=(2, "auto"))
    adata.write_h5ad(tmp_path / "result.h5ad")
    restored = pymdr.tl.stored_benchmark(pymdr.read(tmp_path / "result.h5ad"))
    pd.testing.assert_frame_equal(restored.scores, result.scores)
    assert restored.report(tmp_path / "a.html").read_bytes() == result.report(tmp_path / "b.html").read_bytes()


def test_a_result_of_format_1_reports_without_what_it_lacks():
    result = pymdr.tl.stored_benchmark(pymdr.read(Path(__file__).parent / "data/format_1.h5ad"))
    page = result.page()
    assert "unverified" in kinds(result) and "weighted" not in page.methods and "PERMANOVA" not in page.methods
    assert {section.title for section in page.sections}.isdisjoint({"Which classes are confused", "Flagged samples"})
    with pytest.raises(ValueError, match="Run the benchmark again"):
        result.confusion()


def test_intervals_are_nadeau_and_bengios_but_never_of_zero_width():
    evidence, scores = Evidence(np.array([500, 500]), 0.5), np.array([0.6, 0.7, 0.65, 0.62] * 10)
    half = stats.t.ppf(0.975, 39) * np.sqrt((1 / 40 + 0.5) * scores.var(ddof=1))
    assert evidence.interval(scores) == pytest.approx((scores.mean() - half, scores.mean() + half))
    wilson = stats.binomtest(10, 10).proportion_ci(method="wilson")
    assert Evidence(np.array([5, 5]), 0.5).interval(np.ones(100)) == pytest.approx(tuple(wilson))
    np.testing.assert_allclose(holm(np.array([0.04, np.nan, 0.01, 0.03])), [0.06, np.nan, 0.03, 0.06])


@pytest.mark.parametrize(("size", "protocol", "n_splits"), [(6, "nested", 100), (45, "nested", 20), (45, "paper", 100)])
def test_few_samples_get_more_splits_and_the_paper_gets_its_own(size, protocol, n_splits):
    result = pymdr.tl.benchmark(classes((size, size)), "class", "pca", 2, protocol=protocol, n_jobs=1, progress=False)
    assert result.scores["split"].nunique() == result.about["n_splits"] == n_splits
