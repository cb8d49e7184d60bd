"""What the benchmark concludes under default settings, and each sentence against its number."""

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from helpers import QUICK, classes, found, kinds, label_difference, shared, wide
from sklearn.decomposition import PCA
from sklearn.metrics import balanced_accuracy_score
from sklearn.svm import SVC

import pymdr
from pymdr.cli import main
from pymdr.errors import PymdrWarning
from pymdr.study.comparison import study_findings
from pymdr.viewer.answer import Answer


def benchmark(adata, labels="class", methods="pca", dims=2, n_splits=6, **options):
    return pymdr.tl.benchmark(adata, labels, methods, dims, n_splits, **{**QUICK, **options})


def difference(adata, groups=None):
    return label_difference(adata, "class", groups)


def counts(sizes=(4, 4)):
    adata = classes(sizes, shift=2, p=300)
    depths = np.linspace(20, 200, adata.n_obs)[:, None]
    adata.X = np.random.default_rng(0).poisson(depths * np.exp(adata.X / 2)).astype(float)
    return adata


def test_the_treatment_separates_airways_samples(tmp_path):
    data, sheet = (str(shared(f"data/files/airway_{name}")) for name in ("rawcounts.csv.gz", "metadata.csv"))
    options = ["--methods", "pca", "--n-splits", "10", "-j", "1", "-o", str(tmp_path)]
    assert main(["benchmark", data, "--samples", sheet, "--labels", "dex", *options]) == 0
    saved = pymdr.read(tmp_path / "result.h5ad")
    result = pymdr.tl.stored_benchmark(saved)
    assert result.p_value == pytest.approx(1 / 35) and "separates the samples" in result.verdict()[0]
    np.testing.assert_array_equal(saved.X, pymdr.read(data).X)


def test_distances_are_never_taken_for_genes(tmp_path, capsys):
    assert main(["benchmark", str(shared("cases/distances.rds")), "-o", str(tmp_path / "out")]) == 1
    assert "distances between samples" in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_four_against_four_differ_and_three_against_three_are_apart():
    four, three = benchmark(classes((4, 4))), benchmark(classes((3, 3)))
    assert (four.p_value, three.p_value) == pytest.approx((1 / 35, 1 / 10))
    assert four.verdict()[0] == "'class' separates the samples: the classes a and b differ (p = 0.029)."
    assert found(three, "untestable")[0].numbers["apart"] and kinds(three)[0] == "untestable"
    assert found(four, "best_picture")[0].names[:2] == ("2", "pca")


def test_noise_is_not_called_apart_even_at_the_least_p():
    luckiest = [d for seed in range(60) if (d := difference(classes((3, 3), 0, 2000, seed))).p_value == 0.1]
    assert luckiest and not any(found.apart for found in luckiest)


def test_noise_gives_five_per_cent_claims():
    p_values = np.array([difference(classes((16, 6), 0, seed=seed)).p_value for seed in range(200)])
    assert np.mean(p_values < 0.05) < 0.085 and 0.43 < p_values.mean() < 0.57


def test_one_gene_and_a_curved_boundary_are_found():
    one_gene = classes((15, 15), 0, 3000)
    one_gene.X[:15, 0] += 4
    squares = classes((100, 100), 0, 2)
    squares.X = np.random.default_rng(0).uniform(0, 4, (200, 2))
    squares.obs["class"] = pd.Categorical(squares.X.astype(int).sum(axis=1) % 2)
    for adata, statistic in ((one_gene, "gene"), (squares, "neighbours")):
        found = difference(adata)
        assert found.p_value < 0.01 and found.seen_in == statistic and found.adjusted_share < 0.01


def test_pairs_are_compared_within_each_patient():
    adata, patients = classes((8, 8), shift=2), np.arange(16) % 8
    adata.X += 10 * np.random.default_rng(1).normal(size=(8, 40))[patients]
    assert difference(adata, patients).p_value <= 1 / 128 and difference(adata, patients).apart


def test_no_row_claims_more_than_the_headline():
    adata = classes((20, 20), shift=0)
    adata.obsm["X_lucky"] = adata.X[:, :2] + 1.1 * (np.arange(40) < 20)[:, None]
    for seed in range(6):
        result = benchmark(adata, embeddings="X_lucky", n_splits=10, rng=seed)
        assert result.summary()["p_vs_chance"].min() >= result.p_value
        assert result.p_value < 0.05 or "above chance" not in repr(result)


def test_a_small_class_is_found_as_by_an_svm_with_class_weights():
    adata = classes((180, 20), shift=0.7)
    result, codes = benchmark(adata, n_splits=10), adata.obs["class"].cat.codes.to_numpy()
    Y = result.picture("pca").embedding
    svc = SVC(class_weight="balanced")
    theirs = [balanced_accuracy_score(codes[t], svc.fit(Y[~t], codes[~t]).predict(Y[t])) for t in result.is_test]
    ours, published = (
        r.scores.query("method == 'pca'")["balanced_accuracy"].mean()
        for r in (result, benchmark(adata, n_splits=10, protocol="paper"))
    )
    assert ours > np.mean(theirs) - 0.03 > published


@pytest.mark.parametrize("n_patients", [2, 5])
def test_repeated_patients_are_named_and_make_no_finding(n_patients):
    adata = classes((3 * n_patients,) * 2, shift=0, p=200)
    adata.X = 0.3 * adata.X + np.repeat(classes((n_patients,) * 2, 0, 200, seed=1).X, 3, axis=0)
    result = benchmark(adata, dims=3)
    assert result.p_value > 0.05 and found(result, "repeats")[0].samples[:3] == ("s0", "s1", "s2")
    assert benchmark(adata, dims=3, groups="none").p_value < 0.05


def test_a_lone_sample_is_drawn_and_named_and_spellings_are_reported():
    adata = classes()
    adata.obs["class"] = ["Tumour", *["tumour"] * 14, *["normal"] * 14, "odd"]
    with pytest.warns(PymdrWarning, match="Tumour"):
        result = benchmark(adata)
    assert "'Tumour' as 'tumour'" in repr(result) and found(result, "small_classes")[0].names == ("odd",)
    assert not result.is_test[:, -1].any() and "odd" in set(result.page().blocks[0].columns["class"])


def test_counts_are_prepared_on_a_copy_and_the_answer_says_so():
    adata, by_hand = counts(), counts()
    result = benchmark(adata)
    np.testing.assert_array_equal(adata.X, by_hand.X)
    pymdr.pp.log_cpm(by_hand)
    np.testing.assert_allclose(result.picture("pca").embedding, benchmark(by_hand).picture("pca").embedding)
    assert "Raw counts were prepared on a copy" in repr(result)
    for options in ({"prepare": False}, {"protocol": "paper"}):
        as_is = benchmark(adata, **options)
        np.testing.assert_allclose(as_is.picture("pca").embedding, pymdr.PCA(2).fit_transform(adata.X))
        assert "The values are raw" in repr(as_is)


@pytest.mark.parametrize("change", ["values", "labels", "samples"])
def test_a_stored_result_of_other_data_is_called_out_of_date(change):
    adata = classes()
    benchmark(adata)
    assert pymdr.tl.stored_benchmark(adata).changes == []
    if change == "values":
        adata.X[3, -1] += 1
    elif change == "labels":
        adata.obs["class"] = adata.obs["class"].to_numpy()[::-1]
    else:
        adata = adata[1:].copy()
    with pytest.warns(PymdrWarning, match="out of date"):
        assert found(pymdr.tl.stored_benchmark(adata), "out_of_date")[0].names == (change,)


def test_axis_genes_come_from_the_layer_behind_an_embedding():
    adata = classes()
    adata.layers["log"], adata.X = adata.X, classes(shift=0, seed=1).X
    pymdr.tl.pca(adata, 5, layer="log")
    expected = benchmark(adata, layer="log").axis_genes["label"].tolist()
    assert benchmark(adata, use_rep="X_pca").axis_genes["label"].tolist() == expected
    assert benchmark(adata, embeddings="X_pca").axis_genes.query("method == 'X_pca'")["label"].tolist() == expected


def test_the_parameters_are_the_true_ones():
    result = benchmark(classes((27, 11), shift=0.6), methods="kernel_pca", dims=(2, 3), n_splits=12)
    for row in result.summary().query("method == 'kernel_pca'").itertuples():
        assert row.sigma == result.picture("kernel_pca", row.dim).params["sigma"]


def test_the_page_opens_with_the_picture_that_separates():
    adata = classes(shift=0, p=3)
    adata.X *= [9, 6, 0.1]
    adata.X[:15, 2] += 8
    result = benchmark(adata, dims=(2, 3), n_splits=10)
    assert "Use PCA in 3-D" in repr(result)
    assert result.page().blocks[0].pictures[0].only_in == 3


def test_no_method_is_named_on_noise_without_labels():
    for seed in range(10):
        noise = classes(shift=0, p=300, seed=seed).X * np.linspace(0.5, 2, 300)
        assert benchmark(AnnData(noise), None).verdict()[0].startswith("No structure was found")
    assert benchmark(AnnData(wide()), None, ["pca", "lle"], (2, 3)).verdict()[0].startswith("In 2-D, PCA keeps")


def test_principal_components_are_not_taken_for_noise():
    adata = classes((20,) * 4, shift=1, p=300)
    adata.obsm["X_pca"] = pymdr.PCA(40).fit_transform(adata.X)
    for result in (benchmark(adata, None, use_rep="X_pca"), benchmark(AnnData(adata.obsm["X_pca"]), None)):
        assert result.verdict()[0].startswith("In 2-D, PCA keeps")


def test_samples_outside_the_subsample_are_checked_too():
    adata = AnnData(wide(100))
    left_out = np.setdiff1d(np.arange(100), benchmark(adata, None, max_samples=20).samples["row"])[0]
    adata.X[left_out] *= 6
    result = benchmark(adata, None, max_samples=20)
    assert "subsample of 20 of the 100" in repr(result) and found(result, "outlier")[0].samples == (str(left_out),)
    assert left_out not in set(result.samples["row"])


def test_the_choice_of_picture_is_called_sure_only_if_it_is():
    adata = classes((40, 40), shift=0)
    adata.X[:40, -1] += 2
    adata.obsm["X_clear"] = adata.X[:, :2] + 8 * (np.arange(80) < 40)[:, None]
    adata.obsm["X_twin"] = adata.obsm["X_clear"] * 2
    alone, tied = (benchmark(adata, embeddings=names, n_splits=12) for names in (["X_clear"], ["X_clear", "X_twin"]))
    assert [found(own, "best_picture")[0].names[1:] for own in (alone, tied)] == [("X_clear",), ("X_clear", "X_twin")]


def test_a_swapped_sample_is_always_missed_and_fills_the_confusion_table():
    adata = classes((10, 10, 10))
    assert benchmark(adata, n_splits=20).missed().empty
    adata.obs.loc["s0", "class"] = "c"
    result = benchmark(adata, n_splits=20)
    missed, n_tests = result.missed(), result.is_test[:, 0].sum()
    assert missed.to_numpy().tolist() == [["s0", "c", "a", n_tests, 1.0, 1.0]]
    expected = np.eye(3)
    expected[2] += np.array([1, 0, -1]) * n_tests / result.is_test[:, adata.obs["class"] == "c"].sum()
    np.testing.assert_allclose(result.confusion(), expected)
    assert found(result, "missed")[0].samples == ("s0",)
    assert result.flags[["sample", "kind"]].to_numpy().tolist() == [["s0", "mislabelled"]]


def test_a_batch_that_is_confounded_with_the_labels_is_named():
    adata = classes()
    adata.obs["batch"] = np.repeat(["x", "y"], 15)
    assert "'class' and 'batch'" in repr(benchmark(adata))


def test_the_most_faithful_picture_is_named_with_the_samples_that_it_misplaces():
    adata = AnnData(classes((30, 30), shift=0, p=2).X)
    adata.obsm["X_moved"] = adata.X.copy()
    far = np.abs(adata.X[:, 0]).argmax()
    adata.obsm["X_moved"][far] *= -1
    result = benchmark(adata, None, "isomap_mod", embeddings="X_moved")
    assert found(result, "misplaced_samples")[0].samples == (str(far),)
    assert list(result.page().blocks[0].marked) == [far]
    assert "PCA in 2-D misplaces no sample" in repr(benchmark(adata, None))


def test_the_pictures_have_their_shares_of_variance_and_their_genes():
    adata = classes()
    pictures = benchmark(adata, mask_var=np.arange(40) > 4).page().blocks[0]
    shares = PCA(2).fit(adata.X[:, 5:]).explained_variance_ratio_
    assert pictures.pictures[0].axis_titles == [f"PC 1 ({shares[0]:.0%})", f"PC 2 ({shares[1]:.0%})"]
    assert pictures.genes.shape[1] >= 8
    np.testing.assert_allclose(pictures.genes, adata[:, list(pictures.genes)].X, rtol=1e-6)


def test_the_noise_report_keeps_the_caveats():
    def verdict(tables):
        return Answer.of(study_findings(tables)).sentences()

    options = {"variances": [0], "methods": "pca", "n_splits": 2, "max_samples": 20, **QUICK}
    text = " ".join(verdict({"noise": pymdr.study.noise(counts((25, 25)), "class", protocol="paper", **options)}))
    assert all(caveat in text for caveat in ("too high", "subsample of 20", "The values are raw"))
    assert "means nothing" in verdict({"noise": pymdr.study.noise(classes(shift=0), "class", **options)})[0]
