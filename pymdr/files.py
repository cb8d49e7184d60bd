"""Writing files safely, and finding those that ship with pymdr."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

StrPath = str | PathLike[str]
CHECKPOINT = ".pymdr-units"  # in an output folder; a killed run resumes from it


@contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """Yield a path to write to; it replaces `path` only if the block ends without an error."""
    target = Path(path).expanduser().resolve()
    require_writable(target)
    with TemporaryDirectory(dir=target.parent, prefix=".pymdr-") as folder:
        draft = Path(folder) / target.name
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


def require_writable(path: StrPath) -> None:
    """Fail now, not after long work, if `path` cannot become a file."""
    target = Path(path).expanduser()
    if target.is_dir():
        raise ValueError(f"Cannot write {target}: it is a folder.")
    if not target.parent.is_dir():
        raise ValueError(f"Cannot write {target}: there is no folder {target.parent}.")


def write_text(text: str, path: StrPath) -> None:
    with atomic_path(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def csv_text(table: "pd.DataFrame") -> str:
    """The table without its index. Text that a spreadsheet would run as a formula gets a leading apostrophe."""

    def inert(value: object) -> object:
        is_formula = isinstance(value, str) and value.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r"))
        return f"'{value}" if is_formula else value

    safe = table.apply(lambda column: column.astype(object).map(inert) if column.dtype.kind == "O" else column)
    return safe.rename(columns=inert).to_csv(index=False, lineterminator="\n")


def write_csv(table: "pd.DataFrame", path: StrPath) -> None:
    """Write a table without its index, so that a spreadsheet shows its text as text.

    Examples
    --------
    >>> import pandas as pd
    >>> with TemporaryDirectory() as folder:
    ...     write_csv(pd.DataFrame({"gene": ["TP53", "=1+1"]}), f"{folder}/genes.csv")
    ...     Path(folder, "genes.csv").read_text().split()
    ['gene', 'TP53', "'=1+1"]
    """
    write_text(csv_text(table), path)


def shipped_folder(name: str) -> Path:
    """A top-level folder of the project: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name
