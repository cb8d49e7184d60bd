"""Text, tables and charts for the sections of a page."""

import warnings
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import TYPE_CHECKING, Literal

import pandas as pd
from pandas.api.types import is_bool, is_bool_dtype, is_float, is_numeric_dtype, is_scalar

from pymdr.files import csv_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Paragraph:
    text: str
    is_note: bool = False


@dataclass(frozen=True)
class Code:
    """Lines for the reader to copy."""

    text: str
    title: str = ""


@dataclass(frozen=True)
class Column:
    """How a table shows one column of its frame.

    Examples
    --------
    >>> Column("share", "Share of variance", ".0%").show(0.423)
    '42%'
    """

    key: Hashable
    title: str
    format: str | Callable[..., str] = ""
    names_samples: bool = False  # a click on a name then marks that sample in the pictures
    link: Hashable | None = None  # the column of the frame with the relative path that each name leads to

    def show(self, value: object) -> str:
        if is_scalar(value) and pd.isna(value):
            return ""
        if callable(self.format):
            return self.format(value)
        if is_bool(value):
            return "yes" if value else "no"
        if not is_float(value):
            return str(value) if isinstance(value, str) else format(value, self.format)
        # One missing value turns a column of counts into floats, which "d" refuses.
        spec = self.format.replace("d", ".0f") or ".4g"
        return format(value, spec).replace("inf", "∞")


def p_value(value: float) -> str:
    """A p-value as a table shows it.

    Examples
    --------
    >>> p_value(0.0312), p_value(1e-9)
    ('0.031', '< 0.001')
    """
    return "< 0.001" if value < 0.001 else f"{value:.3f}"


@dataclass(frozen=True, eq=False)
class Table:
    """The page shows the first `max_rows`; the CSV file holds every row, unrounded."""

    title: str
    frame: pd.DataFrame
    columns: Sequence[Column] | None = None
    note: str = ""
    folded: bool = False
    max_rows: int = 200
    printed_rows: int = 30
    muted: Iterable[bool] = ()  # for each row: is it only there for comparison?
    copied: Hashable | None = None  # a column, such as the genes' identifiers, that a button copies as a list

    @property
    def shown_columns(self) -> Sequence[Column]:
        return [Column(key, str(key)) for key in self.frame] if self.columns is None else self.columns

    def is_numeric(self, column: Column) -> bool:
        values = self.frame[column.key].infer_objects()
        return is_numeric_dtype(values) and not is_bool_dtype(values)

    def rows(self) -> list[tuple[str, ...]]:
        first = self.frame.head(self.max_rows)
        texts = [[column.show(value) for value in first[column.key]] for column in self.shown_columns]
        return list(zip(*texts, strict=True))

    def copied_text(self) -> str:
        return "\n".join(dict.fromkeys(map(str, self.frame[self.copied])))

    def csv(self) -> str:
        """Under the page's own headers."""
        columns = self.shown_columns
        return csv_text(
            self.frame[[column.key for column in columns]].set_axis([column.title for column in columns], axis=1)
        )


@dataclass(frozen=True, eq=False)
class Chart:
    """A matplotlib figure, such as `pl` also draws."""

    title: str
    figure: "Figure"
    note: str = ""

    def svg(self) -> str:
        """The figure as an element of a page. Matplotlib escapes the text in it."""
        document = image_of(self.figure, "svg", dpi=200).decode()
        return document[document.index("<svg") :]


def image_of(figure: "Figure", file_format: Literal["svg", "png"], dpi: int) -> bytes:
    """The same bytes for the same figure. In SVG, text stays text that a drawing program can edit."""
    import matplotlib  # only here, so that a result without a page starts sooner

    buffer = BytesIO()
    metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"]) if file_format == "svg" else None
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "pymdr"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")  # the page is set in the browser's fonts
        if layout := figure.get_layout_engine():  # left to `savefig`, it would draw the figure twice
            layout.execute(figure)
            figure.set_layout_engine(None)
        figure.savefig(buffer, format=file_format, dpi=dpi, metadata=metadata)
    return buffer.getvalue()
