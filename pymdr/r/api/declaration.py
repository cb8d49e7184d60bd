"""How an R function is declared, and the arguments that several share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pymdr.r.api.named_vectors import matched_by_name
from pymdr.r.mirror import RValue


@dataclass(frozen=True)
class Argument:
    name: str
    help: str  # `code` in backticks
    default: str | None = None  # R code; None for a formal without a default
    python: str | None = None  # the name in Python, if it differs; messages are translated back
    fallback: str | None = None  # R code for the value when the argument is missing or NULL
    is_object: bool = False  # handed over as an RValue, not as a Python number, text or list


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

    def call(self, given: dict[str, RValue]) -> RValue:
        given = matched_by_name(given)
        declared = [argument for argument in self.arguments if argument.name in given]
        return self.answer(
            **{a.python or a.name: given[a.name] if a.is_object else given[a.name].simple() for a in declared}
        )


def r_function(
    name: str, title: str, description: str, *arguments: Argument, value: str, examples: str, **options: Any
) -> Callable[[Callable[..., RValue]], RFunction]:
    return lambda answer: RFunction(name, title, description, arguments, value, examples, answer, **options)


def r_literal(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return "NULL" if value is None else str(value).upper()
    return f'"{value}"' if isinstance(value, str) else repr(value)


def rounded(value: Any) -> Any:
    """Counts arrive from R as doubles, and RDRToolbox rounds them. What is no number is left for the checks."""
    return round(value) if isinstance(value, float) and abs(value) < 2**53 else value


_DATA_HELP = (
    "A numeric matrix, sparse Matrix or data frame with samples in rows; or an ExpressionSet, "
    "SummarizedExperiment or SingleCellExperiment, which has genes in rows and is transposed for you."
)
DATA = Argument("data", _DATA_HELP, is_object=True)
X = Argument("x", _DATA_HELP, is_object=True)
CONTAINER = Argument("x", "An ExpressionSet, SummarizedExperiment or SingleCellExperiment.", is_object=True)
LABELS = Argument(
    "labels",
    "Each sample's class or, with a container, the name of a sample column. A named vector is matched by name.",
    is_object=True,
)
ASSAY = Argument("assay", "The container's assay to use. By default `exprs`, else `logcounts`, else the first.", "NULL")
EMBEDDING = Argument(
    "embedding", "A matrix of samples by axes, or the name of an embedding in the container.", is_object=True
)
METRIC = Argument("metric", 'Distance between samples: `"euclidean"`, `"correlation"` or `"cosine"`.', '"euclidean"')
SOLVER = Argument(
    "solver", '`"exact"`, `"approximate"`, or `"auto"`, which is exact wherever that is practical.', '"auto"'
)
SOLVER_SEED = Argument("rng", "Seed of the approximate solver.", "0")
USE_REP = Argument("use_rep", "Use this reducedDim, or stored embedding, instead of the genes.", "NULL")
MASK_VAR = Argument("mask_var", "Use only these genes: a logical vector, or the name of a logical gene column.", "NULL")
DRAW_SEED = "sample.int(.Machine$integer.max, 1)"
RNG = Argument(
    "rng",
    "A seed, as in Python. By default it is drawn from R's generator, so `set.seed` decides.",
    "NULL",
    fallback=DRAW_SEED,
)
N_JOBS = Argument("n_jobs", "Processes to use; every core by default. The numbers do not depend on it.", "NULL")
SCHEDULER = Argument("scheduler", "The address of a Dask scheduler to run on instead.", "NULL")
CHECKPOINT = Argument(
    "checkpoint", "A folder in which finished work is saved; with the same `rng`, a killed call resumes.", "NULL"
)
PROGRESS = Argument("progress", "Show a progress bar.", "TRUE")
SIMULATED = "d <- generateData(samples = 30, genes = 500, diffgenes = 100, diff = 1)\n"
IN_CONTAINER = (
    'if (requireNamespace("Biobase", quietly = TRUE)) {{\n  x <- datasetDR("golub", as = "ExpressionSet")\n{}\n}}'
)
