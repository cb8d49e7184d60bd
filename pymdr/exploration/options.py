"""The options of an exploration."""

from dataclasses import KW_ONLY, dataclass

from pymdr._support.checks import Seed
from pymdr._support.option_kinds import Name, PerSample
from pymdr._support.options import FrontEnd, option
from pymdr._support.shared_options import InputOptions, PrepareOptions, ProgressOptions, SampleValues, seed_option


@dataclass(frozen=True)
class ExploreOptions(ProgressOptions, InputOptions, PrepareOptions):
    labels: SampleValues | None = option(
        None,
        PerSample(),
        "The sample column that you study, or one value for each sample. Its effect is also tested after the other "
        "columns are accounted for, and its classes are searched for swapped samples.",
        flags=("--labels", "-l"),
        shell_help="The sample column that you study. Its effect is also tested after the other columns are accounted "
        "for, and its classes are searched for swapped samples.",
    )
    _: KW_ONLY
    groups: SampleValues | None = option(
        None,
        PerSample(),
        "The sample column, such as the patient, whose samples are not independent. By default repeats are found from "
        'the data; `"none"` takes all samples as independent.',
    )
    rng: Seed = seed_option("the permutations")
    key_added: str | None = option(
        None, Name("KEY"), "Another key of `uns` to store the result under.", not_in=tuple(FrontEnd)
    )
