"""Preprocessing. No step changes your data unless you call it; reports prepare raw values on a copy.

A step that changes values replaces `X` (or the layer) by a new matrix, and is recorded in `uns`: reports
list the steps, and `like` repeats them on new samples.

Each step loads on first use, so that `pymdr --help` can read `pp.options` without waiting for anndata.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pymdr.pp.batches import remove_batch as remove_batch
    from pymdr.pp.counts import log_cpm as log_cpm
    from pymdr.pp.counts import pseudobulk as pseudobulk
    from pymdr.pp.new_samples import like as like
    from pymdr.pp.preparation import prepare as prepare
    from pymdr.pp.transforms import drop_incomplete_genes as drop_incomplete_genes
    from pymdr.pp.transforms import impute as impute
    from pymdr.pp.transforms import log as log
    from pymdr.pp.transforms import most_variable_genes as most_variable_genes
    from pymdr.pp.transforms import normalize_library_size as normalize_library_size
    from pymdr.pp.transforms import standardize as standardize

_HOME_OF = {
    "drop_incomplete_genes": "transforms",
    "impute": "transforms",
    "like": "new_samples",
    "log": "transforms",
    "log_cpm": "counts",
    "most_variable_genes": "transforms",
    "normalize_library_size": "transforms",
    "prepare": "preparation",
    "pseudobulk": "counts",
    "remove_batch": "batches",
    "standardize": "transforms",
}
__all__ = [*_HOME_OF]


def __getattr__(name: str) -> object:
    if name in _HOME_OF:
        return getattr(import_module(f"{__name__}.{_HOME_OF[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
