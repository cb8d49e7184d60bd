"""What every result that pymdr stores in `uns` has in common: putting it there, and getting it back."""

import warnings
from collections.abc import Mapping
from importlib.metadata import version
from platform import python_version

import numpy as np
from anndata import AnnData, ImplicitModificationWarning

from pymdr._support.wording import spelling
from pymdr.store.codec import encode
from pymdr.version import FORMAT_VERSION, __version__

EXPLORATION, BENCHMARK, AUDIT = "exploration", "benchmark", "audit"
SELECTION, EVALUATION, DIFFERENTIAL = "selection", "selection_evaluation", "differential_genes"
_MAKERS = {
    EXPLORATION: "tl.explore",
    DIFFERENTIAL: "tl.differential_genes",
    BENCHMARK: "tl.benchmark",
    AUDIT: "tl.audit",
    SELECTION: "tl.select_genes",
    EVALUATION: "tl.evaluate_selection",
}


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


def writable(adata: AnnData, copy: bool) -> AnnData:
    """The object to write to: a copy, or `adata` itself, detached from its parent if it is a view."""
    if copy:
        return adata.to_memory(copy=True) if adata.isbacked else adata.copy()
    if adata.is_view:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ImplicitModificationWarning)
            adata.uns = dict(adata.uns)  # any assignment makes anndata copy a view's data
    return adata


def write_result(adata: AnnData, key: str, kind: str, result: object, source: Mapping[str, object]) -> None:
    """`source` is the record of what the result was made from."""
    writable(adata, copy=False).uns[key] = {**encode(result), **source, **stamp(kind)}


def result_entry(uns: Mapping, key: str, kind: str) -> dict:
    """In today's format."""
    return open_entry(uns, key, kind, spelling().function(_MAKERS[kind]))
