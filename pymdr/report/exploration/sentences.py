"""What drives the samples, in plain words."""

import numpy as np
import pandas as pd

from pymdr._support.listing import listed, listed_in_quotes, listed_sets
from pymdr._support.spelling import spelling
from pymdr.exploration.checks import SampleChecks
from pymdr.exploration.columns import GENES_DETECTED, LIBRARY_SIZE
from pymdr.exploration.confounding import COMPLETE
from pymdr.exploration.drivers import NOTEWORTHY, is_apart_but_unproven
from pymdr.exploration.effects import MOST_TESTED, Effect
from pymdr.exploration.flags import DUPLICATE
from pymdr.report.exploration.flags import flag_sentences, samples_to_leave_out
from pymdr.scoring.uncertainty import LEVEL

_EXPLAINS_AXIS = 0.5  # R²
_DRIVES = 0.03  # of the variance, adjusted; a smaller effect is only the largest that the table holds
_MOST_PAIRS = 2
_MOST_IN_LINE = 6  # samples to leave out
_PLACES = ("first", "second", "third")


def answer(checks: SampleChecks, removed: list[str]) -> list[str]:
    """The headline, then what supports it, then whether to go on. `removed` are the batches that were taken out."""
    return [
        *_drivers(checks),
        *_labels(checks),
        *_without_effect(checks, removed),
        *confounding_sentences(checks),
        *flag_sentences(checks),
        *_repeats(checks),
        _next_step(checks),
    ]


def _p(effect: Effect) -> str:
    if np.isnan(effect.p_value):
        return "no test, since the batch correction has seen this column"
    if effect.p_value <= 0.001:  # the least that the shuffles can give
        return "p ≤ 0.001"
    return f"p = {effect.p_value:.3f}" if effect.p_value < 0.1 else f"p = {effect.p_value:.2f}"


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.095 else f"{share:.1%}"


def _alone(checks: SampleChecks, column: str) -> Effect:
    return next(effect for effect in checks.effects if effect.column == column)


def _with_levels(checks: SampleChecks, column: str) -> str:
    values = checks.columns[column]
    if isinstance(values.dtype, pd.CategoricalDtype) and len(values.cat.categories) == 2:
        return "{!r} ({} or {})".format(column, *values.cat.categories)
    return repr(column)


def _axes_of(checks: SampleChecks, driver: Effect, subject: str) -> str:
    """Where it shows among the first components, leaving out those that an earlier driver accounts for."""
    explains = checks.axes.iloc[:, :5] >= _EXPLAINS_AXIS
    numbers = np.flatnonzero(explains.loc[driver.column] & ~explains.loc[list(driver.after)].any()) + 1
    if not len(numbers):
        return ""
    axes = listed([f"PC {number}" for number in numbers])
    return f" {subject} shows along {axes}."


def _drivers(checks: SampleChecks) -> list[str]:
    first_axis = f"The first principal component holds {_percent(checks.variance_ratio[0])} of the variance."
    if not checks.effects:
        return ["There is no sample column to explain the samples by, so only the samples are checked.", first_axis]
    if not checks.drivers:
        best = checks.effects[0]
        return [
            "No column of the sample table clearly drives the samples.",
            f"The strongest is {best.column!r}, with {_percent(best.share)} of the variance ({_p(best)}). {first_axis}",
        ]
    first = checks.drivers[0]
    name, share = _with_levels(checks, first.column), _percent(first.share)
    if is_apart_but_unproven(first):
        lines = [
            f"{name} seems to drive the samples, with {share} of the variance, but so few samples cannot rule out "
            f"chance ({_p(first)}, the least that they allow)."
        ]
    elif first.adjusted_share < _DRIVES:
        lines = [f"No column drives the samples strongly: {name} explains most, {share} of the variance ({_p(first)})."]
    else:
        lines = [f"{name} drives the samples: it explains {share} of the variance ({_p(first)})."]
    lines.append(_place_of_first(checks, first))
    lines += [_later_driver(checks, place) for place in range(1, len(checks.drivers))]
    return [line for line in lines if line]


def _place_of_first(checks: SampleChecks, first: Effect) -> str:
    if first.column in (LIBRARY_SIZE, GENES_DETECTED):
        return "So sequencing depth or the quality of the libraries shapes the pictures more than any recorded biology."
    line = _axes_of(checks, first, f"In the PCA, {first.column!r}")
    if checks.axes["PC1"].max() < _EXPLAINS_AXIS and checks.variance_ratio[0] > 1.2 * first.share:
        line += (
            f" Yet the largest pattern, PC 1 with {_percent(checks.variance_ratio[0])} of the variance, follows no "
            "column closely: something that the table does not record is at work. The genes along it may say what."
        )
    return line.strip()


def _later_driver(checks: SampleChecks, place: int) -> str:
    driver, first = checks.drivers[place], checks.drivers[0]
    line = (
        f"{_with_levels(checks, driver.column)} comes {_PLACES[place]}: it explains a further {_percent(driver.share)} "
        f"after {listed_in_quotes(driver.after)} ({_p(driver)})."
    )
    values = checks.columns[driver.column]
    if values.hasnans:
        line += f" That is among the {values.count():,} samples that have it."
    if driver.share > first.share and values.nunique() > checks.columns[first.column].nunique():
        line += f" That share is larger only because its {values.nunique()} levels fit more by chance."
    line += _axes_of(checks, driver, "It")
    if driver.column in (LIBRARY_SIZE, GENES_DETECTED):
        return line + " That is a technical measure."
    studied = checks.label_effect.column if checks.label_effect else first.column
    if place == 1 and studied == first.column and not _are_confounded(checks, driver.column, studied):
        opening = "It" if checks.label_effect else f"If you study {studied!r}, then it"
        line += (
            f" {opening} acts as a batch beside {studied!r}: the design can tell them apart, so put it in your model."
        )
    return line


def _are_confounded(checks: SampleChecks, first: str, second: str) -> bool:
    return any({first, second} == {pair.first, pair.second} for pair in checks.confounded.itertuples())


def _labels(checks: SampleChecks) -> list[str]:
    effect = checks.label_effect
    if effect is None:
        return []
    alone, name = _alone(checks, effect.column), repr(effect.column)
    lines = []
    if effect.column not in [driver.column for driver in checks.drivers[:1]]:
        lines.append(f"By itself, {name} explains {_percent(alone.share)} of the variance ({_p(alone)}).")
    if effect.after and not np.isnan(effect.p_value):
        outcome = "holds" if effect.p_value < LEVEL else "is not beyond chance"
        if effect.p_value < LEVEL <= alone.p_value:
            outcome = "shows"
        lines.append(
            f"With {listed_in_quotes(effect.after)} accounted for, the effect of {name} {outcome}: "
            f"{_percent(effect.share)} of the variance ({_p(effect)})."
        )
    elif lines and alone.p_value >= LEVEL and not is_apart_but_unproven(alone):
        lines.append("That is not beyond chance. It may still change a few genes, which this test can miss.")
    return [" ".join(lines)] if lines else []


def _without_effect(checks: SampleChecks, removed: list[str]) -> list[str]:
    """The columns that explain next to nothing, in the table's order, which usually starts with those that matter."""
    named = {driver.column for driver in checks.drivers} | {checks.label_effect and checks.label_effect.column}
    named.update(removed)
    idle = [name for name in checks.columns if name not in named and _alone(checks, name).adjusted_share < NOTEWORTHY]
    if not idle or not checks.drivers:
        return []
    return [f"Little or nothing is explained by {listed_in_quotes(idle)}."]


def important_pairs(checks: SampleChecks) -> pd.DataFrame:
    """The confounded pairs that hold the labels or a driver, those with the labels or the first driver first."""
    columns = [effect.column for effect in (checks.label_effect, *checks.drivers) if effect is not None]
    pairs = checks.confounded
    parts = [pairs[(pairs["first"] == column) | (pairs["second"] == column)] for column in columns]
    return pd.concat(parts).drop_duplicates() if parts else pairs[:0]


def confounding_sentences(checks: SampleChecks) -> list[str]:
    """Of the labels and the first driver; of a later one only if it goes with the depth of sequencing."""
    main = [effect.column for effect in (checks.label_effect, *checks.drivers[:1]) if effect is not None]
    pairs = important_pairs(checks)
    pairs = pairs[pairs[["first", "second"]].isin([*main, LIBRARY_SIZE, GENES_DETECTED]).any(axis=1)]
    return [consequence(checks, pair.first, pair.second, pair.strength) for pair in pairs[:_MOST_PAIRS].itertuples()]


def consequence(checks: SampleChecks, first: str, second: str, strength: float) -> str:
    """What follows from one confounded pair."""
    both = f"{first!r} and {second!r}"
    if strength < COMPLETE:
        return (
            f"{both} are partly confounded (strength {strength:.2f} of 1): much of what one seems to explain may be "
            "due to the other."
        )
    known = checks.columns[[first, second]].dropna()
    coarser, finer = sorted((first, second), key=lambda column: known[column].nunique())
    if known[coarser].nunique() == known[finer].nunique():
        return (
            f"{both} are confounded: they divide the samples in the same way, so no analysis can tell their effects "
            "apart. If one is a batch, it cannot be removed without the other."
        )
    return (
        f"{both} are confounded: each value of {finer!r} lies within one {coarser!r}. That is as it should be for "
        f"subtypes or patients. But if {finer!r} is a batch, its effect cannot be told from that of {coarser!r}."
    )


def _repeats(checks: SampleChecks) -> list[str]:
    flagged = {finding.row for finding in checks.findings if finding.kind == DUPLICATE}
    sets = [[checks.names[row] for row in rows] for rows in checks.repeats if flagged.isdisjoint(rows)]
    if not sets:
        return []
    shown = listed_sets([listed(names) for names in sets])
    return [
        f"Some samples look like repeats of one source, and count once in the tests: {shown}. "
        f'To settle it, set {spelling().option("groups")} to the column that names the source, or to "none".'
    ]


def _next_step(checks: SampleChecks) -> str:
    if checks.findings:
        names = samples_to_leave_out(checks)
        advice = "Nothing was removed. Look at the flagged samples before you go on;"
        if len(names) > _MOST_IN_LINE:
            return f"{advice} the report has the line that would leave them out."
        return f"{advice} to leave them out: {spelling().leaving_out(names)}"
    studied = checks.label_effect or next(iter(checks.drivers), None)
    pairs = checks.confounded
    if studied is not None:
        partners = [
            *pairs["second"][pairs["first"] == studied.column],
            *pairs["first"][pairs["second"] == studied.column],
        ]
        if partners:
            return (
                f"The samples are fine, but you can put their differences down to {studied.column!r} only if you can "
                f"rule out a technical effect of {listed_in_quotes(partners)}."
            )
    return "You can go on with these samples."


def size_note(checks: SampleChecks) -> str:
    if len(checks.names) <= MOST_TESTED:
        return ""
    return f"The shares are those of all samples; the p-values come from {MOST_TESTED} drawn at random."
