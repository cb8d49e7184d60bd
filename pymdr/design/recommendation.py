"""The model to test genes with: its terms with their reasons, its subjects, its reference, and its formula."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np

from pymdr._support.wording import listed_in_quotes
from pymdr.design.effects import Effect, contains, is_part_of
from pymdr.design.formula import Formula, quoted
from pymdr.design.model import REPEATS, SampleModel
from pymdr.design.permanova import orthonormal
from pymdr.design.roles import Role, names_samples
from pymdr.design.search import FittedModel
from pymdr.design.terms import Term, design_matrix, distinct
from pymdr.design.variables import Variable
from pymdr.errors import OptionError

_CONTROLS = re.compile(
    r"controls?|ctrls?|ctl|ctr|con|cont|wt|wildtype|wild|untreated|untrt|vehicle|veh|mock|dmso|pbs|saline|sham|placebo"
    r"|normal|healthy|baseline|naive|virgin|none|no|false|neg|negative|pre|before|parental|empty|scr|scrambled?"
    r"|ref|reference|(un|non)(inf|infected|stim|stimulated|induced|exposed|treated)"
)


class Reason(StrEnum):
    LABELS = "labels"
    GIVEN = "given"
    BLOCK = "block"
    DRIVER = "driver"
    PART = "part"  # of an interaction
    ONLY = "only"


class ChosenBy(StrEnum):
    """Why a class is the reference."""

    GIVEN = "given"
    FIRST_LEVEL = "first level"  # of a factor whose levels somebody has put in order
    CONTROL = "control"  # by its name
    LOWEST = "lowest"
    ALPHABET = "alphabet"


@dataclass(frozen=True)
class Reference:
    level: str
    choice: ChosenBy


@dataclass(frozen=True)
class RecommendedTerm:
    columns: tuple[str, ...]
    reason: Reason
    share: float


@dataclass(frozen=True)
class Recommendation:
    terms: tuple[RecommendedTerm, ...] = ()
    question: str = ""  # the column whose classes are compared
    subject: str = ""  # the source whose samples are correlated, as in (1 | mouse)
    formula: str = "~ 1"
    references: dict[str, Reference] = field(default_factory=dict)  # by column of classes
    contrasts: tuple[str, ...] = ()  # that the caller has asked for, besides the usual ones


def recommend(
    fit: FittedModel, effects: Sequence[Effect], references: Sequence[str] = (), contrasts: Sequence[str] = ()
) -> Recommendation:
    """The terms that the question was tested after, as far as they leave it something to compare."""
    model, question = fit.tester.model, fit.question
    if question is None:
        if references or contrasts:
            raise OptionError("reference" if references else "contrasts", "needs labels, whose classes it names.")
        return Recommendation()
    subject, terms = _subject(model, question, fit.terms), _fixed_terms(model, question, fit.terms)
    terms = [term for term in terms if term.name != subject]
    if model.given_terms is None:
        terms = _in_reading_order(_that_fit(model, question, terms), question, model)
    shares = {effect.column: effect.share for effect in effects}
    reasons = [
        RecommendedTerm(term.names, _reason(fit, question, term), shares.get(term.name, np.nan)) for term in terms
    ]
    column = model.labels or question.names[-1]
    advice = Recommendation(tuple(reasons), column, subject, _formula(model, terms, subject))
    return with_requests(advice, model, references, contrasts)


def _subject(model: SampleModel, question: Term, terms: Sequence[Term]) -> str:
    """A source is a term where the question varies within it. Otherwise its samples can only count as correlated."""
    units = model.units_of(question)
    blocks = [block.name for block in units.blocks]
    is_technical = names_samples(units.source) or (
        units.source == REPEATS and all(found.is_technical_replicate for found in model.repeats)
    )
    if units.source and units.source not in blocks and not is_technical:
        return units.source
    given = [":".join(unit) for unit in Formula.parse(model.given_formula).units] if model.given_formula else []
    if named := [name for name in given if name in blocks]:
        return named[-1]
    # As a term, the animal would take the place of a column between animals that the question interacts with.
    partners = [part for term in terms if contains(model, term, question) for part in term.main_effects]
    covering = (block for block in units.blocks if any(contains(model, block, part) for part in partners))
    return next((block.name for block in covering if (block.name,) not in (model.given_terms or ())), "")


def _fixed_terms(model: SampleModel, question: Term, terms: Sequence[Term]) -> list[Term]:
    """Without those that fix the question, or that it fixes: they would leave none of its contrasts."""
    blocks = [block for block in model.units_of(question).blocks if block.name not in {term.name for term in terms}]
    origin = question.variables[0].origin

    def is_rival(term: Term) -> bool:
        if any(variable.origin == origin for variable in term.variables):
            return False
        return is_part_of(term, question) or (len(term.variables) == 1 and contains(model, term, question))

    return [term for term in distinct([*blocks, *terms, question]) if not is_rival(term)]


def _that_fit(model: SampleModel, question: Term, terms: Sequence[Term]) -> list[Term]:
    """Those that add to the others, and leave a sample over. A finer column says all that a coarser one does."""
    interacting = {name for term in terms if term.main_effects for name in term.names}
    singles = [term for term in terms if not term.main_effects]
    rows, chosen = question.rows, [question]
    for term in terms:
        is_covered = term.name not in interacting and any(contains(model, other, term) for other in singles)
        has_parts = {part.name for part in term.main_effects} <= {term.name for term in chosen}
        if term.name == question.name or is_covered or not has_parts:
            continue
        known = orthonormal(design_matrix(chosen, rows))
        rank = orthonormal(term.columns(rows), known).shape[1]
        if rank and len(rows) > 1 + known.shape[1] + rank:
            chosen.append(term)
    return chosen


def _in_reading_order(terms: Sequence[Term], question: Term, model: SampleModel) -> list[Term]:
    """Subjects, batches, other biology, and the question last, where DESeq2 looks for it."""
    roles = [Role.SUBJECT, Role.BATCH, Role.COVARIATE, Role.LABELS]

    def place(term: Term) -> tuple[int, bool, int]:
        return len(term.variables), term.name == question.name, roles.index(term.variables[0].role)

    def factor_place(variable: Variable) -> tuple[bool, int]:
        return variable.name == model.labels, list(model.variables).index(variable.name)

    in_order = [Term(tuple(sorted(term.variables, key=factor_place))) if term.main_effects else term for term in terms]
    return sorted(in_order, key=place)


def _reason(fit: FittedModel, question: Term, term: Term) -> Reason:
    model, names = fit.tester.model, set(term.names)
    if model.labels and term.name == question.name:
        return Reason.LABELS
    if any(names == set(given.names) for given in model.formula_terms):
        return Reason.GIVEN
    if term.name in {block.name for block in model.units_of(question).blocks}:
        return Reason.BLOCK
    if any(names == set(driver.names) for driver in fit.drivers):
        return Reason.DRIVER
    return Reason.PART if any(names < set(driver.names) for driver in fit.drivers) else Reason.ONLY


def _formula(model: SampleModel, terms: Sequence[Term], subject: str) -> str:
    """A given formula stays as it was written, with what the model has besides."""
    variables = [variable for term in terms for variable in term.variables]
    numbered = {variable.name for variable in variables if variable.has_classes and variable.is_written_as_numbers}

    def written(term: Term, sign: str = ":") -> str:
        factors = (
            variable.call
            or (f"factor({quoted(variable.name)})" if variable.name in numbered else quoted(variable.name))
            for variable in term.variables
        )
        return sign.join(factors)

    parts, units = [], list[str]()
    if model.given_terms is not None and set(model.given_terms) <= {term.names for term in terms}:
        given = Formula.parse(model.given_formula)
        units = [":".join(unit) for unit in given.units]
        added = [term for term in terms if term.names not in model.given_terms and term.name not in units]
        parts += [written(term) for term in added if term.name != model.labels]
        parts.append(given.expression.written(numbered))
        parts += [written(term) for term in added if term.name == model.labels]
    else:
        alone = [term.name for term in terms if not term.main_effects]
        products = [term for term in terms if len(term.variables) == 2 and set(term.names) <= set(alone)]
        in_products = {name for term in products for name in term.names}
        parts += [written(term, " * " if term in products else ":") for term in terms if term.name not in in_products]
    if subject and subject not in units:
        parts.append(f"(1 | {quoted(subject)})")
    return "~ " + " + ".join(parts)


def _factors(advice: Recommendation, model: SampleModel) -> list[Variable]:
    names = dict.fromkeys([advice.question, *(name for term in advice.terms for name in term.columns)])
    return [model.all_variables[name] for name in names if name and model.all_variables[name].has_classes]


def with_requests(
    advice: Recommendation, model: SampleModel, references: Sequence[str], contrasts: Sequence[str]
) -> Recommendation:
    """Each of the `references` belongs to the first column that has such a class, the question before all others."""
    factors = _factors(advice, model)
    chosen, free = {factor.name: _presumed_reference(factor) for factor in factors} | advice.references, list(factors)
    for name in references:
        found = [(factor, level) for factor in free if (level := factor.level_named(name)) is not None]
        if not found:
            classes = f" Those of {factors[0].name!r} are {listed_in_quotes(factors[0].levels)}." if factors else ""
            raise OptionError("reference", f"is {name!r}, which is no class of the model.{classes}")
        factor, level = found[0]
        chosen[factor.name] = Reference(level, ChosenBy.GIVEN)
        free.remove(factor)
    return replace(advice, references=chosen, contrasts=(*advice.contrasts, *contrasts))


def _presumed_reference(factor: Variable) -> Reference:
    levels = factor.levels
    by_numbers = sorted(levels, key=_natural_key)
    # Levels that a program has sorted say nothing of what their author wants.
    sortings = (sorted(levels), sorted(levels, key=str.casefold), by_numbers, sorted(levels, key=_cased_natural_key))
    if factor.is_ordered or (levels not in sortings and not factor.is_written_as_numbers):
        return Reference(levels[0], ChosenBy.FIRST_LEVEL)
    counts = [_count_control_words(level) for level in levels]
    if max(counts) and counts.count(max(counts)) == 1:
        return Reference(levels[counts.index(max(counts))], ChosenBy.CONTROL)
    if len({re.sub(r"-?\d+(\.\d+)?", "#", level) for level in levels}) == 1:
        return Reference(by_numbers[0], ChosenBy.LOWEST)
    tied = [level for level in by_numbers if _count_control_words(level) == max(counts)]
    return Reference(tied[0], ChosenBy.ALPHABET)


def _count_control_words(level: str) -> int:
    whole = re.sub(r"(?i)\b(non|un|not)[\W_]", "non", level)
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", whole)]
    if level == "+/+" or _CONTROLS.fullmatch("".join(words)):
        return max(len(words), 1) + 1
    return sum(_CONTROLS.fullmatch(word) is not None for word in words)


def _cased_natural_key(level: str) -> list[str | float]:
    parts = re.split(r"((?:^-)?\d+(?:\.\d+)?)", level)
    return [float(part) if place % 2 else part for place, part in enumerate(parts)]


def _natural_key(level: str) -> list[str | float]:
    return _cased_natural_key(level.casefold())
