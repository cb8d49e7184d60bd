"""What the reference says of new samples: their classes, and whether they are foreign to it."""

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData
from helpers import assert_close, shared
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

import pymdr
from pymdr.cli import main
from pymdr.core.samples import Samples
from pymdr.projection.comparison import compare_with_reference, transfer_labels
from pymdr.projection.neighbors import nearest_in
from pymdr.scoring.labels import encode


def populations(sizes, n_genes=200, shift=0.6, seed=0):
    """Normal noise about a centre for each type; the centres do not depend on the seed."""
    centres = shift * np.random.default_rng(99).normal(size=(5, n_genes))
    types = np.repeat(np.arange(len(sizes)), sizes)
    obs = pd.DataFrame({"type": np.array(list("ABCDE"))[types]}, index=[f"c{seed}_{i}" for i in range(len(types))])
    return AnnData(centres[types] + np.random.default_rng(seed).normal(size=(len(types), n_genes)), obs)


def foreign(reference, new):
    return compare_with_reference(Samples(reference), Samples(new), None).is_foreign


@given(st.integers(0, 1000))
@settings(max_examples=10)
def test_the_vote_equals_scikit_learns_with_the_same_weights(seed):
    rng = np.random.default_rng(seed)
    reference, new, classes = rng.normal(size=(60, 4)), rng.normal(size=(20, 4)), np.arange(60) % 3
    theirs = KNeighborsClassifier(16, weights=lambda d: d[:, -1:] - d).fit(reference, classes)
    ours = transfer_labels(nearest_in(reference, new, 16), encode(classes, 60))
    assert np.array_equal(ours.labels.codes, theirs.predict(new))
    assert_close(ours.confidence, theirs.predict_proba(new).max(axis=1))


@pytest.mark.parametrize(("known", "placed"), [([200] * 3, [100] * 4), ([20] * 3, [10] * 4), ([60] * 3, [300] * 4)])
def test_a_missing_type_is_flagged_and_few_others(known, placed):
    flags = np.array([foreign(populations(known, seed=s).X, populations(placed, seed=s + 9).X) for s in range(4)])
    is_missing = np.arange(flags.shape[1]) >= sum(placed[:3])
    assert flags[:, is_missing].mean() > 0.9
    assert flags[:, ~is_missing].mean() < 0.1


def test_a_lone_stranger_among_many_is_flagged():
    reference, new = populations([300, 300]), populations([150, 150], seed=1)
    new.X[0, 7] += 25
    assert foreign(reference.X, new.X)[0]


def test_copies_are_no_strangers():
    reference = np.repeat(populations([3, 3]).X, 20, axis=0)
    assert foreign(reference, np.vstack([reference[::3], reference[:1] + 1])).tolist() == [False] * 40 + [True]


def test_the_findings_do_not_depend_on_the_method_or_the_storage():
    reference, new = populations([20, 20, 3]), populations([5, 5, 2, 3], seed=1)
    reference.obs.iloc[:4, 0] = None
    pymdr.tl.pca(reference, n_components=5)
    pymdr.tl.kernel_pca(reference, use_rep="pca", n_pcs=2, key_added="X_mine")
    by_pca = pymdr.tl.project(new, reference, "pca", labels="type", copy=True)
    assert list(new.obs) == ["type"]
    assert by_pca.obs["type_predicted"][:12].tolist() == new.obs["type"][:12].tolist()
    assert by_pca.obs["pca_foreign"][12:].all()
    assert by_pca.obs["type_confidence"][:10].median() > 0.9
    new.X = sparse.csr_matrix(new.X)
    for placed in (new, by_pca.copy()):
        pymdr.tl.project(placed, reference, "X_mine", labels=reference.obs["type"][::-1])
        assert placed.obs["mine_foreign"].tolist() == by_pca.obs["pca_foreign"].tolist()
        assert_close(placed.obs["type_confidence"].to_numpy(), by_pca.obs["type_confidence"].to_numpy())


def test_distances_to_the_reference_place_and_label_as_the_values_do():
    reference, new = populations([20, 20]), populations([4, 4, 2], seed=1)
    names = pd.DataFrame(index=reference.obs_names)
    among, to = (AnnData(cdist(adata.X, reference.X), adata.obs.copy(), names) for adata in (reference, new))
    among.uns["pymdr_distances"] = True
    for known, placed in ((reference, new), (among, to)):
        pymdr.tl.pca(known)
        pymdr.tl.project(placed, known, "pca", labels="type")
    assert_close(to.obsm["X_pca"], new.obsm["X_pca"])
    assert to.obs["type_predicted"].equals(new.obs["type_predicted"])
    assert to.obs["pca_foreign"][8:].all() and to.obs["pca_foreign"][:8].sum() <= 2
    with pytest.raises(ValueError, match="no genes behind it"):
        pymdr.tl.axis_genes(among, "pca")


def test_unknown_labels_change_nothing():
    reference, new = pymdr.tl.pca(populations([10, 10]), copy=True), populations([2, 2], seed=1)
    with pytest.raises(ValueError, match="no sample column 'tpye'"):
        pymdr.tl.project(new, reference, "pca", labels="tpye")
    assert not new.obsm


def test_real_b_cells_are_foreign_to_a_reference_without_them():
    cells = pymdr.read(shared("data/files/kang_pbmc.h5ad"))
    is_new, is_b = np.arange(cells.n_obs) % 3 == 0, (cells.obs["cluster"] == "B").to_numpy()
    reference, new = cells[~is_new & ~is_b].copy(), cells[is_new].copy()
    pymdr.tl.pca(reference, use_rep="X_pca", key_added="map")
    pymdr.tl.project(new, reference, "map", labels="cluster")
    others = new.obs[~is_b[is_new]]
    assert new.obs["map_foreign"][is_b[is_new]].mean() > 0.9 and others["map_foreign"].mean() < 0.08
    assert np.mean(others["cluster_predicted"].astype(str) == others["cluster"].astype(str)) > 0.9


def test_the_command_repeats_the_preprocessing_and_gives_the_python_result(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    reference, new = populations([20, 20]), populations([3, 3, 2], seed=1)
    for name, adata in {"raw": reference, "new": new}.items():
        adata.X = np.round(2 ** (8 + adata.X))
        pymdr.write(adata, f"{name}.h5ad")
    assert main(["project", "new.h5ad", "raw.h5ad", "-o", "out.csv"]) == 1
    assert "Run pymdr embed first" in capsys.readouterr().err
    assert main(["embed", "raw.h5ad", "--log-cpm", "-m", "pca", "-o", "ref.h5ad"]) == 0
    assert main(["project", "new.h5ad", "ref.h5ad", "-o", "ref.h5ad"]) == 1
    assert main(["project", "new.h5ad", "ref.h5ad", "-l", "type", "-o", "out.csv", "--plot", "both.png"]) == 0
    said = " ".join(capsys.readouterr().out.split())
    assert "Repeated the reference's preprocessing: log_cpm" in said and "c1_6 and c1_7" in said

    reference = pymdr.read("ref.h5ad")
    pymdr.pp.like(new, reference)
    pymdr.tl.project(new, reference, "pca", labels="type")
    table = pd.read_csv("out.csv")
    assert_close(table[["pca_1", "pca_2"]].to_numpy(), new.obsm["X_pca"][:, :2])
    for column in ("type_predicted", "pca_foreign"):
        assert table[column].tolist() == new.obs[column].tolist()
    assert (tmp_path / "both.png").stat().st_size > 5000
