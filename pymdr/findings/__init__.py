"""What a question found, as data: a small typed record that knows its own sentence. No sentence is ever parsed.

Each kind of finding is a class, beside the statistic that it reports. `findings.json` has the same few fields for all
kinds, and the types below say to which of them a field of the class belongs. Other text goes to `names`, and other
numbers to `numbers`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from math import nan
from typing import Annotated, ClassVar, Self, TypeVar, dataclass_transform

import numpy as np

_Value = TypeVar("_Value")
_Class = TypeVar("_Class", bound=type["Finding"])

ColumnName = Annotated[str, "columns"]
ColumnNames = Annotated[tuple[str, ...], "columns"]
SampleName = Annotated[str, "samples"]
SampleNames = Annotated[tuple[str, ...], "samples"]
SampleSets = Annotated[tuple[tuple[str, ...], ...], "samples"]
Size = Annotated[float, "size"]  # its main figure, such as a share of the variance or an accuracy
PValue = Annotated[float, "p_value"]
Unlisted = Annotated[_Value, "unlisted"]  # only pymdr itself needs it

# Of two findings of one status, the earlier kind is said first. A kind that is not here comes after all that are.
PRECEDENCE = """
    out_of_date unverified leaked_labels confounded few_cells stain mixed duplicate shallow poor_quality outlier
    samples_fine dominant_genes exchanged exchanged_among wrong_sex mislabelled atypical labels_fine
    labels_not_checked sex_agrees sex_shown only_cells depends_on_repeats genes_depend_on_repeats untestable
    genes_in_covariate
    expression_in_types proportions genes_differ no_gene_differs first_genes on_off choices choice_matters
    hangs_on_sample list_refused no_significant_gene gene_list classifies may_classify does_not_classify difference
    no_difference seen_effect effect no_effect driver weak_driver no_driver no_table further_drivers technical_driver
    among_cells integrated not_integrated no_shared_type mixing types_of_one_batch condition_erased types_merged
    structure_lost types_apart types_not_checked no_replicates technical_replicates misspelling batch_inside
    uneven_depth lacking_terms from_titles cells_counted divided_repeats repeats unit paired same_division adjusted
    small_classes spellings case_twins design_fine presumed_batches left_out groups hidden_factors no_hidden_factor
    program gene_set raw pooled prepared as_given gaps marked_rows batch_removed subsample uncorrected reference
    no_structure most_faithful nothing_scored paper_protocol best_picture no_clear_picture no_winner settings missed
    misplaced_samples preferred unreliable_picture rough_picture faithful_picture better_layout misplaced
    neighbours_kept look_mixed look_near look_far look_apart gap torn wrong_size wrong_density no_gap clusters_fine
    divided clusters_not_checked significant_genes unstable_list stability enriched_sets accuracy not_evaluated
    across_data mean_scores note tested_model go_on exclusion formula model related_columns term axis not_to_scale
    higher_score above_chance against_pca share baseline shuffles leaders method_failed rival_genes components
    unweighted axes_taken
""".split()  # noqa: SIM905
KINDS: dict[str, type["Finding"]] = {}


class Check(StrEnum):
    """Each gets one line of the first screen, in this order. Details are a click away."""

    FRESHNESS = "Stored result"
    EFFECTS = "Effects"
    MIXING = "Mixing"
    CELL_TYPES = "Cell types"
    PICTURE = "Picture"
    PLACES = "Places"
    CLUSTERS = "Clusters"
    ORIGINS = "Origins"
    METHODS = "Methods"
    EXPECTED = "Expected"
    GENES = "Genes"
    CHOICES = "Choices"
    MODEL = "Model"
    ACCURACY = "Accuracy"
    SAMPLES = "Samples"
    LABELS = "Labels"
    DESIGN = "Design"
    HIDDEN = "Unrecorded"
    AXES = "Axes"
    VALUES = "Values"
    NOTES = "Notes"
    NEXT = "Next"
    DETAIL = "Detail"


class Status(StrEnum):
    """The most pressing first."""

    STOP = "stop"
    LOOK = "look"
    FINE = "fine"
    NOT_CHECKED = "not checked"


@dataclass(frozen=True)
class Words:
    sentence: str  # for the first screen; empty if the detail is enough
    detail: str = ""  # a click away
    advice: str = ""  # what to do next
    # Several findings of one kind share a sentence: "topic: subject; subject".
    topic: str = ""
    subject: str = ""

    @property
    def text(self) -> str:
        return f"{self.sentence} {self.detail}".strip()


@dataclass(frozen=True, eq=False, repr=False)
class Finding(ABC):
    """What was found, in which columns or samples, how sure it is, and how much it matters.

    Each `kind` has fields of its own, such as `sample` or `share`. The properties are the same for all kinds.
    """

    kind: ClassVar[str]
    check: ClassVar[Check]
    always_answers: ClassVar[bool] = False

    status: Status = field(default=Status.FINE, kw_only=True)

    @abstractmethod
    def words(self) -> Words:
        """They say what was found, and decide nothing."""

    @property
    def is_answer(self) -> bool:
        """To the question that was asked, so that it can be the verdict without being a fault."""
        return self.always_answers

    @property
    def is_urgent(self) -> bool:
        return self.status in (Status.STOP, Status.LOOK)

    def at_most_a_look(self) -> Self:
        """For a report whose own answer it must not displace."""
        return replace(self, status=Status.LOOK) if self.is_urgent else self

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(filter(None, _texts(self._fields_of("columns").values())))

    @property
    def samples(self) -> tuple[str, ...]:
        return tuple(_texts(self._fields_of("samples").values()))

    @property
    def names(self) -> tuple[str, ...]:
        """Whatever else it speaks of: classes, methods, genes or axes."""
        return tuple(_texts(self._fields_of(None).values()))

    @property
    def size(self) -> float:
        """Its main figure, such as a share of the variance or an accuracy."""
        return next(iter(_numbers(self._fields_of("size")).values()), nan)

    @property
    def p_value(self) -> float:
        return next(iter(_numbers(self._fields_of("p_value")).values()), nan)

    @property
    def numbers(self) -> dict[str, float]:
        """Its other figures, by name; and if its samples come in sets, the size of each by its place."""
        sets = [part for value in self._fields_of("samples").values() if isinstance(value, tuple) for part in value]
        sizes = {str(place): len(names) for place, names in enumerate(sets) if isinstance(names, tuple)}
        return {**sizes, **_numbers(self._fields_of(None))}

    def _fields_of(self, slot: str | None) -> dict[str, object]:
        return {
            declared.name: getattr(self, declared.name)
            for declared in fields(self)
            if getattr(declared.type, "__metadata__", [None])[0] == slot and declared.name != "status"
        }

    def __repr__(self) -> str:
        values = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({values})"


@dataclass_transform(frozen_default=True)
def finding(
    kind: str, check: Check, status: Status = Status.FINE, is_answer: bool = False
) -> Callable[[_Class], _Class]:
    """Declare a kind of finding: its name for pipelines, its line of the first screen, and its usual status.

    Examples
    --------
    >>> @finding("too_warm", Check.SAMPLES, Status.LOOK)
    ... class TooWarm(Finding):
    ...     sample: SampleName
    ...     degrees: Size
    ...
    ...     def words(self) -> Words:
    ...         return Words(f"{self.sample} was kept at {self.degrees:.0f} °C.")
    >>> found = TooWarm("S1", 31)
    >>> found.samples, found.size, found.words().text
    (('S1',), 31, 'S1 was kept at 31 °C.')
    """

    def declare(cls: _Class) -> _Class:
        cls.kind, cls.check, cls.always_answers = kind, check, is_answer
        cls.__annotations__["status"], cls.status = Status, field(default=status, kw_only=True)
        KINDS[kind] = dataclass(frozen=True, eq=False, repr=False)(cls)
        return cls

    return declare


def _texts(values: Iterable[object]) -> Iterator[str]:
    for value in values:
        if isinstance(value, str):
            yield value
        elif isinstance(value, tuple):
            yield from _texts(value)


def _numbers(values: Mapping[str, object]) -> dict[str, float]:
    numbers: dict[str, float] = {}
    for name, value in values.items():
        if isinstance(value, Mapping):
            numbers |= value
        elif isinstance(value, int | float):
            numbers[name] = value
        elif isinstance(value, np.number | np.bool_):
            numbers[name] = float(value)
    return numbers


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    """The first is the verdict: whatever should stop the reader, or else the answer to the question."""
    statuses = list(Status)

    def rank(found: Finding) -> tuple[bool, bool, int, int]:
        urgency = 0 if found.is_answer else statuses.index(found.status)
        place = PRECEDENCE.index(found.kind) if found.kind in PRECEDENCE else len(PRECEDENCE)
        return found.status != Status.STOP, not found.is_answer, urgency, place

    return sorted(findings, key=rank)
