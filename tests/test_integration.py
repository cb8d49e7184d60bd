"""The audit of an integration and of a trajectory, and labels from another study."""

import anndata
import numpy as np
import pandas as pd
import pytest
import scanpy as sc
from anndata import AnnData
from helpers import QUICK, found, kinds, shared

import pymdr
from pymdr.cli import main
from pymdr.errors import PymdrWarning

audit = pymdr.tl.audit


def real(name):
    return anndata.read_h5ad(shared(f"data/studies/cells/{name}.h5ad"))


def centred(points, *groups):
    return points - pd.DataFrame(points).groupby([np.asarray(own) for own in groups]).transform("mean").to_numpy()


def batches(seed=0):
    """Types a and b are in both batches, and c and d in one each."""
    rng = np.random.default_rng(seed)
    batch, types = np.repeat([0, 0, 0, 1, 1, 1], 100), np.repeat([0, 1, 2, 0, 1, 3], 100)
    truth = rng.normal(size=(600, 10)) + 3 * rng.normal(size=(4, 10))[types]
    obs = pd.DataFrame({"batch": batch, "type": np.array(list("abcd"))[types]}, [f"c{row}" for row in range(600)])
    forced = np.where(types[:, None] > 1, centred(truth, types), truth)
    blurred = truth - centred(truth, types) + rng.normal(size=truth.shape)
    spaces = {"X_good": truth, "X_pca": truth + 3 * batch[:, None], "X_forced": forced, "X_blurred": blurred}
    return AnnData(obs=obs, obsm=spaces)


def test_the_measures_equal_those_of_scib_metrics():
    """Version 0.5.10, with exact neighbours: 90 for LISI and 15 for the connectivity."""
    summary = audit(real("cell_lines"), "X_pca", batch="dataset", labels="cell_type").summary
    measures = ["ilisi", "clisi", "silhouette_batch", "silhouette_label", "graph_connectivity"]
    np.testing.assert_allclose(summary[measures].iloc[0], [0.0090919, 1, 0.8299178, 0.7408699, 0.9777243], atol=1e-5)


def test_centring_pure_lines_fails_where_centring_within_types_passes():
    adata = real("cell_lines")
    points, batch, types = adata.obsm["X_pca"], adata.obs["dataset"], adata.obs["cell_type"]
    adata.obsm["X_plain"] = centred(points, batch)
    adata.obsm["X_within"] = centred(points, batch, types) + points - centred(points, types)
    result = audit(adata, batch="dataset", labels="cell_type")
    assert result.summary.set_index("embedding")["passes"].to_dict() == {"X_within": 1, "X_pca": 0, "X_plain": 0}
    assert [(own.columns, set(own.names)) for own in found(result, "types_merged")] == [
        (("X_plain",), {"jurkat", "t293"})
    ]


@pytest.mark.parametrize("seed", range(3))
def test_each_kind_of_overcorrection_is_named(seed):
    result = audit(batches(seed), batch="batch", labels="type")
    assert (result.preferred, result.baseline, kinds(result)[0]) == ("X_good", "X_pca", "integrated")
    assert {own.columns[0] for own in found(result, "types_merged")} == {"X_forced"}
    assert [own.columns[0] for own in found(result, "structure_lost")] == ["X_blurred"]
    assert found(result, "types_of_one_batch")[0].names == ("c", "d")
    mixing = result.summary.set_index("embedding")["mixing"]
    assert mixing["X_good"] > 0.9 and mixing["X_pca"] < 0.05


def test_an_integration_is_stored_and_reported_from_the_shell(tmp_path):
    adata = batches()[::3].copy()
    result = audit(adata, "X_good", batch="batch", labels="type")
    adata.write_h5ad(file := tmp_path / "cells.h5ad")
    assert pymdr.tl.stored_audit(anndata.read_h5ad(file)).verdict() == result.verdict()
    assert main(["audit", str(file), "-e", "X_good", "--batch", "batch", "-l", "type", "-o", f"{tmp_path}/out"]) == 0
    assert len(pd.read_csv(tmp_path / "out/types.csv")) == 8
    adata.obs["batch"] = adata.obs["type"]
    assert kinds(pymdr.tl.stored_audit(adata))[0] == "out_of_date"
    assert kinds(audit(adata, "X_good", batch="batch", labels="type"))[0] == "no_shared_type"


@pytest.mark.parametrize("labels", [None, "time", "stage"])
def test_a_thin_trajectory_is_torn_only_where_the_data_run_on(labels):
    rng, time = np.random.default_rng(0), np.linspace(0, 1, 500)
    path = np.column_stack([np.sin(3 * time), np.cos(3 * time), time]) + 1e-3 * rng.normal(size=(500, 3))
    obs = pd.DataFrame({"time": time, "stage": np.where(time < 0.6, "early", "late"), "day": time > 0.3})
    adata = AnnData(path, obs.set_axis([f"c{row}" for row in range(500)]))
    adata.obsm["X_cut"] = np.column_stack([time + 0.3 * (time > 0.3), 1e-3 * rng.normal(size=500)])
    clusters = audit(adata, labels=labels).clusters.query("kind in ('gap', 'torn', 'divided')")
    assert clusters["kind"].tolist() == ["torn" if labels == "stage" else "gap"]
    assert labels != "time" or "time 0.3" in "".join(clusters.iloc[0, 2:4])
    adata.X[time > 0.3] += 0.5
    clusters = audit(adata, labels=labels).clusters.query("kind in ('gap', 'torn', 'divided')")
    assert clusters[["kind", "other"]].to_numpy().tolist() == [["divided", "day"]] * (labels == "stage")


def test_a_far_place_inside_a_round_cluster_is_not_misplaced():
    rng = np.random.default_rng(0)
    centres, cluster = 4 * rng.normal(size=(8, 30)), np.arange(3000) % 8
    adata = pymdr.tl.tsne(AnnData(rng.normal(size=(3000, 30)) + centres[cluster]), copy=True)
    adata.obsm["X_tsne"][:60] = adata.obsm["X_tsne"][101:161]
    flags = audit(adata, "X_tsne").pictures["X_tsne"].misplaced
    assert flags[:60].mean() > 0.9 and flags[60:].mean() < 0.01


def test_a_search_names_its_winning_settings():
    result = pymdr.tl.benchmark(pymdr.datasets.golub(), None, "isomap", 2, grid={"n_neighbors": [4, 9]}, **QUICK)
    assert found(result, "settings")[0].numbers["n_neighbors"] == result.picture("isomap").params["n_neighbors"]


@pytest.mark.parametrize("is_scaled", [False, True])
def test_another_studys_cells_get_labels_from_scanpys_reference(is_scaled):
    reference, new = real("pancreas_xin"), real("pancreas_wang")
    if is_scaled:
        reference.X = reference.X.toarray()
        sc.pp.scale(reference, max_value=10)
    sc.pp.pca(reference)
    reference.obsm["X_umap"] = reference.obsm["X_pca"][:, :2].copy()
    is_shared = new.obs["cell_type"].isin(reference.obs["cell_type"])
    for key in ("pca", "umap"):
        with pytest.warns(PymdrWarning, match="lack 761 of"), pytest.warns(PymdrWarning, match="shifted as a whole"):
            placed = pymdr.tl.project(new, reference, key, labels="cell_type", copy=True)
        obs, flags = placed.obs, placed.obs[f"{key}_foreign"]
        assert flags[is_shared].mean() <= 0.15 and flags[~is_shared].mean() >= 0.8
        assert (obs["cell_type_predicted"].astype(str) == obs["cell_type"].astype(str))[is_shared].mean() >= 0.95
        assert obs["cell_type_confidence"].min() >= 0.25
        centres = pd.DataFrame(reference.obsm["X_umap"]).groupby(reference.obs["cell_type"].to_numpy()).mean()
        beta = placed[obs["cell_type"] == "beta"].obsm[f"X_{key}"][:, :2].mean(axis=0)
        assert (centres - beta).pow(2).sum(axis=1).idxmin() == "beta"


def test_one_unknown_type_alone_is_no_shift():
    new = real("pancreas_wang")
    reference = pymdr.tl.pca(real("pancreas_xin")[:, new.var_names], copy=True)
    placed = pymdr.tl.project(new[new.obs["cell_type"] == "ductal"], reference, "pca", copy=True)
    assert placed.obs["pca_foreign"].all() and not placed.uns["pca"]["is_shifted"]


def test_counts_that_lack_a_few_genes_get_nearly_the_same_values():
    rng = np.random.default_rng(0)
    counts = AnnData(rng.poisson(rng.lognormal(5, 1, 2000), (8, 2000)).astype(float))
    reference = pymdr.pp.log_cpm(counts, copy=True)
    whole, part = (pymdr.pp.like(own, reference, copy=True) for own in (counts, counts[:, 150:]))
    assert np.abs(whole[:, part.var_names].X - part.X).max() < 0.02


def of_shared(name):
    return anndata.read_h5ad(shared(f"data/studies/cells/{name}.h5ad"))


def test_one_batch_that_lies_apart_fails_a_representation():
    adata = of_shared("cellbench_lines")
    result = pymdr.tl.audit(adata, ["X_pca", "X_harmony"], batch="batch", labels="line")
    assert result.summary[["embedding", "passes"]].to_numpy().tolist() == [["X_harmony", True], ["X_pca", False]]
    assert "dropseq" in result.batches.loc[result.batches["mixing"].idxmin(), "batch"]
    adata.obsm["X_harmony"][:, 2:] *= 2
    assert "out_of_date" in kinds(pymdr.tl.stored_audit(adata))


@pytest.mark.parametrize("apart", ["two types", "two pairs of batches"])
def test_what_mixes_does_not_make_up_for_what_does_not(apart):
    rng = np.random.default_rng(0)
    types, batches = np.arange(1600) % 4, rng.integers(4, size=1600)
    points = rng.normal(size=(1600, 10)) + 10 * np.eye(10)[types]
    points[:, 9] += 8 * (batches * (types < 2) if apart == "two types" else batches // 2)
    adata = AnnData(obs=pd.DataFrame({"type": types, "batch": batches}).astype(str).rename(str), obsm={"X_new": points})
    result = pymdr.tl.audit(adata, "X_new", batch="batch", labels="type")
    expected = {"0", "1"} if apart == "two types" else set("0123")
    assert not result.summary["passes"].any() and set(result.batches.query("apart")["cell_type"]) == expected


@pytest.mark.parametrize("preserve", [None, "condition"])
def test_a_run_that_erases_the_treatment_is_not_preferred(preserve):
    keys = ["X_pca", "X_harmony", "X_harmony_sample"]
    result = pymdr.tl.audit(of_shared("glioblastoma"), keys, batch="sample_id", preserve=preserve)
    assert result.preferred == "X_harmony" and result.preserved == "condition"
    assert [erased.representation for erased in found(result, "condition_erased")] == ["X_harmony_sample"]
