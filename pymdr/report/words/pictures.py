"""Which picture to use, and how sure that is."""

from math import isnan

from pymdr._support.wording import listed, listing, spelling
from pymdr.findings import Finding, Kind
from pymdr.report.benchmark.titles import cell_title, place, score_title, title_of
from pymdr.report.words.template import Words, counted, stated_p, template


def _score(found: Finding, score: float) -> str:
    return score_title(score, bool(found.numbers["is_accuracy"]))


def _with_interval(found: Finding) -> str:
    score, low, high = (_score(found, own) for own in (found.size, found.numbers["low"], found.numbers["high"]))
    return (
        f"{f'{score} balanced accuracy' if found.numbers['is_accuracy'] else f'R² = {score}'} (95% interval "
        f"{low} to {high})"
    )


def _guessing(found: Finding) -> str:
    return f"where guessing gives {_score(found, found.numbers['chance'])}"


def _cell(found: Finding) -> str:
    return cell_title(found.names[1], found.names[0])


@template(Kind.BEST_PICTURE)
def _best_picture(found: Finding) -> Words:
    rivals = [title_of(method) for method in found.names[2:]]
    sure = f"The choice is not sure, since {listed(rivals)} may be as good." if rivals else ""
    genes = f", and find the genes with {spelling().function('tl.select_genes')}" * bool(found.numbers["is_accuracy"])
    return Words(
        f"Use {_cell(found)}: {_with_interval(found)}, {_guessing(found)}.", sure, f"Draw {_cell(found)}{genes}."
    )


@template(Kind.NO_CLEAR_PICTURE)
def _no_clear_picture(found: Finding) -> Words:
    opening = f"No picture shows {found.columns[0]!r} clearly." if found.is_urgent else "No picture was scored."
    advice = "Do not judge the effect by a picture; test the genes."
    return Words(
        f"{opening} The highest score is that of {_cell(found)}: {_with_interval(found)}, {_guessing(found)}.",
        advice=advice,
    )


@template(Kind.NO_WINNER)
def _no_winner(found: Finding) -> Words:
    low, high = _score(found, found.numbers["low"]), _score(found, found.numbers["high"])
    scores = f"is {low}" if low == high else f"runs from {low} to {high}"
    return Words(
        f"No method is a winner. {'Balanced accuracy' if found.numbers['is_accuracy'] else 'R²'} {scores}, "
        f"{_guessing(found)}.",
        advice=(
            f"Read no effect of {found.columns[0]!r} into any picture. {spelling().function('tl.explore')} says what "
            "drives the samples."
        ),
    )


@template(Kind.NOTHING_SCORED)
def _nothing_scored(_: Finding) -> Words:
    return Words("No method gave an embedding that could be scored.")


@template(Kind.PAPER_PROTOCOL)
def _paper_protocol(_: Finding) -> Words:
    return Words(
        'These scores are too high: the protocol "paper" chooses parameters with the test samples\' labels.',
        "That lifts even pure noise above chance. Its splits also divide any repeats.",
        'Use "nested" for a fair comparison.',
    )


@template(Kind.SETTINGS)
def _settings(found: Finding) -> Words:
    settings = listing([f"{name} = {value:.3g}" for name, value in found.numbers.items()])
    return Words(f"{_cell(found) if found.names[0] else found.names[1]} did best with {settings}.")


@template(Kind.MISSED)
def _missed(found: Finding) -> Words:
    names = [f"{name} ({own})" for name, own in zip(found.samples, found.names, strict=True)]
    return Words("", f"Nearly always taken for another class in that picture: {listed(names)}.")


@template(Kind.HIGHER_SCORE)
def _higher_score(found: Finding) -> Words:
    return Words(f"{_cell(found)} scores a little higher ({_score(found, found.size)}), but is less plain to read.")


@template(Kind.NOT_TO_SCALE)
def _not_to_scale(found: Finding) -> Words:
    return Words(
        f"{title_of(found.names[1])} shows who lies near whom; the sizes of its clusters and gaps are not to scale."
    )


@template(Kind.BASELINE)
def _baseline(found: Finding) -> Words:
    return Words(f"Without reduction the same learner has {_with_interval(found)}.")


@template(Kind.ABOVE_CHANCE)
def _above_chance(found: Finding) -> Words:
    names = [f"{title_of(method)} ({_score(found, found.numbers[method])})" for method in found.names[1:]]
    return Words(f"Clearly above chance in {place(found.names[0])}: {listing(names)}.")


@template(Kind.AGAINST_PCA)
def _against_pca(found: Finding) -> Words:
    if not found.names:
        return Words("No method beats PCA in the same dimension by more than the uncertainty.")
    gains = [f"{title_of(method)} (by {100 * gain:.0f} points)" for method, gain in found.numbers.items()]
    return Words(f"Clearly better than PCA in {place(found.names[0])}: {listing(gains)}.")


@template(Kind.SHUFFLES)
def _shuffles(found: Finding) -> Words:
    caveat = "" if found.numbers["decides"] else "; 20 or more are needed for a verdict"
    return Words(
        f"Against {found.size:.0f} shuffles of the labels, each tuned afresh, the best score has "
        f"{stated_p(found.p_value)}{caveat}."
    )


@template(Kind.METHOD_FAILED)
def _method_failed(found: Finding) -> Words:
    return Words(f"{title_of(found.names[1])} failed altogether.", found.names[2])


@template(Kind.NO_STRUCTURE)
def _no_structure(found: Finding) -> Words:
    return Words(
        "No structure was found: the genes vary together no more than in independent noise.",
        f"In {place(found.names[0])} the scores reach {found.size:.2f} of 1; any method keeps that much of noise.",
        "Read nothing into any picture of these samples.",
    )


@template(Kind.MOST_FAITHFUL)
def _most_faithful(found: Finding) -> Words:
    leaders = [title_of(method) for method in found.names[1:]]
    how = " best" * (found.numbers["n_methods"] > 1) + ", and equally well" * (len(leaders) > 1)
    return Words(
        f"In {place(found.names[0])}, {listing(leaders)} keep{'s' * (len(leaders) == 1)} the samples' "
        f"neighbourhoods{how}: {found.size:.2f} of 1.",
        "A random picture scores 0. More dimensions nearly always keep more.",
        f"Draw {cell_title(found.names[1], found.names[0])}.",
    )


@template(Kind.LEADERS)
def _leaders(found: Finding) -> Words:
    def scored(method: str) -> str:
        axes = found.numbers.get(f"{method} axes")
        return f"{title_of(method)} ({found.numbers[method]:.2f}{f' in {axes:.0f}-D' if axes else ''})"

    return Words(f"Best in {place(found.names[0])}: {listing(list(map(scored, found.names[1:])))}.")


@template(Kind.MISPLACED_SAMPLES)
def _misplaced_samples(found: Finding) -> Words:
    if not found.samples:
        return Words(f"{_cell(found)} misplaces no sample.")
    advice = f"Draw {_cell(found)}, but read nothing into where it puts the misplaced samples."
    return Words(
        f"{_cell(found)} misplaces {counted(len(found.samples), 'sample')}: {listed(found.samples)}.", advice=advice
    )


@template(Kind.ACROSS_DATA)
def _across_data(found: Finding) -> Words:
    who = listing([title_of(method) for method in found.names]) if found.names else "no method"
    sentence = (
        f"Across {found.size:.0f} data sets, {who} classif{'y' if len(found.names) > 1 else 'ies'} significantly "
        "better than PCA."
    )
    return Words(sentence + " With so few, none could, so that says little." * found.is_urgent)


@template(Kind.MEAN_SCORES)
def _mean_scores(found: Finding) -> Words:
    dim, part, protocol, *methods = found.names
    leaders = listing([f"{title_of(method)} {found.numbers[method]:.0%}" for method in methods])
    chance = found.numbers["chance"]
    sentence = f"Balanced accuracy {part} ({protocol}, {place(dim)}): {leaders}" + (
        "." if isnan(chance) else f", where guessing gives {chance:.0%}."
    )
    if found.is_urgent:
        sentence += (
            f" No difference between the classes was found{f' in {listing(found.columns)}' if found.columns else ''}, "
            "so the order there means nothing."
        )
    return Words(sentence)
