"""The options of the benchmark, and the part of them that its units of work need, checked against the data's size."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Protocol, cast

from numpy.typing import ArrayLike

from pymdr._support.checks import Seed, as_list, whole_number
from pymdr._support.option_kinds import Choice, Kind, Name, PerSample, Several, Switch, Whole
from pymdr._support.options import PYTHON_ONLY, FrontEnd, Options, option
from pymdr._support.shared_options import (
    InputOptions,
    LongRunOptions,
    PrepareOptions,
    SampleValues,
    batch_option,
    design_option,
    ignore_option,
    sample_option,
    seed_option,
)
from pymdr.core import Array
from pymdr.errors import OptionError
from pymdr.reducers import all_methods, get_methods, paper_methods
from pymdr.reducers.method import Method, require_enough_samples

PROTOCOLS = ("nested", "inductive", "paper")
AUTO = "auto"
METHOD_NAMES = ", ".join(f'`"{name}"`' for name in all_methods())

AUTO_DIMS = range(2, 16)
INDEX_DIMS = (2, 3, 5, 10)
PICTURE_DIMS = (2, 3)

Dim = int | str


class Transformer(Protocol):
    """What the benchmark needs of a scikit-learn transformer."""

    def fit_transform(self, X: Array) -> ArrayLike: ...


class _Selection(Switch):
    """A switch in the shell. Elsewhere it may also be a selector or its parameters, which the selection checks."""

    def check(self, name: str, value: object) -> object:
        return value


@dataclass(frozen=True)
class _ByName(Kind):
    what: str

    def check(self, name: str, value: object) -> object:
        if not isinstance(value, Mapping):
            raise OptionError(name, f"must be a dict of names and {self.what}.")
        return {str(key): entry for key, entry in value.items()}


@dataclass(frozen=True)
class _PositionalOptions(Options):
    labels: SampleValues | None = option(
        None,
        PerSample(),
        "The sample column with the classes or with a measurement such as age; or one value for each sample. Samples "
        "without a label are embedded and drawn but never scored. With no labels at all, "
        "methods are ranked by how well they keep neighbourhoods.",
        r_help="Each sample's class or measurement or, with a container, the name of a sample column. A named vector "
        "is matched by name. Without any, pictures are ranked by truthfulness.",
    )
    methods: str | Iterable[str] | None = option(
        None,
        Several(Name()),
        f"Some of {METHOD_NAMES}. By default the paper's eight and, except under its protocol, t-SNE.",
        flags=("--methods", "--method", "-m"),
    )
    dims: Dim | Iterable[Dim] = option(
        (2, 3, AUTO),
        Several(Whole(1, word=AUTO)),
        'Dimensions to score. `"auto"` is the best from 2 to 15, chosen like any parameter.',
    )
    n_splits: int | None = option(
        None,
        Whole(1),
        "Random splits into two thirds for training and one for testing. By default from 100 for few samples down to "
        "20 for many, beyond which the intervals hardly move; 100 under the paper's protocol.",
    )
    protocol: str = option(
        "nested",
        Choice(PROTOCOLS),
        '`"nested"` asks how well a picture of all samples separates the classes, `"inductive"` how well a new sample '
        'would be classified, and `"paper"` what the published procedure gives, which is too optimistic and prepares '
        "no raw values.",
    )
    rng: Seed = seed_option("the splits and permutations")


@dataclass(frozen=True, kw_only=True)
class BenchmarkOptions(LongRunOptions, PrepareOptions, InputOptions, _PositionalOptions):
    """What a benchmark is asked to do. What depends on the data is checked by `tl.benchmark_plan`."""

    # Declared again, because `tl.benchmark` takes it by position.
    n_jobs: int | None = field(
        default=None, kw_only=False, metadata=LongRunOptions.__dataclass_fields__["n_jobs"].metadata
    )
    groups: SampleValues | None = option(
        None,
        PerSample(),
        "The sample column, such as the patient, whose samples must stay on one side of every split; or one value for "
        "each sample. Without it, copies and repeated measurements are found from the distances, named and kept "
        'together; `"none"` declares all samples independent.',
    )
    grid: Mapping[str, object] | None = option(
        None,
        _ByName("values"),
        'Values to try in place of the default ones, such as `{"n_neighbors": [5, 10]}`.',
        not_in=(FrontEnd.SHELL, FrontEnd.R),  # they have an argument for each parameter
    )
    select: object = option(
        False,
        _Selection(),
        "Select genes before the reducers, afresh from each training part: True, a `PCAGeneSelector`, or a dict of its "
        "parameters.",
        shell_help="Select genes first, afresh in each split.",
        r_help="Select genes first, afresh in each split: `TRUE`, or a list of arguments of `selectGenes`.",
    )
    embeddings: str | Iterable[str] = option(
        (),
        Several(Name("KEY"), may_be_empty=True),
        'Entries of `obsm`, such as `"X_umap"`, that compete on the same splits. They must not have seen the labels.',
        r_help="Names of reducedDims, such as a UMAP, that compete on the same splits.",
    )
    transformers: Mapping[str, Transformer] | None = option(
        None,
        _ByName("scikit-learn transformers"),
        "scikit-learn transformers that compete on the same splits, by name. They are fitted without labels.",
        not_in=PYTHON_ONLY,
    )
    n_permutations: int = option(
        0,
        Whole(0),
        "Repeat everything on this many shuffles of the labels, to test each method against chance; 99 is usual.",
    )
    max_samples: int = option(
        500, Whole(20), "With more than twice this many samples, benchmark a stratified subsample of this size."
    )
    design: str | None = design_option(
        "The other terms are removed as each training part shows them. Without `labels`, the last column is scored."
    )
    sample: str | None = sample_option("Its cells count once in the test, and no split divides them.")
    batch: str | Iterable[str] = batch_option()
    ignore: str | Iterable[str] = ignore_option()
    key_added: str | None = option(None, Name(), "Another key of `uns` to store the result under.", not_in=PYTHON_ONLY)


@dataclass(frozen=True)
class Settings:
    methods: tuple[str, ...]
    dims: tuple[Dim, ...]
    protocol: str
    grid: dict[str, list[float]]  # the caller's values, in place of a parameter's own grid
    n_fitted: int  # the fewest samples that any embedding is fitted on
    index_dims: tuple[int, ...] = INDEX_DIMS  # searched as well, for the Davies-Bouldin index and the pictures

    @property
    def fixed_dims(self) -> list[int]:
        """The dimensions that need a choice of parameters of their own."""
        wanted = {dim for dim in self.dims if isinstance(dim, int)} | set(self.index_dims)
        return sorted(dim for dim in wanted if dim < self.n_fitted)

    @property
    def searched_dims(self) -> list[int]:
        automatic = [dim for dim in AUTO_DIMS if dim < self.n_fitted] if AUTO in self.dims else []
        return sorted({*self.fixed_dims, *automatic})


def check_settings(
    methods: str | Iterable[str] | None,
    dims: Dim | Iterable[Dim],
    protocol: str,
    grid: Mapping[str, object] | None,
    n_fitted: int,
) -> Settings:
    require_enough_samples(n_fitted)
    chosen = paper_methods() if methods is None and protocol == "paper" else get_methods(methods)
    checked_dims = [
        dim if dim == AUTO else whole_number("dims", dim, 1, n_fitted - 1, f', or "{AUTO}"') for dim in as_list(dims)
    ]
    return Settings(
        tuple(method.name for method in chosen),
        tuple(dict.fromkeys(checked_dims)),
        protocol,
        {name: _check_values(name, values, chosen, n_fitted) for name, values in (grid or {}).items()},
        n_fitted,
    )


def _check_values(name: str, values: object, methods: list[Method], n_fitted: int) -> list[float]:
    parameters = [p for method in methods for p in method.parameters if p.name == name]
    if not parameters:
        raise OptionError("grid", f"names {name!r}, which is no parameter of {', '.join(m.name for m in methods)}.")
    given = as_list(values)
    if not given or None in given:
        raise OptionError("grid", f"must give one or more values for {name}.")
    return sorted({cast(float, parameter.check(value, n_fitted)) for parameter in parameters for value in given})
