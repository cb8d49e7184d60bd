"""Samples whose genes belong to another row of the sample table, and the table with them put right.

`swap_search` weighs the changes. Here it is decided whom they name, and what is sure enough to mend.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import comb, log

import numpy as np
import pandas as pd
from scipy.special import softmax

from pymdr.core import Array
from pymdr.design.effects import Effect
from pymdr.design.model import SampleModel
from pymdr.design.relations import Link
from pymdr.design.roles import Role
from pymdr.design.search import NOTEWORTHY, FittedModel
from pymdr.design.terms import crossed
from pymdr.design.variables import Variable
from pymdr.exploration.flags import Flag, FlagKind
from pymdr.exploration.swap_search import (
    NOTICEABLE,
    Change,
    Factor,
    SwapSearch,
    Weighed,
    count_departures,
)
from pymdr.scoring.uncertainty import LEVEL

CHANGE_COLUMN = "pymdr_change"
_BEYOND_CHANCE = -log(0.03)  # the evidence; `make calibrate` shows how often that is reached by chance
FEWEST_SAMPLES = 6
_SMALL_STUDY = 16  # samples
_COHORT = 40  # samples; among so many, classes that overlap show as such
_MOST_WRONG = 0.2  # of the samples
_FEW = 0.05  # likewise; a column that more samples do not follow accuses none
_SMALLEST_CLASS = 5  # that can have exceptions


@dataclass(frozen=True)
class Exchange:
    rows: tuple[int, int]
    columns: tuple[str, ...] | None  # None for all


@dataclass(frozen=True)
class Swaps:
    searched: list[str]
    flags: list[Flag]
    exchanges: list[Exchange]  # those that are sure


def find_swaps(fit: FittedModel, alone: Sequence[Effect], rows: Array, sex: tuple[str, Array] | None) -> Swaps:
    """Among the samples `rows`. `sex` is a column, with the code of the class that each sample's markers show."""
    model, shares = fit.tester.model, {effect.column: effect.adjusted_share for effect in alone}
    variables = [each for each in model.originals if each.has_classes and each.name not in model.seen]
    variables = [each for each in variables if np.sum(np.bincount(each.codes[rows] + 1)[1:] >= 2) >= 2]
    searched = [each.name for each in variables if not each.is_batch]
    markers = {sex[0]: sex[1][rows]} if sex else {}
    terms = {name for term in fit.all_terms for name in term.names}
    if len(rows) >= _COHORT:
        variables = [each for each in variables if each.name in (*terms, *markers) or shares[each.name] >= NOTEWORTHY]
    elif len(rows) < _SMALL_STUDY:  # a swap can hide every effect from the tests
        terms.update(sorted((each.name for each in variables), key=lambda name: -shares[name])[:2])
    if len(rows) < FEWEST_SAMPLES or all(each.is_batch for each in variables):
        return Swaps(searched, [], [])
    factors = [
        Factor(each.codes[rows], each.is_batch, each.name in terms, markers.get(each.name)) for each in variables
    ]
    inquiry = _Inquiry(SwapSearch.of(fit.tester.space.scores[rows], factors), variables, rows)
    question = fit.question.name if fit.question and shares.get(fit.question.name, 0) >= NOTEWORTHY else ""
    flags, exchanges, unfollowed = inquiry.conclude(question)
    return Swaps([name for name in searched if name not in unfollowed], flags, exchanges)


@dataclass(frozen=True, eq=False)
class _Inquiry:
    search: SwapSearch
    variables: list[Variable]  # of the search's columns
    rows: Array  # the samples that its rows are

    @property
    def most_wrong(self) -> int:
        return max(min(4, len(self.rows) // 3), int(_MOST_WRONG * len(self.rows)))

    def conclude(self, question: str) -> tuple[list[Flag], list[Exchange], list[str]]:
        """With the columns that too many samples depart from. Only in the `question` are those samples named."""
        accepted, given = self.accepted_changes(), self.search.given
        mended, settled = _with(given, accepted), {row for each in accepted for row in each.change.rows}
        flags, exchanges, unfollowed = [], [], []
        for column, variable in enumerate(self.variables):
            changes = [each for each in accepted if self.main_column(each) == column]
            if not changes and variable.name != question:
                continue
            exceptions, codes = self.exceptions(mended, column, settled), given[:, column]
            atypical = {
                row: code for row, code in exceptions.items() if np.isin(codes, (codes[row], code)).sum() >= _COHORT
            }
            if self.is_followed(changes, len(exceptions)):
                for each in changes:
                    named, exchange = self.explained(
                        each, [other for other in accepted if other is not each], exceptions
                    )
                    flags += named
                    exchanges += [exchange] if exchange else []
            else:
                atypical |= {row: mended[row, column] for each in changes for row in each.change.rows}
                unfollowed += [variable.name] if changes else []
            if variable.name == question:
                flags += [self.flag(row, FlagKind.ATYPICAL, column, code) for row, code in sorted(atypical.items())]
        firsts = {flag.row: flag for flag in reversed(flags)}
        return [flag for flag in flags if firsts[flag.row] is flag], exchanges, unfollowed

    def accepted_changes(self) -> list[Weighed]:
        """One wrong label hides another, so changes are tried one after the other, and judged together."""
        table, path, settled = self.search.given, list[Weighed](), set[int]()
        while len(settled) < self.most_wrong:
            ranked = self.search.ranked_changes(table, settled)
            best = next((each for each in ranked if len(settled) + len(each.change.rows) <= self.most_wrong), None)
            if best is None or best.evidence < -_BEYOND_CHANCE:
                break
            path.append(best)
            table = best.change.applied_to(table)
            settled.update(best.change.rows)
        totals = np.cumsum([0.0, *(each.evidence for each in path)])
        path = path[: totals.argmax()] if totals.max() > _BEYOND_CHANCE else []
        # None may owe its place to the evidence for another.
        tables = [_with(self.search.given, [other for other in path if other is not each]) for each in path]
        again = [self.search.weighed(table, each.change) for table, each in zip(tables, path, strict=True)]
        return [each for each in again if each.evidence > _BEYOND_CHANCE]

    def main_column(self, weighed: Weighed) -> int:
        """The biological one that gains most; the sex only if it is alone."""
        biology = [column for column in weighed.gains if not self.variables[column].is_batch]
        return max(biology, key=lambda each: (self.search.factors[each].markers is None, weighed.gains[each]))

    def is_followed(self, changes: Sequence[Weighed], n_exceptions: int) -> bool:
        """Whether so few samples depart from a column that they must be mistakes. Two clean exchanges still are."""
        n_departing = n_exceptions + sum(len(each.change.rows) for each in changes)
        are_exchanges = not n_exceptions and all(each.change.is_exchange for each in changes)
        return n_departing <= max(4 if are_exchanges else 2, _FEW * len(self.rows))

    def exceptions(self, table: Array, column: int, settled: set[int]) -> dict[int, int]:
        """Where the classes are real, the samples that lie with another class, each with its code.

        They hide each other, so all are moved before any is judged.
        """
        search, codes, moved = self.search, table[:, column].copy(), dict[int, int]()
        if search.factors[column].markers is not None:
            return {}
        while len(moved) < self.most_wrong:
            costs = search.move_costs(codes, _SMALLEST_CLASS)
            costs[[*settled, *moved]] = np.inf
            row, code = divmod(int(costs.argmin()), costs.shape[1])
            if costs[row, code] >= 0:
                break
            moved[row] = codes[row] = code

        def fit(changed: Array, classes: Array) -> float:
            whole = np.where(np.arange(table.shape[1]) == column, changed[:, None], table)
            return search.fit(whole, column, classes, search.beyond[column]).per_axis

        found, least_fit = {}, log(comb(codes.max() + 1, 2) / LEVEL)
        for row, code in moved.items():
            classes = np.sort([table[row, column], code])
            undone = np.where(np.arange(len(codes)) == row, table[:, column], codes)
            if fit(table[:, column], classes) > least_fit and fit(codes, classes) - fit(undone, classes) > 1:
                found[row] = code
        return found

    def explained(
        self, found: Weighed, others: Sequence[Weighed], exceptions: dict[int, int]
    ) -> tuple[list[Flag], Exchange | None]:
        """The samples that a change names, once the other changes are made; and the change, if it is sure."""
        table, change, column = _with(self.search.given, others), found.change, self.main_column(found)
        ranked = self.search.ranked_changes(table, {row for other in others for row in other.change.rows}) or [found]
        chances, of_these_rows = Counter[int](), 0.0
        for each, chance in zip(ranked, softmax([max(each.evidence, -1e9) for each in ranked]), strict=True):
            chances.update(dict.fromkeys(each.change.rows, chance))
            of_these_rows += chance if each.change.rows == change.rows else 0
        fits, rival = change.applied_to(table)[:, column], self.rival(table, change, column)
        flags = [self.flag(row, FlagKind.MISLABELLED, column, fits[row], found.evidence, rival) for row in change.rows]
        if not change.is_exchange and of_these_rows > 1 / 2:
            return flags, None

        # Any other sample that has gone between the same two classes could be the partner.
        codes, classes = self.search.given[:, column], set(table[[change.row, change.other], column])
        alike = [row for row, code in exceptions.items() if {codes[row], code} == classes]
        for other in (other.change for other in others if column in other.change.columns):
            alike += other.rows if {codes[other.row], codes[other.other]} == classes else ()
        if alike or of_these_rows < 1 - LEVEL:
            candidates = sorted({*change.rows, *alike, *(row for row, chance in chances.items() if chance > 2 * LEVEL)})
            named = tuple(self.rows[candidates].tolist())
            blank = replace(flags[0], fits="", candidates=named)
            return [replace(blank, row=row) for row in named], None

        whole = self.search.weighed(
            table, self.search.whole_rows(table, change.row, change.other, range(len(self.variables)))
        )
        shown = [each for each, gain in found.gains.items() if gain > NOTICEABLE and each != column]
        also = tuple(self.variables[each].name for each in shown if not self.variables[each].is_batch)
        first, second = self.rows[[change.row, change.other]].tolist()
        flags = [replace(flag, partner=first + second - flag.row, also=also) for flag in flags]
        if rival:
            return flags, None
        some_stay = min(whole.gains.values()) < -NOTICEABLE
        moving = tuple(self.variables[each].name for each in (column, *shown))
        return flags, Exchange((first, second), moving if some_stay else None)

    def rival(self, table: Array, change: Change, column: int) -> str:
        """A term that the change brings the column into line with. The samples may only be following that one."""
        after = change.applied_to(table)
        for other, factor in enumerate(self.search.factors):
            if factor.is_term and other not in change.columns and other in self.search.nested[column]:
                before_and_after = [count_departures(each[:, other], each[:, column]) for each in (table, after)]
                if before_and_after[0] > before_and_after[1] == 0:
                    return self.variables[other].name
        return ""

    def flag(self, row: int, kind: FlagKind, column: int, code: int, size: float = np.nan, rival: str = "") -> Flag:
        variable = self.variables[column]
        return Flag(int(self.rows[row]), kind, size, variable.name, variable.levels[code], rival=rival)


def _with(table: Array, changes: Sequence[Weighed]) -> Array:
    given, table = table, table.copy()
    for change in (each.change for each in changes):  # each row changes once, and so from what was given
        table[list(change.rows)] = change.applied_to(given)[list(change.rows)]
    return table


def mended_table(
    table: pd.DataFrame, model: SampleModel, exchanges: Sequence[Exchange], flags: Sequence[Flag]
) -> pd.DataFrame | None:
    """With the sure exchanges made, the wrong sexes corrected, and a column that says so. None if nothing changes.

    Every value is taken from another sample, so it keeps its type and spelling.
    """
    table, n = table.drop(columns=CHANGE_COLUMN, errors="ignore").reset_index(drop=True), len(table)
    sources = pd.DataFrame({name: np.arange(n) for name in table})  # the row that each cell comes from
    notes = pd.Series("", range(n), dtype=object)
    staying = [name for name in table if model.left_out.get(name) == "derived" or _names_them(table[name], model)]
    for exchange in exchanges:
        rows, changed = list(exchange.rows), sources.copy()
        columns = (
            list(table.columns.difference(staying))
            if exchange.columns is None
            else _with_followers(exchange.columns, model)
        )
        changed.loc[rows, columns] = sources.loc[rows[::-1], columns].to_numpy()
        if _keeps_the_design(changed, model):
            what = "" if exchange.columns is None else f"{', '.join(columns)} "
            sources, notes[rows] = changed, [f"{what}exchanged with {model.names[row]}" for row in rows[::-1]]
    for flag in flags:
        sex = model.variables.get(flag.column) if flag.kind == FlagKind.SEX else None
        if sex is not None and flag.fits in sex.levels and not notes[flag.row]:
            changed = sources.copy()
            changed.loc[flag.row, sex.name] = np.argmax(sex.values == flag.fits)
            if _keeps_the_design(changed, model):
                sources, notes[flag.row] = changed, f"{sex.name} was {sex.values[flag.row]}"
    if not notes.any():
        return None
    mended = pd.DataFrame(
        {name: _as_written(table[name]).array.take(rows.to_numpy()) for name, rows in sources.items()}
    )
    return mended.assign(**{CHANGE_COLUMN: notes})


def _as_written(values: pd.Series) -> pd.Series:
    """One gap turns a column of whole numbers into floats, which would be written as 1.0."""
    is_whole = values.dtype.kind == "f" and values.hasnans and (values.dropna() % 1 == 0).all()
    return values.astype("Int64") if is_whole and values.abs().max() < 2**53 else values


def _names_them(values: pd.Series, model: SampleModel) -> bool:
    """A column that repeats the samples' names must go on doing so."""
    return values.astype(str).tolist() == model.names


def _with_followers(columns: Sequence[str], model: SampleModel) -> list[str]:
    """A second name for a column changes with it."""
    copies = [each.column for each in model.relations if each.link == Link.COPY and each.others[0] in columns]
    return [*columns, *copies]


def _keeps_the_design(sources: pd.DataFrame, model: SampleModel) -> bool:
    """Whether every sample has a combination of the biological classes that the table had."""
    biology = [
        variable
        for name, variable in model.variables.items()
        if variable.has_classes and variable.role in (Role.LABELS, Role.COVARIATE) and name in sources
    ]
    cells = crossed(
        np.zeros(2 * len(sources), dtype=int),
        *(np.append(each.codes, each.codes[sources[each.name]]) for each in biology),
    )
    return bool(np.isin(cells[len(sources) :], cells[: len(sources)]).all())
