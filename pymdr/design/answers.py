"""What the test of a term comes to: an effect, none, or no possible test."""

from abc import ABC
from collections.abc import Sequence
from dataclasses import dataclass
from math import isnan

from pymdr._support.wording import counted, listed, listed_in_quotes, percent
from pymdr.design.caveats import ask_for_groups
from pymdr.design.effects import Effect
from pymdr.design.model import REPEATS
from pymdr.design.search import LabelTest
from pymdr.findings import Check, ColumnName, ColumnNames, Finding, PValue, Size, Status, Words, finding
from pymdr.scoring.uncertainty import LEVEL, stated_p

_MOST_CLASSES_NAMED = 4
_SHARE = "A share is the part of the variance of all genes that goes away once you know the column."


def share_after(share: float, after: Sequence[str]) -> str:
    """As in "12% of the variance after 'batch'"."""
    return f"{percent(share)} of the variance{_others(after, ' after')}"


def _others(after: Sequence[str], opening: str) -> str:
    others = [name for name in after if name != REPEATS]
    if not others:
        return ""
    return f"{opening} {listed_in_quotes(others) if len(others) < 3 else 'the other terms'}"


@dataclass(frozen=True, eq=False, repr=False)
class TermAnswer(Finding, ABC):
    """The fields are those of an `Effect`."""

    column: ColumnName
    after: ColumnNames
    unit: str
    levels: tuple[str, ...]
    share: Size
    p: PValue
    apart: bool = False
    least_p: float | None = None
    n_units: float | None = None
    adjusted_share: float | None = None
    p_if_independent: float | None = None  # in case the repeats that were guessed are none

    @property
    def term(self) -> str:
        if len(self.levels) == 2 and len("".join(self.levels)) < 40:
            return f"{self.column!r} ({self.levels[0]} or {self.levels[1]})"
        return repr(self.column)

    @property
    def classes(self) -> str:
        is_short = len(self.levels) <= _MOST_CLASSES_NAMED and all(self.levels) and len("".join(self.levels)) < 80
        return f"classes {listed(self.levels)}" if is_short else f"{len(self.levels)} classes"

    @property
    def explained(self) -> str:
        return share_after(self.share, self.after)


def answer_for(
    effect: Effect,
    levels: Sequence[str],
    if_significant: type[TermAnswer],
    otherwise: type[TermAnswer],
    p_if_independent: float | None = None,
) -> TermAnswer:
    kind = if_significant if effect.is_significant else otherwise
    depends_on_repeats = p_if_independent is not None and (p_if_independent < LEVEL) != effect.is_significant
    if depends_on_repeats:
        kind = DependsOnRepeats
    elif not effect.can_be_tested:
        kind = Untestable
    elif isnan(effect.p_value):
        kind = SeenEffect
    return kind(
        effect.column,
        tuple(effect.after),
        effect.unit,
        tuple(levels),
        effect.share,
        effect.p_value,
        effect.apart,
        effect.least_p,
        effect.n_units,
        effect.adjusted_share,
        p_if_independent if depends_on_repeats else None,
    )


def difference_finding(test: LabelTest, levels: Sequence[str]) -> TermAnswer:
    return answer_for(test.effect, levels, ClassesDiffer, NoDifference, test.p_if_independent)


@finding("driver", Check.EFFECTS, is_answer=True)
class Driver(TermAnswer):
    def words(self) -> Words:
        return Words(f"{self.term} drives the samples: it explains {self.explained} ({stated_p(self.p)}).", _SHARE)


@finding("weak_driver", Check.EFFECTS, is_answer=True)
class WeakDriver(TermAnswer):
    def words(self) -> Words:
        sentence = f"No column drives the samples strongly: {self.term} explains {self.explained} ({stated_p(self.p)})."
        return Words(sentence, _SHARE)


@finding("effect", Check.EFFECTS, is_answer=True)
class HasEffect(TermAnswer):
    def words(self) -> Words:
        return Words(f"{self.term} has an effect: it explains {self.explained} ({stated_p(self.p)}).", _SHARE)


@finding("no_effect", Check.EFFECTS, is_answer=True)
class NoEffect(TermAnswer):
    def words(self) -> Words:
        return Words(f"No effect of {self.term} shows beyond chance: {self.explained} ({stated_p(self.p)}).")


@finding("difference", Check.EFFECTS, is_answer=True)
class ClassesDiffer(TermAnswer):
    def words(self) -> Words:
        end = f"{_others(self.after, ', allowing for')} ({stated_p(self.p)})."
        if not self.levels:
            return Words(f"Expression changes with {self.column!r}{end}")
        if self.apart:
            return Words(f"{self.column!r} separates the samples: the {self.classes} differ{end}")
        if len(self.levels) > 2:
            return Words(f"Of the {self.classes} of {self.column!r}, at least two differ{end}")
        return Words(f"The {self.classes} of {self.column!r} differ{end}")


@finding("no_difference", Check.EFFECTS, is_answer=True)
class NoDifference(TermAnswer):
    def words(self) -> Words:
        sought = (
            f"difference between the {self.classes}" if self.levels else f"link between {self.column!r} and expression"
        )
        return Words(f"No {sought} was found beyond chance ({stated_p(self.p)}).")


@finding("seen_effect", Check.EFFECTS, Status.NOT_CHECKED, is_answer=True)
class SeenEffect(TermAnswer):
    def words(self) -> Words:
        return Words(f"{self.term} explains {self.explained}, but has no test, since a batch correction has seen it.")


@finding("depends_on_repeats", Check.EFFECTS, Status.LOOK, is_answer=True)
class DependsOnRepeats(TermAnswer):
    def words(self) -> Words:
        assert self.p_if_independent is not None
        return Words(
            f"Whether {self.term} has an effect depends on whether close samples are repeats of one source: "
            f"{stated_p(self.p)} if they are, and {stated_p(self.p_if_independent)} if not.",
            advice=ask_for_groups(),
        )


@finding("untestable", Check.EFFECTS, Status.LOOK, is_answer=True)
class Untestable(TermAnswer):
    def words(self) -> Words:
        if self.least_p == 1 and self.after and not self.share:
            return Words(f"{self.term} cannot be tested: nothing of it is left{_others(self.after, ' after')}.")
        return Words(
            f"{self.term} cannot be tested with {self._units}: {self._seen}no p below {self.least_p:.2g} is possible.",
            "So few units can be divided in too few ways to rule out chance. Tests of single genes, which borrow "
            "strength from each other, can still find differences.",
            "Confirm any difference with more independent units." if self.unit else "",
        )

    @property
    def _units(self) -> str:
        count = self.n_units or 0
        if not self.unit:
            return counted(count, "sample")
        if self.unit == REPEATS:
            return counted(count, "independent set")
        return f"{counted(count, 'unit')} of {self.unit!r}"

    @property
    def _seen(self) -> str:
        if self.adjusted_share is not None and self.adjusted_share <= 0 and not self.apart:
            return f"its {self.explained} is no more than chance gives, and "
        seen = ["the classes are apart"] if self.apart else []
        if not isnan(self.share):
            seen.append(f"it explains {self.explained}")
        return f"{listed(seen)}, but " if seen else ""
