"""Experiments on cells: pooling them, and judging their samples."""

import anndata
import numpy as np
import pandas as pd
import pytest
import scanpy as sc
from anndata import AnnData
from helpers import QUICK, found, kinds, shared
from scipy import sparse

import pymdr
from pymdr.cli import main
from pymdr.errors import OptionError, PymdrWarning

explore, pseudobulk = pymdr.tl.explore, pymdr.pp.pseudobulk


def real(name):
    return anndata.read_h5ad(shared(f"data/studies/cells/{name}.h5ad"))


def experiment(seed=0, effect=0.0, enrichment=1.0, n_samples=10):
    """Samples differ much. In the arm "y", the type "T" is commoner by `enrichment` and "B" has the `effect`."""
    rng = np.random.default_rng(seed)
    shares = np.where(np.arange(n_samples)[:, None] % 2, [1, 1, enrichment], 1)
    sizes = np.array([rng.multinomial(200, rng.dirichlet(30 * own)) for own in shares])
    samples, types = np.divmod(np.arange(sizes.size).repeat(sizes.ravel()), 3)
    logs = rng.normal(size=(3, 300))[types] + 0.3 * rng.normal(size=(n_samples, 300))[samples]
    logs += effect * np.outer((types == 0) & (samples % 2 == 1), rng.normal(size=300))
    obs = {"sample_id": [f"m{code}" for code in samples], "arm": np.array(["x", "y"])[samples % 2]}
    obs = pd.DataFrame({**obs, "type": np.array(["B", "NK", "T"])[types]}, [f"c{row}" for row in range(len(types))])
    return AnnData(sparse.csr_matrix(rng.poisson(np.exp(logs - 1)).astype(np.float32)), obs.astype("category"))


@pytest.mark.parametrize("func", ["sum", "mean"])
@pytest.mark.parametrize("is_backed", [False, True])
@pytest.mark.parametrize("stored_as", [sparse.csr_matrix, sparse.csc_matrix, sparse.csr_matrix.toarray])
def test_pools_equal_scanpys(stored_as, is_backed, func, tmp_path, monkeypatch):
    monkeypatch.setattr("pymdr.core.group_sums._STORED_AT_ONCE", 5000)
    adata = experiment()
    expected = sc.get.aggregate(adata, ["sample_id", "type"], func)
    adata.X = stored_as(adata.X)
    if is_backed:
        adata.write_h5ad(tmp_path / "cells.h5ad")
        adata = anndata.read_h5ad(tmp_path / "cells.h5ad", backed="r")
    pooled = pseudobulk(adata, "sample_id", "type", func=func)
    np.testing.assert_allclose(pooled[expected.obs_names].X, expected.layers[func], rtol=1e-6)
    assert list(pooled.obs) == ["sample_id", "arm", "type", "n_cells"] and pooled.obs["n_cells"].sum() == adata.n_obs


def test_the_summary_fits_the_values():
    adata = experiment()
    assert pseudobulk(adata, "sample_id").X.sum() == adata.X.sum() and "type" not in pseudobulk(adata, "arm").obs
    sc.pp.log1p(adata)
    np.testing.assert_allclose(pseudobulk(adata, "arm")["x"].X, adata[adata.obs["arm"] == "x"].X.mean(axis=0), 1e-4)
    cytof = real("cytof")
    expected = np.arcsinh(cytof[cytof.obs["sample_id"] == "Ref1"].X / 5).mean(axis=0)
    np.testing.assert_allclose(pseudobulk(cytof, "sample_id")["Ref1"].X[0], expected, atol=1e-4)


def test_cells_without_a_sample_are_counted_in_a_warning():
    adata = experiment()
    adata.obs.loc[adata.obs_names[:7], "sample_id"] = None
    with pytest.warns(PymdrWarning, match="7 rows"):
        assert pseudobulk(adata, "sample_id").obs["n_cells"].sum() == adata.n_obs - 7


def test_cytometry_samples_are_judged_whole():
    adata = real("cytof")
    result = explore(adata)
    assert result.flags.empty and found(result, "pooled")[0].columns == ("sample_id",)
    assert result.terms.loc["condition", "p_value"] > 0.02  # of four pairs, and not of 5,428 cells

    is_of_patient = adata.obs["patient_id"] == "Patient2"
    adata.obs.loc[is_of_patient, "condition"] = adata.obs["condition"].map({"Ref": "BCRXL", "BCRXL": "Ref"}).astype(str)
    assert sorted(explore(adata, "condition").flags["partner"]) == ["BCRXL2", "Ref2"]


@pytest.mark.parametrize("markers", [slice(None), ["CD45"], ["CD3"]])
def test_a_weak_stain_is_flagged(markers):
    adata = real("cytof")
    is_weak = np.outer(adata.obs["sample_id"] == "Ref3", adata.var_names.isin(adata[:, markers].var_names))
    adata.X[is_weak] /= 10
    assert explore(adata, "condition").flags[["sample", "kind"]].to_numpy().tolist() == [["Ref3", "stain"]]


def test_a_sample_of_few_cells_is_flagged():
    adata = experiment()
    adata = adata[(adata.obs["sample_id"] != "m3") | (np.arange(adata.n_obs) % 20 == 0)].copy()
    assert explore(adata).flags[["sample", "kind"]].to_numpy().tolist() == [["m3", "few cells"]]


def test_types_are_quiet_without_an_effect_and_name_the_planted_ones(tmp_path):
    p_values = ["proportion_p", "expression_p"]
    quiet = [explore(experiment(seed), "arm", by="type").cell_types[p_values].min() for seed in range(8)]
    assert (pd.DataFrame(quiet) < 0.05).sum().max() <= 1
    adata = experiment(effect=0.6, enrichment=3)
    result = explore(adata, "arm", sample="sample_id", by="type")
    assert found(result, "expression_in_types")[0].differing == ("B",) and "T" in found(result, "proportions")[0].names

    adata.write_h5ad(tmp_path / "cells.h5ad")
    stored = anndata.read_h5ad(tmp_path / "cells.h5ad")
    assert repr(pymdr.tl.stored_exploration(stored)) == repr(result)
    stored.obs["sample_id"] = stored.obs["sample_id"].to_numpy()[::-1]
    with pytest.warns(PymdrWarning):
        assert kinds(pymdr.tl.stored_exploration(stored))[0] == "out_of_date"


def test_cells_are_no_replicates_in_a_benchmark_or_a_selection():
    adata = experiment(n_samples=8)
    assert kinds(pymdr.tl.benchmark(adata, "arm", "pca", 2, n_splits=5, **QUICK))[0] == "no_difference"
    pymdr.tl.select_genes(adata, "arm", n_resamples=0, **QUICK)
    assert "significant_genes" not in kinds(pymdr.tl.stored_selection(adata))


def test_nothing_is_claimed_of_samples_that_nobody_named():
    adata = experiment()[::4].copy()
    del adata.obs["sample_id"]
    adata.obs["type"] = np.roll(adata.obs["type"], 3)
    result = explore(adata, "type")
    assert kinds(result)[0] == "only_cells" and result.flags.empty
    with pytest.raises(OptionError, match="needs"):
        explore(adata, by="type")
    with pytest.raises(OptionError, match="differs within a sample"):
        explore(experiment(), "type", sample="sample_id")


def test_from_the_shell(tmp_path):
    experiment(effect=1).write_h5ad(cells := tmp_path / "cells.h5ad")
    assert main(["pseudobulk", str(cells), "--sample", "sample_id", "--by", "type", "-o", f"{tmp_path}/p.h5ad"]) == 0
    assert anndata.read_h5ad(tmp_path / "p.h5ad").shape == (30, 300)
    assert main(["explore", str(cells), "--sample", "sample_id", "--by", "type", "-o", f"{tmp_path}/out"]) == 0
    assert pd.read_csv(tmp_path / "out/cell_types.csv")["cell_type"].tolist() == ["B", "NK", "T"]


def counted_cells(name):
    table = pd.read_csv(shared(f"data/studies/cells/{name}_cell_counts.csv"))
    return AnnData(obs=table.loc[table.index.repeat(table.pop("n_cells"))].reset_index(drop=True).rename(str))


@pytest.mark.parametrize(
    ("name", "cell_type", "contrast"), [("liao", "Neutrophil", "S vs HC"), ("haber", "Enterocyte", "Salm vs Control")]
)
def test_known_changes_of_composition_need_no_values(name, cell_type, contrast):
    result = explore(counted_cells(name), "condition", sample="sample", by="cell_type")
    first = result.composition.sort_values("p_value").iloc[0]
    assert (first["cell_type"], first["contrast"]) == (cell_type, contrast) and first["fdr"] < 0.05 and first["low"] > 0
    assert kinds(result)[0] == "proportions" and "lowers all others" in result.verdict()[0] and result.flags.empty
    table = result.composition
    assert ((table["p_value"] < 0.05) == (table["low"] * table["high"] > 0)).all()
    assert "What differs" in result.page().html()


def test_scanpys_usual_object_is_pooled_from_its_counts():
    adata = experiment()
    expected, of_counts = pseudobulk(adata, "sample_id").X, explore(adata.copy(), "arm", by="type")
    adata.layers["counts"] = adata.X.copy()
    sc.pp.normalize_total(adata)
    sc.pp.log1p(adata)
    assert np.array_equal(pseudobulk(adata, "sample_id").X, expected)
    pd.testing.assert_frame_equal(explore(adata, "arm", by="type").cell_types, of_counts.cell_types)
    assert "out of date" not in repr(pymdr.tl.stored_exploration(adata))


@pytest.mark.parametrize("gap", [0, np.nan])
def test_a_missing_intensity_does_not_halve_a_mean(gap):
    values = np.random.default_rng(0).lognormal(15, 2, 300) * np.ones((4, 1))
    expected = values[:2].copy()
    values[0, :40], values[2:, 0], expected[1, 0] = gap, gap, np.nan
    assert np.allclose(pseudobulk(AnnData(values, {"mouse": list("aabb")}), "mouse").X, expected, equal_nan=True)


def test_pooling_keeps_donors_and_their_columns():
    adata = experiment()
    adata.obs.loc[adata.obs["sample_id"] == "m3", "type"] = np.nan
    adata.obs.loc["c0", "arm"] = np.nan
    result = explore(adata, "arm", by="type")
    assert len(result.quality) == 10 and found(result, "without_types")[0].samples == ("m3",)
    with pytest.warns(PymdrWarning, match="all the rows of m3"):
        assert pseudobulk(adata, "sample_id", "type").obs["arm"].notna().all()


def test_names_that_differ_in_case_are_two_donors_if_a_column_says_so():
    adata = experiment()
    adata.obs["sample_id"] = adata.obs["sample_id"].cat.rename_categories({"m0": "a1", "m1": "A1"})
    assert pseudobulk(adata, "sample_id").n_obs == explore(adata, "arm").terms.loc["arm", "n_units"] == 10


def test_too_few_samples_for_a_split_give_no_accuracy():
    adata = experiment(n_samples=4)[::4].copy()
    result = pymdr.tl.benchmark(adata, "arm", "pca", 2, **QUICK)
    assert "no_accuracy" in kinds(result) and "balanced_accuracy" not in result.scores
    with pytest.raises(ValueError, match="No accuracy"):
        pymdr.tl.evaluate_selection(adata, "arm", **QUICK)


def test_many_wells_explain_no_more_than_chance():
    rng = np.random.default_rng(0)
    adata = AnnData(rng.normal(size=(271, 100)), {"well": [f"w{code}" for code in rng.permutation(271) % 96]})
    adata.obs["sample_id"] = list("ab" * 135 + "a")
    assert found(explore(adata, "well"), "among_cells")[0].shares["well"] < 0.02


def test_an_error_never_advises_the_embedding_that_was_given():
    adata = AnnData(obs=experiment().obs, obsm={"X_pca": np.random.default_rng(0).normal(size=(2000, 5))})
    with pytest.raises(OptionError, match="no embedding"):
        explore(adata, sample="sample_id", use_rep="X_pca")
    assert len(explore(adata, "arm", sample="sample_id", by="type", use_rep="X_pca").composition) == 3
