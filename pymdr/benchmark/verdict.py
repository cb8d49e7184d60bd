"""What a benchmark's scores come to: which picture to use, and how sure that is."""

from abc import ABC
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import nan
from typing import TYPE_CHECKING, TypeVar

import pandas as pd

from pymdr._support.wording import counted, listed, listing, percent, spelling
from pymdr.benchmark.options import AUTO, PICTURE_DIMS, Dim
from pymdr.benchmark.tables import BASELINES, NO_REDUCTION
from pymdr.benchmark.titles import cell_title, place, score_title, title_of
from pymdr.design.answers import (
    ClassesDiffer,
    DependsOnRepeats,
    NoDifference,
    TermAnswer,
    Untestable,
    difference_finding,
    share_after,
)
from pymdr.findings import Check, ColumnName, ColumnNames, Finding, PValue, SampleNames, Size, Status, Words, finding
from pymdr.reducers import all_methods
from pymdr.scoring.uncertainty import LEVEL, stated_p

if TYPE_CHECKING:
    from pymdr.benchmark.result import LabelledResult, QualityResult, Result

_OnCell = TypeVar("_OnCell", bound="OnCell")
_TIE = 0.005  # scores are printed to two places
_SHOWS_FROM = {"balanced_accuracy": 0.8, "r2": 0.5}  # a picture with this score shows the labels, however uncertain
_CLEAREST = {
    "axis": " The effect is clearest along a single principal component.",
    "gene": " The effect is clearest in single genes, so selecting genes first may show it.",
    "neighbours": " The effect is clearest among near neighbours.",
}


def labelled_findings(result: "LabelledResult") -> Iterator[Finding]:
    labels, test, levels = result.about["labels"], result.label_test, tuple(result.levels)
    answer: TermAnswer
    if test is None:
        kind = ClassesDiffer if result.p_value < LEVEL else NoDifference
        answer = kind(labels, (), "", levels, nan, result.p_value)
    else:
        answer, effect = difference_finding(test, levels), test.effect
        seen_in = effect.seen_in if effect.p_value < LEVEL else ""
        yield LabelShare(effect.column, tuple(effect.after), seen_in, effect.share, effect.adjusted_share)
    yield answer
    summary = result.summary()
    summary = summary.assign(score=summary[result.MEASURE], p=summary[result.deciding_column])
    yield _on_row(Baseline, result, summary[summary["method"] == NO_REDUCTION].iloc[0])
    reducers = summary[~summary["method"].isin(BASELINES)]
    scored = reducers.dropna(subset="score")
    failed = reducers[~reducers["method"].isin(scored["method"])]
    for method, reason in failed.groupby("method")["error"].first().items():
        yield MethodFailed(str(method), reason)
    if scored.empty:
        yield NothingScored()
        return
    if n_shuffles := result.about["n_permutations"]:
        yield Shuffles(n_shuffles, scored["p_permutation"].min(), result.deciding_column == "p_permutation")
    is_open = isinstance(answer, DependsOnRepeats) or (isinstance(answer, Untestable) and answer.apart)
    if result.p_value < LEVEL or is_open:
        yield from _which_picture(result, scored)
        yield from _comparisons(result, scored)
    else:
        yield NoWinner(labels, result.has_classes, result.evidence.chance, scored["score"].min(), scored["score"].max())


def _on_row(kind: type[_OnCell], result: "LabelledResult", row: pd.Series) -> _OnCell:
    return kind(
        result.about["labels"],
        str(row["dim"]),
        row["method"],
        row["score"],
        row["p"],
        result.has_classes,
        result.evidence.chance,
        row["ci_low"],
        row["ci_high"],
    )


def _which_picture(result: "LabelledResult", scored: pd.DataFrame) -> Iterator[Finding]:
    pictures = scored[scored["dim"].isin(PICTURE_DIMS)]
    if pictures.empty:
        yield replace(_on_row(NoClearPicture, result, scored.iloc[0]), status=Status.NOT_CHECKED)
        return
    best = pictures.iloc[0]
    if best["p"] >= LEVEL and best["score"] < _SHOWS_FROM[result.MEASURE]:
        yield _on_row(NoClearPicture, result, best)
        return
    shown = next(row for _, row in pictures.iterrows() if (row["method"], row["dim"]) == result.recommended)
    rivals = result.p_vs_rivals(shown["method"], shown["dim"])
    yield replace(_on_row(BestPicture, result, shown), rivals=tuple(rivals.index[rivals >= LEVEL]))
    yield from _not_to_scale(shown["method"])
    yield from _settings(result)
    if best["score"] > shown["score"] + _TIE:
        yield _on_row(HigherScore, result, best)
    if (missed := result.always_missed()) is not None and len(missed):
        yield Missed(tuple(missed["name"]), tuple(missed["class"].astype(str)))


def _comparisons(result: "LabelledResult", scored: pd.DataFrame) -> Iterator[Finding]:
    above = scored[scored["p"] < LEVEL]
    if above.empty:
        return
    for dim, cells in _by_dim(above, result.about["dims"]):
        scores = dict(zip(cells["method"], cells["score"], strict=True))
        yield AboveChance(str(dim), tuple(scores), scores, result.has_classes, result.evidence.chance)
    for dim, cells in _by_dim(above[above["p_vs_pca"] < LEVEL], result.about["dims"]):
        gains = dict(zip(cells["method"], cells["gain_over_pca"], strict=True))
        yield AgainstPca(str(dim), tuple(gains), gains)
    if scored["p_vs_pca"].notna().any() and not (above["p_vs_pca"] < LEVEL).any():
        yield AgainstPca(None, (), {})


def unlabelled_findings(result: "QualityResult") -> Iterator[Finding]:
    by_dim = _by_dim(result.summary().dropna(subset="rnx_auc"), result.about["dims"])
    if not by_dim:
        yield NothingScored(status=Status.STOP)
        return
    dim, cells = by_dim[0]
    best = cells["rnx_auc"].max()
    if result.about.get("looks_like_noise"):
        yield NoStructure(str(dim), best)
        return
    yield MostFaithful(str(dim), tuple(cells.loc[cells["rnx_auc"] > best - _TIE, "method"]), best, len(cells))
    for dim, cells in by_dim:
        first = cells.head(3)
        scores = dict(zip(first["method"], first["rnx_auc"], strict=True))
        yield Leaders(str(dim), tuple(scores), scores, tuple(first["n_components"]) if dim == AUTO else ())
    yield from _settings(result)
    if result.has_faithful_picture:
        (method, dim), names = result.cell(), tuple(result.misplaced()["name"])
        yield MisplacedSamples(str(dim), method, names, status=Status.LOOK if names else Status.FINE)
        yield from _not_to_scale(method)


def _settings(result: "Result") -> Iterator[Finding]:
    """Those of the recommended picture, and of UMAP, which its users will draw elsewhere."""
    method, dim = result.cell()
    for picture in result.pictures:
        if picture.method in (method, "umap") and picture.dim == (dim if dim in PICTURE_DIMS else 2):
            settings = {name: value for name, value in picture.params.items() if isinstance(value, int | float)}
            if settings:
                yield BestSettings(str(picture.dim), picture.method, settings)


def _not_to_scale(method: str) -> Iterator[Finding]:
    """The methods that are fitted for one dimension at a time, t-SNE and UMAP, care for near neighbours only."""
    if method in all_methods() and not all_methods()[method].is_nested:
        yield NotToScale(method)


def _by_dim(rows: pd.DataFrame, dims: list[Dim]) -> list[tuple[Dim, pd.DataFrame]]:
    return [(dim, rows[rows["dim"] == dim]) for dim in dims if (rows["dim"] == dim).any()]


@finding("paper_protocol", Check.PICTURE, Status.LOOK)
class PaperProtocol(Finding):
    def words(self) -> Words:
        return Words(
            'These scores are too high: the protocol "paper" chooses parameters with the test samples\' labels.',
            "That lifts even pure noise above chance. Its splits also divide any repeats.",
            'Use "nested" for a fair comparison.',
        )


@finding("subsample", Check.VALUES)
class Subsample(Finding):
    n_used: Size
    n_samples: int

    def words(self) -> Words:
        return Words(f"The scores are for a random subsample of {self.n_used:,.0f} of the {self.n_samples:,} rows.")


@finding("share", Check.DETAIL)
class LabelShare(Finding):
    column: ColumnName
    after: ColumnNames
    seen_in: str
    share: Size
    adjusted_share: float

    def words(self) -> Words:
        explained, beyond = share_after(self.share, self.after), percent(max(self.adjusted_share, 0))
        return Words(
            f"{self.column!r} explains {explained}, or {beyond} beyond chance.{_CLEAREST.get(self.seen_in, '')}"
        )


@dataclass(frozen=True, eq=False, repr=False)
class OnCell(Finding, ABC):
    """On the score of one method in one dimension."""

    labels: ColumnName
    dim: str
    method: str
    score: Size
    p: PValue
    is_accuracy: bool
    chance: float
    low: float
    high: float

    @property
    def cell(self) -> str:
        return cell_title(self.method, self.dim)

    @property
    def with_interval(self) -> str:
        score, low, high = (score_title(value, self.is_accuracy) for value in (self.score, self.low, self.high))
        measured = f"{score} balanced accuracy" if self.is_accuracy else f"R² = {score}"
        return f"{measured} (95% interval {low} to {high})"

    @property
    def against_guessing(self) -> str:
        return f"{self.with_interval}, where guessing gives {score_title(self.chance, self.is_accuracy)}"


@finding("best_picture", Check.PICTURE)
class BestPicture(OnCell):
    rivals: tuple[str, ...] = ()  # the methods that may be as good

    def words(self) -> Words:
        doubt, advice = "", f"Draw {self.cell}"
        if self.rivals:
            doubt = f"The choice is not sure, since {listed(list(map(title_of, self.rivals)))} may be as good."
        if self.is_accuracy:
            advice += f", and find the genes with {spelling().function('tl.select_genes')}"
        return Words(f"Use {self.cell}: {self.against_guessing}.", doubt, f"{advice}.")


@finding("no_clear_picture", Check.PICTURE, Status.LOOK)
class NoClearPicture(OnCell):
    def words(self) -> Words:
        opening = f"No picture shows {self.labels!r} clearly." if self.is_urgent else "No picture was scored."
        sentence = f"{opening} The highest score is that of {self.cell}: {self.against_guessing}."
        return Words(sentence, advice="Do not judge the effect by a picture; test the genes.")


@finding("higher_score", Check.DETAIL)
class HigherScore(OnCell):
    def words(self) -> Words:
        score = score_title(self.score, self.is_accuracy)
        return Words(f"{self.cell} scores a little higher ({score}), but is less plain to read.")


@finding("baseline", Check.DETAIL)
class Baseline(OnCell):
    def words(self) -> Words:
        return Words(f"Without reduction the same learner has {self.with_interval}.")


@finding("no_winner", Check.PICTURE)
class NoWinner(Finding):
    labels: ColumnName
    is_accuracy: bool
    chance: float
    low: float
    high: float

    def words(self) -> Words:
        low, high, chance = (score_title(value, self.is_accuracy) for value in (self.low, self.high, self.chance))
        measure = "Balanced accuracy" if self.is_accuracy else "R²"
        scores = f"is {low}" if low == high else f"runs from {low} to {high}"
        return Words(
            f"No method is a winner. {measure} {scores}, where guessing gives {chance}.",
            advice=f"Read no effect of {self.labels!r} into any picture. {spelling().function('tl.explore')} says what "
            "drives the samples.",
        )


@finding("nothing_scored", Check.PICTURE, Status.LOOK)
class NothingScored(Finding):
    def words(self) -> Words:
        return Words("No method gave an embedding that could be scored.")


@finding("method_failed", Check.PICTURE)
class MethodFailed(Finding):
    method: str
    reason: str

    def words(self) -> Words:
        return Words(f"{title_of(self.method)} failed altogether.", self.reason)


@finding("settings", Check.PICTURE)
class BestSettings(Finding):
    dim: str  # empty if `method` is the key of a stored embedding
    method: str
    settings: dict[str, float]

    def words(self) -> Words:
        settings = listing([f"{name} = {value:.3g}" for name, value in self.settings.items()])
        return Words(f"{cell_title(self.method, self.dim) if self.dim else self.method} did best with {settings}.")


@finding("missed", Check.PICTURE)
class Missed(Finding):
    missed: SampleNames
    classes: tuple[str, ...]

    def words(self) -> Words:
        names = [f"{name} ({label})" for name, label in zip(self.missed, self.classes, strict=True)]
        return Words("", f"Nearly always taken for another class in that picture: {listed(names)}.")


@finding("not_to_scale", Check.PICTURE)
class NotToScale(Finding):
    method: str

    def words(self) -> Words:
        title = title_of(self.method)
        return Words(f"{title} shows who lies near whom; the sizes of its clusters and gaps are not to scale.")


@finding("above_chance", Check.DETAIL)
class AboveChance(Finding):
    dim: str
    methods: tuple[str, ...]
    scores: dict[str, float]
    is_accuracy: bool
    chance: float

    def words(self) -> Words:
        names = [
            f"{title_of(method)} ({score_title(score, self.is_accuracy)})" for method, score in self.scores.items()
        ]
        return Words(f"Clearly above chance in {place(self.dim)}: {listing(names)}.")


@finding("against_pca", Check.DETAIL)
class AgainstPca(Finding):
    dim: str | None  # None if no method is better in any
    methods: tuple[str, ...]
    gains: dict[str, float]

    def words(self) -> Words:
        if self.dim is None:
            return Words("No method beats PCA in the same dimension by more than the uncertainty.")
        gains = [f"{title_of(method)} (by {100 * gain:.0f} points)" for method, gain in self.gains.items()]
        return Words(f"Clearly better than PCA in {place(self.dim)}: {listing(gains)}.")


@finding("shuffles", Check.EFFECTS)
class Shuffles(Finding):
    n_shuffles: Size
    p: PValue
    decides: bool

    def words(self) -> Words:
        caveat = "" if self.decides else "; 20 or more are needed for a verdict"
        return Words(
            f"Against {self.n_shuffles:.0f} shuffles of the labels, each tuned afresh, the best score has "
            f"{stated_p(self.p)}{caveat}."
        )


@finding("no_structure", Check.PICTURE, Status.LOOK, is_answer=True)
class NoStructure(Finding):
    dim: str
    score: Size

    def words(self) -> Words:
        return Words(
            "No structure was found: the genes vary together no more than in independent noise.",
            f"In {place(self.dim)} the scores reach {self.score:.2f} of 1; any method keeps that much of noise.",
            "Read nothing into any picture of these samples.",
        )


@finding("most_faithful", Check.PICTURE, is_answer=True)
class MostFaithful(Finding):
    dim: str
    leaders: tuple[str, ...]
    score: Size
    n_methods: int

    def words(self) -> Words:
        verb, how = "keeps", " best" if self.n_methods > 1 else ""
        if len(self.leaders) > 1:
            verb, how = "keep", " best, and equally well"
        return Words(
            f"In {place(self.dim)}, {listing(list(map(title_of, self.leaders)))} {verb} the samples' "
            f"neighbourhoods{how}: {self.score:.2f} of 1.",
            "A random picture scores 0. More dimensions nearly always keep more.",
            f"Draw {cell_title(self.leaders[0], self.dim)}.",
        )


@finding("leaders", Check.DETAIL)
class Leaders(Finding):
    dim: str
    methods: tuple[str, ...]
    scores: dict[str, float]
    n_axes: tuple[float, ...]  # of each, where the dimension was chosen

    def words(self) -> Words:
        sizes = [f" in {count:.0f}-D" for count in self.n_axes] or [""] * len(self.methods)
        scored = [
            f"{title_of(name)} ({self.scores[name]:.2f}{size})" for name, size in zip(self.methods, sizes, strict=True)
        ]
        return Words(f"Best in {place(self.dim)}: {listing(scored)}.")


@finding("misplaced_samples", Check.PICTURE)
class MisplacedSamples(Finding):
    dim: str
    method: str
    misplaced: SampleNames

    def words(self) -> Words:
        cell = cell_title(self.method, self.dim)
        if not self.misplaced:
            return Words(f"{cell} misplaces no sample.")
        return Words(
            f"{cell} misplaces {counted(len(self.misplaced), 'sample')}: {listed(self.misplaced)}.",
            advice=f"Draw {cell}, but read nothing into where it puts the misplaced samples.",
        )
