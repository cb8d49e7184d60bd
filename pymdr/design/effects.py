"""The one test of a term after others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from pymdr.core import Array
from pymdr.core.samples import BLOCK_SIZE
from pymdr.design import permanova
from pymdr.design.model import SampleModel
from pymdr.design.permanova import Assignments, are_apart, find_difference, orthonormal
from pymdr.design.relations import CELLS_IN_A_SAMPLE, determines
from pymdr.design.space import ALL_PAIRS_UP_TO, SampleSpace
from pymdr.design.terms import Term, design_matrix, distinct
from pymdr.design.variables import Variable
from pymdr.scoring.uncertainty import LEVEL

MOST_TESTED = 600  # units; of more, the tests take a random subsample, while the shares stay those of all
_SMALL_BLOCK = 20  # samples
_VALUES_PERMUTED = 8_000_000  # permutations x units x degrees of freedom, which bounds memory and time
_FEWEST_PERMUTATIONS = 199


@dataclass(frozen=True)
class Effect:
    """A term's share of all variance, beyond what the terms `after` explain."""

    column: str  # the term's name
    after: tuple[str, ...]
    share: float
    adjusted_share: float  # about 0 by chance, however many levels the term has
    p_value: float  # NaN if the design leaves nothing to test, or a correction has seen the column
    least_p: float  # what the clearest effect would get among these units
    n_units: int = 0
    unit: str = ""  # the source whose samples counted as one; empty if each sample counted
    seen_in: str = "variance"  # of the labels, the statistic that spoke most clearly; or "axis", "gene" or "neighbours"
    apart: bool = False  # every sample is nearer, on average, to its own class of the labels than to any other

    @property
    def can_be_tested(self) -> bool:
        return self.least_p < LEVEL

    @property
    def is_significant(self) -> bool:
        return self.p_value < LEVEL


@dataclass(frozen=True, eq=False)
class Contrast:
    """A term after others, on the means of its independent units."""

    averaging: sparse.csr_array  # units x samples
    known: Array  # an orthonormal basis of the other terms
    added: Array  # likewise of what the term adds to them
    unit: str

    @classmethod
    def of(cls, model: SampleModel, term: Term, others: Sequence[Term]) -> "Contrast":
        units = model.units_of(term)
        rows, codes = term.rows, np.unique(units.codes[term.rows], return_inverse=True)[1]
        if codes.max() >= MOST_TESTED:
            is_drawn = _drawn(codes, units.blocks[0].cells[rows] if units.blocks else codes)
            rows, codes = rows[is_drawn], np.unique(codes[is_drawn], return_inverse=True)[1]
        weights = 1 / np.bincount(codes)[codes]
        averaging = sparse.csr_array((weights, (codes, rows)), (codes.max() + 1, model.n_samples))

        def basis(terms: Sequence[Term], beyond: Array | None = None) -> Array:
            return orthonormal(averaging[:, rows] @ design_matrix(terms, rows), beyond)

        known = basis(covariates(model, term, others))
        added = basis([term], known)
        # What an interaction or a subtype adds to the term is no noise, and would only hide it.
        finer = basis([other for other in others if contains(model, other, term)], np.hstack([known, added]))
        has_room = len(known) - 1 - known.shape[1] - added.shape[1] - finer.shape[1] >= 2
        return cls(averaging, np.hstack([known, finer]) if has_room else known, added, units.source)

    @property
    def n_units(self) -> int:
        return len(self.added)

    @property
    def residual_df(self) -> int:
        return self.n_units - 1 - self.known.shape[1] - self.added.shape[1]

    @property
    def is_testable(self) -> bool:
        return self.added.size > 0 and self.residual_df > 0

    def residuals(self, values: Array) -> Array:
        """The units' means of any columns, without what the other terms explain."""
        return self.beyond_known(self.averaging @ values)

    def beyond_known(self, means: Array) -> Array:
        means = means - means.mean(axis=0)
        return means - self.known @ (self.known.T @ means) if self.known.size else means

    def assignments(self, rng: np.random.Generator) -> Assignments:
        """All distinct ones if they are few, else random ones."""
        orders = permanova.every_order(self.added)
        if orders is None:
            count = np.clip(_VALUES_PERMUTED // self.added.size, _FEWEST_PERMUTATIONS, permanova.N_PERMUTATIONS)
            real = np.arange(self.n_units)
            orders = np.vstack([real, rng.permuted(np.tile(real, (count, 1)), axis=1)])
        return Assignments.of(self.added, self.known, orders)


def _drawn(units: Array, blocks: Array) -> Array:
    """Flags the samples of `MOST_TESTED` random units. Small blocks are drawn whole: half a pair compares nothing."""
    rng, n_units = np.random.default_rng(0), units.max() + 1
    order, blocks = rng.permutation(n_units), np.unique(blocks, return_inverse=True)[1]
    if len(units) <= _SMALL_BLOCK * (blocks.max() + 1):
        turns = np.empty(n_units)
        turns[units] = rng.permutation(blocks.max() + 1)[blocks]
        order = np.argsort(np.lexsort([order, turns]))
    return order[units] < MOST_TESTED


def contains(model: SampleModel, other: Term, term: Term) -> bool:
    """Whether `other` divides the samples more finely, as an interaction does its main effects, or a subtype a type."""
    if set(term.names) < set(other.names):
        return True
    if len(other.variables) > 1 or other.cells.max() <= term.cells.max():
        return False
    return all(determines(other.variables[0], variable) for variable in term.variables)


def is_part_of(other: Term, labels: Term) -> bool:
    """Whether the labels fix the other term, as "wt_drug" does the genotype; or both are made of one column."""
    if len(labels.variables) > 1:
        return False
    whole = labels.variables[0]
    return all(variable.origin == whole.origin or determines(whole, variable) for variable in other.variables)


def covariates(model: SampleModel, term: Term, others: Sequence[Term]) -> list[Term]:
    """What a term is tested after: its blocks, its own main effects, and the others that do not contain it.

    A formula's term has only the main effects that the formula has. The labels are never tested after their parts.
    """
    units = model.units_of(term)
    main_effects = [] if term.names in (model.given_terms or ()) else term.main_effects
    candidates = distinct([*units.blocks, *main_effects, *others])
    if term.name == model.labels:
        candidates = [other for other in candidates if not is_part_of(other, term)]
    if units.source and model.n_samples >= CELLS_IN_A_SAMPLE * (units.codes.max() + 1):
        # What differs among the cells of a sample, such as their type, is no property of it.
        sample = Variable(units.source, pd.Series(pd.Categorical(units.codes)))
        candidates = [
            other for other in candidates if all(determines(sample, variable) for variable in other.variables)
        ]
    is_its_unit = [other.name == units.source and not units.blocks for other in candidates]
    return [
        other
        for other, is_unit in zip(candidates, is_its_unit, strict=True)
        if set(other.names) != set(term.names) and not is_unit and not contains(model, other, term)
    ]


@dataclass(frozen=True, eq=False)
class Tester:
    space: SampleSpace
    model: SampleModel
    seed: int

    def alone(self, variable: Variable) -> Effect:
        """Its share is the column's own, on the samples that have a value. Its test still allows for their sources."""
        term = Term.of(variable)
        share, adjusted_share = self.shares(term, [])
        return replace(self.test(term), after=(), share=share, adjusted_share=adjusted_share)

    def test(self, term: Term, others: Sequence[Term] = (), is_question: bool = False) -> Effect:
        """By the share of the variance. The term that `is_question` gets all statistics of `design.difference`."""
        after, contrast = covariates(self.model, term, others), Contrast.of(self.model, term, others)
        p_value, least_p, seen_in, apart = np.nan, 1.0, "variance", False
        if contrast.is_testable:
            # A generator of its own, so that no p-value depends on which other columns the table has.
            assignments = contrast.assignments(np.random.default_rng(self.seed))
            least_p, residuals = assignments.least_p, self.residuals(contrast)
            if is_question:
                genes, has_other_terms = self._gene_residuals(contrast, assignments), contrast.known.size > 0
                p_value, seen_in = find_difference(assignments, residuals, genes, contrast.residual_df, has_other_terms)
                has_classes = all(variable.has_classes for variable in term.variables)
                apart = has_classes and are_apart(assignments, residuals, (contrast.averaging @ term.cells).round())
            else:
                p_value = float(permanova.p_values(assignments.mean_squares(residuals))[0])
        if not set(term.names).isdisjoint(self.model.seen):
            p_value = np.nan
        names = tuple(other.name for other in after)
        units = contrast.n_units, contrast.unit
        return Effect(term.name, names, *self.shares(term, after), p_value, least_p, *units, seen_in, apart)

    def _gene_residuals(self, contrast: Contrast, assignments: Assignments) -> Iterator[Array]:
        """Block by block. Distances have no genes."""
        samples, rows = self.space.samples, np.unique(contrast.averaging.indices)
        width = max(BLOCK_SIZE // assignments.bases[:, 0].size, 256)
        if samples.holds_distances:
            return
        if len(rows) <= ALL_PAIRS_UP_TO:
            averaging = contrast.averaging[:, rows]
            for _, block in (samples if len(rows) == samples.n_samples else samples.part(rows)).column_blocks(width):
                yield contrast.beyond_known(averaging @ block)
            return
        means = samples.weighted_sums(contrast.averaging.toarray())  # of cells, which stay sparse
        for start in range(0, samples.n_genes, width):
            yield contrast.beyond_known(means[:, start : start + width])

    def residuals(self, contrast: Contrast) -> Array:
        """Of the samples' scores, in no more columns than there are units."""
        residuals = contrast.residuals(self.space.scores)
        return (
            np.transpose(np.linalg.qr(residuals.T, mode="r")) if residuals.shape[1] > 2 * len(residuals) else residuals
        )

    def shares(self, term: Term, after: Sequence[Term]) -> tuple[float, float]:
        """What the term adds to R², and to the adjusted R². The latter is NaN if the design leaves nothing over."""
        rows = term.rows
        known = orthonormal(design_matrix(after, rows))
        added = orthonormal(term.columns(rows), known)
        before = self.space.share(rows, known) if known.size else 0.0
        share = self.space.share(rows, added) if added.size else 0.0
        adjusted_before = permanova.adjusted(before, len(rows), known.shape[1])
        adjusted = permanova.adjusted(before + share, len(rows), known.shape[1] + added.shape[1])
        return share, float(np.minimum(adjusted - adjusted_before, share))
