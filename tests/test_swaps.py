"""Swaps are named, no good sample is accused, and the mended table does no harm."""

import importlib
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from helpers import ROOT, in_r, kinds, shared, study, with_effects
from hypothesis import given
from hypothesis import strategies as st

import pymdr
from pymdr.cli import main

explore = pymdr.tl.explore


def exchanged(adata, first, second, columns=None):
    order = np.arange(adata.n_obs)
    order[[first, second]] = second, first
    moved = {name: adata.obs[name].array.take(order) for name in columns or adata.obs}
    return AnnData(adata.X, adata.obs.assign(**moved), adata.var, dict(adata.uns))


def same(mended, table):
    return mended[list(table)].astype(str).to_numpy().tolist() == table.astype(str).to_numpy().tolist()


def factorial(n=18, seed=0, batch_size=1):
    rows = np.arange(n)
    effects = {"genotype": (1, rows % 2), "diet": (1, rows // 2 % 3), "batch": (batch_size, rows * 2 // n)}
    return with_effects(np.random.default_rng(seed), 400, **effects)


@given(pair=st.sampled_from([(a, b) for a, b in combinations(range(18), 2) if a % 6 != b % 6]), seed=st.integers(0, 9))
def test_two_exchanged_rows_are_named_and_put_back(pair, seed):
    truth = factorial(seed=seed)
    result = explore(exchanged(truth, *pair))
    assert sorted(result.flags["sample"]) == sorted(truth.obs_names[list(pair)]) and same(result.mended, truth.obs)
    assert np.flatnonzero(result.mended["pymdr_change"] != "").tolist() == list(pair)
    assert set(result.flags["action"]) == {"check"} and "exclusion" not in kinds(result)
    assert explore(AnnData(truth.X, result.mended)).flags.empty


def test_every_exchange_in_both_of_mammarys_factors_is_put_right():
    truth = study("mammary")
    pymdr.pp.prepare(truth)
    pairs = [pair for pair in combinations(range(12), 2) if (truth.obs.iloc[pair[0]] != truth.obs.iloc[pair[1]]).all()]
    assert len(pairs) == 24 and all(same(explore(exchanged(truth, *pair)).mended, truth.obs) for pair in pairs)


def test_a_sample_that_has_lost_its_replicate_is_not_accused():
    truth = study("mammary")
    assert all(explore(truth[np.arange(12) != lost].copy()).flags.empty for lost in (0, 1, 4, 5))


def test_a_label_that_is_wrong_alone_is_named_beside_a_batch_and_not_mended():
    adata = factorial(batch_size=3)
    adata.obs.loc["s4", "genotype"] = "g1"
    result = explore(adata)
    assert result.flags[["sample", "kind", "partner"]].to_numpy().tolist() == [["s4", "mislabelled", ""]]
    assert result.mended is None


def test_tubes_exchanged_before_the_batches_were_made_keep_their_batch():
    truth = factorial(24, batch_size=2)
    assert same(explore(exchanged(truth, 0, 15, ["genotype", "diet"])).mended, truth.obs)


@pytest.mark.parametrize("seed", range(5))
def test_a_batch_that_the_wrong_labels_hide_is_kept_too(seed):
    rows = np.arange(8)
    truth = with_effects(np.random.default_rng(seed), 400, arm=(1, rows % 2), batch=(0.5, rows // 4))
    assert same(explore(exchanged(truth, 0, 7, ["arm"])).mended, truth.obs)


def test_a_batch_never_accuses_and_nor_does_a_column_that_many_do_not_follow():
    assert explore(exchanged(factorial(batch_size=3), 0, 12, ["batch"])).flags.empty
    adata = factorial(36, batch_size=2)
    adata.obs["shelf"] = adata.obs.pop("batch").mask(
        np.arange(36) % 5 == 0, lambda old: old.map({"b0": "b1", "b1": "b0"})
    )
    result = explore(adata, "genotype")
    assert result.flags.empty and "'shelf'" not in result.findings.query("kind == 'labels_fine'")["text"].item()


def test_the_few_samples_that_keep_a_batch_from_being_the_labels_are_not_accused(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "reproduce")
    shared("data")
    trials, null_samples = map(importlib.import_module, ("trials", "null_samples"))
    for seed in (40, 78, 85):  # 24 real samples in two batches, of which four are of the other batch's arm
        adata = trials.design("confounded", np.random.default_rng(seed), null_samples.SOURCES["first real sets"])
        assert not set(explore(adata, "arm").flags["kind"]) & {"mislabelled", "atypical"}


def test_an_untouched_study_in_five_batches_is_left_in_peace(monkeypatch, tmp_path):
    shared("data")
    in_r("cat(1)", tmp_path, "bladderbatch")
    monkeypatch.syspath_prepend(ROOT / "reproduce")
    adata = importlib.import_module("null_samples").bladder()
    for name in ("shelf", "batch"):
        adata.obs.columns = ["sample", "outcome", name, "cancer"]
        result = explore(adata, "cancer")
        assert result.flags.empty and "stop" not in set(result.findings["status"])
    assert sorted(explore(exchanged(adata, 0, 30, ["cancer"]), "cancer").flags["sample"]) == sorted(
        adata.obs_names[[0, 30]]
    )


def test_the_courses_pair_is_found_among_six_arrays():
    assert explore(study("gse37599")).flags[["sample", "partner"]].to_numpy().tolist() == [["b1", "c2"], ["c2", "b1"]]


@pytest.mark.parametrize(("n_times", "named"), [(2, ["s0", "s1", "s2", "s3"]), (3, ["s0", "s3"])])
def test_an_exchange_between_two_patients_is_mended_only_if_the_partner_is_sure(n_times, named):
    rows = np.arange(6 * n_times)
    truth = with_effects(np.random.default_rng(0), 400, patient=(1, rows // n_times), time=(1, rows % n_times))
    result = explore(exchanged(truth, 0, n_times))
    assert sorted(result.flags["sample"]) == named and result.findings["status"][0] == "stop"
    assert result.mended is None if n_times == 2 else same(result.mended, truth.obs)


def test_two_exchanges_between_the_same_classes_have_no_sure_partners():
    truth = with_effects(np.random.default_rng(0), 400, arm=(1, np.arange(24) % 2))
    result = explore(exchanged(exchanged(truth, 0, 1), 4, 7))
    assert sorted(result.flags["sample"]) == ["s0", "s1", "s4", "s7"] and result.mended is None


def test_no_mended_row_is_one_that_the_design_lacks():
    truth = study("gse96870")
    pymdr.pp.prepare(truth)
    first, second = (np.flatnonzero(truth.obs["time"] == day)[0] for day in ("Day0", "Day8"))
    for columns in (None, ["time", "infection"], ["time"]):
        given = exchanged(truth, first, second, columns)
        result = explore(given)
        assert truth.obs_names[[first, second]].isin(result.flags["sample"]).all()
        assert result.mended is None or same(result.mended, truth.obs[["sex", "time", "infection"]])


def test_the_mended_sheet_reads_back_as_it_was(tmp_path):
    truth = factorial()
    truth.obs["genotype"] = truth.obs["genotype"].map({"g0": "+/+", "g1": "-Cre"})
    truth.obs["weeks"] = pd.array([None, *range(8, 25)], "Int64")
    truth.obs["code"] = [f"0{row}" for row in range(18)]
    truth.to_df().T.to_csv(tmp_path / "x.csv")
    truth.obs.to_csv(tmp_path / "truth.csv")
    exchanged(truth, 1, 4).obs.to_csv(tmp_path / "given.csv")
    assert main(["explore", str(tmp_path / "x.csv"), "-s", str(tmp_path / "given.csv"), "-o", str(tmp_path / "o")]) == 0
    mended, expected = (
        pymdr.read(tmp_path / "x.csv", tmp_path / name).obs for name in ("o/samples_mended.csv", "truth.csv")
    )
    pd.testing.assert_frame_equal(mended.drop(columns="pymdr_change"), expected)
    assert (tmp_path / "o/samples_mended.csv").read_text().splitlines()[3] == "s2,+/+,d1,b0,9,02,"


def test_the_extremes_of_large_overlapping_classes_are_not_accused():
    rng, classes = np.random.default_rng(7), np.arange(500) % 2
    X = rng.normal(size=(500, 2000)) + rng.normal(size=(500, 5)) @ rng.normal(size=(5, 2000)) * 0.3
    X += 0.11 * np.outer(classes, rng.normal(size=2000))
    result = pymdr.tl.explore(AnnData(X, {"arm": np.array(["a", "b"])[classes]}), "arm")
    assert "mislabelled" not in set(result.flags["kind"])


def test_no_sample_lies_with_the_other_sex():
    adata = study("pickrell")[20:61]
    result = explore(AnnData(adata.X.copy(), adata.obs.copy()), "sex")  # without names, no marker tells the sex
    assert result.annotations.loc["sex", "p_value"] < 0.1 and "atypical" not in kinds(result)


def test_a_swap_that_hides_the_effect_from_its_test_is_still_named(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "reproduce")
    shared("data")
    adata = exchanged(importlib.import_module("null_samples").real_set("alon"), 18, 23)
    result = explore(adata)
    assert result.annotations.loc["class", "p_value"] > 0.05
    assert adata.obs_names[[18, 23]].isin(result.flags["sample"]).all()
