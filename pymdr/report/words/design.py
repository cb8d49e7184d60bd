"""How the columns were read, how they depend on each other, and which samples are independent."""

from pymdr._support.wording import listed, listed_in_quotes, listed_sets, spelling
from pymdr.design.formula import quoted
from pymdr.findings import Finding, Kind
from pymdr.report.words.template import Words, counted, template
from pymdr.scoring.labels import spelling_warnings

_RELATIONS = {
    "copy": "{} is another name for {}.",
    "coarser": "{} is a coarser name for {}.",
    "crossing": "{} is the combination of {}.",
    "confounded": "{} is confounded with {}.",
}
_WHY_LEFT_OUT = {
    "identifier": "a value for each sample",
    "derived": "computed from the values",
    "ignored": "ignored, as you asked",
}


def _ask_for_groups() -> str:
    return f'Set {spelling().option("groups")} to the column that names the source, or to "none".'


@template(Kind.CONFOUNDED)
def _confounded(found: Finding) -> Words:
    both = listed_in_quotes(found.columns)
    if found.size < 1 and not found.numbers:
        return Words(f"{both} are partly confounded.", topic="Partly confounded", subject=both)
    if found.size < 1:
        (column, other), lost, n_samples = found.columns, found.numbers["lost"], found.numbers["n_samples"]
        return Words(
            f"{both} are partly confounded: allowing for {other!r} costs {lost:.0%} of the information on {column!r}.",
            f"That is as if there were {n_samples * (1 - lost):.0f} samples, and not {n_samples:.0f}. Without "
            f"{other!r} in the model, its effect would pass for that of {column!r}.",
            f"If {both} are separate causes, keep both in your model.",
            "Partly confounded",
            f"{both} (at a cost of {lost:.0%})",
        )
    return Words(
        f"{both} are confounded, so no analysis can tell their effects apart.",
        "The one follows from the other. If one is a batch, it cannot be removed without the other.",
        f"Put a difference down to one of {both} only if you can rule out the other.",
        "Confounded",
        both,
    )


@template(Kind.BATCH_INSIDE)
def _batch_inside(found: Finding) -> Words:
    column, batch = found.columns
    if found.numbers["is_unit"]:
        return Words(
            f"Each class of {column!r} has its own batches of {batch!r}, which differ nearly as much as the classes.",
            "So a batch counts once in the test.",
            f"Confirm any effect of {column!r} in batches that hold more than one class.",
        )
    return Words(
        f"The batch {batch!r} lies inside {column!r}, which gets the credit: batches of one class differ far less.",
        "No batch holds two classes, so an effect that all batches of a class share cannot be ruled out.",
    )


@template(Kind.UNEVEN_DEPTH)
def _uneven_depth(found: Finding) -> Words:
    detail = "Scaling evens out the depth, but not the noise, so genes with few reads may seem to differ."
    return Words(f"The libraries' depth goes with {found.columns[0]!r}.", detail)


@template(Kind.PRESUMED_BATCHES)
def _presumed_batches(found: Finding) -> Words:
    options = f"{spelling().option('batch')}, {spelling().option('ignore')} and {spelling().option('labels')}"
    what = "a batch" if len(found.columns) == 1 else "batches"
    return Words(f"Taken for {what}: {listed_in_quotes(found.columns)}.", f"{options} set a column's role.")


@template(Kind.NO_REPLICATES)
def _no_replicates(found: Finding) -> Words:
    column, span = found.columns[0], f"{found.numbers['low']:.0f} to {found.numbers['high']:.0f}"
    return Words(
        f"{column!r} was tested as a measurement. "
        f"If {span} name classes, these have no replicates, and no test is possible.",
        advice=f"If it is a measurement, say so: {spelling().setting('design', f'~ as.numeric({quoted(column)})')}",
    )


@template(Kind.TECHNICAL_REPLICATES)
def _technical_replicates(found: Finding) -> Words:
    return Words(
        "The replicates scatter only as Poisson counts do, so they are technical: no p-value speaks of the biology.",
        f"Their scatter is {found.size:.2f} times that of counting alone. Separate animals or cultures differ by more.",
        "Find out whether the replicates come from separate animals or cultures.",
    )


@template(Kind.MISSPELLING)
def _misspelling(found: Finding) -> Words:
    typed, meant = found.names
    sentence = f"In {found.columns[0]!r}, {typed!r} is likely a misspelling of {meant!r}; it was kept apart."
    return Words(sentence, advice="Correct the spelling in the sample table.")


@template(Kind.LACKING_TERMS)
def _lacking_terms(found: Finding) -> Words:
    names = listed_in_quotes(found.columns)
    return Words(
        f"Your formula lacks {names}, which the samples follow.", advice=f"Consider adding {names} to the formula."
    )


@template(Kind.FROM_TITLES)
def _from_titles(found: Finding) -> Words:
    return Words(f"{found.columns[0]!r} was read without its replicate numbers, as {listed(found.names)}.")


@template(Kind.LEAKED_LABELS)
def _leaked_labels(found: Finding) -> Words:
    kept, batch = found.columns
    return Words(
        f"These values seem to be corrected for {batch!r} with {kept!r} in the design, so {kept!r} cannot be tested.",
        f"Beside {kept!r}, {batch!r} explains far less than chance would. Even pure noise would then seem to differ.",
        "Use these values for pictures only, and test the uncorrected ones.",
    )


@template(Kind.SAME_DIVISION)
def _same_division(found: Finding) -> Words:
    copy, original = found.columns
    detail = "It was taken as another name for it. If it is a batch, the two effects cannot be told apart."
    return Words(
        f"{copy!r} divides the samples just as {original!r} does.",
        detail,
        topic="Columns with the same classes",
        subject=f"{copy!r} and {original!r}",
    )


@template(Kind.RELATED_COLUMNS)
def _related_columns(found: Finding) -> Words:
    return Words(_RELATIONS[found.names[0]].format(repr(found.columns[0]), listed_in_quotes(found.columns[1:])))


@template(Kind.DESIGN_FINE)
def _design_fine(found: Finding) -> Words:
    if found.columns[1:]:
        main, finer = found.columns
        return Words(f"{main!r} is a coarser name for {finer!r}, so a formula holds only one of them.")
    return Words(f"No column is confounded with {found.columns[0]!r}.")


@template(Kind.PAIRED)
def _paired(found: Finding) -> Words:
    return Words(f"{found.columns[0]!r} is compared within each {found.columns[1]!r}.")


@template(Kind.UNIT)
def _unit(found: Finding) -> Words:
    detail = f"Samples that share it are not independent. {spelling().option('groups')} overrules this."
    return Words(f"The unit of the test is {found.columns[1]!r}, of which there are {found.size:.0f}.", detail)


@template(Kind.REPEATS)
def _repeats(found: Finding) -> Words:
    sets, start = [], 0
    for size in map(int, found.numbers.values()):
        sets.append(listed(found.samples[start : start + size]))
        start += size
    which = (
        listed_sets(sets)
        if len(found.samples) <= 4
        else f"{len(found.samples)} samples in {counted(found.size, 'set')}"
    )
    detail = f"They are much closer to each other than to any other sample: {listed_sets(sets)}."
    return Words(f"{which} look like repeats of one source, and count once.", detail, _ask_for_groups())


@template(Kind.DIVIDED_REPEATS)
def _divided_repeats(_: Finding) -> Words:
    detail = "A classifier may then recognise the source, and not the class. No p-value rests on the accuracies."
    return Words("The splits divide samples of one source, so the accuracies may be far too high.", detail)


@template(Kind.ADJUSTED)
def _adjusted(found: Finding) -> Words:
    detail = "For every score, their effects were fitted to the training samples alone, without the labels."
    return Words(f"Allowing for {listed_in_quotes(found.columns)}.", detail)


@template(Kind.SMALL_CLASSES)
def _small_classes(found: Finding) -> Words:
    return Words(f"Not scored, with under three independent samples: {listed_in_quotes(found.names)}.")


@template(Kind.SPELLINGS)
def _spellings(found: Finding) -> Words:
    sentence = spelling_warnings(found.columns[0], (found.names,), ())[0]
    return Words(
        sentence, topic=f"Spellings taken as one in {found.columns[0]!r}", subject=listed_in_quotes(found.names)
    )


@template(Kind.CASE_TWINS)
def _case_twins(found: Finding) -> Words:
    return Words(*spelling_warnings(found.columns[0], (), (found.names,)))


@template(Kind.LEFT_OUT)
def _left_out(found: Finding) -> Words:
    pairs = list(zip(found.columns, found.names, strict=True))
    names = [f"{name!r} ({why})" if why == "ambiguous dates" else repr(name) for name, why in pairs]
    reasons = "; ".join(f"{name!r}, {_WHY_LEFT_OUT.get(why, why)}" for name, why in pairs)
    return Words(f"Not tested: {listed(names)}.", f"Why: {reasons}.", "Write dates as year-month-day.")


@template(Kind.MODEL)
def _model(found: Finding) -> Words:
    kinds = "; ".join(f"{name!r} as {kind}" for name, kind in zip(found.columns, found.names, strict=True))
    return Words(
        f"The columns were read so: {kinds}.",
        f"In {spelling().option('design')}, factor(x) makes classes of x, and as.numeric(x) a measurement.",
    )
