"""A text file, compressed or not, as lines."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

import charset_normalizer

from pymdr.errors import TooLargeError
from pymdr.io.limits import MAX_LINE_BYTES, MAX_LINES, require_size

_BLOCK = 2**22
_ENOUGH_TO_PROJECT = 2**28
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def _only_member(file: IO[bytes]) -> IO[bytes]:
    archive = zipfile.ZipFile(file)
    members = [item for item in archive.infolist() if not item.is_dir() and not item.filename.startswith("__MACOSX")]
    if len(members) != 1:
        raise ValueError(f"The archive holds {len(members)} files. Unpack it and name one.")
    require_size(members[0].file_size)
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
        except (EOFError, zlib.error, gzip.BadGzipFile, lzma.LZMAError, zipfile.BadZipFile) as error:
            raise ValueError(f"It is truncated or damaged ({error}).") from error


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str
    n_lines: int  # at most

    @contextmanager
    def lines(self) -> Iterator[Iterator[str]]:
        with _unpacked(self.path) as (stream, _), io.TextIOWrapper(stream, self.encoding) as text:
            yield text


def inspect_text(path: Path) -> TextFile:
    """One quick pass, in constant memory, that enforces the limits and finds the text that shows the encoding."""
    n_bytes, n_lines, unbroken, telling = 0, 1, 0, b""
    with _unpacked(path) as (stream, packed):
        while block := stream.read(_BLOCK):
            require_size(n_bytes := n_bytes + len(block))
            if n_bytes > _ENOUGH_TO_PROJECT:  # what is heading far past the limit need not get there
                require_size(int(0.85 * n_bytes * path.stat().st_size / packed.tell()))
            n_lines += (breaks := block.count(b"\n") or block.count(b"\r"))
            unbroken = 0 if breaks else unbroken + len(block)
            if unbroken > MAX_LINE_BYTES or n_lines > MAX_LINES:
                raise TooLargeError(f"It is past the limit of {MAX_LINES:,} lines of {MAX_LINE_BYTES // 2**20} MB.")
            if not telling and not block.isascii():
                telling = block[: block.rfind(b"\n") // 2 * 2] if len(block) == _BLOCK else block
    match = charset_normalizer.from_bytes(telling, cp_isolation=_ENCODINGS, threshold=9, language_threshold=9).best()
    if match is None:
        raise ValueError("It is no text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return TextFile(path, "utf_8_sig" if match.encoding == "utf_8" else match.encoding, n_lines)
