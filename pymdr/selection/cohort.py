"""What the gene selection and its evaluation both start from."""

from dataclasses import dataclass

from pymdr.core import Array
from pymdr.core.samples import Samples
from pymdr.design.adjustment import Adjustment, LabelDesign
from pymdr.design.model import Independence
from pymdr.scoring.labels import Labels
from pymdr.scoring.splits import Split


@dataclass(frozen=True)
class Cohort:
    samples: Samples
    classes: Labels  # without those that are too small to split
    design: LabelDesign
    independence: Independence
    adjustment: Adjustment | None
    split: Split | None  # the user's own

    def covariates(self, rows: Array) -> Array | None:
        return None if self.adjustment is None else self.adjustment.basis(rows)
