"""PCA, and beside it the nonlinear picture that keeps the samples' neighbourhoods best."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from pymdr.core import Array
from pymdr.core.eigen import axis_signs
from pymdr.core.geometry import Geometry
from pymdr.design.effects import contains, is_part_of
from pymdr.design.permanova import orthonormal
from pymdr.design.search import FittedModel
from pymdr.design.space import ALL_PAIRS_UP_TO, SampleSpace
from pymdr.design.terms import design_matrix
from pymdr.errors import DegenerateError
from pymdr.exploration.checks import N_AXES
from pymdr.reducers import get_method
from pymdr.scoring.coranking import Comparison
from pymdr.store.batches import RemovedBatch

# Among more than a few dozen samples t-SNE is far ahead of the others, so only a few are worth their time.
_NONLINEAR = ("tsne", "isomap", "kernel_pca", "diffusion_map")
_RIVALS_UP_TO = 100  # samples
_FEWEST_FOR_NONLINEAR = 25  # samples; fewer have no neighbourhoods that PCA would lose


@dataclass(frozen=True, eq=False)
class Drawing:
    method: str
    coordinates: Array
    faithfulness: float  # the area under the R_NX curve of the first two axes


def draw_samples(space: SampleSpace, seed: int) -> list[Drawing]:
    """Beyond `ALL_PAIRS_UP_TO` samples, the pictures are of the leading components, and are judged on a subsample."""
    judged = np.sort(np.random.default_rng(seed).permutation(space.n_samples)[:ALL_PAIRS_UP_TO])
    truth = space.geometry if isinstance(space.geometry, Geometry) else space.geometry_of(judged)

    def drawing(method: str, coordinates: Array) -> Drawing:
        return Drawing(method, coordinates, Comparison(truth, coordinates[judged, :2]).rnx_auc())

    pca, nonlinear = drawing("pca", space.scores[:, :N_AXES]), []
    if space.n_samples < _FEWEST_FOR_NONLINEAR:
        return [pca]
    for method in _NONLINEAR if space.n_samples <= _RIVALS_UP_TO else _NONLINEAR[:1]:
        with suppress(DegenerateError):
            embedding = get_method(method).fit_available(space.geometry, {"n_components": 2}).embedding
            if embedding.shape[1] == 2:
                nonlinear.append(drawing(method, embedding))
    best = sorted(nonlinear, key=lambda candidate: -round(candidate.faithfulness, 9))[:1]
    return [pca, *best]


@dataclass(frozen=True, eq=False)
class Uncorrected:
    """The samples' first principal components before a batch was removed."""

    batches: list[str]
    coordinates: Array
    variance_ratio: Array


@dataclass(frozen=True, eq=False)
class AfterTerms:
    """The samples' first principal components once some terms were taken out."""

    terms: list[str]
    coordinates: Array
    variance_ratio: Array


def after_other_terms(fit: FittedModel) -> AfterTerms | None:
    """Where the other terms explain more than the labels do. They are fitted without the labels, which so cannot
    draw the classes apart.
    """
    model, space, labels = fit.tester.model, fit.tester.space, fit.tester.model.label_term
    if labels is None:
        return None
    singles = [term for term in fit.terms if not set(term.names) & set(labels.names)]
    others = [term for term in singles if not contains(model, term, labels) and not is_part_of(term, labels)]
    everyone = np.arange(space.n_samples)
    known = orthonormal(design_matrix(others, everyone))
    of_labels = orthonormal(labels.columns(everyone), known)
    explained = np.square(known.T @ space.scores).sum()
    if explained <= np.square(of_labels.T @ space.scores).sum() or space.n_samples - known.shape[1] < 4:
        return None
    left = space.scores - known @ (known.T @ space.scores)
    squares, directions = np.linalg.eigh(left.T @ left)
    coordinates = left @ directions[:, ::-1][:, :N_AXES]
    shares = squares[::-1][:N_AXES] / (squares.sum() + space.remainders.sum())
    is_real = shares > 1e-9
    return (
        AfterTerms([term.name for term in others], (coordinates * axis_signs(coordinates))[:, is_real], shares[is_real])
        if is_real.sum() > 1
        else None
    )


def with_shares(variance_ratio: Array) -> list[str]:
    return [f"PC {number} ({share:.0%})" for number, share in enumerate(variance_ratio, 1)]


def uncorrected(removed: list[RemovedBatch]) -> Uncorrected | None:
    if not removed or removed[0].before is None:
        return None
    batches = [name for correction in removed for name in correction.batches]
    return Uncorrected(batches, removed[0].before.coordinates, removed[0].before.variance_shares)
