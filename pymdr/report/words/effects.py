"""What drives the samples, and what their axes and hidden factors mean."""

from math import isnan

from pymdr._support.wording import listed, listed_in_quotes, listed_sets, spelling
from pymdr.design.model import REPEATS
from pymdr.findings import Finding, Kind
from pymdr.report.words.template import Words, counted, percent, stated_p, template

_MOST_CLASSES_NAMED = 4
_FEW_GENES = "This test looks at all genes together, and can miss a change in a few."
_SHARE = "A share is the part of the variance of all genes that goes away once you know the column."
_CLEAREST = {
    "axis": " The effect is clearest along a single principal component.",
    "gene": " The effect is clearest in single genes, so selecting genes first may show it.",
    "neighbours": " The effect is clearest among near neighbours.",
}


def _term(found: Finding) -> str:
    name, levels = found.columns[0], found.names[1:]
    return f"{name!r} ({levels[0]} or {levels[1]})" if len(levels) == 2 and len("".join(levels)) < 40 else repr(name)


def _after(found: Finding, word: str = " after") -> str:
    others = [name for name in found.columns[1:] if name != REPEATS]
    return "" if not others else f"{word} {listed_in_quotes(others) if len(others) < 3 else 'the other terms'}"


def _share(found: Finding) -> str:
    return f"{percent(found.size)} of the variance{_after(found)}"


def _classes(found: Finding) -> str:
    levels = found.names[1:]
    is_short = len(levels) <= _MOST_CLASSES_NAMED and all(levels) and len("".join(levels)) < 80
    return f"the classes {listed(levels)}" if is_short else f"the {len(levels)} classes"


def _units(found: Finding) -> str:
    count, unit = found.numbers["n_units"], found.names[0]
    return counted(count, "sample" if not unit else "independent set" if unit == REPEATS else "unit") + (
        f" of {unit!r}" if unit not in ("", REPEATS) else ""
    )


@template(Kind.DRIVER)
def _driver(found: Finding) -> Words:
    return Words(f"{_term(found)} drives the samples: it explains {_share(found)} ({stated_p(found.p_value)}).", _SHARE)


@template(Kind.WEAK_DRIVER)
def _weak_driver(found: Finding) -> Words:
    return Words(
        f"No column drives the samples strongly: {_term(found)} explains {_share(found)} ({stated_p(found.p_value)}).",
        _SHARE,
    )


@template(Kind.EFFECT)
def _effect(found: Finding) -> Words:
    return Words(f"{_term(found)} has an effect: it explains {_share(found)} ({stated_p(found.p_value)}).", _SHARE)


@template(Kind.NO_EFFECT)
def _no_effect(found: Finding) -> Words:
    return Words(f"No effect of {_term(found)} shows beyond chance: {_share(found)} ({stated_p(found.p_value)}).")


@template(Kind.SEEN_EFFECT)
def _seen_effect(found: Finding) -> Words:
    return Words(f"{_term(found)} explains {_share(found)}, but has no test, since a batch correction has seen it.")


@template(Kind.UNTESTABLE)
def _untestable(found: Finding) -> Words:
    least_p = found.numbers["least_p"]
    if least_p == 1 and found.columns[1:] and not found.size:
        return Words(f"{_term(found)} cannot be tested: nothing of it is left{_after(found)}.")
    seen = ["the classes are apart"] * bool(found.numbers.get("apart"))
    seen += [] if isnan(found.size) else [f"it explains {_share(found)}"]
    is_chance = found.numbers.get("adjusted_share", 1) <= 0 and not found.numbers.get("apart")
    opening = (
        f"its {_share(found)} is no more than chance gives, and "
        if is_chance
        else f"{listed(seen)}, but "
        if seen
        else ""
    )
    return Words(
        f"{_term(found)} cannot be tested with {_units(found)}: {opening}no p below {least_p:.2g} is possible.",
        "So few units can be divided in too few ways to rule out chance. Tests of single genes, which borrow "
        "strength from each other, can still find differences.",
        "Confirm any difference with more independent units." if found.names[0] else "",
    )


@template(Kind.DEPENDS_ON_REPEATS)
def _depends_on_repeats(found: Finding) -> Words:
    return Words(
        f"Whether {_term(found)} has an effect depends on whether close samples are repeats of one source: "
        f"{stated_p(found.p_value)} if they are, and {stated_p(found.numbers['p_if_independent'])} if not.",
        advice=f'Set {spelling().option("groups")} to the column that names the source, or to "none".',
    )


@template(Kind.DIFFERENCE)
def _difference(found: Finding) -> Words:
    name, n_classes = found.columns[0], len(found.names) - 1
    end = f"{_after(found, ', allowing for')} ({stated_p(found.p_value)})."
    if not n_classes:
        return Words(f"Expression changes with {name!r}{end}")
    if found.numbers.get("apart"):
        return Words(f"{name!r} separates the samples: {_classes(found)} differ{end}")
    if n_classes > 2:
        return Words(f"Of {_classes(found)} of {name!r}, at least two differ{end}")
    return Words(f"T{_classes(found)[1:]} of {name!r} differ{end}")


@template(Kind.NO_DIFFERENCE)
def _no_difference(found: Finding) -> Words:
    sought = (
        f"difference between {_classes(found)}"
        if found.names[1:]
        else f"link between {found.columns[0]!r} and expression"
    )
    return Words(f"No {sought} was found beyond chance ({stated_p(found.p_value)}).")


@template(Kind.SHARE)
def _share_of_labels(found: Finding) -> Words:
    beyond = percent(max(found.numbers["adjusted_share"], 0))
    return Words(
        f"{found.columns[0]!r} explains {_share(found)}, or {beyond} beyond chance.{_CLEAREST.get(found.names[0], '')}"
    )


@template(Kind.NO_DRIVER)
def _no_driver(found: Finding) -> Words:
    strongest = (
        f"The strongest of {counted(found.numbers['n_columns'], 'column')} is {found.names[0]!r}, with "
        f"{percent(found.size)}."
    )
    return Words("No column of the sample table drives the samples beyond chance.", f"{strongest} {_FEW_GENES}")


@template(Kind.NO_TABLE)
def _no_table(_: Finding) -> Words:
    return Words(
        "There is no sample table to explain the samples by, so only the samples were checked.",
        advice="Add a sample table, to learn what drives the samples and whether their labels are right.",
    )


@template(Kind.FURTHER_DRIVERS)
def _further_drivers(found: Finding) -> Words:
    (first, share), *others = found.numbers.items()
    parts = [f"{first!r} explains a further {percent(share)}", *(f"{name!r} {percent(own)}" for name, own in others)]
    return Words(f"{listed(parts)}.", "These shares are beyond chance, and beyond the columns before them.")


@template(Kind.TECHNICAL_DRIVER)
def _technical_driver(found: Finding) -> Words:
    sentence = f"The libraries' {found.columns[0]!r} goes with a further {percent(found.size)} of the variance."
    detail = f"It may be technical, or follow unrecorded biology ({stated_p(found.p_value)})."
    if not found.is_urgent:
        return Words("", f"{sentence} {detail}")
    return Words(sentence, detail, "Look at the libraries' quality in the report.")


@template(Kind.TERM)
def _term_of_model(found: Finding) -> Words:
    p = "no test" if isnan(found.p_value) else stated_p(found.p_value)
    return Words(f"{found.columns[0]!r} explains {_share(found)} ({p}).")


@template(Kind.AXIS)
def _axis(found: Finding) -> Words:
    return Words(f"{found.columns[0]!r} shows along {listed([_axis_title(name) for name in found.names])}.")


def _axis_title(name: str) -> str:
    return name.replace("PC", "PC ")


@template(Kind.PROGRAM)
def _program(found: Finding) -> Words:
    axis, *markers = found.names
    correlations = listed([f"{own:+.2f}" for own in found.numbers.values()])
    detail = f"The correlation is {correlations}" + (f", led by {listed(markers)}." if markers else ".")
    return Words(f"{_axis_title(axis)} goes with {listed(list(found.numbers))}.", detail)


@template(Kind.GENE_SET)
def _gene_set(found: Finding) -> Words:
    axis, name = _axis_title(found.names[0]), found.names[1]
    return Words(
        f"Your set {name!r} changes along {axis}.",
        f"FDR {found.p_value:.2g}.",
        topic="Your sets",
        subject=f"{name!r} on {axis}",
    )


@template(Kind.HIDDEN_FACTORS)
def _hidden_factors(found: Finding) -> Words:
    meanings = [
        f"{name} {'overlaps' if own.startswith((chr(39), chr(34))) else 'goes with'} {own}"
        for name, own in zip(found.columns, found.names, strict=True)
        if own
    ]
    verb = "holds" if len(found.columns) == 1 else "hold"
    sentence = f"{counted(len(found.columns), 'hidden factor')} {verb} {percent(found.size)} of the variance"
    detail = "A hidden factor is a pattern in many genes that the model does not explain: a batch, or biology."
    shown = [meaning for meaning in meanings if found.is_urgent or " overlaps " in meaning]
    return Words(
        "; ".join([sentence, *shown]) + ".",
        "; ".join([detail[:-1], *(meaning for meaning in meanings if meaning not in shown)]) + ".",
        "Look for what the hidden factors follow, such as a date.",
    )


@template(Kind.NO_HIDDEN_FACTOR)
def _no_hidden_factor(_: Finding) -> Words:
    return Words("No hidden factor stands out.")


@template(Kind.GROUPS)
def _groups(found: Finding) -> Words:
    members, start = [], 0
    for size in map(int, found.numbers.values()):
        members.append(listed(found.samples[start : start + size]))
        start += size
    sizes = listed([f"{size:.0f}" for size in found.numbers.values()])
    named = f"as their names do: {listed(found.names)}" if found.names else f"of {sizes}"
    is_short = not found.names and len("".join(members)) <= 120
    return Words(
        f"The samples fall into {found.size:.0f} clear "
        f"groups{f': {listed_sets(members)}' if is_short else f', {named}'}.",
        "" if is_short else f"They are: {listed_sets(members)}.",
        "Find out what these groups are, and add it to the sample table.",
    )
