"""Steps 3 and 4: what one method, or a baseline, scores on the test part of each split."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from pymdr.benchmark.candidates import Candidate, embed_grid, note_lack_of_memory
from pymdr.benchmark.search import Choice, choose
from pymdr.benchmark.settings import AUTO_DIMS, PICTURE_DIMS, Dim, Settings
from pymdr.benchmark.tables import MAJORITY, NO_REDUCTION
from pymdr.core import Array
from pymdr.core.geometry import Geometry
from pymdr.scoring.davies_bouldin import davies_bouldin_of_codes
from pymdr.scoring.splits import Split, accuracies
from pymdr.scoring.svm import class_weights
from pymdr.scoring.svm_tuning import tune_svm

Row = dict[str, Any]


@dataclass
class Records:
    """Rows for the result's tables."""

    scores: list[Row] = field(default_factory=list)
    indices: list[Row] = field(default_factory=list)
    failures: list[Row] = field(default_factory=list)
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

        tested: dict[Choice, Row] = {}
        for dim in settings.dims:
            row: Row = {"method": name, "dim": dim, "split": split.number}
            if (choice := choices.get(dim)) is None:
                records.scores.append({**row, "error": why_none(candidates, dim)})
                continue
            candidate = candidates[choice.candidate]
            if choice not in tested:
                Y = candidate.embedding[:, : choice.n_components]
                tested[choice] = _test_svm(cdist(Y, Y[split.train], "sqeuclidean"), split, codes, groups, settings)
            search = {"n_components": choice.n_components, "loo_accuracy": 1 - choice.n_errors / len(judges)}
            records.scores.append({**row, **tested[choice], **search, **candidate.params})

        # The index, too, is measured only on samples whose labels did not choose the parameters.
        measured = judges if is_paper else split.test
        has_spread = np.bincount(codes[measured]).min() > 1  # a class of one would make any picture perfect
        for dim in (dim for dim in settings.index_dims if dim in choices):
            Y = candidates[choices[dim].candidate].embedding[measured, :dim]
            index = davies_bouldin_of_codes(Y, codes[measured]) if has_spread else np.nan
            records.indices.append({"method": name, "dim": dim, "split": split.number, "davies_bouldin": index})
        records.picks += [(name, dim, choices[dim].candidate) for dim in PICTURE_DIMS if dim in choices]
        records.failures += failure_rows(name, candidates)
    return records


def score_baselines(
    geometry: Geometry, splits: list[Split], codes: Array, groups: Array, settings: Settings
) -> Records:
    """Score the SVM on all genes, and always guessing the training part's largest class."""
    records = Records()
    for split in splits:
        svm = _test_svm(geometry.sq_distances[:, split.train], split, codes, groups, settings)
        guess = np.full(len(split.test), np.bincount(codes[split.train]).argmax())
        records.scores += [
            {"method": NO_REDUCTION, "dim": "all", "split": split.number, **svm},
            {
                "method": MAJORITY,
                "dim": "none",
                "split": split.number,
                **accuracies(guess, codes[split.test]),
            },
        ]
    return records


def failure_rows(name: str, candidates: list[Candidate]) -> list[Row]:
    return [
        {
            "method": name,
            "candidate": index,
            **c.params,
            "from_dim": c.embedding.shape[1] + 1,
            "reason": c.problem,
        }
        for index, c in enumerate(candidates)
        if c.problem
    ]


def _test_svm(sq_to_training: Array, split: Split, codes: Array, groups: Array, settings: Settings) -> Row:
    known = codes[split.train]
    weights = class_weights(known)[known] if settings.is_balanced else np.ones(len(known))
    svm = tune_svm(np.ascontiguousarray(sq_to_training[split.train]), known, groups[split.train], weights)
    predicted = svm.predict(sq_to_training[split.test])
    return {**accuracies(predicted, codes[split.test]), "svm_C": svm.C, "svm_gamma": svm.gamma}


def why_none(candidates: list[Candidate], dim: Dim) -> str:
    closest = max(candidates, key=lambda candidate: candidate.embedding.shape[1])
    needed = dim if isinstance(dim, int) else AUTO_DIMS[0]
    return f"No embedding with {needed} usable axes. {closest.problem}".strip()
