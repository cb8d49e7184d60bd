"""What the reference says of each new sample."""

from dataclasses import dataclass

import numpy as np

from pymdr.core import Array
from pymdr.core.samples import Samples
from pymdr.projection.foreign import foreign_samples
from pymdr.projection.label_transfer import Prediction, transfer_labels
from pymdr.projection.neighbors import common_space
from pymdr.scoring.labels import Labels


@dataclass(frozen=True)
class Comparison:
    is_foreign: Array
    prediction: Prediction | None


def compare_with_reference(reference: Samples, new: Samples, labels: Labels | None) -> Comparison:
    known, placed = common_space(reference, new)
    is_foreign = foreign_samples(known, placed)
    if labels is None:
        return Comparison(is_foreign, None)
    vote = transfer_labels(known.coordinates, placed.coordinates, labels)
    # The nearest reference samples of a foreign one may well agree, but on a class that it does not belong to.
    return Comparison(is_foreign, Prediction(vote.labels, np.where(is_foreign, 0, vote.confidence)))
