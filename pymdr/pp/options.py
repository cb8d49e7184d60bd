"""The preprocessing steps as options, for the command line, study files and R's `preprocessDR`."""

from dataclasses import dataclass

from pymdr._support.option_kinds import Real, Switch, Whole
from pymdr._support.options import Options, option
from pymdr._support.spelling import spelling
from pymdr.errors import OptionError


@dataclass(frozen=True, kw_only=True)
class PreprocessingOptions(Options):
    """The steps to apply, in the order in which they are applied."""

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
        if self.log_cpm and (self.log or self.normalize_library_size):
            raise OptionError("log_cpm", "scales the libraries and takes the logarithm itself; ask for it alone.")

    @property
    def has_steps(self) -> bool:
        return self != PreprocessingOptions()
