"""How a procedure declares its options, once, for Python, the shell, study files and R.

A specification is a frozen dataclass that derives from `Options`, and whose fields are made by `option`::

    @dataclass(frozen=True)
    class BenchmarkOptions(RunOptions):
        n_splits: int = option(100, Whole(1), "Random splits into a training and a test part.")

Making an instance checks every value. `takes` turns the fields into the signature and docstring of a Python function;
`cli.arguments` makes flags of them, and `r.api.declaration` R's formals and help.
"""

import functools
import inspect
import textwrap
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import MISSING, dataclass, field, fields
from difflib import get_close_matches
from enum import Enum
from typing import Concatenate, ParamSpec, TypeVar, cast

from pymdr._support.machine import allocated_cores, usable_cores
from pymdr._support.option_kinds import Kind
from pymdr._support.progress import showing_progress

T = TypeVar("T")

_PARAMETERS = "{parameters}"  # the place in a docstring that `takes` fills
OUR_KEYWORDS = {
    **dict.fromkeys(("n_comps", "ncomponents", "n_dims", "dim"), "n_components"),
    **dict.fromkeys(("random_state", "seed"), "rng"),
    **dict.fromkeys(("use_highly_variable", "mask"), "mask_var"),
    **dict.fromkeys(("groupby", "label_key", "y"), "labels"),
    **dict.fromkeys(("svd_solver", "eigen_solver"), "solver"),
    **{"k": "n_neighbors", "color_map": "cmap", "dimensions": "components", "s": "size", "colour": "color"},
    **{"batch_key": "batch", "sample_key": "sample", "formula": "design", "inplace": "copy", "obsm": "use_rep"},
}
Data = TypeVar("Data")
Result = TypeVar("Result")
Specification = TypeVar("Specification", bound="Options")
Fields = ParamSpec("Fields")


class FrontEnd(Enum):
    SHELL = "shell"
    STUDY = "study"
    R = "r"


PYTHON_ONLY = tuple(FrontEnd)


@dataclass(frozen=True)
class Option:
    default: object
    kind: Kind
    help: str  # `code` in backticks
    flags: tuple[str, ...] = ()  # in the shell; by default --the-name. Messages use the first.
    shell_help: str | None = None  # where `help` does not suit, as for a flag that turns a default off
    r_name: str | None = None
    r_help: str | None = None
    not_in: tuple[FrontEnd, ...] = ()

    @property
    def is_required(self) -> bool:
        return self.default is MISSING


def option(
    default: T,
    kind: Kind,
    help: str,
    *,
    flags: tuple[str, ...] = (),
    shell_help: str | None = None,
    r_name: str | None = None,
    r_help: str | None = None,
    not_in: tuple[FrontEnd, ...] = (),
) -> T:
    """A field of a specification. If its default is None, then None is allowed besides what `kind` allows."""
    declared = Option(default, kind, help, flags, shell_help, r_name, r_help, not_in)
    return field(default=default, metadata={"option": declared})


def no_default() -> T:  # type: ignore[type-var]  # it stands in for a value of any field's type
    """The default of an option that must be given."""
    return cast(T, MISSING)


@dataclass(frozen=True)
class Options:
    """The base of every specification."""

    def __post_init__(self) -> None:
        for name, declared in self.declared().items():
            value = getattr(self, name)
            if value is not None or declared.default is not None:
                object.__setattr__(self, name, declared.kind.check(name, value))

    @classmethod
    def declared(cls, front_end: FrontEnd | None = None) -> dict[str, Option]:
        """The options by name, in the order of Python's signature; all of them, or those that a front end offers."""
        options = _fields_in_order(cast(type, cls))
        return {name: declared for name, declared in options.items() if front_end not in declared.not_in}

    def as_keywords(self, specification: "type[Options] | None" = None) -> dict[str, object]:
        """The values by name; all of them, or those that another specification has too."""
        wanted = (specification or self).declared()
        return {name: getattr(self, name) for name in self.declared() if name in wanted}


@functools.cache
def _fields_in_order(specification: type) -> dict[str, Option]:
    options = {entry.name: entry.metadata["option"] for entry in fields(specification)}
    return {name: options[name] for name in inspect.signature(specification).parameters}


def make(specification: type[Specification], values: Mapping[str, object]) -> Specification:
    """A specification from values whose types are not known before they are checked, as a front end has them."""
    return specification(**values)


def takes(
    specification: Callable[Fields, Specification],
) -> Callable[[Callable[[Data, Specification], Result]], Callable[Concatenate[Data, Fields], Result]]:
    """Let callers of `function(data, options)` give the options one by one, and document them at "{parameters}"."""
    return lambda function: _spelled_out(function, cast(type[Options], specification))


def takes_only(
    specification: Callable[Fields, Specification],
) -> Callable[[Callable[[Specification], Result]], Callable[Fields, Result]]:
    """As `takes`, for a `function(options)` that has no data."""
    return lambda function: _spelled_out(function, cast(type[Options], specification))


def _spelled_out(function: Callable[..., Result], specification: type[Options]) -> Callable[..., Result]:
    declared = inspect.signature(function)
    leading = list(declared.parameters.values())[:-1]
    signature = declared.replace(parameters=[*leading, *inspect.signature(specification).parameters.values()])

    @functools.wraps(function)
    def public(*args: object, **kwargs: object) -> Result:
        refuse_unknown(function.__name__, kwargs, signature.parameters)
        try:
            given = signature.bind(*args, **kwargs).arguments
        except TypeError as error:
            raise TypeError(f"{function.__name__}() {error}") from None
        data = [given.pop(parameter.name) for parameter in leading]
        options = make(specification, given)
        with showing_progress(getattr(options, "progress", True)), within_allocation():
            return function(*data, options)

    public.__dict__["__signature__"] = signature
    documented = _documented(specification.declared())
    public.__doc__ = inspect.cleandoc(function.__doc__ or "").replace(_PARAMETERS, documented)
    return public


def call(function: Callable[..., Result], data: object, options: Options) -> Result:
    """Call a function that `takes` a specification, with a ready one."""
    return function(data, **options.as_keywords())


def _documented(declared: Mapping[str, Option]) -> str:
    indent = "    "
    entries = [
        name + "\n" + textwrap.fill(entry.help, 112, initial_indent=indent, subsequent_indent=indent)
        for name, entry in declared.items()
    ]
    return "\n".join(entries)


Arguments = ParamSpec("Arguments")


def refuse_unknown(function: str, given: Iterable[str], known: Collection[str]) -> None:
    for name in (name for name in given if name not in known):
        meant = [OUR_KEYWORDS[name]] if OUR_KEYWORDS.get(name) in known else get_close_matches(name, known, 1, 0.75)
        advice = f"pymdr calls it {meant[0]!r}." if meant else f"It takes {', '.join(known)}."
        raise TypeError(f"{function}() got an unexpected keyword argument {name!r}. {advice}")


def naming_keywords(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """An unknown keyword's error then names the right one.

    Examples
    --------
    >>> naming_keywords(lambda rng=0: rng)(random_state=1)
    Traceback (most recent call last):
    TypeError: <lambda>() got an unexpected keyword argument 'random_state'. pymdr calls it 'rng'.
    """

    @functools.wraps(function)
    def public(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        refuse_unknown(function.__name__, kwargs, inspect.signature(function).parameters)
        return function(*args, **kwargs)

    return public


def within_allocation() -> AbstractContextManager[object]:
    """Holds BLAS and OpenMP to the job's cores."""
    if allocated_cores() is None:
        return nullcontext()
    from pymdr._support.threads import at_most_threads  # here, for the start-up time

    return at_most_threads(usable_cores())
