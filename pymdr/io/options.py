"""How a file is to be read: the options of `pymdr.read`, of every command's DATA, of study files and of R."""

from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import TYPE_CHECKING

from pymdr._support.checks import as_list
from pymdr._support.option_kinds import Choice, Kind, Name, Several, StrPath, Switch
from pymdr._support.options import PYTHON_ONLY, FrontEnd, Options, option
from pymdr._support.wording import spelling
from pymdr.errors import OptionError

if TYPE_CHECKING:
    from collections.abc import Iterable

    import pandas as pd


class TableFile(Kind):
    """A file or a data frame."""

    placeholder = "FILE"


class _Cell(Kind):
    placeholder = "WORD"

    def check(self, name: str, value: object) -> object:
        if isinstance(value, bool) or not isinstance(value, str | Real):
            raise OptionError(name, f"must be words or numbers; got {spelling().value(value)}.")
        return str(value).strip()


@dataclass(frozen=True)
class ReadOptions(Options):
    samples: "StrPath | pd.DataFrame | None" = option(
        None,
        TableFile(),
        "A table of the samples, as a file or a data frame, which is joined by name; a CLS file; or a series matrix.",
        flags=("--samples", "-s"),
        shell_help="A table of the samples, which is joined by name; a CLS file; or a series matrix.",
    )
    _: KW_ONLY
    samples_in: str | None = option(
        None,
        Choice(("columns", "rows")),
        '`"columns"` or `"rows"` of a plain table. By default the names in the sample table decide, or else the '
        "table's own headers and values.",
        shell_help=(
            "Where a plain table has its samples. By default the sample table's names decide, or else its own "
            "headers and values."
        ),
    )
    sheet: str | None = option(None, Name(), "The worksheet, if several hold a matrix.")
    decimal: str | None = option(None, Choice((".", ",")), "The decimal mark, if the values leave it in doubt.")
    annotations: "str | Iterable[str]" = option(
        (),
        Several(Name("COLUMN"), may_be_empty=True),
        "Columns that annotate although they hold numbers. Text columns and names such as Length are recognised.",
    )
    columns: "str | Iterable[str]" = option(
        (),
        Several(Name("PATTERN"), may_be_empty=True),
        'The columns that hold the values, by name or by a pattern such as `"LFQ intensity *"`. '
        "With a file for each sample, the column to take from each.",
    )
    na_values: "str | float | Iterable[str | float]" = option(
        (),
        Several(_Cell(), may_be_empty=True),
        'Further words or numbers that stand for a missing value, such as `"Undetermined"`.',
    )
    genes: "StrPath | pd.DataFrame | None" = option(
        None,
        TableFile(),
        "A table of the genes, which is joined by name; a GEO platform's annotation; or a GTF or GFF3 file. The "
        "counts of transcripts are summed to the genes that it gives them.",
        flags=("--genes-table",),
    )
    assay: str | None = option(
        None,
        Name(),
        "The assay of an R container that becomes `X`.",
        r_help="The assay to take from a container in an R file.",
    )
    backed: bool = option(
        False,
        Switch(),
        "Leave the `X` of an h5ad file on disk, to be read in blocks.",
        not_in=(FrontEnd.R, FrontEnd.STUDY),
    )
    keep_transcripts: bool = option(False, Switch(), "Only annotate transcripts with their genes, and do not sum them.")
    verbose: bool = option(
        True, Switch(), "Say on standard error what was read, set aside and joined.", not_in=PYTHON_ONLY
    )

    @property
    def missing_words(self) -> frozenset[str]:
        return frozenset(map(str, as_list(self.na_values)))


def require_only(options: ReadOptions, *applicable: str) -> None:
    """Refuse an option that this kind of file would ignore."""
    for name, value in options.as_keywords().items():
        if name not in ("samples", "genes", "keep_transcripts", "verbose", *applicable) and value:
            raise ValueError(f"The option {spelling().option(name)} does not apply to this kind of file.")
