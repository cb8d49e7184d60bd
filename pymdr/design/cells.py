"""Which column plainly names the samples that cells come from."""

import numpy as np
import pandas as pd

from pymdr.design.relations import determines
from pymdr.design.roles import names_samples
from pymdr.design.variables import read_variable

FEWEST_CELLS = 200
CELLS_IN_A_SAMPLE = 20  # the median, from which rows are no technical replicates


def sample_column(columns: pd.DataFrame) -> str | None:
    """By its name, such as "sample_id". A donor is not enough, since one may have given several samples."""
    named = [
        read_variable(values, str(name), as_classes=True)
        for name, values in columns.items()
        if names_samples(str(name))
    ]
    named = [
        own
        for own in named
        if own.n_levels > 1 and np.median(np.bincount(own.codes[own.is_known])) >= CELLS_IN_A_SAMPLE
    ]
    return next((own.name for own in named if all(own is other or determines(own, other) for other in named)), None)
