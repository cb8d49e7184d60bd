"""Columns that the design cannot tell apart, or only at a cost."""

from collections.abc import Iterator, Sequence
from math import sqrt

from pymdr._support.wording import listed_in_quotes
from pymdr.design.model import SampleModel
from pymdr.design.relations import Link, Relation, could_confound, information_lost, is_numbered, lies_inside
from pymdr.findings import Check, ColumnName, ColumnNames, Finding, Size, Status, Words, finding

_COSTLY = 0.2  # of the information on a column
_PARTLY = 0.999  # a strength of 1 says that one column fixes the other

_RELATIONS = {
    "copy": "{} is another name for {}.",
    "coarser": "{} is a coarser name for {}.",
    "crossing": "{} is the combination of {}.",
    "confounded": "{} is confounded with {}.",
}


def confounded_pairs(model: SampleModel, main: str, terms: Sequence[str]) -> list[Relation]:
    """All columns that nearly fix each other; and those that go with `main` enough to cost it much of its precision."""
    pairs = [relation for relation in model.relations if relation.link == Link.CONFOUNDED]
    related = {
        name
        for relation in model.relations
        if main in (relation.column, *relation.others)
        for name in (relation.column, *relation.others)
    }
    subject = model.variables.get(main)
    if subject is None or model.is_source(subject):
        return pairs
    for other in model.originals:
        is_free = other.name not in related and other.origin != subject.origin and not model.is_source(other)
        if not is_free or other.is_technical or not could_confound(other):
            continue
        # What a batch costs is the precision of the biology.
        biology, nuisance = (other, subject) if subject.is_batch and not other.is_batch else (subject, other)
        if nuisance.name in terms and (lost := information_lost(biology, nuisance)) >= _COSTLY:
            pairs.append(Relation(Link.CONFOUNDED, biology.name, (nuisance.name,), min(sqrt(lost), _PARTLY)))
    return pairs


def _confounding(model: SampleModel, relation: Relation) -> Finding:
    first, second = (model.variables[name] for name in (relation.column, *relation.others))
    if first.is_batch and not second.is_batch:
        first, second = second, first
    if first.is_technical or second.is_technical:
        column = second if first.is_technical else first
        return UnevenDepth(column.name, relation.strength, status=Status.FINE if column.is_batch else Status.LOOK)
    if lies_inside(second, first):
        is_unit = (second.name, first.name) in model.batches_as_units
        return BatchInside(first.name, second.name, is_unit, status=Status.LOOK if is_unit else Status.FINE)
    if relation.strength == 1:
        return Confounded(first.name, second.name, 1.0, status=Status.STOP)
    lost = information_lost(first, second)
    return Confounded(first.name, second.name, relation.strength, lost, int(first.is_known.sum()))


def relation_findings(model: SampleModel, main: str, terms: Sequence[str]) -> Iterator[Finding]:
    """`main` is the term that the answer is about, which may be empty; `terms` are those of the model."""
    others = [relation for relation in model.relations if relation.link != Link.CONFOUNDED]
    for relation in (*others, *confounded_pairs(model, main, terms)):
        columns = (relation.column, *relation.others)
        matters = any(column in main.split(":") or column == main for column in columns)
        if relation.link == Link.CONFOUNDED and matters:
            yield _confounding(model, relation)
        elif relation.link == Link.CONFOUNDED and set(columns) <= set(terms):  # the answer itself is not at stake
            yield _confounding(model, relation).at_most_a_look()
        elif relation.link == Link.COPY and matters and not _have_one_spelling(model, columns):
            yield SameDivision(relation.column, relation.others[0])
        else:
            yield RelatedColumns(relation.column, relation.others, relation.link)


def _have_one_spelling(model: SampleModel, columns: tuple[str, ...]) -> bool:
    first, second = (model.variables[name] for name in columns)
    return not first.has_classes or (first.levels == second.levels and not is_numbered(first))


@finding("confounded", Check.DESIGN, Status.LOOK)
class Confounded(Finding):
    column: ColumnName
    other: ColumnName
    strength: Size  # 1 if the one fixes the other
    lost: float | None = None  # the share of the information on `column` that it costs to allow for the other
    n_samples: int | None = None

    def words(self) -> Words:
        both = listed_in_quotes([self.column, self.other])
        if self.strength >= 1:
            return Words(
                f"{both} are confounded, so no analysis can tell their effects apart.",
                "The one follows from the other. If one is a batch, it cannot be removed without the other.",
                f"Put a difference down to one of {both} only if you can rule out the other.",
                "Confounded",
                both,
            )
        if self.lost is None or self.n_samples is None:
            return Words(f"{both} are partly confounded.", topic="Partly confounded", subject=both)
        return Words(
            f"{both} are partly confounded: allowing for {self.other!r} costs {self.lost:.0%} of the information on "
            f"{self.column!r}.",
            f"That is as if there were {self.n_samples * (1 - self.lost):.0f} samples, and not {self.n_samples}. "
            f"Without {self.other!r} in the model, its effect would pass for that of {self.column!r}.",
            f"If {both} are separate causes, keep both in your model.",
            "Partly confounded",
            f"{both} (at a cost of {self.lost:.0%})",
        )


@finding("batch_inside", Check.DESIGN)
class BatchInside(Finding):
    column: ColumnName
    batch: ColumnName
    is_unit: bool

    def words(self) -> Words:
        column, batch = self.column, self.batch
        if self.is_unit:
            return Words(
                f"Each class of {column!r} has its own batches of {batch!r}, which differ nearly as much as the "
                "classes.",
                "So a batch counts once in the test.",
                f"Confirm any effect of {column!r} in batches that hold more than one class.",
            )
        return Words(
            f"The batch {batch!r} lies inside {column!r}, which gets the credit: batches of one class differ far less.",
            "No batch holds two classes, so an effect that all batches of a class share cannot be ruled out.",
        )


@finding("uneven_depth", Check.DESIGN)
class UnevenDepth(Finding):
    column: ColumnName
    strength: Size

    def words(self) -> Words:
        detail = "Scaling evens out the depth, but not the noise, so genes with few reads may seem to differ."
        return Words(f"The libraries' depth goes with {self.column!r}.", detail)


@finding("same_division", Check.DESIGN)
class SameDivision(Finding):
    copy: ColumnName
    original: ColumnName

    def words(self) -> Words:
        return Words(
            f"{self.copy!r} divides the samples just as {self.original!r} does.",
            "It was taken as another name for it. If it is a batch, the two effects cannot be told apart.",
            topic="Columns with the same classes",
            subject=f"{self.copy!r} and {self.original!r}",
        )


@finding("related_columns", Check.DETAIL)
class RelatedColumns(Finding):
    column: ColumnName
    others: ColumnNames
    link: str

    def words(self) -> Words:
        return Words(_RELATIONS[self.link].format(repr(self.column), listed_in_quotes(self.others)))
