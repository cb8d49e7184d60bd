"""What the reference says of each new sample."""

from dataclasses import dataclass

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
    prediction = None if labels is None else transfer_labels(known.coordinates, placed.coordinates, labels)
    return Comparison(foreign_samples(known, placed), prediction)
