"""PERMANOVA against regression, complete enumeration and SciPy's permutation test."""

import numpy as np
import pandas as pd
import pytest
from helpers import in_r, with_effects
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, stats
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score

import pymdr
from pymdr.core.samples import Samples
from pymdr.design import effects
from pymdr.design.batches import independent_columns
from pymdr.design.model import SampleModel
from pymdr.design.permanova import orthonormal, shuffled
from pymdr.design.space import SampleSpace
from pymdr.design.table import SampleTable


def run(X, columns, groups=None):
    """The last column's effect after the others."""
    table = pd.DataFrame({**columns, **({} if groups is None else {"group": groups})})
    space, names = SampleSpace.of(Samples(X)), list(map(str, range(len(X))))
    model = SampleModel.of(SampleTable(names, table, list(columns)[-1], "group" * (groups is not None)), None)
    *others, term = map(model.term, columns)
    return effects.Tester(space, model, 0).test(term, others)


@given(seed=st.integers(0, 999), width=st.integers(1, 3))
def test_the_share_is_a_regressions_r2_whatever_the_designs_units(seed, width):
    rng = np.random.default_rng(seed)
    X, design = rng.normal(size=(12, 5)), rng.normal(size=(12, width))

    def r2(columns):
        fitted = (
            LinearRegression().fit(columns, X).predict(columns) if columns.size else np.tile(X.mean(axis=0), (12, 1))
        )
        share = r2_score(X, fitted, multioutput="variance_weighted")
        return np.array([share, 1 - (1 - share) * 11 / (11 - columns.shape[1])])

    result = run(X, dict(zip("abc", (design * np.logspace(-9, 3, width)).T, strict=False)))
    assert [result.share, result.adjusted_share] == pytest.approx(r2(design) - r2(design[:, :-1]))


def test_terms_are_those_of_vegans_adonis2(tmp_path):
    rng = np.random.default_rng(0)
    adata = with_effects(rng, 60, batch=(0.6, rng.integers(3, size=30)), arm=(0.25, rng.integers(2, size=30)))
    adata.obs["age"] = rng.uniform(20, 80, 30)
    ours = pymdr.tl.explore(adata, design="~ batch + age + arm").terms
    code = "set.seed(1); fit <- vegan::adonis2(dist(X) ~ batch + age + arm, s, by = 'margin', permutations = 4999)"
    theirs = in_r(f"{code}\ncat(fit$R2[1:3], fit[[5]][1:3])", tmp_path, "vegan", X=adata.X, s=adata.obs)
    assert ours["share"].tolist() == pytest.approx(theirs[:3], abs=1e-6)
    assert ours["p_value"].tolist() == pytest.approx(theirs[3:], abs=0.05)


@pytest.mark.parametrize("sizes", [(3, 3), (4, 3), (4, 4), (2, 2, 3)])
def test_few_assignments_are_all_tried(sizes):
    codes = np.repeat(np.arange(len(sizes)), sizes)
    x = np.random.default_rng(1).normal(size=len(codes)) + codes
    parts = [x[codes == code] for code in range(len(sizes))]
    exact = stats.permutation_test(
        parts, lambda *parts: stats.f_oneway(*parts).statistic, n_resamples=np.inf, alternative="greater"
    )
    assert run(x[:, None], {"class": codes}).p_value == pytest.approx(exact.pvalue)


@pytest.mark.parametrize(
    ("codes", "groups", "least"),
    [
        ([0] * 3 + [1] * 3, range(6), 1 / 10),
        ([0] * 4 + [1] * 4, range(8), 1 / 35),
        ([0] * 4 + [1] * 3, range(7), 1 / 35),
        ([0] * 6 + [1] * 6, [0, 0, 0, 1, 1, 2, 3, 3, 4, 4, 5, 5], 1 / 10),
        ([0, 1] * 4, [0, 0, 1, 1, 2, 2, 3, 3], 1 / 35),
        ([0] * 20 + [1] * 20, range(40), 1 / 1000),
    ],
)
def test_a_clear_difference_gets_the_least_p_of_its_design(codes, groups, least):
    codes = np.array(codes)
    X = np.random.default_rng(0).normal(size=(len(codes), 30)) + 5 * codes[:, None]
    result = run(X, {"class": codes}, np.array(groups))
    assert (result.p_value, result.least_p) == pytest.approx((least, least))


def test_shuffling_moves_pure_groups_whole_and_stays_inside_mixed_ones():
    codes, groups = np.array([0, 0, 1, 1, 1, 0, 0, 1, 1]), np.array([0, 0, 1, 1, 1, 2, 3, 3, 3])
    seen = np.unique([shuffled(codes, groups, np.random.default_rng(seed)) for seed in range(200)], axis=0)
    assert len(seen) == 9 and (seen[:, 6:].sum(axis=1) == 2).all()
    assert (np.ptp(seen[:, :2], axis=1) == 0).all() and (np.ptp(seen[:, 2:5], axis=1) == 0).all()


def test_a_design_of_hundreds_of_patients_has_the_basis_and_the_rank_that_an_svd_gives():
    rng, patients = np.random.default_rng(0), np.arange(600) // 2
    age, noise = rng.normal(size=300)[patients], rng.normal(size=600)
    design = np.column_stack([np.ones(600), age, patients[:, None] == np.arange(300), noise])
    basis, expected = orthonormal(design), linalg.orth(design - design.mean(axis=0))
    np.testing.assert_allclose(basis @ basis.T, expected @ expected.T, atol=1e-9)
    assert independent_columns(design).tolist() == [*range(300), 302]


def test_of_very_many_pairs_whole_ones_are_tested():
    rng, patients, arms = np.random.default_rng(0), np.arange(1600) // 2, np.arange(1600) % 2
    X = 3 * rng.normal(size=(800, 20))[patients] + rng.normal(size=(1600, 20)) + 0.12 * arms[:, None]
    assert run(X, {"arm": np.array(["a", "b"])[arms]}, patients).p_value <= 0.002
