"""What the reference says of each new sample: whether it is foreign, and its class by a vote; and that in words."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pymdr._support.memory import require_memory
from pymdr._support.wording import listed
from pymdr.core import Array
from pymdr.core.geometry import Geometry, Query
from pymdr.core.samples import Samples
from pymdr.projection.foreign import (
    aligned_if_shifted,
    averages,
    foreign_after_shift,
    foreign_by_distances,
    foreign_samples,
)
from pymdr.projection.neighbors import Neighbors, common_space, nearest_by, nearest_in, neighbor_count
from pymdr.scoring.labels import Labels

_UNSURE = 0.7
_FEW_FOREIGN = 0.1
_MOST_FOREIGN = 0.5


@dataclass(frozen=True)
class Vote:
    labels: Labels
    confidence: Array  # the predicted class's share of the vote


@dataclass(frozen=True)
class Judgement:
    is_foreign: Array
    prediction: Vote | None
    is_shifted: bool = False


def compare_with_reference(reference: Samples, new: Samples, labels: Labels | None) -> Judgement:
    if reference.holds_distances:
        return _by_distances(Geometry(reference).sq_distances, Query(new, reference).sq_distances, labels)
    known, placed, is_foreign, is_shifted = _matched(reference, new)
    if labels is None:
        return Judgement(is_foreign, None, is_shifted)
    voters = nearest_in(known[labels.labelled], placed, _voter_count(labels))
    return Judgement(is_foreign, transfer_labels(voters, labels), is_shifted)


def with_missing_genes(reference: Samples, new: Samples, shared: Array) -> Array:
    """The new samples in all the reference's genes, of which they have `shared`. The others are their neighbours'.

    The reference's means would pull every sample towards the middle of the picture.
    """
    require_memory(new.n_samples * reference.n_genes, "Filling the missing genes", "Place fewer samples at a time.")
    known, placed = _matched(reference.part(genes=shared), new)[:2]
    nearest = nearest_in(known, placed, neighbor_count(len(known))).positions
    values = np.empty((new.n_samples, reference.n_genes))
    for genes, block in reference.part(metric="euclidean").column_blocks():
        values[:, genes] = averages(nearest, block)
    values[:, shared] = new.part(metric="euclidean").dense()
    return values


def _matched(reference: Samples, new: Samples) -> tuple[Array, Array, Array, bool]:
    """Both sets as points to search among, the foreign samples, and whether a shift was taken out."""
    known, placed = common_space(reference, new)
    is_foreign = foreign_samples(known, placed)
    aligned = aligned_if_shifted(known.coordinates, placed.coordinates, is_foreign)
    if aligned is None:
        return known.coordinates, placed.coordinates, is_foreign, False
    return aligned.reference, aligned.new, foreign_after_shift(aligned), True


def _by_distances(among_reference: Array, from_new: Array, labels: Labels | None) -> Judgement:
    """Both matrices hold squared distances."""
    count = neighbor_count(len(among_reference))
    without_self = np.where(np.eye(len(among_reference), dtype=bool), np.inf, among_reference)
    is_foreign = foreign_by_distances(nearest_by(without_self, count), nearest_by(from_new, count))
    if labels is None:
        return Judgement(is_foreign, None)
    voters = nearest_by(from_new[:, labels.labelled], _voter_count(labels))
    return Judgement(is_foreign, transfer_labels(voters, labels))


def _voter_count(labels: Labels) -> int:
    return neighbor_count(len(labels.labelled)) + 1


def transfer_labels(nearest: Neighbors, labels: Labels) -> Vote:
    """`nearest` counts the labelled samples only, and its last column is the first sample that does not vote.

    A vote's weight falls in a straight line from the nearest sample to that one (Dudani 1976).
    Unlike the inverse distance, that still favours the nearest among many genes, where all distances are much alike.
    """
    weights = nearest.distances[:, -1:] - nearest.distances
    weights[weights[:, 0] <= 0] = 1  # all are equally far
    votes = np.zeros((len(weights), len(labels.classes)))
    np.add.at(votes, (np.arange(len(weights))[:, None], labels.codes[labels.labelled][nearest.positions]), weights)
    predicted = Labels(labels.name, labels.classes, votes.argmax(axis=1))
    return Vote(predicted, votes.max(axis=1) / votes.sum(axis=1))


def describe_projection(is_foreign: pd.Series, predicted: pd.Series | None, confidence: pd.Series | None) -> list[str]:
    """The columns are indexed by sample."""
    lines = [_foreign(is_foreign)]
    if predicted is None or confidence is None or is_foreign.all():
        return lines
    is_familiar = ~is_foreign.to_numpy()
    counts = predicted[is_familiar].value_counts()
    classes = ", ".join(f"{name} ({count:,})" for name, count in counts.items() if count)
    whose = "The others'" if is_foreign.any() else "Their"
    lines.append(f"{whose} classes, by a vote of the nearest reference samples: {classes}.")
    unsure = predicted.index[is_familiar & (confidence.to_numpy() < _UNSURE)]
    if len(unsure):
        lines.append(f"Unsure, with under {_UNSURE:.0%} of the vote: {listed(list(map(str, unsure)))}.")
    return lines


def _foreign(is_foreign: pd.Series) -> str:
    count, share = int(is_foreign.sum()), np.mean(is_foreign)
    if not count:
        return "Every new sample resembles some of the reference."
    names = listed(list(map(str, is_foreign.index[is_foreign.to_numpy()])))
    sentence = f"Unlike anything in the reference: {count:,} of the {len(is_foreign):,} new samples ({names})."
    if share <= _FEW_FOREIGN:
        return f"{sentence} Up to 1 in 20 ordinary samples is flagged too, so check these before you drop any."
    sentence += " Do not trust their places or classes."
    if share > _MOST_FOREIGN:
        return f"{sentence} So many point to a difference of the whole set, such as a batch, platform or tissue."
    return sentence
