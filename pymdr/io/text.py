"""A text file, compressed or not, as lines."""

import bz2
import codecs
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

import charset_normalizer

from pymdr._support.memory import require_memory
from pymdr.errors import TooLargeError

_BLOCK = 2**22
_ENOUGH_TO_PROJECT = 2**27
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, OSError, NotImplementedError, RuntimeError)

MAX_BYTES = 4 * 10**9  # of a table's text, unpacked
MAX_VALUES = 5 * 10**8
MAX_LINES = 10**7
MAX_LINE_BYTES = 2**25
MAX_PACKING = 500  # of a large file. Counts of single cells, which are mostly zeros, reach about 100.


def _only_member(file: IO[bytes]) -> IO[bytes]:
    archive = zipfile.ZipFile(file)
    members = [item for item in archive.infolist() if not item.is_dir() and not item.filename.startswith("__MACOSX")]
    if len(members) != 1:
        raise ValueError(f"The archive holds {len(members)} files. Unpack it, and name the folder or one file.")
    require_size(members[0].file_size)
    if members[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("Its compression is unusual for a zip file, and has no bound on memory. Unpack it first.")
    return archive.open(members[0])


_OPENERS: dict[bytes, Callable[[IO[bytes]], object]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"PK\x03\x04": _only_member,
}


@contextmanager
def _unpacked(path: Path) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """The unpacked content, and the file under it."""
    with path.open("rb") as plain:
        start = plain.peek(8)
        opener = next((opener for magic, opener in _OPENERS.items() if start.startswith(magic)), None)
        try:
            with plain if opener is None else cast(IO[bytes], opener(plain)) as stream:
                yield stream, plain
        except _DAMAGE as error:
            raise ValueError(f"It is truncated or damaged ({error}).") from error


def first_bytes(path: Path, count: int) -> bytes:
    with _unpacked(path) as (stream, _):
        return stream.read(count)


def unpacked_blocks(path: Path, limit: int = MAX_BYTES) -> Iterator[bytes]:
    """The content in constant memory. What is heading far past the limit need not get there to be refused."""
    n_bytes = 0
    with _unpacked(path) as (stream, packed):
        while block := stream.read(_BLOCK):
            n_bytes += len(block)
            require_size(n_bytes, limit)
            if n_bytes > _ENOUGH_TO_PROJECT:
                packing = n_bytes / packed.tell()
                require_size(int(0.85 * packing * path.stat().st_size), limit)
                if packing > MAX_PACKING:
                    raise TooLargeError(f"It unpacks to more than {MAX_PACKING} times its size. Unpack it yourself.")
            yield block


def require_unpacks_within(path: Path, limit: int) -> None:
    """For a file that another library will unpack."""
    for _ in unpacked_blocks(path, limit):
        pass


def _encoding_of(content: bytes) -> str:
    with suppress(UnicodeDecodeError):
        # The content may end inside a character. UTF-16 without a mark is valid too, but full of zeros.
        if codecs.getincrementaldecoder("utf_8")().decode(content).count("\0") <= len(content) / 4:
            return "utf_8_sig"
    match = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS, threshold=9, language_threshold=9).best()
    return "utf_8_sig" if match is None or match.encoding == "utf_8" else match.encoding


def decoded(content: bytes) -> str:
    return content.decode(_encoding_of(content), "replace")


def first_line(path: Path) -> str:
    """The start of the content, by which formats are told apart."""
    try:
        return decoded(first_bytes(path, 1024)).lstrip().lstrip('"').partition("\n")[0]
    except ValueError:  # a workbook, which is an archive of several files; or damage, which its reader will report
        return ""


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str
    n_lines: int  # at most
    n_bytes: int
    has_line_feeds: bool
    keeps_carriage_returns: bool = False  # as part of a line, if line feeds end the lines

    @property
    def arrow_encoding(self) -> str:
        """Arrow reads UTF-8 itself, and far faster than through Python's codec."""
        return "utf8" if self.encoding in ("utf_8_sig", "ascii") else self.encoding

    @contextmanager
    def content(self) -> Iterator[IO[bytes]]:
        with _unpacked(self.path) as (stream, _):
            yield stream

    @contextmanager
    def lines(self, errors: str = "backslashreplace") -> Iterator[Iterator[str]]:
        newline = "\n" if self.keeps_carriage_returns and self.has_line_feeds else None
        with _unpacked(self.path) as (stream, _), io.TextIOWrapper(stream, self.encoding, errors, newline) as text:
            yield text


def inspect_text(path: Path) -> TextFile:
    """One quick pass that enforces the limits."""
    n_bytes, n_feeds, n_returns, unbroken, longest, sample = 0, 0, 0, 0, 0, b""
    for block in unpacked_blocks(path):
        feeds, returns = block.count(b"\n"), block.count(b"\r") - block.count(b"\r\n") if b"\r" in block else 0
        n_bytes, n_feeds, n_returns = n_bytes + len(block), n_feeds + feeds, n_returns + returns
        unbroken = 0 if feeds or returns else unbroken + len(block)
        longest = max(longest, unbroken)
        if unbroken > MAX_LINE_BYTES or max(n_feeds, n_returns) > MAX_VALUES:
            raise TooLargeError(f"It is past the limit of {MAX_VALUES:,} lines of {MAX_LINE_BYTES // 2**20} MB.")
        if not sample and not block.isascii():  # the library needs no more, and a table may not fit in memory twice
            sample = block[: block.rfind(b"\n") // 2 * 2] if len(block) == _BLOCK else block
    require_memory(10 * longest, "Its longest line", "Is it a table?")
    return TextFile(path, _encoding_of(sample), n_feeds + n_returns + 1, n_bytes, n_feeds > 0)


def require_size(n_bytes: int, limit: int = MAX_BYTES) -> None:
    if n_bytes > limit:
        raise TooLargeError(f"It unpacks to more than {limit / 1e9:.3g} GB, the limit for such a file. Use h5ad.")


def require_sparse_shape(n_rows: int, n_columns: int, n_entries: int) -> None:
    if max(n_rows, n_columns) > MAX_LINES:
        raise TooLargeError(
            f"A matrix of {n_rows:,} x {n_columns:,} is past the limit of {MAX_LINES:,} rows or columns."
        )
    require_memory(
        6 * n_entries + 25 * (n_rows + n_columns), f"A matrix of {n_entries:,} entries", "Use a larger machine."
    )


def require_text_cells(n_cells: int) -> None:
    require_memory(10 * n_cells, f"A table with {n_cells:,} cells of text", "Keep fewer of its columns.")


def require_shape(n_rows: int, n_columns: int) -> None:
    if n_rows * n_columns > MAX_VALUES or max(n_rows, n_columns) > MAX_LINES:
        raise TooLargeError(
            f"A table of {n_rows:,} x {n_columns:,} is past the limit of {MAX_VALUES:,} values or {MAX_LINES:,} rows."
        )
    require_memory(1.5 * n_rows * n_columns, f"A table of {n_rows:,} x {n_columns:,}", "Use a larger machine.")
