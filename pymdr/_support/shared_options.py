"""The options that several procedures share. A specification derives from those that it needs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from numpy.typing import ArrayLike

from pymdr._support.checks import Seed
from pymdr._support.option_kinds import (
    Choice,
    ClassName,
    FilePath,
    GeneSetSource,
    Kind,
    ModelFormula,
    Name,
    Number,
    RandomSeed,
    Several,
    StrPath,
    Switch,
    Whole,
)
from pymdr._support.options import FrontEnd, Options, option

METRICS = ("euclidean", "correlation", "cosine")
SampleValues = str | ArrayLike  # a sample column by name, or one value for each sample


class _GeneMask(Kind):
    placeholder = "COLUMN"


@dataclass(frozen=True, kw_only=True)
class GeneOptions(Options):
    """Which values of which genes to work on."""

    layer: str | None = option(None, Name(), "Use this layer instead of `X`.", not_in=(FrontEnd.R,))
    mask_var: str | ArrayLike | None = option(
        None,
        _GeneMask(),
        "Use only these genes: a Boolean column of `var` by name, or a Boolean array.",
        shell_help="Use only the genes flagged in this gene column.",
        r_help="Use only these genes: a logical vector, or the name of a logical gene column.",
    )


@dataclass(frozen=True, kw_only=True)
class InputOptions(GeneOptions):
    """Where the samples' distances come from."""

    use_rep: str | None = option(
        None,
        Name("KEY"),
        'Use this entry of `obsm` instead of the genes; `"pca"` finds `X_pca`.',
        r_help="Use this reducedDim, or stored embedding, instead of the genes.",
    )
    n_pcs: int | None = option(
        None,
        Whole(0),
        "Use the first so many axes of `use_rep`, or else of the stored PCA, as in scanpy. With 0, none are cut.",
    )
    metric: str = option(
        "euclidean", Choice(METRICS), 'Distance between samples: `"euclidean"`, `"correlation"` or `"cosine"`.'
    )


@dataclass(frozen=True, kw_only=True)
class PrepareOptions(Options):
    prepare: bool = option(
        True,
        Switch(),
        "Prepare raw counts and intensities on a copy, and say so. The data themselves stay as they are.",
        flags=("--as-is",),
        shell_help="Use raw counts and intensities as they are, instead of preparing them on a copy.",
    )


@dataclass(frozen=True, kw_only=True)
class ProgressOptions(Options):
    progress: bool = option(
        True,
        Switch(),
        "Show progress.",
        flags=("--quiet", "-q"),
        shell_help="Show no progress.",
        not_in=(FrontEnd.STUDY,),
    )


@dataclass(frozen=True, kw_only=True)
class ParallelOptions(ProgressOptions):
    n_jobs: int | None = option(
        None,
        Number(),
        "Processes to use; by default every core, or a Slurm job's. The numbers do not depend on it.",
        flags=("--n-jobs", "-j"),
        not_in=(FrontEnd.STUDY,),
    )


@dataclass(frozen=True, kw_only=True)
class LongRunOptions(ParallelOptions):
    scheduler: str | None = option(
        None,
        Name("ADDRESS"),
        "The address of a Dask scheduler to run on instead of this machine's cores.",
        not_in=(FrontEnd.STUDY,),
    )
    checkpoint: StrPath | None = option(
        None,
        FilePath("DIR"),
        "A folder of your own in which finished work is saved, so that the same call with the same `rng` resumes "
        "after a kill.",
        not_in=(FrontEnd.SHELL, FrontEnd.STUDY),
    )


@dataclass(frozen=True, kw_only=True)
class OverwriteOptions(Options):
    overwrite: bool = option(
        False,
        Switch(),
        "Also replace files that this command did not write, or that were changed since. Inputs are never replaced.",
        not_in=(FrontEnd.STUDY,),
    )


def seed_option(purpose: str) -> Seed:
    """The field `rng`. It is no base class, since some signatures take it by position."""
    return option(
        0,
        RandomSeed(),
        f"Seed of {purpose}.",
        flags=("--rng", "--seed"),
    )


def design_option(use: str) -> str | None:
    """The field `design`."""
    return option(
        None,
        ModelFormula(),
        f'A formula such as `"~ batch + genotype * treatment + (1 | mouse)"`. {use} By default a DESeqDataSet\'s own.',
        r_help=(
            f"A formula such as `~ batch + genotype * treatment + (1 | mouse)`. {use} By default a DESeqDataSet's own."
        ),
    )


def batch_option() -> str | Iterable[str]:
    """The field `batch`."""
    return option(
        (),
        Several(Name("COLUMN"), may_be_empty=True),
        "Sample columns that are batches. They join the model, and never accuse a sample. By default a column's name "
        "and values say whether it is one.",
    )


def ignore_option() -> str | Iterable[str]:
    """The field `ignore`."""
    return option((), Several(Name("COLUMN"), may_be_empty=True), "Sample columns that are mere bookkeeping.")


def reference_option() -> str | Iterable[str]:
    """The field `reference`."""
    return option(
        (),
        Several(ClassName("CLASS"), may_be_empty=True),
        "The class that the others are compared with; or one for each of several columns. By default a factor's own "
        "first level, a name such as control or WT, or the lowest number.",
    )


def contrasts_option() -> str | Iterable[str]:
    """The field `contrasts`."""
    return option(
        (),
        Several(Name("CONTRAST"), may_be_empty=True),
        'Further comparisons by their classes\' names, such as `"high vs low"` or `"a + b vs control"`.',
    )


def gene_sets_option(tested: str) -> StrPath | Mapping[str, Iterable[str]] | None:
    """The field `gene_sets`."""
    return option(
        None,
        GeneSetSource(),
        f"A GMT file, or a dict of lists of genes. Each set is tested {tested}, as by limma's `cameraPR`.",
        shell_help=f"A GMT file. Each set is tested {tested}, as by limma's cameraPR.",
        r_help=f"A GMT file, or a named list of genes. Each set is tested {tested}, as by limma's `cameraPR`.",
        not_in=(FrontEnd.STUDY,),
    )


def sample_option(use: str) -> str | None:
    """The field `sample`."""
    return option(
        None,
        Name("COLUMN"),
        f"If the rows are cells, the column that names each one's sample. {use} By default a column such as "
        '`"sample_id"` is found; `"none"` says that the rows are samples.',
    )
