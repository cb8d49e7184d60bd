"""The options of an exploration, and of handing its model over."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass

from pymdr._support.checks import Seed
from pymdr._support.option_kinds import FilePath, Name, PerSample, StrPath
from pymdr._support.options import FrontEnd, no_default, option
from pymdr._support.shared_options import (
    InputOptions,
    OverwriteOptions,
    PrepareOptions,
    ProgressOptions,
    SampleValues,
    batch_option,
    contrasts_option,
    design_option,
    gene_sets_option,
    ignore_option,
    reference_option,
    sample_option,
    seed_option,
)


def groups_option() -> SampleValues | None:
    """The field `groups`."""
    return option(
        None,
        PerSample(),
        "The sample column, such as the patient, whose samples are not independent. By default repeats are found from "
        'the data; `"none"` takes all samples as independent.',
    )


@dataclass(frozen=True)
class ExploreOptions(ProgressOptions, InputOptions, PrepareOptions):
    labels: SampleValues | None = option(
        None,
        PerSample(),
        "The sample column that you study, or one value for each sample. The verdict is then about its effect.",
        flags=("--labels", "-l"),
        shell_help="The sample column that you study. The verdict is then about its effect.",
    )
    _: KW_ONLY
    groups: SampleValues | None = groups_option()
    rng: Seed = seed_option("the permutations")
    design: str | None = design_option(
        "Each term is tested after the others; without one, pymdr finds the terms. "
        "Without `labels`, its last column is the question."
    )
    gene_sets: StrPath | Mapping[str, Iterable[str]] | None = gene_sets_option("along the axes")
    sample: str | None = sample_option("The samples are then checked and tested, on their pooled cells.")
    by: str | None = option(
        None,
        Name("COLUMN"),
        "The column with the cell types. Their proportions, and the genes in each, are tested too.",
    )
    batch: str | Iterable[str] = batch_option()
    ignore: str | Iterable[str] = ignore_option()
    reference: str | Iterable[str] = reference_option()
    contrasts: str | Iterable[str] = contrasts_option()
    key_added: str | None = option(
        None, Name("KEY"), "Another key of `uns` to store the result under.", not_in=tuple(FrontEnd)
    )


@dataclass(frozen=True)
class HandoverOptions(OverwriteOptions):
    folder: StrPath = option(no_default(), FilePath("DIR"), "The folder to write.")
    _: KW_ONLY
    reference: str | Iterable[str] = reference_option()
    contrasts: str | Iterable[str] = contrasts_option()
    key: str = option("exploration", Name("KEY"), "The key of the exploration in `uns`.")
