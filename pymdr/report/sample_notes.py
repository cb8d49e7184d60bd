"""Sentences about the samples' labels and repeats, for warnings and reports."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pymdr.scoring.labels import Labels
    from pymdr.scoring.repeats import Repeats, RepeatSet

_MOST_LISTED = 6
_ASK_FOR_GROUPS = (
    "To settle it, set groups (--groups) to the column that names each sample's patient or source, "
    'or to "none" if all samples are independent.'
)


def label_notes(labels: "Labels") -> list[str]:
    """What a reader must know of how the labels, or the groups, were taken."""
    notes = spelling_notes(labels)
    if labels.set_aside:
        subject = "the class {} is" if len(labels.set_aside) == 1 else "the classes {} are"
        classes = subject.format(_quoted(labels.set_aside))
        notes.append(
            f"In {labels.name!r}, {classes} drawn but not scored: "
            "a class needs three independent samples to be split into training and test."
        )
    return notes


def spelling_notes(labels: "Labels") -> list[str]:
    notes = []
    if labels.merged:
        merges = _some([f"{_quoted(names[1:])} as {names[0]!r}" for names in labels.merged])
        notes.append(f"In {labels.name!r}, names that differ only in spaces or case were taken as one: {merges}.")
    if labels.alike:
        twins = _some([_quoted(names) for names in labels.alike])
        notes.append(
            f"In {labels.name!r}, {twins} differ only in case. They were kept apart, since case can carry meaning, "
            "as in genotypes. If one is mistyped, correct it."
        )
    return notes


def repeat_notes(repeats: "Repeats", sample_names: Sequence[str]) -> list[str]:
    """Which samples were taken as repeats, and which may be. The names are those of the distances' rows."""
    notes = []
    copies = [found for found in repeats.sets if found.is_copy]
    replicates = [found for found in repeats.sets if not found.is_copy]
    if copies:
        notes.append(f"Some samples are copies, or nearly so: {_sets(copies, sample_names)}.")
    if replicates:
        n_samples = sum(len(found.rows) for found in replicates)
        notes.append(
            f"{n_samples} samples look like repeated measurements, being much closer to each other than to any "
            f"other sample: {_sets(replicates, sample_names)}."
        )
    if repeats.too_few:
        notes.append(
            "The data cannot tell such sets from a batch or a second factor of the design. "
            "Counting each such set once leaves a class with fewer than three independent samples. The test of a "
            "difference counts each set once, but the splits had to divide that class's, so the accuracies may be "
            f"far too high. {_ASK_FOR_GROUPS}"
        )
    elif repeats.sets:
        notes.append(f"Each such set was kept on one side of every split and permutation. {_ASK_FOR_GROUPS}")
    if repeats.doubtful:
        notes.append(
            f"Some samples lie unusually close together: {_sets(repeats.doubtful, sample_names)}. The data cannot "
            "tell repeated measurements from a tight class or a batch here, and they were counted as independent. "
            f"If they share a patient or source, the evidence is weaker than stated. {_ASK_FOR_GROUPS}"
        )
    return notes


def _sets(sets: Sequence["RepeatSet"], sample_names: Sequence[str]) -> str:
    return _some([_joined([str(sample_names[row]) for row in found.rows]) for found in sets])


def _quoted(names: Sequence[str]) -> str:
    return _joined([repr(name) for name in names])


def _joined(words: list[str]) -> str:
    if len(words) > _MOST_LISTED + 1:
        words = [*words[:_MOST_LISTED], f"{len(words) - _MOST_LISTED} more"]
    return words[0] if len(words) == 1 else ", ".join(words[:-1]) + " and " + words[-1]


def _some(sets: list[str]) -> str:
    if len(sets) > 2 * _MOST_LISTED + 1:
        sets = [*sets[: 2 * _MOST_LISTED], f"and {len(sets) - 2 * _MOST_LISTED} more such sets"]
    return "; ".join(sets)
