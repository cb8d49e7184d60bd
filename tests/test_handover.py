"""What is handed over is what was tested: formulas against R's own, and the scripts against analyses by hand."""

import importlib

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from helpers import ROOT, in_r, kinds, study, with_effects

import pymdr
from pymdr.cli import main
from pymdr.design.formula import Formula
from pymdr.design.model import SampleModel
from pymdr.design.table import SampleTable
from pymdr.design.terms import design_matrix

explore = pymdr.tl.explore
PIECES = [
    "a",
    "b",
    "c",
    "factor(n)",
    "as.factor(n)",
    "`in`",
    "x",
    "as.numeric(n)",
    "log10(x)",
    "I(x^2)",
    "log(x + 1, 2)",
]
PIECES += ["splines::ns(x, df = 3)", "poly(y, 2)", "scale(y)", "I(x * y / 2 - 1)", 'relevel(factor(b), ref = "b2")']


@pytest.fixture
def round_trip(monkeypatch, tmp_path):
    in_r("cat(1)", tmp_path, "limma", "edgeR", "DESeq2", "statmod")
    pytest.importorskip("pydeseq2")
    monkeypatch.syspath_prepend(ROOT / "reproduce")
    return importlib.import_module("round_trip")


def sheet(n, rng):
    columns = {
        name: np.char.add(name, rng.integers(size, size=n).astype(str))
        for name, size in zip("abc", (2, 3, 2), strict=True)
    }
    numbers = {"n": rng.integers(1, 4, n), "x": rng.uniform(1, 9, n), "y": rng.normal(size=n)}
    return pd.DataFrame({**columns, "in": rng.choice(["u", "v"], n), **numbers})


def test_formulas_span_what_they_span_in_r(tmp_path):
    rng = np.random.default_rng(0)
    shapes = [
        "{} + {}",
        "{} * {}",
        "{}:{}",
        "{}/{}",
        "{} + {} %in% c",
        "({} + {} + c)^2",
        "c + {} * {} - c",
        "0 + b + {} + {}",
    ]
    formulas = [f"~ {shape.format(*rng.choice(PIECES, 2, replace=False))}" for shape in shapes for _ in range(12)]
    table = sheet(90, rng)
    code = [f'write.csv(model.matrix({text}, s), "{tmp_path}/{place}.csv")' for place, text in enumerate(formulas)]
    in_r("\n".join([*code, "cat(1)"]), tmp_path, s=table)
    for place, text in enumerate(formulas):
        model = SampleModel.of(SampleTable(list(map(str, table.index)), table, formula=Formula.parse(text)), None)
        ours = np.column_stack([np.ones(90), design_matrix(model.formula_terms, np.arange(90))])
        theirs = pd.read_csv(tmp_path / f"{place}.csv", index_col=0).to_numpy()
        assert (
            len({np.linalg.matrix_rank(matrix, 1e-7) for matrix in (ours, theirs, np.hstack([ours, theirs]))}) == 1
        ), text


@pytest.mark.parametrize(
    "design",
    [
        "~ __import__('os').system('true')",
        "~ I(open(x))",
        "~ bs(x)",
        "~ offset(x) + a",
        "~ .",
        "~ 0 + x",
        "~ (x | a)",
        "~ x^y",
        "~ log(y)",
        "~ as.numeric(a)",
        "~ I(x > 2)",
        "~ (a",
        "~ a b",
        "~ factor(a, labels = 1)",
        "~ " + "(" * 999,
    ],
)
def test_what_is_not_supported_is_refused(design):
    rng = np.random.default_rng(0)
    with pytest.raises(ValueError, match="^design "):
        explore(AnnData(rng.normal(size=(20, 30)), sheet(20, rng).rename(index=str)), design=design)


def test_a_nested_term_is_tested_whole():
    adata = study("fission")
    nested, crossed = (explore(adata, design=text).terms["share"] for text in ("~ strain/minute", "~ strain * minute"))
    assert nested["strain:minute"] == pytest.approx(crossed[["minute", "strain:minute"]].sum())
    assert explore(adata, design="~ strain:minute").terms["share"].item() == pytest.approx(nested.sum())


def test_mice_are_numbered_within_their_cage():
    rows = np.arange(32)
    adata = with_effects(np.random.default_rng(0), 200, cage=(1, rows // 4), diet=(1, rows // 2 % 2))
    adata.obs["mouse"] = rows // 2 % 2
    result = explore(adata, design="~ diet + (1 | cage/mouse)")
    assert (result.label_effect.n_units, result.design) == (16, "~ diet + (1 | cage / mouse)")


def test_duplicates_of_a_given_design_are_no_repeats():
    dose, arm = np.arange(16) // 4, np.arange(16) // 2 % 2
    adata = with_effects(np.random.default_rng(0), 400, cell=(1.5, np.arange(16) // 2))
    adata.obs = pd.DataFrame({"dose": 10.0**dose, "arm": arm}, adata.obs_names)
    assert "repeats" not in kinds(explore(adata, design="~ log10(dose) * arm"))


@pytest.mark.parametrize(
    ("values", "reference", "contrasts"),
    [
        (
            ["MOV10_knockdown", "control", "MOV10_overexpression"],
            (),
            ["MOV10_knockdown vs control", "MOV10_overexpression vs control"],
        ),
        ([120, 5, 15], (), ["15 vs 5", "120 vs 5"]),
        (["Day12", "Day4", "Day0"], (), ["Day12 vs Day0", "Day4 vs Day0"]),
        (["KO", "WT", "het"], "ko", ["WT vs KO", "het vs KO"]),
        ([0.5, 2.0, 8.0], 8.0, ["0.5 vs 8", "2 vs 8"]),
        (pd.Categorical(["b", "control", "a"], ["b", "a", "control"]), (), ["a vs b", "control vs b"]),
    ],
)
def test_the_reference(values, reference, contrasts):
    adata = with_effects(np.random.default_rng(0), 50, arm=(1, np.arange(9) % 3))
    adata.obs["arm"] = pd.Series(values).array.take(np.arange(9) % 3)
    result = explore(adata, "arm", reference=reference)
    assert list(result.gene_model.contrasts) == contrasts
    assert f"the reference {contrasts[0].partition(' vs ')[2]}" in repr(result)


def test_contrasts_are_differences_of_the_classes_means():
    rows = np.arange(18)
    adata = with_effects(np.random.default_rng(0), 5, g=(1, rows % 2), d=(1, rows // 2 % 3))
    model = explore(adata, design="~ g * d", contrasts=["d2 vs d1 in g1", "d1 + d2 vs d0", "g1 vs g0"]).gene_model
    effects = model.contrasts.T @ np.linalg.lstsq(model.design, adata.X[:, 0])[0]
    means = adata.to_df().iloc[:, 0].groupby([adata.obs["g"], adata.obs["d"]]).mean().unstack()
    expected = {
        "d1 vs d0": (means["d1"] - means["d0"]).mean(),
        "d1 vs d0 in g1": (means["d1"] - means["d0"])["g1"],
        "d2 vs d0, in g1 minus in g0": (means["d2"] - means["d0"]).diff()["g1"],
        "d2 vs d1 in g1": (means["d2"] - means["d1"])["g1"],
        "d1 + d2 vs d0": ((means["d1"] + means["d2"]) / 2 - means["d0"]).mean(),
        "g1 vs g0": means.diff().loc["g1"].mean(),
    }
    assert effects[list(expected)].to_dict() == pytest.approx(expected)
    for options in ({"contrasts": "d1 vs d9"}, {"reference": "d9"}):
        with pytest.raises(ValueError, match="d9.*'d0', 'd1' and 'd2'"):
            explore(adata, "d", **options)


def test_a_measurement_keeps_its_function_and_a_gap_costs_no_term():
    rng = np.random.default_rng(0)
    obs = pd.DataFrame({"dose": 10.0 ** (np.arange(12) % 4), "age": rng.uniform(20, 60, 12)}).rename(index=str)
    obs.iloc[3, 1] = np.nan
    X = rng.normal(size=(12, 40))
    result = explore(AnnData(X, obs), design="~ age + log10(dose)")
    model, complete = result.gene_model, np.delete(np.arange(12), 3)
    by_hand = np.linalg.lstsq(np.column_stack([np.ones(12), obs["age"], np.arange(12) % 4])[complete], X[complete])[0][
        2
    ]
    assert result.design == "~ age + log10(dose)" and list(model.contrasts) == ["per unit of log10(dose)"]
    np.testing.assert_allclose(model.contrasts.T @ np.linalg.lstsq(model.design, X)[0], [by_hand])


@pytest.mark.parametrize("n_pairs", [6, 301])
def test_patients_as_numbers_stay_pairs(n_pairs):
    rows = np.arange(2 * n_pairs)
    adata = AnnData(np.random.default_rng(0).normal(size=(len(rows), 20)), {"who": rows // 2 + 101, "arm": rows % 2})
    result = explore(adata, "arm", groups="who")
    assert result.design == "~ factor(who) + factor(arm)" and result.gene_model.design.shape[1] == n_pairs + 1


def test_lanes_of_one_sample_are_summed_and_an_unlabelled_one_is_left_out(tmp_path):
    rows = np.arange(13)
    counts = np.random.default_rng(0).negative_binomial(20, 0.1, (13, 60))
    obs = pd.DataFrame({"sample_id": [f"m{row // 2}" for row in rows], "arm": ["a"] * 6 + ["b"] * 6 + [None]})
    adata = AnnData(counts, obs.rename(index=str))
    explore(adata, "arm")
    values = pd.read_csv(pymdr.tl.handover(adata, tmp_path / "h") / "values.csv", index_col=0)
    assert values.columns[0] == "0+1" and np.array_equal(values.T, counts[:12].reshape(6, 2, 60).sum(axis=1))


def test_the_folder_follows_the_rules_for_outputs(tmp_path):
    adata = with_effects(np.random.default_rng(0), 50, arm=(1, np.arange(8) % 2))
    with pytest.raises(ValueError, match="Run pymdr.tl.explore first"):
        pymdr.tl.handover(adata, tmp_path)
    result = explore(adata, "arm")
    pymdr.tl.handover(adata, tmp_path)
    assert result.design_code == {"limma": (tmp_path / "limma.R").read_text()}
    (tmp_path / "limma.R").write_text("mine")
    with pytest.raises(ValueError, match="was changed after"):
        pymdr.tl.handover(adata, tmp_path)
    pymdr.tl.handover(adata, tmp_path, overwrite=True, reference="a1")
    assert "a0 vs a1" in (tmp_path / "contrasts.csv").read_text()
    adata.obs["arm"] = adata.obs["arm"].to_numpy()[::-1]
    with pytest.raises(ValueError, match="changed after the exploration"):
        pymdr.tl.handover(adata, tmp_path)
    adata.write_h5ad(tmp_path / "data.h5ad")
    assert main(["explore", str(tmp_path / "data.h5ad"), "-o", str(tmp_path / "out"), "--handover"]) == 0
    assert (tmp_path / "out/handover/design.csv").exists()


@pytest.mark.parametrize("name", ["awkward names", "subjects and lengths"])
def test_the_scripts_give_what_an_analysis_by_hand_gives(name, round_trip, tmp_path):
    """The quick part of reproduce/round_trip.py."""
    table = round_trip.compare(round_trip.GENERATED[name](), tmp_path)
    assert len(table) == 3 and (table["largest difference"] < 0.02).all() and (table["same genes"] > 0.97).all(), table
    assert (table["n genes"] > 20).all()
