"""What the readers' messages share."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from anndata import AnnData

from pymdr._support.wording import spelling
from pymdr.errors import PymdrWarning, TooLargeError
from pymdr.store.history import add_reading_notes, reading_notes

_MOST_NAMED = 8


def some(names: Iterable[object], most: int = _MOST_NAMED) -> str:
    """The first few names, and how many more there are."""
    quoted = [repr(str(name)[:80]) for name in names]
    more = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more


def the_option(name: str) -> str:
    """Python's and R's name alone, such as columns, would read as a word of the sentence."""
    return f"the option {spelling().option(name)}"


def warn(message: str) -> None:
    warnings.warn(message, PymdrWarning, stacklevel=3)


def warn_and_record(adata: AnnData, message: str) -> None:
    add_reading_notes(adata, message)
    warn(message)


def what_was_read(source: str, adata: AnnData) -> str:
    shape = f"{adata.n_obs:,} samples x {adata.n_vars:,} genes"
    if adata.uns.get("pymdr_distances"):  # an R `dist`
        shape = f"the distances between {adata.n_obs:,} samples"
    return "\n".join([f"Read {source}: {shape}", *reading_notes(adata)])


@contextmanager
def blaming(file: object) -> Iterator[None]:
    """Put the file's name before an error."""
    try:
        yield
    except MemoryError as error:
        raise TooLargeError(f"Cannot read {file}. It needs more memory than is free.") from error
    except ValueError as error:
        kind = TooLargeError if isinstance(error, TooLargeError) else ValueError
        raise kind(f"Cannot read {file}. {error}") from error
