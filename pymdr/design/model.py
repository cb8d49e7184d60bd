"""The model of a sample table. It is built once for a call, and every test, split and correction asks it."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations_with_replacement, permutations

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from pymdr.core import Array
from pymdr.design import relations as rules
from pymdr.design.permanova import in_mixed_group, orthonormal
from pymdr.design.relations import Link, Relation
from pymdr.design.roles import Role
from pymdr.design.space import RepeatSet, SampleSpace, find_repeats
from pymdr.design.table import SampleTable, read_columns
from pymdr.design.terms import Term, crossed, distinct
from pymdr.design.variables import Unusable, Variable
from pymdr.scoring.labels import FEWEST_TO_SPLIT, count_groups

REPEATS = "repeats"  # the name of the source that was guessed from the distances
_MOST_CROSSED = 12  # columns whose combinations may explain the repeats
# The mean square of the batches inside a column: over that of their samples, and over that of the column.
_REAL_BATCH, _RIVAL_BATCH = 1.3, 1 / 4


@dataclass(frozen=True, eq=False)
class Units:
    """The independent units of a term's test."""

    codes: Array  # for each sample
    source: str = ""  # what they are units of; empty if they are the samples
    blocks: tuple[Term, ...] = ()  # sources within which the term varies, as in a paired design


@dataclass(frozen=True, eq=False)
class Independence:
    groups: Array  # each sample's; a group stays on one side of every split
    units: Array  # likewise; a unit counts once in a test
    divides_units: bool  # so that an accuracy may rest on recognising a repeat

    def of_rows(self, rows: Array) -> "Independence":
        return replace(self, groups=self.groups[rows], units=self.units[rows])


@dataclass(frozen=True, eq=False, repr=False)
class SampleModel:
    """What each column is, how the columns depend on each other, and which samples share a source.

    Attributes
    ----------
    variables
        The columns that can be tested, by name.
    left_out
        Why each of the others cannot.
    relations
        Which columns are copies, coarser names or crossings of others, and which are confounded.
    sources
        Columns, such as the patient, whose samples are not independent.
    repeats
        Sets of samples that their distances show to be copies or repeats, and that the table does not explain.
    """

    names: list[str]
    variables: dict[str, Variable]
    left_out: dict[str, Unusable]
    relations: list[Relation]
    sources: list[Variable]
    repeats: list[RepeatSet]
    labels: str = ""
    given_terms: list[tuple[str, ...]] | None = None  # of the caller's formula
    trusts_sources: bool = False  # the caller named the sources, so the repeats do not count
    seen: tuple[str, ...] = ()
    given_formula: str = ""
    given_batches: tuple[str, ...] = ()
    # Pairs of a batch and the column that it lies inside, where the batches differ nearly as much as its classes do.
    batches_as_units: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, table: SampleTable, space: SampleSpace | None) -> "SampleModel":
        """Without a `space`, no repeats are sought."""
        columns = read_columns(table)
        variables = list(columns.variables.values())
        relations = rules.find_relations(variables, {source.name for source in columns.sources}, table.labels)
        model = cls(
            table.names,
            columns.variables,
            columns.left_out,
            relations,
            columns.sources,
            repeats=[],
            labels=table.labels,
            given_terms=table.given_terms,
            trusts_sources=table.names_its_sources,
            seen=table.seen,
            given_formula=table.formula.expression.written() if table.formula else "",
            given_batches=table.batches,
        )
        if space is None:
            return model
        repeats = [] if table.are_cells or not table.seeks_repeats else _unexplained(find_repeats(space), model)
        return replace(model, repeats=repeats, batches_as_units=_batches_as_units(model, space))

    @property
    def n_samples(self) -> int:
        return len(self.names)

    @cached_property
    def table(self) -> pd.DataFrame:
        """The tested columns, as categories or numbers."""
        return pd.DataFrame(
            {name: variable.values for name, variable in self.variables.items()}, pd.RangeIndex(self.n_samples)
        )

    @property
    def roles(self) -> dict[str, Role]:
        """By column."""
        roles = dict.fromkeys(self.left_out, Role.IGNORED)
        for variable in (*self.sources, *self.variables.values()):
            if not variable.is_technical and variable.origin == variable.name:
                roles[variable.name] = variable.role
        return dict(sorted(roles.items(), key=lambda entry: list(Role).index(entry[1])))

    def __repr__(self) -> str:
        lines = []
        for name, role in self.roles.items():
            reading = self.left_out.get(name, "")
            lines.append(f"{name}: {role}, {self.variables[name].description if name in self.variables else reading}")
        lines += [
            f"{relation.column}: {relation.link}, of {' x '.join(relation.others)}" for relation in self.relations
        ]
        return "\n".join(line.removesuffix(", ") for line in lines)

    def term(self, *names: str) -> Term:
        return Term(tuple(self.variables[name] for name in names))

    @property
    def label_term(self) -> Term | None:
        """The labels; or the term of the caller's formula that they stand in, as "minute" does in ~ strain/minute."""
        if not self.labels:
            return None
        holding = [names for names in self.given_terms or () if self.labels in names]
        return self.term(*min(holding, key=len, default=(self.labels,)))

    @property
    def formula_terms(self) -> list[Term]:
        """The caller's terms and batches, and the labels."""
        batches = [self.term(name) for name in self.given_batches]
        terms = distinct([*(self.term(*names) for names in self.given_terms or ()), *batches])
        return distinct([*terms, self.label_term]) if self.label_term else terms

    @property
    def all_variables(self) -> dict[str, Variable]:
        """With the sources that have too many classes to be tested, and the repeats."""
        return {**{source.name: source for source in self._all_sources}, **self.variables}

    def without_source(self, name: str) -> "SampleModel":
        return replace(
            self,
            sources=[source for source in self.sources if source.name != name],
            repeats=[found for found in self.repeats if name != REPEATS or found.is_technical_replicate],
            batches_as_units=tuple(pair for pair in self.batches_as_units if pair[0] != name),
        )

    def is_source(self, variable: Variable) -> bool:
        return any(source.name == variable.name for source in self.sources)

    @cached_property
    def originals(self) -> list[Variable]:
        """The variables without those that only repeat others."""
        redundant = {relation.column for relation in self.relations if relation.link in (Link.COPY, Link.CROSSING)}
        return [variable for name, variable in self.variables.items() if name not in redundant]

    @property
    def has_guessed_repeats(self) -> bool:
        return not self.trusts_sources and any(not found.is_copy for found in self.repeats)

    def with_copies_only(self) -> "SampleModel":
        """The model in case that guess is wrong."""
        return replace(self, repeats=[found for found in self.repeats if found.is_copy])

    def units_of(self, term: Term) -> Units:
        """Samples of one source count as one where they agree in the term. Where they differ, it is their block."""
        partitions, blocks, unit, fewest = [], [], "", len(term.rows)
        for source in self._sources_of(term):
            of_source = _each_alone_if_unknown(source.codes)
            partitions.append(crossed(of_source, term.cells))
            if in_mixed_group(term.cells[term.rows], of_source[term.rows]).mean() >= 0.5:
                blocks.append(Term.of(replace(source, values=pd.Series(pd.Categorical(of_source)))))
            count = len(np.unique(partitions[-1][term.rows]))
            is_itself = count == len(np.unique(of_source[term.rows]))  # of two that give the same units: not the donor
            if count < fewest or (unit and count == fewest and is_itself):
                unit, fewest = source.name, count
        return Units(_joined(partitions, self.n_samples), unit, tuple(blocks))

    def independence(self, labels: Variable) -> Independence:
        """For splits. The caller's own groups are never divided; others are, in a class with too few of them."""
        term = Term.of(labels)
        groups = _joined([_each_alone_if_unknown(source.codes) for source in self._sources_of(term)], self.n_samples)
        codes = labels.codes if labels.has_classes else np.where(labels.is_known, 0, -1)
        n_classes, fewest = codes.max() + 1, FEWEST_TO_SPLIT * (1 if labels.has_classes else 2)
        is_short = (count_groups(codes, groups, n_classes) < fewest) & (count_groups(codes, None, n_classes) >= fewest)
        is_divided = np.isin(groups, groups[np.isin(codes, np.flatnonzero(is_short))]) & (not self.trusts_sources)
        divided = np.where(is_divided, self.n_samples + np.arange(self.n_samples), groups)
        units = self.units_of(term).codes
        return Independence(crossed(divided), units, bool(crossed(units, divided).max() > units.max()))

    def _sources_of(self, term: Term) -> list[Variable]:
        sources = [source for source in self._all_sources if not self._names_the_source(term, source)]
        return sources + [self.variables[batch] for batch, column in self.batches_as_units if column == term.name]

    @cached_property
    def _all_sources(self) -> list[Variable]:
        copies = {relation.column for relation in self.relations if relation.link == Link.COPY}
        sources = [source for source in self.sources if source.name not in copies] or self.sources
        if self.trusts_sources or not self.repeats:
            return sources
        codes = np.arange(self.n_samples)
        for found in self.repeats:
            codes[list(found.rows)] = found.rows[0]
        return [
            *sources,
            Variable(
                REPEATS,
                pd.Series(pd.Categorical(np.take(self.names, codes) if len(set(self.names)) == len(codes) else codes)),
                role=Role.SUBJECT,
            ),
        ]

    def _names_the_source(self, term: Term, source: Variable) -> bool:
        """The differences between patients are tested on their samples, and so are those within them in a finer one."""
        if source.name in term.names:
            return True
        return any(self.is_source(variable) and rules.determines(variable, source) for variable in term.variables)


def _batches_as_units(model: SampleModel, space: SampleSpace) -> tuple[tuple[str, str], ...]:
    """A column gets the credit for the batches inside it, unless those of one class differ nearly as much."""
    pairs = []
    for batch, column in permutations(() if model.trusts_sources else model.originals, 2):
        if not rules.lies_inside(batch, column):
            continue
        rows = np.flatnonzero(batch.is_known & column.is_known)
        of_column = orthonormal(column.columns(rows))
        of_batch = orthonormal(batch.columns(rows), of_column)
        if not of_batch.size:
            continue
        shares, ranks = (
            [space.share(rows, basis) for basis in (of_column, of_batch)],
            (of_column.shape[1], of_batch.shape[1]),
        )
        between_classes, between_batches = np.divide(shares, ranks)
        within_batches = (1 - sum(shares)) / max(len(rows) - 1 - sum(ranks), 1)
        if between_batches > max(_REAL_BATCH * within_batches, _RIVAL_BATCH * between_classes):
            pairs.append((batch.name, column.name))
    return tuple(pairs)


def _unexplained(sets: list[RepeatSet], model: SampleModel) -> list[RepeatSet]:
    """The replicates of a condition lie as close as the repeats of a patient. The table tells them apart."""
    close = [found for found in sets if not found.is_copy]
    close = [found for found in close if not any(_share_a_value(found, source.codes) for source in model.sources)]
    given = [variable.codes for term in model.formula_terms for variable in term.variables]
    recurring = [variable for variable in model.variables.values() if variable.has_classes or variable.sizes.min() > 1]
    factors = [variable.codes for variable in recurring][:_MOST_CROSSED]
    crossings = [crossed(*pair) for pair in combinations_with_replacement(factors, 2)]
    crossings += [crossed(*codes) for codes in (factors, given) if codes]
    n_explained = max((sum(_fills_a_cell(found, cells) for found in close) for cells in crossings), default=0)
    return [found for found in sets if found.is_copy or (found in close and 2 * n_explained <= len(close))]


def _share_a_value(found: RepeatSet, codes: Array) -> bool:
    return bool(np.ptp(codes[list(found.rows)]) == 0 and codes[found.rows[0]] >= 0)


def _fills_a_cell(found: RepeatSet, cells: Array) -> bool:
    """All of one cell; or all but one sample of it, which may be an outlier, unless the set is that tight.

    A sample of another cell may stand in that one's place, as after a swap of labels.
    """
    of_repeats = cells[list(found.rows)]
    cell = np.sort(of_repeats)[len(of_repeats) // 2]  # the majority's
    n_inside = int(np.sum(of_repeats == cell))
    n_lacking, n_foreign = int(np.sum(cells == cell)) - n_inside, len(of_repeats) - n_inside
    is_whole = n_foreign <= n_lacking <= (0 if found.is_technical_replicate else 1)
    return bool(cell >= 0 and n_inside > 1 and is_whole)


def _each_alone_if_unknown(codes: Array) -> Array:
    return np.where(codes < 0, codes.max() + 1 + np.arange(len(codes)), codes)


def _joined(partitions: list[Array], n_samples: int) -> Array:
    """Codes that join all samples that any of the partitions joins."""
    if len(partitions) < 2:
        return crossed(*partitions) if partitions else np.arange(n_samples)
    firsts = [np.unique(codes, return_index=True, return_inverse=True) for codes in partitions]
    ends = (
        np.tile(np.arange(n_samples), len(partitions)),
        np.concatenate([first[members] for _, first, members in firsts]),
    )
    return connected_components(sparse.coo_array((np.ones(len(ends[0])), ends), (n_samples,) * 2), directed=False)[1]
