"""The first screen: a verdict, a line for each check, and what to do next.

All of it follows from the ranked findings.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import isfinite

import pandas as pd

from pymdr.findings import Check, Finding, Status, Words, ranked

_MOST_SUBJECTS = 4
_CAN_PASS = (
    Check.SAMPLES,
    Check.LABELS,
    Check.DESIGN,
    Check.EXPECTED,
    Check.MIXING,
    Check.PLACES,
    Check.CLUSTERS,
    Check.ORIGINS,
)


@dataclass(frozen=True)
class Line:
    check: Check
    status: Status
    text: str
    details: list[str]

    @property
    def badge(self) -> str:
        """Only a check that can fail is "fine". What was found, or was not, is a note."""
        return "note" if self.status == Status.FINE and self.check not in _CAN_PASS else self.status.value

    def __str__(self) -> str:
        return f"[{self.badge}] {self.check}: {self.text}"


@dataclass(frozen=True)
class Answer:
    """Every string is plain text.

    Examples
    --------
    >>> from pymdr.findings.values import MarkedRows, OutOfDate
    >>> Answer.of([MarkedRows(2), OutOfDate(("labels",))]).sentences()[1]
    '[note] Values: Left out: 2 rows marked as reverse, contaminant or site-only.'
    """

    verdict: str
    status: Status
    lines: list[Line]
    next_steps: list[str]
    details: list[str]  # of the verdict, and those that belong to no line

    @classmethod
    def of(cls, findings: Iterable[Finding]) -> "Answer":
        worded = [(found, found.words()) for found in ranked(findings)]
        (first, verdict), lines = worded[0], []
        details = [verdict.detail]
        for check in Check:
            of_check = [words for found, words in worded[1:] if found.check == check]
            text = "" if check in (Check.NEXT, Check.DETAIL) else _joined(of_check)
            if text:
                statuses = [found.status for found, _ in worded[1:] if found.check == check]
                if first.check == check and first.is_urgent:
                    statuses.append(first.status)
                explained = [words.text for words in of_check if words.detail or words.sentence not in text]
                lines.append(Line(check, min(statuses, key=list(Status).index), text, explained))
            elif check != Check.NEXT:
                details += [words.text for words in of_check]
        steps = [words.sentence for found, words in worded if found.check == Check.NEXT]
        return cls(
            verdict.sentence, first.status, lines, _advice(worded, bool(steps)) + steps, list(filter(None, details))
        )

    def sentences(self) -> list[str]:
        """As a terminal shows them. A step that ends in code ends its line."""
        steps = [f"Next: {step}" if not place else step for place, step in enumerate(self.next_steps)]
        return [self.verdict, *map(str, self.lines), *steps]


def _advice(worded: Sequence[tuple[Finding, Words]], has_steps: bool) -> list[str]:
    """That of the most pressing finding; of one that is fine only if nothing else says what to do."""
    verdict = [words.advice for found, words in worded[:1] if found.status != Status.FINE and words.advice]
    urgent = [words.advice for found, words in worded if found.is_urgent and words.advice]
    others = [words.advice for _, words in worded if words.advice and not has_steps]
    return (verdict or urgent or others)[:1]


def _joined(worded: Iterable[Words]) -> str:
    sentences = []
    for topic, group in groupby((words for words in worded if words.sentence), lambda words: words.topic):
        alike = list(group)
        if not topic or len(alike) == 1:
            sentences += [words.sentence for words in alike]
            continue
        subjects = list(dict.fromkeys(words.subject for words in alike))
        if len(subjects) > _MOST_SUBJECTS:
            subjects = [*subjects[: _MOST_SUBJECTS - 1], f"and {len(subjects) - _MOST_SUBJECTS + 1} more"]
        sentences.append(f"{topic}: {'; '.join(subjects)}.")
    return " ".join(dict.fromkeys(filter(None, sentences)))


def finding_records(findings: Iterable[Finding]) -> list[dict[str, object]]:
    """Ranked, and as JSON can hold them."""

    def number(value: float) -> float | None:
        return float(value) if isfinite(value) else None

    return [
        {
            "kind": found.kind,
            "check": found.check.value,
            "status": found.status.value,
            "columns": list(found.columns),
            "samples": list(found.samples),
            "names": list(found.names),
            "size": number(found.size),
            "p_value": number(found.p_value),
            "numbers": {name: number(value) for name, value in found.numbers.items()},
            "text": found.words().text,
        }
        for found in ranked(findings)
    ]


def findings_table(findings: Iterable[Finding]) -> pd.DataFrame:
    table = pd.DataFrame(finding_records(findings)).drop(columns="numbers").astype({"size": float, "p_value": float})
    return table.assign(**{name: table[name].map(", ".join) for name in ("columns", "samples", "names")})
