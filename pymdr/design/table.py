"""The sample table as the caller gives it, and its columns as variables with their roles."""

import warnings
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from pymdr._support.wording import spelling
from pymdr.core import Array
from pymdr.design import roles
from pymdr.design.formula import COLUMN, Expression, Formula
from pymdr.design.relations import determines, is_numbered, pairs_with
from pymdr.design.roles import Role
from pymdr.design.terms import Term
from pymdr.design.transformations import transformed
from pymdr.design.variables import Unusable, Variable, classes_in_titles, read_variable
from pymdr.errors import OptionError, PymdrWarning
from pymdr.scoring.labels import encode

_OWN_VALUE = 0.6  # of the sources: so many have a value to themselves


@dataclass(frozen=True, eq=False)
class SampleTable:
    """What the caller knows of the samples besides their values."""

    names: list[str]
    columns: pd.DataFrame
    labels: str = ""  # a column, as are the `groups`
    groups: str = ""
    are_independent: bool = False  # on the caller's word
    formula: Formula | None = None
    batches: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    technical: Mapping[str, Array] = field(default_factory=dict)  # measures of the libraries that may be causes
    derived: Collection[str] = ()  # columns that were computed from the values
    seen: tuple[str, ...] = ()  # columns that a batch correction was told to keep, so that no test of them is fair
    are_cells: bool = False
    seeks_repeats: bool = True
    sample: str = ""  # the column that names the cells' samples

    @cached_property
    def factors(self) -> dict[str, Expression]:
        """The formula's factors by their variables' names. A column gives its name to the first that is made of it."""
        factors: dict[str, Expression] = {}
        for factor in sorted(self.formula.factors if self.formula else (), key=lambda token: token.kind != COLUMN):
            is_first = len(factor.columns) == 1 and factor.columns[0] not in factors
            factors[factor.columns[0] if is_first else factor.written()] = factor
        return factors

    @property
    def given_terms(self) -> list[tuple[str, ...]] | None:
        names = {factor: name for name, factor in self.factors.items()}
        return None if self.formula is None else [tuple(names[piece] for piece in term) for term in self.formula.terms]

    @cached_property
    def units(self) -> list[tuple[str, ...]]:
        """The columns whose combinations the caller has named as sources."""
        units = list(self.formula.units if self.formula else ())
        return list(dict.fromkeys([*units, (self.groups,)])) if self.groups else units

    @property
    def names_its_sources(self) -> bool:
        return bool(self.units) or self.are_independent

    def variable(self, name: str) -> Variable:
        """The column by the one rule, unless the caller has overruled that."""
        if name in self.factors and self.factors[name].kind != COLUMN:
            return transformed(self.factors[name], self.columns, name)
        values = self.columns[name]
        if name != self.labels and any(name in unit for unit in self.units):  # an identifier's case has no meaning
            return Variable(
                name,
                pd.Series(encode(values, len(values), name, ignore_case=True).as_categorical()),
                is_written_as_numbers=values.dtype.kind in "iuf",
            )
        variable = read_variable(values, name)
        if name in self.batches and not variable.has_classes and (variable.values.dropna() % 1 == 0).all():
            as_classes = read_variable(values, name, as_classes=True)
            return variable if as_classes.why_unusable else as_classes
        if (
            roles.names_individuals(name)
            and name != self.labels
            and not variable.has_classes
            and (variable.values.dropna() % 1 == 0).all()
        ):
            return read_variable(values, name, as_classes=True)  # mouse 14 is not twice mouse 7
        if name == self.labels and variable.why_unusable == Unusable.IDENTIFIER:
            return classes_in_titles(variable) or variable
        return variable


@dataclass(frozen=True, eq=False)
class Columns:
    variables: dict[str, Variable]  # those that can be tested
    left_out: dict[str, Unusable]
    sources: list[Variable]  # whose samples are not independent


def read_columns(table: SampleTable) -> Columns:
    asked_by = dict.fromkeys(table.factors, "design") | dict.fromkeys(table.batches, "batch")
    if table.labels:
        asked_by[table.labels] = "labels"
    named = {*asked_by, *(column for unit in table.units for column in unit), table.sample}
    _require_one_role(table, named)
    left_out = {name: Unusable.DERIVED for name in table.derived if name in table.columns and name not in named}
    left_out |= dict.fromkeys(table.ignored, Unusable.IGNORED)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PymdrWarning)  # the findings name the spellings that were merged
        names = dict.fromkeys([*table.columns, *table.factors])
        read = {name: table.variable(name) for name in names if name not in left_out}
    for name, variable in read.items():
        if name in asked_by:
            _require_usable(variable, asked_by[name])
        elif variable.why_unusable:
            left_out[name] = variable.why_unusable
        elif name not in named and roles.is_bookkeeping(name, table.columns[name], variable.is_date):
            left_out[name] = Unusable.BOOKKEEPING
    _require_intercept(table, read)
    read = {name: replace(variable, role=_presumed_role(variable, table)) for name, variable in read.items()}
    _read_titles(read, left_out)
    sources = _sources(table, read, left_out)
    read = {
        name: sources.get(name) or _beside_sources(variable, table, sources.values()) for name, variable in read.items()
    }
    batches = [variable for name, variable in read.items() if variable.is_batch and name not in left_out]
    read = {name: _beside_batches(variable, batches) for name, variable in read.items()}
    variables = {name: variable for name, variable in read.items() if name not in left_out}
    for name, values in table.technical.items():
        variables.setdefault(name, Variable(name, pd.Series(values, dtype=float), is_technical=True))
    return Columns(variables, {name: left_out[name] for name in names if name in left_out}, list(sources.values()))


def _require_one_role(table: SampleTable, named: set[str]) -> None:
    if twice := [name for name in table.ignored if name in named]:
        raise OptionError("ignore", f"names {twice[0]!r}, which another option or the design needs.")
    if table.labels in table.batches:
        raise OptionError("batch", f"names {table.labels!r}, which is given as {spelling().option('labels')} too.")


def _require_usable(variable: Variable, option: str) -> None:
    """A column that the caller names may have mostly rare classes."""
    why = variable.why_unusable
    if why in (Unusable.IDENTIFIER, Unusable.TOO_MANY_LEVELS) and variable.n_levels < variable.is_known.sum():
        return
    if why == Unusable.IDENTIFIER:
        raise OptionError(
            option,
            f"cannot be tested: each sample has its own value of {variable.name!r}, so no class has replicates. If "
            "the values hold a replicate's number, drop it.",
        )
    if why:
        raise OptionError(option, f"cannot be tested: the column {variable.name!r} is {why}.")


def _require_intercept(table: SampleTable, read: Mapping[str, Variable]) -> None:
    """A term of classes spans the intercept, so that ~ 0 + group is the same model as ~ group."""
    if table.formula is None or table.formula.has_intercept:
        return
    if not any(all(read[name].has_classes for name in term) for term in table.given_terms or ()):
        raise OptionError(
            "design", "has no intercept, which would tie every gene's level to 0. Leave the intercept in."
        )


def _presumed_role(variable: Variable, table: SampleTable) -> Role:
    if variable.origin == table.labels:
        return Role.LABELS
    if variable.origin in table.batches or variable.is_date or roles.names_batches(variable.origin, variable.levels):
        return Role.BATCH
    return Role.COVARIATE


def _beside_sources(variable: Variable, table: SampleTable, sources: Iterable[Variable]) -> Variable:
    """What is only known of a column once the sources are."""
    if variable.role == Role.COVARIATE and roles.names_replicates(variable.name):
        return replace(variable, role=Role.BATCH)
    # A mother's weight recurs in her litter, and is a measurement all the same.
    may_measure = (
        variable.has_classes and variable.is_written_as_numbers and not variable.call and variable.n_levels > 4
    )
    if may_measure and any(
        variable.n_levels > _OWN_VALUE * source.n_levels and determines(source, variable) for source in sources
    ):
        return replace(read_variable(table.columns[variable.name], variable.name, as_classes=False), role=variable.role)
    return variable


def _beside_batches(variable: Variable, batches: Iterable[Variable]) -> Variable:
    """Mere codes that divide the samples as a batch does are another name for it."""
    is_code = variable.role == Role.COVARIATE and is_numbered(variable)
    if is_code and any(determines(variable, batch) and determines(batch, variable) for batch in batches):
        return replace(variable, role=Role.BATCH)
    return variable


def _read_titles(read: dict[str, Variable], left_out: dict[str, Unusable]) -> None:
    """If no column holds any biology, the samples' titles may."""
    if any(not variable.is_batch for name, variable in read.items() if name not in left_out):
        return
    for name, variable in read.items():
        is_title = left_out.get(name) == Unusable.IDENTIFIER and not variable.is_batch
        if is_title and (classes := classes_in_titles(variable)):
            read[name] = classes
            del left_out[name]
            return


def _sources(table: SampleTable, read: Mapping[str, Variable], left_out: Mapping[str, Unusable]) -> dict[str, Variable]:
    if table.names_its_sources:
        sources = [_combined([read[column] for column in unit]) for unit in table.units]
    else:
        usable = [variable for name, variable in read.items() if name not in left_out]
        candidates = [variable for name, variable in read.items() if name not in table.batches]
        sources = [variable for variable in candidates if _is_source(variable, usable, read.get(table.labels))]
    if table.sample and table.sample not in {source.name for source in sources} and not table.are_independent:
        sources.append(read_variable(table.columns[table.sample], table.sample, as_classes=True))
    return {
        source.name: source if source.name == table.labels else replace(source, role=Role.SUBJECT)
        for source in sources
        if source.n_levels < source.is_known.sum()
    }


def _combined(variables: list[Variable]) -> Variable:
    """Mouse 1 of one cage is not mouse 1 of another."""
    if len(variables) == 1:
        return variables[0]
    term = Term(tuple(variables))
    names = pd.concat([variable.values.astype(str) for variable in variables], axis=1).agg(":".join, axis=1)
    values = names.where(np.isin(names.index, term.rows)).astype("category")
    return Variable(term.name, values, column=variables[-1].name)


def _is_source(variable: Variable, usable: list[Variable], labels: Variable | None) -> bool:
    """A column that names individuals; or one of mere codes that pairs the samples, or lies inside the labels."""
    if variable.has_classes and roles.names_individuals(variable.name):
        return variable.n_levels > 1
    if variable not in usable or variable.role != Role.COVARIATE or not is_numbered(variable):
        return False
    if labels is not None and variable.n_levels > labels.n_levels and determines(variable, labels):
        return True
    return any(pairs_with(variable, other) for other in usable if not other.is_batch)
