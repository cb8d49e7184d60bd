"""What the reference says of each new sample."""

from dataclasses import dataclass

import numpy as np

from pymdr.core import Array
from pymdr.core.geometry import Geometry, Query
from pymdr.core.samples import Samples
from pymdr.projection.foreign import foreign_by_distances, foreign_samples
from pymdr.projection.label_transfer import Prediction, transfer_labels
from pymdr.projection.neighbors import common_space, nearest_by, nearest_in, neighbor_count
from pymdr.scoring.labels import Labels


@dataclass(frozen=True)
class Comparison:
    is_foreign: Array
    prediction: Prediction | None


def compare_with_reference(reference: Samples, new: Samples, labels: Labels | None) -> Comparison:
    if reference.holds_distances:
        return _by_distances(Geometry(reference).sq_distances, Query(new, reference).sq_distances, labels)
    known, placed = common_space(reference, new)
    is_foreign = foreign_samples(known, placed)
    if labels is None:
        return Comparison(is_foreign, None)
    voters = nearest_in(known.coordinates[labels.labelled], placed.coordinates, _voter_count(labels))
    return _with_vote(is_foreign, transfer_labels(voters, labels))


def _by_distances(among_reference: Array, from_new: Array, labels: Labels | None) -> Comparison:
    """Both matrices hold squared distances."""
    count = neighbor_count(len(among_reference))
    without_self = np.where(np.eye(len(among_reference), dtype=bool), np.inf, among_reference)
    is_foreign = foreign_by_distances(nearest_by(without_self, count), nearest_by(from_new, count))
    if labels is None:
        return Comparison(is_foreign, None)
    voters = nearest_by(from_new[:, labels.labelled], _voter_count(labels))
    return _with_vote(is_foreign, transfer_labels(voters, labels))


def _voter_count(labels: Labels) -> int:
    return neighbor_count(len(labels.labelled)) + 1


def _with_vote(is_foreign: Array, vote: Prediction) -> Comparison:
    """The nearest reference samples of a foreign one may well agree, but on a class that it does not belong to."""
    return Comparison(is_foreign, Prediction(vote.labels, np.where(is_foreign, 0, vote.confidence)))
