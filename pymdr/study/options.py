"""The options of a study and its parts. The benchmark under noise also takes all those of the benchmark."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass

from pymdr._support.option_kinds import Choice, FilePath, Kind, RandomSeed, Real, Several, StrPath, Whole
from pymdr._support.options import PYTHON_ONLY, FrontEnd, Options, no_default, option
from pymdr._support.shared_options import LongRunOptions, OverwriteOptions
from pymdr.benchmark.options import METHOD_NAMES, PROTOCOLS

NOISE_VARIANCES = (0, 0.02, 0.04, 0.06, 0.08, 0.1)
NOISE_DIMS = 2
_VARIANCES_HELP = "Variances of normal noise, added after the values are scaled to the range 0 to 1."


@dataclass(frozen=True)
class NoiseOptions(Options):
    variances: float | Iterable[float] = option(NOISE_VARIANCES, Several(Real(0)), _VARIANCES_HELP)


@dataclass(frozen=True)
class SimulationOptions(LongRunOptions):
    n_diff_genes: int | Iterable[int] = option(
        (10, 25, 50, 75, 100, 150, 200, 300, 400, 500), Several(Whole(0)), "Numbers of differential genes."
    )
    variances: float | Iterable[float] = option(0, Several(Real(0)), _VARIANCES_HELP)
    n_sets: int = option(100, Whole(1), "Data sets for each combination.")
    _: KW_ONLY
    methods: str | Iterable[str] | None = option(("pca", "lle", "isomap"), Kind(), f"Some of {METHOD_NAMES}.")
    dims: int | Iterable[int] = option((2, 3), Several(Whole(1)), "Dimensions to score.")
    protocol: str = option(
        "nested",
        Choice(PROTOCOLS),
        'Under `"paper"`, the accuracy is the best leave-one-out accuracy over the parameters, as in the paper\'s '
        'Figure 6. Under `"nested"` and `"inductive"` it is the benchmark\'s mean test accuracy.',
        not_in=(FrontEnd.STUDY,),
    )
    n_splits: int = option(5, Whole(1), "Random splits of each data set into a training and a test part.")
    n_samples: int = option(50, Whole(6), "Samples in each data set.")
    n_genes: int = option(10_000, Whole(1), "Genes in each data set.")
    rng: int = option(
        0,
        RandomSeed(),
        "Seed of the data sets and splits.",
        not_in=(FrontEnd.STUDY,),
    )


@dataclass(frozen=True)
class StudyOptions(OverwriteOptions, LongRunOptions):
    output: StrPath = option(no_default(), FilePath("DIR"), "The folder for the report and the tables.")
    _: KW_ONLY
    data_dir: StrPath | None = option(
        None, FilePath("DIR"), "The folder that the file's paths start from; by default its own."
    )
    checkpoint: StrPath | None = option(
        None, FilePath("DIR"), "Where finished work is saved; by default in the output folder.", not_in=PYTHON_ONLY
    )
    announce: Callable[[str], None] | None = option(
        None, Kind(), "Called with a line as each stage starts.", not_in=PYTHON_ONLY
    )
