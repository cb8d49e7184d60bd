"""Which terms drive the samples: the strongest, then the strongest after it, for as long as one stands out.

All candidates of a step are one family. Each one's statistic is standardised by its own permutations, and held against
the largest of all candidates under the same permutations (Westfall and Young 1993).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.special import betaincc

from pymdr.core import Array
from pymdr.core.libraries import varies_widely
from pymdr.design.effects import Contrast, Effect, Tester, contains, covariates, is_part_of
from pymdr.design.model import SampleModel
from pymdr.design.permanova import Assignments, orthonormal
from pymdr.design.relations import could_confound, determines, lies_inside
from pymdr.design.roles import Role
from pymdr.design.space import SampleSpace
from pymdr.design.table import SampleTable
from pymdr.design.terms import Term, design_matrix, distinct
from pymdr.design.variables import Variable
from pymdr.scoring.uncertainty import LEVEL

NOTEWORTHY = 0.01  # of the variance, adjusted; with enough samples far less is significant
DRIVES = 0.03  # likewise; a smaller effect is only the largest that the table holds
# How the level is divided. Four against four allow no p below 0.029, which the columns' part must leave room for.
_WEIGHTS = {"columns": 0.72, "pairs": 0.18}
_TECHNICAL_LEVEL = _PATTERN_LEVEL = LEVEL / 10
_MOSTLY_KNOWN = 0.7  # of the samples; a column that more of them lack cannot speak for the whole
_COARSE_ENOUGH = 2 / 3  # of a finer column's share; then the plainer one is named first
_MOST_PAIRED = 6  # columns
_MOST_CELLS = 24  # of an interaction
_MOST_TERMS = 8
_N_PATTERNS = 3  # leading components of what the terms leave
_PATTERN = 0.04  # of the variance
_ACCOUNTS_FOR = 0.6  # of a pattern's variance
_WORK = 1.5e9  # permutations x units² x degrees of freedom, for one family
_PERMUTATIONS = (199, 4999)


@dataclass(frozen=True, eq=False)
class _Candidate:
    term: Term  # what joins the model if it stands out
    contrast: Contrast


def find_drivers(tester: Tester) -> list[Term]:
    """The terms that stand out, in the order in which they were found."""
    model = tester.model
    variables = [
        variable
        for variable in model.originals
        if variable.is_known.mean() >= _MOSTLY_KNOWN and not variable.is_technical
    ]
    drivers: list[Term] = []
    while len(drivers) < _MOST_TERMS:
        chosen = distinct(part for term in drivers for part in (*term.main_effects, term))
        left = [variable for variable in variables if variable.name not in {term.name for term in chosen}]
        singles = [Term.of(variable) for variable in left]
        families = {
            "columns": _testable(tester, singles + _interactions(tester, chosen), chosen),
            "pairs": _pairs(tester, left, chosen),
        }
        total = sum(_WEIGHTS[name] for name, family in families.items() if family)
        for name, family in families.items():
            standing = _standing_out(tester, family, LEVEL * _WEIGHTS[name] / total) if family else []
            if best := _preferred(tester, standing, chosen):
                drivers.append(best)
                break
        else:
            if not (recorded := _behind_a_pattern(tester, singles, chosen)):
                break
            drivers.append(recorded)
    return drivers


def _behind_a_pattern(tester: Tester, singles: Sequence[Term], chosen: Sequence[Term]) -> Term | None:
    """The column, if any, that a leading component of the residuals plainly follows.

    A few samples can be shuffled in too few ways for it to stand out among several columns, and it would then be
    reported as a hidden factor. The component knows nothing of the column, so their R² has a beta distribution.
    """
    scores, rows = tester.space.scores, np.arange(tester.model.n_samples)
    known = orthonormal(design_matrix(chosen, rows))
    residuals = scores - known @ (known.T @ scores)
    squares, directions = np.linalg.eigh(residuals.T @ residuals)
    is_large = squares[-_N_PATTERNS:] > _PATTERN * (np.square(scores).sum() + tester.space.remainders.sum())
    patterns = residuals @ directions[:, -_N_PATTERNS:][:, is_large] / np.sqrt(squares[-_N_PATTERNS:][is_large])
    standing = []
    for term in singles if patterns.size else ():
        if tester.model.units_of(term).source:  # the beta distribution is that of independent samples
            continue
        added = orthonormal(term.columns(rows), known)
        rank, residual_df = added.shape[1], len(rows) - 1 - known.shape[1] - added.shape[1]
        share = min(np.square(added.T @ patterns).sum(axis=0).max(), 1.0)
        if rank and residual_df and share >= _ACCOUNTS_FOR:
            p_value = betaincc(rank / 2, residual_df / 2, share)
            standing += [term] if p_value * len(singles) * patterns.shape[1] < _PATTERN_LEVEL else []
    return _preferred(tester, standing, chosen)


def find_technical_driver(tester: Tester, terms: Sequence[Term]) -> Term | None:
    """A measure of the libraries often follows the biology, so it is tested only on what the table's terms leave."""
    measures = [
        measure
        for measure in tester.model.originals
        if measure.is_technical and varies_widely(measure.name, measure.values.to_numpy())
    ]
    family = _testable(tester, [Term.of(measure) for measure in measures], terms)
    return _preferred(tester, _standing_out(tester, family, _TECHNICAL_LEVEL), terms) if family else None


def _testable(tester: Tester, terms: Sequence[Term], chosen: Sequence[Term]) -> list[_Candidate]:
    terms = [
        term for term in terms if not any(contains(tester.model, other, term) for other in _factors(tester, chosen))
    ]
    candidates = [_Candidate(term, Contrast.of(tester.model, term, chosen)) for term in terms]
    return [candidate for candidate in candidates if candidate.contrast.is_testable]


def _factors(tester: Tester, chosen: Sequence[Term]) -> list[Term]:
    """Without the sources: that patients differ does not say whether their arms do."""
    return [term for term in chosen if not tester.model.is_source(term.variables[0])]


def _can_interact(tester: Tester, first: Variable, second: Variable) -> bool:
    """Both must be biology, and every combination of their classes must occur, and recur."""
    if not all(
        variable.has_classes and not variable.is_batch and not tester.model.is_source(variable)
        for variable in (first, second)
    ):
        return False
    term, n_cells = Term.of(first, second), first.n_levels * second.n_levels
    sizes = np.unique(term.cells[term.rows], return_counts=True)[1]
    return n_cells <= _MOST_CELLS and len(sizes) == n_cells and sizes.sum() >= 1.5 * n_cells


def _interactions(tester: Tester, chosen: Sequence[Term]) -> list[Term]:
    model = tester.model
    singles = distinct([*chosen, *model.formula_terms])
    pairs = combinations([term.variables[0] for term in singles if len(term.variables) == 1], 2)
    terms = [Term.of(*pair) for pair in pairs if _can_interact(tester, *pair)]
    return distinct([*chosen, *terms])[len(chosen) :]


def _pairs(tester: Tester, left: Sequence[Variable], chosen: Sequence[Term]) -> list[_Candidate]:
    """Two columns together can stand out where neither does: as a pure interaction, or among very few samples."""
    model = tester.model
    factors = sorted(
        (variable for variable in left if variable.has_classes), key=lambda factor: factor.name != model.labels
    )[:_MOST_PAIRED]
    partners = [term.variables[0] for term in chosen if len(term.variables) == 1]
    crossed = [(first, second) for first in partners for second in factors] + list(combinations(factors, 2))
    candidates = _testable(tester, [Term.of(*pair) for pair in crossed if _can_interact(tester, *pair)], chosen)
    if chosen or model.n_samples > 10:
        return candidates
    for pair in combinations(_testable(tester, [Term.of(factor) for factor in factors], chosen), 2):
        if all(
            candidate.contrast.n_units == model.n_samples and not candidate.contrast.known.size for candidate in pair
        ):
            stronger = max(pair, key=lambda candidate: tester.shares(candidate.term, [])[1])
            both = replace(
                stronger.contrast, added=orthonormal(np.hstack([candidate.contrast.added for candidate in pair]))
            )
            candidates += [_Candidate(stronger.term, both)] if both.is_testable else []
    return candidates


def _standing_out(tester: Tester, family: Sequence[_Candidate], level: float) -> list[Term]:
    p_values = family_p_values(
        [(candidate.contrast, tester.residuals(candidate.contrast)) for candidate in family], tester.seed
    )
    return [candidate.term for candidate, p_value in zip(family, p_values, strict=True) if p_value < level]


def family_p_values(tests: Sequence[tuple[Contrast, Array]], seed: int) -> list[float]:
    """For each contrast with the residuals that it is tested on, the p-value that allows for all the others."""
    work = sum(contrast.added.size * max(contrast.n_units, 300) for contrast, _ in tests)
    count = int(np.clip(_WORK / work, *_PERMUTATIONS))
    keys = np.random.default_rng(seed).random((count, max(contrast.n_units for contrast, _ in tests)))
    orders: dict[int, Array] = {}
    scores = []
    for contrast, residuals in tests:
        if (n := contrast.n_units) not in orders:
            orders[n] = np.vstack([np.arange(n), np.argsort(keys[:, :n], axis=1)])
        squares = Assignments.of(contrast.added, contrast.known, orders[n]).mean_squares(residuals)
        scores.append((squares - squares.mean()) / max(squares.std(), 1e-9 * squares.mean(), np.finfo(float).tiny))
    largest = np.max(scores, axis=0)
    return [float(np.mean(largest >= observed[0] - 1e-7)) for observed in scores]


def _preferred(tester: Tester, standing: Sequence[Term], chosen: Sequence[Term]) -> Term | None:
    """The largest adjusted share; but a coarse column, such as the lineage, goes before the subtypes inside it.

    Biology always goes before a batch that lies inside it.
    """
    model = tester.model
    gains = {term: tester.shares(term, covariates(model, term, chosen))[1] for term in standing}
    ranked = sorted((term for term in standing if gains[term] >= NOTEWORTHY), key=lambda term: -round(gains[term], 9))
    if ranked and ranked[0].variables[0].is_batch:
        biology = (term for term in ranked[1:] if not any(variable.is_batch for variable in term.variables))
        for term in biology:
            if all(determines(ranked[0].variables[0], variable) for variable in term.variables):
                return term
    coarser = [term for term in ranked[1:] if contains(model, ranked[0], term)]
    return next((term for term in coarser if gains[term] > _COARSE_ENOUGH * gains[ranked[0]]), next(iter(ranked), None))


def model_terms(tester: Tester, drivers: Sequence[Term]) -> list[Term]:
    """The caller's terms; or else the drivers with their main effects, the labels, and the blocks of all these.

    A table's only biological column is a term in any case, and the parts of the labels never are.
    """
    model = tester.model
    if model.given_terms is not None:
        return model.formula_terms
    biology = [
        variable for variable in model.originals if variable.role == Role.COVARIATE and not variable.is_technical
    ]
    biology = [variable for variable in biology if could_confound(variable)] or biology
    only = [Term.of(*biology)] if len(biology) == 1 and not model.labels else []
    drivers = [driver for driver in drivers if not _is_minor_batch(tester, driver, drivers)]
    terms = with_blocks(tester, [*drivers, *model.formula_terms, *only])
    if labels := model.label_term:
        return [term for term in terms if term.name == labels.name or not is_part_of(term, labels)]
    return terms


def _is_minor_batch(tester: Tester, term: Term, drivers: Sequence[Term]) -> bool:
    """In a formula, a batch would take the place of the column that it lies inside. A small one is not worth that."""
    around = [
        other for other in drivers if not other.main_effects and lies_inside(term.variables[0], other.variables[0])
    ]
    return bool(around) and tester.shares(term, around)[1] < DRIVES


def with_blocks(tester: Tester, terms: Sequence[Term]) -> list[Term]:
    model = tester.model
    whole = distinct(part for term in terms for part in (*term.main_effects, term))
    blocks = [block.name for term in whole for block in model.units_of(term).blocks]
    whole = distinct([*(model.term(name) for name in blocks if name in model.variables), *whole])
    return sorted(whole, key=lambda term: len(term.variables))


@dataclass(frozen=True)
class LabelTest:
    """Whether the classes differ at all, or the genes follow a measurement."""

    effect: Effect
    p_if_independent: float | None = None  # in case the repeats that were guessed are none


@dataclass(frozen=True, eq=False)
class FittedModel:
    """The model of the samples, with the terms that were found or given."""

    tester: Tester
    drivers: list[Term]
    terms: list[Term]

    @classmethod
    def of(cls, space: SampleSpace, table: SampleTable, seed: int) -> "FittedModel":
        tester = Tester(space, SampleModel.of(table, space), seed)
        drivers = find_drivers(tester)
        return cls(tester, drivers, model_terms(tester, drivers))

    @property
    def all_terms(self) -> list[Term]:
        """The caller's terms too, beside what stands out."""
        return with_blocks(self.tester, [*self.terms, *self.drivers])

    @property
    def question(self) -> Term | None:
        """The labels; or else the strongest biological column."""
        parts = (part for term in (*self.drivers, *self.terms) for part in term.main_effects[::-1] or [term])
        biology = (part for part in parts if part.variables[0].role == Role.COVARIATE)
        return self.tester.model.label_term or next(biology, None)

    def test_labels(self, labels: Term) -> LabelTest:
        """The one test of the labels, whichever question is asked."""
        model, effect = self.tester.model, self.tester.test(labels, self.terms, is_question=True)
        if not model.has_guessed_repeats:
            return LabelTest(effect)
        if_independent = replace(self.tester, model=model.with_copies_only())
        return LabelTest(effect, if_independent.test(labels, self.terms, is_question=True).p_value)

    def without_test_of(self, column: str) -> "FittedModel":
        model = replace(self.tester.model, seen=(*self.tester.model.seen, column))
        return replace(self, tester=replace(self.tester, model=model))
