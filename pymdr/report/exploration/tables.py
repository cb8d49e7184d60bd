"""The sample checks as tables."""

import numpy as np
import pandas as pd

from pymdr.exploration.checks import SampleChecks


def annotations_table(checks: SampleChecks) -> pd.DataFrame:
    """One row for each sample column, strongest first. A continuous column has no number of levels."""
    rows = []
    for effect in checks.effects:
        values = checks.columns[effect.column]
        n_levels = values.nunique() if isinstance(values.dtype, pd.CategoricalDtype) else np.nan
        rows.append((effect.share, effect.adjusted_share, effect.p_value, n_levels, values.count()))
    columns = {"share": float, "adjusted_share": float, "p_value": float, "n_levels": float, "n_samples": int}
    return pd.DataFrame(rows, checks.axes.index, list(columns)).astype(columns)


def drivers_table(checks: SampleChecks) -> pd.DataFrame:
    """The drivers in order, each after those before it."""
    rows = [(effect.column, effect.share, effect.adjusted_share, effect.p_value) for effect in checks.drivers]
    columns = {"column": str, "share": float, "adjusted_share": float, "p_value": float}
    return pd.DataFrame(rows, columns=list(columns)).astype(columns)
