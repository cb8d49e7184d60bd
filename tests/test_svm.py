"""The compiled SVM against libsvm, and the span estimate against its definition."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.svm import SVC

from pymdr.core.graph import scale_gamma
from pymdr.scoring import svm_tuning as span
from pymdr.scoring.splits import class_weights
from pymdr.scoring.svm import leave_out_predictions, make_folds, search


def problem(n_classes, seed, n=36):
    rng = np.random.default_rng(seed)
    codes = np.arange(n) % n_classes
    Y = rng.normal(size=(n, 3)) + rng.normal(size=(n_classes, 3))[codes]
    return Y - Y.mean(axis=0), codes


@pytest.mark.parametrize("group_size", [1, 3])
@given(n_classes=st.integers(2, 4), C=st.sampled_from([0.1, 1, 100]), seed=st.integers(0, 999))
def test_leaving_out_matches_libsvm(group_size, n_classes, C, seed):
    Y, codes = problem(n_classes, seed)
    groups = np.arange(len(Y)) // group_size
    ours = leave_out_predictions(Y, make_folds(codes, groups, False, C))
    libsvm = SVC(C=C, gamma=1 / (3 * Y.var()), tol=1e-7)
    assert (ours == cross_val_predict(libsvm, Y, codes, groups=groups, cv=LeaveOneGroupOut())).all()


@pytest.mark.parametrize("group_size", [1, 2])
@pytest.mark.parametrize("sizes", [(30, 6), (20, 10, 6)])
@pytest.mark.parametrize("seed", range(3))
def test_leaving_out_unequal_classes_matches_libsvm_with_balanced_weights(group_size, sizes, seed):
    rng = np.random.default_rng(seed)
    codes, groups = rng.permutation(np.repeat(np.arange(len(sizes)), sizes)), np.arange(36) // group_size
    Y = rng.normal(size=(36, 3)) + 0.7 * rng.normal(size=(len(sizes), 3))[codes]
    folds = make_folds(codes, groups, True)
    ours = leave_out_predictions(Y, folds)
    # libsvm's weights add up to the samples that stay, and ours to all samples.
    libsvm = SVC(C=36 / (36 - group_size), gamma=1 / Y.var(axis=0).sum(), class_weight="balanced", tol=1e-7)
    assert (ours == cross_val_predict(libsvm, Y, codes, groups=groups, cv=LeaveOneGroupOut())).all()
    assert folds.weights @ (ours == codes) / 36 == pytest.approx(balanced_accuracy_score(codes, ours))
    np.testing.assert_allclose(class_weights(codes), 36 / len(sizes) / np.array(sizes))


@given(n_classes=st.integers(2, 3), scale=st.sampled_from([1e-30, 1, 1e30]), seed=st.integers(0, 99))
def test_the_search_prunes_and_starts_warm_without_changing_the_winner(n_classes, scale, seed):
    embeddings = [problem(n_classes, 4 * seed + number, n=31)[0] for number in range(4)]
    folds = make_folds(np.arange(31) % n_classes, np.arange(31), True)
    cells = [
        (round(folds.weights @ (leave_out_predictions(Y[:, :dim], folds) != folds.codes), 6), dim, number)
        for number, Y in enumerate(embeddings)
        for dim in (1, 2, 3)
    ]
    admits = np.array([[False, True, False], [True, True, True], [False, False, False]])
    found = search(scale * np.transpose(embeddings, (0, 2, 1)), np.ones((4, 3), dtype=bool), folds, admits)[0]
    winners = list(zip(found.n_errors.round(6), found.n_components, found.candidate, strict=True))
    assert winners[:2] == [min(cell for cell in cells if cell[1] == 2), min(cells)] and found.candidate[2] == -1


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_tuned_svm_is_libsvms_with_squared_slacks(n_classes):
    Y, codes = problem(n_classes, 0, n=200)
    sq = cdist(Y, Y[:50], "sqeuclidean")
    weights = 1.0 + 3 * codes[:50]
    svm = span.tune_svm(sq[:50], codes[:50], np.arange(50), weights)
    K = np.exp(-svm.gamma * sq)
    libsvm = SVC(C=1e9, kernel="precomputed", tol=1e-6).fit(K[:50] + np.diag(1 / (svm.C * weights)), codes[:50])
    assert (svm.predict(sq[50:]) == libsvm.predict(K[50:])).all()


@pytest.mark.parametrize(("n_classes", "group_size"), [(2, 1), (3, 1), (2, 3)])
def test_the_gradient_matches_finite_differences(n_classes, group_size):
    Y, codes = problem(n_classes, 1)
    estimator = span.SpanEstimator(cdist(Y, Y, "sqeuclidean"), codes, np.arange(36) // group_size, 0.5 + codes)
    at = np.array([0.3, -1.2])
    differences = [estimator.at(at + h).errors - estimator.at(at - h).errors for h in 1e-5 * np.eye(2)]
    assert estimator.at(at).gradient == pytest.approx(np.divide(differences, 2e-5), rel=1e-4)


@pytest.mark.parametrize("group_size", [1, 2])
def test_the_unsmoothed_estimate_counts_the_leave_out_errors(group_size, monkeypatch):
    monkeypatch.setattr(span, "_SMOOTHING", 0.0)
    monkeypatch.setattr(span, "_STEEPNESS", 1e4)
    monkeypatch.setattr(span, "_AT_MARGIN", 0.0)
    Y, codes = problem(2, 3)
    sq, groups = cdist(Y, Y, "sqeuclidean"), np.arange(36) // group_size
    K = np.exp(-0.5 * sq) + np.eye(36) / 0.2  # so soft that every sample stays a support vector
    predicted = cross_val_predict(SVC(C=1e9, kernel="precomputed"), K, codes, groups=groups, cv=LeaveOneGroupOut())
    estimate = span.SpanEstimator(sq, codes, groups, np.ones(36)).at(np.log([0.2, 0.5])).errors
    assert estimate == pytest.approx((predicted != codes).sum(), abs=0.01) and estimate > 0


def test_tuning_finds_a_width_that_the_start_lacks():
    Y = np.random.default_rng(0).uniform(0, 8, (600, 1))
    codes, sq = Y[:, 0].astype(int) % 2, cdist(Y, Y[:150], "sqeuclidean")
    training = sq[:150], codes[:150], np.arange(150), np.ones(150)
    start = span.SpanEstimator(*training).at(np.log([1, scale_gamma(sq[:150])])).svm
    tuned = span.tune_svm(*training)
    assert np.mean(start.predict(sq[150:]) == codes[150:]) < 0.7 < 0.9 < np.mean(tuned.predict(sq[150:]) == codes[150:])
