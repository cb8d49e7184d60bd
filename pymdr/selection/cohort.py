"""What the gene selection and its evaluation both start from."""

from dataclasses import dataclass

from pymdr.core.samples import Samples
from pymdr.scoring.labels import Labels
from pymdr.scoring.repeats import Repeats
from pymdr.scoring.splits import Split


@dataclass(frozen=True)
class Cohort:
    samples: Samples
    classes: Labels  # without those that are too small to split
    repeats: Repeats  # as given or as found
    split: Split | None  # the user's own
