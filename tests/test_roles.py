"""Each column has a role, and the answer respects it."""

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from helpers import QUICK, found, kinds, shared, study, with_effects

import pymdr
from pymdr.annotation import markers
from pymdr.annotation.symbols import GeneNames
from pymdr.files import shipped_folder

explore = pymdr.tl.explore


def small_study(counts, sheet=None, labels=None):
    files = (shared(f"cases/sheets/{name}.csv") for name in (f"{counts}_counts", f"{sheet or counts}_sheet"))
    return explore(pymdr.read(*files, verbose=False), labels)


def as_counts(adata, dispersion=0.05):
    rng = np.random.default_rng(0)
    means = 500 * np.exp(0.3 * adata.X)
    return AnnData(rng.poisson(means * rng.gamma(1 / dispersion, dispersion, means.shape)).astype(float), adata.obs)


def test_roles_are_presumed_and_the_callers_word_goes_first():
    rows = np.arange(16)
    adata = with_effects(np.random.default_rng(0), 200, arm=(1, rows % 2), donor=(1, rows // 2), SeqRun=(0, rows // 8))
    adata.obs = adata.obs.assign(
        create_date=pd.to_datetime(["2020-01-01", "2020-01-02"] * 8)[np.argsort(rows % 3)],
        shelf=np.array(["top", "low"])[rows // 4 % 2],
        mouse=rows + 20,
        age=np.linspace(20, 70, 16) ** 1.1,
    )
    presumed = {"arm": "labels", "donor": "subject", "SeqRun": "batch", "create_date": "ignored", "mouse": "ignored"}
    assert explore(adata, "arm").roles.to_dict() == {**presumed, "shelf": "covariate", "age": "covariate"}
    result = explore(adata, "arm", batch="shelf", ignore=["age", "SeqRun"])
    assert result.roles[["shelf", "age", "SeqRun"]].tolist() == ["batch", "ignored", "ignored"]
    assert "age" not in result.annotations.index and "shelf" in result.terms.index
    for options in ({"ignore": "arm"}, {"batch": "arm"}, {"batch": "nothing"}):
        with pytest.raises(ValueError, match="'arm'|'nothing'"):
            explore(adata, "arm", **options)


@pytest.mark.parametrize(("size", "design"), [(0.2, "~ stage"), (2, "~ stage + (1 | run)")])
def test_biology_gets_the_credit_for_the_batches_inside_it_unless_they_differ_as_much(size, design):
    run = np.arange(24) // 3
    result = explore(with_effects(np.random.default_rng(0), 300, run=(size, run), stage=(1, run // 4)), "stage")
    assert result.design == design and found(result, "batch_inside")
    assert (result.label_effect.n_units, result.label_effect.after) == (24 if size < 1 else 8, ())


def test_the_brains_development_is_credited_to_the_stage():
    result = explore(study("gompers"))
    assert result.drivers["column"][0] == "stage" and result.drivers["p_value"][0] <= 0.001
    assert result.flags[["sample", "kind", "action"]].to_numpy().tolist() == [["Chd8.adult.S23", "mixed", "drop"]]
    assert "'stage'" in result.flags["reason"][0] and "sex_agrees" in kinds(result)


def test_partial_confounding_is_stated_with_its_cost():
    adata = study("gse5859")
    indicators = pd.get_dummies(adata.obs["date"]).to_numpy(float)
    group = adata.obs["group"].to_numpy(float)
    lost = 1 - np.linalg.lstsq(indicators, group)[1].item() / (24 * group.var())
    for labels in (None, "group"):
        result = explore(adata, labels)
        assert f"costs {lost:.0%}" in repr(result) and "design_fine" not in kinds(result)
        assert result.confounded.iloc[0, :2].tolist() == ["group", "date"]


def test_a_formulas_last_column_is_the_question_and_a_driver_that_it_lacks_is_named():
    rows = np.arange(16)
    adata = with_effects(np.random.default_rng(0), 200, sex=(0, rows // 8), arm=(1, rows % 2), lot=(1, rows // 2 % 2))
    adata.uns["design"] = "~ sex + arm"
    result = explore(adata)
    assert result.roles["arm"] == "labels" and result.design == "~ sex + arm" and "lacking_terms" in kinds(result)
    assert explore(adata, design="~ arm + lot", batch="lot").label_effect.column == "arm"


def test_a_hidden_factor_that_overlaps_a_column_says_so():
    rows = np.arange(24)
    adata = with_effects(np.random.default_rng(0), 300, arm=(1, rows % 2), shelf=(1, rows // 12))
    result = explore(adata, "arm", ignore="shelf")
    assert "overlaps 'shelf'" in repr(result) and "groups" not in kinds(result)


def test_explore_and_the_benchmark_give_one_verdict():
    adata = pymdr.datasets.simulate(24, 1000, 2, shift=3)
    p_value = explore(adata, "class").label_effect.p_value
    assert p_value < 0.01 and p_value == pymdr.tl.benchmark(adata, "class", "pca", 2, 5, **QUICK).p_value
    assert p_value == pymdr.tl.evaluate_selection(adata, "class", dims=3, n_splits=2, **QUICK).p_value


@pytest.mark.parametrize(
    ("counts", "sheet", "labels", "design", "kind"),
    [
        ("noformula", None, None, "~ status", "no_hidden_factor"),
        ("batch", None, "condition", "~ batch + condition", "no_hidden_factor"),
        ("group", None, "group", "~ group", "effect"),
        ("runtable", None, None, "~ genotype * dose", "go_on"),
        ("five", None, None, "~ medium", "no_hidden_factor"),
        ("small_class", None, "drug", "~ line + drug", "go_on"),
        ("nested", None, "side", "~ factor(day) * side + (1 | animal)", "go_on"),
        ("single", None, "condition", "~ condition", "no_replicates"),
        ("technical", None, "water", "~ genotype + water", "technical_replicates"),
        ("plain", "titles", None, "~ condition", "from_titles"),
        ("plain", "titles", "condition", "~ condition", "from_titles"),
        ("plain", "period", "condition", "~ condition", "misspelling"),
    ],
)
def test_small_studies_that_once_went_wrong(counts, sheet, labels, design, kind):
    result = small_study(counts, sheet, labels)
    assert result.design == design and kind in kinds(result) and result.flags.empty
    assert kind not in ("no_replicates", "technical_replicates", "misspelling") or "go_on" not in kinds(result)


def test_labels_are_never_tested_after_their_parts():
    a, b = np.arange(16) // 8, np.arange(16) // 4 % 2
    adata = with_effects(np.random.default_rng(0), 200, genotype=(2, a), treatment=(2, b))
    adata.obs["group"] = adata.obs["genotype"] + adata.obs["treatment"]
    for design in (None, "~ genotype + treatment + group"):
        effect = explore(adata, "group", design=design).label_effect
        assert effect.after == () and effect.share > 0.6


@pytest.mark.parametrize(("dispersion", "is_technical"), [(1e-6, True), (0.01, False)])
def test_replicates_that_scatter_as_poisson_counts_are_technical(dispersion, is_technical):
    arm = np.arange(8) % 2
    adata = AnnData(np.random.default_rng(0).normal(size=(2, 300))[arm], {"arm": arm})
    assert ("technical_replicates" in kinds(explore(as_counts(adata, dispersion), "arm"))) == is_technical


def test_outliers_are_judged_by_their_size():
    bad = {f"WT_rep{n}" for n in (21, 22, 25, 28, 34, 36)} | {f"Snf2_rep{n:02}" for n in (6, 13, 25, 35)}
    flagged = set(explore(study("yeast48"), "strain").flags["sample"])
    assert len(flagged & bad) >= 7 and len(flagged - bad) <= 1
    assert explore(study("mov10")).flags.empty


@pytest.mark.parametrize("kind", ["ensembl", "entrez", "symbol"])
@pytest.mark.parametrize("species", ["ENSG", "ENSMUSG", "ENSRNOG", "ENSDARG"])
def test_every_list_of_markers_is_found_in_every_species_and_kind_of_identifier(species, kind):
    genes = pd.read_parquet(shipped_folder("inst_data") / "genes.parquet").query("species == @species")
    genes = genes if kind == "symbol" else genes[genes[kind] > 0]
    identifiers = [f"{species}{number:011}" if kind == "ensembl" else str(number) for number in genes[kind]]
    names = GeneNames(pd.DataFrame(index=identifiers))
    counts = {program: names.matching(pattern).sum() for program, pattern in markers.PROGRAMS.items()}
    if species == "ENSDARG":  # zebrafish have no sex chromosomes
        del counts[markers.SEX]
    if species == "ENSRNOG":  # the bundled table holds orthologues, and next to none of the rat's immunoglobulins
        del counts["immunoglobulins"]
    assert counts["mitochondria"] >= 12 and min(counts.values()) >= 3, counts


def test_a_recorded_sex_is_checked_also_where_reads_of_x_are_counted_for_y():
    adata = study("pickrell")
    assert "sex_agrees" in kinds(explore(adata))
    adata.obs.loc["NA18486", "sex"] = "female"
    result = explore(adata)
    assert found(result, "wrong_sex")[0].samples == ("NA18486",) and result.mended["sex"]["NA18486"] == "male"


def test_a_share_that_is_mostly_chance_is_called_so():
    rows = np.arange(60)
    adata = with_effects(
        np.random.default_rng(0), 400, arm=(1, rows % 2), town=(0.4, rows // 4), diet=(0.6, rows // 2 % 2)
    )
    (further,) = found(explore(adata), "further_drivers")
    assert set(further.drivers) == {"town", "diet"} and further.mostly_chance == ("town",)
