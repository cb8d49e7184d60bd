"""The largest file that is read into memory."""

from pymdr._support.memory import require_memory
from pymdr.errors import TooLargeError

MAX_BYTES = 4 * 10**9  # of a table's text, unpacked
MAX_VALUES = 5 * 10**8
MAX_LINES = 10**7
MAX_LINE_BYTES = 2**25


def require_size(n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        raise TooLargeError(f"It unpacks to more than {MAX_BYTES / 1e9:g} GB, the limit for a table. Use h5ad.")


def require_shape(n_rows: int, n_columns: int) -> None:
    if n_rows * n_columns > MAX_VALUES or max(n_rows, n_columns) > MAX_LINES:
        raise TooLargeError(
            f"A table of {n_rows:,} x {n_columns:,} is past the limit of {MAX_VALUES:,} values or {MAX_LINES:,} rows."
        )
    require_memory(1.5 * n_rows * n_columns, f"A table of {n_rows:,} x {n_columns:,}", "Use a larger machine.")
