import tracemalloc

import numpy as np
import pandas as pd
import pytest
import scanpy
from helpers import METHODS, QUICK, assert_close, classes, embedded, kinds, shared
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse, stats
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

import pymdr
from pymdr.cli import main
from pymdr.core.samples import Samples
from pymdr.errors import EmptySelectionError
from pymdr.scoring.networks import responses_by_size
from pymdr.scoring.splits import hold_out_third, sample_weights
from pymdr.selection import components
from pymdr.selection.f_test import FTest
from pymdr.selection.options import Rule
from pymdr.selection.subsets import select_in_subsets
from pymdr.selection.training import CLASSIFIERS, SvmProblem, Training


def planted(sizes=(20, 20), p=200, seed=0):
    """Only the first 20 genes differ between the classes."""
    adata = classes(sizes, shift=0, p=p, seed=seed)
    adata.X[:, :20] += 2.5 * (adata.obs["class"].cat.codes.to_numpy()[:, None] == np.arange(20) % len(sizes))
    return adata


def select(adata, labels="class", **options):
    pymdr.tl.select_genes(adata, labels, **{"n_resamples": 0, "progress": False, **options})
    return adata


@parametrize_with_checks([pymdr.PCAGeneSelector(), pymdr.LatticeClassifier(), pymdr.ExtremeLearningMachine()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_the_papers_components_keep_403_genes_of_golub():
    adata = select(pymdr.read(shared("data/sets/golub.h5ad")), split="split", components=[3, 11, 26], threshold=0.01)
    assert np.bincount(adata.var["pca_n_passed"]).tolist() == [1698, 3042, 1986, 403]
    entry = adata.uns["pca_selection"]
    assert "values are raw" in " ".join(pymdr.tl.stored_selection(adata).verdict())
    assert adata.var["pca_selected"].sum() == 403 and len(entry["variance_ratio"]) == 28
    assert set(np.argsort(-np.abs(entry["coefficients"][0]))[:2] + 1) == {3, 11}


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
@pytest.mark.parametrize(("sizes", "p"), [((20, 20), 200), ((15, 15, 15), 200), ((40, 40), 30)])
def test_the_selector_follows_the_papers_steps(sizes, p, form):
    adata = planted(sizes, p)
    X, y = adata.X * np.arange(1, p + 1) + 50, adata.obs["class"]
    pca = PCA(0.9, svd_solver="full").fit(Z := stats.zscore(X, ddof=1))
    sizes = np.linalg.norm(LogisticRegression(tol=1e-10, max_iter=9999).fit(pca.transform(Z), y).coef_, axis=0)
    loadings = np.abs(pca.components_[kept := np.sort(np.argsort(-sizes)[:3])])
    selector = pymdr.PCAGeneSelector(n_components=3).fit(form(np.column_stack([X, np.full(len(X), 0.1)])), y)
    assert selector.components_.tolist() == (kept + 1).tolist()
    assert_close(selector.scores_[:-1], loadings.min(axis=0))
    assert selector.get_support().tolist() == [*(loadings > np.median(loadings)).all(axis=0), False]
    by_size = pymdr.PCAGeneSelector(coefficient_threshold=np.sort(sizes)[-2:].mean()).fit(X, y)
    assert by_size.components_.tolist() == [sizes.argmax() + 1]


@pytest.mark.parametrize(
    ("sizes", "p", "shift", "n_batches", "batch_size"),
    [
        ((8, 8), 200, 3, 0, 0),
        ((20, 20), 3000, 1.2, 0, 0),
        ((15, 15), 1000, 2, 10, 0.5),
        ((15, 15), 1000, 2, 1, 3),
        ((10, 10, 10, 10), 1000, 2, 0, 0),
        ((60, 8), 500, 1.8, 0, 0),
        ((60, 60), 50, 1, 0, 0),
    ],
)
def test_the_default_finds_planted_genes_about_as_well_as_the_f_test(sizes, p, shift, n_batches, batch_size):
    rng, codes, ours, theirs = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes), 0, 0
    for _ in range(5):
        X = rng.normal(size=(len(codes), p))
        X += batch_size * rng.integers(2, size=(len(codes), n_batches)) @ rng.normal(size=(n_batches, p))
        X[:, :20] += shift * (codes[:, None] == np.arange(20) % len(sizes))
        ours += pymdr.PCAGeneSelector(20).fit(X, codes).get_support()[:20].sum()
        theirs += np.sum(np.argsort(-f_classif(X, codes)[0])[:20] < 20)
    assert ours >= 0.9 * theirs > 40


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
def test_the_default_score_is_the_loading_on_the_labels_inside_the_kept_components(form):
    adata = planted((8, 8))
    batch = np.arange(16) // 2 % 2
    adata.X[:, 100:] += 10 * batch[:, None]
    y = adata.obs["class"].cat.codes.to_numpy()
    selector = pymdr.PCAGeneSelector().fit(form(adata.X + 1e6), y)
    assert 2 in selector.components_ and 1 not in selector.components_ and len(selector.components_) < 6
    Z = stats.zscore(adata.X)
    pca = PCA(15, svd_solver="full").fit(Z)
    kept = pca.transform(Z)[:, selector.components_ - 1]
    fitted = kept @ np.linalg.lstsq(kept, stats.zscore(y))[0]
    assert_close(selector.scores_, np.abs(fitted @ Z) / 16, 1e-6)
    assert_close(np.abs(selector.loadings_), np.abs(pca.components_[selector.components_ - 1].T), 1e-6)


@pytest.mark.parametrize(("n_planted", "lengths"), [(0, (10, 10)), (30, (30, 35)), (600, (200, 200))])
def test_the_default_length_follows_the_evidence(n_planted, lengths):
    adata = classes((10, 10), shift=0, p=1000)
    adata.X[:10, :n_planted] += 4
    flags = select(adata).var["pca_selected"].to_numpy()
    assert lengths[0] <= flags.sum() <= lengths[1] and flags[:n_planted].sum() == min(n_planted, 200)
    assert (kinds(pymdr.tl.stored_selection(adata))[0] == "no_significant_gene") == (n_planted == 0)


def test_the_f_tests_list_is_scikit_learns():
    adata = select(planted((12, 8, 6)), n_genes=25)
    p_values = f_classif(adata.X, adata.obs["class"])[1]
    assert_close(adata.var["pca_f_fdr"], stats.false_discovery_control(p_values))
    genes = pymdr.tl.f_test_genes(adata)
    assert genes["gene"].tolist() == adata.var_names[np.argsort(p_values)[:25]].tolist()
    assert genes.set_index("gene").loc[["g0", "g1", "g2"], "highest_in"].tolist() == ["a", "b", "c"]


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_class_weights_find_a_rare_class(classifier):
    rng, means = np.random.default_rng(0), {True: 0, False: 0}
    y, y_test = np.repeat([0, 1], [120, 14]), np.repeat([0, 1], 200)
    for seed in range(4):
        train, test = (rng.normal(size=(len(codes), 2)) + 1.1 * codes[:, None] for codes in (y, y_test))
        for balanced in means:
            training = Training(y, np.arange(len(y)), hold_out_third(y, np.random.default_rng(seed)), seed, balanced)
            means[balanced] += balanced_accuracy_score(y_test, training.predict(classifier, train, test)) / 4
    assert means[True] > max(0.68, means[False] + 0.04)  # the best possible is 0.78


@pytest.mark.parametrize("gamma", [None, 0.5])
@pytest.mark.parametrize("balanced", [True, False])
def test_the_svms_are_libsvms(gamma, balanced):
    rng, y, costs = np.random.default_rng(0), np.repeat([0, 1, 2], [30, 20, 11]), [2.0, 32.0]
    train, test = rng.normal(size=(61, 3)) + np.eye(3)[y], rng.normal(size=(400, 3))
    found = SvmProblem(y, balanced).predictions(cdist(np.vstack([train, test]), train, "sqeuclidean"), gamma, costs)
    for cost, ours in zip(costs, found, strict=True):
        theirs = SVC(C=cost, kernel="rbf" if gamma else "linear", gamma=gamma or 1)
        assert np.mean(ours == theirs.fit(train, y, sample_weights(y, balanced)).predict(test)) > 0.99


def test_a_weak_svm_on_weighted_classes_puts_its_border_between_them():
    """Every coefficient is at its bound there. One that rounding leaves just inside must not set the bias."""
    rng = np.random.default_rng(0)
    for sizes in [(18, 7), (27, 11), (23, 9), (19, 6), (14, 11)]:
        y = np.repeat([0, 1], sizes)
        points = 0.05 * rng.normal(size=(len(y), 3)) + np.outer(2 * y - 1, [0.8, 0, 0])
        sq_distances = cdist(np.vstack([points, points]), points, "sqeuclidean")
        assert (next(SvmProblem(y, True).predictions(sq_distances, 2**-7, [0.5])) == y).all()


@pytest.mark.parametrize("n", [12, 60])
def test_the_elms_responses_of_every_size_are_least_squares(n):
    fitted, targets, new = (np.random.default_rng(0).normal(size=shape) for shape in ((n, 30), (n, 3), (5, 30)))
    expected = [new[:, :size] @ np.linalg.lstsq(fitted[:, :size], targets)[0] for size in range(1, 31)]
    assert_close(responses_by_size(fitted, targets, new), np.array(expected))


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
def test_shared_passes_select_what_each_subset_alone_would(form, standardize):
    adata, rng = planted((12, 9, 9), p=5000), np.random.default_rng(0)
    X, codes, groups = adata.X + 1e4, adata.obs["class"].cat.codes.to_numpy(), np.arange(30) // 2
    X[1:, 30], X[:, 31] = 0, 0.1  # constant in some subsets, and in all
    samples, subsets = Samples(form(X)), [np.sort(rng.permutation(30)[:size]) for size in (20, 24, 24, 27)]
    rule, fixed = Rule(standardize=standardize), Rule(25, standardize=standardize)
    splits, resamples = (select_in_subsets(samples, codes, subsets, *how) for how in [(rule, groups), (fixed,)])
    for rows, split, resample in zip(subsets, splits, resamples, strict=True):
        alone = components.select(samples.part(rows), codes[rows], rule, groups=groups[rows])
        assert (split.support == alone.support).all() and (split.f_support == alone.f_support).all()
        assert (resample.support == components.select(samples.part(rows), codes[rows], fixed).support).all()
        deviations = X[rows].std(axis=0, ddof=1) if standardize else np.ones(5000)
        scaled = X[:, deviations > 1e-9] / deviations[deviations > 1e-9]
        assert_close(split.sq_distances, cdist(scaled, scaled, "sqeuclidean"))


@given(st.integers(0, 99), st.sampled_from([0.3, 0.5, 0.8, 1]), st.sampled_from([5, 50, 500]))
def test_the_quick_count_of_significant_genes_is_the_full_one(seed, power, at_most):
    test = FTest(np.random.default_rng(seed).beta(1, 8.5, 300) ** power, 3, 20)
    assert test.count_significant(at_most) == min(test.n_significant, at_most)


def test_the_numbers_do_not_depend_on_the_cores():
    one, two = (select(planted(p=60), n_resamples=25, n_jobs=n_jobs) for n_jobs in (1, 2))
    pd.testing.assert_frame_equal(one.var, two.var)
    scores = [pymdr.tl.evaluate_selection(one, "class", dims=2, n_splits=11, n_jobs=n_jobs).scores for n_jobs in (1, 2)]
    pd.testing.assert_frame_equal(*scores)


def test_the_selector_works_in_a_grid_search_and_names_its_genes():
    adata = planted()
    pipeline = make_pipeline(pymdr.PCAGeneSelector(n_components=1), pymdr.LatticeClassifier())
    search = GridSearchCV(pipeline, {"pcageneselector__n_genes": [3, 15]}, cv=3).fit(adata.to_df(), adata.obs["class"])
    assert search.best_score_ > 0.75 and set(search.best_estimator_[0].get_feature_names_out()) < set(
        adata.var_names[:20]
    )


def test_nothing_of_size_genes_by_genes_is_built():
    adata = classes(p=30_000)
    tracemalloc.start()
    pymdr.PCAGeneSelector().fit(adata.X, adata.obs["class"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * adata.X.nbytes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threshold": 0.9}, "Lower threshold, keep fewer components"),
        ({"coefficient_threshold": 50}, "Lower it"),
        ({"threshold": 0.1, "n_genes": 5}, "only one of n_genes and threshold"),
        ({"components": [0]}, "components must be a whole number of at least 1"),
        ({"n_genes": 201}, "from 1 to 200"),
        ({"labels": ["a"] * 40}, "only one class"),
        ({"prepare": "no"}, "prepare must be"),
        ({"labels": ["a"] * 39 + ["rare"]}, "Class 'rare'"),
        ({"labels": np.linspace(0, 1, 40)}, "looks continuous"),
        ({"split": ["train"] * 20 + ["test"] * 20}, "Class 'b' has no training sample"),
    ],
)
def test_bad_settings_say_what_to_change(options, message):
    with pytest.raises(EmptySelectionError if "Lower" in message else ValueError, match=message):
        select(planted(), **options)


@pytest.mark.parametrize("choice", [{}, {"n_components": 1}, {"components": [1]}])
def test_planted_genes_lead_and_are_stable(choice):
    adata = select(planted(), n_genes=20, n_resamples=10, **choice)
    genes = pymdr.tl.selected_genes(adata)
    assert set(genes["gene"]) == set(adata.var_names[:20]) and genes["rank"].tolist() == list(range(1, 21))
    assert genes["frequency"].mean() > 0.9 and adata.var["pca_frequency"].sum() == pytest.approx(20)
    assert genes.set_index("gene").loc[["g0", "g1"], "highest_in"].tolist() == ["a", "b"]


@pytest.mark.filterwarnings("ignore::pymdr.errors.PymdrWarning")
@pytest.mark.parametrize("method", METHODS)
def test_the_flag_is_a_mask_and_every_axis_has_its_genes(method):
    adata = select(planted(), n_genes=50)
    Y = embedded(method, adata, mask_var="pca_selected")
    assert_close(Y, embedded(method, adata.X[:, adata.var["pca_selected"]]))
    correlations = np.corrcoef(Y[:, 1], adata.X.T)[0, 1:]
    listed = pymdr.tl.axis_genes(adata, method, 5).query("axis == 2")
    assert_close(
        listed["correlation"], correlations[best := np.argsort(-np.abs(correlations * adata.X.std(axis=0)))[:5]]
    )
    assert listed["gene"].tolist() == adata.var_names[best].tolist()


@given(
    X=arrays(
        float,
        st.tuples(st.integers(2, 40), st.sampled_from([1, 2, 15])),
        elements=st.sampled_from([0, 0.5, 1, 1 + 2e-16, 3, -1e6]),
    ),
    seed=st.integers(0, 9),
)
def test_the_lattice_fits_its_training_set(X, seed):
    y = np.random.default_rng(seed).integers(0, 3, len(X))[np.unique(X, axis=0, return_inverse=True)[1].ravel()]
    assert (pymdr.LatticeClassifier().fit(X, y).predict(X) == y).all()


def test_the_lattice_merges_boxes_and_stops_at_contradictions():
    lattice = pymdr.LatticeClassifier(margin=0.5).fit([[0, 0], [0, 2], [2, 0], [2, 2]], list("aabb"))
    assert_close(np.hstack([lattice.lows_, lattice.highs_]), np.array([[-1, -1, 1, 3], [1, -1, 3, 3]]))
    assert pymdr.LatticeClassifier().fit([[0], [0], [0], [1]], list("abba")).predict([[0], [9]]).tolist() == ["b", "a"]


def test_the_elm_learns_a_curved_boundary():
    X = np.random.default_rng(0).uniform(-1, 1, (600, 2))
    y = X[:, 0] * X[:, 1] > 0
    assert pymdr.ExtremeLearningMachine().fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.9
    assert pymdr.ExtremeLearningMachine(1).fit(X[:300], y[:300]).score(X[300:], y[300:]) < 0.7


def test_permuted_labels_score_chance():
    adata, rng, tables = planted(), np.random.default_rng(0), []
    for _ in range(12):
        labels = rng.permutation(adata.obs["class"])
        tables.append(pymdr.tl.evaluate_selection(adata, labels, 10, dims=3, n_splits=2, **QUICK).scores)
        result = pymdr.tl.benchmark(adata, labels, "pca", 2, 3, select={"n_genes": 10}, **QUICK)
        tables.append(result.scores.query("method == 'pca'").assign(genes="in the benchmark"))
    assert (abs(pd.concat(tables).groupby("genes")["accuracy"].mean() - 0.5) < 0.08).all()


@pytest.mark.parametrize("rule", [{}, {"n_components": 1}])
def test_selection_helps_where_few_genes_matter(rule):
    adata = planted(p=3000 if not rule else 1000)
    summary = pymdr.tl.evaluate_selection(adata, "class", 30, dims=(3, 40), n_splits=3, **rule, **QUICK).summary()
    assert summary.query("n_components == 40")["accuracy"].isna().all()
    means = summary.groupby("genes")["accuracy"].mean()
    assert min(means["pca"], means["f_test"]) > 0.9 and means["pca"] > means["all"]
    assert (summary["n_genes"] == np.where(summary["genes"] == "all", adata.n_vars, 30)).all()


@pytest.mark.filterwarnings("ignore:The argument (mask_var|key_added) is deprecated")  # by scanpy 1.13
def test_genes_selected_with_the_labels_never_score_on_them():
    adata = select(planted(), n_genes=30)
    adata.var["copy"], adata.obs["renamed"] = adata.var["pca_selected"], adata.obs["class"] == "a"
    pymdr.tl.pca(adata, 5, mask_var="copy", key_added="ours")
    scanpy.pp.pca(adata, 5, mask_var="copy")
    scanpy.pp.pca(adata, 5, mask_var=adata.var["copy"].to_numpy(), key_added="by_array")
    scanpy.pp.pca(adata, 5, key_added="all_genes")
    assert len(pymdr.tl.benchmark(adata, "class", "pca", 2, 2, use_rep="all_genes", **QUICK).scores) == 6
    leaks = [{"mask_var": "pca_selected"}, {"mask_var": "copy"}, {"mask_var": adata.var["pca_rank"] <= 70}]
    leaks += [
        {"use_rep": "ours"},
        {"use_rep": "X_pca"},
        {"use_rep": "by_array"},
        {"embeddings": "ours"},
        {"mask_var": "copy", "protocol": "paper"},
    ]
    adata.obsm["X_tsne"] = adata.obsm["X_pca"][:, :2]
    leaks += [{"embeddings": "X_tsne"}, {"mask_var": adata.var["pca_n_passed"] >= 1}]
    leaks += [{"mask_var": "pca_f_selected"}, {"mask_var": adata.var["pca_f_rank"] <= 70}]
    leaks += [{"mask_var": adata.var["pca_f_fdr"] < 0.05}]
    leaks = [(adata, leak) for leak in leaks] + [(select(adata[:, adata.var["copy"]].copy(), n_genes=5), {})]
    for data, options in [*leaks, (adata[2:, adata.var["copy"]], {})]:
        with pytest.raises(ValueError, match="selected with the labels 'class'"):
            pymdr.tl.benchmark(data, "renamed", "pca", 2, 2, **options, **QUICK)
    with pytest.raises(ValueError, match="selected with the labels"):
        pymdr.tl.evaluate_selection(adata, "class", mask_var="copy", **QUICK)
    for labels, mask in ((np.arange(40) % 2, "copy"), ("class", np.arange(200) % 2 == 0)):
        assert len(pymdr.tl.benchmark(adata, labels, "pca", 2, 2, mask_var=mask, **QUICK).scores) == 6


def test_the_command_writes_a_report_with_the_genes(tmp_path, open_page):
    adata = planted()
    adata.var_names = ["=1+1", "<script>alert(1)</script>", *adata.var_names[2:]]
    adata.write_h5ad(tmp_path / "data.h5ad")
    flags = [
        "-l",
        "class",
        "--n-genes",
        "20",
        "--n-splits",
        "3",
        "--n-resamples",
        "4",
        "-j",
        "1",
        "-q",
    ]
    assert main(["select-genes", str(tmp_path / "data.h5ad"), "-o", str(tmp_path), *flags]) == 0
    page = open_page(tmp_path / "report.html")
    assert page.inner_text("h1").startswith("20 of 200 genes") and "samples better than chance" in page.inner_text(
        "#answer"
    )
    with page.expect_download() as download:
        page.get_by_role("button", name="Save Genes as CSV").click()
    saved, genes = pd.read_csv(download.value.path()), pd.read_csv(tmp_path / "genes.csv")
    assert (
        saved[["ID", "Score"]].to_numpy().tolist() == genes[["gene", "score"]].to_numpy().tolist()
        and "'=1+1" in genes["gene"].tolist()
    )
    assert "<script>alert(1)</script>" in page.inner_text("#the-genes") and page.locator("figure.picture").count() == 1
    assert "20 were selected" in page.inner_text("#methods") and len(pd.read_csv(tmp_path / "f_test_genes.csv")) == 20
    stored = pymdr.read(tmp_path / "result.h5ad")
    assert "better than chance" in " ".join(pymdr.tl.stored_selection(stored).verdict())
    assert "image/png" in pymdr.tl.stored_selection(stored)._repr_html_()
    assert "better than chance" in pymdr.tl.stored_evaluation(stored)._repr_html_()
    assert pymdr.pl.heatmap(stored).axes[1].images[0].get_array().shape == (20, 40)
    assert pymdr.pl.loadings(stored).axes[0].lines[0].get_xdata()[0] == stored.uns["pca_selection"]["threshold"]
    assert len(pymdr.pl.coefficients(stored).axes[0].patches) == len(stored.uns["pca_selection"]["variance_ratio"])
