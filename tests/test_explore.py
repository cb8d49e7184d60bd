"""Exploring: quiet on samples with labels that mean nothing, loud on what is planted, and right on real studies."""

import importlib
import json
import pkgutil

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from helpers import ROOT, classes, found, in_r, kinds, study, with_effects
from sklearn.linear_model import LinearRegression

import pymdr
from pymdr.annotation.gene_sets import compare_sets
from pymdr.cli import main
from pymdr.design import space
from pymdr.errors import PymdrWarning
from pymdr.findings import KINDS, PRECEDENCE

explore = pymdr.tl.explore


def flagged(result):
    return sorted(zip(result.flags["sample"], result.flags["kind"], strict=True))


def exchanged(adata, column, first, second):
    adata = adata.copy()
    adata.obs.iloc[[first, second], adata.obs.columns.get_loc(column)] = (
        adata.obs[column].iloc[[second, first]].to_numpy()
    )
    return adata


def counts(n=12, seed=0, symbols=()):
    """Two cell types that differ in a fifth of their genes. The first genes have these symbols."""
    rng, is_b = np.random.default_rng(seed), np.arange(n) % 2
    means = rng.lognormal(5.5, 1, 2000) * np.where(
        (np.arange(2000) >= 1600) & (np.arange(2000) % 2 == is_b[:, None]), 0.002, 1
    )
    var = pd.DataFrame(index=[*symbols, *(f"g{gene}" for gene in range(len(symbols), 2000))])
    obs = pd.DataFrame({"type": np.where(is_b, "b", "a")}, [f"s{row}" for row in range(n)])
    return AnnData(rng.poisson(means * rng.gamma(30, 1 / 30, means.shape)).astype(float), obs, var)


def test_the_order_of_findings_names_only_kinds_that_exist():
    for module in pkgutil.walk_packages(pymdr.__path__, "pymdr."):
        if module.name.split(".")[1] in ("audit", "benchmark", "exploration", "selection", "study", "differential"):
            importlib.import_module(module.name)
    assert set(PRECEDENCE) <= set(KINDS) and len(set(PRECEDENCE)) == len(PRECEDENCE)


@pytest.mark.parametrize(
    ("name", "labels", "verdict", "design"),
    [
        ("airway", None, "driver", "~ celltype + dex"),
        ("pasilla", "condition", "driver", "~ type + condition"),
        ("mammary", "Status", "effect", "~ CellType * Status"),
        ("gse96870", None, "driver", "~ sex + time"),
        ("srp026387", None, "driver", "~ replicate + prepost"),
        ("ubilength", None, "driver", "~ condition"),
        ("zebrafish", None, "untestable", "~ treatment"),
    ],
)
def test_real_studies_get_an_analysts_design_in_few_words(name, labels, verdict, design):
    adata = study(name)
    before = adata.X.copy()
    result = explore(adata, labels)
    assert (kinds(result)[0], result.design) == (verdict, design) and result.flags.empty
    assert ("go_on" in kinds(result)) == (name != "zebrafish") and len(repr(result).split()) <= 120
    assert np.array_equal(before, adata.X, equal_nan=True)


def test_axes_are_named_by_their_genes_or_not_at_all():
    result = explore(study("gse96870"))
    genes = result.axis_genes.query("method == 'pca' and axis == 2")["gene"]
    assert genes[:5].tolist() == ["Xist", "Ddx3y", "Eif2s3y", "Kdm5d", "Uty"] and "Xist" in result.gene_values
    assert ["PC2", "sex"] in result.programs[["axis", "program"]].to_numpy().tolist()
    prostate = explore(study("srp026387"))
    assert ["PC1", "cell cycle"] in prostate.programs[["axis", "program"]].to_numpy().tolist()
    assert [own.columns for own in found(prostate, "axis") if "PC1" in own.names] == [("prepost",)]
    assert explore(study("airway")).programs.empty


def test_sex_is_checked_where_it_is_recorded_and_found_where_it_is_not():
    adata = study("gse96870")
    wrong = adata[:, adata.var_names != "Xist"].copy()
    wrong.obs["sex"] = np.where((adata.obs["sex"] == "Male") ^ (np.arange(22) < 3), "Male", "Female")
    assert flagged(explore(wrong, "time")) == [(name, "sex") for name in sorted(adata.obs_names[:3])]
    is_male = adata.obs.pop("sex") == "Male"
    result = explore(adata, "time")
    assert abs(result.hidden_factors["hidden_1"].corr(is_male)) > 0.95
    assert found(result, "hidden_factors")[0].names[0] == "sex"


@pytest.mark.parametrize("labels", [None, "strain", "minute"])
def test_fissions_own_exchange_is_found_whatever_the_labels(labels):
    flags = explore(study("fission"), labels).flags
    assert dict(zip(flags["sample"], flags["partner"], strict=True)) == {
        "GSM1368286": "GSM1368289",
        "GSM1368289": "GSM1368286",
    }


def test_leukaemias_are_driven_by_lineage():
    result = explore(pymdr.datasets.all_leukemia())
    assert found(result, "driver")[0].column == "class" and kinds(result)[0] == "driver" and len(result.flags) < 8
    table = result.annotations.loc[["class", "BT", "mol.biol"]].round(4)
    assert table["share"].tolist() == [0.0998, 0.1896, 0.095]
    assert table["adjusted_share"].tolist() == [0.0926, 0.1278, 0.0579] and (table["p_value"] == 0.001).all()


def test_claims_are_seldom_false_and_planted_effects_are_found(monkeypatch):
    """The quick part of `make calibrate`."""
    monkeypatch.syspath_prepend(ROOT / "reproduce")
    table = importlib.import_module("calibrate").quick_table()
    false, true = table["share"][table["is_null"]], table["share"][~table["is_null"]]
    # Of 30 runs at a true 5%, six or more go wrong three times in a thousand.
    assert false.mean() <= 0.05 and false.max() < 6 / 30 and true.min() >= 0.7, table


def test_shares_are_those_of_a_regression_for_every_gene():
    rng = np.random.default_rng(0)
    X, age, batch = rng.normal(size=(24, 30)), rng.uniform(20, 80, 24), np.arange(24) % 3
    X += 0.05 * age[:, None] + batch[:, None] * rng.normal(size=30)
    age[:2] = np.nan

    def r_squared(design):
        residuals = X[2:] - LinearRegression().fit(design[2:], X[2:]).predict(design[2:])
        return 1 - np.square(residuals).sum() / np.square(X[2:] - X[2:].mean(axis=0)).sum()

    result, both = explore(AnnData(X, {"age": age, "batch": batch}), "age"), np.column_stack([age, np.eye(3)[batch]])
    assert result.annotations.loc["age", "share"] == pytest.approx(r_squared(age[:, None]))
    assert result.label_effect.after == ("batch",)
    assert result.terms.loc["age", "share"] == pytest.approx(r_squared(both) - r_squared(both[:, 1:]))
    assert result.axes.loc["age", "PC1"] == pytest.approx(np.corrcoef(age[2:], result.checks.scores[2:, 0])[0, 1] ** 2)


@pytest.mark.parametrize("labels", [None, "arm", "batch"])
def test_an_exchange_under_a_stronger_batch_is_named_and_mended_but_not_applied(labels):
    adata = with_effects(np.random.default_rng(0), 400, batch=(3, np.arange(16) // 8), arm=(1, np.arange(16) % 2))
    wrong = exchanged(adata, "arm", 2, 5)
    result = explore(wrong, labels)
    assert kinds(result)[0] == "exchanged" and result.flags["partner"].tolist() == ["s5", "s2"]
    assert result.mended["arm"].tolist() == adata.obs["arm"].tolist() != wrong.obs["arm"].tolist()
    assert "go_on" not in kinds(result) and result.main_columns[0] == "arm"


@pytest.mark.parametrize("n", [6, 30])
def test_an_outlier_and_a_copy_are_named(n):
    rng = np.random.default_rng(1)
    far = with_effects(rng, 400, arm=(1, np.arange(n) % 2))
    copied = far.copy()
    far.X[3] += 2.5 * rng.normal(size=400)
    copied.X[4] = copied.X[2] + 0.01 * rng.normal(size=400)
    assert flagged(explore(far)) == [("s3", "outlier")]
    assert flagged(explore(copied)) == [("s2", "duplicate"), ("s4", "duplicate")]


@pytest.mark.parametrize("labels", [None, "tumour", "other"])
def test_a_class_that_varies_more_has_no_outliers_whichever_column_is_named(labels):
    rng, is_tumour = np.random.default_rng(0), np.arange(40) >= 28
    X = rng.normal(size=(40, 300)) * np.where(is_tumour, 2.5, 1)[:, None] + is_tumour[:, None] * rng.normal(size=300)
    assert explore(AnnData(X, {"tumour": is_tumour, "other": np.arange(40) % 2}), labels).flags.empty


def test_a_sample_with_only_some_markers_of_another_class_is_no_mixture():
    adata = counts()
    mixture = np.round(0.7 * adata.X[0] + 0.3 * adata.X[1] * adata.X[0].sum() / adata.X[1].sum())
    adata.X[0] = np.where(np.arange(adata.n_vars) % 10 < 6, mixture, adata.X[0])
    assert "mixed" not in kinds(explore(adata))


def test_poor_and_mixed_libraries_are_named():
    adata = counts(symbols=["MT-CO1", "MT-ND1", "ERCC-00002"])
    assert explore(adata).flags.empty
    adata.X[0] = np.round(0.7 * adata.X[0] + 0.3 * adata.X[1] * adata.X[0].sum() / adata.X[1].sum())
    adata.X[3] = np.random.default_rng(0).binomial(adata.X[3].astype(int), 0.05)
    adata.X[4, :2] = adata.X[4].sum() // 4
    result = explore(adata)
    assert flagged(result) == [("s0", "mixed"), ("s3", "shallow"), ("s4", "quality")]
    assert found(result, "mixed")[0].size == pytest.approx(0.3, abs=0.15)
    totals, quality = adata.X.sum(axis=1), result.quality
    assert quality["library size"].tolist() == totals.tolist()
    np.testing.assert_allclose(quality["mitochondrial share"], adata.X[:, :2].sum(axis=1) / totals)
    np.testing.assert_allclose(quality["spike-in share"], adata.X[:, 2] / totals)
    np.testing.assert_allclose(quality["share of top genes"], np.sort(adata.X)[:, -20:].sum(axis=1) / totals)


def test_hidden_factors_agree_with_sva(tmp_path):
    adata = with_effects(
        np.random.default_rng(0), 500, arm=(0.7, np.arange(24) % 2), batch=(1, np.arange(24) // 10 % 2)
    )
    batch = adata.obs.pop("batch")
    result = explore(adata, "arm")
    code = "invisible(capture.output(found <- sva::sva(t(X), model.matrix(~ arm, s), n.sv = 1)))\ncat(found$sv)"
    theirs = in_r(code, tmp_path, "sva", X=adata.X, s=adata.obs)
    assert abs(np.corrcoef(theirs, result.hidden_factors["hidden_1"])[0, 1]) > 0.98
    assert sorted(found(result, "groups")[0].numbers.values()) == sorted(batch.value_counts())
    assert explore(classes(p=300)).hidden_factors.shape == (30, 0)


def test_gene_sets_are_tested_as_by_camerapr(tmp_path):
    rng = np.random.default_rng(0)
    statistics, sets = rng.normal(size=500) + (np.arange(500) < 30), {"a": np.arange(30), "b": np.arange(100, 180)}
    code = "cat(limma::cameraPR(x[[1]], list(1:30, 101:180), sort = FALSE)$PValue)"
    np.testing.assert_allclose(
        compare_sets(statistics, sets)["p_value"], in_r(code, tmp_path, "limma", x=statistics), 1e-6
    )
    adata = classes(shift=0, p=500)
    adata.X[15:, :30] += 2
    lines = [[name, "", *adata.var_names[genes].str.upper()] for name, genes in sets.items()]
    (tmp_path / "sets.gmt").write_text("\r\n".join(map("\t".join, lines)))
    assert explore(adata, gene_sets=tmp_path / "sets.gmt").programs[["axis", "program"]].to_numpy().tolist() == [
        ["PC1", "a"]
    ]
    pymdr.tl.select_genes(adata, "class", gene_sets=tmp_path / "sets.gmt", n_resamples=0)
    tests = pymdr.tl.stored_selection(adata).gene_set_tests
    assert tests.loc[0, ["gene_set", "direction"]].tolist() == ["a", "up"] and tests.loc[0, "fdr"] < 1e-6


def test_identifiers_get_their_symbols():
    for identifiers, symbol in (
        (["ENSMUSG00000086503.4", "ENSMUSG00000069045"], "Xist"),
        (["213742", "26900"], "Xist"),
    ):
        adata = AnnData(np.random.default_rng(0).normal(size=(6, 2)) * [9, 1], var=pd.DataFrame(index=identifiers))
        assert explore(adata).axis_genes["label"][0] == f"{identifiers[0]} ({symbol})"


def test_many_samples_give_the_same_shares_and_every_one_is_checked(monkeypatch):
    adata = with_effects(np.random.default_rng(0), 80, arm=(1, np.arange(150) % 3))
    adata.X[140], adata.X[141] = 4 * adata.X[140], adata.X[6]
    exact = explore(adata)
    monkeypatch.setattr(space, "ALL_PAIRS_UP_TO", 100)
    many = explore(adata)
    assert many.annotations["share"].item() == pytest.approx(exact.annotations["share"].item())
    assert flagged(exact) == flagged(many) == [("s140", "outlier"), ("s141", "duplicate"), ("s6", "duplicate")]


def test_without_a_table_it_says_so_and_names_clear_groups(tmp_path):
    adata = AnnData(
        classes((4, 4), p=200).X, pd.DataFrame(index=[f"{arm}_{n}" for arm in ("wt", "ko") for n in range(4)])
    )
    result = explore(adata)
    assert kinds(result)[0] == "no_table" and sorted(found(result, "groups")[0].names) == ["ko", "wt"]
    assert "Sample distances" in result.report(tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("change", ["values", "column", "deletion"])
def test_the_result_comes_back_from_a_file_and_knows_when_it_is_stale(tmp_path, change):
    adata = exchanged(classes(), "class", 3, 20)
    adata.obs["day"], adata.obs["a/b"] = pd.date_range("2020-01-01", periods=30), [1.5, np.nan, 2.5] * 10
    result = explore(adata, "class")
    pymdr.write(adata, tmp_path / "data.h5ad")
    saved = pymdr.read(tmp_path / "data.h5ad")
    saved.obs["new"] = 1
    assert repr(pymdr.tl.stored_exploration(saved)) == repr(result)
    pd.testing.assert_frame_equal(pymdr.tl.stored_exploration(saved).findings, result.findings)
    if change == "values":
        saved.X[3, 3] += 1
    elif change == "column":
        saved.obs["a/b"] = saved.obs["a/b"].fillna(0)
    else:
        del saved.obs["day"]
    with pytest.warns(PymdrWarning, match="out of date"):
        assert kinds(pymdr.tl.stored_exploration(saved))[0] == "out_of_date"


def test_the_line_that_leaves_flagged_samples_out_works(tmp_path, capsys, open_page):
    adata = classes(p=200)
    adata.obs_names = ["<b>far</b>", "=copy one", *adata.obs_names[2:]]
    adata.X[0], adata.X[5] = 4 * adata.X[0], adata.X[1]
    namespace = {"adata": adata}
    exec(repr(explore(adata)).partition("would drop: ")[2].splitlines()[0], namespace)
    assert set(adata.obs_names) - set(namespace["adata"].obs_names) == {"<b>far</b>", "s5"}

    adata.write_h5ad(tmp_path / "data.h5ad")
    command = ["explore", str(tmp_path / "data.h5ad"), "-o", str(tmp_path / "out")]
    assert main(command) == 0
    assert pd.read_csv(tmp_path / "out/flags.csv")["sample"].tolist() == ["<b>far</b>", "'=copy one", "s5"]
    findings = json.loads((tmp_path / "out/findings.json").read_text())
    assert findings["status"] == "stop" and findings["findings"][0]["samples"] == ["s5", "=copy one"]
    assert "<b>far" not in "".join(file.read_text() for file in tmp_path.glob("out/*_mqc.json"))
    page = open_page(tmp_path / "out/report.html")
    assert "--exclude '<b>far</b>' s5" in page.inner_text("#flagged-samples")
    assert page.locator("figure.picture").count() == 2
    assert main([*command, "--exclude", "<b>far</b>", "s5"]) == 0
    assert pd.read_csv(tmp_path / "out/flags.csv").empty and "You can go on" in capsys.readouterr().out


def test_a_removed_batch_is_shown_before_and_after_and_its_kept_column_is_not_tested():
    adata = classes((20, 20), shift=0, p=500)
    adata.obs["batch"] = np.repeat(["x", "y", "x", "y"], [17, 3, 3, 17])
    adata.X += (adata.obs["batch"] == "x").to_numpy()[:, None]
    pymdr.pp.remove_batch(adata, "batch", keep="class")
    result = explore(adata, "class")
    assert np.isnan(result.annotations.loc["class", "p_value"]) and kinds(result)[0] == "seen_effect"
    assert result.before.variance_ratio[0] > 3 * result.checks.variance_ratio[0]
    assert "Before and after" in pymdr.tl.stored_exploration(adata).page().html()


def test_a_depth_that_merely_follows_the_design_explains_nothing_away():
    rng, treated = np.random.default_rng(0), np.arange(16) >= 8
    means = rng.lognormal(4, 1, 1000) * np.where(treated[:, None] & (np.arange(1000) < 200), 3, 1)
    adata = AnnData(rng.poisson(means * rng.gamma(20, 0.05, means.shape)), {"treated": treated})
    result = explore(adata, "treated")
    assert result.annotations.loc["library size", "p_value"] < 0.01  # still shown, as what it is
    assert result.drivers["column"].tolist() == ["treated"] and result.confounded.empty
    assert result.label_effect.after == () and result.label_effect.p_value < 0.01


def test_leading_components_can_stand_for_the_genes():
    adata = pymdr.tl.pca(classes(), 5, copy=True)
    expected = explore(AnnData(adata.obsm["X_pca"][:, :3], adata.obs)).annotations
    pd.testing.assert_frame_equal(explore(adata, n_pcs=3).annotations, expected)


def test_a_degraded_library_of_a_man_is_not_taken_for_a_woman():
    shown = found(pymdr.tl.explore(study("srp026387"), "prepost"), "sex_shown")[0]
    assert (shown.female, shown.male) == (0, 13)
