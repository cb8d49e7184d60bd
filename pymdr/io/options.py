"""How a file is to be read: the options of `pymdr.read`, of every command's DATA, of study files and of R."""

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from pymdr._support.option_kinds import Choice, Kind, Name, Several, Switch
from pymdr._support.options import FrontEnd, Options, option
from pymdr.files import StrPath

if TYPE_CHECKING:
    from collections.abc import Iterable

    import pandas as pd


class Table(Kind):
    """A file or a data frame."""

    placeholder = "FILE"


@dataclass(frozen=True)
class ReadOptions(Options):
    samples: "StrPath | pd.DataFrame | None" = option(
        None,
        Table(),
        "A table of the samples, as a file or a data frame, which is joined by name; a CLS file; or a series matrix.",
        flags=("--samples", "-s"),
        shell_help="A table of the samples, which is joined by name; a CLS file; or a series matrix.",
    )
    _: KW_ONLY
    samples_in: str | None = option(
        None,
        Choice(("columns", "rows")),
        '`"columns"` or `"rows"` of a plain table. By default the names in the sample table decide, else columns.',
        shell_help="Where a plain table has its samples. By default the sample table's names decide, else columns.",
    )
    sheet: str | None = option(None, Name(), "The worksheet, if several hold a matrix.")
    decimal: str | None = option(None, Choice((".", ",")), "The decimal mark, if the values leave it in doubt.")
    annotations: "str | Iterable[str]" = option(
        (),
        Several(Name("COLUMN"), may_be_empty=True),
        "Columns that annotate although they hold numbers. Text columns and names such as Length are recognised.",
    )
    assay: str | None = option(None, Name(), "The assay of an R container that becomes `X`.", not_in=(FrontEnd.R,))
    backed: bool = option(
        False,
        Switch(),
        "Leave the `X` of an h5ad file on disk, to be read in blocks.",
        not_in=(FrontEnd.R, FrontEnd.STUDY),
    )
