"""Sentences about the samples' labels and repeats, for warnings and reports."""

from collections.abc import Sequence

from pymdr._support.listing import listed, listed_in_quotes, listed_sets
from pymdr._support.spelling import spelling
from pymdr.scoring.label_spellings import spelling_warnings
from pymdr.scoring.labels import Labels
from pymdr.scoring.repeats import Repeats, RepeatSet


def label_notes(labels: Labels) -> list[str]:
    """What a reader must know of how the labels, or the groups, were taken."""
    notes = spelling_notes(labels)
    if labels.set_aside:
        subject = "the class {} is" if len(labels.set_aside) == 1 else "the classes {} are"
        classes = subject.format(listed_in_quotes(labels.set_aside))
        notes.append(
            f"In {labels.name!r}, {classes} drawn but not scored: "
            "a class needs three independent samples to be split into training and test."
        )
    return notes


def spelling_notes(labels: Labels) -> list[str]:
    return spelling_warnings(labels.name, labels.merged, labels.alike)


def repeat_notes(repeats: Repeats, sample_names: Sequence[str]) -> list[str]:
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
            f"far too high. {_ask_for_groups()}"
        )
    elif repeats.sets:
        notes.append(f"Each such set was kept on one side of every split and permutation. {_ask_for_groups()}")
    if repeats.doubtful:
        notes.append(
            f"Some samples lie unusually close together: {_sets(repeats.doubtful, sample_names)}. The data cannot "
            "tell repeated measurements from a tight class or a batch here, and they were counted as independent. "
            f"If they share a patient or source, the evidence is weaker than stated. {_ask_for_groups()}"
        )
    return notes


def _sets(sets: Sequence[RepeatSet], sample_names: Sequence[str]) -> str:
    return listed_sets([listed([str(sample_names[row]) for row in found.rows]) for found in sets])


def _ask_for_groups() -> str:
    return (
        f"To settle it, set {spelling().option('groups')} to the column that names each sample's patient or source, "
        'or to "none" if all samples are independent.'
    )
