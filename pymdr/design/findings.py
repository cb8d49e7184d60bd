"""What every report must say of the design, and of the test of its labels."""

from collections.abc import Sequence
from dataclasses import replace
from math import isnan, sqrt

import numpy as np

from pymdr.design.effects import Effect
from pymdr.design.model import REPEATS, SampleModel
from pymdr.design.relations import Link, Relation, could_confound, information_lost, is_numbered, lies_inside
from pymdr.design.roles import Role
from pymdr.design.search import LabelTest
from pymdr.design.variables import Unusable, Variable
from pymdr.findings import Finding, Kind, Status
from pymdr.scoring.labels import Labels, likely_misspellings
from pymdr.scoring.uncertainty import LEVEL

_COSTLY = 0.2  # of the information on a column
_PARTLY = 0.999  # a strength of 1 says that one column fixes the other


def effect_finding(
    effect: Effect,
    levels: Sequence[str],
    kinds: tuple[Kind, Kind],
    p_if_independent: float | None = None,
) -> Finding:
    """The answer for the labels: the first of `kinds` if they have an effect, and the second if none shows.

    `p_if_independent` is the p-value in case the repeats that were guessed are none.
    """
    numbers: dict[str, float] = {"apart": effect.apart}
    numbers |= {"least_p": effect.least_p, "n_units": effect.n_units, "adjusted_share": effect.adjusted_share}
    kind, status = kinds[0 if effect.is_significant else 1], Status.FINE
    if p_if_independent is not None and (p_if_independent < LEVEL) != effect.is_significant:
        kind, status, numbers["p_if_independent"] = Kind.DEPENDS_ON_REPEATS, Status.LOOK, p_if_independent
    elif not effect.can_be_tested:
        kind, status = Kind.UNTESTABLE, Status.LOOK
    elif isnan(effect.p_value):
        kind, status = Kind.SEEN_EFFECT, Status.NOT_CHECKED
    return Finding(
        kind, status, (effect.column, *effect.after), (), (effect.unit, *levels), effect.share, effect.p_value, numbers
    )


def difference_finding(test: LabelTest, levels: Sequence[str]) -> Finding:
    return effect_finding(test.effect, levels, (Kind.DIFFERENCE, Kind.NO_DIFFERENCE), test.p_if_independent)


def confounded_pairs(model: SampleModel, main: str, terms: Sequence[str]) -> list[Relation]:
    """All columns that nearly fix each other; and those that go with `main` enough to cost it much of its precision."""
    pairs = [relation for relation in model.relations if relation.link == Link.CONFOUNDED]
    related = {
        name for each in model.relations if main in (each.column, *each.others) for name in (each.column, *each.others)
    }
    subject = model.variables.get(main)
    if subject is None or model.is_source(subject):
        return pairs
    for other in model.originals:
        is_free = other.name not in related and other.origin != subject.origin and not model.is_source(other)
        if not is_free or other.is_technical or not could_confound(other):
            continue
        # What a batch costs is the precision of the biology.
        biology, nuisance = (other, subject) if subject.is_batch and not other.is_batch else (subject, other)
        if nuisance.name in terms and (lost := information_lost(biology, nuisance)) >= _COSTLY:
            pairs.append(Relation(Link.CONFOUNDED, biology.name, (nuisance.name,), min(sqrt(lost), _PARTLY)))
    return pairs


def _confounding(model: SampleModel, relation: Relation) -> Finding:
    first, second = (model.variables[name] for name in (relation.column, *relation.others))
    if first.is_batch and not second.is_batch:
        first, second = second, first
    columns = first.name, second.name
    if first.is_technical or second.is_technical:
        column = second if first.is_technical else first
        status = Status.FINE if column.is_batch else Status.LOOK
        return Finding(Kind.UNEVEN_DEPTH, status, (column.name,), size=relation.strength)
    if lies_inside(second, first):
        is_unit = (second.name, first.name) in model.batches_as_units
        return Finding(
            Kind.BATCH_INSIDE, Status.LOOK if is_unit else Status.FINE, columns, numbers={"is_unit": is_unit}
        )
    if relation.strength == 1:
        return Finding(Kind.CONFOUNDED, Status.STOP, columns, size=1.0)
    numbers = {"lost": information_lost(first, second), "n_samples": int(first.is_known.sum())}
    return Finding(Kind.CONFOUNDED, Status.LOOK, columns, size=relation.strength, numbers=numbers)


def design_findings(model: SampleModel, main: str, terms: Sequence[str]) -> list[Finding]:
    """`main` is the term that the answer is about, which may be empty; `terms` are those of the model."""
    found = []
    others = [relation for relation in model.relations if relation.link != Link.CONFOUNDED]
    for relation in (*others, *confounded_pairs(model, main, terms)):
        columns = (relation.column, *relation.others)
        matters = any(column in main.split(":") or column == main for column in columns)
        if relation.link == Link.CONFOUNDED and matters:
            found.append(_confounding(model, relation))
        elif relation.link == Link.CONFOUNDED and set(columns) <= set(terms):  # the answer itself is not at stake
            among_others = _confounding(model, relation)
            found.append(replace(among_others, status=Status.LOOK) if among_others.is_urgent else among_others)
        elif relation.link == Link.COPY and matters and not _have_one_spelling(model, columns):
            found.append(Finding(Kind.SAME_DIVISION, columns=columns))
        else:
            found.append(Finding(Kind.RELATED_COLUMNS, columns=columns, names=(relation.link.value,)))
    if model.labels:
        found += _doubts_about(model.variables[model.labels])
    if main in model.variables:
        units = model.units_of(model.term(main))
        found += [Finding(Kind.PAIRED, columns=(main, block.name)) for block in units.blocks if block.name != REPEATS]
        if units.source not in ("", REPEATS):
            found.append(
                Finding(Kind.UNIT, columns=(main, units.source), size=len(set(units.codes[model.term(main).rows])))
            )
    if model.has_guessed_repeats:
        sets = [own for own in model.repeats if not own.is_copy]
        names = tuple(model.names[row] for own in sets for row in own.rows)
        sizes = {str(place): len(own.rows) for place, own in enumerate(sets)}
        found.append(Finding(Kind.REPEATS, Status.LOOK, samples=names, size=len(sets), numbers=sizes))
    return found


def _doubts_about(labels: Variable) -> list[Finding]:
    """Numbers from 1 to n may measure something, or name classes of one sample each."""
    if labels.has_classes or labels.call:
        return []
    numbers = np.sort(labels.numbers[labels.is_known])
    if numbers[0] in (0, 1) and (np.diff(numbers) == 1).all():
        return [
            Finding(Kind.NO_REPLICATES, Status.LOOK, (labels.name,), numbers={"low": numbers[0], "high": numbers[-1]})
        ]
    return []


def _have_one_spelling(model: SampleModel, columns: tuple[str, ...]) -> bool:
    first, second = (model.variables[name] for name in columns)
    return not first.has_classes or (first.levels == second.levels and not is_numbered(first))


def column_findings(model: SampleModel) -> list[Finding]:
    """How each column was read, and which were not tested."""
    variables = [variable for variable in model.variables.values() if not variable.is_technical]
    tested = {variable.name: f"{variable.description} ({variable.role})" for variable in variables}
    found = [Finding(Kind.MODEL, columns=tuple(tested), names=tuple(tested.values()))] if tested else []
    found += [
        Finding(Kind.SPELLINGS, columns=(name,), names=names)
        for name, own in model.variables.items()
        for names in own.merged
    ]
    presumed = [name for name, role in model.roles.items() if role == Role.BATCH and name not in model.given_batches]
    if presumed:
        found.append(Finding(Kind.PRESUMED_BATCHES, columns=tuple(presumed)))
    for variable in variables:
        if variable.is_from_titles:
            found.append(Finding(Kind.FROM_TITLES, columns=(variable.name,), names=tuple(variable.levels)))
        if variable.has_classes and variable.role in (Role.LABELS, Role.COVARIATE):
            pairs = likely_misspellings(variable.levels, variable.sizes.tolist())
            found += [Finding(Kind.MISSPELLING, Status.LOOK, (variable.name,), names=pair) for pair in pairs]
    if model.left_out:
        is_lost = Unusable.AMBIGUOUS_DATES in model.left_out.values()
        reasons = tuple(map(str, model.left_out.values()))
        found.append(
            Finding(Kind.LEFT_OUT, Status.LOOK if is_lost else Status.FINE, tuple(model.left_out), names=reasons)
        )
    return found


def label_findings(labels: Labels) -> list[Finding]:
    """How the labels, or the groups, were taken."""
    found = [Finding(Kind.SPELLINGS, columns=(labels.name,), names=names) for names in labels.merged]
    found += [Finding(Kind.CASE_TWINS, Status.LOOK, (labels.name,), names=names) for names in labels.alike]
    if labels.set_aside:
        found.append(Finding(Kind.SMALL_CLASSES, columns=(labels.name,), names=labels.set_aside))
    return found
