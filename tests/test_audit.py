"""The audit: its measures against scikit-learn, and each claim on pictures with and without that fault."""

import anndata
import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from helpers import assert_close, kinds, shared
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.manifold import trustworthiness
from sklearn.neighbors import NearestNeighbors

import pymdr
from pymdr.audit import placement
from pymdr.cli import main

NAMES = np.array(list("ABCDEF"))
CENTRES = np.array([[0, 0], [14, 0], [0, 14], [40, 0], [40, 14], [20, 34]], dtype=float)


def cells(n=600, noise=8, centres=CENTRES, seed=0):
    """Clusters on a plane, which the picture shows as it is, and some axes of noise, which it leaves out."""
    rng = np.random.default_rng(seed)
    codes = np.arange(n) % len(centres)
    plane = centres[codes] + rng.normal(size=(n, 2))
    obs = pd.DataFrame({"cluster": pd.Categorical(NAMES[codes])}, index=[f"c{row}" for row in range(n)])
    return AnnData(np.column_stack([plane, rng.normal(size=(n, noise))]), obs, obsm={"X_umap": plane})


def members(adata, name):
    return (adata.obs["cluster"] == name).to_numpy()


def move_into_wrong_clusters(adata, rng):
    picture, clusters = np.array(adata.obsm["X_umap"]), adata.obs["cluster"].to_numpy()
    moved = np.isin(np.arange(adata.n_obs), rng.choice(adata.n_obs, adata.n_obs // 50, replace=False))
    for row in np.flatnonzero(moved):
        picture[row] = adata.obsm["X_umap"][rng.choice(np.flatnonzero(clusters != clusters[row]))]
    adata.obsm["X_umap"] = picture
    return moved


def findings(adata):
    result = pymdr.tl.audit(adata, "X_umap", labels="cluster")
    return set(result.clusters[["kind", "cluster", "other"]].itertuples(index=False, name=None)), repr(result)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "correlation"])
@pytest.mark.parametrize(("n", "noise"), [(200, 8), (60, 300)])
def test_the_measures_equal_scikit_learns(metric, n, noise):
    adata = cells(n, noise)
    X, Y = adata.X, adata.obsm["X_umap"]
    result = pymdr.tl.audit(adata, n_neighbors=7, metric=metric)
    row = result.summary.iloc[0]
    assert_close(row["trustworthiness"], trustworthiness(X, Y, n_neighbors=7, metric=metric))
    assert_close(row["continuity"], pymdr.metrics.continuity(X, Y, 7, metric=metric))
    assert_close(row["rnx_auc"], pymdr.metrics.rnx_auc(X, Y, metric=metric))
    true = NearestNeighbors(n_neighbors=7, metric=metric).fit(X).kneighbors(return_distance=False)
    drawn = NearestNeighbors(n_neighbors=7).fit(Y).kneighbors(return_distance=False)
    assert (result.neighbors == true).all()
    assert_close(row["neighbors_kept"], np.mean([len(set(a) & set(b)) / 7 for a, b in zip(true, drawn, strict=True)]))
    if metric == "euclidean":
        assert_close(row["continuity"], trustworthiness(Y, X, n_neighbors=7))


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.integers(6, 40), st.integers(1, 5))
def test_ranks_count_the_nearer_samples_also_among_ties(seed, n, n_axes):
    rng = np.random.default_rng(seed)
    points, targets = rng.integers(4, size=(n, n_axes)).astype(float), rng.integers(n, size=(n, 3))
    distances = cdist(points, points, "sqeuclidean")
    nearer = (distances[:, None, :] < np.take_along_axis(distances, targets, 1)[:, :, None]).sum(axis=2)
    assert (placement.ranks_from(points, np.arange(n), targets, np.arange(n)) == np.maximum(nearer, 1)).all()
    beside = placement.nearest_in_picture(points, 2)
    assert (beside != np.arange(n)[:, None]).all()
    assert (np.take_along_axis(distances, beside, 1) == np.sort(distances, axis=1)[:, 1:3]).all()


@pytest.mark.parametrize("exact_up_to", [5000, 100])
def test_moved_cells_are_flagged_and_the_others_not(monkeypatch, exact_up_to):
    adata = cells(1500, 20)
    moved = move_into_wrong_clusters(adata, np.random.default_rng(0))
    exact = pymdr.tl.audit(adata).pictures["X_umap"].quality
    monkeypatch.setattr(placement, "EXACT_UP_TO", exact_up_to)
    result = pymdr.tl.audit(adata, labels="cluster")
    flags, quality = adata.obs["umap_misplaced"], adata.obs["umap_quality"]
    assert flags[moved].mean() >= 0.9 and flags[~moved].mean() <= 0.01
    assert quality[moved].mean() < 0.3 < 0.8 < quality[~moved].mean()
    assert np.abs(quality - exact).mean() < 0.02
    assert result.summary["n_in_wrong_cluster"][0] == flags[moved].sum()


def test_kangs_umap():
    adata = pymdr.read(shared("data/files/kang_pbmc.h5ad"))
    found, text = findings(adata)
    assert {("near", "CD4T", "Mk"), ("divided", "CD14", "condition"), ("size", "Mk", "")} <= found
    assert "Compared with the 30 axes of X_pca" in text
    moved = move_into_wrong_clusters(adata, np.random.default_rng(0))
    pymdr.tl.audit(adata, "X_umap", use_rep="X_pca")
    assert adata.obs["umap_misplaced"][moved].mean() >= 0.9 and adata.obs["umap_misplaced"][~moved].mean() <= 0.02


@settings(max_examples=6, deadline=None, derandomize=True)
@given(st.integers(0, 1000), st.integers(8, 400))
def test_a_picture_that_keeps_all_distances_is_perfect(seed, n):
    rng = np.random.default_rng(seed)
    codes = rng.choice(4, n, p=[0.6, 0.2, 0.15, 0.05])
    codes[:2] = 0, 1
    plane = rng.normal(size=(4, 2))[codes] * 6 + rng.standard_t(3, (n, 2)) * rng.uniform(0.2, 3, 4)[codes, None]
    adata = AnnData(plane @ np.linalg.qr(rng.normal(size=(5, 2)))[0].T, obsm={"X_umap": 7 * plane[:, ::-1] + 100})
    result = pymdr.tl.audit(adata, labels=codes)
    assert (adata.obs["umap_quality"] == 1).all() and not adata.obs["umap_misplaced"].any()
    assert set(result.clusters["kind"]) <= {"divided"}


def test_a_faithful_picture_of_noisy_clusters_has_no_finding():
    found, text = findings(cells())
    assert not found and "No cluster's place, size or density was found to mislead" in text


def test_a_random_picture_is_refused():
    adata = cells()
    adata.obsm["X_umap"] = np.random.default_rng(1).permutation(adata.obsm["X_umap"])
    assert pymdr.tl.audit(adata).verdict()[0].startswith("Do not rely on X_umap")
    assert adata.obs["umap_misplaced"].mean() > 0.4 and adata.obs["umap_quality"].mean() < 0.15


@pytest.mark.parametrize(
    ("shift", "kind", "words"),
    [([-40, -20], "near", "Look near, but are far: A and E"), ([-40, -14], "mixed", "are separate: A and E")],
)
def test_a_cluster_drawn_beside_a_stranger(shift, kind, words):
    adata = cells()
    adata.obsm["X_umap"][members(adata, "E")] += shift
    found, text = findings(adata)
    assert found == {(kind, "A", "E"), ("far", "D", "E")} and words in text


def test_touching_clusters_drawn_apart():
    adata = cells(centres=np.vstack([CENTRES[:5], [43, 14]]))
    assert not findings(adata)[0]
    adata.obsm["X_umap"][members(adata, "F")] += [12, 0]
    found, text = findings(adata)
    assert found == {("apart", "E", "F")} and "Look apart, but touch: E and F" in text


@pytest.mark.parametrize("is_true", [False, True])
def test_a_cluster_in_two_pieces_is_torn_unless_they_differ(is_true):
    adata = cells()
    half = members(adata, "F") & (adata.X[:, 0] > 20)
    adata.obsm["X_umap"][half] += [12, 0]
    adata.X[half, 0] += 12 if is_true else 0
    found, text = findings(adata)
    assert found == {("divided" if is_true else "torn", "F", "")}
    assert ("but misleads" in text) != is_true


@pytest.mark.parametrize(
    ("in_picture", "in_data", "words"),
    [(3, 1, "F is drawn too large"), (0.3, 1, "F is drawn too small"), (1, 3, "F is drawn too small"), (3, 3, None)],
)
def test_size_misleads_only_where_picture_and_data_differ(in_picture, in_data, words):
    adata = cells()
    rows = members(adata, "F")
    for space, factor in ((adata.obsm["X_umap"], in_picture), (adata.X, in_data)):
        space[rows] = space[rows].mean(axis=0) + factor * (space[rows] - space[rows].mean(axis=0))
    found, text = findings(adata)
    assert found == ({("size", "F", "")} if words else set())
    assert words is None or words in text


def test_a_crowded_core_misleads_by_density():
    adata = cells(noise=0)
    picture, rows = adata.obsm["X_umap"], members(adata, "F")
    core = rows & (np.linalg.norm(picture - CENTRES[5], axis=1) < 1.5)
    picture[core] = CENTRES[5] + 0.25 * (picture[core] - CENTRES[5])
    adata.X[rows] = CENTRES[5] + 1.2 * (adata.X[rows] - CENTRES[5])
    found, text = findings(adata)
    assert found == {("density", "F", "")} and "F is drawn too dense" in text


def test_the_better_picture_is_preferred_and_a_copy_is_not():
    adata, rng = cells(noise=1), np.random.default_rng(0)
    alone = pymdr.tl.audit(adata).pictures["X_umap"]
    adata.obsm["X_blurred"] = adata.obsm["X_umap"] + rng.normal(size=(600, 2)) * 2
    result = pymdr.tl.audit(adata, ["blurred", "umap"])
    assert result.preferred == "X_umap" and result.verdict()[0].startswith("Prefer X_umap:")
    assert (result.pictures["X_umap"].misplaced == alone.misplaced).all()
    assert adata.obs["blurred_quality"].mean() < adata.obs["umap_quality"].mean()
    adata.obsm["X_blurred"] = -adata.obsm["X_umap"]
    assert "about equally truthful" in pymdr.tl.audit(adata).verdict()[0]


def test_the_default_reference_is_what_the_picture_was_made_from():
    adata = cells(120)

    def compared_with(*arguments, **options):
        about = pymdr.tl.audit(adata, *arguments, **options).about
        return about["compared_with"], about["metric"]

    assert compared_with() == ("the 10 genes", "euclidean")
    adata.obsm["X_pca"] = adata.X[:, :8]
    assert compared_with() == ("the 8 axes of X_pca", "euclidean")
    adata.uns["neighbors"] = {"params": {"use_rep": "X_pca", "n_pcs": 4, "metric": "cosine"}}
    assert compared_with() == ("the first 4 of the 8 axes of X_pca", "cosine")
    assert compared_with(use_rep="pca", n_pcs=5) == ("the first 5 of the 8 axes of X_pca", "euclidean")
    assert compared_with(use_rep="X") == ("the 10 genes", "euclidean")
    adata.layers["other"] = adata.X**3
    pymdr.tl.kernel_pca(adata, layer="other", metric="cosine")
    assert compared_with("kernel_pca") == ("the 10 genes (layer other)", "cosine")


@pytest.mark.parametrize("source", ["X_pca", "X_harmony"])
def test_a_later_graph_is_no_record_of_the_picture(source):
    adata = cells(300)
    batch = np.random.default_rng(0).integers(2, size=300) * 15.0
    adata.obsm["X_harmony"], adata.obsm["X_pca"] = adata.X.copy(), np.column_stack([adata.X, batch])
    adata.obsm["X_umap"] = pymdr.TSNE().fit_transform(adata.obsm[source])
    adata.uns["neighbors"] = {"params": {"use_rep": "X_harmony" if source == "X_pca" else "X_pca"}}
    result = pymdr.tl.audit(adata)
    assert result.about["compared_with"].endswith(source) and "presumed" in repr(result)


def test_raw_counts_are_prepared_and_reduced_on_a_copy():
    adata, rng = cells(540), np.random.default_rng(0)
    profiles = rng.lognormal(-2, 1, (6, 520))[adata.obs["cluster"].cat.codes]
    counts = sparse.csr_matrix(rng.poisson(profiles * rng.lognormal(0, 0.3, (540, 1))))
    raw = AnnData(counts.copy(), adata.obs, obsm=dict(adata.obsm))
    result = pymdr.tl.audit(raw)
    assert "prepared on a copy" in repr(result) and "first 50 principal components" in repr(result)
    assert (counts != raw.X).nnz == 0 and list(raw.obsm) == ["X_umap"]
    assert np.mean(raw.obs["cluster"].to_numpy()[result.neighbors] == raw.obs[["cluster"]].to_numpy()) > 0.95
    assert "raw" in kinds(pymdr.tl.audit(raw, prepare=False))


@pytest.mark.parametrize("labels", [None, "cluster"])
def test_a_stored_audit_reopens_and_knows_when_it_is_out_of_date(tmp_path, labels):
    adata = cells(120)
    result = pymdr.tl.audit(adata, labels=labels)
    adata.write_h5ad(tmp_path / "a.h5ad")
    again = pymdr.read(tmp_path / "a.h5ad")
    assert pymdr.tl.stored_audit(again).verdict() == result.verdict()
    assert pymdr.tl.stored_audit(again[10:]).freshness.changes == ("samples",)
    again.obsm["X_umap"][0] += 1
    again.X[0] += 1
    again.obs["cluster"] = again.obs["cluster"].to_numpy()[::-1]
    stale = pymdr.tl.stored_audit(again)
    assert kinds(stale)[0] == "out_of_date" and set(stale.freshness.changes) == {
        "pictures",
        "values",
        *["labels"] * bool(labels),
    }


def test_only_an_audits_own_columns_are_replaced():
    adata = cells(60)
    adata.obsm["X_tsne"] = adata.obsm["X_umap"]
    for key in ("X_umap", "X_tsne", "X_umap"):
        pymdr.tl.audit(adata, key)
    adata.obsm["X_rna"], adata.obs["rna_quality"] = adata.obsm["X_umap"], 7.0
    with pytest.raises(ValueError, match="rna_quality.* another tool's"):
        pymdr.tl.audit(adata, "X_rna")
    pymdr.tl.audit(adata, "X_rna", key_added="check")
    assert (adata.obs["rna_quality"] == 7).all() and "check_rna_quality" in adata.obs


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"embeddings": "X_tsne"}, "no embedding 'X_tsne'.*X_umap"),
        ({"embeddings": "holes"}, "no place for 1 of the 60"),
        ({"embeddings": "dot"}, "all samples in one place"),
        ({"embeddings": np.zeros((60, 2))}, "embeddings must be one name"),
        ({"n_neighbors": 30}, "from 1 to 29 for 60 samples"),
        ({"n_pcs": 11}, "n_pcs must be a whole number from 1 to 10"),
        ({"use_rep": "X_pca"}, "no obsm entry 'X_pca'"),
        ({"use_rep": "holes"}, "missing"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(options, message):
    adata = cells(60)
    adata.obsm["holes"], adata.obsm["dot"] = adata.X[:, :2].copy(), np.ones((60, 2))
    adata.obsm["holes"][3, 0] = np.nan
    with pytest.raises(ValueError, match=message):
        pymdr.tl.audit(adata, **{"embeddings": "X_umap", **options})
    assert list(adata.obs) == ["cluster"] and not adata.uns


def test_the_command_gives_pythons_numbers_also_for_a_table_of_coordinates(tmp_path, capsys):
    adata = cells(120)
    adata.write_h5ad(tmp_path / "a.h5ad")
    pd.DataFrame(adata.obsm["X_umap"], adata.obs_names, ["x", "y"])[::-1].to_csv(tmp_path / "mine.csv")
    start = ["audit", str(tmp_path / "a.h5ad"), "-l", "cluster", "-o", str(tmp_path / "out"), "-e", "X_umap"]
    assert main([*start, str(tmp_path / "mine.csv")]) == 0
    assert "X_umap and mine.csv are about equally truthful" in capsys.readouterr().out
    pymdr.tl.audit(adata)
    assert_close(pd.read_csv(tmp_path / "out/samples.csv")["quality"], np.tile(adata.obs["umap_quality"], 2))
    pd.DataFrame(adata.obsm["X_umap"], adata.obs_names, ["x", "y"])[1:].to_csv(tmp_path / "mine.csv")
    assert main([*start, str(tmp_path / "mine.csv")]) == 1
    assert "no row for 1 of the 120 samples, such as 'c0'" in capsys.readouterr().err


def test_the_report_opens_and_keeps_names_as_text(tmp_path, open_page):
    adata = cells(150)
    adata.obs["cluster"] = adata.obs["cluster"].cat.rename_categories({"A": "<b>$A^$</b>"})
    adata.obsm["X_umap"][0] = adata.obsm["X_umap"][5]
    result = pymdr.tl.audit(adata, labels="cluster")
    page = open_page(result.report(tmp_path / "audit.html"))
    assert page.locator("h1").inner_text() == result.verdict()[0]
    assert "<b>$A^$</b>" in page.locator("#where-they-mislead table").last.inner_text()
    assert "Xia et al. 2024" in page.locator("#methods").inner_text()
    assert result.verdict()[0] in result._repr_html_()


def test_a_flag_is_what_a_click_shows():
    adata = anndata.read_h5ad(shared("data/files/kang_pbmc.h5ad"))
    result = pymdr.tl.audit(adata, "X_umap", labels="cluster")
    picture, flags = adata.obsm["X_umap"], adata.obs["umap_misplaced"].to_numpy()
    away = (
        np.median(np.linalg.norm(picture[result.neighbors] - picture[:, None], axis=2), axis=1)
        / np.ptp(picture, axis=0).max()
    )
    assert away[flags].min() > 0.08 and flags[away > 0.4].all() and (away > 0.4).sum() >= 4
    screen = " ".join(result.verdict())
    assert "[fine] Places" in screen and "-1_" not in screen and "misplaced" not in result.verdict()[-1]
    assert sum(getattr(one, "is_said", False) for one in result.found()) == 3 < len(result.clusters)


def test_clusters_that_look_far_but_are_near():
    result = pymdr.tl.audit(
        anndata.read_h5ad(shared("data/studies/cells/cellbench_mixtures.h5ad")), "X_umap", labels="mixture"
    )
    assert ("far", "0.16/0.16/0.68", "0.33/0.33/0.33") in set(
        map(tuple, result.clusters[["kind", "cluster", "other"]].to_numpy())
    )
    assert len(result.distances) == 21 == len(pymdr.pl.cluster_distances(result).axes[0].collections[0].get_offsets())


def test_clusters_of_one_sample_or_of_poor_cells():
    adata, rng = cells(), np.random.default_rng(0)
    column = next(iter(adata.obs))
    adata.obs["sample_id"] = np.where(adata.obs[column] == "A", "m0", rng.choice(["m0", "m1", "m2"], adata.n_obs))
    adata.obs["total_counts"] = rng.lognormal(8, 0.3, adata.n_obs) / np.where(adata.obs[column] == "B", 4, 1)
    adata.obs["pct_counts_mt"] = rng.lognormal(1, 0.3, adata.n_obs) * np.where(adata.obs[column] == "C", 5, 1)
    follows = pymdr.tl.audit(adata, "X_umap", labels=column).origins["follows"].tolist()
    assert follows == ["one sample", "low depth", "mitochondrial share", "", "", ""]


def test_seurats_dims_need_not_be_the_first():
    adata, rng = cells(), np.random.default_rng(0)
    adata.obsm["pca"] = rng.normal(size=(adata.n_obs, 12)) * np.where(np.arange(12) == 2, 100, 1)
    adata.uns["umap"] = {"params": {"use_rep": "pca", "dims": np.array([1, 2, 4, 5, 6])}}
    result = pymdr.tl.audit(adata, "X_umap")
    used = adata.obsm["pca"][:, [0, 1, 3, 4, 5]]
    assert result.neighbors[0, 0] == np.linalg.norm(used - used[0], axis=1).argsort()[1]
    assert result.about["compared_with"] == "the axes 1, 2 and 4 to 6 of pca"
