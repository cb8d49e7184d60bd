"""Whether batches were integrated. A finding names its representation in `columns`."""

from pymdr._support.wording import listed, spelling
from pymdr.findings import Finding, Kind
from pymdr.report.words.template import Words, counted, template


@template(Kind.INTEGRATED)
def _integrated(found: Finding) -> Words:
    best, (batch, labels) = found.columns[0], found.names
    types = " within the cell types, and no types were merged" * bool(labels)
    needless = f" They mix in {found.columns[1]} already." if found.columns[1:] not in ((), (best,)) else ""
    return Words(
        f"{best} passes: the batches of {batch!r} mix{types}.{needless}",
        "Mixing shows that a difference was removed, not that it was a technical one.",
        f"Use {best} for neighbours, clusters and pictures; test genes on the uncorrected values.",
    )


@template(Kind.NOT_INTEGRATED)
def _not_integrated(found: Finding) -> Words:
    subject = f"{found.columns[0]} does not pass" if len(found.columns) == 1 else "No representation passes"
    or_else = ", or the correction went too far" * bool(found.numbers["is_overcorrected"])
    return Words(
        f"{subject}: the batches of {found.names[0]!r} do not mix{or_else}.",
        advice=f"Try an{'other' * (len(found.columns) > 1)} integration, or analyse each batch by itself.",
    )


@template(Kind.NO_SHARED_TYPE)
def _no_shared_type(found: Finding) -> Words:
    batch, labels = found.names
    return Words(
        f"The integration cannot be judged: no type of {labels!r} occurs in two batches of {batch!r}.",
        advice="Name the types alike in all batches.",
    )


@template(Kind.MIXING)
def _mixing(found: Finding) -> Words:
    opening, n_types = f"{found.columns[0]} {found.size:.2f}", found.numbers["n_types"]
    where = ""
    if found.names and n_types:
        where = ", apart in every type" if len(found.names) == n_types else f", apart in {listed(found.names)}"
    return Words(
        f"{opening}{where}.",
        "Neighbours from other batches run from 0, for batches that lie apart, to 1, for shuffled ones.",
        topic="From 0 for apart to 1 for shuffled",
        subject=opening + where,
    )


@template(Kind.TYPES_MERGED)
def _types_merged(found: Finding) -> Words:
    key, (own, other) = found.columns[0], found.names
    return Words(
        f"{key} overcorrects: it merges {own} with {other}.",
        f"{found.size:.0%} of the neighbours of {own} are {other}, against {found.numbers['before']:.0%} before.",
        topic=f"{key} overcorrects, and merges",
        subject=f"{own} with {other}",
    )


@template(Kind.STRUCTURE_LOST)
def _structure_lost(found: Finding) -> Words:
    return Words(
        f"{found.columns[0]} overcorrects: within one batch and type, it has lost which cells are alike.",
        f"Seek no subtypes or trajectories in {found.columns[0]}.",
    )


@template(Kind.TYPES_APART)
def _types_apart(found: Finding) -> Words:
    but = f", but for {listed(found.names)}" if found.names else ""
    return Words(
        f"In {found.columns[0]} they stay apart{but}.",
        f"{found.size:.0%} of the neighbours of a type are of that type.",
    )


@template(Kind.TYPES_NOT_CHECKED)
def _types_not_checked(_: Finding) -> Words:
    return Words(
        f"Give {spelling().option('labels')}: batches that hold different types should not mix, and may have been "
        "forced to."
    )


@template(Kind.TYPES_OF_ONE_BATCH)
def _types_of_one_batch(found: Finding) -> Words:
    return Words(f"Only one batch has enough of {listed(found.names)}.")


@template(Kind.UNCORRECTED)
def _uncorrected(found: Finding) -> Words:
    n_cells, key = found.numbers["n_cells"], found.columns[0]
    measured = f" {found.size:,.0f} of the {counted(n_cells, 'cell')} were measured." * (found.size < n_cells)
    if found.numbers["n_compared"] == 1:
        return Words(f"Only beside the uncorrected representation can an overcorrection show.{measured}")
    return Words(f"{key} was taken as uncorrected.{measured}", f"Name another with {spelling().option('use_rep')}.")
