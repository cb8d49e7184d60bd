"""Where a picture misleads.

A finding names its picture in `columns`, and in `names` what its points are or its clusters.
"""

from pymdr._support.wording import listed, listed_in_quotes, spelling
from pymdr.findings import Finding, Kind
from pymdr.report.words.template import Words, percent, template

_MOST_NAMED = 5
TOPICS = {
    Kind.LOOK_MIXED: "Look mixed, but are separate",
    Kind.LOOK_NEAR: "Look near, but are far",
    Kind.LOOK_APART: "Look apart, but touch",
    Kind.TORN: "Torn",
    Kind.GAP: "Torn between",
    Kind.WRONG_SIZE: "Size misleads",
    Kind.WRONG_DENSITY: "Density misleads",
    Kind.DIVIDED: "Rightly drawn in pieces",
}
_RATIOS = {
    Kind.LOOK_NEAR: "They are drawn at {} times the typical distance between clusters",
    Kind.WRONG_SIZE: "It has {} times the typical cluster's width",
    Kind.WRONG_DENSITY: "It has {} times the typical distance between neighbours",
}
_BASES = {
    "given": "",
    "recorded": ", as recorded for the picture",
    "presumed": ". That is presumed, since the picture has no record of its own",
    "none": "",
}


def _name(name: str, kind: str = "cluster") -> str:
    """A bare number would pass for a count."""
    return f"{kind} {name}" if name.isdecimal() else name


def _in(found: Finding) -> str:
    """The picture, where there are several."""
    return f" in {found.columns[0]}" if found.numbers.get("n_pictures", 1) > 1 else ""


@template(Kind.PREFERRED)
def _preferred(found: Finding) -> Words:
    best = found.columns
    if len(best) == 1:
        reason = "places the single {}s best" if found.size else "keeps the {}s' neighbourhoods best"
        sentence = f"Prefer {best[0]}: it {reason.format(found.names[0])}."
    elif len(best) == len(found.numbers):
        sentence = f"{listed(best)} are about equally truthful."
    else:
        sentence = f"Prefer {' or '.join(best)}, which are about equally truthful."
    scores = ", ".join(f"{key} {score:.2f}" for key, score in found.numbers.items())
    return Words(sentence, f"Neighbourhoods of all sizes kept, from 0 for chance to 1: {scores}.", f"Use {best[0]}.")


@template(Kind.BETTER_LAYOUT)
def _better_layout(found: Finding) -> Words:
    return Words(f"For large distances, such as those between clusters, {found.columns[0]} is better.")


@template(Kind.UNRELIABLE_PICTURE)
def _unreliable(found: Finding) -> Words:
    sentence = (
        f"Do not rely on {found.columns[0]}: {found.names[0]}s drawn together are little more alike than any two."
    )
    return Words(sentence, advice=f"Draw another picture than {found.columns[0]}.")


@template(Kind.ROUGH_PICTURE)
def _rough(found: Finding) -> Words:
    return Words(
        f"{found.columns[0]} is only a rough guide to which {found.names[0]}s are alike.",
        advice="Confirm in the data what the picture suggests.",
    )


@template(Kind.FAITHFUL_PICTURE)
def _faithful(found: Finding) -> Words:
    key, unit = found.columns[0], found.names[0]
    caveat = ", but misleads about some clusters" * bool(found.numbers["misleads"])
    return Words(
        f"{key} draws {'most' if found.numbers['n_misplaced'] else 'the'} {unit}s among their like{caveat}.",
        advice=f"You can use {key}.",
    )


@template(Kind.MISPLACED)
def _misplaced(found: Finding) -> Words:
    (unit, *clusters), count, n_all = found.names, found.size, found.numbers["n_samples"]
    if not count:
        return Words(f"No {unit} is misplaced{_in(found)}.")
    sentence = (
        f"{count:,.0f} of {n_all:,.0f} ({percent(count / n_all)}) {'is' if count == 1 else 'are'} misplaced{_in(found)}"
    )
    named = listed([_name(name, unit) for name in found.samples]) if found.samples else ""
    if count <= _MOST_NAMED:
        sentence += f": {named}"
    elif found.samples:
        sentence += f"; {len(found.samples):,.0f} in a wrong cluster: {named}"
    detail = f"A misplaced {unit} is drawn away from the {unit}s that it is most like"
    detail += f": {listed(clusters)}." if clusters else "."
    if "n_in_wrong_cluster" in found.numbers:
        detail += f" In a wrong cluster: {found.numbers['n_in_wrong_cluster']:,.0f}."
    return Words(f"{sentence}.", detail, f"Read nothing into the places of the misplaced {unit}s.")


@template(Kind.NEIGHBOURS_KEPT)
def _neighbours_kept(found: Finding) -> Words:
    k, unit = found.numbers["k"], found.names[0]
    kept = f"Of a {unit}'s {k} nearest neighbours in the data, {found.columns[0]} keeps {found.size * k:.1f} on average"
    return Words("", kept + (f", so do not read much into a {unit}'s exact place." if found.size < 0.5 else "."))


@template(*TOPICS)
def _cluster(found: Finding) -> Words:
    kind, subject = (
        found.kind,
        listed([_name(name, "cell" if found.kind == Kind.GAP else "cluster") for name in found.names]),
    )
    if kind == Kind.DIVIDED and found.names[1:]:
        subject = f"{_name(found.names[0])} (by {found.names[1]!r})"
    numbers = found.numbers["in_picture"], found.numbers["in_data"]
    if kind in (Kind.WRONG_SIZE, Kind.WRONG_DENSITY):
        less, more = ("small", "large") if kind == Kind.WRONG_SIZE else ("dense", "loose")
        subject += f" is drawn too {more if numbers[0] > numbers[1] else less}"
    if kind in _RATIOS:
        drawn, true = (f"{ratio:.1f}" if ratio >= 0.095 else f"{ratio:.1g}" for ratio in numbers)
        detail = f"{_RATIOS[kind].format(drawn)}, against {true} times in the data."
    else:
        drawn, true = (f"{share:.0%}" if share >= 0.01 else "next to none" for share in numbers)
        detail = f"At the border, the sides share {drawn} of their neighbours in the picture, and {true} in the data."
    subject += _in(found)
    return Words(
        f"{TOPICS[kind]}: {subject}.",
        detail,
        "Read no gap as a break in the data."
        if kind == Kind.GAP
        else "Do not argue from the picture about the clusters named.",
        TOPICS[kind],
        subject,
    )


@template(Kind.NO_GAP)
def _no_gap(found: Finding) -> Words:
    return Words(f"No gap in {listed(found.columns)} parts what the data connect.")


@template(Kind.CLUSTERS_FINE)
def _clusters_fine(found: Finding) -> Words:
    return Words(f"No cluster's place, size or density was found to mislead{_in(found)}.")


@template(Kind.CLUSTERS_NOT_CHECKED)
def _clusters_not_checked(found: Finding) -> Words:
    if not found.names:
        return Words(f"Give {spelling().option('labels')} to learn which clusters mislead.")
    return Words(f"Not judged, with fewer than {found.size} members: {listed_in_quotes(found.names)}.")


@template(Kind.REFERENCE)
def _reference(found: Finding) -> Words:
    title, basis, metric, lacking = found.names
    subject = f"{listed(found.columns)}: compared" if found.columns else "Compared"
    distance = "" if metric == "euclidean" else f", with the {metric} distance"
    other = f" The picture was made with the metric {lacking!r}; the audit uses the Euclidean." if lacking else ""
    detail = f"If the picture was made from something else, name that with {spelling().option('use_rep')}."
    return Words(f"{subject} with {title}{distance}{_BASES[basis]}.{other}", detail)


@template(Kind.AXES_TAKEN)
def _axes_taken(found: Finding) -> Words:
    return Words(f"The picture of {found.columns[0]} is its axes {listed(found.names)}.")
