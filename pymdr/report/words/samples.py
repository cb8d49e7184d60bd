"""Samples that need a second look, the all-clears, and what to do next."""

from pymdr._support.wording import listed, listed_in_quotes, spelling
from pymdr.findings import Finding, Kind
from pymdr.report.words.template import Words, counted, template

_AS_GOOD_AS_EQUAL = 1e-4
_MOST_IN_LINE = 4  # samples to leave out
_SMALL_STUDY = 14
_CHECK_RECORDS = "Check your records or a marker gene."
_INFLATES = "Relabelling or dropping a sample only because it does not fit inflates any later test."
_LOOK = "Look at the flagged samples before you go on."


def _or_else(found: Finding) -> str:
    return "".join(f", unless the difference is that of {rival!r}" for rival in found.names[2:] if rival)


@template(Kind.SHALLOW)
def _shallow(found: Finding) -> Words:
    sentence = f"{found.samples[0]} has {100 * found.size:.2g}% of the reads of the median library."
    return Words(sentence, "So its values are noisy.", _LOOK, "Too few reads", found.samples[0])


@template(Kind.POOR_QUALITY)
def _poor_quality(found: Finding) -> Words:
    sample, measure = found.samples[0], found.columns[0]
    sentence = f"{sample} has {found.size:.2g} times the usual {measure!r}."
    return Words(sentence, "That points to a poor library.", _LOOK, "Poor quality", f"{sample} ({measure})")


@template(Kind.DOMINANT_GENES)
def _dominant_genes(found: Finding) -> Words:
    sentence = f"{found.numbers['n_genes']} genes take {found.size:.0%} of the reads in the median library."
    return Words(sentence, "That leaves few reads for the others.")


@template(Kind.OUTLIER)
def _outlier(found: Finding) -> Words:
    sentence = (
        f"{found.samples[0]} is an outlier, {found.size:.1f} times as far from the samples most like it as is usual."
    )
    return Words(sentence, "Look for a technical cause first.", _LOOK, "Outliers", found.samples[0])


@template(Kind.DUPLICATE)
def _duplicate(found: Finding) -> Words:
    sample, partner = found.samples
    sentence = f"{sample} has the same values as {partner}."
    if found.size >= _AS_GOOD_AS_EQUAL:
        sentence = f"{sample} is {1 / found.size:.1f} times closer to {partner} than to any other sample."
    advice = "Keep one of each set of duplicates, or merge technical replicates."
    return Words(sentence, "They count as one in the tests.", advice, "Duplicates", f"{sample} of {partner}")


@template(Kind.MIXED)
def _mixed(found: Finding) -> Words:
    sample, other = found.samples[0], found.names[1]
    return Words(
        f"{sample} looks like a mixture: about {found.size:.0%} of it is of the {found.columns[0]!r} {other}.",
        "It has that class's marker genes beside its own, and its classmates do not.",
        "Check how that library was made.",
        "Mixtures",
        sample,
    )


@template(Kind.EXCHANGED)
def _exchanged(found: Finding) -> Words:
    pair, columns = listed(found.samples), listed_in_quotes(found.columns)
    detail = (
        f"{found.samples[0]} is recorded as {found.names[0]} and has the genes of {found.names[1]}, and the "
        "other way round."
    )
    if found.numbers["n_samples"] <= _SMALL_STUDY:
        detail += " Among so few samples, an unrecorded factor that nearly follows the column would look the same."
    advice = _CHECK_RECORDS
    if found.numbers["is_mended"]:
        advice += " The report has the mended sample table, which was not applied."
    return Words(
        f"{pair} look exchanged in {columns}{_or_else(found)}.",
        f"{detail} {_INFLATES}",
        advice,
        "Also look exchanged",
        f"{pair} in {columns}",
    )


@template(Kind.EXCHANGED_AMONG)
def _exchanged_among(found: Finding) -> Words:
    if len(found.samples) < 3:
        sentence = f"{listed(found.samples)} may be exchanged in {found.columns[0]!r}, or just one may be mislabelled."
        return Words(sentence, "So no mended table is offered for them.", _CHECK_RECORDS)
    return Words(
        f"Some of {listed(found.samples)} look exchanged in {found.columns[0]!r}; "
        "the genes cannot tell which with which.",
        "So no mended table is offered for them.",
        _CHECK_RECORDS,
    )


@template(Kind.WRONG_SEX)
def _wrong_sex(found: Finding) -> Words:
    sample, (own, shown) = found.samples[0], found.names[:2]
    sentence = f"{sample} has the wrong sex: its genes say {shown}" + (
        f", and {found.columns[0]!r} says {own}." if own else "."
    )
    detail = "That is by XIST and the genes of the Y chromosome. The sample may have been exchanged with another."
    return Words(sentence, detail, "Check your records: more than the sex may be wrong.", "Wrong sex", sample)


@template(Kind.MISLABELLED)
def _mislabelled(found: Finding) -> Words:
    sample, (own, fits) = found.samples[0], found.names[:2]
    sentence = (
        f"{sample} may be mislabelled: its {found.columns[0]!r} is {own}, but its genes are those of "
        f"{fits}{_or_else(found)}."
    )
    return Words(sentence, _INFLATES, _CHECK_RECORDS, f"May be mislabelled in {found.columns[0]!r}", sample)


@template(Kind.ATYPICAL)
def _atypical(found: Finding) -> Words:
    sample, (own, fits) = found.samples[0], found.names[:2]
    return Words(
        f"{sample} has the {found.columns[0]!r} {own}, but lies with {fits}.",
        f"These classes overlap, so it may well be a true exception. {_INFLATES}",
        _CHECK_RECORDS,
        f"Lying with another class of {found.columns[0]!r}",
        sample,
    )


@template(Kind.SAMPLES_FINE)
def _samples_fine(found: Finding) -> Words:
    nouns = {"shallow": "shallow library", "mixed": "mixture"}
    sought = [nouns.get(name, name) for name in found.names]
    return Words(f"No {', '.join(sought[:-1])} or {sought[-1]}.")


@template(Kind.LABELS_FINE)
def _labels_fine(found: Finding) -> Words:
    detail = f"The classes of {listed_in_quotes(found.names)} differ too little to show one." if found.names else ""
    return Words(f"No swap shows in {listed_in_quotes(found.columns)}.", detail)


@template(Kind.LABELS_NOT_CHECKED)
def _labels_not_checked(found: Finding) -> Words:
    return Words("No classes differ enough to show a swap.", f"Searched were {listed_in_quotes(found.names)}.")


@template(Kind.SEX_SHOWN)
def _sex_shown(found: Finding) -> Words:
    counts = listed([f"{count:.0f} {sex}" for sex, count in found.numbers.items() if count])
    if found.columns:
        return Words(f"{found.columns[0]!r} is the sex that the genes show: {counts}.")
    return Words(f"No sex is recorded; the genes show {counts}.")


@template(Kind.SEX_AGREES)
def _sex_agrees(_: Finding) -> Words:
    return Words("The recorded sex agrees with the genes.", "That is by XIST and the genes of the Y chromosome.")


@template(Kind.GO_ON)
def _go_on(_: Finding) -> Words:
    return Words("You can go on.")


@template(Kind.EXCLUSION)
def _exclusion(found: Finding) -> Words:
    if found.columns:  # the rows are cells
        return Words("Nothing was removed.")
    if len(found.samples) > _MOST_IN_LINE:
        return Words(
            "Nothing was removed; the report has the line that leaves out these "
            f"{counted(len(found.samples), 'sample')}."
        )
    return Words(f"Nothing was removed. To leave out what pymdr would drop: {spelling().leaving_out(found.samples)}")


@template(Kind.FORMULA)
def _formula(found: Finding) -> Words:
    formula, *reference = found.names
    if not reference:
        return Words(f"Test the genes with the design {formula}")
    level, choice = reference
    why = {"given": "", "first level": " (the first level)", "control": " (by its name)", "lowest": " (the lowest)"}
    how = why.get(choice, f" (first in the alphabet; see {spelling().option('reference')})")
    return Words(f"Test the genes against the reference {level}{how} with the design {formula}")
