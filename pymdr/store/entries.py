"""What every result that pymdr stores in `uns` has in common."""

from collections.abc import Mapping
from importlib.metadata import version
from platform import python_version

import numpy as np
from anndata import AnnData

from pymdr._support.wording import spelling
from pymdr.version import FORMAT_VERSION, __version__

# An entry of `uns` as a user's file has it, whichever tool or format wrote it. Each reader checks what it takes.
Entry = Mapping


def stamp(kind: str) -> dict[str, object]:
    return {"kind": kind, "pymdr_version": __version__, "format_version": FORMAT_VERSION}


def is_ours(entry: object, kind: str) -> bool:
    return isinstance(entry, Mapping) and "pymdr_version" in entry and entry.get("kind") == kind


def open_entry(uns: Mapping, key: str, kind: str, maker: str) -> dict:
    """The result of this kind under `key`, if this version can read it."""
    if not is_ours(uns.get(key), kind):
        others = [repr(name) for name, entry in uns.items() if is_ours(entry, kind)]
        advice = f"There is one under {', '.join(others)}." if others else f"Run {maker} first."
        raise ValueError(f"{spelling().slot('uns', key)} holds no {kind} made by pymdr. {advice}")
    entry = dict(uns[key])
    if entry["format_version"] > FORMAT_VERSION:
        raise ValueError(
            f"{spelling().slot('uns', key)} was written by pymdr {entry['pymdr_version']} "
            f"in format {entry['format_version']}; "
            f"this is pymdr {__version__}, which reads formats up to {FORMAT_VERSION}. Upgrade pymdr."
        )
    if entry["format_version"] == FORMAT_VERSION:
        return entry
    from pymdr.store.migrations import upgraded  # here, for the start-up time

    return upgraded(entry)


def own_columns(adata: AnnData, kind: str) -> list[str]:
    """The columns of `obs` that results of this kind have written."""
    entries = [entry for entry in adata.uns.values() if is_ours(entry, kind)]
    return [str(name) for entry in entries for name in np.atleast_1d(entry.get("columns", []))]


def library_versions() -> dict[str, str]:
    libraries = ("numpy", "scipy", "scikit-learn", "numba", "anndata", "pandas")
    return {"pymdr": __version__, "Python": python_version(), **{name: version(name) for name in libraries}}
