"""The preprocessing steps as options, for the command line, study files and R's `preprocessDR`."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from pymdr._support.option_kinds import Choice, Name, Real, Several, Switch, Whole
from pymdr._support.options import FrontEnd, Options, no_default, option
from pymdr._support.wording import spelling
from pymdr.errors import OptionError


@dataclass(frozen=True, kw_only=True)
class PreprocessingOptions(Options):
    """The steps to apply, in the order in which they are applied."""

    exclude: tuple[str, ...] | None = option(
        None, Several(Name(), may_be_empty=True), "Leave out the samples of these names.", not_in=(FrontEnd.R,)
    )
    drop_incomplete_genes: bool = option(False, Switch(), "Remove the genes with a missing value.")
    impute: bool = option(False, Switch(), "Replace missing values by the gene's median.")
    log_cpm: bool = option(
        False,
        Switch(),
        "For bulk counts: drop the genes with too few reads, scale the libraries by TMM, and take log2 of the counts "
        "per million plus an offset.",
    )
    normalize_library_size: bool = option(
        False,
        Switch(),
        "Scale each sample's counts to the median total.",
        flags=("--normalize-library-size", "--normalize", "--normalise"),
    )
    log: bool = option(False, Switch(), "Take log2(x + 1).")
    floor: float | None = option(
        None,
        Real(),
        "With `log`: first raise lower values to this.",
        shell_help="With --log: first raise lower values to V.",
    )
    force_log: bool = option(
        False, Switch(), "Take the logarithm even of values that look logged, which is an error otherwise."
    )
    prepare_values: bool = option(
        False,
        Switch(),
        "Do what the reports do by themselves: put raw values on a log scale, and fill their gaps.",
        flags=("--prepare",),
        r_name="prepare",
        not_in=(FrontEnd.STUDY,),
    )
    remove_batch: tuple[str, ...] | None = option(
        None,
        Several(Name("COLUMN")),
        "Subtract the effect of the batches in these sample columns. Raw values are first put on a log scale.",
        r_help="Subtract the effect of batches from logged values, as limma's `removeBatchEffect` does: the names of "
        "sample columns, one value for each sample, or a data frame of such values.",
    )
    keep: tuple[str, ...] | None = option(
        None,
        Several(Name("COLUMN")),
        "With `remove_batch`: the columns whose effect is to stay, given in the same way. The result is for pictures, "
        "and cannot be scored on them.",
        shell_help="With --remove-batch: sample columns whose effect is to stay. The result is for pictures, and "
        "cannot be scored on them.",
    )
    most_variable_genes: int | None = option(None, Whole(1), "Keep this many genes of largest variance.")
    standardize: bool = option(
        False, Switch(), "Give each gene mean 0 and standard deviation 1.", flags=("--standardize", "--standardise")
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        spelled = spelling().option
        if self.floor is not None and not self.log:
            raise OptionError("floor", f"belongs to the step {spelled('log')}; ask for both.")
        if self.force_log and not (self.log or self.log_cpm):
            steps = f"{spelled('log')} or {spelled('log_cpm')}"
            raise OptionError("force_log", f"belongs to the step {steps}; ask for both.")
        if self.keep and not self.remove_batch:
            raise OptionError("keep", f"belongs to the step {spelled('remove_batch')}; ask for both.")
        if self.log_cpm and (self.log or self.normalize_library_size):
            raise OptionError("log_cpm", "scales the libraries and takes the logarithm itself; ask for it alone.")

    @property
    def has_steps(self) -> bool:
        return self != PreprocessingOptions()


@dataclass(frozen=True)
class PseudobulkOptions(Options):
    sample: str | Sequence[str] = option(
        no_default(),
        Several(Name("COLUMN")),
        "The column that names each cell's sample, or several whose combinations do.",
    )
    by: str | None = option(None, Name("COLUMN"), "The column with the cell types.")
    _: KW_ONLY
    func: str | None = option(
        None,
        Choice(("sum", "mean")),
        "By default counts are summed and other values averaged, raw cytometry after its arcsinh.",
    )
    layer: str | None = option(
        None, Name(), "Pool this layer instead of `X`. The result has it as its `X`.", not_in=(FrontEnd.R,)
    )
