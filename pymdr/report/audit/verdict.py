"""What is said in words of an audit."""

import numpy as np
import pandas as pd

from pymdr._support.listing import listed, listed_in_quotes
from pymdr._support.spelling import spelling
from pymdr.audit.clusters import FEWEST_MEMBERS, Finding
from pymdr.audit.result import AuditResult

_FEWEST_CELLS = 501  # smaller studies are mostly of tissue
_MOST_NAMED = 4
_GOOD, _POOR = 0.75, 0.35  # of the mean quality
_MANY_MISPLACED = 0.05
_TOPICS = {
    "mixed": "Look mixed, but are separate",
    "near": "Look near, but are far",
    "apart": "Look apart, but touch",
    "torn": "Torn",
    "size": "Size misleads",
    "density": "Density misleads",
    "divided": "Rightly drawn in pieces",
}
_RATIOS = {
    "near": " are drawn at {} times the typical distance between clusters",
    "size": ", at {} times the typical cluster's width",
    "density": ", at {} times the typical distance between neighbours",
}


def unit_of(result: AuditResult) -> str:
    return "cell" if len(result.names) >= _FEWEST_CELLS else "sample"


def out_of_date(changes: list[str]) -> list[str]:
    if not changes:
        return []
    return [f"This audit is out of date: the {listed(changes)} have changed since. It describes the earlier ones."]


def audit_verdict(result: AuditResult) -> list[str]:
    """The headline, then for each picture its samples and its clusters."""
    is_comparison = len(result.pictures) > 1
    lines = _preference(result) if is_comparison else []
    for _, row in result.summary.iterrows():
        lines.append(_overall(result, row))
        if is_comparison:
            lines[-1] += _clusters_in_short(result, row["embedding"])
        else:
            lines += [*_misplaced(result, row), _neighbourhoods(result, row)]
            lines += _clusters(result, row["embedding"])
    return lines + _on_labels(result)


def _preference(result: AuditResult) -> list[str]:
    summary, best = result.summary, result.preferred
    rivals = summary["embedding"][summary["rivals_best"]].tolist()
    if len(rivals) == len(summary):
        headline = f"{listed(rivals)} are about equally truthful."
    elif len(rivals) > 1:
        headline = f"Prefer {' or '.join(rivals)}, which are about equally truthful."
    else:
        headline = f"Prefer {best}: it keeps the {unit_of(result)}s' neighbourhoods best."
    scores = ", ".join(f"{row.embedding} {row.rnx_auc:.2f}" for row in summary.itertuples())
    lines = [headline, f"Neighbourhoods of all sizes kept, from 0 for chance to 1: {scores}."]
    layout = summary.loc[summary["distance_correlation"].idxmax()]
    if layout["distance_correlation"] > summary["distance_correlation"].iloc[0] + 0.03:
        lines.append(f"For large distances, such as those between clusters, {layout['embedding']} is better.")
    return lines


def _overall(result: AuditResult, row: pd.Series) -> str:
    key, unit, n_misplaced = row["embedding"], unit_of(result), row["n_misplaced"]
    share = n_misplaced / len(result.names)
    count = f"{n_misplaced:,} of {len(result.names):,} ({_percent(share)}) {'is' if n_misplaced == 1 else 'are'}"
    misplaced = f"{count} misplaced" if n_misplaced else "none is misplaced"
    if row["quality"] < _POOR:
        return f"Do not rely on {key}: {unit}s drawn together are little more alike than any two, and {misplaced}."
    if row["quality"] < _GOOD or share >= _MANY_MISPLACED:
        line = f"{key} is only a rough guide to which {unit}s are alike; {misplaced}."
    else:
        line = f"{key} draws {'most' if n_misplaced else 'the'} {unit}s among their like; {misplaced}."
    if any(finding.kind != "divided" for finding in findings_of(result, key)):
        line += " It misleads about some clusters."
    return line


def _misplaced(result: AuditResult, row: pd.Series) -> list[str]:
    flags, unit = result.pictures[row["embedding"]].misplaced, unit_of(result)
    if not flags.any():
        return []
    line = f"A misplaced {unit} is drawn away from the {unit}s that it is most like"
    if flags.sum() <= _MOST_NAMED + 1:
        line += ": " + listed([_name(name, unit) for name in result.names[flags]])
    elif result.labels is not None and result.labels[flags].notna().any():
        counts = result.labels[flags].value_counts()
        line += ": " + listed([f"{count:,} of {_name(name)}" for name, count in counts.items() if count])
    if result.labels is None:
        return [f"{line}."]
    n_wrong = row["n_in_wrong_cluster"]
    if n_wrong == flags.sum():
        return [f"{line}. {'It is' if n_wrong == 1 else 'All are'} drawn in a wrong cluster."]
    if n_wrong == 0:
        return [f"{line}. None is in a wrong cluster; only the place inside the cluster is off."]
    return [f"{line}. Of these, {n_wrong:,} {'is' if n_wrong == 1 else 'are'} drawn in a wrong cluster."]


def _neighbourhoods(result: AuditResult, row: pd.Series) -> str:
    k, unit = result.neighbors.shape[1], unit_of(result)
    n_kept = row["neighbors_kept"] * k
    line = f"Of a {unit}'s {k} nearest neighbours in the data, the picture keeps {n_kept:.1f} on average"
    if row["neighbors_kept"] < 0.5:
        return f"{line}, so do not read much into a {unit}'s exact place."
    return f"{line}."


def findings_of(result: AuditResult, key: str) -> list[Finding]:
    """By topic, the most striking first."""
    rows = result.clusters[result.clusters["embedding"] == key].drop(columns="embedding")
    findings = [Finding(*row) for row in rows.itertuples(index=False)]
    return sorted(findings, key=lambda finding: (list(_TOPICS).index(finding.kind), -_strength(finding)))


def _strength(finding: Finding) -> float:
    if finding.kind in _RATIOS:
        return abs(np.log(finding.in_picture / finding.in_data))
    return abs(finding.in_picture - finding.in_data)


def _clusters(result: AuditResult, key: str) -> list[str]:
    if _n_judged(result) == 0:
        return []
    findings, lines = findings_of(result, key), []
    for kind, topic in _TOPICS.items():
        of_kind = [finding for finding in findings if finding.kind == kind]
        if not of_kind:
            continue
        line, others = f"{topic}: {sentence(of_kind[0])}", [_subject(finding) for finding in of_kind[1:]]
        lines.append(f"{line} Also: {_some(others, _MOST_NAMED)}." if others else line)
    if all(finding.kind == "divided" for finding in findings):
        lines.append("No cluster's place, size or density was found to mislead.")
    return lines


def _clusters_in_short(result: AuditResult, key: str) -> str:
    """The most striking fault of each kind, where there are several pictures to speak of."""
    findings, words = findings_of(result, key), ""
    for kind, topic in _TOPICS.items():
        subjects = [_subject(finding) for finding in findings if finding.kind == kind]
        if subjects and kind != "divided":
            words += f" {topic}: {_some(subjects, 2)}."
    return words


def _some(subjects: list[str], most: int) -> str:
    if len(subjects) > most:
        subjects = [*subjects[: most - 1], f"and {len(subjects) - most + 1} more"]
    return "; ".join(subjects)


def topic_of(finding: Finding) -> str:
    return _TOPICS[finding.kind]


def _subject(finding: Finding) -> str:
    cluster, is_more = _name(finding.cluster), finding.in_picture > finding.in_data
    if finding.kind == "size":
        return f"{cluster} is drawn too {'large' if is_more else 'small'}"
    if finding.kind == "density":
        return f"{cluster} is drawn too {'loose' if is_more else 'dense'}"
    return f"{cluster} and {_name(finding.other)}" if finding.other else cluster


def sentence(finding: Finding) -> str:
    subject, numbers = _subject(finding), (finding.in_picture, finding.in_data)
    if finding.kind in _RATIOS:
        drawn, true = (f"{ratio:.1f}" if ratio >= 0.095 else f"{ratio:.1g}" for ratio in numbers)
        return f"{subject}{_RATIOS[finding.kind].format(drawn)}, against {true} times in the data."
    drawn, true = (f"{share:.0%}" if share >= 0.01 else "next to none" for share in numbers)
    if finding.kind == "torn":
        return f"{subject} is drawn in pieces that belong together: in the data they share {true} of their neighbours."
    if finding.kind == "divided":
        return f"{subject} has parts that differ in the data too, where they share {true} of their neighbours."
    return f"{subject} share {drawn} of their neighbours in the picture, but {true} in the data."


def _name(name: object, kind: str = "cluster") -> str:
    """A bare number would pass for a count."""
    return f"{kind} {name}" if str(name).isdecimal() else str(name)


def _n_judged(result: AuditResult) -> int:
    return 0 if result.labels is None else int((result.labels.value_counts() >= FEWEST_MEMBERS).sum())


def _on_labels(result: AuditResult) -> list[str]:
    if result.labels is None:
        return [f"Give {spelling().option('labels')} to learn which clusters mislead."]
    counts = result.labels.value_counts()
    small = [str(name) for name in counts.index[counts < FEWEST_MEMBERS]]
    if not small:
        return []
    return [f"Not judged as a cluster, with fewer than {FEWEST_MEMBERS} {unit_of(result)}s: {listed_in_quotes(small)}."]


def _percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.095 else f"{share:.0%}"
