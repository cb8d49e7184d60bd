"""The sample checks as tables."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pymdr.core import Array
from pymdr.design.effects import Effect
from pymdr.design.findings import confounded_pairs
from pymdr.exploration.checks import SampleChecks
from pymdr.exploration.findings import flag_finding
from pymdr.exploration.sex import FEMALE, MALE
from pymdr.report.words import words_for

_NUMBERS = ("share", "adjusted_share", "p_value")


def annotations_table(checks: SampleChecks) -> pd.DataFrame:
    """One row for each sample column, strongest first. A measurement has no number of levels."""
    variables = [checks.model.variables[effect.column] for effect in checks.effects]
    return effects_table(checks.effects, "column").assign(
        n_levels=np.array([own.n_levels if own.has_classes else np.nan for own in variables], dtype=float),
        n_samples=np.array([own.is_known.sum() for own in variables], dtype=int),
    )


def effects_table(effects: Sequence[Effect], index: str, numbers: Sequence[str] = _NUMBERS) -> pd.DataFrame:
    rows = [[getattr(effect, name) for name in numbers] for effect in effects]
    return pd.DataFrame(
        rows, pd.Index([effect.column for effect in effects], dtype=object, name=index), numbers, dtype=float
    )


def terms_table(effects: Sequence[Effect]) -> pd.DataFrame:
    table = effects_table(effects, "term", (*_NUMBERS, "least_p", "n_units"))
    return table.assign(after=pd.array([", ".join(effect.after) for effect in effects], dtype=object))


def confounded_table(checks: SampleChecks) -> pd.DataFrame:
    main = checks.model.labels or next((driver.column for driver in checks.drivers), "")
    rows = [
        (each.column, each.others[0], each.strength) for each in confounded_pairs(checks.model, main, checks.term_names)
    ]
    columns = {"first": str, "second": str, "strength": float}
    return pd.DataFrame(rows, columns=list(columns)).astype(columns)


def flags_table(checks: SampleChecks) -> pd.DataFrame:
    rows = [
        (
            checks.names[flag.row],
            flag.kind.value,
            words_for(flag_finding(checks, flag)).sentence,
            checks.names[flag.partner] if flag.partner >= 0 else "",
            flag.action.value,
        )
        for flag in checks.flags
    ]
    return pd.DataFrame(rows, columns=["sample", "kind", "reason", "partner", "action"], dtype=object)


def by_sample(table: pd.DataFrame, checks: SampleChecks) -> pd.DataFrame:
    return table.set_axis(pd.Index(checks.names, dtype=object, name="sample"))


def quality_table(checks: SampleChecks) -> pd.DataFrame:
    table = by_sample(checks.quality, checks)
    if checks.sex is None:
        return table
    return table.assign(
        **{"sex by the genes": np.select([checks.sex == FEMALE, checks.sex == MALE], ["female", "male"], "unclear")}
    )


def with_shares(variance_ratio: Array) -> list[str]:
    return [f"PC {number} ({share:.0%})" for number, share in enumerate(variance_ratio, 1)]
