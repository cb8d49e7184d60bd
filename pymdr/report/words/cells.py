"""An experiment on cells."""

from math import isnan

from pymdr._support.wording import listed, spelling
from pymdr.findings import Finding, Kind, Status
from pymdr.report.words.template import Words, counted, percent, stated_p, template
from pymdr.scoring.uncertainty import LEVEL

_NO_REPLICATES = "Cells of one sample are no replicates of each other."


def _name_the_samples() -> str:
    return (
        f'Set {spelling().option("sample")} to the column that names the samples, or to "none" if the rows are samples.'
    )


@template(Kind.ONLY_CELLS)
def _only_cells(found: Finding) -> Words:
    sentence = (
        f"These {found.size:,.0f} rows were taken as cells and not pooled, so nothing can be claimed about samples."
    )
    return Words(sentence, _NO_REPLICATES, _name_the_samples())


@template(Kind.AMONG_CELLS)
def _among_cells(found: Finding) -> Words:
    return Words(
        "Of the variance among the cells, "
        f"{listed([f'{name!r} explains {percent(own)}' for name, own in found.numbers.items()])}."
    )


@template(Kind.CELLS_COUNTED)
def _cells_counted(_: Finding) -> Words:
    return Words(
        "Each cell counts as independent, so nothing can be claimed about samples.", _NO_REPLICATES, _name_the_samples()
    )


@template(Kind.POOLED)
def _pooled(found: Finding) -> Words:
    presumed = f"That column was chosen by its name. {_name_the_samples()}" * bool(found.numbers["is_presumed"])
    return Words(
        f"{found.size:,.0f} cells were pooled into {found.numbers['n_samples']} samples by {found.columns[0]!r}.",
        presumed,
    )


@template(Kind.FEW_CELLS)
def _few_cells(found: Finding) -> Words:
    sentence = f"{found.samples[0]} has few cells: {100 * found.size:.2g}% of the median sample's."
    return Words(
        sentence,
        "So its values are noisy.",
        "Look at the flagged samples before you go on.",
        "Few cells",
        found.samples[0],
    )


@template(Kind.STAIN)
def _stain(found: Finding) -> Words:
    sample, n_others = found.samples[0], found.numbers["n_markers"] - 1
    others = f", and {counted(n_others, 'other marker')} stand{'s' * (n_others == 1)} out too" if n_others else ""
    return Words(
        f"{sample} has {found.size:.2g} times the usual signal of {found.columns[0]}{others}.",
        "A stain may have failed, unless the sample's cells really differ that much.",
        "Look at the flagged samples before you go on.",
        "Odd stains",
        f"{sample} ({found.columns[0]})",
    )


@template(Kind.PROPORTIONS)
def _proportions(found: Finding) -> Words:
    if found.status == Status.NOT_CHECKED:
        return Words("Their proportions cannot be tested with so few samples.")
    if found.p_value >= LEVEL:
        return Words(
            f"Their proportions do not differ with {found.columns[0]!r} beyond chance ({stated_p(found.p_value)})."
        )
    which = f", most clearly of {listed(found.names)}" if found.names else ""
    return Words(
        f"Their proportions differ with {found.columns[0]!r} ({stated_p(found.p_value)}){which}.",
        "If one type rises, all others fall.",
    )


@template(Kind.EXPRESSION_IN_TYPES)
def _expression_in_types(found: Finding) -> Words:
    term, numbers = found.columns[0], found.numbers
    if found.status == Status.NOT_CHECKED:
        shares = (
            ""
            if isnan(numbers["low"])
            else f"; {term!r} explains {percent(numbers['low'])} to {percent(numbers['high'])} of their variance"
        )
        return Words(f"No type has enough samples for a test of its genes{shares}.")
    tested, detail = counted(numbers["n_tested"], "type"), "The p-values allow for the number of types."
    if n_untested := numbers["n_types"] - numbers["n_tested"]:
        detail += f" Too few samples have enough cells of {counted(n_untested, 'other type')}."
    if not found.names:
        return Words(f"The genes differ with {term!r} in none of {tested}.", detail)
    return Words(f"The genes differ with {term!r} in {len(found.names)} of {tested}: {listed(found.names)}.", detail)
