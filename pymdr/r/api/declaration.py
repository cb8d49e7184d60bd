"""How an R function is declared, and the arguments that several share."""

import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import cast

from pymdr._support.checks import as_list, one_of
from pymdr._support.option_kinds import Expectations, GeneSetSource, PerSample, Several
from pymdr._support.options import FrontEnd, Option, Options, make
from pymdr._support.wording import spelled_as, spelling
from pymdr.errors import OptionError, PymdrWarning
from pymdr.io.r.session import true_in_r
from pymdr.io.r.values import NULL, RValue, ask_r, named_list, text
from pymdr.r.api.spelling import RSpelling

_DATA_HELP = (
    "A numeric matrix, sparse Matrix or data frame with samples in rows (see `samples_in`, where there is one); a "
    "list of such a matrix and its labels; or a "
    "container with genes in rows, such as a SummarizedExperiment, DESeqDataSet, DGEList or Seurat object. "
    "`?pymdr` lists them all."
)
SIMULATED = "d <- generateData(samples = 30, genes = 500, diffgenes = 100, diff = 1)\n"
IN_CONTAINER = (
    'if (requireNamespace("Biobase", quietly = TRUE)) {{\n  x <- datasetDR("golub", as = "ExpressionSet")\n{}\n}}'
)

DATA_ARGUMENTS = ("x", "data", "new")
_CLASSES = ("labels", "groups", "split", "remove_batch", "keep")
_OTHERS = ("embedding", "text", "col", "pch")  # these may well be named after something else

_BY_SAMPLE = ("labels", "samples", "groups", "split", "remove_batch", "keep", "embedding", "embeddings")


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
        is_object=isinstance(kind, PerSample | GeneSetSource | Expectations),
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
        if isinstance(given_value := values.get(name), RValue) and isinstance(declared.kind, Expectations):
            genes = given_value.attr("names") if given_value.type == "character" else []
            value = (
                [f"{gene}={change}" for gene, change in zip(genes, given_value.data, strict=True)] if genes else value
            )
        elif isinstance(declared.kind, Several) and value is not None:  # c(2, 3, "auto") is text throughout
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


def implied_by_data(function: str, given: dict[str, RValue], takes_distances: bool) -> dict[str, RValue]:
    """The arguments of any R function, with what its data imply filled in."""
    argument = next((name for name in DATA_ARGUMENTS if name in given), None)
    if argument is None:
        return given
    data = given[argument]
    # As in exploreDR(x, table).
    if function in ("exploreDR", "handoverDR") and given["samples"].type == "NULL" and _is_table(given["labels"]):
        given = {**given, "samples": given["labels"], "labels": NULL}
    if "samples" in given and given["samples"].type == "other":
        given = {**given, "samples": ask_r("as_plain_frame", given["samples"])}
    if data.type == "list" and "labels" in given and given["labels"].type == "NULL":
        return {**given, "labels": ask_r("default_labels", data, argument)}
    if "dist" not in data.attr("class"):
        return given
    if not takes_distances:
        raise ValueError(f"{argument} holds distances, but {function}() needs the values of the genes.")
    if "metric" not in given:
        return given
    if given["metric"].simple() not in ("euclidean", "precomputed", None):
        raise OptionError("metric", f"does not apply, since {argument} holds distances already.")
    return {**given, "metric": text("precomputed")}


def _is_table(value: RValue) -> bool:
    return true_in_r("is.data.frame", ask_r("as_plain_frame", value))


def matched_by_name(given: dict[str, RValue]) -> dict[str, RValue]:
    """The arguments of any R function, with those that are named by sample in the samples' order."""
    # In projectDR, the labels are those of the reference.
    data = next((given[name] for name in ("reference", *DATA_ARGUMENTS) if name in given), None)
    by_sample = [name for name in (*_CLASSES, *_OTHERS) if name in given and given[name].attrs]
    if data is None or not by_sample:
        return given
    samples, matched = _names("data_sample_names", data), dict(given)
    for argument in by_sample:
        rows = _rows(samples, _names("sample_names", given[argument]), argument)
        if rows is not None:
            from_one = RValue("integer", [row + 1 for row in rows])
            matched[argument] = ask_r("take_samples", given[argument], from_one)
    return matched


def _names(r_function: str, value: RValue) -> list[str]:
    return [name or "" for name in ask_r(r_function, value).data]


def _rows(samples: list[str], names: list[str], argument: str) -> list[int] | None:
    """Each sample's position among the names, or None where the order is to stay."""
    # Indexing, as in c(a = "tumour", b = "normal")[code], leaves a few names many times over. They are no samples'.
    is_left_over = len(set(names)) <= len(names) / 2 and set(names) != set(samples)
    if not samples or len(names) < 2 or names == samples or is_left_over:
        return None
    from pymdr.io.sample_tables import match_names  # slow to load, and seldom needed

    rows = match_names(samples, names).tolist()
    missing = [sample for sample, row in zip(samples, rows, strict=True) if row < 0]
    is_unique = len(set(names)) == len(names) and len(set(samples)) == len(samples)
    if is_unique and not missing:
        return rows
    if argument not in _CLASSES:
        return None
    if len(missing) == len(samples):
        if is_unique and len(names) == len(samples):
            message = (
                f"The names of {argument} ({names[0]!r}, ...) are not the samples' ({samples[0]!r}, ...), "
                "so the values were taken in the order given."
            )
            warnings.warn(message, PymdrWarning, stacklevel=1)
        return None
    problem = f"it has no value for {missing[0]!r}" if missing else "some names occur twice"
    raise ValueError(
        f"{argument} is matched to the samples by name, but {problem}. "
        f"Correct the names, or pass unname({argument}) to go by position."
    )


def samples_are_columns(argument: str, given: dict[str, RValue]) -> bool:
    """`argument` names the data among the arguments of an R function."""
    data, samples_in = given[argument], given["samples_in"].simple()
    if not true_in_r("is_plain_table", data):
        if samples_in is not None:
            raise OptionError("samples_in", f"applies to a plain matrix or data frame, which {argument} is not.")
        return False
    if samples_in is not None:
        return one_of("samples_in", samples_in, ("rows", "columns")) == "columns"
    reference = given.get("reference", NULL)  # of projectDR, whose labels are the reference's
    by_sample = {name: given[name] for name in _BY_SAMPLE if name in given and reference.type == "NULL"}
    return ask_r("sample_side", data, argument, named_list(by_sample), reference).simple() == "columns"
