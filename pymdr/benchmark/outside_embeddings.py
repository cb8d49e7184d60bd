"""Embeddings that pymdr did not make: stored ones, and those of scikit-learn transformers."""

import numpy as np
from numpy.typing import ArrayLike

from pymdr.benchmark.candidates import Candidate, failed_candidate, usable_axes
from pymdr.benchmark.options import Transformer
from pymdr.core import Array
from pymdr.core.samples import Samples, as_samples


def as_candidate(embedding: ArrayLike) -> Candidate:
    """An outside embedding competes with its leading columns, as far as it has them."""
    coordinates = as_samples(embedding)
    coordinates.require_finite()
    values = coordinates.dense()
    n_usable, problem = usable_axes(values, 0)
    return Candidate({}, values[:, :n_usable], problem)


def transformed(transformer: Transformer, samples: Samples, train: Array | None) -> Candidate:
    """Fit a fresh copy, without labels, on all samples or on `train`."""
    from sklearn.base import clone  # here for the start-up time: nothing else in a benchmark needs scikit-learn

    X = samples.dense()
    try:
        if train is None:
            return as_candidate(clone(transformer).fit_transform(X))
        fitted = clone(transformer)
        own = as_samples(fitted.fit_transform(X[train])).dense()
        embedding, others = np.empty((len(X), own.shape[1])), np.setdiff1d(np.arange(len(X)), train)
        embedding[train], embedding[others] = own, as_samples(fitted.transform(X[others])).dense()
        return as_candidate(embedding)
    except Exception as error:  # as for pymdr's own methods: the others must finish
        return failed_candidate({}, len(X), error)
