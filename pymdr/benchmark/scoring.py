"""Steps 3 and 4: what one method, or a baseline, scores on the test part of each split."""

from dataclasses import dataclass, field, replace

from scipy.spatial.distance import cdist

from pymdr.benchmark.candidates import Candidate, embed_grid, note_lack_of_memory, why_none
from pymdr.benchmark.options import PICTURE_DIMS, Settings
from pymdr.benchmark.tables import NO_REDUCTION, Failure, Prediction, Score, failures_of
from pymdr.benchmark.targets import Classes, Pick, Search, Target
from pymdr.core import Array
from pymdr.core.geometry import Geometry
from pymdr.scoring.splits import Split

Source = list[Candidate] | Geometry  # ready embeddings, or the geometry in which a unit makes them


@dataclass
class Records:
    """Rows for the result's tables."""

    scores: list[Score] = field(default_factory=list)
    predictions: list[Prediction] = field(default_factory=list)
    indices: list[tuple[str, int, int, float]] = field(default_factory=list)  # method, dimension, split, index
    failures: list[Failure] = field(default_factory=list)
    picks: list[tuple[str, int, int]] = field(default_factory=list)  # method, picture dimension, candidate


def score_method(name: str, sources: list[Source], splits: list[Split], target: Target, settings: Settings) -> Records:
    """Score a method in each split from its ready candidates, or from a geometry in which it embeds afresh."""
    records, is_paper = Records(), settings.protocol == "paper"
    search: Search | None = None
    for split, source in zip(splits, sources, strict=True):
        if isinstance(source, Geometry):
            candidates = embed_grid(name, source, settings, split.train if settings.protocol == "inductive" else None)
        else:
            candidates = source
        note_lack_of_memory(candidates)
        if search is None or candidates is not search.candidates:
            search, choices = Search(candidates, settings), None
        if choices is None or not is_paper:
            choices = target.choose(search, target.labelled if is_paper else split.train)

        tested: dict[Pick, tuple[Score, Array]] = {}
        for dim in settings.dims:
            if dim not in choices:
                records.scores.append(replace(target.unscored(name, dim, split), error=why_none(candidates, dim)))
                continue
            choice = choices[dim]
            candidate = candidates[choice.candidate]
            if choice not in tested:
                Y = candidate.embedding[:, : choice.n_components]
                tested[choice] = target.test(name, cdist(Y, Y[split.train], "sqeuclidean"), split, choice)
            score, predicted = tested[choice]
            records.scores.append(replace(score, dim=dim, n_components=choice.n_components, params=candidate.params))
            records.predictions.append(Prediction(name, dim, split.test, predicted))

        if isinstance(target, Classes):
            # The index, too, is measured only on samples whose labels did not choose the parameters.
            measured = target.labelled if is_paper else split.test
            for dim in (dim for dim in settings.index_dims if dim in choices):
                Y = candidates[choices[dim].candidate].embedding[:, :dim]
                records.indices.append((name, dim, split.number, target.davies_bouldin(Y, measured)))
        records.picks += [(name, dim, choices[dim].candidate) for dim in PICTURE_DIMS if dim in choices]
        records.failures += failures_of(name, candidates)
    return records


def score_baselines(geometries: list[Geometry], splits: list[Split], target: Target) -> Records:
    """Score the same learner on all genes, and guessing without any."""
    records = Records()
    for geometry, split in zip(geometries, splits, strict=True):
        score, predicted = target.test(NO_REDUCTION, geometry.sq_distances[:, split.train], split)
        records.scores += [replace(score, dim="all"), target.guess(split)]
        records.predictions.append(Prediction(NO_REDUCTION, "all", split.test, predicted))
    return records
