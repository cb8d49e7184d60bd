"""Which picture to use and how sure that is, for classes and for a measurement alike."""

from dataclasses import dataclass

import pandas as pd

from pymdr.benchmark.options import Dim
from pymdr.benchmark.result import LabelledResult
from pymdr.benchmark.settings import PICTURE_DIMS
from pymdr.benchmark.tables import BASELINES
from pymdr.report.benchmark.caveats import by_dim, listing, not_to_scale
from pymdr.report.benchmark.titles import cell_title, place, title_of
from pymdr.scoring.uncertainty import LEVEL

_ROUNDING = 0.005  # scores are printed to two places


@dataclass(frozen=True)
class Scale:
    """How to speak of a score."""

    name: str
    number: str  # templates for one number
    with_name: str
    shows_from: float  # the score from which a picture is said to show the labels, however uncertain it is

    def of(self, score: float) -> str:
        return self.number.format(score).replace("-", "−")

    def with_interval(self, score: float, row: pd.Series) -> str:
        interval = f"{self.of(row['ci_low'])} to {self.of(row['ci_high'])}"
        return f"{self.with_name.format(self.of(score))} (95% interval {interval})"


SCALES = {
    "balanced_accuracy": Scale("Balanced accuracy", "{:.0%}", "{} balanced accuracy", 0.8),
    "r2": Scale("R²", "{:z.2f}", "R² = {}", 0.5),
}


class Ranking:
    """The sentences about the rows of a summary. `subject` is what a picture may show, such as "the classes"."""

    def __init__(self, result: LabelledResult, subject: str) -> None:
        self.result, self.subject, self.scale = result, subject, SCALES[result.MEASURE]
        summary = result.summary()
        self.summary = summary.assign(score=summary[result.MEASURE], p=summary[result.deciding_column])
        self.reducers = self.summary[~self.summary["method"].isin(BASELINES)]
        self.scored = self.reducers.dropna(subset="score")
        self._guessing = f"where guessing gives {self.scale.of(result.evidence.chance)}"

    def with_interval(self, row: pd.Series) -> str:
        return self.scale.with_interval(row["score"], row)

    def no_winner(self) -> str:
        low, high = (self.scale.of(score) for score in self.scored["score"].agg(["min", "max"]))
        scores = f"is {low}" if low == high else f"runs from {low} to {high}"
        return f"So no method is a winner. {self.scale.name} {scores}, {self._guessing}."

    @property
    def names_a_picture(self) -> bool:
        pictures = self.scored[self.scored["dim"].isin(PICTURE_DIMS)]
        return len(pictures) > 0 and (
            pictures["p"].iloc[0] < LEVEL or pictures["score"].iloc[0] >= self.scale.shows_from
        )

    def which_picture(self) -> list[str]:
        pictures = self.scored[self.scored["dim"].isin(PICTURE_DIMS)]
        best = (pictures if len(pictures) else self.scored).iloc[0]
        highest = f"{_named(best)}: {self.with_interval(best)}, {self._guessing}."
        if pictures.empty:
            return [f"The highest score is that of {highest}"]
        if not self.names_a_picture:
            return [f"No picture shows {self.subject} clearly. The highest score is that of {highest}"]
        shown = next(row for _, row in pictures.iterrows() if (row["method"], row["dim"]) == self.result.recommended)
        lines = [
            f"Use {_named(shown)}, which shows {self.subject} with {self.with_interval(shown)}, {self._guessing}"
            f"{self._how_sure(shown)}.",
            *not_to_scale(shown["method"]),
        ]
        if best["score"] > shown["score"] + _ROUNDING:
            lines.append(
                f"{_named(best)} scores a little higher ({self.scale.of(best['score'])}), but is less plain to read."
            )
        return lines

    def _how_sure(self, shown: pd.Series) -> str:
        p_values, where = self.result.p_vs_rivals(shown["method"], shown["dim"]), place(shown["dim"])
        if p_values.empty:
            return ""
        as_good = [title_of(str(method)) for method in p_values.index[p_values >= LEVEL]]
        if not as_good:
            return f"; it is clearly the best in {where}"
        if len(as_good) == len(p_values) > 1:
            return f"; the choice is not sure, since any other method in {where} may be as good"
        return f"; the choice is not sure, since {listing(as_good)} may be as good"

    def comparisons(self) -> list[str]:
        if not (self.scored["p"] < LEVEL).any():
            return []
        lines = [self._above_chance(cells, dim) for dim, cells in by_dim(self.scored, self.result.about["dims"])]
        return lines + self._against_pca()

    def _above_chance(self, cells: pd.DataFrame, dim: Dim) -> str:
        above = cells[cells["p"] < LEVEL]
        names = [f"{title_of(row.method)} ({self.scale.of(row.score)})" for row in above.itertuples()]
        if len(names) == len(cells) > 3:
            names = [f"all {len(cells)} methods, from {names[0]} to {names[-1]}"]
        return f"Clearly above chance in {place(dim)}: {listing(names) if names else 'none'}."

    def _against_pca(self) -> list[str]:
        compared = self.scored.dropna(subset="p_vs_pca")
        if compared.empty:
            return []
        better = compared[(compared["p_vs_pca"] < LEVEL) & (compared["p"] < LEVEL)]
        if better.empty:
            return ["No method beats PCA in the same dimension by more than the uncertainty."]
        gains = [f"{_named(row)} (by {100 * row['gain_over_pca']:.0f} points)" for _, row in better.iterrows()]
        return [f"Clearly better than PCA in the same dimension: {listing(gains)}."]

    def shuffles(self) -> list[str]:
        count = self.result.about["n_permutations"]
        if not count or self.scored.empty:
            return []
        caveat = "" if self.result.deciding_column == "p_permutation" else "; 20 or more are needed for a verdict"
        p_value = stated_p(self.scored["p_permutation"].min())
        return [f"Against {count} shuffles of the labels, each tuned afresh, the best score has {p_value}{caveat}."]

    def failures(self) -> list[str]:
        reasons = self.reducers.groupby("method")["error"].first()
        failed = sorted(set(self.reducers["method"]) - set(self.scored["method"]))
        return [f"{title_of(method)} failed altogether. {reasons[method]}" for method in failed]


def _named(row: pd.Series) -> str:
    return cell_title(row["method"], row["dim"])


def stated_p(p_value: float) -> str:
    if p_value < 0.001:
        return "p < 0.001"
    if p_value < LEVEL:
        return f"p = {min(p_value, 0.049):.3f}"  # rounding must not carry it across the level
    return f"p = {p_value:.3f}" if p_value < 0.1 else f"p = {p_value:.2f}"
