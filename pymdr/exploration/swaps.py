"""Samples whose genes belong to another row of the sample table.

`swap_search` weighs the changes. Here it is decided whom they name, and what is sure enough to mend.
"""

from abc import ABC
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from math import comb, log

import numpy as np
from scipy.special import softmax

from pymdr._support.wording import listed, listed_in_quotes
from pymdr.core import Array
from pymdr.design.effects import Effect
from pymdr.design.model import SampleModel
from pymdr.design.search import NOTEWORTHY, FittedModel
from pymdr.design.variables import Variable
from pymdr.exploration.flags import Action, Flag
from pymdr.exploration.mending import Exchange
from pymdr.exploration.sex import is_sex
from pymdr.exploration.swap_search import (
    NOTICEABLE,
    Change,
    Factor,
    SwapSearch,
    Weighed,
    count_departures,
)
from pymdr.findings import (
    Check,
    ColumnName,
    ColumnNames,
    Finding,
    SampleName,
    SampleNames,
    Size,
    Status,
    Unlisted,
    Words,
    finding,
)
from pymdr.scoring.uncertainty import LEVEL

_BEYOND_CHANCE = -log(0.03)  # the evidence; `make calibrate` shows how often that is reached by chance
FEWEST_SAMPLES = 6
_SMALL_STUDY = 16  # samples
_COHORT = 40  # samples; among so many, classes that overlap show as such
_MOST_WRONG = 0.2  # of the samples
_FEW = 0.05  # likewise; a column that more samples do not follow accuses none
_MOST_BETWEEN = 4  # samples, however large the study
_SMALLEST_CLASS = 5  # that can have exceptions
_FEW_SAMPLES = 14  # among which another factor may follow a column by chance
_CHECK_RECORDS = "Check your records or a marker gene."
_INFLATES = "Relabelling or dropping a sample only because it does not fit inflates any later test."


@dataclass(frozen=True)
class Swaps:
    searched: list[str]
    flags: list[Flag]
    exchanges: list[Exchange]  # those that are sure


def find_swaps(fit: FittedModel, alone: Sequence[Effect], rows: Array, sex: tuple[str, Array] | None) -> Swaps:
    """Among the samples `rows`. `sex` is a column, with the code of the class that each sample's markers show."""
    model, shares = fit.tester.model, {effect.column: effect.adjusted_share for effect in alone}
    variables = [variable for variable in model.originals if variable.has_classes and variable.name not in model.seen]
    variables = [variable for variable in variables if np.sum(np.bincount(variable.codes[rows] + 1)[1:] >= 2) >= 2]
    searched = [variable.name for variable in variables if not variable.is_batch]
    markers = {sex[0]: sex[1][rows]} if sex else {}
    terms = {name for term in fit.all_terms for name in term.names}
    if len(rows) >= _COHORT:
        variables = [
            variable
            for variable in variables
            if variable.name in (*terms, *markers) or shares[variable.name] >= NOTEWORTHY
        ]
    elif len(rows) < _SMALL_STUDY:  # a swap can hide every effect from the tests
        terms.update(sorted((variable.name for variable in variables), key=lambda name: -shares[name])[:2])
    if len(rows) < FEWEST_SAMPLES or all(variable.is_batch for variable in variables):
        return Swaps(searched, [], [])
    factors = [
        Factor(variable.codes[rows], variable.is_batch, variable.name in terms, markers.get(variable.name))
        for variable in variables
    ]
    inquiry = _Inquiry(SwapSearch.of(fit.tester.space.scores[rows], factors), variables, rows, model)
    # The sexes differ in a few genes, which have a check of their own. In all others a sample lies with neither.
    asked = fit.question
    can_lie_with_another = asked and shares.get(asked.name, 0) >= NOTEWORTHY and not is_sex(asked.variables[0])
    question = asked.name if asked and can_lie_with_another else ""
    flags, exchanges, unfollowed = inquiry.conclude(question)
    return Swaps([name for name in searched if name not in unfollowed], flags, exchanges)


@dataclass(frozen=True, eq=False)
class _Inquiry:
    search: SwapSearch
    variables: list[Variable]  # of the search's columns
    rows: Array  # the samples that its rows are
    model: SampleModel

    @property
    def most_wrong(self) -> int:
        return max(min(4, len(self.rows) // 3), int(_MOST_WRONG * len(self.rows)))

    def conclude(self, question: str) -> tuple[list[Flag], list[Exchange], list[str]]:
        """With the columns that too many samples depart from. Only in the `question` are those samples named."""
        accepted, given = self.accepted_changes(), self.search.given
        mended, settled = _with(given, accepted), {row for weighed in accepted for row in weighed.change.rows}
        flags, exchanges, unfollowed = list[Flag](), list[Exchange](), list[str]()
        for column, variable in enumerate(self.variables):
            changes = [weighed for weighed in accepted if self.main_column(weighed) == column]
            if not changes and variable.name != question:
                continue
            exceptions, codes = self.exceptions(mended, column, settled), given[:, column]
            atypical = {
                row: code for row, code in exceptions.items() if np.isin(codes, (codes[row], code)).sum() >= _COHORT
            }
            if self.is_followed(changes, exceptions, codes):
                for weighed in changes:
                    named, exchange = self.explained(
                        weighed, [other for other in accepted if other is not weighed], exceptions
                    )
                    flags += named
                    exchanges += [exchange] if exchange else []
            else:
                atypical |= {row: mended[row, column] for weighed in changes for row in weighed.change.rows}
                unfollowed += [variable.name] if changes else []
            if variable.name == question:
                flags += [Atypical(*self.facts(row, column, code)) for row, code in sorted(atypical.items())]
        firsts = {flag.row: flag for flag in reversed(flags)}
        return [flag for flag in flags if firsts[flag.row] is flag], exchanges, unfollowed

    def accepted_changes(self) -> list[Weighed]:
        """One wrong label hides another, so changes are tried one after the other, and judged together."""
        table, path, settled = self.search.given, list[Weighed](), set[int]()
        while len(settled) < self.most_wrong:
            ranked = self.search.ranked_changes(table, settled)
            best = next(
                (weighed for weighed in ranked if len(settled) + len(weighed.change.rows) <= self.most_wrong), None
            )
            if best is None or best.evidence < -_BEYOND_CHANCE:
                break
            path.append(best)
            table = best.change.applied_to(table)
            settled.update(best.change.rows)
        totals = np.cumsum([0.0, *(weighed.evidence for weighed in path)])
        path = path[: totals.argmax()] if totals.max() > _BEYOND_CHANCE else []
        # None may owe its place to the evidence for another.
        tables = [_with(self.search.given, [other for other in path if other is not weighed]) for weighed in path]
        again = [self.search.weighed(table, weighed.change) for table, weighed in zip(tables, path, strict=True)]
        return [weighed for weighed in again if weighed.evidence > _BEYOND_CHANCE]

    def main_column(self, weighed: Weighed) -> int:
        """The biological one that gains most; the sex only if it is alone."""
        biology = [column for column in weighed.gains if not self.variables[column].is_batch]
        return max(biology, key=lambda place: (self.search.factors[place].markers is None, weighed.gains[place]))

    def is_followed(self, changes: Sequence[Weighed], exceptions: dict[int, int], codes: Array) -> bool:
        """Whether so few samples depart from a column that they must be mistakes. Two clean exchanges still are.

        Where a number of others lie between the same two classes, those that a change names are only their extremes.
        """
        n_departing = len(exceptions) + sum(len(weighed.change.rows) for weighed in changes)
        are_exchanges = not exceptions and all(weighed.change.is_exchange for weighed in changes)
        crossed = [{codes[weighed.change.row], codes[weighed.change.other]} for weighed in changes]
        n_between = sum({codes[row], code} in crossed for row, code in exceptions.items())
        return n_between <= _MOST_BETWEEN and n_departing <= max(4 if are_exchanges else 2, _FEW * len(self.rows))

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
        for weighed, chance in zip(ranked, softmax([max(weighed.evidence, -1e9) for weighed in ranked]), strict=True):
            chances.update(dict.fromkeys(weighed.change.rows, chance))
            of_these_rows += chance if weighed.change.rows == change.rows else 0
        fits, rival = change.applied_to(table)[:, column], self.rival(table, change, column)
        if not change.is_exchange and of_these_rows > 1 / 2:
            return [Mislabelled(*self.facts(change.row, column, fits[change.row]), rival, found.evidence)], None

        # Any other sample that has gone between the same two classes could be the partner.
        codes, classes = self.search.given[:, column], set(table[[change.row, change.other], column])
        alike = [row for row, code in exceptions.items() if {codes[row], code} == classes]
        for other in (other.change for other in others if column in other.change.columns):
            alike += other.rows if {codes[other.row], codes[other.other]} == classes else ()
        if alike or of_these_rows < 1 - LEVEL:
            candidates = sorted({*change.rows, *alike, *(row for row, chance in chances.items() if chance > 2 * LEVEL)})
            rows = self.rows[candidates].tolist()
            names = tuple(self.model.names[row] for row in rows)
            status = Status.LOOK if rival or len(rows) < 3 else Status.STOP
            name = self.variables[column].name
            return [
                ExchangedAmong(row, names, name, found.evidence, row == rows[0], status=status) for row in rows
            ], None

        shown = [place for place, gain in found.gains.items() if gain > NOTICEABLE and place != column]
        also = tuple(self.variables[place].name for place in shown if not self.variables[place].is_batch)
        first, second = self.rows[[change.row, change.other]].tolist()
        # A table that contradicts itself is wrong in any case. A batch that nearly has the classes may be what shows.
        status = Status.LOOK if rival and self.model.variables[rival].is_batch else Status.STOP
        flags: list[Flag] = [
            Exchanged(
                *self.facts(row, column, fits[row]),
                rival=rival,
                evidence=found.evidence,
                partner=self.model.names[self.rows[other]],
                also=also,
                n_samples=self.model.n_samples,
                is_first=row < other,
                status=status,
            )
            for row, other in permutations(change.rows)
        ]
        if rival:
            return flags, None
        moving = (column, *shown)
        some_stay = self.rest_stays(table, replace(change, columns=moving))
        names = tuple(self.variables[place].name for place in moving)
        return flags, Exchange((first, second), names if some_stay else None)

    def rest_stays(self, table: Array, exchange: Change) -> bool:
        """Whether the genes are against exchanging some other column of the two rows too.

        That is judged once the exchange is made: while a label is wrong, its effect is noise to the other columns.
        """
        whole = self.search.whole_rows(table, exchange.row, exchange.other, range(len(self.variables)))
        rest = replace(whole, columns=tuple(place for place in whole.columns if place not in exchange.columns))
        if not rest.columns:
            return False
        return min(self.search.weighed(exchange.applied_to(table), rest).gains.values()) < -NOTICEABLE

    def rival(self, table: Array, change: Change, column: int) -> str:
        """A term that the change brings the column into line with. The samples may only be following that one."""
        after = change.applied_to(table)
        for other, factor in enumerate(self.search.factors):
            if factor.is_term and other not in change.columns and other in self.search.nested[column]:
                before_and_after = [
                    count_departures(version[:, other], version[:, column]) for version in (table, after)
                ]
                if before_and_after[0] > before_and_after[1] == 0:
                    return self.variables[other].name
        return ""

    def facts(self, row: int, column: int, code: int) -> tuple[int, str, str, str, str]:
        """The fields of a `WrongClass`, for a row whose genes are those of the class `code`."""
        variable, sample = self.variables[column], int(self.rows[row])
        recorded = str(variable.values.iloc[sample])
        return sample, self.model.names[sample], variable.name, recorded, variable.levels[code]


def _with(table: Array, changes: Sequence[Weighed]) -> Array:
    given, table = table, table.copy()
    for change in (weighed.change for weighed in changes):  # each row changes once, and so from what was given
        table[list(change.rows)] = change.applied_to(given)[list(change.rows)]
    return table


def all_clear(searched: Sequence[str], shown: Collection[str], n_samples: int) -> list[Finding]:
    """A wrong label shows only between classes that differ clearly, as those of the `shown` columns do."""
    telling = tuple(name for name in searched if name in shown and n_samples >= FEWEST_SAMPLES)
    if telling:
        return [LabelsFine(telling, tuple(name for name in searched if name not in telling))]
    return [LabelsNotChecked(tuple(searched))] if searched else []


def _unless(rival: str) -> str:
    return f", unless the difference is that of {rival!r}" if rival else ""


@dataclass(frozen=True, eq=False, repr=False)
class WrongClass(Flag, ABC):
    sample: SampleName
    column: ColumnName
    recorded: str
    fits: str  # the class that its genes point to


@finding("mislabelled", Check.LABELS, Status.LOOK)
class Mislabelled(WrongClass):
    listed_as = "mislabelled"

    rival: str  # a column that it does follow, so that its own may simply have no effect
    evidence: Size

    def words(self) -> Words:
        sentence = (
            f"{self.sample} may be mislabelled: its {self.column!r} is {self.recorded}, but its genes are those of "
            f"{self.fits}{_unless(self.rival)}."
        )
        return Words(sentence, _INFLATES, _CHECK_RECORDS, f"May be mislabelled in {self.column!r}", self.sample)


@finding("exchanged", Check.LABELS, Status.STOP)
class Exchanged(Mislabelled):
    partner: SampleName
    also: ColumnNames  # further columns in which the exchange shows
    n_samples: int
    is_first: Unlisted[bool]
    is_mended: bool = False

    @property
    def partner_name(self) -> str:
        return self.partner

    @property
    def repeats_another(self) -> bool:
        return not self.is_first

    def words(self) -> Words:
        pair, columns = listed([self.sample, self.partner]), listed_in_quotes([self.column, *self.also])
        detail = (
            f"{self.sample} is recorded as {self.recorded} and has the genes of {self.fits}, and the other way round."
        )
        if self.n_samples <= _FEW_SAMPLES:
            detail += " Among so few samples, an unrecorded factor that nearly follows the column would look the same."
        advice = _CHECK_RECORDS
        if self.is_mended:
            advice += " The report has the mended sample table, which was not applied."
        sentence = f"{pair} look exchanged in {columns}{_unless(self.rival)}."
        return Words(sentence, f"{detail} {_INFLATES}", advice, "Also look exchanged", f"{pair} in {columns}")


@finding("exchanged_among", Check.LABELS, Status.STOP)
class ExchangedAmong(Flag):
    listed_as = "mislabelled"

    candidates: SampleNames
    column: ColumnName
    evidence: Size
    is_first: Unlisted[bool]

    @property
    def repeats_another(self) -> bool:
        return not self.is_first

    def words(self) -> Words:
        named = listed(self.candidates)
        sentence = f"Some of {named} look exchanged in {self.column!r}; the genes cannot tell which with which."
        if len(self.candidates) < 3:
            sentence = f"{named} may be exchanged in {self.column!r}, or just one may be mislabelled."
        return Words(sentence, "So no mended table is offered for them.", _CHECK_RECORDS)


@finding("atypical", Check.LABELS, Status.LOOK)
class Atypical(WrongClass):
    listed_as = "atypical"

    @property
    def action(self) -> Action:
        return Action.KEEP

    def words(self) -> Words:
        return Words(
            f"{self.sample} has the {self.column!r} {self.recorded}, but lies with {self.fits}.",
            f"These classes overlap, so it may well be a true exception. {_INFLATES}",
            _CHECK_RECORDS,
            f"Lying with another class of {self.column!r}",
            self.sample,
        )


@finding("labels_fine", Check.LABELS)
class LabelsFine(Finding):
    telling: ColumnNames
    too_alike: tuple[str, ...]

    def words(self) -> Words:
        sentence = f"No swap shows in {listed_in_quotes(self.telling)}."
        if not self.too_alike:
            return Words(sentence)
        return Words(sentence, f"The classes of {listed_in_quotes(self.too_alike)} differ too little to show one.")


@finding("labels_not_checked", Check.LABELS, Status.NOT_CHECKED)
class LabelsNotChecked(Finding):
    searched: tuple[str, ...]

    def words(self) -> Words:
        return Words("No classes differ enough to show a swap.", f"Searched were {listed_in_quotes(self.searched)}.")
