"""Step 1: embeddings for every parameter value of a method, made without labels; and those that become pictures."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from pymdr._support.runner import do_not_save
from pymdr.benchmark.options import AUTO_DIMS, Dim, Settings, Transformer
from pymdr.core import Array
from pymdr.core.geometry import Geometry, Query
from pymdr.core.samples import Samples, as_samples
from pymdr.errors import TooLargeError
from pymdr.reducers import get_method
from pymdr.scoring.coranking import Comparison

_COLLAPSED = 1e-6

_MISPLACED_BELOW = 0.25  # of the quality of the picture's median sample

Parameters = dict[str, float]  # one value for each parameter of the grid


@dataclass(frozen=True)
class Candidate:
    params: Parameters
    embedding: Array  # all samples by the usable axes, which may be none
    problem: str = ""  # why there are fewer axes than were asked for
    n_parts: int = 1  # of the neighbour graph, before joining
    lacked_memory: bool = False
    only_dim: int | None = None  # where a method's first axes are not its embedding in fewer dimensions

    def serves(self, dim: int) -> bool:
        return dim <= self.embedding.shape[1] and self.only_dim in (None, dim)


def parameter_grid(name: str, geometry: Geometry, settings: Settings) -> list[Parameters]:
    """All combinations of the method's parameter values, lowest first."""
    values = {}
    for parameter in get_method(name).parameters:
        if parameter.name in settings.grid:
            values[parameter.name] = settings.grid[parameter.name]
        elif settings.protocol == "paper" and parameter.paper_grid:
            values[parameter.name] = list(parameter.paper_grid(geometry, settings.n_fitted))
        elif parameter.grid:
            values[parameter.name] = list(parameter.grid(geometry, settings.n_fitted))
    return [dict(zip(values, combination, strict=True)) for combination in product(*values.values())]


def wanted_embeddings(name: str, geometry: Geometry, settings: Settings) -> list[tuple[Parameters, int]]:
    """The parameters and the number of axes of each fit."""
    method, sizes = get_method(name), settings.searched_dims
    if method.is_nested:
        sizes = [max(sizes)]
    elif method.most_axes:
        sizes = [size for size in sizes if size <= method.most_axes] or [method.most_axes]
    return [(params, size) for size in sizes for params in parameter_grid(name, geometry, settings)]


def embed_grid(name: str, geometry: Geometry, settings: Settings, train: Array | None = None) -> list[Candidate]:
    """Embed all samples for each combination; given `train`, fit on those and place the others."""
    fitted = geometry if train is None else geometry.subset(train)
    query = None if train is None else geometry.query(np.arange(geometry.n_samples), train)
    return embed_each(name, fitted, wanted_embeddings(name, fitted, settings), query)


def embed_each(
    name: str, fitted: Geometry, wanted: list[tuple[Parameters, int]], query: Query | None = None
) -> list[Candidate]:
    """The candidates hold the samples of the `query`, or else the fitted ones."""
    method, n_samples = get_method(name), fitted.n_samples if query is None else len(query.sq_distances)

    def embed(params: Parameters, n_axes: int) -> Candidate:
        try:
            fit = method.fit_available(fitted, {**params, "n_components": n_axes})
            embedding = fit.embedding if query is None else method.place(fitted, query, fit)
        except Exception as error:  # one method's failure, of whatever kind, must not cost the others' results
            return failed_candidate(params, n_samples, error)
        n_usable, problem = usable_axes(fit.embedding, n_axes)
        return Candidate(params, embedding[:, :n_usable], problem, len(fit.diagnostic("component_sizes")) or 1)

    candidates = [
        replace(embed(params, n_axes), only_dim=None if method.is_nested else n_axes) for params, n_axes in wanted
    ]
    note_lack_of_memory(candidates)
    return candidates


def note_lack_of_memory(candidates: list[Candidate]) -> None:
    """A lack of memory says nothing about the data, so whatever rests on it is computed again on resuming."""
    if any(candidate.lacked_memory for candidate in candidates):
        do_not_save()


def failed_candidate(params: Parameters, n_samples: int, error: Exception) -> Candidate:
    reason = str(error) if isinstance(error, ValueError) else f"{type(error).__name__}: {error}"
    return Candidate(
        params, np.empty((n_samples, 0)), reason, lacked_memory=isinstance(error, MemoryError | TooLargeError)
    )


def why_none(candidates: list[Candidate], dim: Dim) -> str:
    closest = max(candidates, key=lambda candidate: candidate.embedding.shape[1])
    needed = dim if isinstance(dim, int) else AUTO_DIMS[0]
    problem = closest.problem
    if not problem and closest.only_dim:
        problem = f"This method draws at most {closest.only_dim}."
    return f"No embedding with {needed} usable axes. {problem}".strip()


def usable_axes(embedding: Array, n_wanted: int) -> tuple[int, str]:
    """How many leading axes can be scored, and why no more."""
    ordered = np.sort(embedding, axis=0)
    collapsed = ordered[-2] - ordered[1] <= _COLLAPSED * (ordered[-1] - ordered[0])
    if collapsed.any() and len(embedding) > 4:
        first = int(collapsed.argmax())
        return first, f"Axis {first + 1} is collapsed: all samples but one or two have the same value."
    n_axes = embedding.shape[1]
    if n_axes >= n_wanted:
        return n_axes, ""
    noun = "axis" if n_axes == 1 else "axes"
    return n_axes, f"The embedding has only {n_axes} {noun}."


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
        of_training = as_samples(fitted.fit_transform(X[train])).dense()
        embedding, others = np.empty((len(X), of_training.shape[1])), np.setdiff1d(np.arange(len(X)), train)
        embedding[train], embedding[others] = of_training, as_samples(fitted.transform(X[others])).dense()
        return as_candidate(embedding)
    except Exception as error:  # as for pymdr's own methods: the others must finish
        return failed_candidate({}, len(X), error)


@dataclass(frozen=True, eq=False)
class ChosenPicture:
    """The samples in two or three dimensions, under the chosen parameters."""

    method: str
    params: Parameters
    embedding: Array
    sample_quality: Array  # see pymdr.metrics.sample_quality
    n_parts: int  # of the neighbour graph, before joining

    @property
    def dim(self) -> int:
        return self.embedding.shape[1]

    @property
    def is_misplaced(self) -> Array:
        return self.sample_quality < _MISPLACED_BELOW * max(np.median(self.sample_quality), 0)


def make_picture(method: str, candidate: Candidate, dim: int, geometry: Geometry) -> ChosenPicture:
    embedding = candidate.embedding[:, :dim].copy()
    return ChosenPicture(
        method, candidate.params, embedding, Comparison(geometry, embedding).sample_scores(), candidate.n_parts
    )


def load_compiled_code(with_classifier: bool, with_tsne: bool) -> None:
    """A tiny problem loads the code, or compiles it in the first run after an installation."""
    points = np.random.default_rng(0).standard_normal((8, 3))
    if with_classifier:
        from pymdr.scoring import svm  # only if it is needed

        svm.leave_out_predictions(points, svm.make_folds(np.arange(8) % 2, np.arange(8), balanced=True))
    if with_tsne:
        embed_each("tsne", Geometry(np.square(points[:, None] - points).sum(axis=2)), [({}, 2)])
