"""The largest file that is read into memory."""

from pymdr._support.memory import require_memory
from pymdr.errors import TooLargeError

MAX_BYTES = 4 * 10**9  # of a table's text, unpacked
MAX_VALUES = 5 * 10**8
MAX_LINES = 10**7
MAX_LINE_BYTES = 2**25
MAX_PACKING = 500  # of a large file. Counts of single cells, which are mostly zeros, reach about 100.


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
