"""The test of each gene: against limma, on planted and real studies, and through each interface."""

import json

import anndata
import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from helpers import assert_close, found, in_r, kinds, shared, study, with_effects
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import pymdr
from pymdr.cli import main
from pymdr.design.genes.fit import LinearModel
from pymdr.design.genes.moderation import ModeratedTest
from pymdr.errors import OptionError, PymdrWarning


def differential(adata, *arguments, **options):
    return pymdr.tl.differential_genes(adata, *arguments, progress=False, **options)


def by_gene(result, adata, column="t"):
    return result.genes.set_index("gene")[column].reindex(adata.var_names).to_numpy()


def planted(seed=0, n=8, size=2.0, factor=0.0, n_genes=1000):
    """Logs whose noise falls with their level. The first tenth of the genes is higher in "treated"."""
    rng, arm = np.random.default_rng(seed), np.arange(n) % 2
    levels = rng.uniform(4, 12, n_genes)
    noise = 3 / levels / np.sqrt(rng.chisquare(8, n_genes) / 8)
    X = levels + noise * (
        rng.normal(size=(n, n_genes)) + factor * rng.normal(size=(n, 2)) @ rng.normal(size=(2, n_genes))
    )
    X[:, : n_genes // 10] += size * arm[:, None]
    obs = pd.DataFrame({"arm": np.array(["control", "treated"])[arm]}, [f"s{row}" for row in range(n)])
    return AnnData(X, obs, pd.DataFrame(index=[f"g{gene}" for gene in range(n_genes)]))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from([0.0, 0.6]), st.booleans())
def test_the_fit_is_generalised_least_squares_also_without_each_sample(seed, rho, has_gap):
    rng, subject = np.random.default_rng(seed), np.arange(12) // 3
    design = np.column_stack([np.ones(12), subject == 1, subject == 2, rng.normal(size=12), np.arange(12) % 2])
    values, weights, contrast = rng.normal(size=(12, 2)), rng.uniform(0.2, 5, (12, 2)), np.array([0, 0, 0, 1, -2.0])
    values[4, 0] = np.nan if has_gap else values[4, 0]
    covariance = (rho * (subject[:, None] == subject) + (1 - rho) * np.eye(12)) / np.sqrt(
        np.outer(*[weights[:, 0]] * 2)
    )

    def exact(rows):
        rows = rows[np.isfinite(values[rows, 0])]
        X, y, precision = design[rows], values[rows, 0], np.linalg.inv(covariance[np.ix_(rows, rows)])
        inverse = np.linalg.inv(X.T @ precision @ X)
        residuals = y - X @ (coefficients := inverse @ X.T @ precision @ y)
        spread = np.sqrt(contrast @ inverse @ contrast)
        return [contrast @ coefficients, spread, residuals @ precision @ residuals, len(rows) - 5]

    model = LinearModel(design, contrast[:, None], subject, rho)
    whole, parts = model.fit(values, weights), model.fit_without_each(values, weights, 0)
    assert_close([np.ravel(part)[0] for part in vars(whole).values()], exact(np.arange(12)), 1e-7)
    expected = [exact(np.delete(np.arange(12), row)) for row in range(12)]
    assert_close(np.column_stack([part[:, 0] for part in vars(parts).values()]), expected, 1e-7)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.floats(0, 4))
def test_the_list_is_that_of_benjamini_and_hochberg(seed, size):
    rng = np.random.default_rng(seed)
    test = ModeratedTest(
        rng.normal(size=(2, 80)) * (1 + size * rng.random(80)), np.ones((2, 80)), rng.choice([5.0, 9.5], 80)
    )
    assert_close(test.fdr, stats.false_discovery_control(test.p_values, axis=1))
    assert np.array_equal(test.is_listed(0.05), test.fdr <= 0.05)


@pytest.mark.parametrize("has_gaps", [False, True])
def test_t_is_limmas_with_a_trend(has_gaps, tmp_path):
    adata = planted()
    adata.obs["batch"] = list("aabbccdd")
    if has_gaps:
        adata.X[np.random.default_rng(0).integers(8, size=200), np.arange(0, 1000, 5)] = np.nan
    result = differential(adata, design="~ batch + arm")
    code = """fit <- limma::eBayes(limma::lmFit(t(x), model.matrix(~ batch + arm, obs)), trend = TRUE)
    cat(fit$t[, 5], as.matrix(limma::topTable(fit, 5, Inf, sort.by = "none", confint = TRUE)[c("CI.L", "adj.P.Val")]))"""
    expected = in_r(code, tmp_path, "limma", x=adata.X, obs=adata.obs).reshape(3, -1)
    assert np.abs([by_gene(result, adata, column) for column in ("t", "low", "fdr")] - expected).max() < 1e-6


@pytest.mark.parametrize("design", ["~ celltype + dex", "~ dex + (1 | celltype)"])
def test_counts_agree_with_voom_and_one_correlation(design, tmp_path):
    adata = study("airway")[:, :4000].copy()
    result = differential(adata, "dex", design=design)
    code = "library(edgeR); design <- model.matrix(~ %s, obs); kept <- filterByExpr(t(x), design)\n"
    code %= "dex" if "|" in design else "celltype + dex"
    code += "logs <- voom(calcNormFactors(DGEList(t(x)[kept, ])), design); "
    if "|" in design:
        code += "rho <- duplicateCorrelation(logs, design, block = obs$celltype)$consensus; "
        code += "fit <- lmFit(logs, design, block = obs$celltype, correlation = rho)"
    else:
        code += "rho <- NaN; fit <- lmFit(logs, design)"
    code += "\ncat(rho, which(kept), eBayes(fit)$t[, ncol(design)])"
    rho, *numbers = in_r(code, tmp_path, "edgeR", "statmod", x=adata.X, obs=adata.obs)
    genes, t = np.reshape(numbers, (2, -1))
    ours = by_gene(result, adata)
    assert np.array_equal(np.flatnonzero(np.isfinite(ours)), genes - 1)
    assert np.corrcoef(ours[np.isfinite(ours)], t)[0, 1] > 0.995
    assert result.lists[0].correlation == pytest.approx(rho, abs=0.06, nan_ok=True)


def test_genes_with_their_own_correlations_give_no_false_list_between_subjects():
    n_lists = 0
    for seed in range(10):
        rng, mouse = np.random.default_rng(seed), np.arange(80) // 8
        X = 8 + rng.normal(size=(80, 600)) + rng.uniform(0, 2, 600) * rng.normal(size=(10, 600))[mouse]
        obs = pd.DataFrame({"mouse": [f"m{code}" for code in mouse], "arm": np.array(["a", "b"])[mouse % 2]})
        result = differential(AnnData(X, obs.rename(str)), design="~ arm + (1 | mouse)")
        n_lists += result.genes["listed"].any()
    assert n_lists <= 2 and result.choices["choice"].str.contains("'mouse' merged").any()


def test_an_isoform_switch_is_no_change():
    rng, arm = np.random.default_rng(0), np.arange(8) % 2
    lengths = np.where(np.outer(arm, np.arange(600) < 50), 3000.0, 1000.0)
    adata = AnnData(
        rng.poisson(rng.lognormal(5, 1, 600) * lengths / 1000 * rng.lognormal(0, 0.1, (8, 600))).astype(float)
    )
    adata.obs["arm"] = np.array(["a", "b"])[arm]
    assert differential(adata, "arm").genes["listed"].sum() >= 50
    adata.layers["avgTxLength"] = lengths
    assert differential(adata, "arm").genes["listed"].sum() <= 2


def test_hidden_factors_find_more_and_only_where_they_can():
    adata = planted(n=20, size=0.6, factor=1)
    result, plain = differential(adata, "arm"), differential(adata, "arm", hidden_factors=False)
    listed, listed_plainly = (by_gene(one, adata, "listed") for one in (result, plain))
    assert listed[:100].sum() > 1.5 * listed_plainly[:100].sum() and listed[100:].sum() <= 0.1 * listed.sum()
    assert result.choices["n_genes"][0] == listed_plainly.sum()
    assert plain.choices[["choice", "n_genes"]].iloc[0].tolist() == ["with hidden factors", listed.sum()]
    assert differential(planted(n=6, factor=1), "arm").hidden_factors.empty


def test_a_given_design_is_the_whole_model_unless_factors_are_asked_for():
    adata = planted(n=20, size=0.6, factor=1)
    given = differential(adata, design="~ arm")
    assert given.hidden_factors.empty and given.choices["choice"][0] == "with hidden factors"
    asked = differential(adata, design="~ arm", hidden_factors=True)
    assert_close(by_gene(asked, adata), by_gene(differential(adata, "arm"), adata))


def test_genes_that_follow_the_factors_closely_make_no_false_list():
    adata, n_lists = study("gompers"), 0
    for seed in range(8):
        rng, cells = np.random.default_rng(seed), adata.obs.groupby(["stage", "genotype"], observed=True)["sex"]
        adata.obs["arm"] = cells.transform(lambda sex, rng=rng: rng.permutation(np.resize(["a", "b"], len(sex))))
        result = differential(adata, design="~ factor(stage) + genotype + arm", hidden_factors=True)
        n_lists += result.genes["listed"].any()
    assert n_lists <= 1 and not result.hidden_factors.empty


def test_a_covariate_that_holds_the_labels_genes_is_named():
    adata = pymdr.datasets.all_leukemia()[:, ::4].copy()
    said = found(differential(adata, "mol.biol", reference="NEG"), "genes_in_covariate")
    assert [(finding.covariates, finding.contrast) for finding in said] == [(("citog",), "BCR/ABL vs NEG")]


def test_the_order_of_samples_and_genes_changes_nothing():
    adata, rng = planted(n=14, size=0.6, factor=1), np.random.default_rng(0)
    shuffled = adata[rng.permutation(14), rng.permutation(1000)].copy()
    first, second = (by_gene(differential(data, "arm"), adata) for data in (adata, shuffled))
    assert_close(first, second, 1e-6)


def test_a_response_that_varies_between_animals_is_no_hidden_factor():
    adata, rng = planted(n=20, size=0), np.random.default_rng(1)
    adata.X[:, :400] += np.outer(np.arange(20) % 2 * rng.uniform(0.5, 1.5, 20), rng.normal(0, 2, 400))
    result = differential(adata, "arm")
    assert "factors_follow_labels" in kinds(result) and result.genes["listed"].sum() > 280


@pytest.mark.parametrize("n", [6, 12])
def test_real_replicates_with_arbitrary_labels_are_quiet(n):
    yeast = study("yeast48")
    good = yeast[[f"WT_rep{number:02}" for number in range(1, 21)], ::3]
    n_lists = 0
    for seed in range(12):
        adata = good[np.random.default_rng(seed).permutation(20)[:n]].copy()
        n_lists += differential(adata, np.arange(n) % 2 == 0).genes["listed"].any()
    assert n_lists <= 2


def test_each_choice_is_the_analysis_that_it_names():
    adata = study("gse37599")
    result = differential(adata, "condition", expect={"1772391_at": "up"})
    assert {"no_gene_differs", "choice_matters", "exchanged"} <= set(kinds(result))
    counts = dict(zip(result.choices["choice"], result.choices["n_genes"], strict=True))
    without = differential(adata[~adata.obs_names.isin(["b1", "c2"])].copy(), "condition")
    assert counts["without the flagged b1 and c2"] == pytest.approx(without.genes["listed"].sum(), rel=0.005)
    adata.obs["condition"] = pymdr.tl.explore(adata, "condition").mended["condition"].array
    assert counts["with the mended sheet"] == differential(adata, "condition").genes["listed"].sum() > 1000


def test_genes_that_hang_on_one_sample_name_it():
    adata = planted(n=6, size=3)
    adata.obs["batch"] = list("aabbcc")
    result = differential(adata, design="~ batch + arm")
    genes = result.genes[result.genes["listed"]]
    assert (
        result.choices.loc[0, "choice"] == "with the labels alone"
        and genes["holds"].sum() == result.choices.loc[0, "stay"]
    )
    adata = planted(n=6, size=3)[:4].copy()
    adata.obs["arm"] = ["control", "treated", "control", "control"]
    adata.X[3] = planted(n=6, size=3).X[4]
    result = differential(adata, "arm")
    assert not result.genes["survives"].any() and found(result, "hangs_on_sample")[0].sample == "s1"


def test_nothing_found_says_what_could_have_been():
    adata = planted(n=8, size=0, n_genes=2000)
    change = found(differential(adata, "arm"), "no_gene_differs")[0].detectable
    n_found = 0
    for gene in range(30):
        changed = adata.copy()
        changed.X[1::2, gene] += change
        n_found += bool(by_gene(differential(changed, "arm"), adata, "listed")[gene])
    assert 15 <= n_found <= 28


def test_a_missing_pairing_bends_the_p_values():
    rng = np.random.default_rng(0)
    adata = with_effects(rng, 2000, arm=(0, np.arange(8) % 2), donor=(1.5, np.arange(8) // 2))
    assert "sloping_p_values" in kinds(differential(adata, design="~ arm", ignore="donor", groups="none"))
    assert "sloping_p_values" not in kinds(differential(planted(), "arm"))


def test_known_genes_of_real_studies():
    result = differential(study("gompers"), "genotype", expect={"chd8": "down"})
    assert result.genes["gene"][0] == "Chd8" and found(result, "expected_gene")[0].is_met
    assert len(result.expected) == 44 and not result.expected["contradicts"].any()
    result = differential(study("mov10"), "sampletype", expect={"MOV10": ["down in MOV10_knockdown", "up"]})
    assert [seen.size for seen in found(result, "expected_gene")] == pytest.approx([-0.62, 5.1], abs=0.03)


def test_a_sample_that_contradicts_its_class_is_named():
    adata = planted(n=10, size=4)
    adata.X[3, 0] -= 4
    against, met = found(differential(adata, "arm", expect=["g1=down", "g0=up"]), "expected_gene")
    assert met.contradicting == ("s3",) and not against.is_met and against.is_urgent
    for wrong, words in (
        ({"g0": "high"}, '"up" or "down"'),
        ({"gg10": "up"}, "no gene"),
        ("g0=up in x", "no contrast"),
    ):
        with pytest.raises(OptionError, match=words):
            differential(adata, "arm", expect=wrong)


def test_proteins_of_one_class_alone_are_listed():
    result = differential(study("ubilength"), "condition")
    on = result.on_off.query("state == 'on'").groupby("contrast")["gene"].agg(set)
    assert len(on["Ubi4 vs Ctrl"] & on["Ubi6 vs Ctrl"]) >= 46
    of_ubi4 = result.genes.query("contrast == 'Ubi4 vs Ctrl'")
    assert of_ubi4["p_value"][of_ubi4["gene"].isin(on["Ubi4 vs Ctrl"])].isna().all()


def test_each_type_of_cell_gets_its_genes_and_its_scripts(tmp_path):
    adata = anndata.read_h5ad(shared("data/studies/cells/glioblastoma.h5ad"))
    with pytest.raises(ValueError, match="no replicates"):
        differential(adata[:, :50].copy(), "cell_type")
    assert kinds(pymdr.tl.explore(adata, "condition", sample="sample_id", by="cell_type"))[0] == "expression_in_types"
    genes = differential(adata).genes
    assert {"MT1X", "MT1G", "MT2A"} <= set(
        genes.query("cell_type == 'tumour' and listed and log2_fold_change > 0")["gene"]
    )
    folder = pymdr.tl.handover(adata, tmp_path / "scripts")
    in_r(f'source("{folder / "limma.R"}")', tmp_path, "edgeR")
    both = genes.merge(pd.read_csv(folder / "limma.csv"), on=["cell_type", "gene"])
    assert len(both) == len(genes) and both["log2_fold_change_x"].corr(both["log2_fold_change_y"]) > 0.999


def test_it_is_stored_and_takes_a_stored_model(tmp_path):
    adata = planted()
    pymdr.tl.explore(adata, "arm", reference="treated")
    result = differential(adata, gene_sets={"planted": adata.var_names[:30], "other": adata.var_names[-30:]})
    assert result.gene_set_tests.loc[0, ["contrast", "gene_set", "direction"]].tolist() == [
        "control vs treated",
        "planted",
        "down",
    ]
    pymdr.write(adata, tmp_path / "data.h5ad")
    again = pymdr.read(tmp_path / "data.h5ad")
    stored = pymdr.tl.stored_differential_genes(again)
    pd.testing.assert_frame_equal(stored.genes, result.genes, check_dtype=False)
    assert repr(stored) == repr(result)
    again.X[0, 0] += 1
    with pytest.warns(PymdrWarning, match="out of date"):
        pymdr.tl.stored_differential_genes(again)
    with pytest.raises(ValueError, match="changed after the exploration"):
        differential(again)


def test_the_command_and_its_page(tmp_path, open_page):
    adata = planted()
    adata.var_names = ["<b>=g0", *adata.var_names[1:]]
    pymdr.write(adata, tmp_path / "data.h5ad")
    words = [
        "differential-genes",
        tmp_path / "data.h5ad",
        "-l",
        "arm",
        "--expect",
        "g1=up",
        "-q",
        "-o",
        tmp_path / "out",
    ]
    assert main(list(map(str, words))) == 0
    genes = pd.read_csv(tmp_path / "out/genes.csv")
    assert_close(genes["p_value"], differential(adata, "arm").genes["p_value"])
    assert json.loads((tmp_path / "out/findings.json").read_text())["findings"][0]["size"] == genes["listed"].sum()

    page = open_page(tmp_path / "out/report.html")
    assert page.inner_text("[data-part=gene]") == genes["gene"][0]
    page.fill("[data-part=search]", "<B>")
    assert page.locator("[data-part=rows] td:first-child").all_inner_texts() == ["<b>=g0"]
    page.fill("[data-part=search]", "")
    volcano = page.locator("[data-part=volcano]")
    box, most_up = volcano.bounding_box(), genes.loc[genes["log2_fold_change"].idxmax()]
    height = np.log(most_up["p_value"]) / np.log(genes["p_value"].min())
    volcano.click(
        position={"x": 46 + (box["width"] - 56) * 1.06 / 1.12, "y": 14 + (box["height"] - 54) * (1.06 - height) / 1.12}
    )
    assert page.inner_text("[data-part=gene]") == most_up["gene"]
    with page.expect_download() as saving:
        page.click("[data-part=csv]")
    assert_close(pd.read_csv(saving.value.path())["log2_fold_change"], genes["log2_fold_change"], 1e-3)


def test_a_protein_with_few_values_is_tested_without_the_factors():
    adata = planted(n=14, size=1, factor=1)
    adata.X[4:, :50] = np.nan
    result, plain = differential(adata, "arm"), differential(adata, "arm", hidden_factors=False)
    assert not result.hidden_factors.empty
    assert_close(by_gene(result, adata)[:50], by_gene(plain, adata)[:50])
    with_gaps = differential(study("ubilength"), "condition")
    assert with_gaps.genes["log2_fold_change"].abs().max() < 15 and with_gaps.summary["n_genes"].max() > 200


def test_an_unlabelled_sample_a_class_of_one_and_an_opposite_change_are_said():
    adata = planted(n=10)
    adata.obs["arm"] = [*adata.obs["arm"][:8], "lone", None]
    adata.X[8, :100] -= 5
    result = differential(adata, "arm", expect={"g0": "up"})
    assert found(result, "unlabelled")[0].unlabelled == ("s9",)
    assert [finding.contrast for finding in found(result, "one_sample")] == ["lone vs control"]
    assert found(result, "expected_gene")[0].opposite == ("lone vs control",)


def test_a_contrast_that_was_asked_for_gets_every_choice_that_keeps_its_columns():
    result = differential(study("mammary"), "Status", contrasts=["luminal vs basal", "lactate vs pregnant"])
    alone = result.choices.query("choice == 'with the labels alone'")["contrast"]
    assert "lactate vs pregnant" in set(alone) and "luminal vs basal" not in set(alone)
