"""Repeats are found where they are planted, and nowhere else."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData

import pymdr
from pymdr.core.samples import Samples
from pymdr.design.model import SampleModel
from pymdr.design.space import SampleSpace
from pymdr.design.table import SampleTable


def model_of(X, codes=None):
    columns = pd.DataFrame({} if codes is None else {"class": codes}, range(len(X)))
    return SampleModel.of(SampleTable(list(map(str, range(len(X)))), columns), SampleSpace.of(Samples(X)))


def repeats_of(X, codes):
    """The sets, and the groups and units of the labels."""
    model = model_of(X, pd.Categorical(codes))
    return SimpleNamespace(sets=model.repeats, **vars(model.independence(model.variables["class"])))


def measured(sizes, n_genes, noise, seed, shift=0.0):
    """Patients of alternating classes, each measured as often as `sizes` says, in shuffled order."""
    rng = np.random.default_rng(seed)
    patient = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    X = rng.normal(size=(len(sizes), n_genes))[patient] + noise * rng.normal(size=(len(patient), n_genes))
    X[:, : n_genes // 10] += shift * (patient % 2)[:, None]
    return X, patient % 2, patient


def same_partition(first, second):
    return np.array_equal(np.equal.outer(first, first), np.equal.outer(second, second))


@pytest.mark.parametrize("sizes", [[3] * 10, [2] * 10, [4] * 6, [1, 2, 3, 4] * 3, [2] * 4 + [1] * 20, [6] * 8])
@pytest.mark.parametrize(("n_genes", "noise", "shift"), [(50, 0.2, 0), (500, 1e-4, 0), (2000, 1, 0), (500, 0.5, 3)])
def test_patients_are_found(sizes, n_genes, noise, shift):
    for seed in range(3):
        X, codes, patient = measured(sizes, n_genes, noise, seed, shift)
        found = repeats_of(X, codes)
        assert same_partition(found.groups, patient)
        assert same_partition(found.units, patient)
        assert {s.is_copy for s in found.sets} == {noise < 0.01}


@pytest.mark.parametrize("n_samples", [6, 8, 20, 80])
@pytest.mark.parametrize("n_genes", [20, 500])
def test_noise_has_no_repeats_even_with_heavy_tails_or_uneven_quality(n_samples, n_genes):
    rng, shape = np.random.default_rng(0), (n_samples, n_genes)
    alarms = 0
    for _ in range(15):
        uneven = rng.normal(size=shape) * rng.lognormal(0, 0.4, (n_samples, 1))
        for X in (rng.normal(size=shape), rng.standard_t(3, shape), uneven):
            found = repeats_of(X, np.arange(n_samples) % 2)
            alarms += bool(found.sets)
    assert alarms <= 1


@pytest.mark.parametrize(("n_classes", "size"), [(2, 3), (2, 4), (2, 5), (4, 3), (8, 4)])
@pytest.mark.parametrize(("n_genes", "noise"), [(50, 0.4), (50, 1), (500, 0.4)])
def test_tight_classes_are_no_repeats(n_classes, size, n_genes, noise):
    for seed in range(5):
        X, _, classes = measured([size] * n_classes, n_genes, noise, seed)
        found = repeats_of(X, classes)
        assert not found.sets


def test_subtypes_are_no_repeats():
    X, codes, _ = measured([10, 8, 12, 6], 500, 0.7, 0)
    assert not repeats_of(X, codes).sets


def test_two_patients_in_a_class_are_two_units_although_too_few_to_split():
    X, codes, patient = measured([3] * 4, 500, 0.3, 0)
    found = repeats_of(X, codes)
    assert found.divides_units
    assert same_partition(found.units, patient)
    assert len(set(found.groups)) == 12


def test_a_class_with_too_few_patients_does_not_divide_those_of_the_others():
    X, _, patient = measured([3] * 10, 500, 0.3, 0)
    codes = np.minimum(patient // 4, 2)
    found = repeats_of(X, codes)
    assert same_partition(found.groups[codes < 2], patient[codes < 2])
    assert len(set(found.groups[codes == 2])) == 6


def test_copies_are_found_whatever_their_number_the_scale_or_the_order():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 100))
    X[:15], X[30] = X[0], X[20] + 0.01 * rng.normal(size=100)
    found = repeats_of(X, np.arange(40) // 20)
    assert [s.rows for s in found.sets] == [tuple(range(15)), (20, 30)]
    order = rng.permutation(40)
    assert same_partition(repeats_of(1e-6 * X[order], order // 20).units, found.units[order])


def test_the_deepest_libraries_of_a_class_are_no_repeats():
    for seed in range(5):
        rng, classes = np.random.default_rng(seed), np.arange(16) % 2
        means = np.exp(rng.normal(3, 1.5, 1000) + 0.3 * rng.normal(size=(2, 1000))[classes])
        counts = rng.poisson(means * np.where(np.arange(16) < 6, 10, 1)[:, None])
        X = pymdr.pp.log_cpm(AnnData(counts), copy=True).X
        found = repeats_of(X, classes)
        assert not found.sets


def test_most_noisy_repeats_are_found_among_fifty_genes():
    patient, shares = np.repeat(np.arange(10), 2), []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(10, 50))[patient] + rng.normal(size=(20, 50))
        units = repeats_of(X, patient % 2).units
        shares.append(np.mean(units[::2] == units[1::2]))
    assert np.mean(shares) > 0.5
