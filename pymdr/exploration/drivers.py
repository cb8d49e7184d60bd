"""What the checks say drives the samples, and along which principal components it shows."""

from collections.abc import Iterator
from math import isnan

from pymdr._support.wording import counted, listed, listed_in_quotes, percent
from pymdr.design.answers import Driver, HasEffect, NoEffect, TermAnswer, WeakDriver, answer_for, share_after
from pymdr.design.effects import Effect
from pymdr.design.search import DRIVES
from pymdr.exploration.checks import SampleChecks
from pymdr.findings import Check, ColumnName, ColumnNames, Finding, PValue, Size, Status, Words, finding
from pymdr.scoring.uncertainty import stated_p

LARGE = 0.15  # of the variance, adjusted: worth naming even where it cannot be tested


def driver_findings(checks: SampleChecks) -> Iterator[Finding]:
    """The first is the answer. Without labels, no column is taken for the biology or for a batch."""
    model, of_labels = checks.model, checks.label_effect
    technical = {name for name, variable in model.variables.items() if variable.is_technical}
    drivers = [driver for driver in checks.drivers if driver.column not in technical]
    columns = [effect for effect in checks.effects if effect.column not in technical]
    untestable = [effect for effect in columns if not effect.can_be_tested]
    untestable = [effect for effect in untestable if effect.adjusted_share >= LARGE or len(untestable) == len(columns)]

    def answer(effect: Effect, drives: bool, p_if_independent: float | None = None) -> Finding:
        levels = model.variables[effect.column].levels if effect.column in model.variables else []
        kind: type[TermAnswer] = HasEffect
        if drives:
            kind = Driver if effect.adjusted_share >= DRIVES else WeakDriver
        return answer_for(effect, levels, kind, NoEffect, p_if_independent)

    # That patients differ is no news. What differs within them is, however much smaller.
    sources = {source.name for source in model.sources}
    is_paired = len(drivers) > 1 and drivers[0].column in sources and drivers[1].column not in sources
    if of_labels:
        yield answer(of_labels, bool(drivers) and drivers[0].column == model.labels, checks.p_if_independent)
    elif is_paired:
        yield answer(drivers.pop(1), drives=False)
    labels = of_labels.column if of_labels else ""
    if drivers and drivers[0].column not in (labels, model.labels):
        yield answer(drivers[0], drives=True)
    elif untestable and not of_labels:
        yield answer(untestable[0], drives=False)
    elif columns and not of_labels:
        yield NoDriver(columns[0].column, columns[0].share, len(columns))
    elif not columns:
        yield NoTable()
    further = [
        driver for driver in drivers[1:] if driver.column not in (labels, *sources) and driver.adjusted_share >= DRIVES
    ]
    if further:
        shares = {driver.column: driver.share for driver in further}
        mostly_chance = tuple(driver.column for driver in further if driver.adjusted_share < driver.share / 2)
        yield FurtherDrivers(tuple(shares), shares, mostly_chance)
    for driver in checks.drivers:
        if driver.column in technical:
            status = Status.LOOK if driver.adjusted_share >= LARGE / 2 else Status.FINE
            yield TechnicalDriver(driver.column, tuple(driver.after), driver.share, driver.p_value, status=status)
    for term in checks.terms:
        yield TermShare(term.column, tuple(term.after), term.share, term.p_value)


def axis_findings(checks: SampleChecks) -> Iterator[Finding]:
    shown = {effect.column for effect in (*checks.drivers, *checks.terms) if effect.is_significant}
    links = [link for link in checks.links if link.term in shown]
    for term in dict.fromkeys(link.term for link in links):
        yield ShowsAlong(term, tuple(f"PC{link.axis}" for link in links if link.term == term))


def axis_title(name: str) -> str:
    return name.replace("PC", "PC ")


@finding("no_driver", Check.EFFECTS, is_answer=True)
class NoDriver(Finding):
    strongest: str
    share: Size
    n_columns: int

    def words(self) -> Words:
        return Words(
            "No column of the sample table drives the samples beyond chance.",
            f"The strongest of {counted(self.n_columns, 'column')} is {self.strongest!r}, with {percent(self.share)}. "
            "This test looks at all genes together, and can miss a change in a few.",
        )


@finding("no_table", Check.EFFECTS, Status.NOT_CHECKED, is_answer=True)
class NoTable(Finding):
    def words(self) -> Words:
        return Words(
            "There is no sample table to explain the samples by, so only the samples were checked.",
            advice="Add a sample table, to learn what drives the samples and whether their labels are right.",
        )


@finding("further_drivers", Check.EFFECTS)
class FurtherDrivers(Finding):
    drivers: ColumnNames
    shares: dict[str, float]
    mostly_chance: tuple[str, ...] = ()  # those whose classes are so many that chance gives over half of the share

    def words(self) -> Words:
        first, *others = self.drivers
        parts = [f"{first!r} explains a further {percent(self.shares[first])}"]
        parts += [f"{name!r} {percent(self.shares[name])}" for name in others]
        sentence = f"{listed(parts)}."
        if self.mostly_chance:
            sentence += f" Chance alone gives over half of that for {listed_in_quotes(self.mostly_chance)}."
        return Words(sentence, "Each share is what a column adds to those before it.")


@finding("term", Check.DETAIL)
class TermShare(Finding):
    column: ColumnName
    after: ColumnNames
    share: Size
    p: PValue

    def words(self) -> Words:
        test = "no test" if isnan(self.p) else stated_p(self.p)
        return Words(f"{self.column!r} explains {share_after(self.share, self.after)} ({test}).")


@finding("technical_driver", Check.EFFECTS)
class TechnicalDriver(TermShare):
    def words(self) -> Words:
        sentence = f"The libraries' {self.column!r} goes with a further {percent(self.share)} of the variance."
        detail = f"It may be technical, or follow unrecorded biology ({stated_p(self.p)})."
        if not self.is_urgent:
            return Words("", f"{sentence} {detail}")
        return Words(sentence, detail, "Look at the libraries' quality in the report.")


@finding("axis", Check.DETAIL)
class ShowsAlong(Finding):
    column: ColumnName
    axes: tuple[str, ...]

    def words(self) -> Words:
        return Words(f"{self.column!r} shows along {listed([axis_title(name) for name in self.axes])}.")
