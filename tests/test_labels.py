"""Labels reach the right samples and the right classes."""

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData

import pymdr
from pymdr.design.caveats import label_findings
from pymdr.errors import PymdrWarning
from pymdr.scoring.labels import encode
from pymdr.store.columns import read_classes
from pymdr.store.history import reading_notes

NUMBERS = [7, 2, 11, 4, 9, 1, 12, 3, 6, 10, 5, 8]
CLASSES = ["ctl"] * 6 + ["trt"] * 6


@pytest.mark.parametrize(
    ("usual", "stray"),
    [("tumour", "Tumour"), ("WT", "wt"), ("P1", "p1"), ("T cell", "T  Cell "), ("day 1", "Day1"), ("Aa", "Aa ")],
)
def test_spellings_of_one_name_are_merged(usual, stray):
    with pytest.warns(PymdrWarning, match=f"{stray!r} as {usual!r}"):
        labels = encode([stray, usual, None, "other", usual], 5)
    assert labels.as_categorical().tolist() == [usual, usual, np.nan, "other", usual]
    assert next(label_findings(labels)).kind == "spellings"


@pytest.mark.parametrize(
    "names", [["AA", "Aa", "aa"], ["AaBb", "aabb"], ["A/a", "a/a"], ["Rht Bb", "Rht BB"], ["1 mM", "1 MM"], ["A", "a"]]
)
def test_case_that_may_carry_meaning_stays_and_is_named(names):
    with pytest.warns(PymdrWarning, match="kept apart"):
        labels = encode(names, len(names))
    assert labels.as_categorical().tolist() == names


def test_groups_ignore_case_and_may_be_none():
    with pytest.warns(PymdrWarning, match="taken as one"):
        assert encode(["A", "a", "P1", "p1"], 4, ignore_case=True).codes.tolist() == [0, 0, 1, 1]
    assert encode(["1 11", "11 1", "111", "111"], 4, ignore_case=True).counts.tolist() == [1, 1, 2]


def test_small_classes_are_set_aside_while_two_remain():
    labels = encode(list("abbbcccddd"), 10)
    kept = labels.without_small_classes()
    assert (kept.classes, kept.codes.tolist()) == (list("bcd"), [-1, 0, 0, 0, 1, 1, 1, 2, 2, 2])
    assert next(label_findings(kept)).classes == ("a",)
    assert labels.without_small_classes(np.array([0, 1, 1, 2, 3, 4, 5, 6, 7, 8])).set_aside == ("a", "b")
    assert encode(list("abbb"), 4).without_small_classes().classes == ["a", "b"]


@pytest.mark.parametrize("names", [[f"s{number}" for number in NUMBERS], NUMBERS])
def test_a_series_is_matched_by_name(names):
    points = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 3)), names)
    labels = pd.Series(CLASSES, names).sort_index()
    right = pymdr.metrics.davies_bouldin(points.to_numpy(), CLASSES)
    assert pymdr.metrics.davies_bouldin(points, labels) == right
    assert pymdr.metrics.davies_bouldin(points.to_numpy(), labels) != right
    assert pymdr.metrics.trustworthiness(points, points.sort_index(), 3) == 1
    adata = AnnData(points.to_numpy(), pd.DataFrame(index=[str(name) for name in names]))
    assert read_classes(adata, labels).as_categorical().tolist() == CLASSES
    with pytest.raises(ValueError, match="does not match"):
        pymdr.metrics.davies_bouldin(points, labels.rename(lambda name: f"other {name}"))


def joined(tmp_path, names, **sheet):
    pd.DataFrame(np.arange(36).reshape(3, 12) ** 2, ["g1", "g2", "g3"], names).to_csv(tmp_path / "data.csv")
    pd.DataFrame({**sheet, "group": CLASSES}).to_csv(tmp_path / "sheet.csv", index=False)
    return pymdr.read(tmp_path / "data.csv", tmp_path / "sheet.csv")


@pytest.mark.parametrize(("counter", "key"), [("No", "sample"), ("index", "library"), ("", "mouse")])
def test_a_sheet_is_not_joined_through_its_row_counter(tmp_path, counter, key):
    adata = joined(tmp_path, NUMBERS, **{counter: range(1, 13), key: NUMBERS})
    assert adata.obs["group"].tolist() == CLASSES
    assert repr(key) in reading_notes(adata)[-1]


def test_samples_numbered_in_order_are_joined_despite_a_column_that_matches_by_luck(tmp_path):
    adata = joined(tmp_path, NUMBERS, mouse=range(1, 13), replicate=[1, 2, 3] * 4)
    assert adata.obs["group"].tolist() == [CLASSES[number - 1] for number in NUMBERS]


@pytest.mark.parametrize("rival", [{"tube": NUMBERS[::-1]}, {"sample": range(1, 13)}])
def test_a_true_tie_is_an_error(tmp_path, rival):
    with pytest.raises(ValueError, match="both match 12"):
        joined(tmp_path, NUMBERS, library=NUMBERS, **rival)


@pytest.mark.parametrize(
    ("in_data", "in_sheet"),
    [("s{}", "s{}fb"), ("aln/s{}.markdup.bam", "s{}"), ("D:\\ms\\s{}_R1.raw", "s{}_R1"), ("LFQ intensity s{}", "s{}")],
)
def test_what_all_names_share_is_removed(tmp_path, in_data, in_sheet):
    names = [in_data.format(number) for number in reversed(NUMBERS)]
    adata = joined(tmp_path, names, No=range(1, 13), file=[in_sheet.format(number) for number in NUMBERS])
    assert adata.obs["group"].tolist() == CLASSES[::-1]


@pytest.mark.parametrize(("in_data", "in_sheet"), [("p{}_liver", "p{}_lung"), ("run_{}", "other_{}")])
def test_different_names_are_not_shortened_until_they_match(tmp_path, in_data, in_sheet):
    names, keys = ([pattern.format(number) for number in NUMBERS] for pattern in (in_data, in_sheet))
    with pytest.raises(ValueError, match="No column"):
        joined(tmp_path, names, No=range(1, 13), file=keys)
