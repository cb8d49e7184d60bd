"""Steps 3 and 4: what one method, or a baseline, scores on the test part of each split."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.spatial.distance import cdist

from pymdr.benchmark.candidates import Candidate, embed_grid, note_lack_of_memory
from pymdr.benchmark.options import Dim
from pymdr.benchmark.search import Choice, choose
from pymdr.benchmark.settings import AUTO_DIMS, PICTURE_DIMS, Settings
from pymdr.benchmark.tables import MAJORITY, NO_REDUCTION, Failure, Score, failures_of
from pymdr.core import Array
from pymdr.core.geometry import Geometry
from pymdr.scoring.davies_bouldin import davies_bouldin_of_codes
from pymdr.scoring.splits import Split, accuracies
from pymdr.scoring.svm import class_weights
from pymdr.scoring.svm_tuning import tune_svm


@dataclass
class Records:
    """Rows for the result's tables."""

    scores: list[Score] = field(default_factory=list)
    indices: list[tuple[str, int, int, float]] = field(default_factory=list)  # method, dimension, split, index
    failures: list[Failure] = field(default_factory=list)
    picks: list[tuple[str, int, int]] = field(default_factory=list)  # method, picture dimension, candidate


def score_method(
    name: str,
    sources: list[list[Candidate] | Geometry],
    splits: list[Split],
    codes: Array,
    groups: Array,
    settings: Settings,
) -> Records:
    """Score a method in each split from its ready candidates, or from a geometry in which it embeds afresh."""
    records, is_paper, judged = Records(), settings.protocol == "paper", None
    for split, source in zip(splits, sources, strict=True):
        if isinstance(source, Geometry):
            train = split.train if settings.protocol == "inductive" else None
            candidates = embed_grid(name, source, settings, train)
        else:
            candidates = source
        note_lack_of_memory(candidates)
        judges = np.flatnonzero(codes >= 0) if is_paper else split.train
        if candidates is not judged or not is_paper:
            judged, choices = candidates, choose(candidates, judges, codes, groups, settings)

        tested: dict[Choice, Score] = {}
        for dim in settings.dims:
            if dim not in choices:
                records.scores.append(Score(name, dim, split.number, error=why_none(candidates, dim)))
                continue
            choice = choices[dim]
            if choice not in tested:
                candidate = candidates[choice.candidate]
                Y = candidate.embedding[:, : choice.n_components]
                tested[choice] = replace(
                    _test_svm(name, dim, cdist(Y, Y[split.train], "sqeuclidean"), split, codes, groups, settings),
                    n_components=choice.n_components,
                    loo_accuracy=1 - choice.n_errors / len(judges),
                    params=candidate.params,
                )
            records.scores.append(replace(tested[choice], dim=dim))

        # The index, too, is measured only on samples whose labels did not choose the parameters.
        measured = judges if is_paper else split.test
        has_spread = np.bincount(codes[measured]).min() > 1  # a class of one would make any picture perfect
        for dim in (dim for dim in settings.index_dims if dim in choices):
            Y = candidates[choices[dim].candidate].embedding[measured, :dim]
            index = davies_bouldin_of_codes(Y, codes[measured]) if has_spread else np.nan
            records.indices.append((name, dim, split.number, index))
        records.picks += [(name, dim, choices[dim].candidate) for dim in PICTURE_DIMS if dim in choices]
        records.failures += failures_of(name, candidates)
    return records


def score_baselines(
    geometry: Geometry, splits: list[Split], codes: Array, groups: Array, settings: Settings
) -> Records:
    """Score the SVM on all genes, and always guessing the training part's largest class."""
    records = Records()
    for split in splits:
        sq_to_training = geometry.sq_distances[:, split.train]
        guess = np.full(len(split.test), np.bincount(codes[split.train]).argmax())
        records.scores += [
            _test_svm(NO_REDUCTION, "all", sq_to_training, split, codes, groups, settings),
            _scored(MAJORITY, "none", guess, split, codes),
        ]
    return records


def _scored(name: str, dim: Dim, predicted: Array, split: Split, codes: Array) -> Score:
    found = accuracies(predicted, codes[split.test])
    return Score(name, dim, split.number, found["accuracy"], found["balanced_accuracy"])


def _test_svm(
    name: str, dim: Dim, sq_to_training: Array, split: Split, codes: Array, groups: Array, settings: Settings
) -> Score:
    known = codes[split.train]
    weights = class_weights(known)[known] if settings.is_balanced else np.ones(len(known))
    svm = tune_svm(np.ascontiguousarray(sq_to_training[split.train]), known, groups[split.train], weights)
    predicted = svm.predict(sq_to_training[split.test])
    return replace(_scored(name, dim, predicted, split, codes), svm_C=svm.C, svm_gamma=svm.gamma)


def why_none(candidates: list[Candidate], dim: Dim) -> str:
    closest = max(candidates, key=lambda candidate: candidate.embedding.shape[1])
    needed = dim if isinstance(dim, int) else AUTO_DIMS[0]
    return f"No embedding with {needed} usable axes. {closest.problem}".strip()
