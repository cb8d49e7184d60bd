"""The classes of new samples, by a vote of their nearest reference samples."""

from dataclasses import dataclass

import numpy as np

from pymdr.core import Array
from pymdr.projection.neighbors import Neighbors
from pymdr.scoring.labels import Labels


@dataclass(frozen=True)
class Prediction:
    labels: Labels
    confidence: Array  # the predicted class's share of the vote


def transfer_labels(nearest: Neighbors, labels: Labels) -> Prediction:
    """`nearest` counts the labelled samples only, and its last column is the first sample that does not vote.

    A vote's weight falls in a straight line from the nearest sample to that one (Dudani 1976).
    Unlike the inverse distance, that still favours the nearest among many genes, where all distances are much alike.
    """
    weights = nearest.distances[:, -1:] - nearest.distances
    weights[weights[:, 0] <= 0] = 1  # all are equally far
    votes = np.zeros((len(weights), len(labels.classes)))
    np.add.at(votes, (np.arange(len(weights))[:, None], labels.codes[labels.labelled][nearest.positions]), weights)
    predicted = Labels(labels.name, labels.classes, votes.argmax(axis=1))
    return Prediction(predicted, votes.max(axis=1) / votes.sum(axis=1))
