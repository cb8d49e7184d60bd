"""Writing HDF5 on a disk that may be full.

After a failed write, HDF5 can no longer close its objects, and crashes the process. So it is never told of one.
"""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import h5py

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class _PatientFile(io.FileIO):
    """Keeps the first failure for later, and drops all writes after it."""

    failure: BaseException | None = None

    def write(self, content: "ReadableBuffer", /) -> int:
        rest = whole = memoryview(content).cast("B")
        try:
            while rest and self.failure is None:
                rest = rest[super().write(rest) :]
        except (OSError, KeyboardInterrupt) as error:
            self.failure = error.with_traceback(None)
        return len(whole)

    def truncate(self, size: int | None = None, /) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self.failure = self.failure or error
            return size or 0


@contextmanager
def new_hdf5_file(path: Path) -> Iterator[h5py.File]:
    """As `h5py.File(path, "w")`; a failed write is raised once the file is closed."""
    with _PatientFile(path, "w+") as raw:
        try:
            with h5py.File(raw, "w") as file:
                yield file
        finally:
            if raw.failure is not None:
                raise raw.failure
