"""The classes of new samples, by a vote of their nearest reference samples."""

from dataclasses import dataclass

import numpy as np

from pymdr.core import Array
from pymdr.projection.neighbors import nearest_in, neighbor_count
from pymdr.scoring.labels import Labels


@dataclass(frozen=True)
class Prediction:
    labels: Labels
    confidence: Array  # the predicted class's share of the vote


def transfer_labels(reference: Array, new: Array, labels: Labels) -> Prediction:
    """Only labelled samples vote.

    A vote's weight falls in a straight line from the nearest sample to the first that does not vote (Dudani 1976).
    Unlike the inverse distance, that still favours the nearest among many genes, where all distances are much alike.
    """
    voters = labels.labelled
    nearest = nearest_in(reference[voters], new, neighbor_count(len(voters)) + 1)
    weights = nearest.distances[:, -1:] - nearest.distances
    weights[weights[:, 0] <= 0] = 1  # all are equally far
    votes = np.zeros((len(new), len(labels.classes)))
    np.add.at(votes, (np.arange(len(new))[:, None], labels.codes[voters][nearest.positions]), weights)
    predicted = Labels(labels.name, labels.classes, votes.argmax(axis=1))
    return Prediction(predicted, votes.max(axis=1) / votes.sum(axis=1))
