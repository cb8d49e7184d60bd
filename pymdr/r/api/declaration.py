"""How an R function is declared, and the arguments that several share."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import cast

from pymdr._support.checks import as_list
from pymdr._support.option_kinds import GeneSetSource, PerSample, Several
from pymdr._support.options import FrontEnd, Option, Options, make
from pymdr._support.spelling import spelled_as, spelling
from pymdr.errors import OptionError
from pymdr.io.r.values import RValue, ask_r
from pymdr.r.api.implied import implied_by_data
from pymdr.r.api.named_vectors import matched_by_name
from pymdr.r.api.orientation import samples_are_columns
from pymdr.r.api.spelling import RSpelling


@dataclass(frozen=True)
class Argument:
    name: str
    help: str  # `code` in backticks
    default: str | None = None  # R code; None for a formal without a default
    python: str | None = None  # the name in Python, if it differs; messages use R's
    fallback: str | None = None  # R code for the value when the argument is missing or NULL
    is_object: bool = False  # handed over as an RValue, not as a `Simple` value


@dataclass(frozen=True)
class RFunction:
    name: str
    title: str
    description: str
    arguments: tuple[Argument, ...]
    value: str
    examples: str
    answer: Callable[..., RValue]
    # A function of r_wrapper/R that takes the arguments and calls Python itself, to draw or print as well.
    runtime: str | None = None
    invisible: bool = False
    # The formals that come from this specification reach the answer as one checked instance of it, named `options`.
    specification: type[Options] | None = None
    takes_distances: bool = False  # a `dist` as its data; its `metric`, if it has one, is then "precomputed"
    returns_the_data: bool = False  # changed, so that a matrix must come back the way round that it was given

    def with_samples_in(self) -> "RFunction":
        """With that last argument, if the data may be a plain matrix."""
        takes_matrix = self.arguments[0].help.endswith(_DATA_HELP)
        return replace(self, arguments=(*self.arguments, SAMPLES_IN)) if takes_matrix else self

    def call(self, given: dict[str, RValue]) -> RValue:
        if SAMPLES_IN not in self.arguments:
            return self._answer_to(given)
        argument = self.arguments[0].name
        if not samples_are_columns(argument, given):
            return self._answer_to(given)
        with spelled_as(replace(cast(RSpelling, spelling()), samples_in_columns=True)):
            result = self._answer_to({**given, argument: ask_r("turned", given[argument])})
        return ask_r("turned", result) if self.returns_the_data else result

    def _answer_to(self, given: dict[str, RValue]) -> RValue:
        given = matched_by_name(implied_by_data(self.name, given, self.takes_distances))
        values: dict[str, object] = {}
        for argument in self.arguments:
            if argument.name in given and argument != SAMPLES_IN:
                value = given[argument.name]
                values[argument.python or argument.name] = value if argument.is_object else value.simple()
        if self.specification is None:
            return self.answer(**values)
        options = make(self.specification, given_options(values, self.specification))
        declared = self.specification.declared(FrontEnd.R)
        return self.answer(options=options, **{name: value for name, value in values.items() if name not in declared})


def r_function(
    name: str,
    title: str,
    description: str,
    *arguments: Argument,
    value: str,
    examples: str,
    runtime: str | None = None,
    invisible: bool = False,
    specification: type[Options] | None = None,
    takes_distances: bool = False,
    returns_the_data: bool = False,
) -> Callable[[Callable[..., RValue]], RFunction]:
    """Declare the decorated function as the answer to a function of the R package."""

    def declare(answer: Callable[..., RValue]) -> RFunction:
        return RFunction(
            name,
            title,
            description,
            arguments,
            value,
            examples,
            answer,
            runtime,
            invisible,
            specification,
            takes_distances,
            returns_the_data,
        )

    return declare


def r_literal(value: object) -> str:
    if isinstance(value, tuple):
        return "c(" + ", ".join(map(r_literal, value)) + ")" if value else "NULL"
    if value is None or isinstance(value, bool):
        return "NULL" if value is None else str(value).upper()
    return f'"{value}"' if isinstance(value, str) else repr(value)


def arguments_of(
    specification: type[Options], order: Sequence[str | Argument] = (), without: Collection[str] = ()
) -> tuple[Argument, ...]:
    """A specification's options as R's formals.

    R's callers pass by position, so `order` fixes the places of the released formals: options by their Python name, and
    between them the arguments that only R has. Options that it does not name follow.
    """
    declared = specification.declared(FrontEnd.R)
    others = [name for name in declared if name not in order and name not in without]
    return tuple(
        entry if isinstance(entry, Argument) else _argument_of(entry, declared[entry]) for entry in (*order, *others)
    )


def _argument_of(name: str, declared: Option) -> Argument:
    kind = declared.kind
    default, fallback = None if declared.is_required else r_literal(declared.default), None
    if declared.is_required and isinstance(kind, PerSample):  # a list of data and labels brings its own
        fallback = "NULL"
    return Argument(
        declared.r_name or name,
        declared.r_help or declared.help,
        default,
        python=name,
        fallback=fallback,
        is_object=isinstance(kind, PerSample | GeneSetSource),
    )


def given_options(values: Mapping[str, object], specification: type[Options]) -> dict[str, object]:
    """What R gave for a specification's options, as Python values. NULL leaves an option at its default."""
    # Imported here for the start-up time: it loads pandas, which the functions on matrices do without.
    from pymdr.r.api.annotated import python_value

    given = {}
    for name, declared in specification.declared(FrontEnd.R).items():
        value = values.get(name)
        if isinstance(value, RValue):
            value = python_value(value)
        if isinstance(declared.kind, Several) and value is not None:  # c(2, 3, "auto") is text throughout
            value = [declared.kind.parse(item) if isinstance(item, str) else item for item in as_list(value)]
        if isinstance(declared.kind, GeneSetSource) and isinstance(value, Mapping):  # a set of one gene is a string
            value = {title: as_list(genes) for title, genes in value.items()}
        if value is not None:
            given[name] = value
        elif declared.is_required:
            raise OptionError(name, "is missing.")
    return given


def rounded(value: object) -> object:
    """Counts arrive from R as doubles, and RDRToolbox rounds them. What is no number is left for the checks."""
    return round(value) if isinstance(value, float) and abs(value) < 2**53 else value


_DATA_HELP = (
    "A numeric matrix, sparse Matrix or data frame with samples in rows (see `samples_in`, where there is one); a "
    "list of such a matrix and its labels; or a "
    "container with genes in rows, such as a SummarizedExperiment, DESeqDataSet, DGEList or Seurat object. "
    "`?pymdr` lists them all."
)
DATA = Argument("data", _DATA_HELP, is_object=True)
X = Argument("x", _DATA_HELP, is_object=True)
CONTAINER = Argument(
    "x", "A container, such as a SummarizedExperiment, DESeqDataSet, DGEList or Seurat object.", is_object=True
)
LABELS = Argument(
    "labels",
    "Each sample's class or, with a container, the name of a sample column. A named vector is matched by name.",
    fallback="NULL",
    is_object=True,
)
ASSAY = Argument("assay", "The container's assay to use. By default `exprs`, else `logcounts`, else the first.", "NULL")
EMBEDDING = Argument(
    "embedding", "A matrix of samples by axes, or the name of an embedding in the container.", is_object=True
)
SAMPLES_IN = Argument(
    "samples_in",
    '`"rows"` or `"columns"` of a plain matrix or data frame. By default the names or the length of the labels or the '
    "sample table decide. Without those it is the rows, unless there are more named rows than columns.",
    "NULL",
)
SAMPLES = Argument(
    "samples",
    "A data frame that describes the samples, joined by name, or by position if the data have no sample names. "
    "A container's own sample columns are always used.",
    "NULL",
    is_object=True,
)
METRIC = Argument("metric", 'Distance between samples: `"euclidean"`, `"correlation"` or `"cosine"`.', '"euclidean"')
SOLVER = Argument(
    "solver", '`"exact"`, `"approximate"`, or `"auto"`, which is exact wherever that is practical.', '"auto"'
)
CHECKPOINT = Argument(
    "checkpoint", "A folder in which finished work is saved; with the same `rng`, a killed call resumes.", "NULL"
)
SIMULATED = "d <- generateData(samples = 30, genes = 500, diffgenes = 100, diff = 1)\n"
IN_CONTAINER = (
    'if (requireNamespace("Biobase", quietly = TRUE)) {{\n  x <- datasetDR("golub", as = "ExpressionSet")\n{}\n}}'
)
