"""One model of the samples: what columns are, which samples are independent, and what the other terms take."""

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from helpers import QUICK, classes, in_r, kinds, study, with_effects
from hypothesis import given
from hypothesis import strategies as st

import pymdr
from pymdr.cli import main
from pymdr.design.variables import read_variable
from pymdr.findings import ranked

explore = pymdr.tl.explore


def benchmark(adata, labels=None, **options):
    return pymdr.tl.benchmark(adata, labels, "pca", 2, **{"n_splits": 10, **QUICK, **options})


@pytest.mark.parametrize(
    ("values", "has_classes"),
    [
        ([1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5], True),  # batches, one of them a single sample
        (np.repeat(np.arange(1, 16), 2)[1:], True),  # litters, without one sample
        ([0.1, 0.1, 0.1, 0.5, 0.5, 0.5, 2.5, 2.5, 2.5], True),
        ([31, 45, 52, 60, 28, 45, 71, 66], False),
        (["31", "45", "unknown", "52", "60", "28", "33"], False),
        ([f"2021-03-{day:02d}" for day in range(1, 20, 2)], False),
        ([f"{day}/03/2021" for day in range(5, 25, 2)], False),
    ],
)
@pytest.mark.parametrize("name", ["batch", "BatchID", "ki67_index"])
def test_values_and_never_the_name_say_what_a_column_is(values, has_classes, name):
    variable = read_variable(pd.Series(values), name)
    assert (variable.has_classes, variable.why_unusable) == (has_classes, None)


@given(n_levels=st.integers(3, 20), size=st.integers(2, 5), dropped=st.integers(0, 5))
def test_one_sample_less_does_not_turn_classes_into_a_line(n_levels, size, dropped):
    assert read_variable(pd.Series(np.delete(np.repeat(np.arange(n_levels) + 1, size), dropped)), "x").has_classes


def test_a_drift_over_dates_in_a_csv_is_found_and_what_is_left_out_is_named(tmp_path, capsys):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20, 200)) + np.linspace(-2, 2, 20)[:, None] * rng.normal(size=200)
    names = [f"s{row}" for row in range(20)]
    pd.DataFrame(X.T, [f"g{gene}" for gene in range(200)], names).to_csv(tmp_path / "x.csv")
    days = pd.date_range("2021-01-01", periods=20, freq="9D")
    pd.DataFrame({"run": days, "tube": [f"t{row}" for row in range(20)], "lab": "here"}, names).to_csv(
        tmp_path / "s.csv"
    )
    assert (
        main(["explore", str(tmp_path / "x.csv"), "--samples", str(tmp_path / "s.csv"), "-o", str(tmp_path / "o")]) == 0
    )
    printed = capsys.readouterr().out
    assert "'run' drives the samples" in printed and "Not tested: 'tube' and 'lab'." in printed


def test_columns_of_any_type_are_used_or_named():
    adata = classes((10, 10))
    adata.obs = adata.obs.assign(
        tube=list("abcdefghijklmnopqrst"),
        site="here",
        batch=np.arange(20) % 4,
        dose=np.linspace(0, 1, 20),
        smoker=pd.array([True, False, None, True] * 5, "boolean"),
        day=pd.to_datetime(["2020-01-01", "2020-02-01"] * 10),
        sizeFactor=np.linspace(1, 2, 20),
        **{"a/b": ["x", 1, 1, "x"] * 5},
    )
    pymdr.tl.pca(adata)
    pymdr.tl.audit(adata, "X_pca")
    result = explore(adata)
    derived = dict.fromkeys(("sizeFactor", "pca_quality", "pca_misplaced"), "derived")
    assert result.model.left_out == {"tube": "identifier", "site": "constant", **derived}
    levels = {"class": 2, "batch": 4, "dose": 0, "smoker": 2, "day": 2, "a/b": 2}
    assert result.annotations["n_levels"].fillna(0).to_dict() == levels
    with pytest.raises(ValueError, match="labels cannot be tested: the column 'site' is constant"):
        explore(adata, "site")
    assert not explore(adata, design="~ I(batch)").model.variables["batch"].has_classes


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ("~ nothing", "no sample column"),
        ("~ class +", "no formula"),
        ("~ open(class)", "design"),
        ("~ (class | class)", "unit"),
    ],
)
def test_a_bad_formula_is_a_clear_error(design, message):
    with pytest.raises(ValueError, match=message):
        explore(classes(), design=design)


def test_a_pure_interaction_is_found():
    a, b = np.arange(16) // 8, np.arange(16) // 4 % 2
    adata = with_effects(np.random.default_rng(0), 300, a=(0, a), b=(0, b), both=(1, a ^ b))
    del adata.obs["both"]
    result = explore(adata)
    assert result.drivers["column"].tolist() == ["a:b"] and result.design == "~ a * b"
    assert result.terms.loc["a:b", "p_value"] < 0.01 < result.terms.loc[["a", "b"], "p_value"].min()


def test_replicates_of_a_factorial_design_are_no_patients():
    a, b = np.arange(12) // 6, np.arange(12) // 3 % 2
    adata = with_effects(np.random.default_rng(0), 500, genotype=(1.5, a), treatment=(1.5, b))
    assert benchmark(adata, "treatment").p_value < 0.01
    pymdr.tl.select_genes(adata, "treatment", n_resamples=0)
    assert (adata.var["pca_f_fdr"] <= 0.05).sum() > 50
    del adata.obs["genotype"]  # now the data cannot tell
    assert kinds(benchmark(adata, "treatment"))[0] == kinds(explore(adata, "treatment"))[0] == "depends_on_repeats"
    pymdr.tl.select_genes(adata, "treatment", n_resamples=0)
    assert kinds(pymdr.tl.stored_selection(adata))[0] == "genes_depend_on_repeats"


@pytest.mark.parametrize(
    ("n_donors", "effect", "kind"), [(4, 0, "untestable"), (2, 3, "untestable"), (10, 0, None), (10, 1, "")]
)
def test_a_donor_inside_the_labels_is_the_unit(n_donors, effect, kind):
    donor = np.repeat(np.arange(n_donors), 6)
    adata = with_effects(np.random.default_rng(1), 200, donor=(0.7, donor), arm=(effect, donor % 2))
    for result, (yes, no) in (
        (explore(adata, "arm"), ("effect", "no_effect")),
        (benchmark(adata, "arm"), ("difference", "no_difference")),
    ):
        answer = ranked(result.found())[0]
        assert answer.kind == (no if kind is None else kind or yes) and answer.columns[0] == "arm"
        assert answer.n_units == n_donors and answer.size > 0


def test_splits_never_divide_a_donor():
    donor = np.repeat(np.arange(10), 3)
    result = benchmark(with_effects(np.random.default_rng(0), 100, donor=(0.3, donor), arm=(0, donor % 2)), "arm")
    assert (np.ptp(result.is_test.reshape(-1, 10, 3).astype(int), axis=2) == 0).all()


@pytest.mark.parametrize("options", [{}, {"groups": "patient"}, {"design": "~ treated + (1 | patient)"}])
def test_a_pairing_reveals_what_patients_hide(options):
    patient, treated = np.arange(16) // 2, np.arange(16) % 2
    adata = with_effects(np.random.default_rng(0), 300, patient=(3, patient), treated=(0.4, treated))
    result = explore(adata, "treated", **options)
    assert result.label_effect.after == ("patient",) and result.label_effect.p_value < 0.01
    assert result.flags.empty and result.design == options.get("design", "~ patient + treated")
    assert benchmark(adata, "treated", **options).p_value < 0.02


def test_other_names_for_a_column_are_not_confounded_with_it_but_a_batch_is():
    a, b = np.arange(24) // 12, np.arange(24) // 4 % 3
    adata = with_effects(np.random.default_rng(0), 100, genotype=(1, a), time=(1, b))
    adata.obs = adata.obs.assign(group=adata.obs["genotype"] + adata.obs["time"], infection=b > 0, mutant=a)
    result = explore(adata, "genotype")
    assert result.confounded.empty and {own.column: own.link for own in result.model.relations} == {
        "mutant": "copy", "group": "crossing", "infection": "coarser"
    }  # fmt: skip
    adata.obs["batch"] = np.where(a, "x", "y")
    assert kinds(explore(adata, "genotype"))[0] == "confounded"
    adata.obs["batch"] = np.roll(adata.obs["batch"], 1)
    assert explore(adata, "genotype").confounded.iloc[0].tolist() == ["genotype", "batch", pytest.approx(5 / 6)]


def test_the_design_is_fitted_inside_each_training_part():
    """Fitted to all samples, an uneven batch makes noise score below or above chance."""
    batch, arm = np.repeat([0, 1, 0, 1], [14, 6, 6, 14]), np.repeat([0, 1], 20)

    def accuracy(effect, seed, **options):
        adata = with_effects(np.random.default_rng(seed), 300, batch=(2, batch), arm=(effect, arm))
        return benchmark(adata, "arm", **options).summary().query("method == 'pca'")["balanced_accuracy"].item()

    assert np.mean([accuracy(0, seed, design="~ batch + arm") for seed in range(6)]) == pytest.approx(0.5, abs=0.08)
    assert np.mean([accuracy(0, seed) for seed in range(3)]) > 0.6
    assert accuracy(0.5, 0, design="~ batch + arm") > 0.85


def test_the_selection_after_other_terms_agrees_with_limma(tmp_path):
    patient, treated = np.arange(12) // 2, np.arange(12) % 2
    rng = np.random.default_rng(0)
    adata = with_effects(rng, 1000, patient=(2, patient), treated=(0, treated))
    adata.X *= rng.lognormal(0, 0.3, 1000)
    adata.X[:, :80] += 4 * treated[:, None]
    pymdr.tl.select_genes(adata, design="~ patient + treated", n_resamples=0)
    code = "fit <- limma::eBayes(limma::lmFit(t(X), model.matrix(~ patient + treated, s)))\ncat(p.adjust(fit$p.value[, 7], 'BH'))"
    theirs = in_r(code, tmp_path, "limma", X=adata.X, s=adata.obs)
    assert np.corrcoef(np.log(theirs), np.log(adata.var["pca_f_fdr"]))[0, 1] > 0.99
    assert (adata.var["pca_f_fdr"] <= 0.05).sum() == pytest.approx((theirs <= 0.05).sum(), rel=0.1)


def test_fissions_strain_has_about_limmas_number_of_genes():
    adata = study("fission")
    pymdr.tl.select_genes(adata, design="~ minute + replicate + strain", n_resamples=0)
    assert (adata.var["pca_f_fdr"] <= 0.05).sum() == pytest.approx(164, rel=0.2)


def test_a_correction_by_another_tool_that_saw_the_labels_is_noticed():
    batch, arm = np.repeat([0, 1, 0, 1], [17, 3, 3, 17]), np.repeat([0, 1], 20)
    adata = with_effects(np.random.default_rng(0), 500, batch=(1, batch), arm=(0, arm))
    kept, blind = (pymdr.pp.remove_batch(adata, "batch", keep=keep, copy=True).X for keep in ("arm", None))
    for score in (benchmark, pymdr.tl.evaluate_selection):
        with pytest.raises(ValueError, match="'batch' explains far less than chance"):
            score(AnnData(kept, adata.obs), "arm")
    assert kinds(explore(AnnData(kept, adata.obs), "arm"))[0] == "leaked_labels"
    assert benchmark(AnnData(blind, adata.obs), "arm").p_value > 0.05


def test_hidden_factors_can_be_removed_for_pictures_but_never_help_a_score():
    arm, batch = np.arange(20) % 2, np.arange(20) // 10
    adata = with_effects(np.random.default_rng(0), 300, arm=(0.7, arm), batch=(2, batch))
    del adata.obs["batch"]
    factors = explore(adata, "arm").hidden_factors
    for corrected in (
        pymdr.pp.remove_batch(adata, "hidden", keep="arm", copy=True),
        pymdr.pp.remove_batch(adata, factors, copy=True),
    ):
        assert abs(np.corrcoef(pymdr.tl.pca(corrected, copy=True).obsm["X_pca"][:, 0], arm)[0, 1]) > 0.95
        with pytest.raises(ValueError, match="has seen the labels"):
            benchmark(corrected, "arm")
    adata.obs = adata.obs.join(factors)
    with pytest.raises(ValueError, match="would raise any accuracy"):
        benchmark(adata, design="~ hidden_1 + arm")
    with pytest.raises(ValueError, match="keep must name"):
        pymdr.pp.remove_batch(adata, "hidden")


def test_a_swap_does_not_turn_the_cells_of_a_factorial_design_into_repeats():
    rng = np.random.default_rng(0)
    arm, batch = np.arange(16) // 8, np.arange(16) % 2
    X = rng.normal(size=(16, 1000)) + rng.normal(size=(2, 1000))[arm] + 0.7 * rng.normal(size=(2, 1000))[batch]
    arm[[2, 10]] = arm[[10, 2]]
    obs = pd.DataFrame({"arm": np.array(["A", "B"])[arm], "batch": np.array(["x", "y"])[batch]}).rename(index=str)
    result = pymdr.tl.explore(AnnData(X, obs), "arm")
    assert result.flags["sample"].tolist() == ["2", "10"] and not result.model.repeats
    assert set(result.drivers["column"]) == {"arm", "batch"} and result.hidden_factors.shape[1] == 0
