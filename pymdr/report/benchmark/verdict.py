"""A benchmark's answer in plain words: whether the labels show in the genes, and then in which pictures."""

from pymdr._support.listing import listed
from pymdr._support.spelling import spelling
from pymdr.benchmark.result import BenchmarkResult, LabelledResult, RegressionResult
from pymdr.benchmark.tables import NO_REDUCTION, TRAINING_MEAN
from pymdr.report.benchmark.caveats import about_samples, caveats, listing, with_changes
from pymdr.report.benchmark.ranking_sentences import Ranking, stated_p
from pymdr.scoring.difference import Difference
from pymdr.scoring.uncertainty import LEVEL

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_MOST_CLASSES_NAMED = 4
_SEEN_IN = {
    "variance": "",
    "axis": " The difference is clearest along a single principal component.",
    "gene": " The difference is clearest in single genes; selecting genes first ({select}) may show it.",
    "neighbours": " The difference is clearest among near neighbours, which tend to share their class.",
}
_TREND_SEEN_IN = {
    "variance": "",
    "axis": " The link is clearest along a single principal component.",
    "gene": " The link is clearest in single genes.",
    "neighbours": " The link is clearest among near neighbours, which tend to have similar values.",
}


def class_verdict(result: BenchmarkResult) -> list[str]:
    ranking, difference = Ranking(result, "the classes"), result.difference
    has_finding = result.p_value < LEVEL or _is_apart_but_too_few(difference)
    details = []
    if difference:
        clearest = _SEEN_IN[difference.seen_in].format(select=spelling().setting("select", True))
        details.append(_explained("The classes account", difference, clearest if result.p_value < LEVEL else ""))
    details.append(_baselines(ranking, result))
    if has_finding and ranking.names_a_picture and len(result.predictions):
        details += _missed(result)
    return _verdict(result, _headline(result, result.p_value), ranking, has_finding, details)


def regression_verdict(result: RegressionResult) -> list[str]:
    column, p, difference = repr(result.about["labels"]), stated_p(result.p_value), result.difference
    ranking, is_linked = Ranking(result, column), result.p_value < LEVEL
    if is_linked:
        headline = f"Expression changes with {column} ({p})."
    elif difference and difference.least_p >= LEVEL:
        headline = f"No link between {column} and expression can be shown with this design ({p})."
    else:
        headline = f"No link between {column} and expression was found beyond chance ({p})."
    details = [f"{column} is continuous, so pictures are scored by R², the share of its variance that they predict."]
    if difference:
        clearest = _TREND_SEEN_IN[difference.seen_in] if is_linked else ""
        details.append(_explained(f"A straight line in {column} accounts", difference, clearest))
    rows = ranking.summary.set_index("method")
    unreduced, guessed = rows.loc[NO_REDUCTION], rows.loc[TRAINING_MEAN]
    details.append(
        f"Without reduction the same regression has {ranking.with_interval(unreduced)}. It is off by "
        f"{unreduced['mean_absolute_error']:.3g} on average, and guessing the mean by "
        f"{guessed['mean_absolute_error']:.3g}."
    )
    return _verdict(result, headline, ranking, is_linked, details)


def _verdict(
    result: LabelledResult, headline: str, ranking: Ranking, has_finding: bool, details: list[str]
) -> list[str]:
    if ranking.scored.empty:
        pictures = ["No method gave an embedding that could be scored."]
    elif has_finding:
        pictures = ranking.which_picture() + ranking.comparisons()
    else:
        pictures = [ranking.no_winner()]
    opening = [with_changes(headline, result.changes), *caveats(result)]
    return [*opening, *pictures, *details, *ranking.shuffles(), *about_samples(result), *ranking.failures()]


def _missed(result: BenchmarkResult) -> list[str]:
    missed = result.missed()
    if missed.empty:
        return []
    names = [f"{name} ({own})" for name, own in zip(missed["name"], missed["class"], strict=True)]
    return [f"Nearly always taken for another class in the recommended picture: {listed(names)}."]


def _headline(result: BenchmarkResult, p_value: float) -> str:
    column, difference, p = result.about["labels"], result.difference, stated_p(p_value)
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


def _explained(subject: str, difference: Difference, clearest: str) -> str:
    line = f"{subject} for {_share(difference.share)} of all variance"
    if difference.adjusted_share < 0.001:
        line += ", no more than chance gives."
    else:
        line += f", or {_share(difference.adjusted_share)} once the part that chance gives on average is taken off."
    if difference.least_p >= LEVEL:
        return f"{line} With this design no p-value can be below {difference.least_p:.2g}; that takes more samples."
    return line + clearest if difference.p_value < LEVEL else line


def _baselines(ranking: Ranking, result: BenchmarkResult) -> str:
    unreduced, counts = ranking.summary.set_index("method").loc[NO_REDUCTION], result.samples["class"].value_counts()
    return (
        f"Without reduction the same classifier has {ranking.with_interval(unreduced)}. Always naming the largest "
        f"class is right for {counts.max() / counts.sum():.0%} of the samples ({counts.max():,} of {counts.sum():,})."
    )


def _share(share: float) -> str:
    return f"{share:.0%}" if share >= 0.0995 else f"{share:.1%}"
