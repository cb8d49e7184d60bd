"""The flagged samples in words: each one's reason, and the line that would leave them out."""

import pandas as pd

from pymdr._support.listing import listed
from pymdr.exploration.checks import SampleChecks
from pymdr.exploration.flags import DUPLICATE, MISLABELLED, OUTLIER, SHALLOW, Finding

_AS_GOOD_AS_EQUAL = 1e-4
_MOST_EXPLAINED = 4  # flags that get a sentence each


def flags_table(checks: SampleChecks) -> pd.DataFrame:
    rows = [(checks.names[finding.row], finding.kind, _reason(finding, checks)) for finding in checks.findings]
    return pd.DataFrame(rows, columns=["sample", "kind", "reason"], dtype=object)


def _reason(finding: Finding, checks: SampleChecks) -> str:
    if finding.kind == SHALLOW:
        share = format(100 * finding.size, ".2g")
        return f"It has {share}% of the reads of the median library, so its values are noisy."
    if finding.kind == OUTLIER:
        return f"It is {finding.size:.1f} times as far from its nearest samples as is usual here."
    if finding.kind == MISLABELLED:
        own = checks.columns[finding.column].iloc[finding.row]
        return f"Its {finding.column!r} is {own}, but its genes are those of {finding.other}."
    if finding.size < _AS_GOOD_AS_EQUAL:
        return f"It has the same values as {finding.other}."
    return f"It is {1 / finding.size:.1f} times closer to {finding.other} than to any other sample."


def samples_to_leave_out(checks: SampleChecks) -> list[str]:
    """All flagged samples, but for the first of each set of duplicates."""
    rows = {name: row for row, name in enumerate(checks.names)}
    unwanted = [
        finding.row for finding in checks.findings if finding.kind != DUPLICATE or rows[finding.other] < finding.row
    ]
    return [checks.names[row] for row in sorted(set(unwanted))]


def flag_sentences(checks: SampleChecks) -> list[str]:
    if not checks.findings:
        return [_all_clear(checks)]
    n_flagged = len({finding.row for finding in checks.findings})
    subject = "1 sample needs" if n_flagged == 1 else f"{n_flagged:,} samples need"
    if len(checks.findings) <= _MOST_EXPLAINED:
        details = [f"{row.sample} ({row.kind}): {row.reason}" for row in flags_table(checks).itertuples()]
    else:
        details = [_of_one_kind(checks, kind) for kind in (SHALLOW, OUTLIER, MISLABELLED, DUPLICATE)]
    lines = [f"{subject} a second look. " + " ".join(filter(None, details))]
    if any(finding.kind == MISLABELLED for finding in checks.findings):
        lines.append(
            "A sample that lies with another class may have been swapped, or may be a true exception. Check your "
            "records or a marker gene: relabelling or dropping it only because it does not fit inflates any later test."
        )
    return lines


def _of_one_kind(checks: SampleChecks, kind: str) -> str:
    names = [checks.names[finding.row] for finding in checks.findings if finding.kind == kind]
    opening = {
        SHALLOW: "Too few reads",
        OUTLIER: "Far from all others",
        MISLABELLED: "Lying with another class",
        DUPLICATE: "Nearly the same as another",
    }
    return f"{opening[kind]}: {listed(names)}." if names else ""


def _all_clear(checks: SampleChecks) -> str:
    """It names only what could be checked."""
    looked_for = ["an outlier", "a duplicate"]
    if checks.has_depths:
        looked_for.append("shallow")
    driving = {driver.column for driver in checks.drivers}
    if driving.intersection(checks.searched):  # a swap shows only between classes that differ
        looked_for.append("plainly in the wrong class")
    return f"No sample is flagged: none is {', '.join(looked_for[:-1])} or {looked_for[-1]}."
