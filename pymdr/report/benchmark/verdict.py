"""A benchmark's answer in plain words: whether the classes differ, and then which pictures show it."""

import pandas as pd

from pymdr._support.spelling import spelling
from pymdr.benchmark.options import Dim
from pymdr.benchmark.result import BenchmarkResult
from pymdr.benchmark.settings import PICTURE_DIMS
from pymdr.benchmark.summary import plainest_of_the_best
from pymdr.benchmark.tables import BASELINES, NO_REDUCTION
from pymdr.report.benchmark.caveats import by_dim, caveats, listing, outliers, place, with_changes
from pymdr.report.benchmark.titles import title_of
from pymdr.scoring.difference import Difference
from pymdr.scoring.uncertainty import LEVEL

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_MOST_CLASSES_NAMED = 4
_ROUNDING = 0.005  # scores are printed in whole per cent
_SHOWS_CLASSES = 0.8  # the balanced accuracy from which a picture is said to show the difference
_SEEN_IN = {
    "variance": "",
    "axis": " The difference is clearest along a single principal component.",
    "gene": " The difference is clearest in single genes; selecting genes first ({select}) may show it.",
    "neighbours": " The difference is clearest among near neighbours, which tend to share their class.",
}


def verdict(result: BenchmarkResult) -> list[str]:
    about, summary, p_value = result.about, result.summary(), result.p_value
    reducers = summary[~summary["method"].isin(list(BASELINES))]
    scored = reducers.dropna(subset="accuracy").assign(p=lambda rows: rows[result.deciding_column])
    differ = p_value < LEVEL
    lines = [with_changes(_headline(result, p_value), result.changes), *caveats(result)]

    if scored.empty:
        lines.append("No method gave an embedding that could be scored.")
    elif differ or _is_apart_but_too_few(result.difference):
        lines += _pictures(scored, result)
    else:
        lines.append(_no_winner(scored, result.evidence.chance))
    if result.difference:
        lines.append(_explained(result.difference, differ))
    lines.append(_baselines(summary, result))
    if about["n_permutations"] and len(scored):
        caveat = "" if result.deciding_column == "p_permutation" else "; 20 or more are needed for a verdict"
        lines.append(
            f"Against {about['n_permutations']} shuffles of the labels, each tuned afresh, the best score has "
            f"{_p(scored['p_permutation'].min())}{caveat}."
        )
    lines += outliers(result.samples, about["n_samples"])
    reasons = reducers.groupby("method")["error"].first()
    failed = sorted(set(reducers["method"]) - set(scored["method"]))
    return lines + [f"{title_of(method)} failed altogether. {reasons[method]}" for method in failed]


def _headline(result: BenchmarkResult, p_value: float) -> str:
    column, difference, p = result.about["labels"], result.difference, _p(p_value)
    names = [str(name) for name in result.samples["class"].cat.categories]
    classes = f"the classes {listing(names)}" if len(names) <= _MOST_CLASSES_NAMED else f"the {len(names)} classes"
    if p_value < LEVEL:
        if difference and difference.apart:
            return f"'{column}' separates the samples: {classes} differ ({p})."
        if len(names) > 2:
            return f"Of {classes} of '{column}', at least two differ ({p})."
        return f"{classes[0].upper()}{classes[1:]} of '{column}' differ ({p})."
    if _is_apart_but_too_few(difference):
        return f"{classes[0].upper()}{classes[1:]} are apart, but {_units(result)} cannot rule out chance ({p})."
    if difference and difference.least_p >= LEVEL:
        return f"No difference between {classes} can be shown with {_units(result)} ({p})."
    return f"No difference between {classes} was found beyond chance ({p})."


def _is_apart_but_too_few(difference: Difference | None) -> bool:
    """Whether no division of the samples is clearer than the real one, and yet that is not enough."""
    return difference is not None and difference.apart and LEVEL <= difference.p_value <= difference.least_p


def _units(result: BenchmarkResult) -> str:
    n_samples, n_units = int(result.samples["class"].count()), result.about["n_units"]
    samples = f"{_in_words(n_samples)} samples"
    return samples if n_units == n_samples else f"{samples} in {_in_words(n_units)} groups"


def _in_words(count: int) -> str:
    return _NUMBERS[count] if count < len(_NUMBERS) else str(count)


def _explained(difference: Difference, differ: bool) -> str:
    line = f"The classes account for {_share(difference.share)} of all variance"
    if difference.adjusted_share < 0.001:
        line += ", no more than chance gives."
    else:
        line += f", or {_share(difference.adjusted_share)} once the part that chance gives on average is taken off."
    if difference.least_p >= LEVEL:
        return f"{line} With this design no p-value can be below {difference.least_p:.2g}; that takes more samples."
    clearest = _SEEN_IN[difference.seen_in].format(select=spelling().setting("select", True))
    return line + clearest if differ and difference.p_value < LEVEL else line


def _no_winner(scored: pd.DataFrame, chance: float) -> str:
    low, high = (f"{score:.0%}" for score in scored["balanced_accuracy"].agg(["min", "max"]))
    scores = f"is {low}" if low == high else f"runs from {low} to {high}"
    return f"So no method is a winner. Balanced accuracy {scores}, where guessing gives {chance:.0%}."


def _pictures(scored: pd.DataFrame, result: BenchmarkResult) -> list[str]:
    is_picture = scored["dim"].isin(PICTURE_DIMS)
    contenders = scored[is_picture] if is_picture.any() else scored
    best, shown = contenders.iloc[0], plainest_of_the_best(contenders)
    guessing = f"where guessing gives {result.evidence.chance:.0%}"
    if not is_picture.any():
        lines = [f"Highest score: {_named(best)}, with {_with_interval(best)}, {guessing}."]
    elif best["p"] < LEVEL or best["balanced_accuracy"] >= _SHOWS_CLASSES:
        lines = [f"{_named(shown)} shows the classes, with {_with_interval(shown)}, {guessing}."]
        if best["balanced_accuracy"] > shown["balanced_accuracy"] + _ROUNDING:
            lines.append(f"The highest score of a picture is {best['balanced_accuracy']:.0%}, for {_named(best)}.")
    else:
        highest = f"The highest score is that of {_named(best)}: {_with_interval(best)}, {guessing}."
        lines = [f"No picture shows the difference clearly. {highest}"]

    if (scored["p"] < LEVEL).any():
        lines += [_who_separates(cells, dim) for dim, cells in by_dim(scored, result.about["dims"])]
        return lines + _against_pca(scored)
    if scored["method"].nunique() > 1:
        lines.append("Which method is best stays open: the accuracies are too uncertain to rank them.")
    return lines


def _who_separates(cells: pd.DataFrame, dim: Dim) -> str:
    above = cells[cells["p"] < LEVEL]
    names = [f"{title_of(row.method)} ({row.balanced_accuracy:.0%})" for row in above.itertuples()]
    return f"Clearly above chance in {place(dim)}: {listing(names) if names else 'none'}."


def _against_pca(scored: pd.DataFrame) -> list[str]:
    compared = scored.dropna(subset="p_vs_pca")
    if compared.empty:
        return []
    better = compared[(compared["p_vs_pca"] < LEVEL) & (compared["p"] < LEVEL)]
    if better.empty:
        return ["No method beats PCA in the same dimension by more than the uncertainty."]
    gains = [f"{_named(row)} (by {100 * row['gain_over_pca']:.0f} points)" for _, row in better.iterrows()]
    return [f"Clearly better than PCA in the same dimension: {listing(gains)}."]


def _baselines(summary: pd.DataFrame, result: BenchmarkResult) -> str:
    unreduced, counts = summary.set_index("method").loc[NO_REDUCTION], result.samples["class"].value_counts()
    return (
        f"Without reduction the same classifier has {_with_interval(unreduced)}. Always naming the largest class is "
        f"right for {counts.max() / counts.sum():.0%} of the samples ({counts.max():,} of {counts.sum():,})."
    )


def _named(row: pd.Series) -> str:
    return f"{title_of(row['method'])} in {place(row['dim'])}"


def _with_interval(row: pd.Series) -> str:
    interval = f"{row['ci_low']:.0%} to {row['ci_high']:.0%}"
    return f"{row['balanced_accuracy']:.0%} balanced accuracy (95% interval {interval})"


def _share(share: float) -> str:
    return f"{share:.0%}" if share >= 0.0995 else f"{share:.1%}"


def _p(p_value: float) -> str:
    if p_value < 0.001:
        return "p < 0.001"
    if p_value < LEVEL:
        return f"p = {min(p_value, 0.049):.3f}"  # rounding must not carry it across the level
    return f"p = {p_value:.3f}" if p_value < 0.1 else f"p = {p_value:.2f}"
