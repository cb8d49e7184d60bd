"""Writing files safely, and finding those that ship with pymdr."""

import errno
import gzip
import os
import re
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

from pymdr._support.option_kinds import StrPath as StrPath

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

CHECKPOINT = ".pymdr-units"  # in an output folder; a killed run resumes from it
_FORMULA = re.compile(r" *[-=+@\t\r]")
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)


@contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """Yield a path to write to; it replaces `path` only if the block ends without an error."""
    target = Path(path).expanduser().resolve()
    require_writable(target)
    with naming_write_errors(path), _folder_beside(target) as folder:
        draft = folder / target.name
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


@contextmanager
def _folder_beside(target: Path) -> Iterator[Path]:
    """Not tempfile's, whose rights are its owner's alone: on Windows a file would keep those after its move."""
    folder = target.parent / f".pymdr-{uuid4().hex[:12]}"
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def naming_write_errors(path: StrPath) -> Iterator[None]:
    """A full disk is reported for the path that the user gave, not for a draft."""
    try:
        yield
    except OSError as error:
        if error.errno is None or error.errno not in _NO_ROOM:
            raise
        reason = os.strerror(error.errno)
        raise OSError(error.errno, f"Cannot write {path}: {reason}. What was there is unchanged.") from error


def require_writable(path: StrPath) -> None:
    """Fail now, not after long work, if `path` cannot become a file."""
    target = Path(path).expanduser()
    if target.is_dir():
        raise ValueError(f"Cannot write {target}: it is a folder.")
    if not target.parent.is_dir():
        raise ValueError(f"Cannot write {target}: there is no folder {target.parent}.")
    if not os.access(target.resolve().parent, os.W_OK):
        raise PermissionError(errno.EACCES, f"Cannot write {target}: its folder is read-only.")


def is_whole_gzip(path: Path) -> bool:
    """Whether the file has its end and the right checksum."""
    try:
        with gzip.open(path) as content:
            while content.read(2**20):
                pass
    except (EOFError, gzip.BadGzipFile, zlib.error):
        return False
    return path.stat().st_size > 0


def write_text(text: str, path: StrPath) -> None:
    with atomic_path(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def inert(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe, which pymdr's readers take off again.

    Signs alone, as in the genotype +/+, are no formula.
    """
    is_formula = isinstance(value, str) and _FORMULA.match(value) and value.strip(" +-/")
    return f"'{value}" if is_formula else value


def without_guard(text: str) -> str:
    """The text as it was before `inert`."""
    return text[1:] if text.startswith("'") and inert(text[1:]) == text else text


def csv_text(table: "pd.DataFrame") -> str:
    """The table without its index, and with its text made `inert`."""
    safe = table.apply(lambda column: column.astype(object).map(inert) if column.dtype.kind == "O" else column)
    return safe.rename(columns=inert).to_csv(index=False, lineterminator="\n")


def write_matrix(matrix: "np.ndarray", rows: Iterable[str], columns: Iterable[str], corner: str, path: Path) -> None:
    """Write numbers with their names, exactly, and ten times faster than pandas does. NaN becomes an empty cell."""
    import pyarrow as pa  # here, for the start-up time
    from pyarrow import csv

    names = [str(inert(str(name))) for name in columns]
    while corner in names:
        corner += "_"
    arrays = [
        pa.array([inert(str(name)) for name in rows]),
        *(pa.array(column, from_pandas=True) for column in matrix.T),
    ]
    with atomic_path(path) as draft:
        csv.write_csv(pa.table(arrays, names=[corner, *names]), draft)


def write_csv(table: "pd.DataFrame", path: StrPath) -> None:
    """Write a table without its index, so that a spreadsheet shows its text as text.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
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
