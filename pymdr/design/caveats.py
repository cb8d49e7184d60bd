"""What every report must say of the design: how the columns were read, and which samples are independent."""

from collections.abc import Iterator, Sequence

import numpy as np

from pymdr._support.wording import counted, listed, listed_in_quotes, listed_sets, spelling
from pymdr.design.confounding import relation_findings
from pymdr.design.formula import quoted
from pymdr.design.model import REPEATS, SampleModel
from pymdr.design.roles import Role
from pymdr.design.variables import Unusable, Variable
from pymdr.findings import (
    Check,
    ColumnName,
    ColumnNames,
    Finding,
    SampleNames,
    SampleSets,
    Size,
    Status,
    Words,
    finding,
)
from pymdr.scoring.labels import FEWEST_TO_SPLIT, Labels, likely_misspellings, spelling_warnings

_WHY_LEFT_OUT = {
    "identifier": "a value for each sample",
    "derived": "computed from the values",
    "ignored": "ignored, as you asked",
}


CELLS_ARE_NO_REPLICATES = "Cells of one sample are no replicates of each other."


def design_findings(model: SampleModel, main: str, terms: Sequence[str]) -> list[Finding]:
    """`main` is the term that the answer is about, which may be empty; `terms` are those of the model."""
    found = list(relation_findings(model, main, terms))
    if model.labels:
        labels = model.variables[model.labels]
        found += _doubts_about(labels)
        if len(unlabelled := np.flatnonzero(~labels.is_known)):
            found.append(Unlabelled(labels.name, tuple(model.names[row] for row in unlabelled)))
    if main in model.variables:
        units = model.units_of(model.term(main))
        found += [Paired(main, block.name) for block in units.blocks if block.name != REPEATS]
        if units.source not in ("", REPEATS):
            found.append(UnitOfTest(main, units.source, len(set(units.codes[model.term(main).rows]))))
    if model.has_guessed_repeats:
        sets = [tuple(model.names[row] for row in repeat.rows) for repeat in model.repeats if not repeat.is_copy]
        found.append(GuessedRepeats(tuple(sets), len(sets)))
    return found


def _doubts_about(labels: Variable) -> list[Finding]:
    """Numbers from 1 to n may measure something, or name classes of one sample each."""
    if labels.has_classes or labels.call:
        return []
    numbers = np.sort(labels.numbers[labels.is_known])
    if numbers[0] in (0, 1) and (np.diff(numbers) == 1).all():
        return [NoReplicates(labels.name, numbers[0], numbers[-1])]
    return []


def column_findings(model: SampleModel) -> Iterator[Finding]:
    """How each column was read, and which were not tested."""
    variables = [variable for variable in model.variables.values() if not variable.is_technical]
    if readings := {variable.name: f"{variable.description} ({variable.role})" for variable in variables}:
        yield ColumnsRead(tuple(readings), tuple(readings.values()))
    for name, variable in model.variables.items():
        yield from (MergedSpellings(name, spellings) for spellings in variable.merged)
    presumed = [name for name, role in model.roles.items() if role == Role.BATCH and name not in model.given_batches]
    if presumed:
        yield PresumedBatches(tuple(presumed))
    for variable in variables:
        if variable.is_from_titles:
            yield FromTitles(variable.name, tuple(variable.levels))
        if variable.has_classes and variable.role in (Role.LABELS, Role.COVARIATE):
            for typed, meant in likely_misspellings(variable.levels, variable.sizes.tolist()):
                yield Misspelling(variable.name, typed, meant)
    subjects = {source.name for source in model.sources}  # too many to be tested as classes, but in the model
    if left_out := {name: str(why) for name, why in model.left_out.items() if name not in subjects}:
        status = Status.LOOK if Unusable.AMBIGUOUS_DATES in left_out.values() else Status.FINE
        yield LeftOut(tuple(left_out), tuple(left_out.values()), status=status)


def label_findings(labels: Labels) -> Iterator[Finding]:
    """How the labels, or the groups, were taken."""
    yield from (MergedSpellings(labels.name, spellings) for spellings in labels.merged)
    yield from (CaseTwins(labels.name, twins) for twins in labels.alike)
    if labels.set_aside:
        yield SmallClasses(labels.name, labels.set_aside)


def ask_for_groups() -> str:
    return f'Set {spelling().option("groups")} to the column that names the source, or to "none".'


def ask_for_samples() -> str:
    sample = spelling().option("sample")
    return f'Set {sample} to the column that names the samples, or to "none" if the rows are samples.'


@finding("cells_counted", Check.DESIGN, Status.LOOK)
class CellsCounted(Finding):
    def words(self) -> Words:
        sentence = "Each cell counts as independent, so nothing can be claimed about samples."
        return Words(sentence, CELLS_ARE_NO_REPLICATES, ask_for_samples())


@finding("paired", Check.DESIGN)
class Paired(Finding):
    column: ColumnName
    block: ColumnName

    def words(self) -> Words:
        return Words(f"{self.column!r} is compared within each {self.block!r}.")


@finding("unit", Check.DESIGN)
class UnitOfTest(Finding):
    column: ColumnName
    unit: ColumnName
    n_units: Size

    def words(self) -> Words:
        detail = f"Samples that share it are not independent. {spelling().option('groups')} overrules this."
        return Words(f"The unit of the test is {self.unit!r}, of which there are {self.n_units:.0f}.", detail)


@finding("repeats", Check.DESIGN, Status.LOOK)
class GuessedRepeats(Finding):
    sets: SampleSets
    n_sets: Size

    def words(self) -> Words:
        named, n_samples = listed_sets([listed(names) for names in self.sets]), sum(map(len, self.sets))
        which = named if n_samples <= 4 else f"{n_samples} samples in {counted(self.n_sets, 'set')}"
        return Words(
            f"{which} look like repeats of one source, and count once.",
            f"They are much closer to each other than to any other sample: {named}.",
            ask_for_groups(),
        )


@finding("divided_repeats", Check.DESIGN, Status.LOOK)
class DividedRepeats(Finding):
    def words(self) -> Words:
        detail = "A classifier may then recognise the source, and not the class. No p-value rests on the accuracies."
        return Words("These splits divide samples of one source, so their accuracies say nothing of new ones.", detail)


@finding("no_accuracy", Check.ACCURACY, Status.NOT_CHECKED)
class NoAccuracy(Finding):
    column: ColumnName

    def words(self) -> Words:
        return Words(
            f"No accuracy is given: a class of {self.column!r} has fewer than {FEWEST_TO_SPLIT} independent samples.",
            "A split would have to divide one, and a classifier could then recognise the sample in place of its class.",
        )


@finding("no_replicates", Check.DESIGN, Status.LOOK)
class NoReplicates(Finding):
    column: ColumnName
    low: float
    high: float

    def words(self) -> Words:
        as_measurement = spelling().setting("design", f"~ as.numeric({quoted(self.column)})")
        return Words(
            f"{self.column!r} was tested as a measurement. "
            f"If {self.low:.0f} to {self.high:.0f} name classes, these have no replicates, and no test is possible.",
            advice=f"If it is a measurement, say so: {as_measurement}",
        )


@finding("model", Check.DETAIL)
class ColumnsRead(Finding):
    tested: ColumnNames
    readings: tuple[str, ...]

    def words(self) -> Words:
        kinds = "; ".join(f"{name!r} as {reading}" for name, reading in zip(self.tested, self.readings, strict=True))
        return Words(
            f"The columns were read so: {kinds}.",
            f"In {spelling().option('design')}, factor(x) makes classes of x, and as.numeric(x) a measurement.",
        )


@finding("presumed_batches", Check.DESIGN)
class PresumedBatches(Finding):
    batches: ColumnNames

    def words(self) -> Words:
        options = listed([spelling().option(name) for name in ("batch", "ignore", "labels")])
        what = "a batch" if len(self.batches) == 1 else "batches"
        return Words(f"Taken for {what}: {listed_in_quotes(self.batches)}.", f"{options} set a column's role.")


@finding("unlabelled", Check.DESIGN)
class Unlabelled(Finding):
    column: ColumnName
    unlabelled: SampleNames

    def words(self) -> Words:
        named = listed(self.unlabelled) if len(self.unlabelled) <= 3 else counted(len(self.unlabelled), "sample")
        return Words(f"Without a value of {self.column!r}, and so left out of its tests: {named}.")


@finding("left_out", Check.DESIGN)
class LeftOut(Finding):
    untested: ColumnNames
    reasons: tuple[str, ...]

    def words(self) -> Words:
        pairs = list(zip(self.untested, self.reasons, strict=True))
        names = [f"{name!r} ({why})" if why == Unusable.AMBIGUOUS_DATES else repr(name) for name, why in pairs]
        reasons = "; ".join(f"{name!r}, {_WHY_LEFT_OUT.get(why, why)}" for name, why in pairs)
        return Words(f"Not tested: {listed(names)}.", f"Why: {reasons}.", "Write dates as year-month-day.")


@finding("from_titles", Check.DESIGN)
class FromTitles(Finding):
    column: ColumnName
    levels: tuple[str, ...]

    def words(self) -> Words:
        return Words(f"{self.column!r} was read without its replicate numbers, as {listed(self.levels)}.")


@finding("misspelling", Check.DESIGN, Status.LOOK)
class Misspelling(Finding):
    column: ColumnName
    typed: str
    meant: str

    def words(self) -> Words:
        sentence = f"In {self.column!r}, {self.typed!r} is likely a misspelling of {self.meant!r}; it was kept apart."
        return Words(sentence, advice="Correct the spelling in the sample table.")


@finding("spellings", Check.DESIGN)
class MergedSpellings(Finding):
    column: ColumnName
    spellings: tuple[str, ...]

    def words(self) -> Words:
        sentence = spelling_warnings(self.column, (self.spellings,), ())[0]
        topic = f"Spellings taken as one in {self.column!r}"
        return Words(sentence, topic=topic, subject=listed_in_quotes(self.spellings))


@finding("case_twins", Check.DESIGN, Status.LOOK)
class CaseTwins(Finding):
    column: ColumnName
    twins: tuple[str, ...]

    def words(self) -> Words:
        return Words(*spelling_warnings(self.column, (), (self.twins,)))


@finding("small_classes", Check.DESIGN)
class SmallClasses(Finding):
    column: ColumnName
    classes: tuple[str, ...]

    def words(self) -> Words:
        return Words(f"Not scored, with under three independent samples: {listed_in_quotes(self.classes)}.")
